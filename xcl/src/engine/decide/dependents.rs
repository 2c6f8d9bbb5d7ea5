//! What a destroy with targets takes along.

use std::collections::{HashMap, HashSet};

use xcl_core::diagnostic::{Code, Problem};
use xcl_core::program::Selector;
use xcl_core::resource::Selection;

use crate::Address;
use crate::engine::schedule::{Schedule, waits};
use crate::engine::state::record::Record;
use crate::engine::state::records::State;

/// How many of the resources that are in doubt are named.
const MOST_NAMED: usize = 20;

/// What is destroyed of a record, or of the resources that a group stands for.
#[derive(Clone, Copy, Default)]
struct Fate {
    /// Whatever waits for it certainly depends on something that is destroyed.
    is_certain: bool,
    /// Whatever waits for it may.
    is_possible: bool,
    /// Each resource that it stands for is destroyed.
    is_whole: bool,
}

/// The targets, and the resources that depend on them. It is an error if that cannot be told of some resource.
pub(super) fn with_dependents(state: &State, targets: &Selection) -> Result<HashSet<Address>, Problem> {
    let records = state.records();
    let waits = waits(&records);
    let mut dependencies = vec![Vec::new(); records.len()];
    waits.iter().for_each(|&(dependent, dependency)| dependencies[dependent].push(dependency));
    let mut fates = vec![Fate::default(); records.len()];
    let mut schedule = Schedule::new(records.len(), waits);
    while let Some(place) = schedule.next() {
        let members: Vec<(&Record, Fate)> = dependencies[place].iter().map(|at| (records[*at], fates[*at])).collect();
        fates[place] = fate(records[place], &members, targets);
        schedule.complete(place);
    }
    let resources = || records.iter().zip(&fates).filter(|(record, _)| record.is_resource());
    let doubtful = resources().filter(|(_, fate)| fate.is_possible && !fate.is_certain);
    let doubtful: Vec<String> = doubtful.map(|(record, _)| record.address.to_string()).collect();
    if !doubtful.is_empty() {
        return Err(in_doubt(&doubtful));
    }
    Ok(resources().filter(|(_, fate)| fate.is_certain).map(|(record, _)| record.address.clone()).collect())
}

/// `members` are those of the record's dependencies that state still has.
fn fate(record: &Record, members: &[(&Record, Fate)], targets: &Selection) -> Fate {
    let is_possible = members.iter().any(|(_, fate)| fate.is_possible);
    let has_certain = members.iter().any(|(_, fate)| fate.is_certain);
    if record.is_group() {
        let has_all = !members.is_empty() && members.len() == record.dependencies.len();
        let is_whole = has_all && members.iter().all(|(_, fate)| fate.is_whole);
        return Fate { is_certain: if record.is_one_of { is_whole } else { has_certain }, is_possible, is_whole };
    }
    let is_older_instance = record.history.older_format && record.address.to_string().contains('[');
    let is_certain =
        targets.contains(&record.address) || if is_older_instance { loses_a_whole_block(members) } else { has_certain };
    Fate { is_certain, is_possible: is_possible || is_certain, is_whole: is_certain }
}

/// Older formats have no groups that are one of their members. There, an instance that waits for several instances of
/// one block, or for a group, may read only one of them.
fn loses_a_whole_block(members: &[(&Record, Fate)]) -> bool {
    let mut is_whole = HashMap::new();
    for (record, fate) in members {
        *is_whole.entry(Selector::of_block(&record.address)).or_insert(true) &= fate.is_whole;
    }
    is_whole.into_values().any(|is_whole| is_whole)
}

fn in_doubt(addresses: &[String]) -> Problem {
    let mut named = addresses[..addresses.len().min(MOST_NAMED)].join(", ");
    if addresses.len() > MOST_NAMED {
        named += &format!(" and {} more", addresses.len() - MOST_NAMED);
    }
    Problem::new(Code::State, format!("it cannot be told whether these depend on the targets: {named}"))
        .note("nothing was changed; they read a whole collection, of which the targets are only a part")
        .note("to destroy them too, name them with --target")
        .note("to keep some, let each read its own instance, as in `disk[each.key]`, and apply that first")
}
