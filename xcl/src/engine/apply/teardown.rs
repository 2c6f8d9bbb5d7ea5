//! Destroys what a plan deletes or replaces, dependents first.

use xcl_core::diagnostic::Problem;

use crate::engine::call::{Method, Reply};
use crate::engine::plan::Work;
use crate::engine::schedule::{Schedule, waits};
use crate::engine::state::Status;
use crate::engine::state::record::{History, Record};
use crate::engine::state::records::State;
use crate::engine::walk::{Ending, Job, Tasks, failed};
use crate::{Action, Address, Engine, Operation};

const AFTER_FAILURE: &str = "reads it, and destroys it again unless the configuration keeps it";

/// A task is a place among the addresses.
pub(super) struct Teardown<'a> {
    engine: &'a Engine,
    work: &'a Work,
    addresses: Vec<Address>,
    schedule: Schedule,
    pub failures: Vec<(Address, Problem)>,
}

impl<'a> Teardown<'a> {
    pub fn new(engine: &'a Engine, work: &'a Work, state: &State) -> Teardown<'a> {
        let mut records = state.records();
        records.reverse();
        let reversed = waits(&records).into_iter().map(|(dependent, dependency)| (dependency, dependent));
        Teardown {
            engine,
            work,
            schedule: Schedule::new(records.len(), reversed),
            addresses: records.into_iter().map(|record| record.address.clone()).collect(),
            failures: Vec::new(),
        }
    }

    /// The call that destroys a resource, if one is needed.
    fn job(&self, task: usize, state: &mut State) -> Option<Job> {
        let address = &self.addresses[task];
        let step =
            self.work.steps.get(address).filter(|step| step.action.destroys() || step.action == Action::Forget)?;
        let key = address.to_string();
        let Some(value) = step.saved.clone() else {
            state.remove(&key);
            return None;
        };
        let record = state.get(&key)?;
        let history = History { unfinished: record.unfinished(), ..record.history.clone() };
        let intent = Record { status: Some(Status::Destroying), history, value: value.clone(), ..record.clone() };
        let call = self.engine.call(Method::Destroy, address, step.sort, value, &self.work.directory);
        Some(Job { task, call, intent: Some(intent) })
    }
}

impl Tasks for Teardown<'_> {
    fn next(&mut self, state: &mut State) -> Option<Job> {
        loop {
            let task = self.schedule.next()?;
            match self.job(task, state) {
                Some(job) => return Some(job),
                None => self.schedule.complete(task),
            }
        }
    }

    fn finish(&mut self, task: usize, reply: Reply, state: &mut State) -> Ending {
        let address = &self.addresses[task];
        if let Err(message) = reply.answer {
            let problem = failed(Operation::Destroy, address, &message).note(format!("the next apply {AFTER_FAILURE}"));
            self.failures.push((address.clone(), problem));
            return Ending::Failed(Some(AFTER_FAILURE));
        }
        state.remove(&address.to_string());
        self.schedule.complete(task);
        Ending::Succeeded
    }
}
