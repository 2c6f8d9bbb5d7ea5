//! A block while layers change it.
//!
//! A draft holds what the syntax tree holds, and finds each item, label and key by its name. So a layer takes time in
//! proportion to its own size, however large the block has grown.

use super::index::Index;
use crate::base::sorting;
use crate::base::source::Span;
use crate::base::text::Str;
use crate::base::words::LIFECYCLE;
use crate::schema::{Field, Role, Schema, Struct, ValueKind, built_in};
use crate::syntax::ast::{Attribute, Block, Body, Content, Expr, ExprKind, Item};
use crate::value::Value;

#[derive(Clone, Default)]
pub(super) struct DraftBody {
    /// In the order in which their names were first written.
    pub groups: Vec<Group>,
    pub names: Index,
    /// As in [`Body`].
    pub damaged: bool,
}

/// The items of a body that have one name. Those that are written with an alias count under their field's name.
#[derive(Clone, Default)]
pub(super) struct Group {
    pub name: Str,
    /// More than one, or one beside blocks, is a mistake that checking reports.
    pub attributes: Vec<DraftAttribute>,
    pub blocks: Vec<DraftBlock>,
    /// The first of the blocks with each [`label`](DraftBlock::label).
    pub labels: Index,
}

/// An [`Item`] without its content.
#[derive(Clone)]
pub(super) struct Head {
    pub name: Str,
    pub span: Span,
    pub id: u32,
}

#[derive(Clone)]
pub(super) struct DraftAttribute {
    pub head: Head,
    pub span: Span,
    pub value: DraftValue,
}

#[derive(Clone)]
pub(super) struct DraftBlock {
    pub head: Head,
    /// Its labels and braces. Its items are in `body`.
    pub block: Block,
    pub body: DraftBody,
    /// What tells it from the other blocks of its field, and is empty if the field takes one block. `None` if nothing
    /// does, as in a list of blocks without names.
    pub label: Option<Str>,
}

#[derive(Clone)]
pub(super) enum DraftValue {
    Object(DraftObject),
    List(Span, Vec<DraftValue>),
    /// What layers write for a field that is marked `merge`, where they cannot be joined until they are evaluated.
    Merged(Span, Vec<DraftValue>),
    /// It has no parts until it is evaluated.
    Other(Expr),
}

#[derive(Clone)]
pub(super) struct DraftObject {
    pub span: Span,
    pub entries: Vec<(Expr, DraftValue)>,
    /// The keys that are not computed. Of an object's equal keys the last counts.
    pub keys: Index,
    pub has_computed_key: bool,
}

impl DraftBody {
    /// `fields` is the struct of the body, if that is known.
    pub fn new(schema: &Schema, fields: Option<&Struct>, body: Body) -> DraftBody {
        let mut draft = DraftBody { damaged: body.damaged, ..DraftBody::default() };
        for Item { name, head, id, content } in body.items {
            let field = fields.and_then(|fields| fields.field(&name)).map(|(_, field)| field);
            let group = draft.group_mut(field.map_or(&name, |field| &field.name));
            let head = Head { name, span: head, id };
            match content {
                Content::Attribute(Attribute { expr, span }) => {
                    group.attributes.push(DraftAttribute { head, span, value: expr.into() })
                }
                Content::Block(block) => _ = group.push_block(DraftBlock::new(schema, field, head, block)),
            }
        }
        draft
    }

    pub fn group(&self, name: &str) -> Option<&Group> {
        Some(&self.groups[self.names.get(name)?])
    }

    /// The group of a name, which is added if it is missing.
    pub fn group_mut(&mut self, name: &Str) -> &mut Group {
        let position = self.names.add(name.clone(), self.groups.len());
        if position == self.groups.len() {
            self.groups.push(Group { name: name.clone(), ..Group::default() });
        }
        &mut self.groups[position]
    }

    pub fn finish(self) -> Body {
        let mut items = Vec::with_capacity(self.groups.len());
        for Group { attributes, blocks, .. } in self.groups {
            let (first, is_mixed) = (items.len(), !attributes.is_empty() && !blocks.is_empty());
            items.extend(attributes.into_iter().map(DraftAttribute::finish));
            items.extend(blocks.into_iter().map(DraftBlock::finish));
            if is_mixed {
                sorting::sort_by_key(&mut items[first..], |item| item.head);
            }
        }
        Body { items: items.into(), damaged: self.damaged }
    }
}

impl Group {
    /// Adds a block, and gives its position.
    pub fn push_block(&mut self, block: DraftBlock) -> usize {
        if let Some(label) = &block.label {
            self.labels.add(label.clone(), self.blocks.len());
        }
        self.blocks.push(block);
        self.blocks.len() - 1
    }

    pub fn clear(&mut self) {
        *self = Group { name: self.name.clone(), ..Group::default() };
    }
}

impl Head {
    fn with(self, content: Content) -> Item {
        Item { name: self.name, head: self.span, id: self.id, content }
    }
}

impl DraftAttribute {
    fn finish(self) -> Item {
        self.head.with(Content::Attribute(Attribute { expr: self.value.finish(), span: self.span }))
    }
}

impl DraftBlock {
    pub fn new(schema: &Schema, field: Option<&Field>, head: Head, mut block: Block) -> DraftBlock {
        let label = match field {
            Some(field) if field.is_repeated() => schema.block_name(field, &block).cloned(),
            _ => Some(Str::default()),
        };
        let body = std::mem::take(&mut block.body);
        let mut draft = DraftBlock { head, block, body: DraftBody::default(), label };
        draft.body = DraftBody::new(schema, draft.fields(schema, field), body);
        draft
    }

    /// The struct of its body. `None` if it is no block that its owner takes, or of an unknown variant.
    pub fn fields<'s>(&self, schema: &'s Schema, field: Option<&Field>) -> Option<&'s Struct> {
        match field {
            Some(field) => schema.block_struct(field, &self.block).filter(|_| field.role == Role::Block),
            None => (self.head.name == LIFECYCLE).then(|| &built_in::LIFECYCLE.body),
        }
    }

    fn finish(self) -> Item {
        self.head.with(Content::Block(Block { body: self.body.finish(), ..self.block }))
    }
}

impl From<Expr> for DraftValue {
    fn from(expr: Expr) -> DraftValue {
        match expr.kind {
            ExprKind::List(items) => DraftValue::List(expr.span, items.into_iter().map(DraftValue::from).collect()),
            ExprKind::Object(entries) => {
                let entries = entries.into_iter().map(|[key, value]| (key, value.into())).collect();
                DraftValue::Object(DraftObject::new(expr.span, entries))
            }
            _ => DraftValue::Other(expr),
        }
    }
}

impl DraftValue {
    pub fn literal(&self) -> Option<&Value> {
        if let DraftValue::Other(expr) = self { expr.literal() } else { None }
    }

    pub fn is_null(&self) -> bool {
        self.literal().is_some_and(|value| value.is_null() || value.is_explicit_null())
    }

    pub fn span(&self) -> Span {
        match self {
            DraftValue::Object(DraftObject { span, .. }) | DraftValue::Other(Expr { span, .. }) => *span,
            DraftValue::List(span, _) | DraftValue::Merged(span, _) => *span,
        }
    }

    /// What kind of value it gives, if the text tells.
    pub fn kind(&self) -> Option<ValueKind> {
        match self {
            DraftValue::Object(_) => Some(ValueKind::Object),
            DraftValue::List(..) => Some(ValueKind::List),
            DraftValue::Other(Expr { kind: ExprKind::Template(parts), .. }) if parts.len() > 1 => {
                Some(ValueKind::String)
            }
            _ => ValueKind::of(self.literal()?),
        }
    }

    /// If it is the shorthand of a struct, makes it the object that it stands for.
    pub fn expand_shorthand(&mut self, body: &Struct) {
        if !body.shorthand.is_empty() && self.kind().is_some_and(|kind| kind != ValueKind::Object) {
            let mut object = DraftObject::new(self.span(), Vec::new());
            object.push(&body.shorthand, self.span(), self.clone());
            *self = DraftValue::Object(object);
        }
    }

    /// If it is the shorthand of a struct or the name of a variant, makes it the object that it stands for.
    pub fn expand(&mut self, schema: &Schema, body: &Struct) {
        self.expand_shorthand(body);
        if self.literal().and_then(Value::as_str).is_some_and(|name| schema.variant(body, name).is_some()) {
            let mut object = DraftObject::new(self.span(), Vec::new());
            object.push(&body.tag, self.span(), self.clone());
            *self = DraftValue::Object(object);
        }
    }

    fn finish(self) -> Expr {
        match self {
            DraftValue::Object(DraftObject { span, entries, .. }) => {
                let entries = entries.into_iter().map(|(key, value)| [key, value.finish()]);
                Expr { span, kind: ExprKind::Object(entries.collect()) }
            }
            DraftValue::List(span, items) => {
                Expr { span, kind: ExprKind::List(items.into_iter().map(DraftValue::finish).collect()) }
            }
            DraftValue::Merged(span, layers) => {
                Expr { span, kind: ExprKind::Merged(layers.into_iter().map(DraftValue::finish).collect()) }
            }
            DraftValue::Other(expr) => expr,
        }
    }
}

impl DraftObject {
    pub fn new(span: Span, entries: Vec<(Expr, DraftValue)>) -> DraftObject {
        let mut object = DraftObject { span, entries, keys: Index::default(), has_computed_key: false };
        for (position, (key, _)) in object.entries.iter().enumerate().rev() {
            match key.key_text() {
                Some(key) => _ = object.keys.add(key, position),
                None => object.has_computed_key = true,
            }
        }
        object
    }

    /// The position of the entry for a key. If the key is a field's name, the entry may have one of its aliases.
    pub fn position(&self, key: &str, field: Option<&Field>) -> Option<usize> {
        match field {
            Some(field) => field.names().filter_map(|name| self.keys.get(name)).max(),
            None => self.keys.get(key),
        }
    }

    /// Adds an entry whose key is written at `span`, and gives its position.
    pub fn push(&mut self, key: &Str, span: Span, value: DraftValue) -> usize {
        self.entries.push((Expr { span, kind: ExprKind::Literal(Value::string(key.clone())) }, value));
        self.keys.add(key.clone(), self.entries.len() - 1)
    }
}
