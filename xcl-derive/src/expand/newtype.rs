//! The output of `Newtype`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Generics, parse_quote};

use super::field::{description, encoded, functions, verdict};
use super::{generics, local, output, tree};
use crate::model::Field;
use crate::options::{self, Errors, Options};

/// The three items that the type's `FromValue` and `ToValue` are made of.
struct Conversion {
    description: TokenStream,
    decode: TokenStream,
    encode: TokenStream,
}

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::read(&input.attrs, &options::NEWTYPE, &mut errors);
    let inner = read_inner(input, &mut errors);
    let name = &input.ident;
    let generics = generics::bounded(input, &Vec::from_iter(&inner));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let Conversion { description, decode, encode } = match &inner {
        Some(inner) => conversion(inner, &options),
        None => Conversion {
            description: quote!(__xcl::Field::PLAIN.ty),
            decode: quote!(__xcl::mistaken()),
            encode: quote!(::core::default::Default::default()),
        },
    };
    let value = local("value");
    let mut items = quote! {
        #[automatically_derived]
        impl #parameters __xcl::FromValue for #name #arguments #bounds {
            const __XCL_TYPE: __xcl::Type = #description;

            #[inline]
            fn from_value(#value: &__xcl::Value) -> __xcl::Decoded<Self> {
                __xcl::checked(#value)
            }

            fn __xcl_read(#value: &__xcl::Value) -> __xcl::Decoded<Self> {
                #decode
            }
        }

        #[automatically_derived]
        impl #parameters __xcl::ToValue for #name #arguments #bounds {
            fn to_value(&self) -> __xcl::Value {
                #encode
            }
        }
    };
    if let Some(inner) = &inner {
        items.extend(map_key(input, &generics, inner));
        items.extend(tree::of_newtype(name, &generics, inner));
    }
    output(&options, items, errors)
}

/// The one field, unless the type has another shape or the field's options are wrong.
fn read_inner<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<Field<'a>> {
    let field = match &input.data {
        Data::Struct(data) if data.fields.len() == 1 => data.fields.iter().next()?,
        _ => {
            let message =
                "`Newtype` needs a struct with one field, such as `struct Port(u16)`; for more, derive `Block`";
            errors.add(input.ident.span(), message);
            return None;
        }
    };
    let before = errors.count();
    let mut inner = Field::with_options(field, Options::read(&field.attrs, &options::NEWTYPE_FIELD, errors), errors);
    inner.note_generics(&input.generics);
    if let Some(given) = inner.options.get("sensitive").filter(|_| !inner.is_foreign()) {
        errors.add(
            given.span,
            "here `sensitive` goes with `from_str`, `serde` or `with`; wrap the type as `xcl::Sensitive<…>`",
        );
    }
    (errors.count() == before).then_some(inner)
}

/// The validators run whenever a value of the type is read.
fn conversion(inner: &Field<'_>, options: &Options) -> Conversion {
    let member = &inner.member;
    let decode = functions(inner).decode;
    let [value, typed] = ["value", "typed"].map(local);
    let mut verdicts = Vec::new();
    verdicts.extend(inner.options.value("validate").map(|validator| verdict(validator, quote!(&#typed.#member))));
    verdicts.extend(options.value("validate").map(|validator| verdict(validator, quote!(&#typed))));
    let mut description = description(inner);
    if !verdicts.is_empty() {
        let restriction = quote!(__xcl::Restriction::Validator(__xcl::validate_newtype::<Self>));
        description = quote!(__xcl::Type::Restricted(const { &#description }, #restriction));
    }
    Conversion {
        description,
        decode: quote! {
            let #typed = Self { #member: #decode(#value)? };
            #(__xcl::accept(#value, #verdicts)?;)*
            ::core::result::Result::Ok(#typed)
        },
        encode: encoded(inner, quote!(&self.#member)),
    }
}

/// Makes the type a map's key if what it wraps is one.
fn map_key(input: &DeriveInput, generics: &Generics, inner: &Field<'_>) -> TokenStream {
    let name = &input.ident;
    let ty = inner.ty;
    if inner.options.has("sensitive") {
        return quote!();
    }
    let bound = if inner.options.has("from_str") {
        quote!(::core::str::FromStr)
    } else if inner.is_foreign() {
        quote!(::core::marker::Sized)
    } else {
        quote!(__xcl::MapKey)
    };
    let mut generics = generics.clone();
    // Without `for`, a bound that does not hold would be an error, where it should only leave the impl out.
    generics.make_where_clause().predicates.push(parse_quote!(for<'__xcl> #ty: #bound));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote!(#[automatically_derived] impl #parameters __xcl::MapKey for #name #arguments #bounds {})
}
