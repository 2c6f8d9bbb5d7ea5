//! Reads `#[xcl(…)]` and doc comments. A mistake is recorded, and reading goes on.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, LitStr, Meta, Token};

/// The mistakes found so far.
#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn add(&mut self, span: Span, message: impl Display) {
        self.0.push(syn::Error::new(span, message));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.iter().map(syn::Error::to_compile_error).collect()
    }
}

/// What follows an option's name.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    Text,
    /// A string, or nothing.
    Advice,
    Path,
    Expression,
}

/// The options of one kind of item.
pub type Grammar = &'static [(&'static str, Takes)];

pub const FIELD: Grammar = &[
    ("alias", Takes::Text),
    ("block", Takes::Nothing),
    ("computed", Takes::Nothing),
    ("default", Takes::Expression),
    ("deprecated", Takes::Advice),
    ("flatten", Takes::Nothing),
    ("from_str", Takes::Nothing),
    ("label", Takes::Nothing),
    ("meta", Takes::Nothing),
    ("optional", Takes::Nothing),
    ("rename", Takes::Text),
    ("replace", Takes::Nothing),
    ("sensitive", Takes::Nothing),
    ("serde", Takes::Nothing),
    ("skip", Takes::Nothing),
    ("validate", Takes::Path),
    ("volatile", Takes::Nothing),
];
pub const STRUCT: Grammar = &[("crate", Takes::Path), ("singleton", Takes::Nothing), ("validate", Takes::Path)];
pub const ENUM: Grammar = &[("crate", Takes::Path)];
pub const VARIANT: Grammar = &[("rename", Takes::Text)];

/// One option as it is written.
pub struct Given {
    pub name: &'static str,
    pub span: Span,
    pub value: Option<Expr>,
}

impl Given {
    pub fn text(&self) -> Option<&LitStr> {
        match self.value.as_ref().map(ungroup) {
            Some(Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => Some(text),
            _ => None,
        }
    }
}

/// `macro_rules!` wraps what it passes on in an invisible group.
fn ungroup(expr: &Expr) -> &Expr {
    if let Expr::Group(group) = expr { ungroup(&group.expr) } else { expr }
}

#[derive(Default)]
pub struct Options {
    pub given: Vec<Given>,
    pub doc: String,
}

impl Options {
    /// `place` says where they stand, as in "a field".
    pub fn read(attributes: &[Attribute], grammar: Grammar, place: &str, errors: &mut Errors) -> Options {
        let mut options = Options { given: Vec::new(), doc: doc(attributes) };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("xcl")) {
            let read = attribute.parse_args_with(|input: ParseStream<'_>| {
                while !input.is_empty() {
                    if let Err(error) = options.read_one(input, grammar, place) {
                        errors.0.push(error);
                        while !input.is_empty() && !input.peek(Token![,]) {
                            input.parse::<TokenTree>()?;
                        }
                    }
                    if !input.is_empty() {
                        input.parse::<Token![,]>()?;
                    }
                }
                Ok(())
            });
            errors.0.extend(read.err());
        }
        options
    }

    fn read_one(&mut self, input: ParseStream<'_>, grammar: Grammar, place: &str) -> syn::Result<()> {
        let word = Ident::parse_any(input)?;
        let refuse = |message: String| Err(syn::Error::new(word.span(), message));
        let Some(&(name, takes)) = grammar.iter().find(|(name, _)| word == name) else {
            return refuse(unknown(&word.to_string(), grammar, place));
        };
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        let given = Given { name, span: word.span(), value };
        let (fits, form) = match takes {
            Takes::Nothing => (given.value.is_none(), ""),
            Takes::Text => (given.text().is_some(), " = \"name\""),
            Takes::Advice => (given.value.is_none() || given.text().is_some(), " = \"what to use instead\""),
            Takes::Path => (matches!(given.value.as_ref().map(ungroup), Some(Expr::Path(_))), " = some::path"),
            Takes::Expression => (given.value.is_some(), " = VALUE"),
        };
        if !fits || !(input.is_empty() || input.peek(Token![,])) {
            let instead = if name == "default" { ", or `optional` for the type's own `Default`" } else { "" };
            return refuse(format!("write this option as `{name}{form}`{instead}"));
        }
        if name != "alias" && self.has(name) {
            return refuse(format!("`{name}` is given twice; remove one"));
        }
        self.given.push(given);
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&Given> {
        self.given.iter().find(|given| given.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.get(name)?.value.as_ref()
    }

    /// Puts generated items in a scope of their own, where `__xcl` is the runtime crate's private module.
    pub fn scope(&self, items: TokenStream) -> TokenStream {
        let runtime = self.value("crate").map_or_else(|| quote!(::xcl), |path| quote!(#path));
        quote! {
            #[allow(deprecated, unused_qualifications, clippy::absolute_paths)]
            const _: () = {
                use #runtime::__private as __xcl;
                #[allow(unused_imports)]
                use #runtime::__private::{NoTree as _, Otherwise as _};
                #items
            };
        }
    }
}

fn unknown(word: &str, grammar: Grammar, place: &str) -> String {
    let names = || grammar.iter().map(|(name, _)| *name);
    let nearest = names().map(|name| (strsim::osa_distance(&word.to_lowercase(), name), name)).min();
    let belongs = [(FIELD, "a field"), (STRUCT, "the struct")]
        .into_iter()
        .find(|(other, _)| other.iter().any(|(name, _)| *name == word));
    match (nearest.filter(|(distance, name)| *distance <= (name.len() / 3).max(1)), belongs) {
        (_, Some((_, owner))) => format!("`{word}` does not apply to {place}; it goes on {owner}"),
        (Some((_, near)), _) => format!("unknown option `{word}`; did you mean `{near}`?"),
        _ => format!("unknown option `{word}`; {place} takes: {}", names().collect::<Vec<_>>().join(", ")),
    }
}

/// The doc comment, without the space that follows each `///`.
fn doc(attributes: &[Attribute]) -> String {
    let comments = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match ungroup(&pair.value) {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    });
    let text = comments.collect::<Vec<_>>().join("\n");
    text.lines()
        .map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end())
        .collect::<Vec<_>>()
        .join("\n")
        .trim()
        .to_owned()
}
