//! Applying a plan: check, save the undo record, write, read back.

use super::look::Look;
use super::{Applied, Change, OffsetPlan, Outcome, Refusal, undo};
use crate::config::store::Store;
use crate::config::undo::{SavedCommit, UndoRecord};
use crate::engine::lag::Coordinators;
use crate::engine::{Cancel, Engine, Failure, FailureKind, PerPartition, Writer};
use crate::kafka::{Removal, mock};
use crate::record::Partition;
use crate::time;

impl Writer {
    /// A refusal means that nothing was changed. An outcome may still hold failures.
    pub fn apply_offsets(&self, plan: &OffsetPlan, store: &Store) -> Result<Outcome, Refusal> {
        let engine = self.engine();
        let mut coordinators = Coordinators::new(engine.clone());
        let before = Look::at(engine, &mut coordinators, &plan.group, &Cancel::default())?;
        check(engine, plan, &before)?;

        let record = undo_record(plan, &before);
        // An undo is itself saved only if it discards progress, so that repeated undos step back.
        let is_saved = match &plan.undoes {
            Some(undone) => !undo::moved_since(undone, &before).is_empty(),
            None => !record.commits.is_empty(),
        };
        if is_saved {
            undo::save(store, &record)?;
        }
        let (failure, mut refused) = match plan.change {
            Change::Delete => (
                check_offers(engine, Removal::Group)
                    .and_then(|()| coordinators.once(&plan.group, |admin| admin.delete_group(&plan.group)))
                    .err(),
                PerPartition::new(),
            ),
            _ => (None, write(engine, &mut coordinators, &record)),
        };
        refused.retain(|_, written| written.is_err());
        let after = Look::at(engine, &mut coordinators, &plan.group, &Cancel::default());

        let refusals = || failure.iter().chain(refused.values().filter_map(|written| written.as_ref().err()));
        let is_untouched = |after: &&Look| {
            (after.exists, &after.commits) == (before.exists, &before.commits)
                || (after.live.is_some() && (failure.is_some() || refused.len() == record.commits.len()))
        };
        // A write that got no answer may yet happen, so its record stays.
        if let (Some(first), Some(after)) = (refusals().next(), after.as_ref().ok().filter(is_untouched))
            && refusals().all(|why| why.kind != FailureKind::Unreachable && !is_final(plan, why))
        {
            if is_saved {
                undo::discard(store, &record)?;
            }
            return Err(after.live.clone().map_or_else(|| first.clone().into(), Refusal::Live));
        }

        let mut outcome = read_back(plan, &before, &after, &refused);
        if plan.change == Change::Delete && !after.is_ok_and(|after| !after.exists) {
            outcome.failure =
                failure.or(Some(Failure::new(FailureKind::Unconfirmed, "the group may still exist")));
        }
        let mut failures = outcome.partitions.iter().filter_map(|row| row.failure.as_ref());
        if let Some(undone) = &plan.undoes
            && failures.all(|why| is_final(plan, why))
        {
            outcome.failure = undo::discard(store, undone).err();
        }
        Ok(outcome)
    }
}

fn check(engine: &Engine, plan: &OffsetPlan, look: &Look) -> Result<(), Refusal> {
    if engine.admin().cluster_id()? != plan.cluster {
        return Err(Failure::new(FailureKind::Invalid, "the plan was made for another cluster").into());
    }
    if plan.undoes.is_none() {
        look.check_exists(&plan.group)?;
    }
    if let Some(live) = &look.live {
        return Err(Refusal::Live(live.clone()));
    }
    let has_moved = plan.moves.iter().any(|step| look.commit(&step.partition) != step.before)
        || (plan.change == Change::Delete && look.commits.len() != plan.moves.len());
    // The demo's groups commit every second and cannot be stopped. They carry on from any commit.
    let is_demo = mock::has_id(&plan.cluster) && engine.connection().name.as_deref() == Some("demo");
    if has_moved && !is_demo { Err(Refusal::Moved) } else { Ok(()) }
}

/// Whether it is a part of an undo that no second try could do: its topic is gone, or the cluster
/// cannot remove a commit.
fn is_final(plan: &OffsetPlan, failure: &Failure) -> bool {
    plan.undoes.is_some() && matches!(failure.kind, FailureKind::NotFound | FailureKind::Unsupported)
}

/// A cluster that lacks a removal must not be asked for it: see `kafka/ffi/commit.rs`.
fn check_offers(engine: &Engine, removal: Removal) -> Result<(), Failure> {
    let what = match removal {
        Removal::Group => "delete groups",
        Removal::Commit => "remove a commit",
    };
    let unsupported = || Failure::new(FailureKind::Unsupported, format!("this cluster cannot {what}"));
    engine.0.cluster.offers(removal)?.then_some(()).ok_or_else(unsupported)
}

fn undo_record(plan: &OffsetPlan, look: &Look) -> UndoRecord {
    let commits = plan.moves.iter().map(|step| SavedCommit {
        topic: step.partition.topic.to_string(),
        partition: step.partition.id,
        before: look.commit(&step.partition),
        after: step.after,
    });
    UndoRecord {
        cluster: plan.cluster.clone(),
        group: plan.group.to_string(),
        action: plan.change.action(),
        time: time::now(),
        commits: commits.filter(|saved| saved.before != saved.after).collect(),
    }
}

fn write(engine: &Engine, coordinators: &mut Coordinators, record: &UndoRecord) -> PerPartition<i64> {
    let (mut set, mut removed) = (Vec::new(), Vec::new());
    for saved in &record.commits {
        match saved.after {
            Some(offset) => set.push((saved.partition(), offset)),
            None => removed.push(saved.partition()),
        }
    }
    let all_fail = |partitions: Vec<Partition>, failure: Failure| {
        partitions.into_iter().map(|partition| (partition, Err(failure.clone()))).collect()
    };
    let mut written = PerPartition::new();
    if !set.is_empty() {
        let answer = coordinators.once(&record.group, |admin| admin.set_commits(&record.group, &set));
        written = answer.unwrap_or_else(|why| all_fail(set.into_iter().map(|(id, _)| id).collect(), why));
    }
    if !removed.is_empty() {
        let answer = check_offers(engine, Removal::Commit).and_then(|()| {
            coordinators.once(&record.group, |admin| admin.remove_commits(&record.group, &removed))
        });
        written.extend(answer.unwrap_or_else(|why| all_fail(removed, why)));
    }
    written
}

fn read_back(
    plan: &OffsetPlan,
    before: &Look,
    after: &Result<Look, Failure>,
    refused: &PerPartition<i64>,
) -> Outcome {
    let partitions = plan.moves.iter().map(|step| {
        let now = after.as_ref().map(|after| after.commit(&step.partition)).map_err(Failure::clone);
        let failure = match (&now, refused.get(&step.partition)) {
            (Ok(now), _) if *now == step.after => None,
            (Ok(_), Some(Err(refusal))) => Some(refusal.clone()),
            (Ok(_), _) => Some(Failure::new(FailureKind::Other, "a consumer has committed since")),
            (Err(why), _) => Some(Failure::new(
                FailureKind::Unconfirmed,
                format!("the commit could not be read back: {why}"),
            )),
        };
        let partition = step.partition.clone();
        Applied { before: before.commit(&partition), partition, wanted: step.after, now, failure }
    });
    Outcome { partitions: partitions.collect(), failure: None }
}
