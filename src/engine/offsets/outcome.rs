//! What came of applying a plan.

use std::fmt;
use std::sync::Arc;

use crate::engine::Failure;
use crate::kafka::Member;
use crate::record::Partition;
use crate::text;

/// Why nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Live(LiveGroup),
    #[error("the group's commits have moved since the plan was made, so nothing was changed")]
    Moved,
    #[error(transparent)]
    Failed(#[from] Failure),
}

/// A group that has members, or is rebalancing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveGroup {
    pub group: Arc<str>,
    pub members: Vec<Member>,
}

impl fmt::Display for LiveGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "group {} ", text::escape(&self.group))?;
        match self.members.first() {
            Some(first) => write!(
                f,
                "has {} ({} on {}{})",
                text::counted(self.members.len() as i64, "live member"),
                text::escape(&first.client),
                text::escape(&first.host),
                if self.members.len() > 1 { ", …" } else { "" }
            )?,
            None => f.write_str("is rebalancing")?,
        }
        f.write_str(", and Kafka changes only an empty group")
    }
}

/// What the cluster said when it was asked again after the write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// One for each of the plan's moves.
    pub partitions: Vec<Applied>,
    /// What went wrong apart from any one partition.
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Applied {
    pub partition: Partition,
    pub before: Option<i64>,
    pub wanted: Option<i64>,
    /// The commit that was read back.
    pub now: Result<Option<i64>, Failure>,
    /// Why the commit is not, or is not known to be, the one wanted.
    pub failure: Option<Failure>,
}

impl Outcome {
    /// `None` if all went as planned.
    pub fn first_failure(&self) -> Option<&Failure> {
        self.failure.as_ref().or_else(|| self.partitions.iter().find_map(|row| row.failure.as_ref()))
    }
}
