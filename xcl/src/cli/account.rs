//! What an apply that failed has done, and what it has left.

use std::fmt::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Event, Operation, Stage};

/// How many calls of one outcome are named.
const MOST_NAMED: usize = 20;

/// The calls that have ended or were skipped.
#[derive(Default)]
pub(super) struct Account(Mutex<Vec<Event>>);

impl Account {
    fn events(&self) -> MutexGuard<'_, Vec<Event>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, event: &Event) {
        let is_lookup = event.operation() == Operation::Read && event.stage() == Stage::Finished;
        if event.stage() != Stage::Started && !is_lookup {
            self.events().push(event.clone());
        }
    }

    /// Empty if the run did not come to its calls.
    pub fn text(&self) -> String {
        let events = self.events();
        if events.is_empty() {
            return String::new();
        }
        let mut text = "\nThe run did not finish.\n".to_owned();
        for (stage, title) in [(Stage::Finished, "Done"), (Stage::Failed, "Failed"), (Stage::Skipped, "Not started")] {
            let calls: Vec<&Event> = events.iter().filter(|event| event.stage() == stage).collect();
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
