//! A topic and the cluster, as data to show. A part that cannot be had keeps its reason in its place.

use super::{Broker, Setting};
use crate::engine::{Bounds, Cancel, Engine, Failure, PartitionInfo, Range, TopicInfo};
use crate::kafka::Resource;
use crate::record::Partition;

/// Transaction markers take the last offsets of a log, so the last record can lie a little before.
const MOST_STEPS_BACK: i64 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TopicDetails {
    pub name: String,
    pub partitions: Vec<PartitionDetails>,
    /// Overrides first, then by name.
    pub settings: Result<Vec<Setting>, Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartitionDetails {
    pub info: PartitionInfo,
    pub bounds: Result<Bounds, Failure>,
    /// The timestamp of the last committed record; `None` if there is none at the log's end.
    pub last_write: Result<Option<i64>, Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClusterDetails {
    pub id: Result<String, Failure>,
    /// In order of id.
    pub brokers: Vec<Broker>,
    /// The broker that takes changes. `KRaft` hides its controllers, and names any broker here.
    pub controller: Option<i32>,
    /// All that the user may see.
    pub topics: Vec<TopicInfo>,
    /// The partitions with no leader.
    pub offline: Vec<UnwellPartition>,
    /// Those that have a leader, and a replica out of sync.
    pub under_replicated: Vec<UnwellPartition>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnwellPartition {
    pub partition: Partition,
    pub info: PartitionInfo,
}

impl PartitionInfo {
    /// `offline` or `under-replicated`, if it is either.
    pub fn trouble(&self) -> Option<&'static str> {
        if self.leader.is_none() {
            return Some("offline");
        }
        self.replicas.iter().any(|replica| !self.in_sync.contains(replica)).then_some("under-replicated")
    }
}

impl ClusterDetails {
    pub fn partitions(&self) -> impl Iterator<Item = &PartitionInfo> {
        self.topics.iter().flat_map(|topic| &topic.partitions)
    }

    /// How many partitions a broker leads, and of how many it holds a replica.
    pub fn load(&self, broker: i32) -> (usize, usize) {
        let leads = self.partitions().filter(|info| info.leader == Some(broker)).count();
        (leads, self.partitions().filter(|info| info.replicas.contains(&broker)).count())
    }
}

impl Engine {
    pub fn topic_details(&self, name: &str, cancel: &Cancel) -> Result<TopicDetails, Failure> {
        let topic = self.topic(name, cancel)?;
        let bounds = self.bounds(std::slice::from_ref(&topic), cancel).into_values();
        let mut partitions: Vec<_> = (topic.partitions.into_iter().zip(bounds))
            .map(|(info, bounds)| PartitionDetails { info, last_write: bounds.clone().map(|_| None), bounds })
            .collect();
        self.find_last_writes(name, &mut partitions, cancel);
        let settings = self.topic_settings(name, cancel);
        cancel.check()?;
        Ok(TopicDetails { name: name.into(), partitions, settings })
    }

    /// Overrides first, then by name.
    pub fn topic_settings(&self, name: &str, cancel: &Cancel) -> Result<Vec<Setting>, Failure> {
        self.admin().settings(Resource::Topic(name), cancel)
    }

    /// Those set while the cluster runs or in the broker's file first, then by name.
    pub fn broker_settings(&self, broker: i32, cancel: &Cancel) -> Result<Vec<Setting>, Failure> {
        self.admin().settings(Resource::Broker(broker), cancel)
    }

    pub fn cluster_details(&self, cancel: &Cancel) -> Result<ClusterDetails, Failure> {
        let (brokers, topics) = self.admin().survey(cancel)?;
        let (offline, under_replicated) = (topics.iter())
            .flat_map(|topic| topic.ids().zip(&topic.partitions))
            .filter(|(_, info)| info.trouble().is_some())
            .map(|(partition, info)| UnwellPartition { partition, info: info.clone() })
            .partition(|unwell| unwell.info.leader.is_none());
        let (id, controller) = (self.admin().cluster_id(), self.admin().controller());
        Ok(ClusterDetails { id, brokers, controller, topics, offline, under_replicated })
    }

    fn find_last_writes(&self, topic: &str, partitions: &mut [PartitionDetails], cancel: &Cancel) {
        for back in 1..=MOST_STEPS_BACK {
            let (rows, ranges): (Vec<_>, Vec<_>) = (partitions.iter_mut())
                .filter(|row| row.last_write == Ok(None))
                .filter_map(|row| {
                    let log = *row.bounds.as_ref().ok()?;
                    let (partition, start) = (Partition::new(topic, row.info.id), log.stable - back);
                    (start >= log.start).then_some((row, Range { partition, start, end: log.stable }))
                })
                .unzip();
            if rows.is_empty() {
                return;
            }
            for (row, found) in rows.into_iter().zip(self.first_records(ranges, cancel)) {
                row.last_write = found.map(|stamp| stamp.and_then(|stamp| stamp.timestamp));
            }
        }
    }
}
