//! The commands on single files: `fmt`, `get`, `set` and `remove`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::value::RawValue;
use xcl_core::diagnostic::{Problem, printable};
use xcl_core::host::{Host, cause};

use super::arguments::{Plain, PlainFile};
use super::terminal::{Outcome, Stop, print_bare, print_json, print_line, report, warn};
use crate::load::saving::wait_for_turn;
use crate::{Code, Document, DocumentOptions, Error, Value};

/// The HCL files under a directory, in order of name. Hidden and linked directories are not entered.
fn search(directory: &Path, found: &mut Vec<Result<PathBuf, Problem>>) {
    let entries = directory.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let unreadable = |error| {
        found.push(Err(Problem::new(Code::Io, format!("cannot read {}: {}", directory.display(), cause(&error)))))
    };
    let mut entries = entries.map_err(unreadable).unwrap_or_default();
    entries.sort_by_key(|entry| entry.file_name());
    for (entry, path) in entries.iter().map(|entry| (entry, entry.path())) {
        let is_hcl = path
            .extension()
            .is_some_and(|extension| ["xcl", "vars", "hcl"].iter().any(|known| extension.eq_ignore_ascii_case(known)));
        match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            true if !entry.file_name().as_encoded_bytes().starts_with(b".") => search(&path, found),
            false if is_hcl && !path.is_dir() => found.push(Ok(path)),
            _ => {}
        }
    }
}

/// Formats one file, and says whether it was out of style.
fn format_file(host: &Host, path: &Path, check: bool) -> Result<bool, Error> {
    let source = host.open(path, 0).map_err(Problem::into_error)?;
    let formatted = xcl_core::format(&source)?;
    let differs = formatted != source.text();
    if differs && !check {
        host.write(path, &formatted).map_err(Problem::into_error)?;
    }
    Ok(differs)
}

pub(super) fn format(paths: Vec<PathBuf>, check: bool) -> Outcome {
    let (host, mut files, mut failed) = (crate::load::disk::host(), Vec::new(), false);
    for path in paths {
        let before = files.len();
        if path.is_dir() {
            search(&path, &mut files)
        } else {
            files.push(Ok(path.clone()))
        }
        if files.len() == before {
            let problem = Problem::new(Code::NotFound, format!("there is nothing to format in {}", path.display()));
            let advice = "a directory is searched for .xcl, .vars and .hcl files; any other file can be named itself";
            warn(problem.warning().note(advice).into_error().diagnostics());
        }
    }
    for file in files {
        match file.map_err(Problem::into_error).and_then(|path| Ok((format_file(&host, &path, check)?, path))) {
            Ok((false, _)) => {}
            Ok((true, path)) => {
                print_line(printable(&path.display().to_string()))?;
                failed |= check;
            }
            Err(error) => {
                report(&error);
                failed = true;
            }
        }
    }
    if failed { Err(Stop::Failed) } else { Ok(()) }
}

impl PlainFile {
    fn open(&self) -> Result<Document, Error> {
        self.lists
            .iter()
            .fold(DocumentOptions::new(), DocumentOptions::list)
            .keep_expressions(self.keep_expressions)
            .open(&self.file)
    }

    /// Saves only if the text changes.
    fn edit(&self, edit: impl FnOnce(&mut Document) -> Result<(), Error>) -> Outcome {
        let _turn = wait_for_turn(&self.file);
        let mut document = self.open()?;
        let before = document.to_string();
        edit(&mut document)?;
        Ok(if document.to_string() == before { Ok(()) } else { document.save(&self.file) }?)
    }
}

/// JSON, or else text. A number counts only if it prints back the same, so that a version such as `1.10` stays text.
fn typed(text: &str) -> Value {
    // The first reading bounds the depth.
    let parsed = serde_json::from_str::<Value>(text).ok().and_then(|_| exact(text.trim()));
    parsed.filter(|value| value.as_f64().is_none() || value.to_string() == text).unwrap_or_else(|| text.into())
}

/// Valid JSON with its numbers as they are written, which serde_json would round.
fn exact(json: &str) -> Option<Value> {
    Some(match json.as_bytes().first()? {
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
            items.into_iter().map(|item| exact(item.get())).collect::<Option<Vec<_>>>()?.into()
        }
        b'{' => {
            let entries: BTreeMap<String, &RawValue> = serde_json::from_str(json).ok()?;
            let entry = |(key, part): (String, &RawValue)| Some((key, exact(part.get())?));
            entries.into_iter().map(entry).collect::<Option<BTreeMap<_, _>>>()?.into()
        }
        b'-' | b'0'..=b'9' => format!("n = {json}").parse::<Document>().ok()?.get("n")?.clone(),
        _ => serde_json::from_str(json).ok()?,
    })
}

/// Sets an attribute, and warns if it wrote text where an expression may have been meant.
fn set(file: &PlainFile, key: &str, value: &Value) -> Outcome {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    file.edit(|document| {
        before = document.kept(key);
        document.set(key, value.clone())?;
        after = document.kept(key);
        Ok(())
    })?;
    let written = value.to_string();
    let replaces_expression = written.contains('"') && before.iter().any(|kept| !after.contains(kept));
    let escapes_placeholder = written.matches("${").count() > after.concat().matches("${").count();
    if file.keep_expressions && (replaces_expression || escapes_placeholder) {
        let problem = Problem::new(Code::Edit, format!("wrote text to {key}, not an expression"));
        let advice = "to write an expression, add --expression; --string says that text is meant";
        warn(problem.warning().note(advice).into_error().diagnostics());
    }
    Ok(())
}

pub(super) fn plain(command: Plain, json: bool) -> Outcome {
    match command {
        Plain::Get { file, key } if json => print_json(file.open()?.find(&key.unwrap_or_default())?),
        Plain::Get { file, key } => print_bare(file.open()?.find(&key.unwrap_or_default())?),
        Plain::Set { file, key, value, expression: true, .. } => {
            PlainFile { keep_expressions: true, ..file }.edit(|document| document.set_expression(&key, &value))
        }
        Plain::Set { file, key, value, string: true, .. } => file.edit(|document| document.set(&key, value)),
        Plain::Set { file, key, value, .. } => set(&file, &key, &typed(&value)),
        Plain::Remove { file, key } => file.edit(|document| match document.remove(&key)? {
            Some(_) => Ok(()),
            None => document.find(&key).map(drop),
        }),
    }
}
