//! Gathers the settings, which stand at the top level of any of the root's files, in one block.

use std::sync::Arc;

use foldhash::HashMap;

use super::stack::take_items;
use crate::base::source::{Giver, Source, Span};
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::program::header::near_keyword;
use crate::program::module::{ModuleFile, Texts};
use crate::schema::{Schema, Sort};
use crate::syntax::ast::{Block, Body, Content, File, IdCounts, Item};

/// A file whose one block holds the settings. What is missing from them is reported at the start of the `first` file
/// of the configuration, if there is one.
pub(super) fn file(body: Body, first: Option<Arc<Source>>, texts: &mut Texts) -> File {
    let source = first.unwrap_or_else(|| {
        let source = Source::given(Giver::Default, texts.sources().next_id());
        texts.add(source.clone(), IdCounts::default());
        source
    });
    let start = source.span(0, 0);
    let content = Content::Block(Block { labels: Box::new([]), braces: start, body });
    // A top-level block is never bound, so its id is of no account.
    let block = Item { name: Str::default(), head: start, id: 0, content };
    File::new(source, Body { items: Box::new([block]), damaged: false }, IdCounts::default())
}

/// Moves the settings out of the files of one layer.
pub(super) fn take(schema: &Schema, files: &mut [ModuleFile], problems: &mut Vec<Problem>) -> Body {
    let mut items = Vec::new();
    let mut attributes = HashMap::<Str, (Arc<Source>, Span)>::default();
    for file in files.iter_mut() {
        let is_data = file.parsed.source.is_data;
        for item in take_items(file, |item| is_setting(schema, item, is_data)) {
            if item.attribute().is_some() {
                // After a `}` too many, the rest of a block stands at the top level.
                if file.parsed.incomplete {
                    continue;
                }
                if let Some((source, head)) = attributes.get(&item.name) {
                    problems.push(set_twice(&file.parsed, &item).labelled(source, *head, "first set here"));
                    continue;
                }
                attributes.insert(item.name.clone(), (file.parsed.source.clone(), item.head));
            }
            items.push(item);
        }
    }
    Body { items: items.into(), damaged: files.iter().any(|file| file.parsed.incomplete || file.parsed.body.damaged) }
}

fn set_twice(file: &File, item: &Item) -> Problem {
    Problem::new(Code::Syntax, format!("the setting `{}` is set twice", clip(&item.name)))
        .labelled(&file.source, item.head, "set again here")
        .note("to override a setting, load the later file as an overlay")
        .field(item.name.to_string())
}

/// Whether a top-level item is a setting, or seems meant as one. A data file has no built-in blocks.
fn is_setting(schema: &Schema, item: &Item, is_data: bool) -> bool {
    let body = schema.body(Sort::Settings);
    let is_field = body.field(&item.name).is_some() || body.assumed.contains(&item.name.as_str());
    let wins_over_types = schema.is_single_file || (is_data && !schema.has_type(&item.name));
    if item.attribute().is_some() || (is_field && wins_over_types) {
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
