//! A group as it is now: whether it exists, who is in it, and its commits.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::LiveGroup;
use crate::engine::lag::Coordinators;
use crate::engine::{Cancel, Engine, Failure, FailureKind, TopicInfo};
use crate::kafka::{GroupDescription, GroupState};
use crate::record::Partition;
use crate::text;

/// A consumer that is restarted in a loop leaves its group empty only briefly.
const WAIT_STEP: Duration = Duration::from_millis(250);

pub(super) struct Look {
    pub exists: bool,
    pub live: Option<LiveGroup>,
    pub commits: BTreeMap<Partition, i64>,
}

impl Look {
    /// A commit that cannot be read fails the whole look, since it could not be restored.
    pub fn at(
        engine: &Engine,
        coordinators: &mut Coordinators,
        group: &Arc<str>,
        cancel: &Cancel,
    ) -> Result<Self, Failure> {
        let description = describe(coordinators, group, cancel)?;
        // A cluster that describes no group does not say which topics a group has commits on either.
        let topics = description.is_none().then(|| engine.topics(cancel)).transpose()?;
        let asked: Option<Vec<_>> = topics.map(|topics| topics.iter().flat_map(TopicInfo::ids).collect());
        let commits =
            match coordinators.commits(std::slice::from_ref(group), asked.as_deref(), cancel).remove(0) {
                Err(failure) if failure.kind == FailureKind::NotFound => BTreeMap::new(),
                commits => (commits?.into_iter())
                    .map(|(partition, commit)| Ok((partition, commit?)))
                    .collect::<Result<_, Failure>>()?,
            };
        let described = description.as_ref().is_some_and(|found| found.state != GroupState::Dead);
        let exists = described || !commits.is_empty();
        Ok(Self { exists, live: live(group, description), commits })
    }

    pub fn commit(&self, partition: &Partition) -> Option<i64> {
        self.commits.get(partition).copied()
    }

    /// Kafka would create a mistyped group at its first commit.
    pub fn check_exists(&self, group: &str) -> Result<(), Failure> {
        let missing =
            || Failure::new(FailureKind::NotFound, format!("no group named {}", text::escape(group)));
        self.exists.then_some(()).ok_or_else(missing)
    }
}

impl Engine {
    /// Returns once the group has no members, or `cancel` is set. It waits through an outage.
    pub fn wait_until_empty(&self, group: &Arc<str>, cancel: &Cancel) -> Result<(), Failure> {
        let mut coordinators = Coordinators::new(self.clone());
        loop {
            match describe(&mut coordinators, group, cancel).map(|found| live(group, found)) {
                Ok(None) => return Ok(()),
                Err(failure) if failure.kind != FailureKind::Unreachable => return Err(failure),
                _ => cancel.sleep(WAIT_STEP),
            };
            cancel.check()?;
        }
    }
}

/// `None` where the cluster describes no group.
fn describe(
    coordinators: &mut Coordinators,
    group: &Arc<str>,
    cancel: &Cancel,
) -> Result<Option<GroupDescription>, Failure> {
    match coordinators.describe(std::slice::from_ref(group), cancel).remove(0) {
        Err(failure) if failure.kind == FailureKind::Unsupported => Ok(None),
        Err(failure) if failure.kind == FailureKind::NotFound => {
            Ok(Some(GroupDescription { state: GroupState::Dead, protocol: None, members: Vec::new() }))
        }
        described => described.map(Some),
    }
}

fn live(group: &Arc<str>, description: Option<GroupDescription>) -> Option<LiveGroup> {
    let found = description.filter(|found| !matches!(found.state, GroupState::Empty | GroupState::Dead))?;
    Some(LiveGroup { group: group.clone(), members: found.members })
}
