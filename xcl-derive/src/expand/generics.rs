//! The bounds that a generic type's impls need.
//!
//! They are put on type parameters, not on field types: a bound on `Vec<Tree<T>>` inside `Tree<T>` overflows the
//! trait solver.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Generics, Ident, parse_quote};

use crate::model::{Field, Role};

/// Whether a word of a type names a container of the standard library, or a module on the way to one.
fn is_container(word: &Ident) -> bool {
    ["Option", "Box", "Vec", "BTreeMap", "HashMap", "IndexMap", "String"].iter().any(|known| word == known)
        || word.to_string().starts_with(char::is_lowercase)
}

/// What a field asks of a type parameter that it mentions. `direct` says that only containers stand around it.
fn bound(field: &Field<'_>, direct: bool) -> Option<TokenStream> {
    Some(match field.role {
        Role::Label | Role::Meta | Role::Skip | Role::Mistaken => return None,
        _ if field.options.has("with") => return None,
        Role::Block | Role::Flatten if direct => quote!(__xcl::Block),
        Role::Wrapped if direct => quote!(__xcl::Record),
        _ if field.options.has("from_str") => quote!(__xcl::Parsed),
        _ if field.options.has("serde") => quote!(__xcl::Serialize + __xcl::DeserializeOwned),
        _ => quote!(__xcl::FromValue),
    })
}

/// The type's generics, with the bounds that these fields of it need.
pub fn bounded(input: &DeriveInput, fields: &[&Field<'_>]) -> Generics {
    let mut generics = input.generics.clone();
    if generics.params.is_empty() {
        return generics;
    }
    let name = &input.ident;
    let arguments = input.generics.split_for_impl().1;
    let predicates = &mut generics.make_where_clause().predicates;
    predicates.push(parse_quote!(#name #arguments: 'static));
    for field in fields {
        let ty = field.ty;
        let words = field.words();
        let parameters = input.generics.type_params().map(|parameter| &parameter.ident);
        for parameter in parameters.filter(|parameter| words.contains(parameter)) {
            let direct = words.iter().all(|word| word == parameter || is_container(word));
            if let Some(bound) = bound(field, direct) {
                predicates.push(parse_quote!(#parameter: #bound));
            }
            let is_optional = field.role == Role::Attribute && field.options.has("optional");
            if matches!(field.role, Role::Computed | Role::Skip) || (is_optional && direct) {
                predicates.push(parse_quote!(#ty: ::core::default::Default));
            }
        }
    }
    generics
}
