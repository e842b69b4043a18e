//! Lag against real Kafka, with Java's consumers and Kafka's consumer-groups tool as references.

mod command;
mod consumers;
mod mock;
mod odd_members;

use serde_json::Value;

use crate::support::{Kafka, Message};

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
