//! `ottla copy` within one cluster.

use std::collections::BTreeSet;

use super::{by_key, dead_letters};
use crate::support::{Kafka, Message};

fn places(messages: Vec<Message>) -> BTreeSet<(Option<Vec<u8>>, Option<i32>)> {
    messages.into_iter().map(|message| (message.key, message.partition)).collect()
}

#[test]
#[ignore = "needs Kafka"]
fn dead_letters_keep_every_byte_and_land_where_java_puts_them() {
    let kafka = Kafka::shared();
    let (from, to, by_java, kept) = (kafka.topic(7), kafka.topic(5), kafka.topic(5), kafka.topic(7));
    let (ottla, letters) = (kafka.ottla(), dead_letters("orders"));
    kafka.produce(&from, letters.iter().cloned().map(|letter| letter.partition(6)));
    let keyless_at_1 = |letter: Message| if letter.key.is_none() { letter.partition(1) } else { letter };
    kafka.produce(&by_java, letters.iter().cloned().map(keyless_at_1));

    let preview = ottla.run(&["copy", &from, &to, "--dry-run"]).exits(0).says("came from orders");
    assert!(preview.text().starts_with("Would copy 20 records"), "{}", preview.text());
    ottla.run(&["copy", &from, &to, "--keep-partition"]).exits(2).says("partition");
    ottla.run(&["copy", &from, &to, "-q", "key = nobody"]).exits(1);
    assert_eq!(ottla.run(&["copy", &from, &to]).exits(0).lines(), [format!("Copied 20 records to {to}.")]);
    assert_eq!(by_key(kafka.consume(&to)), by_key(letters));
    assert_eq!(places(kafka.consume(&to)), places(kafka.consume(&by_java)));

    ottla.run(&["copy", &from, &kept, "--keep-partition"]).exits(0);
    assert_eq!(kafka.consume(&kept), kafka.consume(&from));
}

#[test]
#[ignore = "needs Kafka"]
fn a_topic_copied_onto_itself_ends_and_keeps_each_keys_order() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(3);
    let numbered = |number: i32| Message::new(number.to_string()).key(format!("k{}", number % 50));
    kafka.produce(&topic, (0..30_000).map(numbered));
    let mut twice = by_key(kafka.consume(&topic));
    for records in twice.values_mut() {
        records.extend_from_within(..);
    }
    kafka.ottla().run(&["copy", &topic, &topic]).exits(0).says("twice");
    assert!(by_key(kafka.consume(&topic)) == twice);
}

#[test]
#[ignore = "needs Kafka"]
fn one_time_that_retention_would_delete_stops_all_until_the_user_decides() {
    let kafka = Kafka::shared();
    let from = kafka.topic_with(1, &[("retention.ms", "-1")]);
    let to = kafka.topic_with(1, &[("retention.ms", "3600000")]);
    let (ottla, now) = (kafka.ottla(), ottla::time::now());
    let times = [now - 10, now - 7_200_000, now - 5];
    kafka.produce(&from, times.map(|time| Message::new("v").at(time)));
    ottla.run(&["copy", &from, &to]).exits(2).says("nothing was written").says("--timestamp keep");
    ottla.run(&["copy", &from, &to, "--timestamp", "now", "--from", "1", "--to", "2"]).exits(0);
    ottla.run(&["copy", &from, &to, "--timestamp", "keep"]).exits(0);
    let written: Vec<_> = kafka.consume(&to).iter().map(|message| message.timestamp.unwrap()).collect();
    assert!(written[0] >= now);
    assert_eq!(written[1..], times);
}

#[test]
#[ignore = "needs Kafka"]
fn a_failure_names_exactly_the_records_that_were_written() {
    let kafka = Kafka::shared();
    let (from, to) = (kafka.topic(1), kafka.topic_with(3, &[("max.message.bytes", "20000")]));
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = (0..60_000).map(|_| random.u8(..)).collect();
    let value = |number| if number == 300 { &noise[..] } else { b"small" };
    kafka.produce(&from, (0..600).map(|number| Message::new(value(number)).key(number.to_string())));
    let output = kafka.ottla().run(&["copy", &from, &to, "-o", "json"]).exits(2).says("too large");
    let report = output.json().remove(0);
    let runs = report["source"].as_array().unwrap().iter().filter(|run| run["outcome"] == "written");
    let claimed: BTreeSet<_> = runs
        .flat_map(|run| run["first_offset"].as_i64().unwrap()..=run["last_offset"].as_i64().unwrap())
        .collect();
    let key = |message: Message| String::from_utf8(message.key.unwrap()).unwrap().parse::<i64>().unwrap();
    assert_eq!(claimed, kafka.consume(&to).into_iter().map(key).collect());
    assert!(claimed.len() > 100 && !claimed.contains(&300) && report["written"] == claimed.len());
}

#[test]
#[ignore = "needs Kafka"]
fn a_topic_placed_by_another_hash_needs_a_choice() {
    let kafka = Kafka::shared();
    let (from, to, ottla) = (kafka.topic(2), kafka.topic(6), kafka.ottla());
    let file = ottla.home().join("keyed");
    std::fs::write(&file, (0..60).map(|number| format!("k{number}:v")).collect::<Vec<_>>().join("\n"))
        .unwrap();
    for topic in [&from, &to] {
        kafka.kcat(&["-P", "-t", topic, "-K:", "-l", file.to_str().unwrap()]);
    }
    let before = places(kafka.consume(&to));
    ottla.run(&["copy", &from, &to]).exits(2).says("--partitioner crc32");
    ottla.run(&["copy", &from, &to, "--partitioner", "crc32"]).exits(0);
    assert_eq!((kafka.consume(&to).len(), places(kafka.consume(&to))), (120, before));
}

#[test]
fn a_query_chooses_what_it_does_in_read_under_a_remembered_format() {
    let (cluster, ottla) = crate::terminal::notes(&[b"\x81\xa1n\x07", b"\x81\xa1n\x08"]);
    let folder = tempfile::tempdir().unwrap();
    let clusters = serde_json::json!({cluster.brokers(): {"values": {"notes": "msgpack"}}});
    let stored = serde_json::json!({"version": 1, "content": {"clusters": clusters}});
    std::fs::write(folder.path().join("formats.json"), stored.to_string()).unwrap();
    let ottla = ottla.env("OTTLA_CONFIG_DIR", folder.path().to_str().unwrap());
    assert_eq!(ottla.run(&["read", "notes", "-q", ".n = 7"]).exits(0).lines().len(), 1);
    let preview = ottla.run(&["copy", "notes", "notes", "-q", ".n = 7", "--dry-run"]).exits(0);
    assert!(preview.text().starts_with("Would copy 1 record "), "{}", preview.text());
}
