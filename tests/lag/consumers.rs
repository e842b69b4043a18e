//! Groups with live Java consumers, on both group protocols.

use std::process::{Child, Stdio};
use std::sync::Arc;

use ottla::config::Connection;
use ottla::engine::lag::{GroupLag, Sampler, Times, Verdict};
use ottla::engine::{Cancel, Engine};
use serde_json::json;

use super::{fields, fill, lag_of};
use crate::support::{Kafka, kafka_script, unique, wait_for, wait_until};

/// `scripts/java/Consume.java`. It leaves its group when dropped, or when the tests end.
pub struct Consumer(Child);

impl Consumer {
    pub fn start(kafka: &Kafka, topic: &str, group: &str, rate: u32, protocol: &str) -> Self {
        let mut command = kafka_script();
        command.args(["java", "-XX:TieredStopAtLevel=1", "Consume", &kafka.brokers, topic, group]);
        command.args([rate.to_string(), format!("group.protocol={protocol}")]);
        Self(command.stdin(Stdio::piped()).spawn().unwrap())
    }
}

impl Drop for Consumer {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}

/// Samples the group each time that it is called.
pub fn watcher(kafka: &Kafka, group: &str) -> impl FnMut() -> Arc<GroupLag> + use<> {
    let mut sampler = Sampler::new(Engine::new(Connection::new(&kafka.brokers)).unwrap());
    let names = [Arc::from(group)];
    move || sampler.sample(&names, Times::Read, &Cancel::default()).unwrap().remove(0)
}

fn a_backlog_is_worked_off(protocol: &str) {
    let kafka = Kafka::shared();
    let (topic, group) = (kafka.topic(1), unique("group"));
    fill(&kafka, &topic, 0, 1000);
    kafka.commit(&group, &topic, &[(0, 0)]);
    let mut sample = watcher(&kafka, &group);
    assert_eq!((sample().summary.verdict, sample().summary.lag), (Verdict::Stopped, Some(1000)));

    let consumer = Consumer::start(&kafka, &topic, &group, 100, protocol);
    wait_until("the member", || sample().partitions[0].member.is_some());
    let mut seen_eta = false;
    let done = wait_for("no lag", || {
        let group = sample();
        assert!(group.summary.verdict <= Verdict::Behind, "a false alarm: {group:?}");
        seen_eta |= group.summary.verdict == Verdict::CatchingUp && group.summary.eta.is_some();
        (group.summary.verdict == Verdict::CaughtUp).then_some(group)
    });
    assert!(seen_eta);
    assert_eq!(done.description.as_ref().unwrap().protocol, Some(protocol));
    let member = done.member(&done.partitions[0]).unwrap();
    assert_eq!((&member.client, &*member.host), (&format!("consumer-{group}-1"), "127.0.0.1"));
    let printed = lag_of(&kafka, &group);
    assert_eq!(
        fields(&printed, &["state", "verdict", "lag", "time_lag_ms"]),
        json!(["stable", "caught-up", 0, 0])
    );
    assert_eq!(printed["partitions"][0]["member"], member.id);

    drop(consumer);
    fill(&kafka, &topic, 0, 1);
    wait_until("stopped", || sample().summary.verdict == Verdict::Stopped);
}

fn an_assignment_without_a_commit_is_shown(protocol: &str) {
    let kafka = Kafka::shared();
    let (topic, group) = (kafka.topic(1), unique("group"));
    fill(&kafka, &topic, 0, 29);
    let _consumer = Consumer::start(&kafka, &topic, &group, 0, protocol);
    let mut sample = watcher(&kafka, &group);
    wait_until("the assignment", || !sample().partitions.is_empty());
    let printed = lag_of(&kafka, &group);
    assert_eq!(fields(&printed, &["verdict", "lag", "time_lag_ms"]), json!(["no-commit", null, null]));
    let row = &printed["partitions"][0];
    assert_eq!(fields(row, &["committed", "end", "lag", "expired"]), json!([null, 29, null, null]));
    assert!(row["member"].is_string());
}

#[test]
#[ignore = "needs Kafka"]
fn a_classic_group_works_off_a_backlog() {
    a_backlog_is_worked_off("classic");
}

#[test]
#[ignore = "needs Kafka"]
fn a_consumer_protocol_group_works_off_a_backlog() {
    a_backlog_is_worked_off("consumer");
}

#[test]
#[ignore = "needs Kafka"]
fn a_classic_group_that_never_commits_has_no_commit() {
    an_assignment_without_a_commit_is_shown("classic");
}

#[test]
#[ignore = "needs Kafka"]
fn a_consumer_protocol_group_that_never_commits_has_no_commit() {
    an_assignment_without_a_commit_is_shown("consumer");
}

#[test]
#[ignore = "needs Kafka"]
fn a_commit_between_the_samples_never_looks_ahead_of_the_log() {
    let kafka = Kafka::shared();
    let (topic, group) = (kafka.topic(1), unique("group"));
    kafka.commit(&group, &topic, &[(0, 0)]);
    let _consumer = Consumer::start(&kafka, &topic, &group, 100_000, "classic");
    let mut sample = watcher(&kafka, &group);
    wait_until("the member", || sample().partitions[0].member.is_some());
    std::thread::scope(|scope| {
        let producer = scope.spawn(|| (0..30).for_each(|_| fill(&kafka, &topic, 0, 5)));
        while !producer.is_finished() {
            assert!(sample().partitions[0].lag.unwrap() >= 0);
        }
    });
    wait_until("the last commit", || sample().partitions[0].committed == Some(150));
}

#[test]
#[ignore = "needs Kafka"]
fn no_lag_and_no_commit_look_different_in_the_table() {
    let kafka = Kafka::shared();
    let (topic, done, silent) = (kafka.topic(1), unique("done"), unique("silent"));
    fill(&kafka, &topic, 0, 29);
    kafka.commit(&done, &topic, &[(0, 29)]);
    let _consumer = Consumer::start(&kafka, &topic, &silent, 0, "classic");
    let mut sample = watcher(&kafka, &silent);
    wait_until("the assignment", || !sample().partitions.is_empty());
    let table = kafka.ottla().run(&["lag", &done, &silent]).exits(0);
    let row = |group: &str| table.lines().into_iter().find(|row| row.starts_with(group)).unwrap();
    assert!(row(&done).contains("caught up") && row(&done).contains(" 0"), "{}", table.text());
    assert!(row(&silent).contains("no commit") && !row(&silent).contains(" 0"), "{}", table.text());
}
