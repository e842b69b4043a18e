//! `ottla stats`: what a topic holds, in figures.

mod json;
mod print;

use anyhow::{Context as _, Result};

use super::Read;
use super::formats::Formats;
use crate::cli::selection::Selection;
use crate::cli::{Context, Exit};
use crate::engine::render::Layout;
use crate::engine::stats::Question;
use crate::query::Field;

/// The most bars in the timeline.
const BARS: usize = 24;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Count the values of this field, such as .status, .items[*].sku or header.source
    #[arg(long, value_name = "FIELD")]
    by: Option<String>,
    /// How many keys and values to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    formats: Formats,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let by = args.by.as_deref().map(str::parse::<Field>).transpose().context("--by")?;
    let decoder = args.formats.decoder(context, &args.selection.topics)?;
    let source = args.selection.source(decoder, &context.clock)?;
    let plan = args.selection.plan(&source, context)?;
    let question = Question { decoder: source.decoder.clone(), by, top: args.top };
    let mut read = Read::new(context, source, &plan, Layout::Text, None, usize::MAX);
    let (stats, coverage) = read.metered(|control| context.engine.stats(&plan, &question, control, None));
    read.pipe.check()?;
    read.matches = stats.records;
    let exit = read.finish(read.report(&coverage));
    let (by, is_complete) = (question.by.as_ref(), exit != Exit::Incomplete);
    if context.wants_json() {
        context.console.json([json::Report::new(&stats, by, is_complete)])?;
    } else {
        print::all(&stats, by, is_complete, context)?;
    }
    Ok(exit)
}
