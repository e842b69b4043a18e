//! How long topics keep their records, and what that leaves a group that is late.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{PartitionLag, Verdict};
use crate::engine::{Cancel, Engine};

const ASK_AGAIN_MS: i64 = 300_000;
/// A group that does not move is warned this long ahead.
const WARNING_MS: i64 = 24 * 3_600_000;

#[derive(Default)]
pub(super) struct Retentions {
    /// When each topic was asked about, and its `retention.ms` if it is known to delete by age.
    topics: HashMap<Arc<str>, (i64, Option<i64>)>,
}

impl Retentions {
    /// Asks about the topics of those rows that are late. Without an answer there is no warning.
    pub fn fetch<'a>(
        &mut self,
        engine: &Engine,
        rows: impl Iterator<Item = &'a PartitionLag>,
        at: i64,
        cancel: &Cancel,
    ) {
        self.topics.retain(|_, (asked, _)| at - *asked < ASK_AGAIN_MS);
        let late = rows.filter(|row| row.verdict() >= Verdict::Behind && row.time_lag.is_some());
        let topics = late.map(|row| &row.partition.topic).filter(|topic| !self.topics.contains_key(*topic));
        let topics = Vec::from_iter(topics.cloned().collect::<BTreeSet<_>>());
        for (topic, settings) in topics.iter().zip(engine.admin().topic_configs(&topics, cancel)) {
            let settings = settings.unwrap_or_default();
            let deletes = settings.get("cleanup.policy").is_some_and(|policy| policy.contains("delete"));
            let kept = settings.get("retention.ms").and_then(|ms| ms.parse().ok());
            self.topics.insert(topic.clone(), (at, kept.filter(|ms| deletes && *ms >= 0)));
        }
    }

    /// Milliseconds until the first unread record is old enough to go, if that calls for a warning.
    pub fn time_left(&self, row: &PartitionLag) -> Option<i64> {
        let kept = self.topics.get(&row.partition.topic)?.1?;
        let left = (kept - row.time_lag?).max(0);
        let is_near = match row.verdict() {
            Verdict::Stalled | Verdict::Stopped => left < WARNING_MS.max(kept / 4),
            Verdict::FallingBehind | Verdict::Behind => left < kept / 4,
            _ => false,
        };
        is_near.then_some(left)
    }
}
