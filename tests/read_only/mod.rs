//! Read-only holds for every write, those added later included: a new command, action or call to
//! the cluster fails a test here until it is classified.

mod actions;
mod commands;
mod gate;

use std::collections::BTreeMap;

use crate::support::{Kafka, Message, unique};

/// A topic with three records, and a group that has read one of them.
struct Scene {
    kafka: Kafka,
    topic: String,
    group: String,
    /// The name of a topic that does not exist.
    new: String,
}

impl Scene {
    fn new() -> Self {
        let kafka = Kafka::shared();
        let (topic, group) = (kafka.topic(1), unique("group"));
        kafka.produce(&topic, ["a", "second", "c"].map(Message::new));
        kafka.commit(&group, &topic, &[(0, 1)]);
        Self { kafka, topic, group, new: unique("new") }
    }

    #[track_caller]
    fn assert_unchanged(&self) {
        let Self { kafka, topic, group, new } = self;
        assert_eq!((kafka.consume(topic).len(), kafka.partitions(topic)), (3, 1));
        assert_eq!(kafka.overrides(topic), BTreeMap::new());
        assert_eq!(kafka.committed(group), [(format!("{topic}-0"), 1)].into());
        assert!(!kafka.topics().contains(new));
    }
}
