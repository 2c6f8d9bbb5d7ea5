//! The bounds that a generic struct's impls need.
//!
//! They are put on type parameters, not on field types: a bound on `Vec<StructTree<T>>` inside `StructTree<T>` overflows the
//! trait solver.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Generics, Ident, parse_quote};

use crate::model::{Field, Record, Role};

/// The identifiers in some tokens, in order.
fn words(tokens: TokenStream) -> Vec<Ident> {
    let of_tree = |tree| match tree {
        TokenTree::Ident(word) => vec![word],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of_tree).collect()
}

/// What a field asks of a type parameter that it mentions. `direct` says that only containers stand around it.
fn bound(field: &Field<'_>, direct: bool) -> Option<TokenStream> {
    Some(match field.role {
        Role::Block | Role::Flatten if direct => quote!(__xcl::Block),
        Role::Attribute | Role::Computed if field.options.has("from_str") => quote!(__xcl::Parsed),
        Role::Attribute | Role::Computed if field.options.has("serde") => {
            quote!(__xcl::Serialize + __xcl::DeserializeOwned)
        }
        Role::Attribute | Role::Computed | Role::Block | Role::Flatten => quote!(__xcl::FromValue),
        _ => return None,
    })
}

pub fn bounded(record: &Record<'_>) -> Generics {
    let (mut generics, name) = (record.input.generics.clone(), &record.input.ident);
    if generics.params.is_empty() {
        return generics;
    }
    let parameters: Vec<Ident> = generics.type_params().map(|parameter| parameter.ident.clone()).collect();
    let arguments = record.input.generics.split_for_impl().1;
    let predicates = &mut generics.make_where_clause().predicates;
    predicates.push(parse_quote!(#name #arguments: 'static));
    for field in record.fields() {
        let (ty, words) = (field.ty, words(field.ty.to_token_stream()));
        let is_container = |word: &Ident| {
            ["Option", "Box", "Vec", "BTreeMap", "HashMap", "String"].iter().any(|known| word == known)
                || word.to_string().starts_with(char::is_lowercase)
        };
        for parameter in parameters.iter().filter(|parameter| words.contains(parameter)) {
            let direct = words.iter().all(|word| word == parameter || is_container(word));
            predicates
                .extend(bound(field, direct).map(|bound| -> syn::WherePredicate { parse_quote!(#parameter: #bound) }));
            if matches!(field.role, Role::Computed | Role::Skip)
                || (field.role == Role::Attribute && field.options.has("optional") && direct)
            {
                predicates.push(parse_quote!(#ty: ::core::default::Default));
            }
        }
    }
    generics
}
