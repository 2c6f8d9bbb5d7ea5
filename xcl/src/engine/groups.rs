//! What each resource waits for, with everything else looked through.
//!
//! When 10,000 resources wait for a module of 10,000, a list for each would be quadratic. So a long list becomes a
//! *group*: a record of its own, which resources and other groups name in its place. A group never changes with the
//! configuration, so a resource that an apply does not reach still waits for what it did.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::state::record::Record;
use super::state::records::State;

/// The most entries that are handed on as they are.
const LONGEST: usize = 8;

/// Finds the dependencies of a plan's resources, slot by slot, dependencies first.
pub(super) struct Grouper {
    /// For each slot, what a reader of it waits for: itself if it is a resource, else what is behind it.
    behind: HashMap<usize, Arc<[String]>>,
    /// The address of each group, by its members.
    known: HashMap<Vec<String>, String>,
    next: u64,
    /// The groups that state does not have yet.
    added: HashMap<String, Record>,
}

impl Grouper {
    pub fn new(state: &State) -> Grouper {
        Grouper {
            behind: HashMap::new(),
            known: state.groups().map(|group| (group.dependencies.clone(), group.address.to_string())).collect(),
            next: free_number(state),
            added: HashMap::new(),
        }
    }

    /// What is behind these slots. Sorted.
    pub fn gather(&self, slots: impl IntoIterator<Item = usize>) -> Vec<String> {
        let lists = slots.into_iter().filter_map(|slot| self.behind.get(&slot));
        let mut all: Vec<&String> = lists.flat_map(|list| list.iter()).collect();
        all.sort();
        all.dedup();
        all.into_iter().cloned().collect()
    }

    pub fn add_resource(&mut self, slot: usize, address: String) {
        self.behind.insert(slot, [address].into());
    }

    /// Looks through a slot that is no resource, to `members`. If they become a group, it gives that.
    pub fn look_through(&mut self, slot: usize, members: &[String]) -> Option<&str> {
        if members.len() <= LONGEST {
            self.behind.insert(slot, members.into());
            return None;
        }
        let address = self.known.entry(members.to_vec()).or_insert_with(|| {
            let group = Record::group(self.next, members.to_vec());
            let address = group.address.to_string();
            self.next += 1;
            self.added.insert(address.clone(), group);
            address
        });
        self.behind.insert(slot, [address.clone()].into());
        Some(address)
    }

    /// Puts into state the new groups that these dependencies lead to.
    pub fn save<'a>(&'a self, dependencies: impl IntoIterator<Item = &'a String>, state: &mut State) {
        reach(dependencies, |address| {
            let Some(group) = self.added.get(address) else { return &[] };
            state.put(group.clone());
            &group.dependencies
        });
    }
}

/// A number that no group in state has, nor any after it.
pub(super) fn free_number(state: &State) -> u64 {
    let numbers = state.groups().filter_map(|group| group.address.name()?.parse::<u32>().ok());
    numbers.max().map_or(0, |last| u64::from(last) + 1)
}

/// Calls `visit` once for each address that `start` names, directly or through the members that `visit` gives.
pub(super) fn reach<'a>(start: impl IntoIterator<Item = &'a String>, mut visit: impl FnMut(&'a str) -> &'a [String]) {
    let mut waiting = Vec::from_iter(start);
    let mut seen = HashSet::new();
    while let Some(address) = waiting.pop() {
        if seen.insert(address) {
            waiting.extend(visit(address));
        }
    }
}

/// Removes the groups that no resource waits for any more.
pub(super) fn sweep(state: &mut State) {
    let mut unused: HashMap<String, &Record> = state.groups().map(|group| (group.address.to_string(), group)).collect();
    reach(state.resources().into_iter().flat_map(|record| &record.dependencies), |address| {
        unused.remove(address).map_or(&[], |group| &group.dependencies)
    });
    for address in unused.into_keys().collect::<Vec<_>>() {
        state.remove(&address);
    }
}
