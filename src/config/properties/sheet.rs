//! The settings that are still to be dealt with, and those that were dropped.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;

use super::names::{self, canonical};
use super::{Origin, Setting};

pub struct Sheet {
    /// The last setting of each name, with its place among all.
    settings: BTreeMap<String, (usize, Setting)>,
    dropped: Vec<(Setting, &'static str)>,
}

impl Sheet {
    /// Refuses a name that looks mistyped, where going on without it could do harm.
    pub fn new(settings: &[Setting]) -> Result<Self> {
        let mut sheet = Self { settings: BTreeMap::new(), dropped: Vec::new() };
        for (place, setting) in settings.iter().enumerate() {
            let name = canonical(&setting.name);
            if setting.text().contains('\0') {
                bail!(setting.fault("its value has a NUL character"));
            }
            if names::kind(name).is_none() && (setting.is_given() || names::may_be_vital(name)) {
                bail!(setting.fault(match names::nearest(name) {
                    Some(nearest) => format!("there is no such setting; did you mean {nearest}?"),
                    None => "Ottla knows no such setting of Java's client or librdkafka".to_owned(),
                }));
            }
            sheet.put(place, Setting { name: name.to_owned(), ..setting.clone() });
        }
        Ok(sheet)
    }

    /// Adds a setting, unless a later one has its name.
    pub fn put(&mut self, place: usize, setting: Setting) {
        if self.place(&setting.name).is_none_or(|other| other <= place) {
            self.settings.insert(setting.name.clone(), (place, setting));
        }
    }

    pub fn place(&self, name: &str) -> Option<usize> {
        self.settings.get(name).map(|(place, _)| *place)
    }

    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.settings.get(name).map(|(_, setting)| setting)
    }

    pub fn find(&self, wanted: impl Fn(&Setting) -> bool) -> Option<&Setting> {
        self.settings.values().map(|(_, setting)| setting).find(|setting| wanted(setting))
    }

    pub fn names(&self) -> Vec<String> {
        self.settings.keys().cloned().collect()
    }

    /// Removes a setting in order to use it. An empty one counts as not set.
    pub fn take(&mut self, name: &str) -> Result<Option<Setting>> {
        match self.settings.remove(name) {
            Some((_, setting)) if is_unfilled(&setting) => Err(setting.fault(format!(
                "it has a placeholder that is not filled in; fill it in, or add -X {name}=VALUE"
            ))),
            found => Ok(found.map(|(_, setting)| setting).filter(|setting| !setting.text().is_empty())),
        }
    }

    pub fn take_text(&mut self, name: &str) -> Result<Option<String>> {
        Ok(self.take(name)?.map(|setting| setting.text().to_owned()))
    }

    /// Takes the last of several ways to say one thing, and drops the others.
    pub fn take_last(&mut self, prefix: &str, names: &[&str]) -> Result<Option<Setting>> {
        let mut names: Vec<_> = names.iter().map(|name| format!("{prefix}{name}")).collect();
        names.retain(|name| self.get(name).is_some_and(|setting| !setting.text().is_empty()));
        names.sort_by_key(|name| self.place(name));
        let Some(last) = names.pop() else { return Ok(None) };
        for name in names {
            self.drop(&name, "a later setting takes its place");
        }
        self.take(&last)
    }

    pub fn forget(&mut self, unwanted: impl Fn(&Setting) -> bool) {
        self.settings.retain(|_, (_, setting)| !unwanted(setting));
    }

    pub fn drop(&mut self, name: &str, reason: &'static str) {
        self.dropped.extend(self.settings.remove(name).map(|(_, setting)| (setting, reason)));
    }

    pub fn drop_taken(&mut self, setting: Setting, reason: &'static str) {
        self.dropped.push((setting, reason));
    }

    pub fn drop_all(&mut self, unwanted: impl Fn(&Setting) -> bool, reason: &'static str) {
        let dropped = self.settings.extract_if(.., |_, (_, setting)| unwanted(setting));
        self.dropped.extend(dropped.map(|(_, (_, setting))| (setting, reason)));
    }

    /// Every dropped setting with its reason, and a notice for each that was meant for Ottla.
    pub fn into_dropped(self) -> (Vec<(String, &'static str)>, Vec<String>) {
        let label = |setting: &Setting| match (setting.shown_name(), &setting.origin) {
            (None, Origin::File { line, .. }) => format!("line {line}"),
            _ => setting.name.clone(),
        };
        let given = self.dropped.iter().filter(|(setting, _)| setting.is_given());
        let notices =
            given.map(|(setting, reason)| format!("{} is ignored: {reason}", setting.name)).collect();
        (self.dropped.iter().map(|(setting, reason)| (label(setting), *reason)).collect(), notices)
    }
}

/// Whether a file's value still has `${NAME}`, `{{ NAME }}` or `<NAME>` where something should go.
pub fn is_unfilled(setting: &Setting) -> bool {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$\{[A-Za-z_][^}]*\}|\{\{ *[A-Za-z_.][^}]*\}\}|(^|[:/])<[A-Za-z_ -]+>($|:)")
            .expect("valid")
    });
    // A command's `${NAME}` is for its shell.
    let may_have_one =
        !setting.is_given() && !matches!(setting.name.rsplit('.').next(), Some("command" | "cmd"));
    may_have_one && setting.text().contains(['{', '<']) && PLACEHOLDER.is_match(setting.text())
}
