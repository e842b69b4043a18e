//! Settings: what Ottla needs to know to reach a cluster, and the files that users keep.

pub mod queries;
pub mod store;
pub mod undo;

use std::collections::BTreeMap;
use std::time::Duration;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// One cluster, resolved from flags and the environment. It has no `Debug`, since `properties`
/// holds secrets.
#[derive(Clone)]
pub struct Connection {
    /// What the user calls the cluster, where it has a name.
    pub name: Option<String>,
    /// `host:port` pairs, separated by commas.
    pub brokers: String,
    /// Client settings, by librdkafka's names.
    pub properties: BTreeMap<String, String>,
    pub read_only: bool,
    /// How long to wait for a silent broker.
    pub timeout: Duration,
    /// Groups to watch on a cluster that does not list its groups.
    pub watched_groups: Vec<String>,
}

impl Connection {
    pub fn new(brokers: impl Into<String>) -> Self {
        Self {
            name: None,
            brokers: brokers.into(),
            properties: BTreeMap::new(),
            read_only: false,
            timeout: DEFAULT_TIMEOUT,
            watched_groups: Vec::new(),
        }
    }
}
