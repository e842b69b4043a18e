//! The jobs that change something: sending a record, moving commits and saving a value.

use std::io::{self, Write as _};
use std::path::Path;

use super::{Worker, sending};
use crate::config::Connection;
use crate::engine::FailureKind;
use crate::text;
use crate::tui::request::{ClusterNews, Notice, OffsetNews, Reply, SendNews, Write, place_of};

pub fn run(worker: &Worker, write: Write) -> Reply {
    match write {
        Write::Topic(plan) => Reply::Admin(super::admin::apply(&worker.engine, &plan)),
        Write::Offsets(plan) => Reply::Offsets(super::offsets::apply(&worker.engine, &plan)),
        Write::Send(draft) => sending::one(worker, *draft),
        Write::Bulk(order) => sending::many(worker, *order),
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

/// Turns the outcome of a write into words, once the panes that asked for it are gone.
pub fn from_elsewhere(connection: &Connection, reply: Reply) -> Reply {
    let was_send = matches!(reply, Reply::Sent(_) | Reply::Sending(SendNews::Report(_)));
    let outcome = match reply {
        Reply::Sent(Ok(receipt)) => Ok(format!("sent to {}", place_of(&receipt))),
        Reply::Sent(Err(failure)) if failure.kind == FailureKind::Unconfirmed => {
            Err(format!("a record may have been written: {failure}"))
        }
        Reply::Sent(Err(failure)) => Err(format!("a record was not sent: {failure}")),
        Reply::Offsets(OffsetNews::Applied(Ok(outcome))) => match outcome.first_failure() {
            Some(failure) => Err(format!("the change to a group is not complete: {failure}")),
            None => Ok("the group was changed".into()),
        },
        Reply::Offsets(OffsetNews::Applied(Err(refusal))) => {
            Err(format!("the group was not changed: {refusal}"))
        }
        Reply::Sending(SendNews::Report(lines)) => {
            lines.into_iter().collect::<Result<Vec<_>, _>>().map(|lines| lines.join("; "))
        }
        Reply::Sending(_) => return Reply::Sending(SendNews::Stale),
        Reply::FileExists { path, .. } => {
            Err(format!("a value was not saved, since {} exists", path.display()))
        }
        other => return other,
    };
    let cluster = connection.label().into();
    Reply::Clusters(ClusterNews::Elsewhere { cluster, outcome, was_send })
}

/// The file appears whole or not at all, and only its owner can read it.
fn save(bytes: &[u8], path: &Path, replace: bool) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(bytes)?;
    if replace { file.persist(path) } else { file.persist_noclobber(path) }?;
    Ok(())
}
