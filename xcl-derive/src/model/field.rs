//! One field, and the options that go together on it.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Generics, Ident, LitStr, Member, Type};

use crate::case::Case;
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
    /// The one field of a variant such as `Bearer(Token)`, whose struct's fields are the variant's.
    Wrapped,
    /// The one field of a variant such as `Count(u16)` in an untagged enum, which takes the whole value.
    Whole,
    Rest,
    Skip,
    /// Its options are wrong, so nothing more is asked of it.
    Mistaken,
}

/// The option that gives each role, and the others that go with it.
const ROLES: [(&str, Role, &[&str]); 7] = [
    ("skip", Role::Skip, &[]),
    ("meta", Role::Meta, &[]),
    ("flatten", Role::Flatten, &[]),
    ("rest", Role::Rest, &["sensitive", "validate", "replace"]),
    ("label", Role::Label, &["rename", "validate", "replace"]),
    ("computed", Role::Computed, &["volatile", "sensitive", "rename", "alias", "from_str", "serde", "with"]),
    (
        "block",
        Role::Block,
        &["optional", "default", "rename", "alias", "deprecated", "validate", "replace", "merge", "flag"],
    ),
];

/// What a field is when it is left out.
pub enum Fallback<'a> {
    None,
    /// `default = "…"`, which is read as configuration would be.
    Text(&'a LitStr),
    /// `default = EXPR`.
    Expression(&'a Expr),
    Optional,
    /// The same field of its struct's `Default`.
    OfStruct,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    /// Its name in configuration.
    pub name: String,
    pub role: Role,
    pub options: Options,
    /// Its struct is marked `default`.
    pub in_default_struct: bool,
    /// Its type mentions a generic parameter.
    pub is_generic: bool,
}

impl<'a> Field<'a> {
    /// A field of a struct or a variant, whose `rename_all` is `case`.
    pub fn read(field: &'a syn::Field, case: Option<Case>, errors: &mut Errors) -> Field<'a> {
        let before = errors.count();
        let mut read = Field::with_options(field, Options::read(&field.attrs, &options::FIELD, errors), errors);
        if let Some(name) = read.options.text("rename") {
            read.name = name.value();
        } else if let Some(case) = case {
            read.name = case.of_field(&read.name);
        }
        if errors.count() > before {
            read.role = Role::Mistaken;
        }
        read
    }

    /// A field under its Rust name; one without a name is the only one of its type.
    pub fn with_options(field: &'a syn::Field, options: Options, errors: &mut Errors) -> Field<'a> {
        Field {
            member: field.ident.clone().map_or_else(|| Member::from(0), Member::Named),
            ty: &field.ty,
            name: field.ident.as_ref().map(|ident| ident.unraw().to_string()).unwrap_or_default(),
            role: role(&options, errors),
            options,
            in_default_struct: false,
            is_generic: false,
        }
    }

    /// Where a mistake in the field is reported.
    pub fn span(&self) -> Span {
        match &self.member {
            Member::Named(ident) => ident.span(),
            Member::Unnamed(_) => self.ty.span(),
        }
    }

    /// Whether the fields of its struct are its owner's own.
    pub fn is_base(&self) -> bool {
        matches!(self.role, Role::Flatten | Role::Wrapped)
    }

    /// Whether its type is read by another crate's code, or by a module of the program's.
    pub fn is_foreign(&self) -> bool {
        ["from_str", "serde", "with"].iter().any(|option| self.options.has(option))
    }

    /// The identifiers in its type, in order.
    pub fn words(&self) -> Vec<Ident> {
        words(self.ty.to_token_stream())
    }

    /// Takes note of the generic parameters of its owner.
    pub fn note_generics(&mut self, generics: &Generics) {
        let (types, constants) =
            (generics.type_params().map(|it| &it.ident), generics.const_params().map(|it| &it.ident));
        let words = self.words();
        self.is_generic =
            types.chain(constants).any(|parameter| words.iter().any(|word| word == parameter || word == "Self"));
    }

    /// Whether it has an entry in its struct's table.
    pub fn is_listed(&self) -> bool {
        !matches!(self.role, Role::Skip | Role::Mistaken)
    }

    pub fn fallback(&self) -> Fallback<'_> {
        if let Some(text) = self.options.text("default") {
            Fallback::Text(text)
        } else if let Some(expression) = self.options.value("default") {
            Fallback::Expression(expression)
        } else if self.options.has("optional") {
            Fallback::Optional
        } else if self.in_default_struct && matches!(self.role, Role::Attribute | Role::Block | Role::Skip) {
            Fallback::OfStruct
        } else {
            Fallback::None
        }
    }

    /// Each name that configuration knows it by, and where that is written.
    pub fn names(&self) -> Vec<(String, Span)> {
        let is_nameless = ["meta", "flatten", "rest", "skip"].iter().any(|option| self.options.has(option));
        if is_nameless || matches!(self.member, Member::Unnamed(_)) {
            return Vec::new();
        }
        self.options.names(&self.name, self.span())
    }
}

fn words(tokens: TokenStream) -> Vec<Ident> {
    let of_tree = |tree| match tree {
        TokenTree::Ident(word) => vec![word],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of_tree).collect()
}

/// The role that the options give, with an error for each option that does not go with another.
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
            ("short", _) if !options.has("flag") => "`short` is for a flag: write `flag, short = 'x'`".to_owned(),
            ("flag", _) if options.has("include") => {
                clash("include", "only a file can name the files that it includes")
            }
            ("optional", _) if options.has("default") => {
                clash("default", "a default already lets the field be left out, so remove `optional`")
            }
            ("serde", _) if options.has("from_str") => clash("from_str", "keep the one that the type supports"),
            ("with", _) if options.has("from_str") || options.has("serde") => clash(
                if options.has("serde") { "serde" } else { "from_str" },
                "the module reads the value, so remove that",
            ),
            ("serde" | "from_str" | "with", _) if options.has("relative") => {
                clash("relative", "a `PathBuf` is read without it, so remove it")
            }
            ("default", Some(("block", ..))) if given.text().is_some() => {
                "a block's default is a Rust value, not a string".to_owned()
            }
            _ => continue,
        };
        errors.add(given.span, message);
    }
    chosen.map_or(Role::Attribute, |(_, role, _)| role)
}
