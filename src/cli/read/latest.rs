//! `ottla latest`: prints the last record of each key, as `read` prints.

use std::path::PathBuf;

use anyhow::Result;

use super::{Printing, Read, file};
use crate::cli::console::notice;
use crate::cli::selection::{Partitions, parse_query};
use crate::cli::{Context, Exit};
use crate::engine::latest::{DEFAULT_MEBIBYTES, Latest, Row};
use crate::engine::{Ending, ExportFile, Isolation, Source};

/// Output is written in pieces of about this size.
const PIECE_BYTES: usize = 128 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// The topic to read whole
    topic: String,
    /// Only keys whose last record matches
    #[arg(short, long)]
    query: Option<String>,
    #[command(flatten)]
    partitions: Partitions,
    /// Print only the first N keys
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Also take records of aborted and open transactions
    #[arg(long)]
    uncommitted: bool,
    /// Print only the number of keys
    #[arg(long, conflicts_with_all = ["limit", "format", "columns"])]
    count: bool,
    /// Write to this file, which appears only once it is whole
    #[arg(long, value_name = "FILE", conflicts_with = "count")]
    file: Option<PathBuf>,
    /// The most memory for the table; a key takes its last record and about 200 bytes
    #[arg(long, value_name = "MIB", default_value_t = DEFAULT_MEBIBYTES)]
    memory: u32,
    #[command(flatten)]
    printing: Printing,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    file::deliver(args.file.as_deref(), context, |file| print(args, context, file))
}

/// Also returns the number of keys printed.
fn print(args: &Args, context: &Context, file: Option<&ExportFile>) -> Result<(Exit, u64)> {
    let topics = vec![args.topic.clone()];
    let source = Source {
        query: parse_query(args.query.as_deref(), &context.clock)?,
        decoder: args.printing.decoder(context, &topics)?,
        partitions: args.partitions.chosen(),
        isolation: if args.uncommitted { Isolation::Uncommitted } else { Isolation::Committed },
        topics,
        ..Source::default()
    };
    let layout = args.printing.layout(context.output, args.query.is_some())?;
    let plan = context.engine.plan_latest(&source, &context.cancel)?;
    let mut read = Read::new(context, source, &plan, layout, file, args.limit.unwrap_or(usize::MAX));
    let table = Latest::within(args.memory);
    let mut coverage = read.metered(|control| context.engine.fill_latest(&plan, control, &table))?;
    if coverage.ending == Ending::Cancelled {
        read.pipe.check()?;
        notice("Interrupted: nothing is printed, since any key may have a later record.");
        return Ok((Exit::Incomplete, 0));
    }

    let (matches, tally) = table.with_rows(&read.source.query, &read.source.decoder, |rows, tally| {
        let shown = &rows[..rows.len().min(read.limit)];
        if args.count {
            context.console.line(rows.len())?;
        } else {
            print_rows(&read, shown)?;
        }
        anyhow::Ok((rows.len(), tally))
    })?;
    read.matches = matches as u64;
    tally.remarks().for_each(|remark| notice(format_args!("{remark}.")));
    (coverage.progress.undecoded, coverage.progress.unresolved) = (tally.undecoded, tally.unresolved);
    if coverage.gaps.is_empty() {
        // The query tested only these.
        coverage.progress.scanned = tally.keys;
    } else {
        notice("Keys may be missing, out of date or since deleted.");
    }
    let is_complete = read.report(&coverage);
    Ok((read.finish(is_complete), matches.min(read.limit) as u64))
}

fn print_rows(read: &Read, rows: &[Row]) -> Result<()> {
    read.printer.begin()?;
    let mut lines = Vec::new();
    for row in rows {
        read.printer.render(&row.record(), &mut lines);
        if lines.len() >= PIECE_BYTES {
            read.context.cancel.check()?;
            read.printer.write(&lines)?;
            lines.clear();
        }
    }
    read.printer.write(&lines)
}
