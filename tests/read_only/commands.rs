//! Every command that `--help` lists.

use std::collections::BTreeSet;

use super::Scene;
use crate::support::Ottla;

/// The commands that never change a cluster.
const HARMLESS: &[&str] = &[
    "topics",
    "topic show",
    "brokers",
    "read",
    "latest",
    "stats",
    "lag",
    "doctor",
    "schema list",
    "schema show",
    "cluster add",
    "cluster list",
    "cluster remove",
    "cluster show",
    "cluster use",
    "completions",
    "man",
];

/// The others, each with arguments that would change the scene.
const WRITING: &[(&str, &str)] = &[
    ("send", "TOPIC value"),
    ("send", "TOPIC -k key --tombstone"),
    ("send", "TOPIC --input lines"),
    ("send", "NEW --create value"),
    ("consume", "TOPIC --group GROUP -n 1"),
    ("copy", "TOPIC TOPIC"),
    ("topic create", "NEW"),
    ("topic create", "NEW --like TOPIC"),
    ("topic set", "TOPIC retention.ms=1d"),
    ("topic grow", "TOPIC --to 2"),
    ("topic truncate", "TOPIC --all"),
    ("topic delete", "TOPIC"),
    ("group reset", "GROUP --to end"),
    ("group skip", "GROUP TOPIC-0@1"),
    ("group undo", "GROUP"),
    ("group delete", "GROUP"),
];

/// The commands under `path` that have none under them.
fn leaves(ottla: &Ottla, path: &[&str]) -> Vec<String> {
    let help = ottla.run(&[path, &["--help"]].concat()).exits(0);
    let rows = help.text().lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<_> = (rows.take_while(|row| !row.is_empty()))
        .filter_map(|row| row.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !matches!(*name, "" | "help"))
        .collect();
    if names.is_empty() {
        return vec![path.join(" ")];
    }
    names.into_iter().flat_map(|name| leaves(ottla, &[path, &[name]].concat())).collect()
}

#[test]
fn every_command_is_classified() {
    let classified = HARMLESS.iter().chain(WRITING.iter().map(|(command, _)| command));
    assert_eq!(
        BTreeSet::from_iter(leaves(&Ottla::demo(), &[])),
        classified.map(ToString::to_string).collect(),
        "list each command in HARMLESS or WRITING"
    );
}

#[test]
#[ignore = "needs Kafka"]
fn every_writing_command_is_refused() {
    let scene = Scene::new();
    let (Scene { topic, group, new, .. }, ottla) = (&scene, scene.kafka.ottla());
    // So that there is something to undo.
    scene.kafka.commit(group, topic, &[(0, 0)]);
    ottla.run(&["group", "reset", group, "--to", "1", "--yes"]).exits(0);
    for (command, arguments) in WRITING {
        let arguments = arguments.replace("TOPIC", topic).replace("GROUP", group).replace("NEW", new);
        let line = format!("--read-only --yes {command} {arguments}");
        ottla.run_with_input(&line.split(' ').collect::<Vec<_>>(), "line\n").exits(2).says("read-only");
    }
    scene.assert_unchanged();
}
