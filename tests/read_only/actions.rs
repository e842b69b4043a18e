//! Every action in the explorer's key table.

use std::collections::BTreeSet;

use ottla::tui::keys::SECTIONS;

use super::Scene;
use crate::terminal::pty::Pty;

/// The actions that never start a change to a cluster.
const HARMLESS: &str = "Move Enter Back Next Previous Left Right Find Toggle Zoom ShowTab Palette Help Quit \
    QuitNow ShowInternal Search SearchAsText NameQuery PickQuery Jump Follow ChoosePartitions SwitchIsolation \
    Reload CopyValue CopyKey Save Export SameKey Trace Around Filter Column RemoveColumn FoldAll Hex NextHit \
    PreviousHit OlderRecord NewerRecord MarkTopic Compose Tombstone SwitchCluster AddCluster SaveCluster \
    TestCluster OpenDemo Diagnose CopyDecoded ChooseFormat ShowSchema ChooseSubject Skeleton OlderVersion \
    NewerVersion Latest Diff CopySchema Insights CountBy \
    EditRecord SendOptions OpenEditor FormatJson ValueFromFile PastSends NewDraft SaveTemplate PickTemplate \
    SwitchZone SwitchMouse TakeHash StopSending SortTopics PinTopic DescribeTopic";

/// Keys to press, each with what the screen then shows.
type Script = &'static [(&'static str, &'static str)];

const GROUP_PAGE: Script = &[("2/GROUP\r", "Partition"), ("\r", "Rates")];
const NO_CHANGE: &str = "read-only, so no group can be changed";
const NO_TOPIC_CHANGE: &str = "read-only, so no topic can be changed";
const TOPIC_PAGE: Script = &[("hd", "Last write")];

/// The others: the way from the scene's topic to the action, and its refusal.
const WRITING: &[(&str, &[Script])] = &[
    ("CreateTopic", &[TOPIC_PAGE, &[("n", NO_TOPIC_CHANGE)]]),
    ("CreateLike", &[TOPIC_PAGE, &[("N", NO_TOPIC_CHANGE)]]),
    ("EditSetting", &[TOPIC_PAGE, &[("e", NO_TOPIC_CHANGE)]]),
    ("UnsetSetting", &[TOPIC_PAGE, &[("u", NO_TOPIC_CHANGE)]]),
    ("GrowTopic", &[TOPIC_PAGE, &[("+", NO_TOPIC_CHANGE)]]),
    ("TruncateTopic", &[TOPIC_PAGE, &[("X", NO_TOPIC_CHANGE)]]),
    ("DeleteTopic", &[TOPIC_PAGE, &[("D", NO_TOPIC_CHANGE)]]),
    ("Send", &[&[("p", "Read-only"), ("value\x13", "nothing was written")]]),
    ("Replay", &[&[("R", "read-only, so nothing can be replayed")]]),
    ("Reset", &[GROUP_PAGE, &[("r", NO_CHANGE)]]),
    ("Undo", &[GROUP_PAGE, &[("u", NO_CHANGE)]]),
    ("DeleteGroup", &[GROUP_PAGE, &[("D", NO_CHANGE)]]),
    ("Skip", &[GROUP_PAGE, &[("\r", "1  next"), ("S", NO_CHANGE)]]),
];

#[test]
fn every_action_is_classified() {
    let bindings = SECTIONS.iter().flat_map(|section| &section.bindings);
    let names = bindings.map(|binding| format!("{:?}", binding.action).split('(').next().unwrap().to_owned());
    let classified = HARMLESS.split_whitespace().chain(WRITING.iter().map(|(name, _)| *name));
    assert_eq!(
        names.collect::<BTreeSet<_>>(),
        classified.map(ToString::to_string).collect(),
        "list each action in HARMLESS or WRITING"
    );
}

#[test]
#[ignore = "needs Kafka"]
fn every_writing_action_is_refused() {
    let scene = Scene::new();
    let ottla = scene.kafka.ottla();
    for (_, scripts) in WRITING {
        let mut pty = Pty::spawn(&ottla, &["--read-only", "-t", &scene.topic]);
        pty.shows("second");
        for (keys, shown) in scripts.iter().copied().flatten() {
            pty.keys(&keys.replace("GROUP", &scene.group)).shows(shown);
        }
        pty.keys("y\x03").exits();
    }
    scene.assert_unchanged();
}
