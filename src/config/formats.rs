//! The formats that users have chosen for their topics' keys and values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Connection;
use super::store::{Folder, Stored};
use crate::codec::Part;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Formats {
    /// By a cluster's name, or else its brokers.
    clusters: BTreeMap<String, TopicFormats>,
}

/// Each choice is a format's name or a schema file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct TopicFormats {
    keys: BTreeMap<String, String>,
    values: BTreeMap<String, String>,
}

impl Formats {
    pub fn of(&mut self, connection: &Connection) -> &mut TopicFormats {
        self.clusters.entry(connection.label().into()).or_default()
    }
}

impl TopicFormats {
    /// By topic.
    pub fn of(&self, part: Part) -> &BTreeMap<String, String> {
        if part == Part::Key { &self.keys } else { &self.values }
    }

    /// `None` goes back to detection.
    pub fn set(&mut self, topic: &str, part: Part, choice: Option<&str>) {
        let choices = if part == Part::Key { &mut self.keys } else { &mut self.values };
        match choice {
            Some(choice) => choices.insert(topic.into(), choice.into()),
            None => choices.remove(topic),
        };
    }
}

impl Stored for Formats {
    const FOLDER: Folder = Folder::Config;
    const FILE: &'static str = "formats.json";
    const VERSION: u32 = 1;
}
