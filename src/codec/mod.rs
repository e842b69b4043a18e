//! From a record's bytes to something that can be read: JSON, text or plain bytes.

pub mod avro;
mod decimal;
mod decoder;
mod display;
mod encoder;
mod field_error;
mod format;
mod framing;
mod input;
mod json_schema;
mod memo;
mod msgpack;
mod numbers;
mod output;
pub(crate) mod protobuf;
mod schema;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub use decoder::Decoder;
pub use display::{header_integer, header_text, preview};
pub use encoder::{Encoder, MessageChoice};
pub use field_error::FieldError;
pub use format::Format;
pub use framing::{Frame, Framing, SchemaId};
pub use memo::Memo;
pub use schema::{Kind, LocalSchema, Problem, Schema, Schemas, Wanted};

use crate::json;
use crate::record::RecordRef;

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Key,
    Value,
}

impl Part {
    pub const ALL: [Self; 2] = [Self::Key, Self::Value];

    pub fn name(self) -> &'static str {
        match self {
            Self::Key => "key",
            Self::Value => "value",
        }
    }

    /// The header that can name this part's schema.
    pub fn id_header(self) -> &'static str {
        match self {
            Self::Key => "__key_schema_id",
            Self::Value => "__value_schema_id",
        }
    }

    /// This part's bytes; `None` if it is null.
    pub fn of<'a>(self, record: &RecordRef<'a>) -> Option<&'a [u8]> {
        match self {
            Self::Key => record.key,
            Self::Value => record.value,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body<'a> {
    Null,
    /// Valid JSON as it was written, less any byte-order mark, or as a binary format decodes.
    Json(Cow<'a, str>),
    Text(Cow<'a, str>),
    Bytes(&'a [u8]),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded<'a> {
    pub body: Body<'a>,
    /// `json`, `text`, `bytes`, `null`, or the name of the binary format that was decoded.
    pub format: &'static str,
    /// Why the bytes are not decoded.
    pub problem: Option<String>,
    /// The registered schema that they were decoded with.
    pub schema: Option<SchemaId>,
    /// Their schema is being fetched, and the decoder does not wait.
    pub is_pending: bool,
}

impl<'a> Decoded<'a> {
    fn new(body: Body<'a>) -> Self {
        let format = match body {
            Body::Null => "null",
            Body::Json(_) => "json",
            Body::Text(_) => "text",
            Body::Bytes(_) => "bytes",
        };
        Self { body, format, problem: None, schema: None, is_pending: false }
    }

    fn failed(bytes: &'a [u8], problem: &Problem) -> Self {
        let is_pending = matches!(problem, Problem::Pending(_));
        Self { problem: Some(problem.to_string()), is_pending, ..Self::new(Body::Bytes(bytes)) }
    }
}

/// The number that `json` stands for, if it is one that `format` shows under a tag.
pub fn tagged_number<'a>(format: &str, json: &'a [u8]) -> Option<&'a str> {
    (format == Kind::Avro.name()).then(|| avro::tagged_number(json))?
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

fn checked_json(bytes: &[u8]) -> Result<&str, String> {
    let text = without_mark(utf8(bytes)?);
    json::check(text).map(|()| text).map_err(|error| format!("not JSON: {error}"))
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}
