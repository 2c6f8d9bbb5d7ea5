//! Follows a path into a block, through its schema and through what is written for it at once.

use crate::base::path::Segment;
use crate::base::source::Span;
use crate::base::text::Str;
use crate::schema::body_rules::Count;
use crate::schema::{Field, Reading, Role, Scalar, Schema, Struct, Type};
use crate::syntax::ast::{Block, Content, Expr, ExprKind, Item};
use crate::value::Value;

static BOOL: Type = Type::Scalar(Scalar::Bool);

/// What the text has for a part.
#[derive(Clone)]
pub(crate) enum Written<'a> {
    Nothing,
    Expression(&'a Expr),
    /// It lies inside the result of the expression at this place.
    Inside(Span),
    /// One block, or all those of a field.
    Blocks(Vec<&'a Item>),
}

/// How the parts of a part are written.
#[derive(Clone, Copy)]
enum Layout<'a> {
    /// As the items of a block.
    Block(&'a Struct),
    /// As the blocks of a field that holds any number.
    Blocks(&'a Field),
    /// In an expression.
    Value,
}

/// A block, or anything in it that a path can name.
#[derive(Clone)]
pub(crate) struct Part<'a> {
    schema: &'a Schema,
    /// `None` for a block that is no field's whole value, and so cannot be given one.
    pub ty: Option<&'a Type>,
    layout: Layout<'a>,
    pub written: Written<'a>,
}

impl<'a> Part<'a> {
    /// A top-level block, which need not be written.
    pub fn block(schema: &'a Schema, body: &'a Struct, item: Option<&'a Item>) -> Part<'a> {
        let written = item.map_or(Written::Nothing, |item| Written::Blocks(vec![item]));
        Part { schema, ty: None, layout: Layout::Block(body), written }
    }

    /// Where it is written. Null counts as left out.
    pub fn span(&self) -> Option<Span> {
        match &self.written {
            Written::Nothing => None,
            Written::Expression(expr) if is_null(expr) => None,
            Written::Expression(expr) => Some(expr.span),
            Written::Inside(span) => Some(*span),
            Written::Blocks(items) => items.first().map(|item| item.head),
        }
    }

    /// The words that lead to a part of it, as far as the schema and the text tell.
    pub fn words(&self) -> Vec<Str> {
        let Some(body) = self.body() else { return self.written_words() };
        let fields = body.settable().filter(|field| field.reading != Reading::Syntax);
        let mut words: Vec<Str> = fields.flat_map(Field::names).cloned().collect();
        if self.takes_disabled(body) {
            words.push(Str::from_static_str("disabled"));
        }
        if body.rest.is_some() {
            let is_rest = |word: &Str| !body.has_key(word) && !words.contains(word);
            words.extend(self.written_words().into_iter().filter(is_rest).collect::<Vec<_>>());
        }
        words
    }

    /// The part that a field's name, a key or an index leads to.
    pub fn step(&self, word: &str) -> Option<(Segment, Part<'a>)> {
        if let Some(body) = self.body() {
            return self.field(body, word);
        }
        match (self.layout, self.ty?.bare()) {
            (Layout::Blocks(field), _) => self.one_block(field, word),
            (_, Type::Map(element)) => Some((Segment::Key(word.into()), self.value(element, self.entry(&[word])))),
            (_, ty @ (Type::List(_) | Type::Tuple(_))) => {
                let index = word.parse().ok()?;
                let written = match &self.written {
                    Written::Expression(Expr { kind: ExprKind::List(items), .. }) => {
                        Written::Expression(items.get(index)?)
                    }
                    _ => Written::Inside(self.span()?),
                };
                Some((Segment::Index(index), self.value(ty.part(index)?, written)))
            }
            _ => None,
        }
    }

    /// The struct whose fields are its parts. An enum has one only where the text names the variant.
    pub fn body(&self) -> Option<&'a Struct> {
        let body = match (self.layout, self.ty.map(Type::bare)) {
            (Layout::Block(body), _) => return Some(body).filter(|body| !body.is_enum()),
            (Layout::Value, Some(Type::Struct(body))) => &self.schema.structs[*body],
            _ => return None,
        };
        if !body.is_enum() {
            return Some(body).filter(|body| !body.entity);
        }
        let tag = match (self.entry(&[&body.tag]), &self.written) {
            (Written::Expression(tag), _) => tag,
            // The name may stand alone, for an object that has only the tag.
            (_, Written::Expression(whole)) => whole,
            _ => return None,
        };
        self.schema.variant(body, tag.literal()?.as_str()?)
    }

    fn takes_disabled(&self, body: &Struct) -> bool {
        let is_nested = self.blocks().next().is_some_and(|(item, _)| item.name != SETTINGS_BLOCK);
        (body.entity || is_nested) && body.field("disabled").is_none()
    }

    fn blocks(&self) -> impl Iterator<Item = (&'a Item, &'a Block)> {
        let items = if let Written::Blocks(items) = &self.written { &items[..] } else { &[] };
        items.iter().filter_map(|item| Some((*item, item.block()?)))
    }

    fn written_words(&self) -> Vec<Str> {
        let indexes = |count: usize| (0..count).map(|index| Str::from(index.to_string()));
        match (self.layout, &self.written) {
            (Layout::Blocks(field), _) => {
                let names = self.blocks().filter_map(|(_, block)| self.schema.block_name(field, block)).cloned();
                names.chain(indexes(if field.count() == Count::List { self.blocks().count() } else { 0 })).collect()
            }
            (_, Written::Expression(Expr { kind: ExprKind::List(items), .. })) => indexes(items.len()).collect(),
            (_, Written::Expression(Expr { kind: ExprKind::Object(entries), .. })) => {
                entries.iter().filter_map(|[key, _]| key_text(key)).collect()
            }
            _ => {
                let items = self.blocks().flat_map(|(_, block)| &block.body.items);
                items.filter(|item| item.attribute().is_some()).map(|item| item.name.clone()).collect()
            }
        }
    }

    fn value(&self, ty: &'a Type, written: Written<'a>) -> Part<'a> {
        Part { schema: self.schema, ty: Some(ty), layout: Layout::Value, written }
    }

    /// What is written in it under one of these names.
    fn entry(&self, names: &[&str]) -> Written<'a> {
        match &self.written {
            Written::Expression(Expr { kind: ExprKind::Object(entries), span }) => {
                let is_named = |key: &Expr| key_text(key).is_some_and(|key| names.contains(&key.as_str()));
                match entries.iter().rfind(|[key, _]| is_named(key)) {
                    Some([_, value]) => Written::Expression(value),
                    None if entries.iter().any(|[key, _]| key.literal().is_none()) => Written::Inside(*span),
                    None => Written::Nothing,
                }
            }
            Written::Blocks(_) => {
                let items = self.blocks().take(1).flat_map(|(_, block)| &block.body.items);
                let items: Vec<&Item> = items.filter(|item| names.contains(&item.name.as_str())).collect();
                match items.first().map(|item| &item.content) {
                    None => Written::Nothing,
                    Some(Content::Attribute(attribute)) => Written::Expression(&attribute.expr),
                    Some(Content::Block(_)) => Written::Blocks(items),
                }
            }
            _ => self.span().map_or(Written::Nothing, Written::Inside),
        }
    }

    fn field(&self, body: &'a Struct, word: &str) -> Option<(Segment, Part<'a>)> {
        let Some((_, field)) = body.field(word) else {
            let ty = match &body.rest {
                _ if word == "disabled" && self.takes_disabled(body) => &BOOL,
                Some(rest) if !body.has_key(word) => rest.ty.inner()?,
                _ => return None,
            };
            return Some((Segment::Field(word.into()), self.value(ty, self.entry(&[word]))));
        };
        if !matches!(field.role, Role::Attribute | Role::Block) || field.reading == Reading::Syntax {
            return None;
        }
        let mut part = self.value(&field.ty, self.entry(&field.names().map(Str::as_str).collect::<Vec<_>>()));
        let is_in_blocks = matches!(self.layout, Layout::Block(_))
            && field.role == Role::Block
            && (matches!(part.written, Written::Blocks(_)) || part.span().is_none());
        if is_in_blocks {
            let first = part.blocks().next().map(|(_, block)| block);
            part.layout = if field.is_repeated() { Layout::Blocks(field) } else { self.layout_of(field, first)? };
        }
        Some((Segment::Field(field.name.clone()), part))
    }

    fn layout_of(&self, field: &Field, block: Option<&Block>) -> Option<Layout<'a>> {
        let variant = block.and_then(|block| self.schema.block_struct(field, block));
        Some(Layout::Block(variant.unwrap_or(&self.schema.structs[field.ty.body()?])))
    }

    /// The block of a field that has this name, or in a list this position.
    fn one_block(&self, field: &Field, word: &str) -> Option<(Segment, Part<'a>)> {
        let has_name = |block: &Block| self.schema.block_name(field, block).is_some_and(|name| name == word);
        let named = self.blocks().position(|(_, block)| has_name(block));
        let (segment, found) = match field.count() {
            Count::List => {
                let index = named.or_else(|| word.parse().ok())?;
                (Segment::Index(index), Some(self.blocks().nth(index)?))
            }
            _ => (Segment::Key(word.into()), named.and_then(|index| self.blocks().nth(index))),
        };
        let layout = self.layout_of(field, found.map(|(_, block)| block))?;
        let written = found.map_or(Written::Nothing, |(item, _)| Written::Blocks(vec![item]));
        Some((segment, Part { schema: self.schema, ty: None, layout, written }))
    }
}

/// The keyword of the block in which the settings are gathered. No text can spell it.
pub(super) const SETTINGS_BLOCK: &str = "";

pub(super) fn is_null(expr: &Expr) -> bool {
    expr.literal().is_some_and(Value::is_null)
}

/// The key of an object's entry, if it is not computed.
pub(super) fn key_text(key: &Expr) -> Option<Str> {
    key.literal()?.to_text().ok()
}
