//! `ottla group` on groups without members.

use std::fs;

use serde_json::{Value, json};

use super::{fields, fill, tool_rows};
use crate::support::{Kafka, Message, Ottla, unique};

/// Two partitions of ten records, a second apart, and a group at 5 on the first.
fn stage() -> (Kafka, Ottla, String, String) {
    let kafka = Kafka::shared();
    let (topic, group) = (kafka.topic_with(2, &[("retention.ms", "-1")]), unique("group"));
    let record = |n: i64| Message::new("x").partition((n / 10) as i32).at(1_700_000_000_000 + n % 10 * 1000);
    kafka.produce(&topic, (0..20).map(record));
    kafka.commit(&group, &topic, &[(0, 5)]);
    let ottla = kafka.ottla();
    (kafka, ottla, topic, group)
}

fn commits(kafka: &Kafka, group: &str) -> Vec<i64> {
    kafka.committed(group).into_values().collect()
}

#[track_caller]
fn first_row(ottla: &Ottla, arguments: &[&str]) -> Value {
    let report = ottla.run(&[&["group", "-o", "json"], arguments].concat()).exits(0).json().remove(0);
    fields(&report["partitions"][0], &["after", "skipped", "reread", "exact", "committed"])
}

#[test]
#[ignore = "needs Kafka"]
fn each_target_is_planned_without_writing() {
    let (kafka, ottla, _, group) = stage();
    for (flag, target, after) in [
        ("--to", "start", 0),
        ("--to", "end", 10),
        ("--to", "7", 7),
        ("--to", "99", 10),
        ("--to", "2023-11-14T22:13:22.500Z", 3),
        ("--to", "-1m", 10),
        ("--by", "-2", 3),
        ("--by", "+1", 6),
        ("--by", "-9223372036854775807", 0),
        ("--by", "9223372036854775807", 10),
    ] {
        let row = first_row(&ottla, &["reset", &group, flag, target, "--dry-run", "--yes"]);
        assert_eq!(row, json!([after, (after - 5).max(0), (5 - after).max(0), true, 5]), "{target}");
    }
    ottla.run(&["group", "reset", &group, "--to", "end"]).exits(2).says("--yes");
    assert_eq!(commits(&kafka, &group), [5]);
    assert_eq!(fs::read_dir(ottla.home()).unwrap().count(), 0);
}

#[test]
#[ignore = "needs Kafka"]
fn undo_steps_back_through_a_deletion_a_skip_and_a_reset() {
    let (kafka, ottla, topic, group) = stage();
    let change = |arguments: &[&str]| ottla.run(&[&["group", "--yes"], arguments].concat());
    let reset = change(&["reset", &group, "--topic", &topic, "--to", "start"]).exits(0);
    assert!(
        reset.text().contains("5 records will be read again, and 1 commit will be set"),
        "{}",
        reset.text()
    );
    change(&["skip", &group, &format!("{topic}-1@2")]).exits(0);
    assert_eq!(tool_rows(&kafka, &group, &topic), [[0, 0, 10, 10], [1, 3, 10, 7]]);
    change(&["skip", &group, &format!("{topic}-1@2")]).exits(2).says("already past");
    change(&["skip", &group, &format!("{topic}-1@10")]).exits(2).says("not in the log");
    change(&["delete", &group]).exits(0);
    assert!(!kafka.groups().contains(&group));

    for restored in [&[0, 3][..], &[0, 0], &[5]] {
        change(&["undo", &group]).exits(0);
        assert_eq!(commits(&kafka, &group), restored);
    }
    change(&["undo", &group]).exits(2).says("no change to group");
}

#[test]
#[ignore = "needs Kafka"]
fn an_undo_that_discards_progress_warns_and_can_be_undone() {
    let (kafka, ottla, topic, group) = stage();
    ottla.run(&["group", "reset", &group, "-p", "0", "--to", "1", "--yes"]).exits(0);
    kafka.commit(&group, &topic, &[(0, 8)]);
    ottla.run(&["group", "undo", &group, "--yes"]).exits(0).says("has moved since");
    assert_eq!(commits(&kafka, &group), [5]);
    ottla.run(&["group", "undo", &group, "--yes"]).exits(0);
    assert_eq!(commits(&kafka, &group), [8]);
}

#[test]
#[ignore = "needs Kafka"]
fn records_are_counted_and_not_offsets() {
    let (kafka, ottla, topic, group) = stage();
    let record = || [Message::new("x").partition(0)];
    kafka.begin(&topic, record()).commit();
    kafka.begin(&topic, record()).abort();
    kafka.delete_records(&topic, 0, 7);
    let to_end = ["reset", &group, "--to", "end", "--dry-run"];
    assert_eq!(first_row(&ottla, &to_end), json!([14, 4, 0, true, 5]));
    fill(&kafka, &topic, 0, 1);
    let open = kafka.begin(&topic, record());
    let row = first_row(&ottla, &to_end);
    open.abort();
    assert_eq!(row, json!([16, 9, 0, false, 5]));
}

#[test]
#[ignore = "needs Kafka"]
fn read_only_and_a_mistyped_group_refuse_every_change() {
    let (kafka, ottla, topic, group) = stage();
    ottla.run(&["group", "reset", &group, "--by", "1", "--yes"]).exits(0).says("no commit to move from");
    let (typo, record) = (unique("typo"), format!("{topic}-0@8"));
    for (verb, rest) in
        [("reset", &["-t", &topic, "--to", "end"][..]), ("skip", &[&*record]), ("undo", &[]), ("delete", &[])]
    {
        ottla
            .run(&[&["group", verb, &group, "--yes", "--read-only"], rest].concat())
            .exits(2)
            .says("read-only");
        ottla.run(&[&["group", verb, &typo, "--yes"], rest].concat()).exits(2).says(&typo);
    }
    assert_eq!(commits(&kafka, &group), [6]);
    assert!(!kafka.groups().contains(&typo));
}
