use parking_lot::Mutex;

use super::sizes::Histogram;
use super::*;
use crate::query::{Query, Value};
use crate::record::{Headers, RecordRef};
use crate::time::Clock;

fn clock() -> Clock {
    Clock { now: 0, zone: jiff::tz::TimeZone::get("Europe/Prague").unwrap() }
}

fn record<'a>(partition: &'a Partition, value: &'a [u8], timestamp: Option<i64>) -> RecordRef<'a> {
    RecordRef { partition, offset: 0, timestamp, key: None, value: Some(value), headers: Headers::default() }
}

fn stats_of(by: &str, values: impl Iterator<Item = impl AsRef<[u8]>>) -> Stats {
    let question = Question { decoder: Decoder::default(), by: by.parse().ok(), top: 50 };
    let (totals, partition) = (Mutex::new(Totals::default()), Partition::new("t", 0));
    let mut batch = Batch::new(Decoder::default(), question.by.clone());
    values.for_each(|value| batch.add(&record(&partition, value.as_ref(), None), &totals));
    totals.lock().absorb(&mut batch);
    totals.into_inner().stats(&question)
}

fn matches<'a>(query: &str, records: impl Iterator<Item = RecordRef<'a>>) -> u64 {
    let query = Query::parse(query, &clock()).unwrap_or_else(|error| panic!("{query}: {error}"));
    let mut matcher = query.matcher(&Decoder::default());
    records.filter(|record| matcher.matches(record)).count() as u64
}

#[test]
fn the_test_of_a_value_matches_as_many_records_as_were_counted() {
    let values: [&[u8]; 14] = [
        br#"{"a":1.10}"#,
        br#"{ "a": 1.1 }"#,
        br#"{"a":100}"#,
        br#"{"a":100.0}"#,
        br#"{"a":"x\" or \u001b"}"#,
        br#"{"a":"first","a":null}"#,
        br#"{"\u0061":true}"#,
        br#"{"b":{"a":2},"c":["x","y","x"]}"#,
        br#"{"c":["x"],"a\/":3}"#,
        br#"{"a":7} and more"#,
        "\u{feff}{\"a\":true}".as_bytes(),
        b"{\"a\":\"\xff\"}",
        b"0xff",
        b"\xff",
    ];
    let partition = Partition::new("t", 0);
    for (by, distinct, missing) in [
        (".a", 5, 6),
        (".b.a", 1, 13),
        (".c[*]", 2, 12),
        (r#"."a/""#, 1, 13),
        ("value", 14, 0),
        ("key", 1, 0),
    ] {
        let top = stats_of(by, values.iter()).values.unwrap();
        assert_eq!((top.distinct, top.missing), (distinct, missing), "{by}");
        for Ranked { item, count, .. } in top.ranked {
            let test = item.test(&by.parse().unwrap()).unwrap();
            let records = values.iter().map(|value| record(&partition, value, None));
            assert_eq!(matches(&test, records), count, "{test}");
        }
    }
}

#[test]
fn too_many_values_give_bounds_that_hold_and_long_ones_stay_apart() {
    let value = |n: u64| if n.is_multiple_of(10) { "hot".into() } else { format!("{}{n}", "x".repeat(1100)) };
    let few = stats_of("value", (0..100).map(value)).values.unwrap();
    assert_eq!((few.distinct, few.is_approximate, few.ranked[1].item.is_cut()), (91, false, true));

    let stats = stats_of("value", (0..30_000).map(value));
    let top = stats.values.unwrap();
    assert!(top.is_approximate && top.distinct.abs_diff(27_001) < 500, "{}", top.distinct);
    let [hot] = &top.ranked[..] else { panic!("{} stand out", top.ranked.len()) };
    assert_eq!(hot.item.value(), Value::Text("hot".into()));
    assert!((hot.count..=hot.at_most).contains(&3000) && hot.at_most - hot.count < 10);
}

#[test]
fn a_sample_of_fields_is_fair_to_late_records() {
    let stats =
        stats_of("", (0..40_000).map(|n| if n < 20_000 { r#"{"a":1}"# } else { r#"{"a":"","b":[]}"# }));
    let Fields { seen, sampled, .. } = &stats.fields;
    assert!(*sampled < 10_000);
    assert_eq!(Vec::from_iter(seen[".a"].types.clone()), ["number", "string"]);
    assert_eq!(stats.fields.count(&seen[".a"], 40_000), 40_000);
    assert!(stats.fields.count(&seen[".b"], 40_000).abs_diff(20_000) < 2500);
}

#[test]
fn each_bar_counts_what_its_test_matches_whatever_the_timestamps() {
    let (mut random, partition) = (fastrand::Rng::with_seed(9), Partition::new("t", 0));
    // The night on which Prague's clocks go back.
    let night = 1_792_886_400_000;
    for (records, spread) in [(1, 1), (9, 50), (300, 7_200_000), (6000, 1 << 33), (6000, i64::MAX - night)] {
        let mut times: Vec<_> = (0..records).map(|_| Some(night + random.i64(0..spread))).collect();
        times.extend([None, Some(0), Some(i64::MIN), Some(i64::MAX)]);
        let mut timeline = Timeline::default();
        timeline.extend(times.iter().copied());
        let Chart { bars, step } = timeline.chart(20);
        assert!(bars.len() <= 20 && (records < 300 || step < spread / 4), "{step} for {spread}");
        assert_eq!((bars.iter().map(|bar| bar.count).sum::<u64>(), timeline.untimed), (records + 3, 1));
        for bar in bars {
            let test = bar.test(bar, &clock());
            assert_eq!(
                matches(&test, times.iter().map(|&time| record(&partition, b"", time))),
                bar.count,
                "{test}"
            );
        }
    }
}

#[test]
fn percentiles_are_those_of_the_sorted_sizes() {
    let mut random = fastrand::Rng::with_seed(3);
    for largest in [1, 300, 16_384, 40_000, 50_000_000] {
        let mut sizes: Vec<u64> = (0..1000).map(|_| random.u64(..largest)).collect();
        let mut histogram = Histogram::default();
        for &size in &sizes {
            histogram.add(size);
        }
        sizes.sort_unstable();
        let summary = histogram.summary();
        assert_eq!((summary.min, summary.max, summary.percentiles.len()), (sizes[0], sizes[999], 3));
        for Percentile { percent, bytes, is_approximate } in summary.percentiles {
            let truth = sizes[percent as usize * 10 - 1];
            assert!(truth - bytes <= if is_approximate { truth / 8000 } else { 0 }, "{bytes} for {truth}");
        }
    }
}
