//! Which names under the prefix are passed over: those that Kubernetes sets, and those that are empty.

use std::ffi::OsStr;

use crate::schema::{Scalar, Schema, Type, ValueKind};

/// Whether a name counts as not set. `ty` is the type of the field that it fits, if it fits one.
pub(super) fn is_passed_over(schema: &Schema, name: &str, text: &OsStr, ty: Option<&Type>) -> bool {
    let is_url = |scheme: &&str| text.as_encoded_bytes().starts_with(scheme.as_bytes());
    let is_link = name.ends_with("_PORT") && ["tcp://", "udp://", "sctp://"].iter().any(is_url);
    match ty {
        None => text.is_empty() || is_link || is_service_link(name),
        Some(ty) if text.is_empty() => !takes_empty_text(schema, ty),
        Some(ty) => is_link && schema.takes_kind(ty, ValueKind::Number) && !takes_empty_text(schema, ty),
    }
}

/// Whether a name is one of those that Kubernetes gives a container for each service: `DB_SERVICE_HOST`,
/// `DB_SERVICE_PORT_HTTP`, `DB_PORT_80_TCP_ADDR`.
fn is_service_link(name: &str) -> bool {
    let words: Vec<&str> = name.split('_').collect();
    let is_link = |words: &[&str]| match words {
        ["SERVICE", "HOST"] | ["SERVICE", "PORT", ..] => true,
        ["PORT", number, "TCP" | "UDP" | "SCTP", ..] => number.parse::<u16>().is_ok(),
        _ => false,
    };
    (0..words.len()).any(|start| is_link(&words[start..]))
}

/// Whether a type takes any text or a list, so that the empty text is a value of it.
fn takes_empty_text(schema: &Schema, ty: &Type) -> bool {
    match ty.bare() {
        Type::Scalar(scalar) => matches!(scalar, Scalar::String | Scalar::Any),
        Type::List(_) | Type::Set(_) => true,
        Type::Untagged(index) => {
            schema.structs[*index].fields.iter().any(|variant| takes_empty_text(schema, &variant.ty))
        }
        _ => false,
    }
}
