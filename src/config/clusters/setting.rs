//! The value of a saved client setting, or where to get it.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use crate::codec::BYTE_ORDER_MARK;
use crate::process;

/// Long enough to unlock a password manager in its own window.
const COMMAND_TIMEOUT: Duration = Duration::from_mins(1);

/// It has no `Debug`, since its text may be a secret.
#[derive(Clone, PartialEq, Eq)]
pub enum Setting {
    Text(String),
    Env(String),
    File(String),
    /// A line for the shell.
    Command(String),
}

impl Setting {
    /// Relative paths and commands start in `folder`.
    pub(super) fn resolve(&self, folder: &Path) -> Result<String> {
        let text = match self {
            Self::Text(text) => return Ok(text.clone()),
            // The error of `var` would quote the value.
            Self::Env(name) => {
                env::var(name).ok().with_context(|| format!("the variable {name} is not set"))?
            }
            Self::File(path) => {
                let path = folder.join(expand_home(path));
                let read = || anyhow::Ok(String::from_utf8(crate::limited::read_file(&path, 1 << 20)?)?);
                read().with_context(|| format!("cannot read {}", path.display()))?
            }
            Self::Command(line) => output_of(line, folder)?,
        };
        let text = text.trim_start_matches(BYTE_ORDER_MARK).trim_end_matches(['\r', '\n']);
        ensure!(!text.is_empty(), "its source is empty");
        Ok(text.into())
    }
}

/// Neither the command nor what it prints is repeated, since either may hold the secret.
fn output_of(line: &str, folder: &Path) -> Result<String> {
    let mut command = process::shell(line);
    if folder.is_dir() {
        command.current_dir(folder);
    }
    let output = process::run(command, COMMAND_TIMEOUT).map_err(|error| anyhow!("its command {error}"))?;
    ensure!(output.status.success(), "its command failed ({}); run it by hand to see why", output.status);
    String::from_utf8(output.stdout).ok().context("its command did not print text")
}

/// For a path that no shell has seen.
pub fn expand_home(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
