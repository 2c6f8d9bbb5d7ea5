//! An open store. Its connection lives on a thread of its own, so that it may block.

use std::sync::{Arc, mpsc};

use tokio::sync::oneshot;
use xcl_core::diagnostic::{Code, Problem};

use super::key::Key;
use super::records::State;
use super::store::{Access, Commit, Connection, Contents, Request, Store};

type Job = Box<dyn FnOnce(&mut dyn Connection) + Send>;

pub(crate) struct Session {
    /// To the thread that owns the connection. Dropping it ends the thread, and so frees the lock.
    jobs: mpsc::Sender<Job>,
    closed: oneshot::Receiver<()>,
    /// What commits encrypt with.
    pub key: Option<Key>,
}

fn stopped<E>(_: E) -> Problem {
    Problem::new(Code::State, "the thread that keeps the state has stopped")
}

impl Session {
    pub async fn open(store: Arc<dyn Store>, key: Option<Key>, access: Access) -> Result<Session, Problem> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let (connecting, connected) = oneshot::channel();
        let (closing, closed) = oneshot::channel();
        let serve = move || {
            match store.__xcl_connect(Request(access)) {
                Ok(mut connection) => {
                    let _ = connecting.send(Ok(()));
                    queue.into_iter().for_each(|job| job(&mut *connection));
                }
                Err(problem) => _ = connecting.send(Err(problem)),
            }
            let _ = closing.send(());
        };
        std::thread::Builder::new().name("xcl state".to_owned()).spawn(serve).map_err(stopped)?;
        connected.await.map_err(stopped)??;
        Ok(Session { jobs, closed, key })
    }

    /// Frees the lock, without committing.
    pub async fn close(&mut self) {
        self.jobs = mpsc::channel().0;
        if !self.closed.is_terminated() {
            let _ = (&mut self.closed).await;
        }
    }

    async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut dyn Connection) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let (reply, answer) = oneshot::channel();
        self.jobs.send(Box::new(move |connection| _ = reply.send(job(connection)))).map_err(stopped)?;
        answer.await.map_err(stopped)?
    }

    /// The rows as they are, by address, unchecked.
    pub async fn contents(&self) -> Result<Contents, Problem> {
        let mut contents = self.run(|connection| connection.load()).await?;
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
