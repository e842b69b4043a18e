//! A topic's plan and its outcome, as text and as one JSON object.

use anyhow::Result;
use serde_json::{Value, json};

use crate::cli::console::{Align, notice};
use crate::cli::{Context, Exit};
use crate::engine::admin::{Readers, Step, TopicOutcome, TopicPlan};

/// What the user sees before agreeing. Beside JSON, all of it goes to stderr.
pub fn preview(context: &Context, plan: &TopicPlan) -> Result<()> {
    let rows = plan.rows();
    if context.wants_json() {
        for [name, before, after] in &rows {
            notice(format_args!("{name}: {before} → {after}"));
        }
    } else {
        context.console.table([("", Align::Left), ("BEFORE", Align::Left), ("AFTER", Align::Left)], &rows)?;
    }
    plan.warnings.iter().for_each(notice);
    plan.readers.iter().map(Readers::sentence).for_each(notice);
    Ok(())
}

pub fn unapplied(context: &Context, plan: &TopicPlan) -> Result<Exit> {
    if context.wants_json() {
        context.console.json([object(context, plan, None)])?;
    } else if plan.changes_nothing() {
        context.console.line("Nothing to change.")?;
    } else {
        let title = plan.title();
        let (verb, rest) = title.split_once(' ').unwrap_or((&title, ""));
        context.console.line(format_args!("Would {} {rest}.", verb.to_lowercase()))?;
        preview(context, plan)?;
    }
    Ok(Exit::Done)
}

pub fn outcome(context: &Context, plan: &TopicPlan, outcome: &TopicOutcome) -> Result<Exit> {
    if context.wants_json() {
        context.console.json([object(context, plan, Some(outcome))])?;
    } else {
        context.console.line(&outcome.summary)?;
    }
    outcome.failures.iter().for_each(notice);
    Ok(if outcome.failures.is_empty() { Exit::Done } else { Exit::Incomplete })
}

fn object(context: &Context, plan: &TopicPlan, outcome: Option<&TopicOutcome>) -> Value {
    let (action, changes) = changes(&plan.step);
    let readers = plan.readers.as_ref();
    let groups = readers.map(|readers| readers.groups.iter().map(|group| &*group.name).collect::<Vec<_>>());
    let failures = outcome.iter().flat_map(|outcome| &outcome.failures);
    json!({
        "topic": plan.topic,
        "action": action,
        "dry_run": context.dry_run,
        "applied": outcome.is_some(),
        "destroys_data": plan.destroys_data,
        "changes": changes,
        "warnings": plan.warnings,
        "groups": groups,
        "groups_error": readers.and_then(|readers| readers.failure.as_ref()).map(ToString::to_string),
        "errors": failures.map(ToString::to_string).collect::<Vec<_>>(),
    })
}

fn changes(step: &Step) -> (&'static str, Vec<Value>) {
    let change =
        |name: &str, before: Value, after: Value| json!({"name": name, "before": before, "after": after});
    match step {
        Step::Create(new) => {
            let counts = [("partitions", json!(new.partitions)), ("replicas", json!(new.replicas))];
            let all =
                counts.into_iter().chain(new.config.iter().map(|(name, value)| (&**name, json!(value))));
            ("create", all.map(|(name, after)| change(name, Value::Null, after)).collect())
        }
        Step::Configure(edits) => (
            "set",
            edits.iter().map(|edit| change(&edit.name, json!(edit.before), json!(edit.after))).collect(),
        ),
        Step::Grow { before, after } => ("grow", vec![change("partitions", json!(before), json!(after))]),
        Step::Truncate(cuts) => {
            let starts = cuts
                .iter()
                .map(|cut| change(&cut.partition.to_string(), json!(cut.start), json!(cut.before)));
            ("truncate", starts.collect())
        }
        Step::Delete { partitions, .. } => {
            ("delete", vec![change("partitions", json!(partitions), Value::Null)])
        }
    }
}
