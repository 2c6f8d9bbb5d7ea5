//! Describes the Rust types of a schema as plain data, for another program to use.

use super::{Blocks, Member, Shape, Signature, Source};
use crate::base::text::Str;
use crate::convert::fit::is_opaque;
use crate::schema::body_rules::Count;
use crate::schema::{DefaultValue, Field, Form, Kind, Role, Scalar, Schema, Sort, Struct, Type};

/// The member that an entity's name is described as.
pub(super) const NAME: &str = "name";

/// A type of entity.
pub struct DescribedType {
    /// Its place in the schema.
    pub sort: Sort,
    /// As it was registered: `database.postgres`.
    pub title: String,
    /// Its help.
    pub doc: String,
    /// An object. It has the entity's name as the member `name`, and nothing for a `Ref` to the settings.
    pub shape: Shape,
    /// The `version` of its struct.
    pub version: u32,
}

/// The types that have a provider or a lookup, and the functions.
pub struct Described {
    /// The one type without a provider that their `Ref`s lead to, if there is one.
    pub settings: Option<DescribedType>,
    /// The resources and the lookups.
    pub types: Vec<DescribedType>,
    /// The program's own functions.
    pub functions: Vec<Signature>,
}

/// Describes a schema. The error has a sentence for each thing that cannot be described.
pub fn describe(schema: &Schema) -> Result<Described, Vec<String>> {
    let mut describer = Describer { schema, settings: None, path: Vec::new(), open: Vec::new(), refusals: Vec::new() };
    let served = schema.sorts().filter(|(_, kind)| kind.provider || kind.lookup);
    let types = served.map(|(sort, kind)| describer.entity(sort, kind, !kind.singleton)).collect();
    let settings = describer.settings.map(|sort| describer.entity(sort, schema.kind(sort), false));
    let functions = schema.functions.iter().map(|(name, function)| {
        describer.path = vec![name.clone()];
        let parameters = function.parameters.iter().map(|ty| describer.parameter(ty)).collect();
        Signature {
            name: name.to_string(),
            doc: function.doc.to_string(),
            parameters,
            is_variadic: function.is_variadic,
        }
    });
    let described = Described { settings, types, functions: functions.collect() };
    if describer.refusals.is_empty() { Ok(described) } else { Err(describer.refusals) }
}

struct Describer<'a> {
    schema: &'a Schema,
    settings: Option<Sort>,
    /// The type and the fields that lead to what is being described.
    path: Vec<Str>,
    /// The structs that are being described.
    open: Vec<usize>,
    refusals: Vec<String>,
}

impl Describer<'_> {
    fn refuse(&mut self, why: &str) -> Shape {
        let path: Vec<&str> = self.path.iter().map(Str::as_str).collect();
        self.refusals.push(format!("`{}` {why}", path.join(".")));
        Shape::Any
    }

    fn entity(&mut self, sort: Sort, kind: &Kind, has_name: bool) -> DescribedType {
        let body = self.schema.body(sort);
        self.path = vec![kind.title().into()];
        if kind.run_time.is_some() {
            self.refuse("is itself a plugin's type");
        }
        let mut members = self.members(body, false);
        if has_name && members.iter().any(|member| member.name == NAME) {
            self.refuse("has a field `name` beside its label, which is served as `name`");
        } else if has_name {
            let doc = body.label().map(|label| label.doc.to_string()).unwrap_or_default();
            members.push(Member {
                name: NAME.to_owned(),
                doc,
                shape: Shape::String,
                source: Source::Required,
                ..Member::default()
            });
        }
        let (title, doc) = (kind.title(), body.doc.to_string());
        DescribedType { sort, title, doc, shape: Shape::object(members), version: kind.version.number }
    }

    fn parameter(&mut self, ty: &Type) -> Member {
        let source = if ty.is_optional() { Source::Optional } else { Source::Required };
        // A value for a struct may leave keys out, which one for an object may not.
        let holds_struct = ty.nested().iter().any(|inner| matches!(inner, Type::Struct(_)));
        Member { shape: if holds_struct { Shape::Any } else { self.shape(ty) }, source, ..Member::default() }
    }

    fn members(&mut self, body: &Struct, has_label: bool) -> Vec<Member> {
        if let Some(rest) = &body.rest {
            self.refuse(&format!("takes any attribute into `{}`, and the protocol needs each one's name", rest.name));
        }
        let mut members = Vec::new();
        for field in body.fields.iter().filter(|field| has_label || field.role != Role::Label) {
            self.path.push(field.name.clone());
            match field.ty.bare() {
                Type::Ref(targets) if field.role == Role::Attribute => self.note_settings(targets),
                _ => members.push(self.member(field)),
            }
            self.path.pop();
        }
        members
    }

    fn note_settings(&mut self, targets: &[usize]) {
        let is_target = |kind: &Kind| targets.iter().any(|target| self.schema.is_of_type(kind, *target));
        let named: Vec<_> =
            self.schema.sorts().filter(|(sort, kind)| matches!(sort, Sort::Entity(_)) && is_target(kind)).collect();
        match named[..] {
            [(sort, kind)] if !kind.provider && !kind.lookup && *self.settings.get_or_insert(sort) == sort => {}
            _ => _ = self.refuse("is a reference, and only one to the provider's one type of settings can be served"),
        }
    }

    fn member(&mut self, field: &Field) -> Member {
        let shape = match (field.role, field.count(), field.ty.body()) {
            (Role::Block, Count::ByName, Some(body)) if !field.ty.inner().is_some_and(Type::is_in_order) => {
                Shape::Map(Box::new(self.object(body, false)))
            }
            _ => self.shape(&field.ty),
        };
        let is_block = field.role == Role::Block && shape.element().unwrap_or(&shape) != &Shape::Any;
        let default = field.default.as_ref().and_then(DefaultValue::get).filter(|_| field.ty.body().is_none());
        let source = match field.role {
            Role::Computed => Source::Computed,
            _ if field.is_required() => Source::Required,
            _ if default.as_ref().is_some_and(|default| !default.is_null() && !is_opaque(default))
                && !field.holds_paths =>
            {
                Source::Either
            }
            _ => Source::Optional,
        };
        // The members of an object say for themselves whether they are secrets.
        let has_members = !shape.element().unwrap_or(&shape).members().is_empty();
        let is_sensitive = field.ty.layers().any(|layer| matches!(layer, Type::Sensitive(_)));
        Member {
            name: field.name.to_string(),
            doc: field.doc.to_string(),
            source,
            blocks: is_block.then(Blocks::default),
            is_nested: has_members && !is_block,
            is_secret: is_sensitive || (field.secret && !has_members),
            is_write_only: false,
            deprecated: field.deprecated.as_ref().map(Str::to_string),
            shape,
        }
    }

    fn shape(&mut self, ty: &Type) -> Shape {
        match ty.bare() {
            Type::Scalar(Scalar::Any) | Type::Foreign { form: Form::Own | Form::Serde, .. } => Shape::Any,
            Type::Scalar(Scalar::Bool) => Shape::Bool,
            Type::Scalar(Scalar::Signed(_) | Scalar::Unsigned(_) | Scalar::Float(_)) => Shape::Number,
            Type::Map(inner) if inner.is_in_order() => {
                self.refuse("keeps the order of its keys, which the protocol does not")
            }
            Type::List(inner) => self.collection(Shape::List, inner),
            Type::Map(inner) => self.collection(Shape::Map, inner),
            // Nothing tells which element of a set a default or a computed value belongs to.
            Type::Set(inner) if inner.body().is_some() => self.any_value(ty),
            Type::Set(inner) => self.collection(Shape::Set, inner),
            Type::Tuple(_) | Type::Untagged(_) => self.any_value(ty),
            Type::Struct(body) => self.object(*body, true),
            Type::Ref(_) => {
                self.refuse("holds references, and only a single one to the provider's settings can be served")
            }
            _ => Shape::String,
        }
    }

    /// The elements of a collection all have one type, and only one level of it can have members with options.
    fn collection(&mut self, make: fn(Box<Shape>) -> Shape, inner: &Type) -> Shape {
        let element = self.shape(inner);
        let is_nested = element.element().is_some() && inner.body().is_some();
        if is_nested || holds_any_value(&element) { self.any_value(inner) } else { make(Box::new(element)) }
    }

    fn object(&mut self, index: usize, has_label: bool) -> Shape {
        let body = &self.schema.structs[index];
        if body.entity || body.is_enum() || self.open.contains(&index) {
            return self.any_value(&Type::Struct(index));
        }
        self.open.push(index);
        let members = self.members(body, has_label);
        self.open.pop();
        Shape::object(members)
    }

    /// A type that has no shape of its own is passed as it is written, and then checked against the Rust type.
    fn any_value(&mut self, ty: &Type) -> Shape {
        let (mut waiting, mut seen) = (ty.nested(), Vec::new());
        while let Some(next) = waiting.pop() {
            let body = match next {
                Type::Struct(index) | Type::Untagged(index) if !seen.contains(index) => {
                    seen.push(*index);
                    &self.schema.structs[*index]
                }
                Type::Ref(_) => return self.refuse("holds a reference, which cannot be served here"),
                _ => continue,
            };
            let fields = || self.schema.bodies(body).flat_map(Struct::all_fields);
            if body.entity || fields().any(|field| field.role == Role::Computed) {
                return self.refuse("holds a whole entity or a computed field, which cannot be served here");
            }
            waiting.extend(fields().flat_map(|field| field.ty.nested()));
        }
        Shape::Any
    }
}

fn holds_any_value(shape: &Shape) -> bool {
    *shape == Shape::Any
        || shape.element().is_some_and(holds_any_value)
        || shape.members().iter().any(|member| holds_any_value(&member.shape))
}
