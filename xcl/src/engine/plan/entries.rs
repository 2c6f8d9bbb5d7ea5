//! What a plan says of each resource and output.

use std::fmt;

use serde::Serialize;

use crate::{Address, Change, Value};

/// What a plan does to one resource.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// It is new or gone, or its last create failed and made nothing.
    Create,
    /// Its configuration changed, it drifted, or its last update failed.
    Update,
    /// It is destroyed and created again, for the [reason](PlannedResource::reason) that the plan gives.
    Replace,
    /// It was removed from the configuration, or disabled.
    Delete,
    /// Nothing.
    Unchanged,
    /// It gets another address in state, and nothing else changes.
    Move,
    /// It is adopted, and nothing else changes.
    Import,
    /// It leaves state, and is not destroyed.
    Forget,
}

impl Action {
    pub(in crate::engine) fn destroys(self) -> bool {
        matches!(self, Action::Replace | Action::Delete)
    }
}

/// One resource of a plan.
#[derive(Debug, Clone, Serialize)]
pub struct PlannedResource {
    pub(in crate::engine) address: Address,
    pub(in crate::engine) action: Action,
    pub(in crate::engine) changes: Vec<Change>,
    pub(in crate::engine) before: Option<Value>,
    pub(in crate::engine) after: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(in crate::engine) unknown: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(in crate::engine) reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(in crate::engine) drift: Vec<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(in crate::engine) moved_from: Option<Address>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(in crate::engine) imported: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(in crate::engine) create_before_destroy: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(in crate::engine) old: bool,
}

impl PlannedResource {
    pub(in crate::engine) fn new(address: &Address, action: Action, reason: Option<String>) -> PlannedResource {
        let address = address.clone();
        PlannedResource {
            address,
            action,
            changes: Vec::new(),
            before: None,
            after: None,
            unknown: Vec::new(),
            reason,
            drift: Vec::new(),
            moved_from: None,
            imported: false,
            create_before_destroy: false,
            old: false,
        }
    }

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

    /// Its value as the plan has found it. It is `None` if the resource does not exist, or is only forgotten.
    pub fn before(&self) -> Option<&Value> {
        self.before.as_ref()
    }

    /// The value that it will have, parts of which may not be known yet. It is `None` if the resource leaves.
    pub fn after(&self) -> Option<&Value> {
        self.after.as_ref()
    }

    /// The paths at which [`after`](Self::after) is not known until the apply.
    pub fn unknown_paths(&self) -> &[String] {
        &self.unknown
    }

    /// Why, in words. Each replacement and deletion has one.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// What something else has changed since the last apply, among the paths that this plan changes.
    pub fn drift(&self) -> &[Change] {
        &self.drift
    }

    /// Its address in state, if this plan moves it.
    pub fn moved_from(&self) -> Option<&Address> {
        self.moved_from.as_ref()
    }

    /// Whether this plan adopts it.
    pub fn is_imported(&self) -> bool {
        self.imported
    }

    /// Whether it is replaced by creating the new resource first, and destroying the old one last.
    pub fn creates_before_destroying(&self) -> bool {
        self.create_before_destroy
    }

    /// Whether this is about an [old resource](crate::state::SavedResource::is_old), and not the one at its address.
    pub fn is_old(&self) -> bool {
        self.old
    }
}

/// An output of the root that a plan changes.
#[derive(Debug, Clone, Serialize)]
pub struct OutputChange {
    pub(in crate::engine) address: Address,
    pub(in crate::engine) old: Value,
    pub(in crate::engine) new: Value,
}

impl OutputChange {
    /// Its address.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The value before; null for one that is added.
    pub fn old_value(&self) -> &Value {
        &self.old
    }

    /// The value after; null for one that is removed. It may not be known yet.
    pub fn new_value(&self) -> &Value {
        &self.new
    }
}

/// A saved resource whose `prevent_destroy` is set or lifted.
#[derive(Serialize)]
pub(in crate::engine) struct GuardChange {
    pub address: Address,
    pub prevent_destroy: bool,
}

/// How many resources a plan has of each [`Action`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    create: usize,
    update: usize,
    replace: usize,
    delete: usize,
    unchanged: usize,
    #[serde(skip_serializing_if = "is_zero")]
    r#move: usize,
    #[serde(skip_serializing_if = "is_zero")]
    import: usize,
    #[serde(skip_serializing_if = "is_zero")]
    forget: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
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
            Action::Move => &mut self.r#move,
            Action::Import => &mut self.import,
            Action::Forget => &mut self.forget,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { create, update, replace, delete, unchanged, r#move, import, forget } = self;
        write!(f, "{create} to create, {update} to update, {replace} to replace, {delete} to delete, ")?;
        for (count, verb) in [(r#move, "move"), (import, "import"), (forget, "forget")] {
            if *count > 0 {
                write!(f, "{count} to {verb}, ")?;
            }
        }
        write!(f, "{unchanged} unchanged")
    }
}
