//! Finds changes by looking at the size and the time of each file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use crate::load::watch::interest::Interest;

/// How often the files are looked at. They are read once two looks in a row agree.
const INTERVAL: Duration = Duration::from_millis(500);
/// How long a load is put off at most, by files that never rest.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Looking at files needs nothing that the system could refuse.
pub type Refusal = std::convert::Infallible;

pub enum Message {
    Stop,
}

/// What a path is, as far as can be told without reading it.
#[derive(PartialEq)]
enum Stamp {
    Missing,
    /// Its own time changes with every file in it, so that is left out.
    Directory,
    Link(Option<PathBuf>),
    File {
        length: u64,
        modified: Option<SystemTime>,
        created: Option<SystemTime>,
        is_readable: bool,
    },
}

type Stamps = BTreeMap<PathBuf, Stamp>;

pub struct Changes {
    inbox: Receiver<Message>,
    interest: Interest,
    /// As they were before the last load began.
    loaded: Stamps,
}

fn stamp(path: &Path) -> Stamp {
    match path.symlink_metadata() {
        Err(_) => Stamp::Missing,
        Ok(found) if found.is_symlink() => Stamp::Link(path.read_link().ok()),
        Ok(found) if found.is_dir() => Stamp::Directory,
        Ok(found) => Stamp::File {
            length: found.len(),
            modified: found.modified().ok(),
            created: found.created().ok(),
            is_readable: found.is_file() && std::fs::File::open(path).is_ok(),
        },
    }
}

impl Changes {
    /// Starts with nothing watched. The sender is for [`Message::Stop`].
    pub fn new() -> Result<(Changes, Sender<Message>), Refusal> {
        let (messages, inbox) = mpsc::channel();
        Ok((Changes { inbox, interest: Interest::default(), loaded: Stamps::new() }, messages))
    }

    fn look(&self) -> Stamps {
        self.interest.paths().into_iter().map(|path| (path.clone(), stamp(&path))).collect()
    }

    /// Notes how the files are before a load.
    pub fn renew(&mut self) {
        self.loaded = self.look();
    }

    /// Watches what a load has looked at, and says whether all of that is as it was before the load.
    pub fn follow(&mut self, interest: Interest) -> Result<bool, Refusal> {
        self.interest = interest;
        let now = self.look();
        let was_watched = now.iter().all(|(path, stamp)| self.loaded.get(path) == Some(stamp));
        self.loaded = now;
        Ok(was_watched)
    }

    /// Nothing tells whether a writer still has a file open.
    pub fn is_being_written(&self, _: &Path) -> bool {
        false
    }

    /// Waits until files have changed and are quiet again, or until `alarm`. `false` if the watch is to stop.
    pub fn wait(&mut self, alarm: Option<Instant>) -> bool {
        let (mut previous, mut deadline) = (None, alarm);
        while matches!(self.inbox.recv_timeout(INTERVAL), Err(RecvTimeoutError::Timeout)) {
            let now = self.look();
            if previous.as_ref() == Some(&now) || deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return true;
            }
            if now != self.loaded {
                deadline.get_or_insert(Instant::now() + LONGEST_WAIT);
                previous = Some(now);
            }
        }
        false
    }

    pub fn end(self) {}
}

#[cfg(test)]
mod tests {
    use std::fs;

    use xcl_core::host::Access;

    use super::*;

    #[test]
    fn it_sees_what_matters_to_a_configuration_and_nothing_else() {
        let directory = tempfile::tempdir().unwrap();
        let path = |name: &str| directory.path().join(name);
        fs::write(path("cert.pem"), "a").unwrap();
        let accesses =
            || vec![(path(""), Access::Searched), (path("cert.pem"), Access::Read), (path("new/x"), Access::Read)];
        let (mut changes, messages) = Changes::new().unwrap();
        assert!(!changes.follow(Interest::new(accesses())).unwrap());
        fs::write(path("notes.txt"), "a").unwrap();
        assert!(changes.follow(Interest::new(accesses())).unwrap());
        let edits: [&dyn Fn() -> std::io::Result<()>; 4] = [
            &|| fs::write(path("cert.pem"), "longer"),
            &|| fs::write(path("more.xcl"), ""),
            &|| fs::remove_file(path("more.xcl")),
            &|| fs::create_dir(path("new")),
        ];
        for edit in edits {
            changes.renew();
            edit().unwrap();
            assert!(changes.look() != changes.loaded);
        }
        assert!(changes.wait(None));
        messages.send(Message::Stop).unwrap();
        assert!(!changes.wait(None));
    }
}
