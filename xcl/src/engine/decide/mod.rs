//! Planning. State is changed only in memory: first as `moved` and `removed` blocks say, then each configured resource
//! is read and decided, and what is left of state is deleted.

mod case;
mod dependents;
pub(crate) mod foreign;
mod intent;
mod leavers;
mod planner;
mod reader;
mod refresh;
mod review;
mod survey;

use std::collections::HashMap;
use std::sync::{Arc, mpsc};

use xcl_core::diagnostic::{self, Code, Problem};
use xcl_core::program::{Program, Relocations};
use xcl_core::run::{Evaluation, Purpose};

use super::directory::Directory;
use super::groups::Grouper;
use super::news::News;
use super::paths::Paths;
use super::plan::{Basis, Order, Scope, Work};
use super::reporter::warning_of;
use super::rules::Rules;
use super::saved::{self, Saved};
use super::state::record::Record;
use super::state::records::State;
use super::state::session::Session;
use super::traversal::{Evaluated, Traversal};
use super::{Action, Engine, Plan, PlannedResource, edits, policy};
use crate::{Address, Error};
pub(crate) use intent::Intent;
use intent::{Configuration, Goal};
use leavers::Leaver;
use planner::Planner;
use reader::Reader;
use survey::Survey;

/// Moves what `moved` blocks name, and gives the pairs of an old and a new address.
fn carry_out_moves(
    program: &Program,
    relocations: &Relocations<'_>,
    state: &mut State,
) -> Result<Vec<(Address, Address)>, Error> {
    let mut moves = Vec::new();
    let mut nodes = Vec::new();
    for record in state.records().into_iter().filter(|record| !record.is_group()) {
        if let Some((to, node)) = relocations.destination(&record.address) {
            moves.push((record.address.clone(), to));
            nodes.push(node);
        }
    }
    edits::rename(state, &moves).map_err(|(index, problem)| program.locate(nodes[index], problem).into_error())?;
    Ok(moves)
}

/// Forgets the resources that `removed` blocks name, and gives their addresses.
fn carry_out_removals(relocations: &Relocations<'_>, intent: &Intent, state: &mut State) -> Vec<Address> {
    let is_removed = |address: &Address| {
        relocations.is_removed(address)
            || relocations.destination(address).is_some_and(|(to, _)| relocations.is_removed(&to))
    };
    let addresses = state.resources().into_iter().map(|record| record.address.clone());
    let forgotten: Vec<Address> = addresses.filter(|address| is_removed(address) && intent.aims_at(address)).collect();
    edits::forget(state, &forgotten);
    forgotten
}

fn add_forgotten(plan: &mut Plan) {
    for address in plan.work.forgotten.clone() {
        plan.add(PlannedResource::new(&address, Action::Forget, Some("a `removed` block names it".to_owned())));
    }
}

/// A directory in which a saved `Ref` finds its entity as it is configured, even before the plan has come to that.
fn directory_of(configuration: &Configuration, state: &State) -> Directory {
    let directory = Directory::new(Paths::of(&configuration.program), &state.records());
    for entry in configuration.rehearsal.entries().iter().filter(|entry| directory.is_saved(&entry.address)) {
        let value = directory.paths.relative(entry.sort, &entry.value);
        directory.set(&entry.address, entry.sort, &directory.with_saved_computed(&entry.address, entry.sort, &value));
    }
    directory
}

/// All of a configuration with what a plan with targets knows of it. What lies outside the targets has the computed
/// fields that state has.
fn whole_configuration(program: &Arc<Program>, work: &Work) -> Evaluation {
    Traversal::without_calls(program, &work.directory.paths, |Evaluated { address, sort, value, .. }| {
        match (work.steps.get(address).filter(|step| step.stays()), work.values.get(address)) {
            (Some(step), _) => step.expected(&work.registry.schema, &step.planned),
            (None, Some(planned)) => planned.clone(),
            (None, None) => work.directory.with_saved_computed(address, *sort, value),
        }
    })
}

impl Engine {
    pub(crate) async fn decide(&self, intent: Intent, session: &Session) -> Result<Plan, Error> {
        let _run = self.loader.registry.begin_run();
        let mut state = session.load().await.map_err(Problem::into_error)?;
        if let Some(file) = &intent.file {
            file.check_state(state.header()).map_err(Problem::into_error)?;
        }
        let (sender, warnings) = mpsc::channel();
        let engine =
            self.clone().on_event(move |event| warning_of(event).into_iter().for_each(|found| _ = sender.send(found)));
        let (mut plan, configuration) = match &intent.goal {
            Goal::Apply(given) => (engine.decide_apply(&intent, given, &mut state).await?, Some(given)),
            Goal::Destroy(given) => (engine.decide_destroy(&intent, given.as_ref(), &mut state).await?, given.as_ref()),
        };
        self.check_encryption(&plan).map_err(Problem::into_error)?;
        plan.put_in_order(&mut state);
        let mut problems: Vec<Problem> = warnings.try_iter().collect();
        problems.extend(policy::judge(&plan, configuration.map(|configuration| &configuration.rehearsal)));
        plan.warnings.extend(diagnostic::conclude(problems.clone(), &self.loader.host.limits)?);
        plan.work.warnings.extend(problems);
        if let Some(file) = &intent.file {
            file.check_plan(&plan).map_err(Problem::into_error)?;
            plan.is_foreign_allowed = true;
        }
        Ok(plan)
    }

    /// A plan that does nothing, against a state in which what moves or is forgotten has done so.
    fn empty_plan(&self, intent: &Intent, directory: &Directory, state: &State) -> Plan {
        let work = Work {
            registry: self.loader.registry.clone(),
            program: None,
            scope: Scope::default(),
            moves: Vec::new(),
            forgotten: Vec::new(),
            steps: HashMap::new(),
            old_steps: Vec::new(),
            values: HashMap::new(),
            output_dependencies: HashMap::new(),
            late_lookups: Vec::new(),
            outdated: Vec::new(),
            directory: directory.clone(),
            news: News::new(state),
            grouper: Grouper::new(state),
            warnings: Vec::new(),
            applied_from: state.applied_from().clone(),
            rules: None,
            order: Order::default(),
            secret_holders: Vec::new(),
            version: state.version().to_owned(),
        };
        let options = intent.options.clone();
        Plan::new(work, Basis { options, header: state.header().clone(), key: self.key.clone(), sources: None })
    }

    async fn decide_apply(
        &self,
        intent: &Intent,
        configuration: &Configuration,
        state: &mut State,
    ) -> Result<Plan, Error> {
        let program = &configuration.program;
        let relocations = program.relocations();
        let moves = carry_out_moves(program, &relocations, state)?;
        let forgotten = carry_out_removals(&relocations, intent, state);
        saved::upgrade(&self.loader.registry, state)?;
        let (old, saved): (Vec<Saved>, Vec<Saved>) =
            saved::resources(&self.loader.registry, state)?.into_iter().partition(|saved| saved.record.old.is_some());
        let directory = directory_of(configuration, state);
        let (scope, lookups) = self.scope(configuration, &intent.targets, &directory, state).await?;
        let traversal = Traversal::new(program, &directory.paths, Purpose::Provide, scope.nodes.clone());
        let mut plan = self.empty_plan(intent, &directory, state);
        plan.work = Work { program: Some(program.clone()), scope, moves, forgotten, ..plan.work };

        let reader = Reader::new(self, traversal, &directory, lookups);
        let mut planner = Planner::new(reader, intent, &relocations, &mut plan.work, &saved);
        self.walk_to_plan(&mut planner, state).await?;
        let Planner { reader, unvisited, mut decided, guard_changes, .. } = planner;
        let is_whole = !reader.traversal.has_failures();
        let mut evaluation = reader.traversal.evaluation;
        if !is_whole {
            // What was not reached must never be taken for something that is no longer configured.
            plan.work.warnings.drain(..).for_each(|warning| evaluation.add(warning));
            evaluation.conclude()?;
            return Err(Problem::new(Code::Provider, "a part of the configuration could not be evaluated").into_error());
        }
        (plan.work.values, plan.work.late_lookups) = (reader.values, reader.late_lookups);
        plan.guard_changes = guard_changes;
        plan.guard_changes.sort_by(|a, b| a.address.cmp(&b.address));
        decided.sort_by_key(|(place, _)| *place);
        decided.into_iter().for_each(|(_, resource)| plan.add(resource));

        let is_leaving =
            |saved: &Saved| unvisited.contains_key(&saved.record.address) && intent.aims_at(&saved.record.address);
        let mut leavers: Vec<Leaver> = saved.into_iter().filter(is_leaving).rev().map(Leaver::new).collect();
        if !intent.options.skips_reads {
            self.read_leavers(&mut leavers, &directory, state).await?;
        }
        for leaver in leavers {
            if let Err(problem) = leaver.add_to(&mut plan, "it is no longer configured") {
                evaluation.add(problem);
            }
        }
        add_forgotten(&mut plan);
        plan.show_moves(|address| state.get(&address.to_string()).is_some_and(Record::is_resource));
        // An old resource is not read: a provider that finds it by its name would find its replacement.
        for old in old.into_iter().filter(|old| intent.aims_at(&old.record.address)) {
            Leaver::new(old).add_to(&mut plan, "").map_err(Problem::into_error)?;
        }
        self.review(plan, intent, configuration, evaluation, state)
    }

    fn review(
        &self,
        mut plan: Plan,
        intent: &Intent,
        configuration: &Configuration,
        mut evaluation: Evaluation,
        state: &State,
    ) -> Result<Plan, Error> {
        review::compare_values(&mut plan, intent, state);
        review::check_selections(&plan, intent, configuration, state).map_err(Problem::into_error)?;
        plan.work.warnings.iter().for_each(|warning| evaluation.add(warning.clone()));
        let warnings = evaluation.conclude()?;
        plan.basis.sources = review::sources(&plan, &evaluation);
        plan.work.secret_holders = review::secret_holders(&plan.work, state);
        let (registry, origin, limits) = (&self.loader.registry, &configuration.origin, &self.loader.host.limits);
        if intent.targets.is_empty() || state.applied_from().path.is_empty() {
            plan.work.applied_from = origin.remembered_after(state.applied_from());
        }

        let is_whole = intent.targets.is_empty();
        let whole = if is_whole { evaluation } else { whole_configuration(&configuration.program, &plan.work) };
        plan.warnings = diagnostic::conclude(Vec::from_iter(foreign::check(&mut plan, origin, &whole, state)), limits)?;
        plan.warnings.extend(warnings);
        if !registry.rules.is_empty() {
            let findings = registry.run_rules(&whole);
            plan.warnings.extend(diagnostic::conclude(findings.clone(), limits)?);
            plan.work.rules = Some(Rules::new(whole, findings));
        }
        Ok(plan)
    }

    async fn decide_destroy(
        &self,
        intent: &Intent,
        configuration: Option<&Configuration>,
        state: &mut State,
    ) -> Result<Plan, Error> {
        let known: Vec<&Address> = state.with_old_records().into_iter().map(|record| &record.address).collect();
        review::check_selectors("destroy", &intent.targets, &known).map_err(Problem::into_error)?;
        let relocations = configuration.map(|configuration| configuration.program.relocations());
        let forgotten =
            relocations.map(|relocations| carry_out_removals(&relocations, intent, state)).unwrap_or_default();
        saved::upgrade(&self.loader.registry, state)?;
        let mut saved = saved::resources(&self.loader.registry, state)?;
        if !intent.targets.is_empty() {
            let doomed = dependents::with_dependents(state, &intent.targets).map_err(Problem::into_error)?;
            saved.retain(|saved| doomed.contains(&saved.record.address) || intent.aims_at(&saved.record.address));
        }

        let (directory, whole) = match configuration {
            Some(configuration) => {
                let directory = directory_of(configuration, state);
                let Survey { reader, guarded } = self.survey(configuration, None, &directory, state).await?;
                let whole = reader.traversal.evaluation;
                for Saved { record, .. } in saved.iter_mut().filter(|saved| saved.record.old.is_none()) {
                    record.history.prevent_destroy |= guarded.contains(&record.address);
                }
                (directory, Some((whole, &configuration.origin)))
            }
            None => (Directory::new(self.paths_without_configuration(state, &saved)?, &state.records()), None),
        };
        let mut plan = self.empty_plan(intent, &directory, state);
        plan.work.forgotten = forgotten;
        let leavers = saved.into_iter().rev().map(Leaver::new);
        let mut problems: Vec<Problem> =
            leavers.filter_map(|leaver| leaver.add_to(&mut plan, "a destroy is asked for").err()).collect();
        add_forgotten(&mut plan);
        review::compare_values(&mut plan, intent, state);
        problems.extend(whole.and_then(|(whole, origin)| foreign::check(&mut plan, origin, &whole, state)));
        problems.extend(plan.work.warnings.clone());
        plan.warnings = diagnostic::conclude(problems, &self.loader.host.limits)?;
        Ok(plan)
    }

    /// A path that starts at the wrong directory would have a provider destroy the wrong thing.
    fn paths_without_configuration(&self, state: &State, doomed: &[Saved]) -> Result<Paths, Error> {
        if let Some(paths) = Paths::remembered(&self.loader, state) {
            return Ok(paths);
        }
        let paths = Paths::unknown(&self.loader);
        let Some(saved) =
            doomed.iter().find(|saved| paths.absolute(saved.sort, &saved.record.value) != saved.record.value)
        else {
            return Ok(paths);
        };
        let message = format!(
            "{} has a path that is relative to the configuration, which cannot be found from here",
            saved.record.address
        );
        Err(Problem::new(Code::State, message).note("give the configuration's path: destroy PATH").into_error())
    }
}
