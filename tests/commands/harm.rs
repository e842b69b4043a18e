//! Looking changes nothing, and nothing is written unasked. The broker creates topics on demand.

use super::{numbered, values};
use crate::support::{Kafka, Message, unique};

#[test]
#[ignore = "needs Kafka"]
fn a_mistyped_topic_is_never_created() {
    let (kafka, topic) = (Kafka::shared(), unique("mistyped"));
    let commands: [&[&str]; 6] = [
        &["read", &topic],
        &["read", &topic, "--last", "1"],
        &["read", &topic, "--count"],
        &["read", &topic, "--follow"],
        &["send", &topic, "value"],
        &["send", &topic, "--input", "lines"],
    ];
    for command in commands {
        let arguments = [command, &["-X", "allow.auto.create.topics=true"]].concat();
        assert_eq!(kafka.ottla().run_with_input(&arguments, "line\n").exits(2).says(&topic).text(), "");
    }
    // The controller works in order, so a topic asked for above would be there before this one.
    kafka.topic(1);
    assert!(!kafka.topics().contains(&topic));
}

#[test]
#[ignore = "needs Kafka"]
fn reading_joins_no_group_and_moves_no_offset_whatever_the_settings() {
    let kafka = Kafka::shared();
    let (topic, existing, fresh) = (kafka.topic(3), unique("billing"), unique("fresh"));
    kafka.produce(&topic, numbered(0..20));
    kafka.commit(&existing, &topic, &[(0, 2)]);
    let ottla = kafka.ottla();
    for group in [&existing, &fresh] {
        let id = format!("group.id={group}");
        let read =
            ["read", &topic, "-X", &id, "-X", "enable.auto.commit=true", "-X", "auto.commit.interval.ms=1"];
        assert!(ottla.run(&read).exits(0).lines().len() >= 20);
        let following = ottla.spawn(&[&read[..], &["--follow"]].concat());
        kafka.produce(&topic, [Message::new(group)]);
        following.wait_for_stdout(group);
        following.interrupt().exits(0);
    }
    assert_eq!(kafka.committed(&existing), [(format!("{topic}-0"), 2)].into());
    assert!(!kafka.groups().iter().any(|group| *group == fresh || group.contains("ottla")));
}

#[test]
#[ignore = "needs Kafka"]
fn read_only_refuses_every_writing_command_and_a_dry_run_writes_nothing() {
    let kafka = Kafka::shared();
    let (topic, new) = (kafka.topic(1), unique("new"));
    let commands: [&[&str]; 6] = [
        &["send", &topic, "value"],
        &["send", &topic, "-k", "key", "--tombstone"],
        &["send", &topic, "--input", "lines"],
        &["send", &new, "--create", "value"],
        &["send", &new, "--create", "--input", "lines"],
        &["topic", "create", &new],
    ];
    let ottla = kafka.ottla();
    for command in commands {
        ottla.run_with_input(&[&["--read-only"], command].concat(), "line\n").exits(2).says("read-only");
        for options in [&["--dry-run"][..], &["--dry-run", "--read-only"]] {
            let rehearsal = ottla.run_with_input(&[command, options].concat(), "line\n").exits(0);
            assert!(rehearsal.text().starts_with("Would "), "{command:?} {options:?}");
        }
    }
    assert_eq!(values(&kafka, &topic), [""; 0]);
    assert!(!kafka.topics().contains(&new));
    ottla.run(&["--read-only", "read", &topic]).exits(0);
}
