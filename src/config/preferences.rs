//! How the user likes Ottla to look and be driven, whatever the cluster.

use std::path::PathBuf;
use std::str::FromStr;

use jiff::tz::TimeZone;

use super::clusters::{fault_at, nearest};
use crate::text;
use crate::time::{self, Clock};

#[derive(Clone, Debug, Default)]
pub struct Preferences {
    /// Of `config.toml`.
    pub path: PathBuf,
    pub theme: ThemeChoice,
    pub zone: Zone,
    /// The terminal keeps the mouse, to select text with.
    pub without_mouse: bool,
    /// Only the explorer knows the actions, so it is there that they are checked.
    pub keys: Vec<Remap>,
    /// Why these are the defaults, and not the file's.
    pub unread: Option<String>,
}

/// The keys for an action, as they are written.
#[derive(Clone, Debug)]
pub struct Remap {
    pub action: String,
    pub keys: Vec<String>,
    pub line: usize,
}

impl Preferences {
    pub fn fault(&self, line: usize, message: &str) -> anyhow::Error {
        fault_at(&self.path, line, message)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ThemeChoice {
    #[default]
    Auto,
    Dark,
    Light,
    None,
}

impl FromStr for ThemeChoice {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match &*name.to_ascii_lowercase() {
            "auto" => Ok(Self::Auto),
            "dark" => Ok(Self::Dark),
            "light" => Ok(Self::Light),
            "none" | "plain" => Ok(Self::None),
            _ => Err("the theme can be auto, dark, light or none".into()),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub enum Zone {
    #[default]
    Local,
    Named(TimeZone),
}

impl Zone {
    pub fn clock(&self) -> Clock {
        match self {
            Self::Local => Clock::system(),
            Self::Named(zone) => Clock { now: time::now(), zone: zone.clone() },
        }
    }
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if name.eq_ignore_ascii_case("local") {
            return Ok(Self::Local);
        }
        TimeZone::get(name).ok().filter(|zone| !zone.is_unknown()).map(Self::Named).ok_or_else(|| {
            let known: Vec<_> = jiff::tz::db().available().map(|known| known.to_string()).collect();
            let city = format!("/{}", name.replace(' ', "_").to_lowercase());
            let known = || known.iter().map(String::as_str);
            let meant =
                known().find(|it| it.to_lowercase().ends_with(&city)).or_else(|| nearest(name, known()));
            match meant {
                Some(meant) => {
                    format!("no time zone is called {}; did you mean {meant}?", text::escape(name))
                }
                None => "a time zone is local, UTC or an IANA name such as Europe/Berlin".into(),
            }
        })
    }
}
