//! `ottla topics` and `ottla topic create`.

use serde_json::json;

use super::numbered;
use crate::support::{Kafka, unique, wait_until};

#[test]
#[ignore = "needs Kafka"]
fn topics_are_listed_with_the_span_of_their_offsets() {
    let (kafka, stem) = (Kafka::shared(), unique("list"));
    let (full, empty) = (format!("{stem}.a"), format!("{stem}.b"));
    kafka.create_topic(&full, 3, &[("retention.ms", "-1")]);
    kafka.create_topic(&empty, 1, &[]);
    kafka.produce(&full, numbered(0..1500));
    kafka.delete_records(&full, 0, 100);
    let ottla = kafka.ottla();

    let rows = ottla.run(&["topics", &format!("{stem}.*"), "-o", "json"]).exits(0).json();
    let fields = rows.iter().map(|row| json!([row["topic"], row["partitions"], row["records_estimate"]]));
    assert_eq!(fields.collect::<Vec<_>>(), [json!([full, 3, 1400]), json!([empty, 1, 0])]);
    assert_eq!(
        ottla.run(&["topics", &stem[2..]]).exits(0).lines(),
        [
            "TOPIC                PARTITIONS  REPLICAS  RECORDS".to_owned(),
            format!("{full}           3         1   ~1,400"),
            format!("{empty}           1         1        0"),
        ]
    );
    ottla.run(&["topics", &unique("absent")]).exits(1).says("No topic matches");
}

#[test]
#[ignore = "needs Kafka"]
fn internal_topics_are_listed_only_on_request() {
    let kafka = Kafka::shared();
    kafka.commit(&unique("group"), &kafka.topic(1), &[(0, 0)]);
    assert_eq!(kafka.ottla().run(&["topics", "consumer_offsets"]).exits(1).text(), "");
    let listed = kafka.ottla().run(&["topics", "consumer_offsets", "--all", "-o", "json"]).exits(0);
    assert_eq!(listed.json()[0]["internal"], true);
}

#[test]
#[ignore = "needs Kafka"]
fn a_topic_is_created_as_asked_and_only_once() {
    let (kafka, topic) = (Kafka::shared(), unique("create"));
    let ottla = kafka.ottla();
    let create = ["topic", "create", &topic, "--partitions", "3", "--config", "cleanup.policy=compact"];

    assert!(ottla.run(&[&create[..], &["--dry-run"]].concat()).exits(0).text().starts_with("Would create"));
    assert!(!kafka.topics().contains(&topic));
    assert_eq!(ottla.run(&create).exits(0).text(), format!("Created {topic} with 3 partitions.\n"));
    wait_until("Java to list the topic", || kafka.topics().contains(&topic));
    assert_eq!(kafka.partitions(&topic), 3);
    assert_eq!(kafka.overrides(&topic), [("cleanup.policy".into(), "compact".into())].into());
    ottla.run(&create).exits(2).says("exists");
}

#[test]
#[ignore = "needs Kafka"]
fn a_refused_topic_gives_the_brokers_reason() {
    let (kafka, topic) = (Kafka::shared(), unique("refused"));
    let ottla = kafka.ottla();
    ottla.run(&["topic", "create", &topic, "--replicas", "7"]).exits(2).says("replication factor");
    ottla.run(&["topic", "create", &topic, "--config", "no.such=1"]).exits(2).says("no.such");
    assert!(!kafka.topics().contains(&topic));
}
