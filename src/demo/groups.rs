//! The shop's consumer groups, simulated by their commits.
//!
//! They keep no position of their own. Each step starts from what is committed, so a group that
//! the user moves carries on from there.

use std::sync::Arc;

use super::shop::Topic;
use crate::config::Connection;
use crate::kafka::mock::MockCluster;
use crate::kafka::{Admin, Bounds, Cancel, Cluster, Failure};
use crate::record::{Partition, Position};

/// Records a second on each partition. A quick group takes some seconds over a replay, so that its
/// lag is seen to fall; a slow one gains only while trade is quiet.
const QUICK: i64 = 40;
const SLOW: i64 = 1;

pub const GROUPS: [Group; 4] = [
    Group { name: "billing", topic: Topic::Orders, health: Health::Healthy },
    Group { name: "shipping", topic: Topic::Orders, health: Health::Stuck },
    Group { name: "analytics", topic: Topic::Orders, health: Health::Slow },
    Group { name: "ledger", topic: Topic::Payments, health: Health::Healthy },
];

pub struct Group {
    pub name: &'static str,
    topic: Topic,
    health: Health,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Health {
    Healthy,
    Slow,
    /// Healthy, but never gets past the poison order by itself.
    Stuck,
}

impl Group {
    /// The commit that follows `committed`, on a partition that may hold the poison order.
    fn next_commit(&self, committed: Option<i64>, bounds: Bounds, poison: Option<i64>) -> i64 {
        let from = committed.unwrap_or(bounds.start).max(bounds.start);
        let reach = match (committed, self.health) {
            // A first commit stands for all that the group did before the demo started.
            (None, Health::Slow) => bounds.end * 3 / 4,
            (None, _) => bounds.end,
            (Some(_), Health::Slow) => from + SLOW,
            (Some(_), _) => from + QUICK,
        };
        let obstacle = poison.filter(|&offset| self.health == Health::Stuck && offset >= from);
        reach.min(obstacle.unwrap_or(bounds.end)).max(from)
    }
}

pub struct Groups {
    admin: Admin,
    pub poison: Option<Position>,
}

impl Groups {
    pub fn connect(cluster: &MockCluster) -> Result<Self, Failure> {
        Ok(Self { admin: Cluster::new(Connection::new(cluster.brokers())).admin()?, poison: None })
    }

    /// Does one second's work for every group.
    pub fn consume(&self, cluster: &MockCluster, cancel: &Cancel) -> Result<(), Failure> {
        let partitions: Vec<_> = [Topic::Orders, Topic::Payments]
            .into_iter()
            .flat_map(|topic| (0..topic.partitions()).map(move |id| Partition::new(topic.name(), id)))
            .collect();
        let bounds = self.admin.bounds_of(&partitions, cancel);
        let names = GROUPS.map(|group| Arc::from(group.name));
        for (group, commits) in
            GROUPS.iter().zip(self.admin.committed_offsets(&names, Some(&partitions), cancel))
        {
            let (mut commits, mut moved) = (commits?, Vec::new());
            for (partition, bounds) in
                bounds.iter().filter(|(partition, _)| &*partition.topic == group.topic.name())
            {
                let committed = commits.remove(partition).transpose()?;
                let poison = self.poison.as_ref().filter(|at| at.partition == *partition).map(|at| at.offset);
                let next = group.next_commit(committed, bounds.clone()?, poison);
                if committed != Some(next) {
                    moved.push((partition.clone(), next));
                }
            }
            if !moved.is_empty() {
                cluster.commit(group.name, &moved)?;
            }
        }
        Ok(())
    }
}
