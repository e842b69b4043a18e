//! A field named as in a query, and what a record has there: the stuff of columns.

mod grouping;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;
use std::str::FromStr;

use super::literal::{Quoted, is_space, trim_start};
use super::subject::{self, Measure, Subject};
use crate::codec::{self, Body, Decoded, Decoder, Part};
use crate::json::{self, Step};
use crate::record::RecordRef;
use crate::text;
use crate::time::Clock;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "\"{}\" is not a field; try .amount, .items[0].sku, key, key.id, value, header.NAME, topic, \
     partition, offset, time or size",
    text::truncate(&text::escape(.0), 40)
)]
pub struct FieldError(String);

/// `.amount`, `key.id`, `header.trace-id`, `offset`. It shows as it was written, and two spellings
/// of one field are equal.
#[derive(Clone, Debug, Eq)]
pub struct Field {
    name: String,
    subject: Subject,
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.subject == other.subject
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl FromStr for Field {
    type Err = FieldError;

    fn from_str(text: &str) -> Result<Self, FieldError> {
        let name = text.trim_matches(is_space);
        let written = subject::read(name).filter(|written| written.length == name.len());
        Ok(Self { name: name.into(), subject: written.ok_or_else(|| FieldError(name.into()))?.subject })
    }
}

impl Field {
    /// Fields between commas. A comma in a quoted name is part of it.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, FieldError> {
        let (mut fields, mut rest) = (Vec::new(), trim_start(text));
        loop {
            // An unquoted header name would run on past the comma.
            let is_open = rest.strip_prefix("header.").is_some_and(|name| !Quoted::opens(name));
            let known = subject::read(rest).filter(|_| !is_open).map_or(0, |written| written.length);
            let end = rest[known..].find(',').map_or(rest.len(), |at| known + at);
            fields.push(rest[..end].parse()?);
            match rest[end..].strip_prefix(',') {
                Some(next) => rest = trim_start(next),
                None => return Ok(fields),
            }
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name without its leading dot, to head a column.
    pub fn title(&self) -> &str {
        self.name.strip_prefix('.').unwrap_or(&self.name)
    }

    /// What the record has here; `None` if it lacks the field.
    pub fn value<'a>(&self, row: &'a Row<'_>) -> Option<Value<'a>> {
        let record = &row.record;
        let mut found = Vec::new();
        let mut is_list = false;
        match &self.subject {
            Subject::Topic => return Some(Value::Text(Cow::Borrowed(&record.partition.topic))),
            Subject::Measure(Measure::Time) => return record.timestamp.map(Value::Time),
            Subject::Measure(measure) => return measure.of(record).map(Value::Integer),
            Subject::Whole(part) => {
                let Decoded { body, format, .. } = row.decoded(*part);
                return Some(match body {
                    Body::Null => Value::Null,
                    Body::Json(document) => Value::of_decoded(document.trim_ascii(), format),
                    Body::Text(text) => Value::Text(Cow::Borrowed(text)),
                    Body::Bytes(bytes) => Value::Bytes(bytes),
                });
            }
            Subject::Header(name) => {
                let named = record.headers.filter(|header| header.name == name.as_bytes());
                found.extend(named.map(|header| header.value.map_or(Value::Null, Value::of_header)));
            }
            Subject::Field(part, path) => {
                let Decoded { body: Body::Json(document), format, .. } = row.decoded(*part) else {
                    return None;
                };
                json::select(document, path, |json| found.push(Value::of_decoded(json, format)));
                is_list = path.steps.contains(&Step::Each);
            }
        }
        if found.len() > usize::from(!is_list) { Some(Value::List(found)) } else { found.pop() }
    }
}

/// A record whose key and value are decoded once at most, however many fields are asked of it.
pub struct Row<'a> {
    record: RecordRef<'a>,
    decoder: &'a Decoder,
    parts: [OnceCell<Decoded<'a>>; 2],
}

impl<'a> Row<'a> {
    pub fn new(record: &RecordRef<'a>, decoder: &'a Decoder) -> Self {
        Self { record: *record, decoder, parts: Default::default() }
    }

    /// Why a part that has been asked for is not in the format chosen for it, if so.
    pub fn problem(self) -> Option<String> {
        self.parts.into_iter().find_map(|part| part.into_inner()?.problem)
    }

    pub fn decoded(&self, part: Part) -> &Decoded<'a> {
        self.parts[part as usize].get_or_init(|| self.decoder.decode(&self.record, part))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// A null key, value or header.
    Null,
    Integer(i64),
    /// Milliseconds since the epoch.
    Time(i64),
    /// Text, or a JSON string with its escapes undone.
    Text(Cow<'a, str>),
    /// Any other JSON value, as it was written.
    Json(&'a str),
    Bytes(&'a [u8]),
    /// The elements that `[*]` finds, or the values of a header that repeats.
    List(Vec<Value<'a>>),
}

impl<'a> Value<'a> {
    fn of_decoded(json: &'a str, format: &str) -> Self {
        Self::of_json(codec::tagged_number(format, json.as_bytes()).unwrap_or(json))
    }

    fn of_json(json: &'a str) -> Self {
        match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(escaped) if escaped.contains('\\') => {
                let mut scratch = Vec::new();
                let text = String::from_utf8_lossy(json::unescape(escaped.as_bytes(), &mut scratch));
                Self::Text(text.into_owned().into())
            }
            Some(plain) => Self::Text(plain.into()),
            None => Self::Json(json),
        }
    }

    fn of_header(bytes: &'a [u8]) -> Self {
        match (codec::header_integer(bytes), str::from_utf8(bytes)) {
            (None, Ok(text)) => Self::Text(text.into()),
            _ => Self::Bytes(bytes),
        }
    }

    pub fn is_number(&self) -> bool {
        match self {
            Self::Integer(_) => true,
            Self::Json(json) => json.starts_with(|c: char| c == '-' || c.is_ascii_digit()),
            _ => false,
        }
    }

    /// As people read it, with controls still to be escaped: a null is `∅`, bytes are `0x…`, and a
    /// list has commas.
    pub fn text(&self, clock: &Clock) -> Cow<'_, str> {
        match self {
            Self::Null => codec::header_text(None).into(),
            Self::Integer(number) => number.to_string().into(),
            Self::Time(ms) => clock.date_time(*ms).into(),
            Self::Text(text) => Cow::Borrowed(text),
            Self::Json(json) if json.starts_with(['{', '[']) => {
                let mut minified = Vec::with_capacity(json.len());
                json::minify(json, &mut minified);
                String::from_utf8_lossy(&minified).into_owned().into()
            }
            Self::Json(json) => Cow::Borrowed(json),
            Self::Bytes(bytes) => format!("0x{}", text::hex(bytes)).into(),
            Self::List(values) => {
                values.iter().map(|value| value.text(clock)).collect::<Vec<_>>().join(", ").into()
            }
        }
    }

    /// Appends it as JSON on one line: a time is a number, and bytes are a string of `0x…`.
    pub fn write_json(&self, out: &mut Vec<u8>) {
        match self {
            Self::Null => out.extend_from_slice(b"null"),
            Self::Integer(number) | Self::Time(number) => {
                out.extend_from_slice(itoa::Buffer::new().format(*number).as_bytes());
            }
            Self::Text(text) => json::write_string(text, out),
            Self::Json(json) => json::minify(json, out),
            Self::Bytes(bytes) => json::write_string(&format!("0x{}", text::hex(bytes)), out),
            Self::List(values) => {
                out.push(b'[');
                for (index, value) in values.iter().enumerate() {
                    out.extend((index > 0).then_some(b','));
                    value.write_json(out);
                }
                out.push(b']');
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{HeaderList, Partition};

    #[test]
    fn a_field_gives_text_and_json() {
        let mut headers = HeaderList::default();
        for (name, value) in [("trace-id", Some("ab12")), ("hop", Some("a")), ("hop", None)] {
            headers.push(name.as_bytes(), value.map(str::as_bytes));
        }
        let record = RecordRef {
            partition: &Partition::new("orders", 1),
            offset: 42,
            timestamp: Some(1000),
            key: Some(b"\xff"),
            value: Some(br#"{"amount": 1.10, "items": [{"sku": "a\"b"}], "a,b": null}"#),
            headers: headers.view(),
        };
        let (decoder, clock) = (Decoder::default(), Clock { now: 0, zone: jiff::tz::TimeZone::UTC });
        let row = Row::new(&record, &decoder);
        let names =
            r#"amount, .items,.items[*].sku,header.trace-id,header.hop,."a,b",key,key.id,time,offset"#;
        let shown = |field: &Field| {
            let Some(value) = field.value(&row) else { return "missing".into() };
            let mut json = Vec::new();
            value.write_json(&mut json);
            format!("{} {}", value.text(&clock), String::from_utf8(json).unwrap())
        };
        assert_eq!(
            Field::parse_list(names).unwrap().iter().map(shown).collect::<Vec<_>>(),
            [
                "1.10 1.10",
                r#"[{"sku":"a\"b"}] [{"sku":"a\"b"}]"#,
                r#"a"b ["a\"b"]"#,
                r#"ab12 "ab12""#,
                r#"a, ∅ ["a",null]"#,
                "null null",
                r#"0xff "0xff""#,
                "missing",
                "1970-01-01 00:00:01.000 1000",
                "42 42"
            ]
        );
    }

    #[test]
    fn what_is_no_field_is_refused() {
        for text in ["", "key,", ".a b", ".a[", "7", "header.", ".a > 1"] {
            assert!(Field::parse_list(text).is_err(), "{text}");
        }
        assert_eq!(".amount".parse::<Field>(), "value.amount".parse());
    }
}
