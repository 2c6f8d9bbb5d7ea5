//! Applying a plan: first what is deleted or replaced is destroyed, dependents first; then the rest is built.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use xcl_core::diagnostic::Problem;
use xcl_core::program::Program;
use xcl_core::resource;
use xcl_core::run::{Evaluation, Purpose};
use xcl_core::schema::Sort;

use super::decide::expected;
use super::plan::Step;
use super::provider::{Call, Reply};
use super::state::Status;
use super::state::record::Record;
use super::state::session::Session;
use super::walk::{Job, Schedule, Start, Tasks, failed};
use super::{Action, Engine, Operation, Plan, Stage, cancelled, groups, saved};
use crate::{Address, Code, Config, Error, Value};

/// The operations that were begun, or found needless.
type Begun = HashSet<(Address, bool)>;

struct Teardown<'a> {
    engine: &'a Engine,
    plan: &'a Plan,
    records: Vec<Record>,
    begun: &'a mut Begun,
    failures: Vec<(Address, Problem)>,
}

impl Tasks for Teardown<'_> {
    fn start(&mut self, task: usize, session: &mut Session) -> Start {
        let (record, key) = (&self.records[task], self.records[task].address.to_string());
        let Some(step) =
            self.plan.steps.get(&key).filter(|step| matches!(step.action, Action::Delete | Action::Replace))
        else {
            return Start::Done;
        };
        self.begun.insert((record.address.clone(), true));
        let Some(value) = step.saved.clone() else {
            session.remove(&key);
            return Start::Done;
        };
        let intent = Some(Record { status: Some(Status::Destroying), value: value.clone(), ..record.clone() });
        let cx = self.engine.context(&record.address);
        Start::Call(Box::new(Job {
            operation: Operation::Destroy,
            sort: step.sort,
            cx,
            call: Call::Destroy(value),
            intent,
        }))
    }

    fn finish(&mut self, task: usize, reply: Reply, session: &mut Session) -> bool {
        let address = &self.records[task].address;
        match &reply.answer {
            Ok(_) => session.remove(&address.to_string()),
            Err(message) => self.failures.push((address.clone(), failed(Operation::Destroy, address, message))),
        }
        reply.answer.is_ok()
    }
}

/// A task is a place in the program's order.
struct Build<'a> {
    engine: &'a Engine,
    plan: &'a Plan,
    program: &'a Program,
    evaluation: &'a mut Evaluation,
    begun: &'a mut Begun,
    /// The value that each running call was given, as it was evaluated.
    running: HashMap<usize, (&'a Step, Value)>,
}

impl<'a> Build<'a> {
    fn record(&self, task: usize, step: &Step, status: Status, value: Value) -> Record {
        Record {
            address: step.address.clone(),
            status: Some(status),
            position: task,
            dependencies: step.dependencies.clone(),
            value,
        }
    }

    fn resource(&mut self, task: usize, step: &'a Step, value: Value, session: &mut Session) -> Start {
        let (schema, node, key) = (self.program.schema(), self.program.order()[task], step.address.to_string());
        // A file, a function or a provider may give something else by now; what was shown is what is applied.
        let value = resource::as_planned(&step.planned, &value);
        let (operation, call, changes, intent) = match (step.action, &step.saved) {
            (Action::Unchanged, _) => {
                let value = expected(schema, step.sort, step, value);
                session.put(self.record(task, step, Status::Ready, value.clone()));
                self.evaluation.settle(node, value);
                return Start::Done;
            }
            // Its destroy failed, or waited for one that did.
            (Action::Replace, _) if session.get(&key).is_some() => return Start::Blocked,
            (Action::Update, Some(saved)) => {
                let mut intent = self.record(task, step, Status::Updating, saved.clone());
                intent.dependencies.extend(
                    session
                        .get(&key)
                        .iter()
                        .flat_map(|old| &old.dependencies)
                        .filter(|old| step.dependencies.binary_search(old).is_err())
                        .cloned(),
                );
                let call = Call::Update {
                    old: saved.clone(),
                    new: resource::with_computed(schema, step.sort, &value, Some(saved)),
                };
                (Operation::Update, call, resource::configured_changes(schema, step.sort, saved, &value), intent)
            }
            _ => {
                let blank = resource::with_computed(schema, step.sort, &value, None);
                let intent = self.record(task, step, Status::Creating, blank.clone());
                (Operation::Create, Call::Create(blank), Vec::new(), intent)
            }
        };
        self.begun.insert((step.address.clone(), false));
        self.running.insert(task, (step, value));
        let cx = self.engine.context(&step.address).with(changes, &step.dependencies, &self.plan.changing);
        Start::Call(Box::new(Job { operation, sort: step.sort, cx, call, intent: Some(intent) }))
    }
}

impl Tasks for Build<'_> {
    fn start(&mut self, task: usize, session: &mut Session) -> Start {
        let node = self.program.order()[task];
        self.evaluation.step(node);
        if self.evaluation.is_faulty(node) {
            return Start::Blocked;
        }
        let (Some(sort @ (Sort::Entity(_) | Sort::Output)), address) =
            (self.program.sort(node), self.program.address(node))
        else {
            return Start::Done;
        };
        let (key, is_resource) = (address.to_string(), self.program.schema().is_resource(sort));
        match (
            self.evaluation.value(node).cloned(),
            self.plan.steps.get(&key).filter(|step| step.action != Action::Delete),
        ) {
            (Some(value), _) if !is_resource => {
                session.put(Record { address, status: None, position: task, dependencies: Vec::new(), value })
            }
            (None, _) if !is_resource => session.remove(&key),
            (Some(value), Some(step)) => return self.resource(task, step, value, session),
            (None, None) => {}
            _ => {
                let problem = Problem::new(Code::StalePlan, "`disabled` is not what it was when the plan was made")
                    .note("plan again");
                self.evaluation.report(node, problem);
                return Start::Blocked;
            }
        }
        Start::Done
    }

    fn finish(&mut self, task: usize, reply: Reply, session: &mut Session) -> bool {
        let Some((step, value)) = self.running.remove(&task) else { return false };
        let (schema, node, is_update) =
            (self.program.schema(), self.program.order()[task], step.action == Action::Update);
        let result = resource::with_computed(schema, step.sort, &value, Some(&reply.after));
        let given = resource::with_computed(schema, step.sort, &value, step.saved.as_ref().filter(|_| is_update));
        let (result, unfit) = resource::storable(schema, step.sort, result, &given);
        let unfit = unfit.map(|error| {
            xcl_core::scrub(&format!("the provider set a value that its field cannot hold: {error}"), [&reply.after])
        });
        if let Some(message) = reply.answer.err().or(unfit) {
            if !is_update {
                session.put(self.record(task, step, Status::Creating, result));
            }
            let problem =
                failed(if is_update { Operation::Update } else { Operation::Create }, &step.address, &message);
            self.evaluation
                .report(node, problem.note("the next apply destroys what there is of it, and creates it again"));
            return false;
        }
        if is_update {
            let changes =
                resource::changes(schema, step.sort, Some(&result), Some(&expected(schema, step.sort, step, value)));
            for broken in changes.iter().filter(|change| change.is_computed() && change.new_value().is_known()) {
                let problem = Problem::new(
                    Code::Provider,
                    format!("the update changed `{}`, which is computed and not `volatile`", broken.path()),
                );
                let advice = "the plan counted on its old value; the next plan catches up with what reads it";
                self.evaluation.report(node, problem.field(broken.path().to_owned()).note(advice).warning());
            }
        }
        session.put(self.record(task, step, Status::Ready, result.clone()));
        self.evaluation.settle(node, result);
        true
    }
}

impl Engine {
    pub(crate) async fn carry_out(&self, plan: &Plan, session: &mut Session) -> Result<Config, Error> {
        if plan.stamp != session.stamp {
            return Err(Problem::new(Code::StalePlan, "the state has changed since this plan was made")
                .note("plan again")
                .into_error());
        }
        let mut evaluation = plan.program.clone().map(|program| Evaluation::new(program, Purpose::Provide));
        let (nodes, mut begun) = (super::nodes(plan.program.as_deref()), Begun::new());
        let outdated = session
            .records()
            .into_iter()
            .filter(|record| record.status.is_none() && !record.is_group() && !nodes.contains_key(&record.address));
        outdated
            .map(|record| record.address.to_string())
            .collect::<Vec<_>>()
            .iter()
            .for_each(|address| session.remove(address));

        let (failures, mut saved) = self.tear_down(plan, &mut begun, session).await;
        let mut problems = Vec::new();
        for (address, problem) in failures {
            problems.push(match plan.program.as_ref().zip(nodes.get(&address)) {
                Some((program, node)) => program.locate(*node, problem),
                None => problem,
            });
        }
        if let (Ok(()), Some(program), Some(evaluation)) = (&saved, &plan.program, &mut evaluation) {
            plan.groups.iter().for_each(|group| session.put(group.clone()));
            let places: HashMap<usize, usize> =
                program.order().iter().enumerate().map(|(place, node)| (*node, place)).collect();
            let waits = program
                .order()
                .iter()
                .flat_map(|node| program.dependencies(*node).map(|dependency| (places[node], places[&dependency])));
            let schedule = Schedule::new(places.len(), waits);
            let mut build =
                Build { engine: self, plan, program, evaluation, begun: &mut begun, running: HashMap::new() };
            saved = self.walk(&plan.registry, schedule, &mut build, session, true).await;
        }

        groups::sweep(session);
        saved = saved.and(session.commit().await);
        self.report_skipped(plan, &begun);
        problems.extend(saved.err());
        problems.extend(self.cancellation.is_cancelled().then(cancelled));
        problems.extend(session.exposes_secrets().then(|| {
            let problem =
                Problem::new(Code::StateKey, "the state holds secrets that are not encrypted, since no key is given")
                    .warning();
            problem.note("give a key of 32 random bytes; the command line reads it in Base64 from XCL_STATE_KEY")
        }));
        match evaluation {
            Some(mut evaluation) => {
                problems.into_iter().for_each(|problem| evaluation.add(problem));
                Config::of(evaluation)
            }
            None => xcl_core::diagnostic::conclude(problems, &self.loader.host.limits)
                .and_then(|_| saved::config(&plan.registry, session)),
        }
    }

    async fn tear_down(
        &self,
        plan: &Plan,
        begun: &mut Begun,
        session: &mut Session,
    ) -> (Vec<(Address, Problem)>, Result<(), Problem>) {
        let records: Vec<&Record> =
            session.records().into_iter().rev().filter(|record| record.status.is_some() || record.is_group()).collect();
        let schedule = Schedule::new(
            records.len(),
            saved::waits(&records).into_iter().map(|(dependent, dependency)| (dependency, dependent)),
        );
        let mut teardown = Teardown {
            engine: self,
            plan,
            records: records.into_iter().cloned().collect(),
            begun,
            failures: Vec::new(),
        };
        let saved = self.walk(&plan.registry, schedule, &mut teardown, session, true).await;
        (teardown.failures, saved)
    }

    fn report_skipped(&self, plan: &Plan, begun: &Begun) {
        for resource in plan.resources() {
            let operations: &[Operation] = match resource.action() {
                Action::Create => &[Operation::Create],
                Action::Replace => &[Operation::Destroy, Operation::Create],
                Action::Delete => &[Operation::Destroy],
                Action::Update | Action::Unchanged => &[Operation::Update],
            };
            for operation in operations
                .iter()
                .filter(|operation| !begun.contains(&(resource.address().clone(), **operation == Operation::Destroy)))
            {
                self.emit(resource.address(), *operation, Stage::Skipped, Duration::ZERO);
            }
        }
    }
}
