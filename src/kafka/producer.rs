//! Sending records. Every record gets exactly one outcome, after the broker's answer.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Once, mpsc};
use std::time::{Duration, Instant};

use rdkafka::ClientConfig;
use rdkafka::error::RDKafkaErrorCode as Code;
use rdkafka::producer::{BaseProducer, Producer as _};

use super::client::Polled;
use super::delivery::{Courier, Ledger, Outcomes, Pending, Receipt};
use super::ffi::produce::{self, Refused};
use super::ffi::topic::Topic;
use super::health::Listener;
use super::{Failure, FailureKind, Traffic};
use crate::auth::Tokens;
use crate::record::Outgoing;
use crate::time;

/// The most that one sender leaves unacknowledged, which bounds its memory.
const UNACKNOWLEDGED_BYTES: isize = 16 << 20;
/// On a slow link it must cover the batches in flight and as many full ones behind them.
const FAR_UNACKNOWLEDGED_BYTES: isize = 30 << 20;
const RECORD_OVERHEAD: usize = 384;
const BREATH: Duration = Duration::from_millis(1);
/// A busy sender serves events after each this many records.
const STRIDE: u64 = 512;

/// Clones share one client.
#[derive(Clone)]
pub struct Producer {
    client: Arc<Polled<BaseProducer<Courier>>>,
    hurried: Arc<Once>,
    /// Makes a producer without idempotence, where this one may give way to that.
    fallback: Option<Arc<dyn Fn() -> Result<Self, Failure> + Send + Sync>>,
    has_written: Arc<AtomicBool>,
}

impl Producer {
    pub(super) fn new(
        config: &ClientConfig,
        listener: Listener,
        tokens: Option<Tokens>,
    ) -> Result<Self, Failure> {
        let is_bulk = config.get("statistics.interval.ms") != Some("0");
        let producer: BaseProducer<Courier> = config.create_with_context(Courier::new(listener, is_bulk))?;
        Ok(Self {
            client: Arc::new(Polled::start(producer, Courier::serve, BaseProducer::client, tokens)?),
            hurried: Arc::new(Once::new()),
            fallback: None,
            has_written: Arc::default(),
        })
    }

    pub(super) fn or_else(
        self,
        fallback: impl Fn() -> Result<Self, Failure> + Send + Sync + 'static,
    ) -> Self {
        Self { fallback: Some(Arc::new(fallback)), ..self }
    }

    /// Whether it can send no more, as when the cluster has refused it idempotence.
    pub fn is_broken(&self) -> bool {
        self.client.client().fatal_error().is_some()
    }

    pub fn sender(&self, topic: &Arc<str>, outcomes: Outcomes) -> Result<Sender, Failure> {
        let ledger = Ledger {
            topic: Arc::clone(topic),
            outcomes,
            settled: AtomicU64::new(0),
            freed: AtomicUsize::new(0),
        };
        let handle = Topic::open(self.client.client(), topic)?;
        self.hurry_producer_id(topic);
        let is_slow = self.client.context().listener.health.is_slow();
        let room = if is_slow { FAR_UNACKNOWLEDGED_BYTES } else { UNACKNOWLEDGED_BYTES };
        Ok(Sender { topic: handle, ledger: Arc::new(ledger), sent: 0, room, producer: self.clone() })
    }

    /// An idempotent producer asks for its id every 500 ms, or when metadata arrives. The first reply
    /// comes as its bootstrap connection closes, so without more the first record would wait that long.
    pub fn hurry_producer_id(&self, topic: &Arc<str>) {
        self.hurried.call_once(|| {
            let (producer, topic) = (self.client.share(), Arc::clone(topic));
            std::thread::spawn(move || {
                for _ in 0..2 {
                    _ = producer.client().fetch_metadata(Some(&topic), Duration::from_millis(500));
                }
            });
        });
    }
}

/// A stream of records to one topic. Dropping it waits for their outcomes.
pub struct Sender {
    /// Declared before the producer, which must outlive it.
    topic: Topic,
    ledger: Arc<Ledger>,
    sent: u64,
    /// The bytes that may still be queued. It is counted here so that the two threads seldom share a word.
    room: isize,
    producer: Producer,
}

impl Sender {
    /// Queues a record, first waiting while too much is unacknowledged.
    pub fn send(&mut self, record: &Outgoing) {
        if self.producer.fallback.is_none() || self.producer.has_written.load(Ordering::Relaxed) {
            return self.enqueue(record);
        }
        let outcome = self.send_first(record);
        (self.ledger.outcomes)(self.sent, outcome);
        self.ledger.settled.fetch_add(1, Ordering::Release);
        self.sent += 1;
    }

    /// Only a send shows whether the cluster grants idempotence, so the first record goes alone.
    fn send_first(&mut self, record: &Outgoing) -> Result<Receipt, Failure> {
        let outcome = self.send_alone(record);
        self.producer.has_written.fetch_or(outcome.is_ok(), Ordering::Relaxed);
        let is_unwritten = outcome.as_ref().is_err_and(|why| why.kind != FailureKind::Unconfirmed);
        match self.producer.fallback.take() {
            Some(fallback) if is_unwritten && self.producer.is_broken() => {
                let plain = fallback()?;
                self.topic = Topic::open(plain.client.client(), &self.ledger.topic)?;
                self.producer = plain;
                self.send_alone(record)
            }
            _ => outcome,
        }
    }

    fn send_alone(&self, record: &Outgoing) -> Result<Receipt, Failure> {
        let (outcome, outcomes) = mpsc::channel();
        let report = Box::new(move |_, result| _ = outcome.send(result));
        self.producer.sender(&self.ledger.topic, report)?.enqueue(record);
        outcomes.recv().expect("every record gets an outcome")
    }

    fn enqueue(&mut self, record: &Outgoing) {
        let length = |bytes: Option<&[u8]>| bytes.map_or(0, <[u8]>::len);
        let weight =
            RECORD_OVERHEAD + length(record.key) + length(record.value) + record.headers.haystack().len();
        while self.room <= 0 {
            self.room += self.ledger.freed.swap(0, Ordering::Relaxed) as isize;
            if self.room <= 0 {
                self.pause(BREATH);
            }
        }
        if self.sent % STRIDE == STRIDE - 1 {
            self.catch_up();
        }
        self.room -= weight as isize;
        let timestamp = record.timestamp.unwrap_or_else(time::now);
        let mut pending =
            Box::new(Pending { ledger: Arc::clone(&self.ledger), number: self.sent, weight, timestamp });
        self.sent += 1;
        if timestamp == 0 {
            let message =
                "a timestamp of 0 cannot be sent: the client library would replace it with the time now";
            return pending.settle(Err(Failure::new(FailureKind::Invalid, message)));
        }
        loop {
            match produce::enqueue(&self.topic, record, timestamp, pending) {
                Ok(()) => return,
                Err(Refused { code: Code::QueueFull, opaque }) => pending = opaque,
                Err(Refused { code, opaque }) => return opaque.settle(Err(self.ledger.refusal(code))),
            }
            self.pause(BREATH);
        }
    }

    fn pause(&self, wait: Duration) {
        Courier::relieve(&self.producer.client, wait);
    }

    /// Takes the outcomes that have arrived. Without a wait, a poll serves one event.
    fn catch_up(&self) {
        let (settled, mut before) = (|| Some(self.ledger.settled.load(Ordering::Relaxed)), None);
        while std::mem::replace(&mut before, settled()) != before {
            self.pause(Duration::ZERO);
        }
    }

    /// Waits for every record's outcome.
    pub fn finish(self) {}

    /// All that a bulk producer has sent so far. It waits for the client's next statistics.
    pub fn traffic(&self) -> Traffic {
        let Some(traffic) = &self.producer.client.context().traffic else { return Traffic::default() };
        let traffic = || *traffic.lock();
        let (asked, before) = (Instant::now(), traffic());
        let is_stale = |now: Traffic| now.reports == before.reports;
        while is_stale(traffic()) && asked.elapsed() < Duration::from_secs(2) {
            self.pause(BREATH);
        }
        traffic()
    }

    /// Waits for the outcome of every record so far.
    pub fn wait(&self) {
        // The client's `message.timeout.ms` bounds this wait.
        while self.ledger.settled.load(Ordering::Acquire) < self.sent {
            self.pause(BREATH);
        }
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.wait();
    }
}
