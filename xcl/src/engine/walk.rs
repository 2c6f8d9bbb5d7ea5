//! Makes provider calls, each as soon as it can start, up to the parallelism.
//!
//! One commit makes durable both the results of the calls that have ended and the intents of those about to start,
//! and the claims of those that are running.

use std::collections::{HashMap, HashSet};
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};
use tokio::task::{self, JoinError, JoinSet};
use tracing::Instrument;
use tracing::instrument::WithSubscriber;
use xcl_core::diagnostic::Problem;
use xcl_core::schema::Sort;

use super::call::{Briefing, Call, Method, NO_ANSWER, Reply};
use super::context::{Claim, Context};
use super::directory::Directory;
use super::reporter::warning_of;
use super::state::record::Record;
use super::state::records::State;
use super::state::session::Session;
use super::{Engine, Event, Operation, Stage};
use crate::{Address, CancellationToken, Code, Registry, Value};

/// The longest that a commit is held back for calls that have only just started.
const LONGEST_DELAY: Duration = Duration::from_millis(2);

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

    /// Records that a running create has made its resource.
    fn claim(&mut self, _task: usize, _entity: &Value, _state: &mut State) {}
}

/// The problem for a provider's error.
pub(super) fn failed(operation: impl std::fmt::Display, address: &Address, message: &str) -> Problem {
    Problem::new(Code::Provider, format!("cannot {operation} {address}: {message}")).entity(address)
}

fn lock_lost() -> Problem {
    Problem::new(Code::State, "this run has lost its lock on the state, so it has cancelled its calls")
        .note("the connection to the store has ended, or the lock file was removed; another run may hold the lock now")
}

impl Method {
    /// Deciding has no events.
    pub(super) fn operation(&self) -> Option<Operation> {
        match self {
            Method::Create => Some(Operation::Create),
            Method::Read | Method::Import { .. } => Some(Operation::Read),
            Method::Changed | Method::Plan { .. } => None,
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
        Call { method, sort, entity, cx, timeout: self.timeout, briefing: Briefing::default() }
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
    cancellation: CancellationToken,
}

type Ended = Result<(task::Id, Reply), JoinError>;

/// Runs one walk after another, and keeps account of them.
pub(super) struct Walker<'a> {
    engine: &'a Engine,
    registry: &'a Registry,
    /// Where state is committed; `None` in a plan.
    session: Option<&'a Session>,
    /// The first commit that failed, or the loss of the lock. No call starts after it.
    pub store_failure: Option<Problem>,
    /// A call was not made because the run was cancelled.
    pub is_cut_short: bool,
    /// The operations that have had an event.
    pub announced: HashSet<(Address, Operation)>,
    /// The calls that have ended since the last commit that succeeded.
    pub unsaved: Vec<Event>,
    /// Those of the providers.
    pub warnings: Vec<Problem>,
    /// What the running calls say.
    messages: (mpsc::UnboundedSender<Event>, mpsc::UnboundedReceiver<Event>),
    running: HashMap<task::Id, Running>,
    replies: JoinSet<Reply>,
    claims: (mpsc::UnboundedSender<Claim>, mpsc::UnboundedReceiver<Claim>),
    /// The claims that wait for the next commit.
    unanswered: Vec<oneshot::Sender<Result<(), Problem>>>,
}

impl<'a> Walker<'a> {
    pub fn new(engine: &'a Engine, registry: &'a Registry, session: Option<&'a Session>) -> Walker<'a> {
        Walker {
            engine,
            registry,
            session,
            store_failure: None,
            is_cut_short: false,
            announced: HashSet::new(),
            unsaved: Vec::new(),
            warnings: Vec::new(),
            messages: mpsc::unbounded_channel(),
            running: HashMap::new(),
            replies: JoinSet::new(),
            claims: mpsc::unbounded_channel(),
            unanswered: Vec::new(),
        }
    }

    /// Goes on until no call is running and none can start.
    pub async fn walk(&mut self, tasks: &mut dyn Tasks, state: &mut State) {
        loop {
            let jobs = self.gather(tasks, state);
            if jobs.is_empty() && self.running.is_empty() {
                return;
            }
            let commit_began = Instant::now();
            self.commit_and_start(jobs, state).await;
            // Waiting for quick calls pays for as long as the commit takes that it may save.
            let batch_until = Instant::now() + commit_began.elapsed().min(LONGEST_DELAY);
            if self.running.is_empty() {
                continue;
            }
            let (ended, claims) = self.wait_for_calls(batch_until).await;
            for Claim { task, entity, saved } in claims {
                tasks.claim(task, &entity, state);
                self.unanswered.push(saved);
            }
            // What a call says comes before its end.
            while let Ok(message) = self.messages.1.try_recv() {
                self.pass_on(message);
            }
            ended.into_iter().for_each(|ended| self.finish(ended, tasks, state));
        }
    }

    fn pass_on(&mut self, message: Event) {
        self.warnings.extend(warning_of(&message));
        self.engine.emit(message);
    }

    /// Waits until a call ends or claims, or the lock is lost. Each claim comes no later than the end of its call.
    async fn wait_for_calls(&mut self, batch_until: Instant) -> (Vec<Ended>, Vec<Claim>) {
        let (mut ended, mut claims) = (Vec::new(), Vec::new());
        let watched_lock = self.session.filter(|_| self.store_failure.is_none()).map(|session| &session.lock_lost);
        let mut loss = pin!(watched_lock.map(CancellationToken::cancelled));
        poll_fn(|cx| {
            while let Poll::Ready(Some(message)) = self.messages.1.poll_recv(cx) {
                self.pass_on(message);
            }
            if let Poll::Ready(first) = self.replies.poll_join_next_with_id(cx) {
                ended.extend(first);
            } else if let Poll::Ready(first) = self.claims.1.poll_recv(cx) {
                claims.extend(first);
            } else {
                return loss.as_mut().as_pin_mut().map_or(Poll::Pending, |loss| loss.poll(cx));
            }
            Poll::Ready(())
        })
        .await;
        if watched_lock.is_some_and(CancellationToken::is_cancelled) {
            self.give_up(lock_lost());
        }
        // Calls that end or claim together share the next commit.
        loop {
            task::yield_now().await;
            ended.extend(std::iter::from_fn(|| self.replies.try_join_next_with_id()));
            claims.extend(std::iter::from_fn(|| self.claims.1.try_recv().ok()));
            if self.session.is_none() || claims.len() >= self.replies.len() || Instant::now() >= batch_until {
                return (ended, claims);
            }
            std::thread::yield_now();
        }
    }

    fn gather(&mut self, tasks: &mut dyn Tasks, state: &mut State) -> Vec<Job> {
        let mut jobs = Vec::new();
        while self.running.len() + jobs.len() < self.engine.parallelism
            && let Some(job) = tasks.next(state)
        {
            if self.engine.cancellation.is_cancelled() {
                self.is_cut_short = true;
            } else if self.store_failure.is_none() {
                jobs.push(job);
            }
        }
        jobs
    }

    async fn commit_and_start(&mut self, mut jobs: Vec<Job>, state: &mut State) {
        let mut overwritten = Vec::new();
        for intent in jobs.iter_mut().filter_map(|job| job.intent.take()) {
            let address = intent.key();
            let previous = state.get(&address).cloned();
            state.put(intent);
            // Even the intent to try again is committed, which shows that the lock is still ours.
            state.rewrite(&address);
            overwritten.push((address, previous));
        }
        self.commit(state).await;
        if self.store_failure.is_none() {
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
        let result = session.commit(state).await;
        self.unanswered.drain(..).for_each(|claim| _ = claim.send(result.clone()));
        match result {
            Ok(()) => self.unsaved.clear(),
            Err(problem) => self.give_up(problem),
        }
    }

    /// Starts no more calls, and cancels those that are running: what they do from now on may never be saved.
    fn give_up(&mut self, problem: Problem) {
        self.store_failure.get_or_insert(problem);
        self.running.values().for_each(|call| call.cancellation.cancel());
    }

    /// Tells the listeners that an operation starts, or that it never will.
    pub fn announce(&mut self, address: &Address, operation: Option<Operation>, stage: Stage) {
        if let Some(operation) = operation {
            self.announced.insert((address.clone(), operation));
            self.engine.emit(Event::new(address, operation, stage));
        }
    }

    fn start(&mut self, Job { task, mut call, .. }: Job) {
        let (address, cancellation) = (call.cx.address().clone(), call.cx.cancellation().clone());
        let operation = call.method.operation();
        call.cx.claims = (operation == Some(Operation::Create)).then(|| (task, self.claims.0.clone()));
        self.announce(&address, operation, Stage::Started);
        let shown_as = operation.unwrap_or(Operation::Read);
        call.cx.reporter.send_to(self.messages.0.clone(), shown_as);
        let span = tracing::info_span!(target: "xcl", "call", address = %address, operation = %shown_as);
        let reply = self.registry.provider(call.sort).map(|provider| provider.clone().call(call).instrument(span));
        let handle = match (reply, &self.engine.provider_logs) {
            (Some(reply), Some(logs)) => self.replies.spawn(reply.with_subscriber(logs.clone())),
            (Some(reply), None) => self.replies.spawn(reply.with_current_subscriber()),
            (None, _) => self.replies.spawn(async { Reply::failure("its type has no provider") }),
        };
        self.running.insert(handle.id(), Running { task, address, operation, since: Instant::now(), cancellation });
    }

    fn finish(&mut self, ended: Ended, tasks: &mut dyn Tasks, state: &mut State) {
        let (id, reply) = ended.unwrap_or_else(|error| (error.id(), Reply::failure(NO_ANSWER)));
        let Some(Running { task, address, operation, since, .. }) = self.running.remove(&id) else { return };
        let (stage, next_step) = match tasks.finish(task, reply, state) {
            Ending::Succeeded => (Stage::Finished, None),
            Ending::Failed(next_step) => (Stage::Failed, next_step),
        };
        let Some(operation) = operation else { return };
        let event = Event { address, operation, stage, message: None, elapsed: since.elapsed(), next_step };
        if operation != Operation::Read {
            self.unsaved.push(event.clone());
        }
        self.engine.emit(event);
    }
}
