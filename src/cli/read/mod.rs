//! `ottla read`: prints what a topic holds, and says how complete that is.

mod args;
mod columns;
mod file;
mod formats;
pub mod latest;
mod meter;
mod pipe;
mod printer;
mod printing;
pub mod stats;

use std::collections::BTreeSet;
use std::io;
use std::ops::ControlFlow;

use anyhow::Result;
use parking_lot::Mutex;

use self::args::Pass;
pub use self::args::{Args, POSITIONS, parse_partitions, span};
pub use self::meter::Meter;
pub(super) use self::pipe::Pipe;
pub(super) use self::printer::{Printer, report_outages};
pub use self::printing::Printing;
use super::console::notice;
use super::{Context, Exit};
use crate::engine::render::Layout;
use crate::engine::{
    Control, Coverage, Cursors, Direction, Edge, Ending, ExportFile, FailureKind, Live, PageSize, Plan,
    Progress, Source, Step,
};
use crate::record::Record;
use crate::registry::Registry;
use crate::text::{counted, grouped};
use crate::time::Point;

/// `--last` holds this much while it reads backward. Beyond that it reads the records again.
const LAST_HELD_BYTES: usize = 32 << 20;
/// More gaps than this are only counted.
const GAPS_NAMED: usize = 20;

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    match &args.file {
        Some(path) => file::export(path, context, |file| print(args, context, Some(file))),
        None => Ok(print(args, context, None)?.0),
    }
}

/// Also returns the number of matches.
fn print(args: &Args, context: &Context, file: Option<&ExportFile>) -> Result<(Exit, u64)> {
    let (source, layout) = (args.source(context)?, args.layout(context.output)?);
    let ((pass, limit), (from, to)) = (args.pass()?, args.span(context)?);
    let plan = context.engine.plan(&source, &Edge::At(from), &Edge::At(to), &context.cancel)?;
    let ends = plan.ends();
    let mut read = Read::new(context, source, &plan, layout, file, limit);
    if pass != Pass::Count {
        read.printer.begin()?;
    }
    let coverage = match pass {
        _ if limit == 0 => return Ok((Exit::Done, 0)),
        Pass::Last(0) if !args.follow => return Ok((Exit::Done, 0)),
        Pass::Last(0) => None,
        Pass::Last(wanted) => Some(read.last(&plan, wanted)?),
        Pass::Count => Some(read.count(&plan)?),
        Pass::Dump => Some(read.dump(&plan)?),
        Pass::Sorted(direction) => Some(read.sorted(plan, direction, limit)?),
    };
    if coverage.as_ref().is_some_and(|coverage| coverage.ending == Ending::Cancelled) {
        read.pipe.check()?;
    }
    let is_complete = coverage.is_none_or(|coverage| read.report(&coverage));
    if args.follow && read.left() > 0 && !context.cancel.is_cancelled() {
        read.follow(ends, from)?;
    }
    Ok((read.finish(is_complete), read.matches))
}

/// One run.
struct Read<'a> {
    context: &'a Context,
    source: Source,
    printer: Printer<'a>,
    pipe: Pipe,
    /// The most matches to print.
    limit: usize,
    matches: u64,
    gaps: usize,
}

impl<'a> Read<'a> {
    fn new(
        context: &'a Context,
        source: Source,
        plan: &Plan,
        layout: Layout,
        file: Option<&'a ExportFile>,
        limit: usize,
    ) -> Self {
        if plan.held_back > 0 {
            notice(format_args!(
                "Held back behind an open transaction: {}.",
                counted(plan.held_back as i64, "offset")
            ));
        }
        let (printer, pipe) = match file {
            Some(_) => (Printer::to(file, context, layout, &source.decoder), Pipe::default()),
            None => (Printer::new(context, layout, &source.decoder), Pipe::watch(&context.cancel)),
        };
        Self { context, source, printer, pipe, limit, matches: 0, gaps: 0 }
    }

    /// Gives the last notices.
    fn finish(&self, is_complete: bool) -> Exit {
        self.printer.report_problems();
        let registry_failure = self.context.engine.registry().and_then(Registry::last_failure);
        if let Some(failure) = &registry_failure {
            notice(format_args!("Incomplete: {failure}"));
        }
        if !is_complete || self.gaps > 0 || registry_failure.is_some() {
            Exit::Incomplete
        } else if self.matches == 0 && !self.source.query.is_empty() {
            Exit::Negative
        } else {
            Exit::Done
        }
    }

    fn left(&self) -> usize {
        self.limit - self.matches as usize
    }

    /// Runs a read under the progress bar.
    fn metered<R>(&self, read: impl FnOnce(&Control) -> R) -> R {
        let control = Control::new(self.context.cancel.clone());
        self.printer.meter.during(|| control.progress(), || read(&control))
    }

    /// Passes up to `wanted` matches to `take`, merged by time, under the progress bar.
    fn merge(
        &self,
        plan: Plan,
        direction: Direction,
        wanted: usize,
        mut take: impl FnMut(Step) -> Result<()>,
    ) -> Result<Coverage> {
        let Context { engine, cancel, .. } = self.context;
        let (progress, mut taken) =
            (Mutex::new(Progress { total: plan.offsets(), ..Progress::default() }), Ok(()));
        let size = PageSize { records: wanted, bytes: usize::MAX };
        let read = || {
            engine.merge(plan, direction).page(size, cancel, |step| {
                *progress.lock() = step.progress;
                taken = take(step);
                go_on_if(taken.is_ok())
            })
        };
        let coverage = self.printer.meter.during(|| *progress.lock(), read);
        taken.map(|()| coverage)
    }

    fn count(&mut self, plan: &Plan) -> Result<Coverage> {
        let (counts, coverage) = self.metered(|control| {
            self.context.engine.fold(plan, control, || 0, |count: &mut u64, _| *count += 1)
        });
        self.matches = counts.iter().sum();
        self.context.console.line(self.matches)?;
        Ok(coverage)
    }

    fn dump(&mut self, plan: &Plan) -> Result<Coverage> {
        let (printer, mut failure) = (&self.printer, None);
        let write = |lines: &[u8]| {
            printer.write(lines).map_err(|error| {
                failure = Some(error);
                io::ErrorKind::Other.into()
            })
        };
        let limit = Some(self.limit as u64);
        let coverage = self.metered(|control| {
            self.context.engine.dump(plan, control, limit, |record, out| printer.render(record, out), write)
        });
        let coverage = coverage.map_err(|error| failure.unwrap_or_else(|| error.into()))?;
        self.matches = coverage.progress.matched;
        Ok(coverage)
    }

    fn sorted(&mut self, plan: Plan, direction: Direction, wanted: usize) -> Result<Coverage> {
        let mut printed = 0;
        let coverage = self.merge(plan, direction, wanted, |Step { records, .. }| {
            printed += records.len() as u64;
            self.printer.print(&records)
        });
        self.matches = printed;
        coverage
    }

    fn last(&mut self, plan: &Plan, wanted: usize) -> Result<Coverage> {
        let (mut held, mut bytes, mut found) = (Vec::new(), 0, 0);
        let (mut starts, ends) = (plan.ends(), plan.ends());
        let mut coverage = self.merge(plan.clone(), Direction::Newest, wanted, |step| {
            found += step.records.len() as u64;
            bytes += step.records.iter().map(Record::footprint).sum::<usize>();
            if bytes <= LAST_HELD_BYTES {
                held.extend(step.records);
            }
            starts.extend(step.cursors);
            Ok(())
        })?;
        self.matches = found;
        if bytes <= LAST_HELD_BYTES {
            held.reverse();
            self.printer.print(&held)?;
            return Ok(coverage);
        }
        drop(held);
        let Context { engine, cancel, .. } = self.context;
        let plan = engine.plan(&self.source, &Edge::Cursors(starts), &Edge::Cursors(ends), cancel)?;
        let again = self.sorted(plan, Direction::Oldest, wanted)?;
        coverage.gaps.extend(again.gaps);
        Ok(Coverage { ending: again.ending, ..coverage })
    }

    fn follow(&mut self, ends: Cursors, from: Point) -> Result<()> {
        let Context { engine, cancel, .. } = self.context;
        report_outages(engine);
        let (mut printed, mut seen, mut left) = (Ok(()), 0, self.left());
        let mut readable: BTreeSet<_> = ends.keys().cloned().collect();
        let mut registry = engine.registry();
        engine.tail(&self.source, ends, cancel, |live| {
            if let Some(failure) = registry.and_then(Registry::last_failure) {
                notice(format_args!("Some records are not decoded: {failure}"));
                registry = None;
            }
            match live {
                Live::Records { mut records, scanned, .. } => {
                    // `--from` may lie beyond what the topic held at the start.
                    records.retain(|record| match from {
                        Point::Offset(first) => record.offset >= first,
                        Point::Time(first) => record.timestamp.is_some_and(|time| time >= first),
                        Point::Start | Point::End => true,
                    });
                    records.truncate(left);
                    left -= records.len();
                    seen += scanned;
                    self.matches += records.len() as u64;
                    printed = self.printer.print(&records);
                }
                Live::Gap(gap) => {
                    self.gaps += 1;
                    notice(format_args!("Not read: {gap}"));
                    // An outage passes, but with Read denied everywhere there is nothing to wait for.
                    if gap.failure.kind == FailureKind::Denied
                        && readable.remove(&gap.partition)
                        && readable.is_empty()
                    {
                        return ControlFlow::Break(());
                    }
                }
            }
            go_on_if(printed.is_ok() && left > 0)
        })?;
        printed?;
        if left == 0 {
            return Ok(());
        }
        self.pipe.check()?;
        notice(format_args!(
            "Stopped following after {}; {} printed in all.",
            counted(seen as i64, "new record"),
            grouped(self.matches as i64)
        ));
        Ok(())
    }

    /// Says what a read left out, and returns whether it answered the whole question.
    fn report(&self, coverage: &Coverage) -> bool {
        let Coverage { ending, progress, gaps } = coverage;
        for gap in gaps.iter().take(GAPS_NAMED) {
            notice(format_args!("Not read: {gap}"));
        }
        if gaps.len() > GAPS_NAMED {
            notice(format_args!("Not read: {}.", counted((gaps.len() - GAPS_NAMED) as i64, "more range")));
        }
        if progress.undecoded > 0 {
            let undecoded = counted(progress.undecoded as i64, "record");
            notice(format_args!("Searched only as raw bytes: {undecoded} that did not decode."));
        }
        let scanned = counted(progress.scanned as i64, "record");
        let verdict = match ending {
            Ending::Cancelled => "Interrupted",
            Ending::Complete | Ending::Limited if gaps.is_empty() && progress.unresolved == 0 => {
                if self.matches == 0 && !self.source.query.is_empty() {
                    notice(format_args!("No match in {scanned}."));
                }
                return true;
            }
            // Every offset was read, and the registry's failure is told at the end.
            _ if gaps.is_empty() => return false,
            _ => "Incomplete",
        };
        notice(format_args!(
            "{verdict}: covered {} of {}, with {} in {scanned}.",
            grouped(progress.covered as i64),
            counted(progress.total as i64, "offset"),
            counted(self.matches as i64, "match"),
        ));
        false
    }
}

fn go_on_if(condition: bool) -> ControlFlow<()> {
    if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
