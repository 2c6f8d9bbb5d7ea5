//! Moves out of an overlay's files the settings, blocks and locals that an earlier layer has too, and merges them there.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::draft::DraftBody;
use super::joining::Clash;
use super::merge::{Layer, merge};
use super::settings;
use super::stack::{Stack, take_items};
use crate::base::source::{Sources, Span};
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::program::declare::address_of;
use crate::program::module::ModuleFile;
use crate::schema::Sort;
use crate::syntax::ast::{Body, Content, Item};

/// The header of each block that one overlay has merged so far.
type Headers = HashMap<(Sort, Str), Span>;

impl Stack<'_> {
    pub(super) fn add_overlay(&mut self, mut files: Vec<ModuleFile>) {
        if let Some(block) = self.find(Sort::Settings, "") {
            let body = settings::take(self.schema, &mut files, self.problems);
            self.merge_body(block, body);
        }
        let (mut headers, has_secrets) = (Headers::default(), self.has_secrets);
        for file in &mut files {
            let items = take_items(file, |_| true).into_iter();
            let left = items.filter_map(|item| self.merge_item(file, item, &mut headers)).collect();
            Arc::make_mut(&mut file.parsed.body).items = left;
            // A variable that is left may be a misspelling of a sensitive one.
            file.variables_may_be_secret |= has_secrets || self.is_incomplete;
        }
        files.into_iter().for_each(|file| self.push(file));
    }

    fn merge_body(&mut self, block: usize, later: Body) {
        let (schema, fields) = (self.schema, self.schema.body(self.sort(block)));
        let clashes = RefCell::default();
        let is_data = later.items.first().is_some_and(|item| self.texts.sources().of(item.head).is_data);
        let layer = if is_data { Layer::Data(&clashes) } else { Layer::Hcl };
        self.change(block, |earlier| {
            merge(schema, fields, earlier, DraftBody::new(schema, Some(fields), later), layer)
        });
        for Clash { table, expression } in clashes.into_inner() {
            let problem = Problem::new(Code::InvalidValue, "a table cannot be merged into the result of an expression")
                .labelled(self.texts.sources(), table, "this table")
                .labelled(self.texts.sources(), expression, "would be merged into this");
            self.problems
                .push(problem.note("write the earlier value key by key, or give the whole of the later one in HCL"));
        }
    }

    /// Gives back what is left of the item.
    fn merge_item(&mut self, file: &ModuleFile, mut item: Item, headers: &mut Headers) -> Option<Item> {
        let Some((sort, name)) = address_of(self.schema, &item) else { return Some(item) };
        if sort == Sort::Local {
            if let Some(body) = item.body_mut().filter(|body| !body.damaged) {
                let locals = std::mem::take(&mut body.items).into_iter();
                body.items = locals.filter_map(|local| self.replace_local(local, headers)).collect();
            }
            return Some(item);
        }
        let Some(block) = self.earlier(sort, name, item.head, headers) else { return Some(item) };
        self.file_mut(block).variables_may_be_secret |= file.variables_may_be_secret;
        if let Content::Block(later) = item.content {
            self.merge_body(block, later.body);
        }
        None
    }

    fn replace_local(&mut self, local: Item, headers: &mut Headers) -> Option<Item> {
        let name = local.name.clone();
        let earlier = local.attribute().and_then(|_| self.earlier(Sort::Local, name.clone(), local.head, headers));
        let Some(block) = earlier else { return Some(local) };
        let mut later = DraftBody::new(self.schema, None, Body { items: Box::new([local]), damaged: false });
        self.change(block, |locals| std::mem::swap(locals.group_mut(&name), later.group_mut(&name)));
        None
    }

    /// The block that an earlier layer has at an address. One overlay may have the address only once.
    fn earlier(&mut self, sort: Sort, name: Str, head: Span, headers: &mut Headers) -> Option<usize> {
        let block = self.find(sort, &name)?;
        if let Some(first) = headers.insert((sort, name.clone()), head) {
            let title = self.schema.kind(sort).title();
            let address = if name.is_empty() { title } else { format!("{title}.{}", clip(&name)) };
            let problem = Problem::new(Code::DuplicateBlock, format!("{address} is declared twice in one overlay"))
                .labelled(self.texts.sources(), head, "declared again here")
                .labelled(self.texts.sources(), first, "first declared here");
            self.problems.push(problem.entity(address));
        }
        Some(block)
    }
}
