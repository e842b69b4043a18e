//! Which records `ottla read` prints.

use std::ops::Range;

use super::{numbered, time_of, values};
use crate::support::{Kafka, Message, wait_until};

/// The values printed, in order.
fn read(kafka: &Kafka, topic: &str, options: &[&str]) -> Vec<String> {
    let output = kafka.ottla().run(&[&["read", topic, "-o", "value"], options].concat()).exits(0);
    output.text().lines().map(Into::into).collect()
}

fn numbers(range: Range<i64>) -> Vec<String> {
    range.map(|number| number.to_string()).collect()
}

fn in_numeric_order(mut values: Vec<String>) -> Vec<String> {
    values.sort_by_key(|value| value.parse::<i64>().unwrap());
    values
}

#[test]
#[ignore = "needs Kafka"]
fn every_codec_reads_as_kcat_reads_it_in_offset_order() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(3);
    for (index, codec) in (0..).zip(["none", "gzip", "snappy", "lz4", "zstd"]) {
        kafka.produce_with(
            &topic,
            &[("compression.type", codec)],
            numbered(index * 1000..(index + 1) * 1000),
        );
    }
    let rows = kafka.ottla().run(&["read", &topic, "-o", "json"]).exits(0).json();
    let line = |row: &serde_json::Value| {
        format!(
            "{} {} {} {}",
            row["partition"],
            row["offset"],
            row["timestamp"],
            row["value"].as_str().unwrap()
        )
    };
    let mut ours: Vec<_> = rows.iter().map(line).collect();
    let printed = kafka.kcat(&["-C", "-e", "-t", &topic, "-f", "%p %o %T %s\n"]);
    let mut theirs: Vec<_> = printed.lines().collect();
    // These sorts are stable, so the order within each partition is compared too.
    ours.sort_by_key(|line| line.as_bytes()[0]);
    theirs.sort_by_key(|line| line.as_bytes()[0]);
    assert_eq!(ours.len(), 5000);
    assert_eq!(ours, theirs);
}

#[test]
#[ignore = "needs Kafka"]
fn last_from_and_to_choose_by_time_and_offset() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(3);
    kafka.produce(&topic, numbered(0..250));
    let read = |options: &[&str]| read(&kafka, &topic, options);
    let (from, to) = (format!("@{}", time_of(60)), format!("@{}", time_of(70)));

    assert_eq!(read(&["--last", "100"]), numbers(150..250));
    assert_eq!(read(&["--last", "1000"]), numbers(0..250));
    assert_eq!(read(&["--last", "0"]), numbers(0..0));
    assert_eq!(read(&["--last", "3", "--to", &to]), numbers(67..70));
    assert_eq!(read(&["--last", "2", "-q", "17"]), ["179", "217"]);
    assert_eq!(in_numeric_order(read(&["--from", &from, "--to", &to])), numbers(60..70));
    assert_eq!(in_numeric_order(read(&["--from", "2026-09-21 14:17:25"])), numbers(245..250));
    assert_eq!(in_numeric_order(read(&["--from", "1", "--to", "2"])), ["2", "6", "11"]);
    assert_eq!(read(&["--from", "end"]), numbers(0..0));
    assert_eq!(read(&["--from", "9999"]), numbers(0..0));
    assert_eq!(read(&["--count", "--from", &from]), ["190"]);
}

#[test]
#[ignore = "needs Kafka"]
fn time_bounds_hold_when_times_do_not_rise_with_offsets() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    kafka.produce(
        &topic,
        [1, 5, 2, 9, 6, 3, 7].map(|number| Message::new(number.to_string()).at(time_of(number))),
    );
    let (from, to) = (format!("@{}", time_of(4)), format!("@{}", time_of(8)));
    assert_eq!(read(&kafka, &topic, &["--from", &from, "--to", &to]), ["5", "6", "7"]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_search_covers_key_value_and_headers_and_sets_the_exit_code() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let ottla = kafka.ottla();
    assert_eq!(ottla.run(&["read", &topic]).exits(0).text(), "");
    kafka.produce(
        &topic,
        [
            Message::new("a").key("Needle"),
            Message::new("b"),
            Message::new("c needle"),
            Message::new("d").header("trace", Some(b"x-needle")),
        ],
    );
    assert_eq!(read(&kafka, &topic, &["-q", "needle"]), ["a", "c needle", "d"]);
    assert_eq!(read(&kafka, &topic, &["-q", "needle", "--count"]), ["3"]);
    assert_eq!(
        ottla.run(&["read", &topic, "-q", "absent"]).exits(1).says("No match in 4 records").text(),
        ""
    );
    assert_eq!(ottla.run(&["read", &topic, "-q", "absent", "--count"]).exits(1).text(), "0\n");
    ottla.run(&["read", &topic, "-q", "absent", "--last", "1"]).exits(1);
}

#[test]
#[ignore = "needs Kafka"]
fn aborted_records_are_left_out_and_an_open_transaction_is_explained() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    kafka.begin(&topic, [Message::new("committed")]).commit();
    kafka.begin(&topic, [Message::new("aborted")]).abort();
    let open = kafka.begin(&topic, [Message::new("open")]);
    kafka.produce(&topic, [Message::new("behind")]);

    for options in [&[][..], &["--last", "5"]] {
        let output = kafka.ottla().run(&[&["read", &topic, "-o", "value"], options].concat());
        assert_eq!(output.exits(0).says("open transaction: 2 offsets").lines(), ["committed"]);
    }
    open.commit();
    assert_eq!(read(&kafka, &topic, &[]), ["committed", "open", "behind"]);
    assert_eq!(read(&kafka, &topic, &["--last", "1"]), ["behind"]);
    assert_eq!(read(&kafka, &topic, &["--count"]), ["3"]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_compacted_topic_is_read_across_its_gaps() {
    let kafka = Kafka::shared();
    let settings = [("cleanup.policy", "compact"), ("segment.ms", "100"), ("min.cleanable.dirty.ratio", "0")];
    let topic = kafka.topic_with(1, &settings);
    let keyed = |number: i64| Message::new(number.to_string()).key((number % 3).to_string()).at(time_of(0));
    kafka.produce(&topic, (0..1000).map(keyed));
    // A later time rolls the segment, which lets the cleaner have it.
    kafka.produce(&topic, [Message::new("1000").key("last").at(time_of(60))]);
    wait_until("compaction", || values(&kafka, &topic) == numbers(997..1001));

    assert_eq!(read(&kafka, &topic, &[]), numbers(997..1001));
    assert_eq!(read(&kafka, &topic, &["--last", "10"]), numbers(997..1001));
    assert_eq!(read(&kafka, &topic, &["--to", "500"]), numbers(0..0));
    assert_eq!(read(&kafka, &topic, &["--count"]), ["4"]);
}

#[test]
#[ignore = "needs Kafka"]
fn deleted_records_are_no_gap() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    kafka.produce(&topic, numbers(0..10).iter().map(Message::new));
    kafka.delete_records(&topic, 0, 7);
    for options in [&[][..], &["--from", "2"], &["--last", "5"]] {
        assert_eq!(read(&kafka, &topic, options), numbers(7..10));
    }
}

#[test]
#[ignore = "needs Kafka"]
fn huge_records_are_printed_whole_between_small_ones() {
    let kafka = Kafka::shared();
    let topic = kafka.topic_with(1, &[("max.message.bytes", "20000000")]);
    // Together they are more than `--last` holds at once.
    let sent = ["before".to_owned(), "x".repeat(18_000_000), "y".repeat(18_000_000), "after".to_owned()];
    kafka.produce(&topic, sent.iter().map(Message::new));
    assert!(read(&kafka, &topic, &[]) == sent);
    assert!(read(&kafka, &topic, &["--last", "3"]) == sent[1..]);
}
