//! Enums with data.
//!
//! An enum is a [`Struct`] without fields that lists its variants, and each variant is a struct of its own. A
//! variant's value is the object of its fields with one more key, the tag, that holds its name. An entity has no tag:
//! each variant is a [`Kind`] whose subtype is its name.

use serde::{Deserialize, Serialize};

use super::{Field, Kind, Schema, Struct, Type};
use crate::base::suggest;
use crate::base::text::Str;
use crate::syntax::ast::{Block, Label};
use crate::value::Value;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Variant {
    pub name: Str,
    pub aliases: Vec<Str>,
    #[serde(rename = "struct")]
    pub body: usize,
}

impl Variant {
    pub fn names(&self) -> impl Iterator<Item = &Str> {
        std::iter::once(&self.name).chain(&self.aliases)
    }
}

/// What the struct of a variant knows of its enum.
#[derive(Clone)]
pub(crate) struct VariantOf {
    /// The enum's struct.
    pub owner: usize,
    /// The variant's name.
    pub name: Str,
}

impl Struct {
    /// Whether a key is the one that names the variant. A struct that is no enum and no variant has none.
    pub fn is_tag(&self, key: &str) -> bool {
        !key.is_empty() && self.tag == key
    }

    pub fn is_enum(&self) -> bool {
        !self.variants.is_empty()
    }

    pub fn variant_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.variants.iter().map(|variant| variant.name.as_str())
    }

    /// The note that lists an enum's variants.
    pub fn variants_note(&self) -> String {
        format!("the variants are: {}", suggest::listing(self.variant_names()))
    }
}

impl Schema {
    /// The struct of the variant with this name or alias.
    pub(crate) fn variant(&self, body: &Struct, name: &str) -> Option<&Struct> {
        let found = body.variants.iter().find(|variant| variant.names().any(|known| known == name))?;
        Some(&self.structs[found.body])
    }

    /// The structs that a value may have: those of an enum's variants, or else the struct itself.
    pub(crate) fn bodies<'s>(&'s self, body: &'s Struct) -> impl Iterator<Item = &'s Struct> {
        let variants = body.variants.iter().map(|variant| &self.structs[variant.body]);
        variants.chain((!body.is_enum()).then_some(body))
    }

    /// The struct that a value has: that of its variant, or else `body` itself.
    pub(crate) fn body_of<'s>(&'s self, body: &'s Struct, value: &Value) -> &'s Struct {
        if !body.is_enum() {
            return body;
        }
        let name = if body.entity { value.field("meta").field("subtype") } else { value.field(&body.tag) };
        name.as_str().and_then(|name| self.variant(body, name)).unwrap_or(body)
    }

    /// The struct of a nested block of a field. `None` if it is of an enum, and its first label names no variant.
    pub(crate) fn block_struct(&self, field: &Field, block: &Block) -> Option<&Struct> {
        let body = &self.structs[field.ty.body()?];
        if body.is_enum() { self.variant(body, block.label(0)?) } else { Some(body) }
    }

    /// The labels of a nested block, without the one that names its variant.
    pub(crate) fn block_names<'b>(&self, field: &Field, block: &'b Block) -> &'b [Label] {
        let is_enum = field.ty.body().is_some_and(|body| self.structs[body].is_enum());
        block.labels.get(usize::from(is_enum)..).unwrap_or_default()
    }

    /// The name of a nested block, if it has one.
    pub(crate) fn block_name<'b>(&self, field: &Field, block: &'b Block) -> Option<&'b Str> {
        self.block_names(field, block).first().map(|label| &label.text)
    }

    /// The fields that a name may mean: a struct's one, or that of each variant of an enum that has it.
    pub(crate) fn fields_named<'s>(&'s self, body: &'s Struct, name: &str) -> impl Iterator<Item = &'s Field> {
        self.bodies(body).filter_map(move |body| body.field(name)).map(|(_, field)| field)
    }

    /// The name of another variant of the same enum that has this field.
    pub(crate) fn variant_with(&self, body: &Struct, field: &str) -> Option<&Str> {
        let variants = &self.structs[body.variant_of.as_ref()?.owner].variants;
        let has_field = |variant: &&Variant| self.structs[variant.body].settable().any(|known| known.has_name(field));
        variants.iter().find(has_field).map(|variant| &variant.name)
    }

    /// Whether the entities of a kind are of the Rust type that this struct describes.
    pub(crate) fn is_of_type(&self, kind: &Kind, body: usize) -> bool {
        kind.body == body || self.structs[kind.body].variant_of.as_ref().is_some_and(|of| of.owner == body)
    }

    /// Whether a field of references, or of whole entities, takes the entities of a kind.
    pub(crate) fn takes_entity(&self, ty: &Type, kind: &Kind) -> bool {
        match ty.layers().last() {
            Some(Type::Ref(targets)) if targets.is_empty() => ty.keyword().is_none_or(|keyword| *keyword == kind.name),
            Some(Type::Ref(targets)) => targets.iter().any(|target| self.is_of_type(kind, *target)),
            Some(Type::Struct(body)) => self.is_of_type(kind, *body),
            _ => false,
        }
    }

    /// The places of the kinds whose entities a type takes, as references or whole. `None` if it takes none.
    #[cfg(feature = "data")]
    pub(crate) fn kinds_taken_by(&self, ty: &Type) -> Option<Vec<u32>> {
        let taken = (0..).zip(&self.kinds).filter(|(_, kind)| self.takes_entity(ty, kind));
        match ty.bare() {
            Type::Struct(body) if !self.structs[*body].entity => None,
            Type::Struct(_) | Type::Ref(_) => Some(taken.map(|(place, _)| place).collect()),
            _ => None,
        }
    }

    /// Tells the structs of an enum's variants what they belong to.
    pub(crate) fn link_variants(&mut self, owner: usize) {
        for Variant { name, body, .. } in self.structs[owner].variants.clone() {
            self.structs[body].variant_of = Some(VariantOf { owner, name });
        }
    }
}
