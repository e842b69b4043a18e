//! A real cluster, set up and inspected through Kafka's Java client and kcat.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Message, Ottla, java, stdout_of, unique};

/// Topic or client settings, by Java's names.
type Settings<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub struct Kafka {
    pub brokers: String,
}

impl Kafka {
    /// The broker that all tests share. Keep to topics and groups with [`unique`] names there.
    pub fn shared() -> Self {
        Self::at(&std::env::var("OTTLA_TEST_BROKERS").expect("this test needs Kafka: run scripts/test"))
    }

    pub(super) fn at(brokers: &str) -> Self {
        Self { brokers: brokers.to_owned() }
    }

    /// The binary, aimed at this cluster.
    pub fn ottla(&self) -> Ottla {
        Ottla::at(&self.brokers)
    }

    pub fn kcat(&self, arguments: &[&str]) -> String {
        stdout_of(Command::new("kcat").args(["-F", "/dev/null", "-q", "-b", &self.brokers]).args(arguments))
    }

    /// Creates a topic that is ready for writing, and returns its unique name.
    pub fn topic(&self, partitions: i32) -> String {
        self.topic_with(partitions, &[])
    }

    pub fn topic_with(&self, partitions: i32, settings: Settings) -> String {
        let topic = unique("test");
        self.create_topic(&topic, partitions, settings);
        topic
    }

    pub fn create_topic(&self, topic: &str, partitions: i32, settings: Settings) {
        self.call::<()>(
            "create_topic",
            json!({"topic": topic, "partitions": partitions, "settings": settings}),
        );
    }

    /// As [`Self::topic`], with each partition's brokers, the leader first.
    pub fn topic_on(&self, replicas: &[&[i32]]) -> String {
        let topic = unique("test");
        self.call::<()>(
            "create_topic",
            json!({"topic": topic, "partitions": replicas.len(), "replicas": replicas}),
        );
        topic
    }

    /// Hands each partition back to its first replica, where that is in sync.
    pub(super) fn prefer_leaders(&self) {
        self.call::<usize>("prefer_leaders", json!({}));
    }

    pub fn grow_topic(&self, topic: &str, partitions: i32) {
        self.call::<()>("grow_topic", json!({"topic": topic, "partitions": partitions}));
    }

    pub fn delete_topic(&self, topic: &str) {
        self.call::<()>("delete_topic", json!({"topic": topic}));
    }

    pub fn topics(&self) -> BTreeSet<String> {
        self.call("topics", json!({}))
    }

    pub fn partitions(&self, topic: &str) -> i32 {
        self.call("partitions", json!({"topic": topic}))
    }

    pub fn configure(&self, topic: &str, settings: Settings) {
        self.call::<()>("configure", json!({"topic": topic, "settings": settings}));
    }

    /// The settings that a topic does not take from the broker.
    pub fn overrides(&self, topic: &str) -> BTreeMap<String, String> {
        self.call("overrides", json!({"topic": topic}))
    }

    /// Returns the partition and offset of each message.
    pub fn produce(&self, topic: &str, messages: impl IntoIterator<Item = Message>) -> Vec<(i32, i64)> {
        self.produce_with(topic, &[], messages)
    }

    /// Takes producer settings, such as `compression.type` and `batch.size`.
    pub fn produce_with(
        &self,
        topic: &str,
        settings: Settings,
        messages: impl IntoIterator<Item = Message>,
    ) -> Vec<(i32, i64)> {
        self.call("produce", json!({"topic": topic, "settings": settings, "messages": rows(messages)}))
    }

    /// Writes messages in a transaction, which stays open until it is committed or aborted.
    pub fn begin(&self, topic: &str, messages: impl IntoIterator<Item = Message>) -> Transaction {
        let id = self.call("begin", json!({"topic": topic, "messages": rows(messages)}));
        Transaction { kafka: self.clone(), id }
    }

    /// Every committed record, by partition and then offset.
    pub fn consume(&self, topic: &str) -> Vec<Message> {
        self.consume_with(topic, &[])
    }

    /// Takes consumer settings, such as `isolation.level`.
    pub fn consume_with(&self, topic: &str, settings: Settings) -> Vec<Message> {
        let rows: Vec<Value> = self.call("consume", json!({"topic": topic, "settings": settings}));
        rows.iter().map(Message::from_json).collect()
    }

    pub fn delete_records(&self, topic: &str, partition: i32, before: i64) {
        self.call::<()>("delete_records", json!({"topic": topic, "partition": partition, "before": before}));
    }

    /// Commits an offset for each partition, on behalf of a group with no members.
    pub fn commit(&self, group: &str, topic: &str, offsets: &[(i32, i64)]) {
        self.call::<()>("commit", json!({"group": group, "topic": topic, "offsets": offsets}));
    }

    /// A group's commits, by names such as `orders-1`.
    pub fn committed(&self, group: &str) -> BTreeMap<String, i64> {
        self.call("committed", json!({"group": group}))
    }

    /// The broker that serves a group, which must have commits.
    pub fn coordinator(&self, group: &str) -> i32 {
        self.call("coordinator", json!({"group": group}))
    }

    pub fn groups(&self) -> BTreeSet<String> {
        self.call("groups", json!({}))
    }

    /// Lets `user` do `operations` (`READ`, `DESCRIBE`…) to a `TOPIC` or `GROUP` of the secure broker.
    pub fn allow(&self, user: &str, operations: &[&str], resource: &str, name: &str) {
        self.call::<()>(
            "allow",
            json!({"user": user, "operations": operations, "resource": resource, "name": name}),
        );
    }

    fn call<T: DeserializeOwned>(&self, name: &str, mut request: Value) -> T {
        request["call"] = name.into();
        request["brokers"] = self.brokers.as_str().into();
        serde_json::from_value(java::call(request)).unwrap()
    }
}

fn rows(messages: impl IntoIterator<Item = Message>) -> Vec<Value> {
    messages.into_iter().map(|message| message.to_json()).collect()
}

/// Both ways of ending it return once its markers are in the log.
pub struct Transaction {
    kafka: Kafka,
    id: String,
}

impl Transaction {
    pub fn commit(self) {
        self.kafka.call::<()>("end", json!({"transaction": self.id, "commit": true}));
    }

    pub fn abort(self) {
        self.kafka.call::<()>("end", json!({"transaction": self.id, "commit": false}));
    }
}
