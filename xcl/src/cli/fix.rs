//! `validate --fix`: applies fixes in memory until none is left, and then writes each changed file once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use xcl_core::diagnostic::{Problem, apply_fixes, printable};
use xcl_core::host::cause;

use super::terminal::Stop;
use crate::load::drafts::Drafts;
use crate::{Code, Diagnostic, FileSystem, Loader, Search};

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
struct Fixes {
    files: Arc<dyn FileSystem>,
    /// By their paths with links resolved.
    drafts: BTreeMap<PathBuf, Draft>,
}

impl Fixes {
    fn as_files(&self) -> Drafts {
        self.drafts
            .iter()
            .fold(Drafts::over(self.files.clone()), |files, (path, draft)| files.with(path, draft.text.clone()))
    }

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
pub(super) fn run(loader: &Loader, path: &Search) -> Result<Vec<Applied>, Stop> {
    let mut drafts = Fixes { files: loader.host.files.clone(), drafts: BTreeMap::new() };
    let (mut applied, mut history) = (Vec::new(), Vec::new());
    while history.len() < MOST_ROUNDS
        && let Err(error) = loader.clone().file_system(drafts.as_files()).validate(path)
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
