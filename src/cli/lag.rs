//! `ottla lag`: how far behind consumer groups are.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::console::{Align, Console, notice};
use super::{Context, Exit};
use crate::engine::FailureKind;
use crate::engine::lag::{GroupLag, GroupList, PartitionLag, Sampler, Times};
use crate::{text, time};

#[derive(clap::Args)]
pub struct Args {
    /// Groups to show with their partitions; with none, every group is summed up
    #[arg(value_name = "GROUP", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    groups: Vec<String>,
    /// Read no records: quicker, but with no time lag, and transaction markers count as unread
    #[arg(long)]
    no_time: bool,
}

#[derive(Serialize)]
struct GroupRow<'a> {
    group: &'a str,
    state: Option<&'static str>,
    verdict: &'static str,
    lag: Option<i64>,
    time_lag_ms: Option<i64>,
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
    expired: Option<i64>,
    verdict: &'static str,
    member: Option<&'a str>,
    error: Option<&'a str>,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let mut sampler = Sampler::new(context.engine.clone());
    let named = !args.groups.is_empty();
    let list = if named {
        GroupList { names: args.groups.iter().map(|name| name.as_str().into()).collect(), failure: None }
    } else {
        sampler.list(&context.cancel)?
    };
    let mut problems: Vec<_> =
        list.failure.iter().map(|why| format!("some groups are missing: {why}")).collect();
    let times = if args.no_time { Times::Never } else { Times::Read };
    let mut groups = Vec::new();
    for batch in Vec::from_iter(list.names).chunks(Sampler::BATCH) {
        groups.extend(sampler.sample(batch, times, &context.cancel)?);
    }
    groups.sort_by_key(|group| group.summary.rank());
    for group in &groups {
        match group.first_failure() {
            // A listed group that is missing has just been deleted.
            Some(missing) if group.is_missing() => problems.extend(named.then(|| missing.to_string())),
            failure => problems.extend(failure.map(|failure| format!("group {}: {failure}", group.name))),
        }
    }
    groups.retain(|group| !group.is_missing());

    if context.wants_json() {
        context.console.json(groups.iter().map(|group| GroupRow::new(group)))?;
    } else if !groups.is_empty() {
        print_groups(context.console, &groups)?;
        if named {
            print_partitions(context.console, &groups)?;
        }
    } else if problems.is_empty() {
        notice("No consumer groups.");
    }
    for group in &groups {
        if group.summary.expired > 0 {
            let expired = text::counted(group.summary.expired, "offset");
            notice(format_args!("group {}: retention removed {expired} unread", group.name));
        }
        if let Some(failure) = group.partitions.iter().find_map(|row| row.time_failure.as_ref()) {
            let message = format!("group {}: no time lag: {failure}", group.name);
            // Monitoring accounts are often allowed to see offsets and not records.
            if failure.kind == FailureKind::Denied { notice(message) } else { problems.push(message) }
        }
    }
    for problem in &problems {
        notice(format_args!("error: {problem}"));
    }
    Ok(if problems.is_empty() { Exit::Done } else { Exit::Incomplete })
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
            group.summary.verdict.label(),
            count(group.summary.lag),
            age(group.summary.time_lag),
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
                age(row.time_lag),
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

const UNKNOWN: &str = "-";

fn count(count: Option<i64>) -> String {
    count.map_or_else(|| UNKNOWN.to_owned(), text::grouped)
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
            partitions: group.partitions.iter().map(partition).collect(),
            error: group.failure.as_ref().map(|failure| &*failure.message),
        }
    }
}
