//! Using a plugin: its types in a registry, and its processes during a run.

mod cache;
mod connection;
mod consistency;
mod discover;
mod exchange;
mod functions;
mod log;
mod process;
mod proposal;
mod provider;
mod reading;
mod register;
mod run;
mod saved;
mod secrets;
mod writing;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak, mpsc};

use tokio::runtime::{Builder, Runtime};
use xcl_core::run_time::Shape;
use xcl_core::schema::Sort;

use super::protocol::messages::ServerCapabilities;
use crate::engine::call::NO_ANSWER;
use run::Run;

/// A plugin's program.
#[derive(Clone)]
struct Program {
    /// Such as `random`.
    name: String,
    path: PathBuf,
}

/// A registered plugin.
pub(crate) struct Plugin {
    program: Program,
    capabilities: ServerCapabilities,
    settings: Shape,
    types: HashMap<Sort, Type>,
    run: Mutex<Weak<Run>>,
}

/// One of a plugin's resources or lookups.
struct Type {
    /// As the plugin knows it.
    name: String,
    shape: Shape,
    version: i64,
    is_lookup: bool,
}

impl Plugin {
    /// The run that is going on, or a new one. The plugin's processes end when the last holder of it lets go.
    pub(crate) fn run(&self) -> Arc<Run> {
        let mut current = lock(&self.run);
        let run = current.upgrade().unwrap_or_default();
        *current = Arc::downgrade(&run);
        run
    }
}

/// No code here panics with a lock in hand and its contents half written.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where all calls of plugins run. It is not the program's own, since registering a plugin and calling a function must
/// block, and may do so inside that.
fn runtime() -> Result<&'static Runtime, String> {
    static RUNTIME: LazyLock<std::io::Result<Runtime>> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).thread_name("xcl-plugins").enable_all().build());
    RUNTIME.as_ref().map_err(|error| format!("cannot start tokio: {error}"))
}

/// Waits on this thread for some work with a plugin.
fn block_on<T: Send + 'static>(work: impl Future<Output = Result<T, String>> + Send + 'static) -> Result<T, String> {
    let (sender, result) = mpsc::channel();
    runtime()?.spawn(async move { sender.send(work.await) });
    result.recv().unwrap_or_else(|_| Err(NO_ANSWER.to_owned()))
}
