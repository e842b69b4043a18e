//! One token for many users, renewed in the background while it is still good.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::{Token, TokenError};
use crate::time;

/// The pause after a failure doubles from the first of these to the second.
const SHORTEST_PAUSE_MS: i64 = 1000;
const LONGEST_PAUSE_MS: i64 = 16_000;

/// Clones share one token. It is renewed only while someone keeps asking for it.
#[derive(Clone)]
pub struct Tokens(Arc<Shared>);

struct Shared {
    fetch: Box<dyn Fn() -> Result<Token, TokenError> + Send + Sync>,
    state: Mutex<State>,
    fetched: Condvar,
}

/// Its times are by the wall clock, which runs on while a laptop sleeps.
#[derive(Default)]
struct State {
    token: Option<Arc<Token>>,
    failure: Option<TokenError>,
    fetching: bool,
    next_fetch: i64,
    pause: i64,
}

impl Tokens {
    pub(super) fn new(fetch: impl Fn() -> Result<Token, TokenError> + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared { fetch: Box::new(fetch), state: Mutex::default(), fetched: Condvar::new() }))
    }

    /// A token that has not expired, or why the last try gave none. `None` if a try is still under
    /// way after `patience`.
    pub fn within(&self, patience: Duration) -> Option<Result<Arc<Token>, TokenError>> {
        let mut state = self.0.state.lock();
        if !state.fetching && time::now() >= state.next_fetch {
            state.fetching = true;
            let shared = Arc::clone(&self.0);
            thread::spawn(move || {
                let outcome = (shared.fetch)();
                shared.state.lock().record(outcome, time::now());
                shared.fetched.notify_all();
            });
        }
        self.0.fetched.wait_while_for(&mut state, |state| state.answer(time::now()).is_none(), patience);
        state.answer(time::now())
    }

    /// The same, however long the source takes.
    pub fn get(&self) -> Result<Arc<Token>, TokenError> {
        loop {
            if let Some(answer) = self.within(Duration::from_secs(1)) {
                return answer;
            }
        }
    }
}

impl State {
    fn answer(&self, now: i64) -> Option<Result<Arc<Token>, TokenError>> {
        let good = self.token.clone().filter(|token| token.expires > now);
        good.map(Ok).or_else(|| self.failure.clone().map(Err))
    }

    fn record(&mut self, outcome: Result<Token, TokenError>, now: i64) {
        self.fetching = false;
        match outcome {
            Ok(token) => {
                // Half its life is left for retries, and for connections to sign in again.
                self.next_fetch = now + ((token.expires - now) / 2).max(SHORTEST_PAUSE_MS);
                (self.token, self.failure, self.pause) = (Some(Arc::new(token)), None, 0);
            }
            Err(failure) => {
                self.pause = (self.pause * 2).clamp(SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
                (self.next_fetch, self.failure) = (now + self.pause, Some(failure));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn many_askers_share_one_fetch() {
        static FETCHES: AtomicUsize = AtomicUsize::new(0);
        let tokens = Tokens::new(|| {
            FETCHES.fetch_add(1, Ordering::Relaxed);
            Ok(Token::parse("abc", time::now()).unwrap())
        });
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_eq!(tokens.get().unwrap().value.expose(), "abc"));
            }
        });
        assert_eq!(FETCHES.load(Ordering::Relaxed), 1);
    }

    #[test]
    fn a_failed_renewal_matters_only_once_the_token_expires() {
        let (mut state, down) = (State::default(), TokenError("down".into()));
        state.record(Ok(Token::parse("abc", 0).unwrap()), 0);
        assert_eq!(state.next_fetch, 150_000);
        for pause in [1000, 2000, 4000, 8000, 16_000, 16_000] {
            state.record(Err(down.clone()), 150_000);
            assert_eq!(state.next_fetch, 150_000 + pause);
        }
        assert!(state.answer(299_999).unwrap().is_ok());
        assert_eq!(state.answer(300_000).unwrap().unwrap_err(), down);
    }
}
