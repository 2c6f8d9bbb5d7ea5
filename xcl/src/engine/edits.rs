//! Moving and forgetting what is in state, which needs no provider.

use std::collections::{HashMap, HashSet};

use xcl_core::diagnostic::Problem;
use xcl_core::resource;

use super::groups;
use super::state::record::Record;
use super::state::records::State;
use crate::{Address, Code};

/// The addresses that the resources name in their `Ref`s, directly or through other entities.
pub(super) fn referenced(state: &State) -> HashSet<String> {
    let mut found = HashSet::new();
    let mut waiting = state.resources();
    waiting.extend(state.old_records());
    while let Some(record) = waiting.pop() {
        for address in resource::references(&record.value) {
            if found.insert(address.to_owned()) {
                waiting.extend(state.get(address).filter(|named| !named.is_resource()));
            }
        }
    }
    found
}

/// Forgets records. Each leaves a group in its place, so that what waited for it still waits for what it did. While a
/// resource has a `Ref` to one, its value stays too, for that resource's provider to resolve.
pub(super) fn forget(state: &mut State, addresses: &[Address]) {
    if addresses.is_empty() {
        return;
    }
    let named: HashSet<&Address> = addresses.iter().collect();
    let old: Vec<String> = state.old_records().filter(|old| named.contains(&old.address)).map(Record::key).collect();
    old.iter().for_each(|key| state.remove(key));
    let mut stand_ins = HashMap::new();
    for (address, number) in addresses.iter().map(Address::to_string).zip(groups::free_number(state)..) {
        let Some(record) = state.get(&address).cloned() else { continue };
        let group = Record::group(number, record.dependencies);
        stand_ins.insert(address, group.address.to_string());
        state.put(group);
        state.put(Record { version: record.version, ..Record::plain(record.address, record.position, record.value) });
    }
    let referenced = referenced(state);
    stand_ins.keys().filter(|address| !referenced.contains(*address)).for_each(|address| state.remove(address));
    for mut record in state.with_old_records().into_iter().cloned().collect::<Vec<_>>() {
        redirect(&mut record.dependencies, |address| Some(stand_ins.get(address).unwrap_or(address).clone()));
        state.put(record);
    }
}

/// Gives records other addresses, and rewrites all that names them. `moves` are pairs of an old and a new address.
///
/// An error comes with the index of the move that is refused. A resource never takes the place of another.
pub(super) fn rename(state: &mut State, moves: &[(Address, Address)]) -> Result<(), (usize, Problem)> {
    let destinations: HashMap<String, Address> =
        moves.iter().map(|(from, to)| (from.to_string(), to.clone())).collect();
    let mut arrivals = HashSet::new();
    for (index, (from, to)) in moves.iter().enumerate() {
        let key = to.to_string();
        let is_resource = |address: &str| state.get(address).is_some_and(Record::is_resource);
        let is_taken = is_resource(&key) && !destinations.contains_key(&key);
        let is_shared = !arrivals.insert(key) && is_resource(&from.to_string());
        if is_taken || is_shared {
            let why =
                if is_taken { "the state holds that address already" } else { "another resource moves there too" };
            let problem = Problem::new(Code::State, format!("cannot move {from} to {to}: {why}"));
            return Err((index, problem.note("`state rm` forgets the one that is not wanted")));
        }
    }
    if moves.is_empty() {
        return Ok(());
    }
    let records: Vec<Record> = state.with_old_records().into_iter().cloned().collect();
    destinations.keys().for_each(|address| state.remove(address));
    for mut record in records {
        // An old resource keeps the address that its provider has made it under.
        let key = record.key();
        match destinations.get(&key) {
            Some(to) => {
                let last_seen_at = record.history.moved_from.take().unwrap_or(key);
                record.history.moved_from =
                    Some(last_seen_at).filter(|at| record.is_resource() && *at != to.to_string());
                record.address = to.clone();
            }
            None if arrivals.contains(&key) => continue,
            None => {}
        }
        record.value = resource::with_moves(&record.value, &destinations);
        redirect(&mut record.dependencies, |address| match destinations.get(address) {
            Some(to) => Some(to.to_string()),
            // An entry that named nothing must not come to name what was moved.
            None if arrivals.contains(address) => None,
            None => Some(address.clone()),
        });
        state.put(record);
    }
    Ok(())
}

fn redirect(dependencies: &mut Vec<String>, change: impl Fn(&String) -> Option<String>) {
    *dependencies = dependencies.iter().filter_map(change).collect();
    dependencies.sort();
}
