//! The rules that need other types than the derived one. Each is a constant, spanned at its field.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::Member;
use syn::ext::IdentExt;

use super::field::{codec, description};
use super::{foreign, local};
use crate::model::{Field, Record, Role, Shape};

/// A generic type's rules cannot stand alone. They go in a function, and fire when that is compiled.
#[derive(Default)]
pub struct Rules {
    pub items: TokenStream,
    pub statements: TokenStream,
}

pub fn of(record: &Record<'_>) -> Rules {
    let table = quote!(<Self as __xcl::Record>::__XCL_STRUCT);
    let mut rules = Vec::new();
    match &record.shape {
        Shape::Struct(fields) => {
            rules.extend(of_fields(fields, &table));
            let shorthand = record.options.text("shorthand").map(|name| name.value());
            for field in
                fields.iter().filter(|field| field.role == Role::Attribute && Some(&field.name) == shorthand.as_ref())
            {
                let description = description(field);
                rules.push(rule(quote!(shorthand(&#description)), field.span()));
            }
        }
        Shape::Enum(variants) => {
            for (position, (variant, fields)) in variants.iter().enumerate() {
                if record.is_untagged() && position > 0 {
                    rules.push(rule(quote!(untagged(#table, #position)), variant.ident().span()));
                }
                rules.extend(of_fields(fields, &quote!(&#table.variants[#position].body)));
            }
        }
        Shape::Mistaken => {}
    }
    if record.input.generics.params.is_empty() {
        Rules { items: replace_self(quote!(#(const _: () = #rules;)*), &record.input.ident), ..Rules::default() }
    } else {
        Rules { statements: quote!(#(const { #rules };)*), ..Rules::default() }
    }
}

/// The rules for the fields of one struct or variant, whose description is `table`.
fn of_fields(fields: &[Field<'_>], table: &TokenStream) -> Vec<TokenStream> {
    let has_base = fields.iter().any(Field::is_base);
    let mut rules = Vec::new();
    for (index, field) in fields.iter().filter(|field| field.is_listed()).enumerate() {
        let mut calls = of_field(field);
        if has_base {
            calls.insert(0, quote!(with_flatten(#table, #index)));
        }
        rules.extend(calls.into_iter().map(|call| rule(call, field.span())));
    }
    rules
}

/// Fails the build at a place if a call of one of `__xcl::rules` gives a message.
fn rule(call: TokenStream, place: Span) -> TokenStream {
    let message = local("message");
    let refuse = quote_spanned!(place=> ::core::panic!("{}", #message));
    quote!(if let ::core::option::Option::Some(#message) = __xcl::rules::#call.text() { #refuse })
}

/// The calls that check a field's options against its type.
fn of_field(field: &Field<'_>) -> Vec<TokenStream> {
    let Field { member, ty, options, .. } = field;
    let name = if let Member::Named(ident) = member { format!("`{}`", ident.unraw()) } else { "this".to_owned() };
    let mut calls = Vec::new();
    for option in ["to", "merge"].into_iter().filter(|option| options.has(option)) {
        let (rule, description) = (Ident::new(option, Span::call_site()), description(field));
        calls.push(quote!(#rule(&#description)));
    }
    if field.role == Role::Block {
        let codec = codec(field);
        calls.push(quote!(block(&#codec::TYPE, #codec::BODY)));
    }
    if let Some(is_writable) = foreign::is_writable(field).filter(|_| field.role == Role::Computed) {
        let advice = format!(
            "{name} is `computed`, so state saves it, but its type has no `Display` or `Serialize`; write `with = module`"
        );
        calls.push(quote!(require(#is_writable, #advice)));
    }
    if options.has("sensitive") && !field.is_foreign() {
        let description = description(field);
        let advice = format!("{name} is marked `sensitive`, but its type is plain; wrap it as `xcl::Sensitive<…>`");
        calls.push(quote!(require(#description.is_sensitive(), #advice)));
    }
    if options.has("optional") {
        let advice = format!(
            "{name} is marked `optional`, but its type has no `Default`; write `default = …`, or make it an `Option`"
        );
        calls.push(quote!(require(__xcl::Probe::<#ty>::DEFAULT.is_some() || __xcl::Probe::<#ty>::IS_STRUCT, #advice)));
    }
    calls
}

fn replace_self(tokens: TokenStream, name: &Ident) -> TokenStream {
    let replace = |tree| match tree {
        TokenTree::Ident(word) if word == "Self" => TokenTree::Ident(name.clone()),
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), name));
            replaced.set_span(group.span());
            TokenTree::Group(replaced)
        }
        other => other,
    };
    tokens.into_iter().map(replace).collect()
}
