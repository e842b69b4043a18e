//! Showing a plan, and what came of it.

use anyhow::Result;
use serde::Serialize;

use crate::cli::console::{Align, notice};
use crate::cli::{Context, Exit};
use crate::engine::offsets::{Applied, Change, Count, Effect, Move, OffsetPlan, Outcome};
use crate::text;

#[derive(Serialize)]
struct Report<'a> {
    group: &'a str,
    dry_run: bool,
    partitions: Vec<Row<'a>>,
    error: Option<&'a str>,
}

#[derive(Serialize)]
struct Row<'a> {
    topic: &'a str,
    partition: i32,
    before: Option<i64>,
    after: Option<i64>,
    skipped: Option<i64>,
    reread: Option<i64>,
    exact: Option<bool>,
    /// As read back, or as it stands when nothing was written.
    committed: Option<i64>,
    error: Option<&'a str>,
}

pub fn plan(context: &Context, plan: &OffsetPlan) -> Result<()> {
    if let Some(record) = &plan.undoes {
        notice(format_args!(
            "This reverses the {} of {}.",
            record.action.noun(),
            context.clock.date_time(record.time)
        ));
    }
    let cells = |step: &Move| {
        [step.partition.to_string(), commit(step.before), commit(step.after), step.effect.to_string()]
    };
    let rows: Vec<_> = plan.moves.iter().map(cells).collect();
    let summary = format!("Group {}: {}.", plan.group, plan.summary());
    if !context.wants_json() {
        let columns = [
            ("PARTITION", Align::Left),
            ("BEFORE", Align::Right),
            ("AFTER", Align::Right),
            ("EFFECT", Align::Left),
        ];
        context.console.table(columns, &rows)?;
        context.console.line(summary)?;
    } else if !context.yes && !context.dry_run {
        // Stdout is for the result, but nobody is asked about a plan that they have not seen.
        for [partition, before, after, effect] in rows {
            notice(format_args!("{partition}: {before} to {after}, {effect}"));
        }
        notice(summary);
    }
    for warning in &plan.warnings {
        notice(format_args!("warning: {warning}"));
    }
    Ok(())
}

/// Ends a dry run, or a plan with nothing to do.
pub fn unapplied(context: &Context, plan: &OffsetPlan) -> Result<Exit> {
    if let Some(live) = &plan.live {
        notice(format_args!("warning: {live}"));
    }
    if context.wants_json() {
        context.console.json([Report::new(context, plan, None)])?;
    }
    notice(if context.dry_run { "Dry run: nothing was changed." } else { "There is nothing to change." });
    Ok(Exit::Done)
}

pub fn outcome(context: &Context, plan: &OffsetPlan, outcome: &Outcome) -> Result<Exit> {
    let mut problems: Vec<_> = outcome.failure.iter().map(ToString::to_string).collect();
    let problem = |row: &Applied| Some(format!("{}: {}", row.partition, row.failure.as_ref()?));
    problems.extend(outcome.partitions.iter().filter_map(problem));
    for problem in &problems {
        notice(format_args!("error: {problem}"));
    }
    if context.wants_json() {
        context.console.json([Report::new(context, plan, Some(outcome))])?;
    } else if plan.change == Change::Delete && problems.is_empty() {
        context.console.line(format_args!("Deleted group {}.", plan.group))?;
    } else {
        let row = |row: &Applied| {
            let result = match row.failure {
                Some(_) => "not as planned",
                None if row.before == row.wanted => "unchanged",
                None => "moved",
            };
            [row.partition.to_string(), row.now.clone().map_or_else(|_| "-".into(), commit), result.into()]
        };
        let columns = [("PARTITION", Align::Left), ("NOW", Align::Right), ("RESULT", Align::Left)];
        context.console.line("")?;
        context.console.table(columns, &outcome.partitions.iter().map(row).collect::<Vec<_>>())?;
    }
    if plan.undoes.is_none() && outcome.partitions.iter().any(|row| row.before != row.wanted) {
        notice("`ottla group undo` puts the commits back.");
    }
    Ok(if problems.is_empty() { Exit::Done } else { Exit::Incomplete })
}

fn commit(offset: Option<i64>) -> String {
    offset.map_or_else(|| "none".into(), text::grouped)
}

impl<'a> Report<'a> {
    fn new(context: &Context, plan: &'a OffsetPlan, outcome: Option<&'a Outcome>) -> Self {
        let row = |(index, step): (usize, &'a Move)| {
            let applied = outcome.map(|outcome| &outcome.partitions[index]);
            let counts = match step.effect {
                Effect::Stays => Some((0, 0, true)),
                Effect::Skips(Count { records, exact }) => Some((records, 0, exact)),
                Effect::Rereads(Count { records, exact }) => Some((0, records, exact)),
                Effect::Unknown => None,
            };
            Row {
                topic: &step.partition.topic,
                partition: step.partition.id,
                before: step.before,
                after: step.after,
                skipped: counts.map(|counts| counts.0),
                reread: counts.map(|counts| counts.1),
                exact: counts.map(|counts| counts.2),
                committed: applied.map_or(step.before, |row| row.now.clone().ok().flatten()),
                error: applied.and_then(|row| Some(&*row.failure.as_ref()?.message)),
            }
        };
        Self {
            group: &plan.group,
            dry_run: context.dry_run,
            partitions: plan.moves.iter().enumerate().map(row).collect(),
            error: outcome.and_then(Outcome::first_failure).map(|failure| &*failure.message),
        }
    }
}
