//! What has been written out, and how much of that the group has been told.

use std::time::{Duration, Instant};

use crate::engine::{Failure, FailureKind};
use crate::kafka::{Commit, GroupMember, Offsets};
use crate::record::Partition;

/// The least time between commits while records flow. A killed member repeats about this much.
const INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Ledger {
    /// Only partitions that are held, and of which a record has been written since they were assigned.
    written: Offsets,
    committed: Offsets,
    in_flight: Option<(Offsets, Commit)>,
    due: Instant,
}

impl Ledger {
    pub fn new() -> Self {
        Self { written: Offsets::new(), committed: Offsets::new(), in_flight: None, due: Instant::now() }
    }

    pub fn note_written(&mut self, offsets: impl IntoIterator<Item = (Partition, i64)>) {
        self.written.extend(offsets);
    }

    /// Moves past transaction markers, which would show as lag. All that was polled must be written.
    pub fn pass_markers(&mut self, member: &GroupMember) {
        for (partition, position) in member.positions().unwrap_or_default() {
            self.written.entry(partition).and_modify(|written| *written = position.max(*written));
        }
    }

    pub fn forget(&mut self, partitions: &[Partition]) {
        for partition in partitions {
            self.written.remove(partition);
            self.committed.remove(partition);
            self.in_flight.as_mut().map(|(offsets, _)| offsets.remove(partition));
        }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    /// Commits without waiting. Returns the previous commit's failure; what failed is sent again.
    pub fn advance(&mut self, member: &GroupMember) -> Result<(), Failure> {
        self.due = Instant::now() + INTERVAL;
        let previous = self.collect(Duration::ZERO);
        self.send(member).and(previous)
    }

    /// Returns once all that is written is committed, or fails within `patience`.
    pub fn settle(&mut self, member: &GroupMember, patience: Duration) -> Result<(), Failure> {
        let deadline = Instant::now() + patience;
        let left = || deadline.saturating_duration_since(Instant::now());
        // An earlier commit's failure is made good by the next.
        _ = self.collect(left());
        self.send(member)?;
        self.collect(left())?;
        if self.in_flight.is_some() { Err(unanswered()) } else { Ok(()) }
    }

    fn send(&mut self, member: &GroupMember) -> Result<(), Failure> {
        let mut news = self.written.clone();
        news.retain(|partition, offset| self.committed.get(partition) != Some(offset));
        if self.in_flight.is_none() && !news.is_empty() {
            let commit = member.commit(&news)?;
            self.in_flight = Some((news, commit));
        }
        Ok(())
    }

    fn collect(&mut self, patience: Duration) -> Result<(), Failure> {
        let outcome = self.in_flight.as_ref().and_then(|(_, commit)| commit.outcome(patience));
        let Some(outcome) = outcome else { return Ok(()) };
        let offsets = self.in_flight.take().into_iter().flat_map(|(offsets, _)| offsets);
        outcome.map(|()| self.committed.extend(offsets))
    }
}

pub(super) fn unanswered() -> Failure {
    Failure::new(FailureKind::Unreachable, "the group's coordinator did not answer")
}
