//! `ottla latest`.

use std::collections::BTreeMap;
use std::fmt::Write;

use ottla::kafka::mock::MockCluster;

use super::time_of;
use crate::support::{Kafka, Message, Ottla};

const PLACE: &str = "%k %p %o %s\n";

#[test]
#[ignore = "needs Kafka"]
fn it_equals_a_fold_of_what_kcat_reads() {
    let (kafka, mut random) = (Kafka::shared(), fastrand::Rng::with_seed(9));
    let (topic, ottla) = (kafka.topic(3), kafka.ottla());
    // Enough for several workers, with times that do not follow the offsets.
    let messages = (0..30_000).map(|_| {
        let value = Message::new(format!(r#"{{"n":{}}}"#, random.u8(..10)));
        let message = if random.u8(..5) == 0 { Message::default() } else { value };
        message.key(format!("k{}", random.u16(..2_000))).at(time_of(random.i64(0..1_000)))
    });
    kafka.produce(&topic, messages);

    let log = kafka.kcat(&["-C", "-e", "-q", "-Z", "-t", &topic, "-f", PLACE]);
    let last: BTreeMap<_, _> = log.lines().map(|line| (line.split(' ').next().unwrap(), line)).collect();
    let lines =
        |wanted: fn(&str) -> bool| last.values().copied().filter(|line| wanted(line)).collect::<Vec<_>>();
    let latest = |query| ottla.run(&["latest", &topic, "--format", PLACE, "-q", query]).exits(0);
    assert!(lines(|line| line.ends_with("NULL")).len() > 100);
    assert_eq!(latest("").lines(), lines(|line| line.ends_with('}')));
    assert_eq!(latest(".n = 7").lines(), lines(|line| line.ends_with(":7}")));
    ottla.run(&["latest", &topic, "-q", "offset < 10"]).exits(1).says("No match");
}

fn cluster() -> (MockCluster, Ottla) {
    let cluster = MockCluster::start(1).unwrap();
    cluster.create_topic("users", 2).unwrap();
    let ottla = Ottla::at(&cluster.brokers());
    (cluster, ottla)
}

#[test]
fn scattered_and_null_keys_are_told_and_a_gap_is_incomplete() {
    let (cluster, ottla) = cluster();
    for line in ["-k a -p 0 --timestamp @2000 new", "-k a -p 1 --timestamp @1000 old", "keyless"] {
        ottla.run(&["send", "users"].into_iter().chain(line.split(' ')).collect::<Vec<_>>()).exits(0);
    }
    let output = ottla.run(&["latest", "users", "-o", "value"]).exits(0);
    assert_eq!(output.says("1 key in several partitions").says("1 record with a null key").text(), "new\n");
    assert_eq!(ottla.run(&["latest", "users", "--count", "-q", "partition = 1"]).exits(1).text(), "0\n");
    cluster.create_topic("users2", 1).unwrap();
    ottla.run(&["latest", "user*"]).exits(2).says("one topic");
    cluster.deny_fetches(100);
    ottla.run(&["latest", "users"]).exits(2).says("Incomplete").says("out of date");
}

#[test]
fn too_many_keys_are_refused_with_nothing_printed() {
    let (_cluster, ottla) = cluster();
    let mut lines = String::new();
    (0..10_000).for_each(|key| writeln!(lines, "{key}:v").unwrap());
    ottla.run_with_input(&["send", "users", "--input", "lines", "-K", ":"], lines).exits(0);
    assert_eq!(ottla.run(&["latest", "users", "--memory", "1"]).exits(2).says("limit of 1 MiB").text(), "");
    assert_eq!(ottla.run(&["latest", "users", "--count"]).exits(0).text(), "10000\n");
}
