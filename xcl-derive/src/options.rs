//! Reads `#[xcl(…)]` and doc comments. A mistake is recorded, and reading goes on.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream, TokenTree};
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
    /// A flag's name, or nothing.
    Flag,
    Letter,
    /// A whole number from 1 on.
    Version,
}

/// What follows an option's name where it stands.
fn takes(name: &str, grammar: &Grammar) -> Takes {
    match name {
        "alias" | "rename" | "rename_all" | "shorthand" | "tag" | "to" => Takes::Text,
        "crate" | "upgrade" | "validate" | "with" => Takes::Path,
        "version" => Takes::Version,
        "default" if grammar.place == FIELD.place => Takes::Expression,
        "deprecated" => Takes::Advice,
        "flag" => Takes::Flag,
        "short" => Takes::Letter,
        _ => Takes::Nothing,
    }
}

/// The options of one kind of item.
pub struct Grammar {
    /// The item, for messages.
    place: &'static str,
    options: &'static [&'static str],
}

pub const FIELD: Grammar = Grammar {
    place: "a field",
    options: &[
        "alias",
        "block",
        "computed",
        "default",
        "deprecated",
        "flag",
        "flatten",
        "from_str",
        "include",
        "label",
        "merge",
        "meta",
        "optional",
        "relative",
        "rename",
        "replace",
        "rest",
        "sensitive",
        "serde",
        "short",
        "skip",
        "to",
        "validate",
        "volatile",
        "with",
    ],
};
pub const STRUCT: Grammar = Grammar {
    place: "a struct",
    options: &[
        "any_name",
        "crate",
        "default",
        "rename_all",
        "shorthand",
        "singleton",
        "upgrade",
        "validate",
        "version",
    ],
};
pub const ENUM: Grammar = Grammar {
    place: "an enum with data",
    options: &["any_name", "crate", "rename_all", "tag", "untagged", "upgrade", "validate", "version"],
};
pub const VARIANT: Grammar = Grammar { place: "a variant", options: &["alias", "rename", "rename_all"] };
pub const WRAPPED: Grammar = Grammar { place: "the struct that a variant wraps", options: &[] };
pub const WHOLE: Grammar = Grammar {
    place: "what a variant of an untagged enum wraps",
    options: &["from_str", "relative", "sensitive", "serde", "to", "validate", "with"],
};
pub const CHOICE: Grammar = Grammar { place: "a `Choice`", options: &["crate", "rename_all"] };
pub const CHOICE_VARIANT: Grammar = Grammar { place: "a variant of a `Choice`", options: &["alias", "rename"] };
pub const NEWTYPE: Grammar = Grammar { place: "a `Newtype`", options: &["crate", "validate"] };
pub const NEWTYPE_FIELD: Grammar = Grammar {
    place: "the field of a `Newtype`",
    options: &["from_str", "relative", "sensitive", "serde", "validate", "with"],
};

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

    pub fn letter(&self) -> Option<char> {
        match self.value.as_ref().map(ungroup) {
            Some(Expr::Lit(ExprLit { lit: Lit::Char(letter), .. })) => {
                Some(letter.value()).filter(|c| c.is_alphanumeric())
            }
            _ => None,
        }
    }

    fn is_flag_name(&self) -> bool {
        self.text().map(LitStr::value).is_some_and(|name| {
            name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        })
    }

    pub fn version(&self) -> Option<u32> {
        match self.value.as_ref().map(ungroup) {
            Some(Expr::Lit(ExprLit { lit: Lit::Int(number), .. })) => number.base10_parse().ok().filter(|n| *n > 0),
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
    pub fn read(attributes: &[Attribute], grammar: &Grammar, errors: &mut Errors) -> Options {
        let mut options = Options { given: Vec::new(), doc: doc(attributes) };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("xcl")) {
            let read = attribute.parse_args_with(|input: ParseStream<'_>| {
                while !input.is_empty() {
                    if let Err(error) = options.read_one(input, grammar) {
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

    fn read_one(&mut self, input: ParseStream<'_>, grammar: &Grammar) -> syn::Result<()> {
        let word = Ident::parse_any(input)?;
        let refuse = |message: String| Err(syn::Error::new(word.span(), message));
        let Some(&name) = grammar.options.iter().find(|name| word == name) else {
            return refuse(unknown(&word.to_string(), grammar));
        };
        let takes = takes(name, grammar);
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        let given = Given { name, span: word.span(), value };
        let (fits, form) = match takes {
            Takes::Nothing => (given.value.is_none(), ""),
            Takes::Text => (given.text().is_some(), " = \"name\""),
            Takes::Advice => (given.value.is_none() || given.text().is_some(), " = \"what to use instead\""),
            Takes::Path => (matches!(given.value.as_ref().map(ungroup), Some(Expr::Path(_))), " = some::path"),
            Takes::Expression => (given.value.is_some(), " = VALUE"),
            Takes::Flag => (given.value.is_none() || given.is_flag_name(), " = \"name-without-the-first-dashes\""),
            Takes::Letter => (given.letter().is_some(), " = 'x'"),
            Takes::Version => (given.version().is_some(), " = 2"),
        };
        if !fits || !(input.is_empty() || input.peek(Token![,])) {
            let instead = if takes == Takes::Expression { ", or `optional` for the type's own `Default`" } else { "" };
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

    pub fn text(&self, name: &str) -> Option<&LitStr> {
        self.get(name)?.text()
    }

    pub fn aliases(&self) -> impl Iterator<Item = &LitStr> {
        self.given.iter().filter(|given| given.name == "alias").filter_map(Given::text)
    }

    /// An item's name and its aliases, each with its place. The name is at `span` unless `rename` gives it.
    pub fn names(&self, name: &str, span: Span) -> Vec<(String, Span)> {
        let mut names = vec![(name.to_owned(), self.text("rename").map_or(span, LitStr::span))];
        names.extend(self.aliases().map(|alias| (alias.value(), alias.span())));
        names
    }
}

fn unknown(word: &str, Grammar { place, options }: &Grammar) -> String {
    if options.is_empty() {
        return format!("`{word}` does not apply to {place}; put it on a field of that struct");
    }
    if [NEWTYPE_FIELD.place, WHOLE.place].contains(place) && FIELD.options.contains(&word) {
        return format!("`{word}` does not apply to {place}; put it on each field that has this type");
    }
    if let Some(owner) = [FIELD, STRUCT, ENUM].into_iter().find(|other| other.options.contains(&word)) {
        return format!("`{word}` does not apply to {place}; it goes on {}", owner.place);
    }
    let nearest = options.iter().map(|name| (strsim::osa_distance(&word.to_lowercase(), name), name)).min();
    match nearest {
        Some((distance, near)) if distance <= (near.len() / 3).max(1) => {
            format!("unknown option `{word}`; did you mean `{near}`?")
        }
        _ => format!("unknown option `{word}`; {place} takes: {}", options.join(", ")),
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
