//! Following the ends of partitions. Records come in the order that they arrive.
//!
//! The client itself carries on from its position after an outage. What it cannot mend (retention,
//! a topic made anew, new partitions) is found by a survey on a second thread, so that one slow
//! broker does not hold up the others' records.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::plan::{UNKNOWN_END, expired};
use super::source::Sieve;
use super::{Cursors, Gap, Source};
use crate::codec::Problem;
use crate::engine::pool::Lease;
use crate::engine::{Bounds, Cancel, Engine, Failure, FailureKind, Isolation, PerPartition};
use crate::kafka::{Fetch, Fetched};
use crate::record::{Partition, Record};

const POLL: Duration = Duration::from_millis(100);
const SURVEY_INTERVAL: Duration = Duration::from_secs(3);
const BATCH_BYTES: usize = 1 << 20;
const BATCH_AGE: Duration = Duration::from_millis(20);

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
    /// Offsets that were lost; or, without offsets, a partition that is failing and will be retried.
    Gap(Gap),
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
            feeds: Vec::new(),
        };
        for (partition, cursor) in from {
            tail.feeds.push(Feed { partition, cursor, running: false, renewed: false, failure: None });
        }
        tail.start_known();

        let ((report, reports), done) = (mpsc::sync_channel(1), Cancel::default());
        let surveyor = (self.clone(), source.clone(), done.clone());
        thread::spawn(move || survey(&surveyor.0, &surveyor.1, &surveyor.2, &report));
        let _stop_survey = done.on_drop();

        let mut sieve = source.filter().sieve();
        let mut news = Vec::new();
        while !cancel.is_cancelled() {
            tail.read(&mut sieve, &mut news);
            if let Ok(report) = reports.try_recv() {
                tail.mend(report, &mut news)?;
            }
            if news.drain(..).try_for_each(&mut emit).is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// The state of the followed topics, as their leaders tell it.
struct Survey {
    bounds: PerPartition<Bounds>,
    /// Topics that were deleted and created again since the last survey.
    renewed: Vec<String>,
}

/// An outage shows in the link, and a deleted topic in the reader's errors, so failures are skipped.
fn survey(engine: &Engine, source: &Source, done: &Cancel, report: &mpsc::SyncSender<Survey>) {
    let mut known_ids = BTreeMap::new();
    loop {
        if let Ok(topics) = source.find(engine, done) {
            let mut renewed = Vec::new();
            for (name, id) in engine.admin().topic_ids(&topics, done).unwrap_or_default() {
                renewed.extend(
                    known_ids.insert(name.clone(), id.clone()).filter(|old| *old != id).map(|_| name),
                );
            }
            _ = report.send(Survey { bounds: engine.bounds(&source.narrow(topics), done), renewed });
        }
        if !done.sleep(SURVEY_INTERVAL) {
            return;
        }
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
    /// The last one reported, so that it is not reported again at each retry.
    failure: Option<Failure>,
}

impl Feed {
    fn fail(&mut self, failure: Failure, news: &mut Vec<Live>) {
        self.running = false;
        // The next survey tells which offsets went missing.
        if failure.kind != FailureKind::OutOfRange && self.failure.as_ref() != Some(&failure) {
            news.push(Live::Gap(Gap {
                partition: self.partition.clone(),
                offsets: None,
                failure: failure.clone(),
            }));
        }
        self.failure = Some(failure);
    }

    /// Moves the cursor into the log, and says what that skips.
    fn rejoin(&mut self, bounds: Bounds, isolation: Isolation) -> Option<Gap> {
        let end = if isolation == Isolation::Committed { bounds.stable } else { bounds.end };
        let gap = |message: &str| Gap {
            partition: self.partition.clone(),
            offsets: None,
            failure: Failure::new(FailureKind::OutOfRange, message),
        };
        let out_of_range =
            self.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::OutOfRange);
        let (cursor, gap) = if self.cursor == UNKNOWN_END {
            (end, Some(gap("readable again; what was written before now is not shown")))
        } else if self.renewed {
            (bounds.start, Some(gap("the topic was deleted and created again; following it from its start")))
        } else if self.cursor > bounds.end && out_of_range {
            (end, Some(gap("the log was cut back; following it from its new end")))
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

    /// Waits for records, and takes those that follow closely as one batch.
    fn read(&mut self, sieve: &mut Sieve, news: &mut Vec<Live>) {
        let before: Vec<i64> = self.feeds.iter().map(|feed| feed.cursor).collect();
        let (mut records, mut bytes, mut scanned, mut failures) = (Vec::new(), 0, 0, Vec::new());
        let (mut undecoded, mut unresolved) = (0, 0);
        let mut first_heard: Option<Instant> = None;
        while bytes < BATCH_BYTES && first_heard.is_none_or(|heard| heard.elapsed() < BATCH_AGE) {
            let wait = if first_heard.is_none() { POLL } else { Duration::ZERO };
            let heard = self.reader.poll(wait, |tag, fetched| {
                let feed = &mut self.feeds[tag];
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
                    Fetched::Failed(failure) => feed.fail(failure, &mut failures),
                }
            });
            if heard == 0 {
                break;
            }
            first_heard.get_or_insert_with(Instant::now);
        }
        self.feeds.iter().filter(|feed| !feed.running).for_each(|feed| self.reader.stop(&feed.partition));

        let moved = self.feeds.iter().zip(before).filter(|(feed, before)| feed.cursor != *before);
        let cursors: Cursors = moved.map(|(feed, _)| (feed.partition.clone(), feed.cursor)).collect();
        if !cursors.is_empty() {
            news.push(Live::Records { records, cursors, scanned, undecoded, unresolved });
        }
        news.append(&mut failures);
    }

    /// Starts what a survey shows to be new or readable again.
    fn mend(&mut self, survey: Survey, news: &mut Vec<Live>) -> Result<(), Failure> {
        let mut surveyed: BTreeMap<Partition, Bounds> = survey
            .bounds
            .into_iter()
            .filter_map(|(partition, bounds)| Some((partition, bounds.ok()?)))
            .collect();
        let mut restart = false;
        for feed in &mut self.feeds {
            if survey.renewed.iter().any(|name| **name == *feed.partition.topic) {
                (feed.running, feed.renewed) = (false, true);
            }
            if let Some(bounds) = surveyed.remove(&feed.partition).filter(|_| !feed.running) {
                news.extend(feed.rejoin(bounds, self.source.isolation).map(Live::Gap));
                restart = true;
            }
        }
        for (partition, bounds) in surveyed {
            self.feeds.push(Feed {
                partition,
                cursor: bounds.start,
                running: false,
                renewed: false,
                failure: None,
            });
            restart = true;
        }
        if restart {
            // The old client's picture of the topic is out of date.
            self.reader.distrust();
            self.reader = self.engine.lease(Fetch::Waiting, self.source.isolation)?;
            self.start_known();
        }
        Ok(())
    }
}
