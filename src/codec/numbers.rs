//! Big-endian numbers, as Kafka's own serializers write them, and binary UUIDs, as JSON.

use uuid::Uuid;

use super::output::{write_float, write_integer, write_uuid};
use crate::text;

pub fn decode_int32(bytes: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    exactly(bytes).map(|bytes| write_integer(i32::from_be_bytes(bytes), out))
}

pub fn decode_int64(bytes: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    exactly(bytes).map(|bytes| write_integer(i64::from_be_bytes(bytes), out))
}

pub fn decode_double(bytes: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    exactly(bytes).map(|bytes| write_float(f64::from_be_bytes(bytes), out))
}

pub fn decode_uuid(bytes: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    if Uuid::try_parse_ascii(bytes).is_ok() {
        return Err("this UUID is text, not 16 bytes; use the text format".into());
    }
    exactly(bytes).map(|bytes| write_uuid(bytes, out))
}

fn exactly<const N: usize>(bytes: &[u8]) -> Result<[u8; N], String> {
    bytes.try_into().map_err(|_| format!("{} instead of {N}", text::counted(bytes.len() as i64, "byte")))
}
