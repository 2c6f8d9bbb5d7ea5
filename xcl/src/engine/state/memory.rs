//! State in memory.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use tokio::sync::{Mutex, OwnedMutexGuard};
use xcl_core::diagnostic::Problem;

use super::StateStore;
use super::store::{Connection, Request, Row, Stamp, Store, Writes, locked};

type Contents = (Stamp, BTreeMap<String, Row>);

/// State that lasts as long as the process, for tests. Clones share it.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Mutex<Contents>>);

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").finish_non_exhaustive()
    }
}

impl StateStore for MemoryStore {}

impl Store for MemoryStore {
    fn __xcl_connect(&self, _: Request) -> Result<Box<dyn Connection>, Problem> {
        Ok(Box::new(self.0.clone().try_lock_owned().map_err(|_| locked("memory"))?))
    }
}

impl Connection for OwnedMutexGuard<Contents> {
    fn load(&mut self) -> Result<(Stamp, Vec<(String, Row)>), Problem> {
        Ok((self.0.clone(), self.1.clone().into_iter().collect()))
    }

    fn commit(&mut self, stamp: &Stamp, writes: &Writes) -> Result<(), Problem> {
        self.0 = stamp.clone();
        for (address, row) in writes.iter().cloned() {
            match row {
                Some(row) => self.1.insert(address, row),
                None => self.1.remove(&address),
            };
        }
        Ok(())
    }
}
