//! What every match of a query satisfies, so that a read can leave the rest out.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::record::Partition;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Never reversed; empty if nothing can match.
    pub offsets: Range<i64>,
    /// Every match has a timestamp, and none is earlier than this.
    pub not_before: Option<i64>,
    /// Every match has exactly this key.
    pub key: Option<Vec<u8>>,
    partitions: Option<BTreeSet<i32>>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { offsets: 0..i64::MAX, not_before: None, key: None, partitions: None }
    }
}

impl Limits {
    /// Whether a record of this partition can match.
    pub fn allows(&self, partition: &Partition) -> bool {
        self.partitions.as_ref().is_none_or(|ids| ids.contains(&partition.id))
    }
}
