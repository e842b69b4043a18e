//! A schema of any kind, and where a decoder gets one.

use super::{Frame, Part, SchemaId, avro, checked_json, json_schema, protobuf};
use crate::{json, text};

/// How much of an undecodable message's fields its reason shows.
const DUMP_CELLS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Avro,
    Protobuf,
    Json,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Avro => "avro",
            Self::Protobuf => "protobuf",
            Self::Json => "json-schema",
        }
    }
}

pub enum Schema {
    Avro(avro::Schema),
    Protobuf(protobuf::Schema),
    Json(json_schema::Schema),
}

impl Schema {
    /// `references` are names and texts, each once, with dependencies first.
    pub fn parse(kind: Kind, text: &str, references: &[(String, String)]) -> Result<Self, String> {
        Ok(match kind {
            Kind::Avro => Self::Avro(avro::Schema::parse(text, references)?),
            Kind::Protobuf => Self::Protobuf(protobuf::Schema::parse(text, references)?),
            Kind::Json => Self::Json(json_schema::Schema::parse(text, references)?),
        })
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Avro(_) => Kind::Avro,
            Self::Protobuf(_) => Kind::Protobuf,
            Self::Json(_) => Kind::Json,
        }
    }

    /// With `fields`, the other top-level fields may be left out.
    pub(super) fn decode(
        &self,
        frame: &Frame<'_>,
        fields: Option<&[String]>,
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        match self {
            Self::Avro(schema) => schema.decode(frame.body, fields, out),
            // A record that breaks its schema is still shown.
            Self::Json(_) => checked_json(frame.body).map(|text| json::minify(text, out)),
            Self::Protobuf(file) => frame
                .message()
                .and_then(|(indexes, body)| file.decode(&indexes, body, fields, out))
                .map_err(|why| with_fields(why, frame.message_bytes())),
        }
    }
}

/// Adds a message's numbered fields to the reason that it did not decode, if it has any.
fn with_fields(why: String, body: &[u8]) -> String {
    let mut fields = Vec::new();
    match protobuf::decode_raw(body, &mut fields) {
        Ok(()) => {
            format!("{why}; by number: {}", text::truncate(&String::from_utf8_lossy(&fields), DUMP_CELLS))
        }
        Err(_) => why,
    }
}

/// A schema from a file, which the user chose for a topic's keys or values.
pub enum LocalSchema {
    Avro(avro::Schema),
    Protobuf(protobuf::Message),
}

impl LocalSchema {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Avro(_) => Kind::Avro,
            Self::Protobuf(_) => Kind::Protobuf,
        }
    }

    /// Skips any frame, so that a registry's records can be read without the registry.
    pub(super) fn decode(
        &self,
        bytes: &[u8],
        frame: Option<Frame<'_>>,
        fields: Option<&[String]>,
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        let frame = frame.filter(Frame::is_likely);
        match self {
            Self::Avro(schema) => {
                // A bare datum can start as a frame does.
                if frame.is_some_and(|frame| schema.decode(frame.body, fields, out).is_ok()) {
                    return Ok(());
                }
                schema.decode(bytes, fields, out)
            }
            Self::Protobuf(message) => {
                let body = frame.map_or(bytes, |frame| frame.message_bytes());
                message.decode(body, fields, out).map_err(|why| with_fields(why, body))
            }
        }
    }
}

/// A registry, as a decoder sees it.
pub trait Schemas: Send + Sync {
    fn find(&self, wanted: &Wanted<'_>) -> Result<&Schema, Problem>;
}

/// A request for a schema. It says who asks, so that one binary topic cannot use up the others' look-ups.
pub struct Wanted<'a> {
    pub id: SchemaId,
    pub topic: &'a str,
    pub part: Part,
    /// Whether the bytes are more probably a frame than other binary data.
    pub is_likely: bool,
    /// If false, a schema that is not at hand is [`Problem::Pending`].
    pub waits: bool,
}

/// Why a key or value is not decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("fetching schema {0}…")]
    Pending(SchemaId),
    /// The bytes are not what they claim, or what the user chose.
    #[error("{0}")]
    Undecodable(String),
    /// The registry failed, so the bytes may well be good.
    #[error("{0}")]
    Unavailable(String),
}
