//! What is added to a plan, and checked, once its resources are decided.

use xcl_core::diagnostic::{Code, Problem};
use xcl_core::program::Selector;
use xcl_core::resource::{self, without_positions};
use xcl_core::run::Evaluation;
use xcl_core::schema::Sort;

use super::intent::{Configuration, Intent};
use super::survey::targeted_nodes;
use crate::engine::origin::Origin;
use crate::engine::state::digest::Digest;
use crate::engine::state::records::State;
use crate::{Action, Address, OutputChange, Plan, Sensitive, Value};

/// Finds the records that are no resources and are no longer configured, and the outputs of the root that change.
pub(super) fn compare_values(plan: &mut Plan, intent: &Intent, state: &State) {
    let work = &mut plan.work;
    let plain = state.records().into_iter().filter(|record| !record.is_resource() && !record.is_group());
    let is_outdated = |address: &&Address| intent.aims_at(address) && !work.values.contains_key(address);
    work.outdated = plain.map(|record| &record.address).filter(is_outdated).cloned().collect();

    let removed = work.outdated.iter().map(|address| (address, Value::default()));
    let configured = work.values.iter().map(|(address, value)| (address, value.clone()));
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

/// Notes where state is applied from, and warns if that is another path and something is deleted.
pub(super) fn check_origin(plan: &mut Plan, intent: &Intent, origin: &Origin, state: &State) -> Option<Problem> {
    let remembered = &state.origin;
    if remembered.is_empty() || (!origin.matches(remembered) && intent.targets.is_empty()) {
        plan.work.origin = origin.text.clone();
    }
    let deleted = plan.summary().count(Action::Delete);
    if remembered.is_empty() || origin.matches(remembered) || deleted == 0 {
        return None;
    }
    let is_lost = |address| {
        let step = plan.work.steps.get(address);
        step.is_some_and(|step| step.action.destroys() || step.saved.is_none())
    };
    let keeps_nothing =
        plan.work.forgotten.is_empty() && state.resources().iter().all(|record| is_lost(&record.address));
    plan.keeps_nothing = keeps_nothing;
    plan.applied_from = Some(remembered.clone());
    let message =
        format!("the state was applied from `{remembered}`, and this plan from `{}` deletes from it", origin.text);
    Some(
        Problem::new(Code::State, message)
            .note("if these are two projects, give each a state of its own, with --state")
            .warning(),
    )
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
        let staying = work.steps.values().filter(|step| !matches!(step.action, Action::Delete | Action::Forget));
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
    known.extend(state.records().into_iter().map(|record| &record.address));
    known.extend(rehearsed.iter().filter(|entry| entry.sort != Sort::Variable).map(|entry| &entry.address));
    check_selectors("target", &intent.targets, &known)
}

/// The error for the first selector that names none of these addresses.
pub(super) fn check_selectors(purpose: &str, selectors: &[Selector], addresses: &[&Address]) -> Result<(), Problem> {
    let is_unmatched = |selector: &&Selector| !addresses.iter().any(|address| selector.contains(address));
    let Some(unmatched) = selectors.iter().find(is_unmatched).map(Selector::to_string) else { return Ok(()) };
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
