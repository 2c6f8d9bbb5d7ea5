//! The values that are known at compile time.

use super::Verifier;
use super::body::Context;
use crate::compile_time::fields::{nearest_variant, variant, variant_with};
use crate::compile_time::message::{Nearest, among, same};
use crate::compile_time::{Item, Seen, StructTree, bit};
use crate::schema::body_rules::{Mistake, Written};
use crate::schema::table::{Restriction, Type};
use crate::schema::{Form, Scalar};

impl Verifier {
    /// No message quotes a literal, and inside a `secret` none names a near choice.
    pub(super) const fn value(
        &mut self,
        item: &Item,
        name: &str,
        ty: &Type,
        tree: Option<&'static StructTree>,
        secret: bool,
    ) {
        if self.is_data() && self.data_shape(item, name, ty, tree) {
            return;
        }
        let (mut parts, mut near) = (item.parts, Nearest::to(item.text));
        match (*ty, item.seen) {
            (_, Seen::Unknown)
            | (Type::Optional(_), Seen::Null)
            | (Type::Scalar(Scalar::Any) | Type::Foreign(Form::Own | Form::Serde, ..), _) => return,
            (Type::Ref(_), Seen::Object) => return,
            (Type::Restricted(_, Restriction::NonZero), Seen::Scalar(_)) if same(item.text, "0") => {}
            (Type::Restricted(_, Restriction::Length(length)), Seen::List) if has_other_length(item, length) => {}
            (Type::Optional(inner) | Type::Restricted(inner, _), _) => {
                return self.value(item, name, inner, tree, secret);
            }
            (Type::Sensitive(inner), _) => return self.value(item, name, inner, tree, true),
            (Type::Foreign(..), Seen::Scalar(_)) => return,
            (Type::Scalar(scalar), Seen::Scalar(fits)) if fits >> bit(scalar) & 1 == 1 => return,
            (Type::Choice(mut choices), Seen::Scalar(_)) => {
                while let [choice, rest @ ..] = choices {
                    if same(choice.name, item.text) || among(item.text, choice.aliases) {
                        return;
                    }
                    near.consider(choice.name);
                    choices = rest;
                }
            }
            (Type::List(inner) | Type::Set(inner), Seen::List) | (Type::Map(inner), Seen::Object) => {
                while let [part, rest @ ..] = parts {
                    self.value(part, name, inner, tree, secret);
                    parts = rest;
                }
                return;
            }
            (Type::Tuple(mut members), Seen::List) if members.len() == parts.len() => {
                while let ([member, other_members @ ..], [part, rest @ ..]) = (members, parts) {
                    self.value(part, name, member, None, secret);
                    (members, parts) = (other_members, rest);
                }
                return;
            }
            (Type::Struct(_), seen) => match tree {
                None => return,
                Some(tree) if tree.table.untagged => return self.untagged(item, name, tree, secret),
                Some(tree) if !tree.table.shorthand.is_empty() && !matches!(seen, Seen::Object | Seen::Null) => {
                    return self.shorthand(item, name, tree, secret);
                }
                Some(tree) if tree.table.entity && matches!(seen, Seen::Object) => return,
                Some(tree) if tree.table.entity => {}
                Some(tree) if tree.is_enum() => return self.variant(item, name, tree, secret),
                Some(_) if matches!(seen, Seen::Object) => {
                    return self.body(item, tree, Context { object: true, ..Context::TOP });
                }
                Some(_) => {}
            },
            _ => {}
        }
        self.report(item, &["invalid `", name, "`: expected "]);
        self.expected(ty, tree);
        self.suggest(if secret { "" } else { near.found });
    }

    /// An enum: an object whose tag names the variant, or that name alone.
    const fn variant(&mut self, item: &Item, name: &str, tree: &'static StructTree, secret: bool) {
        let tag = match (item.seen, item.part(tree.table.tag)) {
            (Seen::Object, None | Some(Item { seen: Seen::Null, .. })) => return self.missing_tag(item, tree),
            (Seen::Object, Some(Item { seen: Seen::Unknown, .. })) => return,
            (Seen::Object, Some(tag)) => tag,
            _ => item,
        };
        if let Some(body) = variant(tree, tag.text) {
            return self.body(item, Some(body), Context { object: true, of_enum: Some(tree), ..Context::TOP });
        }
        self.report(tag, &["invalid `", name, "`: expected one of the variants "]);
        let mut variants = tree.table.variants;
        while let [first, rest @ ..] = variants {
            self.0.push(&["\"", first.name, if rest.is_empty() { "\"" } else { "\", " }]);
            variants = rest;
        }
        self.suggest(if secret { "" } else { nearest_variant(tree, tag.text) });
    }

    const fn missing_tag(&mut self, object: &Item, tree: &'static StructTree) {
        let tag = tree.table.tag;
        let mut entries = object.parts;
        while let [entry, rest @ ..] = entries {
            let mut near = Nearest::to(entry.name);
            near.consider(tag);
            if !near.found.is_empty() && !same(entry.name, tag) && variant_with(Some(tree), entry.name).is_none() {
                self.refuse(entry, Mistake::Unknown(Written::Key), entry.name);
                return self.suggest(tag);
            }
            entries = rest;
        }
        self.refuse(object, Mistake::NoTag, tag);
    }

    pub(super) const fn expected(&mut self, ty: &Type, tree: Option<&StructTree>) {
        match (*ty, tree) {
            (Type::Scalar(scalar), _) => {
                let starts_with_vowel = matches!(scalar.noun().as_bytes(), [b'I', ..]);
                self.0.push(&[if starts_with_vowel { "an " } else { "a " }, scalar.noun()]);
                if let Some((least, most)) = scalar.range() {
                    self.0.push(&[if least < 0 { " from -" } else { " from " }]);
                    self.0.push_number(least.unsigned_abs());
                    self.0.push(&[" to "]);
                    self.0.push_number(most);
                }
            }
            (Type::Choice(mut choices), _) => {
                self.0.push(&["one of "]);
                while let [choice, rest @ ..] = choices {
                    self.0.push(&["\"", choice.name, if rest.is_empty() { "\"" } else { "\", " }]);
                    choices = rest;
                }
            }
            (Type::List(_) | Type::Set(_), _) => self.0.push(&["a list"]),
            (Type::Tuple(members), _) => self.expected_length(members.len()),
            (Type::Restricted(_, Restriction::Length(length)), _) => self.expected_length(length),
            (Type::Restricted(..), _) => self.0.push(&["a number other than 0"]),
            (Type::Ref(_), _) => self.0.push(&["the address of an entity, without quotes"]),
            (Type::Struct(_), Some(tree)) if tree.table.entity => self.0.push(&["a whole entity, without quotes"]),
            (Type::Map(_) | Type::Struct(_), _) => self.0.push(&["an object"]),
            _ => self.0.push(&["a string"]),
        }
    }

    const fn expected_length(&mut self, length: usize) {
        self.0.push(&["a list of length "]);
        self.0.push_number(length as u128);
    }
}

/// Whether a list certainly has another length. What is not known may be a disabled entity, which a list leaves out.
const fn has_other_length(list: &Item, length: usize) -> bool {
    let mut parts = list.parts;
    while let [part, rest @ ..] = parts {
        if matches!(part.seen, Seen::Unknown) {
            return list.parts.len() < length;
        }
        parts = rest;
    }
    list.parts.len() != length
}
