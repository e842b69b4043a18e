//! Faults in the middle of real work. Records are numbered, and Java's client says what the logs hold.
//!
//! Nothing acknowledged is lost, a tail neither skips nor repeats unannounced, no partial answer
//! looks whole, and the explorer recovers with no key pressed.

#![cfg(unix)]

mod coordinators;
mod failover;
mod outages;
mod topics;

use std::ops::Range;
use std::thread;
use std::time::Duration;

use crate::support::{Kafka, Message, Ottla, Output, Running, wait_until};
use crate::terminal::pty::Pty;

/// Each broker leads one partition.
const REPLICATED: &[&[i32]] = &[&[1, 2, 3], &[2, 3, 1], &[3, 1, 2]];

/// With [`padded`] output, twice what a read holds for a full pipe.
const LONG_PARTITION: i32 = 4_000;

/// A client then fetches only a batch or two ahead of what it prints.
const SHORT_FETCHES: [&str; 4] = ["-X", "max.partition.fetch.bytes=1024", "-X", "queued.min.messages=50"];

fn value(number: i32) -> String {
    format!("{{\"n\":{number}}}")
}

/// Writes numbered records in small batches, to each of `partitions` in turn, a second apart.
fn write(kafka: &Kafka, topic: &str, partitions: i32, numbers: Range<i32>) {
    let start = ottla::time::now() / 86_400_000 * 86_400_000 - 86_400_000;
    let message = |number| {
        let placed = Message::new(value(number)).key(number.to_string()).partition(number % partitions);
        placed.at(start + i64::from(number) * 1_000)
    };
    kafka.produce_with(topic, &[("batch.size", "1024"), ("linger.ms", "100")], numbers.map(message));
}

/// The numbers in a topic, by partition and then offset.
fn logged(kafka: &Kafka, topic: &str) -> Vec<i32> {
    kafka.consume(topic).iter().map(|message| number(message.text())).collect()
}

fn number(line: &str) -> i32 {
    line["{\"n\":".len()..line.find('}').unwrap()].parse().unwrap()
}

fn printed(output: &Output) -> Vec<i32> {
    output
        .stdout
        .chunk_by(|byte, _| *byte != b'\n')
        .map(|line| number(str::from_utf8(line).unwrap()))
        .collect()
}

fn sorted(mut numbers: Vec<i32>) -> Vec<i32> {
    numbers.sort_unstable();
    numbers
}

/// Starts a command that prints 10 kB for each record, and returns once it is printing into a pipe
/// that nobody drains.
fn padded(ottla: &Ottla, arguments: &[&str]) -> Running {
    let format = format!("%s{}\\n", " ".repeat(10_000));
    let running = ottla.spawn_held(&[arguments, &SHORT_FETCHES, &["--format", &format]].concat());
    running.wait_for_stdout("{");
    running
}

/// Starts a copy of `records`, and suspends it with some of them written, but not all.
fn suspended_copy(kafka: &Kafka, ottla: &Ottla, [from, to]: [&str; 2], records: i32) -> Running {
    let slowly = ["-X", "batch.num.messages=20", "-X", "message.timeout.ms=80000", "--timeout", "15s"];
    let copy = ottla.spawn(
        &[&["copy", from, to, "--keep-partition", "-o", "json"][..], &slowly, &SHORT_FETCHES].concat(),
    );
    copy.wait_for_stderr("Copying");
    // It runs in short turns, so that it cannot finish while the log is being looked at.
    let (mut turn, mut written) = (Duration::ZERO, 0);
    wait_until("the copy to begin", || {
        copy.signal("CONT");
        thread::sleep(turn);
        copy.signal("STOP");
        turn += Duration::from_millis(30);
        written = kafka.kcat(&["-C", "-e", "-t", to, "-X", "fetch.wait.max.ms=10"]).lines().count();
        // Its first record goes alone.
        written > 1
    });
    assert!(written < records as usize * 3 / 4, "the copy was too quick to interrupt: {written}");
    copy
}

#[track_caller]
fn loses(pty: &Pty, text: &str) {
    wait_until(&format!("{text:?} to leave the screen"), || !pty.screen().contains(text));
}

/// Waits until the list of records shows each of `numbers` once.
#[track_caller]
fn lists(pty: &Pty, numbers: Range<i32>) {
    let values: Vec<_> = numbers.map(value).collect();
    wait_until("the records to be listed", || {
        let screen = pty.screen();
        values.iter().all(|value| screen.matches(value).count() == 1)
    });
}
