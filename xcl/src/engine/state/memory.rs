//! State in memory.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::holder::{Holder, locked};
use super::store::{Access, Commit, Connection, Contents, Header, Row, StateStore, StoreError};

/// State that lasts as long as the process, for tests. Clones share it.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    holder: Option<Holder>,
    header: Header,
    rows: BTreeMap<String, Row>,
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").finish_non_exhaustive()
    }
}

impl StateStore for MemoryStore {
    fn connect(&self, access: Access) -> Result<Box<dyn Connection>, StoreError> {
        let has_lock = access != Access::Read;
        if has_lock {
            let mut shared = self.shared();
            if shared.holder.is_some() {
                return Err(StoreError(locked("memory", shared.holder.clone())));
            }
            shared.holder = Some(Holder::this_run());
        }
        Ok(Box::new(Open { store: self.clone(), has_lock }))
    }

    fn is_in_memory(&self) -> bool {
        true
    }
}

struct Open {
    store: MemoryStore,
    has_lock: bool,
}

impl Connection for Open {
    fn load(&mut self) -> Result<Contents, StoreError> {
        let shared = self.store.shared();
        Ok(Contents { header: shared.header.clone(), rows: shared.rows.values().cloned().collect() })
    }

    fn commit(&mut self, commit: &Commit) -> Result<(), StoreError> {
        let mut shared = self.store.shared();
        if shared.header != commit.before {
            return Err(StoreError::overtaken());
        }
        shared.header = commit.after.clone();
        for address in &commit.removed {
            shared.rows.remove(address);
        }
        shared.rows.extend(commit.written.iter().map(|row| (row.address.clone(), row.clone())));
        Ok(())
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        if self.has_lock {
            self.store.shared().holder = None;
        }
    }
}
