//! The one read path: these offset ranges, through this filter, into this sink.
//!
//! A [`Plan`] fixes the ranges. A `scan` runs `worker`s over them, and `lanes` holds what they have
//! read until the sink takes it. The sinks are unordered ([`Engine::fold`]), in order within each
//! partition ([`Engine::dump`]) and merged by time ([`Merge`]). A tail follows on where a plan ends.
//!
//! [`Engine::fold`]: super::Engine::fold
//! [`Engine::dump`]: super::Engine::dump

mod batch;
mod chosen;
mod crew;
mod lanes;
mod merge;
mod order;
mod plan;
mod report;
mod scan;
mod sinks;
mod source;
mod survey;
mod tail;
mod visit;
mod watch;
mod worker;

pub use batch::{Flaw, Render, Rendered};
pub use chosen::Chosen;
pub use lanes::Direction;
pub use merge::{Merge, PageSize, Step};
pub use plan::{Cursors, Edge, Plan, Range};
pub use report::{Control, Coverage, Ending, Gap, Progress};
pub use sinks::Stamp;
pub use source::{Purpose, Source};
pub use tail::Live;
