//! The bounds of the partitions that groups read. The cluster's topics, a large answer on a large
//! cluster, are asked for as seldom as can be.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use crate::engine::{Bounds, Cancel, Engine, Failure, PerPartition, TopicInfo};
use crate::record::Partition;

/// How long the list of topics serves, and how long while some partition fails.
const TOPICS_LIFE: Duration = Duration::from_mins(1);
const TROUBLED_LIFE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Logs {
    topics: Vec<TopicInfo>,
    read: Option<Instant>,
    troubled: bool,
    /// Partitions that were looked for and not found. Commits can outlive their topic.
    absent: HashSet<Partition>,
}

impl Logs {
    /// Every partition that a group might read.
    pub fn partitions(&mut self, engine: &Engine, cancel: &Cancel) -> Result<Vec<Partition>, Failure> {
        self.refresh(engine, false, cancel)?;
        Ok(self.topics.iter().filter(|topic| !topic.is_internal()).flat_map(TopicInfo::ids).collect())
    }

    /// A partition that does not exist has no entry.
    pub fn bounds(
        &mut self,
        engine: &Engine,
        wanted: &BTreeSet<&Partition>,
        cancel: &Cancel,
    ) -> PerPartition<Bounds> {
        if wanted.is_empty() {
            return PerPartition::new();
        }
        let known: HashSet<_> = self.narrowed(wanted).iter().flat_map(TopicInfo::ids).collect();
        let any_new =
            wanted.iter().any(|partition| !known.contains(partition) && !self.absent.contains(partition));
        if let Err(failure) = self.refresh(engine, any_new, cancel) {
            return wanted.iter().map(|&partition| (partition.clone(), Err(failure.clone()))).collect();
        }
        let bounds = engine.bounds(&self.narrowed(wanted), cancel);
        self.troubled |= bounds.values().any(Result::is_err);
        self.absent
            .extend(wanted.iter().copied().filter(|partition| !bounds.contains_key(partition)).cloned());
        bounds
    }

    fn refresh(&mut self, engine: &Engine, at_once: bool, cancel: &Cancel) -> Result<(), Failure> {
        let life = if self.troubled { TROUBLED_LIFE } else { TOPICS_LIFE };
        if at_once || self.read.is_none_or(|read| read.elapsed() >= life) {
            *self = Self { topics: engine.topics(cancel)?, read: Some(Instant::now()), ..Self::default() };
        }
        Ok(())
    }

    /// The topics of `wanted`, with only those partitions.
    fn narrowed(&self, wanted: &BTreeSet<&Partition>) -> Vec<TopicInfo> {
        let names: HashSet<_> = wanted.iter().map(|partition| &partition.topic).collect();
        let mut topics: Vec<_> =
            self.topics.iter().filter(|topic| names.contains(&topic.name)).cloned().collect();
        for topic in &mut topics {
            topic.partitions.retain(|info| wanted.contains(&Partition::new(topic.name.clone(), info.id)));
        }
        topics
    }
}
