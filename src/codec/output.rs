//! The pieces of the JSON that every decoder writes.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use uuid::Uuid;

use crate::json;

const HIGH_BITS: u64 = 0x8080_8080_8080_8080;

#[inline]
pub fn write_integer(number: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// The shortest digits that read back as `number`. JSON has no number for NaN or the infinities.
pub fn write_float<T: serde::Serialize + Into<f64> + Copy>(number: T, out: &mut Vec<u8>) {
    match number.into() {
        wide if wide.is_finite() => serde_json::to_writer(out, &number).expect("a number fits in a vector"),
        wide if wide.is_nan() => out.extend_from_slice(b"\"NaN\""),
        wide if wide > 0.0 => out.extend_from_slice(b"\"Infinity\""),
        _ => out.extend_from_slice(b"\"-Infinity\""),
    }
}

pub fn write_base64(bytes: &[u8], out: &mut Vec<u8>) {
    write_quoted(BASE64_STANDARD.encode(bytes).as_bytes(), out);
}

/// Ends an object or array whose members were each followed by a comma.
#[inline]
pub fn close(bracket: u8, out: &mut Vec<u8>) {
    out.pop_if(|last| *last == b',');
    out.push(bracket);
}

pub fn write_uuid(bytes: [u8; 16], out: &mut Vec<u8>) {
    write_quoted(
        Uuid::from_bytes(bytes).hyphenated().encode_lower(&mut Uuid::encode_buffer()).as_bytes(),
        out,
    );
}

/// For text that is known to need no escape.
#[inline]
pub fn write_quoted(plain: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    out.extend_from_slice(plain);
    out.push(b'"');
}

/// Writes a string, or nothing if `bytes` are not UTF-8.
#[inline]
pub fn write_text(bytes: &[u8], out: &mut Vec<u8>) -> Option<()> {
    if is_flawless(bytes, |word| json::escapes_in(word) | (word & HIGH_BITS)) {
        write_quoted(bytes, out);
    } else {
        json::write_string(simdutf8::basic::from_utf8(bytes).ok()?, out);
    }
    Some(())
}

/// Whether [`write_text`] would write `bytes`.
#[inline]
pub fn is_text(bytes: &[u8]) -> bool {
    is_flawless(bytes, |word| word & HIGH_BITS) || simdutf8::basic::from_utf8(bytes).is_ok()
}

/// Most strings are short and ASCII, and one pass in words that may overlap costs them less than a
/// library's check does.
#[inline]
fn is_flawless(bytes: &[u8], flaws: impl Fn(u64) -> u64) -> bool {
    if let Some(last) = bytes.last_chunk() {
        return bytes.as_chunks().0.iter().chain([last]).all(|word| flaws(u64::from_le_bytes(*word)) == 0);
    }
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&first), Some(&last)) => {
            flaws(u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))) == 0
        }
        _ => bytes.iter().all(|&byte| flaws(u64::from_le_bytes([byte; 8])) == 0),
    }
}
