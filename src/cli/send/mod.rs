//! `ottla send`: one record, one for each line of stdin, or many from a template.

mod generate;
mod import;
mod input;
mod ledger;
mod receipt;
mod row;
mod schemas;
mod skip;
mod stream;
mod target;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use clap::{ArgGroup, ValueEnum, value_parser};

use self::input::{Lines, Separator};
use self::receipt::Row;
use self::schemas::Shaper;
use self::stream::Stream;
use self::target::Target;
use super::console::{is_closed_pipe, notice};
use super::{Context, Exit};
use crate::engine::{Partitioner, Ranges, RecordTemplate};
use crate::record::{HeaderList, Outgoing};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("source").args(["value", "tombstone", "file", "input", "saved"]))]
#[command(group = ArgGroup::new("pattern").args(["template", "saved"]).multiple(true))]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Args {
    /// The topic to send to, or several with commas between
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
    #[arg(help = "Such as 15m (ago), 2027-01-02T09:00Z or @EPOCH_MS; for jsonl, now or keep [default: now]")]
    timestamp: Option<String>,
    /// Send a null value, which deletes its key from a compacted topic
    #[arg(long)]
    tombstone: bool,
    /// Send this file's bytes, unchanged, as one value
    #[arg(long)]
    file: Option<PathBuf>,
    /// How to read stdin: lines is one record a line, whole is one record, jsonl is rows of `read -o exact`
    #[arg(long, value_name = "HOW")]
    input: Option<Input>,
    /// Each line is KEY, this separator, and VALUE; \t is a tab
    #[arg(short = 'K', long, value_name = "SEP", conflicts_with_all = ["key", "value", "tombstone", "file"])]
    key_separator: Option<Separator>,
    /// The hash that places keys: murmur2, crc32 or fnv1a [default: murmur2]
    #[arg(long, value_name = "HASH")]
    partitioner: Option<Partitioner>,
    /// Send each row of jsonl to the partition that it names
    #[arg(long, conflicts_with_all = ["partition", "partitioner"])]
    keep_partition: bool,
    #[arg(help = format!("In key, headers and value, fill in {}", RecordTemplate::PLACEHOLDERS))]
    #[arg(long, conflicts_with_all = ["input", "key_separator"])]
    template: bool,
    /// Send the template saved under this name
    #[arg(long, value_name = "NAME", conflicts_with = "key_separator")]
    saved: Option<String>,
    /// How many records the template makes [default: 1]
    #[arg(long, value_name = "N", requires = "pattern", value_parser = value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// At most this many records a second
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    rate: Option<f64>,
    /// Leave out the first N records, or those that an unfinished send's report lists
    #[arg(long, value_name = "N", default_value = "0", hide_default_value = true, value_parser = skip::parse)]
    skip: Ranges,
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
    Jsonl,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    // A read-only connection is refused before any input is waited for.
    context.writer()?;
    let headers = args.header_list()?;
    let given = Outgoing {
        partition: args.partition,
        timestamp: None,
        key: args.key.as_ref().map(|key| key.as_encoded_bytes()),
        value: None,
        headers: headers.view(),
    };
    let separator = args.key_separator.as_ref();
    ensure!(args.topics().count() == args.topics().collect::<BTreeSet<_>>().len(), "a topic is named twice");
    ensure!(
        !args.keep_partition || args.input == Some(Input::Jsonl),
        "--keep-partition is for --input jsonl"
    );
    let shapers = args.topics().map(|topic| Shaper::new(&args.schemas, topic, context));
    let shapers = shapers.collect::<Result<Vec<_>>>()?;
    if args.input.is_some() && io::stdin().is_terminal() {
        notice("Reading from the terminal; Ctrl-D ends the input.");
    }
    if args.input == Some(Input::Jsonl) {
        return import::send(args, &shapers, context);
    }
    let given = Outgoing { timestamp: args.time(context)?, ..given };
    if args.template || args.saved.is_some() {
        return generate::send(args, given, &shapers, context);
    }
    if args.input == Some(Input::Lines) {
        let targets = Target::all(args, given.key.is_some() || separator.is_some(), context)?;
        return Stream::start(&targets, &shapers, args, None, context)?
            .send_lines(Lines::new(io::stdin()), |line, send| send(&input::record(given, line, separator)?));
    }
    ensure!(
        args.skip.is_empty() && args.rate.is_none(),
        "--skip and --rate are for --template, --input lines and --input jsonl"
    );

    // The input is read and checked first, so that bad input creates no topic.
    let bytes = args.only_value(context)?;
    let record = match &bytes {
        Some(bytes) => input::record(given, bytes, separator)?,
        None => given,
    };
    shapers.iter().try_for_each(|shaper| shaper.check(&record))?;
    send_one(&record, &Target::all(args, record.key.is_some(), context)?, &shapers, context)
}

/// A topic that refuses the record does not keep it from the others.
fn send_one(
    record: &Outgoing<'_>,
    targets: &[Target<'_>],
    shapers: &[Shaper<'_>],
    context: &Context,
) -> Result<Exit> {
    let (mut rows, mut exit) = (Vec::new(), Exit::Done);
    for (target, shaper) in targets.iter().zip(shapers) {
        let topic = target.topic;
        let send = |record: &Outgoing<'_>| {
            let Some(writer) = &target.writer else { return Ok(target.preview(record)) };
            writer.send(topic, record).map(|receipt| Row::acknowledged(topic, &receipt))
        };
        match shaper.shape(record, send)? {
            Ok(row) => rows.push(row),
            Err(failure) if targets.len() == 1 => return Err(failure.into()),
            Err(failure) => {
                notice(format_args!("error: {topic}: {failure}"));
                exit = Exit::Incomplete;
            }
        }
    }
    match receipt::print(&rows, context) {
        Err(error) if !is_closed_pipe(&error) => Err(error),
        _ => Ok(exit),
    }
}

fn parse_rate(text: &str) -> Result<f64> {
    text.parse().ok().filter(|&rate| rate > 0.0).context("give records a second, such as 100 or 0.5")
}

impl Args {
    fn topics(&self) -> impl Iterator<Item = &str> {
        self.topic.split(',').map(str::trim)
    }

    fn is_bulk(&self) -> bool {
        matches!(self.input, Some(Input::Lines | Input::Jsonl)) || self.template || self.saved.is_some()
    }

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

    /// Rows of jsonl have times of their own.
    fn time(&self, context: &Context) -> Result<Option<i64>> {
        let time = (self.timestamp.as_ref().filter(|_| self.input != Some(Input::Jsonl)))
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
