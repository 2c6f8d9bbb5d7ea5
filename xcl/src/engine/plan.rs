//! What an apply would do.

use std::collections::HashMap;
use std::fmt::{self, Write};
use std::sync::Arc;

use serde::Serialize;
use xcl_core::program::Program;
use xcl_core::schema::Sort;

use super::groups::Changing;
use super::state::record::Record;
use super::state::store::Stamp;
use crate::{Address, Change, Diagnostic, Registry, Value};

/// What a plan does to one resource.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// It is new, or gone.
    Create,
    /// Its configuration changed, or it drifted.
    Update,
    /// A `replace` field changed, its provider says so, or its last apply failed or was cut off.
    Replace,
    /// It was removed from the configuration, or disabled.
    Delete,
    /// Nothing.
    Unchanged,
}

/// One resource that a plan changes.
#[derive(Debug, Clone, Serialize)]
pub struct PlannedResource {
    pub(super) address: Address,
    pub(super) action: Action,
    pub(super) changes: Vec<Change>,
    /// Why, where the changes do not say.
    #[serde(skip)]
    pub(super) reason: Option<&'static str>,
}

impl PlannedResource {
    /// Its address.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// What is done to it.
    pub fn action(&self) -> Action {
        self.action
    }

    /// How it changes, by path.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }
}

/// How many resources a plan has of each [`Action`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    create: usize,
    update: usize,
    replace: usize,
    delete: usize,
    unchanged: usize,
}

impl Summary {
    /// The number of resources with this action.
    pub fn count(mut self, action: Action) -> usize {
        *self.counter(action)
    }

    pub(super) fn counter(&mut self, action: Action) -> &mut usize {
        match action {
            Action::Create => &mut self.create,
            Action::Update => &mut self.update,
            Action::Replace => &mut self.replace,
            Action::Delete => &mut self.delete,
            Action::Unchanged => &mut self.unchanged,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { create, update, replace, delete, unchanged } = self;
        write!(
            f,
            "{create} to create, {update} to update, {replace} to replace, {delete} to delete, {unchanged} unchanged"
        )
    }
}

/// What is decided for one resource.
pub(super) struct Step {
    pub address: Address,
    pub sort: Sort,
    pub action: Action,
    /// The resource as it was last read; `None` if it does not exist.
    pub saved: Option<Value>,
    /// Its configuration, as far as the plan knew it.
    pub planned: Value,
    /// State has it, and its provider does not.
    pub is_gone: bool,
    /// Sorted.
    pub dependencies: Vec<String>,
}

/// What an apply would do. `Display` gives it as a diff; it serializes as `{"summary": …, "resources": […]}`.
#[derive(Serialize)]
#[must_use]
pub struct Plan {
    pub(super) summary: Summary,
    pub(super) resources: Vec<PlannedResource>,
    #[serde(skip)]
    pub(super) warnings: Vec<Diagnostic>,
    #[serde(skip)]
    pub(super) steps: HashMap<String, Step>,
    #[serde(skip)]
    pub(super) changing: Changing,
    /// The groups that its steps name, and that state does not have yet.
    #[serde(skip)]
    pub(super) groups: Vec<Record>,
    #[serde(skip)]
    pub(super) registry: Registry,
    /// `None` for the plan of a destroy.
    #[serde(skip)]
    pub(super) program: Option<Arc<Program>>,
    /// The state that it was made against.
    #[serde(skip)]
    pub(super) stamp: Stamp,
}

impl Plan {
    /// The number of resources of each action.
    pub fn summary(&self) -> Summary {
        self.summary
    }

    /// The resources that change: those that are configured in dependency order, then those to delete.
    pub fn resources(&self) -> &[PlannedResource] {
        &self.resources
    }

    /// The configuration's warnings.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    pub(super) fn add(&mut self, step: Step, changes: Vec<Change>, reason: Option<&'static str>) {
        *self.summary.counter(step.action) += 1;
        if step.action != Action::Unchanged {
            self.resources.push(PlannedResource {
                address: step.address.clone(),
                action: step.action,
                changes,
                reason,
            });
        }
        match (step.action, step.is_gone) {
            (Action::Update | Action::Replace, _) => self.changing.add_resource(&step.address, step.action),
            (Action::Create, true) => self.changing.add_resource(&step.address, Action::Replace),
            _ => {}
        }
        self.steps.insert(step.address.to_string(), step);
    }

    pub(crate) fn render(&self, colour: bool) -> String {
        let paint = |mark: &str| match [("+", 32), ("-", 31), ("~", 33), ("-/+", 35)]
            .into_iter()
            .find(|(known, _)| colour && *known == mark)
        {
            Some((_, code)) => format!("\x1b[1;{code}m{mark}\x1b[0m"),
            None => mark.to_owned(),
        };
        let mut text = String::new();
        for PlannedResource { address, action, changes, reason } in &self.resources {
            let (mark, verb) = match action {
                Action::Create => ("+", "create"),
                Action::Replace => ("-/+", "replace"),
                Action::Delete => ("-", "delete"),
                Action::Update | Action::Unchanged => ("~", "update"),
            };
            let _ = writeln!(
                text,
                "{} {address} ({verb}{})",
                paint(mark),
                reason.map(|reason| format!(": {reason}")).unwrap_or_default()
            );
            for change in changes {
                let (mark, values) = match (change.old_value(), change.new_value()) {
                    (old, new) if old.is_null() => ("+", new.to_string()),
                    (old, new) if new.is_null() => ("-", old.to_string()),
                    (old, new) => ("~", format!("{old} -> {new}")),
                };
                let note = if change.forces_replacement() { " # forces replacement" } else { "" };
                let _ = writeln!(text, "    {} {} = {values}{note}", paint(mark), change.path());
            }
            text.push('\n');
        }
        let verdict = if self.resources.is_empty() { "No changes. " } else { "" };
        text + &format!("{verdict}Plan: {}.", self.summary)
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("summary", &self.summary)
            .field("resources", &self.resources)
            .finish_non_exhaustive()
    }
}
