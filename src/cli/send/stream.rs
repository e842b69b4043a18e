//! Sending many records to every topic: paced, with progress, and stopping at the first failure.

use std::time::Instant;

use anyhow::{Context as _, Result, ensure};

use super::Args;
use super::input::Lines;
use super::ledger::{Ledger, Origin};
use super::receipt;
use super::schemas::Shaper;
use super::target::Target;
use crate::cli::console::{is_closed_pipe, notice};
use crate::cli::{Context, Exit, bar};
use crate::engine::Pace;
use crate::record::Outgoing;
use crate::text::{counted, grouped};

/// How many records are queued between two looks at their outcomes.
const STRIDE: u64 = 256;

/// A record has failed. Its ledger says why.
#[derive(Debug, thiserror::Error)]
#[error("a record failed")]
struct Halted;

pub struct Stream<'a> {
    ledgers: Vec<Ledger<'a>>,
    shapers: &'a [Shaper<'a>],
    args: &'a Args,
    context: &'a Context,
    pace: Pace,
    folds_partitions: bool,
    /// How many records of the input have been sent or skipped.
    passed: u64,
    skipped: u64,
    total: Option<u64>,
    started: Instant,
    /// Losing stdout must not stop the sending halfway, so its error waits for the end.
    printed: Result<()>,
}

impl<'a> Stream<'a> {
    /// `shapers` go with `targets`, and `total` counts the input's records, skipped ones too.
    pub fn start(
        targets: &'a [Target<'a>],
        shapers: &'a [Shaper<'a>],
        args: &'a Args,
        total: Option<u64>,
        context: &'a Context,
    ) -> Result<Self> {
        Ok(Self {
            ledgers: targets.iter().map(|target| Ledger::open(target, context)).collect::<Result<_>>()?,
            shapers,
            args,
            context,
            pace: Pace::new(args.rate.filter(|_| !context.dry_run)),
            folds_partitions: false,
            passed: 0,
            skipped: 0,
            total: total.map(|total| total.saturating_sub(args.skip.count())),
            started: Instant::now(),
            printed: Ok(()),
        })
    }

    /// Wraps a record's partition around those that each topic has.
    pub fn fold_partitions(&mut self) {
        self.folds_partitions = true;
    }

    /// `read` hands on the record that a line stands for.
    pub fn send_lines(
        mut self,
        mut lines: Lines,
        read: impl Fn(&[u8], &mut dyn FnMut(&Outgoing<'_>) -> Result<()>) -> Result<()>,
    ) -> Result<Exit> {
        let ending = loop {
            let step = lines.advance(&self.context.cancel, |line, bytes| {
                read(bytes, &mut |record| self.send(Some(line), record))
                    .with_context(|| format!("line {line}"))
            });
            match step {
                Ok(true) if self.settle() => {}
                Ok(true) => break Err(Halted.into()),
                step => break step.map(drop),
            }
        };
        self.close("line", lines.next_number(), &ending)
    }

    /// `make` hands on the record of a number, counted from 0.
    pub fn send_made(
        mut self,
        count: u64,
        mut make: impl FnMut(u64, &mut dyn FnMut(&Outgoing<'_>) -> Result<()>) -> Result<()>,
    ) -> Result<Exit> {
        let ending = (0..count).try_for_each(|number| {
            make(number, &mut |record| self.send(None, record))
                .with_context(|| format!("record {}", number + 1))
        });
        let next = self.passed + 1;
        self.close("record", next, &ending)
    }

    fn send(&mut self, line: Option<u64>, record: &Outgoing<'_>) -> Result<()> {
        let origin = Origin { number: self.passed + 1, line };
        if self.args.skip.contains(origin.number) {
            self.skipped += 1;
        } else {
            ensure!(self.pace.wait(&self.context.cancel).is_ok(), "interrupted");
            // The first record has its outcome at once, and a refusal of it would hold for all.
            let sent = self.passed - self.skipped;
            if sent % STRIDE == 1 || self.args.rate.is_some() {
                ensure!(self.settle(), Halted);
            }
            // A record that does not fit a later topic must not reach an earlier one.
            self.shapers[1..].iter().try_for_each(|shaper| shaper.check(record))?;
            for (ledger, shaper) in self.ledgers.iter_mut().zip(self.shapers) {
                let mut record = *record;
                if self.folds_partitions {
                    record.partition = record
                        .partition
                        .zip(ledger.target.partitions)
                        .map(|(id, count)| id % count.max(1) as i32);
                }
                shaper.shape(&record, |record| ledger.send(origin, record))?;
            }
        }
        self.passed += 1;
        Ok(())
    }

    /// Prints what has been acknowledged, and returns whether all is well.
    fn settle(&mut self) -> bool {
        let mut rows = Vec::new();
        for ledger in &mut self.ledgers {
            ledger.settle();
            rows.append(&mut ledger.unprinted);
        }
        if self.printed.is_ok() && !rows.is_empty() {
            rows.sort_by_key(|&(number, _)| number);
            if self.context.console.is_terminal {
                bar::clear();
            }
            self.printed =
                receipt::print(&rows.into_iter().map(|(_, row)| row).collect::<Vec<_>>(), self.context);
        }
        // Input without a known end may be being typed, where a bar would be in the way.
        if let Some(total) = self.total.filter(|_| self.started.elapsed() > bar::MOMENT) {
            let sent = self.ledgers.iter().map(|ledger| ledger.written).min().unwrap_or(0);
            bar::draw(sent as f64 / total.max(1) as f64, || {
                format!("{} of {} sent", grouped(sent as i64), grouped(total as i64))
            });
        }
        !self.ledgers.iter().any(Ledger::has_failed)
    }

    /// `next` is the first `unit` of the input that was not dealt with.
    fn close(mut self, unit: &str, next: u64, ending: &Result<()>) -> Result<Exit> {
        self.ledgers.iter_mut().for_each(Ledger::finish);
        let is_whole = self.settle() && ending.is_ok();
        bar::clear();
        if let Some(error) = ending.as_ref().err().filter(|error| !error.is::<Halted>()) {
            notice(format_args!("error: {error:#}"));
        }
        let blank = next - 1 - self.passed;
        let remarks = [
            (self.skipped > 0).then(|| format!("skipped {}", counted(self.skipped as i64, "record"))),
            (blank > 0).then(|| format!("skipped {}", counted(blank as i64, "blank line"))),
            ending.is_err().then(|| format!("nothing from {unit} {next} on was sent")),
        ];
        let remarks = remarks.into_iter().flatten().collect::<Vec<_>>();
        for ledger in &self.ledgers {
            ledger.report(unit, &remarks);
            if (ending.is_err() || ledger.has_failed()) && !self.context.dry_run {
                ledger.explain_resuming(&self.args.skip);
            }
        }
        match self.printed {
            Err(error) if !is_closed_pipe(&error) => Err(error),
            _ => Ok(if is_whole { Exit::Done } else { Exit::Incomplete }),
        }
    }
}
