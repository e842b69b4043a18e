//! `ottla group` on groups with live Java consumers.

use super::consumers::{Consumer, watcher};
use super::fill;
use crate::support::{Kafka, unique, wait_until};

fn a_stuck_group_is_moved_once_it_is_empty(protocol: &str) {
    let kafka = Kafka::shared();
    let (topic, group, ottla) = (kafka.topic(1), unique("group"), kafka.ottla());
    fill(&kafka, &topic, 0, 10);
    kafka.commit(&group, &topic, &[(0, 2)]);
    let consumer = Consumer::start(&kafka, &topic, &group, 0, protocol);
    let mut sample = watcher(&kafka, &group);
    wait_until("the member", || sample().partitions[0].member.is_some());
    ottla.run(&["lag", &group, "--check", "--for", "100ms"]).exits(2).says("too short");

    let record = format!("{topic}-0@4");
    ottla.run(&["group", "skip", &group, &record, "--yes"]).exits(2).says("1 live member").says("--wait");
    ottla.run(&["group", "delete", &group, "--yes"]).exits(2).says("1 live member");
    let waiting = || {
        let running = ottla.spawn(&["group", "skip", &group, &record, "--yes", "--wait"]);
        running.wait_for_stderr("Waiting");
        running
    };
    waiting().interrupt().exits(2).says("nothing was changed");
    assert_eq!(sample().partitions[0].committed, Some(2));

    let skip = waiting();
    drop(consumer);
    assert!(skip.finish().exits(0).text().contains("3 records will be skipped"));
    assert_eq!(kafka.committed(&group)[&format!("{topic}-0")], 5);
    ottla.run(&["lag", &group, "--check", "--for", "100ms"]).exits(1).says("is stopped");
}

fn a_slow_group_passes_the_check_and_gets_a_new_plan(protocol: &str) {
    let kafka = Kafka::shared();
    let (topic, group, ottla) = (kafka.topic(1), unique("group"), kafka.ottla());
    fill(&kafka, &topic, 0, 2000);
    kafka.commit(&group, &topic, &[(0, 0)]);
    let consumer = Consumer::start(&kafka, &topic, &group, 5, protocol);
    let mut sample = watcher(&kafka, &group);
    let mut committed = || sample().partitions[0].committed;
    wait_until("a commit", || committed() > Some(0));
    ottla.run(&["lag", &group, "--check"]).exits(0);
    ottla.run(&["lag", &group, "--check", "--max-lag", "1,000"]).exits(1).says("above 1,000");

    let reset = ottla.spawn(&["group", "reset", &group, "--to", "end", "--yes", "--wait"]);
    reset.wait_for_stderr("Waiting");
    let planned = committed();
    wait_until("another commit", || committed() > planned);
    drop(consumer);
    reset.finish().exits(0).says("a new plan");
    assert_eq!(kafka.committed(&group)[&format!("{topic}-0")], 2000);
    ottla.run(&["lag", &group, "--check", "--max-lag", "0", "--max-time", "1ms"]).exits(0);
}

#[test]
#[ignore = "needs Kafka"]
fn a_stuck_classic_group() {
    a_stuck_group_is_moved_once_it_is_empty("classic");
}

#[test]
#[ignore = "needs Kafka"]
fn a_stuck_consumer_protocol_group() {
    a_stuck_group_is_moved_once_it_is_empty("consumer");
}

#[test]
#[ignore = "needs Kafka"]
fn a_slow_classic_group() {
    a_slow_group_passes_the_check_and_gets_a_new_plan("classic");
}

#[test]
#[ignore = "needs Kafka"]
fn a_slow_consumer_protocol_group() {
    a_slow_group_passes_the_check_and_gets_a_new_plan("consumer");
}
