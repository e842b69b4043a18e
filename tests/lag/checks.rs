//! `ottla lag --check` and `--watch`. What takes a minute is tested on scripted samples instead.

use super::fill;
use crate::support::{Kafka, unique};

fn behind() -> (Kafka, String, String) {
    let kafka = Kafka::shared();
    let (topic, group) = (kafka.topic(1), unique("group"));
    fill(&kafka, &topic, 0, 10);
    kafka.commit(&group, &topic, &[(0, 2)]);
    (kafka, topic, group)
}

#[test]
#[ignore = "needs Kafka"]
fn a_group_that_commits_without_members_passes() {
    let (kafka, topic, group) = behind();
    let ottla = kafka.ottla();
    let checking = || {
        let running = ottla.spawn(&["lag", &group, "--check"]);
        running.wait_for_stderr("waiting up to");
        running
    };
    checking().interrupt().exits(2).says("interrupted");
    let check = checking();
    kafka.commit(&group, &topic, &[(0, 3)]);
    check.finish().exits(0);
}

#[test]
#[ignore = "needs Kafka"]
fn limits_losses_and_a_commit_past_the_end_fail_the_check() {
    let (kafka, topic, group) = behind();
    let ottla = kafka.ottla();
    ottla.run(&["lag", &group, "--max-lag", "7"]).exits(1).says("a lag of 8");
    ottla.run(&["lag", &group, "--check", "--max-time", "1ms"]).exits(1).says("behind, above");
    ottla.run(&["lag", &group, &unique("typo"), "--check"]).exits(2).says("no group named");
    kafka.delete_records(&topic, 0, 10);
    ottla.run(&["lag", &group, "--check"]).exits(1).says("retention");
    kafka.commit(&group, &topic, &[(0, 99)]);
    ottla.run(&["lag", &group, "--check"]).exits(1).says("ahead of log");
}

#[test]
#[ignore = "needs Kafka"]
fn a_watch_follows_the_group_until_it_is_interrupted() {
    let (kafka, topic, group) = behind();
    let ottla = kafka.ottla();
    let watch = ottla.spawn(&["lag", &group, "--watch", "-o", "json"]);
    watch.wait_for_stdout("stopped");
    kafka.commit(&group, &topic, &[(0, 10)]);
    watch.wait_for_stdout("caught-up");
    assert_eq!(watch.interrupt().exits(0).json()[0]["lag"], 8);
    assert_eq!(ottla.run(&["lag", &group, "--for", "200ms", "-o", "json"]).exits(0).json().len(), 1);
}
