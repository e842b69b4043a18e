//! Partitions that no broker serves: the rest is shown, what lacks is named, and it mends by itself.

use serde_json::{Value, json};

use super::{REPLICATED, lists, logged, loses, printed, sorted, value, write};
use crate::support::{Cluster, Ottla, unique};
use crate::terminal::pty::Pty;

/// Partition 1 is on broker 2 alone.
const UNREPLICATED: &[&[i32]] = &[&[1], &[2], &[3]];

fn healthy() -> Vec<i32> {
    (0..30).filter(|number| number % 3 != 1).collect()
}

#[test]
#[ignore = "needs Kafka"]
fn an_offline_partition_is_named_everywhere_and_read_once_it_is_back() {
    let cluster = Cluster::take();
    let (kafka, ottla) = (&cluster.kafka, cluster.kafka.ottla());
    let (topic, replicated, group) =
        (kafka.topic_on(UNREPLICATED), kafka.topic_on(REPLICATED), unique("group"));
    let offline = format!("{topic}-1");
    write(kafka, &topic, 3, 0..30);
    kafka.commit(&group, &topic, &[(0, 4), (1, 4), (2, 4)]);
    let follow = ["read", &topic, "-f", "--from", "start", "-o", "value"];
    let (tail, abandoned) = (ottla.spawn(&follow), ottla.spawn(&follow));
    let member = ottla.spawn(&["consume", &topic, "-g", &unique("group"), "-o", "value"]);
    let mut live = Pty::spawn(&ottla, &["-t", &topic]);
    lists(&live, 27..30);
    for number in 27..30 {
        member.wait_for_stdout(&value(number));
        tail.wait_for_stdout(&value(number));
        abandoned.wait_for_stdout(&value(number));
    }

    cluster.node(2, "crash");
    let survivor = cluster.without(2).ottla();
    let not_read = format!("Not read: {offline}");
    reads_are_partial(&survivor, &topic, &not_read);
    surveys_are_partial(&survivor, &topic, &replicated, &group);
    tail.wait_for_stderr(&not_read);
    member.wait_for_stderr(&not_read);
    abandoned.wait_for_stderr(&not_read);
    abandoned.interrupt().exits(2);
    live.shows(&not_read);

    let [mut paused, mut search, mut table] = [(); 3].map(|()| Pty::spawn(&survivor, &["-t", &topic]));
    paused.shows(&not_read).shows("~20+").shows(&value(29)).keys("kk").shows(&format!("{topic}-2@8"));
    paused.keys("3").shows(&offline).shows("offline").shows("under-replicated").keys("1").shows("paused");
    search.shows(&value(29)).keys("/.n < 6\r").shows("✗ failed").shows("4 matches");
    table.shows(&value(29)).keys("L").shows("latest by key").shows("20 keys").shows(&not_read);

    cluster.node(2, "up");
    lists(&paused, 24..30);
    paused.shows("paused").shows(&format!("{topic}-2@8")).shows("3 newer").shows("~30 ");
    search.shows("✓ complete").shows("6 matches");
    table.shows("30 keys");
    tail.wait_for_stderr(&format!("Reading {offline} again"));
    member.wait_for_stderr(&format!("Reading {offline} again"));
    write(kafka, &topic, 3, 30..33);
    member.wait_for_stdout(&value(31));
    lists(&live, 29..33);
    for pty in [&live, &paused, &search, &table] {
        loses(pty, "Not read");
    }
    (30..33).for_each(|number| tail.wait_for_stdout(&value(number)));
    assert_eq!(sorted(printed(&tail.interrupt().exits(0))), sorted(logged(kafka, &topic)));
}

fn reads_are_partial(ottla: &Ottla, topic: &str, not_read: &str) {
    let run =
        |arguments: &[&str]| ottla.run(arguments).exits(2).says(not_read).says("nothing of 1 partition");
    for command in [&["read"][..], &["read", "--last", "50"], &["latest"]] {
        assert_eq!(sorted(printed(&run(&[command, &[topic, "-o", "value"]].concat()))), healthy());
    }
    assert_eq!(run(&["read", topic, "--count"]).lines(), ["20"]);
    // The one match is out of reach, which is not the same as none.
    assert_eq!(run(&["read", topic, "-q", ".n = 1"]).text(), "");
    let stats = &run(&["stats", topic, "-o", "json"]).json()[0];
    assert_eq!((&stats["records"], &stats["complete"]), (&json!(20), &json!(false)));
    run(&["read", topic, "--file", "export"]);
    assert!(!ottla.home().join("export").exists());
    ottla.run(&["copy", topic, topic]).exits(2).says(&format!("could not read {topic}-1"));
}

fn surveys_are_partial(ottla: &Ottla, topic: &str, replicated: &str, group: &str) {
    let run = |arguments: &[&str], code| {
        ottla.run(&[arguments, &["-o", "json"]].concat()).exits(code).json().remove(0)
    };
    let column = |rows: &Value, name: &str| -> Value {
        rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
    };

    assert_eq!(run(&["topics", topic], 2)["records_estimate"], Value::Null);
    assert_eq!(run(&["topics", replicated], 0)["records_estimate"], 0);
    let lag = run(&["lag", group], 2);
    assert_eq!((&lag["lag"], column(&lag["partitions"], "lag")), (&Value::Null, json!([6, null, 6])));
    let shown = run(&["topic", "show", topic], 2);
    assert_eq!(column(&shown["partitions"], "end"), json!([10, null, 10]));
    assert_eq!(column(&shown["partitions"], "leader"), json!([1, null, 3]));

    let brokers = run(&["brokers"], 0);
    let unwell = |list: &str, topic: &str| -> Vec<Value> {
        let rows = brokers[list].as_array().unwrap().iter().filter(|row| row["topic"] == topic);
        rows.map(|row| row["partition"].clone()).collect()
    };
    assert_eq!(column(&brokers["brokers"], "id"), json!([1, 3]));
    assert_eq!(unwell("offline", topic), [1]);
    assert_eq!(unwell("under_replicated", replicated), [0, 1, 2]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_slow_leader_is_waited_for_or_named() {
    let cluster = Cluster::take();
    let (kafka, ottla) = (&cluster.kafka, cluster.kafka.ottla());
    let topic = kafka.topic_on(REPLICATED);
    write(kafka, &topic, 3, 0..30);
    // With no controller, the frozen broker stays the leader.
    cluster.node(Cluster::CONTROLLER, "freeze");
    cluster.node(2, "freeze");

    let patient = ottla.spawn(&["read", &topic, "-o", "value", "--timeout", "80s"]);
    let hasty = ottla.run(&["read", &topic, "-o", "value", "--timeout", "6s"]).exits(2);
    assert_eq!(sorted(printed(&hasty.says(&format!("Not read: {topic}-1")))), healthy());
    cluster.node(2, "thaw");
    assert_eq!(sorted(printed(&patient.finish().exits(0))), (0..30).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs Kafka"]
fn a_read_that_starts_at_a_frozen_leader_goes_on_at_the_next() {
    let cluster = Cluster::take();
    let topic = cluster.kafka.topic_on(REPLICATED);
    write(&cluster.kafka, &topic, 3, 0..30);
    cluster.node(1, "freeze");
    let output = cluster.kafka.ottla().run(&["read", &topic, "-o", "value", "--timeout", "15s"]).exits(0);
    assert_eq!(sorted(printed(&output)), (0..30).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs Kafka"]
fn a_refresh_that_no_broker_answers_leaves_stale_data_until_one_does() {
    let cluster = Cluster::take();
    let (kafka, ottla) = (&cluster.kafka, cluster.kafka.ottla());
    let topic = kafka.topic_on(REPLICATED);
    write(kafka, &topic, 3, 0..3);
    let [mut records, mut brokers] = [(); 2].map(|()| Pty::spawn(&ottla, &["-t", &topic, "--timeout", "4s"]));
    lists(&records, 0..3);
    let address = cluster.through(3).brokers;
    brokers.shows("● live").keys("3").shows("Leads");

    (1..=3).for_each(|broker| cluster.node(broker, "freeze"));
    records.shows("✗ offline").shows("Topics · ! stale").shows(&format!("{topic} · ! stale"));
    lists(&records, 0..3);
    brokers.shows("! stale").shows(&address);

    (1..=3).for_each(|broker| cluster.node(broker, "thaw"));
    write(kafka, &topic, 3, 3..6);
    lists(&records, 0..6);
    for pty in [&records, &brokers] {
        loses(pty, "stale");
        loses(pty, "✗ offline");
    }
}
