//! One broker of three fails under every kind of work at once. It leads a partition of each topic,
//! coordinates a group, and is the only one that Ottla was told of.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use super::{
    LONG_PARTITION, REPLICATED, lists, logged, loses, number, padded, printed, sorted, suspended_copy, value,
    write,
};
use crate::support::{Cluster, Kafka, Message, Running, unique, wait_for};
use crate::terminal::pty::Pty;

const RECORDS: i32 = 3 * LONG_PARTITION;
/// Keeps librdkafka's own time-out from coming to the rescue.
const NO_RESCUE: [&str; 2] = ["-X", "socket.timeout.ms=300000"];

#[test]
#[ignore = "needs Kafka"]
fn work_survives_a_killed_broker() {
    survive(1, "crash");
}

#[test]
#[ignore = "needs Kafka"]
fn work_survives_a_frozen_broker() {
    survive(2, "freeze");
}

#[test]
#[ignore = "needs Kafka"]
fn work_survives_a_restarted_broker() {
    survive(3, "down");
}

fn survive(victim: i32, fault: &str) {
    let cluster = Cluster::take();
    let (kafka, ottla) = (&cluster.kafka, cluster.through(victim).ottla());
    let [full, copied, live] = [(); 3].map(|()| kafka.topic_on(REPLICATED));
    write(kafka, &full, 3, 0..RECORDS);
    let groups = [victim, victim % 3 + 1].map(|broker| group_on(kafka, broker, &live));

    let mut send = ottla.spawn(&[
        "send",
        &live,
        "--input",
        "lines",
        "-K",
        " ",
        "-o",
        "json",
        "-X",
        "message.timeout.ms=80000",
    ]);
    let tail =
        ottla.spawn(&[&["read", &live, "-f", "--from", "start", "-o", "value"][..], &NO_RESCUE].concat());
    let members =
        groups.each_ref().map(|group| ottla.spawn(&["consume", &live, "-g", group, "-y", "-o", "value"]));
    let mut explorer = Pty::spawn(&ottla, &[&["-t", &live][..], &NO_RESCUE].concat());
    let input = |number: i32| format!("{number} {}\n", value(number));
    send.write((0..30).map(input).collect::<String>());
    members.iter().chain([&tail]).for_each(|reader| reader.wait_for_stdout(&value(29)));
    explorer.shows("● live").shows("{\"n\":");
    let mut search =
        padded(&ottla, &[&["read", &full, "-q", ".n >= 30", "--timeout", "30s"][..], &NO_RESCUE].concat());
    let copy = suspended_copy(kafka, &ottla, [&full, &copied], RECORDS);

    // Records are on their way from before the fault until after the failover.
    let is_over = AtomicBool::new(false);
    let (survivor, total) = thread::scope(|scope| {
        let sender = scope.spawn(|| {
            let numbers = (30..5_000).take_while(|_| !is_over.load(Ordering::Relaxed));
            let paced = numbers.inspect(|_| thread::sleep(Duration::from_millis(20)));
            30 + paced.map(|number| send.write(input(number))).count() as i32
        });
        cluster.node(victim, fault);
        copy.signal("CONT");
        search.release();
        let survivor = cluster.without(victim);
        if fault == "down" {
            cluster.node(victim, "up");
        }
        is_over.store(true, Ordering::Relaxed);
        (survivor, sender.join().unwrap())
    });

    let receipts = send.finish().exits(0).json();
    let log = survivor.consume(&live);
    let acknowledged: BTreeMap<_, _> = (receipts.iter())
        .map(|row| {
            (
                (row["partition"].as_i64().unwrap(), row["offset"].as_i64().unwrap()),
                row["line"].as_i64().unwrap() - 1,
            )
        })
        .collect();
    let place = |message: &Message| (message.partition.unwrap().into(), message.offset.unwrap());
    assert_eq!(
        acknowledged,
        log.iter().map(|message| (place(message), number(message.text()).into())).collect()
    );
    assert_eq!(
        sorted(log.iter().map(|message| number(message.text())).collect()),
        (0..total).collect::<Vec<_>>()
    );
    assert!(log.is_sorted_by_key(|message| (message.partition, number(message.text()))));

    assert_eq!(sorted(printed(&search.finish().exits(0))), (30..RECORDS).collect::<Vec<_>>());
    assert_eq!(copy.finish().exits(0).json()[0]["written"], RECORDS);
    assert_eq!(logged(&survivor, &copied), logged(&survivor, &full));

    // One more record on each partition shows that a reader has all of it.
    let last = total..total + 3;
    write(&survivor, &live, 3, last.clone());
    let (all, log) = ((0..last.end).collect::<Vec<_>>(), survivor.consume(&live));
    let stop = |reader: Running| {
        last.clone().for_each(|number| reader.wait_for_stdout(&value(number)));
        reader.interrupt().exits(0)
    };
    assert_eq!(sorted(printed(&stop(tail))), all);
    let ends = log
        .iter()
        .map(|message| (format!("{live}-{}", message.partition.unwrap()), message.offset.unwrap() + 1));
    for (member, group) in members.into_iter().zip(&groups) {
        let output = stop(member);
        let numbers = printed(&output);
        assert_eq!(Vec::from_iter(BTreeSet::from_iter(numbers.clone())), all);
        let is_warned = ["Lost ", "may come again"].iter().any(|words| output.stderr.contains(words));
        assert!(numbers.len() == all.len() || is_warned, "repeats without a word: {}", output.stderr);
        assert_eq!(survivor.committed(group), ends.clone().collect(), "{}", output.stderr);
    }

    // The explorer holds each record once, and can still make the new connections that a search needs.
    loses(&explorer, "Not read");
    explorer
        .shows("● live")
        .keys("g")
        .shows(&format!("{} newer", ottla::text::grouped(all.len() as i64 - 1)));
    explorer.keys("/.n < 3\r").shows("✓ complete").shows("3 matches");
    lists(&explorer, 0..3);
}

/// A new group that `broker` coordinates, and that will read `topic` from its start.
fn group_on(kafka: &Kafka, broker: i32, topic: &str) -> String {
    wait_for("a group on the broker", || {
        let group = unique("group");
        kafka.commit(&group, topic, &[(0, 0), (1, 0), (2, 0)]);
        (kafka.coordinator(&group) == broker).then_some(group)
    })
}
