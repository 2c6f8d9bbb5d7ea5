//! Linux's notifications: which paths are watched, when they have changed, and which are still being written.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::load::watch::interest::Interest;

/// How long the files must be left alone before they are read.
const QUIET: Duration = Duration::from_millis(200);
/// How long a load is put off at most, by files that never are.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Why the system does not watch a path.
pub type Refusal = notify::Error;

pub enum Message {
    Event(notify::Result<Event>),
    Stop,
}

pub struct Changes {
    watcher: RecommendedWatcher,
    inbox: Receiver<Message>,
    /// Nothing is sent on this. It closes when notify's thread drops its handler, and so ends.
    has_ended: Receiver<()>,
    interest: Interest,
    watched: BTreeSet<PathBuf>,
    /// The files that were written to and not closed since.
    unclosed: BTreeSet<PathBuf>,
    /// The times of the first and the last change that no load has followed yet.
    burst: Option<(Instant, Instant)>,
    is_stopped: bool,
}

/// Loading itself opens and closes files. But the close is the only sign of a write through mmap.
fn is_change(event: &Event) -> bool {
    match event.kind {
        EventKind::Access(access) => access == AccessKind::Close(AccessMode::Write),
        _ => true,
    }
}

/// A path may have gone or become a file since it was seen, or be a directory that can be passed through but not read.
fn is_out_of_reach(error: &notify::Error) -> bool {
    use ErrorKind::{NotADirectory, NotFound, PermissionDenied};

    match &error.kind {
        notify::ErrorKind::Io(error) => matches!(error.kind(), NotFound | NotADirectory | PermissionDenied),
        other => matches!(other, notify::ErrorKind::PathNotFound),
    }
}

impl Changes {
    /// Starts with nothing watched. The sender is for [`Message::Stop`].
    pub fn new() -> notify::Result<(Changes, Sender<Message>)> {
        let (messages, inbox) = mpsc::channel();
        let (is_running, has_ended) = mpsc::channel();
        let events = messages.clone();
        let watcher = notify::recommended_watcher(move |event| {
            let _ = (&is_running, events.send(Message::Event(event)));
        })?;
        let (interest, watched, unclosed) = Default::default();
        Ok((
            Changes { watcher, inbox, has_ended, interest, watched, unclosed, burst: None, is_stopped: false },
            messages,
        ))
    }

    /// Makes every watch anew, since a file or a directory that was replaced has lost its own.
    pub fn renew(&mut self) {
        // The paths are those of the last load. `follow` reports a failure on one that is still needed.
        let _ = self.watch(self.interest.targets());
    }

    /// Watches what a load has looked at, and says whether all of that was watched already.
    pub fn follow(&mut self, interest: Interest) -> notify::Result<bool> {
        let wanted = interest.targets();
        let was_watched = wanted.is_subset(&self.watched);
        self.interest = interest;
        self.unclosed.retain(|file| self.interest.covers(file));
        let result = self.watch(wanted);
        while let Ok(message) = self.inbox.try_recv() {
            self.receive(message);
        }
        result.map(|()| was_watched)
    }

    /// Watches these paths and no others. A failure on one does not keep the rest from being watched.
    fn watch(&mut self, wanted: BTreeSet<PathBuf>) -> notify::Result<()> {
        let before = std::mem::take(&mut self.watched);
        for unwanted in before.difference(&wanted) {
            let _ = self.watcher.unwatch(unwanted);
        }
        let mut result = Ok(());
        for path in wanted {
            match self.watcher.watch(&path, RecursiveMode::NonRecursive) {
                Err(error) if !is_out_of_reach(&error) => result = Err(error),
                _ => _ = self.watched.insert(path),
            }
        }
        result
    }

    /// Whether a program has written to a file and, as far as the system tells, still has it open.
    pub fn is_being_written(&self, file: &Path) -> bool {
        !self.unclosed.is_empty() && file.canonicalize().is_ok_and(|file| self.unclosed.contains(&file))
    }

    /// Waits until files have changed and are quiet again, or until `alarm`. `false` if the watch is to stop.
    pub fn wait(&mut self, alarm: Option<Instant>) -> bool {
        while !self.is_stopped {
            let deadline = self.burst.map(|(first, last)| (last + QUIET).min(first + LONGEST_WAIT)).or(alarm);
            let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            if left.is_zero() {
                self.burst = None;
                return true;
            }
            match self.inbox.recv_timeout(left) {
                Ok(message) => self.receive(message),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => self.is_stopped = true,
            }
        }
        false
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Stop => self.is_stopped = true,
            Message::Event(Ok(event)) if !event.need_rescan() => {
                if !is_change(&event) || !event.paths.iter().any(|path| self.interest.covers(path)) {
                    return;
                }
                self.note_writers(event);
            }
            // Events may have been lost, and a close among them.
            Message::Event(_) => self.unclosed.clear(),
        }
        let now = Instant::now();
        self.burst = Some((self.burst.map_or(now, |(first, _)| first), now));
    }

    fn note_writers(&mut self, Event { kind, paths, .. }: Event) {
        match kind {
            EventKind::Modify(ModifyKind::Data(_)) => self.unclosed.extend(paths),
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(_))
            | EventKind::Remove(_) => self.unclosed.retain(|file| !paths.iter().any(|path| file.starts_with(path))),
            _ => {}
        }
    }

    /// Stops watching, and waits for notify's thread to end.
    pub fn end(self) {
        drop(self.watcher);
        let _ = self.has_ended.recv_timeout(LONGEST_WAIT);
    }
}
