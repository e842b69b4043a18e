//! Protobuf to JSON and back, with a schema or as numbered fields.

mod check;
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

use std::collections::HashSet;
use std::sync::Arc;

use prost_reflect::{FileDescriptor, MessageDescriptor};

pub use self::numbered::decode_raw;
use self::types::Types;
use super::FieldError;
use crate::codec::input::Input;
use crate::text;

/// How deep messages may nest. At three JSON levels each, they stay within what queries read.
const MAX_DEPTH: usize = 64;

/// A `.proto` file, with all that it imports.
#[derive(Debug)]
pub struct Schema {
    types: Arc<Types>,
    /// The file's top-level messages.
    roots: Vec<usize>,
    /// The entries of its `map<…>` fields, which are messages that its text does not declare.
    implied: HashSet<usize>,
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

    /// From what `protoc --descriptor_set_out` writes. Its own messages are the last file's.
    pub fn from_descriptor_set(bytes: &[u8]) -> Result<Self, String> {
        files::compile(files::parse_set(bytes)?, |_| Ok(None)).map(|file| Self::new(&file))
    }

    fn new(file: &FileDescriptor) -> Self {
        let types = Types::new(file.parent_pool());
        let shape = |message: MessageDescriptor| types.by_name[message.full_name()];
        let roots = file.messages().map(shape).collect();
        let implied = files::implied_messages(file).into_iter().map(shape).collect();
        Self { types: Arc::new(types), roots, implied }
    }

    /// The message that a record's indexes select.
    pub fn message(&self, indexes: &[usize]) -> Result<Message, String> {
        self.select(indexes).map(|shape| self.at(shape))
    }

    /// As [`Message::decode`]. Making a [`Message`] for each record would have workers contend for its count.
    pub fn decode(
        &self,
        indexes: &[usize],
        body: &[u8],
        names: Option<&[String]>,
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        decode::to_json(&self.types, self.select(indexes)?, body, names, out)
    }

    /// Confluent's Java client counts the messages that the registered text declares, so the entry
    /// of a map counts only where it is spelled out. Other writers count every entry or none, and
    /// their indexes are taken where Java's way finds no message.
    fn select(&self, indexes: &[usize]) -> Result<usize, String> {
        let shapes = &self.types.shapes;
        let walk = |as_java: bool| {
            let counts =
                |shape: &&usize| !shapes[**shape].is_map_entry || self.implied.contains(*shape) != as_java;
            let (mut found, mut level) = (None, &self.roots);
            for &index in indexes {
                let shape = *level.iter().filter(counts).nth(index)?;
                (found, level) = (Some(shape), &shapes[shape].nested);
            }
            found.filter(|&shape| !shapes[shape].is_map_entry)
        };
        walk(true)
            .or_else(|| walk(false))
            .ok_or_else(|| format!("the schema has no message at index {indexes:?}"))
    }

    /// The indexes by which Java's client finds `message`.
    pub fn indexes_of(&self, message: &Message) -> Result<Vec<usize>, String> {
        self.path_to(message.shape, &self.roots).ok_or_else(|| {
            format!("this schema does not declare {}, so a record under it cannot be one", message.name())
        })
    }

    fn path_to(&self, wanted: usize, level: &[usize]) -> Option<Vec<usize>> {
        level.iter().filter(|shape| !self.implied.contains(*shape)).enumerate().find_map(|(index, &shape)| {
            let deeper = if shape == wanted {
                Vec::new()
            } else {
                self.path_to(wanted, &self.types.shapes[shape].nested)?
            };
            Some([vec![index], deeper].concat())
        })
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

    pub fn top_level(&self) -> Vec<Message> {
        self.roots.iter().map(|&shape| self.at(shape)).collect()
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

    /// Appends `body` as JSON, or nothing if it does not fit. With `names`, the other fields at the
    /// top may be left out. They are still checked.
    pub fn decode(&self, body: &[u8], names: Option<&[String]>, out: &mut Vec<u8>) -> Result<(), String> {
        decode::to_json(&self.types, self.shape, body, names, out)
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
