//! `MessagePack` as JSON.
//!
//! What JSON lacks is an object with one member: `$bytes` (base64), `$time`, `$float` (one that is
//! not finite), `$ext` (type and base64) or `$map` (pairs, where the keys are not all strings).

use std::io::Write;

use jiff::Timestamp;
use rmpv::ValueRef;

use super::output::{close, write_base64, write_float, write_integer};
use crate::{json, text};

/// At three JSON levels each, values stay within what queries read.
const MAX_DEPTH: usize = 64;
const TAGS: [&str; 5] = ["$bytes", "$time", "$float", "$ext", "$map"];
const TIME_TYPE: i8 = -1;
const SECONDS_BITS: u32 = 34;

/// Appends the one value that `bytes` hold; after an error, `out` is as it was.
pub fn decode(mut bytes: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    let start = out.len();
    // The reader counts two for each level, and up to three for a leaf.
    match rmpv::decode::read_value_ref_with_max_depth(&mut bytes, 2 * MAX_DEPTH + 3) {
        Ok(value) if bytes.is_empty() => write(&value, 0, out),
        Ok(_) => Err(format!("the first value leaves {}", text::counted(bytes.len() as i64, "byte"))),
        Err(rmpv::decode::Error::DepthLimitExceeded) => Err(too_deep()),
        Err(_) => Err("the bytes end in the middle of a value".into()),
    }
    .inspect_err(|_| out.truncate(start))
}

fn too_deep() -> String {
    format!("values nest more than {MAX_DEPTH} deep")
}

fn write(value: &ValueRef<'_>, depth: usize, out: &mut Vec<u8>) -> Result<(), String> {
    match value {
        _ if depth > MAX_DEPTH => return Err(too_deep()),
        ValueRef::Nil => out.extend(b"null"),
        ValueRef::Boolean(value) => out.extend(if *value { "true" } else { "false" }.bytes()),
        ValueRef::Integer(number) => match number.as_i64() {
            Some(signed) => write_integer(signed, out),
            None => write_integer(number.as_u64().unwrap_or_default(), out),
        },
        // Widened, as Python's and JavaScript's libraries show it.
        ValueRef::F32(number) => return write(&ValueRef::F64((*number).into()), depth, out),
        ValueRef::F64(number) if number.is_finite() => write_float(*number, out),
        ValueRef::F64(number) => tagged("$float", out, |out| write_float(*number, out)),
        ValueRef::String(text) => json::write_string(text.as_str().ok_or("a string is not UTF-8")?, out),
        ValueRef::Binary(bytes) => tagged("$bytes", out, |out| write_base64(bytes, out)),
        ValueRef::Ext(kind, bytes) => match time_of(*kind, bytes) {
            Some(time) => tagged("$time", out, |out| json::write_string(&time.to_string(), out)),
            None => tagged("$ext", out, |out| {
                write!(out, "[{kind},").expect("a number fits in a vector");
                write_base64(bytes, out);
                out.push(b']');
            }),
        },
        ValueRef::Array(items) => write_array(items, depth, out)?,
        ValueRef::Map(pairs) if reads_as_object(pairs) => {
            out.push(b'{');
            for (key, value) in pairs {
                write(key, depth + 1, out)?;
                out.push(b':');
                write(value, depth + 1, out)?;
                out.push(b',');
            }
            close(b'}', out);
        }
        ValueRef::Map(pairs) => tagged("$map", out, |out| {
            out.push(b'[');
            for (key, value) in pairs {
                write_array([key, value], depth, out)?;
                out.push(b',');
            }
            close(b']', out);
            Ok::<_, String>(())
        })?,
    }
    Ok(())
}

fn write_array<'a>(
    items: impl IntoIterator<Item = &'a ValueRef<'a>>,
    depth: usize,
    out: &mut Vec<u8>,
) -> Result<(), String> {
    out.push(b'[');
    for item in items {
        write(item, depth + 1, out)?;
        out.push(b',');
    }
    close(b']', out);
    Ok(())
}

fn tagged<T>(tag: &str, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    out.push(b'{');
    json::write_string(tag, out);
    out.push(b':');
    let written = write(out);
    out.push(b'}');
    written
}

fn reads_as_object(pairs: &[(ValueRef<'_>, ValueRef<'_>)]) -> bool {
    match pairs {
        [(ValueRef::String(key), _)] => key.as_str().is_none_or(|key| !TAGS.contains(&key)),
        _ => pairs.iter().all(|(key, _)| matches!(key, ValueRef::String(_))),
    }
}

fn time_of(kind: i8, bytes: &[u8]) -> Option<Timestamp> {
    (kind == TIME_TYPE && matches!(bytes.len(), 4 | 8 | 12)).then_some(())?;
    let bits = bytes.iter().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
    let split = if bytes.len() == 12 { 64 } else { SECONDS_BITS };
    let nanos = i32::try_from(bits >> split).ok().filter(|&nanos| nanos < 1_000_000_000)?;
    Timestamp::new((bits & ((1 << split) - 1)) as i64, nanos).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(bytes: &[u8]) -> Result<String, String> {
        let mut out = Vec::new();
        decode(bytes, &mut out).map(|()| String::from_utf8(out).unwrap())
    }

    #[test]
    fn what_json_lacks_is_tagged() {
        for (bytes, json) in [
            (&b"\x82\xa1b\x92\xc0\xff\xa1a\xc3"[..], r#"{"b":[null,-1],"a":true}"#),
            (b"\xcf\xff\xff\xff\xff\xff\xff\xff\xff", "18446744073709551615"),
            (b"\x81\x01\xc4\x01\xff", r#"{"$map":[[1,{"$bytes":"/w=="}]]}"#),
            (b"\x81\xa4$ext\xd4\x05\0", r#"{"$map":[["$ext",{"$ext":[5,"AA=="]}]]}"#),
            (b"\xd6\xff\0\0\0\x3c", r#"{"$time":"1970-01-01T00:01:00Z"}"#),
            (b"\xd7\xff\0\0\0\x04\0\0\0\x01", r#"{"$time":"1970-01-01T00:00:01.000000001Z"}"#),
            (b"\xc7\x0c\xff\0\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff", r#"{"$time":"1969-12-31T23:59:59Z"}"#),
        ] {
            assert_eq!(shown(bytes).unwrap(), json);
        }
    }

    #[test]
    fn hostile_and_leftover_bytes_are_refused() {
        assert!(shown(b"\xdd\xff\xff\xff\xff").unwrap_err().contains("end in the middle"));
        assert!(shown(&[0x91; 10_000]).unwrap_err().contains("64 deep"));
        assert!(shown(b"hello").unwrap_err().contains("leaves 4 bytes"));
    }

    #[test]
    fn arbitrary_bytes_fail_or_give_json() {
        let mut rng = fastrand::Rng::with_seed(9);
        for _ in 0..50_000 {
            let bytes: Vec<_> = (0..rng.usize(1..11)).map(|_| rng.u8(..)).collect();
            if let Ok(json) = shown(&bytes) {
                assert!(json::is_json(json.as_bytes()), "{json}");
            }
        }
    }
}
