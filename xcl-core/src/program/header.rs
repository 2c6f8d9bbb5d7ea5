//! Reads the header of a top-level block: its type, its subtype and its name.

use std::sync::Arc;

use crate::base::sorting;
use crate::base::source::Source;
use crate::base::suggest::{self, Correction};
use crate::base::text::{Str, clip, quote};
use crate::diagnostic::{Code, Problem};
use crate::schema::{Role, SETTINGS, Schema, Sort};
use crate::syntax::ast::{Block, Item, Label};

/// What a block's header says.
pub(super) struct Header {
    /// `None` if the type is not known.
    pub sort: Option<Sort>,
    /// `None` if the labels do not fit the type.
    pub name: Option<Str>,
    pub problem: Option<Problem>,
}

pub(super) fn keywords(schema: &Schema) -> Vec<&str> {
    let mut keywords: Vec<&str> = schema.sorts().map(|(_, kind)| kind.name.as_str()).collect();
    sorting::sort(&mut keywords);
    keywords.dedup();
    keywords
}

pub(super) fn near_keyword<'a>(schema: &'a Schema, word: &str) -> Option<&'a str> {
    suggest::nearest(word, block_keywords(schema))
}

fn block_keywords(schema: &Schema) -> impl Iterator<Item = &str> {
    keywords(schema).into_iter().chain(schema.unlabelled_sorts().map(|(keyword, _)| keyword))
}

/// Whether a block has Terraform's `resource` or `data` before its type.
pub(super) fn has_prefix(schema: &Schema, item: &Item) -> bool {
    matches!(item.name.as_str(), "resource" | "data") && !schema.has_type(&item.name)
}

/// Offers to take the word before a block's type away.
pub(super) fn fix_prefix(schema: &Schema, item: &Item, source: &Arc<Source>, problem: Problem) -> Problem {
    match item.block().and_then(|block| block.labels.first()) {
        Some(ty) if has_prefix(schema, item) && schema.has_type(&ty.text) => {
            problem.fix(source, format!("remove `{}`", item.name), [(item.head.to(ty.span), ty.text.as_str())])
        }
        _ => problem,
    }
}

/// What to write for a block that Terraform has.
fn borrowed_block(schema: &Schema, item: &Item) -> Option<String> {
    if !has_prefix(schema, item) {
        let advice = "Terraform's block has no counterpart here, where the program brings its own providers; remove it";
        return matches!(item.name.as_str(), "terraform" | "provider").then(|| advice.to_owned());
    }
    let advice = format!("there is no `{}` before the type, as there is in Terraform", item.name);
    let (ty, names) = item.block()?.labels.split_first()?;
    if !schema.has_type(&ty.text) {
        return Some(format!("{advice}; start with one of: {}", suggest::listing(keywords(schema))));
    }
    let labels: String = names.iter().take(2).map(|name| format!(" {}", quote(&clip(&name.text)))).collect();
    Some(format!("{advice}; write: {}{labels} {{", ty.text))
}

fn unknown_type(schema: &Schema, item: &Item) -> Problem {
    let problem = Problem::new(Code::UnknownType, format!("unknown block type `{}`", clip(&item.name)));
    let settings = schema.settings_body();
    if settings.is_some() && item.name == SETTINGS {
        return problem.note("settings stand at the top level of a file, with no block around them");
    }
    if settings.is_some_and(|settings| settings.field(&item.name).is_some()) {
        return problem.note("it is a setting, and a module has none");
    }
    if let Some(advice) = borrowed_block(schema, item) {
        return problem.note(advice);
    }
    let near = match item.name.as_str() {
        "var" => Some(Correction::certain("var", "variable")),
        word => suggest::correction(word, block_keywords(schema)),
    };
    if near.is_some() {
        return problem.correct_at(Some(item.name_span()), near);
    }
    let Some(settings) = settings else {
        return problem.note(format!("the types are: {}", suggest::listing(keywords(schema))));
    };
    let blocks = settings.settable().filter(|field| field.role == Role::Block).map(|field| field.name.as_str());
    problem.note(format!("expected one of: {}", suggest::listing(keywords(schema).into_iter().chain(blocks))))
}

/// The labels that a top-level block takes, for a message.
pub(crate) const fn labels_taken(is_singleton: bool, has_subtype: bool) -> &'static str {
    match (is_singleton, has_subtype) {
        (true, _) => "no label",
        (false, false) => "one label, a name",
        (false, true) => "two labels, a subtype and a name",
    }
}

pub(super) fn header(schema: &Schema, item: &Item, block: &Block) -> Header {
    if !schema.has_type(&item.name)
        && let Some((keyword, sort)) = schema.unlabelled_sorts().find(|(keyword, _)| item.name == *keyword)
    {
        let refuse = || {
            Problem::new(Code::Label, format!("`{keyword}` blocks take no label")).note(format!("write: {keyword} {{"))
        };
        return Header {
            sort: Some(sort),
            name: Some(Str::default()),
            problem: (!block.labels.is_empty()).then(refuse),
        };
    }
    let kinds = || schema.sorts_named(&item.name);
    let unknown = |problem| Header { sort: None, name: None, problem: Some(problem) };
    let Some((_, any)) = kinds().next() else {
        return unknown(unknown_type(schema, item));
    };
    let subtypes = || kinds().map(|(_, kind)| kind.subtype.as_str());
    let (subtype, names) = match &block.labels[..] {
        [first, rest @ ..] if !any.subtype.is_empty() => (first.text.as_str(), rest),
        all => ("", all),
    };
    let Some((sort, kind)) = kinds().find(|(_, kind)| kind.has_subtype(subtype)) else {
        let problem = match names {
            [] => Problem::new(Code::Label, format!("`{}` blocks take {}", item.name, labels_taken(false, true)))
                .note(format!("write: {} {{", any.sample_header("name"))),
            _ => {
                Problem::new(Code::UnknownType, format!("unknown subtype {} of `{}`", quote(&clip(subtype)), item.name))
            }
        };
        return unknown(match suggest::correction(subtype, subtypes()) {
            None => problem.note(format!("the subtypes are: {}", suggest::listing(subtypes()))),
            near => problem.correct_at(block.labels.first().map(|label| label.span), near),
        });
    };
    // Where the struct is not known, neither is whether it is a singleton.
    let is_open = schema.body(sort).open;
    let (name, problem) = match names {
        [] if kind.singleton || (is_open && kind.subtype.is_empty()) => (Some(Str::default()), None),
        [Label { text: name, .. }] if !kind.singleton => {
            let invalid =
                |why| Problem::new(Code::Label, format!("{} is not a valid name", quote(&clip(name)))).note(why);
            (Some(name.clone()), schema.name_fault(sort, name).map(invalid))
        }
        _ => {
            let wanted = labels_taken(kind.singleton, !kind.subtype.is_empty());
            let problem = Problem::new(Code::Label, format!("`{}` blocks take {wanted}", item.name));
            (None, Some(problem.note(format!("write: {} {{", kind.sample_header("name")))))
        }
    };
    Header { sort: Some(sort), name, problem }
}
