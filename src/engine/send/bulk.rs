//! A stream of records to one topic, with an exact account of what became of each.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Ranges;
use crate::engine::{Cancel, Failure, FailureKind, Receipt, Sender, Writer};
use crate::kafka::Traffic;
use crate::record::Outgoing;
use crate::text::{self, counted, grouped};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SendProgress {
    pub sent: u64,
    /// Includes those that may have been written.
    pub failed: u64,
}

/// Records are numbered from 0 in order of sending. Each that is not among `failures` was written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SendReport {
    pub sent: u64,
    pub failed: u64,
    /// By cause. Those of kind `Unconfirmed` may have been written.
    pub failures: Vec<(Failure, Ranges)>,
    pub elapsed: Duration,
    pub slowest: Duration,
    latencies: Duration,
    traffic: Traffic,
}

impl SendReport {
    /// How many of the failed records may have been written.
    pub fn unconfirmed(&self) -> u64 {
        let doubtful = self.failures.iter().filter(|(why, _)| why.kind == FailureKind::Unconfirmed);
        doubtful.map(|(_, numbers)| numbers.count()).sum()
    }

    /// How many times a record was sent again.
    pub fn retries(&self) -> u64 {
        self.traffic.records.saturating_sub(self.sent + self.failed)
    }

    /// The rate, retries, mean batch and acknowledgement latency, in words.
    pub fn figures(&self) -> Vec<String> {
        let Traffic { batches, records, bytes, .. } = self.traffic;
        let (sent, ms) = (self.sent as f64, |time: Duration| time.as_secs_f64() * 1e3);
        let rate = sent / self.elapsed.as_secs_f64();
        let figures = [
            Some(if rate < 10.0 { format!("{rate:.1}/s") } else { format!("{}/s", grouped(rate as i64)) }),
            Some(match self.retries() {
                1 => "1 retry".into(),
                count => format!("{} retries", grouped(count as i64)),
            }),
            (records.checked_div(batches)).map(|mean| {
                format!("batches of {} ({})", counted(mean as i64, "record"), text::size(bytes / batches))
            }),
            (self.sent > 0).then(|| {
                format!(
                    "acknowledged in {:.1} ms (slowest {:.1})",
                    ms(self.latencies) / sent,
                    ms(self.slowest)
                )
            }),
        ];
        figures.into_iter().flatten().collect()
    }

    fn count(&mut self, number: u64, outcome: &Result<Receipt, Failure>) {
        match outcome {
            Ok(receipt) => {
                self.sent += 1;
                self.latencies += receipt.latency;
                self.slowest = self.slowest.max(receipt.latency);
            }
            Err(failure) => {
                self.failed += 1;
                let known = self.failures.iter().position(|(cause, _)| cause == failure);
                let at = known.unwrap_or_else(|| {
                    self.failures.push((failure.clone(), Ranges::default()));
                    self.failures.len() - 1
                });
                self.failures[at].1.insert(number..=number);
            }
        }
    }
}

pub struct Bulk {
    sender: Sender,
    report: Arc<Mutex<SendReport>>,
    started: Instant,
}

impl Writer {
    /// `on_outcome` gets each record's number, from 0, on the sending thread or another.
    pub fn bulk(
        &self,
        topic: &str,
        on_outcome: impl Fn(u64, Result<Receipt, Failure>) + Send + Sync + 'static,
    ) -> Result<Bulk, Failure> {
        let report = Arc::new(Mutex::new(SendReport::default()));
        let tally = Arc::clone(&report);
        let count = move |number, outcome| {
            tally.lock().count(number, &outcome);
            on_outcome(number, outcome);
        };
        Ok(Bulk { sender: self.bulk_sender(topic, Box::new(count))?, report, started: Instant::now() })
    }
}

impl Bulk {
    /// Queues a record, first waiting while too much is unacknowledged.
    pub fn send(&mut self, record: &Outgoing) {
        self.sender.send(record);
    }

    pub fn progress(&self) -> SendProgress {
        let report = self.report.lock();
        SendProgress { sent: report.sent, failed: report.failed }
    }

    /// Waits for every record's outcome.
    pub fn finish(self) -> SendReport {
        self.sender.wait();
        let elapsed = self.started.elapsed();
        SendReport { elapsed, traffic: self.sender.traffic(), ..std::mem::take(&mut *self.report.lock()) }
    }
}

/// Holds a stream of records to a rate.
pub struct Pace {
    gap: Duration,
    due: Instant,
}

impl Pace {
    /// A stall longer than this is not made up for with a burst.
    const SLACK: Duration = Duration::from_millis(20);

    pub fn new(per_second: Option<f64>) -> Self {
        let gap = per_second.and_then(|rate| Duration::try_from_secs_f64(rate.recip().min(1e9)).ok());
        Self { gap: gap.unwrap_or_default(), due: Instant::now() }
    }

    /// Waits until the next record is due, unless cancelled.
    pub fn wait(&mut self, cancel: &Cancel) -> Result<(), Failure> {
        if !self.gap.is_zero() {
            let now = Instant::now();
            if self.due > now {
                cancel.sleep(self.due - now);
            } else if now - self.due > Self::SLACK {
                self.due = now;
            }
            self.due += self.gap;
        }
        cancel.check()
    }
}
