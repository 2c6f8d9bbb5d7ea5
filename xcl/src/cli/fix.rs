//! `validate --fix`: applies fixes in memory until none is left, and then writes each changed file once.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use xcl_core::diagnostic::{Problem, apply_fixes, printable};
use xcl_core::host::cause;

use super::terminal::Stop;
use crate::{Code, Diagnostic, FileSystem, Loader};

/// One fix often uncovers the next, but no real file needs nearly this many rounds.
const MOST_ROUNDS: usize = 100;

/// A fix that was applied. Its line is that of the text at the time.
#[derive(Serialize)]
pub(super) struct Applied {
    file: String,
    line: usize,
    problem: String,
    fix: String,
}

impl Applied {
    fn of(diagnostic: &Diagnostic) -> Applied {
        Applied {
            file: diagnostic.file().map(|file| file.display().to_string()).unwrap_or_default(),
            line: diagnostic.line().unwrap_or(1),
            problem: diagnostic.message().to_owned(),
            fix: diagnostic.fixes().first().map(|fix| fix.message().to_owned()).unwrap_or_default(),
        }
    }

    pub fn describe(&self) -> String {
        printable(&format!("Fixed {}:{}: {} ({})", self.file, self.line, self.fix, self.problem))
    }
}

#[derive(Clone, PartialEq)]
struct Draft {
    original: Arc<str>,
    text: Arc<str>,
}

/// Files, of which some are read with their fixes.
#[derive(Clone)]
struct Drafts {
    files: Arc<dyn FileSystem>,
    /// By their paths with links resolved.
    drafts: BTreeMap<PathBuf, Draft>,
}

impl FileSystem for Drafts {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.files.canonicalize(path).ok().and_then(|path| self.drafts.get(&path)) {
            Some(draft) => Ok(draft.text.bytes().take(limit.try_into().unwrap_or(usize::MAX)).collect()),
            None => self.files.read(path, limit),
        }
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.files.list(directory)
    }

    fn list_directories(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.files.list_directories(directory)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.canonicalize(path)
    }
}

impl Drafts {
    /// Applies the fixes of these problems to the drafts, and gives those that it applied.
    fn apply(&mut self, diagnostics: &[Diagnostic]) -> Vec<Applied> {
        let mut applied = Vec::new();
        for file in apply_fixes(diagnostics, |path| self.files.canonicalize(path).ok()) {
            applied.extend(file.fixed.iter().copied().map(Applied::of));
            let original = self.drafts.remove(&file.path).map_or_else(|| file.before.into(), |draft| draft.original);
            if *original != file.after {
                self.drafts.insert(file.path, Draft { original, text: file.after.into() });
            }
        }
        applied
    }

    /// Writes nothing if one of the files has changed since it was read.
    fn save(&self, loader: &Loader) -> Result<(), Problem> {
        for (path, draft) in &self.drafts {
            let refuse = |why: &str| Problem::new(Code::Io, format!("cannot fix {}: {why}", path.display()));
            let now = self.files.read(path, draft.original.len() as u64 + 1).map_err(|error| refuse(&cause(&error)))?;
            if now != draft.original.as_bytes() {
                return Err(
                    refuse("it has changed since it was read").note("no file was written; run the command again")
                );
            }
        }
        self.drafts.iter().try_for_each(|(path, draft)| loader.host.write(path, &draft.text))
    }
}

/// Repairs the configuration at a path as far as its problems have fixes.
pub(super) fn run(loader: &Loader, path: &Path) -> Result<Vec<Applied>, Stop> {
    let mut drafts = Drafts { files: loader.host.files.clone(), drafts: BTreeMap::new() };
    let (mut applied, mut history) = (Vec::new(), Vec::new());
    while history.len() < MOST_ROUNDS
        && let Err(error) = loader.clone().file_system(drafts.clone()).validate(path)
    {
        history.push((drafts.drafts.clone(), applied.len()));
        applied.extend(drafts.apply(error.diagnostics()));
        // Either nothing had a fix, or the uses of one module each want the other's fix undone.
        if let Some((_, count)) = history.iter().find(|(earlier, _)| *earlier == drafts.drafts) {
            applied.truncate(*count);
            break;
        }
    }
    drafts.save(loader)?;
    applied.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    Ok(applied)
}
