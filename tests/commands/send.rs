//! `ottla send` with one record, as Java reads it back.

use serde_json::json;

use super::values;
use crate::support::{Kafka, Message, unique, wait_until};

#[test]
#[ignore = "needs Kafka"]
fn three_keys_reach_the_partitions_foretold_on_a_topic_created_on_the_way() {
    let (kafka, topic) = (Kafka::shared(), unique("keys"));
    let ottla = kafka.ottla();
    for (key, partition) in [("key-0", 1), ("key-1", 0), ("key-2", 2)] {
        let send = ["send", &topic, "--create", "--partitions", "3", "-k", key, key];
        let forecast = ottla.run(&[&send[..], &["--dry-run"]].concat()).exits(0);
        assert_eq!(forecast.text(), format!("Would send to {topic}-{partition} · key 5 B · value 5 B\n"));
        assert!(ottla.run(&send).exits(0).text().starts_with(&format!("{topic}-{partition}@0 · ")));
    }
    assert_eq!(values(&kafka, &topic), ["key-1", "key-0", "key-2"]);
}

#[test]
#[ignore = "needs Kafka"]
fn every_part_arrives_as_given_and_the_receipt_says_so() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(3);
    let options = "-k é -p 2 --timestamp 2026-09-21T14:13:20Z -H a=1 -H b= -H a=x=y -o json -5";
    let output =
        kafka.ottla().run(&["send", &topic].into_iter().chain(options.split(' ')).collect::<Vec<_>>());
    let time = 1_790_000_000_000;
    assert_eq!(
        output.exits(0).json(),
        [
            json!({"topic": topic, "partition": 2, "offset": 0, "timestamp": time, "key_size": 2, "value_size": 2})
        ]
    );
    let expected = Message { offset: Some(0), ..Message::new("-5") }.key("é").partition(2).at(time);
    assert_eq!(
        kafka.consume(&topic),
        [expected.header("a", Some(b"1")).header("b", Some(b"")).header("a", Some(b"x=y"))]
    );
    kafka.ottla().run(&["send", &topic, "-p", "3", "v"]).exits(2).says("no partition 3");
}

#[test]
#[ignore = "needs Kafka"]
fn null_empty_and_the_text_null_differ() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    for options in [&["null"][..], &["-k", "", ""], &["-k", "k", "--tombstone"]] {
        kafka.ottla().run(&[&["send", &topic], options].concat()).exits(0);
    }
    let parts: Vec<_> =
        kafka.consume(&topic).into_iter().map(|message| (message.key, message.value)).collect();
    assert_eq!(parts, [(None, Some("null".into())), (Some(vec![]), Some(vec![])), (Some("k".into()), None)]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_file_or_the_whole_of_stdin_keeps_every_byte() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic(1), kafka.ottla());
    let contents: [&[u8]; 4] = [b"x", b"", b"\xff\xfe\0\x80#", b"\xef\xbb\xbf{\r\n  \"a\": 1\r\n}\r\n"];
    for bytes in contents {
        std::fs::write(ottla.home().join("value"), bytes).unwrap();
        ottla.run(&["send", &topic, "--file", "value"]).exits(0);
        ottla.run_with_input(&["send", &topic, "--input", "whole"], bytes).exits(0);
    }
    let arrived: Vec<_> = kafka.consume(&topic).into_iter().map(|message| message.value.unwrap()).collect();
    assert_eq!(arrived, contents.map(|bytes| [bytes, bytes]).concat());
}

#[test]
#[ignore = "needs Kafka"]
fn plain_stdin_is_one_line_and_more_lines_send_nothing() {
    let kafka = Kafka::shared();
    let (topic, new, ottla) = (kafka.topic(1), unique("new"), kafka.ottla());
    for line in ["one", "one\n", "\u{feff}one\r\n\r\n"] {
        ottla.run_with_input(&["send", &topic], line).exits(0);
    }
    for target in [&topic, &new] {
        let output = ottla.run_with_input(&["send", target, "--create"], "{\n  \"a\": 1\n}\n");
        output.exits(2).says("--input lines").says("--input whole");
    }
    assert_eq!(values(&kafka, &topic), ["one"; 3]);
    assert!(!kafka.topics().contains(&new));
}

#[test]
#[ignore = "needs Kafka"]
fn the_topics_own_limit_decides_what_is_too_large() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic_with(1, &[("max.message.bytes", "200000")]), kafka.ottla());
    ottla.run_with_input(&["send", &topic], "x".repeat(100_000)).exits(0);
    assert_eq!(
        ottla.run_with_input(&["send", &topic], "x".repeat(300_000)).exits(2).says("large").text(),
        ""
    );
    kafka.configure(&topic, &[("max.message.bytes", "20000000")]);
    wait_until("the new limit", || kafka.overrides(&topic)["max.message.bytes"] == "20000000");
    ottla.run_with_input(&["send", &topic, "--input", "whole"], "x".repeat(18_000_000)).exits(0);
    assert_eq!(values(&kafka, &topic).iter().map(String::len).collect::<Vec<_>>(), [100_000, 18_000_000]);
}

#[test]
#[ignore = "needs Kafka"]
fn acks_0_yields_no_offset() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let offset = |acks| {
        kafka.ottla().run(&["send", &topic, "v", "-X", acks, "-o", "json"]).exits(0).json()[0]["offset"]
            .take()
    };
    assert_eq!([offset("acks=1"), offset("acks=0")], [json!(0), json!(null)]);
}
