//! What becomes of records once they are queued: the producer's events, and each record's outcome.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::message::{BorrowedMessage, DeliveryResult, Message};
use rdkafka::producer::{BaseProducer, Producer as _, ProducerContext};
use rdkafka::{ClientContext, Timestamp};

use super::ffi::produce;
use super::health::Listener;
use super::{Failure, FailureKind, Traffic};
use crate::record::Partition;

/// librdkafka's mock cluster gives this as the time of every append.
const MOCK_APPEND_TIME: i64 = 1234;
/// How long the events of a bulk producer wait for a sender that has gone quiet.
const SHIFT: Duration = Duration::from_millis(5);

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

/// What one sender is still owed.
pub(super) struct Ledger {
    pub topic: Arc<str>,
    pub outcomes: Outcomes,
    pub settled: AtomicU64,
    /// The weight of records that were settled since the sender last ran out of room.
    pub freed: AtomicUsize,
}

impl Ledger {
    pub fn refusal(&self, code: Code) -> Failure {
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
pub(super) struct Pending {
    pub ledger: Arc<Ledger>,
    pub number: u64,
    pub weight: usize,
    pub timestamp: i64,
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

    pub fn settle(&self, outcome: Result<Receipt, Failure>) {
        (self.ledger.outcomes)(self.number, outcome);
        self.ledger.freed.fetch_add(self.weight, Ordering::Relaxed);
        self.ledger.settled.fetch_add(1, Ordering::Release);
    }
}

/// Receives the producer's events.
pub(super) struct Courier {
    pub listener: Listener,
    /// Only a bulk producer has it.
    pub traffic: Option<Mutex<Traffic>>,
    /// Held while events are served, so that each partition's outcomes keep their order.
    turn: Mutex<()>,
    is_relieved: AtomicBool,
}

impl Courier {
    pub fn new(listener: Listener, is_bulk: bool) -> Self {
        let traffic = is_bulk.then(Mutex::default);
        Self { listener, traffic, turn: Mutex::new(()), is_relieved: AtomicBool::new(false) }
    }

    /// Serves events on the client's own thread, which stands by while a sender does that.
    pub fn serve(producer: &BaseProducer<Self>, wait: Duration) {
        let Self { traffic, turn, is_relieved, .. } = &**producer.context();
        if is_relieved.swap(false, Ordering::Relaxed) {
            std::thread::sleep(SHIFT);
        } else {
            let _turn = turn.lock();
            producer.poll(if traffic.is_some() { wait.min(SHIFT) } else { wait });
        }
    }

    /// Spends `wait` on a sender's thread, serving a bulk producer's events if that thread can.
    /// A record costs less to free on the thread that queued it.
    pub fn relieve(producer: &BaseProducer<Self>, wait: Duration) {
        let Self { traffic, turn, is_relieved, .. } = &**producer.context();
        is_relieved.store(traffic.is_some(), Ordering::Relaxed);
        match traffic.as_ref().and_then(|_| turn.try_lock()) {
            Some(_turn) => producer.poll(wait),
            None => std::thread::sleep(wait),
        }
    }

    fn failure(&self, pending: &Pending, error: &KafkaError, message: &BorrowedMessage) -> Failure {
        // Whole seconds, so that records which fail together share one cause.
        let waited = Duration::from_secs(produce::latency(message).as_secs().max(1));
        let failure = (pending.ledger.refusal(error.rdkafka_error_code().unwrap_or(Code::Unknown)))
            .reworded(FailureKind::Unreachable, || self.listener.health.silence(waited).message);
        if produce::may_be_written(message) {
            Failure::new(FailureKind::Unconfirmed, format!("the record may have been written: {failure}"))
        } else {
            failure
        }
    }
}

impl ClientContext for Courier {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        self.listener.log(level, facility, message);
    }

    fn stats_raw(&self, report: &[u8]) {
        self.traffic.iter().for_each(|traffic| traffic.lock().add(report));
    }

    fn error(&self, error: KafkaError, reason: &str) {
        self.listener.error(error, reason);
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
