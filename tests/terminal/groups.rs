//! From a late group to its stuck record, and past it.

use std::collections::BTreeMap;

use super::pty::Pty;
use crate::lag::consumers::Consumer;
use crate::support::{Kafka, Message, Ottla, unique};

/// The explorer on the page of `group`.
fn page_of(ottla: &Ottla, group: &str) -> Pty {
    let mut pty = Pty::spawn(ottla, &[]);
    pty.shows("Topics").keys(&format!("2/{group}\r")).shows("Partition").keys("\r").shows("Rates");
    pty
}

#[test]
fn the_demos_stuck_group_catches_up_after_a_skip() {
    let ottla = Ottla::demo();
    let mut pty = page_of(&ottla, "shipping");
    pty.keys("\r").shows("next").keys("S").shows("shipping will never see 1 record.");
    pty.keys("y").shows("Read back").keys("\r").shows("Lag · 0 ");
}

#[test]
#[ignore = "needs Kafka"]
fn a_live_group_is_skipped_once_it_is_empty_and_undone_after_a_restart() {
    let kafka = Kafka::shared();
    let (topic, group, ottla) = (kafka.topic(2), unique("group"), kafka.ottla());
    kafka.produce(&topic, ["a", "b", "c", "poison", "d"].map(|value| Message::new(value).partition(1)));
    kafka.commit(&group, &topic, &[(0, 0), (1, 1)]);
    let at = |offset| BTreeMap::from([(format!("{topic}-0"), 0), (format!("{topic}-1"), offset)]);
    let consumer = Consumer::start(&kafka, &topic, &group, 0, "classic");

    let mut pty = page_of(&ottla, &group);
    pty.shows("2 partitions  ").keys("\r").shows("1  next").shows("poison").keys("jjS");
    pty.shows("skips 3 records").shows("1 live member").keys("y").shows("Waiting for");
    assert_eq!(kafka.committed(&group), at(1));
    drop(consumer);
    pty.shows("✓ Applied").keys("\r").shows("Rebalances").shows(" left").keys("q").exits();
    assert_eq!(kafka.committed(&group), at(4));

    let mut pty = page_of(&ottla, &group);
    pty.keys("u").shows("reads 3 records again").keys("y").shows("✓ Applied");
    assert_eq!(kafka.committed(&group), at(1));
    pty.keys("\rD").shows("will be deleted").keys("y").shows("✓ Applied");
    assert!(!kafka.groups().contains(&group));
    pty.keys("\ru").shows("deleted").keys("\r").shows("first commit").keys("y").shows("✓ Applied");
    assert_eq!(kafka.committed(&group), at(1));
}

#[test]
#[ignore = "needs Kafka"]
fn a_reset_moves_only_the_marked_partitions_and_retention_is_foreseen() {
    let kafka = Kafka::shared();
    let (topic, other) = (kafka.topic_with(2, &[("retention.ms", "7200000")]), kafka.topic(2));
    let (group, ottla) = (unique("group"), kafka.ottla());
    for topic in [&topic, &other] {
        let half_an_hour_ago = ottla::time::now() - 1_800_000;
        kafka.produce(topic, (0..10).map(|at| Message::new("order").partition(at % 2).at(half_an_hour_ago)));
        kafka.commit(&group, topic, &[(0, 0), (1, 0)]);
    }
    let mut pty = page_of(&ottla, &group);
    pty.shows("Retention may remove unread records in ~1h");
    pty.keys("g G r+2\r").shows("4 records will be skipped").keys("y").shows("✓ Applied");
    assert_eq!(kafka.committed(&group).into_values().collect::<Vec<_>>(), [2, 0, 0, 2]);
}
