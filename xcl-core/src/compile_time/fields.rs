//! The fields of a struct and the variants of an enum, as constant code looks them up.

use super::StructTree;
use super::message::{Nearest, among, same};
use crate::schema::table::{Field, Role, Struct};

/// How many fields of a struct are checked, through `flatten`. A larger struct is passed over.
pub(super) const MOST_FIELDS: usize = 128;

/// A struct's fields through `flatten`, each with the struct that it holds.
pub(super) struct Fields {
    pub all: [(&'static Field, Option<&'static StructTree>); MOST_FIELDS],
    pub count: usize,
    /// The map that takes the attributes that no field does.
    pub rest: Option<(&'static Field, Option<&'static StructTree>)>,
    /// In a variant, the key that names it; else empty.
    pub tag: &'static str,
}

impl Fields {
    /// `None` where they cannot be told: for an enum, and for a struct that is too deep or too large.
    pub const fn of(tree: Option<&StructTree>) -> Option<Fields> {
        let Some(tree) = tree else { return None };
        if tree.is_enum() {
            return None;
        }
        let mut fields =
            Fields { all: [(&Field::PLAIN, None); MOST_FIELDS], count: 0, rest: None, tag: tree.table.tag };
        fields.add(tree.table, tree.children);
        if fields.count <= MOST_FIELDS { Some(fields) } else { None }
    }

    const fn add(&mut self, table: &'static Struct, children: &[Option<&'static StructTree>]) {
        let mut index = 0;
        while index < table.fields.len() {
            let child = if index < children.len() { children[index] } else { None };
            match (table.fields[index].role, child) {
                (Role::Flatten(base), Some(child)) => self.add(base, child.children),
                (Role::Flatten(base), None) => self.add(base, &[]),
                (Role::Meta, _) => {}
                (Role::Rest, _) => self.rest = Some((&table.fields[index], child)),
                _ => {
                    self.all[self.count % MOST_FIELDS] = (&table.fields[index], child);
                    self.count += 1;
                }
            }
            index += 1;
        }
    }

    pub const fn find(&self, name: &str) -> Option<usize> {
        let mut index = 0;
        while index < self.count {
            let field = self.all[index].0;
            if same(field.name, name) || (!matches!(field.aliases, []) && among(name, field.aliases)) {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    /// The field that a name was probably meant to be, or the one of the language's `words`; else empty.
    pub const fn nearest(&self, name: &'static str, mut words: &[&'static str]) -> &'static str {
        let (mut nearest, mut index) = (Nearest::to(name), 0);
        while index < self.count {
            nearest.consider(self.all[index].0.name);
            index += 1;
        }
        while let [word, rest @ ..] = words {
            nearest.consider(word);
            words = rest;
        }
        nearest.found
    }
}

pub(super) const fn has_field(tree: Option<&StructTree>, name: &str) -> bool {
    matches!(Fields::of(tree), Some(fields) if fields.find(name).is_some())
}

impl StructTree {
    pub(super) const fn is_enum(&self) -> bool {
        !self.table.variants.is_empty()
    }
}

/// The variant of an enum that has this name or alias.
pub(super) const fn variant(tree: &StructTree, name: &str) -> Option<&'static StructTree> {
    let (mut variants, mut children) = (tree.table.variants, tree.children);
    while let ([variant, other_variants @ ..], [child, other_children @ ..]) = (variants, children) {
        if same(variant.name, name) || among(name, variant.aliases) {
            return *child;
        }
        (variants, children) = (other_variants, other_children);
    }
    None
}

/// The variant that a name was probably meant to be; else empty.
pub(super) const fn nearest_variant(tree: &StructTree, name: &'static str) -> &'static str {
    let mut nearest = Nearest::to(name);
    let mut variants = tree.table.variants;
    while let [variant, rest @ ..] = variants {
        nearest.consider(variant.name);
        variants = rest;
    }
    nearest.found
}

/// The name of the first variant of an enum that has this field.
pub(super) const fn variant_with(tree: Option<&StructTree>, field: &str) -> Option<&'static str> {
    let Some(tree) = tree else { return None };
    let mut index = 0;
    while index < tree.table.variants.len() {
        if has_field(tree.children[index], field) {
            return Some(tree.table.variants[index].name);
        }
        index += 1;
    }
    None
}
