//! A struct as the derive understands it, and the rules that its text alone decides.

use std::collections::BTreeSet;

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Ident, Type};

use crate::options::{self, Errors, Options};

/// How a field gets its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Attribute,
    Block,
    Computed,
    Label,
    Meta,
    Flatten,
    Skip,
    /// Its options are wrong, so nothing more is asked of it.
    Mistaken,
}

/// The option that gives each role, and the others that go with it.
const ROLES: [(&str, Role, &[&str]); 6] = [
    ("skip", Role::Skip, &[]),
    ("meta", Role::Meta, &[]),
    ("flatten", Role::Flatten, &[]),
    ("label", Role::Label, &["rename", "validate", "replace"]),
    ("computed", Role::Computed, &["volatile", "sensitive", "rename", "alias", "from_str", "serde"]),
    ("block", Role::Block, &["optional", "default", "rename", "alias", "deprecated", "validate", "replace"]),
];

pub struct Field<'a> {
    pub ident: &'a Ident,
    pub ty: &'a Type,
    /// Its name in configuration.
    pub name: String,
    pub role: Role,
    pub options: Options,
}

pub struct Record<'a> {
    pub input: &'a DeriveInput,
    pub entity: bool,
    pub options: Options,
    /// `None` if the type is no struct with named fields.
    pub fields: Option<Vec<Field<'a>>>,
}

impl<'a> Field<'a> {
    fn read(ident: &'a Ident, field: &'a syn::Field, errors: &mut Errors) -> Field<'a> {
        let before = errors.count();
        let options = Options::read(&field.attrs, options::FIELD, "a field", errors);
        let name = options
            .get("rename")
            .and_then(|given| given.text())
            .map_or_else(|| ident.unraw().to_string(), |text| text.value());
        let role = role(&options, errors);
        Field { ident, ty: &field.ty, name, role: if errors.count() > before { Role::Mistaken } else { role }, options }
    }

    pub fn aliases(&self) -> impl Iterator<Item = &syn::LitStr> {
        self.options.given.iter().filter(|given| given.name == "alias").filter_map(|given| given.text())
    }

    /// Each name that configuration knows it by, and where that is written.
    fn names(&self) -> Vec<(String, Span)> {
        let own = (
            self.name.clone(),
            self.options.get("rename").and_then(|given| given.text()).map_or(self.ident.span(), |text| text.span()),
        );
        let is_named = !["meta", "flatten", "skip"].iter().any(|option| self.options.has(option));
        [own]
            .into_iter()
            .chain(self.aliases().map(|alias| (alias.value(), alias.span())))
            .filter(|_| is_named)
            .collect()
    }
}

fn role(options: &Options, errors: &mut Errors) -> Role {
    let chosen = ROLES.into_iter().find(|(name, ..)| options.has(name));
    for given in &options.given {
        let clash = |other: &str, advice: &str| format!("`{}` does not go with `{other}`: {advice}", given.name);
        let message = match (given.name, chosen) {
            ("default" | "optional", Some(("computed", ..))) => {
                clash("computed", "configuration never sets the field, so remove it")
            }
            (name, Some((role, _, allowed))) if name != role && !allowed.contains(&name) => {
                clash(role, "remove one of them")
            }
            ("volatile", None) => "`volatile` is for a computed field: write `computed, volatile`".to_owned(),
            ("optional", _) if options.has("default") => {
                clash("default", "a default already lets the field be left out, so remove `optional`")
            }
            ("serde", _) if options.has("from_str") => clash("from_str", "keep the one that the type supports"),
            ("default", Some(("block", ..))) if given.text().is_some() => {
                "a block's default is a Rust value, not a string".to_owned()
            }
            _ => continue,
        };
        errors.add(given.span, message);
    }
    chosen.map_or(Role::Attribute, |(_, role, _)| role)
}

impl<'a> Record<'a> {
    pub fn read(input: &'a DeriveInput, entity: bool, errors: &mut Errors) -> Record<'a> {
        let options = Options::read(&input.attrs, options::STRUCT, "a struct", errors);
        let derive = if entity { "Entity" } else { "Block" };
        let fields = match &input.data {
            Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => Some(
                data.fields
                    .iter()
                    .filter_map(|field| Some(Field::read(field.ident.as_ref()?, field, errors)))
                    .collect(),
            ),
            other => {
                let instead = if matches!(other, Data::Enum(_)) {
                    "for an enum, derive `Choice`"
                } else {
                    "for a wrapper, implement `FromValue` and `ToValue`"
                };
                errors.add(input.ident.span(), format!("`{derive}` needs a struct with named fields; {instead}"));
                None
            }
        };
        let mut record = Record { input, entity, options, fields };
        record.check(errors);
        record
    }

    pub fn fields(&self) -> &[Field<'a>] {
        self.fields.as_deref().unwrap_or_default()
    }

    fn check(&mut self, errors: &mut Errors) {
        let singleton = self.options.get("singleton");
        if let (Some(given), false) = (singleton, self.entity) {
            errors.add(given.span, "`singleton` is for an `Entity`; remove it, or derive that");
        }
        let (mut taken, mut labels, mut metas) = (BTreeSet::new(), 0, 0);
        for field in self.fields.iter_mut().flatten() {
            let before = errors.count();
            for (name, span) in field.names() {
                if let Some(message) = name_fault(&name, self.entity, !taken.insert(name.clone())) {
                    errors.add(span, message);
                }
            }
            labels += usize::from(field.role == Role::Label);
            metas += usize::from(field.role == Role::Meta);
            match field.role {
                Role::Label if singleton.is_some() => {
                    errors.add(field.ident.span(), "a singleton has no label; remove `label` or `singleton`")
                }
                Role::Label if labels > 2 => errors.add(
                    field.ident.span(),
                    "a block takes two labels at most, the subtype and the name; make this one an attribute",
                ),
                Role::Meta if metas > 1 => errors.add(field.ident.span(), "this is a second `meta` field; keep one"),
                _ => {}
            }
            if errors.count() > before {
                field.role = Role::Mistaken;
            }
        }
    }
}

fn name_fault(name: &str, entity: bool, is_taken: bool) -> Option<String> {
    let is_identifier = syn::parse::Parser::parse_str(Ident::parse_any, &name.replace('-', "_"))
        .is_ok_and(|ident| ident.unraw() == name.replace('-', "_"));
    Some(match name {
        "meta" if entity => "`meta` is built into every entity; write `#[xcl(meta)]` on a field of type `xcl::Meta` to receive it, or rename this field".to_owned(),
        "disabled" | "depends_on" if entity => {
            format!("`{name}` is built into every entity; read it from a `#[xcl(meta)]` field, or give this one `#[xcl(rename = \"…\")]`")
        }
        _ if !is_identifier || name.starts_with('-') => {
            format!("{name:?} cannot be written in configuration; use letters, digits, `_` and `-`, starting with a letter or `_`")
        }
        _ if is_taken => format!("the name `{name}` is used twice; give one of the fields another with `#[xcl(rename = \"…\")]`"),
        _ => return None,
    })
}
