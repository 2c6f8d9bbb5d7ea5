//! The types that the macro is given, as kinds whose structs are not known.
//!
//! A macro cannot ask what a type is, so it guesses, and `verify` checks each guess. A type that is named without a
//! subtype, and whose blocks have two labels, is an enum. One that is named `settings`, and has no blocks, is the settings.
//! A block such as `import` is the language's unless a setting has its name, so a configuration that has both such a
//! block and settings is read both ways. In a single file that goes for `variable`, `output` and `module` too.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::Seen;
use crate::base::text::Str;
use crate::diagnostic::{Code, Diagnostic};
use crate::host::Host;
use crate::program::{Inputs, Program};
use crate::schema::{Kind, SETTINGS, Schema, Struct};
use crate::syntax::ast::{Block, Item};

/// What a configuration is checked against.
#[derive(Clone, Copy)]
pub enum Against<'a> {
    /// The types that have these names.
    Types(&'a [&'a str]),
    /// One struct, as which a single file is read.
    Block,
}

impl<'a> Against<'a> {
    pub(super) fn titles(self) -> &'a [&'a str] {
        match self {
            Against::Types(titles) => titles,
            Against::Block => &[SETTINGS],
        }
    }
}

pub(super) struct Kinds<'a> {
    pub schema: &'a Schema,
    /// The names that the macro is given.
    pub titles: &'a [&'a str],
    /// For each kind of the schema, the position of its title.
    pub positions: Vec<usize>,
}

impl Kinds<'_> {
    /// The position of the settings among the titles, if there are any.
    pub fn settings(&self) -> Option<usize> {
        self.titles.iter().position(|title| *title == SETTINGS).filter(|_| self.schema.settings.is_some())
    }

    pub fn subtype(&self, kind: usize) -> String {
        self.schema.kinds[kind].subtype.to_string()
    }

    /// What a problem is. One about a reference to an enum's entity depends on the names of the variants.
    pub fn seen(&self, found: &Diagnostic) -> Seen {
        let Some(label) = found.labels().first().filter(|_| found.code() == Code::Reference) else {
            return Seen::Problem;
        };
        let keyword = label.source.slice(label.span).trim_start_matches('"').split(['.', '[']).next();
        let kinds = self.schema.kinds.iter().zip(&self.positions);
        let mut enums =
            kinds.filter(|(kind, position)| !kind.subtype.is_empty() && kind.name == self.titles[**position]);
        enums
            .find(|(kind, _)| keyword == Some(&kind.name))
            .map_or(Seen::Problem, |(_, position)| Seen::Undeclared(*position))
    }
}

fn open_struct(entity: bool) -> Struct {
    Struct { entity, open: true, ..Struct::default() }
}

/// One way to read a configuration.
pub(super) struct Reading {
    pub program: Program,
    /// For each kind of its schema, the position of its title.
    pub positions: Vec<usize>,
    /// The keywords of the built-in blocks that it has, each with whether it is read as a setting.
    pub assumptions: Vec<(&'static str, bool)>,
}

/// Reads a configuration with a kind for each title, or for each variant of those that seem to be enums.
pub(super) fn read(host: Host, path: &Path, against: Against<'_>) -> Result<Vec<Reading>, (usize, String)> {
    let (titles, is_single_file) = (against.titles(), matches!(against, Against::Block));
    let empty = Schema { structs: vec![open_struct(true), open_struct(false)], is_single_file, ..Schema::default() };
    let mut plain = empty.clone();
    for (index, title) in titles.iter().enumerate() {
        plain.kinds.push(plain.new_kind(title, false).map_err(|why| (index, why))?);
    }
    let program = Program::new(Arc::new(plain), host.clone(), path, &Inputs::default());
    let (mut schema, mut positions) = (empty, Vec::new());
    for (index, title) in titles.iter().enumerate() {
        if is_single_file || (*title == SETTINGS && blocks(&program, title).next().is_none()) {
            schema.settings = Some(Kind::settings(1));
            continue;
        }
        let before = schema.kinds.len();
        for variant in variants_in_use(&program, title) {
            schema.kinds.extend(schema.new_kind(&format!("{title}.{variant}"), false).ok());
        }
        if schema.kinds.len() == before {
            schema.kinds.push(program.schema.kinds[index].clone());
        }
        positions.resize(schema.kinds.len(), index);
    }
    if schema.titles().eq(program.schema.titles()) {
        return Ok(vec![Reading { program, positions, assumptions: Vec::new() }]);
    }
    let labelled = ["variable", "output", "module"].into_iter().filter(|_| is_single_file);
    let unlabelled = schema.unlabelled_sorts().map(|(keyword, _)| keyword).filter(|_| schema.settings.is_some());
    let keywords = unlabelled.chain(labelled);
    let keywords: Vec<&str> = keywords.filter(|keyword| blocks(&program, keyword).next().is_some()).collect();
    let read_with = |assumptions: Vec<(&'static str, bool)>| {
        let mut schema = schema.clone();
        schema.structs[1]
            .assumed
            .extend(assumptions.iter().filter_map(|(name, is_setting)| is_setting.then_some(name)));
        let program = Program::new(Arc::new(schema), host.clone(), path, &Inputs::default());
        Reading { program, positions: positions.clone(), assumptions }
    };
    Ok(every_assumption(&keywords).into_iter().map(read_with).collect())
}

/// Each way of taking some of the keywords for settings.
fn every_assumption(keywords: &[&'static str]) -> Vec<Vec<(&'static str, bool)>> {
    let [keyword, others @ ..] = keywords else { return vec![Vec::new()] };
    let with_keyword = |rest: Vec<_>| [false, true].map(|is_setting| [&[(*keyword, is_setting)], &rest[..]].concat());
    every_assumption(others).into_iter().flat_map(with_keyword).collect()
}

/// The top-level blocks with a keyword, in every module.
fn blocks<'p>(program: &'p Program, keyword: &str) -> impl Iterator<Item = &'p Block> {
    let files = program.modules.iter().flat_map(|module| &module.files);
    files.flat_map(|file| &file.parsed.body.items).filter(move |item| item.name == keyword).filter_map(Item::block)
}

/// The variants that the blocks of a type name, unless most of them have other labels than an enum's.
fn variants_in_use(program: &Program, title: &str) -> BTreeSet<Str> {
    let (of_enum, others): (Vec<_>, Vec<_>) = blocks(program, title).partition(|block| block.labels.len() == 2);
    if of_enum.len() < others.len() {
        return BTreeSet::new();
    }
    of_enum.iter().filter_map(|block| block.label(0).cloned()).collect()
}
