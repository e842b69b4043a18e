//! A worker's notes on the records that it has just read, and the totals that they go into.

use parking_lot::Mutex;

use super::fields::Sampler;
use super::item::Items;
use super::sizes::Histogram;
use super::tally::Tally;
use super::{Question, Stats};
use crate::codec::Decoder;
use crate::query::{Field, Row};
use crate::record::{Partition, RecordRef};

/// A batch is handed in when it has this many bytes and the totals are free.
const BATCH_BYTES: usize = 64 << 10;
/// With this many, the worker waits for them.
const MOST_BATCH_BYTES: usize = 1 << 20;

pub struct Batch {
    decoder: Decoder,
    key: Field,
    by: Option<Field>,
    sampler: Sampler,
    /// Each record's timestamp and size.
    measures: Vec<(Option<i64>, usize)>,
    /// Runs of records from one partition.
    runs: Vec<(Partition, u64)>,
    keys: Items,
    values: Items,
    tombstones: u64,
    undecoded: u64,
}

impl Batch {
    pub fn new(decoder: Decoder, by: Option<Field>) -> Self {
        Self {
            decoder,
            key: Field::key(),
            by,
            sampler: Sampler::default(),
            measures: Vec::new(),
            runs: Vec::new(),
            keys: Items::default(),
            values: Items::default(),
            tombstones: 0,
            undecoded: 0,
        }
    }

    #[inline]
    pub fn add(&mut self, record: &RecordRef, totals: &Mutex<Totals>) {
        self.note(record, totals);
        let free = match size_of_val(&self.measures[..]) + self.keys.bytes() + self.values.bytes() {
            ..BATCH_BYTES => None,
            BATCH_BYTES..MOST_BATCH_BYTES => totals.try_lock(),
            _ => Some(totals.lock()),
        };
        if let Some(mut totals) = free {
            totals.absorb(self);
        }
    }

    #[inline]
    fn note(&mut self, record: &RecordRef, totals: &Mutex<Totals>) {
        let row = Row::new(record, &self.decoder);
        self.measures.push((record.timestamp, record.size()));
        match self.runs.last_mut() {
            Some((partition, count)) if partition == record.partition => *count += 1,
            _ => self.runs.push((record.partition.clone(), 1)),
        }
        self.tombstones += u64::from(record.value.is_none());
        self.undecoded += u64::from(!row.decodes());
        if record.key.is_some() {
            self.keys.add(&self.key, &row);
        }
        if let Some(by) = &self.by {
            self.values.add(by, &row);
        }
        if let Some(sample) = self.sampler.take(record, &row) {
            totals.lock().stats.fields.add(sample);
        }
    }
}

#[derive(Default)]
pub struct Totals {
    /// The figures that need no summing up.
    stats: Stats,
    sizes: Histogram,
    keys: Tally,
    values: Tally,
}

impl Totals {
    pub fn new(partitions: impl Iterator<Item = Partition>) -> Self {
        let partitions = partitions.map(|partition| (partition, 0)).collect();
        Self { stats: Stats { partitions, ..Stats::default() }, ..Self::default() }
    }

    /// Empties the batch.
    pub fn absorb(&mut self, batch: &mut Batch) {
        let stats = &mut self.stats;
        stats.records += batch.measures.len() as u64;
        stats.tombstones += std::mem::take(&mut batch.tombstones);
        stats.undecoded += std::mem::take(&mut batch.undecoded);
        stats.timeline.extend(batch.measures.iter().map(|&(time, _)| time));
        for (_, size) in batch.measures.drain(..) {
            self.sizes.add(size as u64);
        }
        for (partition, count) in batch.runs.drain(..) {
            *stats.partitions.entry(partition).or_default() += count;
        }
        self.keys.absorb(&mut batch.keys);
        self.values.absorb(&mut batch.values);
    }

    pub fn stats(&self, question: &Question) -> Stats {
        let top = |tally: &Tally| tally.top(question.top, self.stats.records);
        Stats {
            sizes: self.sizes.summary(),
            keys: top(&self.keys),
            values: question.by.is_some().then(|| top(&self.values)),
            ..self.stats.clone()
        }
    }
}
