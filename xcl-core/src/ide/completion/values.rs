//! What starts a value: a constant of its type, a reference or a function.

use super::snippet::Snippet;
use super::{Completer, CompletionKind, Rank};
use crate::base::text::quote;
use crate::expr::functions;
use crate::ide::context::Expected;
use crate::ide::help::{Callable, Help};
use crate::ide::mention::Spelt;
use crate::schema::{Scalar, Struct, Type};
use crate::syntax::cursor::Spot;

impl Completer<'_, '_> {
    pub(super) fn values(&mut self) {
        let is_start = matches!(self.cursor.spot, Spot::Value);
        let is_bare = !self.cursor.word.is_quoted;
        match self.context.expected {
            Expected::TypeName if is_start && is_bare => return self.type_names(),
            Expected::TypeName | Expected::ModuleSource(_) => return,
            Expected::Value(ty) if is_start => self.constants(ty),
            Expected::Variant(body) if is_start => self.variant_names(body),
            _ => {}
        }
        if let Some(spelt) = Spelt::at(self.cursor, self.context, self.range.end) {
            self.range = spelt.word.span.range();
            self.paths(&spelt.before);
        }
        if is_start && is_bare && !matches!(self.context.expected, Expected::Address(_) | Expected::FieldPath) {
            self.functions();
        }
    }

    fn constants(&mut self, ty: &Type) {
        let schema = self.context.file.schema;
        match ty.bare() {
            Type::Choice(choices) => choices.iter().for_each(|choice| self.add_string(&choice.name, &choice.doc)),
            Type::Scalar(Scalar::Bool) if !self.cursor.word.is_quoted => {
                for constant in ["true", "false"] {
                    self.add(constant, CompletionKind::Constant, Rank::Wanted, Help::new("bool", ""));
                }
            }
            Type::Untagged(body) => schema.structs[*body].fields.iter().for_each(|variant| self.constants(&variant.ty)),
            Type::Struct(body) if !schema.structs[*body].entity => match schema.structs[*body].shorthand_field() {
                Some(field) => self.constants(&field.ty),
                None => self.variant_values(&schema.structs[*body]),
            },
            _ => {}
        }
    }

    /// Adds a string, with its quotes unless the place is between them.
    pub(super) fn add_string(&mut self, text: &str, doc: &str) {
        let (quoted, inside) = (quote(text), usize::from(self.cursor.word.is_quoted));
        let added = self.add(text, CompletionKind::Constant, Rank::Wanted, Help::new("", doc));
        added.text = Snippet::of(&quoted[inside..quoted.len() - inside]).finish();
    }

    fn variant_names(&mut self, body: &Struct) {
        for variant in &body.variants {
            self.add_string(&variant.name, &self.context.file.schema.structs[variant.body].doc);
        }
    }

    /// A variant that needs no field is its name alone, and any other is an object.
    fn variant_values(&mut self, body: &Struct) {
        let schema = self.context.file.schema;
        for variant in &body.variants {
            let own = &schema.structs[variant.body];
            if !own.settable().any(|field| field.is_required()) {
                self.add_string(&variant.name, &own.doc);
                continue;
            }
            let (is_quoted, rest) = (self.cursor.word.is_quoted, self.rest_of_line());
            let added = self.add(&variant.name, CompletionKind::Constant, Rank::Wanted, Help::new("object", &own.doc));
            added.text = Snippet::variant(schema, body, &variant.name).finish();
            // The object takes the place of the quotes.
            if is_quoted {
                added.range = added.range.start - 1..added.range.end + usize::from(rest.starts_with('"'));
                added.filter = Some(quote(&variant.name));
            }
        }
    }

    fn functions(&mut self) {
        let schema = self.context.file.schema;
        let built_in =
            functions::all().map(|function| function.name).filter(|name| !schema.functions.contains_key(*name));
        for name in schema.functions.keys().map(|name| name.as_str()).chain(built_in) {
            if let Some(function) = Callable::find(schema, name) {
                self.add_call(name, function.help(name), Rank::Function);
            }
        }
    }

    fn add_call(&mut self, name: &str, help: Help, rank: Rank) {
        let has_arguments = self.rest_of_line().starts_with('(');
        let added = self.add(name, CompletionKind::Function, rank, help);
        if !has_arguments {
            added.text = Snippet::of(name).text("(").blank("").text(")").finish();
        }
    }

    fn type_names(&mut self) {
        for name in ["string", "number", "bool", "any"] {
            self.add(name, CompletionKind::Constant, Rank::Wanted, Help::default());
        }
        for name in ["list", "set", "map", "tuple", "object", "optional"] {
            self.add_call(name, Help::default(), Rank::Possible);
        }
    }
}
