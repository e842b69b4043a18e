//! Schemas in files: `.avsc`, `.proto` and Protobuf descriptor sets.

use std::path::{Path, PathBuf};

use crate::codec::{BYTE_ORDER_MARK, LocalSchema, avro, protobuf};
use crate::limited;

const LARGEST_FILE: u64 = 16 << 20;
/// An error names no more messages than this.
const MESSAGES_NAMED: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SchemaFile {
    /// Avro if it ends in `.avsc` or `.json`, source if in `.proto`, and otherwise a descriptor set.
    pub path: PathBuf,
    /// Where a `.proto` file's imports are looked for, before its own folder.
    pub includes: Vec<PathBuf>,
    /// Needed if a Protobuf file has several messages.
    pub message: Option<String>,
}

impl SchemaFile {
    pub fn load(&self) -> Result<LocalSchema, String> {
        self.parse().map_err(|why| format!("{}: {why}", self.path.display()))
    }

    fn parse(&self) -> Result<LocalSchema, String> {
        let ending = self.path.extension().unwrap_or_default().to_ascii_lowercase();
        let file = match ending.to_str() {
            Some("avsc" | "json") if self.message.is_some() => {
                return Err("Avro has no messages to choose from".into());
            }
            Some("avsc" | "json") => {
                return avro::Schema::parse(&text(&self.path)?, &[]).map(LocalSchema::Avro);
            }
            Some("proto") => {
                let name = self.path.file_name().unwrap_or_default().to_string_lossy();
                protobuf::Schema::from_source(&name, &text(&self.path)?, |name| self.import(name))?
            }
            _ => protobuf::Schema::from_descriptor_set(&bytes(&self.path)?)?,
        };
        let message =
            self.message.as_ref().map_or_else(|| only_message(&file), |name| file.message_named(name));
        message.map(LocalSchema::Protobuf)
    }

    fn import(&self, name: &str) -> Result<Option<String>, String> {
        let folders = self.includes.iter().map(PathBuf::as_path).chain(self.path.parent());
        folders
            .map(|folder| folder.join(name))
            .find(|path| path.is_file())
            .map(|path| text(&path))
            .transpose()
    }
}

/// Any message decodes as almost any other, so the type is never guessed.
fn only_message(file: &protobuf::Schema) -> Result<protobuf::Message, String> {
    match &file.top_level()[..] {
        [] => Err("it declares no message".into()),
        [only] => Ok(only.clone()),
        several => {
            let mut names: Vec<_> =
                several.iter().take(MESSAGES_NAMED).map(protobuf::Message::name).collect();
            names.extend((several.len() > MESSAGES_NAMED).then_some("…"));
            Err(format!("it has several messages, so name one: {}", names.join(", ")))
        }
    }
}

fn bytes(path: &Path) -> Result<Vec<u8>, String> {
    limited::read_file(path, LARGEST_FILE).map_err(|why| why.to_string())
}

fn text(path: &Path) -> Result<String, String> {
    let text = String::from_utf8(bytes(path)?);
    Ok(text.map_err(|_| "it is not UTF-8; save it as that")?.trim_start_matches(BYTE_ORDER_MARK).into())
}
