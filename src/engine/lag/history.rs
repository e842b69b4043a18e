//! Verdicts, as a pure function of one partition's samples.
//!
//! Only what was seen while watching counts as evidence. A record's own timestamp never does: an
//! old backlog may be moving fast, and a producer's clock may be wrong.

use std::collections::VecDeque;

use super::edges::Edges;
use super::sample::{Next, Sample, Standing};
use super::trend::{Commit, Trend, per_second};
use super::{Assessment, Rates, Verdict};

/// Records may wait for a commit this long, or `PATIENCE_INTERVALS` of the longest wait seen.
const PATIENCE_MS: i64 = 60_000;
const PATIENCE_INTERVALS: i64 = 3;
/// A commit timed for every 60 s arrives a little later than that.
const GRACE_MS: i64 = 2_000;
/// While transactions are seen to end this often, an open one is ordinary traffic.
const TRANSACTION_MS: i64 = 15_000;
/// After a longer wait than this, and than is usual, the consume rate is zero.
const PAUSE_MS: i64 = 10_000;
/// The produce rate is taken over this long.
const RATE_WINDOW_MS: i64 = 30_000;

/// The samples of one group on one partition, folded into bounded memory.
#[derive(Clone, Debug)]
pub struct History {
    latest: Sample,
    /// The time and end offset of recent samples.
    ends: VecDeque<(i64, i64)>,
    trend: Trend,
    edges: Edges,
    /// Since when records have waited with no commit.
    waiting_since: Option<i64>,
    /// The longest such wait that a commit ended. Time with nothing to read is no part of it.
    longest_wait: i64,
    seen_committing: bool,
    /// Flink and Spark commit without joining the group.
    commits_unattended: bool,
    stable_moved_at: Option<i64>,
    /// When its member was last seen busy with the backlog of another partition.
    queued_at: Option<i64>,
}

impl History {
    pub fn new(first: Sample) -> Self {
        let mut history = Self {
            latest: first,
            ends: VecDeque::new(),
            trend: Trend::default(),
            edges: Edges::default(),
            waiting_since: None,
            longest_wait: 0,
            seen_committing: false,
            commits_unattended: false,
            stable_moved_at: None,
            queued_at: None,
        };
        history.push(first);
        history
    }

    pub fn push(&mut self, sample: Sample) {
        let previous = self.latest;
        if sample.committed < previous.committed || sample.bounds.end < previous.bounds.end {
            // After a rewind, or on a topic made anew, only the consumer's habits still hold.
            *self = Self { longest_wait: self.longest_wait, ..Self::new(sample) };
            return;
        }
        self.latest = sample;
        self.edges.push(&previous, &sample);
        while self.ends.get(1).is_some_and(|(at, _)| sample.at - at >= RATE_WINDOW_MS) {
            self.ends.pop_front();
        }
        self.ends.push_back((sample.at, sample.bounds.end));
        if sample.bounds.stable > previous.bounds.stable {
            self.stable_moved_at = Some(sample.at);
        }
        if sample.attended != previous.attended {
            // A member that has just joined is not to blame for the wait before it.
            self.waiting_since = None;
            self.commits_unattended = false;
        }
        if sample.committed > previous.committed {
            self.note_commit(&previous);
        }
        if sample.standing() == Standing::CaughtUp {
            self.trend.clear();
            self.trend.push(Commit { at: sample.at, offset: sample.position(), least_lag: 0, most_lag: 0 });
        }
        self.waiting_since =
            (sample.standing() == Standing::Waiting).then(|| self.waiting_since.unwrap_or(sample.at));
    }

    /// Notes that the partition is waiting its turn. A consumer with a backlog works off a whole
    /// fetch of one partition before it turns to the next, which can take minutes and is no stall.
    pub fn note_queued(&mut self) {
        self.queued_at = Some(self.latest.at);
    }

    fn note_commit(&mut self, previous: &Sample) {
        let sample = self.latest;
        if let Some(since) = self.waiting_since.take() {
            self.longest_wait =
                self.longest_wait.max(previous.at - since.max(self.queued_at.unwrap_or(since)));
        }
        self.seen_committing = true;
        self.commits_unattended = !sample.attended && !previous.attended;
        self.trend.push(Commit {
            at: sample.at,
            offset: sample.position(),
            least_lag: (previous.bounds.stable - sample.position()).max(0),
            most_lag: sample.lag().max(0),
        });
    }

    pub fn assess(&self) -> Assessment {
        let (verdict, eta) = match self.latest.standing() {
            Standing::Ahead => (Verdict::Ahead, None),
            Standing::CaughtUp => (Verdict::CaughtUp, None),
            Standing::Blocked if self.transactions_flow() => (Verdict::KeepingUp, None),
            Standing::Blocked => (Verdict::Blocked, None),
            Standing::Waiting => self.judge_waiting(),
        };
        let produced = self.produce_rate();
        let consumed = match verdict {
            Verdict::CaughtUp => produced,
            Verdict::Stalled | Verdict::Stopped | Verdict::Blocked => produced.map(|_| 0.0),
            _ if self.waited() >= PAUSE_MS.max(PATIENCE_INTERVALS * self.longest_wait) => Some(0.0),
            _ => self.trend.rate(),
        };
        Assessment { verdict, rates: Rates { produced, consumed }, eta }
    }

    /// The age of the first unread record, going by the end offsets alone.
    pub fn estimate_time_lag(&self) -> Option<i64> {
        self.edges.age(&self.latest).filter(|_| self.latest.standing() == Standing::Waiting)
    }

    /// Milliseconds until retention takes unread records from a group that is losing ground.
    pub fn expires_in(&self) -> Option<i64> {
        let Assessment { verdict, rates, .. } = self.assess();
        let is_losing = matches!(verdict, Verdict::FallingBehind | Verdict::Stopped | Verdict::Stalled);
        self.edges.time_to_overtake(&self.latest, rates.consumed?).filter(|_| is_losing)
    }

    fn judge_waiting(&self) -> (Verdict, Option<i64>) {
        let Sample { at, attended, next, .. } = self.latest;
        let waited = self.waited().min(self.queued_at.map_or(i64::MAX, |queued| at - queued));
        let overdue = waited >= (PATIENCE_MS + GRACE_MS).max(PATIENCE_INTERVALS * self.longest_wait);
        if !attended && (overdue || !self.commits_unattended) {
            // What waits may yet turn out to be a transaction marker.
            (if next == Next::Pending { Verdict::Behind } else { Verdict::Stopped }, None)
        } else if overdue {
            (Verdict::Stalled, None)
        } else if self.seen_committing {
            self.trend.judge()
        } else {
            (Verdict::Behind, None)
        }
    }

    fn waited(&self) -> i64 {
        self.waiting_since.map_or(0, |since| self.latest.at - since)
    }

    fn transactions_flow(&self) -> bool {
        self.stable_moved_at.is_some_and(|moved| self.latest.at - moved < TRANSACTION_MS)
    }

    fn produce_rate(&self) -> Option<f64> {
        let (at, end) = self.ends.front()?;
        per_second(self.latest.bounds.end - end, self.latest.at - at)
    }
}

#[cfg(test)]
mod tests;
