//! The formats that a user can choose in place of detection.

use std::str::FromStr;

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Hex,
    Int32,
    Int64,
    Double,
    Uuid,
    Avro,
    Protobuf,
    Msgpack,
}

impl Format {
    pub const ALL: [Self; 10] = [
        Self::Text,
        Self::Json,
        Self::Hex,
        Self::Int32,
        Self::Int64,
        Self::Double,
        Self::Uuid,
        Self::Avro,
        Self::Protobuf,
        Self::Msgpack,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Hex => "hex",
            Self::Int32 => "int32",
            Self::Int64 => "int64",
            Self::Double => "double",
            Self::Uuid => "uuid",
            Self::Avro => "avro",
            Self::Protobuf => "protobuf",
            Self::Msgpack => "msgpack",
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
