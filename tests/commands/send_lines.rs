//! `ottla send --input lines`.

use super::values;
use crate::support::{Kafka, Message};

#[test]
#[ignore = "needs Kafka"]
fn keys_land_where_javas_producer_puts_them() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(12);
    let keys: Vec<_> =
        (0..100).map(|number| format!("ключ-{number}")).chain(vec![String::new(); 20]).collect();
    let javas: Vec<_> = kafka
        .produce(&topic, keys.iter().map(|key| Message::new("v").key(key)))
        .into_iter()
        .map(|(id, _)| id)
        .collect();
    for options in [&[][..], &["--dry-run"]] {
        let send = [&["send", &topic, "--input", "lines", "-K", "\\t", "-o", "json"], options].concat();
        let mut receipts = kafka.ottla().run_with_input(&send, keys.join("\tv\n") + "\tv").exits(0).json();
        receipts.sort_by_key(|receipt| receipt["line"].as_u64());
        assert_eq!(receipts.iter().map(|receipt| receipt["partition"].clone()).collect::<Vec<_>>(), javas);
    }
    assert_eq!(kafka.consume(&topic).len(), 240);
}

#[test]
#[ignore = "needs Kafka"]
fn many_lines_arrive_once_each_and_in_order() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let lines: Vec<_> = (0..150_000).map(|number| format!("k{number}:a:{number}\n")).collect();
    let output =
        kafka.ottla().run_with_input(&["send", &topic, "--input", "lines", "-K", ":"], lines.concat());
    output.exits(0).says(&format!("{topic}-0@0 to 149999")).says("Sent 150,000 records");
    assert!(kafka.kcat(&["-C", "-e", "-t", &topic, "-f", "%k:%s\n"]) == lines.concat());
}

#[test]
#[ignore = "needs Kafka"]
fn a_file_saved_on_windows_sends_the_same_records() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic(1), kafka.ottla());
    let send = ["send", &topic, "--input", "lines", "-K", "="];
    ottla.run_with_input(&send, "\u{feff}a=1\r\n\r\n \r\nb= 2 \r\nc=").exits(0).says("skipped 2 blank lines");
    ottla.run_with_input(&send, b"\xff\xfea\0=\x001\0").exits(2).says("UTF-16");
    ottla.run_with_input(&send, "a=1\rb=2\r").exits(2).says("CR alone");
    assert_eq!(kafka.kcat(&["-C", "-e", "-t", &topic, "-f", "%k|%s|%S\n"]), "a|1|1\nb| 2 |3\nc||0\n");
}

#[test]
#[ignore = "needs Kafka"]
fn a_line_without_the_separator_stops_the_sending_there() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let output = kafka
        .ottla()
        .run_with_input(&["send", &topic, "--input", "lines", "-K", ":"], "a:1\n\nb:2\noops\nc:3\n");
    output.exits(2).says("line 4: no \":\"").says("Sent 2 records").says("nothing from line 4 on");
    assert_eq!(values(&kafka, &topic), ["1", "2"]);
}

#[test]
#[ignore = "needs Kafka"]
fn refused_lines_are_named_and_get_no_receipt() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic_with(1, &[("max.message.bytes", "1000")]), kafka.ottla());
    let mut sending = ottla.spawn(&["send", &topic, "--input", "lines"]);
    sending.write("small\n");
    sending.wait_for_stdout("-0@0");
    sending.write(format!("\n{}\n", "x".repeat(2000)));
    assert_eq!(sending.finish().exits(2).says("error: line 3: ").says("1 record failed").lines().len(), 1);
    assert_eq!(values(&kafka, &topic), ["small"]);
}

#[test]
#[ignore = "needs Kafka"]
fn an_interrupt_sends_no_half_line_and_says_where_it_stopped() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic(1), kafka.ottla());
    let mut sending = ottla.spawn(&["send", &topic, "--input", "lines"]);
    sending.write("one\ntwo\nthr");
    sending.wait_for_stdout("-0@1");
    sending.interrupt().exits(2).says("Sent 2 records").says("nothing from line 3 on");
    assert_eq!(values(&kafka, &topic), ["one", "two"]);
}

#[test]
#[ignore = "needs Kafka"]
fn an_empty_key_is_hashed_and_only_a_null_one_is_spread() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic(12), kafka.ottla());
    ottla.run_with_input(&["send", &topic, "--input", "lines", "-K", ":"], ":v\n".repeat(20)).exits(0);
    // Records without a key stick to one partition for a moment, so each has a run of its own.
    for _ in 0..20 {
        ottla.run(&["send", &topic, "v"]).exits(0);
    }
    let partitions = |key: Option<Vec<u8>>| {
        let own = kafka.consume(&topic).into_iter().filter(|message| message.key == key);
        own.map(|message| message.partition.unwrap()).collect::<Vec<_>>()
    };
    let (empty, null) = (partitions(Some(Vec::new())), partitions(None));
    assert_eq!(empty, [kafka.produce(&topic, [Message::new("v").key("")])[0].0; 20]);
    assert!(null.len() == 20 && null[0] != null[19], "{null:?}");
}
