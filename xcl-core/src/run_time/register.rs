//! Adds types and functions that are plain data to a schema.

use std::sync::Arc;

use super::{Member, Shape, Signature, Source};
use crate::base::words::PROVIDER;
use crate::schema::{Callback, Field, Function, Kind, Role, RunTimeField, RunTimeKind, Scalar, Schema, Struct, Type};

/// The key under which a block of a map has its own label. No member can have this name.
const LABEL: &str = "(label)";

/// More bits than any float has, which makes a number exact.
const EXACT: Scalar = Scalar::Float(512);

/// What a provider does with the entities of a type.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It creates, updates and destroys them.
    Resource,
    /// It only reads them.
    Lookup,
}

/// Registers the settings of a provider as `provider.NAME`, and gives the place of their kind.
pub fn register_settings(schema: &mut Schema, name: &str, doc: &str, shape: &Shape) -> Result<usize, String> {
    let kind =
        Kind { run_time: Some(RunTimeKind::default()), ..schema.new_kind(&format!("{PROVIDER}.{name}"), false)? };
    Ok(add_kind(schema, kind, doc, shape, None))
}

/// Registers a type whose provider has the settings at a place, and gives the place of its kind.
pub fn register_type(
    schema: &mut Schema,
    title: &str,
    doc: &str,
    shape: &Shape,
    purpose: Purpose,
    settings: usize,
) -> Result<usize, String> {
    let kind = Kind {
        provider: purpose == Purpose::Resource,
        lookup: purpose == Purpose::Lookup,
        run_time: Some(RunTimeKind { settings: Some(settings as u32) }),
        ..schema.new_kind(title, false)?
    };
    // It is no `Option`, so that settings which are disabled are an error, and are not taken for the default.
    let picker = Field {
        doc: "The provider's settings. Left out, they are the root's `default` ones, or empty.".into(),
        optional: true,
        ..Field::attribute(PROVIDER.into(), Type::Ref(vec![schema.kinds[settings].body]))
    };
    Ok(add_kind(schema, kind, doc, shape, shape.member(PROVIDER).is_none().then_some(picker)))
}

/// Registers a function that runs in another process.
pub fn register_function(schema: &mut Schema, signature: &Signature, call: Arc<Callback>) -> Result<(), String> {
    schema.check_function_name(&signature.name)?;
    let first = schema.structs.len();
    let parameters = signature.parameters.iter().map(|parameter| field(schema, parameter).ty).collect();
    schema.mark_fields(first);
    let (doc, is_variadic) = (signature.doc.as_str().into(), signature.is_variadic);
    let function = Function { doc, parameters, is_variadic, is_remote: true, call: Some(call) };
    schema.functions.insert(signature.name.as_str().into(), function);
    Ok(())
}

fn add_kind(schema: &mut Schema, kind: Kind, doc: &str, shape: &Shape, picker: Option<Field>) -> usize {
    let first = schema.structs.len();
    let fields = shape.members().iter().map(|member| field(schema, member)).chain(picker).collect();
    let body = Struct { name: kind.title().into(), doc: doc.into(), entity: true, fields, ..Struct::default() };
    let body = add_struct(schema, body);
    schema.mark_fields(first);
    schema.kinds.push(Kind { body, ..kind });
    schema.kinds.len() - 1
}

fn add_struct(schema: &mut Schema, mut body: Struct) -> usize {
    body.lay_out();
    schema.structs.push(body);
    schema.structs.len() - 1
}

fn field(schema: &mut Schema, member: &Member) -> Field {
    let blocks = member.blocks.unwrap_or_default();
    let role = match (member.blocks, member.source) {
        (Some(_), _) => Role::Block,
        (None, Source::Computed) => Role::Computed,
        (None, _) => Role::Attribute,
    };
    let run_time = RunTimeField {
        is_filled: member.source == Source::Either,
        is_write_only: member.is_write_only,
        least_blocks: blocks.least,
        most_blocks: blocks.most,
    };
    let ty = if role == Role::Block { type_of_blocks(schema, member) } else { type_of_attribute(schema, member) };
    Field {
        doc: member.doc.as_str().into(),
        role,
        optional: blocks.is_never_null,
        deprecated: member.deprecated.as_deref().map(Into::into),
        run_time: Some(run_time),
        ..Field::attribute(member.name.as_str().into(), ty)
    }
}

fn type_of_attribute(schema: &mut Schema, member: &Member) -> Type {
    let plain = type_of(schema, &member.shape, member);
    let ty = if member.is_secret || member.is_write_only { Type::Sensitive(Box::new(plain)) } else { plain };
    if member.source == Source::Required { ty } else { Type::Optional(Box::new(ty)) }
}

/// A set of blocks is written as a list of them. Its provider makes it a set.
fn type_of_blocks(schema: &mut Schema, member: &Member) -> Type {
    let members = member.shape.element().unwrap_or(&member.shape).members();
    let mut fields: Vec<Field> = members.iter().map(|member| field(schema, member)).collect();
    if let Shape::Map(_) = member.shape {
        fields.push(Field {
            role: Role::Label,
            run_time: Some(RunTimeField::default()),
            ..Field::attribute(LABEL.into(), Type::Scalar(Scalar::String))
        });
    }
    let body = Struct { name: member.name.as_str().into(), fields, ..Struct::default() };
    let block = Box::new(Type::Struct(add_struct(schema, body)));
    match member.shape {
        Shape::List(_) | Shape::Set(_) => Type::List(block),
        Shape::Map(_) => Type::Map(block),
        _ if member.source == Source::Required || member.blocks.is_some_and(|blocks| blocks.is_never_null) => *block,
        _ => Type::Optional(block),
    }
}

/// `owner` is the member that holds the shape.
fn type_of(schema: &mut Schema, shape: &Shape, owner: &Member) -> Type {
    let mut element = |inner: &Shape| Type::Optional(Box::new(type_of(schema, inner, owner)));
    match shape {
        Shape::Any => Type::Scalar(Scalar::Any),
        Shape::String => Type::Scalar(Scalar::String),
        Shape::Number => Type::Scalar(EXACT),
        Shape::Bool => Type::Scalar(Scalar::Bool),
        // An object with a computed member is not known, and one such element makes a whole set unknown.
        Shape::Set(inner) if inner.members().is_empty() => Type::Set(Box::new(element(inner))),
        Shape::List(inner) | Shape::Set(inner) => Type::List(Box::new(element(inner))),
        Shape::Map(inner) => Type::Map(Box::new(element(inner))),
        Shape::Tuple(shapes) => Type::Tuple(shapes.iter().map(element).collect()),
        Shape::Object(members) => {
            let fields = members.iter().map(|member| field(schema, member)).collect();
            Type::Struct(add_struct(schema, Struct { name: owner.name.as_str().into(), fields, ..Struct::default() }))
        }
    }
}
