//! What checking learns of each item and each reference, in tables beside the trees.

use std::sync::OnceLock;

use crate::base::source::{FileId, Span};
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

/// The meaning of each item and each reference of some files, whose ids follow one another.
///
/// Checking sets each entry at most once, so several threads can fill the tables at the same time.
#[derive(Default)]
pub(crate) struct Bindings {
    first: FileId,
    files: Vec<FileBindings>,
}

/// By the ids of one file.
struct FileBindings {
    items: Box<[OnceLock<Binding>]>,
    references: Box<[OnceLock<Resolved>]>,
}

struct Resolved {
    referent: Referent,
    /// If the reference reads a field by an alias: a copy of it, with the field's own name in its steps.
    renamed: Option<Box<Reference>>,
}

impl Bindings {
    /// Empty tables for the file `first` and those after it, each of which has this many ids.
    pub fn new(first: FileId, counts: &[IdCounts]) -> Bindings {
        let tables = |ids: &IdCounts| FileBindings {
            items: (0..ids.items).map(|_| OnceLock::new()).collect(),
            references: (0..ids.references).map(|_| OnceLock::new()).collect(),
        };
        Bindings { first, files: counts.iter().map(tables).collect() }
    }

    fn file(&self, span: Span) -> &FileBindings {
        &self.files[(span.file - self.first) as usize]
    }

    fn resolved(&self, reference: &Reference) -> Option<&Resolved> {
        self.file(reference.root).references[reference.id as usize].get()
    }

    pub fn of(&self, item: &Item) -> Binding {
        self.file(item.head).items[item.id as usize].get().copied().unwrap_or_default()
    }

    /// The items of a body that have one meaning.
    pub fn items<'a>(&'a self, body: &'a Body, binding: Binding) -> impl Iterator<Item = &'a Item> + Clone {
        body.items.iter().filter(move |item| self.of(item) == binding)
    }

    pub fn referent(&self, reference: &Reference) -> Referent {
        self.resolved(reference).map_or(Referent::None, |resolved| resolved.referent)
    }

    pub fn target(&self, reference: &Reference) -> Option<Target> {
        if let Referent::Declared(target) = self.referent(reference) { Some(target) } else { None }
    }

    /// The steps of a reference as they are evaluated.
    pub fn steps<'a>(&'a self, reference: &'a Reference) -> &'a [Step] {
        &self.resolved(reference).and_then(|resolved| resolved.renamed.as_deref()).unwrap_or(reference).steps
    }

    pub(super) fn bind(&self, item: &Item, binding: Binding) {
        _ = self.file(item.head).items[item.id as usize].set(binding);
    }

    /// `steps` take the place of the reference's own, if it reads a field by an alias.
    pub(super) fn resolve(&self, reference: &Reference, referent: Referent, steps: Option<Box<[Step]>>) {
        let renamed = steps.map(|steps| Box::new(Reference { steps, quoted: None, ..*reference }));
        _ = self.file(reference.root).references[reference.id as usize].set(Resolved { referent, renamed });
    }
}
