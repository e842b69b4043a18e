//! `ottla copy`: shows what would be copied, copies it byte for byte, and accounts for it.

use anyhow::Result;
use clap::{Arg, ArgAction};
use serde_json::json;

use super::confirm::{confirm, has_terminal};
use super::console::{Align, notice};
use super::read::Meter;
use super::selection::{Selection, remembered_decoder};
use super::{Context, Exit, Opened};
use crate::config::store::Store;
use crate::engine::copy::{CopyOptions, CopyReport, Count, Fate, Run};
use crate::engine::{Chosen, Control, Engine, Partitioner, Purpose, Source, Stamping, side_by_side};

#[derive(clap::Args)]
#[command(mut_args = single_source)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The topic to write, which must exist
    #[arg(value_name = "TO")]
    destination: String,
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

/// TO follows the topics to read, so they must be one argument.
fn single_source(arg: Arg) -> Arg {
    if arg.get_id() != "topics" {
        return arg;
    }
    arg.action(ArgAction::Set).num_args(1).value_name("FROM").help("The topic to read, or a glob")
}

pub fn run(args: &Args, context: &Context, opened: &Opened) -> Result<Exit> {
    let Context { engine, console, clock, cancel, .. } = context;
    let source = args.selection.source(remembered_decoder(context, &args.selection.topics), clock)?;
    let source = Source { purpose: Purpose::Copy, ..source };
    let destination = match &args.to_cluster {
        Some(name) => Engine::saved(&Store::from_environment(), name, opened.read_only, opened.timeout)
            .inspect(|other| other.connection().notices.iter().for_each(notice))?,
        None => engine.clone(),
    };
    let writer = (!context.dry_run).then(|| destination.writer()).transpose()?;
    let nothing = if source.query.is_empty() { Exit::Done } else { Exit::Negative };
    let connect_ahead = || {
        if let Some(writer) = writer
            && let Ok(topic) = destination.topic(&args.destination, cancel)
        {
            writer.connect_ahead_for_bulk(&topic.name, topic.partitions.len());
        }
    };
    let (plan, ()) = side_by_side(|| args.selection.plan(&source, context), connect_ahead);
    let chosen = Chosen::Planned(plan?.into());
    let options = CopyOptions {
        keep_partition: args.keep_partition,
        partitioner: args.partitioner,
        stamping: args.timestamp.unwrap_or_default(),
        raw: args.raw,
    };
    let asks = !context.yes && has_terminal();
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
    print(&report, &args.destination, context)?;
    if report.stopped.is_some() {
        notice(report.summary());
        return Ok(Exit::Incomplete);
    }
    Ok(if report.sent.sent == 0 { nothing } else { Exit::Done })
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
