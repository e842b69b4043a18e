//! `--file`: the output goes to a file, which appears only if the answer is complete.

use std::path::Path;

use anyhow::Result;

use crate::cli::confirm::confirm;
use crate::cli::console::notice;
use crate::cli::{Context, Exit};
use crate::engine::{ExportFile, FailureKind};
use crate::text::{counted, size};

/// `read` prints to the file, if one is named, and returns how it went and the number of records.
pub fn deliver(
    path: Option<&Path>,
    context: &Context,
    read: impl FnOnce(Option<&ExportFile>) -> Result<(Exit, u64)>,
) -> Result<Exit> {
    let Some(path) = path else { return Ok(read(None)?.0) };
    let file = match ExportFile::create(path, context.yes) {
        Err(exists) if exists.kind == FailureKind::Exists => {
            notice(format_args!("{exists}."));
            if !context.dry_run {
                confirm(context, "Replace it?")?;
            }
            ExportFile::create(path, true)?
        }
        created => created?,
    };
    let (exit, records) = read(Some(&file))?;
    let (records, path) = (counted(records as i64, "record"), path.display());
    notice(match exit {
        Exit::Incomplete => "No file was written.".into(),
        _ if context.dry_run => format!("Would export {records} to {path}."),
        _ => format!("Exported {records} ({}) to {path}.", size(file.finish()?)),
    });
    Ok(exit)
}
