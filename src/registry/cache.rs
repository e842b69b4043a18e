//! Schemas by id: fetched once, then read without a lock.
//!
//! Any binary data can look like a frame, so misses are remembered and rationed too.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::RegistryError;
use crate::codec::{Part, Problem, Schema, SchemaId, Schemas, Wanted};

const CHAINS: usize = 256;
const MOST_FETCHES: usize = 4;
/// A topic's keys or values may miss this often in `MISSES_LAST`, by likely ids and again by others.
const MOST_MISSES: usize = 16;
const MISSES_LAST: Duration = Duration::from_mins(1);
/// A registry that failed is left alone for this long.
const FAILURES_LAST: Duration = Duration::from_secs(10);

type Fetch = dyn Fn(SchemaId) -> Result<Schema, RegistryError> + Send + Sync;
/// A topic, a part, and whether the ids are likely.
type Asker = (String, Part, bool);

/// Chains only grow, so a reader can borrow from them for good.
struct Link {
    id: SchemaId,
    schema: Schema,
    next: OnceLock<Box<Link>>,
}

pub(super) struct Cache(Arc<Shared>);

struct Shared {
    fetch: Box<Fetch>,
    chains: Vec<OnceLock<Box<Link>>>,
    state: Mutex<State>,
    fetched: Condvar,
}

#[derive(Default)]
struct State {
    fetching: HashSet<SchemaId>,
    misses: HashMap<SchemaId, Problem>,
    /// How often each asker has missed, and why last.
    spent: HashMap<Asker, (usize, Problem)>,
    first_miss: Option<Instant>,
    outage: Option<(Instant, Problem)>,
    last_failure: Option<String>,
    listener: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl Cache {
    pub fn new(fetch: impl Fn(SchemaId) -> Result<Schema, RegistryError> + Send + Sync + 'static) -> Self {
        let chains = (0..CHAINS).map(|_| OnceLock::new()).collect();
        Self(Arc::new(Shared {
            fetch: Box::new(fetch),
            chains,
            state: Mutex::default(),
            fetched: Condvar::new(),
        }))
    }

    pub fn listen(&self, listener: impl Fn() + Send + Sync + 'static) {
        self.0.state.lock().listener = Some(Arc::new(listener));
    }

    pub fn last_failure(&self) -> Option<String> {
        self.0.state.lock().last_failure.clone()
    }

    #[cold]
    fn look_up(&self, wanted: &Wanted<'_>) -> Result<&Schema, Problem> {
        let (id, asker) = (wanted.id, (wanted.topic.to_owned(), wanted.part, wanted.is_likely));
        let mut state = self.0.state.lock();
        loop {
            if let Ok(schema) = self.0.known(id) {
                return Ok(schema);
            } else if let Some(problem) = state.refusal(id, &asker, Instant::now()) {
                return Err(problem);
            }
            if state.fetching.len() < MOST_FETCHES && state.fetching.insert(id) {
                let (shared, asker) = (Arc::clone(&self.0), asker.clone());
                thread::spawn(move || shared.fetch(id, asker));
            }
            if !wanted.waits {
                return Err(Problem::Pending(id));
            }
            self.0.fetched.wait(&mut state);
        }
    }
}

impl Schemas for Cache {
    fn find(&self, wanted: &Wanted<'_>) -> Result<&Schema, Problem> {
        self.0.known(wanted.id).or_else(|_| self.look_up(wanted))
    }
}

impl Shared {
    /// The schema, or else the place for it.
    fn known(&self, id: SchemaId) -> Result<&Schema, &OnceLock<Box<Link>>> {
        let hash = match id {
            SchemaId::Number(number) => number as usize,
            SchemaId::Guid(guid) => guid.as_u128() as usize,
        };
        let mut place = &self.chains[hash % CHAINS];
        loop {
            let link = place.get().ok_or(place)?;
            if link.id == id {
                return Ok(&link.schema);
            }
            place = &link.next;
        }
    }

    fn fetch(&self, id: SchemaId, asker: Asker) {
        // Readers wait for this thread, so a parser's panic must not end it.
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| (self.fetch)(id)))
            .unwrap_or_else(|_| Err(RegistryError::Unusable(format!("schema {id} cannot be read"))));
        let mut state = self.state.lock();
        state.fetching.remove(&id);
        match (outcome, self.known(id)) {
            (Ok(schema), Err(place)) => _ = place.set(Box::new(Link { id, schema, next: OnceLock::new() })),
            (Ok(_), Ok(_)) => {}
            (Err(error), _) => state.note(id, asker, &error, Instant::now()),
        }
        let listener = state.listener.clone();
        drop(state);
        self.fetched.notify_all();
        if let Some(listener) = listener {
            listener();
        }
    }
}

impl State {
    /// Why the registry is not to be asked for `id` now.
    fn refusal(&mut self, id: SchemaId, asker: &Asker, now: Instant) -> Option<Problem> {
        if self.first_miss.take_if(|first| now - *first >= MISSES_LAST).is_some() {
            self.misses.clear();
            self.spent.clear();
        }
        self.outage.take_if(|(since, _)| now - *since >= FAILURES_LAST);
        let known = self.misses.get(&id).or(self.outage.as_ref().map(|(_, problem)| problem));
        known.cloned().or_else(|| {
            let (_, last) = self.spent.get(asker).filter(|(misses, _)| *misses >= MOST_MISSES)?;
            let why = format!("schema {id} was not looked up, after {MOST_MISSES} other ids gave no schema");
            // An id that could be real leaves the answer open.
            if asker.2 || matches!(last, Problem::Unavailable(_)) {
                self.last_failure.get_or_insert_with(|| why.clone());
                return Some(Problem::Unavailable(why));
            }
            Some(Problem::Undecodable(why))
        })
    }

    fn note(&mut self, id: SchemaId, asker: Asker, error: &RegistryError, now: Instant) {
        let problem = if let RegistryError::NotFound(_) = error {
            Problem::Undecodable(error.to_string())
        } else {
            self.last_failure = Some(error.to_string());
            Problem::Unavailable(error.to_string())
        };
        if let RegistryError::Failed(_) = error {
            self.outage = Some((now, problem));
            return;
        }
        self.first_miss.get_or_insert(now);
        let misses = self.spent.get(&asker).map_or(0, |(misses, _)| *misses);
        self.spent.insert(asker, (misses + 1, problem.clone()));
        self.misses.insert(id, problem);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_forgotten_sooner_than_a_miss() {
        let (mut state, start, asker) =
            (State::default(), Instant::now(), (String::new(), Part::Value, true));
        let [missed, failed] = [1, 2].map(SchemaId::Number);
        state.note(missed, asker.clone(), &RegistryError::NotFound("it".into()), start);
        state.note(failed, asker.clone(), &RegistryError::Failed("down".into()), start);
        let mut refused =
            |after| [missed, failed].map(|id| state.refusal(id, &asker, start + after).is_some());
        assert_eq!(refused(Duration::ZERO), [true, true]);
        assert_eq!(refused(FAILURES_LAST), [true, false]);
        assert_eq!(refused(MISSES_LAST), [false, false]);
    }
}
