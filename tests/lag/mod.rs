//! Lag against real Kafka, with Java's consumers and Kafka's consumer-groups tool as references.

mod changes;
mod checks;
mod command;
pub mod consumers;
mod live_changes;
mod mock;
mod mock_changes;
mod odd_members;

use serde_json::Value;

use crate::support::{Kafka, Message, kafka_script, stdout_of};

/// Writes `count` records to one partition.
fn fill(kafka: &Kafka, topic: &str, partition: i32, count: usize) {
    kafka.produce(topic, (0..count).map(|number| Message::new(number.to_string()).partition(partition)));
}

/// The group as `ottla lag -o json` prints it.
#[track_caller]
fn lag_of(kafka: &Kafka, group: &str) -> Value {
    kafka.ottla().run(&["lag", group, "-o", "json"]).exits(0).json().remove(0)
}

/// The values of these fields, as an array.
fn fields(row: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| row.get(name).unwrap_or_else(|| panic!("no {name} in {row}")).clone()).collect()
}

/// Each partition's number, commit, end and lag, as Kafka's consumer-groups tool prints them.
fn tool_rows(kafka: &Kafka, group: &str, topic: &str) -> Vec<Vec<i64>> {
    let tool = ["java", "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand", "--describe"];
    let table =
        stdout_of(kafka_script().args(tool).args(["--bootstrap-server", &kafka.brokers, "--group", group]));
    let numbers = |line: &str| line.split_whitespace().filter_map(|cell| cell.parse().ok()).collect();
    let mut rows: Vec<_> = table.lines().filter(|line| line.contains(topic)).map(numbers).collect();
    rows.sort();
    rows
}
