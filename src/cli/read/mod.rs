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
    Control, Coverage, Direction, Edge, Ending, ExportFile, PageSize, Plan, Progress, Purpose, Source, Step,
};
use crate::record::Record;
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
}

fn go_on_if(condition: bool) -> ControlFlow<()> {
    if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
