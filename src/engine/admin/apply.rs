//! Applying a plan: check that it still holds, write, read back.

use std::time::{Duration, Instant};

use super::{Cut, Edit, Setting, Step, TopicOutcome, TopicPlan, settings};
use crate::engine::{Cancel, Engine, Failure, FailureKind, Writer};
use crate::text;

const GLANCE: Duration = Duration::from_millis(20);

impl Writer {
    /// Has the broker check a plan, and changes nothing.
    pub fn check_topic_plan(&self, plan: &TopicPlan) -> Result<(), Failure> {
        let (admin, topic) = (self.engine().admin(), &plan.topic);
        match &plan.step {
            _ if plan.changes_nothing() => Ok(()),
            Step::Create(new) => admin.create_topic(new, true),
            Step::Configure(edits) => admin.alter_topic(topic, &changes(edits), true),
            Step::Grow { after, .. } => admin.grow_topic(topic, *after, true),
            // Kafka has no check for these: asked to "validate only", it deletes.
            Step::Truncate(_) | Step::Delete { .. } => Ok(()),
        }
    }

    /// A failure means that nothing was changed, unless it is `Unconfirmed`. An outcome may hold some too.
    pub fn apply_topic(&self, plan: &TopicPlan) -> Result<TopicOutcome, Failure> {
        let (engine, topic, cancel) = (self.engine(), &plan.topic, &Cancel::default());
        if plan.changes_nothing() {
            return Ok(TopicOutcome { summary: "Nothing to change.".into(), failures: Vec::new() });
        }
        check_holds(engine, plan)?;
        let partitions = || engine.topic(topic, cancel).map(|found| found.partitions.len() as i32);
        let (summary, seen) = match &plan.step {
            Step::Create(new) => {
                self.create_topic(new, false).map_err(unanswered)?;
                let count = partitions().ok().or(new.partitions);
                let size = count.map(|count| format!(" with {}", text::counted(count.into(), "partition")));
                (format!("Created {topic}{}.", size.unwrap_or_default()), Ok(()))
            }
            Step::Configure(edits) => {
                engine.admin().alter_topic(topic, &changes(edits), false).map_err(unanswered)?;
                let seen = read_back(engine, || {
                    let now = engine.topic_settings(topic, cancel)?;
                    Ok(edits.iter().all(|edit| is_applied(edit, &now)))
                });
                (format!("Changed {} of {topic}.", text::counted(edits.len() as i64, "setting")), seen)
            }
            Step::Grow { after, .. } => {
                engine.admin().grow_topic(topic, *after, false).map_err(unanswered)?;
                (
                    format!("{topic} now has {after} partitions."),
                    read_back(engine, || Ok(partitions()? >= *after)),
                )
            }
            Step::Truncate(cuts) => return self.truncate(topic, cuts),
            Step::Delete { .. } => {
                engine.admin().delete_topic(topic).map_err(unanswered)?;
                let seen = read_back(engine, || match engine.topic(topic, cancel) {
                    Err(why) if why.kind == FailureKind::NotFound => Ok(true),
                    // A client that creates topics as it needs them can bring the name back at once.
                    found => Ok(engine.topic_id(&found?, cancel)? != plan.topic_id),
                });
                (format!("Deleted {topic}."), seen)
            }
        };
        Ok(TopicOutcome { summary, failures: seen.err().into_iter().collect() })
    }

    fn truncate(&self, topic: &str, cuts: &[Cut]) -> Result<TopicOutcome, Failure> {
        let admin = self.engine().admin();
        let offsets: Vec<_> = cuts.iter().map(|cut| (cut.partition.clone(), cut.before)).collect();
        let mut answers = admin.delete_records(&offsets).map_err(unanswered)?;
        let partitions: Vec<_> = offsets.into_iter().map(|(partition, _)| partition).collect();
        let now = admin.bounds_of(&partitions, &Cancel::default());
        let (mut records, mut failures) = (0, Vec::new());
        for Cut { partition, start, before, .. } in cuts {
            let answer = answers.remove(partition);
            let read = now.get(partition).and_then(|log| log.as_ref().ok()).map(|log| log.start);
            if read.or_else(|| answer.clone()?.ok()).is_some_and(|start| start >= *before) {
                records += before - start;
            } else {
                let unmoved =
                    || Failure::new(FailureKind::Unconfirmed, "its start has not been seen to move");
                failures.push(answer.and_then(Result::err).map_or_else(unmoved, unanswered).at(partition));
            }
        }
        if records == 0 && failures.iter().all(|why| why.kind != FailureKind::Unconfirmed) {
            return Err(failures.swap_remove(0));
        }
        let summary = format!("Deleted up to {} from {topic}.", text::counted(records, "record"));
        Ok(TopicOutcome { summary, failures })
    }
}

fn changes(edits: &[Edit]) -> Vec<(&str, Option<&str>)> {
    edits.iter().map(|edit| (&*edit.name, edit.after.as_deref())).collect()
}

/// Refuses a plan whose "before" is no longer true, since the user agreed to that plan alone.
fn check_holds(engine: &Engine, plan: &TopicPlan) -> Result<(), Failure> {
    let (name, cancel) = (&plan.topic, &Cancel::default());
    let stale = |what: &str| {
        Err(Failure::new(FailureKind::Invalid, format!("{what} since the preview, so nothing was changed")))
    };
    if engine.admin().cluster_id()? != plan.cluster {
        return stale("the cluster has become another");
    } else if matches!(plan.step, Step::Create(_)) {
        return Ok(());
    }
    let topic = engine.topic(name, cancel)?;
    if engine.topic_id(&topic, cancel)? != plan.topic_id {
        return stale(&format!("{name} has been deleted and created again"));
    }
    match &plan.step {
        Step::Grow { before, .. } if topic.partitions.len() as i32 != *before => {
            stale(&format!("{name} has grown"))
        }
        Step::Configure(edits) => {
            let now = engine.topic_settings(name, cancel)?;
            let moved = |edit: &&Edit| {
                find(edit, &now).and_then(|setting| setting.value.as_ref()) != edit.before.as_ref()
            };
            edits.iter().find(moved).map_or(Ok(()), |edit| stale(&format!("{} has been changed", edit.name)))
        }
        _ => Ok(()),
    }
}

fn find<'a>(edit: &Edit, settings: &'a [Setting]) -> Option<&'a Setting> {
    settings.iter().find(|setting| setting.name == edit.name)
}

/// The broker gives a value back in its own spelling.
fn is_applied(edit: &Edit, now: &[Setting]) -> bool {
    let same = |read: &str, sent: &str| {
        settings::words(&read.to_lowercase()) == settings::words(&sent.to_lowercase())
            || (read.contains('.') && read.parse::<f64>().is_ok_and(|read| sent.parse() == Ok(read)))
    };
    match (find(edit, now).filter(|setting| setting.is_override), &edit.after) {
        (Some(setting), Some(sent)) => setting.value.as_ref().is_none_or(|read| same(read, sent)),
        (setting, sent) => setting.is_none() && sent.is_none(),
    }
}

/// The controller answers before the brokers have heard of a change, so this asks until it shows.
fn read_back(engine: &Engine, shows: impl Fn() -> Result<bool, Failure>) -> Result<(), Failure> {
    let started = Instant::now();
    let why = loop {
        match shows() {
            Ok(true) => return Ok(()),
            Ok(false) if started.elapsed() < engine.connection().timeout => std::thread::sleep(GLANCE),
            Ok(false) => break "the brokers do not show it yet".into(),
            Err(why) => break why.message,
        }
    };
    Err(Failure::new(FailureKind::Unconfirmed, format!("the change was accepted, but not read back: {why}")))
}

/// A write that got no answer may still happen.
fn unanswered(failure: Failure) -> Failure {
    if failure.kind != FailureKind::Unreachable {
        return failure;
    }
    Failure::new(FailureKind::Unconfirmed, format!("the change may or may not have been made: {failure}"))
}
