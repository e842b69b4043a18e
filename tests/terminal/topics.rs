//! Managing topics from the explorer.

use super::pty::Pty;
use crate::support::{Kafka, Message, Ottla, unique};

#[test]
fn the_demo_keeps_a_pin_and_says_what_it_lacks() {
    let ottla = Ottla::demo();
    let mut pty = Pty::spawn(&ottla, &[]);
    pty.shows("orders").keys("/orders\r").shows("live").keys("h*").shows("★ orders");
    pty.keys("slast\r").shows("↓ last write").shows("<1m");
    pty.keys("d").shows("In sync").shows("does not show its settings");
    pty.keys("+99\r").shows("does not offer adding partitions");
    pty.keys("\r3").shows("None is offline").keys("q").exits();
    Pty::spawn(&ottla, &[]).shows("★ orders");
}

#[test]
#[ignore = "needs Kafka"]
fn a_topic_is_created_changed_grown_truncated_and_deleted() {
    let kafka = Kafka::shared();
    let (topic, group, ottla) = (unique("managed"), unique("group"), kafka.ottla());
    let overrides = |expected: &[(&str, &str)]| {
        let expected = expected.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        assert_eq!(kafka.overrides(&topic), expected.collect());
    };
    let mut pty = Pty::spawn(&ottla, &[]);
    pty.shows("Topics ·").keys(&format!("n{topic}\r2 retention.ms=soon\r")).shows("retention.ms takes");
    pty.keys("2 retention.ms=2d segment.ms=1h\r").shows("Apply?").keys("y").shows("✓ Created");
    assert_eq!(kafka.partitions(&topic), 2);
    kafka.produce(&topic, ["a", "b", "c"].map(|value| Message::new(value).partition(1)));
    kafka.commit(&group, &topic, &[(1, 1)]);

    pty.keys("\rd").shows("~3 records").shows("2 overrides");
    pty.keys("/retention.ms\re3d\r").shows("259200000 (3d)").keys("y").shows("✓ Changed");
    overrides(&[("retention.ms", "259200000"), ("segment.ms", "3600000")]);
    pty.keys("\r/\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7fsegment.ms\ru").shows("Apply?");
    pty.keys("y").shows("✓ Changed");
    overrides(&[("retention.ms", "259200000")]);

    pty.keys("\r+4\r").shows("Keys will move").keys("y").shows("now has 4 partitions");
    assert_eq!(kafka.partitions(&topic), 4);

    pty.keys("\rX1@2\r")
        .shows("up to 2 records")
        .shows(&group)
        .keys(&format!("{topic}\r"))
        .shows("✓ Deleted up to 2");
    assert_eq!(kafka.consume(&topic).len(), 1);

    pty.keys("\rD")
        .shows("To go on, type")
        .keys(&format!("y\r\x7f\x1b[200~{topic}\r\x1b[201~"))
        .shows("Enter accept");
    assert!(kafka.topics().contains(&topic));
    pty.keys("\r").shows("✓ Deleted");
    assert!(!kafka.topics().contains(&topic));
    pty.keys("\r3")
        .shows("controller")
        .shows("Overrides")
        .keys("/process.roles")
        .shows("broker,")
        .keys("\x03")
        .exits();
}
