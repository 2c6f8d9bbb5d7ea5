//! The rules for a derived struct that span types, and that the derive therefore leaves to constant code.

use super::message::{Message, among, same};
use crate::schema::table::{Field, Role, Struct, Type, Variant};
use crate::schema::{Form, Scalar};
use crate::value::meta::BUILT_IN;

const fn has_name(mut fields: &[Field], name: &str) -> bool {
    while let [field, rest @ ..] = fields {
        match field.role {
            Role::Flatten(base) if has_name(base.fields, name) => return true,
            Role::Flatten(_) | Role::Meta | Role::Rest => {}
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
            Role::Meta | Role::Rest => {}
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
    let so_far = table.fields.split_at(index + 1).0;
    let (before, field) = so_far.split_at(index);
    if let Role::Flatten(base) = field[0].role
        && !base.variants.is_empty()
    {
        let fix =
            "`, an enum, cannot stand among other fields; hold it in a named field, with `#[xcl(block)]` or without";
        return Message::of(&["the fields of `", base.name, fix]);
    }
    let names = name_fault(table, field, before);
    if names.text().is_some() {
        return names;
    }
    role_fault(&Struct { fields: field, ..*table }, &Struct { fields: so_far, ..*table })
}

const fn name_fault(table: &Struct, field: &[Field], before: &[Field]) -> Message {
    const RENAME: &str = "`#[xcl(rename = \"…\")]`";
    let built_in = [Field { name: BUILT_IN[0], aliases: BUILT_IN.split_at(1).1, ..Field::PLAIN }];
    if let Some(name) = shared_name(field, before) {
        return Message::of(&[
            "the name `",
            name,
            "` is used twice, through `flatten`; give one of the fields ",
            RENAME,
        ]);
    }
    if table.entity
        && let Some(name) = shared_name(field, &built_in)
    {
        let fault = "` is built into every entity, and the flattened struct has it too; give that field ";
        return Message::of(&["`", name, fault, RENAME]);
    }
    if !table.tag.is_empty() && has_name(field, table.tag) {
        let fault = "` is the key that names the variant, and this struct has it too; give that field ";
        return Message::of(&["`", table.tag, fault, RENAME, ", or the enum `#[xcl(tag = \"…\")]`"]);
    }
    Message::new()
}

/// `own` has only the field in question, and `so_far` those before it too.
const fn role_fault(own: &Struct, so_far: &Struct) -> Message {
    let labels = if own.count(Role::Label) > 0 { so_far.count(Role::Label) } else { 0 };
    Message::of(&[if labels > 2 {
        "with `flatten` this is a third label; keep two at most, the subtype and the name"
    } else if labels > 1 && !own.tag.is_empty() {
        "a variant's block takes one label after the variant, and this makes two; remove one"
    } else if labels > 0 && own.singleton {
        "a singleton has no label, and the flattened struct has one; remove `singleton` or the label"
    } else if own.count(Role::Meta) > 0 && so_far.count(Role::Meta) > 1 {
        "with `flatten` this is a second `meta` field; keep one"
    } else if own.count(Role::Rest) > 0 && so_far.count(Role::Rest) > 1 {
        "with `flatten` this is a second `rest` field; keep one"
    } else {
        ""
    }])
}

/// What is wrong with a field that is marked `block`.
pub const fn block(ty: &Type, body: &Struct) -> Message {
    if body.untagged {
        return Message::of(&["`", body.name, "` is untagged, so it is written with `=`; remove `block`"]);
    }
    let mut variants = body.variants;
    while let [variant, others @ ..] = variants {
        let fault = block(ty, &variant.body);
        if fault.text().is_some() || others.is_empty() {
            return fault;
        }
        variants = others;
    }
    match (ty, body.count(Role::Label)) {
        (Type::Map(_), 0) => Message::of(&[
            "these blocks are collected by name, but `",
            body.name,
            "` has no label; give it a field `#[xcl(label)] name: String`, or hold the blocks in a `Vec`",
        ]),
        (_, 2..) => Message::of(&["a nested block takes one label at most, and `", body.name, "` has two; remove one"]),
        _ => Message::new(),
    }
}

/// What is wrong with a field that is marked `to`.
pub const fn to(ty: &Type) -> Message {
    let advice =
        "`to` needs an `xcl::Address`, or an `Option`, a list or a map of them; a `Ref` names its types itself";
    require(matches!(ty.innermost(), Type::Ref([])), advice)
}

/// What is wrong with a field that is marked `merge`.
pub const fn merge(ty: &Type) -> Message {
    let may_be_anything = matches!(ty.bare(), Type::Scalar(Scalar::Any) | Type::Foreign(Form::Own | Form::Serde, ..));
    let can_merge =
        may_be_anything || matches!(ty.bare(), Type::List(_) | Type::Set(_) | Type::Map(_) | Type::Struct(_));
    require(can_merge, "`merge` needs a list, a set, a map or a struct; any other value is replaced, so remove it")
}

/// What is wrong with the field that `shorthand` names.
pub const fn shorthand(ty: &Type) -> Message {
    let advice = "a shorthand is a value that is no object, so it cannot stand for a map; name another field";
    require(!matches!(ty.bare(), Type::Map(_)), advice)
}

/// What is wrong with one variant of an untagged enum, given those before it.
pub const fn untagged(table: &Struct, position: usize) -> Message {
    let (mut earlier, later) = table.variants.split_at(position);
    while let [first, others @ ..] = earlier {
        if hides(first, &later[0]) {
            let fix = "`; put the narrower variant first, or give the other a `validate`";
            return Message::of(&[
                "no value can be `",
                later[0].body.name,
                "`, since each would be `",
                first.body.name,
                fix,
            ]);
        }
        earlier = others;
    }
    Message::new()
}

/// Whether a variant takes every value that a later one does.
const fn hides(earlier: &Variant, later: &Variant) -> bool {
    let Some(Field { ty, validate: None, to, .. }) = earlier.wrapped() else { return false };
    match (later.wrapped(), later.body.fields) {
        (Some(field), _) => (to.is_empty() || !field.to.is_empty()) && takes_all(ty, &field.ty),
        (None, []) => takes_all(ty, &Type::Choice(&[])),
        (None, _) => matches!(ty, Type::Scalar(Scalar::Any) | Type::Map(Type::Scalar(Scalar::Any))),
    }
}

/// Whether it is certain that a type takes every value that another does, as far as a fitted value tells.
const fn takes_all(ty: &Type, other: &Type) -> bool {
    use Scalar::{Any, Bool, Float, Path, RelativePath, Signed, String, Unsigned};
    match (*ty, *other.bare()) {
        (Type::Optional(inner) | Type::Sensitive(inner), _) => takes_all(inner, other),
        (Type::Scalar(Any), _) | (Type::Ref(_), Type::Ref(_)) | (Type::Scalar(Bool), Type::Scalar(Bool)) => true,
        (Type::Scalar(String | Path | RelativePath), other) => match other {
            Type::Scalar(scalar) => !matches!(scalar, Any | Bool | Signed(_) | Unsigned(_) | Float(_)),
            _ => matches!(other, Type::Choice(_) | Type::Foreign(Form::Text, ..)),
        },
        (Type::Scalar(Float(_)), Type::Scalar(Signed(_) | Unsigned(_))) => true,
        (Type::Scalar(Float(bits)), Type::Scalar(Float(other_bits))) => bits >= other_bits,
        (Type::Scalar(scalar), Type::Scalar(other)) => match (scalar.range(), other.range()) {
            (Some((least, most)), Some((other_least, other_most))) => least <= other_least && most >= other_most,
            _ => false,
        },
        (Type::List(inner) | Type::Set(inner), Type::List(other) | Type::Set(other))
        | (Type::Map(inner), Type::Map(other)) => takes_all(inner, other),
        _ => false,
    }
}

/// `advice` unless the rule `holds`.
pub const fn require(holds: bool, advice: &str) -> Message {
    if holds { Message::new() } else { Message::of(&[advice]) }
}
