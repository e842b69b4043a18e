//! `ottla group …`: moving a group's commits, deleting it, and undoing either.

mod print;

use anyhow::{Context as _, Result, bail};
use clap::builder::NonEmptyStringValueParser;

use super::confirm::confirm;
use super::console::notice;
use super::selection::Partitions;
use super::{Context, Exit};
use crate::config::store::Store;
use crate::engine::offsets::{Change, OffsetPlan, Refusal, Target};
use crate::record::{Partition, Position};
use crate::text;
use crate::time::Point;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Move a group's commits to a position, or by a number of offsets
    Reset(Reset),
    /// Move a group past a record, and past any unread records before it
    Skip {
        #[command(flatten)]
        subject: Subject,
        /// The record, such as orders-1@42
        #[arg(value_name = "TOPIC-PARTITION@OFFSET", value_parser = parse_record)]
        record: Position,
    },
    /// Reverse the latest reset, skip or deletion of a group
    Undo(Subject),
    /// Delete a group and its commits
    Delete(Subject),
}

#[derive(clap::Args)]
pub struct Subject {
    /// The consumer group
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    group: String,
    /// If the group has members, wait until it has none
    #[arg(long)]
    wait: bool,
}

#[derive(clap::Args)]
pub struct Reset {
    #[command(flatten)]
    subject: Subject,
    /// A topic, or a glob over the group's topics (repeats) [default: all of the group's]
    #[arg(short, long = "topic", value_name = "TOPIC")]
    topics: Vec<String>,
    #[command(flatten)]
    partitions: Partitions,
    /// start, end, an offset or a time, such as -15m
    #[arg(long, value_name = "POS", allow_hyphen_values = true, required_unless_present = "by")]
    to: Option<String>,
    /// Offsets from the present commit, such as -100 or +5
    #[arg(long, value_name = "N", allow_hyphen_values = true, conflicts_with = "to", value_parser = parse_shift)]
    by: Option<i64>,
}

pub fn run(command: Command, context: &Context) -> Result<Exit> {
    let (subject, change) = match command {
        Command::Reset(Reset { subject, topics, partitions, to, by }) => {
            let target = match by {
                Some(shift) => Target::By(shift),
                None => Target::To(Point::parse(&to.unwrap_or_default(), &context.clock).context("--to")?),
            };
            (subject, Change::Reset { topics, partitions: partitions.chosen(), target })
        }
        Command::Skip { subject, record } => (subject, Change::Skip(record)),
        Command::Undo(subject) => (subject, Change::Undo),
        Command::Delete(subject) => (subject, Change::Delete),
    };
    let writer = context.writer()?;
    let store = Store::from_environment();
    loop {
        let plan = context.engine.plan_offsets(&subject.group, &change, &store, &context.cancel)?;
        print::plan(context, &plan)?;
        // A live group will have moved on by the time that it is empty.
        let is_idle = plan.changes_nothing() && plan.live.is_none();
        let Some(writer) = writer.as_ref().filter(|_| !is_idle) else {
            return print::unapplied(context, &plan);
        };
        let mut live = plan.live.clone();
        if live.is_none() || subject.wait {
            confirm(context, &question(&plan))?;
        }
        let mut has_waited = false;
        loop {
            if let Some(live) = live {
                if !subject.wait {
                    bail!("{live}; stop its consumers, or give --wait to apply as soon as they have stopped");
                }
                notice(format_args!("Waiting: {live}. Ctrl-C gives up."));
                context
                    .engine
                    .wait_until_empty(&plan.group, &context.cancel)
                    .context("nothing was changed")?;
                has_waited = true;
            }
            context.cancel.check().context("nothing was changed")?;
            live = match writer.apply_offsets(&plan, &store) {
                Ok(outcome) => return print::outcome(context, &plan, &outcome),
                Err(Refusal::Live(live)) => Some(live),
                Err(Refusal::Failed(failure)) => return Err(failure.into()),
                // With nobody to ask, planning again would race a consumer that is still running.
                Err(moved @ Refusal::Moved) if context.yes && !has_waited => {
                    bail!("{moved}; stop any consumer that commits without joining the group")
                }
                Err(Refusal::Moved) => break,
            };
        }
        notice("The group's commits have moved, so here is a new plan.");
    }
}

fn question(plan: &OffsetPlan) -> String {
    let verb = if plan.change == Change::Delete { "Delete" } else { "Move" };
    let when = if plan.live.is_some() { " as soon as it is empty" } else { "" };
    format!("{verb} group {}{when}?", plan.group)
}

fn parse_shift(shift: &str) -> Result<i64> {
    let count = text::parse_count(shift.strip_prefix(['-', '+']).unwrap_or(shift));
    let count = count.context("expected a number of offsets, such as -100 or +5")?;
    Ok(if shift.starts_with('-') { -count } else { count })
}

fn parse_record(record: &str) -> Result<Position> {
    let parse = || {
        let (partition, offset) = record.rsplit_once('@')?;
        let (topic, id) = partition.rsplit_once('-')?;
        Some(Position {
            partition: Partition::new(topic, id.parse().ok()?),
            offset: text::parse_count(offset)?,
        })
    };
    parse().context("expected a record such as orders-1@42")
}
