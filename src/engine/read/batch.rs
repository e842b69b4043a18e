//! The two forms in which matches wait for a sink: as records, or as the bytes to write.

use crate::record::{Position, Record, RecordRef};

/// Matches in the order in which they were added.
pub trait Batch: Default + Send {
    /// Adds one match of `source`, and returns the memory that it takes.
    fn push_from(&mut self, source: &Self, index: usize) -> usize;
}

impl Batch for Vec<Record> {
    fn push_from(&mut self, source: &Self, index: usize) -> usize {
        self.push(source[index].clone());
        source[index].footprint()
    }
}

/// Appends a record's bytes. Returns why a part of it did not decode, if so.
pub trait Render: Fn(&RecordRef, &mut Vec<u8>) -> Option<String> + Sync {}

impl<F: Fn(&RecordRef, &mut Vec<u8>) -> Option<String> + Sync> Render for F {}

/// A record that was rendered as bytes, because it did not decode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub position: Position,
    pub problem: String,
}

/// Whole records, end to end. Their flaws travel with them, so that only those written are reported.
#[derive(Default)]
pub struct Rendered {
    bytes: Vec<u8>,
    /// Where each record ends in `bytes`.
    ends: Vec<usize>,
    /// By the record's index.
    flaws: Vec<(usize, Flaw)>,
}

impl Rendered {
    /// Returns the memory that this added: what waits for a sink holds all the room that it has grown to.
    #[inline]
    pub fn push(&mut self, record: &RecordRef, render: &impl Render) -> usize {
        let (room, mut added) = (self.bytes.capacity(), size_of::<usize>());
        if let Some(problem) = render(record, &mut self.bytes) {
            added += size_of::<(usize, Flaw)>() + problem.capacity();
            self.flaws.push((self.ends.len(), Flaw { position: record.position(), problem }));
        }
        self.ends.push(self.bytes.len());
        added + self.bytes.capacity() - room
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn flaws(&self) -> impl ExactSizeIterator<Item = &Flaw> {
        self.flaws.iter().map(|(_, flaw)| flaw)
    }

    /// Keeps the first `count` records.
    pub fn truncate(&mut self, count: usize) {
        self.ends.truncate(count);
        self.bytes.truncate(self.ends.last().copied().unwrap_or(0));
        self.flaws.retain(|&(index, _)| index < count);
    }
}

impl Batch for Rendered {
    #[inline]
    fn push_from(&mut self, source: &Self, index: usize) -> usize {
        if let Ok(at) = source.flaws.binary_search_by_key(&index, |&(index, _)| index) {
            self.flaws.push((self.ends.len(), source.flaws[at].1.clone()));
        }
        let start = index.checked_sub(1).map_or(0, |before| source.ends[before]);
        self.bytes.extend_from_slice(&source.bytes[start..source.ends[index]]);
        self.ends.push(self.bytes.len());
        size_of::<usize>() + source.ends[index] - start
    }
}
