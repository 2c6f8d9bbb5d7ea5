//! What each resource waits for, with everything else looked through.
//!
//! When 10,000 resources wait for a module of 10,000, a list for each would be quadratic. So a long list becomes a
//! *group*: a record of its own, which resources and other groups name in its place. A group never changes with the
//! configuration, so a resource that an apply does not reach still waits for what it did.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use xcl_core::program::Program;

use super::state::record::Record;
use super::state::session::Session;
use crate::{Action, Address};

/// The most entries that are handed on as they are.
const LONGEST: usize = 8;

/// Finds the dependencies of a plan's resources, node by node in the program's order.
pub(super) struct Grouper {
    /// For each node, what a reader of it waits for: itself if it is a resource, else what is behind it.
    behind: Vec<Arc<[String]>>,
    /// The address of each group, by its members.
    known: HashMap<Vec<String>, String>,
    next: u64,
    /// The groups that state does not have yet.
    pub added: Vec<Record>,
}

impl Grouper {
    pub fn new(program: &Program, session: &Session) -> Grouper {
        Grouper {
            behind: vec![Arc::default(); program.order().len()],
            known: session.groups().map(|group| (group.dependencies.clone(), group.address.to_string())).collect(),
            next: free_number(session),
            added: Vec::new(),
        }
    }

    fn gather(&self, program: &Program, node: usize) -> Vec<String> {
        let mut all: Vec<_> = program.dependencies(node).flat_map(|direct| self.behind[direct].iter()).collect();
        all.sort();
        all.dedup();
        all.into_iter().cloned().collect()
    }

    /// The dependencies of a resource.
    pub fn resource(&mut self, program: &Program, node: usize) -> Vec<String> {
        self.behind[node] = [program.address(node).to_string()].into();
        self.gather(program, node)
    }

    /// Looks through a node that is no resource.
    pub fn pass(&mut self, program: &Program, node: usize, changing: &Changing) {
        let members = self.gather(program, node);
        if members.len() <= LONGEST {
            self.behind[node] = members.into();
            return;
        }
        let address = self.known.entry(members.clone()).or_insert_with(|| {
            let group = Record::group(self.next, members.clone());
            let address = group.address.to_string();
            self.next += 1;
            self.added.push(group);
            address
        });
        changing.add_group(address, members);
        self.behind[node] = [address.clone()].into();
    }
}

/// A number that no group in state has, nor any after it.
pub(super) fn free_number(session: &Session) -> u64 {
    let numbers = session.groups().filter_map(|group| group.address.name()?.parse::<u32>().ok());
    numbers.max().map_or(0, |last| u64::from(last) + 1)
}

/// Calls `visit` once for each address that `start` names, directly or through the members that `visit` gives.
pub(super) fn reach<'a>(start: impl IntoIterator<Item = &'a String>, mut visit: impl FnMut(&'a str) -> &'a [String]) {
    let (mut waiting, mut seen) = (Vec::from_iter(start), HashSet::new());
    while let Some(address) = waiting.pop() {
        if seen.insert(address) {
            waiting.extend(visit(address));
        }
    }
}

/// Removes the groups that no resource waits for any more.
pub(super) fn sweep(session: &mut Session) {
    let (groups, others): (Vec<&Record>, Vec<&Record>) =
        session.records().into_iter().partition(|record| record.is_group());
    let mut unused: HashMap<String, &Record> =
        groups.into_iter().map(|group| (group.address.to_string(), group)).collect();
    reach(others.iter().flat_map(|record| &record.dependencies), |address| {
        unused.remove(address).map_or(&[], |group| &group.dependencies)
    });
    unused.into_keys().collect::<Vec<_>>().iter().for_each(|address| session.remove(address));
}

enum Link {
    Resource(Address, Action),
    Group(Vec<String>),
}

/// The resources that a plan updates or replaces, and the groups that lead to them. Clones share their contents.
#[derive(Clone, Default)]
pub(super) struct Changing(Arc<Mutex<HashMap<String, Link>>>);

impl Changing {
    fn links(&self) -> MutexGuard<'_, HashMap<String, Link>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add_resource(&self, address: &Address, action: Action) {
        self.links().insert(address.to_string(), Link::Resource(address.clone(), action));
    }

    fn add_group(&self, address: &str, mut members: Vec<String>) {
        let mut links = self.links();
        members.retain(|member| links.contains_key(member));
        if !members.is_empty() {
            links.insert(address.to_owned(), Link::Group(members));
        }
    }

    /// Those that a resource with these dependencies waits for, by address.
    pub fn among(&self, dependencies: &[String]) -> Vec<(Address, Action)> {
        let (links, mut found) = (self.links(), Vec::new());
        reach(dependencies, |address| match links.get(address) {
            Some(Link::Group(members)) => members,
            Some(Link::Resource(address, action)) => {
                found.push((address.clone(), *action));
                &[]
            }
            None => &[],
        });
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found
    }
}
