//! Which of a resource's dependencies have changed without its provider being told.
//!
//! A list for each resource would be quadratic. So each record has the *round*, the number of the apply, that last
//! created and updated it, and the round up to which it was told of others. What is later than that is news, whether
//! this plan does it or an apply that stopped halfway did.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use xcl_core::resource;
use xcl_core::run::Lifecycle;

use super::state::records::State;
use crate::{Action, Address, ToValue, Value};

/// The rounds in which something was last created and updated.
#[derive(Clone, Copy, Default)]
pub(super) struct Rounds {
    pub created: u64,
    pub updated: u64,
}

impl Rounds {
    fn latest(self) -> u64 {
        self.created.max(self.updated)
    }
}

/// A resource as one that depends on others.
#[derive(Clone, Default)]
pub(super) struct Follower {
    /// As it is configured now. Sorted.
    pub dependencies: Vec<String>,
    /// As state has them.
    pub saved_dependencies: Vec<String>,
    /// The round up to which it was told.
    pub told: u64,
}

enum Link {
    Resource {
        address: Address,
        rounds: Rounds,
        /// This plan creates it, and state does not have it.
        is_new: bool,
    },
    /// With the latest rounds of its members.
    Group { members: Vec<String>, rounds: Rounds },
}

impl Link {
    fn rounds(&self) -> Rounds {
        let (Link::Resource { rounds, .. } | Link::Group { rounds, .. }) = self;
        *rounds
    }
}

type Links = HashMap<String, Link>;

/// The rounds of the resources that a plan has decided, and of the groups that lead to them. Clones share them.
#[derive(Clone)]
pub(super) struct News {
    /// The round of the apply that is being planned.
    pub round: u64,
    links: Arc<Mutex<Links>>,
}

fn latest_of(links: &Links, addresses: &[String]) -> Rounds {
    let mut latest = Rounds::default();
    for rounds in addresses.iter().filter_map(|address| links.get(address)).map(Link::rounds) {
        latest.created = latest.created.max(rounds.created);
        latest.updated = latest.updated.max(rounds.updated);
    }
    latest
}

/// The resources behind some dependencies that have changed after a round.
fn changed_after<'a>(links: &'a Links, dependencies: &'a [String], round: u64) -> HashSet<&'a str> {
    let mut found = HashSet::new();
    super::groups::reach(dependencies, |address| match links.get(address) {
        Some(Link::Group { members, rounds }) if rounds.latest() > round => members,
        Some(Link::Resource { rounds, .. }) if rounds.latest() > round => {
            found.insert(address);
            &[]
        }
        _ => &[],
    });
    found
}

impl News {
    pub fn new(state: &State) -> News {
        let histories = state.records().into_iter().map(|record| &record.history);
        let last = histories.map(|history| history.created.max(history.updated).max(history.told)).max();
        // Until the plan comes to a saved group, any of its members may have changed.
        let rounds = Rounds { created: u64::MAX, updated: u64::MAX };
        let groups = state
            .groups()
            .map(|group| (group.address.to_string(), Link::Group { members: group.dependencies.clone(), rounds }));
        News { round: last.unwrap_or(0).saturating_add(1), links: Arc::new(Mutex::new(groups.collect())) }
    }

    fn links(&self) -> MutexGuard<'_, Links> {
        self.links.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add_resource(&self, address: &Address, rounds: Rounds, is_new: bool) {
        self.links().insert(address.to_string(), Link::Resource { address: address.clone(), rounds, is_new });
    }

    /// Its members must have been added.
    pub fn add_group(&self, address: &str, members: Vec<String>) {
        let mut links = self.links();
        let rounds = latest_of(&links, &members);
        links.insert(address.to_owned(), Link::Group { members, rounds });
    }

    /// The last round in which a resource was or is to be created.
    pub fn last_created(&self, address: &str) -> u64 {
        self.links().get(address).map_or(0, |link| link.rounds().created)
    }

    /// What a resource's `replace_triggered_by` comes to. A whole resource stands in it as its rounds, which change
    /// whenever it is created or updated, and with nothing else.
    pub fn triggers(&self, lifecycle: Option<&Lifecycle>) -> Value {
        let Some(lifecycle) = lifecycle.filter(|lifecycle| !lifecycle.replace_triggered_by.is_empty()) else {
            return Value::default();
        };
        let links = self.links();
        let rounds =
            |address: &str| links.get(address).map(|link| vec![link.rounds().created, link.rounds().updated].into());
        let entries = lifecycle.replace_triggered_by.iter();
        let entries = entries.map(|(text, value)| (text.clone(), resource::with_entities_as(value, &rounds)));
        entries.collect::<BTreeMap<_, _>>().to_value()
    }

    /// Whether [`changed_for`](Self::changed_for) may find anything.
    pub fn has_any_for(&self, follower: &Follower) -> bool {
        latest_of(&self.links(), &follower.dependencies).latest() > follower.told
    }

    /// The dependencies that a resource has yet to be told of, by address.
    pub fn changed_for(&self, follower: &Follower) -> Vec<(Address, Action)> {
        let links = self.links();
        let followed = changed_after(&links, &follower.saved_dependencies, follower.told);
        let mut changed = Vec::new();
        for key in changed_after(&links, &follower.dependencies, follower.told) {
            let Some(Link::Resource { address, rounds, is_new }) = links.get(key) else { continue };
            // Of a dependency that it only gains now, the past is no news.
            let was_followed = followed.contains(key);
            let since = if was_followed { follower.told } else { self.round - 1 };
            if rounds.created > since && (was_followed || !is_new) {
                changed.push((address.clone(), Action::Replace));
            } else if rounds.updated > since {
                changed.push((address.clone(), Action::Update));
            }
        }
        changed.sort_by(|a, b| a.0.cmp(&b.0));
        changed
    }
}
