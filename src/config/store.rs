//! What users keep: versioned files in the config and state folders.
//!
//! A change locks its file, reads it afresh and replaces it atomically, so two Ottlas lose none of
//! each other's changes. A file that cannot be read is reported and left as it is.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::codec::BYTE_ORDER_MARK;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folder {
    /// What users make on purpose, and may copy to another machine.
    Config,
    /// What Ottla remembers for them.
    State,
}

/// The content of one file. It should deny unknown fields, which a rewrite would drop, and must
/// read every earlier version: `tests/stored` keeps a sample of each.
pub trait Stored: Default + Serialize + DeserializeOwned {
    const FOLDER: Folder;
    const FILE: &'static str;
    const VERSION: u32;
}

/// The cause comes before the path, which a narrow screen may cut. No message quotes the file,
/// since it may hold secrets.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("no home folder was found; set OTTLA_CONFIG_DIR and OTTLA_STATE_DIR")]
    NoFolder,
    #[error("{cause}: {}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("fix or remove the file, which is unreadable at line {line}: {}", path.display())]
    Unreadable { path: PathBuf, line: usize },
    #[error("a newer Ottla wrote the file (version {version}): {}", path.display())]
    Newer { path: PathBuf, version: u32 },
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<T> {
    version: u32,
    content: T,
}

#[derive(Clone, Debug)]
pub struct Store {
    config: Option<PathBuf>,
    state: Option<PathBuf>,
}

impl Store {
    pub fn at(config: impl Into<PathBuf>, state: impl Into<PathBuf>) -> Self {
        Self { config: Some(config.into()), state: Some(state.into()) }
    }

    /// Ottla's own variables come first, then XDG's, then the platform's folders.
    pub fn from_environment() -> Self {
        Self::from_variables(|name| std::env::var_os(name))
    }

    pub fn from_variables(variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let path = |name| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        // XDG has a relative path ignored.
        let xdg = |name| path(name).filter(|base| base.is_absolute()).map(|base| base.join("ottla"));
        let platform = directories::ProjectDirs::from("", "", "ottla");
        let config = platform.as_ref().map(|dirs| dirs.config_dir().into());
        let state = platform.as_ref().map(|dirs| dirs.state_dir().unwrap_or(dirs.data_local_dir()).into());
        Self {
            config: path("OTTLA_CONFIG_DIR").or(xdg("XDG_CONFIG_HOME")).or(config),
            state: path("OTTLA_STATE_DIR").or(xdg("XDG_STATE_HOME")).or(state),
        }
    }

    pub fn path<T: Stored>(&self) -> Result<PathBuf, StoreError> {
        self.file(T::FOLDER, T::FILE)
    }

    pub(super) fn file(&self, folder: Folder, name: &str) -> Result<PathBuf, StoreError> {
        let folder = match folder {
            Folder::Config => &self.config,
            Folder::State => &self.state,
        };
        Ok(folder.as_ref().ok_or(StoreError::NoFolder)?.join(name))
    }

    /// A missing file is an empty one.
    pub(super) fn read(path: &Path) -> Result<String, StoreError> {
        match fs::read_to_string(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            outcome => outcome.map_err(|cause| StoreError::Io { path: path.into(), cause }),
        }
    }

    /// A missing or blank file holds the default. Loading creates nothing.
    pub fn load<T: Stored>(&self) -> Result<T, StoreError> {
        let path = self.path::<T>()?;
        Self::parse(&Self::read(&path)?, path)
    }

    fn parse<T: Stored>(text: &str, path: PathBuf) -> Result<T, StoreError> {
        let text = text.trim_start_matches(BYTE_ORDER_MARK);
        if text.trim().is_empty() {
            return Ok(T::default());
        }
        let unreadable =
            |error: serde_json::Error| StoreError::Unreadable { path: path.clone(), line: error.line() };
        let Versioned { version } = serde_json::from_str(text).map_err(unreadable)?;
        if version > T::VERSION {
            return Err(StoreError::Newer { path, version });
        }
        Ok(serde_json::from_str::<Envelope<T>>(text).map_err(unreadable)?.content)
    }

    /// Applies `change` to what the file holds now, and returns what was written.
    pub fn update<T: Stored>(&self, change: impl FnOnce(&mut T)) -> Result<T, StoreError> {
        let path = self.path::<T>()?;
        Self::rewrite(&path, |text| {
            let mut envelope = Envelope { version: T::VERSION, content: Self::parse(text, path.clone())? };
            change(&mut envelope.content);
            let text = serde_json::to_string_pretty(&envelope)
                .map_err(|cause| StoreError::Io { path: path.clone(), cause: cause.into() })?;
            Ok((text + "\n", envelope.content))
        })
    }

    /// `change` turns what the file holds now into its new text, and a result to hand back.
    pub(super) fn rewrite<T, E: From<StoreError>>(
        path: &Path,
        change: impl FnOnce(&str) -> Result<(String, T), E>,
    ) -> Result<T, E> {
        let failed = |cause| StoreError::Io { path: path.into(), cause };
        // A link into a folder of dotfiles stays a link, even before its file exists.
        let target = fs::canonicalize(path)
            .or_else(|_| fs::read_link(path).map(|target| path.with_file_name(target)))
            .unwrap_or_else(|_| path.into());
        let folder = target.parent().unwrap_or(Path::new("."));
        let _lock = lock(folder).map_err(failed)?;
        let (text, result) = change(&Self::read(path)?)?;
        replace(folder, &target, &text).map_err(failed)?;
        Ok(result)
    }
}

/// Makes the folder, and keeps other writers out of it until the result is dropped. The lock is on
/// a file of its own, since the others are replaced.
fn lock(folder: &Path) -> io::Result<File> {
    let (mut builder, mut options) = (DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    builder.recursive(true).create(folder)?;
    let file = options.create(true).append(true).open(folder.join(".ottla.lock"))?;
    file.lock()?;
    Ok(file)
}

fn replace(folder: &Path, target: &Path, text: &str) -> io::Result<()> {
    // A temporary file is its owner's alone.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(target)?;
    Ok(())
}
