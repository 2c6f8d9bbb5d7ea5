//! Evaluates the configuration again, and creates or updates each resource as soon as its values are known.

use std::collections::{HashMap, HashSet};

use xcl_core::diagnostic::{Code, Problem};
use xcl_core::resource;
use xcl_core::schema::{Schema, Sort};

use crate::engine::call::{Method, Reply};
use crate::engine::plan::{Step, Work};
use crate::engine::results::{lookup_job, lookup_result, with_results};
use crate::engine::saved::computed_fields_differ;
use crate::engine::state::Status;
use crate::engine::state::record::{History, Record};
use crate::engine::state::records::State;
use crate::engine::traversal::{Evaluated, Traversal, Visit};
use crate::engine::walk::{Ending, Job, Tasks, failed};
use crate::{Action, Address, Engine, Operation, Value};

const AFTER_CLAIM: &str = "destroys what there is of it, and creates it again";
const WITHOUT_CLAIM: &str = "calls create again, and destroys nothing";
const AFTER_UPDATE: &str = "reads it, and updates it again";

/// A task is a slot.
pub(super) struct Build<'a> {
    engine: &'a Engine,
    work: &'a Work,
    schema: &'a Schema,
    pub traversal: Traversal,
    /// The failed destroys, to be reported at their blocks.
    pub unplaced: HashMap<Address, Problem>,
    /// The resources that the evaluation has come to.
    pub visited: HashSet<Address>,
    /// What is being called, with the value that it is to have.
    running: HashMap<usize, Evaluated>,
}

fn record(entity: &Evaluated, step: &Step, status: Status, history: History, value: Value) -> Record {
    Record {
        address: entity.address.clone(),
        status: Some(status),
        position: entity.position,
        dependencies: step.follower.dependencies.clone(),
        history,
        value,
    }
}

/// The error for a resource that the plan has and the configuration no longer gives, or the other way round.
pub(super) fn unplanned(address: &Address) -> Problem {
    let message = format!("`disabled` or `for_each` does not give {address} as it did when the plan was made");
    Problem::new(Code::StalePlan, message).note("plan again").entity(address)
}

impl<'a> Build<'a> {
    pub fn new(
        engine: &'a Engine,
        work: &'a Work,
        traversal: Traversal,
        failures: Vec<(Address, Problem)>,
    ) -> Build<'a> {
        let (unplaced, schema) = (failures.into_iter().collect(), &work.registry.schema);
        Build { engine, work, schema, traversal, unplaced, visited: HashSet::new(), running: HashMap::new() }
    }

    fn settle(&mut self, entity: &Evaluated, value: &Value) {
        if entity.sort != Sort::Output {
            self.work.directory.set(&entity.address, entity.sort, value);
        }
        self.traversal.settle(entity, value);
    }

    /// An output, a lookup, or an entity without a provider.
    fn visit_value(&mut self, mut entity: Evaluated, state: &mut State) -> Option<Job> {
        if let Some(planned) = self.work.values.get(&entity.address) {
            entity.value = resource::as_planned(planned, &entity.value);
        }
        if self.schema.is_lookup(entity.sort) && !entity.value.is_known() {
            let Some(job) = lookup_job(self.engine, &self.work.directory, &entity) else {
                self.traversal.fail(entity.slot, unplanned(&entity.address));
                return None;
            };
            self.running.insert(entity.slot, entity);
            return Some(job);
        }
        self.save_value(&entity, entity.value.clone(), state);
        None
    }

    fn save_value(&mut self, entity: &Evaluated, value: Value, state: &mut State) {
        self.settle(entity, &value);
        state.put(Record::plain(entity.address.clone(), entity.position, value));
    }

    fn visit_resource(&mut self, mut entity: Evaluated, state: &mut State) -> Option<Job> {
        let work = self.work;
        let step =
            work.steps.get(&entity.address).filter(|step| !matches!(step.action, Action::Delete | Action::Forget));
        let Some(step) = step else {
            self.traversal.fail(entity.slot, unplanned(&entity.address));
            return None;
        };
        self.visited.insert(entity.address.clone());
        let stored = state.get(&entity.address.to_string()).filter(|record| record.is_resource());
        if step.action == Action::Replace && stored.is_some() {
            // Its destroy failed, or waited for one that did.
            match self.unplaced.remove(&entity.address) {
                Some(problem) => self.traversal.fail(entity.slot, problem),
                None => self.traversal.abandon(entity.slot),
            }
            return None;
        }
        let kept = step.saved.as_ref().filter(|_| step.action != Action::Replace);
        if let (Some(saved), Some(lifecycle)) = (kept, self.traversal.evaluation.lifecycle(entity.slot)) {
            entity.value = resource::with_ignored(lifecycle, &entity.value, saved);
        }
        // A file, a function or a provider may give something else by now; what was shown is what is applied.
        entity.value = resource::as_planned(&step.planned, &entity.value);
        let job = match kept {
            Some(_) if step.action == Action::Unchanged => {
                self.keep(&entity, step, state);
                return None;
            }
            Some(saved) => self.update(&entity, step, saved, stored),
            None => self.create(&entity, step),
        };
        self.running.insert(entity.slot, entity);
        Some(job)
    }

    fn keep(&mut self, entity: &Evaluated, step: &Step, state: &mut State) {
        let mut history = step.history.finished();
        if self.work.news.has_any_for(&step.follower) {
            history.told = self.work.news.round;
        }
        let value = step.expected(self.schema, &entity.value);
        self.settle(entity, &value);
        state.put(record(entity, step, Status::Ready, history, value));
    }

    fn update(&self, entity: &Evaluated, step: &Step, saved: &Value, stored: Option<&Record>) -> Job {
        // Until the update has succeeded, it may still need what it depended on before.
        let mut intent = record(entity, step, Status::Updating, step.history.finished(), saved.clone());
        intent.dependencies.extend(stored.into_iter().flat_map(|old| &old.dependencies).cloned());
        intent.dependencies.sort();
        intent.dependencies.dedup();
        let new = resource::with_computed(self.schema, step.sort, &entity.value, Some(saved));
        let method = Method::Update { old: saved.clone() };
        let mut call = self.engine.call(method, &step.address, step.sort, new, &self.work.directory);
        let changes = resource::configured_changes(self.schema, step.sort, saved, &entity.value);
        call.cx = call.cx.with(changes, &self.work.news, &step.follower);
        Job { task: entity.slot, call, intent: Some(intent) }
    }

    /// The history of a resource that is created now.
    fn beginning(&self, step: &Step, claimed: bool) -> History {
        let round = self.work.news.round;
        History {
            claimed,
            prevent_destroy: step.history.prevent_destroy,
            created: round,
            told: round,
            ..History::default()
        }
    }

    fn create(&self, entity: &Evaluated, step: &Step) -> Job {
        // If the process dies in the call, what is found then is taken for xcl's, unless a create has failed on it before.
        let history = self.beginning(step, !(step.is_unclaimed && step.action == Action::Create));
        let blank = resource::with_computed(self.schema, step.sort, &entity.value, None);
        let intent = record(entity, step, Status::Creating, history, blank.clone());
        let mut call = self.engine.call(Method::Create, &step.address, step.sort, blank, &self.work.directory);
        call.cx = call.cx.with(Vec::new(), &self.work.news, &step.follower);
        Job { task: entity.slot, call, intent: Some(intent) }
    }

    fn fail(&mut self, entity: &Evaluated, operation: Operation, message: &str, next_step: &'static str) -> Ending {
        let problem = failed(operation, &entity.address, message).note(format!("the next apply {next_step}"));
        self.traversal.fail(entity.slot, problem);
        Ending::Failed(Some(next_step))
    }

    fn finish_create(&mut self, entity: &Evaluated, step: &Step, reply: &Reply, state: &mut State) -> Ending {
        let (result, failure) = with_results(self.schema, step.sort, &entity.value, None, reply);
        let Some(message) = failure else {
            self.settle(entity, &result);
            state.put(record(entity, step, Status::Ready, self.beginning(step, false), result));
            return Ending::Succeeded;
        };
        // A create that gave no error has made its resource, even if its result cannot be saved.
        let is_claimed = reply.is_claimed
            || reply.answer.is_ok()
            || computed_fields_differ(&self.work.registry, step.sort, &entity.value, [&reply.before, &reply.after]);
        let value =
            if is_claimed { result } else { resource::with_computed(self.schema, step.sort, &entity.value, None) };
        state.put(record(entity, step, Status::Creating, self.beginning(step, is_claimed), value));
        self.fail(entity, Operation::Create, &message, if is_claimed { AFTER_CLAIM } else { WITHOUT_CLAIM })
    }

    fn finish_update(&mut self, entity: &Evaluated, step: &Step, reply: &Reply, state: &mut State) -> Ending {
        let (result, failure) = with_results(self.schema, step.sort, &entity.value, step.saved.as_ref(), reply);
        if let Some(message) = failure {
            return self.fail(entity, Operation::Update, &message, AFTER_UPDATE);
        }
        let expected = step.expected(self.schema, &entity.value);
        let changes = resource::changes(self.schema, step.sort, Some(&result), Some(&expected));
        for broken in changes.iter().filter(|change| change.is_computed() && change.new_value().is_known()) {
            let message = format!("the update changed `{}`, which is computed and not `volatile`", broken.path());
            let problem = Problem::new(Code::Provider, message)
                .field(broken.path().to_owned())
                .note("the plan counted on its old value; the next plan catches up with what reads it");
            self.traversal.evaluation.report(entity.slot, problem.warning());
        }
        let round = self.work.news.round;
        let history = History { updated: round, told: round, ..step.history.finished() };
        self.settle(entity, &result);
        state.put(record(entity, step, Status::Ready, history, result));
        Ending::Succeeded
    }

    fn finish_lookup(&mut self, lookup: &Evaluated, reply: &Reply, state: &mut State) -> Ending {
        match lookup_result(self.schema, lookup, reply) {
            Ok(result) => {
                self.save_value(lookup, result, state);
                Ending::Succeeded
            }
            Err(problem) => {
                self.traversal.fail(lookup.slot, problem);
                Ending::Failed(Some("reads it again"))
            }
        }
    }
}

impl Tasks for Build<'_> {
    fn next(&mut self, state: &mut State) -> Option<Job> {
        loop {
            let job = match self.traversal.next()? {
                Visit::Other(slot) => {
                    self.traversal.succeed(slot);
                    None
                }
                Visit::Entity(entity) if self.work.scope.excluded.contains(&entity.address) => {
                    let value = self.work.directory.with_saved_computed(&entity.address, entity.sort, &entity.value);
                    self.traversal.settle(&entity, &value);
                    None
                }
                Visit::Entity(entity) if self.schema.is_resource(entity.sort) => self.visit_resource(entity, state),
                Visit::Entity(entity) => self.visit_value(entity, state),
            };
            if job.is_some() {
                return job;
            }
        }
    }

    fn finish(&mut self, slot: usize, reply: Reply, state: &mut State) -> Ending {
        let Some(entity) = self.running.remove(&slot) else { return Ending::Failed(None) };
        match self.work.steps.get(&entity.address) {
            Some(step) if step.action == Action::Update => self.finish_update(&entity, step, &reply, state),
            Some(step) => self.finish_create(&entity, step, &reply, state),
            None => self.finish_lookup(&entity, &reply, state),
        }
    }
}
