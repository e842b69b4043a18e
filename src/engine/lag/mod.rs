//! Consumer groups: how far behind they are, and whether they will recover.
//!
//! A [`Sampler`] reads offsets and keeps a [`History`] for each group and partition, from which
//! verdicts follow with no I/O. [`watch`] keeps a sampler going for a screen.

mod coordinators;
mod edges;
mod firsts;
mod group;
mod history;
mod logs;
mod retention;
mod sample;
mod sampler;
mod timeline;
mod tracked;
mod trend;
mod verdict;
mod watch;

pub use group::{GroupLag, PartitionLag, Summary};
pub use history::History;
pub use sample::{Next, Sample};
pub use sampler::{Sampler, Times};
pub use timeline::{Change, Moment, Timeline};
pub use verdict::{Assessment, Rates, Verdict};
pub use watch::{Board, Focus, watch};

pub use crate::kafka::{GroupDescription, GroupList, GroupState, Member};

pub(super) use coordinators::Coordinators;
