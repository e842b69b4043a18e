//! What is known of a group's lag: by partition, and summed up. What is unknown is `None`, never 0.

use std::cmp::Reverse;
use std::sync::Arc;

use super::sample::Standing;
use super::{Assessment, GroupDescription, Member, Rates, Sample, Timeline, Verdict};
use crate::engine::{Bounds, Failure, FailureKind};
use crate::record::Partition;

#[derive(Clone, Debug, PartialEq)]
pub struct GroupLag {
    pub name: Arc<str>,
    /// `None` where the cluster does not describe the group.
    pub description: Option<GroupDescription>,
    /// Those with a commit or an assignment, in order.
    pub partitions: Vec<PartitionLag>,
    pub summary: Summary,
    pub timeline: Timeline,
    /// Why the last sample failed. Any partitions are then from an earlier one.
    pub failure: Option<Failure>,
}

impl GroupLag {
    pub fn new(
        name: Arc<str>,
        description: Option<GroupDescription>,
        partitions: Vec<PartitionLag>,
        failure: Option<Failure>,
    ) -> Self {
        let summary = Summary::of(&partitions.iter().collect::<Vec<_>>(), failure.is_some());
        Self { name, description, partitions, summary, timeline: Timeline::default(), failure }
    }

    /// The summary of the group's work on some topics, if it has any there.
    pub fn summary_on(&self, topics: &[Arc<str>]) -> Option<Summary> {
        let wanted = self.by_topic().filter(|rows| topics.contains(&rows[0].partition.topic));
        let rows: Vec<_> = wanted.flatten().collect();
        (!rows.is_empty()).then(|| Summary::of(&rows, self.failure.is_some()))
    }

    /// The verdict for people, which names a denial as such.
    pub fn verdict_label(&self) -> String {
        if self.is_denied() { "denied".into() } else { self.summary.verdict.label() }
    }

    pub fn is_denied(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Denied)
    }

    /// Whether the cluster says that there is no such group.
    pub fn is_missing(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::NotFound)
    }

    pub fn topics(&self) -> impl Iterator<Item = &str> {
        self.by_topic().map(|rows| &*rows[0].partition.topic)
    }

    fn by_topic(&self) -> impl Iterator<Item = &[PartitionLag]> {
        self.partitions.chunk_by(|a, b| a.partition.topic == b.partition.topic)
    }

    pub fn members(&self) -> Option<&[Member]> {
        Some(&self.description.as_ref()?.members)
    }

    /// The member that a partition is assigned to.
    pub fn member(&self, row: &PartitionLag) -> Option<&Member> {
        self.members()?.get(row.member?)
    }

    /// The group's own failure, or else the first of its partitions'.
    pub fn first_failure(&self) -> Option<&Failure> {
        self.failure.as_ref().or_else(|| self.partitions.iter().find_map(|row| row.failure.as_ref()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionLag {
    pub partition: Partition,
    pub committed: Option<i64>,
    pub bounds: Option<Bounds>,
    /// The end offset less the commit and the expired offsets. Negative when ahead of the log.
    pub lag: Option<i64>,
    /// Offsets that retention removed unread.
    pub expired: Option<i64>,
    /// The age of the first unread record in milliseconds, and 0 when there is none.
    pub time_lag: Option<i64>,
    /// The time lag comes from sampled end offsets, because the record may not be read.
    pub estimated: bool,
    /// Milliseconds until retention reaches unread records, if it is gaining on the group.
    pub expires_in: Option<i64>,
    /// All that is unread lies behind an open transaction.
    pub held_back: bool,
    pub assessment: Assessment,
    /// An index into the group's members.
    pub member: Option<usize>,
    /// Why the last sample failed. Unless the verdict is unknown, the figures are from an earlier one.
    pub failure: Option<Failure>,
    /// Why the first unread record could not be read for its age.
    pub time_failure: Option<Failure>,
}

impl PartitionLag {
    /// A row with a verdict and no figures.
    pub fn bare(partition: Partition, verdict: Verdict) -> Self {
        Self {
            partition,
            committed: None,
            bounds: None,
            lag: None,
            expired: None,
            time_lag: None,
            estimated: false,
            expires_in: None,
            held_back: false,
            assessment: verdict.into(),
            member: None,
            failure: None,
            time_failure: None,
        }
    }

    pub fn sampled(partition: Partition, sample: &Sample, assessment: Assessment, now: i64) -> Self {
        Self {
            committed: Some(sample.committed),
            bounds: Some(sample.bounds),
            lag: Some(sample.lag()),
            expired: Some(sample.expired()),
            time_lag: sample.time_lag(now),
            held_back: sample.standing() == Standing::Blocked,
            assessment,
            ..Self::bare(partition, assessment.verdict)
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.assessment.verdict
    }

    pub fn is_stale(&self) -> bool {
        self.failure.is_some() && self.verdict() != Verdict::Unknown
    }

    /// Whether its commits are moving through a backlog.
    pub(super) fn is_busy(&self) -> bool {
        matches!(self.verdict(), Verdict::CatchingUp | Verdict::Behind | Verdict::FallingBehind)
            && self.assessment.rates.consumed.is_some_and(|rate| rate > 0.0)
    }

    /// Many clients commit nothing until they have read something.
    fn never_had_work(&self) -> bool {
        self.verdict() == Verdict::NoCommit && self.bounds.is_some_and(|bounds| bounds.start == bounds.end)
    }
}

/// Several partitions as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// The worst partition's, except that a total that is not growing is not falling behind.
    pub verdict: Verdict,
    /// The sum over the partitions whose commit is within the log.
    pub lag: Option<i64>,
    /// The longest, in milliseconds.
    pub time_lag: Option<i64>,
    /// Some of the times are estimates.
    pub estimated: bool,
    pub expired: i64,
    pub rates: Rates,
    /// Milliseconds until the slowest partition has caught up.
    pub eta: Option<i64>,
    /// Some of the figures are from before a failure.
    pub stale: bool,
}

impl Summary {
    fn of(rows: &[&PartitionLag], failed: bool) -> Self {
        let worst = rows.iter().filter(|row| !row.never_had_work()).map(|row| row.verdict()).max();
        let verdict = worst.unwrap_or(if failed { Verdict::Unknown } else { Verdict::NoCommit });
        // An unknown partition is among these, so that it makes each total unknown.
        let counted =
            || rows.iter().filter(|row| !matches!(row.verdict(), Verdict::NoCommit | Verdict::Ahead));
        let rate = |of: fn(&Rates) -> Option<f64>| {
            counted().map(|row| of(&row.assessment.rates)).reduce(|a, b| Some(a? + b?)).flatten()
        };
        let (held, open): (Vec<&PartitionLag>, _) = counted().partition(|row| row.held_back);
        let time_lag = open.iter().map(|row| row.time_lag).reduce(|a, b| Some(a?.max(b?))).flatten();
        let rates = Rates { produced: rate(|rates| rates.produced), consumed: rate(|rates| rates.consumed) };
        let holds_level = rates.produced.zip(rates.consumed).is_some_and(|(gained, read)| gained <= read);
        Self {
            verdict: if verdict == Verdict::FallingBehind && holds_level { Verdict::Behind } else { verdict },
            estimated: rows.iter().any(|row| row.estimated),
            lag: counted().map(|row| row.lag).reduce(|a, b| Some(a? + b?)).flatten(),
            // A record in an open transaction cannot be read for its age, but it is not nothing.
            time_lag: time_lag.filter(|age| *age > 0 || held.is_empty()),
            expired: rows.iter().filter_map(|row| row.expired).sum(),
            rates,
            eta: rows
                .iter()
                .filter_map(|row| row.assessment.eta)
                .max()
                .filter(|_| verdict == Verdict::CatchingUp),
            stale: (failed && !rows.is_empty()) || rows.iter().any(|row| row.is_stale()),
        }
    }

    /// Sorts the worst first. Healthy groups rank equally, so that they do not trade places with
    /// every commit.
    pub fn rank(&self) -> impl Ord + use<> {
        let verdict = self.verdict.max(Verdict::KeepingUp);
        // Until there is a history, the longest wait is the best sign of a stall.
        let wait = self.time_lag.filter(|_| verdict == Verdict::Behind);
        Reverse((verdict, self.expired > 0, wait, self.lag.filter(|_| verdict > Verdict::KeepingUp)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{History, Next};
    use super::*;

    fn row(committed: i64, end: i64, next: Next) -> PartitionLag {
        let bounds = Bounds { start: 0, stable: end, end };
        let sample = Sample { at: 0, committed, bounds, next, attended: true };
        PartitionLag::sampled(Partition::new("t", 0), &sample, History::new(sample).assess(), 1000)
    }

    fn figures(rows: &[&PartitionLag]) -> (Verdict, Option<i64>, Option<i64>) {
        let summary = Summary::of(rows, false);
        (summary.verdict, summary.lag, summary.time_lag)
    }

    #[test]
    fn a_total_is_never_smaller_than_the_truth() {
        let behind = row(2, 10, Next::Record { timestamp: Some(400) });
        let unknown = PartitionLag::bare(Partition::new("t", 1), Verdict::Unknown);
        assert_eq!(figures(&[&behind, &behind]), (Verdict::Behind, Some(16), Some(600)));
        assert_eq!(figures(&[&behind, &unknown]), (Verdict::Unknown, None, None));
        assert_eq!(figures(&[&behind, &row(0, 1, Next::Unknown)]), (Verdict::Behind, Some(9), None));
        assert_eq!(figures(&[&behind, &row(1000, 10, Next::Unknown)]), (Verdict::Ahead, Some(8), Some(600)));
    }

    #[test]
    fn a_group_falls_behind_only_while_its_total_grows() {
        let moving = |verdict, produced| PartitionLag {
            assessment: Assessment {
                verdict,
                rates: Rates { produced: Some(produced), consumed: Some(10.0) },
                eta: None,
            },
            ..row(0, 500, Next::Unknown)
        };
        let hot = moving(Verdict::FallingBehind, 12.0);
        assert_eq!(figures(&[&hot, &moving(Verdict::CatchingUp, 3.0)]).0, Verdict::Behind);
        assert_eq!(figures(&[&hot, &moving(Verdict::KeepingUp, 10.0)]).0, Verdict::FallingBehind);
    }

    #[test]
    fn of_two_that_are_behind_the_later_one_comes_first() {
        let rank = |lag, timestamp| Summary::of(&[&row(0, lag, Next::Record { timestamp })], false).rank();
        assert!(rank(5, Some(100)) < rank(900, Some(800)));
        assert!(rank(900, None) < rank(5, None));
    }

    #[test]
    fn a_missing_commit_counts_only_where_there_is_something_to_read() {
        let uncommitted = |end| PartitionLag {
            bounds: Some(Bounds { start: 0, stable: end, end }),
            ..PartitionLag::bare(Partition::new("t", 1), Verdict::NoCommit)
        };
        let done = row(10, 10, Next::Unknown);
        assert_eq!(figures(&[&done, &uncommitted(0)]), (Verdict::CaughtUp, Some(0), Some(0)));
        assert_eq!(figures(&[&done, &uncommitted(29)]).0, Verdict::NoCommit);
        assert_eq!(figures(&[&uncommitted(0)]), (Verdict::NoCommit, None, None));
    }
}
