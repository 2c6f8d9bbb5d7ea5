//! Reads and decides each configured resource, as soon as those that it waits for are decided.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use xcl_core::diagnostic::{Code, Problem};
use xcl_core::program::Relocations;
use xcl_core::resource;
use xcl_core::schema::{Schema, Sort};

use super::case::{Case, Verdict, guarded};
use super::intent::Intent;
use super::reader::Reader;
use super::refresh;
use crate::engine::call::{Answer, Briefing, Method, Reply};
use crate::engine::news::Rounds;
use crate::engine::plan::{GuardChange, Work};
use crate::engine::saved::Saved;
use crate::engine::state::records::State;
use crate::engine::traversal::{Evaluated, Visit};
use crate::engine::walk::{Ending, Job, Tasks, failed};
use crate::{Action, Address, Decision, PlannedResource, Value};

/// The call that a resource waits for.
enum Question {
    Read,
    /// With what `read` is given.
    Import(Value),
    Changed {
        has_changes: bool,
    },
    /// For a run-time type, with the verdict if its provider has no say in that.
    Plan(Option<Verdict>),
}

/// Where a resource stands in the configuration's order: the position of its node, and its slot.
pub(super) type Place = (usize, usize);

pub(super) struct Planner<'a> {
    pub reader: Reader<'a>,
    intent: &'a Intent,
    schema: &'a Schema,
    relocations: &'a Relocations<'a>,
    work: &'a mut Work,
    /// The addresses that this plan moves something from, and nothing to.
    vacated: HashSet<Address>,
    /// The saved resources that the configuration has not come to.
    pub unvisited: HashMap<Address, Saved>,
    /// Those of them that leave unless it does, by the text of their addresses.
    may_leave: BTreeSet<String>,
    pub decided: Vec<(Place, PlannedResource)>,
    pub guard_changes: Vec<GuardChange>,
    /// By slot.
    asked: HashMap<usize, (Case, Question)>,
    jobs: VecDeque<Job>,
}

impl<'a> Planner<'a> {
    pub fn new(
        reader: Reader<'a>,
        intent: &'a Intent,
        relocations: &'a Relocations<'a>,
        work: &'a mut Work,
        saved: &[Saved],
    ) -> Planner<'a> {
        let mut vacated: HashSet<Address> = work.moves.iter().map(|(from, _)| from.clone()).collect();
        work.moves.iter().for_each(|(_, to)| _ = vacated.remove(to));
        let may_leave = saved.iter().map(|saved| &saved.record.address).filter(|address| intent.aims_at(address));
        Planner {
            may_leave: may_leave.map(Address::to_string).collect(),
            schema: &reader.directory.paths.schema,
            reader,
            intent,
            relocations,
            work,
            vacated,
            unvisited: saved.iter().map(|saved| (saved.record.address.clone(), saved.clone())).collect(),
            decided: Vec::new(),
            guard_changes: Vec::new(),
            asked: HashMap::new(),
            jobs: VecDeque::new(),
        }
    }

    fn take_saved(&mut self, address: &Address) -> Option<Saved> {
        self.may_leave.remove(&address.to_string());
        self.unvisited.remove(address)
    }

    fn dependencies(&mut self, slot: usize) -> Vec<String> {
        let dependencies = self.work.grouper.gather(&self.reader.traversal.evaluation, slot);
        self.add_groups_to_news();
        dependencies
    }

    /// Lets the readers of a slot that is no resource wait for the resources behind it, and gives those.
    fn look_through(&mut self, slot: usize) -> Vec<String> {
        let behind = self.work.grouper.look_through(&self.reader.traversal.evaluation, slot).to_vec();
        self.add_groups_to_news();
        behind
    }

    fn add_groups_to_news(&mut self) {
        for (group, members) in self.work.grouper.named.drain(..) {
            self.work.news.add_group(&group, members);
        }
    }

    /// Whether a slot stands for a resource that is deleted: it is that resource disabled, its block as a whole, or the
    /// end of a module that held it.
    fn holds_leaver(&self, slot: usize) -> bool {
        let traversal = &self.reader.traversal;
        if self.may_leave.is_empty() || traversal.declared_sort(slot).is_some_and(|sort| !self.schema.is_resource(sort))
        {
            return false;
        }
        let address = traversal.evaluation.address(slot).to_string();
        let has_any_under = |prefix: String| {
            self.may_leave.range(prefix.clone()..).next().is_some_and(|first| first.starts_with(&prefix))
        };
        self.may_leave.contains(&address)
            || has_any_under(format!("{address}."))
            || has_any_under(format!("{address}["))
    }

    fn visit(&mut self, visit: Visit) {
        match visit {
            Visit::Blocked(_) => {}
            Visit::Other(slot) => {
                self.look_through(slot);
                if self.holds_leaver(slot) {
                    self.reader.mark_deleted(slot);
                }
                self.reader.pass(slot);
            }
            Visit::Entity(entity) if self.work.scope.excluded.contains(&entity.address) => {
                self.take_saved(&entity.address);
                self.reader.leave(&entity);
            }
            Visit::Entity(entity) if self.schema.is_resource(entity.sort) => {
                let slot = entity.slot;
                if let Err(problem) = self.open_case(entity) {
                    self.reader.traversal.fail(slot, problem);
                }
            }
            Visit::Entity(entity) => {
                let dependencies = self.look_through(entity.slot);
                if entity.sort == Sort::Output {
                    self.work.output_dependencies.insert(entity.address.clone(), dependencies);
                }
                self.jobs.extend(self.reader.visit(entity));
            }
        }
    }

    /// What a `moved` or a `removed` block gives up would be created again at once.
    fn check_not_given_up(&self, address: &Address) -> Result<(), Problem> {
        let keyword = match () {
            () if self.vacated.contains(address) => "moved",
            () if self.relocations.is_removed(address) => "removed",
            () => return Ok(()),
        };
        let problem = Problem::new(
            Code::Reference,
            format!("{address} is still configured, and a `{keyword}` block gives it up"),
        );
        Err(problem.note("take it out of the configuration, or remove that block"))
    }

    fn open_case(&mut self, entity: Evaluated) -> Result<(), Problem> {
        self.check_not_given_up(&entity.address)?;
        let saved = self.take_saved(&entity.address);
        let dependencies = self.dependencies(entity.slot);
        let evaluation = &self.reader.traversal.evaluation;

        let import = evaluation.import(&entity.address).filter(|_| saved.as_ref().is_none_or(Saved::is_half_made));
        let to_adopt = import.map(|values| refresh::to_adopt(self.schema, &entity, values)).transpose()?;
        let mut case = Case {
            lifecycle: evaluation.lifecycle(entity.slot).cloned().unwrap_or_default(),
            present: None,
            dependencies,
            is_imported: to_adopt.is_some(),
            was_found: false,
            is_condemned: self.intent.replacements.contains(&entity.address),
            private: saved.as_ref().map(|saved| saved.record.private.clone()).unwrap_or_default(),
            foreseen: None,
            replacing: Vec::new(),
            entity,
            saved,
        };
        match (to_adopt, &case.saved) {
            (Some((method, given)), _) => self.ask(case, method, given.clone(), Question::Import(given)),
            (None, Some(saved)) if !saved.is_unclaimed && !self.intent.options.skips_reads => {
                let value = saved.record.value.clone();
                self.ask(case, Method::Read, value, Question::Read);
            }
            (None, saved) => {
                let trusted = saved.as_ref().filter(|saved| !saved.is_unclaimed || case.is_condemned);
                case.present = trusted.map(|saved| saved.record.value.clone());
                self.compare(case);
            }
        }
        Ok(())
    }

    fn ask(&mut self, case: Case, method: Method, given: Value, question: Question) {
        let Evaluated { slot, address, sort, .. } = &case.entity;
        let mut call = self.reader.engine.call(method, address, *sort, given, self.reader.directory);
        let (private, configured, lifecycle) =
            (case.private.clone(), case.entity.value.clone(), case.lifecycle.clone());
        call.briefing = Briefing { private, configured, lifecycle, ..Briefing::default() };
        self.jobs.push_back(Job { task: *slot, call, intent: None });
        self.asked.insert(*slot, (case, question));
    }

    /// Decides a resource whose present state is known, or asks its provider to.
    fn compare(&mut self, case: Case) {
        if self.schema.is_run_time(case.entity.sort) {
            return self.ask_for_plan(case);
        }
        let Some(present) = &case.present else { return self.close_case(&case, case.creation()) };
        let news = &self.work.news;
        let changes = case.changes(self.schema, present);
        if let Some(verdict) = case.forced(self.schema, news, &changes) {
            return self.close_case(&case, verdict);
        }
        let Evaluated { slot, address, sort, .. } = &case.entity;
        let question = Question::Changed { has_changes: !changes.is_empty() };
        let mut call = self.reader.engine.call(Method::Changed, address, *sort, present.clone(), self.reader.directory);
        call.cx = call.cx.with(changes, news, &case.follower(news));
        self.jobs.push_back(Job { task: *slot, call, intent: None });
        self.asked.insert(*slot, (case, question));
    }

    /// The provider of a run-time type is asked even for a create, since it may know some computed values already.
    fn ask_for_plan(&mut self, case: Case) {
        let verdict = match case.present {
            Some(_) => case.forced(self.schema, &self.work.news, &[]),
            None => Some(case.creation()),
        };
        let method = Method::Plan { prior: case.present.clone(), is_replaced: verdict.is_some() };
        let given = resource::with_computed(self.schema, case.entity.sort, &case.entity.value, None);
        self.ask(case, method, given, Question::Plan(verdict));
    }

    /// Decides a resource by what its provider has answered to `Changed` or to `Plan`.
    fn decide(
        &mut self,
        case: &Case,
        forced: Option<Verdict>,
        has_changes: bool,
        answer: Result<Answer, String>,
    ) -> Result<(), Problem> {
        let verdict = match answer.map_err(|message| failed("plan", &case.entity.address, &message))? {
            Answer::Decided(decision, reason) => case.decided(decision, reason, has_changes),
            _ => case.decided(Decision::NoChange, None, has_changes),
        };
        self.close_case(case, forced.unwrap_or(verdict));
        Ok(())
    }

    fn answer(&mut self, mut case: Case, question: Question, reply: Reply) -> Result<(), Problem> {
        if reply.answer.is_ok() {
            case.private = reply.remarks.private.clone();
        }
        case.present = match (question, &case.saved) {
            (Question::Changed { has_changes }, _) => return self.decide(&case, None, has_changes, reply.answer),
            (Question::Plan(forced), _) => {
                case.present = case.present.and(Some(reply.before));
                (case.foreseen, case.replacing) = (Some(reply.after), reply.remarks.replacing);
                return self.decide(&case, forced, true, reply.answer);
            }
            (Question::Import(given), _) => Some(refresh::adopted(self.schema, &case.entity, &given, reply)?),
            (Question::Read, Some(saved)) => refresh::refreshed(self.schema, saved, reply)?,
            (Question::Read, None) => None,
        };
        case.was_found = case.present.is_some();
        self.compare(case);
        Ok(())
    }

    fn close_case(&mut self, case: &Case, verdict: Verdict) {
        let entity = &case.entity;
        let step = case.step(verdict.action, &self.work.news);
        let expected = step.expected(self.schema, &step.planned);
        let resource = case.describe(self.schema, verdict, &expected);
        let prevent_destroy = step.history.prevent_destroy;
        if case.is_guarded() && step.action.destroys() {
            let evaluation = &mut self.reader.traversal.evaluation;
            evaluation.add(evaluation.locate(entity.slot, guarded(&resource)));
        }
        if case.saved.as_ref().is_some_and(|saved| saved.record.history.prevent_destroy != prevent_destroy) {
            self.guard_changes.push(GuardChange { address: entity.address.clone(), prevent_destroy });
        }

        let mut rounds = Rounds { created: step.history.created, updated: step.history.updated };
        let mut resolvable = expected.clone();
        match step.action {
            Action::Create | Action::Replace => rounds.created = self.work.news.round,
            Action::Update => {
                rounds.updated = self.work.news.round;
                resolvable = resource::with_computed(self.schema, entity.sort, &expected, step.saved.as_ref());
            }
            _ => {}
        }
        if step.action != Action::Unchanged {
            self.reader.mark_pending(entity.slot);
        }
        self.work.news.add_resource(&entity.address, rounds, case.saved.is_none());
        self.work.grouper.add_resource(entity.slot, entity.address.to_string());
        self.reader.directory.set(&entity.address, entity.sort, &resolvable);
        self.reader.traversal.settle(entity, &expected);
        self.decided.push(((entity.position, entity.slot), resource));
        self.work.steps.insert(entity.address.clone(), step);
    }
}

impl Tasks for Planner<'_> {
    fn next(&mut self, _: &mut State) -> Option<Job> {
        while self.jobs.is_empty() {
            let visit = self.reader.traversal.next()?;
            self.visit(visit);
        }
        self.jobs.pop_front()
    }

    fn finish(&mut self, slot: usize, reply: Reply, _: &mut State) -> Ending {
        let Some((case, question)) = self.asked.remove(&slot) else {
            return self.reader.finish(slot, &reply).unwrap_or(Ending::Succeeded);
        };
        let evaluation = &mut self.reader.traversal.evaluation;
        for problem in reply.remarks.problems.iter().cloned() {
            match problem.is_error() {
                true => evaluation.report(slot, problem),
                false => self.work.warnings.push(evaluation.locate(slot, problem)),
            }
        }
        let place = reply.remarks.place.clone();
        match self.answer(case, question, reply) {
            Ok(()) => Ending::Succeeded,
            Err(problem) => {
                self.reader.traversal.fail(slot, place.applied_to(problem));
                Ending::Failed(None)
            }
        }
    }
}
