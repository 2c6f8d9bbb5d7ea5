//! State while one run holds its lock. Changes gather in memory, and each commit makes all of them durable at once.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, mpsc};

use tokio::sync::oneshot;
use xcl_core::diagnostic::{Code, Problem};
use xcl_core::resource::without_positions;

use super::key::{Key, Sealer};
use super::record::Record;
use super::store::{Connection, Request, Stamp, Store, Writes, damaged};

type Job = Box<dyn FnOnce(&mut dyn Connection) + Send>;

pub(crate) struct Session {
    /// To the thread that owns the connection. Dropping it ends the thread, and so frees the lock.
    jobs: mpsc::Sender<Job>,
    closed: oneshot::Receiver<()>,
    key: Option<Key>,
    pub stamp: Stamp,
    records: BTreeMap<String, Record>,
    /// The addresses that have changed since the last commit.
    changed: BTreeSet<String>,
}

fn stopped<E>(_: E) -> Problem {
    Problem::new(Code::State, "the thread that keeps the state has stopped")
}

impl Session {
    pub async fn open(store: Arc<dyn Store>, key: Option<Key>, create: bool) -> Result<Session, Problem> {
        let ((jobs, queue), (loaded, load), (closing, closed)) =
            (mpsc::channel::<Job>(), oneshot::channel(), oneshot::channel());
        let serve = move || {
            match store
                .__xcl_connect(Request { create })
                .and_then(|mut connection| Ok((connection.load()?, connection)))
            {
                Ok((contents, mut connection)) => {
                    let _ = loaded.send(Ok(contents));
                    queue.into_iter().for_each(|job| job(&mut *connection));
                }
                Err(problem) => _ = loaded.send(Err(problem)),
            }
            let _ = closing.send(());
        };
        std::thread::Builder::new().name("xcl state".to_owned()).spawn(serve).map_err(stopped)?;
        let (stamp, rows) = load.await.map_err(stopped)??;
        let mut session = Session { jobs, closed, key, stamp, records: BTreeMap::new(), changed: BTreeSet::new() };
        match session.read(rows) {
            Ok(()) => Ok(session),
            Err(problem) => {
                session.close().await;
                Err(problem)
            }
        }
    }

    fn read(&mut self, rows: Vec<(String, super::store::Row)>) -> Result<(), Problem> {
        if rows.len() as i64 != self.stamp.records {
            return Err(damaged(format_args!(
                "it should hold {} records, and holds {}",
                self.stamp.records,
                rows.len()
            )));
        }
        for (address, row) in rows {
            let record = Record::from_row(&address, &row, &Sealer(self.key.as_ref()))?;
            // A secret that was stored before there was a key is encrypted at the next commit.
            if self.key.is_some() && record.value.is_sensitive() && record.to_row(&Sealer(None))?.value == row.value {
                self.changed.insert(address.clone());
            }
            self.records.insert(address, record);
        }
        Ok(())
    }

    /// Frees the lock, without committing.
    pub async fn close(self) {
        drop(self.jobs);
        let _ = self.closed.await;
    }

    pub fn get(&self, address: &str) -> Option<&Record> {
        self.records.get(address)
    }

    /// Every record, in the order of the last apply.
    pub fn records(&self) -> Vec<&Record> {
        let mut records: Vec<&Record> = self.records.values().collect();
        records.sort_by_key(|record| record.position);
        records
    }

    /// The records that stand for a list of dependencies.
    pub fn groups(&self) -> impl Iterator<Item = &Record> {
        self.records.values().filter(|record| record.is_group())
    }

    pub fn put(&mut self, mut record: Record) {
        record.value = without_positions(&record.value);
        let (address, text) = (record.address.to_string(), |record: &Record| {
            record.to_row(&Sealer(None)).map(|row| (row.record, row.value)).ok()
        });
        if !self.records.get(&address).is_some_and(|old| old.status == record.status && text(old) == text(&record)) {
            self.changed.insert(address.clone());
            self.records.insert(address, record);
        }
    }

    pub fn remove(&mut self, address: &str) {
        self.changed.extend(self.records.remove(address).map(|_| address.to_owned()));
    }

    /// Whether a secret is stored without a key.
    pub fn exposes_secrets(&self) -> bool {
        self.key.is_none() && self.records.values().any(|record| record.value.is_sensitive())
    }

    /// Makes every change durable. After a failure the changes are still pending.
    pub async fn commit(&mut self) -> Result<(), Problem> {
        if self.changed.is_empty() {
            return Ok(());
        }
        let row = |address: &String| {
            Ok((
                address.clone(),
                self.records.get(address).map(|record| record.to_row(&Sealer(self.key.as_ref()))).transpose()?,
            ))
        };
        let writes: Writes = self.changed.iter().map(row).collect::<Result<_, Problem>>()?;
        let mut stamp = Stamp {
            serial: self.stamp.serial.wrapping_add(1),
            records: self.records.len() as i64,
            ..self.stamp.clone()
        };
        if stamp.lineage.is_empty() {
            stamp.lineage = format!("{:016x}", RandomState::new().hash_one(std::time::SystemTime::now()));
        }
        let (reply, answer) = oneshot::channel();
        self.jobs
            .send(Box::new(move |connection| _ = reply.send(connection.commit(&stamp, &writes).map(|()| stamp))))
            .map_err(stopped)?;
        self.stamp = answer.await.map_err(stopped)??;
        self.changed.clear();
        Ok(())
    }
}
