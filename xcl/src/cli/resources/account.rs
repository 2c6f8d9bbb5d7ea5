//! What an apply that failed has done, and what it has left.

use std::fmt::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;

use crate::{Address, Event, Operation, Stage};

/// How many calls of one outcome are named.
const MOST_NAMED: usize = 20;

const SECTIONS: [(Stage, &str); 4] = [
    (Stage::Finished, "Done"),
    (Stage::Failed, "Failed"),
    (Stage::Started, "Cut off"),
    (Stage::Skipped, "Not started"),
];

/// A call that has failed or was cut off, for `apply --json`.
#[derive(Serialize)]
pub(super) struct FailedCall {
    address: Address,
    operation: Operation,
}

/// The latest event of each call.
#[derive(Default)]
pub(super) struct Account(Mutex<Vec<Event>>);

impl Account {
    fn events(&self) -> MutexGuard<'_, Vec<Event>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn failures(&self) -> Vec<FailedCall> {
        let events = self.events();
        let failed = events.iter().filter(|event| matches!(event.stage(), Stage::Failed | Stage::Started));
        failed.map(|event| FailedCall { address: event.address().clone(), operation: event.operation() }).collect()
    }

    pub fn add(&self, event: &Event) {
        if event.message().is_some() {
            return;
        }
        let mut events = self.events();
        let is_its_start = |other: &Event| {
            (other.stage(), other.operation(), other.address()) == (Stage::Started, event.operation(), event.address())
        };
        if matches!(event.stage(), Stage::Finished | Stage::Failed)
            && let Some(start) = events.iter().rposition(is_its_start)
        {
            events.remove(start);
        }
        if event.operation() != Operation::Read || event.stage() != Stage::Finished {
            events.push(event.clone());
        }
    }

    /// Empty if the run did not come to its calls.
    pub fn text(&self) -> String {
        let events = self.events();
        if events.is_empty() {
            return String::new();
        }
        let mut text = "\nThe run did not finish.\n".to_owned();
        for (stage, title) in SECTIONS {
            let calls: Vec<&Event> = events.iter().filter(|event| event.stage() == stage).collect();
            if calls.is_empty() && matches!(stage, Stage::Started | Stage::Skipped) {
                continue;
            }
            let _ = writeln!(text, "  {title}: {}", calls.len());
            for call in calls.iter().take(MOST_NAMED) {
                let next_step = call.next_step().map(|step| format!("; the next apply {step}")).unwrap_or_default();
                let _ = writeln!(text, "    {} {}{next_step}", call.operation(), call.address());
            }
            if calls.len() > MOST_NAMED {
                let _ = writeln!(text, "    and {} more", calls.len() - MOST_NAMED);
            }
        }
        text + "The next apply keeps what was done, and goes on with the rest.\n"
    }
}
