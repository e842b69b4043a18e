//! The first unread record at each commit, remembered so that it is fetched once.

use std::collections::{BTreeMap, HashMap};

use super::Next;
use crate::engine::{Cancel, Engine, Failure, FailureKind, Range};
use crate::record::Position;

/// How long before a read that failed is tried again.
const RETRY_MS: i64 = 30_000;

struct Entry {
    next: Result<Next, Failure>,
    /// The last stable offset when it was read.
    stable: i64,
    read_at: i64,
}

/// Groups at the same position share an entry.
#[derive(Default)]
pub(super) struct Firsts {
    entries: HashMap<Position, Entry>,
}

impl Firsts {
    /// What lies from `position` up to `stable`, if that is known at time `at`.
    pub fn get(&self, position: &Position, stable: i64, at: i64) -> Option<Result<Next, &Failure>> {
        let entry = self.entries.get(position)?;
        let holds = match entry.next {
            Ok(Next::Nothing) => stable == entry.stable,
            Ok(_) => stable >= entry.stable,
            Err(_) => at - entry.read_at < RETRY_MS,
        };
        holds.then(|| entry.next.as_ref().copied())
    }

    /// Reads those of `wanted`, each a position and a last stable offset, that are not known.
    pub fn fetch(&mut self, engine: &Engine, mut wanted: BTreeMap<Position, i64>, at: i64, cancel: &Cancel) {
        wanted.retain(|position, stable| self.get(position, *stable, at).is_none());
        if wanted.is_empty() {
            return;
        }
        let range = |(from, end): (&Position, &i64)| Range {
            partition: from.partition.clone(),
            start: from.offset,
            end: *end,
        };
        let found = engine.first_records(wanted.iter().map(range).collect(), cancel);
        for ((position, stable), found) in wanted.into_iter().zip(found) {
            let next = match found {
                Ok(Some(stamp)) => Ok(Next::Record { timestamp: stamp.timestamp }),
                Ok(None) => Ok(Next::Nothing),
                Err(failure) if failure.kind == FailureKind::Cancelled => continue,
                Err(failure) => Err(failure),
            };
            self.entries.insert(position, Entry { next, stable, read_at: at });
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn retain(&mut self, keep: impl Fn(&Position) -> bool) {
        self.entries.retain(|position, _| keep(position));
    }
}
