//! Moving a group's commits, deleting a group, and undoing either.
//!
//! [`Engine::plan_offsets`] turns a [`Change`] into an [`OffsetPlan`] and writes nothing. A front
//! shows the plan and asks. [`Writer::apply_offsets`] then gives an [`Outcome`] or a [`Refusal`].
//! After [`Refusal::Live`], wait with [`Engine::wait_until_empty`] and apply again; after
//! [`Refusal::Moved`], plan and ask again.
//!
//! [`Engine::plan_offsets`]: super::Engine::plan_offsets
//! [`Engine::wait_until_empty`]: super::Engine::wait_until_empty
//! [`Writer::apply_offsets`]: super::Writer::apply_offsets

mod apply;
mod change;
mod count;
mod look;
mod outcome;
mod planner;
mod undo;

pub use change::{Change, Count, Effect, Move, OffsetPlan, Target};
pub use outcome::{Applied, LiveGroup, Outcome, Refusal};
