//! The saved resources that leave: each is deleted, or forgotten if it was never xcl's.

use xcl_core::diagnostic::{Code, Problem};
use xcl_core::resource;

use super::case::guarded;
use super::refresh::refreshed;
use crate::engine::call::{Method, Reply};
use crate::engine::directory::Directory;
use crate::engine::news::Follower;
use crate::engine::plan::Step;
use crate::engine::saved::Saved;
use crate::engine::schedule::{Schedule, waits};
use crate::engine::state::records::State;
use crate::engine::walk::{Ending, Job, Tasks};
use crate::{Action, Address, Engine, Error, Plan, PlannedResource, Value};

pub(super) struct Leaver {
    pub saved: Saved,
    /// The resource as it is; `None` if it is gone, or is not xcl's.
    pub present: Option<Value>,
}

impl Leaver {
    pub fn new(saved: Saved) -> Leaver {
        Leaver { present: Some(saved.record.value.clone()).filter(|_| !saved.is_unclaimed), saved }
    }

    /// Plans its deletion for a reason. It is an error if it is guarded.
    pub fn add_to(self, plan: &mut Plan, reason: &str) -> Result<(), Problem> {
        let Leaver { saved: Saved { sort, record, is_unclaimed }, present } = self;
        let address = record.address;
        let (action, reason) = match &present {
            _ if is_unclaimed => (Action::Forget, "its create failed or was cut off before a claim"),
            Some(_) if record.old.is_some() => (Action::Delete, "it is left over from an earlier replacement"),
            Some(_) => (Action::Delete, reason),
            None => (Action::Delete, "it is gone already"),
        };
        let mut resource = PlannedResource::new(&address, action, Some(reason.to_owned()));
        resource.old = record.old.is_some();
        resource.before.clone_from(&present);
        if is_unclaimed {
            plan.work.warnings.push(never_made(&address, record.old));
        } else {
            let last_seen = present.as_ref().unwrap_or(&record.value);
            resource.changes = resource::changes(&plan.work.registry.schema, sort, Some(last_seen), None);
        }
        if present.is_some() && record.history.prevent_destroy {
            return Err(guarded(&resource));
        }
        plan.add(resource);
        let step = Step {
            address: address.clone(),
            sort,
            position: 0,
            action,
            saved: present,
            planned: Value::default(),
            follower: Follower::default(),
            history: record.history,
            is_imported: false,
            is_unclaimed,
            is_condemned: false,
            old: record.old,
            triggers: Value::default(),
            private: record.private,
            foreseen: None,
        };
        match record.old {
            Some(_) => plan.work.old_steps.push(step),
            None => _ = plan.work.steps.insert(address, step),
        }
        Ok(())
    }
}

fn never_made(address: &Address, old: Option<u32>) -> Problem {
    let what = if old.is_some() { format!("the replacement for {address}") } else { address.to_string() };
    let message = format!("{what} is forgotten and not destroyed: its create failed or was cut off before a claim");
    Problem::new(Code::State, message)
        .note(
            "whatever exists under its name is left as it is; if that create left something behind, remove it by hand",
        )
        .entity(address)
        .warning()
}

/// A task is a place among the leavers.
struct Reads<'a> {
    engine: &'a Engine,
    directory: &'a Directory,
    leavers: &'a mut [Leaver],
    /// Of the records in state.
    schedule: Schedule,
    /// For each record, its place among the leavers.
    places: Vec<Option<usize>>,
    failures: Vec<Problem>,
}

impl Tasks for Reads<'_> {
    fn next(&mut self, _: &mut State) -> Option<Job> {
        loop {
            let task = self.schedule.next()?;
            if let Some(Leaver { saved, present: Some(value) }) = self.places[task].map(|place| &self.leavers[place]) {
                let mut call =
                    self.engine.call(Method::Read, &saved.record.address, saved.sort, value.clone(), self.directory);
                call.briefing.private = saved.record.private.clone();
                return Some(Job { task, call, intent: None });
            }
            self.schedule.complete(task);
        }
    }

    fn finish(&mut self, task: usize, reply: Reply, _: &mut State) -> Ending {
        let Some(leaver) = self.places[task].map(|place| &mut self.leavers[place]) else { return Ending::Succeeded };
        if reply.answer.is_ok() {
            leaver.saved.record.private = reply.remarks.private.clone();
        }
        match refreshed(&self.directory.paths.schema, &leaver.saved, reply) {
            Ok(present) => {
                leaver.present = present;
                self.schedule.complete(task);
                Ending::Succeeded
            }
            Err(problem) => {
                self.failures.push(problem);
                Ending::Failed(None)
            }
        }
    }
}

impl Engine {
    /// Reads each leaver after those that it depends on.
    pub(super) async fn read_leavers(
        &self,
        leavers: &mut [Leaver],
        directory: &Directory,
        state: &mut State,
    ) -> Result<(), Error> {
        if leavers.is_empty() {
            return Ok(());
        }
        let records = state.records();
        let by_address: std::collections::HashMap<&Address, usize> =
            leavers.iter().map(|leaver| &leaver.saved.record.address).zip(0..).collect();
        let places = records.iter().map(|record| by_address.get(&record.address).copied()).collect();
        let schedule = Schedule::new(records.len(), waits(&records));
        let mut reads = Reads { engine: self, directory, leavers, schedule, places, failures: Vec::new() };
        self.walk_to_plan(&mut reads, state).await?;
        if reads.failures.is_empty() { Ok(()) } else { Err(xcl_core::diagnostic::failure(reads.failures)) }
    }
}
