//! Following the ends of partitions. Records come in the order that they arrive.
//!
//! The client itself carries on from its position after an outage. What it cannot mend or does not
//! notice (retention, a topic made anew, new partitions, a silent leader) is found by a `survey`.

use std::ops::ControlFlow;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::plan::{UNKNOWN_END, expired};
use super::source::Sieve;
use super::survey::{self, Survey};
use super::{Cursors, Gap, Source};
use crate::codec::Problem;
use crate::engine::pool::Lease;
use crate::engine::{Bounds, Cancel, Engine, Failure, FailureKind, Isolation};
use crate::kafka::{Fetch, Fetched};
use crate::record::{Partition, Record};

const POLL: Duration = Duration::from_millis(100);
const BATCH_BYTES: usize = 1 << 20;
const BATCH_AGE: Duration = Duration::from_millis(20);
/// A survey cannot tell when Read is granted, and each try takes a new client.
const DENIAL_LIFE: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Live {
    Records {
        records: Vec<Record>,
        /// Only those that moved.
        cursors: Cursors,
        scanned: u64,
        /// As in [`Progress`](super::Progress).
        undecoded: u64,
        unresolved: u64,
    },
    /// Records that were lost.
    Gap(Gap),
    /// A partition that cannot be read for now. Nothing is lost yet, and it will be retried.
    Stalled(Gap),
    /// A stalled partition goes on from where it stopped.
    Resumed(Partition),
    /// The topic was deleted and created again, so its offsets so far belong to a log that is gone.
    Renewed(String),
}

impl Engine {
    /// Runs until cancelled or `emit` breaks. While `emit` blocks, nothing more is fetched.
    pub fn tail(
        &self,
        source: &Source,
        from: Cursors,
        cancel: &Cancel,
        mut emit: impl FnMut(Live) -> ControlFlow<()>,
    ) -> Result<(), Failure> {
        let mut tail = Tail {
            engine: self,
            source,
            reader: self.lease(Fetch::Waiting, source.isolation)?,
            feeds: from.into_iter().map(|(partition, cursor)| Feed::new(partition, cursor)).collect(),
        };
        tail.start_known();

        let ((report, reports), done) = (mpsc::sync_channel(1), Cancel::default());
        let surveyor = (self.clone(), source.clone(), done.clone());
        thread::spawn(move || survey::run(&surveyor.0, &surveyor.1, &surveyor.2, &report));
        let _stop_survey = done.on_drop();

        let mut sieve = source.filter().sieve();
        let mut news = Vec::new();
        while !cancel.is_cancelled() {
            tail.read(&mut sieve, &mut news);
            if let Ok(report) = reports.try_recv() {
                tail.mend(report, &mut news)?;
            }
            if tail.reader.is_outdated(tail.feeds.iter().map(|feed| &feed.partition)) {
                tail.restart()?;
            }
            if news.drain(..).try_for_each(&mut emit).is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// One partition being followed.
struct Feed {
    partition: Partition,
    /// The next offset to read.
    cursor: i64,
    running: bool,
    /// Its topic was made anew, so the cursor belongs to a log that is gone.
    renewed: bool,
    /// Why the reader stopped it, until it delivers again.
    failure: Option<FailureKind>,
    /// The stall that was reported, so that it is not reported again at each retry.
    stall: Option<FailureKind>,
    /// When the reader last had news of it. A survey that began earlier is out of date.
    heard: Instant,
}

impl Feed {
    fn new(partition: Partition, cursor: i64) -> Self {
        let heard = Instant::now();
        Self { partition, cursor, running: false, renewed: false, failure: None, stall: None, heard }
    }

    fn fail(&mut self, failure: Failure) -> Option<Live> {
        (self.running, self.failure) = (false, Some(failure.kind));
        // The next survey tells which offsets went missing.
        if failure.kind == FailureKind::OutOfRange { None } else { self.stall(failure) }
    }

    fn stall(&mut self, failure: Failure) -> Option<Live> {
        (self.stall.replace(failure.kind) != Some(failure.kind))
            .then(|| Live::Stalled(Gap { partition: self.partition.clone(), offsets: None, failure }))
    }

    fn resume(&mut self) -> Option<Live> {
        self.stall.take_if(|_| self.failure.is_none()).map(|_| Live::Resumed(self.partition.clone()))
    }

    /// Moves the cursor into the log, and says what that skips.
    fn rejoin(&mut self, bounds: Bounds, isolation: Isolation) -> Option<Gap> {
        let end = if isolation == Isolation::Committed { bounds.stable } else { bounds.end };
        let gap = |message: &str| Gap {
            partition: self.partition.clone(),
            offsets: None,
            failure: Failure::new(FailureKind::OutOfRange, message),
        };
        let (cursor, gap) = if self.cursor == UNKNOWN_END {
            (end, Some(gap("readable again; what was written before now is not shown")))
        } else if self.renewed {
            (bounds.start, Some(gap("the topic was deleted and created again; following it from its start")))
        } else if self.cursor >= bounds.start && self.failure == Some(FailureKind::OutOfRange) {
            (end.min(self.cursor), Some(gap("the log was cut back; what replaced its end may not be shown")))
        } else {
            (self.cursor.max(bounds.start), expired(&self.partition, self.cursor, bounds))
        };
        (self.cursor, self.renewed) = (cursor, false);
        self.failure.take_if(|_| gap.is_some());
        gap
    }
}

struct Tail<'a> {
    engine: &'a Engine,
    source: &'a Source,
    reader: Lease<'a>,
    /// A feed's index is its tag in the reader.
    feeds: Vec<Feed>,
}

impl Tail<'_> {
    fn start_known(&mut self) {
        for (tag, feed) in self.feeds.iter_mut().enumerate() {
            feed.running = feed.cursor != UNKNOWN_END
                && !feed.renewed
                && self.reader.start(&feed.partition, feed.cursor, tag).is_ok();
        }
    }

    /// Goes on with another client, since this one's picture of the topics is out of date.
    fn restart(&mut self) -> Result<(), Failure> {
        self.reader.distrust();
        self.reader = self.engine.lease(Fetch::Waiting, self.source.isolation)?;
        self.start_known();
        Ok(())
    }

    /// Waits for records, and takes those that follow closely as one batch.
    fn read(&mut self, sieve: &mut Sieve, news: &mut Vec<Live>) {
        let before: Vec<i64> = self.feeds.iter().map(|feed| feed.cursor).collect();
        let (mut records, mut bytes, mut scanned, mut failures) = (Vec::new(), 0, 0, Vec::new());
        let (mut undecoded, mut unresolved) = (0, 0);
        let mut has_news = vec![false; self.feeds.len()];
        let mut first_heard: Option<Instant> = None;
        while bytes < BATCH_BYTES && first_heard.is_none_or(|heard| heard.elapsed() < BATCH_AGE) {
            let wait = if first_heard.is_none() { POLL } else { Duration::ZERO };
            let heard = self.reader.poll(wait, |tag, fetched| {
                let feed = &mut self.feeds[tag];
                has_news[tag] = true;
                match fetched {
                    _ if !feed.running => {}
                    Fetched::Record(record, _) => {
                        (feed.cursor, feed.failure) = (record.offset + 1, None);
                        scanned += 1;
                        if sieve.passes(&record) {
                            let record = record.to_record();
                            bytes += record.footprint();
                            records.push(record);
                        }
                        if let Some(problem) = sieve.take_problem() {
                            undecoded += 1;
                            unresolved += u64::from(matches!(problem, Problem::Unavailable(_)));
                        }
                    }
                    Fetched::End(end) => (feed.cursor, feed.failure) = (feed.cursor.max(end), None),
                    Fetched::Failed(failure) => failures.extend(feed.fail(failure)),
                }
            });
            if heard == 0 {
                break;
            }
            first_heard.get_or_insert_with(Instant::now);
        }
        self.feeds.iter().filter(|feed| !feed.running).for_each(|feed| self.reader.stop(&feed.partition));
        for (feed, _) in self.feeds.iter_mut().zip(has_news).filter(|(_, has_news)| *has_news) {
            feed.heard = Instant::now();
            news.extend(feed.resume());
        }

        let moved = self.feeds.iter().zip(before).filter(|(feed, before)| feed.cursor != *before);
        let cursors: Cursors = moved.map(|(feed, _)| (feed.partition.clone(), feed.cursor)).collect();
        if !cursors.is_empty() {
            news.push(Live::Records { records, cursors, scanned, undecoded, unresolved });
        }
        news.append(&mut failures);
    }

    /// Starts what a survey shows to be new or readable again, and says what it shows to be stalled.
    fn mend(&mut self, survey: Survey, news: &mut Vec<Live>) -> Result<(), Failure> {
        let Survey { began, mut bounds, renewed, is_offline } = survey;
        let mut restart = !renewed.is_empty();
        news.extend(renewed.iter().cloned().map(Live::Renewed));
        self.feeds.retain_mut(|feed| {
            let found = bounds.remove(&feed.partition);
            if renewed.contains(&*feed.partition.topic) {
                (feed.running, feed.renewed, feed.failure) = (false, true, None);
                if found.is_none() {
                    // The new topic has fewer partitions.
                    news.extend(feed.resume());
                    return false;
                }
            } else if began < feed.heard {
                return true;
            }
            let deleted = || Failure::new(FailureKind::NotFound, "the topic no longer exists");
            match found.unwrap_or_else(|| Err(deleted())) {
                Ok(_) if feed.failure == Some(FailureKind::Denied) && feed.heard.elapsed() < DENIAL_LIFE => {}
                Ok(bounds) if !feed.running => {
                    news.extend(feed.rejoin(bounds, self.source.isolation).map(Live::Gap));
                    restart = true;
                }
                Ok(_) => news.extend(feed.resume()),
                Err(failure) if feed.running && !is_offline => news.extend(feed.stall(failure)),
                Err(_) => {}
            }
            true
        });
        for (partition, bounds) in bounds {
            if let Ok(bounds) = bounds {
                self.feeds.push(Feed::new(partition, bounds.start));
                restart = true;
            }
        }
        if restart { self.restart() } else { Ok(()) }
    }
}
