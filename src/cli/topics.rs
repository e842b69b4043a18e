//! `ottla topics`: the cluster's topics and their sizes.

use anyhow::Result;
use serde::Serialize;

use super::console::{Align, notice};
use super::selection::name_filter;
use super::{Context, Exit};
use crate::engine::{Bounds, Failure, PerPartition, TopicInfo};
use crate::record::Partition;
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// A part of the name, or a glob such as 'orders.*'
    pattern: Option<String>,
    /// Include Kafka's internal topics
    #[arg(short, long)]
    all: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    topic: &'a str,
    partitions: Option<usize>,
    replicas: Option<usize>,
    /// The span of offsets, which compaction and transactions make larger than the count.
    records_estimate: Option<i64>,
    internal: bool,
    read_denied: bool,
    error: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let pattern = args.pattern.as_deref().unwrap_or_default();
    let is_wanted = name_filter(pattern)?;
    let shows_internal = args.all || pattern.starts_with('_');
    let mut topics = context.engine.topics(&context.cancel)?;
    topics.retain(|topic| is_wanted(&topic.name) && (shows_internal || !topic.is_internal()));
    if topics.is_empty() && pattern.is_empty() {
        notice("No topics.");
        return Ok(Exit::Done);
    } else if topics.is_empty() {
        notice(format_args!("No topic matches \"{pattern}\"."));
        return Ok(Exit::Negative);
    }

    let bounds = context.engine.bounds(&topics, &context.cancel);
    let unreadable = context.engine.unreadable(&topics, &bounds, &context.cancel);
    let rows: Vec<_> =
        topics.iter().map(|topic| Row::new(topic, &bounds, unreadable.contains(&*topic.name))).collect();
    if context.wants_json() {
        context.console.json(&rows)?;
    } else {
        let columns = [
            ("TOPIC", Align::Left),
            ("PARTITIONS", Align::Right),
            ("REPLICAS", Align::Right),
            ("RECORDS", Align::Right),
            ("", Align::Left),
        ];
        context.console.table(columns, &rows.iter().map(Row::cells).collect::<Vec<_>>())?;
    }
    let mut exit = Exit::Done;
    for row in &rows {
        if let Some(error) = &row.error {
            notice(format_args!("{}: {error}", row.topic));
            exit = Exit::Incomplete;
        }
    }
    Ok(exit)
}

impl<'a> Row<'a> {
    fn new(topic: &'a TopicInfo, bounds: &PerPartition<Bounds>, read_denied: bool) -> Self {
        let all = Partition::new(topic.name.clone(), 0)..=Partition::new(topic.name.clone(), i32::MAX);
        let spans =
            bounds.range(all).map(|(_, bounds)| bounds.as_ref().map(|bounds| bounds.end - bounds.start));
        let estimate: Result<i64, &Failure> = topic.failure.as_ref().map_or_else(|| spans.sum(), Err);
        Self {
            topic: &topic.name,
            partitions: topic.failure.is_none().then_some(topic.partitions.len()),
            replicas: topic.partitions.iter().map(|partition| partition.replicas.len()).min(),
            records_estimate: estimate.ok(),
            internal: topic.is_internal(),
            read_denied,
            error: estimate.err().map(ToString::to_string),
        }
    }

    fn cells(&self) -> [String; 5] {
        let number = |count: Option<usize>| count.map_or_else(|| "?".into(), |count| count.to_string());
        let records = match self.records_estimate {
            None => "?".into(),
            Some(0) => "0".into(),
            Some(estimate) => format!("~{}", text::grouped(estimate)),
        };
        let note = if self.read_denied { "Read is denied" } else { "" };
        [self.topic.into(), number(self.partitions), number(self.replicas), records, note.into()]
    }
}
