//! Gives each top-level block of a unit its type and its address.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::{Declaration, Unit};
use crate::base::address::Name;
use crate::base::address::name_fault;
use crate::base::suggest;
use crate::base::text::{Str, clip, quote};
use crate::diagnostic::{Code, Problem};
use crate::schema::{Schema, Sort};
use crate::syntax::ast::{Block, Item};
use crate::value::Value;

/// What a block's header says.
struct Header {
    /// `None` if the type is not known.
    sort: Option<Sort>,
    /// `None` if the labels do not fit the type.
    name: Option<Str>,
    problem: Option<Problem>,
}

pub(super) fn declare(schema: &Schema, unit: &mut Unit, modules: &Arc<[Name]>, problems: &mut Vec<Problem>) {
    let Unit { files, scope } = unit;
    let count = files.iter().map(|file| file.body.items.len()).sum();
    scope.index.reserve(count);
    scope.declarations.reserve_exact(count);
    for (file_index, file) in files.iter().enumerate() {
        for (item_index, item) in file.body.items.iter().enumerate() {
            let Some(block) = item.block() else {
                // After a `}` too many, the rest of a block stands at the top level.
                if !file.incomplete {
                    problems.push(stray_attribute(item).at(&file.source, item.head));
                }
                continue;
            };
            let Header { sort, name, problem } = header(schema, item, block);
            if name.is_none() {
                let keywords = [Some(item.name.as_str()), near_keyword(schema, &item.name).filter(|_| sort.is_none())];
                let any = [Str::default()];
                let labels = if block.labels.is_empty() || sort.is_some_and(|sort| schema.kind(sort).singleton) {
                    &any[..]
                } else {
                    &block.labels
                };
                scope.rejected.extend(
                    keywords
                        .into_iter()
                        .flatten()
                        .flat_map(|keyword| labels.iter().map(move |label| (keyword.into(), label.clone()))),
                );
            }
            let Some(sort) = sort else {
                problems.extend(problem.map(|problem| problem.at(&file.source, item.head)));
                continue;
            };
            let mut declaration = Declaration {
                sort,
                name: name.clone().or_else(|| block.labels.last().cloned()).unwrap_or_default(),
                file: file_index as u32,
                item: item_index as u32,
                edges: Box::new([]),
                depends_on: Value::list(Vec::new()),
                faulty: problem.is_some() || block.body.damaged,
                hopeless: block.body.damaged,
                unit: None,
            };
            problems.extend(problem.map(|problem| problem.at(&file.source, item.head)));
            match name.map(|name| scope.index.entry((sort, name))) {
                Some(Entry::Vacant(free)) => _ = free.insert(scope.declarations.len() as u32),
                Some(Entry::Occupied(taken)) => {
                    let first = &scope.declarations[*taken.get() as usize];
                    let (first_file, address) = (&files[first.file as usize], declaration.address(schema, modules));
                    let problem =
                        Problem::new(Code::DuplicateBlock, format!("{} is declared twice", clip(&address.to_string())))
                            .labelled(&file.source, item.head, "declared again here")
                            .labelled(
                                &first_file.source,
                                first_file.body.items[first.item as usize].head,
                                "first declared here",
                            );
                    problems.push(problem.entity(address));
                    (declaration.faulty, declaration.hopeless) = (true, true);
                }
                None => {}
            }
            scope.declarations.push(declaration);
        }
    }
}

fn stray_attribute(item: &Item) -> Problem {
    Problem::new(Code::UnknownAttribute, format!("the attribute `{}` stands outside any block", clip(&item.name)))
        .note("an .xcl file holds only blocks; a variable's value goes in a .vars file")
}

pub(super) fn keywords(schema: &Schema) -> Vec<&str> {
    let mut keywords: Vec<&str> = schema.sorts().map(|(_, kind)| kind.name.as_str()).collect();
    keywords.sort_unstable();
    keywords.dedup();
    keywords
}

fn near_keyword<'a>(schema: &'a Schema, word: &str) -> Option<&'a str> {
    suggest::nearest(word, keywords(schema))
}

fn header(schema: &Schema, item: &Item, block: &Block) -> Header {
    let kinds = || schema.sorts().filter(|(_, kind)| kind.name == item.name);
    let unknown = |problem| Header { sort: None, name: None, problem: Some(problem) };
    let Some((_, any)) = kinds().next() else {
        let problem = Problem::new(Code::UnknownType, format!("unknown block type `{}`", clip(&item.name)));
        let listing = || Some(format!("the types are: {}", suggest::listing(keywords(schema))));
        return unknown(problem.suggest_or(near_keyword(schema, &item.name), listing));
    };
    let subtypes = || kinds().map(|(_, kind)| kind.subtype.as_str());
    let (subtype, names) = match &block.labels[..] {
        [first, rest @ ..] if !any.subtype.is_empty() => (first.as_str(), rest),
        all => ("", all),
    };
    let Some((sort, kind)) = kinds().find(|(_, kind)| kind.subtype == subtype) else {
        let problem = match names {
            [] => Problem::new(Code::Label, format!("`{}` blocks take two labels, a subtype and a name", item.name))
                .note(format!("write: {} {{", any.header("name"))),
            _ => {
                Problem::new(Code::UnknownType, format!("unknown subtype {} of `{}`", quote(&clip(subtype)), item.name))
            }
        };
        return unknown(problem.suggest_or(suggest::nearest(subtype, subtypes()), || {
            Some(format!("the subtypes are: {}", suggest::listing(subtypes())))
        }));
    };
    // Where the struct is not known, neither is whether it is a singleton.
    let is_open = schema.body(sort).open;
    let (name, problem) = match names {
        [] if kind.singleton || (is_open && kind.subtype.is_empty()) => (Some(Str::default()), None),
        [name] if !kind.singleton => {
            let invalid =
                |why| Problem::new(Code::Label, format!("{} is not a valid name", quote(&clip(name)))).note(why);
            (Some(name.clone()), name_fault(name).map(invalid))
        }
        _ => {
            let wanted = match (kind.singleton, kind.subtype.is_empty()) {
                (true, _) => "no label",
                (false, true) => "one label, a name",
                (false, false) => "two labels, a subtype and a name",
            };
            let problem = Problem::new(Code::Label, format!("`{}` blocks take {wanted}", item.name));
            (None, Some(problem.note(format!("write: {} {{", kind.header("name")))))
        }
    };
    Header { sort: Some(sort), name, problem }
}
