//! Protobuf to JSON and back, with a schema or as numbered fields.

mod decimal;
mod decode;
mod encode;
mod files;
mod known;
mod numbered;
mod scalar;
mod skeleton;
#[cfg(test)]
mod tests;
mod types;
mod wire;

use std::sync::Arc;

use prost_reflect::FileDescriptor;

pub use self::numbered::{decode_raw, encode_raw};
use self::types::Types;
use super::FieldError;
use crate::codec::input::Input;
use crate::text;

/// How deep messages may nest. At three JSON levels each, they stay within what queries read.
const MAX_DEPTH: usize = 64;

/// A `.proto` file, with all that it imports.
#[derive(Clone, Debug)]
pub struct Schema {
    types: Arc<Types>,
    /// The file's top-level messages.
    roots: Vec<usize>,
}

impl Schema {
    /// From a registry's texts, each `.proto` source or a file descriptor in base64.
    pub fn parse(text: &str, references: &[(String, String)]) -> Result<Self, String> {
        Self::from_source("schema", text, |import| {
            Ok(references.iter().find(|(name, _)| name == import).map(|(_, text)| text.clone()))
        })
    }

    /// `import` gives the text of an imported file, or `None` to look among the built-in ones.
    pub fn from_source(
        name: &str,
        text: &str,
        import: impl FnMut(&str) -> Result<Option<String>, String>,
    ) -> Result<Self, String> {
        files::compile(vec![files::parse(name, text)?], import).map(|file| Self::new(&file))
    }

    /// From what `protoc --descriptor_set_out` writes. Indexes count in the set's last file.
    pub fn from_descriptor_set(bytes: &[u8]) -> Result<Self, String> {
        files::compile(files::parse_set(bytes)?, |_| Ok(None)).map(|file| Self::new(&file))
    }

    fn new(file: &FileDescriptor) -> Self {
        let types = Types::new(file.parent_pool());
        let roots = file.messages().map(|message| types.by_name[message.full_name()]).collect();
        Self { types: Arc::new(types), roots }
    }

    /// The message that a record's indexes select; none select the first.
    pub fn message(&self, indexes: &[usize]) -> Result<Message, String> {
        // Writers disagree on whether the hidden messages that hold a map's entries count.
        let shape = self.walk(indexes, true).or_else(|| self.walk(indexes, false));
        let shape = shape.ok_or_else(|| format!("the schema has no message at index {indexes:?}"))?;
        Ok(self.at(shape))
    }

    fn walk(&self, indexes: &[usize], count_entries: bool) -> Option<usize> {
        let shapes = &self.types.shapes;
        let (mut found, mut level) = (*self.roots.first()?, &self.roots);
        for &index in indexes {
            let mut counted = level.iter().filter(|&&shape| count_entries || !shapes[shape].is_map_entry);
            found = *counted.nth(index)?;
            level = &shapes[found].nested;
        }
        (!shapes[found].is_map_entry).then_some(found)
    }

    /// By its full name, or by an ending of it that only one message has.
    pub fn message_named(&self, name: &str) -> Result<Message, String> {
        let name = name.trim_start_matches('.');
        if let Some(&shape) = self.types.by_name.get(name) {
            return Ok(self.at(shape));
        }
        let ending = format!(".{name}");
        let fits = |message: &Message| message.name().ends_with(&ending);
        let mut found: Vec<_> = self.messages().into_iter().filter(fits).collect();
        if found.is_empty() {
            found.extend((0..self.types.shapes.len()).map(|shape| self.at(shape)).filter(fits));
        }
        let (problem, choices) = match found.len() {
            1 => return Ok(found.remove(0)),
            0 => ("no message is", self.messages()),
            _ => ("several messages are", found),
        };
        let choices: Vec<_> = choices.iter().map(Message::name).collect();
        Err(format!("{problem} named \"{}\"; choose from {}", text::escape(name), choices.join(", ")))
    }

    /// The messages that the file itself declares, each before those nested in it.
    pub fn messages(&self) -> Vec<Message> {
        let mut pending: Vec<_> = self.roots.iter().rev().copied().collect();
        let all = std::iter::from_fn(|| {
            let shape = pending.pop()?;
            pending.extend(self.types.shapes[shape].nested.iter().rev());
            Some(shape)
        });
        all.filter(|&shape| !self.types.shapes[shape].is_map_entry).map(|shape| self.at(shape)).collect()
    }

    fn at(&self, shape: usize) -> Message {
        Message { types: Arc::clone(&self.types), shape }
    }
}

/// One message type. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Message {
    types: Arc<Types>,
    shape: usize,
}

impl Message {
    /// Such as `shop.Order`.
    pub fn name(&self) -> &str {
        &self.types.shapes[self.shape].name
    }

    /// Where it stands in the file that declares it.
    pub fn indexes(&self) -> &[usize] {
        &self.types.shapes[self.shape].indexes
    }

    /// Appends `body` as JSON; after an error, `out` is as it was.
    pub fn decode(&self, body: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
        let start = out.len();
        decode::decode(&self.types, self.shape, body, out).map_err(|error| {
            out.truncate(start);
            error.to_string()
        })
    }

    pub fn encode(&self, json: &str) -> Result<Vec<u8>, FieldError> {
        let mut out = Vec::new();
        encode::message(&self.types, self.shape, &Input::parse(json)?, 0, &mut out)?;
        Ok(out)
    }

    pub fn skeleton(&self) -> String {
        skeleton::skeleton(&self.types, self.shape)
    }
}
