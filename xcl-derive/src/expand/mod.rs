//! The code that each derive emits.

pub mod choice;
mod field;
mod foreign;
mod generics;
pub mod newtype;
pub mod record;
mod rules;
mod tree;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use crate::options::{Errors, Options};

/// A local variable that no name of the user's can collide with.
pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

/// The errors, and the generated items in a scope of their own, where `__xcl` is the runtime crate's private module.
fn output(options: &Options, items: TokenStream, errors: Errors) -> TokenStream {
    let runtime = options.value("crate").map_or_else(|| quote!(::xcl), |path| quote!(#path));
    let errors = errors.into_tokens();
    let no_tree = cfg!(feature = "check").then(|| quote!(NoTree as _,));
    quote! {
        #errors

        #[allow(deprecated, unused_qualifications, clippy::absolute_paths)]
        const _: () = {
            use #runtime::__private as __xcl;
            #[allow(unused_imports)]
            use #runtime::__private::{#no_tree Otherwise as _};
            #items
        };
    }
}
