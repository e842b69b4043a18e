//! Paging in both directions against a plain merge of the whole log.

use std::collections::{BTreeMap, VecDeque};
use std::io::Write;
use std::ops::ControlFlow;

use ottla::engine::{Cancel, Control, Direction, Edge, Ending, Engine, PageSize, Rendered, Source};
use ottla::record::{Outgoing, RecordRef};

use super::{EVERYTHING, engine, merged, places, source, whole};
use crate::support::{Kafka, Message};

/// A log with uneven partitions, unordered and equal times, transaction markers, aborted
/// stretches and a start that is not 0. About one value in nine holds `rare`.
fn awkward_topic(kafka: &Kafka, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let partitions = random.i32(1..=5);
    let topic = kafka.topic(partitions);
    let mut clock = 1_700_000_000_000;
    for _ in 0..6 {
        let messages: Vec<Message> = (0..random.usize(1..250))
            .map(|_| {
                clock += random.i64(0..3);
                let stray = if random.u8(..25) == 0 { random.i64(-200..200) } else { 0 };
                let partition = random.i32(0..partitions).min(random.i32(0..partitions));
                Message::new(if random.u8(..9) == 0 { "rare" } else { "usual" })
                    .partition(partition)
                    .at(clock + stray)
            })
            .collect();
        match random.u8(..3) {
            0 => kafka.begin(&topic, messages).commit(),
            1 => kafka.begin(&topic, messages).abort(),
            _ => _ = kafka.produce_with(&topic, &[("batch.size", "300")], messages),
        }
    }
    kafka.delete_records(&topic, 0, 1);
    topic
}

/// Takes the earliest or latest of the partitions' heads, one record at a time, and then filters.
fn plain_merge(log: &[Message], direction: Direction, word: &str) -> Vec<(i32, i64)> {
    let mut partitions: BTreeMap<i32, VecDeque<&Message>> = BTreeMap::new();
    for message in log {
        partitions.entry(message.partition.unwrap()).or_default().push_back(message);
    }
    let mut order = Vec::new();
    loop {
        let open = partitions.iter_mut().filter(|(_, rest)| !rest.is_empty());
        let next = match direction {
            Direction::Oldest => {
                open.min_by_key(|(id, rest)| (rest[0].timestamp, **id)).and_then(|(_, rest)| rest.pop_front())
            }
            Direction::Newest => open
                .max_by_key(|(id, rest)| (rest.back().unwrap().timestamp, **id))
                .and_then(|(_, rest)| rest.pop_back()),
        };
        let Some(message) = next else { return order };
        if message.text().contains(word) {
            order.push((message.partition.unwrap(), message.offset.unwrap()));
        }
    }
}

/// Makes a new plan from the cursors for every page, as the explorer does after dropping rows.
fn by_cursors(engine: &Engine, source: &Source, direction: Direction, records: usize) -> Vec<(i32, i64)> {
    let (mut from, mut to, mut all) = (Edge::START, Edge::END, Vec::new());
    loop {
        let plan = engine.plan(source, &from, &to, &Cancel::default()).unwrap();
        let size = PageSize { records, ..EVERYTHING };
        let coverage = engine.merge(plan, direction).page(size, &Cancel::default(), |step| {
            all.extend(places(&step.records));
            *(if direction == Direction::Oldest { &mut from } else { &mut to }) = Edge::Cursors(step.cursors);
            ControlFlow::Continue(())
        });
        if coverage.ending != Ending::Limited {
            assert_eq!(coverage.ending, Ending::Complete);
            return all;
        }
    }
}

/// The same merge, rendered on the workers.
fn dumped(engine: &Engine, source: &Source, direction: Direction) -> Vec<(i32, i64)> {
    let render = |record: &RecordRef, out: &mut Vec<u8>| {
        writeln!(out, "[{},{}]", record.partition.id, record.offset).unwrap();
        None
    };
    let (plan, mut lines) = (whole(engine, source), Vec::new());
    let write = |records: &Rendered| lines.write_all(records.bytes());
    engine.dump_merged(plan, direction, &Control::default(), usize::MAX, render, write).unwrap();
    serde_json::Deserializer::from_slice(&lines).into_iter().map(Result::unwrap).collect()
}

#[test]
#[ignore = "needs Kafka"]
fn paging_gives_the_whole_log_once_in_either_direction() {
    let kafka = Kafka::shared();
    let engine = engine(&kafka.brokers);
    for seed in 0..5 {
        let topic = awkward_topic(&kafka, seed);
        let log = kafka.consume(&topic);
        for (direction, word) in
            [Direction::Oldest, Direction::Newest].into_iter().flat_map(|d| [(d, ""), (d, "rare")])
        {
            let (source, expected) = (source(&topic, word), plain_merge(&log, direction, word));
            let case = format!("seed {seed}, {direction:?}, {word:?}");
            for size in
                [EVERYTHING, PageSize { records: 37, ..EVERYTHING }, PageSize { bytes: 4000, ..EVERYTHING }]
            {
                let (records, coverage) = merged(&engine, whole(&engine, &source), direction, size);
                assert_eq!(places(&records), expected, "{case}, {size:?}");
                assert_eq!(
                    (coverage.ending, coverage.progress.scanned),
                    (Ending::Complete, log.len() as u64),
                    "{case}"
                );
            }

            assert_eq!(dumped(&engine, &source, direction), expected, "{case}");

            // A new plan forgets the times that it has passed, so only each partition's order is fixed.
            let (mut paged, mut expected) = (by_cursors(&engine, &source, direction, 41), expected);
            paged.sort_by_key(|&(partition, _)| partition);
            expected.sort_by_key(|&(partition, _)| partition);
            assert_eq!(paged, expected, "{case}, by cursors");
        }
    }
}

#[test]
#[ignore = "needs Kafka"]
fn a_merge_far_larger_than_its_memory_stays_in_order() {
    let kafka = Kafka::shared();
    let (engine, topic) = (engine(&kafka.brokers), kafka.topic(3));
    // All of partition 0 is older than the rest, so the others are read ahead and must make way.
    let sender = |partition: i32| {
        let mut sender = engine.writer().unwrap().sender(&topic, |_, outcome| _ = outcome.unwrap()).unwrap();
        for number in 0..400 {
            let value = vec![b'x'; if number % 100 < 60 { 100_000 } else { 10 }];
            let timestamp = Some(1_700_000_000_000 + i64::from(partition.min(1)) * 1000 + number);
            let record = Outgoing {
                partition: Some(partition),
                timestamp,
                value: Some(&value),
                ..Outgoing::default()
            };
            sender.send(&record);
        }
    };
    (0..3).for_each(sender);
    let expected: Vec<(i32, i64)> = (0..400)
        .map(|offset| (0, offset))
        .chain((0..400).flat_map(|offset| [(1, offset), (2, offset)]))
        .collect();

    let plan = whole(&engine, &source(&topic, ""));
    assert_eq!(places(&merged(&engine, plan.clone(), Direction::Oldest, EVERYTHING).0), expected);
    assert_eq!(places(merged(&engine, plan, Direction::Newest, EVERYTHING).0.iter().rev()), expected);
}

#[test]
#[ignore = "needs Kafka"]
fn a_page_reads_little_more_than_it_shows() {
    let kafka = Kafka::shared();
    let (engine, topic) = (engine(&kafka.brokers), kafka.topic(2));
    let messages = (0..20_000)
        .map(|n| Message::new(n.to_string()).partition(n % 2).at(1_700_000_000_000 + i64::from(n)));
    kafka.produce(&topic, messages);

    let (mut merge, mut records) =
        (engine.merge(whole(&engine, &source(&topic, "")), Direction::Newest), Vec::new());
    let coverage = merge.page(PageSize { records: 3, ..EVERYTHING }, &Cancel::default(), |step| {
        records.extend(step.records);
        ControlFlow::Continue(())
    });
    assert_eq!(places(&records), [(1, 9999), (0, 9999), (1, 9998)]);
    assert_eq!(coverage.ending, Ending::Limited);
    assert!(coverage.progress.scanned < 100, "{coverage:?}");
}
