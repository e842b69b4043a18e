//! Folds, dumps and first records, and what the planner gives them.

use std::io::Write;
use std::time::Duration;

use ottla::engine::{Cancel, Control, Direction, Edge, Ending, Engine, Plan, Range, Stamp};
use ottla::kafka::mock::MockCluster;
use ottla::record::{HeaderList, Outgoing, Partition, RecordRef};
use ottla::time::Point;

use super::{EVERYTHING, engine, merged, places, source, whole};
use crate::support::{Kafka, Message};

const EPOCH: i64 = 1_700_000_000_000;

fn dumped_offsets(engine: &Engine, plan: &Plan, limit: usize) -> (Vec<i64>, Ending) {
    let mut out = Vec::new();
    let render = |record: &RecordRef, out: &mut Vec<u8>| {
        writeln!(out, "{}", record.offset).unwrap();
        None
    };
    let coverage =
        engine.dump(plan, &Control::default(), limit, render, |lines| out.write_all(lines.bytes())).unwrap();
    (String::from_utf8(out).unwrap().lines().map(|line| line.parse().unwrap()).collect(), coverage.ending)
}

fn send_all<'a>(engine: &Engine, topic: &str, records: impl IntoIterator<Item = Outgoing<'a>>) {
    let mut sender = engine.writer().unwrap().sender(topic, |_, outcome| _ = outcome.unwrap()).unwrap();
    for record in records {
        sender.send(&record);
    }
}

#[test]
#[ignore = "needs Kafka"]
fn workers_that_share_one_partition_keep_its_order() {
    let kafka = Kafka::shared();
    let (engine, topic, count) = (engine(&kafka.brokers), kafka.topic(1), 500_000);
    send_all(&engine, &topic, (0..count).map(|_| Outgoing { value: Some(b"v"), ..Outgoing::default() }));
    let plan = whole(&engine, &source(&topic, ""));

    let (offsets, ending) = dumped_offsets(&engine, &plan, usize::MAX);
    assert!(offsets.into_iter().eq(0..count) && ending == Ending::Complete);
    assert_eq!(dumped_offsets(&engine, &plan, 3), (vec![0, 1, 2], Ending::Limited));
    let (sums, coverage) = engine.fold(&plan, &Control::default(), || 0, |sum, record| *sum += record.offset);
    assert_eq!(
        (sums.iter().sum::<i64>(), coverage.progress.covered),
        (count * (count - 1) / 2, count as u64)
    );
}

#[test]
#[ignore = "needs Kafka"]
fn first_records_pass_over_markers_and_aborted_records() {
    let kafka = Kafka::shared();
    let (engine, topic) = (engine(&kafka.brokers), kafka.topic(1));
    kafka.begin(&topic, [Message::new("0").at(EPOCH)]).commit();
    kafka.begin(&topic, [Message::new("2").at(EPOCH + 2)]).abort();
    kafka.begin(&topic, [Message::new("4").at(EPOCH + 4)]).commit();

    let ranges =
        (0..=6).map(|start| Range { partition: Partition::new(&*topic, 0), start, end: 6 }).collect();
    let stamp = |offset| Ok(Some(Stamp { offset, timestamp: Some(EPOCH + offset) }));
    let expected = [stamp(0), stamp(4), stamp(4), stamp(4), stamp(4), Ok(None), Ok(None)];
    assert_eq!(engine.first_records(ranges, &Cancel::default()), expected);
}

/// Times out of order, read between two of them.
fn check_time_bounds(engine: &Engine, topic: &str) {
    let at = |time| Outgoing { timestamp: Some(EPOCH + time), value: Some(b"v"), ..Outgoing::default() };
    send_all(engine, topic, [1, 2, 5, 3, 9, 6, 10].map(at));
    let between = |from, to| {
        let [from, to] = [from, to].map(|time| Edge::At(Point::Time(EPOCH + time)));
        let plan = engine.plan(&source(topic, ""), &from, &to, &Cancel::default()).unwrap();
        (plan.offsets(), dumped_offsets(engine, &plan, usize::MAX).0)
    };
    assert_eq!(between(4, 9), (5, vec![2, 5]));
    assert_eq!(between(11, 12), (0, vec![]));
}

#[test]
#[ignore = "needs Kafka"]
fn only_the_lower_time_bound_cuts_a_range_and_both_filter() {
    let kafka = Kafka::shared();
    check_time_bounds(&engine(&kafka.brokers), &kafka.topic(1));
}

#[test]
fn a_time_is_found_on_a_cluster_without_a_time_index() {
    let mock = MockCluster::start(1).unwrap();
    mock.create_topic("events", 1).unwrap();
    check_time_bounds(&engine(&mock.brokers()), "events");
}

#[test]
fn headers_come_back_byte_for_byte() {
    let mock = MockCluster::start(1).unwrap();
    mock.create_topic("events", 1).unwrap();
    let engine = engine(&mock.brokers());
    let mut headers = HeaderList::default();
    for (name, value) in
        [(&b"a\0b"[..], Some(&b"1"[..])), (b"\xff", None), (b"", Some(b"")), (b"a\0b", Some(b"\0"))]
    {
        headers.push(name, value);
    }
    let sent =
        Outgoing { timestamp: Some(-5), key: Some(b""), headers: headers.view(), ..Outgoing::default() };
    let receipt = engine.writer().unwrap().send("events", &sent).unwrap();
    assert_eq!((receipt.offset, receipt.key_size, receipt.value_size), (Some(0), Some(0), None));

    let (records, _) = merged(&engine, whole(&engine, &source("events", "")), Direction::Oldest, EVERYTHING);
    assert_eq!(places(&records), [(0, 0)]);
    let read = records[0].view();
    assert_eq!(
        (read.timestamp, read.key, read.value, read.headers),
        (Some(-5), sent.key, None, sent.headers)
    );
}

#[test]
fn on_a_slow_link_more_workers_join_and_each_record_still_comes_once() {
    let (mock, each, value) = (MockCluster::start(1).unwrap(), 15_000, [b'v'; 200]);
    mock.create_topic("far", 6).unwrap();
    let record =
        |number| Outgoing { partition: Some(number % 6), value: Some(&value), ..Outgoing::default() };
    let mut filling = ottla::config::Connection::new(mock.brokers());
    filling.properties.insert("batch.size".into(), "200000".into());
    send_all(&Engine::new(filling).unwrap(), "far", (0..6 * each).map(record));
    mock.set_latency(1, Duration::from_millis(20)).unwrap();
    let engine = engine(&mock.brokers());
    let plan = whole(&engine, &source("far", ""));
    let all: Vec<_> =
        (0..6).flat_map(|partition| (0..each.into()).map(move |offset| (partition, offset))).collect();

    let note = |seen: &mut Vec<_>, record: &RecordRef| seen.push((record.partition.id, record.offset));
    let (shares, coverage) = engine.fold(&plan, &Control::default(), Vec::new, note);
    let cores = std::thread::available_parallelism().unwrap().get().min(4);
    assert!(shares.iter().filter(|share| !share.is_empty()).count() > cores);
    let mut folded = shares.concat();
    folded.sort_unstable();
    assert!(folded == all && coverage.ending == Ending::Complete);

    let mut sorted = places(&merged(&engine, plan, Direction::Oldest, EVERYTHING).0);
    sorted.sort_by_key(|&(partition, _)| partition);
    assert!(sorted == all, "a merge keeps each partition's order");
}
