//! Working out where a change would leave each commit.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::look::Look;
use super::{Change, OffsetPlan, Target, count, undo};
use crate::config::store::Store;
use crate::config::undo::UndoRecord;
use crate::engine::lag::Coordinators;
use crate::engine::{Bounds, Cancel, Engine, Failure, FailureKind, PerPartition, TopicInfo};
use crate::engine::{is_glob, topic_glob};
use crate::record::{Partition, Position};
use crate::text;
use crate::time::Point;

/// Each partition with the commit that it is to have.
type Wanted = Vec<(Partition, Option<i64>)>;

impl Engine {
    /// Writes nothing, so it works on a live group and on a read-only connection.
    pub fn plan_offsets(
        &self,
        group: &str,
        change: &Change,
        store: &Store,
        cancel: &Cancel,
    ) -> Result<OffsetPlan, Failure> {
        let group = Arc::from(group);
        let mut coordinators = Coordinators::new(self.clone());
        let topics = self.topics(cancel)?;
        let cluster = self.admin().cluster_id()?;
        let look = Look::at(self, &mut coordinators, &group, cancel)?;
        let undoes = (*change == Change::Undo).then(|| undo::latest(store, &cluster, &group)).transpose()?;
        if undoes.is_none() {
            look.check_exists(&group)?;
        }
        let bounds = PerPartition::new();
        let mut planner = Planner { engine: self, cancel, look: &look, topics, bounds, warnings: Vec::new() };
        let wanted = match (change, &undoes) {
            (Change::Reset { topics, partitions, target }, _) => {
                planner.reset(topics, partitions.as_ref(), *target)?
            }
            (Change::Skip(record), _) => planner.skip(record)?,
            (_, Some(record)) => planner.undo(record),
            (_, None) => look.commits.keys().map(|partition| (partition.clone(), None)).collect(),
        };
        let Planner { bounds, warnings, .. } = planner;
        let commits = wanted.into_iter().map(|(partition, after)| {
            let before = look.commit(&partition);
            (partition, before, after)
        });
        let moves = count::moves(self, commits.collect(), &bounds, cancel);
        cancel.check()?;
        Ok(OffsetPlan { group, change: change.clone(), moves, live: look.live, warnings, undoes, cluster })
    }
}

struct Planner<'a> {
    engine: &'a Engine,
    cancel: &'a Cancel,
    look: &'a Look,
    /// All of the cluster's.
    topics: Vec<TopicInfo>,
    bounds: PerPartition<Bounds>,
    warnings: Vec<String>,
}

impl Planner<'_> {
    fn reset(
        &mut self,
        patterns: &[String],
        ids: Option<&BTreeSet<i32>>,
        target: Target,
    ) -> Result<Wanted, Failure> {
        let topics = self.choose_topics(patterns)?;
        let widest = topics.iter().max_by_key(|topic| topic.partitions.len());
        let widest = widest.ok_or_else(|| invalid("the group has no commits; name a topic"))?;
        ids.into_iter().flatten().try_for_each(|&id| widest.check_partition(id))?;
        let mut chosen: BTreeSet<_> = topics.iter().flat_map(TopicInfo::ids).collect();
        chosen.retain(|partition| ids.is_none_or(|ids| ids.contains(&partition.id)));
        self.read_bounds(&chosen);
        let mut timed = match target {
            Target::To(Point::Time(time)) => self.engine.first_offsets_at(time, &self.bounds, self.cancel),
            _ => PerPartition::new(),
        };

        let (mut wanted, mut outside, mut uncommitted, mut none_since) = (vec![], vec![], vec![], vec![]);
        for partition in chosen {
            let Bounds { start, end, .. } = self.log(&partition)?;
            let asked = match (target, self.look.commit(&partition)) {
                (Target::To(Point::Start), _) => start,
                (Target::To(Point::End), _) => end,
                (Target::To(Point::Offset(offset)), _) => offset,
                (Target::To(Point::Time(_)), _) => {
                    let offset = timed.remove(&partition).transpose().map_err(|why| why.at(&partition))?;
                    none_since.extend((offset == Some(end)).then(|| partition.clone()));
                    offset.unwrap_or(end)
                }
                (Target::By(shift), Some(commit)) => commit.saturating_add(shift),
                (Target::By(_), None) => {
                    uncommitted.push(partition.clone());
                    wanted.push((partition, None));
                    continue;
                }
            };
            outside.extend((!(start..=end).contains(&asked)).then(|| partition.clone()));
            wanted.push((partition, Some(asked.clamp(start, end))));
        }
        self.warn(&outside, "the offset is outside the log, so the nearest end of the log is used");
        self.warn(&none_since, "no record is as late as that time, so the end of the log is used");
        self.warn(&uncommitted, "there is no commit to move from");
        Ok(wanted)
    }

    fn choose_topics(&mut self, patterns: &[String]) -> Result<Vec<TopicInfo>, Failure> {
        let read: BTreeSet<_> = self.look.commits.keys().map(|partition| &partition.topic).collect();
        let known = || self.topics.iter().filter(|topic| read.contains(&topic.name));
        let mut chosen: Vec<_> = known().filter(|_| patterns.is_empty()).cloned().collect();
        for pattern in patterns {
            if is_glob(pattern) {
                let (before, is_wanted) = (chosen.len(), topic_glob(pattern)?);
                chosen.extend(known().filter(|topic| is_wanted(topic)).cloned());
                if chosen.len() == before {
                    return Err(invalid(format!("no topic of the group matches {}", text::escape(pattern))));
                }
            } else {
                let topic = self.engine.topic(pattern, self.cancel)?;
                if !read.contains(&topic.name) {
                    self.warnings.push(format!("the group has no commit on topic {pattern}"));
                }
                chosen.push(topic);
            }
        }
        Ok(chosen)
    }

    fn skip(&mut self, record: &Position) -> Result<Wanted, Failure> {
        let partition = &record.partition;
        self.engine.topic(&partition.topic, self.cancel)?.check_partition(partition.id)?;
        self.read_bounds(&[partition.clone()].into());
        let Bounds { start, end, .. } = self.log(partition)?;
        if !(start..end).contains(&record.offset) {
            let (start, end) = (text::grouped(start), text::grouped(end));
            return Err(invalid(format!(
                "{record} is not in the log, which starts at {start} and ends before {end}"
            )));
        }
        match self.look.commit(partition) {
            Some(commit) if commit > record.offset => {
                return Err(invalid(format!(
                    "the group is already past {record}, at {}",
                    text::grouped(commit)
                )));
            }
            Some(_) => {}
            None => self
                .warn(std::slice::from_ref(partition), "with no commit, every earlier record is skipped too"),
        }
        Ok(vec![(partition.clone(), Some(record.offset + 1))])
    }

    fn undo(&mut self, record: &UndoRecord) -> Wanted {
        let wanted: Wanted = record.commits.iter().map(|saved| (saved.partition(), saved.before)).collect();
        self.read_bounds(&wanted.iter().map(|(partition, _)| partition.clone()).collect());
        self.warn(&undo::moved_since(record, self.look), "the group has moved since that change");
        let expired = wanted.iter().filter(|(partition, offset)| {
            self.log(partition).is_ok_and(|log| offset.is_some_and(|offset| offset < log.start))
        });
        let expired: Vec<_> = expired.map(|(partition, _)| partition.clone()).collect();
        self.warn(&expired, "retention has removed the saved offset, so auto.offset.reset will decide");
        wanted
    }

    fn read_bounds(&mut self, wanted: &BTreeSet<Partition>) {
        for TopicInfo { name, partitions, .. } in &mut self.topics {
            partitions.retain(|info| wanted.contains(&Partition::new(name.clone(), info.id)));
        }
        self.bounds = self.engine.bounds(&self.topics, self.cancel);
    }

    fn log(&self, partition: &Partition) -> Result<Bounds, Failure> {
        let absent = || Err(Failure::new(FailureKind::NotFound, "the partition was not found"));
        self.bounds.get(partition).cloned().unwrap_or_else(absent).map_err(|why| why.at(partition))
    }

    fn warn(&mut self, partitions: &[Partition], warning: &str) {
        self.warnings.extend(match partitions {
            [] => None,
            [only] => Some(format!("on {only}, {warning}")),
            [first, rest @ ..] => Some(format!("on {first} and {} more, {warning}", rest.len())),
        });
    }
}

fn invalid(message: impl Into<String>) -> Failure {
    Failure::new(FailureKind::Invalid, message)
}
