//! What an apply needs of a plan, beyond what the plan shows.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use xcl_core::diagnostic::Problem;
use xcl_core::program::Program;
use xcl_core::resource;
use xcl_core::schema::{Schema, Sort};

use super::Action;
use crate::engine::directory::Directory;
use crate::engine::groups::Grouper;
use crate::engine::news::{Follower, News};
use crate::engine::state::record::History;
use crate::{Address, Registry, Value};

/// What is decided for one resource.
pub(in crate::engine) struct Step {
    pub address: Address,
    pub sort: Sort,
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
    /// Its last create failed and had claimed nothing.
    pub is_unclaimed: bool,
}

impl Step {
    /// What readers of the resource can count on before its action is done.
    pub fn expected(&self, schema: &Schema, value: &Value) -> Value {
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
    /// The outputs, lookups and entities without a provider, as far as the plan knew them.
    pub values: HashMap<Address, Value>,
    /// The addresses of such records that are no longer configured.
    pub outdated: Vec<Address>,
    pub directory: Directory,
    pub news: News,
    pub grouper: Grouper,
    /// What the apply warns of, beside what the configuration gives.
    pub warnings: Vec<Problem>,
    /// The path that state is to remember.
    pub origin: String,
    /// The version of the state that it was made against.
    pub version: String,
}
