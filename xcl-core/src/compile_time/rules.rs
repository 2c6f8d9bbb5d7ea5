//! The rules for a derived struct that span types, and that the derive therefore leaves to constant code.

use super::message::{Message, among, same};
use crate::schema::table::{Field, Role, Struct, Type};
use crate::value::meta::BUILT_IN;

const fn has_name(mut fields: &[Field], name: &str) -> bool {
    while let [field, rest @ ..] = fields {
        match field.role {
            Role::Flatten(base) if has_name(base.fields, name) => return true,
            Role::Flatten(_) | Role::Meta => {}
            _ if same(field.name, name) || among(name, field.aliases) => return true,
            _ => {}
        }
        fields = rest;
    }
    false
}

/// The first name in `fields`, through `flatten`, that `others` have too.
const fn shared_name(mut fields: &[Field], others: &[Field]) -> Option<&'static str> {
    while let [field, rest @ ..] = fields {
        let mut aliases = field.aliases;
        match field.role {
            Role::Flatten(base) => {
                if let Some(name) = shared_name(base.fields, others) {
                    return Some(name);
                }
            }
            Role::Meta => {}
            _ if has_name(others, field.name) => return Some(field.name),
            _ => {}
        }
        while let [alias, more @ ..] = aliases {
            if has_name(others, alias) {
                return Some(alias);
            }
            aliases = more;
        }
        fields = rest;
    }
    None
}

/// What is wrong with one field of a struct that has `flatten` fields, given those before it.
pub const fn with_flatten(table: &Struct, index: usize) -> Message {
    let (before, field) = table.fields.split_at(index + 1).0.split_at(index);
    let reserved = [Field { name: BUILT_IN[0], aliases: BUILT_IN.split_at(1).1, ..Field::PLAIN }];
    let (own_labels, own_metas) =
        Struct { fields: table.fields.split_at(index + 1).0.split_at(index).1, ..*table }.labels_and_metas();
    let (labels, metas) = Struct { fields: table.fields.split_at(index + 1).0, ..*table }.labels_and_metas();
    match (shared_name(field, before), shared_name(field, &reserved)) {
        (Some(name), _) => Message::of(&[
            "the name `",
            name,
            "` is used twice, through `flatten`; give one of the fields `#[xcl(rename = \"…\")]`",
        ]),
        (_, Some(name)) if table.entity => Message::of(&[
            "`",
            name,
            "` is built into every entity, and the flattened struct has it too; give that field `#[xcl(rename = \"…\")]`",
        ]),
        _ if own_labels > 0 && labels > 2 => {
            Message::of(&["with `flatten` this is a third label; keep two at most, the subtype and the name"])
        }
        _ if own_labels > 0 && table.singleton => Message::of(&[
            "a singleton has no label, and the flattened struct has one; remove `singleton` or the label",
        ]),
        _ if own_metas > 0 && metas > 1 => Message::of(&["with `flatten` this is a second `meta` field; keep one"]),
        _ => Message::new(),
    }
}

/// What is wrong with a field that is marked `block`.
pub const fn block(ty: &Type, body: &Struct) -> Message {
    match (ty, body.labels_and_metas().0) {
        (Type::Map(_), 0) => Message::of(&[
            "these blocks are collected by name, but `",
            body.name,
            "` has no label; give it a field `#[xcl(label)] name: String`, or hold the blocks in a `Vec`",
        ]),
        (_, 2..) => Message::of(&["a nested block takes one label at most, and `", body.name, "` has two; remove one"]),
        _ => Message::new(),
    }
}

/// `advice` unless the rule `holds`.
pub const fn require(holds: bool, advice: &str) -> Message {
    if holds { Message::new() } else { Message::of(&[advice]) }
}
