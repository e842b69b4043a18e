//! Avro's binary encoding, to and from the JSON that a person would write.
//!
//! `apache-avro` parses the schema. Its conversions build a tree for each record and show decimals
//! as bytes, so values go through a plan of our own instead.

mod decimal;
mod decode;
mod encode;
mod plan;
mod skeleton;
mod temporal;
#[cfg(test)]
mod tests;
mod union;
mod wire;

use super::FieldError;
use plan::Node;
pub use union::tagged_number;

/// The JSON of a value must stay within the depth that [`crate::json`] reads.
const MAX_DEPTH: usize = 199;

#[derive(Debug)]
pub struct Schema {
    root: Node,
    /// Kept apart from the nodes, because a record may contain itself.
    records: Vec<plan::Record>,
}

impl Schema {
    /// `references` are the names and texts of the schemas that `text` uses, dependencies first.
    pub fn parse(text: &str, references: &[(String, String)]) -> Result<Self, String> {
        plan::compile(text, references)
    }

    /// Appends `body` as compact JSON, or nothing if it does not fit the schema. With `names`, a
    /// record at the top shows only those fields. The others are still checked.
    pub fn decode(&self, body: &[u8], names: Option<&[String]>, out: &mut Vec<u8>) -> Result<(), String> {
        decode::to_json(self, body, names, out)
    }

    pub fn encode(&self, json: &str) -> Result<Vec<u8>, FieldError> {
        encode::from_json(self, json)
    }

    /// A value to start editing from.
    pub fn skeleton(&self) -> String {
        skeleton::of(self)
    }
}
