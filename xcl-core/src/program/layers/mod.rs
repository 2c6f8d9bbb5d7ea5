//! Makes one tree of the root's files, its overlays, the environment and what the application sets, before anything
//! is declared or checked. All that comes later sees a configuration as if it had been written that way.

mod assign;
mod draft;
mod given;
mod merge;
mod paths;
mod relocate;
mod settings;
mod text;

use foldhash::{HashMap, HashSet};

use super::declare::address_of;
use super::inputs::Inputs;
use crate::base::text::Str;
use crate::diagnostic::Problem;
use crate::host::Host;
use crate::schema::{Schema, Sort};
use crate::syntax::ast::{Content, File, Item};
use draft::Draft;
pub(crate) use text::typed_text;

/// Where a top-level block stands, by indexes.
#[derive(Clone, Copy, PartialEq)]
struct At {
    file: usize,
    item: usize,
}

/// The first block with each address. For a local it is the `locals` block.
type Blocks = HashMap<(Sort, Str), At>;

/// The parsed files of the root.
pub(super) struct Layers {
    /// The configuration's own, and then each overlay's.
    pub files: Vec<Vec<File>>,
    /// A file could not be read whole, so a name that fits nothing may be right.
    pub is_incomplete: bool,
}

pub(super) struct Merged {
    /// If the schema has settings, a file with one block that holds them.
    pub settings: Option<File>,
    pub files: Vec<File>,
}

struct Stack<'a> {
    schema: &'a Schema,
    host: &'a Host,
    /// If there are settings, theirs is the first.
    files: Vec<Draft>,
    blocks: Blocks,
    /// How many of the files `blocks` covers. Without layers it is never filled.
    indexed: usize,
    is_incomplete: bool,
    problems: &'a mut Vec<Problem>,
}

pub(super) fn merge(
    schema: &Schema,
    host: &Host,
    layers: Layers,
    inputs: &Inputs,
    problems: &mut Vec<Problem>,
) -> Merged {
    let Layers { files: layers, is_incomplete } = layers;
    let mut stack =
        Stack { schema, host, files: Vec::new(), blocks: Blocks::default(), indexed: 0, is_incomplete, problems };
    let first = layers.iter().flatten().next().filter(|_| schema.settings.is_some());
    let has_settings = first.is_some();
    if let Some(first) = first {
        stack.files.push(settings::start(&first.source));
        stack.blocks.insert((Sort::Settings, Str::default()), At { file: 0, item: 0 });
        stack.indexed = 1;
    }
    for (rank, mut files) in layers.into_iter().enumerate() {
        if has_settings {
            settings::add_layer(schema, &mut stack.files[0], &mut files, stack.problems);
        }
        if rank > 0 {
            stack.merge_overlay(&mut files);
        }
        stack.files.extend(files.into_iter().map(Draft::new));
    }
    if !inputs.environment.variables.is_empty() || !inputs.sets.is_empty() {
        stack.index();
        stack.add_environment(&inputs.environment);
        inputs.sets.iter().for_each(|(path, input)| stack.add_set(path, input));
    }
    let mut files = stack.files.into_iter().map(Draft::finish);
    Merged { settings: if has_settings { files.next() } else { None }, files: files.collect() }
}

impl Stack<'_> {
    /// Brings `blocks` up to date.
    fn index(&mut self) {
        for (file, draft) in self.files.iter().enumerate().skip(self.indexed) {
            for (index, item) in draft.file.body.items.iter().enumerate() {
                let names = match (address_of(self.schema, item), item.block()) {
                    (Some((Sort::Local, _)), Some(block)) => {
                        let locals = block.body.items.iter().filter(|local| local.attribute().is_some());
                        locals.map(|local| (Sort::Local, local.name.clone())).collect()
                    }
                    (address, _) => Vec::from_iter(address),
                };
                for name in names {
                    self.blocks.entry(name).or_insert(At { file, item: index });
                }
            }
        }
        self.indexed = self.files.len();
    }

    /// Moves out of an overlay's files all that an earlier layer has too. What an overlay has twice stays the second
    /// time, and is then reported as declared twice.
    fn merge_overlay(&mut self, files: &mut [File]) {
        self.index();
        let mut merged = HashSet::default();
        for file in files {
            // It may be an earlier layer's `sensitive` that a syntax error has swallowed.
            file.malformed |= self.is_incomplete;
            let items = draft::take_items(file, |_| true);
            let left = items.into_iter().filter_map(|item| self.merge_item(file, item, &mut merged)).collect();
            std::sync::Arc::make_mut(&mut file.body).items = left;
        }
    }

    /// Gives back what is left of the item.
    fn merge_item(&mut self, file: &File, mut item: Item, merged: &mut HashSet<(Sort, Str)>) -> Option<Item> {
        let Some(address) = address_of(self.schema, &item) else { return Some(item) };
        if address.0 == Sort::Local {
            if let Some(body) = item.body_mut().filter(|body| !body.damaged) {
                let locals = std::mem::take(&mut body.items).into_iter();
                body.items = locals.filter_map(|local| self.replace_local(file, local, merged)).collect();
            }
            return Some(item);
        }
        let body = self.schema.body(address.0);
        let Some(at) = self.blocks.get(&address).copied().filter(|_| merged.insert(address)) else { return Some(item) };
        let draft = &mut self.files[at.file];
        if let Content::Block(later) = draft.adopt(file, item).content {
            merge::merge(self.schema, body, draft.body().items[at.item].body_mut()?, later.body);
        }
        None
    }

    fn replace_local(&mut self, file: &File, local: Item, merged: &mut HashSet<(Sort, Str)>) -> Option<Item> {
        let address = (Sort::Local, local.name.clone());
        let found =
            self.blocks.get(&address).copied().filter(|_| local.attribute().is_some() && merged.insert(address));
        let Some(at) = found else { return Some(local) };
        let draft = &mut self.files[at.file];
        let later = draft.adopt(file, local);
        let mut locals = draft.body().items[at.item].body_mut()?.items.iter_mut();
        if let Some(earlier) = locals.find(|earlier| earlier.name == later.name) {
            *earlier = later;
        }
        None
    }
}
