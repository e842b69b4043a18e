//! The looks that a tail takes at its topics, on a thread of their own, so that one slow broker
//! does not hold up the others' records.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use super::Source;
use crate::engine::{Bounds, Cancel, Engine, Failure, FailureKind, PerPartition, TopicInfo};

const INTERVAL: Duration = Duration::from_secs(3);

/// The state of the followed topics, as their leaders tell it.
pub(super) struct Survey {
    /// It may wait long for a tail whose output is blocked, and says nothing of what came after this.
    pub began: Instant,
    /// A partition that is not here does not exist.
    pub bounds: PerPartition<Bounds>,
    /// Topics that were deleted and created again since the last survey.
    pub renewed: BTreeSet<String>,
    /// Whether the whole cluster went away meanwhile, which the link tells.
    pub is_offline: bool,
}

/// Reports every few seconds, except during an outage.
pub(super) fn run(engine: &Engine, source: &Source, done: &Cancel, report: &SyncSender<Survey>) {
    let mut known_ids = BTreeMap::new();
    loop {
        let began = Instant::now();
        if let Ok(topics) = existing(engine, source, done) {
            let mut renewed = BTreeSet::new();
            for (name, id) in engine.admin().topic_ids(&topics, done).unwrap_or_default() {
                renewed.extend(
                    known_ids.insert(name.clone(), id.clone()).filter(|old| *old != id).map(|_| name),
                );
            }
            let bounds = engine.bounds(&source.narrow(topics), done);
            _ = report.send(Survey { began, bounds, renewed, is_offline: engine.is_offline() });
        }
        if !done.sleep(INTERVAL) {
            return;
        }
    }
}

/// One deleted topic must not hide the others.
fn existing(engine: &Engine, source: &Source, done: &Cancel) -> Result<Vec<TopicInfo>, Failure> {
    let mut topics = BTreeMap::new();
    for pattern in &source.topics {
        match engine.find_topics(std::slice::from_ref(pattern), done) {
            Err(failure) if failure.kind == FailureKind::NotFound => {}
            found => topics.extend(found?.into_iter().map(|topic| (topic.name.clone(), topic))),
        }
    }
    Ok(topics.into_values().collect())
}
