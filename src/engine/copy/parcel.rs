//! Records packed end to end, on their way from the read workers to the producer.

use crate::record::{Headers, Outgoing, RecordRef, put_varint, take_varint};

/// Kafka's own mark for a missing timestamp, which the producer passes on.
pub const NO_TIMESTAMP: i64 = -1;

/// Where a record was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Its partition's place among those of the copy.
    pub lane: usize,
    pub offset: i64,
}

/// `partition` is where the record is to go.
#[inline]
pub fn pack(record: &RecordRef, lane: usize, partition: i32, out: &mut Vec<u8>) {
    for number in [lane as i64, record.offset, partition.into(), record.timestamp.unwrap_or(NO_TIMESTAMP)] {
        put_varint(out, number);
    }
    for part in [record.key, record.value] {
        put_varint(out, part.map_or(-1, |bytes| bytes.len() as i64));
        out.extend_from_slice(part.unwrap_or_default());
    }
    // A block of headers starts with a count, which nothing reads.
    let headers = record.headers.haystack();
    put_varint(out, headers.len() as i64 + 1);
    out.push(0);
    out.extend_from_slice(headers);
}

/// Takes a record off the front of `bytes`.
#[inline]
pub fn unpack<'a>(bytes: &mut &'a [u8]) -> Option<(Origin, Outgoing<'a>)> {
    let origin = Origin { lane: take_varint(bytes)? as usize, offset: take_varint(bytes)? };
    let partition = Some(take_varint(bytes)? as i32);
    let timestamp = take_varint(bytes).filter(|&timestamp| timestamp != NO_TIMESTAMP);
    let (key, value, headers) = (take_part(bytes), take_part(bytes), Headers::from_block(take_part(bytes)?));
    Some((origin, Outgoing { partition, timestamp, key, value, headers }))
}

#[inline]
fn take_part<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(take_varint(bytes)?).ok()?;
    bytes.split_off(..length)
}
