//! Getting past a broker that has gone silent.
//!
//! A broker that dies closes its connections, and clients find the new leaders by themselves. One
//! that hangs leaves them waiting for a minute. So a client that may be waiting for such a broker
//! is replaced: a new one talks only to brokers that answer.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::thread;

use super::{Bounds, Cancel, Engine, Failure, FailureKind, Link, PerPartition, TopicInfo};
use crate::kafka::{Admin, Broker};
use crate::record::Partition;

impl Engine {
    /// The brokers, and the topic called `name` or all that the user may see. Any broker can tell.
    pub(super) fn metadata(
        &self,
        name: Option<&str>,
        cancel: &Cancel,
    ) -> Result<(Vec<Broker>, Vec<TopicInfo>), Failure> {
        let admin = self.admin();
        let patience = self.0.cluster.has_several_brokers().then(|| self.connection().timeout / 4);
        let answer = match admin.survey_within(name, patience, cancel)? {
            Some(answer) => answer,
            None => self.replace_admin(&admin)?.survey(name, cancel)?,
        };
        self.0.pool.observe(&answer.1);
        Ok(answer)
    }

    fn replace_admin(&self, stuck: &Arc<Admin>) -> Result<Arc<Admin>, Failure> {
        let mut shared = self.0.admin.lock();
        if Arc::ptr_eq(&shared, stuck) {
            *shared = Arc::new(self.0.cluster.admin()?);
        }
        Ok(Arc::clone(&shared))
    }

    /// The bounds of every partition of `topics`. One whose leader fails is asked of its next leader.
    pub fn bounds(&self, topics: &[TopicInfo], cancel: &Cancel) -> PerPartition<Bounds> {
        let mut bounds = self.admin().bounds(topics, cancel);
        let is_unreachable = |answer: &Result<Bounds, Failure>| {
            answer.as_ref().is_err_and(|why| why.kind == FailureKind::Unreachable)
        };
        if !bounds.values().any(is_unreachable) || self.is_offline() {
            return bounds;
        }
        let only = if let [topic] = topics { Some(&*topic.name) } else { None };
        let Ok((_, mut moved)) = self.metadata(only, cancel) else { return bounds };
        let failed: HashMap<_, _> = (topics.iter().flat_map(|topic| topic.ids().zip(&topic.partitions)))
            .filter(|(partition, _)| bounds.get(partition).is_some_and(is_unreachable))
            .map(|(partition, info)| (partition, info.leader))
            .collect();
        for TopicInfo { name, partitions, .. } in &mut moved {
            partitions.retain(|now| {
                failed.get(&Partition::new(Arc::clone(name), now.id)).is_some_and(|then| *then != now.leader)
            });
        }
        bounds.extend(self.admin().bounds(&moved, cancel));
        bounds
    }

    /// Finds out, without waiting, whether the topics' leaders have moved: see `Lease::is_outdated`.
    pub(super) fn recheck_leaders(&self, mut topics: BTreeSet<Arc<str>>) {
        let (engine, only) = (self.clone(), topics.pop_first().filter(|_| topics.is_empty()));
        thread::spawn(move || engine.metadata(only.as_deref(), &Cancel::default()));
    }

    /// Whether no broker answered the latest call.
    pub(super) fn is_offline(&self) -> bool {
        matches!(*self.link().borrow(), Link::Down(_))
    }
}
