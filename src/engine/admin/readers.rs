//! The consumer groups that a change to a topic would touch.

use std::sync::Arc;

use crate::engine::lag::Coordinators;
use crate::engine::{Cancel, Engine, Failure, FailureKind, TopicInfo};
use crate::kafka::GroupList;
use crate::text;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Readers {
    /// Those with a commit on the topic or a member assigned to it, in order of name.
    pub groups: Vec<ReadingGroup>,
    /// Why there may be others.
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadingGroup {
    pub name: Arc<str>,
    /// How many of its members read the topic now.
    pub members: usize,
}

impl Readers {
    /// Such as `Read by audit, billing (2 members).`
    pub fn sentence(&self) -> String {
        let label = |group: &ReadingGroup| match group.members {
            0 => group.name.to_string(),
            members => format!("{} ({})", group.name, text::counted(members as i64, "member")),
        };
        let names = self.groups.iter().map(label).collect::<Vec<_>>().join(", ");
        match (&self.failure, self.groups.is_empty()) {
            (None, true) => "No consumer group that you may see reads it.".into(),
            (None, false) => format!("Read by {names}."),
            (Some(why), true) => format!("The groups that read it are not known: {why}."),
            (Some(why), false) => format!("Read by {names}, and perhaps by others: {why}."),
        }
    }

    pub(super) fn of(engine: &Engine, topic: &TopicInfo, cancel: &Cancel) -> Self {
        let mut coordinators = Coordinators::new(engine.clone());
        let GroupList { mut names, mut failure, .. } = (engine.admin().list_groups(cancel))
            .unwrap_or_else(|failure| GroupList { failure: Some(failure), ..GroupList::default() });
        names.extend(engine.connection().watched_groups.iter().map(|name| Arc::from(name.as_str())));
        let (names, partitions) = (Vec::from_iter(names), topic.ids().collect::<Vec<_>>());
        let descriptions = coordinators.describe(&names, cancel);
        let commits = coordinators.commits(&names, Some(&partitions), cancel);

        let mut groups = Vec::new();
        for ((name, description), commits) in names.into_iter().zip(descriptions).zip(commits) {
            let members = (description.iter().flat_map(|found| &found.members))
                .filter(|member| member.assignment.iter().any(|partition| partition.topic == topic.name))
                .count();
            if members > 0 || commits.iter().flatten().any(|(_, commit)| commit.is_ok()) {
                groups.push(ReadingGroup { name, members });
            } else {
                let unread = commits.map_or_else(Some, |commits| commits.into_values().find_map(Result::err));
                let doubt = unread.or(description.err()).filter(|why| why.kind != FailureKind::NotFound);
                failure = failure.or(doubt);
            }
        }
        Self { groups, failure }
    }
}
