//! What a topic would refuse, or delete at once, found out before anything is sent.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::engine::{Cancel, Engine, Failure, FailureKind, TopicInfo, side_by_side};
use crate::kafka::check_topic_name;
use crate::time;

/// Kafka's default retention, assumed where a topic's own cannot be read.
const WEEK_MS: i64 = 7 * 24 * 3_600_000;
/// Java's `batch.size`, which any topic in use takes.
const MODEST_BATCH: usize = 16_384;

/// What becomes of the timestamps of records that are sent again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stamping {
    /// Kept, and refused where retention would delete the record at once.
    #[default]
    Checked,
    Keep,
    Now,
}

impl Stamping {
    /// The options that overcome an objection to a timestamp.
    pub(in crate::engine) fn advice(can_keep: bool) -> String {
        let keep = if can_keep { ", and --timestamp keep sends them as they are" } else { "" };
        format!("--timestamp now gives records the time of sending{keep}")
    }
}

impl FromStr for Stamping {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "keep" => Ok(Self::Keep),
            "now" => Ok(Self::Now),
            _ => Err("choose now or keep"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TopicLimits {
    topic: String,
    now: i64,
    /// Its `max.message.bytes`.
    pub largest_batch: Option<usize>,
    /// It replaces each timestamp with the time of arrival.
    pub is_stamped_by_broker: bool,
    /// Why its settings are not known, on a cluster that has some.
    unread: Option<Failure>,
    retention_ms: Option<i64>,
    /// How far behind and ahead of its own clock the broker takes a timestamp.
    tolerance_ms: [Option<i64>; 2],
}

impl Engine {
    pub fn limits(&self, topic: &str, cancel: &Cancel) -> TopicLimits {
        let settings = self.admin().topic_configs(&[topic.into()], cancel).pop();
        TopicLimits::new(topic, settings.unwrap_or(Ok(BTreeMap::new())))
    }

    /// A topic that exists, and its limits, in one round trip.
    pub(in crate::engine) fn topic_with_limits(
        &self,
        topic: &str,
        cancel: &Cancel,
    ) -> Result<(TopicInfo, TopicLimits), Failure> {
        check_topic_name(topic)?;
        let (found, limits) = side_by_side(|| self.topic(topic, cancel), || self.limits(topic, cancel));
        Ok((found?, limits))
    }
}

impl TopicLimits {
    fn new(topic: &str, settings: Result<BTreeMap<String, String>, Failure>) -> Self {
        let unread = settings.as_ref().err().filter(|why| why.kind != FailureKind::Unsupported).cloned();
        let settings = settings.unwrap_or_default();
        let has = |name: &str, word| settings.get(name).is_some_and(|value| value.contains(word));
        let number = |name: &str| settings.get(name)?.parse().ok().filter(|&n: &i64| n >= 0);
        let is_stamped_by_broker = has("message.timestamp.type", "LogAppendTime");
        let age = |name: &str| number(name).filter(|_| !is_stamped_by_broker);
        let retention_ms = age("retention.ms").filter(|_| has("cleanup.policy", "delete"));
        Self {
            topic: topic.into(),
            now: time::now(),
            is_stamped_by_broker,
            largest_batch: number("max.message.bytes").map(|bytes| bytes as usize),
            retention_ms: retention_ms.or(unread.as_ref().map(|_| WEEK_MS)),
            unread,
            tolerance_ms: ["message.timestamp.before.max.ms", "message.timestamp.after.max.ms"]
                .map(|name| age(name).or_else(|| age("message.timestamp.difference.max.ms"))),
        }
    }

    /// The largest batch that the topic can be trusted to take.
    pub(in crate::engine) fn safe_batch(&self) -> usize {
        self.largest_batch.unwrap_or(if self.unread.is_some() { MODEST_BATCH } else { usize::MAX })
    }

    /// Why a record cannot be sent with this timestamp, if it cannot.
    pub fn objection(&self, ms: i64, stamping: Stamping) -> Option<String> {
        let (topic, age) = (&self.topic, self.now.saturating_sub(ms));
        let [behind, ahead] = self.tolerance_ms;
        let exceeded = |limit: Option<i64>, by: i64| limit.filter(|&limit| by > limit).map(time::span);
        if stamping == Stamping::Now {
            None
        } else if ms <= 0 {
            Some(format!("a timestamp of {ms} cannot be sent"))
        } else if let Some(limit) = exceeded(behind, age) {
            Some(format!("{topic} takes no timestamp more than {limit} old"))
        } else if let Some(limit) = exceeded(ahead, -age) {
            Some(format!("{topic} takes no timestamp more than {limit} ahead"))
        } else {
            let limit = exceeded(self.retention_ms.filter(|_| stamping != Stamping::Keep), age)?;
            let fate = match &self.unread {
                Some(why) => format!("the retention of {topic}, which cannot be read ({why}), may delete it"),
                None => format!("the retention of {topic}, {limit}, would delete it"),
            };
            Some(format!("a record is {} old, so {fate} at once", time::span(age)))
        }
    }

    /// The timestamp to send for a record that had `timestamp`; `None` is the time of sending.
    pub fn stamp(&self, timestamp: Option<i64>, stamping: Stamping) -> Result<Option<i64>, Failure> {
        let Some(ms) = timestamp.filter(|_| stamping != Stamping::Now) else { return Ok(None) };
        let Some(why) = self.objection(ms, stamping) else { return Ok(Some(ms)) };
        let advice = Stamping::advice(self.objection(ms, Stamping::Keep).is_none());
        Err(Failure::new(FailureKind::Invalid, format!("{why}; {advice}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_topic_that_deletes_by_the_records_own_time_refuses_an_old_one() {
        let takes_old = |policy: &str, kind: &str, retention: &str| {
            let settings =
                [("cleanup.policy", policy), ("message.timestamp.type", kind), ("retention.ms", retention)];
            let settings = settings.map(|(name, value)| (name.into(), value.into()));
            TopicLimits::new("t", Ok(settings.into())).stamp(Some(5), Stamping::Checked).is_ok()
        };
        assert!(!takes_old("compact,delete", "CreateTime", "1000"));
        assert!(takes_old("compact", "CreateTime", "1000"));
        assert!(takes_old("delete", "LogAppendTime", "1000"));
        assert!(takes_old("delete", "CreateTime", "-1"));

        let hidden = TopicLimits::new("t", Err(Failure::new(FailureKind::Denied, "denied")));
        assert!(hidden.stamp(Some(5), Stamping::Checked).unwrap_err().message.contains("cannot be read"));
        assert_eq!(hidden.stamp(Some(5), Stamping::Keep), Ok(Some(5)));
        assert_eq!(hidden.stamp(Some(0), Stamping::Now), Ok(None));
        assert!(hidden.stamp(Some(0), Stamping::Keep).is_err());
    }
}
