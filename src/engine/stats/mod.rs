//! What a topic holds, or the part of it that matches a query, learnt in one pass and bounded memory.
//!
//! Workers do the decoding and note what they find in batches. One set of totals takes the batches,
//! so a look at it merges nothing, and each key is held once however many workers there are.

mod fields;
mod item;
mod sizes;
mod tally;
#[cfg(test)]
mod tests;
mod timeline;
mod totals;
mod words;

use std::collections::BTreeMap;

use parking_lot::Mutex;

pub use self::fields::{Fields, Seen};
pub use self::item::Item;
pub use self::sizes::{Percentile, Sizes};
pub use self::tally::{Ranked, Top};
pub use self::timeline::{Bar, Chart, Timeline};
use self::totals::{Batch, Totals};
use super::{Control, Coverage, Engine, Plan};
use crate::codec::Decoder;
use crate::query::Field;
use crate::record::Partition;

/// What to find out, beyond what is always counted.
#[derive(Clone, Debug)]
pub struct Question {
    pub decoder: Decoder,
    /// The field whose values are ranked, as the keys are.
    pub by: Option<Field>,
    /// How many keys and values to name.
    pub top: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub records: u64,
    pub tombstones: u64,
    /// Records whose key or value did not decode.
    pub undecoded: u64,
    pub sizes: Sizes,
    pub timeline: Timeline,
    /// The records of each partition, empty ones too.
    pub partitions: BTreeMap<Partition, u64>,
    /// A null key counts as missing.
    pub keys: Top,
    pub values: Option<Top>,
    pub fields: Fields,
}

impl Stats {
    /// The fullest partition's records as a multiple of the mean: 1 is even.
    pub fn skew(&self) -> Option<f64> {
        let most = *self.partitions.values().max().filter(|&&most| most > 0)?;
        Some(most as f64 * self.partitions.len() as f64 / self.records as f64)
    }
}

impl Engine {
    /// Reads the plan. `watch` sees the figures so far, several times a second.
    pub fn stats(
        &self,
        plan: &Plan,
        question: &Question,
        control: &Control,
        mut watch: Option<&mut (dyn FnMut(Stats) + Send)>,
    ) -> (Stats, Coverage) {
        let totals = Mutex::new(Totals::new(plan.ends().into_keys()));
        let decoder = question.decoder.clone().waiting(true);
        let coverage = self.fold_watched(
            plan,
            control,
            || Batch::new(decoder.clone(), question.by.clone()),
            |batch, record| batch.add(record, &totals),
            |batch| totals.lock().absorb(batch),
            || {
                if let Some(watch) = &mut watch {
                    let stats = totals.lock().stats(question);
                    watch(stats);
                }
            },
        );
        (totals.into_inner().stats(question), coverage)
    }
}
