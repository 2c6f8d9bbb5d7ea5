//! Runs tasks along a graph: each starts as soon as its own dependencies are done, up to the parallelism.
//!
//! One commit makes durable both the results of the calls that have ended and the intents of those about to start.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use xcl_core::diagnostic::Problem;
use xcl_core::schema::Sort;

use super::provider::{Call, Context, Reply};
use super::state::record::Record;
use super::state::session::Session;
use super::{Engine, Event, Operation, Stage};
use crate::{Address, Code, Registry};

/// A provider call that is ready to be made.
pub(super) struct Job {
    pub operation: Operation,
    pub sort: Sort,
    pub cx: Context,
    pub call: Call,
    /// What state must hold before the call starts.
    pub intent: Option<Record>,
}

pub(super) enum Start {
    /// It needs no call.
    Done,
    /// It cannot go on, and neither can what waits for it.
    Blocked,
    Call(Box<Job>),
}

/// The work of one walk.
pub(super) trait Tasks {
    fn start(&mut self, task: usize, session: &mut Session) -> Start;

    /// Records a call's result, and says whether what waits for it can go on.
    fn finish(&mut self, task: usize, reply: Reply, session: &mut Session) -> bool;
}

/// Which task waits for which. Of those that are ready, the lowest goes first.
pub(super) struct Schedule {
    waiting: Vec<usize>,
    dependents: Vec<Vec<usize>>,
    ready: BinaryHeap<Reverse<usize>>,
}

impl Schedule {
    /// `waits` are pairs of a task and one that it waits for.
    pub fn new(tasks: usize, waits: impl IntoIterator<Item = (usize, usize)>) -> Schedule {
        let (mut waiting, mut dependents) = (vec![0; tasks], vec![Vec::new(); tasks]);
        for (task, dependency) in waits {
            waiting[task] += 1;
            dependents[dependency].push(task);
        }
        let ready = (0..tasks).filter(|task| waiting[*task] == 0).map(Reverse).collect();
        Schedule { waiting, dependents, ready }
    }

    fn complete(&mut self, task: usize) {
        for dependent in std::mem::take(&mut self.dependents[task]) {
            self.waiting[dependent] -= 1;
            self.ready.extend((self.waiting[dependent] == 0).then_some(Reverse(dependent)));
        }
    }

    /// Whether every task can be reached, which is so unless there is a cycle.
    pub fn completes(mut self) -> bool {
        while let Some(Reverse(task)) = self.ready.pop() {
            self.complete(task);
        }
        self.waiting.iter().all(|waiting| *waiting == 0)
    }
}

impl Registry {
    pub(super) fn call(&self, sort: Sort, cx: Context, call: Call) -> impl Future<Output = Reply> + Send + use<> {
        let provider = if let Sort::Entity(kind) = sort { self.providers.get(&kind).cloned() } else { None };
        async move {
            match provider {
                Some(provider) => provider.call(cx, call).await,
                None => Reply {
                    answer: Err("its type has no provider".to_owned()),
                    before: Default::default(),
                    after: Default::default(),
                },
            }
        }
    }
}

/// The problem for a provider's error.
pub(super) fn failed(operation: impl std::fmt::Display, address: &Address, message: &str) -> Problem {
    Problem::new(Code::Provider, format!("cannot {operation} {address}: {message}")).entity(address)
}

impl Engine {
    pub(super) fn emit(&self, address: &Address, operation: Operation, stage: Stage, elapsed: Duration) {
        let event = Event { address: address.clone(), operation, stage, elapsed };
        tracing::info!(target: "xcl", address = %address, operation = %operation, stage = ?stage, "{event}");
        self.listeners.iter().for_each(|listener| listener(&event));
    }

    /// Walks a schedule. With `saves`, no call starts before its intent is committed; an error is a commit's, after
    /// which nothing new was started.
    pub(super) async fn walk(
        &self,
        registry: &Registry,
        mut schedule: Schedule,
        tasks: &mut (dyn Tasks + Send),
        session: &mut Session,
        saves: bool,
    ) -> Result<(), Problem> {
        let (mut running, mut started, mut saved) = (JoinSet::new(), HashMap::new(), Ok(()));
        loop {
            let mut jobs = Vec::new();
            while saved.is_ok()
                && !self.cancellation.is_cancelled()
                && running.len() + jobs.len() < self.parallelism
                && let Some(Reverse(task)) = schedule.ready.pop()
            {
                match tasks.start(task, session) {
                    Start::Done => schedule.complete(task),
                    Start::Blocked => {}
                    Start::Call(mut job) => {
                        let previous = session.get(&job.cx.address.to_string()).cloned();
                        job.intent.take().into_iter().for_each(|intent| session.put(intent));
                        jobs.push((task, job, previous));
                    }
                }
            }
            if saves {
                saved = saved.and(session.commit().await);
            }
            for (task, job, previous) in jobs {
                // A later commit may succeed, and must not record a call that was never made.
                if saved.is_err() {
                    session.remove(&job.cx.address.to_string());
                    previous.into_iter().for_each(|previous| session.put(previous));
                    self.emit(&job.cx.address, job.operation, Stage::Skipped, Duration::ZERO);
                    continue;
                }
                self.emit(&job.cx.address, job.operation, Stage::Started, Duration::ZERO);
                let about = (task, job.cx.address.clone(), job.operation, Instant::now());
                started.insert(running.spawn(registry.call(job.sort, job.cx, job.call)).id(), about);
            }
            let Some(first) = running.join_next_with_id().await else { return saved };
            // Calls that end together share the next commit.
            tokio::task::yield_now().await;
            for ended in std::iter::once(first).chain(std::iter::from_fn(|| running.try_join_next_with_id())) {
                let lost = |error: tokio::task::JoinError| {
                    (
                        error.id(),
                        Reply {
                            answer: Err("the call ended without an answer".to_owned()),
                            before: Default::default(),
                            after: Default::default(),
                        },
                    )
                };
                let (id, reply) = ended.unwrap_or_else(lost);
                let Some((task, address, operation, since)) = started.remove(&id) else { continue };
                let succeeded = tasks.finish(task, reply, session);
                self.emit(
                    &address,
                    operation,
                    if succeeded { Stage::Finished } else { Stage::Failed },
                    since.elapsed(),
                );
                if succeeded {
                    schedule.complete(task);
                }
            }
        }
    }
}
