//! Which cluster is meant. Flags beat the environment, which beats the default saved cluster.
//!
//! Brokers or a file named directly start from nothing, so that a saved cluster's credentials
//! never go to another address.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::brokers::broker_list;
use super::{Config, Saved, Setting, expand_home, names_file};
use crate::config::Connection;
use crate::config::properties::{self, Setting as Given};
use crate::config::store::Store;

const DEFAULT_BROKERS: &str = "localhost";
const REGISTRY_URL: &str = "schema.registry.url";
const REGISTRY_PREFIXES: [&str; 4] = ["schema.registry.", "basic.auth.", "bearer.auth.", "request.header."];

/// What the flags say.
#[derive(Default)]
pub struct Choice {
    pub brokers: Option<String>,
    pub cluster: Option<String>,
    pub properties: Option<PathBuf>,
    pub registry: Option<String>,
    /// Each `-X`, in order.
    pub settings: Vec<(String, String)>,
}

pub struct Chosen {
    pub connection: Connection,
    /// Nothing named a cluster, so this is the default address.
    pub is_guess: bool,
}

pub fn names_brokers(setting: &str) -> bool {
    matches!(setting, "bootstrap.servers" | "metadata.broker.list")
}

impl Choice {
    /// The brokers that `-b` or `-X` names.
    pub fn given_brokers(&self) -> Result<Option<String>> {
        let by_setting = self.settings.iter().rfind(|(name, _)| names_brokers(name)).map(|(_, list)| list);
        ensure!(by_setting.is_none() || self.brokers.is_none(), "-b and -X both name the brokers; keep one");
        by_setting.or(self.brokers.as_ref()).map(|list| broker_list(list)).transpose()
    }

    /// `variable` reads the environment. `config.toml` is read only if the choice depends on it.
    pub fn resolve(&self, store: &Store, variable: impl Fn(&str) -> Option<String>) -> Result<Chosen> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let brokers = self.given_brokers()?;
        if brokers.is_some() || self.properties.is_some() {
            let flag = if brokers.is_some() { "-b (or -X bootstrap.servers)" } else { "-F" };
            ensure!(
                self.cluster.is_none(),
                "-c names a saved cluster, so it cannot go with {flag}; keep one"
            );
            return self.direct(brokers, variable("OTTLA_BROKERS"));
        }
        let name = match (self.cluster.clone(), variable("OTTLA_CLUSTER"), variable("OTTLA_BROKERS")) {
            (Some(name), ..) | (None, Some(name), None) => Some(name),
            (None, Some(_), Some(_)) => {
                bail!("OTTLA_CLUSTER and OTTLA_BROKERS are both set; unset one, or use -c or -b")
            }
            (None, None, Some(brokers)) => return self.direct(Some(brokers), None),
            (None, None, None) => None,
        };
        let config = Config::load(store)?;
        match name.as_ref().or(config.default.as_ref()) {
            Some(name) => {
                self.over(name, config.get(name)?, &config).with_context(|| format!("cluster {name}"))
            }
            None => Ok(Chosen { is_guess: true, ..self.direct(None, None)? }),
        }
    }

    fn direct(&self, brokers: Option<String>, fallback: Option<String>) -> Result<Chosen> {
        let file = self.properties.as_deref().map(properties::read).transpose()?;
        let mut chosen = self.apply(file.unwrap_or_default())?;
        let own = Some(chosen.connection.brokers.clone()).filter(|list| !list.is_empty());
        chosen.connection.brokers =
            broker_list(brokers.or(own).or(fallback).as_deref().unwrap_or(DEFAULT_BROKERS))?;
        Ok(chosen)
    }

    fn over(&self, name: &str, saved: &Saved, config: &Config) -> Result<Chosen> {
        let mut chosen = self.apply(self.inherited(saved.given(config.folder())?))?;
        let brokers = saved.brokers.as_ref().unwrap_or(&chosen.connection.brokers);
        ensure!(!brokers.is_empty(), "it has no brokers, and no properties file that names any");
        chosen.connection = Connection {
            name: Some(name.into()),
            brokers: broker_list(brokers)?,
            colour: saved.colour.map(|colour| colour.to_string()),
            read_only: saved.read_only,
            watched_groups: saved.watched_groups.clone(),
            ..chosen.connection
        };
        Ok(chosen)
    }

    /// One registry's credentials do not go to another.
    fn inherited(&self, mut saved: Vec<Given>) -> Vec<Given> {
        let url = |settings: &[Given]| {
            let setting = settings.iter().rfind(|setting| setting.name == REGISTRY_URL);
            setting.map(|setting| setting.value.expose().trim_end_matches('/').to_owned())
        };
        if url(&saved).zip(url(&self.given())).is_some_and(|(own, other)| own != other) {
            saved.retain(|setting| !REGISTRY_PREFIXES.iter().any(|prefix| setting.name.starts_with(prefix)));
        }
        saved
    }

    fn given(&self) -> Vec<Given> {
        let settings = self.settings.iter().map(|(name, value)| Given::given(name.as_str(), value.as_str()));
        settings.chain(self.registry.iter().map(|url| Given::given(REGISTRY_URL, url.as_str()))).collect()
    }

    /// Lays `-X` and `--registry` over `settings`.
    fn apply(&self, mut settings: Vec<Given>) -> Result<Chosen> {
        settings.extend(self.given());
        let connection = properties::connection(&settings)?;
        Ok(Chosen { connection, is_guess: false })
    }
}

impl Config {
    /// The saved cluster alone: no flag or variable meant for another cluster has a say in it.
    pub fn connection(&self, name: &str) -> Result<Connection> {
        self.connection_of(name, self.get(name)?).with_context(|| format!("cluster {name}"))
    }

    /// As [`Self::connection`], for a cluster that is not saved yet.
    pub fn connection_of(&self, name: &str, saved: &Saved) -> Result<Connection> {
        Ok(Choice::default().over(name, saved, self)?.connection)
    }
}

impl Saved {
    /// Reads its file and fetches its secrets. Later settings win.
    fn given(&self, folder: &Path) -> Result<Vec<Given>> {
        let place = |path: &str| folder.join(expand_home(path));
        let file = self.properties.as_deref().map(|path| properties::read(&place(path))).transpose()?;
        let mut given = file.unwrap_or_default();
        for (name, setting) in &self.settings {
            let value = match setting {
                Setting::Text(path) if names_file(name, path) => place(path).to_string_lossy().into_owned(),
                _ => setting.resolve(folder).with_context(|| format!("cannot get {name}"))?,
            };
            given.push(Given::given(name.as_str(), value.as_str()));
        }
        given.extend(self.registry.iter().map(|url| Given::given(REGISTRY_URL, url.as_str())));
        Ok(given)
    }
}
