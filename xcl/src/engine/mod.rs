//! Plan, apply and destroy along the graph.

mod apply;
pub(crate) mod call;
mod context;
mod decide;
#[cfg(all(feature = "plugins", unix))]
pub(crate) mod direct;
mod directory;
mod edits;
mod encryption;
mod event;
mod groups;
mod maintenance;
mod news;
mod origin;
mod outputs;
mod paths;
mod plan;
mod policy;
mod provider;
pub(crate) mod redact;
mod reporter;
mod results;
mod retry;
mod rules;
mod saved;
mod schedule;
pub mod state;
pub mod testing;
mod traversal;
mod walk;

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use xcl_core::diagnostic::Problem;
use xcl_core::schema::Sort;

use crate::{CancellationToken, Code, Config, Error, Loader, Registry, StateStore};
pub(crate) use call::{AnyProvider, any_lookup, any_provider};
#[cfg(feature = "cli")]
pub(crate) use call::{IN_PROVIDER, leave_provider_panics_to_the_engine};
pub use context::Context;
pub(crate) use decide::Intent;
#[cfg(feature = "cli")]
pub(crate) use decide::foreign;
pub use event::{Event, Operation, Stage};
pub use plan::{Action, OutputChange, Plan, PlanOptions, PlannedResource, Summary};
pub use provider::{Decision, Lookup, Presence, Provider, ProviderError};
pub use retry::Retry;
pub(crate) use saved::outgrown;
use state::Key;
use state::session::Session;
use state::store::Access;
use state::wait::Wait;

/// How often a run that waits for the lock asks for it.
const LOCK_POLL: Duration = Duration::from_millis(200);

type Listener = dyn Fn(&Event) + Send + Sync;

/// Turns a configuration's entities into real resources through their [`Provider`]s, and remembers them in a
/// [`StateStore`].
///
/// Its methods run on tokio. Each that plans or writes holds the store's lock while it runs, and fails if another run
/// has it.
#[derive(Clone)]
#[must_use]
pub struct Engine {
    loader: Loader,
    store: Arc<dyn StateStore>,
    key: Option<Key>,
    /// Without a key, secrets are stored in the clear.
    is_unencrypted: bool,
    /// The error for a store that holds no state, if that is an error.
    pub(crate) if_state_is_missing: Option<Problem>,
    pub(crate) store_wait: Wait,
    parallelism: usize,
    timeout: Option<Duration>,
    lock_timeout: Duration,
    cancellation: CancellationToken,
    listeners: Vec<Arc<Listener>>,
    /// Takes what providers log, in place of the program's subscriber.
    pub(crate) provider_logs: Option<tracing::Dispatch>,
}

fn cancelled() -> Problem {
    Problem::new(Code::Cancelled, "the run was cancelled")
        .note("the calls that were running have ended, and what they did is saved")
}

impl Registry {
    fn provider(&self, sort: Sort) -> Option<&Arc<dyn AnyProvider>> {
        if let Sort::Entity(kind) = sort { self.providers.get(&(kind as usize)) } else { None }
    }
}

impl Engine {
    /// An engine for the loader's providers, with state in `store`.
    pub fn new(loader: Loader, store: impl StateStore) -> Self {
        Engine::shared(loader, Arc::new(store))
    }

    pub(crate) fn shared(loader: Loader, store: Arc<dyn StateStore>) -> Self {
        Engine {
            loader,
            store,
            key: None,
            is_unencrypted: false,
            if_state_is_missing: None,
            store_wait: Wait::default(),
            parallelism: 10,
            timeout: None,
            lock_timeout: Duration::ZERO,
            cancellation: CancellationToken::new(),
            listeners: Vec::new(),
            provider_logs: None,
        }
    }

    /// Encrypts sensitive values in state with this key. Without one, a plan that would store a secret is an error,
    /// unless the store is in memory.
    pub fn key(mut self, key: Key) -> Self {
        self.key = Some(key);
        self
    }

    /// Lets secrets be stored in the clear if there is no [key](Self::key).
    pub fn without_encryption(mut self) -> Self {
        self.is_unencrypted = true;
        self
    }

    /// How many provider calls run at once: 10 by default, and at least 1.
    pub fn parallelism(mut self, calls: usize) -> Self {
        self.parallelism = calls.max(1);
        self
    }

    /// Cancels the token of a provider call that takes longer than this. If the call has not ended 5 s later, it is
    /// dropped and has failed. By default there is no limit. The runtime needs its timer.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = Some(limit);
        self
    }

    /// Waits this long for a lock that another run holds; by default not at all. The runtime needs its timer.
    pub fn lock_timeout(mut self, limit: Duration) -> Self {
        self.lock_timeout = limit;
        self
    }

    /// Once this token is cancelled, a run starts nothing new, lets running calls finish, saves, and fails.
    pub fn cancellation(mut self, token: CancellationToken) -> Self {
        self.cancellation = token;
        self
    }

    /// Calls `listener` with each [`Event`], in order. It should return quickly. Events also go to `tracing`.
    pub fn on_event(mut self, listener: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.listeners.push(Arc::new(listener));
        self
    }

    /// Decides what applying the configuration at a path would do. It reads each saved resource, and changes nothing.
    pub async fn plan(&self, path: impl AsRef<Path>) -> Result<Plan, Error> {
        self.plan_with(path, PlanOptions::new()).await
    }

    /// Like [`plan`](Self::plan), for some resources only, with replacements that are asked for, or without reading.
    pub async fn plan_with(&self, path: impl AsRef<Path>, options: PlanOptions) -> Result<Plan, Error> {
        self.plan_for(self.intend_apply(path.as_ref(), options)?).await
    }

    /// The plan that [`Plan::save`] wrote, ready to be applied.
    ///
    /// The text holds no values to apply, so the configuration at `path` is planned again. It is an error unless that
    /// gives exactly the same plan, against the same state.
    pub async fn restore_plan(&self, path: impl AsRef<Path>, saved: &str) -> Result<Plan, Error> {
        self.plan_for(self.intend_saved(path.as_ref(), saved)?).await
    }

    /// The plan that deletes every saved resource. It is made from state alone.
    pub async fn plan_destroy(&self) -> Result<Plan, Error> {
        self.plan_destroy_with(None, PlanOptions::new()).await
    }

    /// Like [`plan_destroy`](Self::plan_destroy), for the targets and what depends on them if `options` has any.
    /// With a path, [`Context::resolve`] gives entities as they are configured there.
    pub async fn plan_destroy_with(&self, path: Option<&Path>, options: PlanOptions) -> Result<Plan, Error> {
        self.plan_for(self.intend_destroy(path, options)?).await
    }

    /// Carries out a plan, and gives the configuration with its computed fields filled in. After a plan with targets,
    /// that is what state holds.
    ///
    /// A plan that was made against older state is refused, and so is one that
    /// [is for another project](Plan::is_for_another_project). A provider's error or panic stops only what depends on that
    /// resource; all else is done and saved, and the error then has every failure.
    pub async fn apply(&self, plan: Plan) -> Result<Config, Error> {
        self.check_allowed(&plan).map_err(Problem::into_error)?;
        let mut session = self.open(plan.access()).await?;
        let applied = self.carry_out(&plan, &session).await;
        session.close().await;
        match applied {
            Ok(_) if self.cancellation.is_cancelled() => Err(cancelled().into_error()),
            applied => applied,
        }
    }

    /// Destroys every saved resource, dependents first. It needs no configuration.
    ///
    /// Its warnings, such as that for a resource that is forgotten and not destroyed, go to standard error. To handle
    /// them yourself, [`apply`](Self::apply) the plan of [`plan_destroy`](Self::plan_destroy), and read
    /// [`Config::warnings`].
    pub async fn destroy(&self) -> Result<(), Error> {
        let config = self.apply(self.plan_destroy().await?).await?;
        let _ = std::io::stderr().write_all(xcl_core::diagnostic::render(config.warnings(), false).as_bytes());
        Ok(())
    }

    pub(crate) async fn plan_for(&self, intent: Intent) -> Result<Plan, Error> {
        let mut session = self.open(Access::Lock).await?;
        let plan = self.decide(intent, &session).await;
        session.close().await;
        plan
    }

    pub(crate) async fn open(&self, access: Access) -> Result<Session, Error> {
        let (start, _waiting) = (Instant::now(), self.store_wait.begin());
        loop {
            let error = match Session::open(self.store.clone(), access, self.store_wait.clone()).await {
                Ok(mut session) => {
                    session.key = self.key.clone();
                    session.if_missing = self.if_state_is_missing.clone();
                    return Ok(session);
                }
                Err(problem) => problem.into_error(),
            };
            let is_locked = error.diagnostics().iter().any(|problem| problem.code() == Code::Locked);
            let left = self.lock_timeout.saturating_sub(start.elapsed());
            if !is_locked || left.is_zero() || self.cancellation.is_cancelled() {
                return Err(error);
            }
            tokio::time::sleep(left.min(LOCK_POLL)).await;
        }
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine")
            .field("loader", &self.loader)
            .field("store", &self.store)
            .field("parallelism", &self.parallelism)
            .finish_non_exhaustive()
    }
}
