//! Records and their positions.
//!
//! Bytes are kept: a null key, value or header is not an empty one, and headers keep their order
//! and repeats.

use std::fmt;
use std::sync::Arc;

/// One partition of one topic, shown as `orders-1`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Partition {
    pub topic: Arc<str>,
    pub id: i32,
}

impl Partition {
    pub fn new(topic: impl Into<Arc<str>>, id: i32) -> Self {
        Self { topic: topic.into(), id }
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.topic, self.id)
    }
}

/// Where a record is, shown as `orders-1@42`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub partition: Partition,
    pub offset: i64,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.partition, self.offset)
    }
}

/// A record whose bytes are borrowed, usually from the client's fetch buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecordRef<'a> {
    pub partition: &'a Partition,
    pub offset: i64,
    /// Milliseconds since the epoch. A producer can put any number here.
    pub timestamp: Option<i64>,
    pub key: Option<&'a [u8]>,
    pub value: Option<&'a [u8]>,
    pub headers: Headers<'a>,
}

impl RecordRef<'_> {
    pub fn position(&self) -> Position {
        Position { partition: self.partition.clone(), offset: self.offset }
    }

    /// The bytes of the key, the value and the headers' names and values.
    pub fn size(&self) -> usize {
        let length = |bytes: Option<&[u8]>| bytes.map_or(0, <[u8]>::len);
        let headers: usize = self.headers.map(|header| header.name.len() + length(header.value)).sum();
        length(self.key) + length(self.value) + headers
    }

    pub fn to_record(&self) -> Record {
        let parts = [self.key.unwrap_or_default(), self.value.unwrap_or_default(), self.headers.wire];
        // Filled in place, since an `Arc` made from a `Vec` copies it again.
        let mut bytes: Arc<[u8]> =
            std::iter::repeat_n(0, parts.iter().map(|part| part.len()).sum()).collect();
        join_into(Arc::get_mut(&mut bytes).expect("it has just been made"), &parts);
        Record {
            partition: self.partition.clone(),
            offset: self.offset,
            timestamp: self.timestamp,
            key_length: self.key.map(|key| key.len() as u32),
            value_length: self.value.map(|value| value.len() as u32),
            bytes,
        }
    }
}

/// Copies `parts` end to end to the start of `buffer`, which has room for them.
#[inline]
pub fn join_into(mut buffer: &mut [u8], parts: &[&[u8]]) {
    for part in parts {
        buffer.split_off_mut(..part.len()).expect("there is room for each part").copy_from_slice(part);
    }
}

/// A record that owns its bytes. Clones share them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub partition: Partition,
    pub offset: i64,
    pub timestamp: Option<i64>,
    key_length: Option<u32>,
    value_length: Option<u32>,
    /// The key, the value and the headers, end to end.
    bytes: Arc<[u8]>,
}

impl Record {
    pub fn view(&self) -> RecordRef<'_> {
        let (key, rest) = self.bytes.split_at(self.key_length.unwrap_or(0) as usize);
        let (value, headers) = rest.split_at(self.value_length.unwrap_or(0) as usize);
        RecordRef {
            partition: &self.partition,
            offset: self.offset,
            timestamp: self.timestamp,
            key: self.key_length.map(|_| key),
            value: self.value_length.map(|_| value),
            headers: Headers { wire: headers },
        }
    }

    pub fn position(&self) -> Position {
        self.view().position()
    }

    /// The memory that holding this record takes.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + self.bytes.len()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header<'a> {
    pub name: &'a [u8],
    pub value: Option<&'a [u8]>,
}

/// A record's headers, left as Kafka encodes them until they are iterated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Headers<'a> {
    /// A name and a value for each header, each after its length as a varint; -1 is null.
    wire: &'a [u8],
}

impl<'a> Headers<'a> {
    /// Takes the header block of a Kafka record, which starts with a count.
    pub fn from_block(mut block: &'a [u8]) -> Self {
        take_varint(&mut block);
        Self { wire: block }
    }

    /// Bytes that contain every name and value whole, for a quick search before iterating.
    pub fn haystack(&self) -> &'a [u8] {
        self.wire
    }

    pub fn is_empty(&self) -> bool {
        self.wire.is_empty()
    }
}

#[expect(clippy::copy_iterator, reason = "it lets `RecordRef` be `Copy`")]
impl<'a> Iterator for Headers<'a> {
    type Item = Header<'a>;

    fn next(&mut self) -> Option<Header<'a>> {
        let name_length = usize::try_from(take_varint(&mut self.wire)?).ok()?;
        let name = self.wire.split_off(..name_length)?;
        let value = match usize::try_from(take_varint(&mut self.wire)?) {
            Ok(length) => Some(self.wire.split_off(..length)?),
            Err(_) => None,
        };
        Some(Header { name, value })
    }
}

/// Headers being put together for a new record.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HeaderList {
    wire: Vec<u8>,
}

impl HeaderList {
    pub fn push(&mut self, name: &[u8], value: Option<&[u8]>) {
        for part in [Some(name), value] {
            put_varint(&mut self.wire, part.map_or(-1, |bytes| bytes.len() as i64));
            self.wire.extend_from_slice(part.unwrap_or_default());
        }
    }

    pub fn view(&self) -> Headers<'_> {
        Headers { wire: &self.wire }
    }
}

/// A record to send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outgoing<'a> {
    /// `None` places the record by its key.
    pub partition: Option<i32>,
    /// `None` is the time of sending.
    pub timestamp: Option<i64>,
    pub key: Option<&'a [u8]>,
    pub value: Option<&'a [u8]>,
    pub headers: Headers<'a>,
}

/// Takes a zigzag varint off the front of `bytes`.
#[inline]
pub fn take_varint(bytes: &mut &[u8]) -> Option<i64> {
    let mut zigzag = 0u64;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        zigzag |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
        }
    }
    None
}

/// Appends a zigzag varint.
pub fn put_varint(out: &mut Vec<u8>, number: i64) {
    let mut zigzag = ((number << 1) ^ (number >> 63)) as u64;
    while zigzag >= 0x80 {
        out.push(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    out.push(zigzag as u8);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn owning_a_record_keeps_nulls_empties_and_header_order() {
        let long = [7; 300];
        let headers =
            [(&b"a"[..], Some(&b"1"[..])), (b"b", None), (b"a", Some(b"")), (b"\xff\0", Some(&long))];
        let mut list = HeaderList::default();
        for (name, value) in headers {
            list.push(name, value);
        }
        let partition = Partition::new("orders", 1);
        for key in [None, Some(&b""[..]), Some(b"null")] {
            for value in [None, Some(&b""[..]), Some(b"null")] {
                let borrowed = RecordRef {
                    partition: &partition,
                    offset: 4,
                    timestamp: None,
                    key,
                    value,
                    headers: list.view(),
                };
                assert_eq!(borrowed.to_record().view(), borrowed);
            }
        }
        assert_eq!(list.view().map(|header| (header.name, header.value)).collect::<Vec<_>>(), headers);
    }

    #[test]
    fn a_header_block_that_is_cut_short_yields_its_whole_headers() {
        let names: Vec<_> =
            Headers::from_block(b"\x04\x02a\x021\x02b\x7ex").map(|header| header.name).collect();
        assert_eq!(names, [b"a"]);
    }
}
