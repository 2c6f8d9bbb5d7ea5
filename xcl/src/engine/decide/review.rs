//! What is added to a plan, and checked, once its resources are decided.

use xcl_core::diagnostic::{Code, Problem};
use xcl_core::resource::{self, Selection, without_positions};
use xcl_core::run::Evaluation;
use xcl_core::schema::Sort;

use super::intent::{Configuration, Intent};
use super::survey::targeted_nodes;
use crate::engine::outputs::{self, Outputs};
use crate::engine::plan::Work;
use crate::engine::state::digest::Digest;
use crate::engine::state::records::State;
use crate::{Action, Address, OutputChange, Plan, Sensitive, Value};

/// Finds the records that are no resources and are no longer configured, and the outputs of the root that change.
pub(super) fn compare_values(plan: &mut Plan, intent: &Intent, state: &State) {
    let work = &mut plan.work;
    let plain = state.records().into_iter().filter(|record| !record.is_resource() && !record.is_group());
    let is_outdated = |address: &&Address| intent.aims_at(address) && !work.values.contains_key(address);
    work.outdated = plain.map(|record| &record.address).filter(is_outdated).cloned().collect();

    if !intent.targets.is_empty() {
        find_affected_outputs(work, state);
    }

    let removed = work.outdated.iter().map(|address| (address, Value::default()));
    let configured =
        work.values.iter().chain(&work.scope.affected_outputs).map(|(address, value)| (address, value.clone()));
    for (address, new) in configured.chain(removed) {
        if address.modules().len() > 0 || work.registry.schema.sort_of(address) != Some(Sort::Output) {
            continue;
        }
        let old = state.get(&address.to_string()).map(|record| record.value.clone()).unwrap_or_default();
        let new = without_positions(&new);
        if old != new || !new.is_known() {
            // What is a secret on one side is not shown on the other.
            let is_secret = old.is_sensitive() != new.is_sensitive();
            let hide = |side: Value| {
                if is_secret && !side.is_null() && !side.is_sensitive() { Sensitive::new(side).into() } else { side }
            };
            plan.output_changes.push(OutputChange { address: address.clone(), old: hide(old), new: hide(new) });
        }
    }
    plan.output_changes.sort_by(|a, b| a.address.cmp(&b.address));
}

/// Finds the outputs outside the targets that read what the plan changes. Each gets a new value, or is dropped.
fn find_affected_outputs(work: &mut Work, state: &State) {
    work.scope.changed = outputs::changed_entities(work, state);
    if work.scope.changed.is_empty() {
        return;
    }
    let planned = |address: &Address| match (work.steps.get(address), work.values.get(address)) {
        (Some(step), _) => step.stays().then(|| step.expected(&work.registry.schema, &step.planned)),
        (None, Some(value)) => Some(value.clone()),
        (None, None) => outputs::saved_value(state, address),
    };
    let Outputs { mut records, mut affected, .. } = outputs::evaluate(work, state, planned);
    affected.extend(outputs::saved_readers(work, state, &work.scope.changed));
    work.outdated.iter().for_each(|address| _ = affected.remove(address));
    for address in affected.into_iter().filter(|address| !work.values.contains_key(address)) {
        match records.remove(&address) {
            Some(record) => _ = work.scope.affected_outputs.insert(address, record.value),
            None => work.outdated.push(address),
        }
    }
}

/// The entities and outputs for which the apply writes a secret: each resource with one that is created, updated or
/// adopted, and all else whose secrets are not the saved ones.
pub(super) fn secret_holders(work: &Work, state: &State) -> Vec<Address> {
    let schema = &work.registry.schema;
    let has_new_secret = |address: &Address, value: &Value| {
        let is_late_lookup = |sort| schema.is_lookup(sort) && !value.is_known();
        let value = &without_positions(value);
        let secrets = resource::secrets(value);
        let saved = || state.get(&address.to_string()).map(|record| resource::secrets(&record.value));
        (!secrets.is_empty() && saved() != Some(secrets))
            || schema
                .sort_of(address)
                .is_some_and(|sort| is_late_lookup(sort) && resource::computes_secret(schema, sort, value))
    };
    let steps = work.steps.values().filter(|step| step.stays()).filter(|step| {
        let value = step.expected(schema, &step.planned);
        let saved_triggers = || state.get(&step.address.to_string()).map(|record| &record.triggers);
        match step.action {
            _ if step.triggers.is_sensitive() && saved_triggers() != Some(&step.triggers) => true,
            Action::Unchanged if !step.is_imported => has_new_secret(&step.address, &value),
            Action::Unchanged => !resource::secrets(&value).is_empty(),
            _ => !resource::secrets(&value).is_empty() || resource::computes_secret(schema, step.sort, &value),
        }
    });
    let values = work.values.iter().chain(&work.scope.affected_outputs);
    let values = values.filter(|(address, value)| has_new_secret(address, value)).map(|(address, _)| address);
    let mut holders: Vec<Address> = steps.map(|step| &step.address).chain(values).cloned().collect();
    holders.sort();
    holders
}

/// A target or a replacement that names nothing is most likely misspelt.
pub(super) fn check_selections(
    plan: &Plan,
    intent: &Intent,
    configuration: &Configuration,
    state: &State,
) -> Result<(), Problem> {
    let work = &plan.work;
    if !intent.replacements.is_empty() {
        let staying = work.steps.values().filter(|step| step.stays());
        check_selectors(
            "replace in this plan",
            &intent.replacements,
            &staying.map(|step| &step.address).collect::<Vec<_>>(),
        )?;
    }
    if intent.targets.is_empty() {
        return Ok(());
    }
    // A block counts even if it is disabled, or has no instances.
    let program = &configuration.program;
    let blocks: Vec<Address> =
        targeted_nodes(program, &intent.targets).into_iter().map(|node| program.address(node)).collect();
    let rehearsed = configuration.rehearsal.entries();
    let mut known: Vec<&Address> =
        blocks.iter().chain(work.steps.keys()).chain(work.values.keys()).chain(&work.forgotten).collect();
    known.extend(state.with_old_records().into_iter().map(|record| &record.address));
    known.extend(rehearsed.iter().filter(|entry| entry.sort != Sort::Variable).map(|entry| &entry.address));
    check_selectors("target", &intent.targets, &known)
}

/// The error for the first selector that names none of these addresses.
pub(super) fn check_selectors(purpose: &str, selectors: &Selection, addresses: &[&Address]) -> Result<(), Problem> {
    let Some(unmatched) = selectors.unmatched(addresses).map(ToString::to_string) else { return Ok(()) };
    let known: Vec<String> = addresses.iter().map(ToString::to_string).collect();
    let near = xcl_core::nearest(&unmatched, known.iter().map(String::as_str));
    Err(Problem::new(Code::NotFound, format!("there is no `{unmatched}` to {purpose}")).suggest(near))
}

/// A digest of what decides the values that a plan does not know yet: the files, the variables and the settings. `None` if it
/// knows all that is configured.
pub(super) fn sources(plan: &Plan, evaluation: &Evaluation) -> Option<String> {
    let (work, program) = (&plan.work, evaluation.program());
    let schema = &work.registry.schema;
    let is_known = |sort, value| resource::with_computed(schema, sort, value, None).is_known();
    if work.steps.values().all(|step| is_known(step.sort, &step.planned)) && work.values.values().all(Value::is_known) {
        return None;
    }
    let mut digest = Digest::default();
    program.texts().flat_map(|(_, text)| text.lines()).for_each(|line| digest.add(line));
    let variables =
        evaluation.entries().into_iter().filter(|entry| matches!(entry.sort, Sort::Variable | Sort::Settings));
    let variables = variables.filter(|entry| entry.address.modules().len() == 0);
    variables
        .for_each(|variable| digest.add(work.directory.paths.relative(variable.sort, &variable.value).to_string()));
    Some(digest.finish())
}
