//! Planning: reads each saved resource, then decides each in dependency order.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use xcl_core::diagnostic::Problem;
use xcl_core::program::Program;
use xcl_core::resource;
use xcl_core::run::{Evaluation, Purpose};
use xcl_core::schema::Sort;

use super::groups::{Changing, Grouper};
use super::plan::Step;
use super::provider::{Answer, Call, Reply};
use super::saved::{self, Saved};
use super::state::Status;
use super::state::session::Session;
use super::walk::{Job, Start, Tasks, failed};
use super::{Action, Decision, Engine, Operation, Plan, Summary, cancelled};
use crate::{Error, Value};

/// Brings each saved resource up to date. The tasks after those of the resources are groups.
struct Reads<'a> {
    engine: &'a Engine,
    saved: &'a mut [Saved],
    gone: BTreeSet<usize>,
    failures: Vec<(usize, Problem)>,
}

impl Tasks for Reads<'_> {
    fn start(&mut self, task: usize, _: &mut Session) -> Start {
        let Some(Saved { sort, record }) = self.saved.get(task) else { return Start::Done };
        let cx = self.engine.context(&record.address);
        Start::Call(Box::new(Job {
            operation: Operation::Read,
            sort: *sort,
            cx,
            call: Call::Read(record.value.clone()),
            intent: None,
        }))
    }

    fn finish(&mut self, task: usize, reply: Reply, _: &mut Session) -> bool {
        let record = &mut self.saved[task].record;
        match reply.answer {
            Ok(Answer::Gone) => _ = self.gone.insert(task),
            Ok(_) => record.value = resource::with_drift(&record.value, &reply.before, &reply.after),
            // It may lack the computed fields that a read needs, and is replaced in any case.
            Err(_) if record.status == Some(Status::Creating) => {}
            Err(message) => {
                self.failures.push((task, failed(Operation::Read, &record.address, &message)));
                return false;
            }
        }
        true
    }
}

impl Engine {
    fn empty_plan(&self, session: &Session, program: Option<Arc<Program>>) -> Plan {
        let (registry, stamp) = (self.loader.registry.clone(), session.stamp.clone());
        Plan {
            summary: Summary::default(),
            resources: Vec::new(),
            warnings: Vec::new(),
            steps: HashMap::new(),
            changing: Changing::default(),
            groups: Vec::new(),
            registry,
            program,
            stamp,
        }
    }

    /// Plans to delete each of these, dependents first. One that is gone needs no call.
    fn delete(&self, plan: &mut Plan, doomed: impl DoubleEndedIterator<Item = (Saved, bool)>) {
        for (Saved { sort, record }, is_gone) in doomed.rev() {
            let changes = resource::changes(&plan.registry.schema, sort, Some(&record.value), None);
            let step = Step {
                address: record.address,
                sort,
                action: Action::Delete,
                saved: (!is_gone).then_some(record.value),
                planned: Value::default(),
                is_gone,
                dependencies: Vec::new(),
            };
            plan.add(step, changes, is_gone.then_some("it is gone already"));
        }
    }

    pub(crate) fn decide_destroy(&self, session: &Session) -> Result<Plan, Error> {
        let mut plan = self.empty_plan(session, None);
        self.delete(
            &mut plan,
            saved::resources(&self.loader.registry.schema, session)?.into_iter().map(|saved| (saved, false)),
        );
        Ok(plan)
    }

    pub(crate) async fn decide(&self, program: Arc<Program>, session: &mut Session) -> Result<Plan, Error> {
        let schema = program.schema();
        let mut saved = saved::resources(schema, session)?;
        let schedule = saved::schedule(&saved, session);
        let mut reads = Reads { engine: self, saved: &mut saved, gone: BTreeSet::new(), failures: Vec::new() };
        self.walk(&self.loader.registry, schedule, &mut reads, session, false).await.map_err(Problem::into_error)?;
        let Reads { gone, failures, .. } = reads;
        if !failures.is_empty() {
            let nodes = super::nodes(Some(&program));
            let place = |(task, problem): (usize, Problem)| match nodes.get(&saved[task].record.address) {
                Some(node) => program.locate(*node, problem),
                None => problem,
            };
            return Err(xcl_core::diagnostic::failure(failures.into_iter().map(place).collect()));
        }

        let mut places: HashMap<_, _> =
            saved.iter().enumerate().map(|(place, saved)| (saved.record.address.clone(), place)).collect();
        let (mut plan, mut evaluation) =
            (self.empty_plan(session, Some(program.clone())), Evaluation::new(program.clone(), Purpose::Provide));
        let mut grouper = Grouper::new(&program, session);
        for &node in program.order() {
            if self.cancellation.is_cancelled() {
                break;
            }
            evaluation.step(node);
            let (Some(sort), Some(value)) =
                (program.sort(node).filter(|sort| schema.is_resource(*sort)), evaluation.value(node).cloned())
            else {
                grouper.pass(&program, node, &plan.changing);
                continue;
            };
            let (address, action, dependencies) =
                (program.address(node), Action::Create, grouper.resource(&program, node));
            let place = places.remove(&address);
            let existing = place.filter(|place| !gone.contains(place)).map(|place| &saved[place].record);
            let mut step = Step {
                address,
                sort,
                action,
                saved: existing.map(|record| record.value.clone()),
                planned: value.clone(),
                is_gone: place.is_some() && existing.is_none(),
                dependencies,
            };
            let reason = match existing.map(|record| record.status) {
                None => step.is_gone.then_some("it is gone"),
                Some(Some(Status::Ready)) => match self.compare(&plan, &mut step, &value).await {
                    Ok(reason) => reason,
                    Err(problem) => {
                        evaluation.report(node, problem);
                        continue;
                    }
                },
                Some(_) => {
                    step.action = Action::Replace;
                    Some("its last apply failed or was cut off")
                }
            };
            let expected = expected(schema, sort, &step, value);
            let changes = resource::changes(schema, sort, step.saved.as_ref(), Some(&expected));
            plan.add(step, changes, reason);
            evaluation.settle(node, expected);
        }
        if self.cancellation.is_cancelled() {
            return Err(cancelled().into_error());
        }
        (plan.warnings, plan.groups) = (evaluation.conclude()?, grouper.added);
        let left = saved.into_iter().enumerate().filter(|(_, saved)| places.contains_key(&saved.record.address));
        self.delete(&mut plan, left.map(|(place, saved)| (saved, gone.contains(&place))));
        Ok(plan)
    }

    /// Decides the action for a resource that exists and is sound, and gives the reason if its changes do not.
    async fn compare(&self, plan: &Plan, step: &mut Step, value: &Value) -> Result<Option<&'static str>, Problem> {
        let (registry, saved) = (&plan.registry, step.saved.clone().unwrap_or_default());
        let changes = resource::configured_changes(&registry.schema, step.sort, &saved, value);
        if changes.iter().any(|change| change.forces_replacement()) {
            step.action = Action::Replace;
            return Ok(None);
        }
        let is_same = changes.is_empty();
        let cx = self.context(&step.address).with(changes, &step.dependencies, &plan.changing);
        step.action = match registry
            .call(step.sort, cx, Call::Changed(saved))
            .await
            .answer
            .map_err(|message| failed("plan", &step.address, &message))?
        {
            Answer::Decided(Decision::Update) => Action::Update,
            Answer::Decided(Decision::Replace) => Action::Replace,
            _ => Action::Unchanged,
        };
        Ok((is_same || step.action == Action::Replace).then_some("its provider says so"))
    }
}

/// What readers of a resource can count on before its action is done.
pub(super) fn expected(schema: &xcl_core::schema::Schema, sort: Sort, step: &Step, value: Value) -> Value {
    match (step.action, &step.saved) {
        (Action::Update, Some(saved)) => resource::before_update(schema, sort, &value, saved),
        (Action::Unchanged, Some(saved)) => resource::unchanged(schema, sort, &value, saved),
        _ => value,
    }
}
