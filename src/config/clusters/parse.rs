//! Reads `config.toml`. Every key must be known, since one that was skipped could be `read-only`.
//! A message gives the line and never quotes a value, nor a key that may be a stray secret.

use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use toml_edit::{Document, Item, TableLike};

use super::{Colour, Config, Saved, Setting, VERSION, check_name, fault_at, nearest};
use crate::config::preferences::{Preferences, Remap};

const TOP_KEYS: &[&str] = &["version", "default", "theme", "time-zone", "mouse", "keys", "clusters"];
const CLUSTER_KEYS: &[&str] =
    &["brokers", "properties", "registry", "colour", "read-only", "watch-groups", "settings"];
const SOURCE_KEYS: &[&str] = &["env", "file", "command"];

/// What is wrong, and at which byte.
pub struct Fault {
    at: usize,
    message: String,
}

impl Fault {
    pub fn placed(&self, text: &str, path: &Path) -> anyhow::Error {
        fault_at(path, line_at(text, self.at), &self.message)
    }
}

fn line_at(text: &str, at: usize) -> usize {
    1 + text.bytes().take(at).filter(|byte| *byte == b'\n').count()
}

type Parsed<T> = Result<T, Fault>;

/// A key with its value.
struct Entry<'a> {
    key: &'a str,
    item: &'a Item,
    span: Option<Range<usize>>,
}

/// TOML of a known version, with only known keys at its top.
pub fn document(text: &str) -> Parsed<Document<&str>> {
    let document = Document::parse(text).map_err(|error| Fault {
        at: error.span().map_or(0, |span| span.start),
        message: format!("not TOML: {}", error.message()),
    })?;
    let top = || entries(document.as_table());
    // A later version's keys would pass for mistakes.
    if let Some(entry) = top().find(|entry| entry.key == "version") {
        match entry.item.as_integer() {
            Some(1..=VERSION) => {}
            Some(version @ 1..) => {
                return Err(entry.fault(format!("a newer Ottla wrote the file (version {version})")));
            }
            _ => return Err(entry.fault(format!("version must be {VERSION}"))),
        }
    }
    if let Some(entry) = top().find(|entry| !TOP_KEYS.contains(&entry.key)) {
        return Err(if CLUSTER_KEYS.contains(&entry.key) {
            entry.fault(format!("{} belongs under a [clusters.NAME] heading", entry.key))
        } else {
            entry.unknown(TOP_KEYS)
        });
    }
    Ok(document)
}

pub fn config(text: &str) -> Parsed<Config> {
    let (document, mut config) = (document(text)?, Config::default());
    for entry in entries(document.as_table()) {
        match entry.key {
            "default" => config.default = Some(entry.text()?),
            "clusters" => {
                for entry in entry.table()? {
                    check_name(entry.key).map_err(|error| entry.fault(error.to_string()))?;
                    config.clusters.insert(entry.key.into(), cluster(&entry)?);
                }
            }
            _ => {}
        }
    }
    // A cluster's key that has strayed among them must not go unnoticed.
    preferences(&document)?;
    Ok(config)
}

pub fn preferences(document: &Document<&str>) -> Parsed<Preferences> {
    let mut preferences = Preferences::default();
    for entry in entries(document.as_table()) {
        match entry.key {
            "theme" => preferences.theme = entry.choice()?,
            "time-zone" => preferences.zone = entry.choice()?,
            "mouse" => preferences.without_mouse = !entry.flag()?,
            "keys" => {
                let table = entry.table().map_err(|_| entry.takes("a [keys] heading"))?;
                preferences.keys = table.map(|entry| remap(&entry, document.raw())).collect::<Parsed<_>>()?;
            }
            _ => {}
        }
    }
    Ok(preferences)
}

fn remap(entry: &Entry, text: &str) -> Parsed<Remap> {
    if CLUSTER_KEYS.contains(&entry.key) {
        return Err(entry.fault(format!("{} belongs under a [clusters.NAME] heading", entry.key)));
    }
    let remap = |keys| Remap { action: entry.key.into(), keys, line: line_at(text, entry.at()) };
    entry.misplaced().map_or_else(|| entry.texts().map(remap), Err)
}

fn cluster(whole: &Entry) -> Parsed<Saved> {
    let mut saved = Saved::default();
    for entry in whole.table()? {
        match entry.key {
            "brokers" => saved.brokers = Some(entry.texts()?.join(",")),
            "properties" => saved.properties = Some(entry.text()?),
            "registry" => saved.registry = Some(entry.text()?),
            "colour" | "color" => {
                let colour = entry.text()?.parse::<Colour>();
                saved.colour = Some(colour.map_err(|error| entry.fault(error.to_string()))?);
            }
            "read-only" => saved.read_only = entry.flag()?,
            "watch-groups" => saved.watched_groups = entry.texts()?,
            "settings" => settings(&entry, "", &mut saved.settings)?,
            _ => return Err(entry.misplaced().unwrap_or_else(|| entry.unknown(CLUSTER_KEYS))),
        }
    }
    // Otherwise a slip in a second heading for one cluster would make a new one, and take its keys.
    if saved.brokers.is_none() && saved.properties.is_none() {
        return Err(whole.fault(format!("the cluster {} needs brokers or properties", whole.key)));
    }
    Ok(saved)
}

/// To TOML, an unquoted `sasl.username` is a table in a table.
fn settings(table: &Entry, prefix: &str, found: &mut Vec<(String, Setting)>) -> Parsed<()> {
    for entry in table.table()? {
        let name = format!("{prefix}{}", entry.key);
        if let Some(key) = nearest(&name, CLUSTER_KEYS.iter().copied()).filter(|_| !name.contains('.')) {
            return Err(entry.fault(format!("{key} belongs above the cluster's settings heading")));
        }
        if let Some(fault) = entry.misplaced().filter(|_| prefix.is_empty()) {
            return Err(fault);
        }
        let setting = match entry.item {
            item if item.as_table_like().is_some_and(TableLike::is_dotted) => {
                settings(&entry, &format!("{name}."), found)?;
                continue;
            }
            item if item.is_table_like() => source(&entry)?,
            item => {
                let number = item.as_integer().map(|number| number.to_string());
                let text =
                    item.as_str().map(String::from).or(number).or(item.as_bool().map(|on| on.to_string()));
                Setting::Text(text.ok_or_else(|| entry.fault("put this setting's value in quotes".into()))?)
            }
        };
        found.push((name, setting));
    }
    Ok(())
}

fn source(whole: &Entry) -> Parsed<Setting> {
    let parts: Vec<_> = whole.table()?.collect();
    let [entry] = &parts[..] else {
        return Err(whole.fault("a secret has one source: env, file or command".into()));
    };
    match entry.key {
        "env" => entry.text().map(Setting::Env),
        "file" => entry.text().map(Setting::File),
        "command" => entry.text().map(Setting::Command),
        _ => Err(entry.unknown(SOURCE_KEYS)),
    }
}

fn entries(table: &dyn TableLike) -> impl Iterator<Item = Entry<'_>> {
    table.iter().map(|(key, item)| Entry { key, item, span: table.key(key).and_then(toml_edit::Key::span) })
}

impl<'a> Entry<'a> {
    fn at(&self) -> usize {
        self.span.clone().or(self.item.span()).map_or(0, |span| span.start)
    }

    fn fault(&self, message: String) -> Fault {
        Fault { at: self.at(), message }
    }

    /// A line that is added at the end of the file falls under the last heading.
    fn misplaced(&self) -> Option<Fault> {
        let is_preference = matches!(self.key, "theme" | "time-zone" | "mouse");
        is_preference.then(|| self.fault(format!("{} belongs at the top, above every heading", self.key)))
    }

    fn flag(&self) -> Parsed<bool> {
        self.item.as_bool().ok_or_else(|| self.takes("true or false"))
    }

    fn choice<T: FromStr<Err = String>>(&self) -> Parsed<T> {
        self.text()?.parse().map_err(|problem| self.fault(problem))
    }

    fn takes(&self, what: &str) -> Fault {
        self.fault(format!("{} takes {what}", self.key))
    }

    fn unknown(&self, known: &[&str]) -> Fault {
        self.fault(match nearest(self.key, known.iter().copied()) {
            Some(meant) => format!("unknown key {}; did you mean {meant}?", self.key),
            None => format!("unknown key; those known here are {}", known.join(", ")),
        })
    }

    fn table(&self) -> Parsed<impl Iterator<Item = Entry<'a>> + use<'a>> {
        let table = self.item.as_table_like();
        table.map(entries).ok_or_else(|| self.fault("expected a table, such as [clusters.NAME]".into()))
    }

    fn text(&self) -> Parsed<String> {
        self.item.as_str().map(String::from).ok_or_else(|| self.takes("text in quotes"))
    }

    /// One text stands for a list of one.
    fn texts(&self) -> Parsed<Vec<String>> {
        let texts = match self.item.as_array() {
            Some(list) => list.iter().map(|value| value.as_str().map(String::from)).collect(),
            None => self.item.as_str().map(|text| vec![text.into()]),
        };
        texts.ok_or_else(|| self.takes("text in quotes, or a list of such"))
    }
}
