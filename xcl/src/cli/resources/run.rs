//! What every command for resources works with: an engine on the chosen store, and the options that all of them share.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::lifecycle::{Lifecycle, StateOptions};
use super::place::store_at;
use crate::engine::state::Key;
use crate::engine::state::store::Store;
use crate::{Engine, Error, Loader};

const STATE: &str = "XCL_STATE";
pub(super) const STATE_KEY: &str = "XCL_STATE_KEY";
pub(super) const NEW_STATE_KEY: &str = "XCL_STATE_NEW_KEY";

pub(super) struct Run {
    pub engine: Engine,
    pub loader: Loader,
    pub json: bool,
    pub yes: bool,
}

/// A loader's own environment confines the configuration, and must not switch encryption off.
fn variable(loader: &Loader, name: &str) -> Option<OsString> {
    loader.host.environment.get(name).or_else(|| std::env::var_os(name))
}

pub(super) fn key_in(loader: &Loader, name: &str) -> Result<Option<Key>, Error> {
    variable(loader, name).map(|key| key.to_string_lossy().parse()).transpose()
}

impl Run {
    /// `store` is the program's own, which serves unless the user names another.
    pub fn new(
        loader: Loader,
        store: Option<Arc<dyn Store>>,
        options: StateOptions,
        command: &Lifecycle,
        json: bool,
    ) -> Result<Run, Error> {
        let place =
            options.state.or_else(|| variable(&loader, STATE).filter(|place| !place.is_empty()).map(PathBuf::from));
        let store = match (place, store) {
            (None, Some(store)) => store,
            (place, _) => store_at(place.unwrap_or_else(|| ".xcl/state.db".into()), command.needs_state())?,
        };
        let mut engine = Engine::shared(loader.clone(), store)
            .parallelism(options.parallelism.get())
            .lock_timeout(options.lock_timeout.unwrap_or_default());
        if let Some(key) = key_in(&loader, STATE_KEY)? {
            engine = engine.key(key);
        }
        if let Some(limit) = options.timeout.filter(|limit| !limit.is_zero()) {
            engine = engine.timeout(limit);
        }
        Ok(Run { engine, loader, json, yes: options.yes })
    }
}
