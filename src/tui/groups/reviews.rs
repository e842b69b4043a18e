//! What the user is told at each step of a change to a group's offsets.

use crate::engine::offsets::{Change, Effect, OffsetPlan, Outcome};
use crate::text;
use crate::tui::dialogs::{Review, Stage, Tone};
use crate::tui::keys::{self, Action};
use crate::tui::request::GroupEdit;

fn title(group: &str, change: &Change) -> String {
    match change {
        Change::Reset { .. } => format!("Reset {group}"),
        Change::Skip(record) => format!("Skip {group} past {record}"),
        Change::Undo => format!("Undo the last change to {group}"),
        Change::Delete => format!("Delete {group}"),
    }
}

fn offset(offset: Option<i64>) -> String {
    offset.map_or_else(|| "none".into(), text::grouped)
}

fn sentence(words: &str) -> String {
    let (first, rest) = words.split_at(words.ceil_char_boundary(1));
    format!("{}{rest}.", first.to_uppercase())
}

fn before_and_after(plan: &OffsetPlan, stage: Stage) -> Review {
    let rows = plan.moves.iter().map(|step| {
        let effect = match step.effect {
            Effect::Unknown if step.after.is_some() => "first commit".into(),
            Effect::Unknown => "commit removed".into(),
            effect => effect.to_string(),
        };
        vec![step.partition.to_string(), offset(step.before), offset(step.after), effect]
    });
    Review::new(title(&plan.group, &plan.change), stage)
        .with_table(&["Partition", "Before", "After", "Effect"], rows)
}

pub fn planning(edit: &GroupEdit) -> Review {
    Review::new(title(&edit.group, &edit.change), Stage::Waiting)
        .say(Tone::Plain, "Working out what would change…")
}

pub fn refused(edit: &GroupEdit, reason: &str) -> Review {
    Review::new(title(&edit.group, &edit.change), Stage::Finished)
        .say(Tone::Bad, format!("✗ Nothing was changed: {reason}"))
}

/// `again` is for a plan that replaces one that the user had agreed to.
pub fn question(plan: &OffsetPlan, again: bool) -> Review {
    let is_idle = plan.changes_nothing();
    let mut review = before_and_after(plan, if is_idle { Stage::Finished } else { Stage::Asking });
    if again {
        review =
            review.say(Tone::Warning, "The commits have moved since you agreed. These are the new figures.");
    }
    for warning in &plan.warnings {
        review = review.say(Tone::Warning, sentence(warning));
    }
    if is_idle {
        return review.say(Tone::Plain, "There is nothing to change.");
    }
    let effect = match plan.change {
        Change::Skip(_) if plan.skipped().records > 0 => {
            format!("{} will never see {}.", plan.group, plan.skipped())
        }
        _ => sentence(&plan.summary()),
    };
    match &plan.live {
        None => review.say(Tone::Question, format!("{effect} Apply?")),
        Some(live) => review
            .say(Tone::Warning, format!("Not possible now: {live}."))
            .say(Tone::Question, format!("{effect} Apply as soon as the group is empty?")),
    }
}

pub fn waiting(plan: &OffsetPlan) -> Review {
    let wait = format!("◌ Waiting for {} to be empty. Stop its consumers now.", plan.group);
    before_and_after(plan, Stage::Waiting)
        .say(Tone::Warning, wait)
        .say(Tone::Plain, "Nothing has been changed yet.")
}

pub fn writing(plan: &OffsetPlan) -> Review {
    before_and_after(plan, Stage::Writing).say(Tone::Plain, "Applying…")
}

pub fn outcome(plan: &OffsetPlan, outcome: &Outcome) -> Review {
    let rows = outcome.partitions.iter().map(|row| {
        let now = row.now.as_ref().map_or_else(|_| "unknown".into(), |now| offset(*now));
        let mark = if row.failure.is_some() { "✗" } else { "✓" };
        vec![row.partition.to_string(), offset(row.before), offset(row.wanted), now, mark.into()]
    });
    let review = Review::new(title(&plan.group, &plan.change), Stage::Finished)
        .with_table(&["Partition", "Before", "After", "Read back", ""], rows);
    let review = match outcome.first_failure() {
        Some(failure) => review.say(Tone::Bad, format!("✗ Not all as planned: {failure}")),
        None => review.say(Tone::Good, "✓ Applied, and read back from the cluster."),
    };
    match plan.change {
        Change::Undo => review,
        Change::Delete if plan.moves.is_empty() => review,
        _ => review
            .say(Tone::Plain, format!("To undo it, press {} in the Groups tab.", keys::label(Action::Undo))),
    }
}
