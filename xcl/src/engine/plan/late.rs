//! Which resources are destroyed late, after the creates and updates that take their place.

use std::collections::{HashMap, HashSet};

use super::{Action, Work};
use crate::engine::state::Status;
use crate::engine::state::record::Record;
use crate::engine::state::records::State;

/// Whether a record's create did not succeed. Nothing uses such a resource, so it is never kept while a new one is made.
pub(super) fn is_half_made(record: &Record) -> bool {
    record.unfinished() == Some(Status::Creating)
}

/// The keys of the resources with `create_before_destroy`, of the old resources, and of all that those depend on, now or
/// in state. What a resource depends on must outlast it.
pub(super) fn late_records(work: &Work, state: &State) -> HashSet<String> {
    let configured: HashMap<String, _> =
        work.steps.values().filter(|step| step.stays()).map(|step| (step.address.to_string(), step)).collect();
    // A create of a run-time type may overwrite a removed resource, which must therefore go first.
    let goes_first = |record: &Record| {
        let step = work.steps.get(&record.address);
        step.is_some_and(|step| step.action == Action::Delete && work.registry.schema.is_run_time(step.sort))
    };
    let saved = state.with_old_records().into_iter().filter(|record| match record.old {
        Some(_) => !is_half_made(record),
        None => record.history.create_before_destroy && !goes_first(record),
    });
    let asking = configured.iter().filter(|(_, step)| step.history.create_before_destroy);
    let mut waiting: Vec<String> = saved.map(Record::key).chain(asking.map(|(key, _)| key.clone())).collect();
    let mut late = HashSet::new();
    while let Some(key) = waiting.pop() {
        if !late.contains(&key) {
            waiting.extend(state.get(&key).into_iter().flat_map(|record| &record.dependencies).cloned());
            waiting.extend(configured.get(&key).into_iter().flat_map(|step| &step.follower.dependencies).cloned());
            late.insert(key);
        }
    }
    late
}

/// Makes each replacement among the late records create first, by giving its old resource a free number.
pub(super) fn number_old_resources(work: &mut Work, state: &State, late: &HashSet<String>) {
    let mut highest = HashMap::new();
    for record in state.old_records() {
        let number = highest.entry(&record.address).or_insert(0);
        *number = record.old.unwrap_or_default().max(*number);
    }
    for step in work.steps.values_mut().filter(|step| step.action == Action::Replace) {
        let key = step.address.to_string();
        if late.contains(&key) && !state.get(&key).is_some_and(is_half_made) {
            step.old = Some(highest.get(&step.address).map_or(1, |number| number.saturating_add(1)));
        }
    }
}
