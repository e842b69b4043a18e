//! `ottla topic …` and `ottla brokers`, checked against Java's admin client.

use std::collections::BTreeMap;

use ottla::config::Connection;
use ottla::engine::admin::TopicChange;
use ottla::engine::{Cancel, Engine};
use ottla::time::Point;
use serde_json::{Value, json};

use super::values;
use crate::support::{Kafka, Message, Ottla, Output, unique, wait_until};

fn run(ottla: &Ottla, line: &str) -> Output {
    ottla.run(&line.split(' ').collect::<Vec<_>>())
}

fn settings(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
}

/// One partition with `a`, `b` and `c`, and a group that reads it.
fn scene() -> (Kafka, String, String) {
    let kafka = Kafka::shared();
    let (topic, group) = (kafka.topic(1), unique("readers"));
    kafka.produce(&topic, ["a", "b", "c"].map(Message::new));
    kafka.commit(&group, &topic, &[(0, 1)]);
    (kafka, topic, group)
}

#[test]
#[ignore = "needs Kafka"]
fn one_setting_changes_and_the_other_overrides_survive() {
    let kafka = Kafka::shared();
    let kept = [("cleanup.policy", "compact"), ("segment.jitter.ms", "17")];
    let (topic, ottla) =
        (kafka.topic_with(1, &[kept[0], kept[1], ("retention.ms", "604800000")]), kafka.ottla());
    let raised = run(&ottla, &format!("topic set {topic} retention.ms=30d segment.bytes=1GiB")).exits(0);
    let is_diff = |row: &&str| row.contains("604800000 (7d)") && row.contains("2592000000 (30d)");
    assert!(raised.lines().iter().any(is_diff) && !raised.text().contains("jitter"), "{}", raised.text());
    let mut all = settings(&kept);
    all.extend(settings(&[("retention.ms", "2592000000"), ("segment.bytes", "1073741824")]));
    assert_eq!(kafka.overrides(&topic), all);

    run(&ottla, &format!("topic set {topic} retention.ms=1d")).exits(2).says("--yes");
    run(&ottla, &format!("topic set {topic} --unset cleanup.policy")).exits(2).says("--yes");
    run(&ottla, &format!("topic set {topic} cleanup.policy=delete")).exits(2).says("--yes");
    run(&ottla, &format!("topic set {topic} no.such=1 segment.jitter.ms=3")).exits(2).says("no.such");
    assert_eq!(kafka.overrides(&topic), all);

    let copy = unique("copy");
    run(&ottla, &format!("topic create {copy} --like {topic} -p 2")).exits(0);
    assert_eq!((kafka.partitions(&copy), kafka.overrides(&copy)), (2, all));
    run(&ottla, &format!("topic set {topic} --unset retention.ms --unset segment.bytes --yes")).exits(0);
    assert_eq!(kafka.overrides(&topic), settings(&kept));
    run(&ottla, &format!("topic truncate {topic} --all --yes")).exits(2).says("compact");
}

#[test]
#[ignore = "needs Kafka"]
fn a_dry_run_or_an_unconfirmed_change_changes_nothing() {
    let (kafka, topic, group) = scene();
    let ottla = kafka.ottla();
    for change in ["set TOPIC retention.ms=1", "grow TOPIC --to 4", "truncate TOPIC --all", "delete TOPIC"] {
        let line = format!("topic {}", change.replace("TOPIC", &topic));
        let plan = run(&ottla, &format!("{line} --dry-run --yes -o json")).exits(0).json().remove(0);
        assert_eq!((&plan["applied"], &plan["groups"]), (&json!(false), &json!([group])));
        run(&ottla, &line).exits(2).says("nothing was changed").says(&group);
    }
    assert_eq!((kafka.partitions(&topic), kafka.overrides(&topic)), (1, BTreeMap::new()));
    assert_eq!(values(&kafka, &topic), ["a", "b", "c"]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_topic_is_truncated_grown_shown_and_deleted() {
    let (kafka, topic, group) = scene();
    let ottla = kafka.ottla();
    let old = run(&ottla, &format!("topic truncate {topic} --before -1h")).exits(0);
    assert_eq!(old.text(), "Nothing to change.\n");
    run(&ottla, &format!("topic grow {topic} --to 2 --yes")).exits(0).says("Keys will move");
    assert_eq!(kafka.partitions(&topic), 2);
    run(&ottla, &format!("topic grow {topic} --to 1 --yes")).exits(2).says("cannot remove");
    run(&ottla, &format!("topic truncate {topic} --all -p 1 --yes")).exits(0);
    run(&ottla, &format!("topic truncate {topic} --before 2 -p 0 --yes")).exits(0).says(&group);
    assert_eq!(values(&kafka, &topic), ["c"]);

    let shown = run(&ottla, &format!("topic show {topic} -o json")).exits(0).json().remove(0);
    let rows = &shown["partitions"];
    assert_eq!((&rows[0]["start"], &rows[0]["end"]), (&json!(2), &json!(3)));
    let stamp = kafka.kcat(&["-C", "-t", &topic, "-p", "0", "-e", "-q", "-f", "%T"]);
    assert_eq!((rows[0]["last_write"].to_string(), &rows[1]["last_write"]), (stamp, &Value::Null));

    run(&ottla, &format!("topic truncate {topic} --before now --yes")).exits(0);
    assert!(kafka.consume(&topic).is_empty());
    run(&ottla, &format!("topic delete {topic} --yes")).exits(0);
    run(&ottla, &format!("topic show {topic}")).exits(2).says("not found");
    assert!(!kafka.topics().contains(&topic));
}

#[test]
#[ignore = "needs Kafka"]
fn a_plan_touches_only_what_it_showed() {
    let (kafka, topic, _) = scene();
    let engine = Engine::new(Connection::new(kafka.brokers.clone())).unwrap();
    let writer = engine.writer().unwrap();
    let plan = |change| engine.plan_topic(&topic, &change, &Cancel::default()).unwrap();

    let truncate = plan(TopicChange::Truncate { partitions: None, before: Point::End });
    kafka.produce(&topic, [Message::new("later")]);
    assert_eq!(writer.apply_topic(&truncate).unwrap().failures, []);
    assert_eq!(values(&kafka, &topic), ["later"]);

    let limit = plan(TopicChange::Configure(vec![("retention.ms".into(), Some("30d".into()))]));
    run(&kafka.ottla(), &format!("topic set {topic} retention.ms=90d --yes")).exits(0);
    assert!(writer.apply_topic(&limit).unwrap_err().message.contains("since the preview"));
    assert_eq!(kafka.overrides(&topic), settings(&[("retention.ms", "7776000000")]));

    let delete = plan(TopicChange::Delete);
    kafka.delete_topic(&topic);
    wait_until("the topic to go", || !kafka.topics().contains(&topic));
    kafka.create_topic(&topic, 1, &[]);
    assert!(writer.apply_topic(&delete).unwrap_err().message.contains("created again"));
    assert!(kafka.topics().contains(&topic));
}

#[test]
#[ignore = "needs Kafka"]
fn brokers_are_listed_and_their_secrets_are_not() {
    let kafka = Kafka::shared();
    let cluster = run(&kafka.ottla(), "brokers -o json").exits(0).json().remove(0);
    let reference: Value = serde_json::from_str(&kafka.kcat(&["-L", "-J"])).unwrap();
    let (broker, expected) = (&cluster["brokers"][0], &reference["brokers"][0]);
    assert_eq!((&broker["id"], &broker["address"]), (&expected["id"], &expected["name"]));
    assert_eq!(cluster["controller"], reference["controllerid"]);
    let all = run(&kafka.ottla(), &format!("brokers {} -o json", broker["id"])).exits(0).json();
    let secret = all.iter().find(|setting| setting["name"] == "ssl.keystore.password").unwrap();
    assert_eq!((&secret["sensitive"], &secret["value"]), (&json!(true), &Value::Null));
}

#[test]
fn the_demo_says_what_it_lacks() {
    let ottla = Ottla::demo();
    assert!(run(&ottla, "brokers").exits(0).text().contains("0 offline"));
    run(&ottla, "topic show orders").exits(0).says("does not show its settings");
    for line in [
        "brokers 1",
        "topic create new",
        "topic set orders retention.ms=1d --yes",
        "topic grow orders --to 99 --yes",
        "topic truncate orders --all --yes",
        "topic delete orders --yes",
    ] {
        run(&ottla, line).exits(2).says("this cluster does not");
    }
}
