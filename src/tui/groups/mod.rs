//! Consumer groups: the [`GroupsPane`] beside a topic, and the [`GroupsTab`].
//!
//! One background job runs [`crate::engine::lag::watch`]. Each board that it emits goes to `update`
//! of both views, and `on_screen` of the view that is showing goes back to it as the focus.
//!
//! The pane draws inside a frame like any other, and `Enter` there should call
//! [`GroupsTab::open`] with its `selected` group. The tab takes the whole body of the screen and
//! draws its own frames. While it `is_typing`, unbound keys go to `edit_filter`.

mod cells;
mod charts;
mod detail;
mod list;
mod members;
mod overview;
mod pane;
pub mod reviews;
mod tab;

pub use pane::GroupsPane;
pub use tab::GroupsTab;

#[cfg(test)]
mod tests;
