//! A fetched message as a borrowed record.
//!
//! librdkafka's accessor for headers allocates for each one and cuts a name at its first NUL. The
//! undecoded block is in the private part of the message, so its layout is mirrored here.
//! `Cargo.toml` pins the version, and the engine's tests compare what is read with what was sent.

use std::ffi::{c_int, c_void};

use rdkafka::bindings as rd;
use rdkafka::message::BorrowedMessage;

use crate::record::{Headers, Partition, RecordRef};

/// The bytes of a 32-bit varint.
const LONGEST_LENGTH: usize = 5;

/// The start of `rd_kafka_msg_t` in librdkafka 2.16, as a consumer fills it.
#[repr(C)]
struct Private {
    public: rd::rd_kafka_message_t,
    link: [*const c_void; 2],
    flags: c_int,
    timestamp_type: c_int,
    timestamp: i64,
    parsed_headers: *const c_void,
    status: c_int,
    broker: i32,
    /// It shares a union with 64-bit fields, which set its alignment.
    union_alignment: [i64; 0],
    header_block_length: i32,
    header_block: *const c_void,
}

/// # Safety
/// `message` was fetched, carries no error, and outlives the record.
#[inline]
pub unsafe fn record(message: *const rd::rd_kafka_message_t, partition: &Partition) -> RecordRef<'_> {
    // SAFETY: such a message is the first field of an `rd_kafka_msg_t`, and it keeps alive the
    // buffer that its pointers lead into. Old formats leave the header block null.
    unsafe {
        let message = &*message.cast::<Private>();
        let bytes = |start: *const c_void, length: usize| {
            (!start.is_null()).then(|| std::slice::from_raw_parts(start.cast::<u8>(), length))
        };
        let block = bytes(message.header_block, message.header_block_length.max(0) as usize);
        RecordRef {
            partition,
            offset: message.public.offset,
            timestamp: (message.timestamp_type != 0 && message.timestamp != -1).then_some(message.timestamp),
            key: bytes(message.public.key, message.public.key_len),
            value: bytes(message.public.payload, message.public.len),
            headers: Headers::from_block(block.unwrap_or_default()),
        }
    }
}

/// The key, the value and the headers as the one stretch of bytes that they are in a batch.
///
/// # Safety
/// As for [`record`].
#[inline]
pub unsafe fn stretch<'a>(message: *const rd::rd_kafka_message_t) -> Option<&'a [u8]> {
    // SAFETY: the parts lie in one buffer in this order, with only the value's length between them.
    unsafe {
        let Private { public, header_block, header_block_length, .. } = &*message.cast::<Private>();
        let start = if public.key.is_null() { public.payload } else { public.key };
        if start.is_null() || header_block.is_null() {
            return None;
        }
        let length = header_block.addr().checked_sub(start.addr())?;
        let in_one_piece = length <= public.key_len + public.len + LONGEST_LENGTH;
        in_one_piece.then(|| std::slice::from_raw_parts(start.cast(), length + *header_block_length as usize))
    }
}

/// For a consumer's message, whose own accessors panic on a header name that is not UTF-8.
pub fn borrowed<'a>(message: &'a BorrowedMessage, partition: &'a Partition) -> RecordRef<'a> {
    // SAFETY: a poll gives only fetched messages without an error, and the record borrows this one.
    unsafe { record(message.ptr(), partition) }
}
