//! The queries that users keep: those they ran, and those they named.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::store::{Folder, Stored};

const MOST_REMEMBERED: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct History {
    /// The newest last, and each once.
    pub queries: Vec<String>,
}

impl History {
    pub fn remember(&mut self, query: &str) {
        self.queries.retain(|earlier| earlier != query);
        self.queries.push(query.into());
        self.queries.drain(..self.queries.len().saturating_sub(MOST_REMEMBERED));
    }
}

impl Stored for History {
    const FOLDER: Folder = Folder::State;
    const FILE: &'static str = "history.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedQueries {
    /// By name.
    pub queries: BTreeMap<String, String>,
}

impl Stored for NamedQueries {
    const FOLDER: Folder = Folder::Config;
    const FILE: &'static str = "queries.json";
    const VERSION: u32 = 1;
}
