//! A schema of any kind, and where a decoder gets one.

use super::{FieldError, Frame, Framing, Part, SchemaId, avro, json_schema, protobuf};
use crate::text;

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

    pub(super) fn decode(
        &self,
        frame: &Frame<'_>,
        fields: Option<&[String]>,
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        match self {
            Self::Avro(schema) => schema.decode_fields(frame.body, fields, out),
            Self::Json(schema) => schema.decode(frame.body, out),
            Self::Protobuf(file) => frame
                .message()
                .and_then(|(indexes, body)| file.message(&indexes)?.decode(body, out))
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
                if frame.is_some_and(|frame| schema.decode_fields(frame.body, fields, out).is_ok()) {
                    return Ok(());
                }
                out.clear();
                schema.decode_fields(bytes, fields, out)
            }
            Self::Protobuf(message) => {
                let body = frame.map_or(bytes, |frame| frame.message_bytes());
                message.decode(body, out).map_err(|why| with_fields(why, body))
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

/// Turns JSON into a key or value under a registered schema.
pub struct Encoder {
    shape: Shape,
    id: SchemaId,
    framing: Framing,
    /// The id, as a prefix or a header's value.
    label: Vec<u8>,
    /// The names of a Protobuf file's messages.
    pub messages: Vec<String>,
}

enum Shape {
    Avro(avro::Schema),
    Protobuf(protobuf::Message),
    Json(json_schema::Schema),
}

/// One message of a Protobuf file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum MessageChoice {
    #[default]
    First,
    Named(String),
    At(Vec<usize>),
}

impl Encoder {
    pub fn new(
        schema: Schema,
        message: &MessageChoice,
        id: SchemaId,
        framing: Framing,
    ) -> Result<Self, String> {
        let messages = match &schema {
            Schema::Protobuf(file) => file.messages().iter().map(|it| it.name().to_owned()).collect(),
            _ => Vec::new(),
        };
        let shape = match (schema, message) {
            (Schema::Protobuf(file), MessageChoice::First) => Shape::Protobuf(file.message(&[0])?),
            (Schema::Protobuf(file), MessageChoice::At(indexes)) => Shape::Protobuf(file.message(indexes)?),
            (Schema::Protobuf(file), MessageChoice::Named(name)) => {
                Shape::Protobuf(file.message_named(name)?)
            }
            (_, MessageChoice::Named(_)) => {
                return Err("only a Protobuf schema has messages to choose from".into());
            }
            (Schema::Avro(schema), _) => Shape::Avro(schema),
            (Schema::Json(schema), _) => Shape::Json(schema),
        };
        let label = match &shape {
            Shape::Protobuf(message) => id.to_bytes(Some(message.indexes())),
            _ => id.to_bytes(None),
        };
        Ok(Self { shape, id, framing, label, messages })
    }

    pub fn id(&self) -> SchemaId {
        self.id
    }

    /// The Protobuf message that it writes, if the file has others.
    pub fn message(&self) -> Option<&str> {
        match &self.shape {
            Shape::Protobuf(message) if self.messages.len() > 1 => Some(message.name()),
            _ => None,
        }
    }

    pub fn kind(&self) -> Kind {
        match self.shape {
            Shape::Avro(_) => Kind::Avro,
            Shape::Protobuf(_) => Kind::Protobuf,
            Shape::Json(_) => Kind::Json,
        }
    }

    /// The bytes to send, with any prefix.
    pub fn encode(&self, json: &str) -> Result<Vec<u8>, FieldError> {
        let json = super::without_mark(json);
        let body = match &self.shape {
            Shape::Avro(schema) => schema.encode(json),
            Shape::Protobuf(message) => message.encode(json),
            Shape::Json(schema) => schema.encode(json),
        }?;
        Ok(if self.framing == Framing::Prefix { [&self.label[..], &body].concat() } else { body })
    }

    /// The value of the [`Part::id_header`] that must go with the bytes, if one must.
    pub fn header(&self) -> Option<&[u8]> {
        (self.framing == Framing::Header).then_some(&self.label)
    }

    /// Valid input to start from.
    pub fn skeleton(&self) -> String {
        match &self.shape {
            Shape::Avro(schema) => schema.skeleton(),
            Shape::Protobuf(message) => message.skeleton(),
            Shape::Json(schema) => schema.skeleton(),
        }
    }
}
