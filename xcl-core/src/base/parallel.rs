//! Spreads independent pieces of work over the cores.

use std::num::NonZero;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::sorting;

/// Each thread should have at least this many pieces.
const PIECES_PER_THREAD: usize = 3;

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// Does deeply recursive work on a thread with a stack of this many bytes. `None` if no such thread can be had.
pub(crate) fn on_own_stack<R: Send>(bytes: usize, work: impl FnOnce() -> R + Send) -> Option<R> {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work).ok()?.join().ok()
    })
}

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
    sorting::sort_by_key(&mut done, |(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
