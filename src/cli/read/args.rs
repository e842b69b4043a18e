//! The options of `ottla read`, and what they mean together.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};

use super::printing::Printing;
use crate::cli::{Context, Output, parse_query};
use crate::engine::render::Layout;
use crate::engine::{Direction, Isolation, Source};
use crate::time::{Clock, Point};

/// How many records `--follow` starts with.
const FOLLOW_CONTEXT: usize = 10;
/// Far above any real topic's, so that a slip in a range cannot fill the memory.
const MAX_PARTITION: i32 = 1_000_000;

pub const POSITIONS: &str = "\
POS is start, end, an offset (in each partition), a time ago (15m, -2h) or a time (09:00,
\"2027-01-02 09:00\", 2027-01-02T09:00Z, @EPOCH_MS). A time with no zone is local.";

#[derive(clap::Args)]
#[command(after_help = POSITIONS)]
pub struct Args {
    /// Names, or globs such as 'orders.*'
    #[arg(required = true, value_name = "TOPIC")]
    topics: Vec<String>,
    /// Only records that match
    #[arg(short, long)]
    query: Option<String>,
    /// The newest N matches, printed oldest first
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// Start here
    #[arg(long, value_name = "POS", allow_hyphen_values = true)]
    from: Option<String>,
    /// Stop before here
    #[arg(long, value_name = "POS", allow_hyphen_values = true)]
    to: Option<String>,
    /// Only these partitions, such as 0,2-4
    #[arg(short, long = "partition", value_name = "LIST", value_delimiter = ',', value_parser = parse_partitions)]
    partitions: Vec<RangeInclusive<i32>>,
    /// Merge partitions by time
    #[arg(long, value_name = "FIRST")]
    sort: Option<Sort>,
    /// Stop after N matches
    #[arg(short = 'n', long, value_name = "N")]
    pub limit: Option<usize>,
    /// Also show records of aborted and open transactions
    #[arg(long)]
    uncommitted: bool,
    /// Print only the number of matches
    #[arg(long, conflicts_with_all = ["last", "follow", "limit", "sort", "format", "columns"])]
    count: bool,
    /// Go on printing new records; alone, it starts with the last 10
    #[arg(short, long, conflicts_with = "to")]
    pub follow: bool,
    /// Write to this file, which appears only once it is whole
    #[arg(long, value_name = "FILE", conflicts_with_all = ["follow", "count"])]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Sort {
    Oldest,
    Newest,
}

/// How to go through what the topics hold at the start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    Count,
    Dump,
    Sorted(Direction),
    Last(usize),
}

pub fn parse_partitions(text: &str) -> Result<RangeInclusive<i32>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let [Ok(first), Ok(last)] = [first, last].map(|number| number.trim().parse()) else {
        bail!("expected numbers and ranges, such as 0,2-4")
    };
    ensure!(first <= last, "a range runs upward, such as 2-4");
    ensure!(last <= MAX_PARTITION, "no topic has that many partitions");
    Ok(first..=last)
}

impl Args {
    pub fn source(&self, context: &Context) -> Result<Source> {
        let partitions: BTreeSet<i32> = self.partitions.iter().cloned().flatten().collect();
        Ok(Source {
            topics: self.topics.clone(),
            query: parse_query(self.query.as_deref(), &context.clock)?,
            decoder: self.printing.decoder(context, &self.topics)?,
            partitions: (!partitions.is_empty()).then_some(partitions),
            isolation: if self.uncommitted { Isolation::Uncommitted } else { Isolation::Committed },
            key_home: None,
        })
    }

    /// The pass, and the most matches to print in all.
    pub fn pass(&self) -> Result<(Pass, usize)> {
        ensure!(
            !(self.follow && self.sort == Some(Sort::Newest)),
            "--follow prints new records last, so it cannot go with --sort newest"
        );
        ensure!(
            self.follow || self.last.is_none() || self.limit.is_none(),
            "--last and --limit each say how many records to print; choose one"
        );
        let limit = self.limit.unwrap_or(usize::MAX);
        let last = self.last.or((self.follow && self.from.is_none()).then_some(FOLLOW_CONTEXT));
        Ok(match (self.sort, last) {
            _ if self.count => (Pass::Count, limit),
            (Some(Sort::Newest), _) => (Pass::Sorted(Direction::Newest), last.unwrap_or(limit)),
            (_, Some(last)) => (Pass::Last(last.min(limit)), limit),
            (Some(Sort::Oldest), None) => (Pass::Sorted(Direction::Oldest), limit),
            (None, None) => (Pass::Dump, limit),
        })
    }

    pub fn layout(&self, output: Output) -> Result<Layout> {
        self.printing.layout(output, self.query.is_some())
    }

    pub fn span(&self, context: &Context) -> Result<(Point, Point)> {
        span(self.from.as_deref(), self.to.as_deref(), &context.clock)
    }
}

/// `--from` and `--to`.
pub fn span(from: Option<&str>, to: Option<&str>, clock: &Clock) -> Result<(Point, Point)> {
    let point = |text: Option<&str>, default| text.map_or(Ok(default), |text| Point::parse(text, clock));
    let from = point(from, Point::Start).context("--from")?;
    let to = point(to, Point::End).context("--to")?;
    if let (Point::Offset(from), Point::Offset(to)) | (Point::Time(from), Point::Time(to)) = (from, to) {
        ensure!(from <= to, "--from is later than --to");
    }
    Ok((from, to))
}
