//! The topics and groups that the rows work on. Each is made when it is first needed.

use crate::bench::Bench;

/// A topic of seeded records.
#[derive(Clone, Copy)]
pub struct Data {
    pub partitions: u32,
    pub records: u64,
    pub codec: &'static str,
    pub batch_bytes: u32,
    /// Cuts or pads every value to this size.
    pub value_bytes: Option<u32>,
}

/// A new, empty topic of 6 partitions, deleted when dropped.
pub struct ScratchTopic<'a> {
    bench: &'a Bench,
    pub name: String,
}

impl Drop for ScratchTopic<'_> {
    fn drop(&mut self) {
        self.bench.shell(&format!("ottla topic delete {} --yes 2>&1", self.name));
    }
}

impl Bench {
    /// The usual data.
    pub fn orders(&self, codec: &'static str) -> Data {
        Data { partitions: 6, records: 5_000_000 * self.scale, codec, batch_bytes: 16_384, value_bytes: None }
    }

    /// The orders that are sent, copied and consumed.
    pub fn batch(&self) -> Data {
        Data { records: 1_000_000 * self.scale, ..self.orders("lz4") }
    }

    /// How many groups, and how many empty topics, the cluster has.
    pub fn crowd(&self) -> u64 {
        500 * self.scale
    }

    /// Makes the crowd, which every row must share the cluster with.
    pub fn populate(&self) {
        let (data, crowd) = (self.orders("lz4"), self.crowd());
        let (topic, prefix) = (self.topic(data), self.group_prefix());
        if !self
            .shell(&format!("ottla lag --no-time {prefix}-{} 2>/dev/null || true", crowd - 1))
            .contains(&topic)
        {
            // The partitions are nearly even, so each holds at least a seventh of the records.
            let end = data.records / 7;
            self.shell(&format!("scripts/kafka java Groups $OTTLA_BROKERS {topic} 6 {end} {prefix} {crowd}"));
        }
        if self.shell("ottla topics 'empty-*' -o json 2>/dev/null | wc -l || true") != crowd.to_string() {
            self.shell(&format!("scripts/kafka java Topics $OTTLA_BROKERS empty {crowd}"));
        }
    }

    pub fn group_prefix(&self) -> String {
        format!("bench-{}", self.orders("lz4").records)
    }

    pub fn topic(&self, data: Data) -> String {
        let Data { partitions, records, codec, batch_bytes, value_bytes } = data;
        let value_bytes = value_bytes.unwrap_or(0);
        let topic = format!("bench-{partitions}-{records}-{codec}-{batch_bytes}-{value_bytes}");
        let arguments = format!("{topic} {partitions} {records} {codec} {batch_bytes} {value_bytes}");
        self.provide(&topic, records, || {
            self.shell(&format!("scripts/kafka java Fill $OTTLA_BROKERS {arguments}"));
        });
        topic
    }

    /// Has `fill` make `topic` unless it is there and whole. Reading it also warms the broker's cache.
    pub fn provide(&self, topic: &str, records: u64, fill: impl FnOnce()) {
        if self.provided.lock().insert(topic.to_owned())
            && self.shell(&format!("ottla read {topic} --count 2>/dev/null || true")) != records.to_string()
        {
            eprintln!("Filling {topic}...");
            self.shell(&format!("ottla topic delete {topic} --yes 2>&1 || true"));
            fill();
        }
    }

    pub fn scratch_topic(&self) -> ScratchTopic<'_> {
        let name = format!("bench-scratch-{:x}", fastrand::u64(..));
        self.shell(&format!("ottla topic create {name} --partitions 6 2>&1"));
        ScratchTopic { bench: self, name }
    }

    /// The path of the batch's orders, as lines of `KEY|VALUE`.
    pub fn orders_file(&self) -> String {
        let (path, topic) = (self.scratch.path().join("orders"), self.topic(self.batch()));
        if !path.exists() {
            self.shell(&format!("kcat_tuned -t {topic} -K '|' >{}", path.display()));
        }
        path.display().to_string()
    }
}
