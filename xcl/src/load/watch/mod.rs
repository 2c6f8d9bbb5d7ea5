//! Loads a configuration again whenever its files change.

mod interest;

use std::collections::BTreeSet;
use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use xcl_core::diagnostic::{Problem, render};
use xcl_core::resource::without_positions;

use crate::{Address, Code, Config, Error, Loader, Value};
use interest::Interest;

/// How long the files must be left alone before they are read.
const QUIET: Duration = Duration::from_millis(200);
/// How long a load is put off at most, by files that never are.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// How often a load is repeated because it has found more to watch.
const MOST_ROUNDS: usize = 8;

/// Keeps a configuration watched. Dropping it waits for a call that is running, and ends the threads.
#[must_use = "watching stops when the guard is dropped"]
pub struct WatchGuard {
    messages: Sender<Message>,
    thread: Option<JoinHandle<()>>,
}

enum Message {
    Event(notify::Result<Event>),
    Stop,
}

/// What the callback was last given, as far as it counts as a change.
#[derive(PartialEq)]
struct Outcome {
    values: Vec<(Address, Value)>,
    problems: String,
}

struct Watch {
    loader: Loader,
    path: PathBuf,
    watcher: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
    interest: Interest,
    last: Option<Outcome>,
}

impl Loader {
    /// Loads a configuration now, and again whenever a file that it reads or looks for changes on disk.
    ///
    /// `callback` gets the first result before this returns, and each later one on a thread of its own: once for a
    /// burst of writes, and only if the values or the problems differ from those of the last call. A configuration
    /// with mistakes is still watched. It is an error only if the system refuses to watch.
    pub fn watch(
        &self,
        path: impl AsRef<Path>,
        mut callback: impl FnMut(Result<Config, Error>) + Send + 'static,
    ) -> Result<WatchGuard, Error> {
        let (messages, inbox) = mpsc::channel();
        // Nothing is sent on this: it closes when notify's thread drops its handler, and so ends.
        let (is_running, has_ended) = mpsc::channel::<()>();
        let events = messages.clone();
        let handler = move |event| {
            let _ = (&is_running, events.send(Message::Event(event)));
        };
        let mut watch = Watch {
            loader: self.clone(),
            path: path.as_ref().to_owned(),
            watcher: notify::recommended_watcher(handler).map_err(refused)?,
            watched: BTreeSet::new(),
            interest: Interest::default(),
            last: None,
        };
        let first = watch.load()?;
        watch.is_news(&first);
        callback(first);
        let follow = move || {
            watch.follow(&inbox, &mut callback);
            drop(watch);
            let _ = has_ended.recv_timeout(LONGEST_WAIT);
        };
        let thread = thread::Builder::new().name("xcl-watch".to_owned()).spawn(follow).map_err(refused)?;
        Ok(WatchGuard { messages, thread: Some(thread) })
    }
}

fn refused(cause: impl fmt::Display) -> Error {
    Problem::new(Code::Io, format!("cannot watch the configuration: {cause}")).into_error()
}

/// A path may have gone since it was seen, or be a directory that can be passed through but not read.
fn is_out_of_reach(error: &notify::Error) -> bool {
    match &error.kind {
        notify::ErrorKind::Io(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied),
        other => matches!(other, notify::ErrorKind::PathNotFound),
    }
}

impl Watch {
    fn follow(&mut self, inbox: &Receiver<Message>, callback: &mut dyn FnMut(Result<Config, Error>)) {
        while self.wait_for_change(inbox) {
            let result = self.load().and_then(|result| result);
            if self.is_news(&result) {
                callback(result);
            }
        }
    }

    /// Waits until files have changed and are quiet again. `false` if the guard is dropped.
    fn wait_for_change(&mut self, inbox: &Receiver<Message>) -> bool {
        let mut first_change: Option<Instant> = None;
        let mut deadline: Option<Instant> = None;
        loop {
            let message = match deadline {
                None => inbox.recv().unwrap_or(Message::Stop),
                Some(deadline) => {
                    match deadline.checked_duration_since(Instant::now()).map(|left| inbox.recv_timeout(left)) {
                        Some(Ok(message)) => message,
                        _ => return true,
                    }
                }
            };
            let Message::Event(event) = message else { return false };
            // After an error, events may have been lost.
            if event.as_ref().map_or(true, |event| self.interest.is_touched_by(event)) {
                let now = Instant::now();
                deadline = Some((now + QUIET).min(*first_change.get_or_insert(now) + LONGEST_WAIT));
            }
        }
    }

    /// The result of a load, all of whose paths were watched before it began.
    fn load(&mut self) -> Result<Result<Config, Error>, Error> {
        // What was replaced has lost its watch, so all are made anew.
        self.watch(&BTreeSet::new())?;
        self.watch(&self.interest.targets())?;
        let mut rounds = 1;
        loop {
            let program = self.loader.read(&self.path);
            let accesses = program.accesses_later();
            let result = self.loader.load_program(program);
            self.interest = Interest::new(accesses());
            let wanted = self.interest.targets();
            let is_settled = wanted.is_subset(&self.watched);
            self.watch(&wanted)?;
            if is_settled || rounds == MOST_ROUNDS {
                return Ok(result);
            }
            rounds += 1;
        }
    }

    /// Watches these paths and no others.
    fn watch(&mut self, wanted: &BTreeSet<PathBuf>) -> Result<(), Error> {
        for unwanted in self.watched.difference(wanted) {
            let _ = self.watcher.unwatch(unwanted);
        }
        self.watched.retain(|path| wanted.contains(path));
        for path in wanted {
            if !self.watched.contains(path) {
                match self.watcher.watch(path, RecursiveMode::NonRecursive) {
                    Err(error) if !is_out_of_reach(&error) => return Err(refused(error)),
                    _ => _ = self.watched.insert(path.clone()),
                }
            }
        }
        Ok(())
    }

    /// Whether a result differs from the last one, which it then becomes.
    fn is_news(&mut self, result: &Result<Config, Error>) -> bool {
        let outcome = Some(match result {
            Ok(config) => {
                let values = config.values().map(|(address, value)| (address.clone(), without_positions(value)));
                let mut values: Vec<(Address, Value)> = values.collect();
                values.sort_by(|a, b| a.0.cmp(&b.0));
                Outcome { values, problems: render(config.warnings(), false) }
            }
            Err(error) => Outcome { values: Vec::new(), problems: render(error.diagnostics(), false) },
        });
        let is_news = outcome != self.last;
        self.last = outcome;
        is_news
    }
}

impl Drop for WatchGuard {
    fn drop(&mut self) {
        let _ = self.messages.send(Message::Stop);
        // The callback itself may be what drops the guard.
        if let Some(thread) = self.thread.take().filter(|own| own.thread().id() != thread::current().id()) {
            let _ = thread.join();
        }
    }
}

impl fmt::Debug for WatchGuard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WatchGuard").finish_non_exhaustive()
    }
}
