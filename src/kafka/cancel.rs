//! Cancelling blocking work from another thread.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::{Failure, FailureKind};

/// A flag that long calls watch. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<(Mutex<bool>, Condvar)>);

impl Cancel {
    pub fn cancel(&self) {
        *self.0.0.lock() = true;
        self.0.1.notify_all();
    }

    /// A guard that cancels when it is dropped.
    pub fn on_drop(self) -> CancelOnDrop {
        CancelOnDrop(self)
    }

    pub fn is_cancelled(&self) -> bool {
        *self.0.0.lock()
    }

    pub fn check(&self) -> Result<(), Failure> {
        if self.is_cancelled() { Err(Failure::new(FailureKind::Cancelled, "cancelled")) } else { Ok(()) }
    }

    /// Waits for `duration`. Returns false, at once, if cancelled.
    pub fn sleep(&self, duration: Duration) -> bool {
        let mut cancelled = self.0.0.lock();
        self.0.1.wait_while_for(&mut cancelled, |cancelled| !*cancelled, duration);
        !*cancelled
    }
}

pub struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
