//! A type's description together with those of the types that it holds, for `check_config!`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Generics, parse_quote};

use crate::model::{Field, Record, Shape};

pub fn of_record(record: &Record<'_>, generics: &Generics) -> TokenStream {
    let table = quote!(<Self as __xcl::Record>::__XCL_STRUCT);
    let children = match &record.shape {
        Shape::Struct(fields) => of_fields(fields),
        Shape::Enum(variants) => {
            let variants = variants.iter().enumerate();
            variants
                .map(|(position, (_, fields))| node(quote!(&#table.variants[#position].body), of_fields(fields)))
                .collect()
        }
        Shape::Mistaken => Vec::new(),
    };
    impls(&record.input.ident, generics, node(table, children))
}

/// A newtype has the tree of what it wraps.
pub fn of_newtype(name: &Ident, generics: &Generics, inner: &Field<'_>) -> TokenStream {
    impls(name, generics, of_field(inner))
}

fn node(table: TokenStream, children: Vec<TokenStream>) -> TokenStream {
    quote!(::core::option::Option::Some(&__xcl::StructTree { table: #table, children: &[#(#children),*] }))
}

fn of_fields(fields: &[Field<'_>]) -> Vec<TokenStream> {
    fields.iter().filter(|field| field.is_listed()).map(of_field).collect()
}

fn of_field(Field { ty, .. }: &Field<'_>) -> TokenStream {
    quote!(__xcl::Probe::<(#ty, __D)>::TREE)
}

fn impls(name: &Ident, generics: &Generics, tree: TokenStream) -> TokenStream {
    if !cfg!(feature = "check") {
        return quote!();
    }
    let mut with_depth = generics.clone();
    with_depth.params.push(parse_quote!(__D: __xcl::Depth));
    let parameters_with_depth = with_depth.split_for_impl().0;
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #parameters_with_depth __xcl::Describe<__D> for #name #arguments #bounds {
            const TREE: ::core::option::Option<&'static __xcl::StructTree> = #tree;
        }

        #[automatically_derived]
        impl #parameters __xcl::Holds for #name #arguments #bounds {
            type StructTree<__D: __xcl::Depth> = __xcl::At<Self, __D>;
        }
    }
}
