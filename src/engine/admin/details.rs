//! A topic and the cluster, as data to show. A part that cannot be had keeps its reason in its place.

use super::{Broker, Setting};
use crate::engine::{
    Bounds, Cancel, Engine, Failure, PartitionInfo, PerPartition, Range, TopicInfo, side_by_side,
};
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
        self.connect_for_first_records(&topic);
        let (bounds, settings) = side_by_side(
            || self.bounds(std::slice::from_ref(&topic), cancel),
            || self.topic_settings(name, cancel),
        );
        let last_writes = self.last_writes(&bounds, cancel).into_values();
        let partitions = (topic.partitions.into_iter().zip(bounds.into_values()).zip(last_writes))
            .map(|((info, bounds), last_write)| PartitionDetails { info, bounds, last_write })
            .collect();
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
        let (brokers, topics) = self.metadata(None, cancel)?;
        let (offline, under_replicated) = (topics.iter())
            .flat_map(|topic| topic.ids().zip(&topic.partitions))
            .filter(|(_, info)| info.trouble().is_some())
            .map(|(partition, info)| UnwellPartition { partition, info: info.clone() })
            .partition(|unwell| unwell.info.leader.is_none());
        let (id, controller) = (self.admin().cluster_id(), self.admin().controller());
        Ok(ClusterDetails { id, brokers, controller, topics, offline, under_replicated })
    }

    /// The timestamp of the last committed record of each of these logs.
    pub fn last_writes(&self, logs: &PerPartition<Bounds>, cancel: &Cancel) -> PerPartition<Option<i64>> {
        let mut found: PerPartition<Option<i64>> =
            logs.iter().map(|(partition, log)| (partition.clone(), log.clone().map(|_| None))).collect();
        for back in 1..=MOST_STEPS_BACK {
            let (rows, ranges): (Vec<_>, Vec<_>) = (found.iter_mut())
                .filter(|(_, written)| **written == Ok(None))
                .filter_map(|(partition, written)| {
                    let log = *logs[partition].as_ref().ok()?;
                    let (partition, start) = (partition.clone(), log.stable - back);
                    (start >= log.start).then_some((written, Range { partition, start, end: log.stable }))
                })
                .unzip();
            if rows.is_empty() {
                break;
            }
            for (written, first) in rows.into_iter().zip(self.first_records(ranges, cancel)) {
                *written = first.map(|stamp| stamp.and_then(|stamp| stamp.timestamp));
            }
        }
        found
    }
}
