//! Decoders that follow the formats which the user has chosen for each topic.

use std::path::Path;
use std::sync::Arc;

use super::Engine;
use crate::codec::{Decoder, Format, Part};
use crate::config::formats::{Formats, TopicFormats};
use crate::config::store::Store;
use crate::registry::SchemaFile;

/// A decoder, and the choices that it follows.
#[derive(Clone, Debug, Default)]
pub struct Decoding {
    pub decoder: Decoder,
    pub chosen: TopicFormats,
}

impl Decoding {
    /// Reads the file, if `choice` names one. `None` goes back to detection.
    pub fn choose(&mut self, topic: &str, part: Part, choice: Option<&str>) -> Result<(), String> {
        let decoder = self.decoder.clone();
        self.decoder = match choice.map(|choice| choice.parse::<Format>().map_err(|_| choice)).transpose() {
            Ok(format) => decoder.with_topic_format(topic, part, format),
            Err(file) => decoder.with_topic_schema(topic, part, Arc::new(schema_file(file).load()?)),
        };
        self.chosen.set(topic, part, choice);
        Ok(())
    }
}

/// `PATH` or `PATH#Message`. Imports are looked for in the file's folder, then in those above it.
fn schema_file(choice: &str) -> SchemaFile {
    let named = choice.rsplit_once('#').filter(|(_, message)| !message.contains('/'));
    let path = Path::new(named.map_or(choice, |(path, _)| path));
    let includes = path.ancestors().skip(1).map(Into::into).collect();
    SchemaFile { path: path.into(), includes, message: named.map(|(_, message)| message.into()) }
}

impl Engine {
    /// The choices remembered for the `wanted` topics, and why any is left to detection instead.
    pub fn decoding(&self, store: &Store, wanted: impl Fn(&str) -> bool) -> (Decoding, Vec<String>) {
        let mut decoding = Decoding { decoder: self.decoder(), chosen: TopicFormats::default() };
        let mut formats: Formats = match store.load() {
            Ok(formats) => formats,
            Err(error) => return (decoding, vec![format!("The remembered formats are not used: {error}")]),
        };
        let (remembered, mut problems) = (formats.of(self.connection()), Vec::new());
        for part in Part::ALL {
            for (topic, choice) in remembered.of(part).iter().filter(|(topic, _)| wanted(topic)) {
                if let Err(why) = decoding.choose(topic, part, Some(choice)) {
                    problems.push(format!("The {} format of {topic} is not used: {why}", part.name()));
                }
            }
        }
        (decoding, problems)
    }
}
