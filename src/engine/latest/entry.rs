//! What a table keeps of one key. There can be millions, so it is small and has one buffer.

use crate::record::{Headers, Partition, RecordRef};

/// Kafka's own mark for a missing timestamp or value.
const NONE: i32 = -1;

/// The allocator has four sizes to a doubling. With all of one in use, a value a few bytes longer
/// fits the old buffer, and the table leaves fewer holes behind.
fn buffer_size_for(used: usize) -> usize {
    used.next_multiple_of((used.next_power_of_two() / 8).clamp(16, 4096))
}

/// A key's last record in one partition. A tombstone is kept too, since an older record may yet be read.
pub(super) struct Entry {
    pub partition: i32,
    offset: i64,
    timestamp: i64,
    key_length: u32,
    value_length: i32,
    used: u32,
    /// The key, the value, and the headers as a block.
    bytes: Box<[u8]>,
    /// The same key in other partitions.
    #[expect(clippy::box_collection, reason = "few keys have any, and a box is a third of the size")]
    others: Option<Box<Vec<Entry>>>,
}

impl Entry {
    pub fn new(key: &[u8], record: &RecordRef) -> Self {
        let mut entry = Self {
            partition: record.partition.id,
            offset: record.offset,
            timestamp: NONE.into(),
            key_length: key.len() as u32,
            value_length: NONE,
            used: 0,
            bytes: Box::default(),
            others: None,
        };
        entry.overwrite(key, record);
        entry
    }

    #[inline]
    pub fn key(&self) -> &[u8] {
        &self.bytes[..self.key_length as usize]
    }

    pub fn buffer_size(&self) -> usize {
        self.bytes.len()
    }

    /// Takes `record` if it is the last of its partition so far. Returns the change in memory.
    #[inline]
    pub fn offer(&mut self, key: &[u8], record: &RecordRef) -> isize {
        if self.partition != record.partition.id {
            let others = self.others.get_or_insert_default();
            if let Some(other) = others.iter_mut().find(|other| other.partition == record.partition.id) {
                return other.offer(key, record);
            }
            let (other, room) = (Self::new(key, record), others.capacity());
            let buffer = other.buffer_size();
            others.push(other);
            return (buffer + (others.capacity() - room) * size_of::<Self>()) as isize;
        }
        let before = self.buffer_size();
        if record.offset > self.offset {
            self.overwrite(key, record);
        }
        self.buffer_size() as isize - before as isize
    }

    #[inline]
    fn overwrite(&mut self, key: &[u8], record: &RecordRef) {
        // A block of headers starts with a count, which is never read.
        let parts = [key, record.value.unwrap_or_default(), &[0], record.headers.haystack()];
        let used: usize = parts.iter().map(|part| part.len()).sum();
        let size = buffer_size_for(used);
        if !(size..=size * 2).contains(&self.bytes.len()) {
            self.bytes = vec![0; size].into();
        }
        crate::record::join_into(&mut self.bytes, &parts);
        (self.offset, self.timestamp) = (record.offset, record.timestamp.unwrap_or(NONE.into()));
        (self.value_length, self.used) = (record.value.map_or(NONE, |value| value.len() as i32), used as u32);
    }

    pub fn is_scattered(&self) -> bool {
        self.others.is_some()
    }

    /// The one that stands for the key, among its partitions.
    pub fn winner(&self) -> &Self {
        let others = self.others.iter().flat_map(|others| others.iter());
        others.chain([self]).max_by_key(|entry| (entry.timestamp(), entry.partition)).unwrap_or(self)
    }

    fn timestamp(&self) -> Option<i64> {
        Some(self.timestamp).filter(|&timestamp| timestamp != i64::from(NONE))
    }

    pub fn view<'a>(&'a self, partition: &'a Partition) -> RecordRef<'a> {
        let (key, rest) = self.bytes[..self.used as usize].split_at(self.key_length as usize);
        let (value, block) = rest.split_at(self.value_length.max(0) as usize);
        RecordRef {
            partition,
            offset: self.offset,
            timestamp: self.timestamp(),
            key: Some(key),
            value: (self.value_length != NONE).then_some(value),
            headers: Headers::from_block(block),
        }
    }
}
