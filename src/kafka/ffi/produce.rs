//! Queueing a record. rdkafka's own `send` takes header names only as text, and looks the topic up
//! by name for each record.

use std::ptr::{null, null_mut};
use std::time::Duration;

use rdkafka::bindings::{self as rd, rd_kafka_vtype_t as Field};
use rdkafka::error::RDKafkaErrorCode as Code;
use rdkafka::message::BorrowedMessage;

use super::topic::Topic;
use crate::record::Outgoing;

/// Why a record was not queued, with what was to travel with it.
pub struct Refused<T> {
    pub code: Code,
    pub opaque: Box<T>,
}

/// `Box<T>` must be the `DeliveryOpaque` of the topic's producer, which gets it back.
pub(in crate::kafka) fn enqueue<T>(
    topic: &Topic,
    record: &Outgoing,
    timestamp: i64,
    opaque: Box<T>,
) -> Result<(), Refused<T>> {
    let raw = |bytes: Option<&[u8]>| bytes.map_or((null(), 0), |bytes| (bytes.as_ptr(), bytes.len()));
    let ((key, key_length), (value, value_length)) = (raw(record.key), raw(record.value));
    let opaque = Box::into_raw(opaque);
    // SAFETY: each field is followed by arguments of the types that it calls for, and the bytes are
    // copied. The client takes the headers and the box only on success.
    unsafe {
        let headers = if record.headers.is_empty() { null_mut() } else { rd::rd_kafka_headers_new(4) };
        for header in record.headers {
            let (value, length) = raw(header.value);
            let name = header.name;
            rd::rd_kafka_header_add(
                headers,
                name.as_ptr().cast(),
                name.len() as isize,
                value.cast(),
                length as isize,
            );
        }
        let code = Code::from(rd::rd_kafka_producev(
            topic.client,
            Field::RD_KAFKA_VTYPE_RKT,
            topic.handle.get(),
            Field::RD_KAFKA_VTYPE_PARTITION,
            record.partition.unwrap_or(-1),
            Field::RD_KAFKA_VTYPE_MSGFLAGS,
            rd::RD_KAFKA_MSG_F_COPY,
            Field::RD_KAFKA_VTYPE_KEY,
            key,
            key_length,
            Field::RD_KAFKA_VTYPE_VALUE,
            value,
            value_length,
            Field::RD_KAFKA_VTYPE_TIMESTAMP,
            timestamp,
            Field::RD_KAFKA_VTYPE_HEADERS,
            headers,
            Field::RD_KAFKA_VTYPE_OPAQUE,
            opaque,
            Field::RD_KAFKA_VTYPE_END,
        ));
        if code == Code::NoError {
            return Ok(());
        }
        if !headers.is_null() {
            rd::rd_kafka_headers_destroy(headers);
        }
        Err(Refused { code, opaque: Box::from_raw(opaque) })
    }
}

/// Whether a record that failed got as far as the broker.
pub fn may_be_written(message: &BorrowedMessage) -> bool {
    // SAFETY: the message is live.
    let status = unsafe { rd::rd_kafka_message_status(message.ptr()) };
    status != rd::rd_kafka_msg_status_t::RD_KAFKA_MSG_STATUS_NOT_PERSISTED
}

/// The time since a record was queued.
pub fn latency(message: &BorrowedMessage) -> Duration {
    // SAFETY: the message is live.
    Duration::from_micros(unsafe { rd::rd_kafka_message_latency(message.ptr()) }.max(0) as u64)
}
