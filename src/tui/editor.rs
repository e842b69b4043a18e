//! Editing bytes in the user's own editor, which has the terminal meanwhile.

use std::{env, fs, io};

use crate::config::drafts::Blob;
use crate::{json, process};

/// `None` if the file was left as it was.
pub fn edit(bytes: &[u8]) -> io::Result<Option<Blob>> {
    let named =
        ["VISUAL", "EDITOR"].into_iter().find_map(|name| env::var(name).ok().filter(|it| !it.is_empty()));
    let (fallback, file) = if cfg!(windows) { ("notepad", "%OTTLA_FILE%") } else { ("vi", "$OTTLA_FILE") };
    let editor = named.as_deref().unwrap_or(fallback);
    // A folder of the owner's alone also covers the editor's swap and backup files.
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("ottla-").tempdir()?;
    let suffix = if json::is_json(bytes) { ".json" } else { ".txt" };
    let path =
        tempfile::Builder::new().prefix("record-").suffix(suffix).tempfile_in(&folder)?.into_temp_path();
    fs::write(&path, bytes)?;
    let status = process::shell(&format!("{editor} \"{file}\"")).env("OTTLA_FILE", &path).status()?;
    if !status.success() {
        return Err(io::Error::other(format!("{editor} ended with {status}")));
    }
    let edited = fs::read(&path)?;
    Ok((edited != bytes).then(|| Blob::new(edited)))
}
