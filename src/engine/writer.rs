//! The write gate, and the writes behind it.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::{Cancel, Engine, Failure, FailureKind, NewTopic, Receipt, Sender, TopicInfo};
use crate::kafka::Outcomes;
use crate::record::Outgoing;

/// The permission to change a cluster. A write is never cancelled: it always reports its outcome.
#[derive(Clone)]
pub struct Writer(Engine);

impl Engine {
    /// The one place where read-only is enforced.
    pub fn writer(&self) -> Result<Writer, Failure> {
        if self.connection().read_only {
            return Err(Failure::new(
                FailureKind::ReadOnly,
                "this connection is read-only, so nothing was written",
            ));
        }
        Ok(Writer(self.clone()))
    }
}

impl Writer {
    /// Returns once the topic can be written to. With `dry_run` the broker only checks the request.
    pub fn create_topic(&self, topic: &NewTopic, dry_run: bool) -> Result<(), Failure> {
        self.0.admin().create_topic(topic, dry_run)?;
        // The controller answers before the brokers have heard of the topic. If they are slow, the
        // topic still exists, and a send reports its own outcome.
        let started = Instant::now();
        while !dry_run && !self.is_served(&topic.name) && started.elapsed() < self.0.connection().timeout {
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    /// Sends one record and waits for the broker's answer.
    pub fn send(&self, topic: &str, record: &Outgoing) -> Result<Receipt, Failure> {
        let topic = self.0.topic(topic, &Cancel::default())?;
        record.partition.map(|id| topic.check_partition(id)).transpose()?;
        let (outcome, outcomes) = mpsc::channel();
        self.sender_to(&topic, Box::new(move |_, result| _ = outcome.send(result)))?.send(record);
        outcomes.recv().expect("every record gets an outcome")
    }

    /// A stream of records to a topic that exists. `on_outcome` gets each one's number, from 0.
    pub fn sender(
        &self,
        topic: &str,
        on_outcome: impl Fn(u64, Result<Receipt, Failure>) + Send + Sync + 'static,
    ) -> Result<Sender, Failure> {
        self.sender_to(&self.0.topic(topic, &Cancel::default())?, Box::new(on_outcome))
    }

    pub(super) fn engine(&self) -> &Engine {
        &self.0
    }

    fn sender_to(&self, topic: &TopicInfo, outcomes: Outcomes) -> Result<Sender, Failure> {
        self.0.producer()?.sender(&topic.name, outcomes)
    }

    fn is_served(&self, name: &str) -> bool {
        let cancel = Cancel::default();
        let led = |topic| self.0.bounds(&[topic], &cancel).values().all(Result::is_ok);
        self.0.topic(name, &cancel).is_ok_and(led)
    }
}

/// The partition that Java's producer, and so Ottla's, picks for a key.
pub fn partition_for_key(key: &[u8], partitions: usize) -> i32 {
    let hash = murmur2::murmur2(key, murmur2::KAFKA_SEED) & 0x7fff_ffff;
    (hash as usize % partitions.max(1)) as i32
}
