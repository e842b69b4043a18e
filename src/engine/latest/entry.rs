//! What a table keeps of one key.

use crate::record::{Headers, Partition, RecordRef};

/// Buffers are whole steps long, so that a value a few bytes longer usually fits the old one.
const STEP: usize = 16;

/// A key's last record in one partition. A tombstone is kept too, since an older record may yet be read.
pub(super) struct Entry {
    partition: Partition,
    offset: i64,
    timestamp: Option<i64>,
    value_length: Option<u32>,
    /// The value, then the headers as a block.
    bytes: Vec<u8>,
    /// The same key in other partitions.
    #[expect(clippy::box_collection, reason = "few keys have any, and a box is a third of the size")]
    others: Option<Box<Vec<Entry>>>,
}

impl Entry {
    pub fn new(record: &RecordRef) -> Self {
        let mut entry = Self {
            partition: record.partition.clone(),
            offset: record.offset,
            timestamp: None,
            value_length: None,
            bytes: Vec::new(),
            others: None,
        };
        entry.overwrite(record);
        entry
    }

    pub fn buffer_size(&self) -> usize {
        self.bytes.capacity()
    }

    /// Takes `record` if it is the last of its partition so far. Returns the change in memory.
    #[inline]
    pub fn offer(&mut self, record: &RecordRef) -> isize {
        if self.partition.id != record.partition.id {
            let others = self.others.get_or_insert_default();
            if let Some(other) = others.iter_mut().find(|other| other.partition.id == record.partition.id) {
                return other.offer(record);
            }
            let (other, room) = (Self::new(record), others.capacity());
            let buffer = other.buffer_size();
            others.push(other);
            return (buffer + (others.capacity() - room) * size_of::<Self>()) as isize;
        }
        let before = self.buffer_size();
        if record.offset > self.offset {
            self.overwrite(record);
        }
        self.buffer_size() as isize - before as isize
    }

    #[inline]
    fn overwrite(&mut self, record: &RecordRef) {
        let (value, headers) = (record.value.unwrap_or_default(), record.headers.haystack());
        let needed = (value.len() + 1 + headers.len()).next_multiple_of(STEP);
        if !(needed..=needed * 2).contains(&self.bytes.capacity()) {
            self.bytes = Vec::with_capacity(needed);
        }
        self.bytes.clear();
        self.bytes.extend_from_slice(value);
        // A block starts with a count, which is never read.
        self.bytes.push(0);
        self.bytes.extend_from_slice(headers);
        (self.offset, self.timestamp) = (record.offset, record.timestamp);
        self.value_length = record.value.map(|value| value.len() as u32);
    }

    pub fn is_scattered(&self) -> bool {
        self.others.is_some()
    }

    /// The one that stands for the key, among its partitions.
    pub fn winner(&self) -> &Self {
        let others = self.others.iter().flat_map(|others| others.iter());
        others.chain([self]).max_by_key(|entry| (entry.timestamp, entry.partition.id)).unwrap_or(self)
    }

    pub fn view<'a>(&'a self, key: &'a [u8]) -> RecordRef<'a> {
        let (value, block) = self.bytes.split_at(self.value_length.unwrap_or(0) as usize);
        RecordRef {
            partition: &self.partition,
            offset: self.offset,
            timestamp: self.timestamp,
            key: Some(key),
            value: self.value_length.map(|_| value),
            headers: Headers::from_block(block),
        }
    }
}
