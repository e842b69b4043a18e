//! The options that several commands use to choose records, partitions and names.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use globset::Glob;

use super::Context;
use super::console::notice;
use crate::codec::Decoder;
use crate::config::store::Store;
use crate::engine::{Edge, Plan, Source, TopicInfo, is_glob, topic_glob};
use crate::query::Query;
use crate::text;
use crate::time::{Clock, Point};

/// Far above any real topic's, so that a slip in a range cannot fill the memory.
const MAX_PARTITION: i32 = 1_000_000;
/// A longer query would wrap, and the marks under it would point at nothing.
const MAX_MARKED_CELLS: usize = 200;

const POSITIONS: &str = "\
POS is start, end, an offset (in each partition), a time ago (15m, -2h) or a time (09:00,
\"2027-01-02 09:00\", 2027-01-02T09:00Z, @EPOCH_MS). A time with no zone follows --time-zone.";

#[derive(clap::Args)]
#[command(after_help = POSITIONS)]
pub struct Selection {
    /// Names, or globs such as 'orders.*'
    #[arg(required = true, value_name = "TOPIC")]
    pub topics: Vec<String>,
    /// Only records that match, such as ORD-1001 or '.amount > 990'
    #[arg(short, long)]
    pub query: Option<String>,
    /// Start here
    #[arg(long, value_name = "POS", allow_hyphen_values = true)]
    pub from: Option<String>,
    /// Stop before here
    #[arg(long, value_name = "POS", allow_hyphen_values = true)]
    to: Option<String>,
}

impl Selection {
    /// The committed records of every partition.
    pub fn source(&self, decoder: Decoder, clock: &Clock) -> Result<Source> {
        let query = parse_query(self.query.as_deref(), clock)?;
        Ok(Source { topics: self.topics.clone(), query, decoder, ..Source::default() })
    }

    /// `--from` and `--to`.
    pub fn span(&self, clock: &Clock) -> Result<(Point, Point)> {
        let point = |text: Option<&str>, default| text.map_or(Ok(default), |text| Point::parse(text, clock));
        let from = point(self.from.as_deref(), Point::Start).context("--from")?;
        let to = point(self.to.as_deref(), Point::End).context("--to")?;
        if let (Point::Offset(from), Point::Offset(to)) | (Point::Time(from), Point::Time(to)) = (from, to) {
            ensure!(from <= to, "--from is later than --to");
        }
        Ok((from, to))
    }

    pub fn plan(&self, source: &Source, context: &Context) -> Result<Plan> {
        let (from, to) = self.span(&context.clock)?;
        Ok(context.engine.plan(source, &Edge::At(from), &Edge::At(to), &context.cancel)?)
    }
}

/// Follows the formats that were chosen for `topics` in the explorer.
pub fn remembered_decoder(context: &Context, topics: &[String]) -> Decoder {
    let is_read = |name: &str| {
        let topic = TopicInfo { name: name.into(), partitions: Vec::new(), failure: None };
        topics.iter().any(|pattern| pattern == name || topic_glob(pattern).is_ok_and(|glob| glob(&topic)))
    };
    let (decoding, problems) = context.engine.decoding(&Store::from_environment(), is_read);
    problems.iter().for_each(notice);
    decoding.decoder
}

#[derive(clap::Args)]
pub struct Partitions {
    /// Only these partitions, such as 0,2-4
    #[arg(short, long = "partition", value_name = "LIST", value_delimiter = ',', value_parser = parse_range)]
    partitions: Vec<RangeInclusive<i32>>,
}

impl Partitions {
    /// `None` is all of them.
    pub fn chosen(&self) -> Option<BTreeSet<i32>> {
        (!self.partitions.is_empty()).then(|| self.partitions.iter().cloned().flatten().collect())
    }
}

fn parse_range(text: &str) -> Result<RangeInclusive<i32>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let [Ok(first), Ok(last)] = [first, last].map(|number| number.trim().parse()) else {
        bail!("expected numbers and ranges, such as 0,2-4")
    };
    ensure!(first <= last, "a range runs upward, such as 2-4");
    ensure!(last <= MAX_PARTITION, "no topic has that many partitions");
    Ok(first..=last)
}

/// Parses a `-q`, and points at the place of a syntax error.
pub fn parse_query(source: Option<&str>, clock: &Clock) -> Result<Query> {
    let source = source.unwrap_or_default();
    Query::parse(source, clock).map_err(|error| {
        let cells = |part: Option<&str>| text::width(&text::escape(part.unwrap_or_default()));
        let (before, within) = (cells(source.get(..error.span.start)), cells(source.get(error.span.clone())));
        if cells(Some(source)) <= MAX_MARKED_CELLS {
            notice(format_args!("  {source}"));
            notice(format_args!("  {}{}", " ".repeat(before), "^".repeat(within.max(1))));
        }
        anyhow!("in the query: {}", error.message)
    })
}

/// What `topics` and `schema list` take: a glob, or a part of a name in any case.
pub fn name_filter(pattern: &str) -> Result<impl Fn(&str) -> bool> {
    let glob = is_glob(pattern).then(|| Glob::new(pattern).map(|glob| glob.compile_matcher())).transpose()?;
    let part = pattern.to_lowercase();
    Ok(move |name: &str| match &glob {
        Some(glob) => glob.is_match(name),
        None => name.to_lowercase().contains(&part),
    })
}
