//! Spreads independent pieces of work over the cores.
//!
//! Each thread is joined before the next step starts its own. An allocator gives a thread the heap of one that has
//! ended, and otherwise a new heap, which cannot use the memory that is free in the others.

use std::num::NonZero;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::thread::JoinHandle;

/// Each thread should have at least this many pieces.
const PIECES_PER_THREAD: usize = 3;
/// How many jobs it takes to start a thread for them, and how many are handed to it at a time from then on.
const FEWEST_JOBS: usize = 512;
const JOBS_PER_BATCH: usize = 128;

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// Maps on as many threads as are worth it, and keeps the order. A piece should take a tenth of a millisecond or more.
pub(crate) fn map<T, R: Send>(pieces: impl ExactSizeIterator<Item = T> + Send, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let worth = pieces.len() / PIECES_PER_THREAD;
    if worth < 2 || *CORES < 2 {
        return pieces.map(work).collect();
    }
    let queue = Mutex::new(pieces.enumerate());
    let drain = || -> Vec<(usize, R)> {
        let claim = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        std::iter::from_fn(claim).map(|(index, piece)| (index, work(piece))).collect()
    };
    let mut done = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, drain).ok();
        let others: Vec<_> = (1..worth.min(*CORES)).filter_map(spawn).collect();
        let mut done = drain();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Does small jobs on another thread while the caller finds more of them. A few jobs start no thread, and a job
/// need have no result.
pub(crate) struct Background<T, R> {
    work: fn(T) -> Option<R>,
    batch: Vec<T>,
    worker: Option<Worker<T, R>>,
}

struct Worker<T, R> {
    sender: Sender<Vec<T>>,
    /// Shared, so that the caller can take over the batches that still wait.
    receiver: Arc<Mutex<Receiver<Vec<T>>>>,
    /// `None` if there is no second core, or no thread to be had.
    thread: Option<JoinHandle<Vec<R>>>,
}

impl<T: Send + 'static, R: Send + 'static> Background<T, R> {
    pub fn new(work: fn(T) -> Option<R>) -> Self {
        Background { work, batch: Vec::new(), worker: None }
    }

    pub fn add(&mut self, job: T) {
        self.batch.push(job);
        let enough = if self.worker.is_some() { JOBS_PER_BATCH } else { FEWEST_JOBS };
        if self.batch.len() == enough {
            let batch = std::mem::replace(&mut self.batch, Vec::with_capacity(JOBS_PER_BATCH));
            // This cannot fail, since the worker holds the receiver too.
            _ = self.worker.get_or_insert_with(|| Worker::start(self.work)).sender.send(batch);
        }
    }

    /// Hands all the results to `take`, in no particular order.
    pub fn finish(self, mut take: impl FnMut(R)) {
        self.batch.into_iter().filter_map(self.work).for_each(&mut take);
        if let Some(worker) = self.worker {
            worker.finish(self.work).into_iter().flatten().for_each(take);
        }
    }
}

impl<T: Send + 'static, R: Send + 'static> Worker<T, R> {
    fn start(work: fn(T) -> Option<R>) -> Self {
        let (sender, receiver) = mpsc::channel();
        let receiver = Arc::new(Mutex::new(receiver));
        let shared = receiver.clone();
        let drain = move || batches(&shared).flatten().filter_map(work).collect();
        let thread = if *CORES < 2 { None } else { std::thread::Builder::new().spawn(drain).ok() };
        Worker { sender, receiver, thread }
    }

    fn finish(self, work: fn(T) -> Option<R>) -> Vec<Vec<R>> {
        drop(self.sender);
        let waiting: Vec<Vec<T>> = batches(&self.receiver).collect();
        let own = self.thread.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        let mut done = map(waiting.into_iter(), |batch| batch.into_iter().filter_map(work).collect());
        done.extend(own);
        done
    }
}

/// Each batch that is sent, until the sender is dropped.
fn batches<T>(receiver: &Mutex<Receiver<Vec<T>>>) -> impl Iterator<Item = Vec<T>> {
    std::iter::from_fn(|| receiver.lock().unwrap_or_else(PoisonError::into_inner).recv().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_job_in_the_background_is_done_once() {
        for count in [0, 1, FEWEST_JOBS - 1, FEWEST_JOBS, FEWEST_JOBS + 1, 50 * JOBS_PER_BATCH + 7] {
            let mut background = Background::new(|job: usize| Some(job * 2));
            (0..count).for_each(|job| background.add(job));
            let mut results = Vec::new();
            background.finish(|result| results.push(result));
            results.sort();
            assert!(results.into_iter().eq((0..count).map(|job| job * 2)), "{count}");
        }
    }
}
