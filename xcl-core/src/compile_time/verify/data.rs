//! The shapes that only TOML, YAML and JSON have. All else in their tables is checked as an object of HCL is.

use super::Verifier;
use super::body::Context;
use crate::base::words::{DEPENDS_ON, DISABLED};
use crate::compile_time::fields::{nearest_variant, variant, variant_with};
use crate::compile_time::message::{among, same};
use crate::compile_time::{Item, Seen, StructTree};
use crate::schema::body_rules::{Mistake, Written};
use crate::schema::table::Type;

/// What the items that are being checked are written in.
#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Hcl,
    /// Tables that must have all that is required.
    Data,
    /// Tables that another layer may add to, at any depth.
    DataLayer,
}

const TABLE: Context = Context { object: true, ..Context::TOP };

impl Verifier {
    pub(super) const fn is_data(&self) -> bool {
        !matches!(self.1, Syntax::Hcl)
    }

    /// Entries at the top of a file that are fields of a struct.
    pub(super) const fn entries(&mut self, item: &Item, tree: Option<&'static StructTree>, is_complete: bool) {
        self.1 = if is_complete { Syntax::Data } else { Syntax::DataLayer };
        self.body(item, tree, TABLE);
        self.1 = Syntax::Hcl;
    }

    /// What stands under the keyword of a type.
    pub(super) const fn tables(&mut self, item: &Item, tree: Option<&'static StructTree>) {
        let (Some(tree), [all]) = (tree, item.parts) else { return };
        self.1 = Syntax::Data;
        if tree.table.is_singleton() {
            self.entity_table(all, tree, tree)
        } else {
            self.entity_tables(all, tree, tree)
        }
        self.1 = Syntax::Hcl;
    }

    /// `body` is the type itself, or the variant that a table around `all` has named.
    const fn entity_tables(&mut self, all: &Item, tree: &'static StructTree, body: &'static StructTree) {
        let mut tables = all.parts;
        while let [table, rest @ ..] = tables {
            tables = rest;
            let tag = table.part(tree.table.subtype_key);
            match (body.is_enum(), tag, variant(tree, table.name)) {
                (false, ..) => self.entity_table(table, tree, body),
                (_, Some(tag @ Item { seen: Seen::Scalar(_), .. }), _) => match variant(tree, tag.text) {
                    Some(body) => self.entity_table(table, tree, body),
                    None => {
                        self.refuse(tag, Mistake::UnknownVariant(Written::Block), tag.text);
                        self.suggest(nearest_variant(tree, tag.text));
                    }
                },
                (_, _, Some(body)) => self.entity_tables(table, tree, body),
                _ => {}
            }
        }
    }

    const fn entity_table(&mut self, table: &Item, tree: &'static StructTree, body: &'static StructTree) {
        match table.seen {
            Seen::Object => self.body(
                table,
                Some(body),
                Context { of_enum: if tree.is_enum() { Some(tree) } else { None }, ..TABLE },
            ),
            Seen::Scalar(_) => self.report(table, &["invalid `", table.name, "`: expected a table"]),
            _ => {}
        }
    }

    /// Whether a key that is no field is one that a table may have all the same.
    pub(super) const fn is_word_of_table(&self, key: &str, tree: Option<&StructTree>, context: Context) -> bool {
        let (true, Some(tree)) = (self.is_data(), tree) else { return false };
        let whole = if let Some(of_enum) = context.of_enum { of_enum.table } else { tree.table };
        same(key, DISABLED) || (whole.entity && among(key, &[DEPENDS_ON, "name", whole.subtype_key]))
    }

    /// Checks a value that has a shape which HCL lacks, and says whether it has.
    pub(super) const fn data_shape(
        &mut self,
        item: &Item,
        name: &str,
        ty: &Type,
        tree: Option<&'static StructTree>,
    ) -> bool {
        match (*ty, item.seen, tree, item.parts) {
            // The name of an entity, which the load resolves.
            (Type::Ref(_), Seen::Scalar(_), ..) => true,
            (Type::Struct(_), Seen::Scalar(_), Some(tree), _) => tree.table.entity,
            // Blocks by name may be a list of tables, and the other way round.
            (Type::List(inner @ Type::Struct(_)), Seen::Object, ..)
            | (Type::Map(inner @ Type::Struct(_)), Seen::List, ..) => {
                let mut parts = item.parts;
                while let [part, rest @ ..] = parts {
                    if matches!(part.seen, Seen::Object) {
                        self.value(part, name, inner, tree, false);
                    }
                    parts = rest;
                }
                true
            }
            (Type::Struct(_), Seen::Object, Some(tree), parts)
                if is_tagged_enum(tree) && item.part(tree.table.tag).is_none() =>
            {
                if let [only] = parts
                    && let (Some(body), None) = (variant(tree, only.name), variant_with(Some(tree), only.name))
                {
                    self.body(only, Some(body), Context { of_enum: Some(tree), ..TABLE });
                    return true;
                }
                // A layer leaves out the tag of a variant that an earlier one has named.
                matches!(self.1, Syntax::DataLayer) || matches!(parts, [only] if variant(tree, only.name).is_some())
            }
            _ => false,
        }
    }

    /// Whether what a table requires must be in it.
    pub(super) const fn must_be_whole(&self, table: &Item) -> bool {
        match self.1 {
            Syntax::Hcl => true,
            Syntax::Data => table.part(DISABLED).is_none() && !matches!(table.seen, Seen::Unknown),
            Syntax::DataLayer => false,
        }
    }
}

const fn is_tagged_enum(tree: &StructTree) -> bool {
    tree.is_enum() && !tree.table.untagged && !tree.table.entity
}
