//! A file while items from elsewhere are moved into it.

use std::sync::Arc;

use crate::base::source::{Joiner, Source, Span};
use crate::syntax::ast::{Body, File, Item};
use crate::syntax::relocate;

/// The text of each item that it adopts is added to its own, so that checking and evaluation see one tree over one
/// text. [`Source::written`] leads back to where a span was written.
pub(super) struct Draft {
    pub file: File,
    /// `None` until it adopts something.
    joiner: Option<Joiner>,
}

impl Draft {
    pub fn new(file: File) -> Draft {
        Draft { file, joiner: None }
    }

    /// A file without items, whose start counts as that of another.
    pub fn empty(at: &Arc<Source>) -> Draft {
        let file = File::new(at.clone(), Body::default(), Default::default());
        Draft { file, joiner: Some(Joiner::at_start_of(at)) }
    }

    pub fn body(&mut self) -> &mut Body {
        self.file.edit()
    }

    /// An item of another file, with the spans and ids that it has in this one.
    pub fn adopt(&mut self, from: &File, mut item: Item) -> Item {
        let extent = item.extent();
        let start = self.joiner().append(&from.source, extent).start;
        relocate(&mut item, start.wrapping_sub(extent.start), &mut self.file.ids);
        self.file.malformed |= from.malformed;
        item
    }

    /// A span that stands for a source without text, such as a name in the environment.
    pub fn span_for(&mut self, source: &Arc<Source>) -> Span {
        self.joiner().append(source, Span::default())
    }

    fn joiner(&mut self) -> &mut Joiner {
        self.joiner.get_or_insert_with(|| Joiner::after(&self.file.source))
    }

    pub fn finish(self) -> File {
        match self.joiner {
            Some(joiner) => File { source: joiner.finish(), is_edited: true, ..self.file },
            None => self.file,
        }
    }
}

/// Takes the top-level items that `is_taken` picks out of a file.
pub(super) fn take_items(file: &mut File, is_taken: impl Fn(&Item) -> bool) -> Vec<Item> {
    if !file.body.items.iter().any(&is_taken) {
        return Vec::new();
    }
    let body = file.edit();
    let (taken, kept): (Vec<Item>, Vec<Item>) = std::mem::take(&mut body.items).into_iter().partition(is_taken);
    body.items = kept.into();
    taken
}

pub(super) fn push(body: &mut Body, item: Item) -> usize {
    let mut items = std::mem::take(&mut body.items).into_vec();
    items.push(item);
    body.items = items.into();
    body.items.len() - 1
}
