//! The jobs that change something: sending a record, moving commits and saving a value.

use std::io::{self, Write as _};
use std::path::Path;

use crate::engine::Engine;
use crate::text;
use crate::tui::request::{Notice, Reply, Write};

pub fn run(engine: &Engine, write: Write) -> Reply {
    match write {
        Write::Offsets(plan) => Reply::Offsets(super::offsets::apply(engine, &plan)),
        Write::Send(draft) => {
            Reply::Sent(engine.writer().and_then(|writer| writer.send(&draft.topic, &draft.outgoing())))
        }
        Write::SaveValue { record, path, replace } => {
            let value = record.view().value.unwrap_or_default();
            let shown = path.display();
            match save(value, &path, replace) {
                Ok(()) => Reply::Notice(Notice::Done(format!(
                    "Saved {} to {shown}",
                    text::size(value.len() as u64)
                ))),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists && !replace => {
                    Reply::FileExists { record, path }
                }
                Err(error) => Reply::Notice(Notice::Problem(format!("Not saved: {}: {shown}", error.kind()))),
            }
        }
    }
}

/// The file appears whole or not at all, and only its owner can read it.
fn save(bytes: &[u8], path: &Path, replace: bool) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(bytes)?;
    if replace { file.persist(path) } else { file.persist_noclobber(path) }?;
    Ok(())
}
