//! Keeps outputs true after a run with targets, which changes resources without evaluating all that reads them.

use std::collections::{HashMap, HashSet};

use xcl_core::resource;
use xcl_core::run::{Evaluation, Purpose};
use xcl_core::schema::Sort;

use super::groups::Grouper;
use super::plan::Work;
use super::schedule::{closure, dependents};
use super::state::Status;
use super::state::record::Record;
use super::state::records::State;
use super::traversal::{Evaluated, Traversal, Visit};
use crate::{Action, Address, Value};

/// The resources and lookups of which a plan changes the saved value.
pub(super) fn changed_entities(work: &Work, state: &State) -> HashSet<Address> {
    let schema = &work.registry.schema;
    let differs = |address: &Address, value: &Value| {
        let saved = state.get(&address.to_string());
        !value.is_known() || saved.is_none_or(|saved| saved.value != resource::without_positions(value))
    };
    let steps = work.steps.values().filter(|step| {
        step.action != Action::Unchanged || differs(&step.address, &step.expected(schema, &step.planned))
    });
    let is_lookup = |address: &Address| schema.sort_of(address).is_some_and(|sort| schema.is_lookup(sort));
    let lookups = work.values.iter().filter(|(address, value)| is_lookup(address) && differs(address, value));
    steps.map(|step| &step.address).chain(lookups.map(|(address, _)| address)).cloned().collect()
}

/// The saved outputs that read one of these entities when they were saved. State of an older format does not say what
/// an output reads, so each of those may have.
pub(super) fn saved_readers(work: &Work, state: &State, changed: &HashSet<Address>) -> HashSet<Address> {
    let records = state.records();
    let dependents = dependents(&records);
    let first = (0..records.len()).filter(|place| changed.contains(&records[*place].address)).collect();
    let is_group = |place: &usize| records[*place].is_group();
    let behind = closure(first, |place| dependents[place].iter().copied().filter(is_group).collect());
    let readers = behind.into_iter().flat_map(|place| &dependents[place]).map(|place| records[*place]);
    let unknown = records.iter().copied().filter(|record| record.history.older_format && !changed.is_empty());
    let is_output = |record: &&Record| work.registry.schema.sort_of(&record.address) == Some(Sort::Output);
    readers.chain(unknown).filter(is_output).map(|record| record.address.clone()).collect()
}

/// A configuration's outputs, evaluated without a call.
pub(super) struct Outputs {
    /// Those that can be evaluated.
    pub records: HashMap<Address, Record>,
    /// Those that read something that has changed.
    pub affected: HashSet<Address>,
    /// It has the groups that the records name.
    pub grouper: Grouper,
}

/// Evaluates every output. `current` gives a resource, or a lookup within the targets, or `None` if it does not exist.
pub(super) fn evaluate(work: &Work, state: &State, current: impl Fn(&Address) -> Option<Value>) -> Outputs {
    let mut outputs = Outputs { records: HashMap::new(), affected: HashSet::new(), grouper: Grouper::new(state) };
    let Some(program) = &work.program else { return outputs };
    let schema = &work.registry.schema;
    let mut traversal = Traversal::new(program, &work.directory.paths, Purpose::Rehearse, None);
    let mut changed_slots = HashSet::new();
    while let Some(visit) = traversal.next() {
        let (Visit::Entity(Evaluated { slot, .. }) | Visit::Other(slot) | Visit::Blocked(slot)) = visit;
        let evaluation = &traversal.evaluation;
        let is_changed = has_changed(work, evaluation, slot, &changed_slots);
        changed_slots.extend(is_changed.then_some(slot));
        if is_changed && evaluation.sort(slot) == Some(Sort::Output) {
            outputs.affected.insert(evaluation.address(slot));
        }
        let Visit::Entity(entity) = visit else {
            outputs.grouper.look_through(evaluation, slot);
            traversal.succeed(slot);
            continue;
        };
        let value = if schema.is_resource(entity.sort) {
            outputs.grouper.add_resource(slot, entity.address.to_string());
            current(&entity.address)
        } else {
            let dependencies = outputs.grouper.look_through(evaluation, slot).to_vec();
            if entity.sort == Sort::Output {
                let record = Record::plain(entity.address.clone(), entity.position, entity.value.clone());
                outputs.records.insert(entity.address.clone(), Record { dependencies, ..record });
            }
            // A lookup outside the targets is not read, so its saved result is out of date once what it reads changes.
            let is_fresh = !is_changed || work.values.contains_key(&entity.address);
            if schema.is_lookup(entity.sort) {
                current(&entity.address).filter(|_| is_fresh)
            } else {
                Some(entity.value.clone())
            }
        };
        match value {
            Some(value) => traversal.settle(&entity, &value),
            None => traversal.abandon(slot),
        }
    }
    outputs
}

/// Whether a slot is an entity that the plan changes, or is no resource and reads a slot that has changed.
fn has_changed(work: &Work, evaluation: &Evaluation, slot: usize, changed_slots: &HashSet<usize>) -> bool {
    let sort = evaluation.sort(slot);
    let is_resource = sort.is_some_and(|sort| work.registry.schema.is_resource(sort));
    (matches!(sort, Some(Sort::Entity(_))) && work.scope.changed.contains(&evaluation.address(slot)))
        || (!is_resource && evaluation.dependencies(slot).iter().any(|other| changed_slots.contains(other)))
}

/// What state has of an entity, unless that was never wholly created.
pub(super) fn saved_value(state: &State, address: &Address) -> Option<Value> {
    let record = state.get(&address.to_string()).filter(|record| record.unfinished() != Some(Status::Creating))?;
    Some(record.value.clone())
}

/// Saves the outputs outside a plan's targets that read what its apply has changed. They were taken out of state before
/// the first call, so one that cannot be evaluated stays out.
pub(super) fn save_affected(work: &Work, state: &mut State) {
    if work.scope.affected_outputs.is_empty() {
        return;
    }
    let Outputs { mut records, grouper, .. } = evaluate(work, state, |address| saved_value(state, address));
    let affected = work.scope.affected_outputs.keys().filter_map(|address| records.remove(address));
    let affected: Vec<Record> = affected.filter(|record| record.value.is_known()).collect();
    grouper.save(affected.iter().flat_map(|record| &record.dependencies), state);
    affected.into_iter().for_each(|record| state.put(record));
}
