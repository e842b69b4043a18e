//! The table itself, which several workers fill at once.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU64};

use parking_lot::Mutex;

use super::entry::Entry;
use crate::codec::{Decoder, Problem};
use crate::engine::{Failure, FailureKind, partition_for_key};
use crate::query::Query;
use crate::record::RecordRef;
use crate::text::counted;

/// Enough that workers seldom meet, and that no map's growth takes much memory at once.
const SHARDS: usize = 256;

/// What a key costs besides its bytes: its place in a map that is two thirds full, and its [`Row`].
const KEY_OVERHEAD: usize = 192;

/// Each lock has cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Shard(Mutex<HashMap<Box<[u8]>, Entry>>);

pub struct Latest {
    shards: Vec<Shard>,
    mebibytes: u32,
    bytes: AtomicIsize,
    is_full: AtomicBool,
    keyless: AtomicU64,
}

/// A key that has a value.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub key: &'a [u8],
    entry: &'a Entry,
}

impl<'a> Row<'a> {
    pub fn record(&self) -> RecordRef<'a> {
        self.entry.view(self.key)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Keys that have a value, whether or not it matches.
    pub keys: u64,
    pub deleted: u64,
    /// Keys that lie in more than one partition.
    pub scattered: u64,
    /// Records with a null key.
    pub keyless: u64,
    /// As in [`Progress`](crate::engine::Progress).
    pub undecoded: u64,
    pub unresolved: u64,
}

impl Tally {
    /// What a reader of the table should know about it.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let remark =
            |count: u64, noun, rest| (count > 0).then(|| format!("{} {rest}", counted(count as i64, noun)));
        [
            remark(self.scattered, "key", "in several partitions: the later time decides"),
            remark(self.keyless, "record", "with a null key left out"),
        ]
        .into_iter()
        .flatten()
    }
}

impl Latest {
    pub fn within(mebibytes: u32) -> Self {
        let (bytes, is_full, keyless) = Default::default();
        Self { shards: (0..SHARDS).map(|_| Shard::default()).collect(), mebibytes, bytes, is_full, keyless }
    }

    /// Takes the records of one topic, in any order. Breaks if the table has outgrown its memory.
    #[inline]
    pub fn put(&self, record: &RecordRef) -> ControlFlow<()> {
        let Some(key) = record.key else {
            self.keyless.fetch_add(1, Relaxed);
            return ControlFlow::Continue(());
        };
        let mut shard = self.shards[partition_for_key(key, SHARDS) as usize].0.lock();
        let growth = if let Some(entry) = shard.get_mut(key) {
            entry.offer(record)
        } else {
            let entry = Entry::new(record);
            let size = KEY_OVERHEAD + key.len() + entry.buffer_size();
            shard.insert(key.into(), entry);
            size as isize
        };
        if growth != 0 && self.bytes.fetch_add(growth, Relaxed) + growth > (self.mebibytes as isize) << 20 {
            self.is_full.store(true, Relaxed);
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    /// Fails if [`Self::put`] has ever broken.
    pub fn check_room(&self) -> Result<(), Failure> {
        if !self.is_full.load(Relaxed) {
            return Ok(());
        }
        let keys: usize = self.shards.iter().map(|shard| shard.0.lock().len()).sum();
        let message = format!(
            "the table passed its limit of {} MiB at {}; choose fewer partitions, or give `ottla latest` a larger --memory",
            self.mebibytes,
            counted(keys as i64, "key")
        );
        Err(Failure::new(FailureKind::Invalid, message))
    }

    /// Lends the rows whose latest record matches, in the order of their keys' bytes.
    pub fn with_rows<R>(&self, query: &Query, decoder: &Decoder, take: impl FnOnce(&[Row], Tally) -> R) -> R {
        let shards: Vec<_> = self.shards.iter().map(|shard| shard.0.lock()).collect();
        let mut matcher = query.matcher(&decoder.clone().waiting(true));
        let mut tally = Tally { keyless: self.keyless.load(Relaxed), ..Tally::default() };
        let mut rows = Vec::new();
        for (key, entry) in shards.iter().flat_map(|shard| shard.iter()) {
            tally.scattered += u64::from(entry.is_scattered());
            let row = Row { key, entry: entry.winner() };
            let record = row.record();
            if record.value.is_none() {
                tally.deleted += 1;
                continue;
            }
            tally.keys += 1;
            if matcher.matches(&record) {
                rows.push(row);
            }
            if let Some(problem) = matcher.take_problem() {
                tally.undecoded += 1;
                tally.unresolved += u64::from(matches!(problem, Problem::Unavailable(_)));
            }
        }
        rows.sort_unstable_by_key(|row| row.key);
        take(&rows, tally)
    }
}
