//! What an apply needs of a plan, beyond what the plan shows.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use xcl_core::diagnostic::Problem;
use xcl_core::program::Program;
use xcl_core::resource;
use xcl_core::schema::{Schema, Sort};

use super::{Action, Order};
use crate::engine::directory::Directory;
use crate::engine::groups::Grouper;
use crate::engine::news::{Follower, News};
use crate::engine::rules::Rules;
use crate::engine::state::Status;
use crate::engine::state::applied_from::AppliedFrom;
use crate::engine::state::record::{History, Record};
use crate::engine::state::records::State;
use crate::{Address, Registry, Value};

/// What is decided for one resource.
pub(in crate::engine) struct Step {
    pub address: Address,
    pub sort: Sort,
    /// The place of its block in the program's order; 0 if it leaves.
    pub position: usize,
    /// Never `Move` or `Import`: for its provider, those are `Unchanged`.
    pub action: Action,
    /// The resource as it was last read; `None` if it does not exist, or is not xcl's.
    pub saved: Option<Value>,
    /// Its configuration, as far as the plan knew it.
    pub planned: Value,
    pub follower: Follower,
    /// As state has it once the apply has begun.
    pub history: History,
    pub is_imported: bool,
    /// Its last create failed or was cut off before a claim.
    pub is_unclaimed: bool,
    /// An operator has asked for its replacement.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line asks for consent"))]
    pub is_condemned: bool,
    /// For an old resource, its number. For a replacement that creates first, the number that its old resource gets.
    pub old: Option<u32>,
    /// What its `replace_triggered_by` comes to, as far as the plan knew it.
    pub triggers: Value,
    /// For a run-time type: what its provider keeps beside `saved`, and the value that it has planned.
    pub private: Value,
    pub foreseen: Option<Value>,
}

impl Step {
    /// Whether the resource is configured, and so is in state after the apply.
    pub fn stays(&self) -> bool {
        !matches!(self.action, Action::Delete | Action::Forget)
    }

    /// Whether it is a replacement whose old resource is destroyed after the new one is created.
    pub fn creates_first(&self) -> bool {
        self.action == Action::Replace && self.old.is_some()
    }

    /// What readers of the resource can count on before its action is done.
    pub fn expected(&self, schema: &Schema, value: &Value) -> Value {
        if let Some(foreseen) = &self.foreseen {
            return foreseen.clone();
        }
        match (self.action, &self.saved) {
            (Action::Update, Some(saved)) => resource::before_update(schema, self.sort, value, saved),
            (Action::Unchanged, Some(saved)) => resource::unchanged(schema, self.sort, value, saved),
            _ => value.clone(),
        }
    }
}

/// The part of a configuration that a plan is about.
#[derive(Clone, Default)]
pub(in crate::engine) struct Scope {
    /// The nodes to evaluate, if not all.
    pub nodes: Option<HashSet<usize>>,
    /// The instances of those nodes that are left as they are.
    pub excluded: HashSet<Address>,
    /// With targets: the resources and lookups that change.
    pub changed: HashSet<Address>,
    /// The outputs outside the targets that read those, as far as the plan knows their new values.
    pub affected_outputs: HashMap<Address, Value>,
}

pub(in crate::engine) struct Work {
    pub registry: Registry,
    /// What the apply evaluates; `None` for a destroy.
    pub program: Option<Arc<Program>>,
    pub scope: Scope,
    /// Pairs of an old and a new address. They are carried out first, and then what is `forgotten`.
    pub moves: Vec<(Address, Address)>,
    pub forgotten: Vec<Address>,
    pub steps: HashMap<Address, Step>,
    /// For the old resources that earlier applies have left.
    pub old_steps: Vec<Step>,
    /// The outputs, lookups and entities without a provider, as far as the plan knew them.
    pub values: HashMap<Address, Value>,
    /// The resources and groups that each output reads.
    pub output_dependencies: HashMap<Address, Vec<String>>,
    /// The lookups that wait for a deletion, each with the place of its block in the program's order.
    pub late_lookups: Vec<(Address, usize)>,
    /// The records that are no resources and are no longer configured, or can no longer be evaluated.
    pub outdated: Vec<Address>,
    pub directory: Directory,
    pub news: News,
    pub grouper: Grouper,
    /// What the apply warns of, beside what the configuration gives.
    pub warnings: Vec<Problem>,
    /// What state is to remember.
    pub applied_from: AppliedFrom,
    /// `None` if the program has no rules, and in a destroy.
    pub rules: Option<Rules>,
    pub order: Order,
    /// The entities and outputs for which the apply stores a secret.
    pub secret_holders: Vec<Address>,
    /// The version of the state that it was made against.
    pub version: String,
}

impl Work {
    /// Puts into state what must be there before the first call: the new groups, each guard, and what is adopted only
    /// to be replaced.
    pub fn enter(&self, state: &mut State) {
        let of_steps = self.steps.values().flat_map(|step| &step.follower.dependencies);
        self.grouper.save(of_steps.chain(self.output_dependencies.values().flatten()), state);
        for step in self.steps.values() {
            let stored = state.get(&step.address.to_string()).filter(|record| record.is_resource());
            match (stored, &step.saved) {
                (_, Some(adopted)) if step.is_imported && step.action == Action::Replace => state.put(Record {
                    status: Some(Status::Ready),
                    dependencies: step.follower.dependencies.clone(),
                    version: resource::version(&self.registry.schema, step.sort),
                    history: step.history.finished(),
                    private: step.private.clone(),
                    ..Record::plain(step.address.clone(), 0, adopted.clone())
                }),
                (Some(record), _) => {
                    let History { prevent_destroy, create_before_destroy, moved_from, .. } = step.history.clone();
                    let history =
                        History { prevent_destroy, create_before_destroy, moved_from, ..record.history.clone() };
                    if history != record.history {
                        state.put(Record { history, ..record.clone() });
                    }
                }
                (None, _) => {}
            }
        }
    }
}
