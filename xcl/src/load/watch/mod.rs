//! Loads a configuration again whenever its files change.

mod changes;
mod contents;
mod interest;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use xcl_core::diagnostic::{Problem, render};
use xcl_core::resource::{is_same, without_positions};

use crate::{Address, Code, Config, Error, Loader, Search, Value};
use changes::{Changes, Message, Refusal};
use contents::{Content, Contents, Observer};
use interest::Interest;

/// How long a writer may keep a changed file open before that is reported.
const LONGEST_WRITE: Duration = Duration::from_secs(30);
/// How often the files are read while the system refuses to watch one of them.
const POLL: Duration = Duration::from_secs(2);
/// How often a load is repeated because it has found more to watch.
const MOST_ROUNDS: usize = 8;

/// Keeps a configuration watched. Dropping it waits for a call that is running, and ends the threads.
#[must_use = "watching stops when the guard is dropped"]
pub struct WatchGuard {
    messages: Sender<Message>,
    thread: Option<JoinHandle<()>>,
}

/// What the callback was last given, as far as it counts as a change.
struct Outcome {
    values: Vec<(Address, Value)>,
    problems: String,
}

impl PartialEq for Outcome {
    fn eq(&self, other: &Outcome) -> bool {
        let mut pairs = self.values.iter().zip(&other.values);
        self.problems == other.problems
            && self.values.len() == other.values.len()
            && pairs.all(|(own, other)| own.0 == other.0 && is_same(&own.1, &other.1))
    }
}

struct Watch {
    loader: Loader,
    path: Search,
    changes: Changes,
    last: Option<Outcome>,
    /// What the files held when they were last found whole.
    contents: Contents,
}

/// One load.
struct Reading {
    result: Result<Config, Error>,
    contents: Contents,
    /// Why one of its paths is not watched.
    refusal: Option<Refusal>,
}

impl Loader {
    /// Loads a configuration now, and again whenever a file that it reads or looks for changes on disk.
    ///
    /// `callback` gets the first result before this returns, and each later one on a thread of its own: once for a
    /// burst of writes, and only if the values or the problems differ from those of the last call. A configuration
    /// with mistakes is still watched. It is an error only if the system refuses to watch at the start.
    ///
    /// A file that has become empty is a mistake. On Linux, a file that is written in place is read once the writer
    /// has closed it.
    pub fn watch(
        &self,
        path: impl Into<Search>,
        mut callback: impl FnMut(Result<Config, Error>) + Send + 'static,
    ) -> Result<WatchGuard, Error> {
        let (changes, messages) = Changes::new().map_err(refused)?;
        let path = path.into();
        let mut watch = Watch { loader: self.clone(), path, changes, last: None, contents: Contents::new() };
        let Reading { result, contents, refusal } = watch.read();
        if let Some(refusal) = refusal {
            return Err(refused(refusal));
        }
        watch.contents = contents;
        watch.is_news(&result);
        callback(result);
        let follow = move || {
            watch.follow(&mut callback);
            watch.changes.end();
        };
        let thread = thread::Builder::new().name("xcl-watch".to_owned()).spawn(follow).map_err(refused)?;
        Ok(WatchGuard { messages, thread: Some(thread) })
    }
}

fn refused(cause: impl fmt::Display) -> Error {
    Problem::new(Code::Io, format!("cannot watch the configuration: {cause}")).into_error()
}

fn still_open(file: &Path) -> Error {
    Problem::new(Code::Io, format!("{} has changed, and its writer has not closed it", file.display()))
        .note("it is read when it is closed or saved again")
        .into_error()
}

fn emptied(file: &Path) -> Error {
    Problem::new(Code::Io, format!("{} has become empty", file.display()))
        .note("a write that failed or was cut off leaves a file so; if it is meant, leave a comment in it or delete it")
        .into_error()
}

impl Watch {
    /// Calls back after each change, until the guard is dropped.
    fn follow(&mut self, callback: &mut dyn FnMut(Result<Config, Error>)) {
        let mut alarm = None;
        // When the writer that is waited for will have taken too long.
        let mut overdue: Option<Instant> = None;
        while self.changes.wait(alarm) {
            let reading = self.read();
            let now = Instant::now();
            alarm = reading.refusal.is_some().then(|| now + POLL);
            let result = match self.unfinished_file(&reading.contents) {
                Some(_) if now < *overdue.get_or_insert(now + LONGEST_WRITE) => {
                    alarm = alarm.or(overdue);
                    continue;
                }
                Some(file) => Err(still_open(file)),
                None => {
                    overdue = None;
                    self.accept(reading)
                }
            };
            if self.is_news(&result) {
                callback(result);
            }
        }
    }

    /// Loads until all the paths of a load were watched before it began.
    fn read(&mut self) -> Reading {
        self.changes.renew();
        let mut rounds = 1;
        loop {
            let observer = Observer::new(self.loader.host.files.clone());
            let loader = self.loader.clone().file_system(observer.clone());
            let program = loader.program(&self.path);
            let result = loader.load_program(program.clone());
            match self.changes.follow(Interest::new(program.accesses())) {
                Ok(false) if rounds < MOST_ROUNDS => rounds += 1,
                followed => return Reading { result, contents: observer.contents(), refusal: followed.err() },
            }
        }
    }

    /// A file of which a load may have read only a part. Setting a file's time looks like a write that is never closed,
    /// so a file whose contents are the same does not count.
    fn unfinished_file<'a>(&self, contents: &'a Contents) -> Option<&'a Path> {
        let changed = contents.iter().filter(|(file, content)| self.contents.get(*file) != Some(content));
        changed.map(|(file, _)| file.as_path()).find(|file| self.changes.is_being_written(file))
    }

    /// The result of a load, unless one of its files has become empty.
    fn accept(&mut self, Reading { result, contents, .. }: Reading) -> Result<Config, Error> {
        let had_text = |file: &PathBuf| matches!(self.contents.get(file), Some(Content::Hash(_)));
        if let Some((file, _)) = contents.iter().find(|(file, content)| **content == Content::Empty && had_text(file)) {
            return Err(emptied(file));
        }
        // A load that has failed may not have come to every file.
        if result.is_ok() {
            self.contents.clear();
        }
        self.contents.extend(contents);
        result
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
