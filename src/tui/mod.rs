//! The explorer.
//!
//! A pane keeps its state, its update and its draw together. It takes a [`keys::Action`] and the
//! area that it is drawn in, does no I/O, and draws on a [`widgets::Canvas`] whose frame is already
//! there.

pub mod keys;
pub mod theme;
pub mod widgets;
