//! Evaluates the configuration again, and creates or updates each resource as soon as its values are known.
//!
//! On its way an entity may wait twice: for the program's rules, if the plan hid it from them, and for the destroys
//! that must come before it.

use std::collections::{HashMap, HashSet, VecDeque};

use xcl_core::diagnostic::{Code, Problem};
use xcl_core::resource;
use xcl_core::schema::{Schema, Sort};

use super::teardown::{Clearance, Teardown};
use super::writes::{Failure, Write};
use crate::engine::call::Reply;
use crate::engine::plan::{Step, Work};
use crate::engine::results::{lookup_job, lookup_result};
use crate::engine::state::record::Record;
use crate::engine::state::records::State;
use crate::engine::traversal::{Evaluated, Traversal, Visit};
use crate::engine::walk::{Ending, Job, Tasks};
use crate::{Action, Address, Engine, Value};

/// The tasks of its teardown come first, and then one for each slot.
pub(super) struct Build<'a> {
    engine: &'a Engine,
    work: &'a Work,
    schema: &'a Schema,
    pub traversal: Traversal,
    pub teardown: Teardown<'a>,
    /// The resources that the evaluation has come to.
    pub visited: HashSet<Address>,
    awaiting_rules: Vec<Evaluated>,
    awaiting_destroys: HashMap<Address, Evaluated>,
    /// What the rules have let pass, and has yet to begin.
    approved: VecDeque<Evaluated>,
    /// What is being called, with the value that it is to have.
    running: HashMap<usize, Evaluated>,
}

/// The error for a resource that the plan has and the configuration no longer gives, or the other way round.
pub(super) fn unplanned(address: &Address) -> Problem {
    let message = format!("`disabled` or `for_each` does not give {address} as it did when the plan was made");
    Problem::new(Code::StalePlan, message).note("plan again").entity(address)
}

impl<'a> Build<'a> {
    pub fn new(engine: &'a Engine, work: &'a Work, traversal: Traversal, teardown: Teardown<'a>) -> Build<'a> {
        let (visited, awaiting_rules, awaiting_destroys, approved, running) = Default::default();
        let schema = &work.registry.schema;
        Build {
            engine,
            work,
            schema,
            traversal,
            teardown,
            visited,
            awaiting_rules,
            awaiting_destroys,
            approved,
            running,
        }
    }

    /// The number of the task of slot 0.
    fn first_task(&self) -> usize {
        self.work.order.points.len()
    }

    fn visit(&mut self, visit: Visit) {
        match visit {
            Visit::Blocked(slot) => self.teardown.note_failure(&self.traversal.evaluation.address(slot)),
            Visit::Other(slot) => {
                let evaluation = &self.traversal.evaluation;
                if let (Some(rules), Some(Sort::Settings | Sort::Variable), Some(value)) =
                    (&self.work.rules, evaluation.sort(slot), evaluation.value(slot))
                {
                    rules.learn(&evaluation.address(slot), value.clone());
                }
                self.traversal.succeed(slot);
            }
            Visit::Entity(entity) if self.work.scope.excluded.contains(&entity.address) => {
                let value = self.work.directory.with_saved_computed(&entity.address, entity.sort, &entity.value);
                self.traversal.settle(&entity, &value);
            }
            Visit::Entity(mut entity) => {
                let Some(value) = self.planned_value(&entity) else {
                    return self.traversal.fail(entity.slot, unplanned(&entity.address));
                };
                entity.value = value;
                self.visited.insert(entity.address.clone());
                if self.work.rules.as_ref().is_some_and(|rules| rules.has_not_seen(&entity.address)) {
                    self.awaiting_rules.push(entity);
                } else {
                    self.approved.push_back(entity);
                }
            }
        }
    }

    /// A file, a function or a provider may give something else by now; what was shown is what is applied. It is `None`
    /// for a resource that the plan does not have.
    fn planned_value(&self, entity: &Evaluated) -> Option<Value> {
        if !self.schema.is_resource(entity.sort) {
            let planned = self.work.values.get(&entity.address).unwrap_or(&entity.value);
            return Some(resource::as_planned(planned, &entity.value));
        }
        let step = self.work.steps.get(&entity.address).filter(|step| step.stays())?;
        // The provider of a run-time type is told what is ignored.
        let kept = step.saved.as_ref().filter(|_| step.action != Action::Replace && step.foreseen.is_none());
        let value = match (kept, self.traversal.evaluation.lifecycle(entity.slot)) {
            (Some(saved), Some(lifecycle)) => resource::with_ignored(lifecycle, &entity.value, saved),
            _ => entity.value.clone(),
        };
        Some(resource::as_planned(&step.planned, &value))
    }

    /// Runs the rules once for all that waits for them.
    fn consult_rules(&mut self) {
        let (work, entities) = (self.work, std::mem::take(&mut self.awaiting_rules));
        let Some(rules) = &work.rules else { return };
        let as_seen = |Evaluated { address, sort, value, .. }: &Evaluated| {
            let step = work.steps.get(address).filter(|step| step.foreseen.is_none());
            let value = step.map_or_else(|| value.clone(), |step| step.expected(self.schema, value));
            (address.clone(), work.directory.paths.absolute(*sort, &value))
        };
        let ruling = rules.judge(&work.registry, entities.iter().map(as_seen).collect());
        ruling.errors.into_iter().for_each(|error| self.traversal.evaluation.add(error));
        for entity in entities {
            if ruling.refused.contains(&entity.address) {
                self.give_up(&entity, None);
            } else {
                self.teardown.note_approval(&entity.address);
                self.approved.push_back(entity);
            }
        }
    }

    /// Ends an entity so that nothing that waits for it goes on.
    fn give_up(&mut self, entity: &Evaluated, problem: Option<Problem>) {
        self.teardown.note_failure(&entity.address);
        match problem {
            Some(problem) => self.traversal.fail(entity.slot, problem),
            None => self.traversal.abandon(entity.slot),
        }
    }

    fn write<'w>(&self, step: &'w Step, entity: &'w Evaluated) -> Write<'w>
    where
        'a: 'w,
    {
        let lifecycle = self.traversal.evaluation.lifecycle(entity.slot);
        let triggers = resource::as_planned(&step.triggers, &self.work.news.triggers(lifecycle));
        Write { work: self.work, step, entity, triggers, lifecycle: lifecycle.cloned().unwrap_or_default() }
    }

    /// Gives the call for an entity, if it needs one and that can start.
    fn begin(&mut self, entity: Evaluated, state: &mut State) -> Option<Job> {
        match self.teardown.clearance(&entity.address) {
            Clearance::Given => {}
            Clearance::Awaited => {
                self.awaiting_destroys.insert(entity.address.clone(), entity);
                return None;
            }
            Clearance::Refused => {
                let failed_destroy = self.teardown.failures.remove(&entity.address.to_string());
                self.give_up(&entity, failed_destroy);
                return None;
            }
        }
        let job = match self.work.steps.get(&entity.address) {
            Some(step) => self.begin_resource(self.write(step, &entity), state),
            None => self.begin_value(&entity, state),
        }?;
        self.running.insert(entity.slot, entity);
        Some(Job { task: self.first_task() + job.task, ..job })
    }

    fn begin_resource(&mut self, write: Write<'_>, state: &mut State) -> Option<Job> {
        match (write.step.action, &write.step.saved) {
            (Action::Unchanged, Some(_)) => {
                self.settle(write.entity, &write.keep(state));
                None
            }
            (Action::Update, Some(saved)) => Some(write.update(self.engine, saved, state)),
            _ => Some(write.create(self.engine)),
        }
    }

    /// An output, a lookup, or an entity without a provider.
    fn begin_value(&mut self, entity: &Evaluated, state: &mut State) -> Option<Job> {
        if !self.schema.is_lookup(entity.sort) || entity.value.is_known() {
            self.save_value(entity, entity.value.clone(), state);
            return None;
        }
        let job = lookup_job(self.engine, &self.work.directory, entity);
        if job.is_none() {
            self.traversal.fail(entity.slot, unplanned(&entity.address));
        }
        job
    }

    fn save_value(&mut self, entity: &Evaluated, value: Value, state: &mut State) {
        self.settle(entity, &value);
        state.put(Record {
            dependencies: self.work.output_dependencies.get(&entity.address).cloned().unwrap_or_default(),
            version: resource::version(self.schema, entity.sort),
            ..Record::plain(entity.address.clone(), entity.position, value)
        });
    }

    fn settle(&mut self, entity: &Evaluated, value: &Value) {
        if entity.sort != Sort::Output {
            self.work.directory.set(&entity.address, entity.sort, value);
        }
        if let Some(rules) = &self.work.rules {
            rules.learn(&entity.address, self.work.directory.paths.absolute(entity.sort, value));
        }
        self.teardown.note_success(&entity.address);
        self.traversal.settle(entity, value);
    }

    fn finish_call(&mut self, entity: &Evaluated, reply: &Reply, state: &mut State) -> Result<(), Failure> {
        let Some(step) = self.work.steps.get(&entity.address) else {
            let result = lookup_result(self.schema, entity, reply);
            self.save_value(entity, result.map_err(|problem| Failure { problem, next_step: "reads it again" })?, state);
            return Ok(());
        };
        let write = self.write(step, entity);
        let (value, warnings) = match step.action {
            Action::Update => write.finish_update(reply, state)?,
            _ => (write.finish_create(reply, state)?, Vec::new()),
        };
        warnings.into_iter().for_each(|warning| self.traversal.evaluation.report(entity.slot, warning));
        self.settle(entity, &value);
        Ok(())
    }
}

impl Tasks for Build<'_> {
    fn next(&mut self, state: &mut State) -> Option<Job> {
        loop {
            if let Some(job) = self.teardown.next(state) {
                return Some(job);
            }
            let decided = self.teardown.decided.drain(..);
            self.approved.extend(decided.filter_map(|address| self.awaiting_destroys.remove(address)));
            if let Some(entity) = self.approved.pop_front() {
                if let Some(job) = self.begin(entity, state) {
                    return Some(job);
                }
            } else if let Some(visit) = self.traversal.next() {
                self.visit(visit);
            } else if !self.awaiting_rules.is_empty() {
                self.consult_rules();
            } else {
                return None;
            }
        }
    }

    fn claim(&mut self, task: usize, claimed: &Value, state: &mut State) {
        let entity = task.checked_sub(self.first_task()).and_then(|slot| self.running.get(&slot));
        if let Some((entity, step)) = entity.and_then(|entity| Some((entity, self.work.steps.get(&entity.address)?))) {
            self.write(step, entity).claim(claimed, state);
        }
    }

    fn finish(&mut self, task: usize, reply: Reply, state: &mut State) -> Ending {
        let Some(slot) = task.checked_sub(self.first_task()) else { return self.teardown.finish(task, reply, state) };
        let Some(entity) = self.running.remove(&slot) else { return Ending::Failed(None) };
        reply.remarks.problems.iter().for_each(|problem| self.traversal.evaluation.report(slot, problem.clone()));
        match self.finish_call(&entity, &reply, state) {
            Ok(()) => Ending::Succeeded,
            Err(Failure { problem, next_step }) => {
                self.give_up(&entity, Some(reply.remarks.place.applied_to(problem)));
                Ending::Failed(Some(next_step))
            }
        }
    }
}
