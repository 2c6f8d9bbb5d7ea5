//! Gives back the memory of the syntax tree and the graph while a load goes on.
//!
//! The body of an entity is about as large as its value, and few programs need it once that is evaluated. One that
//! does, to tell an origin or to place a finding, has the file parsed again.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::thread::ThreadId;

use super::Program;
use crate::base::source::Source;
use crate::schema::Sort;
use crate::syntax::ast::{Body, Content, Label};
use crate::syntax::{Options, parse_file};

/// The tree of a file from which bodies have been taken, once it is asked for.
pub(crate) struct SecondParse {
    options: Options,
    /// How many top-level items have lost their bodies.
    taken: usize,
    body: OnceLock<Arc<Body>>,
}

impl SecondParse {
    /// The same text gives the same tree, with the same ids.
    pub fn body(&self, source: &Source) -> &Body {
        self.body.get_or_init(|| {
            // Parsing the source itself would undo what checking has cleared for excerpts.
            let copy = Source::new(None, Path::new(""), 0, source.text.clone());
            parse_file(copy, self.options).0.body
        })
    }
}

/// A part of a tree that is no longer needed.
pub(crate) struct Released {
    _parts: (Box<[Label]>, Body),
    /// The thread that allocated it.
    pub thread: ThreadId,
}

impl Program {
    /// Drops the graph of the nodes, of which a load needs only the order. [`dependencies`](Self::dependencies) then
    /// gives none.
    pub(crate) fn release_graph(&mut self) {
        self.graph = Default::default();
    }

    /// Takes out the body of an entity that has been evaluated, unless another node has it too or layers have changed
    /// its file.
    pub(crate) fn release(&mut self, node: usize) -> Option<Released> {
        let holder = &self.uses[self.use_of(node)];
        let module = &mut self.modules[holder.module];
        let declaration = module.scope.declarations.get_mut(node - holder.first)?;
        let item = declaration.position.item as usize;
        let file = &mut module.files[declaration.position.file as usize];
        if matches!(declaration.sort, Sort::Entity(_))
            && module.uses == 1
            && !file.parsed.is_edited
            && let Some(tree) = Arc::get_mut(&mut file.parsed.body)
            && let Content::Block(block) = &mut tree.items[item].content
        {
            let parts = (std::mem::take(&mut block.labels), std::mem::take(&mut block.body));
            declaration.is_released = true;
            let options = Options::language(&self.host.limits);
            let second =
                file.second_parse.get_or_insert_with(|| SecondParse { options, taken: 0, body: OnceLock::new() });
            second.taken += 1;
            if second.taken == tree.items.len() {
                tree.items = Box::default();
            }
            return Some(Released { _parts: parts, thread: file.parsed.thread_of(item) });
        }
        None
    }
}
