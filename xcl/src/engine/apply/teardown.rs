//! Destroys what a plan deletes or replaces, in the plan's order, and says when each create may start.

use std::collections::BTreeMap;

use xcl_core::diagnostic::Problem;

use crate::engine::call::{Method, Reply};
use crate::engine::directory::Directory;
use crate::engine::plan::{Point, Step, Work};
use crate::engine::schedule::Schedule;
use crate::engine::state::Status;
use crate::engine::state::record::{History, Record, key_of};
use crate::engine::state::records::State;
use crate::engine::walk::{Ending, Job, Tasks, failed};
use crate::{Address, Engine, Operation};

const AFTER_FAILURE: &str = "reads it, and destroys it again unless the configuration keeps it";
const AFTER_FAILURE_OF_OLD: &str = "destroys this old one again; until then state has it beside its replacement";

/// Whether a resource may be created, or a lookup read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clearance {
    Given,
    Awaited,
    /// A destroy that it needs has failed, or will not be made.
    Refused,
}

/// A task is a point of the plan's order.
pub(super) struct Teardown<'a> {
    engine: &'a Engine,
    work: &'a Work,
    /// As the plan left it. What the apply makes meanwhile must not send a destroy to another server.
    directory: Directory,
    schedule: Schedule,
    /// For each point, what is decided if it is a `Start`.
    clearances: Vec<Clearance>,
    /// The addresses whose clearance was decided since this was last emptied.
    pub decided: Vec<&'a Address>,
    /// The failed destroys, by the key of each one's record.
    pub failures: BTreeMap<String, Problem>,
}

impl<'a> Teardown<'a> {
    pub fn new(engine: &'a Engine, work: &'a Work) -> Teardown<'a> {
        let points = work.order.points.len();
        Teardown {
            engine,
            work,
            directory: work.directory.snapshot(),
            schedule: Schedule::new(points, work.order.waits.iter().copied()),
            clearances: vec![Clearance::Awaited; points],
            decided: Vec::new(),
            failures: BTreeMap::new(),
        }
    }

    pub fn clearance(&self, address: &Address) -> Clearance {
        self.work.order.starts.get(address).map_or(Clearance::Given, |point| self.clearances[*point])
    }

    /// Lets the destroy of a replacement go on, since its new values have passed the rules.
    pub fn note_approval(&mut self, address: &Address) {
        self.work.order.approvals.get(address).into_iter().for_each(|signal| self.schedule.complete(*signal));
    }

    /// Lets the destroys go on that wait for a resource to be created or updated.
    pub fn note_success(&mut self, address: &Address) {
        self.work.order.writes.get(address).into_iter().for_each(|signal| self.schedule.complete(*signal));
    }

    /// Calls off the destroys that wait for a resource which has failed, or will not be reached.
    pub fn note_failure(&mut self, address: &Address) {
        let order = &self.work.order;
        order
            .approvals
            .get(address)
            .into_iter()
            .chain(order.writes.get(address))
            .for_each(|at| self.schedule.fail(*at));
    }

    fn step(&self, task: usize) -> Option<&'a Step> {
        match &self.work.order.points[task] {
            Point::Destroy(address) => self.work.steps.get(address),
            Point::DestroyOld(index) => self.work.old_steps.get(*index),
            _ => None,
        }
    }

    /// The call that destroys a resource, if one is needed.
    fn job(&self, task: usize, state: &mut State) -> Option<Job> {
        let step = self.step(task)?;
        let key = key_of(&step.address, step.old);
        let Some(value) = step.saved.clone() else {
            state.remove(&key);
            return None;
        };
        let record = state.get(&key)?;
        let history = History { unfinished: record.unfinished(), ..record.history.clone() };
        let (status, private) = (Some(Status::Destroying), step.private.clone());
        let intent = Record { status, history, value: value.clone(), private, ..record.clone() };
        let mut call = self.engine.call(Method::Destroy, &step.address, step.sort, value, &self.directory);
        call.briefing.private = step.private.clone();
        Some(Job { task, call, intent: Some(intent) })
    }
}

impl Tasks for Teardown<'_> {
    fn next(&mut self, state: &mut State) -> Option<Job> {
        loop {
            let task = self.schedule.next()?;
            let is_blocked = self.schedule.is_blocked(task);
            match &self.work.order.points[task] {
                Point::Signal => {}
                Point::Deletions => self.schedule.complete(task),
                Point::Start(address) => {
                    self.clearances[task] = if is_blocked { Clearance::Refused } else { Clearance::Given };
                    self.decided.push(address);
                }
                _ if is_blocked => self.schedule.fail(task),
                _ => match self.job(task, state) {
                    Some(job) => return Some(job),
                    None => self.schedule.complete(task),
                },
            }
        }
    }

    fn finish(&mut self, task: usize, reply: Reply, state: &mut State) -> Ending {
        let Some(step) = self.step(task) else { return Ending::Failed(None) };
        let key = key_of(&step.address, step.old);
        if let Err(message) = reply.answer {
            let next_step = if step.old.is_some() { AFTER_FAILURE_OF_OLD } else { AFTER_FAILURE };
            let problem =
                failed(Operation::Destroy, &step.address, &message).note(format!("the next apply {next_step}"));
            self.failures.insert(key, problem);
            self.schedule.fail(task);
            return Ending::Failed(Some(next_step));
        }
        state.remove(&key);
        self.schedule.complete(task);
        Ending::Succeeded
    }
}
