//! What every command for resources works with: an engine on the chosen store, and the options that all of them share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use xcl_core::diagnostic::Problem;

use super::environment::Environment;
use super::lifecycle::{Lifecycle, StateOptions};
use super::logs::Logs;
use super::place::{no_state_at, store_at};
use super::progress::{Progress, remarks};
use crate::cli::terminal::warn;
use crate::engine::state::Key;
use crate::engine::state::StateStore;
use crate::{Code, Engine, Error, Loader};

const DEFAULT_STATE: &str = ".xcl/state.db";
const STATE: &str = "XCL_STATE";
pub(super) const STATE_KEY: &str = "XCL_STATE_KEY";
pub(super) const NEW_STATE_KEY: &str = "XCL_STATE_NEW_KEY";

pub(super) struct Run {
    pub engine: Engine,
    pub loader: Loader,
    pub json: bool,
    pub yes: bool,
    pub allow_destroy: bool,
    /// The display of the apply, once that has begun.
    pub progress: Arc<OnceLock<Arc<Progress>>>,
}

/// A loader's own environment confines the configuration, and must not switch encryption off.
pub(in crate::cli) fn variable(loader: &Loader, name: &str) -> Option<OsString> {
    loader.host.environment.get(name).or_else(|| std::env::var_os(name))
}

pub(super) fn key_in(loader: &Loader, name: &str) -> Result<Option<Key>, Error> {
    variable(loader, name).map(|key| key.to_string_lossy().parse()).transpose()
}

/// A directory from which nothing was applied has no state, which is only worth a warning.
fn default_store(command: &Lifecycle) -> Result<Arc<dyn StateStore>, Error> {
    let (file, store) = (Path::new(DEFAULT_STATE), store_at(DEFAULT_STATE.into())?);
    if command.needs_state() && !file.exists() {
        let advice = "nothing was applied from this directory; --state names another place";
        warn(no_state_at(file).warning().note(advice).into_error().diagnostics());
    }
    Ok(store)
}

impl Run {
    /// `store` is the program's own, which serves unless the user names another.
    pub fn new(
        loader: Loader,
        store: Option<Arc<dyn StateStore>>,
        options: StateOptions,
        command: &Lifecycle,
        json: bool,
    ) -> Result<Run, Error> {
        let place =
            options.state.or_else(|| variable(&loader, STATE).filter(|place| !place.is_empty()).map(PathBuf::from));
        let place = match (place, &options.env, &store) {
            (None, Some(_), Some(_)) => {
                let problem =
                    Problem::new(Code::State, "this program has a store of its own, which --env cannot choose");
                return Err(problem.note("name the environment's state with --state or XCL_STATE").into_error());
            }
            (place, environment, _) => place.or(environment.as_ref().map(Environment::state)),
        };
        let if_missing = place.as_deref().filter(|_| command.needs_state()).map(no_state_at);
        let store = match (place, store) {
            (Some(place), _) => store_at(place)?,
            (None, Some(store)) => store,
            (None, None) => default_store(command)?,
        };
        let mut engine = Engine::shared(loader.clone(), store)
            .parallelism(options.parallelism.get())
            .lock_timeout(options.lock_timeout.unwrap_or_default());
        engine.if_state_is_missing =
            if_missing.map(|problem| problem.note("check what --state, XCL_STATE or --env names"));
        if options.no_encryption {
            engine = engine.without_encryption();
        }
        if let Some(key) = key_in(&loader, STATE_KEY)? {
            engine = engine.key(key);
        }
        if let Some(limit) = options.timeout.filter(|limit| !limit.is_zero()) {
            engine = engine.timeout(limit);
        }
        let progress = Arc::default();
        engine.provider_logs = options.verbose.then(|| Logs(remarks(&progress)).into());
        Ok(Run { engine, loader, json, yes: options.yes, allow_destroy: options.allow_destroy, progress })
    }
}
