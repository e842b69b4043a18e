//! The commands, run as a user runs them and checked against Kafka's Java client and kcat.

mod administer;
mod clusters;
mod consume;
mod export;
mod follow;
mod harm;
mod latest;
mod layouts;
mod odd_brokers;
mod options;
mod output;
mod read;
mod search;
mod send;
mod send_bulk;
mod send_jsonl;
mod send_lines;
mod shell;
mod stats;
mod topics;

use crate::support::{Kafka, Message};

/// The values of a topic as Java reads them, by partition and then offset.
fn values(kafka: &Kafka, topic: &str) -> Vec<String> {
    kafka.consume(topic).iter().map(|message| message.text().to_owned()).collect()
}

/// Records whose values are the numbers, a second apart and spread unevenly over three partitions.
fn numbered(numbers: std::ops::Range<i64>) -> impl Iterator<Item = Message> {
    numbers.map(|number| {
        let partition = [0, 1, 0, 0, 2, 0, 1][number as usize % 7];
        Message::new(number.to_string()).partition(partition).at(time_of(number))
    })
}

fn time_of(number: i64) -> i64 {
    1_790_000_000_000 + number * 1000
}
