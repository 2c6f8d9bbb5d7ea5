//! The values of untagged enums and of shorthands.

use super::Verifier;
use super::body::Context;
use super::data::Syntax;
use crate::compile_time::fields::{Fields, nearest_variant, variant};
use crate::compile_time::message::Message;
use crate::compile_time::{Item, Seen, StructTree};
use crate::schema::table::{Type, Variant};
use crate::schema::{Form, Scalar};

impl Verifier {
    /// A value that is no object, for a struct that has a shorthand.
    pub(super) const fn shorthand(&mut self, item: &Item, name: &str, tree: &'static StructTree, secret: bool) {
        if let Some(fields) = Fields::of(Some(tree))
            && let Some(index) = fields.find(tree.table.shorthand)
        {
            self.value(item, name, &fields.all[index].0.ty, fields.all[index].1, secret);
        }
    }

    /// A list or an object is checked only where one variant alone takes such, since `load` reports the nearest.
    pub(super) const fn untagged(&mut self, item: &Item, name: &str, tree: &'static StructTree, secret: bool) {
        let (mut position, mut candidates, mut last) = (0, 0, 0);
        while position < tree.table.variants.len() {
            if matches!(item.seen, Seen::Scalar(_)) && takes_scalar(item, tree, position, self.1) {
                return;
            }
            if may_take_collection(&tree.table.variants[position], item.seen) {
                (candidates, last) = (candidates + 1, position);
            }
            position += 1;
        }
        match candidates {
            0 => self.fits_no_variant(item, name, tree, secret),
            1 => self.untagged_variant(item, name, tree, last, secret),
            _ => {}
        }
    }

    const fn untagged_variant(&mut self, item: &Item, name: &str, tree: &StructTree, position: usize, secret: bool) {
        let Some(body) = tree.children[position] else { return };
        match tree.table.variants[position].wrapped() {
            Some(field) => self.value(item, name, &field.ty, body.children[0], secret),
            None => self.body(item, Some(body), Context { object: true, ..Context::TOP }),
        }
    }

    const fn fits_no_variant(&mut self, item: &Item, name: &str, tree: &'static StructTree, secret: bool) {
        self.report(item, &["invalid `", name, "`: expected "]);
        let mut variants = tree.table.variants;
        while let [first, others @ ..] = variants {
            match (first.wrapped(), first.body.fields) {
                (Some(field), _) => self.expected(field.ty.bare(), None),
                (None, []) => self.0.push(&["\"", first.name, "\""]),
                (None, _) => self.0.push(&["an object"]),
            }
            self.0.push(&[if others.is_empty() { "" } else { ", or " }]);
            variants = others;
        }
        let near = nearest_variant(tree, item.text);
        if !secret && matches!(variant(tree, near), Some(body) if body.table.fields.is_empty()) {
            self.suggest(near);
        }
    }
}

/// Whether a string, a number or a bool may be the variant at a position.
const fn takes_scalar(item: &Item, tree: &'static StructTree, position: usize, syntax: Syntax) -> bool {
    let candidate = &tree.table.variants[position];
    if candidate.wrapped().is_none() {
        return matches!(variant(tree, item.text), Some(named) if named.table.fields.is_empty());
    }
    let mut trial = Verifier(Message::new(), syntax);
    trial.untagged_variant(item, "", tree, position, true);
    trial.0.text().is_none()
}

const fn may_take_collection(variant: &Variant, seen: Seen) -> bool {
    let Some(field) = variant.wrapped() else { return matches!(seen, Seen::Object) && !variant.body.fields.is_empty() };
    match (field.ty.bare(), seen) {
        (Type::Scalar(Scalar::Any) | Type::Foreign(Form::Own | Form::Serde, ..) | Type::Struct(_), _) => {
            matches!(seen, Seen::List | Seen::Object)
        }
        (Type::List(_) | Type::Set(_) | Type::Tuple(_), Seen::List) | (Type::Map(_) | Type::Ref(_), Seen::Object) => {
            true
        }
        _ => false,
    }
}
