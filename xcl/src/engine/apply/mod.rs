//! Applying a plan: first what is deleted or replaced is destroyed, dependents first; then the rest is built.

mod build;
mod teardown;

use xcl_core::diagnostic::{self, Problem};
use xcl_core::resource;
use xcl_core::run::{Evaluation, Purpose};

use super::plan::Work;
use super::state::Status;
use super::state::record::{History, Record};
use super::state::records::State;
use super::state::session::Session;
use super::traversal::Traversal;
use super::walk::Walker;
use super::{Action, Engine, Event, Operation, Plan, Stage, cancelled, edits, groups, saved};
use crate::{Code, Config, Error};
use build::Build;
use teardown::Teardown;

/// Does to state all that needs no call. The first commit saves it.
fn prepare(work: &Work, state: &mut State) -> Result<(), Problem> {
    if work.version != state.version() {
        return Err(Problem::new(Code::StalePlan, "the state has changed since this plan was made").note("plan again"));
    }
    state.origin = work.origin.clone();
    edits::rename(state, &work.moves).map_err(|(_, problem)| problem)?;
    edits::forget(state, &work.forgotten);
    work.grouper.save(work.steps.values().flat_map(|step| &step.follower.dependencies), state);
    for step in work.steps.values() {
        let stored = state.get(&step.address.to_string()).filter(|record| record.is_resource());
        match (stored, &step.saved) {
            // What is adopted only to be replaced must be in state to be destroyed.
            (_, Some(adopted)) if step.is_imported && step.action == Action::Replace => state.put(Record {
                status: Some(Status::Ready),
                dependencies: step.follower.dependencies.clone(),
                history: step.history.finished(),
                ..Record::plain(step.address.clone(), 0, adopted.clone())
            }),
            (Some(record), _) => {
                let History { prevent_destroy, moved_from, .. } = step.history.clone();
                let history = History { prevent_destroy, moved_from, ..record.history.clone() };
                if history != record.history {
                    state.put(Record { history, ..record.clone() });
                }
            }
            (None, _) => {}
        }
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
    for resource in plan.resources() {
        let Some(step) = plan.work.steps.get(resource.address()) else { continue };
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
    if let (Some(step), Some(record)) = (work.steps.get(address), state.get(&address.to_string())) {
        let fields = resource::changes(&work.registry.schema, step.sort, None, Some(&record.value));
        for field in fields.iter().filter(|field| field.is_computed()) {
            problem = problem.note(format!("{} = {}", field.path(), field.new_value()));
        }
    }
    let advice = match operation {
        Operation::Create => {
            "state takes the create for cut off, so the next apply replaces the resource; an `import` block keeps it"
        }
        _ => "state takes the call for cut off, so the next apply reads the resource and goes on from there",
    };
    problem.note(advice).entity(address)
}

fn unencrypted() -> Problem {
    Problem::new(Code::StateKey, "the state holds secrets that are not encrypted, since no key is given")
        .note("give a key of 32 random bytes; the command line reads it in Base64 from XCL_STATE_KEY")
        .warning()
}

impl Engine {
    /// It fails for a cancellation only if that kept a call from starting.
    pub(crate) async fn carry_out(&self, plan: &Plan, session: &Session) -> Result<Config, Error> {
        let work = &plan.work;
        let mut state = session.load().await.map_err(Problem::into_error)?;
        prepare(work, &mut state).map_err(Problem::into_error)?;
        let mut walker = Walker::new(self, &work.registry, Some(session));
        let (evaluation, mut problems) = self.make_calls(work, &mut walker, &mut state).await;
        tidy(work, &mut state);
        walker.commit(&mut state).await;
        announce_skipped(plan, &mut walker);

        problems.extend(work.warnings.iter().cloned());
        problems.extend(walker.failed_commit.take());
        problems.extend(walker.unsaved.iter().map(|event| not_saved(event, work, &state)));
        problems.extend(walker.is_cut_short.then(cancelled));
        problems.extend((session.key.is_none() && state.has_secrets()).then(unencrypted));
        let warnings = match evaluation {
            Some(mut evaluation) => {
                problems.into_iter().for_each(|problem| evaluation.add(problem));
                if work.scope.nodes.is_none() {
                    let findings =
                        |config: &Config| work.registry.findings(config).into_iter().map(Problem::warning).collect();
                    return Config::of(evaluation)?.checked(findings);
                }
                evaluation.conclude()?
            }
            None => diagnostic::conclude(problems, &self.loader.host.limits)?,
        };
        saved::config(&work.registry, &work.directory.paths, &state, warnings)
    }

    /// Gives the evaluation unless this is a destroy, and the problems that are not in it.
    async fn make_calls(
        &self,
        work: &Work,
        walker: &mut Walker<'_>,
        state: &mut State,
    ) -> (Option<Evaluation>, Vec<Problem>) {
        let mut teardown = Teardown::new(self, work, state);
        walker.walk(&mut teardown, state).await;
        let Some(program) = &work.program else {
            return (None, teardown.failures.into_iter().map(|(_, problem)| problem).collect());
        };
        let is_torn_down = teardown.failures.is_empty();
        let traversal = Traversal::new(program, &work.directory.paths, Purpose::Provide, work.scope.nodes.clone());
        let mut build = Build::new(self, work, traversal, teardown.failures);
        walker.walk(&mut build, state).await;

        let mut problems: Vec<_> = build.unplaced.into_iter().collect();
        if is_torn_down && !build.traversal.has_failures() && !walker.is_cut_short && walker.failed_commit.is_none() {
            let staying = work.steps.values().filter(|step| !matches!(step.action, Action::Delete | Action::Forget));
            let missed = staying.filter(|step| !build.visited.contains(&step.address));
            problems.extend(missed.map(|step| (step.address.clone(), build::unplanned(&step.address))));
        }
        problems.sort_by(|a, b| a.0.cmp(&b.0));
        (Some(build.traversal.evaluation), problems.into_iter().map(|(_, problem)| problem).collect())
    }
}
