//! Big-endian numbers, as Kafka's own serializers write them, and binary UUIDs, to JSON and back.

use uuid::Uuid;

use super::FieldError;
use crate::codec::input::{Input, write_float, write_integer};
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

/// Refuses a UUID in text, which would be sent back as other bytes, and so to another partition.
pub fn decode_uuid(bytes: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    if Uuid::try_parse_ascii(bytes).is_ok() {
        return Err("this UUID is text, not 16 bytes; use the text format".into());
    }
    let uuid = Uuid::from_bytes(exactly(bytes, "a UUID")?);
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
fn typed(text: &str) -> Input {
    Input::parse(text).unwrap_or_else(|_| Input::String(text.trim().into()))
}

fn exactly<const N: usize>(bytes: &[u8], what: &str) -> Result<[u8; N], String> {
    bytes
        .try_into()
        .map_err(|_| format!("not {what}: {} instead of {N}", text::counted(bytes.len() as i64, "byte")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_go_both_ways() {
        type Decode = fn(&[u8], &mut Vec<u8>) -> Result<(), String>;
        type Encode = fn(&str) -> Result<Vec<u8>, FieldError>;
        let rows: [(Decode, Encode, &[u8], &str); 5] = [
            (decode_int32, encode_int32, b"\xff\xff\xff\xfe", "-2"),
            (decode_int64, encode_int64, b"\0\x20\0\0\0\0\0\x01", "9007199254740993"),
            (decode_double, encode_double, b"\x3f\xf4\0\0\0\0\0\0", "1.25"),
            (decode_double, encode_double, b"\xff\xf0\0\0\0\0\0\0", "\"-Infinity\""),
            (decode_uuid, encode_uuid, &[0xab; 16], "\"abababab-abab-abab-abab-abababababab\""),
        ];
        for (decode, encode, bytes, json) in rows {
            let mut out = Vec::new();
            decode(bytes, &mut out).unwrap();
            assert_eq!(out, json.as_bytes());
            assert_eq!(encode(json).unwrap(), bytes);
            assert_eq!(encode(json.trim_matches('"')).unwrap(), bytes);
            assert!(decode(&bytes[1..], &mut out).is_err() && encode("1e999").is_err());
        }
    }
}
