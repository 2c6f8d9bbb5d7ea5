//! Says of each long call that it is still running, so that a log does not look stuck.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use crate::{Address, Event, Operation, Stage};

const INTERVAL: Duration = Duration::from_secs(10);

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
