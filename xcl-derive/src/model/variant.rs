//! The variants of an enum.

use std::collections::BTreeSet;

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::{DataEnum, Fields, Ident};

use super::field::{Field, Role};
use crate::case::{Case, snake_case};
use crate::options::{self, Errors, Grammar, Options};

pub struct Variant<'a> {
    pub syntax: &'a syn::Variant,
    /// Its name in configuration.
    pub name: String,
    pub options: Options,
}

impl<'a> Variant<'a> {
    /// Every variant, with the options of `grammar`, in an enum whose own options are `of_enum`.
    pub fn read_all(data: &'a DataEnum, of_enum: &Options, grammar: &Grammar, errors: &mut Errors) -> Vec<Variant<'a>> {
        let case = Case::read(of_enum, errors);
        let mut variants = Vec::new();
        let mut taken = BTreeSet::new();
        for syntax in &data.variants {
            let options = Options::read(&syntax.attrs, grammar, errors);
            let rust_name = syntax.ident.unraw().to_string();
            let name = match (options.text("rename"), case) {
                (Some(name), _) => name.value(),
                (None, Some(case)) => case.of_variant(&rust_name),
                (None, None) => snake_case(&rust_name),
            };
            let variant = Variant { syntax, name, options };
            for (name, span) in variant.names() {
                if !taken.insert(name.clone()) {
                    let fix = "give one of the variants another with `#[xcl(rename = \"…\")]`";
                    errors.add(span, format!("the name `{name}` is used twice; {fix}"));
                }
            }
            variants.push(variant);
        }
        variants
    }

    pub fn ident(&self) -> &'a Ident {
        &self.syntax.ident
    }

    /// Each name that configuration knows it by, and where that is written.
    pub fn names(&self) -> Vec<(String, Span)> {
        self.options.names(&self.name, self.ident().span())
    }

    /// Its fields; `None` if it is a tuple of several.
    pub fn read_fields(&self, is_untagged: bool, errors: &mut Errors) -> Option<Vec<Field<'a>>> {
        let case = Case::read(&self.options, errors);
        let Fields::Unnamed(tuple) = &self.syntax.fields else {
            return Some(self.syntax.fields.iter().map(|field| Field::read(field, case, errors)).collect());
        };
        if tuple.unnamed.len() > 1 {
            let message = "configuration needs a name for each field of a variant; write them in braces, with names";
            errors.add(self.ident().span(), message);
            return None;
        }
        if let (Some(given), Some(_)) = (self.options.get("rename_all"), tuple.unnamed.first()) {
            errors.add(given.span, "the fields are those of the variant's struct; put `rename_all` on that");
        }
        let (grammar, role) =
            if is_untagged { (&options::WHOLE, Role::Whole) } else { (&options::WRAPPED, Role::Wrapped) };
        let wrapped = tuple.unnamed.iter().map(|field| {
            let options = Options::read(&field.attrs, grammar, errors);
            Field { role, ..Field::with_options(field, options, errors) }
        });
        Some(wrapped.collect())
    }
}
