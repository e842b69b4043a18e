//! Records as the bytes that are printed or exported, each ending in a newline.
//!
//! This runs on the read workers for every record, so it appends to a buffer and builds no tree.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use crate::codec::{self, Body, Decoded, Decoder, Format, Part};
use crate::record::{Headers, RecordRef};
use crate::time::Clock;
use crate::{json, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Time, position, key, value and any headers, escaped and separated by tabs.
    Text,
    /// One JSON object.
    Json,
    /// The value alone; a null one is an empty line.
    Value,
}

#[derive(Clone)]
pub struct Renderer {
    pub layout: Layout,
    pub decoder: Decoder,
    pub clock: Clock,
    /// Leaves nothing in the output that a terminal would act on.
    pub for_terminal: bool,
}

impl Renderer {
    /// Appends one record. Returns why a part of it is not in the format chosen for it, if so.
    pub fn write(&self, record: &RecordRef<'_>, out: &mut Vec<u8>) -> Option<String> {
        let start = out.len();
        let problem = match self.layout {
            Layout::Text => self.text(record, out),
            Layout::Json => self.json(record, out),
            Layout::Value => self.value(record, out),
        };
        match self.layout {
            Layout::Json if self.for_terminal => {
                let raw = out.split_off(start);
                out.extend_from_slice(escape_json(&String::from_utf8_lossy(&raw)).as_bytes());
            }
            Layout::Value if self.for_terminal => escape_from(start, out),
            _ => {}
        }
        out.push(b'\n');
        problem
    }

    fn value(&self, record: &RecordRef<'_>, out: &mut Vec<u8>) -> Option<String> {
        let format = self.decoder.format(Part::Value);
        let decoded = self.decoder.searchable(record, Part::Value).unwrap_or_default();
        if format == Some(Format::Hex) {
            out.extend_from_slice(text::hex(&decoded).as_bytes());
        } else {
            out.extend_from_slice(&decoded);
        }
        // Detection cannot fail, so only a chosen format is worth the check.
        format.and_then(|_| self.decoder.decode(record, Part::Value).problem)
    }

    fn text(&self, record: &RecordRef<'_>, out: &mut Vec<u8>) -> Option<String> {
        let time = record.timestamp.map_or_else(|| "-".into(), |ms| self.clock.date_time(ms));
        out.extend_from_slice(time.as_bytes());
        out.push(b'\t');
        let start = out.len();
        out.extend_from_slice(record.partition.topic.as_bytes());
        push_number(b"-", Some(record.partition.id.into()), out);
        push_number(b"@", Some(record.offset), out);
        escape_from(start, out);
        let [key, value] = [Part::Key, Part::Value].map(|part| self.decoder.decode(record, part));
        for body in [&key.body, &value.body] {
            out.push(b'\t');
            text_cell(body, out);
        }
        for (index, header) in record.headers.enumerate() {
            out.push(if index == 0 { b'\t' } else { b' ' });
            out.extend_from_slice(text::escape_bytes(header.name).as_bytes());
            out.push(b'=');
            out.extend_from_slice(codec::header_text(header.value).as_bytes());
        }
        key.problem.or(value.problem)
    }

    fn json(&self, record: &RecordRef<'_>, out: &mut Vec<u8>) -> Option<String> {
        out.extend_from_slice(b"{\"topic\":");
        json::write_string(&record.partition.topic, out);
        push_number(b",\"partition\":", Some(record.partition.id.into()), out);
        push_number(b",\"offset\":", Some(record.offset), out);
        push_number(b",\"timestamp\":", record.timestamp, out);
        let key_problem = self.json_part(record, Part::Key, out);
        let value_problem = self.json_part(record, Part::Value, out);
        json_headers(record.headers, out);
        out.push(b'}');
        key_problem.or(value_problem)
    }

    #[inline]
    fn json_part(&self, record: &RecordRef<'_>, part: Part, out: &mut Vec<u8>) -> Option<String> {
        let Decoded { body, mut format, problem } = self.decoder.decode(record, part);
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
            Body::Bytes(bytes) if self.decoder.format(part) == Some(Format::Hex) => {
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

/// The same JSON, with the controls that JSON allows unescaped (DEL, C1, bidi) as `\uXXXX`.
pub fn escape_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        let mut buffer = [0; char::MAX_LEN_UTF8];
        let alone = &*character.encode_utf8(&mut buffer);
        if text::escape(alone) == alone {
            safe.push(character);
        } else {
            safe.push_str("\\u");
            safe.push_str(&text::hex(&(character as u16).to_be_bytes()));
        }
    }
    safe
}

fn text_cell(body: &Body<'_>, out: &mut Vec<u8>) {
    let start = out.len();
    match body {
        Body::Null => out.extend_from_slice(codec::header_text(None).as_bytes()),
        Body::Text(text) if !text.is_empty() => out.extend_from_slice(text.as_bytes()),
        Body::Text(_) | Body::Bytes([]) => out.extend_from_slice(codec::header_text(Some(&[])).as_bytes()),
        Body::Bytes(bytes) => out.extend(b"0x".iter().chain(text::hex(bytes).as_bytes())),
        Body::Json(document) => compact_json(document, out),
    }
    escape_from(start, out);
}

/// Escapes the controls in `out[start..]`.
fn escape_from(start: usize, out: &mut Vec<u8>) {
    if has_byte(&out[start..], |byte| !matches!(byte, b' '..=b'~')) {
        let raw = out.split_off(start);
        out.extend_from_slice(text::escape_bytes(&raw).as_bytes());
    }
}

/// Appends a document on one line. Most are compact already, and seeing that is far quicker than
/// minifying: a space between tokens always touches punctuation or an end.
#[inline]
fn compact_json(document: &str, out: &mut Vec<u8>) {
    let bytes = document.as_bytes();
    let is_edge = |at: usize| matches!(bytes.get(at), None | Some(b'{' | b'}' | b'[' | b']' | b',' | b':'));
    if has_byte(bytes, |byte| byte < b' ')
        || memchr::memchr_iter(b' ', bytes).any(|at| is_edge(at.wrapping_sub(1)) || is_edge(at + 1))
    {
        json::minify(document, out);
    } else {
        out.extend_from_slice(bytes);
    }
}

/// As `any`, but with no early exit, so that it compiles to vector instructions.
#[inline]
fn has_byte(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(false, |found, &byte| found | test(byte))
}

#[inline]
fn push_number(prefix: &[u8], number: Option<i64>, out: &mut Vec<u8>) {
    out.extend_from_slice(prefix);
    let mut digits = itoa::Buffer::new();
    out.extend_from_slice(number.map_or("null", |number| digits.format(number)).as_bytes());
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

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::record::{HeaderList, Partition};

    fn render(layout: Layout, for_terminal: bool, key: &[u8], value: &[u8], headers: &HeaderList) -> Vec<u8> {
        let clock = Clock { now: 0, zone: jiff::tz::TimeZone::UTC };
        let record = RecordRef {
            partition: &Partition::new("orders", 1),
            offset: 42,
            timestamp: Some(1_790_000_000_000),
            key: Some(key),
            value: Some(value),
            headers: headers.view(),
        };
        let mut out = Vec::new();
        Renderer { layout, decoder: Decoder::default(), clock, for_terminal }.write(&record, &mut out);
        out
    }

    #[test]
    fn each_layout_is_as_documented() {
        let mut headers = HeaderList::default();
        headers.push(b"trace-id", Some(b"ab12"));
        let line =
            |layout| String::from_utf8(render(layout, false, b"cust-42", b"{\"amount\": 1.10}", &headers));
        assert_eq!(
            line(Layout::Json).unwrap().trim_end(),
            r#"{"topic":"orders","partition":1,"offset":42,"timestamp":1790000000000,"key":"cust-42","value":{"amount":1.10},"value_format":"json","headers":[{"name":"trace-id","value":"ab12"}]}"#
        );
        assert_eq!(
            line(Layout::Text).unwrap(),
            "2026-09-21 14:13:20.000\torders-1@42\tcust-42\t{\"amount\":1.10}\ttrace-id=ab12\n"
        );
        assert_eq!(line(Layout::Value).unwrap(), "{\"amount\": 1.10}\n");
    }

    #[test]
    fn the_shortcut_for_compact_json_agrees_with_minifying() {
        let documents = [r#"{|"a b"|:|[|1|,|"c \"d"|,|{|}|,|true|]|,|"e"|:|null|}"#, r#""a b""#, "1"];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let tokens = random.choice(documents).unwrap().split('|');
            let mut spaced: Vec<_> = tokens.collect();
            for _ in 0..random.usize(..3) {
                spaced
                    .insert(random.usize(..=spaced.len()), random.choice([" ", "   ", "\n", "\t"]).unwrap());
            }
            let (mut quick, mut plain) = (Vec::new(), Vec::new());
            compact_json(&spaced.concat(), &mut quick);
            json::minify(&spaced.concat(), &mut plain);
            assert_eq!(quick, plain, "{spaced:?}");
        }
    }

    #[test]
    fn any_bytes_come_back_from_json_and_no_control_reaches_a_terminal() {
        const PIECES: [&[u8]; 12] = [
            b"a",
            b"\"",
            b"\\",
            b"\n",
            b"\t",
            b"\0",
            b"\x1b[2J",
            b"\x7f",
            b"\xff",
            "\u{9b}".as_bytes(),
            "\u{202e}".as_bytes(),
            "日🙂".as_bytes(),
        ];
        let bytes_of = |object: &Value, name: &str| match object.get(name) {
            Some(text) => text.as_str().unwrap().as_bytes().to_vec(),
            None => BASE64_STANDARD.decode(object[format!("{name}_base64")].as_str().unwrap()).unwrap(),
        };
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..1000 {
            let parts: [Vec<u8>; 4] = std::array::from_fn(|_| {
                (0..random.usize(..5)).flat_map(|_| random.choice(PIECES).unwrap()).copied().collect()
            });
            let mut headers = HeaderList::default();
            headers.push(&parts[2], Some(&parts[3]));
            let line = |layout, for_terminal| render(layout, for_terminal, &parts[0], &parts[1], &headers);
            for for_terminal in [false, true] {
                let row: Value = serde_json::from_slice(&line(Layout::Json, for_terminal)).unwrap();
                let header = &row["headers"][0];
                let fields = [(&row, "key"), (&row, "value"), (header, "name"), (header, "value")];
                assert_eq!(fields.map(|(object, name)| bytes_of(object, name)), parts);
            }
            for (layout, controls) in
                [(Layout::Text, "\t\t\t\t\n"), (Layout::Json, "\n"), (Layout::Value, "\n")]
            {
                let mut shown = String::from_utf8(line(layout, true)).unwrap();
                shown.retain(|character| character.is_control() || character == '\u{202e}');
                assert_eq!(shown, controls);
            }
        }
    }
}
