//! Applying a plan: `teardown` destroys what is deleted or replaced, while `build` creates and updates the rest.

mod build;
mod teardown;
mod writes;

use std::collections::BTreeSet;

use xcl_core::diagnostic::{self, Problem};
use xcl_core::resource;
use xcl_core::run::{Evaluation, Purpose};
use xcl_core::schema::Sort;

use super::decide::foreign;
use super::plan::Work;
use super::state::record::key_of;
use super::state::records::State;
use super::state::session::Session;
use super::traversal::Traversal;
use super::walk::Walker;
use super::{Action, Engine, Event, Operation, Plan, Stage, cancelled, edits, groups, outputs, saved};
use crate::{Address, Code, Config, Error};
use build::Build;
use teardown::Teardown;

/// Does to state all that needs no call. The first commit saves it.
fn prepare(work: &Work, state: &mut State) -> Result<(), Error> {
    if work.version != state.version() {
        let problem = Problem::new(Code::StalePlan, "the state has changed since this plan was made");
        return Err(problem.note("plan again").into_error());
    }
    state.set_applied_from(work.applied_from.clone());
    edits::rename(state, &work.moves).map_err(|(_, problem)| problem.into_error())?;
    edits::forget(state, &work.forgotten);
    saved::upgrade(&work.registry, state)?;
    work.enter(state);
    // An output that is about to be out of date is not left behind by a kill.
    let is_output = |address: &&Address| work.registry.schema.sort_of(address) == Some(Sort::Output);
    for address in work.outdated.iter().filter(is_output).chain(work.scope.affected_outputs.keys()) {
        state.remove(&address.to_string());
    }
    Ok(())
}

/// Drops the records that are no longer configured, once no resource has a `Ref` to them, and the unused groups.
fn tidy(work: &Work, state: &mut State) {
    if !work.outdated.is_empty() {
        let referenced = edits::referenced(state);
        for address in work.outdated.iter().map(ToString::to_string).filter(|address| !referenced.contains(address)) {
            if state.get(&address).is_some_and(|record| !record.is_resource()) {
                state.remove(&address);
            }
        }
    }
    groups::sweep(state);
}

/// Tells the listeners of each call that was planned and not begun.
fn announce_skipped(plan: &Plan, walker: &mut Walker<'_>) {
    let current = plan.resources().iter().filter(|resource| !resource.is_old());
    for step in current.filter_map(|resource| plan.work.steps.get(resource.address())).chain(&plan.work.old_steps) {
        let operations: &[Operation] = match step.action {
            Action::Create => &[Operation::Create],
            Action::Update => &[Operation::Update],
            Action::Replace => &[Operation::Destroy, Operation::Create],
            Action::Delete if step.saved.is_some() => &[Operation::Destroy],
            _ => &[],
        };
        for operation in operations {
            if !walker.announced.contains(&(step.address.clone(), *operation)) {
                walker.announce(&step.address, Some(*operation), Stage::Skipped);
            }
        }
    }
}

/// What an operator must know of a call whose result is not in state.
fn not_saved(event: &Event, work: &Work, state: &State) -> Problem {
    let Event { address, operation, stage, .. } = event;
    let ending = if *stage == Stage::Finished { "succeeded" } else { "failed" };
    let mut problem =
        Problem::new(Code::State, format!("the {operation} of {address} {ending}, and that could not be saved"));
    let step = work.steps.get(address);
    let old = step.and_then(|step| step.old).filter(|_| (*operation, *stage) != (Operation::Create, Stage::Finished));
    if let (Some(step), Some(record)) = (step, state.get(&key_of(address, old))) {
        let fields = resource::changes(&work.registry.schema, step.sort, None, Some(&record.value));
        for field in fields.iter().filter(|field| field.is_computed()) {
            problem = problem.note(format!("{} = {}", field.path(), field.new_value()));
        }
    }
    let advice = match operation {
        Operation::Create => {
            "state takes the create for cut off: the next apply replaces the resource if a claim was saved, and else \
            calls create again; an `import` block keeps what exists"
        }
        _ => "state takes the call for cut off, so the next apply reads the resource and goes on from there",
    };
    problem.note(advice).entity(address)
}

impl Engine {
    /// It fails for a cancellation only if that kept a call from starting.
    pub(crate) async fn carry_out(&self, plan: &Plan, session: &Session) -> Result<Config, Error> {
        let work = &plan.work;
        let _run = work.registry.begin_run();
        let mut state = session.load().await.map_err(Problem::into_error)?;
        prepare(work, &mut state)?;
        let mut walker = Walker::new(self, &work.registry, Some(session));
        let (evaluation, mut problems) = self.make_calls(work, &mut walker, &mut state).await;
        outputs::save_affected(work, &mut state);
        tidy(work, &mut state);
        walker.commit(&mut state).await;
        announce_skipped(plan, &mut walker);

        problems.extend(work.warnings.iter().cloned());
        problems.append(&mut walker.warnings);
        problems.extend(walker.store_failure.take());
        problems.extend(walker.unsaved.iter().map(|event| not_saved(event, work, &state)));
        problems.extend(walker.is_cut_short.then(cancelled));
        problems.extend(self.clear_secrets_warning(&state));
        let warnings = match evaluation {
            Some(mut evaluation) => {
                problems.into_iter().for_each(|problem| evaluation.add(problem));
                if work.scope.nodes.is_none() {
                    return Config::of(evaluation);
                }
                evaluation.conclude()?
            }
            None => diagnostic::conclude(problems, &self.loader.host.limits)?,
        };
        saved::config(&work.registry, &work.directory.paths, &state, warnings)
    }

    /// Refuses a plan that nobody has allowed to be foreign, or whose secrets this engine could not protect.
    pub(super) fn check_allowed(&self, plan: &Plan) -> Result<(), Problem> {
        if plan.is_for_another_project() && !plan.is_foreign_allowed {
            let advice = "nothing was changed; if it is what you mean, call `Plan::allow_another_project`";
            return Err(foreign::problem(plan).note(advice));
        }
        self.check_encryption(plan)
    }

    /// Gives the evaluation unless this is a destroy, and the problems that are not in it.
    async fn make_calls(
        &self,
        work: &Work,
        walker: &mut Walker<'_>,
        state: &mut State,
    ) -> (Option<Evaluation>, Vec<Problem>) {
        let mut teardown = Teardown::new(self, work);
        let Some(program) = &work.program else {
            walker.walk(&mut teardown, state).await;
            return (None, teardown.failures.into_values().collect());
        };
        let traversal = Traversal::new(program, &work.directory.paths, Purpose::Provide, work.scope.nodes.clone());
        let mut build = Build::new(self, work, traversal, teardown);
        walker.walk(&mut build, state).await;

        let has_failed = !build.teardown.failures.is_empty() || build.traversal.has_failures();
        let mut problems: Vec<Problem> = build.teardown.failures.into_values().collect();
        if !has_failed && !walker.is_cut_short && walker.store_failure.is_none() {
            let missed = work.steps.values().filter(|step| step.stays() && !build.visited.contains(&step.address));
            let missed: BTreeSet<&Address> = missed.map(|step| &step.address).collect();
            problems.extend(missed.into_iter().map(build::unplanned));
            problems.extend(work.rules.iter().flat_map(|rules| rules.closing_warnings(&work.registry)));
        }
        (Some(build.traversal.evaluation), problems)
    }
}
