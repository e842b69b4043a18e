//! Records into a file, which gets its name only once it is whole.

use std::fs;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::render::Renderer;
use super::{Chosen, Control, Engine, Failure, FailureKind};
use crate::record::RecordRef;
use crate::registry::Registry;

/// A file being written under another name. Dropping it leaves nothing behind.
pub struct ExportFile {
    partial: NamedTempFile,
    path: PathBuf,
    replace: bool,
}

impl ExportFile {
    /// Without `replace`, a file that is there already fails as [`FailureKind::Exists`].
    pub fn create(path: &Path, replace: bool) -> Result<Self, Failure> {
        // A link stays a link.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        if path.as_os_str().as_encoded_bytes().ends_with(b"/")
            || fs::metadata(path).is_ok_and(|found| !found.is_file())
        {
            return Err(Failure::new(FailureKind::Invalid, format!("not a plain file: {}", path.display())));
        }
        if !replace && fs::symlink_metadata(path).is_ok() {
            return Err(failure(path, &io::ErrorKind::AlreadyExists.into()));
        }
        let partial = (tempfile::Builder::new().prefix(".ottla-").suffix(".partial"))
            .tempfile_in(target.parent().unwrap_or(Path::new(".")))
            .map_err(|error| failure(path, &error))?;
        Ok(Self { partial, path: target, replace })
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Failure> {
        self.partial.as_file().write_all(bytes).map_err(|error| failure(&self.path, &error))
    }

    /// Gives the file its name, and returns its size. Only its owner can read it.
    pub fn finish(self) -> Result<u64, Failure> {
        let Self { partial, path, replace } = self;
        let persist = || {
            partial.as_file().sync_all()?;
            let file = if replace { partial.persist(&path) } else { partial.persist_noclobber(&path) }?;
            Ok(file.metadata()?.len())
        };
        persist().map_err(|error| failure(&path, &error))
    }
}

fn failure(path: &Path, error: &io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::AlreadyExists => {
            Failure::new(FailureKind::Exists, format!("{} exists", path.display()))
        }
        io::ErrorKind::NotFound => {
            Failure::new(FailureKind::NotFound, format!("no such folder: {}", path.display()))
        }
        cause => Failure::new(FailureKind::Other, format!("{cause}: {}", path.display())),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exported {
    pub records: u64,
    pub bytes: u64,
    /// Records that are there as bytes, because they did not decode.
    pub undecoded: u64,
    /// Offsets behind open transactions, which are left out.
    pub held_back: u64,
}

impl Engine {
    /// Writes all of `chosen`, or no file.
    pub fn export(
        &self,
        chosen: &Chosen,
        renderer: &Renderer,
        file: ExportFile,
        control: &Control,
    ) -> Result<Exported, Failure> {
        file.write(&renderer.heading())?;
        let mut undecoded = 0;
        let render = |record: &RecordRef, out: &mut Vec<u8>| renderer.write(record, out);
        let coverage = self.dump_chosen(chosen, control, render, |lines| {
            undecoded += lines.flaws().len() as u64;
            file.write(lines.bytes())
        })?;
        coverage.check_whole()?;
        if let Some(why) = self.registry().and_then(Registry::last_failure).filter(|_| undecoded > 0) {
            return Err(Failure::new(FailureKind::Unreachable, why));
        }
        let records = coverage.progress.matched;
        Ok(Exported { records, bytes: file.finish()?, undecoded, held_back: chosen.held_back() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_appears_meanwhile_is_kept_and_nothing_else_is_left() {
        let folder = tempfile::tempdir().expect("a folder");
        let path = folder.path().join("out");
        let file = ExportFile::create(&path, false).expect("it is new");
        file.write(b"ours").expect("it is written");
        assert!(!path.exists());
        fs::write(&path, "theirs").expect("it is written");
        assert_eq!(file.finish().map_err(|failure| failure.kind), Err(FailureKind::Exists));
        drop(ExportFile::create(&path, true).expect("it may be replaced"));
        assert_eq!(fs::read(&path).expect("it is there"), b"theirs");
        assert_eq!(fs::read_dir(folder.path()).expect("it is there").count(), 1);
    }
}
