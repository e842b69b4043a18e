//! `ottla read`: prints what a topic holds, and says how complete that is.

mod args;
mod columns;
mod file;
mod follow;
mod formats;
pub mod latest;
mod meter;
mod pipe;
mod printer;
mod printing;
mod report;
pub mod stats;

use std::io;
use std::ops::ControlFlow;

use anyhow::Result;
use parking_lot::Mutex;

pub use self::args::Args;
use self::args::Pass;
pub use self::follow::report_outages;
pub use self::meter::Meter;
pub use self::pipe::Pipe;
pub use self::printer::Printer;
pub use self::printing::Printing;
use super::console::notice;
use super::{Context, Exit};
use crate::engine::render::Layout;
use crate::engine::{
    Control, Coverage, Direction, Edge, Ending, ExportFile, PageSize, Plan, Progress, Purpose, Rendered,
    Source,
};
use crate::record::{Record, RecordRef};
use crate::text::counted;

/// `--last` holds this much while it reads backward. Beyond that it reads the records again.
const LAST_HELD_BYTES: usize = 32 << 20;

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    file::deliver(args.file.as_deref(), context, |file| print(args, context, file))
}

/// Also returns the number of matches.
fn print(args: &Args, context: &Context, file: Option<&ExportFile>) -> Result<(Exit, u64)> {
    let (mut source, layout) = (args.source(context)?, args.layout(context.output)?);
    let ((pass, limit), (from, _)) = (args.pass()?, args.selection.span(&context.clock)?);
    if matches!(pass, Pass::Last(_)) {
        source.purpose = Purpose::Sample;
    }
    let plan = args.selection.plan(&source, context)?;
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
        Pass::Dump => Some(read.dump(plan, None, limit)?),
        Pass::Sorted(direction) => Some(read.dump(plan, Some(direction), limit)?),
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
        let printer = Printer::new(file, context, layout, &source.decoder);
        let pipe = if file.is_some() { Pipe::default() } else { Pipe::watch(&context.cancel) };
        Self { context, source, printer, pipe, limit, matches: 0, gaps: 0 }
    }

    fn left(&self) -> usize {
        self.limit - self.matches as usize
    }

    /// Runs a read under the progress bar.
    fn metered<R>(&self, read: impl FnOnce(&Control) -> R) -> R {
        let control = Control::new(self.context.cancel.clone());
        self.printer.meter.during(|| control.progress(), || read(&control))
    }

    fn count(&mut self, plan: &Plan) -> Result<Coverage> {
        let (counts, coverage) = self.metered(|control| {
            self.context.engine.fold(plan, control, || 0, |count: &mut u64, _| *count += 1)
        });
        self.matches = counts.iter().sum();
        self.context.console.line(self.matches)?;
        Ok(coverage)
    }

    /// Prints up to `limit` matches, merged by time if there is a direction.
    fn dump(&mut self, plan: Plan, direction: Option<Direction>, limit: usize) -> Result<Coverage> {
        let (engine, printer, mut failure) = (&self.context.engine, &self.printer, None);
        let render = |record: &RecordRef, out: &mut Vec<u8>| printer.renderer.write(record, out);
        let write = |records: &Rendered| {
            printer.write_rendered(records).map_err(|error| {
                failure = Some(error);
                io::ErrorKind::Other.into()
            })
        };
        let coverage = self.metered(|control| match direction {
            Some(direction) => engine.dump_merged(plan, direction, control, limit, render, write),
            None => engine.dump(&plan, control, limit, render, write),
        });
        let coverage = coverage.map_err(|error| failure.unwrap_or_else(|| error.into()))?;
        self.matches = coverage.progress.matched;
        Ok(coverage)
    }

    fn last(&mut self, plan: &Plan, wanted: usize) -> Result<Coverage> {
        let Context { engine, cancel, .. } = self.context;
        let (mut held, mut bytes, mut found) = (Vec::new(), 0, 0);
        let (mut starts, ends) = (plan.ends(), plan.ends());
        let progress = Mutex::new(Progress { total: plan.offsets(), ..Progress::default() });
        let size = PageSize { records: wanted, bytes: usize::MAX };
        let read = || {
            engine.merge(plan.clone(), Direction::Newest).page(size, cancel, |step| {
                *progress.lock() = step.progress;
                found += step.records.len() as u64;
                bytes += step.records.iter().map(Record::footprint).sum::<usize>();
                if bytes <= LAST_HELD_BYTES {
                    held.extend(step.records);
                }
                starts.extend(step.cursors);
                ControlFlow::Continue(())
            })
        };
        let mut coverage = self.printer.meter.during(|| *progress.lock(), read);
        self.matches = found;
        if bytes <= LAST_HELD_BYTES {
            held.reverse();
            self.printer.print(&held)?;
            return Ok(coverage);
        }
        drop(held);
        let plan = engine.plan(&self.source, &Edge::Cursors(starts), &Edge::Cursors(ends), cancel)?;
        let again = self.dump(plan, Some(Direction::Oldest), wanted)?;
        coverage.gaps.extend(again.gaps);
        Ok(Coverage { ending: again.ending, ..coverage })
    }
}
