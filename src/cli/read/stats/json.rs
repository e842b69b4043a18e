//! The figures as one JSON object.

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::BARS;
use crate::engine::stats::{Ranked, Stats, Top};
use crate::query::Field;

#[derive(Serialize)]
pub struct Report {
    records: u64,
    complete: bool,
    /// The fields of this object that are not exact.
    approximate: Vec<String>,
    by: String,
    top: Vec<Entry>,
    distinct: u64,
    missing: u64,
    top_keys: Vec<Entry>,
    distinct_keys: u64,
    null_keys: u64,
    tombstones: u64,
    undecoded: u64,
    size: Map<String, Value>,
    first_timestamp: Option<i64>,
    last_timestamp: Option<i64>,
    no_timestamp: u64,
    timeline: Vec<Value>,
    skew: Option<f64>,
    partitions: Vec<Value>,
    fields: Vec<Value>,
    fields_sampled: u64,
}

#[derive(Serialize)]
struct Entry {
    /// Raw, so that a number keeps its digits.
    value: Box<RawValue>,
    count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    count_at_most: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

fn entries(top: &Top) -> Vec<Entry> {
    let entry = |Ranked { item, count, at_most }: &Ranked| {
        let mut json = Vec::new();
        item.value().write_json(&mut json);
        Entry {
            value: serde_json::from_slice(&json).expect("a value writes valid JSON"),
            count: *count,
            count_at_most: top.is_approximate.then_some(*at_most),
            truncated: item.is_cut(),
        }
    };
    top.ranked.iter().map(entry).collect()
}

impl Report {
    pub fn new(stats: &Stats, by: Option<&Field>, complete: bool) -> Self {
        let Stats { records, sizes, timeline, keys, fields, .. } = stats;
        let values = stats.values.as_ref().unwrap_or(keys);
        let doubts = [
            ("top", values.is_approximate),
            ("distinct", values.is_approximate),
            ("top_keys", keys.is_approximate),
            ("distinct_keys", keys.is_approximate),
            ("fields", fields.sampled < *records || fields.is_cut),
        ];
        let mut approximate: Vec<String> =
            doubts.into_iter().filter(|(_, is_so)| *is_so).map(|(name, _)| name.into()).collect();
        let known = |bytes: u64| json!((*records > 0).then_some(bytes));
        let ends = [("total", json!(sizes.total)), ("min", known(sizes.min)), ("max", known(sizes.max))];
        let mut size: Map<_, _> = ends.into_iter().map(|(name, bytes)| (name.into(), bytes)).collect();
        for percentile in &sizes.percentiles {
            size.insert(format!("p{}", percentile.percent), percentile.bytes.into());
            approximate.extend(percentile.is_approximate.then(|| format!("size.p{}", percentile.percent)));
        }
        let bars = timeline.chart(BARS).bars.into_iter().map(|bar| {
            json!({"from": bar.first, "to": bar.last.checked_add(1), "count": bar.count, "outlier": bar.is_outlier})
        });
        let partitions = stats.partitions.iter().map(|(partition, count)| {
            json!({"topic": *partition.topic, "partition": partition.id, "records": count})
        });
        let seen = fields.seen.iter().map(|(name, seen)| {
            json!({"field": name, "types": seen.types, "records": fields.count(seen, *records)})
        });
        Self {
            records: *records,
            complete,
            approximate,
            by: by.map_or("key", Field::name).into(),
            top: entries(values),
            distinct: values.distinct,
            missing: values.missing,
            top_keys: entries(keys),
            distinct_keys: keys.distinct,
            null_keys: keys.missing,
            tombstones: stats.tombstones,
            undecoded: stats.undecoded,
            size,
            first_timestamp: timeline.span.map(|(first, _)| first),
            last_timestamp: timeline.span.map(|(_, last)| last),
            no_timestamp: timeline.untimed,
            timeline: bars.collect(),
            skew: stats.skew(),
            partitions: partitions.collect(),
            fields: seen.collect(),
            fields_sampled: fields.sampled,
        }
    }
}
