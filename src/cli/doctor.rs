//! `ottla doctor`: each step of a connection, and what to do about one that fails.

use anyhow::Result;
use clap::builder::styling::{AnsiColor, Style};
use serde_json::json;

use super::console::{BOLD, Console, DIM};
use super::{Context, Exit};
use crate::engine::doctor::{Step, Verdict, diagnose};
use crate::text;

/// Fits the longest name of a stage.
const STAGE_WIDTH: usize = 11;

pub fn run(context: &Context) -> Result<Exit> {
    let mut printed = Ok(());
    let is_sound = diagnose(context.engine.connection(), &context.cancel, |step| {
        if printed.is_ok() {
            printed =
                if context.wants_json() { json(&step, context.console) } else { row(&step, context.console) };
        }
    });
    printed?;
    context.cancel.check()?;
    Ok(if is_sound { Exit::Done } else { Exit::Negative })
}

fn json(Step { stage, verdict, finding, remedy }: &Step, console: Console) -> Result<()> {
    console
        .json([json!({"step": stage.name(), "status": verdict.name(), "finding": finding, "next": remedy})])
}

fn row(step: &Step, console: Console) -> Result<()> {
    let style: Style = match step.verdict {
        Verdict::Passed => AnsiColor::Green.on_default(),
        Verdict::Warning => AnsiColor::Yellow.on_default(),
        Verdict::Failed => AnsiColor::Red.on_default().bold(),
        Verdict::Skipped => DIM,
    };
    let mut lines = String::new();
    console.paint(style, &format!("{} {:STAGE_WIDTH$}", step.verdict.mark(), step.stage.name()), &mut lines);
    lines.extend(["  ", &text::escape(&step.finding), "\n"]);
    if let Some(remedy) = &step.remedy {
        lines += &" ".repeat(STAGE_WIDTH + 4);
        console.paint(BOLD, &text::escape(remedy), &mut lines);
        lines.push('\n');
    }
    console.write(lines.as_bytes())
}
