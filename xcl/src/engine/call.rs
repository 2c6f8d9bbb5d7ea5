//! How the engine calls a provider or a lookup without knowing its types.

use std::any::TypeId;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use xcl_core::diagnostic::Problem;
use xcl_core::run::Lifecycle;
use xcl_core::schema::Sort;

use super::context::Context;
use super::provider::{Decision, Lookup, Presence, Provider, ProviderError};
use super::reporter::Reporter;
use super::retry::{MOST_ATTEMPTS, Retry};
use crate::{Address, Entity, FromValue, ToValue, Value};

/// The error for a task that has panicked or was dropped.
pub(crate) const NO_ANSWER: &str = "the call ended without an answer";

/// How long a call has to end after its timeout has cancelled it.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone)]
#[cfg_attr(not(all(feature = "plugins", unix)), expect(dead_code, reason = "only plugins have run-time types"))]
pub(crate) enum Method {
    Create,
    Read,
    Changed,
    Update {
        old: Value,
    },
    Destroy,
    /// For a run-time type, in place of `Changed`: says what the entity will be. `prior` is the resource as it is, if
    /// it exists, and `is_replaced` says that the engine has decided to replace it.
    Plan {
        prior: Option<Value>,
        is_replaced: bool,
    },
    /// For a run-time type: reads the resource that has this id.
    Import {
        id: Value,
    },
}

pub(crate) struct Call {
    pub method: Method,
    pub sort: Sort,
    pub entity: Value,
    pub cx: Context,
    pub timeout: Option<Duration>,
    pub briefing: Briefing,
}

/// What only the provider of a run-time type is told.
#[derive(Default)]
#[cfg_attr(not(all(feature = "plugins", unix)), expect(dead_code, reason = "only plugins have run-time types"))]
pub(crate) struct Briefing {
    /// What the provider keeps in state beside the resource.
    pub private: Value,
    /// In `Read`: the entity as it is configured, or null.
    pub configured: Value,
    /// In `Create` and `Update`: what the plan has shown.
    pub foreseen: Value,
    pub lifecycle: Lifecycle,
}

/// What only the provider of a run-time type says.
#[derive(Default)]
pub(crate) struct Remarks {
    /// What it keeps in state beside the resource from now on.
    pub private: Value,
    /// After `Plan`: the paths whose change replaces the resource.
    pub replacing: Vec<String>,
    pub place: Place,
    /// Its further errors, and its warnings, each about a field.
    pub problems: Vec<Problem>,
}

/// The entity and the field that a call's error is about, if its provider says. The entity may be the provider's settings.
#[derive(Clone, Default)]
pub(crate) struct Place(pub Option<(Address, String)>);

impl Place {
    pub fn applied_to(&self, problem: Problem) -> Problem {
        match &self.0 {
            Some((address, field)) if field.is_empty() => problem.entity(address),
            Some((address, field)) => problem.entity(address).field(field.clone()),
            None => problem,
        }
    }
}

#[derive(PartialEq)]
pub(crate) enum Answer {
    Done,
    Gone,
    /// With the provider's reason for a replacement.
    Decided(Decision, Option<String>),
}

pub(crate) struct Reply {
    /// The error is a text without secrets.
    pub answer: Result<Answer, String>,
    /// The entity as its Rust type gives it, before the call and after. For a run-time type `after` is all that state
    /// is to hold, and is null if the call has made nothing.
    pub before: Value,
    pub after: Value,
    pub remarks: Remarks,
}

impl Reply {
    /// The reply for a call that was not made, or that nothing is known of.
    pub fn failure(message: impl Into<String>) -> Reply {
        Reply {
            answer: Err(message.into()),
            before: Value::default(),
            after: Value::default(),
            remarks: Remarks::default(),
        }
    }
}

tokio::task_local! {
    /// Set while a provider's code runs, so that the command line can leave its panic to the engine's report, and
    /// take the secrets out of what it logs.
    pub(crate) static IN_PROVIDER: Arc<Reporter>;
}

/// A provider's panic is reported at its entity with secrets taken out, so the hook must not print it as it is.
#[cfg(any(feature = "cli", all(feature = "plugins", unix)))]
pub(crate) fn leave_provider_panics_to_the_engine() {
    static INSTALLED: std::sync::Once = std::sync::Once::new();
    INSTALLED.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if cfg!(panic = "abort") || IN_PROVIDER.try_with(|_| ()).is_err() {
                previous(panic);
            }
        }));
    });
}

pub(crate) trait AnyProvider: Send + Sync {
    fn call(self: Arc<Self>, call: Call) -> Pin<Box<dyn Future<Output = Reply> + Send>>;

    /// A value as the Rust type gives it back, which has the default for each computed field that is null.
    fn round_trip(&self, value: &Value) -> Option<Value>;
}

/// The methods of a provider or of a lookup, as one.
trait Methods: Send + Sync + 'static {
    type Entity: Entity;

    fn run(
        &self,
        method: &Method,
        cx: &Context,
        entity: &mut Self::Entity,
    ) -> impl Future<Output = Result<Answer, ProviderError>> + Send;
}

struct Resources<P>(P);

impl<P: Provider> Methods for Resources<P> {
    type Entity = P::Entity;

    async fn run(&self, method: &Method, cx: &Context, entity: &mut P::Entity) -> Result<Answer, ProviderError> {
        match method {
            Method::Create => self.0.create(cx, entity).await?,
            Method::Read => {
                if self.0.read(cx, entity).await? == Presence::Gone {
                    return Ok(Answer::Gone);
                }
            }
            Method::Changed => return Ok(Answer::Decided(self.0.changed(cx, entity).await?, None)),
            Method::Update { old } => self.0.update(cx, &P::Entity::from_value(old)?, entity).await?,
            Method::Destroy => self.0.destroy(cx, entity).await?,
            Method::Plan { .. } | Method::Import { .. } => return Err("this is a call for a run-time type".into()),
        }
        Ok(Answer::Done)
    }
}

struct Lookups<L>(L);

impl<L: Lookup> Methods for Lookups<L> {
    type Entity = L::Entity;

    async fn run(&self, _: &Method, cx: &Context, entity: &mut L::Entity) -> Result<Answer, ProviderError> {
        self.0.read(cx, entity).await.map(|()| Answer::Done)
    }
}

pub(crate) fn any_provider(provider: impl Provider) -> Arc<dyn AnyProvider> {
    Arc::new(Resources(provider))
}

pub(crate) fn any_lookup(lookup: impl Lookup) -> Arc<dyn AnyProvider> {
    Arc::new(Lookups(lookup))
}

impl<M: Methods> AnyProvider for M {
    fn call(self: Arc<Self>, call: Call) -> Pin<Box<dyn Future<Output = Reply> + Send>> {
        Box::pin(async move {
            let Call { mut method, sort, entity, mut cx, timeout, .. } = call;
            cx.entity_type = Some(TypeId::of::<M::Entity>());
            let paths = cx.paths().clone();
            let given = paths.absolute(sort, &entity);
            if let Method::Update { old } = &mut method {
                *old = paths.absolute(sort, old);
            }
            let mut entity = match M::Entity::from_value(&given) {
                Ok(entity) => entity,
                Err(error) => return Reply::failure(format!("it does not fit its Rust type: {error}")),
            };
            let before = paths.relative(sort, &entity.to_value());
            cx.reporter.see([given, before.clone()]);
            if let Method::Update { old } = &method {
                cx.reporter.see([old.clone()]);
            }
            let attempts = with_retries(&*self, &method, &cx, &mut entity, timeout.is_some());
            let answer = within(timeout, &cx, IN_PROVIDER.scope(cx.reporter.clone(), attempts)).await;
            let after = paths.relative(sort, &entity.to_value());
            cx.reporter.see([after.clone()]);
            let answer = match (answer, cx.reporter.conclude()) {
                (Ok(Answer::Decided(decision, _)), reason) => Ok(Answer::Decided(decision, reason)),
                (answer, _) => answer.map_err(|message| cx.reporter.hide(&message)),
            };
            Reply { answer, before, after, remarks: Remarks::default() }
        })
    }

    fn round_trip(&self, value: &Value) -> Option<Value> {
        Some(M::Entity::from_value(value).ok()?.to_value())
    }
}

/// Cancels a call that takes longer than its timeout, and then drops it if it does not end.
pub(crate) async fn within(
    timeout: Option<Duration>,
    cx: &Context,
    call: impl Future<Output = Result<Answer, String>>,
) -> Result<Answer, String> {
    let Some(timeout) = timeout else { return call.await };
    let mut call = pin!(call);
    if let Ok(answer) = tokio::time::timeout(timeout, call.as_mut()).await {
        return answer;
    }
    cx.cancellation().cancel();
    let late = format!("it timed out after {}", humantime::format_duration(timeout));
    match tokio::time::timeout(GRACE, call).await {
        Ok(answer) => answer.map_err(|message| format!("{late}: {message}")),
        Err(_) => Err(format!("{late}, and was dropped when it had not ended {} s later", GRACE.as_secs())),
    }
}

/// Calls a method for as long as it asks to be called again, and may be. It makes a text of the last error.
async fn with_retries<M: Methods>(
    methods: &M,
    method: &Method,
    cx: &Context,
    entity: &mut M::Entity,
    has_timeout: bool,
) -> Result<Answer, String> {
    let (given, mut attempt) = (entity.clone(), 1);
    loop {
        let error = match guarded(methods.run(method, cx, entity)).await {
            Ok(answer) => return Ok(answer),
            Err(error) => error,
        };
        let message = with_causes(&*error);
        let Some(retry) = error.downcast_ref::<Retry>() else { return Err(message) };
        let left = entity.to_value();
        if matches!(method, Method::Create) && (cx.reporter.has_claimed() || left != given.to_value()) {
            return Err(message);
        }
        if attempt == MOST_ATTEMPTS && !has_timeout {
            return Err(format!("{message} (after {attempt} attempts)"));
        }
        if cx.cancellation().is_cancelled() {
            return Err(message);
        }
        let pause = retry.pause(attempt);
        cx.reporter.see([left].into_iter().filter(|left| *left != given.to_value()));
        cx.progress(format_args!("trying again in {}: {message}", humantime::format_duration(pause)));
        // Even without a pause, a timeout or a cancellation gets its turn.
        tokio::task::yield_now().await;
        cx.cancellation().run_until_cancelled(tokio::time::sleep(pause)).await;
        if cx.cancellation().is_cancelled() {
            return Err(message);
        }
        (*entity, attempt) = (given.clone(), attempt + 1);
    }
}

/// Runs a provider's future, and makes an error of its panic.
async fn guarded(call: impl Future<Output = Result<Answer, ProviderError>>) -> Result<Answer, ProviderError> {
    let mut call = pin!(call);
    poll_fn(|cx| {
        catch_unwind(AssertUnwindSafe(|| call.as_mut().poll(cx))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
            Poll::Ready(Err(format!("the provider panicked: {}", message.unwrap_or("no message")).into()))
        })
    })
    .await
}

fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    // A report of our own, such as that of `resolve`, becomes part of another.
    let mut text = match error.downcast_ref::<crate::Error>().map(crate::Error::diagnostics) {
        Some([only]) => only.message().to_owned(),
        _ => error.to_string(),
    };
    for cause in std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
