//! The output of `Choice`.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields};

use crate::expand::local;
use crate::options::{self, Errors, Options};

/// `RoundRobin` as `round_robin`, and `HTTPProxy` as `http_proxy`.
fn snake_case(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, c) in chars.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| chars[before]).filter(|before| *before != '_');
        let starts_word = before.is_some_and(|before| {
            !before.is_uppercase() || chars.get(index + 1).is_some_and(|next| next.is_lowercase())
        });
        snake.extend((c.is_uppercase() && starts_word).then_some('_').into_iter().chain(c.to_lowercase()));
    }
    snake
}

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::read(&input.attrs, options::ENUM, "an enum", &mut errors);
    let variants: Vec<_> = if let Data::Enum(data) = &input.data { data.variants.iter().collect() } else { Vec::new() };
    if variants.is_empty() {
        errors
            .add(input.ident.span(), "`Choice` needs an enum with at least one variant; for a struct, derive `Block`");
    }
    let (mut idents, mut names, mut docs, mut taken) = (Vec::new(), Vec::new(), Vec::new(), BTreeSet::new());
    for variant in variants {
        let own = Options::read(&variant.attrs, options::VARIANT, "a variant", &mut errors);
        let name = own
            .get("rename")
            .and_then(|given| given.text())
            .map_or_else(|| snake_case(&variant.ident.unraw().to_string()), |text| text.value());
        if !matches!(variant.fields, Fields::Unit) {
            errors.add(
                variant.ident.span(),
                "a variant of a `Choice` holds no data; for an enum with data, mark the field `#[xcl(serde)]`",
            );
        } else if !taken.insert(name.clone()) {
            errors.add(
                variant.ident.span(),
                format!(
                    "the name `{name}` is used twice; give one of the variants another with `#[xcl(rename = \"…\")]`"
                ),
            );
        } else {
            idents.push(&variant.ident);
            names.push(name);
            docs.push(own.doc);
        }
    }
    let (name, value, positions) = (&input.ident, local("value"), 0..idents.len());
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let others = (errors.count() > 0).then(|| quote!(_ => "",));
    let items = options.scope(quote! {
        #[automatically_derived]
        impl #parameters __xcl::FromValue for #name #arguments #bounds {
            const __XCL_TYPE: __xcl::Type = __xcl::Type::Choice(&[#((#names, #docs)),*]);

            fn from_value(#value: &__xcl::Value) -> __xcl::Decoded<Self> {
                match __xcl::choice(#value, &[#(#names),*])? {
                    #(#positions => ::core::result::Result::Ok(Self::#idents),)*
                    _ => __xcl::mistaken(),
                }
            }
        }

        #[automatically_derived]
        impl #parameters __xcl::ToValue for #name #arguments #bounds {
            fn to_value(&self) -> __xcl::Value {
                __xcl::ToValue::to_value(match self { #(Self::#idents => #names,)* #others })
            }
        }
    });
    let errors = errors.into_tokens();
    quote!(#errors #items)
}
