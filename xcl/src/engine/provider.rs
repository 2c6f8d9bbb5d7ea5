//! What a provider implements, and how the engine calls it without knowing its types.

use std::fmt;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use super::groups::Changing;
use crate::{Action, Address, CancellationToken, Change, Entity, FromValue, ToValue, Value};

/// A provider's error. It is reported at the entity's block, without any secret of the entity that it quotes whole.
pub type ProviderError = Box<dyn std::error::Error + Send + Sync>;

/// Whether a saved resource still exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence {
    /// It does.
    Found,
    /// It does not: it is created again if it is still configured, and else forgotten.
    Gone,
}

/// What a provider wants done about a resource that exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// Nothing.
    NoChange,
    /// Update it in place.
    Update,
    /// Destroy it and create it again.
    Replace,
}

/// Makes the entities of one type real. Register it with [`Registry::provide`](crate::Registry::provide).
///
/// Write the methods as `async fn`. Calls for different entities run at the same time, on tokio. Of what a provider
/// writes into an entity, `create` and `update` keep the computed fields, and `read` keeps all.
pub trait Provider: Send + Sync + 'static {
    /// The type that it looks after.
    type Entity: Entity;

    /// Makes the resource, and sets its computed fields. Those that are set are saved even if it then fails.
    fn create(&self, cx: &Context, entity: &mut Self::Entity)
    -> impl Future<Output = Result<(), ProviderError>> + Send;

    /// Changes the resource in place. `new` has the saved computed fields; only `volatile` ones should change.
    fn update(
        &self,
        cx: &Context,
        old: &Self::Entity,
        new: &mut Self::Entity,
    ) -> impl Future<Output = Result<(), ProviderError>> + Send;

    /// Removes the resource. It should succeed if that is already gone, or was never wholly created.
    fn destroy(&self, cx: &Context, entity: &Self::Entity) -> impl Future<Output = Result<(), ProviderError>> + Send;

    /// Brings a saved copy up to date with the real resource, and changes nothing else. By default the copy is trusted.
    fn read(
        &self,
        cx: &Context,
        entity: &mut Self::Entity,
    ) -> impl Future<Output = Result<Presence, ProviderError>> + Send {
        let _ = (cx, entity);
        async { Ok(Presence::Found) }
    }

    /// Decides what [`Context::changes`] call for, unless a `replace` field has decided it. By default any change is an
    /// update. It is given the saved entity, since the new one may hold values that are not known yet.
    fn changed(
        &self,
        cx: &Context,
        saved: &Self::Entity,
    ) -> impl Future<Output = Result<Decision, ProviderError>> + Send {
        let _ = saved;
        async { Ok(if cx.changes().is_empty() { Decision::NoChange } else { Decision::Update }) }
    }
}

/// What a provider is told about one call.
pub struct Context {
    pub(super) address: Address,
    changes: Vec<Change>,
    dependencies: Vec<String>,
    changing: Changing,
    /// Found only when it is asked for, since it may be long.
    changed_dependencies: OnceLock<Vec<(Address, Action)>>,
    cancellation: CancellationToken,
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("address", &self.address)
            .field("changes", &self.changes)
            .finish_non_exhaustive()
    }
}

impl Context {
    pub(super) fn new(address: Address, cancellation: CancellationToken) -> Context {
        let (changes, dependencies, changing, changed_dependencies) = Default::default();
        Context { address, changes, dependencies, changing, changed_dependencies, cancellation }
    }

    /// The context of a call that is told what changes.
    pub(super) fn with(self, changes: Vec<Change>, dependencies: &[String], changing: &Changing) -> Context {
        Context { changes, dependencies: dependencies.to_vec(), changing: changing.clone(), ..self }
    }

    /// The entity's address.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// How the configuration differs from the resource, in `changed` and `update`.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The resources that this one depends on directly and that are being updated or replaced, with which it is.
    /// One that is gone and is created again counts as replaced.
    pub fn changed_dependencies(&self) -> impl ExactSizeIterator<Item = (&Address, Action)> {
        let changed = self.changed_dependencies.get_or_init(|| self.changing.among(&self.dependencies));
        changed.iter().map(|(address, action)| (address, *action))
    }

    /// Cancelled when the run is. The engine waits for the call either way, so a long one may watch this and end early.
    pub fn cancellation(&self) -> &CancellationToken {
        &self.cancellation
    }
}

/// A provider's method, with its entity as a value.
pub(crate) enum Call {
    Create(Value),
    Read(Value),
    Changed(Value),
    Update { old: Value, new: Value },
    Destroy(Value),
}

pub(crate) enum Answer {
    Done,
    Gone,
    Decided(Decision),
}

pub(crate) struct Reply {
    /// The error's text, without the entity's secrets.
    pub answer: Result<Answer, String>,
    /// The entity as its Rust type gives it, before a `read` and after any call.
    pub before: Value,
    pub after: Value,
}

tokio::task_local! {
    /// Set while a provider's code runs, so that the command line can leave its panic to the engine's report.
    pub(crate) static IN_PROVIDER: ();
}

pub(crate) trait AnyProvider: Send + Sync {
    fn call(self: Arc<Self>, cx: Context, call: Call) -> Pin<Box<dyn Future<Output = Reply> + Send>>;
}

/// Runs a provider's future, and makes an error of its panic.
async fn guarded(call: impl Future<Output = Result<Answer, ProviderError>>) -> Result<Answer, String> {
    let mut call = pin!(IN_PROVIDER.scope((), call));
    let polled = poll_fn(|cx| {
        catch_unwind(AssertUnwindSafe(|| call.as_mut().poll(cx)))
            .map_or_else(|panic| Poll::Ready(Err(panic)), |poll| poll.map(Ok))
    });
    match polled.await {
        Ok(result) => result.map_err(|error| {
            let causes = std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string);
            causes.fold(
                error.to_string(),
                |text, cause| if text.contains(&cause) { text } else { format!("{text}: {cause}") },
            )
        }),
        Err(panic) => {
            let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
            Err(format!("the provider panicked: {}", message.unwrap_or("no message")))
        }
    }
}

impl<P: Provider> AnyProvider for P {
    fn call(self: Arc<Self>, cx: Context, call: Call) -> Pin<Box<dyn Future<Output = Reply> + Send>> {
        Box::pin(async move {
            let (Call::Create(value)
            | Call::Read(value)
            | Call::Changed(value)
            | Call::Update { new: value, .. }
            | Call::Destroy(value)) = &call;
            let mut entity = match P::Entity::from_value(value) {
                Ok(entity) => entity,
                Err(error) => {
                    return Reply {
                        answer: Err(format!("it does not fit its Rust type: {error}")),
                        before: value.clone(),
                        after: value.clone(),
                    };
                }
            };
            let before = match &call {
                Call::Read(_) => entity.to_value(),
                Call::Update { old, .. } => old.clone(),
                _ => value.clone(),
            };
            let answer = guarded(async {
                Ok(match &call {
                    Call::Create(_) => self.create(&cx, &mut entity).await.map(|()| Answer::Done)?,
                    Call::Read(_) if self.read(&cx, &mut entity).await? == Presence::Gone => Answer::Gone,
                    Call::Read(_) => Answer::Done,
                    Call::Changed(_) => Answer::Decided(self.changed(&cx, &entity).await?),
                    Call::Update { old, .. } => {
                        self.update(&cx, &P::Entity::from_value(old)?, &mut entity).await.map(|()| Answer::Done)?
                    }
                    Call::Destroy(_) => self.destroy(&cx, &entity).await.map(|()| Answer::Done)?,
                })
            });
            let (answer, after) = (answer.await, entity.to_value());
            let seen = [value, &before, &after].into_iter().chain(cx.changes.iter().map(Change::new_value));
            Reply { answer: answer.map_err(|message| xcl_core::scrub(&message, seen)), before, after }
        })
    }
}
