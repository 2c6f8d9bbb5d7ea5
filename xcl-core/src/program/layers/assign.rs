//! Writes one value at a path in a block, as if the text had it there.

use super::draft::push;
use super::merge::merge;
use crate::base::path::Segment;
use crate::base::source::Span;
use crate::base::text::Str;
use crate::program::parts::{is_null, key_text};
use crate::schema::{DefaultValue, Field, Role, Schema, Struct, Type};
use crate::syntax::ast::{Attribute, Block, Body, Content, Expr, ExprKind, IdCounts, Item, Label};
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
    pub ids: &'a mut IdCounts,
}

impl Assignment<'_> {
    /// The path is one that [`Part`](crate::program::parts::Part) has followed in this body.
    pub fn in_body(&mut self, schema: &Struct, body: &mut Body, path: &[Segment]) -> Result<(), Computed> {
        let [Segment::Field(name), rest @ ..] = path else { return Err(Computed) };
        if rest.is_empty() {
            let item = self.attribute(name, self.given());
            merge(self.schema, schema, body, Body { items: Box::new([item]), damaged: false });
            return Ok(());
        }
        let field = schema.field(name).map(|(_, field)| field);
        let is_own = |item: &Item| field.map_or(item.name == *name, |field| field.has_name(&item.name));
        let is_taken_away = |item: &Item| is_own(item) && item.attribute().is_some_and(|own| is_null(&own.expr));
        if body.items.iter().any(is_taken_away) {
            body.items = std::mem::take(&mut body.items).into_iter().filter(|item| !is_taken_away(item)).collect();
        }
        let written = body.items.iter().position(|item| is_own(item) && item.attribute().is_some());
        let index = match (written, field) {
            (Some(index), _) => index,
            (None, Some(field)) if field.role == Role::Block => return self.in_blocks(field, body, rest),
            (None, _) => push(body, self.attribute(name, self.left_out(field))),
        };
        let Content::Attribute(attribute) = &mut body.items[index].content else { return Err(Computed) };
        self.in_expression(schema.type_of(name), &mut attribute.expr, rest)
    }

    fn in_blocks(&mut self, field: &Field, body: &mut Body, path: &[Segment]) -> Result<(), Computed> {
        let blocks = body.items.iter().enumerate().filter(|(_, item)| field.has_name(&item.name));
        let mut blocks = blocks.filter_map(|(index, item)| Some((index, item.block()?)));
        let (found, label, rest) = match path {
            [Segment::Index(index), rest @ ..] => (blocks.nth(*index), None, rest),
            [Segment::Key(key), rest @ ..] => {
                (blocks.find(|(_, block)| self.schema.block_name(field, block) == Some(key)), Some(key), rest)
            }
            _ => (blocks.next(), None, path),
        };
        let index = match found {
            Some((index, _)) => index,
            None => push(body, self.block(&field.name, label)),
        };
        let Content::Block(block) = &mut body.items[index].content else { return Err(Computed) };
        let schema = self.schema.block_struct(field, block).ok_or(Computed)?;
        self.in_body(schema, &mut block.body, rest)
    }

    fn in_expression(&self, ty: Option<&Type>, expr: &mut Expr, path: &[Segment]) -> Result<(), Computed> {
        let Some((first, rest)) = path.split_first() else {
            *expr = self.given();
            return Ok(());
        };
        if is_null(expr) {
            *expr = self.left_out(None);
        }
        if let Some(object) = self.variant_as_object(ty, expr) {
            *expr = object;
        }
        match (&mut expr.kind, first) {
            (ExprKind::List(items), Segment::Index(index)) => {
                self.in_expression(ty.and_then(|ty| ty.part(*index)), items.get_mut(*index).ok_or(Computed)?, rest)
            }
            (ExprKind::Object(entries), Segment::Field(name) | Segment::Key(name)) => {
                let field = self.field_in(ty, name);
                let is_own = |key: Str| field.map_or(key == *name, |field| field.has_name(&key));
                let found = entries.iter().rposition(|[key, _]| key_text(key).is_some_and(is_own));
                let index = found.unwrap_or(entries.len());
                if found.is_none() {
                    let added = [expression(&Value::string(name.clone()), self.span), self.left_out(field)];
                    *entries = std::mem::take(entries).into_iter().chain([added]).collect();
                }
                let inner = field.map(|field| &field.ty).or_else(|| ty?.bare().inner());
                self.in_expression(inner, &mut entries[index][1], rest)
            }
            _ => Err(Computed),
        }
    }

    /// For a variant's name that stands alone, the object that means the same.
    fn variant_as_object(&self, ty: Option<&Type>, expr: &Expr) -> Option<Expr> {
        let Type::Struct(body) = ty?.bare() else { return None };
        let body = &self.schema.structs[*body];
        self.schema.variant(body, expr.literal()?.as_str()?)?;
        let tag = expression(&Value::string(body.tag.clone()), expr.span);
        Some(Expr { span: expr.span, kind: ExprKind::Object(Box::new([[tag, expr.clone()]])) })
    }

    fn given(&self) -> Expr {
        self.value.map_or(Expr { span: self.span, kind: ExprKind::Broken(Box::new([])) }, |value| {
            expression(value, self.span)
        })
    }

    fn field_in(&self, ty: Option<&Type>, name: &str) -> Option<&Field> {
        let Type::Struct(body) = ty?.bare() else { return None };
        self.schema.fields_named(&self.schema.structs[*body], name).next()
    }

    /// What a field that is left out starts from when a part of it is set: its default, or an empty object.
    fn left_out(&self, field: Option<&Field>) -> Expr {
        match field.and_then(|field| field.default.as_ref()).and_then(DefaultValue::get) {
            Some(default) if default.as_object().is_some() => expression(&default, self.default_span),
            _ => Expr { span: self.span, kind: ExprKind::Object(Box::new([])) },
        }
    }

    fn attribute(&mut self, name: &Str, expr: Expr) -> Item {
        self.item(name, Content::Attribute(Attribute { expr, span: self.span }))
    }

    fn block(&mut self, name: &Str, label: Option<&Str>) -> Item {
        let labels = label.map(|text| Label { text: text.clone(), span: self.span }).into_iter().collect();
        self.item(name, Content::Block(Block { labels, braces: self.span, body: Body::default() }))
    }

    fn item(&mut self, name: &Str, content: Content) -> Item {
        Item { name: name.clone(), head: self.span, id: self.ids.next_item(), content }
    }
}

/// A value as an expression whose parts a later layer can set.
fn expression(value: &Value, span: Span) -> Expr {
    let kind = match (value.as_object(), value.as_list()) {
        (Some(object), _) if object.role == collection::Role::Plain => {
            let entry =
                |(key, part): (&Str, &Value)| [&Value::string(key.clone()), part].map(|it| expression(it, span));
            ExprKind::Object(object.iter().map(entry).collect())
        }
        (_, Some(items)) => ExprKind::List(items.iter().map(|item| expression(item, span)).collect()),
        _ => ExprKind::Literal(value.clone()),
    };
    Expr { span, kind }
}
