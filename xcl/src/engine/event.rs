//! The progress of a run.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use crate::Address;

/// A provider's work on one resource. A replacement is a destroy and then a create.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Operation {
    /// [`Provider::read`](crate::Provider::read) while planning, or [`Lookup::read`](crate::Lookup::read). The messages
    /// of [`Provider::changed`](crate::Provider::changed) count as a read's.
    Read,
    /// [`Provider::create`](crate::Provider::create).
    Create,
    /// [`Provider::update`](crate::Provider::update).
    Update,
    /// [`Provider::destroy`](crate::Provider::destroy).
    Destroy,
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// How far an [`Operation`] has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// The provider is being called.
    Started,
    /// It succeeded.
    Finished,
    /// It gave an error, panicked or timed out.
    Failed,
    /// It was planned and not begun, because something that it waits for failed or the run was cancelled.
    Skipped,
    /// It is still running, and has a [message](Event::message): from [`Context::progress`](crate::Context::progress),
    /// or of a [`Retry`](crate::Retry).
    Progress,
    /// It is about to end, and has a [message](Event::message) from [`Context::warn`](crate::Context::warn).
    Warning,
}

/// One step of progress. Events come one at a time, in the order in which they happen.
#[derive(Debug, Clone, Serialize)]
pub struct Event {
    pub(super) address: Address,
    pub(super) operation: Operation,
    pub(super) stage: Stage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) message: Option<String>,
    #[serde(skip)]
    pub(super) elapsed: Duration,
    #[serde(skip)]
    pub(super) next_step: Option<&'static str>,
}

impl Event {
    pub(super) fn new(address: &Address, operation: Operation, stage: Stage) -> Event {
        Event { address: address.clone(), operation, stage, message: None, elapsed: Duration::ZERO, next_step: None }
    }

    /// The resource.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// What is being done to it.
    pub fn operation(&self) -> Operation {
        self.operation
    }

    /// How far that has come.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// What the provider says at [`Stage::Progress`] and [`Stage::Warning`], on one line and without secrets.
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// How long the call took; zero unless it has finished or failed.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// After a create, an update or a destroy has failed, what the next apply does about it, in words.
    pub fn next_step(&self) -> Option<&str> {
        self.next_step
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(message) = &self.message {
            let kind = if self.stage == Stage::Warning { " warns" } else { "" };
            return write!(f, "{}: {}{kind}: {message}", self.address, self.operation);
        }
        write!(f, "{}: {} {}", self.address, self.operation, format!("{:?}", self.stage).to_lowercase())?;
        if matches!(self.stage, Stage::Finished | Stage::Failed) {
            write!(f, " after {:.1}s", self.elapsed.as_secs_f64())
        } else {
            Ok(())
        }
    }
}
