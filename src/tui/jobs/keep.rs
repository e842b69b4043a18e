//! Reads and changes the queries that the user keeps.

use crate::config::queries::{History, NamedQueries};
use crate::config::store::{Store, StoreError};
use crate::tui::request::{Keep, Kept, Notice};

pub fn run(store: &Store, keep: Keep) -> Kept {
    let mut kept = Kept::default();
    let (outcome, failure) = match keep {
        Keep::Preload => return Kept { history: store.load().ok(), ..kept },
        Keep::Load => {
            let history = store.load().map(|history| kept.history = Some(history));
            let named = store.load().map(|named| kept.named = Some(named));
            (named.and(history).map(|()| None), "Not loaded")
        }
        Keep::Remember(query) => (
            store.update(|history: &mut History| history.remember(&query)).map(|_| None),
            "History not saved",
        ),
        Keep::Name { name, query } => {
            let done = format!("Saved as {name}");
            (
                change(store, &mut kept, |named| drop(named.queries.insert(name, query)))
                    .map(|()| Some(done)),
                "Not saved",
            )
        }
        Keep::Forget(name) => {
            let outcome = change(store, &mut kept, |named| drop(named.queries.remove(&name)));
            (outcome.map(|()| Some(format!("Deleted {name}"))), "Not deleted")
        }
    };
    kept.notice = match outcome {
        Ok(done) => done.map(Notice::Done),
        Err(error) => Some(Notice::Problem(format!("{failure}: {error}"))),
    };
    kept
}

fn change(store: &Store, kept: &mut Kept, change: impl FnOnce(&mut NamedQueries)) -> Result<(), StoreError> {
    store.update(change).map(|named| kept.named = Some(named))
}
