//! What checking learns of a file, in tables beside its tree.

use foldhash::HashMap;

use crate::base::source::Span;
use crate::base::text::Str;
use crate::syntax::ast::{Body, IdCounts, Item, Reference, Step};

/// What an item means in its block. A field is given by its index in the block's struct.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Binding {
    /// Not checked, or reported as a mistake.
    #[default]
    None,
    Field(u16),
    /// A reported mistake that stands for this field, which is therefore not missing.
    Mistaken(u16),
    /// An attribute that the struct's `rest` map takes.
    Rest,
    Disabled,
    ForEach,
    Lifecycle,
    Validation,
    /// A reported mistake that stands for `disabled` or `for_each`, so it is not known what is to be evaluated.
    Unsure,
}

/// What a reference starts at.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Referent {
    /// Not checked, or reported as a mistake.
    #[default]
    None,
    Declared(Target),
    /// The key and the value of the instance that is being evaluated.
    Each,
}

/// The declaration that a reference reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    /// Its index among the declarations of the module that holds the reference.
    pub declaration: u32,
    /// If that is a module without `for_each`, the index of the output among the module's own declarations.
    pub output: Option<u32>,
    /// How many steps belong to the address. An instance's key is not among them.
    pub steps: u8,
}

/// The fields that a body has items for, a bit for each. Beyond 64 fields, several share a bit.
pub(crate) struct WrittenFields(u64);

impl WrittenFields {
    fn bit(index: usize) -> u64 {
        1 << (index % 64)
    }

    pub fn may_have(&self, index: usize) -> bool {
        self.0 & WrittenFields::bit(index) != 0
    }
}

/// The meaning of each item and each reference of one file.
#[derive(Default)]
pub(crate) struct Bindings {
    items: Vec<Binding>,
    references: Vec<Referent>,
    /// For a reference that reads a field by an alias, its steps with the field's own name.
    renamed: HashMap<u32, Box<[Step]>>,
    /// For each name that is written at the wrong level, the top-level blocks in which it is, in written order.
    misplaced: HashMap<Str, Vec<Span>>,
}

impl Bindings {
    pub fn new(ids: IdCounts) -> Bindings {
        Bindings {
            items: vec![Binding::None; ids.items as usize],
            references: vec![Referent::None; ids.references as usize],
            renamed: HashMap::default(),
            misplaced: HashMap::default(),
        }
    }

    pub fn of(&self, item: &Item) -> Binding {
        self.items.get(item.id as usize).copied().unwrap_or_default()
    }

    /// The items of a body that have one meaning.
    pub fn items<'a>(&'a self, body: &'a Body, binding: Binding) -> impl Iterator<Item = &'a Item> + Clone {
        body.items.iter().filter(move |item| self.of(item) == binding)
    }

    pub fn written_fields(&self, body: &Body) -> WrittenFields {
        let mut bits = 0;
        for item in &body.items {
            if let Binding::Field(index) | Binding::Mistaken(index) = self.of(item) {
                bits |= WrittenFields::bit(index.into());
            }
        }
        WrittenFields(bits)
    }

    pub fn referent(&self, reference: &Reference) -> Referent {
        self.references.get(reference.id as usize).copied().unwrap_or_default()
    }

    pub fn target(&self, reference: &Reference) -> Option<Target> {
        if let Referent::Declared(target) = self.referent(reference) { Some(target) } else { None }
    }

    /// The steps of a reference as they are evaluated.
    pub fn steps<'a>(&'a self, reference: &'a Reference) -> &'a [Step] {
        self.renamed.get(&reference.id).unwrap_or(&reference.steps)
    }

    /// Whether a field is reported as written at the wrong level, in the top-level block that holds `place`.
    pub fn is_misplaced(&self, name: &str, place: Span) -> bool {
        let blocks = self.misplaced.get(name).map_or(&[][..], Vec::as_slice);
        blocks
            .get(blocks.partition_point(|block| block.end < place.end))
            .is_some_and(|block| block.start <= place.start)
    }

    /// Takes in what was learnt of a later part of the same file.
    pub(super) fn add(&mut self, later: Bindings) {
        if self.items.is_empty() {
            *self = later;
            return;
        }
        fill(&mut self.items, later.items);
        fill(&mut self.references, later.references);
        self.renamed.extend(later.renamed);
        for (name, blocks) in later.misplaced {
            self.misplaced.entry(name).or_default().extend(blocks);
        }
    }

    pub(super) fn add_misplaced(&mut self, name: Str, block: Span) {
        self.misplaced.entry(name).or_default().push(block);
    }

    pub(super) fn bind(&mut self, item: &Item, binding: Binding) {
        self.items[item.id as usize] = binding;
    }

    pub(super) fn resolve(&mut self, reference: &Reference, referent: Referent) {
        self.references[reference.id as usize] = referent;
    }

    pub(super) fn rename(&mut self, reference: &Reference, steps: Box<[Step]>) {
        self.renamed.insert(reference.id, steps);
    }
}

/// Copies the entries that are set in another table of the same length.
fn fill<T: Default + PartialEq>(table: &mut [T], other: Vec<T>) {
    for (entry, found) in table.iter_mut().zip(other) {
        if found != T::default() {
            *entry = found;
        }
    }
}
