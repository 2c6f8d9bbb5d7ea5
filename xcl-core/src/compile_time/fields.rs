//! The fields of a struct, as constant code looks them up.

use super::StructTree;
use super::message::{Nearest, among, same};
use crate::schema::table::{Field, Role, Struct};

/// How many fields of a struct are checked, through `flatten`. A larger struct is passed over.
pub(super) const MOST_FIELDS: usize = 128;

/// A struct's fields through `flatten`, each with the struct that it holds.
pub(super) struct Fields {
    pub all: [(&'static Field, Option<&'static StructTree>); MOST_FIELDS],
    pub count: usize,
}

impl Fields {
    pub const fn of(tree: Option<&StructTree>) -> Option<Fields> {
        let Some(tree) = tree else { return None };
        let mut fields = Fields { all: [(&Field::PLAIN, None); MOST_FIELDS], count: 0 };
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
