//! Makes one tree of the root's files, its overlays, the environment and what the application sets, before anything
//! is declared or checked. All that comes later sees a configuration as if it had been written that way.
//!
//! A merged block holds the items of each layer as they were parsed, and their spans tell which file they are from.

mod assign;
mod draft;
mod environment;
mod given;
mod index;
mod joining;
mod merge;
mod overlay;
mod parts;
mod paths;
mod settings;
mod stack;
#[cfg(feature = "data")]
mod tables;
mod text;

use super::inputs::{Inputs, Prefixed};
use super::module::{ModuleFile, Texts};
use crate::diagnostic::Problem;
use crate::host::Host;
use crate::schema::Schema;
use crate::syntax::ast::File;
use stack::Stack;
pub(crate) use text::{typed_text, typed_value};

/// The parsed files of the root.
pub(super) struct Layers {
    pub texts: Texts,
    /// The configuration's own, and then each overlay's.
    pub files: Vec<Vec<File>>,
    /// A file could not be read whole, so a name that fits nothing may be right.
    pub is_incomplete: bool,
}

pub(super) struct Merged {
    /// The sources of all the layers.
    pub texts: Texts,
    /// If the schema has settings, a file with one block that holds them.
    pub settings: Option<File>,
    pub files: Vec<ModuleFile>,
}

pub(super) fn merge(
    schema: &Schema,
    host: &Host,
    layers: Layers,
    inputs: &Inputs,
    problems: &mut Vec<Problem>,
) -> Merged {
    let Layers { mut texts, files, is_incomplete } = layers;
    let first_source = files.iter().flatten().next().map(|file| file.source.clone());
    let mut layers = files.into_iter().map(|files| files.into_iter().map(ModuleFile::from).collect::<Vec<_>>());
    let mut own = layers.next().unwrap_or_default();
    let settings = schema.settings.is_some().then(|| {
        let body = settings::take(schema, &mut own, problems);
        settings::file(body, first_source, &mut texts)
    });
    let prefixed = |prefix: &String| Prefixed::new(prefix, &inputs.env_ignored, host);
    let environment = inputs.env_prefix.as_ref().map(prefixed).unwrap_or_default();
    if layers.len() == 0 && environment.variables.is_empty() && inputs.sets.is_empty() {
        return Merged { texts, settings, files: own };
    }
    let mut stack = Stack::new(schema, texts, is_incomplete, problems);
    settings.into_iter().for_each(|settings| stack.push_settings(settings.into()));
    own.into_iter().for_each(|file| stack.push(file));
    layers.for_each(|overlay| stack.add_overlay(overlay));
    given::add(&mut stack, host, &environment, &inputs.sets);
    let (texts, mut files) = stack.finish();
    Merged { texts, settings: schema.settings.is_some().then(|| files.remove(0).parsed), files }
}
