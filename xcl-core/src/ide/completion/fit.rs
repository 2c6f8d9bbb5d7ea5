//! How well what a reference reads fits the field that it is written for.

use super::Rank;
use crate::base::source::Sources;
use crate::base::text::quote;
use crate::ide::analysis::{Declared, FileView};
use crate::ide::target::{Shape, Target};
use crate::schema::{Form, Scalar, Schema, Sort, Type, ValueKind};
use crate::value::Value;

/// `value` is that of the target, if it is at hand.
pub(super) fn rank(file: FileView<'_>, wanted: &Type, target: &Target<'_>, value: Option<&Value>) -> Rank {
    let schema = file.schema;
    if let Some(is_fit) = entity_fits(file, wanted, target) {
        return if is_fit { Rank::Wanted } else { Rank::Unlikely };
    }
    let Some(wanted) = of_type(wanted) else { return Rank::Possible };
    let found = match (&target.shape, target.declared()) {
        (Shape::Typed(ty), _) => of_type(ty).or_else(|| ValueKind::of(value?)),
        (Shape::Untyped, Some(declared)) => of_declaration(file, schema, declared),
        (Shape::Untyped, None) => value.and_then(ValueKind::of),
        _ => None,
    };
    match (wanted, found) {
        _ if found == Some(wanted) => Rank::Wanted,
        // A part of it may fit, and anything simple converts to text.
        (_, None | Some(ValueKind::Object)) | (ValueKind::String, Some(ValueKind::Number | ValueKind::Bool)) => {
            Rank::Possible
        }
        _ => Rank::Unlikely,
    }
}

/// Where entities are wanted, whether the target is one of them or starts the address of one.
fn entity_fits(file: FileView<'_>, wanted: &Type, target: &Target<'_>) -> Option<bool> {
    let schema = file.schema;
    let bodies = match wanted.layers().last()? {
        Type::Ref(bodies) => bodies.as_slice(),
        Type::Struct(body) if schema.structs[*body].entity => std::slice::from_ref(body),
        _ => return None,
    };
    let fits = |sort: Sort| matches!(sort, Sort::Entity(_)) && schema.takes_entity(wanted, schema.kind(sort));
    let sort = match (&target.shape, target.declared()) {
        (Shape::Subtypes(_, keyword), _) => {
            return Some(schema.sorts().any(|(sort, kind)| kind.name == *keyword && fits(sort)));
        }
        (Shape::Typed(ty), _) => return Some(ty.layers().last().is_some_and(|ty| matches!(ty, Type::Ref(_)))),
        (Shape::Struct(own), None) => {
            return Some(bodies.iter().any(|body| std::ptr::eq(&schema.structs[*body], *own)));
        }
        (Shape::Names(_, sort), _) => *sort,
        (_, declared) => file.analysis.site(declared?)?.declaration.sort,
    };
    // A variable, a local or an output may hold anything.
    matches!(sort, Sort::Entity(_)).then(|| fits(sort))
}

fn of_type(ty: &Type) -> Option<ValueKind> {
    match ty.bare() {
        Type::Scalar(Scalar::Any) | Type::Untagged(_) | Type::Foreign { form: Form::Own | Form::Serde, .. } => None,
        Type::Scalar(Scalar::Bool) => Some(ValueKind::Bool),
        Type::Scalar(Scalar::Signed(_) | Scalar::Unsigned(_) | Scalar::Float(_)) => Some(ValueKind::Number),
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => Some(ValueKind::List),
        Type::Map(_) | Type::Struct(_) | Type::Ref(_) => Some(ValueKind::Object),
        _ => Some(ValueKind::String),
    }
}

/// A variable's `type`, or else that of the value of a variable, a local or an output.
fn of_declaration(file: FileView<'_>, schema: &Schema, declared: Declared) -> Option<ValueKind> {
    let site = file.analysis.site(declared)?;
    match site.body.attribute("type").and_then(|ty| site.sources.slice(ty.span).split('(').next()) {
        Some("string") => return Some(ValueKind::String),
        Some("number") => return Some(ValueKind::Number),
        Some("bool") => return Some(ValueKind::Bool),
        Some("list" | "set" | "tuple") => return Some(ValueKind::List),
        Some("map" | "object") => return Some(ValueKind::Object),
        _ => {}
    }
    let standpoint = file.analysis.inspector().standpoints(declared.module, 1).pop()?;
    let reference = format!("{}[{}]", schema.kind(site.declaration.sort).name, quote(&site.declaration.name));
    ValueKind::of(&file.value(&standpoint, &reference)?)
}
