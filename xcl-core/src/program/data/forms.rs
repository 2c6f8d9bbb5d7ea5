//! Which form a node is, where an untagged enum or a struct with a shorthand is wanted.

use super::Lowerer;
use super::values::{STRING, Secrecy, Wanted};
use crate::schema::{Type, ValueKind};
use crate::syntax::data::{Entry, Node, NodeKind, scalars};

impl<'a> Lowerer<'a> {
    /// What is wanted of a node once its form is known.
    pub(super) fn form(&self, node: &Node, wanted: Wanted<'a>) -> Wanted<'a> {
        match wanted.ty.filter(|_| !node.is_null()).map(|ty| (ty, ty.bare())) {
            Some((ty, Type::Untagged(index))) => {
                let variant = self.untagged_variant(node, ty);
                let secrecy = match (self.schema.structs[*index].holds_secret(), variant) {
                    (true, None) => Secrecy::Secret,
                    (true, _) if wanted.secrecy == Secrecy::Plain && node.table().is_none() => Secrecy::Unsure,
                    _ => wanted.secrecy,
                };
                self.form(node, wanted.with_secrecy(secrecy).part(variant))
            }
            Some((_, Type::Struct(index))) if node.table().is_none() => {
                let field = self.schema.structs[*index].shorthand_field();
                field.map_or(wanted, |field| self.form(node, wanted.holding(Wanted::of_field(field))))
            }
            _ => wanted,
        }
    }

    /// The type of the variant that a node is. `None` if only fitting its value will tell.
    fn untagged_variant(&self, node: &Node, ty: &'a Type) -> Option<&'a Type> {
        let kind = self.kind_of(node, ty)?;
        let mut variants = self.schema.types_taking(ty, kind);
        if let (2.., Some(entries)) = (variants.len(), node.table()) {
            variants.retain(|variant| self.has_keys(variant, entries));
        }
        let takes_entity = |variant: &&Type| self.schema.kinds_taken_by(variant).is_some();
        match (&variants[..], kind) {
            ([only], _) => Some(only),
            ([], ValueKind::String) => self.schema.types_taking(ty, ValueKind::Object).into_iter().find(takes_entity),
            (_, ValueKind::String) if !variants.iter().any(|variant| variant.is_sensitive()) => Some(&STRING),
            _ => None,
        }
    }

    /// A YAML scalar without quotes is text, unless it reads as a kind that the type takes.
    fn kind_of(&self, node: &Node, ty: &Type) -> Option<ValueKind> {
        match &node.kind {
            NodeKind::Scalar(value) => ValueKind::of(value),
            NodeKind::Unquoted(text) => {
                let kind = scalars::yaml_any(text, self.options.number_digits).ok().as_ref().and_then(ValueKind::of);
                kind.filter(|kind| self.schema.takes_kind(ty, *kind)).or(Some(ValueKind::String))
            }
            NodeKind::List(_) => Some(ValueKind::List),
            NodeKind::Table(_) | NodeKind::Tagged(_) => Some(ValueKind::Object),
        }
    }

    /// Whether a type has a place for each key of a table.
    fn has_keys(&self, ty: &Type, entries: &[Entry]) -> bool {
        let Type::Struct(index) = ty.bare() else { return true };
        let body = &self.schema.structs[*index];
        let has_key = |entry: &Entry| self.schema.fields_named(body, &entry.key).next().is_some();
        body.is_enum() || body.rest.is_some() || entries.iter().all(has_key)
    }
}
