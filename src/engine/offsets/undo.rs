//! Finding, saving and using up undo records.

use super::look::Look;
use crate::config::store::{Store, StoreError};
use crate::config::undo::{SavedCommit, UndoLog, UndoRecord};
use crate::engine::{Failure, FailureKind};
use crate::kafka::mock;
use crate::record::Partition;
use crate::text;

pub(super) fn latest(store: &Store, cluster: &str, group: &str) -> Result<UndoRecord, Failure> {
    let log: UndoLog = store.load().map_err(|error| failed("the undo records cannot be read", &error))?;
    let mut records = log.records.iter().rev().filter(|record| record.group == group);
    if let Some(record) = records.clone().find(|record| record.cluster == cluster) {
        return Ok(record.clone());
    }
    let mut message = format!("no change to group {} is saved", text::escape(group));
    if let Some(other) = records.next() {
        let (here, there) = (text::escape(cluster), text::escape(&other.cluster));
        message = format!("{message} for this cluster ({here}); one is for another cluster ({there})");
    }
    Err(Failure::new(FailureKind::NotFound, message))
}

pub(super) fn save(store: &Store, record: &UndoRecord) -> Result<(), Failure> {
    let saved = store.update(|log: &mut UndoLog| {
        // A mock cluster ends with its process, and its id is never seen again.
        log.records.retain(|old| old.cluster == record.cluster || !mock::has_id(&old.cluster));
        log.push(record.clone());
    });
    saved
        .map(drop)
        .map_err(|error| failed("nothing was changed, since no undo record could be saved", &error))
}

pub(super) fn discard(store: &Store, record: &UndoRecord) -> Result<(), Failure> {
    let saved = store.update(|log: &mut UndoLog| log.records.retain(|old| old != record));
    saved.map(drop).map_err(|error| failed("a spent undo record could not be removed", &error))
}

/// The partitions that are neither where the change left them nor where it found them.
pub(super) fn moved_since(record: &UndoRecord, look: &Look) -> Vec<Partition> {
    let moved = record
        .commits
        .iter()
        .filter(|saved| ![saved.before, saved.after].contains(&look.commit(&saved.partition())));
    moved.map(SavedCommit::partition).collect()
}

fn failed(what: &str, error: &StoreError) -> Failure {
    Failure::new(FailureKind::Other, format!("{what}: {error}"))
}
