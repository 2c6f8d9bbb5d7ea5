//! Destroys what a plan deletes or replaces, in the plan's order, and says when each create may start.

use std::collections::HashMap;

use xcl_core::diagnostic::Problem;

use crate::engine::call::{Method, Reply};
use crate::engine::directory::Directory;
use crate::engine::plan::{Point, Work};
use crate::engine::schedule::Schedule;
use crate::engine::state::Status;
use crate::engine::state::record::{History, Record};
use crate::engine::state::records::State;
use crate::engine::walk::{Ending, Job, Tasks, failed};
use crate::{Action, Address, Engine, Operation};

const AFTER_FAILURE: &str = "reads it, and destroys it again unless the configuration keeps it";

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
    /// The failed destroys.
    pub failures: HashMap<Address, Problem>,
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
            failures: HashMap::new(),
        }
    }

    pub fn clearance(&self, address: &Address) -> Clearance {
        self.work.order.starts.get(address).map_or(Clearance::Given, |point| self.clearances[*point])
    }

    /// Lets the destroy of a replacement go on once its new values have passed the rules, or calls it off.
    pub fn settle_approval(&mut self, address: &Address, is_approved: bool) {
        match self.work.order.approvals.get(address) {
            Some(point) if is_approved => self.schedule.complete(*point),
            Some(point) => self.schedule.fail(*point),
            None => {}
        }
    }

    /// The call that destroys a resource, if one is needed.
    fn job(&self, task: usize, address: &Address, state: &mut State) -> Option<Job> {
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
        let call = self.engine.call(Method::Destroy, address, step.sort, value, &self.directory);
        Some(Job { task, call, intent: Some(intent) })
    }
}

impl Tasks for Teardown<'_> {
    fn next(&mut self, state: &mut State) -> Option<Job> {
        loop {
            let task = self.schedule.next()?;
            let is_blocked = self.schedule.is_blocked(task);
            match &self.work.order.points[task] {
                Point::Record(_) if is_blocked => self.schedule.fail(task),
                Point::Record(address) => match self.job(task, address, state) {
                    Some(job) => return Some(job),
                    None => self.schedule.complete(task),
                },
                Point::Start(address) => {
                    self.clearances[task] = if is_blocked { Clearance::Refused } else { Clearance::Given };
                    self.decided.push(address);
                }
                Point::Deletions => self.schedule.complete(task),
                Point::Approval => {}
            }
        }
    }

    fn finish(&mut self, task: usize, reply: Reply, state: &mut State) -> Ending {
        let Point::Record(address) = &self.work.order.points[task] else { return Ending::Failed(None) };
        if let Err(message) = reply.answer {
            let problem = failed(Operation::Destroy, address, &message).note(format!("the next apply {AFTER_FAILURE}"));
            self.failures.insert(address.clone(), problem);
            self.schedule.fail(task);
            return Ending::Failed(Some(AFTER_FAILURE));
        }
        state.remove(&address.to_string());
        self.schedule.complete(task);
        Ending::Succeeded
    }
}
