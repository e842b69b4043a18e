//! `ottla copy`: shows what would be copied, copies it byte for byte, and accounts for it.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::confirm::confirm;
use super::console::{Align, notice};
use super::read::{Meter, POSITIONS, span};
use super::{Context, Exit, parse_query};
use crate::config::store::Store;
use crate::engine::copy::{CopyOptions, CopyReport, Count, Fate, Run};
use crate::engine::{Chosen, Control, Edge, Engine, Partitioner, Source, Stamping};

#[derive(clap::Args)]
#[command(after_help = POSITIONS)]
pub struct Args {
    /// The topic to read, or a glob
    #[arg(value_name = "FROM")]
    source: String,
    /// The topic to write, which must exist
    #[arg(value_name = "TO")]
    destination: String,
    /// Only records that match
    #[arg(short, long)]
    query: Option<String>,
    /// Start here
    #[arg(long, value_name = "POS", allow_hyphen_values = true)]
    from: Option<String>,
    /// Stop before here
    #[arg(long, value_name = "POS", allow_hyphen_values = true)]
    to: Option<String>,
    /// The saved cluster that TO is on
    #[arg(long, value_name = "NAME")]
    to_cluster: Option<String>,
    /// Give each record the partition that it came from
    #[arg(long, conflicts_with = "partitioner")]
    keep_partition: bool,
    /// Place keys by murmur2, crc32 or fnv1a [default: murmur2]
    #[arg(long, value_name = "HASH")]
    partitioner: Option<Partitioner>,
    /// Stamp records anew, or keep even times that retention would delete at once
    #[arg(long, value_name = "now|keep")]
    timestamp: Option<Stamping>,
    /// Copy schema-framed records although the registry may differ
    #[arg(long)]
    raw: bool,
}

/// `read_only` and `timeout` are the flags, which also hold for the second cluster.
pub fn run(args: &Args, context: &Context, read_only: bool, timeout: Option<Duration>) -> Result<Exit> {
    let Context { engine, cancel, console, clock, .. } = context;
    let query = parse_query(args.query.as_deref(), clock)?;
    let (from, to) = span(args.from.as_deref(), args.to.as_deref(), clock)?;
    let destination = match &args.to_cluster {
        Some(name) => Engine::saved(&Store::from_environment(), name, read_only, timeout)
            .inspect(|other| other.connection().notices.iter().for_each(notice))?,
        None => engine.clone(),
    };
    if !context.dry_run {
        destination.writer()?;
    }
    let nothing = if query.is_empty() { Exit::Done } else { Exit::Negative };
    let source =
        Source { topics: vec![args.source.clone()], query, decoder: engine.decoder(), ..Source::default() };
    let chosen = Chosen::Planned(engine.plan(&source, &Edge::At(from), &Edge::At(to), cancel)?.into());
    let options = CopyOptions {
        keep_partition: args.keep_partition,
        partitioner: args.partitioner,
        stamping: args.timestamp.unwrap_or_default(),
        raw: args.raw,
    };
    let asks = !context.yes && io::stdin().is_terminal() && io::stderr().is_terminal();
    let count = if asks || context.dry_run { Count::Exact } else { Count::IfCheap };
    let plan = metered(context, |control| {
        engine.plan_copy(chosen, destination, &args.destination, options, count, control)
    })?;
    plan.check()?;
    plan.facts().iter().chain(&plan.warnings()).for_each(notice);
    if context.dry_run {
        if context.wants_json() {
            console.json([json!({"topic": args.destination, "records": plan.records(), "dry_run": true})])?;
        } else {
            console.line(format_args!("Would copy {}.", plan.summary()))?;
        }
        return Ok(if plan.is_empty() { nothing } else { Exit::Done });
    } else if asks && !plan.is_empty() {
        confirm(context, &format!("Copy {}?", plan.summary()))?;
    } else {
        notice(format_args!("Copying {}.", plan.summary()));
    }
    let report = metered(context, |control| plan.run(control))?;
    let printed = print(&report, &args.destination, context);
    if report.stopped.is_some() {
        // A closed pipe must not turn this into success.
        notice(report.summary());
        return Ok(Exit::Incomplete);
    }
    printed.map(|()| if report.sent.sent == 0 { nothing } else { Exit::Done })
}

fn metered<R>(context: &Context, work: impl FnOnce(&Control) -> R) -> R {
    let control = Control::new(context.cancel.clone());
    Meter::new().during(|| control.progress(), || work(&control))
}

fn print(report: &CopyReport, topic: &str, context: &Context) -> Result<()> {
    let CopyReport { sent, runs, stopped, .. } = report;
    if context.wants_json() {
        let run = |Run { partition, first, last, records, fate }: &Run| {
            let outcome = match fate {
                Fate::Written => "written",
                Fate::Unconfirmed => "unconfirmed",
                Fate::Failed => "failed",
            };
            json!({"topic": &*partition.topic, "partition": partition.id, "first_offset": first,
                "last_offset": last, "records": records, "outcome": outcome})
        };
        return context.console.json([json!({
            "topic": topic,
            "written": sent.sent,
            "unconfirmed": sent.unconfirmed(),
            "failed": sent.failed - sent.unconfirmed(),
            "error": stopped.as_ref().map(|why| &why.message),
            "source": runs.iter().map(run).collect::<Vec<_>>(),
        })]);
    }
    match stopped {
        Some(_) if runs.is_empty() => Ok(()),
        Some(_) => {
            let align = |at| if matches!(at, 1..=3) { Align::Right } else { Align::Left };
            let columns = std::array::from_fn(|at| (CopyReport::HEADINGS[at], align(at)));
            context.console.table(columns, &report.rows())
        }
        None => {
            if sent.sent > 0 {
                notice(sent.figures().join(" · "));
            }
            context.console.line(report.summary())
        }
    }
}
