//! The write gate, and the writes behind it.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::{
    Cancel, Engine, Failure, FailureKind, NewTopic, Partitioner, ProducerSettings, Receipt, Sender, TopicInfo,
};
use crate::kafka::Outcomes;
use crate::record::Outgoing;

/// The permission to change a cluster. A write is never cancelled: it always reports its outcome.
#[derive(Clone)]
pub struct Writer(Engine, ProducerSettings);

impl Engine {
    /// The one place where read-only is enforced.
    pub fn writer(&self) -> Result<Writer, Failure> {
        if self.connection().read_only {
            return Err(Failure::new(
                FailureKind::ReadOnly,
                "this connection is read-only, so nothing was written",
            ));
        }
        Ok(Writer(self.clone(), ProducerSettings::of(self.connection())))
    }
}

impl Writer {
    /// The same permission, sending with other settings.
    pub fn with(self, settings: ProducerSettings) -> Self {
        Self(self.0, settings)
    }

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

    /// Starts to connect for a [`Self::send`] to a topic that exists. A failure recurs there.
    pub fn connect_ahead(&self, topic: &str) {
        if let Ok(producer) = self.0.producer(&self.1) {
            producer.hurry_producer_id(&topic.into());
        }
    }

    /// As [`Self::connect_ahead`], for a [`Self::bulk`].
    pub fn connect_ahead_for_bulk(&self, topic: &str, partitions: usize) {
        if let Ok(producer) = self.0.bulk_producer(&self.1, partitions) {
            producer.hurry_producer_id(&topic.into());
            self.0.keep_bulk_producer(&self.1, producer);
        }
    }

    /// Sends one record and waits for the broker's answer.
    pub fn send(&self, topic: &str, record: &Outgoing) -> Result<Receipt, Failure> {
        let topic = self.0.topic(topic, &Cancel::default())?;
        record.partition.map(|id| topic.check_partition(id)).transpose()?;
        let (outcome, outcomes) = mpsc::channel();
        let report = Box::new(move |_, result| _ = outcome.send(result));
        self.0.producer(&self.1)?.sender(&topic.name, report)?.send(record);
        outcomes.recv().expect("every record gets an outcome")
    }

    /// A stream of records to a topic that exists. `on_outcome` gets each one's number, from 0.
    pub fn sender(
        &self,
        topic: &str,
        on_outcome: impl Fn(u64, Result<Receipt, Failure>) + Send + Sync + 'static,
    ) -> Result<Sender, Failure> {
        let (topic, settings) = self.fitted_to(topic)?;
        self.0.producer(&settings)?.sender(&topic.name, Box::new(on_outcome))
    }

    pub(super) fn engine(&self) -> &Engine {
        &self.0
    }

    /// It has a client of its own, so that the client's statistics are about its records alone.
    pub(super) fn bulk_sender(&self, topic: &str, outcomes: Outcomes) -> Result<Sender, Failure> {
        let (topic, settings) = self.fitted_to(topic)?;
        self.0.bulk_producer(&settings, topic.partitions.len())?.sender(&topic.name, outcomes)
    }

    fn fitted_to(&self, topic: &str) -> Result<(TopicInfo, ProducerSettings), Failure> {
        let (topic, limits) = self.0.topic_with_limits(topic, &Cancel::default())?;
        Ok((topic, self.1.clone().with_batches_up_to(limits.safe_batch())))
    }

    fn is_served(&self, name: &str) -> bool {
        let cancel = Cancel::default();
        let led = |topic| self.0.bounds(&[topic], &cancel).values().all(Result::is_ok);
        self.0.topic(name, &cancel).is_ok_and(led)
    }
}

/// The partition that Java's producer, and so Ottla's, picks for a key.
pub fn partition_for_key(key: &[u8], partitions: usize) -> i32 {
    Partitioner::Murmur2.partition(key, partitions).unwrap_or_default()
}
