//! Whether the cluster answers, and why not.
//!
//! A call to a cluster that is down waits out its time and returns something generic. The cause
//! arrives apart from it, as an event on the client, so it is kept here for the call to use.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rdkafka::ClientContext;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::ConsumerContext;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use tokio::sync::watch;

use super::{Failure, FailureKind};

/// librdkafka repeats an error at most every 30 seconds, so one this old has stopped.
const CAUSE_LIFETIME: Duration = Duration::from_mins(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    Connecting,
    Up,
    Down(Failure),
}

/// What all the clients of one cluster have learnt about it.
pub(super) struct Health {
    link: watch::Sender<Link>,
    cause: Mutex<Option<(Instant, String)>>,
}

impl Health {
    pub fn new() -> Self {
        Self { link: watch::Sender::new(Link::Connecting), cause: Mutex::new(None) }
    }

    pub fn link(&self) -> watch::Receiver<Link> {
        self.link.subscribe()
    }

    pub fn set_link(&self, link: Link) {
        self.link.send_if_modified(|current| std::mem::replace(current, link) != *current);
    }

    /// The failure of a call that heard nothing for `waited`.
    pub fn silence(&self, waited: Duration) -> Failure {
        let message = match &*self.cause.lock() {
            Some((at, cause)) if at.elapsed() < CAUSE_LIFETIME => cause.clone(),
            _ => format!("no answer from the broker in {}", crate::time::span(waited.as_millis() as i64)),
        };
        Failure::new(FailureKind::Unreachable, message)
    }

    fn note(&self, report: &str) {
        *self.cause.lock() = Some((Instant::now(), plain_cause(report)));
    }
}

/// Receives one client's events.
pub(super) struct Listener {
    pub health: Arc<Health>,
    outages: AtomicU64,
}

impl Listener {
    pub fn new(health: Arc<Health>) -> Self {
        Self { health, outages: AtomicU64::new(0) }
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

/// Turns `[thrd:…]: host:port/node: what happened (after 2ms in state …)` into `host:port: what happened`.
fn plain_cause(report: &str) -> String {
    let report =
        report.split_once("]: ").filter(|_| report.starts_with("[thrd:")).map_or(report, |(_, rest)| rest);
    let report = report.rsplit_once(" (after ").map_or(report, |(cause, _)| cause);
    let Some((broker, cause)) = report.split_once(": ") else { return report.to_owned() };
    let address = broker.rsplit_once('/').map_or(broker, |(address, _)| address);
    let cause = cause
        .split_once(" failed: ")
        .filter(|_| cause.starts_with("Connect to "))
        .map_or(cause, |(_, why)| why);
    format!("cannot reach {address}: {cause}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_names_the_address_and_drops_the_client_s_bookkeeping() {
        let report = "[thrd:localhost:9/bootstrap]: localhost:9/bootstrap: Connect to ipv6#[::1]:9 failed: \
                      Connection refused (after 0ms in state CONNECT, 3 identical error(s) suppressed)";
        assert_eq!(plain_cause(report), "cannot reach localhost:9: Connection refused");
        assert_eq!(plain_cause("Failed to acquire a token"), "Failed to acquire a token");
    }
}
