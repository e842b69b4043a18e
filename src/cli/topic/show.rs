//! `ottla topic show`: a topic's partitions and settings.

use anyhow::Result;
use serde_json::{Value, json};

use crate::cli::console::{Align, notice};
use crate::cli::{Context, Exit};
use crate::engine::admin::{PartitionDetails, Setting, with_units};
use crate::engine::{Failure, FailureKind};
use crate::text;

/// Those that say how long records stay, which is worth seeing even where it is the default.
const ALWAYS_SHOWN: [&str; 4] = ["cleanup.policy", "min.insync.replicas", "retention.bytes", "retention.ms"];

#[derive(clap::Args)]
pub struct Args {
    /// The topic to show
    topic: String,
    /// List every setting, not only the overrides and the main defaults
    #[arg(short, long)]
    all: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let details = context.engine.topic_details(&args.topic, &context.cancel)?;
    if context.wants_json() {
        context.console.json([json!({
            "topic": details.name,
            "partitions": details.partitions.iter().map(partition_json).collect::<Vec<_>>(),
            "settings": details.settings.as_deref().ok().map(settings_json),
            "settings_error": details.settings.as_ref().err().map(ToString::to_string),
        })])?;
    } else {
        let columns = [
            ("PARTITION", Align::Right),
            ("LEADER", Align::Right),
            ("REPLICAS", Align::Left),
            ("IN SYNC", Align::Left),
            ("START", Align::Right),
            ("END", Align::Right),
            ("LAST WRITE", Align::Left),
            ("", Align::Left),
        ];
        let rows: Vec<_> = details.partitions.iter().map(|row| cells(row, context)).collect();
        context.console.table(columns, &rows)?;
        if let Ok(settings) = &details.settings {
            print_settings(context, settings, |name| args.all || ALWAYS_SHOWN.contains(&name))?;
        }
    }
    let unread = details.partitions.iter().find_map(|row| row.last_write.as_ref().err());
    Ok(report(unread.into_iter().chain(details.settings.as_ref().err())))
}

/// Says why parts are missing. What a cluster does not have leaves the answer complete.
pub fn report<'a>(failures: impl Iterator<Item = &'a Failure>) -> Exit {
    let mut exit = Exit::Done;
    for failure in failures {
        notice(failure);
        if failure.kind != FailureKind::Unsupported {
            exit = Exit::Incomplete;
        }
    }
    exit
}

/// The overrides, and then those defaults that `is_wanted`.
pub fn print_settings(
    context: &Context,
    settings: &[Setting],
    is_wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    let row = |setting: &Setting| {
        let value = match &setting.value {
            Some(value) => with_units(&setting.name, value),
            None if setting.is_sensitive => "(hidden)".into(),
            None => "-".into(),
        };
        [setting.name.clone(), setting.origin.name().into(), value]
    };
    for (title, is_override) in [("OVERRIDE", true), ("DEFAULT", false)] {
        let rows: Vec<_> = (settings.iter())
            .filter(|setting| setting.is_override == is_override && (is_override || is_wanted(&setting.name)))
            .map(row)
            .collect();
        if !rows.is_empty() {
            context.console.line("")?;
            context
                .console
                .table([(title, Align::Left), ("FROM", Align::Left), ("VALUE", Align::Left)], &rows)?;
        }
    }
    Ok(())
}

pub fn settings_json(settings: &[Setting]) -> Vec<Value> {
    let object = |setting: &Setting| {
        json!({
            "name": setting.name,
            "value": setting.value,
            "from": setting.origin.name(),
            "override": setting.is_override,
            "sensitive": setting.is_sensitive,
        })
    };
    settings.iter().map(object).collect()
}

/// Brokers' ids, as `1,2,3`.
pub fn ids(brokers: &[i32]) -> String {
    brokers.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

fn partition_json(row: &PartitionDetails) -> Value {
    let log = row.bounds.as_ref().ok();
    json!({
        "partition": row.info.id,
        "leader": row.info.leader,
        "replicas": row.info.replicas,
        "in_sync": row.info.in_sync,
        "start": log.map(|log| log.start),
        "end": log.map(|log| log.end),
        "last_write": row.last_write.as_ref().ok(),
        "error": row.last_write.as_ref().err().map(ToString::to_string),
    })
}

fn cells(PartitionDetails { info, bounds, last_write }: &PartitionDetails, context: &Context) -> [String; 8] {
    let [start, end] = bounds
        .as_ref()
        .map_or_else(|_| ["?", "?"].map(Into::into), |log| [log.start, log.end].map(text::grouped));
    let (written, failure) = match last_write {
        Ok(time) => (time.map_or_else(|| "-".into(), |time| context.clock.date_time(time)), ""),
        Err(failure) => ("?".into(), &*failure.message),
    };
    let leader = info.leader.map_or_else(|| "-".into(), |leader| leader.to_string());
    let note = info.trouble().unwrap_or(failure).into();
    [info.id.to_string(), leader, ids(&info.replicas), ids(&info.in_sync), start, end, written, note]
}
