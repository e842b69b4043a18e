//! A topic made ready for sending: created if asked, and checked for how its keys are placed.

use std::io::{self, IsTerminal};

use anyhow::{Result, bail, ensure};

use super::Args;
use super::receipt::Row;
use crate::cli::Context;
use crate::cli::confirm::confirm;
use crate::cli::console::notice;
use crate::engine::{FailureKind, NewTopic, ProducerSettings, Writer};
use crate::record::Outgoing;
use crate::text::counted;

/// A topic that exists, or in a dry run would.
pub struct Target<'a> {
    pub topic: &'a str,
    /// `None` in a dry run.
    pub writer: Option<Writer>,
    pub settings: ProducerSettings,
    /// How many partitions it has, unless the broker has yet to choose.
    pub partitions: Option<usize>,
}

impl<'a> Target<'a> {
    /// Every topic of the command, so that none is written to unless all are there.
    pub fn all(args: &'a Args, has_keys: bool, context: &Context) -> Result<Vec<Self>> {
        crate::engine::check_producer(context.engine.connection())?;
        let writer = context.writer()?;
        let prepare = |topic| {
            let partitions = find_or_create(topic, args, context)?;
            check_partition(topic, args.partition, partitions)?;
            let mut settings = ProducerSettings::of(context.engine.connection());
            settings.partitioner = args.partitioner.unwrap_or(settings.partitioner);
            if let Some(writer) = &writer
                && args.input.is_none()
                && !args.template
                && args.saved.is_none()
            {
                writer.clone().with(settings.clone()).connect_ahead(topic);
            }
            if has_keys
                && args.partition.is_none()
                && !args.keep_partition
                && let Some(other) = context.engine.misplacement(topic, settings.partitioner, &context.cancel)
            {
                let found = other.found;
                notice(format_args!(
                    "warning: in {topic}, {other}; --partitioner {found} places keys as they are"
                ));
                let may_ask = args.partitioner.is_none() && !context.yes && !context.dry_run;
                if may_ask && io::stdin().is_terminal() && confirm(context, &format!("Use {found}?")).is_ok()
                {
                    settings.partitioner = found;
                }
            }
            ensure!(!context.cancel.is_cancelled(), "interrupted; nothing was sent");
            let writer = writer.clone().map(|writer| writer.with(settings.clone()));
            Ok(Self { topic, writer, settings, partitions })
        };
        args.topics().map(prepare).collect()
    }

    /// What a dry run shows in place of a receipt.
    pub fn preview(&self, record: &Outgoing<'_>) -> Row<'a> {
        let by_key = || self.settings.partitioner.partition(record.key?, self.partitions?);
        Row::planned(self.topic, record.partition.or_else(by_key), record)
    }
}

pub fn check_partition(topic: &str, id: Option<i32>, count: Option<usize>) -> Result<()> {
    match id.zip(count) {
        Some((id, count)) if id as usize >= count => {
            bail!("{topic} has no partition {id}: it has {}, from 0", counted(count as i64, "partition"))
        }
        _ => Ok(()),
    }
}

fn find_or_create(topic: &str, args: &Args, context: &Context) -> Result<Option<usize>> {
    let Context { engine, cancel, dry_run, .. } = context;
    let count = || engine.topic(topic, cancel).map(|topic| topic.partitions.len());
    match count() {
        Err(failure) if failure.kind == FailureKind::NotFound => {
            ensure!(args.create, "{failure}; --create creates it");
        }
        found => return Ok(Some(found?)),
    }
    let planned = args.partitions.map(|count| count as usize);
    check_partition(topic, args.partition, planned)?;
    let new =
        NewTopic { name: topic.into(), partitions: args.partitions, replicas: None, config: Vec::new() };
    // A read-only connection can still preview, though without the broker's check.
    let created = match engine.writer() {
        Err(_) if *dry_run => Ok(()),
        writer => writer?.create_topic(&new, *dry_run),
    };
    match created {
        Ok(()) => notice(format_args!("{} {topic}.", if *dry_run { "Would create" } else { "Created" })),
        // Another sender was quicker.
        Err(failure) if failure.kind == FailureKind::Exists => {}
        Err(failure) => return Err(failure.into()),
    }
    Ok(if *dry_run { planned } else { Some(count()?) })
}
