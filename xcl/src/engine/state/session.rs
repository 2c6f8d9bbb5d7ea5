//! An open store. Its connection lives on a thread of its own, so that it may block.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use tokio::sync::oneshot;
use xcl_core::diagnostic::{Code, Problem};

use super::key::Key;
use super::records::State;
use super::store::{Access, Commit, Connection, Contents, StateStore, StoreError, check_format};
use super::wait::Wait;
use crate::CancellationToken;

/// How often a connection that has nothing to do is asked whether it still has the lock.
const LOCK_CHECK: Duration = Duration::from_millis(250);

type Job = Box<dyn FnOnce(&mut dyn Connection) + Send>;

pub(crate) struct Session {
    /// To the thread that owns the connection. Dropping it ends the thread, and so frees the lock.
    jobs: mpsc::Sender<Job>,
    closed: oneshot::Receiver<()>,
    /// What commits encrypt with.
    pub key: Option<Key>,
    /// The error for a store that holds no state, if that is an error.
    pub if_missing: Option<Problem>,
    /// Cancelled when the store's lock is found to be gone.
    pub lock_lost: CancellationToken,
    wait: Wait,
}

/// Does a connection's jobs until its session ends, and watches its lock in between.
fn serve(connection: &mut dyn Connection, jobs: &mpsc::Receiver<Job>, lock_lost: &CancellationToken) {
    loop {
        match jobs.recv_timeout(LOCK_CHECK) {
            Ok(job) => job(connection),
            Err(RecvTimeoutError::Timeout) if connection.has_lost_lock() => lock_lost.cancel(),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

fn stopped<E>(_: E) -> Problem {
    Problem::new(Code::State, "the thread that keeps the state has stopped")
}

impl Session {
    pub async fn open(store: Arc<dyn StateStore>, access: Access, wait: Wait) -> Result<Session, Problem> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let (connecting, connected) = oneshot::channel();
        let (closing, closed) = oneshot::channel();
        let lock_lost = CancellationToken::new();
        let lost = lock_lost.clone();
        let connect_and_serve = move || {
            match store.connect(access) {
                Ok(mut connection) => {
                    let _ = connecting.send(Ok(()));
                    serve(&mut *connection, &queue, &lost);
                }
                Err(StoreError(problem)) => _ = connecting.send(Err(problem)),
            }
            let _ = closing.send(());
        };
        std::thread::Builder::new().name("xcl state".to_owned()).spawn(connect_and_serve).map_err(stopped)?;
        connected.await.map_err(stopped)??;
        Ok(Session { jobs, closed, key: None, if_missing: None, lock_lost, wait })
    }

    /// Frees the lock, without committing.
    pub async fn close(&mut self) {
        self.jobs = mpsc::channel().0;
        if !self.closed.is_terminated() {
            let _ = (&mut self.closed).await;
        }
    }

    /// Ends the session without waiting for a request that the store has yet to answer. The lock is freed after that.
    #[cfg(feature = "cli")]
    pub fn abandon(&mut self) {
        self.jobs = mpsc::channel().0;
        self.closed = oneshot::channel().1;
    }

    async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut dyn Connection) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, Problem> {
        let _waiting = self.wait.begin();
        let (reply, answer) = oneshot::channel();
        self.jobs.send(Box::new(move |connection| _ = reply.send(job(connection)))).map_err(stopped)?;
        answer.await.map_err(stopped)?.map_err(|StoreError(problem)| problem)
    }

    /// The rows as they are, by address, unchecked.
    pub async fn contents(&self) -> Result<Contents, Problem> {
        let mut contents = self.run(|connection| connection.load()).await?;
        match (contents.header.format, &self.if_missing) {
            (0, Some(problem)) => return Err(problem.clone()),
            (0, None) => {}
            (format, _) => check_format(format)?,
        }
        contents.rows.sort_by(|a, b| a.address.cmp(&b.address));
        Ok(contents)
    }

    pub async fn load(&self) -> Result<State, Problem> {
        State::read(&self.contents().await?, self.key.as_ref())
    }

    pub async fn write(&self, commit: Commit) -> Result<(), Problem> {
        self.run(move |connection| connection.commit(&commit)).await
    }

    /// Makes every change durable. After a failure the changes are still pending.
    pub async fn commit(&self, state: &mut State) -> Result<(), Problem> {
        if let Some(commit) = state.next_commit(self.key.as_ref())? {
            let header = commit.after.clone();
            self.write(commit).await?;
            state.committed(header);
        }
        Ok(())
    }
}
