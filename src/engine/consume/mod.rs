//! Reading as a member of a consumer group.
//!
//! [`Engine::plan_joining`] only looks, and finds whose group it is. [`Writer::consume`](super::Writer::consume) joins.

mod ledger;
mod session;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use session::{Change, Consumed, Outlet};

use super::identity::Identity;
use super::lag::Coordinators;
use super::{Bounds, Cancel, Engine, Failure, FailureKind, TopicInfo, side_by_side};
use crate::kafka::{GroupState, MEMBER_MARK};
use crate::record::Partition;
use crate::text::counted;

/// Where to start in a partition on which the group has no commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Oldest,
    End,
    /// Such a partition is an error.
    Refuse,
}

/// A group to join, and what was found in it.
pub struct Joining {
    pub group: Arc<str>,
    pub topics: Vec<TopicInfo>,
    pub start: Start,
    /// Each reason to think that the group is someone else's, or that this cannot be told.
    pub doubts: Vec<String>,
    /// As they were before joining, so that what is sent while the group forms is not skipped.
    bounds: BTreeMap<Partition, Bounds>,
    identity: Arc<Identity>,
}

impl Joining {
    fn first_offset(&self, partition: &Partition) -> Result<i64, Failure> {
        match (self.start, self.bounds.get(partition)) {
            (Start::Refuse, _) => Err(Failure::new(
                FailureKind::Invalid,
                format!("group {} has no commit on {partition}, and auto.offset.reset is none", self.group),
            )),
            // The partition was added since, so all of it is new.
            (_, None) => Ok(0),
            (Start::Oldest, Some(bounds)) => Ok(bounds.start),
            (Start::End, Some(bounds)) => Ok(bounds.stable),
        }
    }
}

impl Engine {
    /// `topics` are names or globs, and must exist.
    pub fn plan_joining(
        &self,
        group: &str,
        topics: &[String],
        start: Start,
        cancel: &Cancel,
    ) -> Result<Joining, Failure> {
        let (group, topics) = (Arc::from(group), self.find_topics(topics, cancel)?);
        let identity = Identity::of(topics.clone(), self);
        let (doubts, bounds) = side_by_side(|| self.doubts(&group, cancel), || self.bounds(&topics, cancel));
        let bounds = (bounds.into_iter())
            .map(|(partition, log)| log.map_err(|why| why.at(&partition)).map(|log| (partition, log)))
            .collect::<Result<_, _>>()?;
        cancel.check()?;
        Ok(Joining { group, topics, start, doubts, bounds, identity })
    }

    fn doubts(&self, group: &Arc<str>, cancel: &Cancel) -> Vec<String> {
        let mut coordinators = Coordinators::new(self.clone());
        let doubt = |(what, found): (&str, Result<_, Failure>)| match found {
            Ok(doubt) => doubt,
            Err(why) if why.kind == FailureKind::NotFound => None,
            Err(why) => Some(format!("its {what} cannot be checked: {why}")),
        };
        let members = ("members", strange_members(&mut coordinators, group, cancel));
        let commits = ("commits", strange_commits(&mut coordinators, group, cancel));
        [members, commits].into_iter().filter_map(doubt).collect()
    }
}

/// A `client.id` from the user's settings may be an application's too, so only Ottla's own counts.
fn strange_members(
    coordinators: &mut Coordinators,
    group: &Arc<str>,
    cancel: &Cancel,
) -> Result<Option<String>, Failure> {
    let found = coordinators.describe(std::slice::from_ref(group), cancel).remove(0)?;
    if found.members.is_empty() && !matches!(found.state, GroupState::Empty | GroupState::Dead) {
        return Ok(Some("it is in use, and does not show its members".into()));
    }
    let strangers: Vec<_> = found.members.iter().filter(|member| member.client != MEMBER_MARK).collect();
    Ok(strangers.first().map(|first| {
        let count = counted(strangers.len() as i64, "member");
        format!(
            "it has {count} that Ottla does not know as its own, such as {} on {}",
            first.client, first.host
        )
    }))
}

fn strange_commits(
    coordinators: &mut Coordinators,
    group: &Arc<str>,
    cancel: &Cancel,
) -> Result<Option<String>, Failure> {
    let partitions = coordinators.once(group, |admin| admin.commits_without(MEMBER_MARK, group, cancel))?;
    let topics: BTreeSet<&str> = partitions.iter().map(|partition| &*partition.topic).collect();
    Ok((!topics.is_empty()).then(|| {
        format!("it has commits that `ottla consume` did not make, on {}", Vec::from_iter(topics).join(", "))
    }))
}
