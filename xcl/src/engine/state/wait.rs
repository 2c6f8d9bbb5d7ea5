//! How long a run has been waiting for its store.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// When the request that the store has yet to answer was made. Clones share it, so another thread can watch it.
#[derive(Clone, Default)]
pub(crate) struct Wait(Arc<Mutex<Option<Instant>>>);

/// Ends the wait when it is dropped.
pub(crate) struct Waiting(Wait);

impl Wait {
    pub fn begin(&self) -> Waiting {
        *self.since() = Some(Instant::now());
        Waiting(self.clone())
    }

    /// `None` while nothing is asked of the store.
    pub fn since(&self) -> MutexGuard<'_, Option<Instant>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        *self.0.since() = None;
    }
}
