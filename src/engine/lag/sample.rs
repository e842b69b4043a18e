//! One look at one group's place in one partition.

use crate::engine::Bounds;

/// A commit, and the partition's bounds as read just after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// Milliseconds on a steady clock, so that setting the system's clock raises no alarm.
    pub at: i64,
    pub committed: i64,
    pub bounds: Bounds,
    pub next: Next,
    /// Whether a member may be consuming the partition. True where members cannot be listed.
    pub attended: bool,
}

/// What lies between the commit and the last stable offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// It is about to be read.
    Pending,
    /// It was not read, or could not be.
    Unknown,
    /// No record: at most transaction markers and aborted records.
    Nothing,
    Record {
        timestamp: Option<i64>,
    },
}

/// What a single sample shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Ahead,
    CaughtUp,
    Blocked,
    Waiting,
}

impl Sample {
    /// The first offset that the group can still read.
    pub fn position(&self) -> i64 {
        self.committed.max(self.bounds.start)
    }

    /// Offsets left to read. Negative where the commit is beyond the end.
    pub fn lag(&self) -> i64 {
        self.bounds.end - self.position()
    }

    /// Offsets that retention removed unread.
    pub fn expired(&self) -> i64 {
        self.position() - self.committed
    }

    /// The age at `now` of the first unread record.
    pub fn time_lag(&self, now: i64) -> Option<i64> {
        match (self.standing(), self.next) {
            (Standing::CaughtUp, _) => Some(0),
            (Standing::Waiting, Next::Record { timestamp }) => Some(now.saturating_sub(timestamp?).max(0)),
            _ => None,
        }
    }

    pub(super) fn standing(&self) -> Standing {
        let Bounds { stable, end, .. } = self.bounds;
        let position = self.position();
        // A commit past the stable offset is from a consumer that does not wait for transactions.
        let drained = position == stable || (position < stable && self.next == Next::Nothing);
        if position > end {
            Standing::Ahead
        } else if position == end || (drained && stable >= end) {
            Standing::CaughtUp
        } else if drained {
            Standing::Blocked
        } else {
            Standing::Waiting
        }
    }
}
