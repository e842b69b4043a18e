//! The table itself, which several workers fill at once.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU64};
use std::sync::{Arc, OnceLock};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use parking_lot::Mutex;

use super::entry::Entry;
use crate::codec::{Decoder, Problem};
use crate::engine::{Failure, FailureKind};
use crate::query::Query;
use crate::record::{Partition, RecordRef};
use crate::text::counted;

/// Enough that workers seldom meet, and that no map's growth takes much memory at once.
const SHARDS: usize = 256;

/// What a key costs besides its bytes: its place in a map that is two thirds full, and its [`Row`].
const KEY_OVERHEAD: usize = 128;

/// Each lock has cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Shard(Mutex<HashTable<Entry>>);

pub struct Latest {
    topic: OnceLock<Arc<str>>,
    hasher: RandomState,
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
    partition: &'a Partition,
    entry: &'a Entry,
}

impl<'a> Row<'a> {
    pub fn record(&self) -> RecordRef<'a> {
        self.entry.view(self.partition)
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
        let (topic, hasher, bytes, is_full, keyless) = Default::default();
        Self {
            topic,
            hasher,
            shards: (0..SHARDS).map(|_| Shard::default()).collect(),
            mebibytes,
            bytes,
            is_full,
            keyless,
        }
    }

    /// Takes the records of one topic, in any order. Breaks if the table has outgrown its memory.
    #[inline]
    pub fn put(&self, record: &RecordRef) -> ControlFlow<()> {
        let Some(key) = record.key else {
            self.keyless.fetch_add(1, Relaxed);
            return ControlFlow::Continue(());
        };
        let hash = self.hasher.hash_one(key);
        // A shard's own map uses the lowest and the highest bits.
        let mut shard = self.shards[(hash >> 32) as usize % SHARDS].0.lock();
        let growth = if let Some(entry) = shard.find_mut(hash, |entry| entry.key() == key) {
            entry.offer(key, record)
        } else {
            self.topic.get_or_init(|| Arc::clone(&record.partition.topic));
            let entry = Entry::new(key, record);
            let size = KEY_OVERHEAD + entry.buffer_size();
            shard.insert_unique(hash, entry, |entry| self.hasher.hash_one(entry.key()));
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
        let entries = || shards.iter().flat_map(|shard| shard.iter());
        let (topic, mut partitions) = (self.topic.get().cloned().unwrap_or_default(), BTreeMap::new());
        for id in entries().map(|entry| entry.winner().partition) {
            partitions.entry(id).or_insert_with(|| Partition::new(Arc::clone(&topic), id));
        }
        let mut rows = Vec::with_capacity(shards.iter().map(|shard| shard.len()).sum());
        for entry in entries() {
            tally.scattered += u64::from(entry.is_scattered());
            let entry = entry.winner();
            let row = Row { key: entry.key(), partition: &partitions[&entry.partition], entry };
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
