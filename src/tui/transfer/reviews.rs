//! What the user is told at each step of a replay or an export.

use std::path::Path;

use crate::engine::copy::{CopyPlan, CopyReport};
use crate::engine::{Exported, Failure, FailureKind, Progress};
use crate::text::{self, counted};
use crate::tui::dialogs::{Review, Stage, Tone};

const BAR_CELLS: usize = 30;

pub fn working(title: &str, doing: &str, progress: Option<Progress>) -> Review {
    let (fraction, records) = progress.map_or((0.0, 0), |progress| (progress.fraction(), progress.matched));
    let done = (fraction.min(1.0) * BAR_CELLS as f64) as usize;
    let (bar, percent) = ("━".repeat(done) + &"─".repeat(BAR_CELLS - done), (fraction * 100.0) as u32);
    Review::new(title, Stage::Waiting)
        .say(Tone::Plain, doing)
        .say(Tone::Plain, format!("{bar} {percent:>3}%  {}", counted(records as i64, "record")))
}

pub fn stopping(title: &str) -> Review {
    Review::new(title, Stage::Writing).say(Tone::Warning, "Stopping, and waiting for what is on its way…")
}

pub fn refused(title: &str, why: &Failure) -> Review {
    Review::new(title, Stage::Finished).say(Tone::Bad, format!("✗ Nothing was written: {why}"))
}

pub fn raw_question(title: &str, obstacle: &str) -> Review {
    Review::new(title, Stage::Asking)
        .say(Tone::Warning, format!("Stopped: {obstacle}."))
        .say(Tone::Question, "Go on with the raw bytes all the same?")
}

pub fn preview(title: &str, plan: &CopyPlan) -> Review {
    if plan.is_empty() {
        return Review::new(title, Stage::Finished).say(Tone::Plain, "There is no record to replay.");
    }
    let facts = plan.facts().into_iter().map(|fact| (Tone::Plain, fact));
    let remarks = facts.chain(plan.warnings().into_iter().map(|warning| (Tone::Warning, warning)));
    remarks
        .fold(Review::new(title, Stage::Asking), |review, (tone, remark)| review.say(tone, remark))
        .say(Tone::Question, format!("Replay {}?", plan.summary()))
}

pub fn replayed(title: &str, report: &CopyReport) -> Review {
    let (tone, sign) = match &report.stopped {
        None => (Tone::Good, '✓'),
        Some(why) if why.kind == FailureKind::Cancelled => (Tone::Warning, '■'),
        Some(_) => (Tone::Bad, '✗'),
    };
    let rows = report.rows().into_iter().filter(|_| report.stopped.is_some()).map(Vec::from);
    Review::new(title, Stage::Finished)
        .with_table(&CopyReport::HEADINGS, rows)
        .say(tone, format!("{sign} {}", report.summary()))
}

pub fn exported(title: &str, path: &Path, outcome: &Result<Exported, Failure>) -> Review {
    let mut review = Review::new(title, Stage::Finished);
    let Exported { records, bytes, undecoded, held_back } = match outcome {
        Ok(exported) => *exported,
        Err(why) if why.kind == FailureKind::Cancelled => {
            return review.say(Tone::Warning, "■ Cancelled: no file was written.");
        }
        Err(why) => return review.say(Tone::Bad, format!("✗ No file was written: {why}")),
    };
    if undecoded > 0 {
        let records = counted(undecoded as i64, "record");
        review = review.say(Tone::Warning, format!("Written as bytes: {records} that did not decode."));
    }
    if held_back > 0 {
        let offsets = counted(held_back as i64, "offset");
        review = review.say(Tone::Warning, format!("Held back behind an open transaction: {offsets}."));
    }
    let (records, size) = (counted(records as i64, "record"), text::size(bytes));
    review.say(Tone::Good, format!("✓ Exported {records} ({size}) to {}", path.display()))
}
