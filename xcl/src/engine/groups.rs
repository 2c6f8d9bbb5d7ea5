//! What each resource waits for, with everything else looked through.
//!
//! When 10,000 resources wait for a module of 10,000, a list for each would be quadratic. So a long list becomes a
//! *group*: a record of its own, which resources and other groups name in its place. A group never changes with the
//! configuration, so a resource that an apply does not reach still waits for what it did.
//!
//! An instance that reads a collection may pick one element by its own key, as in `lookup(disk, each.key)`. It waits
//! for all that is behind the collection, through a group that is marked as *one of* its members.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use xcl_core::run::Evaluation;
use xcl_core::schema::Sort;

use super::state::record::{Record, is_group_address};
use super::state::records::State;

/// The most entries that are handed on as they are.
const LONGEST: usize = 8;

/// Finds the dependencies of a plan's resources, slot by slot, dependencies first.
pub(super) struct Grouper {
    /// For each slot, what a reader of it waits for: itself if it is a resource, else what is behind it.
    behind: HashMap<usize, Arc<[String]>>,
    /// The address of each group, by its members and whether it is one of them.
    known: HashMap<(Vec<String>, bool), String>,
    next: u64,
    /// The groups that state does not have yet.
    added: HashMap<String, Record>,
    /// The groups that were named since this was last emptied, with their members.
    pub named: Vec<(String, Vec<String>)>,
}

impl Grouper {
    pub fn new(state: &State) -> Grouper {
        Grouper {
            behind: HashMap::new(),
            known: state
                .groups()
                .map(|group| ((group.dependencies.clone(), group.is_one_of), group.address.to_string()))
                .collect(),
            next: free_number(state),
            added: HashMap::new(),
            named: Vec::new(),
        }
    }

    /// What a slot waits for. Sorted.
    pub fn gather(&mut self, evaluation: &Evaluation, slot: usize) -> Vec<String> {
        let mut all = Vec::new();
        let is_instance = evaluation.sort(slot).is_some() && evaluation.address(slot).key().is_some();
        let declared = if is_instance { evaluation.declared_dependencies(slot) } else { Vec::new() };
        for dependency in evaluation.dependencies(slot) {
            let Some(members) = self.behind.get(&dependency).cloned() else { continue };
            let is_several = members.len() > 1 || members.first().is_some_and(|only| is_group_address(only));
            let is_collection = is_several && !matches!(evaluation.sort(dependency), Some(Sort::Entity(_)));
            if is_instance && is_collection && !declared.contains(&dependency) {
                all.push(self.group(members.to_vec(), true));
            } else {
                all.extend_from_slice(&members);
            }
        }
        all.sort();
        all.dedup();
        all
    }

    pub fn add_resource(&mut self, slot: usize, address: String) {
        self.behind.insert(slot, [address].into());
    }

    /// Lets the readers of a slot that is no resource wait for what is behind it, and gives that.
    pub fn look_through(&mut self, evaluation: &Evaluation, slot: usize) -> &[String] {
        let mut members = self.gather(evaluation, slot);
        if members.len() > LONGEST {
            members = vec![self.group(members, false)];
        }
        self.behind.entry(slot).insert_entry(members.into()).into_mut()
    }

    /// The address of the group of these members.
    fn group(&mut self, members: Vec<String>, is_one_of: bool) -> String {
        let address = self.known.entry((members.clone(), is_one_of)).or_insert_with(|| {
            let group = Record { is_one_of, ..Record::group(self.next, members.clone()) };
            let address = group.address.to_string();
            self.next += 1;
            self.added.insert(address.clone(), group);
            address
        });
        self.named.push((address.clone(), members));
        address.clone()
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

/// Removes the groups that no resource or output waits for any more.
pub(super) fn sweep(state: &mut State) {
    let mut unused: HashMap<String, &Record> = state.groups().map(|group| (group.address.to_string(), group)).collect();
    let readers = state.with_old_records().into_iter().filter(|record| !record.is_group());
    reach(readers.flat_map(|record| &record.dependencies), |address| {
        unused.remove(address).map_or(&[], |group| &group.dependencies)
    });
    for address in unused.into_keys().collect::<Vec<_>>() {
        state.remove(&address);
    }
}
