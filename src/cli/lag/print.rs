//! Lag as tables and as JSON.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::{Args, Pass};
use crate::cli::Context;
use crate::cli::console::{Align, Console, notice};
use crate::engine::lag::{GroupLag, PartitionLag};
use crate::{text, time};

const CLEAR_SCREEN: &[u8] = b"\x1b[H\x1b[J";
const UNKNOWN: &str = "-";

#[derive(Serialize)]
struct GroupRow<'a> {
    group: &'a str,
    state: Option<&'static str>,
    verdict: &'static str,
    lag: Option<i64>,
    time_lag_ms: Option<i64>,
    time_estimated: bool,
    partitions: Vec<PartitionRow<'a>>,
    error: Option<&'a str>,
}

#[derive(Serialize)]
struct PartitionRow<'a> {
    topic: &'a str,
    partition: i32,
    committed: Option<i64>,
    start: Option<i64>,
    end: Option<i64>,
    lag: Option<i64>,
    time_lag_ms: Option<i64>,
    time_estimated: bool,
    expired: Option<i64>,
    verdict: &'static str,
    member: Option<&'a str>,
    error: Option<&'a str>,
}

/// One refresh of `--watch`. On a terminal it replaces the last.
pub fn frame(args: &Args, context: &Context, latest: &Pass) -> Result<()> {
    let console = context.console;
    if !context.wants_json() {
        console.write(if console.is_terminal { CLEAR_SCREEN } else { b"\n" })?;
        console.line(context.clock.date_time(time::now()))?;
    }
    pass(args, context, latest)
}

pub fn pass(args: &Args, context: &Context, Pass { groups, notes, problems }: &Pass) -> Result<()> {
    if context.wants_json() {
        context.console.json(groups.iter().map(|group| GroupRow::new(group)))?;
    } else if !groups.is_empty() {
        if args.watch || args.duration.is_some() {
            print_trends(context.console, groups)?;
        } else {
            print_groups(context.console, groups)?;
        }
        if !args.groups.is_empty() {
            print_partitions(context.console, groups)?;
        }
    } else if problems.is_empty() {
        notice("No consumer groups.");
    }
    notes.iter().for_each(notice);
    for problem in problems {
        notice(format_args!("error: {problem}"));
    }
    Ok(())
}

fn print_trends(console: Console, groups: &[Arc<GroupLag>]) -> Result<()> {
    let titles = ["GROUP", "VERDICT", "LAG", "TIME", "IN/S", "OUT/S", "ETA", "MEMBERS"];
    let columns = std::array::from_fn(|at| (titles[at], if at < 2 { Align::Left } else { Align::Right }));
    let rate = |rate: Option<f64>| rate.map_or_else(|| UNKNOWN.to_owned(), text::compact);
    let row = |group: &Arc<GroupLag>| {
        let summary = &group.summary;
        [
            group.name.to_string(),
            group.verdict_label() + if summary.stale { " (stale)" } else { "" },
            count(summary.lag),
            time_lag(summary.time_lag, summary.estimated),
            rate(summary.rates.produced),
            rate(summary.rates.consumed),
            age(summary.eta),
            count(group.members().map(|members| members.len() as i64)),
        ]
    };
    console.table(columns, &groups.iter().map(row).collect::<Vec<_>>())
}

fn print_groups(console: Console, groups: &[Arc<GroupLag>]) -> Result<()> {
    let columns = [
        ("GROUP", Align::Left),
        ("VERDICT", Align::Left),
        ("LAG", Align::Right),
        ("TIME", Align::Right),
        ("STATE", Align::Left),
        ("MEMBERS", Align::Right),
        ("TOPICS", Align::Left),
    ];
    let row = |group: &Arc<GroupLag>| {
        [
            group.name.to_string(),
            group.verdict_label(),
            count(group.summary.lag),
            time_lag(group.summary.time_lag, group.summary.estimated),
            group.description.as_ref().map_or(UNKNOWN, |description| description.state.name()).to_owned(),
            count(group.members().map(|members| members.len() as i64)),
            group.topics().collect::<Vec<_>>().join(", "),
        ]
    };
    console.table(columns, &groups.iter().map(row).collect::<Vec<_>>())
}

fn print_partitions(console: Console, groups: &[Arc<GroupLag>]) -> Result<()> {
    for group in groups.iter().filter(|group| !group.partitions.is_empty()) {
        let title = format!("PARTITION OF {}", group.name);
        let columns = [
            (if groups.len() > 1 { &title } else { "PARTITION" }, Align::Left),
            ("VERDICT", Align::Left),
            ("LAG", Align::Right),
            ("TIME", Align::Right),
            ("COMMITTED", Align::Right),
            ("END", Align::Right),
            ("MEMBER", Align::Left),
        ];
        let row = |row: &PartitionLag| {
            let member =
                group.member(row).map(|member| format!("{} {} {}", member.tag(), member.host, member.client));
            [
                row.partition.to_string(),
                row.verdict().label(),
                count(row.lag),
                time_lag(row.time_lag, row.estimated),
                count(row.committed),
                count(row.bounds.map(|bounds| bounds.end)),
                member.unwrap_or_else(|| UNKNOWN.to_owned()),
            ]
        };
        console.line("")?;
        console.table(columns, &group.partitions.iter().map(row).collect::<Vec<_>>())?;
    }
    Ok(())
}

fn count(count: Option<i64>) -> String {
    count.map_or_else(|| UNKNOWN.to_owned(), text::grouped)
}

fn time_lag(ms: Option<i64>, estimated: bool) -> String {
    ms.filter(|_| estimated).map_or_else(|| age(ms), |ms| format!("~{}", time::short_span(ms)))
}

fn age(ms: Option<i64>) -> String {
    ms.filter(|ms| *ms > 0).map_or_else(|| count(ms), time::span)
}

impl<'a> GroupRow<'a> {
    fn new(group: &'a GroupLag) -> Self {
        let partition = |row: &'a PartitionLag| PartitionRow {
            topic: &row.partition.topic,
            partition: row.partition.id,
            committed: row.committed,
            start: row.bounds.map(|bounds| bounds.start),
            end: row.bounds.map(|bounds| bounds.end),
            lag: row.lag,
            time_lag_ms: row.time_lag,
            time_estimated: row.estimated,
            expired: row.expired,
            verdict: row.verdict().name(),
            member: group.member(row).map(|member| &*member.id),
            error: row.failure.as_ref().or(row.time_failure.as_ref()).map(|failure| &*failure.message),
        };
        Self {
            group: &group.name,
            state: group.description.as_ref().map(|description| description.state.name()),
            verdict: group.summary.verdict.name(),
            lag: group.summary.lag,
            time_lag_ms: group.summary.time_lag,
            time_estimated: group.summary.estimated,
            partitions: group.partitions.iter().map(partition).collect(),
            error: group.failure.as_ref().map(|failure| &*failure.message),
        }
    }
}
