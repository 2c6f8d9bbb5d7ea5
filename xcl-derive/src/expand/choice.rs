//! The output of `Choice`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Fields};

use super::{local, output};
use crate::model::Variant;
use crate::options::{self, Errors, Options};

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::read(&input.attrs, &options::CHOICE, &mut errors);
    let variants = read_variants(input, &options, &mut errors);
    let choices = variants.iter().map(|Variant { name, options, .. }| {
        let doc = &options.doc;
        let aliases = options.aliases();
        quote!(__xcl::Choice { name: #name, aliases: &[#(#aliases),*], doc: #doc })
    });
    let idents: Vec<_> = variants.iter().map(Variant::ident).collect();
    let names = variants.iter().map(|variant| &variant.name);
    let positions = 0..variants.len();
    let others = (errors.count() > 0).then(|| quote!(_ => "",));

    let name = &input.ident;
    let value = local("value");
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let items = quote! {
        const __CHOICES: &[__xcl::Choice] = &[#(#choices),*];

        #[automatically_derived]
        impl #parameters __xcl::FromValue for #name #arguments #bounds {
            const __XCL_TYPE: __xcl::Type = __xcl::Type::Choice(__CHOICES);

            fn from_value(#value: &__xcl::Value) -> __xcl::Decoded<Self> {
                match __xcl::choice(#value, __CHOICES)? {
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

        #[automatically_derived]
        impl #parameters __xcl::MapKey for #name #arguments #bounds {}
    };
    output(&options, items, errors)
}

/// The variants that hold no data, with an error for each other one.
fn read_variants<'a>(input: &'a DeriveInput, options: &Options, errors: &mut Errors) -> Vec<Variant<'a>> {
    let mut variants = match &input.data {
        Data::Enum(data) => Variant::read_all(data, options, &options::CHOICE_VARIANT, errors),
        _ => Vec::new(),
    };
    if variants.is_empty() {
        let message = "`Choice` needs an enum with at least one variant; for a struct, derive `Block`";
        errors.add(input.ident.span(), message);
    }
    variants.retain(|variant| {
        let is_unit = matches!(variant.syntax.fields, Fields::Unit);
        if !is_unit {
            let message = "a variant of a `Choice` holds no data; for an enum with data, derive `Block`";
            errors.add(variant.ident().span(), message);
        }
        is_unit
    });
    variants
}
