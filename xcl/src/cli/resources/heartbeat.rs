//! Says of each long call that it is still running, and of a slow store that the run waits for it, so
//! that a log does not look stuck.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use crate::engine::state::wait::Wait;
use crate::{Address, Event, Operation, Stage};

const INTERVAL: Duration = Duration::from_secs(10);

/// A wait for the store is first mentioned after this long.
const STORE_PATIENCE: Duration = Duration::from_secs(5);

/// How often the running calls are looked over.
const TICK: Duration = Duration::from_millis(250);

struct Running {
    operation: Operation,
    since: Instant,
    /// How long it will have run when it is next mentioned.
    due: Duration,
}

/// A listener for an engine's events. It has a thread of its own, since a provider may block the runtime's, and that
/// ends when the listener is dropped.
pub(super) fn heartbeat(say: impl Fn(String) + Send + 'static) -> impl Fn(&Event) + Send + Sync + 'static {
    let (sender, events): (Sender<Event>, _) = mpsc::channel();
    let _ = std::thread::Builder::new().name("xcl heartbeat".to_owned()).spawn(move || watch(&events, say));
    move |event| _ = sender.send(event.clone())
}

fn watch(events: &Receiver<Event>, say: impl Fn(String)) {
    let mut running = BTreeMap::<Address, Running>::new();
    loop {
        match events.recv_timeout(TICK) {
            Ok(event) if event.stage() == Stage::Started => {
                let call = Running { operation: event.operation(), since: Instant::now(), due: INTERVAL };
                running.insert(event.address().clone(), call);
            }
            Ok(event) if event.message().is_some() => {}
            Ok(event) => _ = running.remove(event.address()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let now = Instant::now();
        for (address, call) in running.iter_mut().filter(|(_, call)| now - call.since >= call.due) {
            say(format!("{address}: {} still running after {}s", call.operation, call.due.as_secs()));
            call.due += INTERVAL;
        }
    }
}

/// Mentions each long wait for the store, from a thread that ends when the result is dropped.
pub(super) fn watch_store(wait: Wait, say: impl Fn(String) + Send + 'static) -> Sender<()> {
    let (guard, ended) = mpsc::channel();
    let watch = move || {
        let (mut watched, mut due) = (None, STORE_PATIENCE);
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            let since = *wait.since();
            if std::mem::replace(&mut watched, since) != since {
                due = STORE_PATIENCE;
            }
            if since.is_some_and(|since| since.elapsed() >= due) {
                say(format!("Still waiting for the state's store after {}s.", due.as_secs()));
                due += INTERVAL;
            }
        }
    };
    let _ = std::thread::Builder::new().name("xcl store watch".to_owned()).spawn(watch);
    guard
}
