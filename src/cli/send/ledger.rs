//! One topic's part in a send of many records: its receipts, and exactly which were written.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use super::receipt::{self, Row};
use super::skip;
use super::target::Target;
use crate::cli::Context;
use crate::cli::console::notice;
use crate::engine::{Bulk, Failure, FailureKind, Ranges, Receipt};
use crate::record::Outgoing;
use crate::text::{self, counted};

/// Up to this many records get a receipt each as text; more are summed up by partition.
const RECEIPTS_LISTED: u64 = 200;

type Outcomes = Vec<(u64, Result<Receipt, Failure>)>;

/// Where a record is in the input. Both count from 1.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub number: u64,
    pub line: Option<u64>,
}

/// One partition's share of what was written.
#[derive(Default)]
struct Share {
    records: i64,
    first: Option<i64>,
    last: Option<i64>,
}

pub struct Ledger<'a> {
    pub target: &'a Target<'a>,
    context: &'a Context,
    /// `None` in a dry run, and once finished.
    bulk: Option<Bulk>,
    inbox: Arc<Mutex<Outcomes>>,
    /// Each record from the oldest one under way; `None` once it has its outcome.
    waiting: VecDeque<Option<Origin>>,
    /// The index, in order of sending, of the front of `waiting`.
    first_waiting: u64,
    /// The number of the last record that was tried.
    reached: u64,
    pub written: u64,
    shares: BTreeMap<Option<i32>, Share>,
    /// The lines, or for a template the records, that failed, by cause.
    failures: BTreeMap<String, Ranges>,
    refused: Ranges,
    unconfirmed: Ranges,
    figures: Vec<String>,
    pub unprinted: Vec<(u64, Row<'a>)>,
}

impl<'a> Ledger<'a> {
    pub fn open(target: &'a Target<'a>, context: &'a Context) -> Result<Self> {
        let inbox = Arc::new(Mutex::new(Outcomes::new()));
        let outcomes = Arc::clone(&inbox);
        let on_outcome = move |index, outcome| outcomes.lock().push((index, outcome));
        Ok(Self {
            target,
            context,
            bulk: target.writer.as_ref().map(|writer| writer.bulk(target.topic, on_outcome)).transpose()?,
            inbox,
            waiting: VecDeque::new(),
            first_waiting: 0,
            reached: 0,
            written: 0,
            shares: BTreeMap::new(),
            failures: BTreeMap::new(),
            refused: Ranges::default(),
            unconfirmed: Ranges::default(),
            figures: Vec::new(),
            unprinted: Vec::new(),
        })
    }

    pub fn send(&mut self, origin: Origin, record: &Outgoing<'_>) {
        self.reached = origin.number;
        let Some(bulk) = &mut self.bulk else { return self.accept(origin, self.target.preview(record)) };
        self.waiting.push_back(Some(origin));
        bulk.send(record);
    }

    pub fn has_failed(&self) -> bool {
        !self.failures.is_empty()
    }

    fn accept(&mut self, origin: Origin, mut row: Row<'a>) {
        self.written += 1;
        let share = self.shares.entry(row.partition).or_default();
        *share = Share { records: share.records + 1, first: share.first.or(row.offset), last: row.offset };
        if self.context.wants_json() || self.written <= RECEIPTS_LISTED {
            row.line = origin.line;
            self.unprinted.push((origin.number, row));
        }
    }

    /// Books the outcomes that have arrived.
    pub fn settle(&mut self) {
        let outcomes = std::mem::take(&mut *self.inbox.lock());
        for (index, outcome) in outcomes {
            let origin = self.waiting[(index - self.first_waiting) as usize].take().unwrap_or_default();
            match outcome {
                Ok(receipt) => self.accept(origin, Row::acknowledged(self.target.topic, &receipt)),
                Err(Failure { kind, message }) => {
                    let fate = if kind == FailureKind::Unconfirmed {
                        &mut self.unconfirmed
                    } else {
                        &mut self.refused
                    };
                    fate.insert(origin.number..=origin.number);
                    let place = origin.line.unwrap_or(origin.number);
                    self.failures.entry(message).or_default().insert(place..=place);
                }
            }
        }
        while self.waiting.pop_front_if(|origin| origin.is_none()).is_some() {
            self.first_waiting += 1;
        }
    }

    /// Waits for the records under way.
    pub fn finish(&mut self) {
        self.figures = self.bulk.take().map(|bulk| bulk.finish().figures()).unwrap_or_default();
        self.settle();
    }

    /// `unit` is what the input consists of, and `remarks` end the summary.
    pub fn report(&self, unit: &str, remarks: &[String]) {
        let (topic, records) = (self.target.topic, |count: u64| counted(count as i64, "record"));
        for (cause, places) in &self.failures {
            let (plural, list) = (if places.count() == 1 { "" } else { "s" }, places.to_string());
            notice(format_args!("error: {unit}{plural} {}: {cause}", text::truncate(&list, 200)));
        }
        if self.written > RECEIPTS_LISTED && !self.context.wants_json() {
            notice(format_args!(
                "Those are the first {RECEIPTS_LISTED} receipts; -o json prints all. By partition:"
            ));
            for (&partition, share) in &self.shares {
                let offsets = share.first.zip(share.last).map(|(first, last)| format!("@{first} to {last}"));
                let place = receipt::place(topic, partition) + &offsets.unwrap_or_default();
                notice(format_args!("  {place} · {}", counted(share.records, "record")));
            }
        }
        let verb = if self.context.dry_run { "Would send" } else { "Sent" };
        let mut summary = vec![format!("{verb} {} to {topic}", records(self.written))];
        for (numbers, fate) in [(&self.refused, "failed"), (&self.unconfirmed, "may have been written")] {
            summary.extend((!numbers.is_empty()).then(|| format!("{} {fate}", records(numbers.count()))));
        }
        notice(format_args!("{}.", [&summary, remarks].concat().join("; ")));
        if self.written > 0 && !self.figures.is_empty() {
            notice(format_args!("  {}", self.figures.join(" · ")));
        }
    }

    /// Says how to send the rest of the same input, given what this run was told to skip.
    pub fn explain_resuming(&self, skipped: &Ranges) {
        let mut done = self.refused.complement(1..=self.reached);
        done.extend(skipped.runs());
        let mut not_done = done.complement(1..=u64::MAX - 1);
        not_done.extend(self.unconfirmed.runs());
        let (topic, surely) = (self.target.topic, skip::option(&not_done.complement(1..=u64::MAX - 1)));
        notice(format_args!("To resume, send the same input to {topic} with {surely}"));
        if !self.unconfirmed.is_empty() {
            let option = skip::option(&done);
            notice(format_args!(
                "That repeats any unconfirmed record that did arrive. To leave them all out: {option}"
            ));
        }
    }
}
