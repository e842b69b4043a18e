//! `ottla read` over time: new records, outages, interrupts and readers that leave.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::numbered;
use crate::support::{Kafka, Message, PrivateBroker, stdout_of, wait_for};

/// Far more than a pipe holds, so that a read which is not drained cannot finish.
fn bulk(records: i32) -> impl Iterator<Item = Message> {
    (0..records).map(|number| Message::new(format!("{number:>10000}")))
}

/// Starts a command and takes its first line, leaving the rest unread.
fn start_undrained(kafka: &Kafka, arguments: &[&str]) -> (Child, BufReader<ChildStdout>) {
    let mut child = kafka
        .ottla()
        .command(arguments)
        .current_dir("/")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    assert!(stdout.read_line(&mut String::new()).unwrap() > 0);
    (child, stdout)
}

fn code_and_stderr(mut child: Child) -> (i32, String) {
    let status = wait_for("ottla to exit", || child.try_wait().unwrap());
    (status.code().unwrap(), std::io::read_to_string(child.stderr.take().unwrap()).unwrap())
}

#[test]
#[ignore = "needs Kafka"]
fn following_starts_with_the_last_ten_and_finds_new_partitions() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(3);
    kafka.produce(&topic, numbered(0..30));
    let ottla = kafka.ottla();
    let following = ottla.spawn(&["read", &topic, "-f", "-o", "value"]);
    following.wait_for_stdout("29\n");
    kafka.produce(&topic, numbered(30..31));
    following.wait_for_stdout("30\n");
    kafka.grow_topic(&topic, 4);
    kafka.produce(&topic, [Message::new("31").partition(3)]);
    following.wait_for_stdout("31\n");
    let output = following.interrupt().exits(0).says("2 new records");
    assert_eq!(output.lines(), (20..32).map(|number| number.to_string()).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs Kafka"]
fn following_survives_a_crash_of_the_broker_with_no_gap_or_repeat() {
    let broker = PrivateBroker::start();
    let (kafka, ottla) = (&broker.kafka, broker.kafka.ottla());
    let topic = kafka.topic(1);
    let batch = |numbers: std::ops::Range<i32>| numbers.map(|number| Message::new(number.to_string()));
    kafka.produce(&topic, batch(0..100));
    let following = ottla.spawn(&["read", &topic, "-f", "--from", "start", "-o", "value", "--timeout", "2s"]);
    kafka.produce(&topic, batch(100..200));
    following.wait_for_stdout("199\n");

    broker.kill();
    following.wait_for_stderr("Connection lost");
    ottla.run(&["read", &topic, "--timeout", "1s"]).exits(2).says(&kafka.brokers);
    broker.restart();
    kafka.produce(&topic, batch(200..300));
    following.wait_for_stdout("299\n");
    following.wait_for_stderr("Connected again");
    assert_eq!(
        following.interrupt().exits(0).lines(),
        (0..300).map(|number| number.to_string()).collect::<Vec<_>>()
    );
}

#[test]
#[ignore = "needs Kafka"]
fn a_read_stops_at_the_ends_that_it_started_with() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(20);
    kafka.produce(&topic, bulk(400));
    let (child, stdout) = start_undrained(&kafka, &["read", &topic, "-o", "value"]);
    kafka.produce(&topic, (0..20).map(|partition| Message::new("late").partition(partition)));
    assert_eq!(stdout.lines().count(), 399);
    assert_eq!(code_and_stderr(child), (0, String::new()));
}

#[test]
#[ignore = "needs Kafka"]
fn a_closed_pipe_ends_a_read_quietly() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    kafka.produce(&topic, bulk(100));
    for options in [&[][..], &["--last", "100"], &["--follow", "--from", "start"]] {
        let (child, stdout) = start_undrained(&kafka, &[&["read", &topic], options].concat());
        drop(stdout);
        assert_eq!(code_and_stderr(child), (0, String::new()));
    }
}

#[test]
#[ignore = "needs Kafka"]
fn a_read_that_is_cut_short_says_so_and_exits_with_2() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    // More than the workers read ahead.
    for _ in 0..6 {
        kafka.produce(&topic, bulk(1000));
    }
    let read = ["read", &topic, "-o", "value", "--timeout", "2s"];

    let (child, mut stdout) = start_undrained(&kafka, &read);
    stdout_of(Command::new("kill").args(["-INT", &child.id().to_string()]));
    let mut rest = Vec::new();
    stdout.read_to_end(&mut rest).unwrap();
    let (code, stderr) = code_and_stderr(child);
    assert!(code == 2 && stderr.contains("Interrupted") && stderr.contains("of 6,000 offsets"), "{stderr}");
    assert_eq!(rest.len() % 10_001, 0, "only whole records are printed");

    let (child, stdout) = start_undrained(&kafka, &read);
    kafka.delete_records(&topic, 0, 5_999);
    assert!(stdout.lines().count() < 5_999);
    let (code, stderr) = code_and_stderr(child);
    assert!(code == 2 && stderr.contains(&format!("Not read: {topic}-0")), "{stderr}");
}

#[test]
#[ignore = "needs Kafka"]
fn following_a_quiet_topic_ends_when_its_pipe_closes() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    kafka.produce(&topic, [Message::new("only")]);
    let (child, stdout) = start_undrained(&kafka, &["read", &topic, "-f"]);
    drop(stdout);
    assert_eq!(code_and_stderr(child), (0, String::new()));
}
