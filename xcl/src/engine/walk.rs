//! Makes provider calls, each as soon as it can start, up to the parallelism.
//!
//! One commit makes durable both the results of the calls that have ended and the intents of those about to start.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use tokio::task::{self, JoinError, JoinSet};
use xcl_core::diagnostic::Problem;
use xcl_core::schema::Sort;

use super::call::{Call, Method, Reply};
use super::context::Context;
use super::directory::Directory;
use super::state::record::Record;
use super::state::records::State;
use super::state::session::Session;
use super::{Engine, Event, Operation, Stage};
use crate::{Address, Code, Registry, Value};

/// A provider call that is ready to be made.
pub(super) struct Job {
    /// By which its tasks know it.
    pub task: usize,
    pub call: Call,
    /// What state must hold before the call starts.
    pub intent: Option<Record>,
}

/// How a call has ended.
#[derive(Clone, Copy)]
pub(super) enum Ending {
    Succeeded,
    /// With what the next apply does about it, if the call changes anything.
    Failed(Option<&'static str>),
}

/// The work of one walk.
pub(super) trait Tasks: Send {
    /// Does all that needs no call, up to the next call that can start. A job that is not started is never finished.
    fn next(&mut self, state: &mut State) -> Option<Job>;

    /// Records a call's result.
    fn finish(&mut self, task: usize, reply: Reply, state: &mut State) -> Ending;
}

/// The problem for a provider's error.
pub(super) fn failed(operation: impl std::fmt::Display, address: &Address, message: &str) -> Problem {
    Problem::new(Code::Provider, format!("cannot {operation} {address}: {message}")).entity(address)
}

impl Method {
    /// `changed` has no events.
    fn operation(&self) -> Option<Operation> {
        match self {
            Method::Create => Some(Operation::Create),
            Method::Read => Some(Operation::Read),
            Method::Changed => None,
            Method::Update { .. } => Some(Operation::Update),
            Method::Destroy => Some(Operation::Destroy),
        }
    }
}

impl Engine {
    pub(super) fn call(
        &self,
        method: Method,
        address: &Address,
        sort: Sort,
        entity: Value,
        directory: &Directory,
    ) -> Call {
        let cx = Context::new(address, directory, self.cancellation.child_token());
        Call { method, sort, entity, cx, timeout: self.timeout }
    }

    pub(super) fn emit(&self, event: Event) {
        let Event { address, operation, stage, .. } = &event;
        tracing::info!(target: "xcl", address = %address, operation = %operation, stage = ?stage, "{event}");
        self.listeners.iter().for_each(|listener| listener(&event));
    }
}

struct Running {
    task: usize,
    address: Address,
    operation: Option<Operation>,
    since: Instant,
}

/// Runs one walk after another, and keeps account of them.
pub(super) struct Walker<'a> {
    engine: &'a Engine,
    registry: &'a Registry,
    /// Where state is committed; `None` in a plan.
    session: Option<&'a Session>,
    /// The first commit that failed. No call starts after it.
    pub failed_commit: Option<Problem>,
    /// A call was not made because the run was cancelled.
    pub is_cut_short: bool,
    /// The operations that have had an event.
    pub announced: HashSet<(Address, Operation)>,
    /// The calls that have ended since the last commit that succeeded.
    pub unsaved: Vec<Event>,
    running: HashMap<task::Id, Running>,
    replies: JoinSet<Reply>,
}

impl<'a> Walker<'a> {
    pub fn new(engine: &'a Engine, registry: &'a Registry, session: Option<&'a Session>) -> Walker<'a> {
        Walker {
            engine,
            registry,
            session,
            failed_commit: None,
            is_cut_short: false,
            announced: HashSet::new(),
            unsaved: Vec::new(),
            running: HashMap::new(),
            replies: JoinSet::new(),
        }
    }

    /// Goes on until no call is running and none can start.
    pub async fn walk(&mut self, tasks: &mut dyn Tasks, state: &mut State) {
        loop {
            let jobs = self.gather(tasks, state);
            if jobs.is_empty() && self.running.is_empty() {
                return;
            }
            self.commit_and_start(jobs, state).await;
            let Some(first) = self.replies.join_next_with_id().await else { continue };
            self.finish(first, tasks, state);
            // Calls that end together share the next commit.
            task::yield_now().await;
            while let Some(ended) = self.replies.try_join_next_with_id() {
                self.finish(ended, tasks, state);
            }
        }
    }

    fn gather(&mut self, tasks: &mut dyn Tasks, state: &mut State) -> Vec<Job> {
        let mut jobs = Vec::new();
        while self.running.len() + jobs.len() < self.engine.parallelism
            && let Some(job) = tasks.next(state)
        {
            if self.engine.cancellation.is_cancelled() {
                self.is_cut_short = true;
            } else if self.failed_commit.is_none() {
                jobs.push(job);
            }
        }
        jobs
    }

    async fn commit_and_start(&mut self, mut jobs: Vec<Job>, state: &mut State) {
        let mut overwritten = Vec::new();
        for intent in jobs.iter_mut().filter_map(|job| job.intent.take()) {
            let address = intent.address.to_string();
            let previous = state.get(&address).cloned();
            state.put(intent);
            // Even the intent to try again is committed, which shows that the lock is still ours.
            state.rewrite(&address);
            overwritten.push((address, previous));
        }
        self.commit(state).await;
        if self.failed_commit.is_none() {
            return jobs.into_iter().for_each(|job| self.start(job));
        }
        // A later commit may succeed, and must not record a call that was never made.
        for (address, previous) in overwritten {
            match previous {
                Some(previous) => state.put(previous),
                None => state.remove(&address),
            }
        }
        for Job { call, .. } in jobs {
            self.announce(call.cx.address(), call.method.operation(), Stage::Skipped);
        }
    }

    pub async fn commit(&mut self, state: &mut State) {
        let Some(session) = self.session else { return };
        match session.commit(state).await {
            Ok(()) => self.unsaved.clear(),
            Err(problem) => _ = self.failed_commit.get_or_insert(problem),
        }
    }

    /// Tells the listeners that an operation starts, or that it never will.
    pub fn announce(&mut self, address: &Address, operation: Option<Operation>, stage: Stage) {
        if let Some(operation) = operation {
            self.announced.insert((address.clone(), operation));
            self.engine.emit(Event::new(address, operation, stage));
        }
    }

    fn start(&mut self, Job { task, call, .. }: Job) {
        let address = call.cx.address().clone();
        let operation = call.method.operation();
        self.announce(&address, operation, Stage::Started);
        let handle = match self.registry.provider(call.sort) {
            Some(provider) => self.replies.spawn(provider.clone().call(call)),
            None => self.replies.spawn(async { Reply::failure("its type has no provider") }),
        };
        self.running.insert(handle.id(), Running { task, address, operation, since: Instant::now() });
    }

    fn finish(&mut self, ended: Result<(task::Id, Reply), JoinError>, tasks: &mut dyn Tasks, state: &mut State) {
        let (id, reply) =
            ended.unwrap_or_else(|error| (error.id(), Reply::failure("the call ended without an answer")));
        let Some(Running { task, address, operation, since }) = self.running.remove(&id) else { return };
        let (stage, next_step) = match tasks.finish(task, reply, state) {
            Ending::Succeeded => (Stage::Finished, None),
            Ending::Failed(next_step) => (Stage::Failed, next_step),
        };
        let Some(operation) = operation else { return };
        let event = Event { address, operation, stage, elapsed: since.elapsed(), next_step };
        if operation != Operation::Read {
            self.unsaved.push(event.clone());
        }
        self.engine.emit(event);
    }
}
