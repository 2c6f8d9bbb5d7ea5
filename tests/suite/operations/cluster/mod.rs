//! A database server in memory, with providers that log their calls and fail when they are told to.

mod providers;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use xcl::state::MemoryStore;
use xcl::{CancellationToken, Config, Engine, Error, Plan, PlanOptions, Registry, StateStore};

use crate::support::loader_for;
pub use providers::Database;
use providers::{Grants, Monitors, Server};

/// What goes wrong in the next call of one kind for one address.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    /// It fails before it has done anything.
    Refuse,
    Panic,
    /// It never ends, and has done nothing.
    Hang,
    /// It ends when it is cancelled, with an error.
    Yield,
    /// It does its work, and then never ends. A create has not called `claim`.
    HangAfterwards,
    /// A create does its work, claims it with its id, and then never ends.
    HangAfterClaim,
    /// The store is cut off, and then the call does its work. A create calls `claim`.
    Cut,
    /// The same, but a create has saved its claim before the cut.
    CutAfterClaim,
    /// It does its work and fails. A create has called `claim`.
    FailAfterwards,
    /// A create does its work, sets its computed field and fails.
    FailWithId,
}

#[derive(Default)]
pub struct Facts {
    pub password: String,
    /// The owner of each database.
    pub owners: BTreeMap<String, String>,
    pub tenants: Vec<String>,
    /// By call, such as `create database.a`.
    pub faults: BTreeMap<String, Fault>,
    /// Makes every further commit of the running apply fail.
    pub cut: Option<Arc<dyn Fn() + Send + Sync>>,
    /// The id that each destroyed database was given with.
    pub destroyed_ids: Vec<Option<String>>,
    calls: Vec<String>,
    made: u32,
    /// Cancelled when a call hangs.
    hanging: CancellationToken,
}

#[derive(Clone, Default)]
pub struct Cluster {
    facts: Arc<Mutex<Facts>>,
    pub store: MemoryStore,
}

pub const GUARD: &str = "lifecycle { prevent_destroy = true }";
pub const GRANT: &str = "grant \"g\" { database = database.a }\n";
pub const NOTHING: [&str; 0] = [];

pub fn database(name: &str, body: &str) -> String {
    format!("database \"{name}\" {{\n  server = server.main\n  {body}\n}}\n")
}

pub fn moved(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to = {to}\n}}\n")
}

/// Each planned action, as `Update database.a`.
pub fn actions_of(plan: &Plan) -> Vec<String> {
    plan.resources().iter().map(|resource| format!("{:?} {}", resource.action(), resource.address())).collect()
}

impl Cluster {
    pub fn facts(&self) -> MutexGuard<'_, Facts> {
        self.facts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn fault(&self, call: &str, fault: Fault) {
        self.facts().faults.insert(call.to_owned(), fault);
    }

    pub fn make_by_hand(&self, name: &str, owner: &str) {
        self.facts().owners.insert(name.to_owned(), owner.to_owned());
    }

    pub fn has(&self, name: &str) -> bool {
        self.facts().owners.contains_key(name)
    }

    /// Every call since this or `calls` was last asked.
    pub fn calls_and_reads(&self) -> Vec<String> {
        std::mem::take(&mut self.facts().calls)
    }

    pub fn calls(&self) -> Vec<String> {
        self.calls_and_reads().into_iter().filter(|call| !call.starts_with("read")).collect()
    }

    pub fn registry(&self) -> Registry {
        let mut registry = Registry::new();
        registry.register::<Server>("server").unwrap();
        registry.provide("database", self.clone()).unwrap();
        registry.provide("grant", Grants(self.clone())).unwrap();
        registry.provide("monitor", Monitors(self.clone())).unwrap();
        registry.lookup("roster", self.clone()).unwrap();
        registry
    }

    /// The text with the server's block, which has the password of the moment.
    pub fn with_server(&self, text: &str) -> String {
        format!("server \"main\" {{ password = \"{}\" }}\n{text}", self.facts().password)
    }

    pub fn engine(&self, text: &str) -> Engine {
        // A run that was dropped frees the lock a moment later.
        self.engine_in(self.store.clone(), text).lock_timeout(Duration::from_secs(60))
    }

    /// The module `m` has a server and a database that is called `inner`.
    pub fn engine_in(&self, store: impl StateStore, text: &str) -> Engine {
        let module = self.with_server(&database("d", "called = \"inner\""));
        let loader = loader_for(self.registry(), &[("main.xcl", &self.with_server(text)), ("m/main.xcl", &module)]);
        Engine::new(loader, store).parallelism(1).without_encryption()
    }

    pub async fn plan(&self, text: &str) -> Result<Plan, Error> {
        self.engine(text).plan(".").await
    }

    pub async fn actions(&self, text: &str) -> Vec<String> {
        actions_of(&self.plan(text).await.unwrap())
    }

    pub async fn apply(&self, text: &str) -> Result<Config, Error> {
        self.apply_with(text, PlanOptions::new()).await
    }

    /// Forgets the calls so far, and applies.
    pub async fn apply_with(&self, text: &str, options: PlanOptions) -> Result<Config, Error> {
        self.calls();
        let engine = self.engine(text);
        engine.apply(engine.plan_with(".", options).await?).await
    }

    /// Drops a run as soon as a call hangs. Like a process that is killed, it saves nothing more. `None` if it was.
    pub async fn until_it_hangs<T>(&self, run: impl Future<Output = T>) -> Option<T> {
        let hanging = CancellationToken::new();
        self.facts().hanging = hanging.clone();
        hanging.run_until_cancelled(run).await
    }

    pub async fn kill(&self, text: &str, call: &str, fault: Fault) {
        self.fault(call, fault);
        assert!(self.until_it_hangs(self.apply(text)).await.is_none());
    }
}
