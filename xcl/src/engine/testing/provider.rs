//! Runs a provider through its promises.

use std::future::poll_fn;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use xcl_core::diagnostic::{self, Problem};
use xcl_core::resource;
use xcl_core::schema::Sort;

use crate::engine::call::{Answer, Method, Reply};
use crate::engine::saved::computed_fields_differ;
use crate::state::MemoryStore;
use crate::{Action, Address, Code, Engine, Error, Loader, Plan, PlanOptions, PlannedResource, Value};

/// A call that keeps its thread for longer than this blocks it.
const LONGEST_POLL: Duration = Duration::from_secs(1);

/// Runs a provider through the promises of docs/providers.md, on a sample entity.
///
/// It makes the sample and what that depends on for real, with state in memory, and destroys them again. Nothing of
/// them may exist before.
///
/// ```no_run
/// # async fn test(loader: xcl::Loader) -> Result<(), xcl::Error> {
/// xcl::testing::ProviderCheck::new(loader, "tests/sample", "bucket.logs")
///     .change("bucket.logs.versioning", true)
///     .run()
///     .await
/// # }
/// ```
#[derive(Debug)]
#[must_use]
pub struct ProviderCheck {
    loader: Loader,
    path: PathBuf,
    address: String,
    changes: Vec<(String, Value)>,
}

impl ProviderCheck {
    /// A check of the resource at `address` in the configuration at `path`.
    pub fn new(loader: Loader, path: impl Into<PathBuf>, address: impl Into<String>) -> Self {
        ProviderCheck { loader, path: path.into(), address: address.into(), changes: Vec::new() }
    }

    /// Also applies a change, given as to [`Loader::set`], and checks that a plan then finds nothing left to do.
    pub fn change(mut self, path: impl Into<String>, value: impl Into<Value>) -> Self {
        self.changes.push((path.into(), value.into()));
        self
    }

    /// The error has a diagnostic for each broken promise, and for whatever kept the check from going on.
    pub async fn run(self) -> Result<(), Error> {
        let address = self.loader.registry.address(&self.address)?;
        let engine = Engine::new(self.loader.clone(), MemoryStore::new());
        let mut trial = Trial { engine, path: self.path, address, broken: Vec::new() };
        let result = trial.run(self.changes).await;
        let cleared = trial.engine.destroy().await;
        if trial.broken.is_empty() {
            return result.and(cleared);
        }
        let others = [result, cleared].into_iter().filter_map(Result::err);
        let others = others.flat_map(|error| error.diagnostics().to_vec());
        trial.broken.extend(others.map(|other| Problem::new(other.code(), other.message())));
        Err(diagnostic::failure(trial.broken))
    }
}

struct Trial {
    engine: Engine,
    path: PathBuf,
    address: Address,
    broken: Vec<Problem>,
}

/// The resource as it was applied.
struct Sample<'a> {
    plan: &'a Plan,
    sort: Sort,
    value: Value,
}

impl Sample<'_> {
    fn blank(&self) -> Value {
        resource::with_computed(&self.plan.work.registry.schema, self.sort, &self.value, None)
    }

    fn computed_fields_differ(&self, one: &Value, other: &Value) -> bool {
        computed_fields_differ(&self.plan.work.registry, self.sort, &self.value, [one, other])
    }
}

impl Trial {
    fn breaks(&mut self, promise: u8, how: impl std::fmt::Display) {
        let message = format!("the provider of {} breaks promise {promise}: {how}", self.address);
        self.broken.push(Problem::new(Code::Provider, message).entity(&self.address));
    }

    async fn plan(&self) -> Result<Plan, Error> {
        self.engine.plan_with(&self.path, PlanOptions::new().target(self.address.to_string())).await
    }

    /// Applies the sample, and gives a plan that is made after that.
    async fn apply(&self) -> Result<Plan, Error> {
        self.engine.apply(self.plan().await?).await?;
        self.plan().await
    }

    /// What a plan would do to the sample, in words.
    fn left_to_do(&self, plan: &Plan) -> Option<String> {
        let resource: &PlannedResource =
            plan.resources().iter().find(|resource| *resource.address() == self.address)?;
        let paths = resource.changes().iter().filter(|change| !change.is_computed()).map(|change| change.path());
        Some(match (resource.action(), paths.collect::<Vec<_>>().join("`, `")) {
            (Action::Create, _) => "`read` says that it is gone".to_owned(),
            (_, paths) if paths.is_empty() => "`changed` asks for a change where nothing differs".to_owned(),
            (_, paths) => format!("`read` finds `{paths}` to differ from the configuration"),
        })
    }

    async fn run(&mut self, changes: Vec<(String, Value)>) -> Result<(), Error> {
        let mut plan = self.apply().await?;
        if let Some(left) = self.left_to_do(&plan) {
            self.breaks(5, format_args!("right after `create`, {left}"));
        }
        for (path, value) in changes {
            let was_settled = self.left_to_do(&plan).is_none();
            self.engine.loader = self.engine.loader.clone().set(&path, value);
            plan = self.apply().await?;
            if let Some(left) = self.left_to_do(&plan).filter(|_| was_settled) {
                self.breaks(6, format_args!("after a change of `{path}`, {left}; is `replace` missing?"));
            }
        }
        let Some(step) = plan.work.steps.get(&self.address) else {
            return Err(Problem::new(Code::NotFound, format!("{} has no provider", self.address)).into_error());
        };
        let Some(value) = step.saved.clone() else { return Ok(()) };
        let mut sample = Sample { plan: &plan, sort: step.sort, value };
        self.update_twice(&mut sample).await;
        self.create_again(&sample).await;
        self.engine.forget(&self.address.to_string()).await?;
        self.destroy_twice(&sample).await;
        Ok(())
    }

    /// Gives the reply to a call, and whether it has claimed the resource.
    async fn call(&mut self, sample: &Sample<'_>, method: Method, value: Value) -> (Reply, bool) {
        let work = &sample.plan.work;
        let name = method.operation().map(|operation| operation.to_string()).unwrap_or_default();
        let call = self.engine.call(method, &self.address, sample.sort, value, &work.directory);
        let reporter = call.cx.reporter.clone();
        let Some(provider) = work.registry.provider(sample.sort) else { return (Reply::failure("no provider"), false) };
        let (mut running, mut longest) = (provider.clone().call(call), Duration::ZERO);
        let timed = poll_fn(|cx| {
            let (start, poll) = (Instant::now(), running.as_mut().poll(cx));
            longest = longest.max(start.elapsed());
            poll
        });
        let reply = timed.await;
        if longest > LONGEST_POLL {
            self.breaks(7, format_args!("`{name}` blocks its thread for {:.1} s", longest.as_secs_f64()));
        }
        (reply, reporter.has_claimed())
    }

    async fn update_twice(&mut self, sample: &mut Sample<'_>) {
        let schema = &sample.plan.work.registry.schema;
        for _ in 0..2 {
            let (reply, _) =
                self.call(sample, Method::Update { old: sample.value.clone() }, sample.value.clone()).await;
            if let Err(message) = reply.answer {
                return self.breaks(3, format_args!("`update` fails where nothing has changed: {message}"));
            }
            let updated = resource::with_computed(schema, sample.sort, &sample.value, Some(&reply.after));
            let expected = resource::before_update(schema, sample.sort, &sample.value, &sample.value);
            let changes = resource::changes(schema, sample.sort, Some(&updated), Some(&expected));
            sample.value = updated;
            if let Some(change) = changes.iter().find(|change| change.is_computed() && change.new_value().is_known()) {
                return self.breaks(6, format_args!("`update` changes `{}`, which is not `volatile`", change.path()));
            }
        }
    }

    /// A second create must fail, or make a second resource that leaves the first alone.
    async fn create_again(&mut self, sample: &Sample<'_>) {
        let (reply, has_claimed) = self.call(sample, Method::Create, sample.blank()).await;
        if reply.answer.is_err() {
            if has_claimed || sample.computed_fields_differ(&reply.before, &reply.after) {
                self.breaks(2, "`create` claims, or sets a computed field, before it fails on a resource that exists");
            }
            return;
        }
        if sample.computed_fields_differ(&reply.after, &sample.value) {
            self.call(sample, Method::Destroy, reply.after).await;
            if self.call(sample, Method::Read, sample.value.clone()).await.0.answer != Ok(Answer::Gone) {
                return;
            }
        }
        self.breaks(1, "`create` succeeds for a resource that exists already, and so takes it over");
    }

    async fn destroy_twice(&mut self, sample: &Sample<'_>) {
        for when in ["", " for a resource that is gone"] {
            if let Err(message) = self.call(sample, Method::Destroy, sample.value.clone()).await.0.answer {
                return self.breaks(4, format_args!("`destroy` fails{when}: {message}"));
            }
        }
        let (reply, _) = self.call(sample, Method::Create, sample.blank()).await;
        match reply.answer {
            Ok(_) => _ = self.call(sample, Method::Destroy, reply.after).await,
            Err(message) => {
                self.breaks(4, format_args!("`destroy` leaves something that `create` fails on: {message}"))
            }
        }
    }
}
