//! The outside world, as the caller hands it over: files and the environment.

mod memory;
mod recorder;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::base::format::Format;
use crate::base::limits::{self, Limits};
use crate::base::source::{FileId, Source};
use crate::diagnostic::{Code, Problem};
use crate::value::error::ValueError;
pub use memory::MemoryFileSystem;
pub use recorder::Access;
pub(crate) use recorder::Recorder;

/// Where files come from. Implement it to load without a disk, or to confine what `file` and modules can read.
pub trait FileSystem: Send + Sync {
    /// The contents of a file, or their first `limit` bytes.
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>>;

    /// The names of the files in a directory, in any order and without its subdirectories.
    ///
    /// For the path of a file, the error is of kind [`ErrorKind::NotADirectory`].
    fn list(&self, directory: &Path) -> io::Result<Vec<OsString>>;

    /// The names of the subdirectories of a directory, in any order.
    ///
    /// Only `fileset` calls it, for a pattern with a wildcard before its last `/` or with `**`. By default this is
    /// unsupported, and such a pattern is an error.
    fn list_directories(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        let _ = directory;
        Err(io::Error::new(ErrorKind::Unsupported, "this file system cannot list subdirectories"))
    }

    /// The absolute path of a file or directory that exists, with links resolved.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;

    /// Replaces a file's contents, all or nothing. By default this is unsupported.
    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        let _ = (path, contents);
        Err(io::Error::new(ErrorKind::Unsupported, "this file system cannot be written to"))
    }
}

/// Environment variables.
pub trait Environment: Send + Sync {
    /// The value of one variable.
    fn get(&self, name: &str) -> Option<OsString>;

    /// Every variable with its value, in any order.
    fn all(&self) -> Vec<(String, OsString)>;
}

impl Environment for BTreeMap<String, OsString> {
    fn get(&self, name: &str) -> Option<OsString> {
        BTreeMap::get(self, name).cloned()
    }

    fn all(&self) -> Vec<(String, OsString)> {
        self.clone().into_iter().collect()
    }
}

/// All that the language can reach outside itself.
#[derive(Clone)]
pub struct Host {
    /// The files.
    pub files: Arc<dyn FileSystem>,
    /// The environment.
    pub environment: Arc<dyn Environment>,
    /// The bounds on a configuration.
    pub limits: Limits,
    /// Whether a function that reads from outside, such as `env`, and a `module` block are errors.
    pub is_closed: bool,
}

/// A path without `.` steps, and without the `..` steps that can be taken by reading it.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for step in path.components() {
        match (step, tidied.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = tidied.pop(),
            _ => tidied.push(step),
        }
    }
    tidied
}

/// A path that the file system accepts: the empty one is the current directory.
pub(crate) fn or_current(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

/// What follows the `~` of a path that starts at the home directory. `~name` is an ordinary name.
pub(crate) fn under_home(path: &str) -> Option<&str> {
    let rest = path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(std::path::is_separator))?;
    Some(rest.trim_start_matches(std::path::is_separator))
}

/// An I/O error in words, without the number that the system gives it.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

/// How to mend a file that is not UTF-8.
pub(crate) const SAVE_AS_UTF8: &str = "save the file as UTF-8; Windows tools often write UTF-16 or an older code page";

impl Host {
    /// A host with these files, no environment and the default limits.
    pub fn new(files: Arc<dyn FileSystem>) -> Host {
        Host { files, environment: Arc::new(BTreeMap::new()), limits: Limits::DEFAULT, is_closed: false }
    }

    /// A host that reaches nothing outside.
    pub fn closed() -> Host {
        Host { is_closed: true, ..Host::new(Arc::new(MemoryFileSystem::new())) }
    }

    /// A path as diagnostics show it: as it was given where that can be done without `.` and `..` steps.
    pub(crate) fn shown(&self, path: &Path) -> PathBuf {
        let climbs = |path: &Path| path.components().any(|step| step == Component::ParentDir);
        let tidied = tidy(path);
        if !climbs(path) {
            return tidied;
        }
        let same = |real: &PathBuf| self.files.canonicalize(or_current(&tidied)).is_ok_and(|other| other == *real);
        match self.files.canonicalize(path) {
            Ok(real) if climbs(&tidied) || !same(&real) => real,
            Err(_) if climbs(&tidied) => {
                tidy(&self.files.canonicalize(Path::new(".")).unwrap_or_default().join(tidied))
            }
            _ => tidied,
        }
    }

    /// The contents of a file. The error completes "cannot read X: ".
    pub(crate) fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, ValueError> {
        let limit = self.limits.file_size;
        let bytes = self.files.read(path, limit + 1).map_err(|error| ValueError::coded(Code::Io, cause(&error)))?;
        if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
    }

    /// Like `read_bytes`, for a file that must be text.
    pub(crate) fn read_text(&self, path: &Path) -> Result<String, ValueError> {
        String::from_utf8(self.read_bytes(path)?).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.iter().filter(|byte| **byte == b'\n').count() + 1;
            ValueError::coded(Code::Encoding, format!("line {line} is not UTF-8 text")).note(SAVE_AS_UTF8)
        })
    }

    pub(crate) fn read_source(&self, shown: PathBuf, absolute: &Path, id: FileId) -> Result<Arc<Source>, Problem> {
        match self.read_text(absolute) {
            Ok(text) => Ok(Source::new(Some(shown), absolute, id, text)),
            Err(error) => Err(unreadable(error, shown, id)),
        }
    }

    /// Reads the one file at a path that the application gave.
    pub fn open(&self, path: &Path, id: FileId) -> Result<Arc<Source>, Problem> {
        let shown = self.shown(path);
        let directory = self.files.canonicalize(or_current(path.parent().unwrap_or(path)));
        match directory {
            Ok(directory) => self.read_source(shown, &directory.join(path.file_name().unwrap_or_default()), id),
            Err(error) => Err(unreadable(ValueError::coded(Code::Io, cause(&error)), shown, id)),
        }
    }

    /// A text that came from no file.
    pub fn inline(&self, text: &str) -> Result<Arc<Source>, Problem> {
        self.named(None, text)
    }

    /// A text in any format that came from no file.
    pub fn inline_in(&self, format: Format, text: &str) -> Result<Arc<Source>, Problem> {
        self.check_size(text)?;
        Ok(Source::in_format(format, text.to_owned()))
    }

    /// A text that someone else has read, from a file if `path` says which.
    pub fn named(&self, path: Option<&Path>, text: &str) -> Result<Arc<Source>, Problem> {
        self.check_size(text)?;
        Ok(Source::new(path.map(|path| self.shown(path)), Path::new(""), 0, text.to_owned()))
    }

    fn check_size(&self, text: &str) -> Result<(), Problem> {
        if text.len() as u64 > self.limits.file_size {
            return Err(too_large(self.limits.file_size).prefixed("cannot read the text: ").into_problem());
        }
        Ok(())
    }

    /// Replaces a file's contents.
    pub fn write(&self, path: &Path, text: &str) -> Result<(), Problem> {
        let unwritable = |error| Problem::new(Code::Io, format!("cannot write {}: {}", path.display(), cause(&error)));
        self.files.write(path, text.as_bytes()).map_err(unwritable)
    }

    /// Checks that a path leads to something inside a canonical `directory`, whatever links lie on the way.
    pub(crate) fn check_inside(&self, directory: &Path, path: &Path) -> Result<(), ValueError> {
        // What does not exist is judged by what it would lie in, so that the error does not tell whether it exists.
        let real = path.ancestors().find_map(|existing| self.files.canonicalize(existing).ok());
        if real.is_some_and(|real| real.starts_with(directory)) {
            Ok(())
        } else {
            Err(untrusted("files outside its directory"))
        }
    }

    /// The user's home directory.
    pub(crate) fn home(&self) -> Result<String, ValueError> {
        let name = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
        let home = self.variable(name)?.filter(|home| !home.is_empty());
        home.ok_or_else(|| ValueError::invalid(format!("the home directory is not known, since {name} is not set")))
    }

    pub(crate) fn variable(&self, name: &str) -> Result<Option<String>, ValueError> {
        let not_text = |_| ValueError::coded(Code::Encoding, "the environment variable is not UTF-8 text");
        self.environment.get(name).map(|value| value.into_string().map_err(not_text)).transpose()
    }
}

/// The error for a project's file that tries to read `what`.
pub(crate) fn untrusted(what: &str) -> ValueError {
    ValueError::coded(Code::Io, format!("a project's file may not read {what}"))
        .note("a checkout is not trusted; set this in your own configuration")
}

fn too_large(limit: u64) -> ValueError {
    ValueError::limit(format!("it is larger than {}, the limit for a file", limits::bytes(limit)))
}

pub(crate) fn unreadable(error: ValueError, shown: PathBuf, id: FileId) -> Problem {
    let problem = error.prefixed(&format!("cannot read {}: ", or_current(&shown).display())).into_problem();
    problem.in_file(&Source::new(Some(shown), Path::new(""), id, String::new()))
}
