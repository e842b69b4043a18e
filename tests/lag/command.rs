//! `ottla lag` on groups whose commits the test sets.

use std::collections::BTreeMap;

use serde_json::json;

use super::{fields, fill, lag_of, tool_rows};
use crate::support::{Kafka, Message, Ottla, unique};

const FIGURES: &[&str] = &["verdict", "lag", "time_lag_ms"];

/// A topic of one partition and a name for a group.
fn stage() -> (Kafka, String, String) {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    (kafka, topic, unique("group"))
}

#[test]
#[ignore = "needs Kafka"]
fn lag_and_expired_add_up_to_what_kafkas_tool_says() {
    let kafka = Kafka::shared();
    let (topic, group) = (kafka.topic(5), unique("group"));
    for partition in 0..5 {
        fill(&kafka, &topic, partition, 10);
    }
    kafka.commit(&group, &topic, &[(0, 10), (1, 3), (2, 2), (3, 1000), (4, 10)]);
    kafka.delete_records(&topic, 2, 7);
    let open = kafka.begin(&topic, [Message::new("open").partition(4)]);

    let theirs = tool_rows(&kafka, &group, &topic);
    let ours = lag_of(&kafka, &group);
    open.abort();

    let rows = ours["partitions"].as_array().unwrap();
    let in_their_terms = |row: &serde_json::Value| {
        let number = |name: &str| row[name].as_i64().unwrap();
        vec![number("partition"), number("committed"), number("end"), number("lag") + number("expired")]
    };
    assert_eq!(rows.iter().map(in_their_terms).collect::<Vec<_>>(), theirs);
    let verdicts: Vec<_> = rows.iter().map(|row| row["verdict"].as_str().unwrap()).collect();
    assert_eq!(verdicts, ["caught-up", "stopped", "stopped", "ahead", "blocked"]);
    assert_eq!(fields(&rows[2], &["start", "lag", "expired", "member"]), json!([7, 3, 5, null]));
    assert_eq!(fields(&ours, &["state", "verdict", "lag"]), json!(["empty", "stopped", 11]));
}

#[test]
#[ignore = "needs Kafka"]
fn markers_and_aborted_records_are_not_unread_records() {
    let (kafka, topic, group) = stage();
    kafka.begin(&topic, [Message::new("kept")]).commit();
    kafka.commit(&group, &topic, &[(0, 1)]);
    assert_eq!(fields(&lag_of(&kafka, &group), FIGURES), json!(["caught-up", 1, 0]));
    kafka.begin(&topic, [Message::new("dropped")]).abort();
    assert_eq!(fields(&lag_of(&kafka, &group), FIGURES), json!(["caught-up", 3, 0]));
    let open = kafka.begin(&topic, [Message::new("open")]);
    assert_eq!(fields(&lag_of(&kafka, &group), FIGURES), json!(["blocked", 4, null]));
    open.commit();
    assert_eq!(fields(&lag_of(&kafka, &group), &["verdict", "lag"]), json!(["stopped", 5]));
}

#[test]
#[ignore = "needs Kafka"]
fn time_lag_is_the_age_of_the_first_unread_record() {
    let (kafka, topic, group) = stage();
    let now = ottla::time::now();
    let times = [now - 900_000, now - 600_000, now + 1_800_000];
    kafka.produce(&topic, times.map(|time| Message::new("x").at(time)));
    kafka.commit(&group, &topic, &[(0, 1)]);
    let age = lag_of(&kafka, &group)["time_lag_ms"].as_i64().unwrap();
    assert!((600_000..=ottla::time::now() - times[1]).contains(&age), "{age}");

    let untimed = kafka.ottla().run(&["lag", &group, "--no-time", "-o", "json"]).exits(0).json();
    assert_eq!(fields(&untimed[0], FIGURES), json!(["stopped", 2, null]));
    kafka.commit(&group, &topic, &[(0, 2)]);
    assert_eq!(fields(&lag_of(&kafka, &group), FIGURES), json!(["stopped", 1, 0]), "its clock runs ahead");
}

#[test]
#[ignore = "needs Kafka"]
fn a_commit_beyond_the_end_is_no_healthy_zero() {
    let (kafka, topic, group) = stage();
    fill(&kafka, &topic, 0, 10);
    kafka.commit(&group, &topic, &[(0, 1000)]);
    assert_eq!(fields(&lag_of(&kafka, &group), FIGURES), json!(["ahead", null, null]));
    assert!(kafka.ottla().run(&["lag", &group]).exits(0).text().contains("ahead of log"));
}

#[test]
#[ignore = "needs Kafka"]
fn an_unknown_group_is_an_error_that_hides_no_other_and_creates_nothing() {
    let (kafka, topic, group) = stage();
    fill(&kafka, &topic, 0, 3);
    kafka.commit(&group, &topic, &[(0, 1)]);
    let typo = unique("typo");
    let output = kafka.ottla().run(&["lag", &typo, &group, &group, "-o", "json"]).exits(2).says(&typo).json();
    assert_eq!(output.iter().map(|row| &row["group"]).collect::<Vec<_>>(), [&json!(group)]);
    assert!(!kafka.groups().contains(&typo));
    assert_eq!(kafka.committed(&group), BTreeMap::from([(format!("{topic}-0"), 1)]));
}

#[test]
#[ignore = "needs Kafka"]
fn every_group_is_listed_with_its_name_made_safe() {
    let (kafka, topic, group) = stage();
    kafka.commit(&format!("{group}\x1b[2J"), &topic, &[(0, 0)]);
    let output = kafka.ottla().run(&["lag", "--no-time"]);
    assert!(output.text().contains(&format!("{group}\\x1b[2J")), "{}", output.text());
    assert!(!output.text().contains('\x1b'));
}

#[test]
fn the_demo_has_groups_to_show() {
    let groups = Ottla::demo().run(&["lag", "-o", "json"]).exits(0).json();
    assert!(groups.len() >= 3 && groups.iter().all(|group| group["lag"].is_i64()), "{groups:?}");
    Ottla::demo().run(&["lag", "nobody"]).exits(2).says("no group named nobody");
}
