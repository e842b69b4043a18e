//! Turns JSON into a key or value under a registered schema.

use super::{FieldError, Framing, Kind, Schema, SchemaId, avro, json_schema, protobuf};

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
    /// By another record's indexes, which are written as they are.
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
        let (shape, indexes) = match (schema, message) {
            (Schema::Protobuf(file), choice) => {
                let indexes = match choice {
                    MessageChoice::First => vec![0],
                    MessageChoice::At(indexes) => indexes.clone(),
                    MessageChoice::Named(name) => file.indexes_of(&file.message_named(name)?)?,
                };
                (Shape::Protobuf(file.message(&indexes)?), Some(indexes))
            }
            (_, MessageChoice::Named(_)) => {
                return Err("only a Protobuf schema has messages to choose from".into());
            }
            (Schema::Avro(schema), _) => (Shape::Avro(schema), None),
            (Schema::Json(schema), _) => (Shape::Json(schema), None),
        };
        let label = id.to_bytes(indexes.as_deref());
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
        let body = match &self.shape {
            Shape::Avro(schema) => schema.encode(json),
            Shape::Protobuf(message) => message.encode(json),
            Shape::Json(schema) => schema.encode(json),
        }?;
        Ok(if self.framing == Framing::Prefix { [&self.label[..], &body].concat() } else { body })
    }

    /// The value of the [`super::Part::id_header`] that must go with the bytes, if one must.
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
