//! Browsing changes nothing, even with an application's settings and a broker that creates topics on demand.

use std::fs;

use super::pty::Pty;
use crate::support::{Kafka, Message, unique};

#[test]
#[ignore = "needs Kafka"]
fn a_missing_topic_is_not_found_and_a_deleted_one_does_not_come_back() {
    let kafka = Kafka::shared();
    let (missing, doomed, ottla) = (unique("missing"), kafka.topic(1), kafka.ottla());
    let eager = ["-X", "allow.auto.create.topics=true"];
    for command in [&["read", &missing][..], &["topic", "show", &missing]] {
        ottla.run(&[command, &eager].concat()).exits(2).says("not found");
    }
    let open = |topic| Pty::spawn(&ottla, &[["-t", topic], eager].concat());
    open(&missing).shows("Topic not found").keys("p\x13").shows("Not sent").keys("\x03").exits();

    kafka.produce(&doomed, [Message::new("the-value")]);
    let mut pty = open(&doomed);
    pty.shows("the-value").shows("Topics · ").keys("p\x13").shows(&format!("✓ {doomed}-0@1"));
    pty.keys("\x1b").shows("/ search").keys("hd").shows("Last write");
    kafka.delete_topic(&doomed);
    pty.shows("not found").keys("\x03").exits();

    // The controller works in order, so a topic asked for above would be there before this one.
    kafka.topic(1);
    assert!(!kafka.topics().iter().any(|topic| [&missing, &doomed].contains(&topic)));
}

#[test]
#[ignore = "needs Kafka"]
fn browsing_with_an_applications_file_joins_no_group_and_moves_no_offset() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic(1), kafka.ottla());
    let (existing, fresh) = (unique("billing"), unique("fresh"));
    kafka.produce(&topic, ["a", "b", "the-last"].map(Message::new));
    kafka.commit(&existing, &topic, &[(0, 1)]);
    for group in [&existing, &fresh] {
        let settings = format!("group.id={group}\nenable.auto.commit=true\nauto.commit.interval.ms=1\n");
        fs::write(ottla.home().join("app.properties"), settings).unwrap();
        let mut pty = Pty::spawn(&ottla, &["-F", "app.properties", "-t", &topic]);
        pty.shows("the-last").shows("billing-");
        kafka.produce(&topic, [Message::new(format!("for {group}"))]);
        pty.shows(&format!("for {group}")).keys("/last\r").shows("✓ complete").keys("q").exits();
    }
    assert_eq!(kafka.committed(&existing), [(format!("{topic}-0"), 1)].into());
    assert!(!kafka.groups().iter().any(|group| *group == fresh || group.contains("ottla")));
}
