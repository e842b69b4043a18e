//! The options of `ottla read`, and what they mean together.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::printing::Printing;
use crate::cli::selection::{Partitions, Selection};
use crate::cli::{Context, Output};
use crate::engine::render::Layout;
use crate::engine::{Direction, Isolation, Source};

/// How many records `--follow` starts with.
const FOLLOW_CONTEXT: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub selection: Selection,
    /// The newest N matches, printed oldest first
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    #[command(flatten)]
    partitions: Partitions,
    /// Merge partitions by time, with the oldest or the newest first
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

impl Args {
    pub fn source(&self, context: &Context) -> Result<Source> {
        let decoder = self.printing.decoder(context, &self.selection.topics)?;
        Ok(Source {
            partitions: self.partitions.chosen(),
            isolation: if self.uncommitted { Isolation::Uncommitted } else { Isolation::Committed },
            ..self.selection.source(decoder, &context.clock)?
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
        let last = self.last.or((self.follow && self.selection.from.is_none()).then_some(FOLLOW_CONTEXT));
        Ok(match (self.sort, last) {
            _ if self.count => (Pass::Count, limit),
            (Some(Sort::Newest), _) => (Pass::Sorted(Direction::Newest), last.unwrap_or(limit)),
            (_, Some(last)) => (Pass::Last(last.min(limit)), limit),
            (Some(Sort::Oldest), None) => (Pass::Sorted(Direction::Oldest), limit),
            (None, None) => (Pass::Dump, limit),
        })
    }

    pub fn layout(&self, output: Output) -> Result<Layout> {
        self.printing.layout(output, self.selection.query.is_some())
    }
}
