//! Whether the cluster answers, and why not.
//!
//! A call to a cluster that is down waits out its time and returns something generic. The cause
//! arrives apart from it, as an event on the client, so it is kept here for the call to use.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use rdkafka::ClientContext;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::ConsumerContext;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use tokio::sync::watch;

use super::fault::Report;
use super::{Broker, Failure, FailureKind, Fault, Route, Stage};
use crate::config::Connection;

/// librdkafka repeats an error at most every 30 seconds, so one this old has stopped.
const CAUSE_LIFETIME: Duration = Duration::from_mins(1);
/// About how long a client takes over a reply.
const SLOW_ROUND_TRIP: Duration = Duration::from_millis(10);
const NEAR_ROUND_TRIP: Duration = Duration::from_millis(2);
/// TCP, the versions of the protocol, and the call itself. TLS and SASL make the link seem slower.
const TRIPS_TO_FIRST_ANSWER: u32 = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    Connecting,
    Up,
    Down(Failure),
}

/// What all the clients of one cluster have learnt about it.
pub(super) struct Health {
    connection: Connection,
    route: Route,
    link: watch::Sender<Link>,
    has_answered: AtomicBool,
    /// As last listed, if there have ever been several.
    brokers: Mutex<BTreeMap<i32, String>>,
    /// The shortest that a call has taken, and whether that call also had to connect.
    quickest: Mutex<Option<(Duration, bool)>>,
    /// The latest fault of each address at each stage, since a name can stand for several hosts.
    faults: Mutex<BTreeMap<(String, Stage), Noted>>,
}

struct Noted {
    fault: Fault,
    node: Option<i32>,
    at: Instant,
}

impl Health {
    pub fn new(connection: &Connection) -> Self {
        Self {
            connection: connection.clone(),
            route: Route::of(connection),
            link: watch::Sender::new(Link::Connecting),
            has_answered: AtomicBool::new(false),
            brokers: Mutex::default(),
            quickest: Mutex::default(),
            faults: Mutex::default(),
        }
    }

    pub fn link(&self) -> watch::Receiver<Link> {
        self.link.subscribe()
    }

    fn round_trip(&self) -> Option<Duration> {
        let (took, was_first) = (*self.quickest.lock())?;
        Some(took / if was_first { TRIPS_TO_FIRST_ANSWER } else { 1 })
    }

    /// Whether a client mostly waits for the network, unless it keeps more in flight.
    pub fn is_slow(&self) -> bool {
        self.round_trip().is_some_and(|trip| trip >= SLOW_ROUND_TRIP)
    }

    /// Whether the network takes less time than a broker does over a full batch.
    pub fn is_near(&self) -> bool {
        self.round_trip().is_some_and(|trip| trip < NEAR_ROUND_TRIP)
    }

    pub fn note_answer(&self, took: Duration) {
        let mut quickest = self.quickest.lock();
        *quickest = Some(quickest.map_or((took, true), |quickest| quickest.min((took, false))));
    }

    pub fn set_link(&self, link: Link) {
        if link == Link::Up {
            self.has_answered.store(true, Ordering::Relaxed);
            // One broker's answer says nothing of the others.
            self.faults.lock().retain(|_, noted| noted.node.is_some());
        }
        self.link.send_if_modified(|current| std::mem::replace(current, link) != *current);
    }

    pub fn set_brokers(&self, listed: &[Broker]) {
        let mut brokers = self.brokers.lock();
        if listed.len() > 1 || !brokers.is_empty() {
            *brokers = listed.iter().map(|broker| (broker.id, broker.address.clone())).collect();
        }
    }

    pub fn broker_count(&self) -> usize {
        self.brokers.lock().len().max(1)
    }

    pub fn has_several_brokers(&self) -> bool {
        !self.brokers.lock().is_empty()
    }

    /// Where a new client starts. The brokers that the user gave may have died since.
    pub fn bootstrap(&self) -> String {
        let brokers = self.brokers.lock();
        let others = brokers.values().filter(|address| !self.route.starts_from(address));
        others.fold(self.connection.brokers.clone(), |list, address| format!("{list},{address}"))
    }

    /// The fault that best explains a silence: the furthest step that failed at a given address,
    /// or else a fault at an advertised one. Ties go to the first address, so the words hold still.
    pub fn fault(&self) -> Option<Fault> {
        let faults = self.faults.lock();
        let live = faults.values().filter(|noted| noted.at.elapsed() < CAUSE_LIFETIME);
        let rank = |noted: &&Noted| {
            (noted.fault.stage != Stage::Broker, noted.fault.stage, noted.fault.remedy.is_some())
        };
        live.rev().max_by_key(rank).map(|noted| noted.fault.clone())
    }

    /// Whether no broker will be tried, for want of a first token.
    pub fn lacks_token(&self) -> bool {
        !self.has_answered.load(Ordering::Relaxed)
            && self.faults.lock().contains_key(&(String::new(), Stage::SignIn))
    }

    /// The failure of a call that heard nothing for `waited`.
    pub fn silence(&self, waited: Duration) -> Failure {
        let message = self.fault().map_or_else(
            || {
                let waited = crate::time::span(waited.as_millis() as i64);
                format!("no answer from {} in {waited}", self.connection.brokers)
            },
            |fault| fault.to_string(),
        );
        Failure::new(FailureKind::Unreachable, message)
    }

    fn note(&self, text: &str) {
        let mut report = Report::parse(text);
        if report.node.is_none() && !self.route.starts_from(report.address) {
            report.node = self.brokers.lock().iter().find(|(_, at)| *at == report.address).map(|(id, _)| *id);
        }
        let Fault { stage, cause, remedy } =
            self.route.explain(&report, self.has_answered.load(Ordering::Relaxed));
        let fault = Fault { stage, cause: self.connection.mask(&cause), remedy };
        let noted = Noted { fault, node: report.node, at: Instant::now() };
        self.faults.lock().insert((report.address.to_owned(), stage), noted);
    }
}

/// Receives one client's events.
pub(super) struct Listener {
    pub health: Arc<Health>,
    outages: AtomicU64,
    /// The newest version of each API key that a broker has listed, and whether the list has ended.
    calls: Mutex<(BTreeMap<i16, i16>, bool)>,
    listed: Condvar,
}

impl Listener {
    pub fn new(health: Arc<Health>) -> Self {
        Self { health, outages: AtomicU64::new(0), calls: Mutex::default(), listed: Condvar::new() }
    }

    /// Whether a broker offers a call, if it has told within `wait`.
    pub fn offers(&self, key: i16, version: i16, wait: Duration) -> Option<bool> {
        let mut calls = self.calls.lock();
        self.listed.wait_while_for(&mut calls, |(_, is_whole)| !*is_whole, wait);
        calls.1.then(|| calls.0.get(&key).is_some_and(|newest| *newest >= version))
    }

    /// librdkafka tells a broker's calls only in its log, as `ApiKey Fetch (1) Versions 4..18`, and
    /// then goes on to the features that they add up to.
    fn note_call(&self, line: &str) {
        let (keys, is_whole) = &mut *self.calls.lock();
        let number_after = |text: &str, mark: char| text.rsplit(mark).next()?.parse::<i16>().ok();
        let call = line.split_once(") Versions ");
        keys.extend(call.and_then(|(key, versions)| number_after(key, '(').zip(number_after(versions, '.'))));
        *is_whole |= line.contains(" Feature ");
        self.listed.notify_all();
    }

    /// How often the client has tried every broker that it knows, in vain.
    pub fn outages(&self) -> u64 {
        self.outages.load(Ordering::Relaxed)
    }
}

impl ClientContext for Listener {
    fn log(&self, _: RDKafkaLogLevel, facility: &str, message: &str) {
        // A broker that hangs up, as on the wrong protocol, is logged and never reported as an error.
        if facility == "FAIL" {
            self.health.note(message);
        } else if facility == "APIVERSION" {
            self.note_call(message);
        }
    }

    fn error(&self, error: KafkaError, reason: &str) {
        match error.rdkafka_error_code() {
            Some(Code::AllBrokersDown) => _ = self.outages.fetch_add(1, Ordering::Relaxed),
            Some(Code::BrokerTransportFailure | Code::Resolve | Code::Authentication | Code::SSL) => {
                self.health.note(reason);
            }
            _ => {}
        }
    }
}

impl ConsumerContext for Listener {}
