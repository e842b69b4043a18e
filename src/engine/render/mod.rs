//! Records as the bytes that are printed or exported.
//!
//! This runs on the read workers for every record, so it appends to a buffer and builds no tree.

mod object;
mod table;
mod template;
#[cfg(test)]
mod tests;

pub use table::{Dialect, Table};
pub use template::Template;

use crate::codec::{self, Body, Decoder, Format, Part};
use crate::record::RecordRef;
use crate::time::Clock;
use crate::{json, text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Time, position, key, value and any headers, escaped and separated by tabs.
    Text,
    /// One JSON object.
    Json,
    /// The value alone; a null one is an empty line.
    Value,
    /// One JSON object that keeps every byte.
    Exact,
    Table(Table),
    /// The only layout that adds no newline.
    Template(Template),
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
    /// What comes before the records, even if there are none.
    pub fn heading(&self) -> Vec<u8> {
        match &self.layout {
            Layout::Table(table @ Table { dialect: Dialect::Csv, .. }) => table.titles(),
            _ => Vec::new(),
        }
    }

    /// Appends one record. Returns why a part of it did not decode, if so.
    pub fn write(&self, record: &RecordRef<'_>, out: &mut Vec<u8>) -> Option<String> {
        let start = out.len();
        let problem = match &self.layout {
            Layout::Text => self.text(record, out),
            Layout::Json => self.json(record, out),
            Layout::Value => self.content(record, Part::Value, out),
            Layout::Exact => {
                object::exact(record, out);
                None
            }
            Layout::Table(table) => self.table(table, record, out),
            Layout::Template(template) => return self.template(template, record, out),
        };
        match self.layout {
            _ if !self.for_terminal => {}
            Layout::Json | Layout::Exact | Layout::Table(Table { dialect: Dialect::Json, .. }) => {
                let raw = out.split_off(start);
                out.extend_from_slice(escape_json(&String::from_utf8_lossy(&raw)).as_bytes());
            }
            Layout::Value | Layout::Table(Table { dialect: Dialect::Csv, .. }) => escape_from(start, out),
            _ => {}
        }
        out.push(b'\n');
        problem
    }

    fn content(&self, record: &RecordRef<'_>, part: Part, out: &mut Vec<u8>) -> Option<String> {
        if !self.decoder.is_verbatim(record, part) {
            let decoded = self.decoder.decode(record, part);
            out.extend_from_slice(match &decoded.body {
                Body::Json(document) => document.as_bytes(),
                _ => part.of(record).unwrap_or_default(),
            });
            return decoded.problem;
        }
        let format = self.decoder.format(&record.partition.topic, part);
        let bytes = part.of(record).unwrap_or_default();
        if format == Some(Format::Hex) {
            out.extend_from_slice(text::hex(bytes).as_bytes());
        } else {
            out.extend_from_slice(bytes);
        }
        // Detection cannot fail, so only a chosen format is worth the check.
        format.and_then(|_| self.decoder.decode(record, part).problem)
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
            let start = out.len();
            out.extend_from_slice(header.name);
            escape_from(start, out);
            out.push(b'=');
            match header.value {
                Some(value @ [_, ..]) if is_printable(value) => out.extend_from_slice(value),
                value => out.extend_from_slice(codec::header_text(value).as_bytes()),
            }
        }
        key.problem.or(value.problem)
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
    if !is_printable(&out[start..]) {
        let raw = out.split_off(start);
        out.extend_from_slice(text::escape_bytes(&raw).as_bytes());
    }
}

#[inline]
fn is_printable(bytes: &[u8]) -> bool {
    !has_byte(bytes, |byte| !matches!(byte, b' '..=b'~'))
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
