//! How often each value occurs: exactly while the values fit, and from then on within known bounds.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use datasketches::frequencies::{ErrorType, FrequentItemsSketch};
use datasketches::hll::{HllSketch, HllType};
use foldhash::fast::RandomState;

use super::item::{Item, Items};

/// Values are counted exactly up to this many, of this many bytes in all.
const MOST_EXACT: usize = 450_000;
const MOST_EXACT_BYTES: usize = 24 << 20;
/// A count is then short by about 0.02% of the records at most.
const SKETCH_SLOTS: usize = 1 << 14;
/// The number of distinct values then has a standard error of about 0.4%.
const DISTINCT_PRECISION: u8 = 16;

#[derive(Clone, Debug, Default)]
pub struct Top {
    /// The commonest first. If counts are approximate, only values that surely stand out are here.
    pub ranked: Vec<Ranked>,
    pub distinct: u64,
    /// Records with no value.
    pub missing: u64,
    /// There were too many values to hold: `distinct` is an estimate, and each count a lower bound.
    pub is_approximate: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ranked {
    pub item: Item,
    /// The true count is from `count` to `at_most`.
    pub count: u64,
    pub at_most: u64,
}

#[derive(Default)]
pub struct Tally {
    exact: HashMap<Item, u64, RandomState>,
    exact_bytes: usize,
    /// Takes over from `exact` when that is full.
    sketches: Option<Sketches>,
    records: u64,
}

struct Sketches {
    frequent: FrequentItemsSketch<Item>,
    distinct: HllSketch,
}

impl Sketches {
    fn add(&mut self, item: Item, count: u64) {
        self.distinct.update(&item);
        self.frequent.update_with_weight(item, count);
    }
}

impl Tally {
    pub(super) fn absorb(&mut self, items: &mut Items) {
        let records = items.drain(|encoded| self.add(encoded));
        self.records += records;
    }

    #[inline]
    fn add(&mut self, encoded: &[u8]) {
        if let Some(sketches) = &mut self.sketches {
            sketches.add(Item::new(encoded), 1);
        } else if let Some(count) = self.exact.get_mut(encoded) {
            *count += 1;
        } else {
            self.exact.insert(Item::new(encoded), 1);
            self.exact_bytes += encoded.len();
            if self.exact.len() > MOST_EXACT || self.exact_bytes > MOST_EXACT_BYTES {
                self.overflow();
            }
        }
    }

    #[cold]
    fn overflow(&mut self) {
        let sketches = self.sketches.insert(Sketches {
            frequent: FrequentItemsSketch::new(SKETCH_SLOTS).expect("the size is a power of two"),
            distinct: HllSketch::new(DISTINCT_PRECISION, HllType::Hll8).expect("the precision is in range"),
        });
        for (item, count) in std::mem::take(&mut self.exact) {
            sketches.add(item, count);
        }
    }

    /// The `wanted` commonest values of `records` records. Equal counts are in the values' order.
    pub(super) fn top(&self, wanted: usize, records: u64) -> Top {
        let missing = records - self.records;
        let Some(Sketches { frequent, distinct }) = &self.sketches else {
            let ranked = rank(self.exact.iter().map(|(item, &count)| (item, count)), wanted, 0);
            return Top { ranked, distinct: self.exact.len() as u64, missing, is_approximate: false };
        };
        let rows = frequent.frequent_items(ErrorType::NoFalsePositives);
        let counts = rows.iter().map(|row| (row.item(), row.lower_bound()));
        let ranked = rank(counts, wanted, frequent.maximum_error());
        Top { ranked, distinct: distinct.estimate().round() as u64, missing, is_approximate: true }
    }
}

fn rank<'a>(counts: impl Iterator<Item = (&'a Item, u64)>, wanted: usize, error: u64) -> Vec<Ranked> {
    let mut best = BinaryHeap::new();
    for (item, count) in counts {
        let entry = (Reverse(count), item.encoded());
        if best.len() < wanted {
            best.push(entry);
        } else if let Some(mut worst) = best.peek_mut().filter(|worst| entry < **worst) {
            *worst = entry;
        }
    }
    let ranked =
        |(Reverse(count), encoded)| Ranked { item: Item::new(encoded), count, at_most: count + error };
    best.into_sorted_vec().into_iter().map(ranked).collect()
}
