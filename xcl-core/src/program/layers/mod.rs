//! Makes one tree of the root's files, its overlays, the environment and what the application sets, before anything
//! is declared or checked. All that comes later sees a configuration as if it had been written that way.

mod assign;
mod draft;
mod given;
mod merge;
mod overlay;
mod paths;
mod settings;
mod text;

use foldhash::HashMap;

use super::declare::address_of;
use super::inputs::Inputs;
use crate::base::text::Str;
use crate::diagnostic::Problem;
use crate::host::Host;
use crate::schema::{Schema, Sort};
use crate::syntax::ast::File;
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
    let Layers { files: mut layers, is_incomplete } = layers;
    let has_overrides = !inputs.environment.variables.is_empty() || !inputs.sets.is_empty();
    if layers.len() == 1 && !has_overrides && schema.settings.is_none() {
        return Merged { settings: None, files: layers.swap_remove(0) };
    }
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
    if has_overrides {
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
}
