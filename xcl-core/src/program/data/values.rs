//! Makes an expression of a node, by the type that is wanted where it stands.

use super::Lowerer;
use crate::base::source::Span;
use crate::base::words::{DEPENDS_ON, DISABLED};
use crate::schema::{Field, Form, Reading, Scalar, Schema, Struct, Type};
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::data::{Entry, Node, NodeKind, scalars};
use crate::value::Value;
use crate::value::error::ValueError;

static BOOL: Type = Type::Scalar(Scalar::Bool);
pub(super) static STRING: Type = Type::Scalar(Scalar::String);

/// What a node is for.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'s> {
    /// `None` where the schema says nothing.
    pub ty: Option<&'s Type>,
    pub secrecy: Secrecy,
    /// Null is a value here, and does not leave the field out.
    keeps_null: bool,
    /// It is syntax that a built-in block reads, such as a variable's `type`.
    pub is_syntax: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Secrecy {
    Plain,
    Secret,
    /// It is for no field, or for one of a built-in block. Excerpts hide it unless checking clears it.
    Unsure,
}

impl<'s> Wanted<'s> {
    pub const UNTYPED: Wanted<'static> =
        Wanted { ty: None, secrecy: Secrecy::Unsure, keeps_null: false, is_syntax: false };

    fn plain(ty: Option<&'s Type>) -> Wanted<'s> {
        Wanted { ty, secrecy: Secrecy::Plain, ..Wanted::UNTYPED }
    }

    pub fn of_field(field: &'s Field) -> Wanted<'s> {
        match field.reading {
            Reading::Typed => {
                let keeps_null = field.ty.is_optional() && field.default.is_some();
                Wanted { keeps_null, ..Wanted::plain(None).part(Some(&field.ty)) }
            }
            reading => {
                let is_syntax = reading == Reading::Syntax && !matches!(field.ty, Type::Scalar(Scalar::String));
                Wanted { is_syntax, ..Wanted::UNTYPED }
            }
        }
    }

    /// What a key of a struct takes. Of an enum whose variant is not known, it is what the first variant with it takes.
    pub fn in_struct(schema: &'s Schema, body: &'s Struct, key: &str) -> Wanted<'s> {
        let mut fields = schema.fields_named(body, key);
        match (fields.next(), &body.rest) {
            (Some(_), _) if fields.any(|other| other.secret) => Wanted { secrecy: Secrecy::Secret, ..Wanted::UNTYPED },
            (Some(field), _) => Wanted::of_field(field),
            _ if body.is_tag(key) => Wanted::plain(Some(&STRING)),
            _ if body.entity && key == DISABLED => Wanted::plain(Some(&BOOL)),
            _ if body.entity && key == DEPENDS_ON => Wanted::plain(None),
            (_, Some(rest)) => {
                let ty = rest.ty.inner();
                let keeps_null = ty.is_some_and(|ty| matches!(ty, Type::Optional(_)));
                Wanted { keeps_null, ..Wanted::plain(None).part(ty) }
            }
            _ => Wanted::UNTYPED,
        }
    }

    /// What a part of this type takes. All of a secret is secret, and a type that xcl cannot see into may hold one.
    pub fn part(self, ty: Option<&'s Type>) -> Wanted<'s> {
        let secrecy = match ty {
            Some(ty) if ty.is_sensitive() => Secrecy::Secret,
            Some(ty) if self.secrecy == Secrecy::Plain && is_opaque(ty.bare()) => Secrecy::Unsure,
            _ => self.secrecy,
        };
        Wanted { ty, secrecy, keeps_null: false, ..self }
    }

    pub fn with_secrecy(self, secrecy: Secrecy) -> Wanted<'s> {
        Wanted { secrecy, ..self }
    }

    /// `inner`, as a part of this.
    pub fn holding(self, inner: Wanted<'s>) -> Wanted<'s> {
        if self.secrecy == Secrecy::Secret { Wanted { secrecy: Secrecy::Secret, ..inner } } else { inner }
    }
}

/// Whether a type reads a whole value by its own code.
fn is_opaque(ty: &Type) -> bool {
    matches!(ty, Type::Foreign { form: Form::Serde | Form::Own, .. })
}

fn literal(span: Span, value: Value) -> Expr {
    Expr { span, kind: ExprKind::Literal(value) }
}

impl<'a> Lowerer<'a> {
    pub(super) fn entry_value(&mut self, entry: &Entry, wanted: Wanted<'a>) -> Expr {
        // A value that stands before its key is an alias's. Its anchor may be shown for another field.
        let is_alias = entry.value.span.start < entry.key_span.start;
        let may_be_secret = is_alias && wanted.secrecy == Secrecy::Unsure && self.schema.may_hold_secrets();
        self.value(&entry.value, if may_be_secret { Wanted { secrecy: Secrecy::Secret, ..wanted } } else { wanted })
    }

    fn value(&mut self, node: &Node, wanted: Wanted<'a>) -> Expr {
        let wanted = self.form(node, wanted);
        let (span, ty) = (node.span, wanted.ty.map(Type::bare));
        let body = if let Some(Type::Struct(body)) = ty { Some(&self.schema.structs[*body]) } else { None };
        let kind = match (&node.kind, body) {
            (NodeKind::Scalar(_) | NodeKind::Unquoted(_), _) => return self.scalar(node, wanted),
            (NodeKind::List(items), _) => {
                let inner =
                    |index| wanted.part(ty.and_then(|ty| if is_opaque(ty) { Some(ty) } else { ty.part(index) }));
                ExprKind::List(items.iter().enumerate().map(|(index, item)| self.value(item, inner(index))).collect())
            }
            (_, Some(body)) if body.is_enum() && !body.entity => self.variant(node, body, wanted),
            (NodeKind::Table(entries), Some(body)) => ExprKind::Object(self.fields(entries, body, wanted).into()),
            // Serde's crates read a tag as an enum's variant, and pass over it elsewhere.
            (NodeKind::Tagged(entry), _) if !ty.is_some_and(is_opaque) => return self.value(&entry.value, wanted),
            (NodeKind::Tagged(entry), _) => ExprKind::Object([self.entry(entry, wanted, wanted.part(ty))].into()),
            (NodeKind::Table(entries), None) => {
                let inner = wanted.part(ty.and_then(|ty| if is_opaque(ty) { Some(ty) } else { ty.inner() }));
                ExprKind::Object(entries.iter().map(|entry| self.entry(entry, wanted, inner)).collect())
            }
        };
        Expr { span, kind }
    }

    /// The key and the value of an entry of a table, for which `outer` is wanted.
    fn entry(&mut self, entry: &Entry, outer: Wanted<'a>, inner: Wanted<'a>) -> [Expr; 2] {
        self.expose(entry.key_span, outer.secrecy);
        let template = self.template(&entry.key, entry.key_span);
        [
            template.unwrap_or_else(|| literal(entry.key_span, Value::string(entry.key.clone()))),
            self.entry_value(entry, inner),
        ]
    }

    fn fields(&mut self, entries: &[Entry], body: &'a Struct, wanted: Wanted<'a>) -> Vec<[Expr; 2]> {
        let inner = |entry: &Entry| wanted.holding(Wanted::in_struct(self.schema, body, &entry.key));
        let inner: Vec<Wanted<'a>> = entries.iter().map(inner).collect();
        entries.iter().zip(inner).map(|(entry, inner)| self.entry(entry, wanted, inner)).collect()
    }

    /// An enum as an object with its tag, from any of its forms: that one, a table whose one key is the variant, or
    /// YAML's `!variant`.
    fn variant(&mut self, node: &Node, body: &'a Struct, wanted: Wanted<'a>) -> ExprKind {
        let entries = node.table().unwrap_or_default();
        let named = match (&node.kind, entries) {
            (NodeKind::Tagged(entry), _) => entry,
            (_, [only]) if !body.is_tag(&only.key) && self.is_variant_key(body, only) => only,
            _ => {
                let tag = entries.iter().find(|entry| body.is_tag(&entry.key)).and_then(|entry| entry.value.text());
                let variant = tag.and_then(|tag| self.schema.variant(body, &tag));
                return ExprKind::Object(self.fields(entries, variant.unwrap_or(body), wanted).into());
            }
        };
        self.expose(named.key_span, wanted.secrecy);
        let tag = [&body.tag, &named.key].map(|text| literal(named.key_span, Value::string(text.clone())));
        if named.value.table().is_none() && !named.value.is_null() {
            self.expected_table(&named.value, "what a variant holds");
            return ExprKind::Broken(Box::new([]));
        }
        let variant = self.schema.variant(body, &named.key).unwrap_or(body);
        let fields = self.fields(named.value.table().unwrap_or_default(), variant, wanted);
        ExprKind::Object([tag].into_iter().chain(fields).collect())
    }

    /// Whether the one key of a table is meant as a variant, and not as a field that a layer sets.
    fn is_variant_key(&self, body: &Struct, only: &Entry) -> bool {
        let is_field = self.schema.fields_named(body, &only.key).next().is_some();
        let holds_fields = only.value.table().is_some() || only.value.is_null();
        let is_variant = self.schema.variant(body, &only.key).is_some();
        if is_field { is_variant && holds_fields } else { is_variant || holds_fields }
    }

    fn scalar(&mut self, node: &Node, wanted: Wanted<'a>) -> Expr {
        self.expose(node.span, wanted.secrecy);
        let read = match &node.kind {
            _ if node.is_null() => Ok(if wanted.keeps_null { Value::explicit_null() } else { Value::NULL }),
            NodeKind::Unquoted(text) => self.unquoted(text, wanted.ty.map(Type::bare)),
            NodeKind::Scalar(value) => Ok(value.clone()),
            _ => Ok(Value::UNKNOWN),
        };
        let value = read.unwrap_or_else(|error| {
            self.problems.push(error.into_problem().at(self.source, node.span));
            Value::UNKNOWN
        });
        match value.as_str() {
            _ if value.is_unknown() => Expr { span: node.span, kind: ExprKind::Broken(Box::new([])) },
            Some(text) => self.string(text, node.span, wanted).unwrap_or_else(|| literal(node.span, value)),
            None => literal(node.span, value),
        }
    }

    /// A YAML scalar without quotes, read by the type that is wanted.
    fn unquoted(&self, text: &str, ty: Option<&Type>) -> Result<Value, ValueError> {
        let digits = self.options.number_digits;
        match ty {
            Some(Type::Scalar(Scalar::Bool)) => Ok(scalars::yaml_bool(text).map_or_else(|| text.into(), Value::from)),
            Some(Type::Scalar(Scalar::Signed(_) | Scalar::Unsigned(_))) if scalars::may_be_octal(text) => {
                let error = ValueError::invalid("a whole number with a leading zero may be meant as octal");
                Err(error.note("leave the zero out for a decimal number, or write `0o` before an octal one"))
            }
            Some(Type::Scalar(Scalar::Signed(_) | Scalar::Unsigned(_) | Scalar::Float(_))) => {
                scalars::yaml_number(text, digits).unwrap_or_else(|| Ok(text.into()))
            }
            None | Some(Type::Scalar(Scalar::Any | Scalar::Duration)) => scalars::yaml_any(text, digits),
            Some(ty) if is_opaque(ty) => scalars::yaml_any(text, digits),
            _ => Ok(text.into()),
        }
    }
}
