//! A topic made ready for sending: created if asked, and checked for how its keys are placed.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};

use super::Args;
use super::receipt::Row;
use crate::cli::Context;
use crate::cli::confirm::{confirm, has_terminal};
use crate::cli::console::notice;
use crate::engine::{Failure, FailureKind, NewTopic, ProducerSettings, Stamping, Writer, check_partition};
use crate::record::Outgoing;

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
            check_chosen(topic, partitions, args.partition)?;
            let mut settings = ProducerSettings::of(context.engine.connection());
            settings.partitioner = args.partitioner.unwrap_or(settings.partitioner);
            match writer.clone().map(|writer| writer.with(settings.clone())).zip(partitions) {
                Some((writer, count)) if args.is_bulk() => writer.connect_ahead_for_bulk(topic, count),
                Some((writer, _)) => writer.connect_ahead(topic),
                None => {}
            }
            check_timestamp(topic, args, context)?;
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

/// Passes if no partition is chosen, or their number is not known.
pub fn check_chosen(topic: &str, partitions: Option<usize>, id: Option<i32>) -> Result<(), Failure> {
    partitions.zip(id).map_or(Ok(()), |(count, id)| check_partition(topic, count, id))
}

/// Says if retention would delete a record of the time in `--timestamp`, and asks if there is anybody to ask.
fn check_timestamp(topic: &str, args: &Args, context: &Context) -> Result<()> {
    let Some(ms) = args.time(context)? else { return Ok(()) };
    let limits = context.engine.limits(topic, &context.cancel);
    // What the broker refuses outright, it explains itself.
    if let (Some(why), None) = (limits.objection(ms, Stamping::Checked), limits.objection(ms, Stamping::Keep))
    {
        notice(format_args!("warning: {why}"));
        if has_terminal() && !context.dry_run {
            confirm(context, "Send it all the same?")?;
        }
    }
    Ok(())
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
    check_chosen(topic, planned, args.partition)?;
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
