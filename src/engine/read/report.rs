//! How far a read has come, and how it ended.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::engine::{Cancel, Failure};
use crate::record::Partition;
use crate::text;

/// Lets other threads watch a read and stop it.
#[derive(Clone, Default)]
pub struct Control {
    pub cancel: Cancel,
    progress: Arc<Mutex<Progress>>,
}

impl Control {
    pub fn new(cancel: Cancel) -> Self {
        Self { cancel, progress: Arc::default() }
    }

    pub fn progress(&self) -> Progress {
        *self.progress.lock()
    }

    pub(super) fn publish(&self, progress: Progress) {
        *self.progress.lock() = progress;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Records tested.
    pub scanned: u64,
    pub matched: u64,
    /// Records that a query could test only as raw bytes, because they did not decode.
    pub undecoded: u64,
    /// Those of them whose schema the registry failed to give. They make an answer incomplete.
    pub unresolved: u64,
    /// Offsets read, which need not all hold records.
    pub covered: u64,
    /// Offsets planned.
    pub total: u64,
}

impl Progress {
    pub fn fraction(&self) -> f64 {
        if self.total == 0 { 1.0 } else { self.covered as f64 / self.total as f64 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub ending: Ending,
    pub progress: Progress,
    /// What could not be read, in order of partition and offset. A limited or cancelled read can have gaps too.
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every planned offset was read.
    Complete,
    /// The caller had enough.
    Limited,
    Cancelled,
    /// There is nothing more to read, but there are gaps or unresolved records.
    Failed,
}

/// A part of the log that an answer lacks, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub partition: Partition,
    /// `None` where not even the offsets are known.
    pub offsets: Option<Range<i64>>,
    pub failure: Failure,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.partition)?;
        if let Some(offsets) = &self.offsets {
            write!(f, ", offsets {} to {}", text::grouped(offsets.start), text::grouped(offsets.end - 1))?;
        }
        write!(f, ": {}", self.failure)
    }
}
