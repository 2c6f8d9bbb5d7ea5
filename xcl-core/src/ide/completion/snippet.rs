//! Text with blanks to fill in, such as a block with its required fields.

use crate::base::limits::BLOCK_DEPTH;
use crate::base::text::quote;
use crate::ide::fields::block_body;
use crate::schema::{Field, Form, Role, Scalar, Schema, Struct, Type};
use crate::value::print;

/// A part of what a completion writes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece {
    /// Text as it stands. Its lines are indented as if the completion began in the first column.
    Text(String),
    /// A place to fill in, with any text that stands there until then.
    Blank(&'static str),
}

#[derive(Default)]
pub(super) struct Snippet(Vec<Piece>);

impl Snippet {
    pub fn of(text: &str) -> Snippet {
        Snippet::default().text(text)
    }

    pub fn text(mut self, text: &str) -> Snippet {
        self.0.push(Piece::Text(text.to_owned()));
        self
    }

    pub fn blank(mut self, hint: &'static str) -> Snippet {
        self.0.push(Piece::Blank(hint));
        self
    }

    /// A label to fill in.
    pub fn label(self, hint: &'static str) -> Snippet {
        self.text(" \"").blank(hint).text("\"")
    }

    pub fn finish(self) -> Vec<Piece> {
        self.0
    }

    /// The end of a header, and a body with its required fields. `depth` counts the blocks of the snippet around it.
    pub fn block(mut self, schema: &Schema, body: &Struct, has_name: bool, depth: usize) -> Snippet {
        if has_name {
            self = self.label("name");
        }
        let line = format!("\n{}", "  ".repeat(depth + 1));
        let required: Vec<&Field> =
            body.settable().filter(|field| field.is_required() && depth < BLOCK_DEPTH).collect();
        self = self.text(" {");
        for field in &required {
            self = self.text(&line).text(&field.name);
            self = match field.role {
                Role::Block => self.nested(schema, field, depth + 1),
                _ => self.text(" = ").value(&field.ty),
            };
        }
        if required.is_empty() {
            self = self.text(&line).blank("");
        }
        self.text(&format!("\n{}}}", "  ".repeat(depth)))
    }

    /// What follows the name of a nested block.
    pub fn nested(self, schema: &Schema, field: &Field, depth: usize) -> Snippet {
        let Some(fields) = block_body(schema, field, None) else { return self };
        let header = if fields.body.is_enum() { self.label("") } else { self };
        header.block(schema, fields.body, schema.bodies(fields.body).all(|body| body.label().is_some()), depth)
    }

    /// A variant as an object with its required fields.
    pub fn variant(schema: &Schema, body: &Struct, name: &str) -> Snippet {
        let mut snippet = Snippet::of(&format!("{{ {} = {}", print::key(&body.tag), quote(name)));
        for field in schema.variant(body, name).into_iter().flat_map(Struct::settable).filter(|it| it.is_required()) {
            snippet = snippet.text(&format!(", {} = ", print::key(&field.name))).value(&field.ty);
        }
        snippet.text(" }")
    }

    /// A blank between the marks that a value of this type has.
    fn value(self, ty: &Type) -> Snippet {
        let (open, close) = match ty.bare() {
            Type::List(_) | Type::Set(_) | Type::Tuple(_) => ("[", "]"),
            Type::Map(_) => ("{ ", " }"),
            Type::Scalar(Scalar::Any | Scalar::Bool | Scalar::Signed(_) | Scalar::Unsigned(_) | Scalar::Float(_)) => {
                ("", "")
            }
            Type::Scalar(_) | Type::Choice(_) | Type::Foreign { form: Form::Text, .. } => ("\"", "\""),
            _ => ("", ""),
        };
        self.text(open).blank("").text(close)
    }
}
