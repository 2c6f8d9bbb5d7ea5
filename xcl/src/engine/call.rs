//! How the engine calls a provider or a lookup without knowing its types.

use std::any::TypeId;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use xcl_core::schema::Sort;

use super::context::Context;
use super::provider::{Decision, Lookup, Presence, Provider, ProviderError};
use super::reporter::Reporter;
use super::retry::{MOST_ATTEMPTS, Retry};
use crate::{Entity, FromValue, ToValue, Value};

/// How long a call has to end after its timeout has cancelled it.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) enum Method {
    Create,
    Read,
    Changed,
    Update { old: Value },
    Destroy,
}

pub(crate) struct Call {
    pub method: Method,
    pub sort: Sort,
    pub entity: Value,
    pub cx: Context,
    pub timeout: Option<Duration>,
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
    /// The entity as its Rust type gives it, before the call and after.
    pub before: Value,
    pub after: Value,
}

impl Reply {
    /// The reply for a call that was not made, or that nothing is known of.
    pub fn failure(message: impl Into<String>) -> Reply {
        Reply { answer: Err(message.into()), before: Value::default(), after: Value::default() }
    }
}

tokio::task_local! {
    /// Set while a provider's code runs, so that the command line can leave its panic to the engine's report, and
    /// take the secrets out of what it logs.
    pub(crate) static IN_PROVIDER: Arc<Reporter>;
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
            let Call { mut method, sort, entity, mut cx, timeout } = call;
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
            Reply { answer, before, after }
        })
    }

    fn round_trip(&self, value: &Value) -> Option<Value> {
        Some(M::Entity::from_value(value).ok()?.to_value())
    }
}

/// Cancels a call that takes longer than its timeout, and then drops it if it does not end.
async fn within(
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
