//! The thread that keeps drafts, past sends, templates and queries, one errand after another.

use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{Worker, keep};
use crate::config::drafts::{Drafts, Sends};
use crate::config::store::{Store, StoreError};
use crate::config::templates::Templates;
use crate::tui::request::{Errand, Notice, Reply, SendNews};

/// While the user types, the draft is written this often.
const GATHERING: Duration = Duration::from_millis(250);

/// `None` ends the thread.
pub type Errands = mpsc::Sender<Option<(Worker, Errand)>>;

/// Dropping it waits for the errands that it was given.
pub struct Keeper {
    pub(super) errands: Errands,
    thread: Option<JoinHandle<()>>,
}

impl Keeper {
    pub fn start() -> Self {
        let (errands, inbox) = mpsc::channel();
        Self { errands, thread: Some(thread::spawn(move || serve(&inbox))) }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        _ = self.errands.send(None);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn serve(inbox: &mpsc::Receiver<Option<(Worker, Errand)>>) {
    let (store, mut next) = (Store::from_environment(), None);
    while let Some((worker, mut errand)) = next.take().or_else(|| inbox.recv().ok()).flatten() {
        let due = Instant::now() + GATHERING;
        // A cluster's first errand is never a draft, so a run of drafts is all of one cluster.
        while matches!(errand, Errand::KeepDraft(_)) && next.is_none() {
            match inbox.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok(Some((_, later @ Errand::KeepDraft(_)))) => errand = later,
                Ok(other) => next = Some(other),
                Err(_) => break,
            }
        }
        let failure = match errand {
            Errand::KeepDraft(_) => "Draft not saved",
            Errand::Remember(_) => "History not saved",
            Errand::SaveTemplate(..) => "Not saved",
            _ => "Not loaded",
        };
        let reply = run(&store, worker.engine.connection().label(), errand)
            .unwrap_or_else(|error| Some(Reply::Notice(Notice::Problem(format!("{failure}: {error}")))));
        _ = reply.map(|reply| worker.reply(reply));
    }
}

fn run(store: &Store, cluster: &str, errand: Errand) -> Result<Option<Reply>, StoreError> {
    let sends = || Ok(store.load::<Sends>()?.0.remove(cluster).unwrap_or_default());
    let news = match errand {
        Errand::Restore => store.load::<Drafts>()?.0.remove(cluster).map(|draft| {
            let last = sends().ok().and_then(|sends| sends.into_iter().next()?.sheet);
            SendNews::Restored(Box::new(draft), last.map(Box::new))
        }),
        Errand::KeepDraft(sheet) => {
            store.update(|drafts: &mut Drafts| drop(drafts.0.insert(cluster.into(), *sheet)))?;
            None
        }
        Errand::Remember(send) => {
            store.update(|sends: &mut Sends| sends.remember(cluster, *send))?;
            None
        }
        Errand::Queries(wish) => return Ok(Some(Reply::Kept(keep::run(store, wish)))),
        Errand::ListSends => Some(SendNews::Sends(sends()?)),
        Errand::ListTemplates => Some(SendNews::Templates(store.load()?)),
        Errand::SaveTemplate(name, text) => {
            let done = Notice::Done(format!("Saved the template {name}"));
            store.update(|templates: &mut Templates| drop(templates.0.insert(name, text)))?;
            return Ok(Some(Reply::Notice(done)));
        }
    };
    Ok(news.map(Reply::Sending))
}
