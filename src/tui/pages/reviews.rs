//! What the user is told at each step of a change to a topic.

use crate::engine::admin::{TopicOutcome, TopicPlan};
use crate::engine::{Failure, FailureKind};
use crate::text;
use crate::tui::dialogs::{Review, Stage, Tone};

/// What three columns can hold at the dialog's width.
const WIDEST_ROW: usize = 66;

/// Rows too wide for a table become sentences, since no part of a change may be cut off.
fn before_and_after(plan: &TopicPlan, stage: Stage) -> Review {
    let rows = plan.rows();
    let widest = |column: usize| rows.iter().map(|row| text::width(&row[column])).max().unwrap_or(0);
    // The table shortens many names well, by their middles.
    let names = if rows.len() > 4 { widest(0).min(24) } else { widest(0) };
    if names + widest(1).max(6) + widest(2).max(5) > WIDEST_ROW {
        return rows.into_iter().fold(Review::new(plan.title(), stage), |review, [name, before, after]| {
            review.say(Tone::Plain, format!("{name}: {before} → {after}"))
        });
    }
    Review::new(plan.title(), stage).with_table(&["", "Before", "After"], rows.into_iter().map(Vec::from))
}

pub fn planning(topic: &str) -> Review {
    Review::new(topic, Stage::Waiting).say(Tone::Plain, "Working out what would change…")
}

pub fn refused(topic: &str, why: &Failure) -> Review {
    let lead = if why.kind == FailureKind::Unconfirmed { "Not confirmed" } else { "Nothing was changed" };
    Review::new(topic, Stage::Finished).say(Tone::Bad, format!("✗ {lead}: {why}"))
}

pub fn question(plan: &TopicPlan) -> Review {
    if plan.changes_nothing() {
        return Review::new(&plan.topic, Stage::Finished).say(Tone::Plain, "There is nothing to change.");
    }
    let mut review = before_and_after(plan, Stage::Asking);
    if let Some(readers) = &plan.readers {
        let is_unread = readers.groups.is_empty() && readers.failure.is_none();
        review = review.say(if is_unread { Tone::Plain } else { Tone::Warning }, readers.sentence());
    }
    review = plan.warnings.iter().fold(review, |review, warning| review.say(Tone::Warning, warning));
    if plan.destroys_data {
        let question = format!("What is deleted cannot be brought back. To go on, type {}", plan.topic);
        review.say(Tone::Question, question).requiring(&plan.topic)
    } else {
        review.say(Tone::Question, "Apply?")
    }
}

pub fn writing(plan: &TopicPlan) -> Review {
    before_and_after(plan, Stage::Writing).say(Tone::Plain, "Applying…")
}

pub fn outcome(plan: &TopicPlan, outcome: &TopicOutcome) -> Review {
    let review = Review::new(&plan.topic, Stage::Finished);
    match &outcome.failures[..] {
        [] => review.say(Tone::Good, format!("✓ {}", outcome.summary)),
        failures => (failures.iter())
            .fold(review, |review, why| review.say(Tone::Bad, format!("✗ {why}")))
            .say(Tone::Warning, format!("Not all as planned. {}", outcome.summary)),
    }
}
