//! What Kafka's own serializers write for numbers (big-endian) and UUIDs, to JSON and back.

use uuid::Uuid;

use super::FieldError;
use super::protobuf::node::{Node, write_float, write_integer};
use crate::{json, text};

pub fn decode_int32(bytes: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    exactly(bytes, "an int32").map(|bytes| write_integer(i32::from_be_bytes(bytes), out))
}

pub fn decode_int64(bytes: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    exactly(bytes, "an int64").map(|bytes| write_integer(i64::from_be_bytes(bytes), out))
}

pub fn decode_double(bytes: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    exactly(bytes, "a double").map(|bytes| write_float(f64::from_be_bytes(bytes), out))
}

/// Reads 16 bytes, or the text that Kafka's `UUIDSerializer` writes.
pub fn decode_uuid(bytes: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    let uuid = Uuid::try_parse_ascii(bytes).or_else(|_| exactly(bytes, "a UUID").map(Uuid::from_bytes))?;
    json::write_string(uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()), out);
    Ok(())
}

pub fn encode_int32(text: &str) -> Result<Vec<u8>, FieldError> {
    Ok(typed(text).integer(i32::MIN, i32::MAX)?.to_be_bytes().into())
}

pub fn encode_int64(text: &str) -> Result<Vec<u8>, FieldError> {
    Ok(typed(text).integer(i64::MIN, i64::MAX)?.to_be_bytes().into())
}

pub fn encode_double(text: &str) -> Result<Vec<u8>, FieldError> {
    Ok(typed(text).float::<f64>()?.to_be_bytes().into())
}

/// Writes 16 bytes; a UUID as text needs no format.
pub fn encode_uuid(text: &str) -> Result<Vec<u8>, FieldError> {
    let node = typed(text);
    let uuid = node.digits().and_then(|text| Uuid::try_parse(text).ok());
    Ok(uuid.ok_or_else(|| node.expected("a UUID"))?.into_bytes().into())
}

/// A single value needs no quotes.
fn typed(text: &str) -> Node<'_> {
    Node::parse(text).unwrap_or_else(|_| Node::String(text.trim().into()))
}

fn exactly<const N: usize>(bytes: &[u8], what: &str) -> Result<[u8; N], String> {
    bytes
        .try_into()
        .map_err(|_| format!("not {what}: {} instead of {N}", text::counted(bytes.len() as i64, "byte")))
}
