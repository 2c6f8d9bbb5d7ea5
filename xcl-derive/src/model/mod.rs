//! A struct or an enum as the derives understand it, and the rules that its text alone decides.

mod field;
mod forms;
mod variant;

use std::collections::BTreeSet;

use syn::ext::IdentExt;
use syn::{Data, DataEnum, DataStruct, DeriveInput, Fields, Ident, LitStr};

use crate::case::Case;
use crate::options::{self, Errors, Options};
pub use field::{Fallback, Field, Role};
pub use variant::Variant;

/// Which of the two derives a [`Record`] has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Derive {
    Entity,
    Block,
}

/// A type that derives `Entity` or `Block`.
pub struct Record<'a> {
    pub input: &'a DeriveInput,
    pub derive: Derive,
    pub options: Options,
    pub shape: Shape<'a>,
}

pub enum Shape<'a> {
    Struct(Vec<Field<'a>>),
    Enum(Vec<(Variant<'a>, Vec<Field<'a>>)>),
    /// The derive does not take such a type.
    Mistaken,
}

impl<'a> Record<'a> {
    pub fn read(input: &'a DeriveInput, derive: Derive, errors: &mut Errors) -> Record<'a> {
        let grammar = if matches!(input.data, Data::Enum(_)) { &options::ENUM } else { &options::STRUCT };
        let options = Options::read(&input.attrs, grammar, errors);
        let mut record = Record { input, derive, options, shape: Shape::Mistaken };
        record.check_options(errors);
        let refusal = match &input.data {
            Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => {
                record.shape = record.read_struct(data, errors);
                return record;
            }
            Data::Enum(data) if !data.variants.is_empty() => {
                record.shape = record.read_enum(data, errors);
                return record;
            }
            Data::Enum(_) => "an enum with at least one variant",
            _ => "a struct with named fields, or an enum; for a wrapper, derive `Newtype`",
        };
        errors.add(input.ident.span(), format!("`{derive:?}` needs {refusal}"));
        record
    }

    /// The fields of the struct, or of every variant.
    pub fn all_fields(&self) -> Vec<&Field<'a>> {
        match &self.shape {
            Shape::Struct(fields) => fields.iter().collect(),
            Shape::Enum(variants) => variants.iter().flat_map(|(_, fields)| fields).collect(),
            Shape::Mistaken => Vec::new(),
        }
    }

    /// The key that names the variant, in an enum that derives `Block`.
    pub fn tag(&self) -> Option<String> {
        let has_tag = self.derive == Derive::Block && matches!(self.input.data, Data::Enum(_)) && !self.is_untagged();
        has_tag.then(|| self.options.text("tag").map_or_else(|| "type".to_owned(), |tag| tag.value()))
    }

    pub fn is_untagged(&self) -> bool {
        self.derive == Derive::Block && self.options.has("untagged")
    }

    /// The version of an entity's saved form.
    pub fn version(&self) -> u32 {
        self.options.get("version").and_then(options::Given::version).unwrap_or(1)
    }

    fn check_options(&self, errors: &mut Errors) {
        for name in ["any_name", "singleton", "version", "upgrade"] {
            if let (Some(given), Derive::Block) = (self.options.get(name), self.derive) {
                errors.add(given.span, format!("`{name}` is for an `Entity`; remove it, or derive that"));
            }
        }
        if let (Some(given), Derive::Entity, 1) = (self.options.get("upgrade"), self.derive, self.version()) {
            errors.add(given.span, "`upgrade` runs only for state of a lower version; add `version = 2`");
        }
        for name in ["shorthand", "untagged"] {
            if let (Some(given), Derive::Entity) = (self.options.get(name), self.derive) {
                errors.add(
                    given.span,
                    format!("an entity is always a block with a header, so `{name}` is for a `Block`"),
                );
            }
        }
        if let Some(given) = self.options.get("any_name").filter(|_| self.options.has("singleton")) {
            errors.add(given.span, "a singleton has no name; remove `any_name` or `singleton`");
        }
        let Some(tag) = self.options.text("tag") else { return };
        if self.is_untagged() {
            errors.add(tag.span(), "`tag` does not go with `untagged`: remove one of them");
        } else if !is_identifier(&tag.value()) {
            errors.add(tag.span(), unwritable(&tag.value()));
        }
    }

    fn read_struct(&self, data: &'a DataStruct, errors: &mut Errors) -> Shape<'a> {
        let case = Case::read(&self.options, errors);
        let in_default_struct = self.options.has("default");
        let read = |field| Field { in_default_struct, ..Field::read(field, case, errors) };
        let mut fields: Vec<Field<'a>> = data.fields.iter().map(read).collect();
        self.check_fields(&mut fields, errors);
        forms::check_shorthand(&self.options, &fields, errors);
        Shape::Struct(fields)
    }

    fn read_enum(&self, data: &'a DataEnum, errors: &mut Errors) -> Shape<'a> {
        let mut variants = Vec::new();
        for variant in Variant::read_all(data, &self.options, &options::VARIANT, errors) {
            for (name, span) in variant.names() {
                if self.derive == Derive::Entity && !is_subtype(&name) {
                    let fix = "give the variant `#[xcl(rename = \"…\")]` with a name of `A-Z a-z 0-9 _ -`";
                    errors.add(span, format!("{name:?} cannot be a part of an address; {fix}"));
                }
            }
            if let Some(mut fields) = variant.read_fields(self.is_untagged(), errors) {
                self.check_fields(&mut fields, errors);
                variants.push((variant, fields));
            }
        }
        if self.is_untagged() {
            forms::check_variants(&variants, errors);
        }
        if variants.len() == data.variants.len() { Shape::Enum(variants) } else { Shape::Mistaken }
    }

    /// Checks the fields of one struct or variant against each other.
    fn check_fields(&self, fields: &mut [Field<'a>], errors: &mut Errors) {
        fields.iter_mut().for_each(|field| field.note_generics(&self.input.generics));
        let mut taken = BTreeSet::new();
        for index in 0..fields.len() {
            let before = errors.count();
            let field = &fields[index];
            for (name, span) in field.names() {
                let is_new = taken.insert(name.clone());
                if let Some(message) = self.name_fault(&name) {
                    errors.add(span, message);
                } else if !is_new {
                    let fix = "give one of the fields another with `#[xcl(rename = \"…\")]`";
                    errors.add(span, format!("the name `{name}` is used twice; {fix}"));
                }
            }
            if let Some(to) = field.options.text("to").filter(|to| !is_identifier(&to.value())) {
                errors.add(to.span(), "`to` takes the keyword that entities are registered under, such as \"plugin\"");
            }
            let earlier = fields[..index].iter().filter(|other| other.role == field.role).count();
            if let Some(message) = self.role_fault(field.role, earlier) {
                errors.add(field.span(), message);
            }
            if errors.count() > before {
                fields[index].role = Role::Mistaken;
            }
        }
    }

    /// What is wrong with a field of this role after `earlier` others of it.
    fn role_fault(&self, role: Role, earlier: usize) -> Option<&'static str> {
        Some(match (role, earlier) {
            (Role::Label, _) if self.options.has("singleton") => {
                "a singleton has no label; remove `label` or `singleton`"
            }
            (Role::Label, 1..) if self.tag().is_some() => {
                "a variant's block takes one label after the variant, its name; make this one an attribute"
            }
            (Role::Label, 2..) => {
                "a block takes two labels at most, the subtype and the name; make this one an attribute"
            }
            (Role::Meta, 1..) => "this is a second `meta` field; keep one",
            (Role::Rest, 1..) => "this is a second `rest` field; keep one",
            _ => return None,
        })
    }

    fn name_fault(&self, name: &str) -> Option<String> {
        let is_entity = self.derive == Derive::Entity;
        Some(match name {
            "meta" if is_entity => "`meta` is built into every entity; write `#[xcl(meta)]` on a field of type \
                `xcl::Meta` to receive it, or rename this field"
                .to_owned(),
            "disabled" | "depends_on" if is_entity => format!(
                "`{name}` is built into every entity; read it from a `#[xcl(meta)]` field, or give this one \
                `#[xcl(rename = \"…\")]`"
            ),
            _ if !is_identifier(name) => unwritable(name),
            _ if self.tag().or(self.options.text("tag").map(LitStr::value)).as_deref() == Some(name) => format!(
                "`{name}` is the key that names the variant; give this field `#[xcl(rename = \"…\")]`, or the enum \
                `#[xcl(tag = \"…\")]`"
            ),
            _ => return None,
        })
    }
}

/// Whether HCL takes the name without quotes.
fn is_identifier(name: &str) -> bool {
    let as_rust = name.replace('-', "_");
    let parsed = syn::parse::Parser::parse_str(Ident::parse_any, &as_rust);
    !name.starts_with('-') && parsed.is_ok_and(|ident| ident.unraw() == as_rust)
}

fn is_subtype(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-')
        && !name.bytes().all(|byte| byte.is_ascii_digit())
        && !matches!(name, "resource" | "module" | "output" | "variable")
}

fn unwritable(name: &str) -> String {
    format!(
        "{name:?} cannot be written in configuration; use letters, digits, `_` and `-`, starting with a letter or `_`"
    )
}
