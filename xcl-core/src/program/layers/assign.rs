//! Writes one value at a path in a block, as if the text had it there.

use super::draft::{DraftAttribute, DraftBlock, DraftBody, DraftObject, DraftValue, Group, Head};
use super::joining::add_to;
use super::merge::{Layer, merge};
use super::parts::type_with_part;
use crate::base::path::Segment;
use crate::base::source::Span;
use crate::base::text::Str;
use crate::schema::{DefaultValue, Field, Role, Schema, Struct, Type};
use crate::syntax::ast::{Block, Body, Expr, ExprKind, IdCounter, Label};
use crate::value::{Value, collection};

/// The path leads into the result of an expression, which has no parts until it is evaluated.
pub(super) struct Computed;

pub(super) struct Assignment<'a> {
    pub schema: &'a Schema,
    /// `None` if it is lost to a mistake that is reported.
    pub value: Option<&'a Value>,
    /// The place of all that is written for the value.
    pub span: Span,
    /// The place of what is copied from a field's default.
    pub default_span: Span,
    /// For the items that are written at `span`.
    pub ids: &'a IdCounter,
}

impl Assignment<'_> {
    /// The path is one that [`Part`](super::parts::Part) has followed in this body.
    pub fn in_body(&self, fields: &Struct, body: &mut DraftBody, path: &[Segment]) -> Result<(), Computed> {
        let [Segment::Field(name), rest @ ..] = path else { return Err(Computed) };
        if rest.is_empty() {
            let mut layer = DraftBody::default();
            layer.group_mut(name).attributes.push(self.attribute(name, self.given()));
            merge(self.schema, fields, body, layer, Layer::Hcl);
            return Ok(());
        }
        let field = fields.field(name).map(|(_, field)| field);
        let group = body.group_mut(name);
        group.attributes.retain(|attribute| !attribute.value.is_null());
        if group.attributes.is_empty() {
            match field {
                Some(field) if field.role == Role::Block => return self.in_blocks(field, group, rest),
                _ => group.attributes.push(self.attribute(name, self.left_out(field))),
            }
        }
        self.in_value(fields.type_of(name), &mut group.attributes[0].value, rest)
    }

    fn in_blocks(&self, field: &Field, group: &mut Group, path: &[Segment]) -> Result<(), Computed> {
        let (found, label, rest) = match path {
            [Segment::Index(index), rest @ ..] => (Some(*index), None, rest),
            [Segment::Key(key), rest @ ..] => (group.labels.get(key), Some(key), rest),
            _ => (group.labels.get(""), None, path),
        };
        let position = found.unwrap_or_else(|| group.push_block(self.block(field, label)));
        let block = group.blocks.get_mut(position).ok_or(Computed)?;
        self.in_body(block.fields(self.schema, Some(field)).ok_or(Computed)?, &mut block.body, rest)
    }

    fn in_value(&self, ty: Option<&Type>, value: &mut DraftValue, path: &[Segment]) -> Result<(), Computed> {
        let Some((first, rest)) = path.split_first() else {
            *value = self.given();
            return Ok(());
        };
        if value.is_null() {
            *value = self.left_out(None);
        }
        let ty = ty.map(|ty| type_with_part(self.schema, ty, Some(value), &first.word()));
        if let Some(Type::Struct(body)) = ty.map(Type::bare) {
            value.expand(self.schema, &self.schema.structs[*body]);
        }
        match (value, first) {
            (DraftValue::List(_, items), Segment::Index(index)) => {
                self.in_value(ty.and_then(|ty| ty.part(*index)), items.get_mut(*index).ok_or(Computed)?, rest)
            }
            (DraftValue::Object(object), Segment::Field(name) | Segment::Key(name)) => {
                let field = self.field_in(ty, name);
                let found = object.position(name, field);
                if let (Some(position), Some(field @ Field { merge: true, .. }), []) = (found, field, rest) {
                    add_to(self.schema, &field.ty, &mut object.entries[position].1, self.given());
                    return Ok(());
                }
                let position = found.unwrap_or_else(|| object.push(name, self.span, self.left_out(field)));
                let inner = field.map(|field| &field.ty).or_else(|| ty?.bare().inner());
                self.in_value(inner, &mut object.entries[position].1, rest)
            }
            _ => Err(Computed),
        }
    }

    fn given(&self) -> DraftValue {
        let lost = Expr { span: self.span, kind: ExprKind::Broken(Box::new([])) };
        self.value.map_or(lost, |value| expression(value, self.span)).into()
    }

    fn field_in(&self, ty: Option<&Type>, name: &str) -> Option<&Field> {
        let Type::Struct(body) = ty?.bare() else { return None };
        self.schema.fields_named(&self.schema.structs[*body], name).next()
    }

    /// What a field that is left out starts from when a part of it is set: its default, or an empty object.
    fn left_out(&self, field: Option<&Field>) -> DraftValue {
        match field.and_then(|field| field.default.as_ref()).and_then(DefaultValue::get) {
            Some(default) if default.as_object().is_some() => expression(&default, self.default_span).into(),
            _ => DraftValue::Object(DraftObject::new(self.span, Vec::new())),
        }
    }

    fn head(&self, name: &Str) -> Head {
        Head { name: name.clone(), span: self.span, id: self.ids.next_item() }
    }

    fn attribute(&self, name: &Str, value: DraftValue) -> DraftAttribute {
        DraftAttribute { head: self.head(name), span: self.span, value }
    }

    fn block(&self, field: &Field, label: Option<&Str>) -> DraftBlock {
        let labels = label.map(|text| Label { text: text.clone(), span: self.span }).into_iter().collect();
        let block = Block { labels, braces: self.span, body: Body::default() };
        DraftBlock::new(self.schema, Some(field), self.head(&field.name), block)
    }
}

/// A value as an expression whose parts a later layer can set.
fn expression(value: &Value, span: Span) -> Expr {
    let kind = match (value.as_object(), value.as_list()) {
        (Some(object), _) if object.role == collection::Role::Plain => {
            let entry =
                |(key, part): (&Str, &Value)| [&Value::string(key.clone()), part].map(|it| expression(it, span));
            // A field's default that cannot be written is left out, and so is its default again.
            let is_default = |part: &Value| object.keys.made_by().is_some() && part.is_unwritable();
            ExprKind::Object(object.in_written_order().filter(|(_, part)| !is_default(part)).map(entry).collect())
        }
        (_, Some(items)) => ExprKind::List(items.iter().map(|item| expression(item, span)).collect()),
        _ => ExprKind::Literal(value.clone()),
    };
    Expr { span, kind }
}
