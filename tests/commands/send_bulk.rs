//! `ottla send`: templates, partitioners, several topics, and what a cluster may do to a send.

use std::time::Duration;

use ottla::config::Connection;
use ottla::engine::{Engine, FailureKind};
use ottla::kafka::mock::MockCluster;
use ottla::record::Outgoing;

use super::values;
use crate::support::{Kafka, Ottla};

#[test]
#[ignore = "needs Kafka"]
fn a_template_reaches_each_topic_in_batches_that_it_takes() {
    let kafka = Kafka::shared();
    let topics = [kafka.topic(1), kafka.topic_with(1, &[("max.message.bytes", "1000")])];
    let options = ["--template", "-k", "Key{{seq}}", "-H", "id={{uuid}}", "{{uuid}}", "--count", "2000"];
    let output = kafka.ottla().run(&[&["send", &topics.join(",")], &options[..]].concat());
    output.exits(0).says("Sent 2,000 records").says("0 retries · batches of").says("acknowledged in");
    for (number, record) in kafka.consume(&topics[1]).iter().enumerate() {
        assert_eq!(record.key, Some(format!("Key{number}").into()));
        assert_eq!(record.headers, [("id".into(), record.value.clone())]);
    }
    assert_eq!(values(&kafka, &topics[0]), values(&kafka, &topics[1]));
}

#[test]
#[ignore = "needs Kafka"]
fn keys_land_where_kcat_puts_them_and_its_hash_is_noticed() {
    let (kafka, mut random) = (Kafka::shared(), fastrand::Rng::with_seed(4));
    let keys: Vec<_> = (0..100).map(|_| format!("é{}", random.u64(..))).collect();
    let (ottla, lines) = (kafka.ottla(), keys.join(":v\n") + ":v\n");
    let file = ottla.home().join("keys");
    std::fs::write(&file, &lines).unwrap();
    for (name, kcats) in [("crc32", "partitioner=consistent_random"), ("fnv1a", "partitioner=fnv1a_random")] {
        let topic = kafka.topic(7);
        kafka.kcat(&["-P", "-t", &topic, "-K:", "-X", kcats, "-l", file.to_str().unwrap()]);
        let placed = kafka.consume(&topic);
        let send = ["send", &topic, "--input", "lines", "-K:", "-o", "json", "--partitioner", name];
        for options in [&[][..], &["--dry-run"]] {
            let output = ottla.run_with_input(&[&send, options].concat(), &lines).exits(0);
            assert!(!output.stderr.contains("warning") && output.json().len() == 100, "{}", output.stderr);
            for receipt in output.json() {
                let key = keys[receipt["line"].as_u64().unwrap() as usize - 1].as_bytes();
                let kcats = placed.iter().find(|record| record.key.as_deref() == Some(key)).unwrap();
                assert_eq!(receipt["partition"], kcats.partition.unwrap());
            }
        }
        ottla.run(&["send", &topic, "-k", "k", "v"]).exits(0).says(&format!("--partitioner {name}"));
    }
}

fn mock() -> MockCluster {
    let mock = MockCluster::start(1).unwrap();
    mock.create_topic("t", 1).unwrap();
    mock
}

#[test]
fn a_saved_template_that_is_interrupted_resumes_where_it_stopped() {
    let mock = mock();
    let ottla = Ottla::at(&mock.brokers())
        .env("OTTLA_CONFIG_DIR", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v1"));
    ottla.run(&["send", "t", "--saved", "odrer"]).exits(2).says("there are order");
    let send = ["send", "t", "--saved", "order", "--count", "1000"];
    let sending = ottla.spawn(&[&send[..], &["--rate", "20"]].concat());
    sending.wait_for_stdout("t-0@1");
    let stopped = sending.interrupt().exits(2);
    ottla.run(&[&send[..], &["--skip", super::send_jsonl::skip_of(&stopped.stderr)]].concat()).exits(0);
    let expected = (1..=1000).map(|number| format!("ORD-{number}")).collect::<Vec<_>>();
    assert_eq!(ottla.run(&["read", "t", "--format", "%k\\n"]).exits(0).lines(), expected);
}

#[test]
fn idempotence_gives_way_where_the_cluster_denies_it() {
    let mock = mock();
    mock.deny_idempotence();
    let ottla = Ottla::at(&mock.brokers());
    ottla.run(&["send", "t", "one"]).exits(0);
    ottla.run_with_input(&["send", "t", "--input", "lines"], "two\nthree\n").exits(0);
    ottla.run(&["send", "t", "four", "-X", "enable.idempotence=true"]).exits(2);
    assert_eq!(ottla.run(&["read", "t", "-o", "value"]).exits(0).lines(), ["one", "two", "three"]);
}

#[test]
fn a_send_that_gets_no_answer_may_have_been_written() {
    let mock = mock();
    let mut connection = Connection::new(mock.brokers());
    connection.properties.insert("message.timeout.ms".into(), "2000".into());
    let mut bulk = Engine::new(connection).unwrap().writer().unwrap().bulk("t", |_, _| {}).unwrap();
    bulk.send(&Outgoing::default());
    mock.set_latency(1, Duration::from_secs(30)).unwrap();
    bulk.send(&Outgoing::default());
    let report = bulk.finish();
    assert_eq!((report.sent, report.unconfirmed()), (1, 1), "{report:?}");
    let (why, numbers) = &report.failures[0];
    assert!(why.kind == FailureKind::Unconfirmed && why.message.contains("may have been written"));
    assert_eq!(numbers.to_string(), "1");
}

#[test]
fn a_record_that_is_sent_again_counts_as_a_retry() {
    let mock = mock();
    mock.defer_writes(2);
    Ottla::at(&mock.brokers()).run(&["send", "t", "--template", "v"]).exits(0).says("2 retries");
}

#[test]
fn a_templates_byte_order_mark_is_in_no_record() {
    let (_cluster, ottla) = crate::terminal::notes(&[]);
    std::fs::write(ottla.home().join("template"), "\u{feff}[{{seq}}]").unwrap();
    ottla.run(&["send", "notes", "--template", "--file", "template", "--count", "2"]).exits(0);
    assert_eq!(ottla.run(&["read", "notes", "--format", "%s"]).exits(0).text(), "[0][1]");
}

#[test]
fn a_line_that_does_not_fit_one_topic_reaches_none() {
    let output = Ottla::demo().run_with_input(&["send", "orders,shipments", "--input", "lines"], "plain\n");
    assert_eq!(output.exits(2).says("have a schema").says("Sent 0 records to orders").text(), "");
}
