//! The entities that a provider can look up during a run.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use xcl_core::resource;
use xcl_core::schema::{Sort, Typed};

use super::paths::Paths;
use super::state::record::Record;
use crate::{Address, Value, ValueError};

/// An entity, which becomes its Rust type when that is first asked for.
pub(super) struct Listing {
    paths: Paths,
    sort: Sort,
    pub value: Value,
    typed: OnceLock<Result<Option<Typed>, ValueError>>,
}

impl Listing {
    /// `None` if it is of another type.
    pub fn typed<T: 'static>(&self) -> Result<Option<&T>, &ValueError> {
        let build = || self.paths.schema.build(self.sort, &self.paths.absolute(self.sort, &self.value));
        let typed = self.typed.get_or_init(build).as_ref()?;
        Ok(typed.as_ref().and_then(|typed| typed.downcast_ref()))
    }
}

type Listings = HashMap<Address, Arc<Listing>>;

/// Clones share their contents.
#[derive(Clone)]
pub(super) struct Directory {
    pub paths: Paths,
    /// As state had them when the plan began.
    saved: Arc<Listings>,
    configured: Arc<Mutex<Listings>>,
}

impl Directory {
    /// A directory of what is saved in these records.
    pub fn new(paths: Paths, records: &[&Record]) -> Directory {
        let schema = &paths.schema;
        let mut saved = Listings::new();
        for record in records {
            if let Some(sort @ Sort::Entity(_)) = schema.sort_of(&record.address) {
                saved.insert(record.address.clone(), listing(&paths, sort, record.value.clone()));
            }
        }
        Directory { paths, saved: Arc::new(saved), configured: Arc::default() }
    }

    /// A copy that later changes to this directory do not reach.
    pub fn snapshot(&self) -> Directory {
        Directory { configured: Arc::new(Mutex::new(self.configured().clone())), ..self.clone() }
    }

    fn configured(&self) -> MutexGuard<'_, Listings> {
        self.configured.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes how an entity is configured. If that is not wholly known, its saved copy serves.
    pub fn set(&self, address: &Address, sort: Sort, value: &Value) {
        if value.is_known() {
            self.configured().insert(address.clone(), listing(&self.paths, sort, value.clone()));
        } else {
            self.configured().remove(address);
        }
    }

    /// A configured value with the computed fields of its saved copy, if it lacks its own and there is one.
    pub fn with_saved_computed(&self, address: &Address, sort: Sort, value: &Value) -> Value {
        let value = &resource::without_write_only(&self.paths.schema, sort, value);
        match self.saved.get(address) {
            Some(saved) if !value.is_known() => {
                resource::with_computed(&self.paths.schema, sort, value, Some(&saved.value))
            }
            _ => value.clone(),
        }
    }

    pub fn is_saved(&self, address: &Address) -> bool {
        self.saved.contains_key(address)
    }

    pub fn get(&self, address: &Address) -> Option<Arc<Listing>> {
        self.configured().get(address).or_else(|| self.saved.get(address)).cloned()
    }
}

fn listing(paths: &Paths, sort: Sort, value: Value) -> Arc<Listing> {
    Arc::new(Listing { paths: paths.clone(), sort, value, typed: OnceLock::new() })
}
