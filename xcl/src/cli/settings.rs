//! The commands on a program's own configuration: `get`, `set`, `unset` and `path`.

use std::path::Path;

use serde_json::json;
use xcl_core::diagnostic::{Problem, printable};
use xcl_core::program::search::places;

use super::arguments::Setting;
use super::terminal::{Outcome, Stop, note, print_bare, print_json, print_line, print_text, report, warn};
use super::tools::ByAddress;
use crate::{Code, Error, Loader, Search, TextOptions};

pub(super) fn run(command: Setting, loader: &Loader, search: &Search, json: bool) -> Outcome {
    match command {
        Setting::Get { key, .. } => get(loader, search, key.as_deref(), json),
        Setting::Set { key, value, .. } => {
            let edited = loader.edit(search).set_text(&key, value).save().map_err(not_saved)?;
            warn_if_hidden(loader, search, &key, &edited);
            print_saved(&edited, json)
        }
        Setting::Unset { key, .. } => {
            let edited = loader.edit(search).unset(&key).save().map_err(not_saved)?;
            let origin = loader.validate(search).ok().and_then(|preview| preview.origin(&key));
            if let Some(origin) = origin.filter(|origin| !origin.is_default()) {
                note(&printable(&format!("note: `{key}` is still set by {origin}\n")));
            }
            print_saved(&edited, json)
        }
        Setting::Path { .. } => list_places(loader, search, json),
    }
}

fn get(loader: &Loader, search: &Search, key: Option<&str>, json: bool) -> Outcome {
    let preview = loader.validate(search)?;
    warn(preview.warnings());
    match key {
        Some(key) if json => print_json(&preview.at(key)?),
        Some(key) => print_bare(&preview.at(key)?),
        None if json => print_json(&ByAddress(preview.values().collect())),
        None => print_text(&preview.to_text(TextOptions::new().computed(true))?),
    }
}

/// An excerpt shows the file as it would have been, so the user has to be told that it is not so.
fn not_saved(error: Error) -> Stop {
    report(&error);
    note("Nothing was changed.\n");
    Stop::Failed
}

fn print_saved(edited: &Path, json: bool) -> Outcome {
    if json { print_json(&json!({ "file": edited.to_string_lossy() })) } else { Ok(()) }
}

/// Says so if a higher layer than the `edited` file or directory gives the key its value.
fn warn_if_hidden(loader: &Loader, search: &Search, key: &str, edited: &Path) {
    let origin = loader.validate(search).ok().and_then(|preview| preview.origin(key));
    let Some(origin) = origin.filter(|origin| !origin.is_default()) else { return };
    let real = |path: &Path| loader.host.files.canonicalize(path).ok();
    let is_edited = |file: &Path| real(file) == real(edited) || real(&file.with_file_name(".")) == real(edited);
    if !origin.file().is_some_and(is_edited) {
        let message = format!("`{key}` is written to {}, but {origin} outranks that", edited.display());
        warn(Problem::new(Code::Edit, message).warning().into_error().diagnostics());
    }
}

/// One line for each file that is found, and one for each place that has none, from the lowest rank to the highest.
fn list_places(loader: &Loader, search: &Search, json: bool) -> Outcome {
    let mut rows = Vec::new();
    for place in places(search, &loader.host) {
        rows.extend(place.found.is_empty().then_some((place.pattern, false)));
        rows.extend(place.found.into_iter().map(|path| (path, true)));
    }
    let overlays = loader.inputs.overlays.iter().map(|overlay| &overlay.path);
    rows.extend(overlays.map(|path| (path.clone(), loader.host.files.canonicalize(path).is_ok())));
    if json {
        let rows = rows.iter().map(|(path, exists)| json!({ "path": path.to_string_lossy(), "exists": exists }));
        return print_json(&rows.collect::<Vec<_>>());
    }
    rows.iter().try_for_each(|(path, exists)| {
        print_line(printable(&format!("{}  {}", if *exists { "found  " } else { "missing" }, path.display())))
    })
}
