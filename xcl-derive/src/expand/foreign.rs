//! The code for a field that is marked `from_str`, `serde` or `with`.
//!
//! What its type can do is asked of the compiler, which cannot answer for a generic one. That must do everything.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericArgument, PathArguments, Type};

use super::local;
use crate::model::Field;

/// The description of a type, and the functions that read and write it.
pub struct Codec {
    pub description: TokenStream,
    pub decode: TokenStream,
    pub encode: TokenStream,
}

impl Codec {
    /// The items of a trait, which is given as `<Type as Trait>`.
    pub fn of_trait(path: &TokenStream) -> Codec {
        Codec { description: quote!(#path::TYPE), decode: quote!(#path::decode), encode: quote!(#path::encode) }
    }
}

pub fn codec(field: &Field<'_>) -> Codec {
    let ty = field.ty;
    let plain = if field.options.has("from_str") {
        let how = text_modes(field);
        Codec::of_trait(&quote_spanned!(ty.span()=> <#ty as __xcl::TextField<#how, _>>))
    } else {
        let whole = if field.options.has("serde") { Codec::of_trait(&serde_trait(field)) } else { with_module(field) };
        let description = &whole.description;
        let description = quote! {
            __xcl::serde_type(
                const { &#description },
                const { &__xcl::Type::Sensitive(&#description) },
                __xcl::Probe::<#ty>::IS_OPTION,
                __xcl::Probe::<#ty>::IS_SENSITIVE
            )
        };
        Codec { description, ..whole }
    };
    if field.options.has("sensitive") { as_secret(ty, plain) } else { plain }
}

/// A constant that says whether the field can be written, unless it always can.
pub fn is_writable(field: &Field<'_>) -> Option<TokenStream> {
    let (how, serde) = (text_modes(field), serde_trait(field));
    let of_text = field.options.has("from_str").then(|| quote!(<#how>::WRITES));
    of_text.or_else(|| field.options.has("serde").then(|| quote!(#serde::WRITES)))
}

fn serde_trait(field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    let mode = match field.is_generic {
        true => quote!(__xcl::SERIALIZED),
        false => quote!(__xcl::serde_mode(__xcl::Probe::<#ty>::SERIALIZES, __xcl::Probe::<#ty>::IS_OPTION)),
    };
    quote_spanned!(ty.span()=> <#ty as __xcl::SerdeField<{ #mode }>>)
}

fn with_module(field: &Field<'_>) -> Codec {
    let (ty, module) = (field.ty, field.options.value("with"));
    let [value, typed] = ["value", "typed"].map(local);
    let with = quote_spanned!(ty.span()=> <#ty as __xcl::WithField<_>>);
    let decode = quote!((|#value: &__xcl::Value| #with::decode(#value, #module::from_value)));
    let encode = quote!((|#typed: &#ty| #with::encode(#typed, #module::to_value)));
    let check = quote!(|#value, _| #decode(#value).map(|#typed| #encode(&#typed)));
    Codec {
        description: quote!(__xcl::Type::Foreign(__xcl::OWN_FORM, ::core::any::type_name::<#ty>, #check)),
        decode,
        encode,
    }
}

fn as_secret(ty: &Type, Codec { description, decode, encode }: Codec) -> Codec {
    let [value, typed] = ["value", "typed"].map(local);
    Codec {
        description: quote!(__xcl::secret_type(const { &#description })),
        decode: quote!((|#value: &__xcl::Value| __xcl::decode_secret(#value, #decode))),
        encode: quote!((|#typed: &#ty| __xcl::as_secret(#encode(#typed)))),
    }
}

/// The `Text` that says how a `from_str` field reads its keys and its values. If the keys need `from_str`, the values may
/// be of any field type.
fn text_modes(field: &Field<'_>) -> TokenStream {
    if field.is_generic {
        return quote!(__xcl::Text<(), { __xcl::NATIVE }, { __xcl::PRINTED }>);
    }
    let mode = |ty: &Type, is_native| quote!(__xcl::text_mode(#is_native, __xcl::Probe::<#ty>::PARSES, __xcl::Probe::<#ty>::PRINTS));
    let (mut keys, mut innermost) = (quote!(__xcl::NATIVE), field.ty);
    while let Some((key, element)) = contents(innermost) {
        if let Some(mode) = key.map(|key| mode(key, quote!(__xcl::Probe::<#key>::IS_KEY))) {
            keys = quote!(__xcl::for_both(#keys, #mode));
        }
        innermost = element;
    }
    let values = mode(innermost, quote!(#keys != __xcl::NATIVE && __xcl::Probe::<#innermost>::IS_NATIVE));
    quote!(__xcl::Text<#innermost, { #keys }, { #values }>)
}

/// For a type that is named like a container, the type of its keys if it is a map, and that of its elements.
fn contents(ty: &Type) -> Option<(Option<&Type>, &Type)> {
    let last = match ty {
        Type::Group(group) => return Some((None, &group.elem)),
        Type::Array(array) => return Some((None, &array.elem)),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    let mut types =
        arguments.args.iter().filter_map(|it| if let GenericArgument::Type(ty) = it { Some(ty) } else { None });
    match last.ident.to_string().as_str() {
        "BTreeMap" | "HashMap" | "IndexMap" => Some((types.next(), types.next()?)),
        "Arc" | "Box" | "BTreeSet" | "HashSet" | "IndexSet" | "Option" | "Sensitive" | "Vec" | "VecDeque" => {
            Some((None, types.next()?))
        }
        _ => None,
    }
}
