//! The commands that work from the schema alone.

use std::path::PathBuf;

use serde_json::json;
use xcl_core::render::{reference, template};
use xcl_core::run::Traced;

use super::arguments::{GraphFormat, Tool};
use super::fix::{self, Applied};
use super::terminal::{Outcome, Stop, print, print_json, print_line, print_text, warn};
use crate::{Address, Loader, Search, TextOptions, Value};

/// The widths up to which the columns of `show --origins` are lined up.
const WIDEST_PATH: usize = 48;
const WIDEST_VALUE: usize = 24;

/// Values as one JSON object by address.
pub(super) struct ByAddress<'a>(pub Vec<(&'a Address, &'a Value)>);

impl serde::Serialize for ByAddress<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

/// `fixed` is what `--fix` has just repaired.
fn validate(loader: &Loader, path: &Search, fixed: Option<Vec<Applied>>, json: bool) -> Outcome {
    let result = loader.validate(path);
    if json {
        let diagnostics = result.as_ref().map_or_else(|error| error.diagnostics(), |preview| preview.warnings());
        print_json(&match fixed {
            Some(fixed) => json!({ "diagnostics": diagnostics, "fixed": fixed }),
            None => json!({ "diagnostics": diagnostics }),
        })?;
        return result.map(drop).map_err(|_| Stop::Failed);
    }
    fixed.iter().flatten().try_for_each(|applied| print_line(applied.describe()))?;
    warn(result?.warnings());
    print_line("The configuration is valid.")
}

/// What a command reads. The grammar requires a path of a program that has no default.
pub(super) fn search(path: Option<PathBuf>, default: Option<&Search>) -> Search {
    path.map(Search::from).or_else(|| default.cloned()).unwrap_or_else(|| ".".into())
}

pub(super) fn run(tool: Tool, loader: &Loader, default: Option<&Search>, json: bool) -> Outcome {
    let preview = |path| loader.validate(search(path, default)).inspect(|preview| warn(preview.warnings()));
    let shown = TextOptions::new().computed(true);
    match tool {
        // In `show app.web`, the one argument is the address.
        Tool::Show { path: Some(word), address: None, origins }
            if default.is_some()
                && loader.host.files.canonicalize(&word).is_err()
                && loader.registry().address(&word.to_string_lossy()).is_ok() =>
        {
            run(
                Tool::Show { path: None, address: Some(word.to_string_lossy().into_owned()), origins },
                loader,
                default,
                json,
            )
        }
        Tool::Validate { path, fix } => {
            let path = search(path, default);
            validate(loader, &path, if fix { Some(fix::run(loader, &path)?) } else { None }, json)
        }
        Tool::Show { path, address, origins: true } => origins(&preview(path)?.trace(address.as_deref())?, json),
        Tool::Show { path, address: Some(address), .. } if json => print_json(preview(path)?.value(&address)?),
        Tool::Show { path, address: Some(address), .. } => print_text(&preview(path)?.entity_to_text(&address, shown)?),
        Tool::Show { path, address: None, .. } if json => print_json(&ByAddress(preview(path)?.values().collect())),
        Tool::Show { path, address: None, .. } => print_text(&preview(path)?.to_text(shown)?),
        Tool::Eval { path, expression } => {
            let (path, expression) = match expression {
                Some(expression) => (path, expression),
                None => (None, path.unwrap_or_default().to_string_lossy().into_owned()),
            };
            let value = preview(path)?.eval(&expression)?;
            if json { print_json(&value) } else { print_text(&format!("{value:#}\n")) }
        }
        Tool::Graph { path, format: GraphFormat::Dot } => print(&preview(path)?.graph().to_dot()),
        Tool::Graph { path, format: GraphFormat::Mermaid } => print(&preview(path)?.graph().to_mermaid()),
        Tool::Lsp { .. } => super::lsp::serve(loader, default),
        Tool::Docs => print(&reference(&loader.registry().schema, loader.inputs.env_prefix.as_deref())),
        Tool::New { name, format } => print(&template(&loader.registry().schema, &name, format.into())?),
        #[cfg(any(feature = "toml", feature = "yaml", feature = "json"))]
        Tool::Convert { from, to } => super::convert::run(loader, &from, &to),
    }
}

/// One line for each value, with where it was given in a comment.
fn origins(values: &[Traced], json: bool) -> Outcome {
    #[derive(serde::Serialize)]
    struct Row<'a> {
        path: &'a str,
        value: &'a Value,
        origin: String,
    }
    let rows = values.iter().map(|Traced { path, value, origin }| Row { path, value, origin: origin.to_string() });
    if json {
        return print_json(&rows.collect::<Vec<_>>());
    }
    let widest = values.iter().map(|traced| traced.path.chars().count()).max().unwrap_or(0).min(WIDEST_PATH);
    let line =
        |Row { path, value, origin }| format!("{path:widest$} = {:WIDEST_VALUE$} # {origin}\n", value.to_string());
    print_text(&rows.map(line).collect::<String>())
}
