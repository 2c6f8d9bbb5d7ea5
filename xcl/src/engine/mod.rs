//! Plan, apply and destroy along the graph.

mod apply;
mod decide;
mod event;
mod groups;
mod plan;
mod provider;
mod saved;
pub mod state;
mod walk;

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use xcl_core::diagnostic::Problem;
use xcl_core::program::Program;
use xcl_core::run::{Evaluation, Purpose};

use crate::engine::state::session::Session;
use crate::engine::state::store::Store;
use crate::engine::state::{Key, SavedResource};
use crate::{Address, CancellationToken, Code, Config, Error, Loader, StateStore};
pub use event::{Event, Operation, Stage};
pub use plan::{Action, Plan, PlannedResource, Summary};
pub(crate) use provider::AnyProvider;
#[cfg(feature = "cli")]
pub(crate) use provider::IN_PROVIDER;
pub use provider::{Context, Decision, Presence, Provider, ProviderError};
pub(crate) use saved::outgrown;

type Listener = dyn Fn(&Event) + Send + Sync;

/// Turns a configuration's entities into real resources through their [`Provider`]s, and remembers them in a
/// [`StateStore`].
///
/// Its methods run on tokio. Each holds the store's lock while it runs, and fails at once if another run has it.
#[derive(Clone)]
#[must_use]
pub struct Engine {
    loader: Loader,
    store: Arc<dyn Store>,
    key: Option<Key>,
    parallelism: usize,
    cancellation: CancellationToken,
    listeners: Vec<Arc<Listener>>,
}

fn cancelled() -> Problem {
    Problem::new(Code::Cancelled, "the run was cancelled")
        .note("the calls that were running have ended, and what they did is saved")
}

/// The node of each address in a program.
fn nodes(program: Option<&Program>) -> HashMap<Address, usize> {
    let all = program.into_iter().flat_map(|program| program.order().iter().map(move |node| (program, *node)));
    all.filter(|(program, node)| program.sort(*node).is_some())
        .map(|(program, node)| (program.address(node), node))
        .collect()
}

impl Engine {
    /// An engine for the loader's providers, with state in `store`.
    pub fn new(loader: Loader, store: impl StateStore) -> Self {
        Engine::shared(loader, Arc::new(store))
    }

    pub(crate) fn shared(loader: Loader, store: Arc<dyn Store>) -> Self {
        Engine {
            loader,
            store,
            key: None,
            parallelism: 10,
            cancellation: CancellationToken::new(),
            listeners: Vec::new(),
        }
    }

    /// Encrypts sensitive values in state with this key. Without one, storing a secret gives a warning.
    pub fn key(mut self, key: Key) -> Self {
        self.key = Some(key);
        self
    }

    /// How many provider calls run at once: 10 by default, and at least 1.
    pub fn parallelism(mut self, calls: usize) -> Self {
        self.parallelism = calls.max(1);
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
        let program = self.rehearse(path.as_ref())?;
        let mut session = self.open(false).await?;
        let plan = self.decide(program, &mut session).await;
        session.close().await;
        plan
    }

    /// The plan that deletes every saved resource. It is made from state alone.
    pub async fn plan_destroy(&self) -> Result<Plan, Error> {
        self.with_state(|session| self.decide_destroy(session)).await
    }

    /// Carries out a plan, and gives the configuration with its computed fields filled in.
    ///
    /// A plan that was made against older state is refused. A provider's error or panic stops only what depends on that
    /// resource; all else is done and saved, and the error then has every failure.
    pub async fn apply(&self, plan: Plan) -> Result<Config, Error> {
        let mut session = self.open(plan.program.is_some()).await?;
        let config = self.carry_out(&plan, &mut session).await;
        session.close().await;
        config
    }

    /// Destroys every saved resource, dependents first. It needs no configuration.
    pub async fn destroy(&self) -> Result<(), Error> {
        self.apply(self.plan_destroy().await?).await.map(drop)
    }

    /// The entities and outputs of the last apply, from state.
    pub async fn config(&self) -> Result<Config, Error> {
        self.with_state(|session| saved::config(&self.loader.registry, session)).await
    }

    /// The resources in state, also those whose type is no longer registered.
    pub async fn resources(&self) -> Result<Vec<SavedResource>, Error> {
        let saved = |record: &crate::engine::state::record::Record| {
            Some(SavedResource { address: record.address.clone(), status: record.status? })
        };
        self.with_state(|session| Ok(session.records().into_iter().filter_map(saved).collect())).await
    }

    /// Removes a resource, or all that a module holds, from state without destroying it.
    pub async fn forget(&self, address: &str) -> Result<(), Error> {
        self.edit_state(|session| saved::forget(session, address)).await
    }

    /// Gives a resource, or a module with all that it holds, another address in state.
    pub async fn rename(&self, from: &str, to: &str) -> Result<(), Error> {
        self.edit_state(|session| saved::rename(&self.loader.registry.schema, session, from, to)).await
    }

    /// Reads a configuration, and finds every mistake that needs neither state nor a provider.
    pub(crate) fn rehearse(&self, path: &Path) -> Result<Arc<Program>, Error> {
        let program = self.loader.program(path);
        Evaluation::complete(program.clone(), Purpose::Rehearse).conclude().map(|_| program)
    }

    pub(crate) async fn open(&self, create: bool) -> Result<Session, Error> {
        Session::open(self.store.clone(), self.key.clone(), create).await.map_err(Problem::into_error)
    }

    async fn with_state<T>(&self, read: impl FnOnce(&Session) -> Result<T, Error>) -> Result<T, Error> {
        let session = self.open(false).await?;
        let result = read(&session);
        session.close().await;
        result
    }

    async fn edit_state(&self, edit: impl FnOnce(&mut Session) -> Result<(), Problem>) -> Result<(), Error> {
        let mut session = self.open(false).await?;
        let result = match edit(&mut session) {
            Ok(()) => session.commit().await,
            refused => refused,
        };
        session.close().await;
        result.map_err(Problem::into_error)
    }

    fn context(&self, address: &Address) -> Context {
        Context::new(address.clone(), self.cancellation.child_token())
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
