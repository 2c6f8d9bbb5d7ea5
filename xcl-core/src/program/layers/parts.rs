//! Follows a path into a block, through its schema and through what is written for it at once.

use super::draft::{DraftBlock, DraftBody, DraftValue, Group};
use super::index::Index;
use crate::base::path::Segment;
use crate::base::text::Str;
use crate::base::words::DISABLED;
use crate::base::{sorting, suggest};
use crate::program::inputs::in_capitals;
use crate::schema::body_rules::Count;
use crate::schema::{Field, Form, Level, Reading, Role, Scalar, Schema, Sort, Struct, Type, ValueKind};

static BOOL: Type = Type::Scalar(Scalar::Bool);
static ANY: Type = Type::Scalar(Scalar::Any);

/// A block, or anything in it that a path can name.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    schema: &'a Schema,
    /// `None` for a block that is no field's whole value, and so cannot be given one.
    pub ty: Option<&'a Type>,
    shape: Shape<'a>,
}

/// How the parts of a part are written.
#[derive(Clone, Copy)]
enum Shape<'a> {
    /// As the items of a block, which may be left out.
    Block { fields: &'a Struct, written: Option<&'a DraftBody>, level: Level },
    /// As the blocks of a field that holds any number.
    Blocks(&'a Field, Option<&'a Group>),
    /// In an expression.
    Value(Written<'a>),
}

/// What the text has for a value.
#[derive(Clone, Copy)]
enum Written<'a> {
    /// It is left out, or null.
    Nothing,
    Value(&'a DraftValue),
    /// It lies inside the result of an expression.
    Computed,
}

impl<'a> Written<'a> {
    fn of(value: Option<&'a DraftValue>) -> Written<'a> {
        value.filter(|value| !value.is_null()).map_or(Written::Nothing, Written::Value)
    }

    /// What is written in it under a key, or under any name of a field.
    fn entry(self, key: &str, field: Option<&Field>) -> Written<'a> {
        match self {
            Written::Nothing => Written::Nothing,
            Written::Value(DraftValue::Object(object)) => match object.position(key, field) {
                None if object.has_computed_key => Written::Computed,
                position => Written::of(position.map(|position| &object.entries[position].1)),
            },
            _ => Written::Computed,
        }
    }

    /// `None` if it has no such element.
    fn element(self, index: usize) -> Option<Written<'a>> {
        match self {
            Written::Nothing => None,
            Written::Value(DraftValue::List(_, items)) => items.get(index).map(|item| Written::of(Some(item))),
            _ => Some(Written::Computed),
        }
    }
}

impl<'a> Part<'a> {
    /// A top-level block.
    pub fn block(schema: &'a Schema, sort: Sort, written: &'a DraftBody) -> Part<'a> {
        Part {
            schema,
            ty: None,
            shape: Shape::Block { fields: schema.body(sort), written: Some(written), level: Level::Top(sort) },
        }
    }

    /// All the words that lead to a part of it, as far as the schema and the text tell.
    pub fn words(&self) -> Vec<Str> {
        let keys = self.keys().into_iter().flat_map(Index::names).filter(|key| self.is_own_key(key));
        let indexes = (0..self.length()).map(|index| index.to_string().into());
        self.field_names().into_iter().chain(keys.cloned()).chain(indexes).collect()
    }

    /// Those of its [`words`](Self::words) that the environment spells like this.
    pub fn spelt(&self, capitals: &str) -> Vec<Str> {
        let mut words = self.field_names();
        words.retain(|name| in_capitals(name) == capitals);
        let keys = self.keys().map_or(&[][..], |keys| keys.spelt(capitals));
        words.extend(keys.iter().filter(|key| self.is_own_key(key)).cloned());
        words.extend(capitals.parse().is_ok_and(|index: usize| index < self.length()).then(|| capitals.into()));
        words
    }

    /// The spelling of one of its [`words`](Self::words) that is near to this one.
    pub fn nearest_spelling(&self, capitals: &str) -> Option<Str> {
        let fields: Vec<Str> = self.field_names().iter().map(|name| in_capitals(name)).collect();
        let key = self.keys().and_then(|keys| keys.nearest_spelling(capitals));
        suggest::nearest(capitals, fields.iter().map(Str::as_str).chain(key)).map(Str::from)
    }

    /// The part that a field's name, a key or an index leads to.
    pub fn step(&self, word: &str) -> Option<(Segment, Part<'a>)> {
        if let Some(variant) = self.as_variant_with(word) {
            return variant.step(word);
        }
        if let Some(fields) = self.fields() {
            return self.field(fields, word);
        }
        let written = match self.shape {
            Shape::Blocks(field, group) => return self.one_block(field, group, word),
            Shape::Block { .. } => return None,
            Shape::Value(written) => written,
        };
        let key = |ty| Some((Segment::Key(word.into()), self.value(ty, written.entry(word, None))));
        let element = |ty: &'a Type| {
            let index = word.parse().ok()?;
            Some((Segment::Index(index), self.value(ty.part(index).unwrap_or(&ANY), written.element(index)?)))
        };
        match (self.ty?.bare(), written) {
            (Type::Map(values), _) => key(values),
            (ty @ (Type::List(_) | Type::Tuple(_)), _) => element(ty),
            (ty, _) if !is_untyped(ty) => None,
            (_, Written::Value(DraftValue::List(..))) => element(&ANY),
            (_, Written::Value(value)) if value.literal().is_some() => None,
            _ => key(&ANY),
        }
    }

    /// If it is an untagged enum, the same part as the variant that a word leads into.
    fn as_variant_with(&self, word: &str) -> Option<Part<'a>> {
        let (Shape::Value(written), Some(ty)) = (self.shape, self.ty) else { return None };
        let value = if let Written::Value(value) = written { Some(value) } else { None };
        let variant = type_with_part(self.schema, ty, value, word);
        (!std::ptr::eq(variant, ty)).then(|| self.value(variant, written))
    }

    /// The struct whose fields are its parts. An enum has one only where the text names the variant.
    fn fields(&self) -> Option<&'a Struct> {
        let (body, written) = match (self.shape, self.ty.map(Type::bare)) {
            (Shape::Block { fields, .. }, _) => return Some(fields).filter(|fields| !fields.is_enum()),
            (Shape::Value(written), Some(Type::Struct(body))) => (&self.schema.structs[*body], written),
            _ => return None,
        };
        if !body.is_enum() {
            return Some(body).filter(|body| !body.entity);
        }
        let tag = match (written.entry(&body.tag, None), written) {
            // The name may stand alone, for an object that has only the tag.
            (Written::Value(tag), _) | (_, Written::Value(tag)) => tag,
            _ => return None,
        };
        self.schema.variant(body, tag.literal()?.as_str()?)
    }

    /// The words that its struct gives it.
    fn field_names(&self) -> Vec<Str> {
        if let (Shape::Value(written), Some(ty @ Type::Untagged(_))) = (self.shape, self.ty.map(Type::bare)) {
            let objects = self.schema.types_taking(ty, ValueKind::Object).into_iter();
            let mut names: Vec<Str> = objects.flat_map(|ty| self.value(ty, written).field_names()).collect();
            sorting::sort(&mut names);
            names.dedup();
            return names;
        }
        let Some(fields) = self.fields() else { return Vec::new() };
        let settable = fields.settable().filter(|field| field.reading != Reading::Syntax);
        let disabled = self.takes_disabled().then(|| Str::from_static_str(DISABLED));
        settable.flat_map(Field::names).cloned().chain(disabled).collect()
    }

    /// The names, labels or keys that are written in it.
    fn keys(&self) -> Option<&'a Index> {
        match self.shape {
            Shape::Block { written, .. } => Some(&written?.names),
            Shape::Blocks(_, group) => Some(&group?.labels),
            Shape::Value(Written::Value(DraftValue::Object(object))) => Some(&object.keys),
            Shape::Value(_) => None,
        }
    }

    /// Whether one of its [`keys`](Self::keys) is a word of its own. In a struct, only a key of the `rest` map is.
    fn is_own_key(&self, key: &str) -> bool {
        let is_word = key == DISABLED && self.takes_disabled();
        self.fields().is_none_or(|fields| fields.rest.is_some() && !fields.has_key(key) && !is_word)
    }

    /// How many elements or blocks are written in it, if it is a list.
    fn length(&self) -> usize {
        match self.shape {
            Shape::Blocks(field, Some(group)) if field.count() == Count::List => group.blocks.len(),
            Shape::Value(Written::Value(DraftValue::List(_, items))) => items.len(),
            _ => 0,
        }
    }

    fn takes_disabled(&self) -> bool {
        matches!(self.shape, Shape::Block { fields, level, .. } if self.schema.takes_word(fields, level, DISABLED))
    }

    fn value(&self, ty: &'a Type, written: Written<'a>) -> Part<'a> {
        Part { schema: self.schema, ty: Some(ty), shape: Shape::Value(written) }
    }

    /// The items that its block has under a name.
    fn group(&self, name: &str) -> Option<&'a Group> {
        if let Shape::Block { written, .. } = self.shape { written?.group(name) } else { None }
    }

    /// The attribute of its block, or the entry of its object, that has a name.
    fn entry(&self, name: &str, field: Option<&Field>) -> Written<'a> {
        match self.shape {
            Shape::Value(Written::Value(short)) if short.kind().is_some_and(|kind| kind != ValueKind::Object) => {
                match self.fields().map(|fields| fields.shorthand.as_str()) {
                    None | Some("") => Written::Computed,
                    Some(shorthand) => Written::of((shorthand == name).then_some(short)),
                }
            }
            Shape::Value(written) => written.entry(name, field),
            _ => Written::of(self.group(name).and_then(|group| group.attributes.first()).map(|own| &own.value)),
        }
    }

    fn field(&self, fields: &'a Struct, word: &str) -> Option<(Segment, Part<'a>)> {
        let Some((_, field)) = fields.field(word) else {
            let ty = match &fields.rest {
                _ if word == DISABLED && self.takes_disabled() => &BOOL,
                Some(rest) if !fields.has_key(word) => rest.ty.inner()?,
                _ => return None,
            };
            return Some((Segment::Field(word.into()), self.value(ty, self.entry(word, None))));
        };
        if !matches!(field.role, Role::Attribute | Role::Block) || field.reading == Reading::Syntax {
            return None;
        }
        let shape = match (self.shape, self.entry(&field.name, Some(field))) {
            (Shape::Block { .. }, Written::Nothing) if field.role == Role::Block => match self.group(&field.name) {
                group if field.is_repeated() => Shape::Blocks(field, group),
                group => self.block_shape(field, group.and_then(|group| group.blocks.first()))?,
            },
            (_, written) => Shape::Value(written),
        };
        Some((Segment::Field(field.name.clone()), Part { schema: self.schema, ty: Some(&field.ty), shape }))
    }

    fn block_shape(&self, field: &Field, block: Option<&'a DraftBlock>) -> Option<Shape<'a>> {
        let variant = block.and_then(|block| block.fields(self.schema, Some(field)));
        let fields = variant.unwrap_or(&self.schema.structs[field.ty.body()?]);
        // A block that is left out cannot be switched off.
        let level = if block.is_some() { Level::Nested } else { Level::Plain };
        Some(Shape::Block { fields, written: block.map(|block| &block.body), level })
    }

    /// The block of a field that has this name, or in a list this position.
    fn one_block(&self, field: &Field, group: Option<&'a Group>, word: &str) -> Option<(Segment, Part<'a>)> {
        let named = group.and_then(|group| group.labels.get(word));
        let block = |position: usize| group?.blocks.get(position);
        let (segment, found) = match field.count() {
            Count::List => {
                let index = named.or_else(|| word.parse().ok())?;
                (Segment::Index(index), Some(block(index)?))
            }
            _ => (Segment::Key(word.into()), named.and_then(block)),
        };
        Some((segment, Part { schema: self.schema, ty: None, shape: self.block_shape(field, found)? }))
    }
}

/// For an untagged enum, the type of the variant whose part a word names, given what is written. Else `ty` itself.
pub(super) fn type_with_part<'a>(
    schema: &'a Schema,
    ty: &'a Type,
    written: Option<&DraftValue>,
    word: &str,
) -> &'a Type {
    let kind = written.and_then(DraftValue::kind).unwrap_or(ValueKind::Object);
    let has_key = |variant: &Type, key: &str| match variant.bare() {
        Type::Struct(body) => {
            let body = &schema.structs[*body];
            body.rest.is_some() || body.is_tag(key) || schema.fields_named(body, key).next().is_some()
        }
        other => matches!(other, Type::Map(_) | Type::List(_) | Type::Tuple(_)) || is_untyped(other),
    };
    let has_written_keys = |variant: &Type| match written {
        Some(DraftValue::Object(object)) => object.keys.names().all(|key| has_key(variant, key)),
        _ => true,
    };
    let variants = if matches!(ty.bare(), Type::Untagged(_)) { schema.types_taking(ty, kind) } else { Vec::new() };
    variants.into_iter().find(|variant| has_key(variant, word) && has_written_keys(variant)).unwrap_or(ty)
}

/// Whether the schema says nothing about the parts of a type's values, so that only the text tells what they are.
fn is_untyped(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Any) | Type::Foreign { form: Form::Serde | Form::Own, .. })
}
