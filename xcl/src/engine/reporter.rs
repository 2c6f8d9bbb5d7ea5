//! What a provider says during a call, on its way to the engine with the secrets taken out.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::mpsc::UnboundedSender;
use xcl_core::diagnostic::{Code, Problem, printable};

use super::redact::hide_secrets;
use super::{Event, Operation, Stage};
use crate::{Address, Value};

pub(crate) struct Reporter {
    pub address: Address,
    heard: Mutex<Heard>,
}

#[derive(Default)]
struct Heard {
    /// The operation that the call's events are part of, and where they go.
    events: Option<(Operation, UnboundedSender<Event>)>,
    /// Every value that the provider has been given, or has claimed.
    seen: Vec<Value>,
    /// These two wait for the end of the call, when its computed secrets are known too.
    warnings: Vec<String>,
    reason: Option<String>,
    has_claimed: bool,
}

/// The problem that a provider's warning is reported as; `None` for any other event.
pub(super) fn warning_of(event: &Event) -> Option<Problem> {
    let message = event.message().filter(|_| event.stage == Stage::Warning)?;
    Some(Problem::new(Code::Provider, format!("{}: {message}", event.address)).entity(&event.address).warning())
}

impl Reporter {
    pub(super) fn new(address: &Address) -> Reporter {
        Reporter { address: address.clone(), heard: Mutex::default() }
    }

    fn heard(&self) -> MutexGuard<'_, Heard> {
        self.heard.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn send_to(&self, events: UnboundedSender<Event>, operation: Operation) {
        self.heard().events = Some((operation, events));
    }

    /// Hides the secrets of these values from now on.
    pub fn see(&self, values: impl IntoIterator<Item = Value>) {
        self.heard().seen.extend(values);
    }

    pub fn hide(&self, text: &str) -> String {
        hide_secrets(text, &self.heard().seen)
    }

    /// A text without secrets, on one line, and safe for a terminal.
    pub fn line(&self, text: &str) -> String {
        printable(&self.hide(text).lines().collect::<Vec<_>>().join(" ")).to_string()
    }

    pub(super) fn say(&self, stage: Stage, text: &str) {
        let message = Some(self.line(text));
        if let Some((operation, events)) = &self.heard().events {
            let _ = events.send(Event { message, ..Event::new(&self.address, *operation, stage) });
        }
    }

    pub(super) fn warn(&self, text: String) {
        let warnings = &mut self.heard().warnings;
        // Each attempt of a call that is made again may give the same one.
        if !warnings.contains(&text) {
            warnings.push(text);
        }
    }

    pub(super) fn give_reason(&self, text: String) {
        self.heard().reason = Some(text);
    }

    pub(super) fn note_claim(&self, entity: Value) {
        let mut heard = self.heard();
        heard.has_claimed = true;
        heard.seen.push(entity);
    }

    pub(super) fn has_claimed(&self) -> bool {
        self.heard().has_claimed
    }

    /// Sends the warnings of a call that has ended, and gives its reason for a replacement.
    pub fn conclude(&self) -> Option<String> {
        let warnings = std::mem::take(&mut self.heard().warnings);
        warnings.iter().for_each(|warning| self.say(Stage::Warning, warning));
        let reason = self.heard().reason.take();
        reason.map(|reason| self.line(&reason))
    }
}
