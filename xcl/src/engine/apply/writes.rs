//! The create or the update of one resource: its call, and what state records before and after that.

use xcl_core::diagnostic::{Code, Problem};
use xcl_core::resource;
use xcl_core::run::Lifecycle;
use xcl_core::schema::Schema;

use crate::engine::call::{Briefing, Method, Reply};
use crate::engine::plan::{Step, Work};
use crate::engine::results::with_results;
use crate::engine::saved::computed_fields_differ;
use crate::engine::state::Status;
use crate::engine::state::record::{History, Record, key_of};
use crate::engine::state::records::State;
use crate::engine::traversal::Evaluated;
use crate::engine::walk::{Job, failed};
use crate::{Engine, Operation, Value};

const AFTER_CLAIM: &str = "destroys what there is of it, and creates it again";
const WITHOUT_CLAIM: &str = "calls create again, and destroys nothing";
const AFTER_UPDATE: &str = "reads it, and updates it again";

/// A call that has failed.
pub(super) struct Failure {
    pub problem: Problem,
    /// What the next apply does about it.
    pub next_step: &'static str,
}

/// A resource with the value that it is to have, and what the plan has decided for it.
pub(super) struct Write<'a> {
    pub work: &'a Work,
    pub step: &'a Step,
    pub entity: &'a Evaluated,
    /// What its `replace_triggered_by` comes to.
    pub triggers: Value,
    pub lifecycle: Lifecycle,
}

impl Write<'_> {
    fn schema(&self) -> &Schema {
        &self.work.registry.schema
    }

    fn record(&self, status: Status, history: History, value: Value, private: &Value) -> Record {
        let value = resource::without_write_only(self.schema(), self.step.sort, &value);
        Record {
            private: private.clone(),
            status: Some(status),
            dependencies: self.step.follower.dependencies.clone(),
            version: resource::version(self.schema(), self.step.sort),
            history,
            triggers: self.triggers.clone(),
            ..Record::plain(self.entity.address.clone(), self.entity.position, value)
        }
    }

    fn briefing(&self, private: &Value) -> Briefing {
        let foreseen = self.step.foreseen.clone().unwrap_or_default();
        Briefing { private: private.clone(), foreseen, lifecycle: self.lifecycle.clone(), ..Briefing::default() }
    }

    fn is_run_time(&self) -> bool {
        self.schema().is_run_time(self.step.sort)
    }

    fn failure(&self, operation: Operation, message: &str, next_step: &'static str) -> Failure {
        let problem = failed(operation, &self.entity.address, message).note(format!("the next apply {next_step}"));
        Failure { problem, next_step }
    }

    /// Saves a resource that needs no call, and gives its value.
    pub fn keep(&self, state: &mut State) -> Value {
        let mut history = self.step.history.finished();
        if self.work.news.has_any_for(&self.step.follower) {
            history.told = self.work.news.round;
        }
        let value = self.step.expected(self.schema(), &self.entity.value);
        state.put(self.record(Status::Ready, history, value.clone(), &self.step.private));
        value
    }

    pub fn update(&self, engine: &Engine, saved: &Value, state: &State) -> Job {
        let Write { work, step, entity, .. } = self;
        // Until the update has succeeded, it may still need what it depended on before.
        let mut intent = self.record(Status::Updating, step.history.finished(), saved.clone(), &step.private);
        let stored = state.get(&step.address.to_string()).filter(|record| record.is_resource());
        intent.dependencies.extend(stored.into_iter().flat_map(|old| &old.dependencies).cloned());
        intent.dependencies.sort();
        intent.dependencies.dedup();
        let new = resource::with_computed(
            self.schema(),
            step.sort,
            &entity.value,
            Some(saved).filter(|_| !self.is_run_time()),
        );
        let mut call =
            engine.call(Method::Update { old: saved.clone() }, &step.address, step.sort, new, &work.directory);
        let changes = resource::configured_changes(self.schema(), step.sort, saved, &entity.value);
        call.cx = call.cx.with(changes, &work.news, &step.follower);
        call.briefing = self.briefing(&step.private);
        Job { task: entity.slot, call, intent: Some(intent) }
    }

    /// Gives the resource's value, and a warning for each computed field that should not have changed.
    pub fn finish_update(&self, reply: &Reply, state: &mut State) -> Result<(Value, Vec<Problem>), Failure> {
        let Write { work, step, entity, .. } = self;
        let (result, failure) = with_results(self.schema(), step.sort, &entity.value, step.saved.as_ref(), reply);
        let private = &reply.remarks.private;
        if let Some(message) = failure {
            // The provider of a run-time type says how far it has come.
            if let Some(intent) =
                state.get(&step.address.to_string()).filter(|_| self.is_run_time() && !reply.after.is_null())
            {
                state.put(Record { value: result, private: private.clone(), ..intent.clone() });
            }
            return Err(self.failure(Operation::Update, &message, AFTER_UPDATE));
        }
        let expected = if self.is_run_time() { result.clone() } else { step.expected(self.schema(), &entity.value) };
        let changes = resource::changes(self.schema(), step.sort, Some(&result), Some(&expected));
        let broken = changes.iter().filter(|change| change.is_computed() && change.new_value().is_known());
        let warnings = broken.map(|change| {
            let message = format!("the update changed `{}`, which is computed and not `volatile`", change.path());
            Problem::new(Code::Provider, message)
                .field(change.path().to_owned())
                .note("the plan counted on its old value; the next plan catches up with what reads it")
                .warning()
        });
        let history = History { updated: work.news.round, told: work.news.round, ..step.history.finished() };
        state.put(self.record(Status::Ready, history, result.clone(), private));
        Ok((result, warnings.collect()))
    }

    /// The history of a resource that is created now.
    fn beginning(&self, claimed: bool) -> History {
        let round = self.work.news.round;
        let History { prevent_destroy, create_before_destroy, .. } = self.step.history;
        History { claimed, prevent_destroy, create_before_destroy, created: round, told: round, ..History::default() }
    }

    /// The record of a create that has not succeeded. It stands beside the resource that it is to replace, if that is
    /// still there, so that a failure or a kill leaves that one as it was.
    fn unfinished(&self, claimed: bool, value: Value, private: &Value) -> Record {
        Record { old: self.step.old, ..self.record(Status::Creating, self.beginning(claimed), value, private) }
    }

    /// The resource without its computed fields.
    fn blank(&self) -> Value {
        resource::with_computed(self.schema(), self.step.sort, &self.entity.value, None)
    }

    /// The intent claims nothing: if the process dies in the call, what exists under that name may be someone else's.
    pub fn create(&self, engine: &Engine) -> Job {
        let Write { work, step, entity, .. } = self;
        let blank = self.blank();
        let intent = self.unfinished(false, blank.clone(), &Value::default());
        let mut call = engine.call(Method::Create, &step.address, step.sort, blank, &work.directory);
        call.cx = call.cx.with(Vec::new(), &work.news, &step.follower);
        call.briefing = self.briefing(&Value::default());
        Job { task: entity.slot, call, intent: Some(intent) }
    }

    /// Records that the resource exists, with the computed fields of the entity that its provider has given.
    pub fn claim(&self, claimed: &Value, state: &mut State) {
        let sort = self.step.sort;
        let claimed = self.work.directory.paths.relative(sort, claimed);
        let value = resource::with_computed(self.schema(), sort, &self.entity.value, Some(&claimed));
        let (value, _) = resource::storable(self.schema(), sort, value, &self.blank());
        state.put(self.unfinished(true, value, &Value::default()));
    }

    /// Gives the resource's value.
    pub fn finish_create(&self, reply: &Reply, state: &mut State) -> Result<Value, Failure> {
        let Write { work, step, entity, .. } = self;
        let (result, failure) = with_results(self.schema(), step.sort, &entity.value, None, reply);
        let Some(message) = failure else {
            if let Some(replaced) = state.get(&step.address.to_string()).filter(|_| step.creates_first()) {
                let value = step.saved.clone().unwrap_or_else(|| replaced.value.clone());
                state.put(Record { old: step.old, value, private: step.private.clone(), ..replaced.clone() });
            }
            state.put(self.record(Status::Ready, self.beginning(false), result.clone(), &reply.remarks.private));
            return Ok(result);
        };
        // A create that gave no error has made its resource, even if its result cannot be saved.
        let has_made_something = match self.is_run_time() {
            true => !reply.after.is_null(),
            false => computed_fields_differ(&work.registry, step.sort, &entity.value, [&reply.before, &reply.after]),
        };
        if reply.answer.is_ok() || has_made_something {
            state.put(self.unfinished(true, result, &reply.remarks.private));
        }
        if state.get(&key_of(&step.address, step.old)).is_some_and(|record| record.history.claimed) {
            return Err(self.failure(Operation::Create, &message, AFTER_CLAIM));
        }
        let mut failure = self.failure(Operation::Create, &message, WITHOUT_CLAIM);
        if step.creates_first() {
            let why = "the old resource stays as it was; with `create_before_destroy`, the two must be able to exist together";
            failure.problem = failure.problem.note(why);
        } else if step.is_unclaimed {
            failure.problem = failure
                .problem
                .note("an earlier create failed or was cut off too; if the resource exists, find out whose it is")
                .note("an `import` block adopts it as it is")
                .note(format!("--replace '{}' destroys it and creates it again", step.address));
        }
        Err(failure)
    }
}
