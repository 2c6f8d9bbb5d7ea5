//! What an apply would do.

mod entries;
mod file;
mod late;
mod lines;
mod options;
mod order;
mod render;
mod work;

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::Serialize;

use super::state::Key;
use super::state::records::State;
use super::state::store::{Access, Header};
use crate::{Address, Diagnostic};
pub(super) use entries::GuardChange;
pub use entries::{Action, OutputChange, PlannedResource, Summary};
pub(super) use file::PlanFile;
pub use options::PlanOptions;
pub(super) use order::{Order, Point};
pub(super) use work::{Scope, Step, Work};

/// What an apply would do. `Display` gives it as a diff; it serializes as `{"summary": …, "resources": […], …}`.
#[derive(Serialize)]
#[must_use]
pub struct Plan {
    summary: Summary,
    resources: Vec<PlannedResource>,
    #[serde(skip)]
    unchanged: Vec<PlannedResource>,
    pub(super) output_changes: Vec<OutputChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) guard_changes: Vec<GuardChange>,
    has_state: bool,
    /// The path that state was applied from, if that is another and this plan destroys something.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) applied_from: Option<String>,
    /// Why the plan seems to be for another project than its state, if it destroys something.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) foreign: Vec<String>,
    /// It is carried out even if it is foreign.
    #[serde(skip)]
    pub(super) is_foreign_allowed: bool,
    #[serde(skip)]
    pub(super) warnings: Vec<Diagnostic>,
    #[serde(skip)]
    pub(super) work: Work,
    #[serde(skip)]
    pub(super) basis: Basis,
}

/// What a plan was made from, which its file must pin down.
pub(super) struct Basis {
    pub options: PlanOptions,
    pub header: Header,
    pub key: Option<Key>,
    /// A digest of the files and the variables, if the plan has values that it does not know yet.
    pub sources: Option<String>,
}

impl Plan {
    pub(super) fn new(work: Work, basis: Basis) -> Plan {
        Plan {
            summary: Summary::default(),
            resources: Vec::new(),
            unchanged: Vec::new(),
            output_changes: Vec::new(),
            guard_changes: Vec::new(),
            has_state: basis.header.format != 0,
            applied_from: None,
            foreign: Vec::new(),
            is_foreign_allowed: false,
            warnings: Vec::new(),
            work,
            basis,
        }
    }

    /// The number of resources of each action.
    pub fn summary(&self) -> Summary {
        self.summary
    }

    /// The resources that change: those that are configured in dependency order, those that leave, and those
    /// that only move.
    pub fn resources(&self) -> &[PlannedResource] {
        &self.resources
    }

    /// The other resources that the plan has looked at, in dependency order.
    pub fn unchanged_resources(&self) -> &[PlannedResource] {
        &self.unchanged
    }

    /// The outputs of the root that change.
    pub fn output_changes(&self) -> &[OutputChange] {
        &self.output_changes
    }

    /// Whether it changes a resource, an output, or a resource's `prevent_destroy`.
    pub fn has_changes(&self) -> bool {
        !self.resources.is_empty() || !self.output_changes.is_empty() || !self.guard_changes.is_empty()
    }

    /// Whether the plan is *foreign*: it destroys something in a state that seems to be another project's or another
    /// environment's. That state was last applied from another path, or with other overlays or variable files, or it
    /// holds none of the configuration's resources.
    ///
    /// [`Engine::apply`](crate::Engine::apply) refuses such a plan, unless it comes from a saved one or
    /// [`allow_another_project`](Self::allow_another_project) was called.
    pub fn is_for_another_project(&self) -> bool {
        !self.foreign.is_empty()
    }

    /// Lets the plan be applied even if it [is for another project](Self::is_for_another_project). Call this only
    /// after someone has seen the plan.
    pub fn allow_another_project(mut self) -> Plan {
        self.is_foreign_allowed = true;
        self
    }

    /// The warnings about the configuration and about the plan.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The plan as the text of a file, for [`Engine::restore_plan`](crate::Engine::restore_plan). It holds no secret.
    pub fn save(&self) -> String {
        PlanFile::of(self).to_text()
    }

    /// The resources that it deletes or replaces, other than those whose replacement was asked for.
    #[cfg(feature = "cli")]
    pub(crate) fn destroyed_unasked(&self) -> impl Iterator<Item = &PlannedResource> {
        let is_asked = |address| self.work.steps.get(address).is_some_and(|step| step.is_condemned);
        self.resources
            .iter()
            .filter(move |resource| resource.action.destroys() && (resource.old || !is_asked(&resource.address)))
    }

    /// The resources that exist and that it destroys, to replace them or for good.
    pub(crate) fn destroyed(&self) -> impl Iterator<Item = &PlannedResource> {
        let exists = |address| self.work.steps.get(address).is_some_and(|step| step.saved.is_some());
        self.resources
            .iter()
            .filter(move |resource| resource.action.destroys() && (resource.old || exists(&resource.address)))
    }

    #[cfg(feature = "cli")]
    pub(crate) fn has_state(&self) -> bool {
        self.has_state
    }

    pub(crate) fn is_destroy(&self) -> bool {
        self.work.program.is_none()
    }

    /// A destroy makes no state where there is none.
    pub(crate) fn access(&self) -> Access {
        if self.is_destroy() { Access::Lock } else { Access::Create }
    }

    pub(super) fn add(&mut self, resource: PlannedResource) {
        *self.summary.counter(resource.action) += 1;
        if resource.action == Action::Unchanged { self.unchanged.push(resource) } else { self.resources.push(resource) }
    }

    /// Settles the order of the apply, and says of each replacement that the rules cannot stop in time.
    pub(super) fn put_in_order(&mut self, state: &mut State) {
        if [Action::Replace, Action::Delete, Action::Forget].iter().all(|action| self.summary.count(*action) == 0) {
            return;
        }
        self.work.enter(state);
        let late = late::late_records(&self.work, state);
        late::number_old_resources(&mut self.work, state, &late);
        self.work.order = Order::of(&self.work, state, &late);
        for resource in self.resources.iter_mut().filter(|resource| resource.action == Action::Replace) {
            let Some(step) = self.work.steps.get(&resource.address).filter(|step| step.creates_first()) else {
                continue;
            };
            resource.create_before_destroy = true;
            if !step.history.create_before_destroy && self.work.registry.schema.is_run_time(step.sort) {
                *resource.reason.get_or_insert_default() += "; `create_before_destroy` of what depends on it holds for it \
                    too, so if the new one overwrites the old, both are gone until the next apply";
            }
        }
        let unapproved: HashSet<&Address> = self.work.order.unapproved.iter().collect();
        for resource in
            self.resources.iter_mut().filter(|resource| !resource.old && unapproved.contains(&resource.address))
        {
            *resource.reason.get_or_insert_default() +=
                "; it is destroyed before the rules can check its new values, which wait for that";
        }
    }

    /// Says where each resource comes from that moves, and lists those to which nothing else happens.
    pub(super) fn show_moves(&mut self, is_resource: impl Fn(&Address) -> bool) {
        let mut origins: HashMap<&Address, &Address> = self.work.moves.iter().map(|(from, to)| (to, from)).collect();
        for resource in &mut self.resources {
            if is_resource(&resource.address) || resource.action == Action::Forget {
                resource.moved_from = origins.remove(&resource.address).cloned();
            }
        }
        let (moved, unchanged): (Vec<_>, Vec<_>) =
            self.unchanged.drain(..).partition(|resource| origins.contains_key(&resource.address));
        self.unchanged = unchanged;
        *self.summary.counter(Action::Unchanged) -= moved.len();
        let mut moved: HashMap<Address, PlannedResource> =
            moved.into_iter().map(|resource| (resource.address.clone(), resource)).collect();
        for (from, to) in self.work.moves.iter().filter(|(_, to)| origins.contains_key(to) && is_resource(to)) {
            *self.summary.counter(Action::Move) += 1;
            let resource = moved.remove(to).unwrap_or_else(|| PlannedResource::new(to, Action::Move, None));
            self.resources.push(PlannedResource { action: Action::Move, moved_from: Some(from.clone()), ..resource });
        }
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
