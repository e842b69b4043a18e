//! A fold that can be looked at while it runs.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use super::{Control, Coverage, Plan};
use crate::engine::{Cancel, Engine};
use crate::record::RecordRef;

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

impl Engine {
    /// As [`Engine::fold`]. Several times a second, and once more at the end, `gather` gets each
    /// worker's state while that worker waits. `look` follows each round but the last.
    pub fn fold_watched<T: Send>(
        &self,
        plan: &Plan,
        control: &Control,
        init: impl Fn() -> T + Sync,
        step: impl Fn(&mut T, &RecordRef) + Sync,
        gather: impl Fn(&mut T) + Sync,
        mut look: impl FnMut() + Send,
    ) -> Coverage {
        let states = Mutex::new(Vec::new());
        let enlist = || {
            let state = Arc::new(Mutex::new(init()));
            states.lock().push(Arc::clone(&state));
            state
        };
        let gather_all = || states.lock().iter().for_each(|state| gather(&mut state.lock()));
        let (_, coverage) = thread::scope(|scope| {
            let done = Cancel::default();
            let _stop = done.clone().on_drop();
            scope.spawn(move || {
                while done.sleep(BETWEEN_LOOKS) {
                    gather_all();
                    look();
                }
            });
            self.fold(plan, control, enlist, |state, record| step(&mut state.lock(), record))
        });
        gather_all();
        coverage
    }
}
