//! Protobuf without a schema: fields named by their numbers, in a form that encodes back.
//!
//! A varint is a number. Bytes are a string, a nested message or `{"base64":…}`. The other wire
//! types are `{"double":…}` or `{"fixed64":…}`, `{"float":…}` or `{"fixed32":…}`, and `{"group":…}`.

use std::ops::Range;

use super::scalar::Scalar;
use super::wire::{self, MAX_NUMBER, Malformed, Wire, deeper};
use crate::codec::field_error::{FieldError, fault, in_field, in_item};
use crate::codec::input::Input;
use crate::codec::output::{close, write_base64, write_integer};
use crate::json;

/// Read as floating point, the bits of everyday integers fall far outside this.
const LIKELY_REAL: Range<f64> = 1e-9..1e15;

type Fields<'a> = Vec<(u32, Wire<'a>)>;

/// Appends `body` as JSON; after an error, `out` is as it was.
pub fn decode_raw(body: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    let start = out.len();
    let written = split(body).map_err(Into::into).and_then(|fields| write_object(fields, 0, out));
    written.map_err(|error| {
        out.truncate(start);
        error.to_string()
    })
}

fn split(mut rest: &[u8]) -> Result<Fields<'_>, Malformed> {
    std::iter::from_fn(|| (!rest.is_empty()).then(|| wire::field(&mut rest))).collect()
}

fn write_object(fields: Fields<'_>, depth: usize, out: &mut Vec<u8>) -> Result<(), FieldError> {
    out.push(b'{');
    write_members(fields, deeper(depth)?, out)?;
    close(b'}', out);
    Ok(())
}

/// Each member is followed by a comma.
pub(super) fn write_members(
    mut fields: Fields<'_>,
    depth: usize,
    out: &mut Vec<u8>,
) -> Result<(), FieldError> {
    fields.sort_by_key(|&(number, _)| number);
    for run in fields.chunk_by(|a, b| a.0 == b.0) {
        out.push(b'"');
        write_integer(run[0].0, out);
        out.extend_from_slice(if run.len() > 1 { b"\":[" } else { b"\":" });
        for &(_, wire) in run {
            write_value(wire, depth, out)?;
            out.push(b',');
        }
        if run.len() > 1 {
            close(b']', out);
            out.push(b',');
        }
    }
    Ok(())
}

fn write_value(wire: Wire<'_>, depth: usize, out: &mut Vec<u8>) -> Result<(), FieldError> {
    let is_real = |number: f64| LIKELY_REAL.contains(&number.abs());
    let (label, scalar) = match wire {
        Wire::Varint(_) => return Scalar::Int64.write(wire, out),
        Wire::Bytes(bytes) => return write_bytes(bytes, depth, out),
        Wire::Group(body) => {
            out.extend_from_slice(b"{\"group\":");
            write_object(split(body)?, depth, out)?;
            out.push(b'}');
            return Ok(());
        }
        Wire::Fixed64(bits) if is_real(f64::from_bits(bits)) => ("{\"double\":", Scalar::Double),
        Wire::Fixed64(_) => ("{\"fixed64\":", Scalar::Fixed64),
        Wire::Fixed32(bits) if is_real(f32::from_bits(bits).into()) => ("{\"float\":", Scalar::Float),
        Wire::Fixed32(_) => ("{\"fixed32\":", Scalar::Fixed32),
    };
    out.extend_from_slice(label.as_bytes());
    scalar.write(wire, out)?;
    out.push(b'}');
    Ok(())
}

fn write_bytes(bytes: &[u8], depth: usize, out: &mut Vec<u8>) -> Result<(), FieldError> {
    let is_text = |text: &&str| text.bytes().all(|byte| byte >= b' ' || json::is_space(byte));
    let text = simdutf8::basic::from_utf8(bytes).ok().filter(is_text);
    // A line feed is also the tag of a first field that holds bytes.
    if text.is_none_or(|text| text.starts_with('\n'))
        && depth < super::MAX_DEPTH
        && let Some(fields) = as_message(bytes)
    {
        return write_object(fields, depth, out);
    }
    if let Some(text) = text {
        json::write_string(text, out);
    } else {
        out.extend_from_slice(b"{\"base64\":");
        write_base64(bytes, out);
        out.push(b'}');
    }
    Ok(())
}

/// Bytes may only look like a message, so they count as one only if it gives the same bytes back.
fn as_message(bytes: &[u8]) -> Option<Fields<'_>> {
    let fields = split(bytes).ok()?;
    let mut again = Vec::with_capacity(bytes.len());
    for &(number, wire) in &fields {
        wire.put(number, &mut again);
    }
    let has_group = fields.iter().any(|(_, wire)| matches!(wire, Wire::Group(_)));
    (!has_group && fields.is_sorted_by_key(|&(number, _)| number) && again == bytes).then_some(fields)
}

/// The field number that a member's name gives.
pub(super) fn number(name: &str) -> Option<u32> {
    name.parse().ok().filter(|number| (1..=MAX_NUMBER).contains(number))
}

fn read_object(node: &Input, depth: usize) -> Result<Vec<u8>, FieldError> {
    let (depth, mut out) = (deeper(depth)?, Vec::new());
    for (name, value) in node.object()? {
        let number = number(name).ok_or_else(|| fault("without a schema, a field's name is its number"));
        number.and_then(|number| put(number, value, depth, &mut out)).map_err(in_field(name))?;
    }
    Ok(out)
}

pub(super) fn put(number: u32, node: &Input, depth: usize, out: &mut Vec<u8>) -> Result<(), FieldError> {
    let Input::Array(items) = node else { return put_value(number, node, depth, out) };
    items
        .iter()
        .enumerate()
        .try_for_each(|(at, item)| put_value(number, item, depth, out).map_err(in_item(at)))
}

fn put_value(number: u32, node: &Input, depth: usize, out: &mut Vec<u8>) -> Result<(), FieldError> {
    let (scalar, node) = match node {
        Input::Null | Input::Array(_) => return Err(node.expected("a number, a string or an object")),
        Input::Bool(_) => (Scalar::Bool, node),
        Input::Number(digits) if digits.starts_with('-') => (Scalar::Int64, node),
        Input::Number(_) => (Scalar::Uint64, node),
        Input::String(_) => (Scalar::String, node),
        Input::Object(members) => match members.as_slice() {
            [(name, value)] if name == "double" => (Scalar::Double, value),
            [(name, value)] if name == "float" => (Scalar::Float, value),
            [(name, value)] if name == "fixed64" => (Scalar::Fixed64, value),
            [(name, value)] if name == "fixed32" => (Scalar::Fixed32, value),
            [(name, value)] if name == "base64" => (Scalar::Bytes, value),
            [(name, value)] if name == "group" => {
                return read_object(value, depth).map(|body| Wire::Group(&body).put(number, out));
            }
            _ => return read_object(node, depth).map(|body| Wire::Bytes(&body).put(number, out)),
        },
    };
    scalar.read(node, &mut Vec::new()).map(|wire| wire.put(number, out))
}
