//! Turning positions and a query's limits into explicit ranges of offsets.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::thread;

use super::crew::{Crew, Extent, Helping};
use super::source::{Filter, Purpose, Source};
use super::{Control, Gap};
use crate::engine::identity::Identity;
use crate::engine::{
    Bounds, Cancel, Engine, Failure, FailureKind, Isolation, PerPartition, TopicInfo, partition_for_key,
};
use crate::record::Partition;
use crate::time::Point;

/// A boundary in each partition: offsets below it are older, and the others newer. A partition
/// that is not named is new, so all of it is newer.
pub type Cursors = BTreeMap<Partition, i64>;

/// The cursor of a partition whose end could not be learnt. A tail starts it wherever it is by then.
pub(super) const UNKNOWN_END: i64 = i64::MAX;

/// One side of a read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edge {
    /// A time here also filters: records on its wrong side are left out, wherever they are.
    At(Point),
    Cursors(Cursors),
}

impl Edge {
    pub const START: Self = Self::At(Point::Start);
    pub const END: Self = Self::At(Point::End);

    fn time(&self) -> Option<i64> {
        if let Self::At(Point::Time(time)) = self { Some(*time) } else { None }
    }

    /// Where this edge is in a partition that can be read from `start` to `end`; `None` for a time.
    fn offset(&self, partition: &Partition, start: i64, end: i64) -> Option<i64> {
        match self {
            Self::At(Point::Start) => Some(start),
            Self::At(Point::End) => Some(end),
            Self::At(Point::Offset(offset)) => Some((*offset).clamp(start, end)),
            Self::At(Point::Time(_)) => None,
            Self::Cursors(cursors) => Some(cursors.get(partition).map_or(start, |&at| at.clamp(start, end))),
        }
    }

    fn cursor(&self, partition: &Partition) -> Option<i64> {
        if let Self::Cursors(cursors) = self { cursors.get(partition).copied() } else { None }
    }
}

/// Offsets from `start` up to, but not including, `end`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    pub partition: Partition,
    pub start: i64,
    pub end: i64,
}

/// A read with every offset fixed, so that it ends however fast the topic grows.
#[derive(Clone, Default)]
pub struct Plan {
    pub(super) ranges: Vec<Range>,
    pub(super) filter: Filter,
    pub(super) isolation: Isolation,
    /// Where the matches probably are: the partitions that a wanted key hashes to.
    pub(super) likely: BTreeSet<Partition>,
    /// How many brokers the ranges can be on.
    pub(super) leaders: usize,
    pub(super) purpose: Purpose,
    pub(super) identity: Option<Arc<Identity>>,
    pub(super) gaps: Vec<Gap>,
    pub(super) starts: Cursors,
    pub(super) ends: Cursors,
    /// Offsets that were asked for but lie behind open transactions.
    pub held_back: u64,
}

impl Plan {
    pub fn starts(&self) -> Cursors {
        self.starts.clone()
    }

    /// Where a tail follows on.
    pub fn ends(&self) -> Cursors {
        self.ends.clone()
    }

    pub fn offsets(&self) -> u64 {
        self.ranges.iter().map(|range| (range.end - range.start) as u64).sum()
    }

    /// How it may come to be read.
    fn likely_helpings(&self) -> Vec<Helping> {
        match self.purpose {
            Purpose::Any if self.filter.passes_all() => vec![Helping::Few, Helping::All],
            Purpose::Sample if self.filter.passes_all() => vec![Helping::Few],
            _ => vec![self.helping()],
        }
    }

    pub(super) fn extent(&self) -> Extent {
        Extent { offsets: self.offsets(), ranges: self.ranges.len(), leaders: self.leaders }
    }

    /// For a sink that takes each partition in order.
    pub(super) fn helping(&self) -> Helping {
        if self.purpose == Purpose::Copy && self.filter.passes_all() { Helping::Paced } else { Helping::All }
    }

    pub(super) fn of(ranges: Vec<Range>) -> Self {
        Self { ranges, ..Self::default() }
    }

    fn lack(&mut self, partition: Partition, failure: Failure) {
        self.ends.insert(partition.clone(), UNKNOWN_END);
        self.gaps.push(Gap { partition, offsets: None, failure });
    }
}

impl Engine {
    /// `from` is inclusive and `to` exclusive. A partition that fails becomes a gap in the answer.
    pub fn plan(&self, source: &Source, from: &Edge, to: &Edge, cancel: &Cancel) -> Result<Plan, Failure> {
        let topics = source.find(self, cancel)?;
        let limits = source.query.limits();
        let Source { isolation, purpose, .. } = *source;
        let mut plan = Plan { filter: source.filter(), isolation, purpose, ..Plan::default() };
        (plan.filter.not_before, plan.filter.before) = (from.time(), to.time());
        if let Some(key) = &limits.key {
            let home = |topic: &TopicInfo| match &source.key_home {
                Some(known) if known.topic == topic.name => known.clone(),
                _ => Partition::new(Arc::clone(&topic.name), partition_for_key(key, topic.partitions.len())),
            };
            plan.likely = topics.iter().map(home).collect();
        }

        let topics = source.narrow(topics);
        let partitions = topics.iter().flat_map(|topic| &topic.partitions);
        plan.leaders = partitions.map(|partition| partition.leader).collect::<BTreeSet<_>>().len();
        let bounds = thread::scope(|scope| {
            if self.0.cluster.is_slow() {
                scope.spawn(|| self.connect_ahead(&topics, &plan, &plan.likely_helpings()));
            }
            self.bounds(&topics, cancel)
        });
        plan.identity = Some(Identity::of(topics, self));
        // Only a lower time bound cuts a range: past any offset there can still be an earlier time.
        let mut earliest = match from.time().max(limits.not_before) {
            Some(time) => self.first_offsets_at(time, &bounds, cancel),
            None => PerPartition::new(),
        };
        cancel.check()?;

        for (partition, bounds) in bounds {
            let (bounds, earliest) = match (bounds, earliest.remove(&partition).transpose()) {
                (Err(failure), _) | (_, Err(failure)) => {
                    plan.lack(partition, failure);
                    continue;
                }
                _ if [from, to].iter().any(|edge| edge.cursor(&partition) == Some(UNKNOWN_END)) => {
                    let message = "the partition could not be read when this view was opened";
                    plan.lack(partition, Failure::new(FailureKind::Unreachable, message));
                    continue;
                }
                (Ok(bounds), Ok(earliest)) => (bounds, earliest.unwrap_or(bounds.start)),
            };
            let asked_start = from.offset(&partition, bounds.start, bounds.end).unwrap_or(earliest);
            let asked_end = to.offset(&partition, bounds.start, bounds.end).unwrap_or(bounds.end);
            let readable = if source.isolation == Isolation::Committed { bounds.stable } else { bounds.end };
            let start = asked_start.max(earliest).max(limits.offsets.start);
            let end = asked_end.min(limits.offsets.end);

            plan.held_back += end.saturating_sub(start.max(readable)).max(0) as u64;
            plan.gaps.extend(from.cursor(&partition).and_then(|cursor| expired(&partition, cursor, bounds)));
            plan.starts.insert(partition.clone(), asked_start.min(readable));
            plan.ends.insert(partition.clone(), asked_end.min(readable));
            if start < end.min(readable) {
                plan.ranges.push(Range { partition, start, end: end.min(readable) });
            }
        }
        Ok(plan)
    }

    /// Has the clients that a read of `topics` may want connect while its offsets are looked up.
    pub(super) fn connect_ahead(&self, topics: &[TopicInfo], plan: &Plan, helpings: &[Helping]) {
        let ranges = topics.iter().map(|topic| topic.partitions.len()).sum();
        let extent = Extent { offsets: u64::MAX, ranges, leaders: plan.leaders };
        let crews = helpings.iter().map(|&helping| Crew::new(extent, helping, true));
        let fetches = crews.flat_map(|crew| std::iter::repeat_n(crew.fetch, crew.first));
        // All are held at once, or the pool would lend the same one again. A failure recurs in the read.
        let mut readers: Vec<_> = fetches.flat_map(|fetch| self.lease(fetch, plan.isolation)).collect();
        for (reader, topic) in readers.iter_mut().zip(topics.iter().cycle()) {
            _ = reader.open(&topic.name);
        }
    }

    /// In each partition, the first offset whose time is `time` or later; without one, the end.
    pub(in crate::engine) fn first_offsets_at(
        &self,
        time: i64,
        bounds: &PerPartition<Bounds>,
        cancel: &Cancel,
    ) -> PerPartition<i64> {
        let filled: BTreeMap<Partition, Bounds> = (bounds.iter())
            .filter_map(|(partition, bounds)| Some((partition.clone(), *bounds.as_ref().ok()?)))
            .filter(|(_, bounds)| bounds.start < bounds.end)
            .collect();
        if time <= 0 {
            // Brokers take only times after the epoch.
            return filled.into_iter().map(|(partition, bounds)| (partition, Ok(bounds.start))).collect();
        }
        let unanswered = |offsets: &PerPartition<Option<i64>>| -> Vec<Partition> {
            offsets.iter().filter(|(_, offset)| **offset == Ok(None)).map(|(id, _)| id.clone()).collect()
        };
        let mut offsets = self.admin().offsets_at(&filled.keys().cloned().collect::<Vec<_>>(), time, cancel);

        // A broker that finds no record since the epoch either has no time index, so we look ourselves.
        let unindexed = unanswered(&self.admin().offsets_at(&unanswered(&offsets), 0, cancel));
        let whole =
            |id: &Partition| Range { partition: id.clone(), start: filled[id].start, end: filled[id].end };
        let mut search =
            Plan { isolation: Isolation::Uncommitted, ..Plan::of(unindexed.iter().map(whole).collect()) };
        search.filter.not_before = Some(time);
        let found = self.first_matches(&search, &Control::new(cancel.clone()));
        offsets.extend(
            unindexed.into_iter().zip(found).map(|(id, found)| (id, found.map(|at| Some(at?.offset)))),
        );

        let place = |id: &Partition, offset: Option<i64>| {
            offset.map_or(filled[id].end, |offset| offset.clamp(filled[id].start, filled[id].end))
        };
        offsets
            .into_iter()
            .map(|(id, offset)| (id.clone(), offset.map(|offset| place(&id, offset))))
            .collect()
    }
}

/// What retention took between a reader's cursor and the start of the log.
pub(super) fn expired(partition: &Partition, cursor: i64, bounds: Bounds) -> Option<Gap> {
    (cursor < bounds.start).then(|| Gap {
        partition: partition.clone(),
        offsets: Some(cursor..bounds.start),
        failure: Failure::new(FailureKind::OutOfRange, "deleted before they could be read"),
    })
}
