//! One group's memory: turns each reading into rows, and keeps the last good ones through a failure.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::firsts::Firsts;
use super::retention::Retentions;
use super::{
    GroupDescription, GroupLag, GroupState, History, Moment, Next, PartitionLag, Sample, Times, Verdict,
};
use crate::engine::{Bounds, Failure, FailureKind, PerPartition};
use crate::record::{Partition, Position};

/// A group's members, and its commit on each partition that it has committed or been assigned.
pub(super) struct Reading {
    pub description: Option<GroupDescription>,
    pub commits: PerPartition<Option<i64>>,
}

pub(super) struct Tracked {
    pub latest: Arc<GroupLag>,
    histories: HashMap<Partition, History>,
}

/// What one sample learnt of the partitions, for all its groups.
pub(super) struct Pass<'a> {
    pub bounds: &'a PerPartition<Bounds>,
    pub firsts: &'a Firsts,
    pub retentions: &'a Retentions,
    pub times: Times,
    /// The steady clock, and the system's.
    pub at: i64,
    pub now: i64,
}

impl Pass<'_> {
    fn bounds(&self, partition: &Partition) -> Result<Bounds, Failure> {
        self.bounds.get(partition).cloned().unwrap_or_else(|| {
            Err(Failure::new(
                FailureKind::NotFound,
                format!("{partition} does not exist, or is hidden from this user"),
            ))
        })
    }

    /// A sample, and why its first unread record is unknown.
    fn sample(
        &self,
        partition: &Partition,
        committed: i64,
        bounds: Bounds,
        attended: bool,
    ) -> (Sample, Option<Failure>) {
        let unread = if self.times == Times::Later { Next::Pending } else { Next::Unknown };
        let sample = Sample { at: self.at, committed, bounds, next: unread, attended };
        let position = Position { partition: partition.clone(), offset: sample.position() };
        match self.firsts.get(&position, bounds.stable, self.at).unwrap_or(Ok(unread)) {
            Ok(next) => (Sample { next, ..sample }, None),
            Err(failure) => (Sample { next: Next::Unknown, ..sample }, Some(failure.clone())),
        }
    }
}

impl Tracked {
    pub fn new(name: &Arc<str>) -> Self {
        Self {
            latest: Arc::new(GroupLag::new(name.clone(), None, Vec::new(), None)),
            histories: HashMap::new(),
        }
    }

    pub fn update(&mut self, reading: Result<Reading, Failure>, pass: &Pass) {
        let (description, rows, failure) = match reading {
            Ok(reading) => {
                let rows = self.rows(&reading, pass);
                (reading.description, rows, None)
            }
            Err(failure) if failure.kind == FailureKind::NotFound => (None, Vec::new(), Some(failure)),
            Err(failure) => (self.latest.description.clone(), self.latest.partitions.clone(), Some(failure)),
        };
        let mut group = GroupLag::new(self.latest.name.clone(), description, rows, failure);
        group.timeline = self.latest.timeline.clone();
        let fresh = Some(group.summary).filter(|summary| !summary.stale);
        group.timeline.push(Moment {
            at: pass.at,
            lag: fresh.and_then(|summary| summary.lag),
            rates: fresh.map(|summary| summary.rates).unwrap_or_default(),
        });
        if let (Some(before), Some(after)) = (&self.latest.description, &group.description) {
            group.timeline.compare(before, after, pass.now);
        }
        self.latest = Arc::new(group);
    }

    fn rows(&mut self, reading: &Reading, pass: &Pass) -> Vec<PartitionLag> {
        self.histories.retain(|partition, _| reading.commits.contains_key(partition));
        let members = reading.description.iter().flat_map(|description| &description.members).enumerate();
        let owners: BTreeMap<_, _> = members
            .flat_map(|(index, member)| member.assignment.iter().map(move |partition| (partition, index)))
            .collect();
        // Assignments are in flux during a rebalance, and some clients publish none.
        let all_attended = reading.description.as_ref().is_none_or(|group| {
            !group.members.is_empty() && (group.state != GroupState::Stable || owners.is_empty())
        });
        let busy = self.latest.partitions.iter().filter(|row| row.is_busy());
        let busy: BTreeMap<_, _> =
            busy.filter_map(|row| Some((*owners.get(&row.partition)?, &row.partition))).collect();
        let row = |(partition, commit): (&Partition, &Result<Option<i64>, Failure>)| {
            let member = owners.get(partition).copied();
            let row = match (commit.clone(), pass.bounds(partition)) {
                (Ok(Some(committed)), Ok(bounds)) => {
                    let (sample, time_failure) =
                        pass.sample(partition, committed, bounds, all_attended || member.is_some());
                    let history = self.histories.entry(partition.clone());
                    let history =
                        history.and_modify(|seen| seen.push(sample)).or_insert_with(|| History::new(sample));
                    if member.and_then(|member| busy.get(&member)).is_some_and(|&other| other != partition) {
                        history.note_queued();
                    }
                    let row = PartitionLag::sampled(partition.clone(), &sample, history.assess(), pass.now);
                    let is_denied = time_failure.as_ref().is_some_and(|why| why.kind == FailureKind::Denied);
                    let estimate = history.estimate_time_lag().filter(|_| is_denied);
                    let row = PartitionLag {
                        time_lag: row.time_lag.or(estimate),
                        estimated: estimate.is_some(),
                        time_failure,
                        ..row
                    };
                    let expires_in =
                        history.expires_in().into_iter().chain(pass.retentions.time_left(&row)).min();
                    PartitionLag { expires_in, ..row }
                }
                (Ok(None), Ok(bounds)) => PartitionLag {
                    bounds: Some(bounds),
                    ..PartitionLag::bare(partition.clone(), Verdict::NoCommit)
                },
                (Ok(committed), Err(failure)) => failed_row(&self.latest, partition, committed, failure),
                (Err(failure), _) => failed_row(&self.latest, partition, None, failure),
            };
            PartitionLag { member, ..row }
        };
        reading.commits.iter().map(row).collect()
    }
}

/// The partition's last good figures, if it has any.
fn failed_row(
    earlier: &GroupLag,
    partition: &Partition,
    committed: Option<i64>,
    failure: Failure,
) -> PartitionLag {
    let row = match earlier.partitions.binary_search_by(|row| row.partition.cmp(partition)) {
        Ok(index) => earlier.partitions[index].clone(),
        Err(_) => PartitionLag { committed, ..PartitionLag::bare(partition.clone(), Verdict::Unknown) },
    };
    PartitionLag { failure: Some(failure), ..row }
}

#[cfg(test)]
mod tests {
    use super::super::Member;
    use super::*;

    /// The verdicts on a partition that never moves, while its member commits 100 a second on another.
    fn beside(other_end: impl Fn(i64) -> i64) -> Vec<Verdict> {
        let [still, moving] = [0, 1].map(|id| Partition::new("orders", id));
        let assignment = vec![still.clone(), moving.clone()];
        let members = vec![Member { id: "m".into(), client: "c".into(), host: "h".into(), assignment }];
        let description = GroupDescription { state: GroupState::Stable, protocol: None, members };
        let mut tracked = Tracked::new(&"billing".into());
        let sample = |second: i64| {
            let log = |end| Ok(Bounds { start: 0, stable: end, end });
            let bounds = [(still.clone(), log(50)), (moving.clone(), log(other_end(second)))].into();
            let commits = [(still.clone(), Ok(Some(1))), (moving.clone(), Ok(Some(second * 100)))].into();
            let firsts = Firsts::default();
            let pass = Pass {
                bounds: &bounds,
                firsts: &firsts,
                retentions: &Retentions::default(),
                times: Times::Never,
                at: second * 1000,
                now: 0,
            };
            tracked.update(Ok(Reading { description: Some(description.clone()), commits }), &pass);
            tracked.latest.partitions[0].verdict()
        };
        (0..200).map(sample).collect()
    }

    #[test]
    fn a_partition_that_waits_its_turn_is_not_stalled() {
        assert_eq!(beside(|_| 1_000_000), [Verdict::Behind; 200]);
    }

    #[test]
    fn a_partition_that_is_passed_over_by_an_idle_member_is_stalled() {
        assert_eq!(beside(|second| second * 100 + 5)[62..], [Verdict::Stalled; 138]);
    }
}
