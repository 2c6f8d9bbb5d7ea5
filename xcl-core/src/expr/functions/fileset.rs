//! `fileset`: walks the host's file system by a pattern, whose names the glob crate matches.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use glob::Pattern;

use super::arguments::{FILE_ACCESS, host, is_absent, path, wrong};
use super::{Arguments, Outcome};
use crate::diagnostic::Code;
use crate::expr::{Budget, Operation, STEP};
use crate::host::{FileSystem, cause};
use crate::value::Value;
use crate::value::error::ValueError;

/// What stands between two `/` of a pattern.
enum Step {
    Name(String),
    Wildcard(Pattern),
    /// `**`: any number of directories.
    AnyDepth,
}

fn malformed() -> ValueError {
    wrong(1, "it is not a valid pattern")
        .note("a pattern has `*`, `**`, `?`, `[a-z]` and `{a,b}`, and `\\` before a sign that is text")
}

/// The patterns that the first `{a,b}` stands for, or `None` if there is none.
fn alternatives(pattern: &str) -> Result<Option<Vec<String>>, ValueError> {
    let (mut depth, mut cuts) = (0, Vec::new());
    let mut chars = pattern.char_indices();
    while let Some((at, c)) = chars.next() {
        match (c, depth) {
            ('\\', _) => _ = chars.next(),
            ('[', _) => _ = chars.find(|(_, c)| *c == ']'),
            ('{', 0) | (',', 1) => {
                depth = 1;
                cuts.push(at);
            }
            ('{', _) => depth += 1,
            ('}', 1) => {
                cuts.push(at);
                let (before, after) = (&pattern[..cuts[0]], &pattern[at + 1..]);
                let spell = |cut: &[usize]| [before, &pattern[cut[0] + 1..cut[1]], after].concat();
                return Ok(Some(cuts.windows(2).map(spell).collect()));
            }
            ('}', 2..) => depth -= 1,
            _ => {}
        }
    }
    if depth == 0 { Ok(None) } else { Err(malformed()) }
}

impl Step {
    fn parse(text: &str) -> Result<Step, ValueError> {
        if text == "**" {
            return Ok(Step::AnyDepth);
        }
        if !text.contains(['*', '?', '[', '\\']) {
            return Ok(Step::Name(text.to_owned()));
        }
        // The glob crate has no backslash, negates with `!` alone, and refuses `**` inside a name.
        let mut translated = String::new();
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            match c {
                '\\' => translated += &Pattern::escape(&chars.next().ok_or_else(malformed)?.to_string()),
                '^' if translated.ends_with('[') => translated.push('!'),
                '*' if translated.ends_with('*') => {}
                c => translated.push(c),
            }
        }
        Pattern::new(&translated).map(Step::Wildcard).map_err(|_| malformed())
    }

    fn matches(&self, name: &str) -> bool {
        match self {
            Step::Name(own) => own == name,
            Step::Wildcard(pattern) => pattern.matches(name),
            Step::AnyDepth => true,
        }
    }
}

struct Search<'a> {
    files: &'a dyn FileSystem,
    root: PathBuf,
    budget: &'a mut Budget,
    found: BTreeSet<String>,
}

impl Search<'_> {
    /// The names in a listing that a step matches. A directory that is not there has none.
    fn matching(&mut self, listing: io::Result<Vec<OsString>>, step: &Step) -> Result<Vec<String>, ValueError> {
        let names = match listing {
            Ok(names) => names,
            Err(error) if is_absent(&error) => Vec::new(),
            Err(error) => return Err(ValueError::coded(Code::Io, "a directory cannot be read").because(cause(&error))),
        };
        self.budget.spend(STEP * names.len() as u64)?;
        let not_text = |_| ValueError::coded(Code::Encoding, "the name of a file that matches is not UTF-8");
        let names = names.into_iter().filter(|name| step.matches(&name.to_string_lossy()));
        names.map(|name| name.into_string().map_err(not_text)).collect()
    }

    /// Whether a link leads back to a directory on the way to it, so that `**` would never end.
    fn is_loop(&self, directory: &Path) -> bool {
        let real = |path: &Path| self.files.canonicalize(path).ok();
        match (real(directory), directory.parent()) {
            (Some(own), Some(parent)) if real(parent).as_deref() != own.parent() => {
                parent.ancestors().any(|above| real(above).as_ref() == Some(&own))
            }
            _ => false,
        }
    }

    fn walk(&mut self, steps: &[Step]) -> Result<(), ValueError> {
        // A directory relative to the root, with its last `/`, and the index of the step to take in it.
        let mut pending = vec![(String::new(), 0)];
        let mut visited = HashSet::default();
        while let Some((prefix, index)) = pending.pop() {
            self.budget.spend(FILE_ACCESS + prefix.len() as u64)?;
            let Some(step) = steps.get(index) else { continue };
            if !visited.insert((prefix.clone(), index)) {
                continue;
            }
            let directory = self.root.join(&prefix);
            let is_last = index + 1 == steps.len();
            if is_last {
                let names = self.matching(self.files.list(&directory), step)?;
                self.found.extend(names.iter().map(|name| format!("{prefix}{name}")));
            }
            match step {
                Step::AnyDepth => {
                    for name in self.matching(self.files.list_directories(&directory), step)? {
                        if !self.is_loop(&directory.join(&name)) {
                            pending.push((format!("{prefix}{name}/"), index));
                        }
                    }
                    pending.push((prefix, index + 1));
                }
                _ if is_last => {}
                Step::Name(name) => pending.push((format!("{prefix}{name}/"), index + 1)),
                Step::Wildcard(_) => {
                    let names = self.matching(self.files.list_directories(&directory), step)?;
                    pending.extend(names.iter().map(|name| (format!("{prefix}{name}/"), index + 1)));
                }
            }
        }
        Ok(())
    }
}

pub(super) fn find(arguments: &mut Arguments<'_>) -> Outcome {
    let (root, pattern) = (path(arguments)?, arguments.text(1)?);
    let files = &*host(arguments)?.files;
    // The debug form tells apart even paths that are not UTF-8.
    let inputs = [format!("{root:?}").into(), Value::string(pattern.clone())];
    let found = arguments.budget.remember(Operation::Call("fileset"), &inputs, |budget| {
        matches(Search { files, root: root.clone(), budget, found: BTreeSet::new() }, &pattern)
    })?;
    if let Some(directory) = arguments.source.confined_to() {
        let host = host(arguments)?;
        found
            .parts()
            .iter()
            .filter_map(Value::as_str)
            .try_for_each(|name| host.check_inside(directory, &root.join(name)))?;
    }
    Ok(found)
}

fn matches(mut search: Search<'_>, pattern: &str) -> Outcome {
    let mut patterns = vec![pattern.to_owned()];
    while let Some(pattern) = patterns.pop() {
        let length = pattern.len() as u64;
        search.budget.spend(length * (STEP + pattern.matches(',').count() as u64))?;
        if let Some(several) = alternatives(&pattern)? {
            patterns.extend(several);
            continue;
        }
        let steps = pattern.split('/').filter(|step| !matches!(*step, "" | ".")).map(Step::parse);
        search.walk(&steps.collect::<Result<Vec<_>, _>>()?)?;
    }
    search.budget.spend(search.found.iter().map(|path| path.len() as u64).sum())?;
    Ok(Value::set(search.found.into_iter().map(Value::from).collect()))
}
