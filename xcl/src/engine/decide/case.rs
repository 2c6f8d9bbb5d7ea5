//! One configured resource on its way to a decision, and the rules that decide it.

use xcl_core::diagnostic::{Code, Problem, printable};
use xcl_core::resource;
use xcl_core::run::Lifecycle;
use xcl_core::schema::Schema;

use crate::engine::news::{Follower, News};
use crate::engine::plan::Step;
use crate::engine::saved::Saved;
use crate::engine::state::Status;
use crate::engine::state::record::History;
use crate::engine::traversal::Evaluated;
use crate::{Action, Change, Decision, PlannedResource, Value};

pub(super) struct Case {
    pub entity: Evaluated,
    pub lifecycle: Lifecycle,
    pub saved: Option<Saved>,
    /// The resource as it is; `None` if it does not exist, or is not xcl's.
    pub present: Option<Value>,
    pub dependencies: Vec<String>,
    pub is_imported: bool,
    /// Its provider has found it at this address.
    pub was_found: bool,
    /// An operator asks for its replacement.
    pub is_condemned: bool,
    /// For a run-time type: what its provider keeps beside it, the value that the provider has planned, and the paths
    /// whose change replaces it.
    pub private: Value,
    pub foreseen: Option<Value>,
    pub replacing: Vec<String>,
}

pub(super) struct Verdict {
    pub action: Action,
    pub reason: Option<String>,
}

impl Verdict {
    fn because(action: Action, reason: impl Into<String>) -> Verdict {
        Verdict { action, reason: Some(reason.into()) }
    }
}

/// The error for a plan that destroys what `prevent_destroy` guards.
pub(super) fn guarded(resource: &PlannedResource) -> Problem {
    let verb = if resource.action == Action::Replace { "replace" } else { "delete" };
    Problem::new(Code::PreventDestroy, format!("cannot {verb} {}: `prevent_destroy` guards it", resource.address))
        .note(format!("the plan would {verb} it because {}", resource.reason().unwrap_or_default()))
        .note("to destroy it, first apply its block with `prevent_destroy = false`, in a plan that does not destroy it")
        .note("to let go of it, write a `removed` block, or use `state rm`")
        .entity(&resource.address)
}

impl Case {
    fn unfinished(&self) -> Option<Status> {
        self.saved.as_ref().filter(|_| !self.is_imported)?.record.unfinished()
    }

    fn is_unclaimed(&self) -> bool {
        !self.is_imported && self.saved.as_ref().is_some_and(|saved| saved.is_unclaimed)
    }

    /// Whether `prevent_destroy` forbids its replacement. A guard that this very plan lifts still does, except on a
    /// resource that was never wholly created: every plan replaces that, so no plan could lift its guard alone.
    pub fn is_guarded(&self) -> bool {
        let is_saved_guarded = self.saved.as_ref().is_some_and(|saved| saved.record.history.prevent_destroy);
        match self.lifecycle.prevent_destroy {
            Some(false) => is_saved_guarded && self.unfinished() != Some(Status::Creating),
            configured => is_saved_guarded || configured == Some(true),
        }
    }

    pub fn follower(&self, news: &News) -> Follower {
        let dependencies = self.dependencies.clone();
        match self.saved.as_ref().filter(|_| !self.is_imported) {
            Some(Saved { record, .. }) => {
                Follower { dependencies, saved_dependencies: record.dependencies.clone(), told: record.history.told }
            }
            None => Follower { dependencies, saved_dependencies: Vec::new(), told: news.round - 1 },
        }
    }

    /// Its configuration, with the present value at each path that is ignored.
    fn wanted(&self, present: &Value) -> Value {
        resource::with_ignored(&self.lifecycle, &self.entity.value, present)
    }

    /// How its configuration differs from the resource.
    pub fn changes(&self, schema: &Schema, present: &Value) -> Vec<Change> {
        resource::configured_changes(schema, self.entity.sort, present, &self.wanted(present))
    }

    /// The verdict for a resource that does not exist.
    pub fn creation(&self) -> Verdict {
        match &self.saved {
            None => Verdict { action: Action::Create, reason: None },
            Some(saved) if saved.is_unclaimed => Verdict::because(
                Action::Create,
                "its last create failed or was cut off before a claim, so something may be left of it",
            ),
            Some(saved) if saved.is_half_made() => {
                Verdict::because(Action::Create, "its last create failed or was cut off")
            }
            Some(_) => Verdict::because(Action::Create, "it is gone"),
        }
    }

    /// The replacement that its provider has no say in, if there is one.
    pub fn forced(&self, schema: &Schema, news: &News, changes: &[Change]) -> Option<Verdict> {
        let replace = |reason: String| Some(Verdict::because(Action::Replace, reason));
        if self.is_condemned {
            let doubt = if self.is_unclaimed() { ", though xcl may not have made what is there" } else { "" };
            return replace(format!("its replacement is asked for{doubt}"));
        }
        if self.unfinished() == Some(Status::Creating) {
            return replace("its last apply failed or was cut off".to_owned());
        }
        if let Some(change) = changes.iter().find(|change| change.forces_replacement()) {
            let how = if change.new_value().is_known() { "changes" } else { "may change" };
            return replace(format!("`{}` {how}", change.path()));
        }
        if let Some(reason) = self.triggered(news) {
            return replace(reason);
        }
        let told = self.follower(news).told;
        let mut named = resource::replacing_references(schema, self.entity.sort, &self.entity.value).into_iter();
        let remade = named.find(|address| news.last_created(address) > told)?;
        replace(format!("it belongs to {remade}, which is created anew"))
    }

    /// Why `replace_triggered_by` replaces it, if it does. An entry that is only now added triggers nothing.
    fn triggered(&self, news: &News) -> Option<String> {
        let saved = &self.saved.as_ref().filter(|_| !self.is_imported)?.record.triggers;
        let triggers = news.triggers(Some(&self.lifecycle));
        let has_changed = |(text, now): &(&str, &Value)| saved.get(text).is_some_and(|then| then != *now);
        let (text, now) = triggers.entries()?.find(has_changed)?;
        let how = if now.is_known() { "changes" } else { "may change" };
        Some(format!("`{}` in its `replace_triggered_by` {how}", printable(text)))
    }

    /// The verdict after its provider's `changed`.
    pub fn decided(&self, decision: Decision, reason: Option<String>, has_changes: bool) -> Verdict {
        match decision {
            Decision::Replace => Verdict::because(Action::Replace, reason.as_deref().unwrap_or("its provider says so")),
            _ if self.unfinished() == Some(Status::Updating) => {
                Verdict::because(Action::Update, "its last update failed or was cut off")
            }
            Decision::Update if has_changes => Verdict { action: Action::Update, reason: None },
            Decision::Update => Verdict::because(Action::Update, "its provider says so"),
            Decision::NoChange => Verdict { action: Action::Unchanged, reason: None },
        }
    }

    pub fn step(&self, action: Action, news: &News) -> Step {
        let follower = self.follower(news);
        let past = self.saved.as_ref().map(|saved| saved.record.history.clone()).unwrap_or_default();
        let history = History {
            prevent_destroy: self.lifecycle.prevent_destroy.unwrap_or(past.prevent_destroy),
            create_before_destroy: self.lifecycle.create_before_destroy,
            moved_from: past.moved_from.clone().filter(|_| !self.was_found),
            told: follower.told,
            ..past
        };
        let planned = match (action, &self.present) {
            (Action::Update | Action::Unchanged, Some(present)) if self.foreseen.is_none() => self.wanted(present),
            _ => self.entity.value.clone(),
        };
        Step {
            address: self.entity.address.clone(),
            sort: self.entity.sort,
            position: self.entity.position,
            action,
            saved: self.present.clone(),
            planned,
            follower,
            history,
            is_imported: self.is_imported,
            is_unclaimed: self.is_unclaimed(),
            is_condemned: self.is_condemned,
            old: None,
            triggers: news.triggers(Some(&self.lifecycle)),
            private: self.private.clone(),
            foreseen: self.foreseen.clone(),
        }
    }

    /// What the plan shows of it. `expected` is the value that it will have.
    pub fn describe(&self, schema: &Schema, verdict: Verdict, expected: &Value) -> PlannedResource {
        let mut resource = PlannedResource::new(&self.entity.address, verdict.action, verdict.reason);
        resource.imported = self.is_imported;
        resource.before = self.present.as_ref().map(resource::without_positions);
        resource.after = Some(resource::without_positions(expected));
        if verdict.action == Action::Unchanged {
            resource.action = if self.is_imported { Action::Import } else { Action::Unchanged };
            return resource;
        }
        let sort = self.entity.sort;
        resource.changes = resource::changes(schema, sort, self.present.as_ref(), Some(expected));
        resource::mark_as_replacing(&mut resource.changes, &self.replacing);
        let unknown = resource.changes.iter().filter(|change| !change.new_value().is_known());
        resource.unknown = unknown.map(|change| change.path().to_owned()).collect();
        if let (Some(saved), Some(present), false) = (&self.saved, &self.present, self.is_imported) {
            let paths: std::collections::HashSet<&str> = resource.changes.iter().map(Change::path).collect();
            let mut drift = resource::configured_changes(schema, sort, &saved.record.value, present);
            drift.retain(|drift| paths.contains(drift.path()));
            resource.drift = drift;
        }
        resource
    }
}
