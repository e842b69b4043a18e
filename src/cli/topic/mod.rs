//! `ottla topic …`: looking at one topic, and changing it.

mod print;
pub mod show;

use anyhow::{Context as _, Result};
use clap::value_parser;

use super::confirm::{confirm, confirm_by_name};
use super::selection::Partitions;
use super::{Context, Exit};
use crate::engine::admin::{Step, TopicChange};
use crate::time::Point;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a topic's partitions and settings
    Show(show::Args),
    /// Create a topic
    Create(Create),
    /// Change some of a topic's settings, and leave the others
    Set {
        /// The topic to change
        topic: String,
        /// Such as retention.ms=7d or retention.bytes=1GiB
        #[arg(value_name = "KEY=VALUE", value_parser = parse_setting, required_unless_present = "unset")]
        settings: Vec<(String, String)>,
        /// Return a setting to the broker's default (repeats)
        #[arg(long, value_name = "KEY")]
        unset: Vec<String>,
    },
    /// Add partitions, which moves keys
    Grow {
        /// The topic to grow
        topic: String,
        /// How many partitions it will have in all
        #[arg(long, alias = "partitions", value_name = "N", value_parser = value_parser!(i32).range(1..))]
        to: i32,
    },
    /// Delete a topic's oldest records, or all of them
    Truncate(Truncate),
    /// Delete a topic and its records
    Delete {
        /// The topic to delete
        topic: String,
    },
}

#[derive(clap::Args)]
pub struct Create {
    /// The new topic's name
    topic: String,
    /// Take the partition count, replica count and settings of this topic, where not given
    #[arg(long, value_name = "TOPIC")]
    like: Option<String>,
    /// How many partitions [default: the broker's]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(i32).range(1..))]
    partitions: Option<i32>,
    /// How many copies of each partition [default: the broker's]
    #[arg(short, long, alias = "replication-factor", value_name = "N", value_parser = value_parser!(i16).range(1..))]
    replicas: Option<i16>,
    /// A topic setting, such as cleanup.policy=compact or retention.ms=7d (repeats)
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_setting)]
    config: Vec<(String, String)>,
}

#[derive(clap::Args)]
pub struct Truncate {
    /// The topic to truncate
    topic: String,
    /// Delete the records before an offset or a time, such as -7d
    #[arg(long, value_name = "POS", allow_hyphen_values = true, required_unless_present = "all")]
    before: Option<String>,
    /// Delete every record that is there now
    #[arg(long, conflicts_with = "before")]
    all: bool,
    #[command(flatten)]
    partitions: Partitions,
}

pub fn run(command: Command, context: &Context) -> Result<Exit> {
    let (topic, change) = match command {
        Command::Show(args) => return show::run(&args, context),
        Command::Create(Create { topic, like, partitions, replicas, config }) => {
            (topic, TopicChange::Create { like, partitions, replicas: replicas.map(i32::from), config })
        }
        Command::Set { topic, settings, unset } => {
            let set = settings.into_iter().map(|(name, value)| (name, Some(value)));
            (topic, TopicChange::Configure(set.chain(unset.into_iter().map(|name| (name, None))).collect()))
        }
        Command::Grow { topic, to } => (topic, TopicChange::Grow(to)),
        Command::Truncate(Truncate { topic, before, partitions, .. }) => {
            let before = before.map_or(Ok(Point::End), |before| Point::parse(&before, &context.clock));
            (
                topic,
                TopicChange::Truncate {
                    partitions: partitions.chosen(),
                    before: before.context("--before")?,
                },
            )
        }
        Command::Delete { topic } => (topic, TopicChange::Delete),
    };
    carry_out(&topic, &change, context)
}

fn carry_out(topic: &str, change: &TopicChange, context: &Context) -> Result<Exit> {
    // A read-only connection can still preview, though without the broker's check.
    let writer = match context.engine.writer() {
        Err(_) if context.dry_run => None,
        writer => Some(writer?),
    };
    let plan = context.engine.plan_topic(topic, change, &context.cancel)?;
    writer.iter().try_for_each(|writer| writer.check_topic_plan(&plan))?;
    let Some(writer) = writer.filter(|_| !context.dry_run && !plan.changes_nothing()) else {
        return print::unapplied(context, &plan);
    };
    // A plain creation is just what was typed.
    if !matches!(change, TopicChange::Create { like: None, .. }) {
        print::preview(context, &plan)?;
    }
    if plan.destroys_data {
        confirm_by_name(context, &format!("{}?", plan.title()), topic)?;
    } else if matches!(plan.step, Step::Grow { .. }) {
        confirm(context, &format!("{}?", plan.title()))?;
    }
    context.cancel.check().context("nothing was changed")?;
    print::outcome(context, &plan, &writer.apply_topic(&plan)?)
}

fn parse_setting(setting: &str) -> Result<(String, String)> {
    let (name, value) = setting.split_once('=').context("expected KEY=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}
