//! Finding topics and their offsets.

use std::collections::BTreeSet;

use globset::Glob;

use super::{Bounds, Cancel, Engine, Failure, FailureKind, PerPartition, TopicInfo};
use crate::text;

impl Engine {
    /// Every topic that the user may see, in order of name.
    pub fn topics(&self, cancel: &Cancel) -> Result<Vec<TopicInfo>, Failure> {
        Ok(self.metadata(None, cancel)?.1)
    }

    /// A topic that exists and is not hidden from the user.
    pub fn topic(&self, name: &str, cancel: &Cancel) -> Result<TopicInfo, Failure> {
        let (_, mut topics) = self.metadata(Some(name), cancel)?;
        let topic = topics
            .pop()
            .ok_or_else(|| Failure::new(FailureKind::NotFound, format!("topic {name} not found")))?;
        topic.failure.clone().map_or(Ok(topic), Err)
    }

    /// The topics that names and globs stand for, in order of name. Each must find at least one.
    pub fn find_topics(&self, patterns: &[String], cancel: &Cancel) -> Result<Vec<TopicInfo>, Failure> {
        let all =
            if patterns.iter().any(|pattern| is_glob(pattern)) { self.topics(cancel)? } else { Vec::new() };
        let mut found = Vec::new();
        for pattern in patterns {
            if is_glob(pattern) {
                found.extend(matching(&all, pattern)?);
            } else {
                found.push(self.topic(pattern, cancel)?);
            }
        }
        found.sort_by(|a, b| a.name.cmp(&b.name));
        found.dedup_by(|a, b| a.name == b.name);
        Ok(found)
    }

    /// Those of `topics` on which the cluster says that Read is denied. It is not asked while some
    /// of `bounds` are missing, since the broker that would answer may be the one that is down.
    pub fn unreadable(
        &self,
        topics: &[TopicInfo],
        bounds: &PerPartition<Bounds>,
        cancel: &Cancel,
    ) -> BTreeSet<String> {
        if bounds
            .values()
            .any(|bounds| bounds.as_ref().is_err_and(|why| why.kind == FailureKind::Unreachable))
        {
            return BTreeSet::new();
        }
        let names: Vec<_> = topics.iter().map(|topic| &*topic.name).collect();
        let rights = self.admin().topic_rights(&names, cancel).unwrap_or_default();
        rights.into_iter().filter(|on| !on.may_read).map(|on| on.topic).collect()
    }
}

pub fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

/// As with hidden files in a shell, only a glob that starts with `_` finds internal topics.
pub fn topic_glob(pattern: &str) -> Result<impl Fn(&TopicInfo) -> bool, Failure> {
    let shown = text::escape(pattern);
    let glob = Glob::new(pattern)
        .map_err(|error| {
            Failure::new(FailureKind::Invalid, format!("topic pattern {shown}: {}", error.kind()))
        })?
        .compile_matcher();
    Ok(move |topic: &TopicInfo| {
        glob.is_match(&*topic.name) && (pattern.starts_with('_') || !topic.is_internal())
    })
}

fn matching(all: &[TopicInfo], pattern: &str) -> Result<Vec<TopicInfo>, Failure> {
    let (shown, is_wanted) = (text::escape(pattern), topic_glob(pattern)?);
    let found: Vec<TopicInfo> = all.iter().filter(|topic| is_wanted(topic)).cloned().collect();
    if found.is_empty() {
        return Err(Failure::new(FailureKind::NotFound, format!("no topic matches {shown}")));
    }
    found.iter().find_map(|topic| topic.failure.clone()).map_or(Ok(found), Err)
}
