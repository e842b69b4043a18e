//! The topics that users have pinned to the top of the list.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Connection;
use super::store::{Folder, Stored};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pins {
    /// By a cluster's name, or else its brokers.
    clusters: BTreeMap<String, BTreeSet<String>>,
}

impl Pins {
    pub fn of(&mut self, connection: &Connection) -> &mut BTreeSet<String> {
        self.clusters.entry(connection.label().into()).or_default()
    }
}

impl Stored for Pins {
    const FOLDER: Folder = Folder::Config;
    const FILE: &'static str = "pins.json";
    const VERSION: u32 = 1;
}
