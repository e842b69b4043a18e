//! From a record's bytes to something that can be read: JSON, text or plain bytes.

pub mod avro;
mod display;
mod field_error;
pub mod json_schema;
pub mod msgpack;
pub mod numbers;
pub mod protobuf;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::str::FromStr;

pub use display::{header_integer, header_text, preview};
pub use field_error::FieldError;

use crate::record::RecordRef;
use crate::{json, text};

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Key,
    Value,
}

impl Part {
    /// This part's bytes; `None` if it is null.
    pub fn of<'a>(self, record: &RecordRef<'a>) -> Option<&'a [u8]> {
        match self {
            Self::Key => record.key,
            Self::Value => record.value,
        }
    }
}

/// A format that the user chooses in place of detection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Hex,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Text, Self::Json, Self::Hex];

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Hex => "hex",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("\"{}\" is not a format; choose from {}", text::escape(.0), Format::ALL.map(Format::name).join(", "))]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let known = Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| UnknownFormat(name.into()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body<'a> {
    Null,
    /// Valid JSON as it was written, less any byte-order mark.
    Json(Cow<'a, str>),
    Text(Cow<'a, str>),
    Bytes(&'a [u8]),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded<'a> {
    pub body: Body<'a>,
    /// `json`, `text`, `bytes` or `null`.
    pub format: &'static str,
    /// Why the bytes are not in the format that the user chose.
    pub problem: Option<String>,
}

impl<'a> Decoded<'a> {
    fn new(body: Body<'a>) -> Self {
        let format = match body {
            Body::Null => "null",
            Body::Json(_) => "json",
            Body::Text(_) => "text",
            Body::Bytes(_) => "bytes",
        };
        Self { body, format, problem: None }
    }
}

/// Decodes keys and values. By default it detects JSON objects and arrays, then UTF-8 text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decoder {
    formats: [Option<Format>; 2],
}

impl Decoder {
    /// Sets the format of one part; `None` detects it.
    pub fn with_format(mut self, part: Part, format: Option<Format>) -> Self {
        self.formats[part as usize] = format;
        self
    }

    pub fn format(&self, part: Part) -> Option<Format> {
        self.formats[part as usize]
    }

    pub fn decode<'a>(&self, record: &RecordRef<'a>, part: Part) -> Decoded<'a> {
        let Some(bytes) = part.of(record) else { return Decoded::new(Body::Null) };
        let body = match self.format(part) {
            None => Ok(detect(bytes)),
            Some(Format::Hex) => Ok(Body::Bytes(bytes)),
            Some(Format::Text) => utf8(bytes).map(|text| Body::Text(text.into())),
            Some(Format::Json) => utf8(bytes).map(without_mark).and_then(|text| {
                json::check(text).map_err(|error| format!("not JSON: {error}"))?;
                Ok(Body::Json(text.into()))
            }),
        };
        body.map_or_else(
            |problem| Decoded { problem: Some(problem), ..Decoded::new(Body::Bytes(bytes)) },
            Decoded::new,
        )
    }

    /// The bytes that a query searches, unchecked; `None` if the part is null. They contain
    /// whatever text or JSON [`Self::decode`] gives.
    ///
    /// This is the one place that knows a part's decoded text to be its raw bytes. A format for
    /// which that is not so writes its JSON here, and queries need no change.
    #[inline]
    pub fn searchable<'a>(&self, record: &RecordRef<'a>, part: Part) -> Option<Cow<'a, [u8]>> {
        part.of(record).map(Cow::Borrowed)
    }
}

fn detect(bytes: &[u8]) -> Body<'_> {
    let Ok(text) = simdutf8::basic::from_utf8(bytes) else { return Body::Bytes(bytes) };
    let document = without_mark(text);
    if opens_container(document) && json::check(document).is_ok() {
        Body::Json(document.into())
    } else {
        Body::Text(text.into())
    }
}

fn opens_container(text: &str) -> bool {
    matches!(json::skip_space(text.as_bytes()).first(), Some(b'{' | b'['))
}

fn utf8(bytes: &[u8]) -> Result<&str, String> {
    simdutf8::compat::from_utf8(bytes).map_err(|error| format!("not UTF-8 at byte {}", error.valid_up_to()))
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}
