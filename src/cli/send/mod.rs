//! `ottla send`: one record, or one for each line of stdin.

mod input;
mod receipt;
mod schemas;
mod stream;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use clap::{ArgGroup, ValueEnum, value_parser};

use self::input::Separator;
use self::receipt::Row;
use self::schemas::Shaper;
use super::console::notice;
use super::{Context, Exit};
use crate::engine::{FailureKind, NewTopic, Writer, partition_for_key};
use crate::record::{HeaderList, Outgoing};
use crate::text::counted;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("source").args(["value", "tombstone", "file", "input"]))]
pub struct Args {
    /// The topic to send to
    topic: String,
    /// The record's value [default: one line of stdin]
    #[arg(allow_negative_numbers = true)]
    value: Option<OsString>,
    /// The key; '' is an empty one [default: null]
    #[arg(short, long, allow_negative_numbers = true)]
    key: Option<OsString>,
    /// A header (repeats)
    #[arg(short = 'H', long = "header", value_name = "NAME=VALUE")]
    headers: Vec<OsString>,
    /// The partition [default: by the key, as Java's producer chooses]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(i32).range(0..))]
    partition: Option<i32>,
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    #[arg(help = "Such as 15m (ago), 2027-01-02T09:00Z or @EPOCH_MS [default: now]")]
    timestamp: Option<String>,
    /// Send a null value, which deletes its key from a compacted topic
    #[arg(long)]
    tombstone: bool,
    /// Send this file's bytes, unchanged, as one value
    #[arg(long)]
    file: Option<PathBuf>,
    /// How to read stdin: lines is one record a line, whole is one record
    #[arg(long, value_name = "HOW")]
    input: Option<Input>,
    /// Each line is KEY, this separator, and VALUE; \t is a tab
    #[arg(short = 'K', long, value_name = "SEP", conflicts_with_all = ["key", "value", "tombstone", "file"])]
    key_separator: Option<Separator>,
    /// Create the topic if it is missing
    #[arg(long)]
    create: bool,
    /// How many partitions --create gives it [default: the broker's]
    #[arg(long, value_name = "N", requires = "create", value_parser = value_parser!(i32).range(1..))]
    partitions: Option<i32>,
    #[command(flatten)]
    schemas: schemas::Args,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Input {
    Lines,
    Whole,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let writer = context.engine.writer()?;
    let headers = args.header_list()?;
    let template = Outgoing {
        partition: args.partition,
        timestamp: args.time(context)?,
        key: args.key.as_ref().map(|key| key.as_encoded_bytes()),
        value: None,
        headers: headers.view(),
    };
    let separator = args.key_separator.as_ref();
    let shaper = Shaper::new(&args.schemas, &args.topic, context)?;
    if args.input.is_some() && io::stdin().is_terminal() {
        notice("Reading from the terminal; Ctrl-D ends the input.");
    }
    if args.input == Some(Input::Lines) {
        return stream::send(&Target::prepare(args, context, writer)?, template, separator, &shaper, context);
    }

    // The input is read and checked first, so that bad input creates no topic.
    let bytes = args.only_value(context)?;
    let record = match &bytes {
        Some(bytes) => input::record(template, bytes, separator)?,
        None => template,
    };
    shaper.shape(&record, |record| send_one(record, args, context, writer))?
}

fn send_one(record: &Outgoing<'_>, args: &Args, context: &Context, writer: Writer) -> Result<Exit> {
    let target = Target::prepare(args, context, writer)?;
    ensure!(!context.cancel.is_cancelled(), "interrupted; nothing was sent");
    let receipt = (!context.dry_run).then(|| target.writer.send(target.topic, record)).transpose()?;
    let row =
        receipt.map_or_else(|| target.preview(record), |receipt| Row::acknowledged(target.topic, &receipt));
    receipt::print(&[row], context)?;
    Ok(Exit::Done)
}

impl Args {
    fn header_list(&self) -> Result<HeaderList> {
        let mut list = HeaderList::default();
        for header in &self.headers {
            let bytes = header.as_encoded_bytes();
            let Some(at @ 1..) = memchr::memchr(b'=', bytes) else {
                bail!("-H takes NAME=VALUE, such as -H source=manual");
            };
            list.push(&bytes[..at], Some(&bytes[at + 1..]));
        }
        Ok(list)
    }

    fn time(&self, context: &Context) -> Result<Option<i64>> {
        let time = self
            .timestamp
            .as_ref()
            .map(|text| context.clock.parse(text))
            .transpose()
            .context("--timestamp")?;
        // The client takes 0 to mean now, and Java's consumers reject less.
        ensure!(time.is_none_or(|ms| ms > 0), "--timestamp must be later than 1970-01-01T00:00Z");
        Ok(time)
    }

    /// The bytes of a single record; `None` for a tombstone.
    fn only_value(&self, context: &Context) -> Result<Option<Vec<u8>>> {
        Ok(Some(if self.tombstone {
            return Ok(None);
        } else if let Some(value) = &self.value {
            value.as_encoded_bytes().to_vec()
        } else if let Some(path) = &self.file {
            let bytes =
                File::open(path).map_err(Into::into).and_then(|file| input::whole(file, &context.cancel));
            bytes.with_context(|| format!("cannot read {}", path.display()))?
        } else if self.input == Some(Input::Whole) {
            ensure!(
                self.key_separator.is_none(),
                "-K splits lines, so it cannot go with --input whole; use -k"
            );
            input::whole(io::stdin(), &context.cancel)?
        } else {
            ensure!(
                !io::stdin().is_terminal(),
                "nothing to send: give a VALUE, --file, --tombstone or --input lines"
            );
            input::only_line(io::stdin(), &context.cancel)?
        }))
    }
}

/// A topic that exists, or in a dry run would.
struct Target<'a> {
    topic: &'a str,
    writer: Writer,
    /// How many partitions keys are hashed over, unless the broker has yet to choose.
    hashed_over: Option<usize>,
}

impl<'a> Target<'a> {
    fn prepare(args: &'a Args, context: &Context, writer: Writer) -> Result<Self> {
        let Context { engine, cancel, dry_run, .. } = context;
        crate::engine::check_producer(engine.connection())?;
        let topic = &args.topic;
        let count = || engine.topic(topic, cancel).map(|topic| topic.partitions.len());
        let check_partition = |count: Option<usize>| match args.partition.zip(count) {
            Some((id, count)) if id as usize >= count => {
                bail!("{topic} has no partition {id}: it has {}, from 0", counted(count as i64, "partition"))
            }
            _ => Ok(count),
        };
        let count = match count() {
            Err(failure) if failure.kind == FailureKind::NotFound => {
                ensure!(args.create, "{failure}; --create creates it");
                let planned = check_partition(args.partitions.map(|count| count as usize))?;
                let new = NewTopic {
                    name: topic.clone(),
                    partitions: args.partitions,
                    replicas: None,
                    config: Vec::new(),
                };
                match writer.create_topic(&new, *dry_run) {
                    Ok(()) => {
                        notice(format_args!(
                            "{} {topic}.",
                            if *dry_run { "Would create" } else { "Created" }
                        ));
                    }
                    // Another sender was quicker.
                    Err(failure) if failure.kind == FailureKind::Exists => {}
                    Err(failure) => return Err(failure.into()),
                }
                if *dry_run { planned } else { Some(count()?) }
            }
            found => Some(found?),
        };
        Ok(Self { topic, writer, hashed_over: check_partition(count)? })
    }

    /// What a dry run shows in place of a receipt.
    fn preview(&self, record: &Outgoing<'_>) -> Row<'a> {
        let by_key = || Some(partition_for_key(record.key?, self.hashed_over?));
        Row::planned(self.topic, record.partition.or_else(by_key), record)
    }
}
