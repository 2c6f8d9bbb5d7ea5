//! Moves out of an overlay's files the blocks and locals that an earlier layer has too, and merges them there.

use std::sync::Arc;

use foldhash::HashMap;

use super::{At, Stack, draft, merge};
use crate::base::source::{Source, Span};
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::program::declare::address_of;
use crate::schema::Sort;
use crate::syntax::ast::{Content, File, Item};

/// The header of each block that one overlay has merged so far.
type Merged = HashMap<(Sort, Str), (Arc<Source>, Span)>;

impl Stack<'_> {
    pub(super) fn merge_overlay(&mut self, files: &mut [File]) {
        self.index();
        let has_secrets = self.has_sensitive_variable();
        let mut merged = Merged::default();
        for file in files {
            let items = draft::take_items(file, |_| true);
            let left = items.into_iter().filter_map(|item| self.merge_item(file, item, &mut merged)).collect();
            file.edit().items = left;
            // A variable that is left may be meant for a sensitive one, so its default is hidden as after a mistake.
            file.malformed |= has_secrets || self.is_incomplete;
        }
    }

    fn has_sensitive_variable(&self) -> bool {
        let variables = self.blocks.iter().filter(|((sort, _), _)| *sort == Sort::Variable);
        variables
            .filter_map(|(_, at)| self.files[at.file].file.body.items[at.item].block())
            .any(|variable| variable.body.damaged || variable.body.attribute("sensitive").is_some())
    }

    /// Gives back what is left of the item.
    fn merge_item(&mut self, file: &File, mut item: Item, merged: &mut Merged) -> Option<Item> {
        let Some((sort, name)) = address_of(self.schema, &item) else { return Some(item) };
        if sort == Sort::Local {
            if let Some(body) = item.body_mut().filter(|body| !body.damaged) {
                let locals = std::mem::take(&mut body.items).into_iter();
                body.items = locals.filter_map(|local| self.replace_local(file, local, merged)).collect();
            }
            return Some(item);
        }
        let Some(at) = self.earlier((sort, name), file, &item, merged) else { return Some(item) };
        let draft = &mut self.files[at.file];
        if let Content::Block(later) = draft.adopt(file, item).content {
            merge::merge(self.schema, self.schema.body(sort), draft.body().items[at.item].body_mut()?, later.body);
        }
        None
    }

    fn replace_local(&mut self, file: &File, local: Item, merged: &mut Merged) -> Option<Item> {
        let earlier =
            local.attribute().and_then(|_| self.earlier((Sort::Local, local.name.clone()), file, &local, merged));
        let Some(at) = earlier else { return Some(local) };
        let draft = &mut self.files[at.file];
        let later = draft.adopt(file, local);
        let mut locals = draft.body().items[at.item].body_mut()?.items.iter_mut();
        if let Some(earlier) = locals.find(|earlier| earlier.name == later.name) {
            *earlier = later;
        }
        None
    }

    /// Where an earlier layer has an item's address. One overlay may have it only once.
    fn earlier(&mut self, address: (Sort, Str), file: &File, item: &Item, merged: &mut Merged) -> Option<At> {
        let at = *self.blocks.get(&address)?;
        let title = self.schema.kind(address.0).title();
        let name = if address.1.is_empty() { title } else { format!("{title}.{}", clip(&address.1)) };
        if let Some((source, head)) = merged.insert(address, (file.source.clone(), item.head)) {
            let problem = Problem::new(Code::DuplicateBlock, format!("{name} is declared twice in one overlay"))
                .labelled(&file.source, item.head, "declared again here")
                .labelled(&source, head, "first declared here");
            self.problems.push(problem.entity(name));
        }
        Some(at)
    }
}
