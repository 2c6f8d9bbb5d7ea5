//! The outline of a file, and the declarations of all open configurations.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::analysis::{Analysis, FileKind};
use super::{Location, Workspace};
use crate::base::limits::BLOCK_DEPTH;
use crate::base::source::Source;
use crate::syntax::ast::{Content, Item};

/// The most symbols that a search gives.
const MOST: usize = 500;

/// A block or an attribute. It holds no value.
#[derive(Debug)]
pub struct Symbol {
    /// An attribute's name, or a block's keyword and labels with dots between them.
    pub name: String,
    /// What it is.
    pub kind: SymbolKind,
    /// All of it.
    pub location: Location,
    /// Its name, or its header.
    pub head: Range<usize>,
    /// What a block holds.
    pub children: Vec<Symbol>,
}

/// What a symbol is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    /// A `module` block.
    Module,
    /// A `variable` or an `output`.
    Variable,
    /// Any other block.
    Block,
    /// An attribute.
    Attribute,
}

impl Workspace {
    /// The blocks and attributes of a file.
    pub fn symbols(&self, file: &Path) -> Vec<Symbol> {
        let Some(parsed) = self.parse(file) else { return Vec::new() };
        parsed.body.items.iter().map(|item| outline(&parsed.source, item, 0)).collect()
    }

    /// The top-level items and the locals whose names hold a text, whatever its case.
    pub fn search(&self, query: &str) -> Vec<Symbol> {
        let (query, mut found) = (query.to_lowercase(), Vec::<Symbol>::new());
        for root in self.roots(self.open_files()) {
            let analysis = Analysis::new(self.program(&root));
            let files = analysis.files().filter(|file| file.kind == FileKind::Blocks);
            for file in files.filter_map(|file| self.parse(file.source.absolute.as_ref())) {
                for symbol in file.body.items.iter().flat_map(|item| declared(&file.source, item)) {
                    let is_wanted = found.len() < MOST && symbol.name.to_lowercase().contains(&query);
                    if is_wanted && found.iter().all(|other| other.location != symbol.location) {
                        found.push(symbol);
                    }
                }
            }
        }
        found
    }
}

fn declared(source: &Arc<Source>, item: &Item) -> Vec<Symbol> {
    let Some(locals) = item.block().filter(|_| item.name == "locals") else { return vec![symbol(source, item)] };
    let local = |item: &Item| Symbol { name: format!("local.{}", item.name), ..symbol(source, item) };
    locals.body.items.iter().map(local).collect()
}

fn outline(source: &Arc<Source>, item: &Item, depth: usize) -> Symbol {
    let items = item.block().filter(|_| depth <= BLOCK_DEPTH).map_or(&[][..], |block| &block.body.items);
    Symbol { children: items.iter().map(|item| outline(source, item, depth + 1)).collect(), ..symbol(source, item) }
}

fn symbol(source: &Arc<Source>, item: &Item) -> Symbol {
    let (kind, end, labels) = match (&item.content, item.name.as_str()) {
        (Content::Attribute(attribute), _) => (SymbolKind::Attribute, attribute.span, &[][..]),
        (Content::Block(block), "module") => (SymbolKind::Module, block.braces, &block.labels[..]),
        (Content::Block(block), "variable" | "output") => (SymbolKind::Variable, block.braces, &block.labels[..]),
        (Content::Block(block), _) => (SymbolKind::Block, block.braces, &block.labels[..]),
    };
    let name = labels.iter().fold(item.name.to_string(), |name, label| format!("{name}.{}", label.text));
    Symbol {
        name: if name.trim().is_empty() { "\"\"".to_owned() } else { name },
        kind,
        location: Location::of(source, item.head.to(end)),
        head: item.head.range(),
        children: Vec::new(),
    }
}
