//! Settings: what Ottla needs to know to reach a cluster, and the files that users keep.

pub mod clusters;
pub mod drafts;
pub mod formats;
mod keystore;
pub mod pins;
pub mod preferences;
pub mod properties;
pub mod queries;
mod secret;
mod sign_in;
pub mod store;
pub mod templates;
pub mod undo;

use std::collections::BTreeMap;
use std::time::Duration;

pub use secret::{Secret, is_secret};
pub use sign_in::{Identity, Oidc, Registry, RegistrySignIn, Tls, TokenSource};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// One cluster, resolved from flags and the environment.
#[derive(Clone, Debug)]
pub struct Connection {
    /// What the user calls the cluster, where it has a name.
    pub name: Option<String>,
    /// `host:port` pairs, separated by commas.
    pub brokers: String,
    /// Client settings, by librdkafka's names.
    pub properties: BTreeMap<String, String>,
    /// The client settings that are passwords or keys.
    pub secrets: BTreeMap<String, Secret>,
    /// With one, `sasl.mechanism` is OAUTHBEARER.
    pub token: Option<TokenSource>,
    pub registry: Option<Registry>,
    /// The settings that were left out: each one's name, and why.
    pub dropped: Vec<(String, &'static str)>,
    /// What to tell the user about settings that were meant for Ottla and are ignored.
    pub notices: Vec<String>,
    pub application: Application,
    /// The name of the colour that marks the cluster.
    pub colour: Option<String>,
    pub read_only: bool,
    /// How long to wait for a silent broker.
    pub timeout: Duration,
    /// Groups to watch on a cluster that does not list its groups.
    pub watched_groups: Vec<String>,
}

/// What an application's own file says that it reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Application {
    pub topics: Vec<String>,
    pub group: Option<String>,
    /// Its `auto.offset.reset`.
    pub offset_reset: Option<String>,
    /// Its `group.protocol`.
    pub protocol: Option<String>,
    /// Its `partition.assignment.strategy`.
    pub assignors: Option<String>,
}

impl Application {
    /// The settings that only a group member uses.
    pub const SETTINGS: [&str; 6] = [
        "topic",
        "topics",
        "group.id",
        "auto.offset.reset",
        "group.protocol",
        "partition.assignment.strategy",
    ];
}

impl Connection {
    pub fn new(brokers: impl Into<String>) -> Self {
        Self {
            name: None,
            brokers: brokers.into(),
            properties: BTreeMap::new(),
            secrets: BTreeMap::new(),
            token: None,
            registry: None,
            dropped: Vec::new(),
            notices: Vec::new(),
            application: Application::default(),
            colour: None,
            read_only: false,
            timeout: DEFAULT_TIMEOUT,
            watched_groups: Vec::new(),
        }
    }

    /// Its name, or else its brokers.
    pub fn label(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.brokers)
    }

    /// `text`, which came from a library or a server, without this connection's secrets.
    pub fn mask(&self, text: &str) -> String {
        let others = self.token.iter().flat_map(TokenSource::secrets);
        let others = others.chain(self.registry.iter().flat_map(Registry::secrets));
        secret::mask(text, self.secrets.values().chain(others).map(Secret::expose).collect())
    }
}
