//! `ottla topic …`: changes to one topic.

use anyhow::{Context as _, Result};
use clap::value_parser;
use serde::Serialize;

use super::{Context, Exit};
use crate::engine::NewTopic;
use crate::text;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create a topic
    Create(Create),
}

#[derive(clap::Args)]
pub struct Create {
    /// The new topic's name
    topic: String,
    /// How many partitions [default: the broker's]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(i32).range(1..))]
    partitions: Option<i32>,
    /// How many copies of each partition [default: the broker's]
    #[arg(short, long, alias = "replication-factor", value_name = "N", value_parser = value_parser!(i16).range(1..))]
    replicas: Option<i16>,
    /// A topic setting, such as cleanup.policy=compact (repeats)
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_setting)]
    config: Vec<(String, String)>,
}

#[derive(Serialize)]
struct Created<'a> {
    topic: &'a str,
    partitions: Option<i32>,
    dry_run: bool,
}

pub fn run(command: Command, context: &Context) -> Result<Exit> {
    match command {
        Command::Create(args) => create(args, context),
    }
}

fn create(args: Create, context: &Context) -> Result<Exit> {
    let Create { topic: name, partitions, replicas, config } = args;
    let topic = NewTopic { name, partitions, replicas: replicas.map(i32::from), config };
    let dry_run = context.dry_run;
    context.engine.writer()?.create_topic(&topic, dry_run)?;
    // The topic exists by now, so a failure to describe it must not read as a failure to create it.
    let described = || context.engine.topic(&topic.name, &context.cancel).ok();
    let partitions = partitions.or_else(|| Some((!dry_run).then(described)??.partitions.len() as i32));
    if context.wants_json() {
        context.console.json([Created { topic: &topic.name, partitions, dry_run }])?;
    } else {
        let size = partitions.map(|count| format!(" with {}", text::counted(count.into(), "partition")));
        let verb = if dry_run { "Would create" } else { "Created" };
        context.console.line(format_args!("{verb} {}{}.", topic.name, size.unwrap_or_default()))?;
    }
    Ok(Exit::Done)
}

fn parse_setting(setting: &str) -> Result<(String, String)> {
    let (name, value) = setting.split_once('=').context("expected KEY=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}
