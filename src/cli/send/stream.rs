//! `send --input lines`: a record for each line, and an exact account of which ones were written.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use parking_lot::Mutex;

use super::Target;
use super::input::{self, Lines, Separator};
use super::receipt::{self, Row};
use super::schemas::Shaper;
use crate::cli::console::{is_closed_pipe, notice};
use crate::cli::{Context, Exit};
use crate::engine::{Failure, Receipt};
use crate::record::Outgoing;
use crate::text::counted;

/// Up to this many records get a receipt each as text; more are summed up by partition.
const RECEIPTS_LISTED: u64 = 200;

type Outcomes = Vec<(u64, Result<Receipt, Failure>)>;

/// Stops reading at the first bad line or failed record, and waits for those under way.
pub fn send(
    target: &Target<'_>,
    template: Outgoing<'_>,
    separator: Option<&Separator>,
    shaper: &Shaper<'_>,
    context: &Context,
) -> Result<Exit> {
    let outcomes = Arc::new(Mutex::new(Outcomes::new()));
    let inbox = outcomes.clone();
    let on_outcome = move |index, outcome| inbox.lock().push((index, outcome));
    let mut sender =
        (!context.dry_run).then(|| target.writer.sender(target.topic, on_outcome)).transpose()?;
    let mut ledger = Ledger::new(target.topic, context);
    let mut lines = Lines::new(io::stdin());

    let is_all_read = loop {
        let step = lines.advance(&context.cancel, |number, line| {
            let send = |record: &Outgoing<'_>| match &mut sender {
                Some(sender) => {
                    ledger.waiting.push_back(Some(number));
                    sender.send(record);
                }
                None => ledger.accept(number, target.preview(record)),
            };
            let record = input::record(template, line, separator);
            record.and_then(|record| shaper.shape(&record, send)).with_context(|| format!("line {number}"))
        });
        let arrived = std::mem::take(&mut *outcomes.lock());
        ledger.settle(arrived);
        match step {
            Ok(true) if ledger.failures.is_empty() => {}
            step => break step.map(|is_open| !is_open),
        }
    };
    if let Some(sender) = sender {
        sender.finish();
    }
    ledger.settle(std::mem::take(&mut *outcomes.lock()));

    if let Err(error) = &is_all_read {
        notice(format_args!("error: {error:#}"));
    }
    ledger.close(lines.next_number(), is_all_read.unwrap_or(false))
}

/// One partition's share of what was written.
#[derive(Default)]
struct Share {
    records: i64,
    first: Option<i64>,
    last: Option<i64>,
}

struct Ledger<'a> {
    topic: &'a str,
    context: &'a Context,
    /// The line of each record from the oldest one under way; `None` once it has its outcome.
    waiting: VecDeque<Option<u64>>,
    /// The index, in order of sending, of the front of `waiting`.
    first_waiting: u64,
    written: u64,
    shares: BTreeMap<Option<i32>, Share>,
    /// The lines that failed, by cause.
    failures: BTreeMap<String, Vec<u64>>,
    unprinted: Vec<Row<'a>>,
    /// Losing stdout must not stop the sending halfway, so its error waits for the end.
    printed: Result<()>,
}

impl<'a> Ledger<'a> {
    fn new(topic: &'a str, context: &'a Context) -> Self {
        Self {
            topic,
            context,
            waiting: VecDeque::new(),
            first_waiting: 0,
            written: 0,
            shares: BTreeMap::new(),
            failures: BTreeMap::new(),
            unprinted: Vec::new(),
            printed: Ok(()),
        }
    }

    fn accept(&mut self, line: u64, mut row: Row<'a>) {
        self.written += 1;
        let share = self.shares.entry(row.partition).or_default();
        *share = Share { records: share.records + 1, first: share.first.or(row.offset), last: row.offset };
        if self.context.wants_json() || self.written <= RECEIPTS_LISTED {
            row.line = Some(line);
            self.unprinted.push(row);
        }
    }

    fn settle(&mut self, outcomes: Outcomes) {
        for (index, outcome) in outcomes {
            let line = self.waiting[(index - self.first_waiting) as usize].take().unwrap_or_default();
            match outcome {
                Ok(receipt) => self.accept(line, Row::acknowledged(self.topic, &receipt)),
                Err(failure) => self.failures.entry(failure.message).or_default().push(line),
            }
        }
        while self.waiting.pop_front_if(|line| line.is_none()).is_some() {
            self.first_waiting += 1;
        }
        let mut rows = std::mem::take(&mut self.unprinted);
        if self.printed.is_ok() && !rows.is_empty() {
            rows.sort_by_key(|row| row.line);
            self.printed = receipt::print(&rows, self.context);
        }
    }

    fn close(mut self, next_line: u64, is_all_read: bool) -> Result<Exit> {
        let mut failed = 0;
        for (cause, lines) in &mut self.failures {
            failed += lines.len() as u64;
            lines.sort_unstable();
            notice(format_args!("error: {}: {cause}", name_lines(lines)));
        }
        if self.written > RECEIPTS_LISTED && !self.context.wants_json() {
            notice(format_args!(
                "Those are the first {RECEIPTS_LISTED} receipts; -o json prints all. By partition:"
            ));
            for (&partition, share) in &self.shares {
                let offsets = share.first.zip(share.last).map(|(first, last)| format!("@{first} to {last}"));
                let place = receipt::place(self.topic, partition) + &offsets.unwrap_or_default();
                notice(format_args!("  {place} · {}", counted(share.records, "record")));
            }
        }
        let verb = if self.context.dry_run { "Would send" } else { "Sent" };
        let blank = next_line - 1 - self.written - failed;
        let summary = [
            Some(format!("{verb} {} to {}", counted(self.written as i64, "record"), self.topic)),
            (failed > 0).then(|| format!("{} failed", counted(failed as i64, "record"))),
            (blank > 0).then(|| format!("skipped {}", counted(blank as i64, "blank line"))),
            (!is_all_read).then(|| format!("nothing from line {next_line} on was sent")),
        ];
        notice(format_args!("{}.", summary.into_iter().flatten().collect::<Vec<_>>().join("; ")));
        match self.printed {
            Err(error) if !is_closed_pipe(&error) => Err(error),
            _ if is_all_read && failed == 0 => Ok(Exit::Done),
            _ => Ok(Exit::Incomplete),
        }
    }
}

/// `line 3`, or `lines 3, 7-9`.
fn name_lines(sorted: &[u64]) -> String {
    let runs = sorted.chunk_by(|line, next| line + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    format!("{} {}", if sorted.len() == 1 { "line" } else { "lines" }, runs.collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn neighbouring_lines_are_named_as_a_range() {
        assert_eq!(super::name_lines(&[3, 7, 8, 9, 11, 12]), "lines 3, 7-9, 11-12");
    }
}
