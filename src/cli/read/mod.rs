//! `ottla read`: prints what a topic holds, and says how complete that is.

mod columns;
mod printer;

use std::io;
use std::ops::ControlFlow;

use anyhow::{Context as _, Result, ensure};

use self::printer::Printer;
use super::console::notice;
use super::{Context, Exit, parse_query};
use crate::codec::{Decoder, Format, Part};
use crate::engine::{
    Control, Coverage, Cursors, Direction, Edge, Ending, Live, PageSize, Plan, Source, Step,
};
use crate::record::Record;
use crate::text::{counted, grouped};
use crate::time::Point;

/// How many records `--follow` starts with.
const FOLLOW_CONTEXT: usize = 10;
/// `--last` holds this much while it reads backward. Beyond that it reads the records again.
const LAST_HELD_BYTES: usize = 32 << 20;
/// More gaps than this are only counted.
const GAPS_NAMED: usize = 20;

const POSITIONS: &str = "\
POS is start, end, an offset (in each partition), a time ago (15m, -2h) or a time (09:00,
\"2027-01-02 09:00\", 2027-01-02T09:00Z, @EPOCH_MS). A time with no zone is local.";

#[derive(clap::Args)]
#[command(after_help = POSITIONS)]
pub struct Args {
    /// Names, or globs such as 'orders.*'
    #[arg(required = true, value_name = "TOPIC")]
    topics: Vec<String>,
    /// Only records that match
    #[arg(short, long)]
    query: Option<String>,
    /// The newest N matches, printed oldest first
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// Start here
    #[arg(long, value_name = "POS", allow_hyphen_values = true)]
    from: Option<String>,
    /// Stop before here
    #[arg(long, value_name = "POS", allow_hyphen_values = true)]
    to: Option<String>,
    /// Print only the number of matches
    #[arg(long, conflicts_with_all = ["last", "follow"])]
    count: bool,
    /// Go on printing new records; alone, it starts with the last 10
    #[arg(short, long, conflicts_with = "to")]
    follow: bool,
    /// Read keys as text, json or hex [default: detect]
    #[arg(long, value_name = "FORMAT")]
    key_format: Option<Format>,
    /// Read values as text, json or hex [default: detect]
    #[arg(long, value_name = "FORMAT")]
    value_format: Option<Format>,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let source = Source {
        topics: args.topics.clone(),
        query: parse_query(args.query.as_deref(), &context.clock)?,
        decoder: Decoder::default()
            .with_format(Part::Key, args.key_format)
            .with_format(Part::Value, args.value_format),
        ..Source::default()
    };
    let (from, to) = args.span(context)?;
    let plan = context.engine.plan(&source, &Edge::At(from), &Edge::At(to), &context.cancel)?;
    if plan.held_back > 0 {
        notice(format_args!(
            "Held back behind an open transaction: {}.",
            counted(plan.held_back as i64, "offset")
        ));
    }
    let ends = plan.ends();
    let mut read =
        Read { context, printer: Printer::new(context, &source.decoder), source, matches: 0, gaps: 0 };

    let coverage = match args.last.or((args.follow && args.from.is_none()).then_some(FOLLOW_CONTEXT)) {
        _ if args.count => read.count(&plan)?,
        Some(wanted) => read.last(&plan, wanted)?,
        None => read.dump(&plan)?,
    };
    let is_complete = coverage.is_none_or(|coverage| read.report(&coverage));
    if args.follow && !context.cancel.is_cancelled() {
        read.follow(ends, from)?;
    }
    read.printer.report_problems();
    Ok(if !is_complete || read.gaps > 0 {
        Exit::Incomplete
    } else if read.matches == 0 && !read.source.query.is_empty() {
        Exit::Negative
    } else {
        Exit::Done
    })
}

impl Args {
    fn span(&self, context: &Context) -> Result<(Point, Point)> {
        let point =
            |text: Option<&str>, default| text.map_or(Ok(default), |text| Point::parse(text, &context.clock));
        let from = point(self.from.as_deref(), Point::Start).context("--from")?;
        let to = point(self.to.as_deref(), Point::End).context("--to")?;
        if let (Point::Offset(from), Point::Offset(to)) | (Point::Time(from), Point::Time(to)) = (from, to) {
            ensure!(from <= to, "--from is later than --to");
        }
        Ok((from, to))
    }
}

/// One run. Each way of reading returns its coverage, or `None` if there was nothing to read.
struct Read<'a> {
    context: &'a Context,
    source: Source,
    printer: Printer,
    matches: u64,
    gaps: usize,
}

impl Read<'_> {
    fn control(&self) -> Control {
        Control::new(self.context.cancel.clone())
    }

    fn count(&mut self, plan: &Plan) -> Result<Option<Coverage>> {
        let (counts, coverage) =
            self.context.engine.fold(plan, &self.control(), || 0, |count: &mut u64, _| *count += 1);
        self.matches = counts.iter().sum();
        self.context.console.line(self.matches)?;
        Ok(Some(coverage))
    }

    fn dump(&mut self, plan: &Plan) -> Result<Option<Coverage>> {
        let mut failure = None;
        let coverage = self.context.engine.dump(
            plan,
            &self.control(),
            None,
            |record, out| self.printer.render(record, out),
            |lines| {
                self.printer.write(lines).map_err(|error| {
                    failure = Some(error);
                    io::ErrorKind::Other.into()
                })
            },
        );
        let coverage = coverage.map_err(|error| failure.unwrap_or_else(|| error.into()))?;
        self.matches = coverage.progress.matched;
        Ok(Some(coverage))
    }

    fn last(&mut self, plan: &Plan, wanted: usize) -> Result<Option<Coverage>> {
        if wanted == 0 {
            return Ok(None);
        }
        let Context { engine, cancel, .. } = self.context;
        let (mut held, mut bytes) = (Vec::new(), 0);
        let (mut starts, ends) = (plan.ends(), plan.ends());
        let size = PageSize { records: wanted, bytes: usize::MAX };
        let mut coverage = engine.merge(plan.clone(), Direction::Newest).page(size, cancel, |step| {
            self.matches += step.records.len() as u64;
            bytes += step.records.iter().map(Record::footprint).sum::<usize>();
            if bytes <= LAST_HELD_BYTES {
                held.extend(step.records);
            }
            starts.extend(step.cursors);
            ControlFlow::Continue(())
        });
        if bytes <= LAST_HELD_BYTES {
            held.reverse();
            self.printer.print(&held)?;
            return Ok(Some(coverage));
        }
        drop(held);
        let plan = engine.plan(&self.source, &Edge::Cursors(starts), &Edge::Cursors(ends), cancel)?;
        let mut printed = Ok(());
        let again = engine.merge(plan, Direction::Oldest).page(size, cancel, |Step { records, .. }| {
            printed = self.printer.print(&records);
            go_on_if(printed.is_ok())
        });
        printed?;
        coverage.gaps.extend(again.gaps);
        Ok(Some(Coverage { ending: again.ending, ..coverage }))
    }

    fn follow(&mut self, ends: Cursors, from: Point) -> Result<()> {
        let Context { engine, cancel, .. } = self.context;
        printer::report_outages(engine);
        let (mut printed, mut seen) = (Ok(()), 0);
        engine.tail(&self.source, ends, cancel, |live| {
            match live {
                Live::Records { mut records, scanned, .. } => {
                    // `--from` may lie beyond what the topic held at the start.
                    records.retain(|record| match from {
                        Point::Offset(first) => record.offset >= first,
                        Point::Time(first) => record.timestamp.is_some_and(|time| time >= first),
                        Point::Start | Point::End => true,
                    });
                    seen += scanned;
                    self.matches += records.len() as u64;
                    printed = self.printer.print(&records);
                }
                Live::Gap(gap) => {
                    self.gaps += 1;
                    notice(format_args!("Not read: {gap}"));
                }
            }
            go_on_if(printed.is_ok())
        })?;
        printed?;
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
        let scanned = counted(progress.scanned as i64, "record");
        let verdict = match ending {
            Ending::Cancelled => "Interrupted",
            Ending::Complete | Ending::Limited if gaps.is_empty() => {
                if self.matches == 0 && !self.source.query.is_empty() {
                    notice(format_args!("No match in {scanned}."));
                }
                return true;
            }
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
