//! A whole record as one JSON object, decoded or exact.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use super::{Renderer, compact_json, push_number};
use crate::codec::{Body, Decoded, Format, Part};
use crate::record::{Headers, RecordRef};
use crate::{json, text};

impl Renderer {
    pub(super) fn json(&self, record: &RecordRef<'_>, out: &mut Vec<u8>) -> Option<String> {
        open_object(record, out);
        let key_problem = self.json_part(record, Part::Key, out);
        let value_problem = self.json_part(record, Part::Value, out);
        json_headers(record.headers, out);
        out.push(b'}');
        key_problem.or(value_problem)
    }

    #[inline]
    fn json_part(&self, record: &RecordRef<'_>, part: Part, out: &mut Vec<u8>) -> Option<String> {
        let Decoded { body, mut format, problem, .. } = self.decoder.decode(record, part);
        let field = |suffix: &[u8], out: &mut Vec<u8>| {
            out.extend_from_slice(if part == Part::Key { b",\"key" } else { b",\"value" });
            out.extend_from_slice(suffix);
        };
        match &body {
            Body::Null => field(b"\":null", out),
            Body::Json(document) => {
                field(b"\":", out);
                compact_json(document, out);
            }
            Body::Text(text) => {
                field(b"\":", out);
                json::write_string(text, out);
            }
            Body::Bytes(bytes) if self.decoder.format(&record.partition.topic, part) == Some(Format::Hex) => {
                format = Format::Hex.name();
                field(b"\":", out);
                json::write_string(&text::hex(bytes), out);
            }
            Body::Bytes(bytes) => {
                field(b"_base64\":", out);
                json_base64(bytes, out);
            }
        }
        // Most keys are plain text, which needs no label.
        if part == Part::Value || !matches!(body, Body::Null | Body::Text(_)) {
            field(b"_format\":\"", out);
            out.extend_from_slice(format.as_bytes());
            out.push(b'"');
        }
        if let Some(problem) = &problem {
            field(b"_error\":", out);
            json::write_string(problem, out);
        }
        problem
    }
}

/// Nothing is decoded, so every byte can be had back.
pub(super) fn exact(record: &RecordRef<'_>, out: &mut Vec<u8>) {
    open_object(record, out);
    json_bytes(b",\"key", record.key, out);
    json_bytes(b",\"value", record.value, out);
    json_headers(record.headers, out);
    out.push(b'}');
}

#[inline]
fn open_object(record: &RecordRef<'_>, out: &mut Vec<u8>) {
    out.extend_from_slice(b"{\"topic\":");
    json::write_string(&record.partition.topic, out);
    push_number(b",\"partition\":", Some(record.partition.id.into()), out);
    push_number(b",\"offset\":", Some(record.offset), out);
    push_number(b",\"timestamp\":", record.timestamp, out);
}

fn json_headers(headers: Headers<'_>, out: &mut Vec<u8>) {
    out.extend_from_slice(b",\"headers\":[");
    for (index, header) in headers.enumerate() {
        if index > 0 {
            out.push(b',');
        }
        json_bytes(b"{\"name", Some(header.name), out);
        json_bytes(b",\"value", header.value, out);
        out.push(b'}');
    }
    out.push(b']');
}

/// Finishes a field whose name is still open: a string if `bytes` are UTF-8, or else `…_base64`.
#[inline]
fn json_bytes(open_field: &[u8], bytes: Option<&[u8]>, out: &mut Vec<u8>) {
    out.extend_from_slice(open_field);
    let Some(bytes) = bytes else { return out.extend_from_slice(b"\":null") };
    if let Ok(text) = str::from_utf8(bytes) {
        out.extend_from_slice(b"\":");
        json::write_string(text, out);
    } else {
        out.extend_from_slice(b"_base64\":");
        json_base64(bytes, out);
    }
}

fn json_base64(bytes: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    out.extend_from_slice(BASE64_STANDARD.encode(bytes).as_bytes());
    out.push(b'"');
}
