//! Gathers the settings, which stand at the top level of any of the root's files, in one block.

use std::sync::Arc;

use foldhash::HashMap;

use super::draft::{Draft, take_items};
use super::merge::merge;
use crate::base::source::{Source, Span};
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::program::header::near_keyword;
use crate::program::parts::SETTINGS_BLOCK;
use crate::schema::{Schema, Sort};
use crate::syntax::ast::{Block, Body, Content, File, Item};

/// A file whose one block has no settings yet. What is missing from them is reported at the start of `first`.
pub(super) fn start(first: &Arc<Source>) -> Draft {
    let mut draft = Draft::empty(first);
    let block = Block { labels: Box::new([]), braces: Span::default(), body: Body::default() };
    let id = draft.file.ids.next_item();
    let item = Item { name: SETTINGS_BLOCK.into(), head: Span::default(), id, content: Content::Block(block) };
    draft.body().items = Box::new([item]);
    draft
}

/// Moves the settings out of the files of one layer, and merges them with those of the layers before.
pub(super) fn add_layer(schema: &Schema, settings: &mut Draft, files: &mut [File], problems: &mut Vec<Problem>) {
    let mut items = Vec::new();
    let mut attributes = HashMap::<Str, (Arc<Source>, Span)>::default();
    for file in files.iter_mut() {
        for item in take_items(file, |item| is_setting(schema, item)) {
            if item.attribute().is_some() {
                // After a `}` too many, the rest of a block stands at the top level.
                if file.incomplete {
                    continue;
                }
                if let Some((source, head)) = attributes.get(&item.name) {
                    problems.push(set_twice(file, &item).labelled(source, *head, "first set here"));
                    continue;
                }
                attributes.insert(item.name.clone(), (file.source.clone(), item.head));
            }
            items.push(settings.adopt(file, item));
        }
    }
    let layer = Body { items: items.into(), damaged: files.iter().any(|file| file.incomplete || file.body.damaged) };
    if let Some(earlier) = settings.body().items[0].body_mut() {
        merge(schema, schema.body(Sort::Settings), earlier, layer);
    }
}

fn set_twice(file: &File, item: &Item) -> Problem {
    Problem::new(Code::Syntax, format!("the setting `{}` is set twice", clip(&item.name)))
        .labelled(&file.source, item.head, "set again here")
        .note("to override a setting, load the later file as an overlay")
        .field(item.name.to_string())
}

/// Whether a top-level item is a setting, or seems meant as one.
fn is_setting(schema: &Schema, item: &Item) -> bool {
    let body = schema.body(Sort::Settings);
    let is_field = body.field(&item.name).is_some();
    if item.attribute().is_some() || (is_field && schema.is_single_file) {
        return true;
    }
    if schema.sorts().any(|(_, kind)| kind.name == item.name) {
        return false;
    }
    if is_field || schema.unlabelled_sorts().any(|(keyword, _)| item.name == keyword) {
        return is_field;
    }
    if body.open {
        return true;
    }
    let keyword = near_keyword(schema, &item.name);
    match suggest::nearest(&item.name, body.settable().map(|field| field.name.as_str()).chain(keyword)) {
        Some(near) => body.field(near).is_some(),
        None => schema.is_single_file,
    }
}
