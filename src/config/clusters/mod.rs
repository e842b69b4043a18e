//! Saved clusters, which live in `config.toml`, and the rules that choose a cluster.

mod brokers;
mod choice;
mod colour;
mod edit;
mod parse;
mod setting;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

pub use self::choice::{Choice, Chosen, names_brokers};
pub use self::colour::Colour;
pub use self::edit::{add, make_default, remove};
pub use self::setting::{Setting, expand_home};
use super::preferences::Preferences;
use super::store::{Folder, Store};
use crate::codec::BYTE_ORDER_MARK;

const FILE: &str = "config.toml";
const VERSION: i64 = 1;

/// What the file holds.
#[derive(Clone, Default)]
pub struct Config {
    pub path: PathBuf,
    pub default: Option<String>,
    pub clusters: BTreeMap<String, Saved>,
}

/// A cluster as it is written down. It has `brokers` or `properties`, or both.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Saved {
    pub brokers: Option<String>,
    /// The path of a properties file.
    pub properties: Option<String>,
    pub registry: Option<String>,
    pub colour: Option<Colour>,
    pub read_only: bool,
    pub watched_groups: Vec<String>,
    pub settings: Vec<(String, Setting)>,
}

impl Config {
    /// A missing file holds no clusters. Loading reads no secret and runs no command.
    pub fn load(store: &Store) -> Result<Self> {
        let Ok(path) = store.file(Folder::Config, FILE) else { return Ok(Self::default()) };
        Self::parse(&Store::read(&path)?, &path)
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        let text = text.trim_start_matches(BYTE_ORDER_MARK);
        let config = parse::config(text).map_err(|fault| fault.placed(text, path))?;
        Ok(Self { path: path.into(), ..config })
    }

    pub fn get(&self, name: &str) -> Result<&Saved> {
        self.clusters.get(name).with_context(|| {
            let advice = match nearest(name, self.clusters.keys().map(String::as_str)) {
                Some(meant) => format!("did you mean {meant}?"),
                None => "`ottla cluster list` shows those that are".into(),
            };
            format!("no cluster is saved as \"{name}\"; {advice}")
        })
    }

    /// Whether a new cluster can have this name.
    pub fn check_free(&self, name: &str) -> Result<()> {
        check_name(name)?;
        ensure!(!self.clusters.contains_key(name), "a cluster named {name} is saved already");
        Ok(())
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new("."))
    }
}

impl Preferences {
    /// A cluster that is named directly opens whatever else is wrong with the file, so only a
    /// mistake in a preference is an error.
    pub fn load(store: &Store) -> Result<Self> {
        let Ok(path) = store.file(Folder::Config, FILE) else { return Ok(Self::default()) };
        let unread = |why: anyhow::Error| Ok(Self { unread: Some(why.to_string()), ..Self::default() });
        let text = match Store::read(&path) {
            Ok(text) => text,
            Err(error) => return unread(error.into()),
        };
        let text = text.trim_start_matches(BYTE_ORDER_MARK);
        let placed = |fault: parse::Fault| fault.placed(text, &path);
        match parse::document(text) {
            Ok(document) => Ok(Self { path: path.clone(), ..parse::preferences(&document).map_err(placed)? }),
            Err(fault) => unread(placed(fault)),
        }
    }
}

pub(super) fn fault_at(path: &Path, line: usize, message: &str) -> anyhow::Error {
    anyhow!("line {line}: {message} (in {})", path.display())
}

impl Saved {
    /// Its brokers, or else the file that names them.
    pub fn address(&self) -> String {
        without_credentials(self.brokers.as_ref().or(self.properties.as_ref()).map_or("", String::as_str))
    }

    /// Makes the paths that a user typed in the working folder mean the same from anywhere.
    pub fn anchored(mut self) -> Result<Self> {
        let in_settings = self.settings.iter_mut().filter_map(|(name, setting)| match setting {
            Setting::Text(path) if names_file(name, path) => Some(path),
            Setting::File(path) => Some(path),
            _ => None,
        });
        for path in in_settings.chain(&mut self.properties).filter(|path| !path.starts_with("~/")) {
            *path = std::path::absolute(&*path)?.to_str().context("a path is not UTF-8")?.into();
        }
        Ok(self)
    }
}

/// `probe` asks librdkafka to find the system's roots.
fn names_file(setting: &str, value: &str) -> bool {
    setting.ends_with(".location") && !matches!(value, "" | "probe")
}

/// Hides the user and password of an address.
pub fn without_credentials(address: &str) -> String {
    let Some((before, host)) = address.rsplit_once('@') else { return address.into() };
    format!("{}***@{host}", before.find("://").map_or("", |end| &before[..end + 3]))
}

pub fn check_name(name: &str) -> Result<()> {
    ensure!(
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)),
        "a cluster needs a name of letters and digits, with . _ or - between them"
    );
    Ok(())
}

/// The one of `known` that `typed` is likely a slip for.
pub fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let slips = known.map(|name| (strsim::damerau_levenshtein(&typed, &name.to_lowercase()), name));
    slips.filter(|(slips, name)| *slips <= name.len().div_ceil(4)).min().map(|(_, name)| name)
}
