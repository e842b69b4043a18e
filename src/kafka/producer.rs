//! Sending records. Every record gets exactly one outcome, after the broker's answer.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Once, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::message::{BorrowedMessage, DeliveryResult, Message};
use rdkafka::producer::{BaseProducer, Producer as _, ProducerContext};
use rdkafka::{ClientConfig, ClientContext, Timestamp};

use super::client::Polled;
use super::ffi::produce::{self, Refused};
use super::ffi::topic::Topic;
use super::health::Listener;
use super::{Failure, FailureKind, Traffic};
use crate::auth::Tokens;
use crate::record::{Outgoing, Partition};
use crate::time;

/// The most that one sender leaves unacknowledged, which bounds its memory.
const UNACKNOWLEDGED_BYTES: isize = 16 << 20;
/// On a slow link it must cover the batches in flight and as many full ones behind them.
const FAR_UNACKNOWLEDGED_BYTES: isize = 40 << 20;
const RECORD_OVERHEAD: usize = 384;
const BREATH: Duration = Duration::from_millis(1);
/// librdkafka's mock cluster gives this as the time of every append.
const MOCK_APPEND_TIME: i64 = 1234;

/// The broker's word that a record is in the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub partition: Partition,
    /// Unknown with `acks=0`.
    pub offset: Option<i64>,
    pub timestamp: Option<i64>,
    pub key_size: Option<usize>,
    pub value_size: Option<usize>,
    pub latency: Duration,
}

/// Takes each record's number, counted from 0 in order of sending, and its outcome.
pub type Outcomes = Box<dyn Fn(u64, Result<Receipt, Failure>) + Send + Sync>;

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
        let producer: BaseProducer<Courier> =
            config.create_with_context(Courier(listener, Mutex::default()))?;
        Ok(Self {
            client: Arc::new(Polled::start(producer, BaseProducer::poll, BaseProducer::client, tokens)?),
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
        let is_slow = self.client.context().0.health.is_slow();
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
                std::thread::sleep(BREATH);
            }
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
            std::thread::sleep(BREATH);
        }
    }

    /// Waits for every record's outcome.
    pub fn finish(self) {}

    /// All that a measured producer has sent so far. It waits for the client's next statistics.
    pub fn traffic(&self) -> Traffic {
        let traffic = || *self.producer.client.context().1.lock();
        let (asked, before) = (Instant::now(), traffic());
        let is_stale = |now: Traffic| now.reports == before.reports;
        while is_stale(traffic()) && asked.elapsed() < Duration::from_secs(2) {
            std::thread::sleep(BREATH);
        }
        traffic()
    }

    /// Waits for the outcome of every record so far.
    pub fn wait(&self) {
        // The client's `message.timeout.ms` bounds this wait.
        while self.ledger.settled.load(Ordering::Acquire) < self.sent {
            std::thread::sleep(BREATH);
        }
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.wait();
    }
}

/// What one sender is still owed.
struct Ledger {
    topic: Arc<str>,
    outcomes: Outcomes,
    settled: AtomicU64,
    /// The weight of records that were settled since the sender last ran out of room.
    freed: AtomicUsize,
}

impl Ledger {
    fn refusal(&self, code: Code) -> Failure {
        let topic = &self.topic;
        match code {
            Code::MessageSizeTooLarge => Failure::new(
                FailureKind::Invalid,
                format!("the record is too large for topic {topic} (see its max.message.bytes)"),
            ),
            _ => Failure::from_code(code, "")
                .reworded(FailureKind::Denied, || format!("Write is denied on topic {topic}")),
        }
    }
}

/// Travels with a record until its outcome is known.
struct Pending {
    ledger: Arc<Ledger>,
    number: u64,
    weight: usize,
    timestamp: i64,
}

impl Pending {
    fn receipt(&self, message: &BorrowedMessage) -> Receipt {
        let timestamp = match message.timestamp() {
            Timestamp::LogAppendTime(appended) if appended != MOCK_APPEND_TIME => appended,
            _ => self.timestamp,
        };
        Receipt {
            partition: Partition::new(Arc::clone(&self.ledger.topic), message.partition()),
            offset: Some(message.offset()).filter(|&offset| offset >= 0),
            timestamp: Some(timestamp).filter(|&timestamp| timestamp != -1),
            key_size: message.key().map(<[u8]>::len),
            value_size: message.payload().map(<[u8]>::len),
            latency: produce::latency(message),
        }
    }

    fn settle(&self, outcome: Result<Receipt, Failure>) {
        (self.ledger.outcomes)(self.number, outcome);
        self.ledger.freed.fetch_add(self.weight, Ordering::Relaxed);
        self.ledger.settled.fetch_add(1, Ordering::Release);
    }
}

/// Receives the producer's events.
struct Courier(Listener, Mutex<Traffic>);

impl Courier {
    fn failure(&self, pending: &Pending, error: &KafkaError, message: &BorrowedMessage) -> Failure {
        // Whole seconds, so that records which fail together share one cause.
        let waited = Duration::from_secs(produce::latency(message).as_secs().max(1));
        let failure = (pending.ledger.refusal(error.rdkafka_error_code().unwrap_or(Code::Unknown)))
            .reworded(FailureKind::Unreachable, || self.0.health.silence(waited).message);
        if produce::may_be_written(message) {
            Failure::new(FailureKind::Unconfirmed, format!("the record may have been written: {failure}"))
        } else {
            failure
        }
    }
}

impl ClientContext for Courier {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        self.0.log(level, facility, message);
    }

    fn stats_raw(&self, report: &[u8]) {
        self.1.lock().add(report);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        self.0.error(error, reason);
    }
}

impl ProducerContext for Courier {
    type DeliveryOpaque = Box<Pending>;

    fn delivery(&self, result: &DeliveryResult, pending: Box<Pending>) {
        pending.settle(match result {
            Ok(message) => Ok(pending.receipt(message)),
            Err((error, message)) => Err(self.failure(&pending, error, message)),
        });
    }
}
