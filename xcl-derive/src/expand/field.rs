//! The code for one field: its entry in the table, and the calls that read and write it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::foreign::{self, Codec};
use super::local;
use crate::model::{Fallback, Field, Role};

/// `<Type as Trait>` for the way in which a field that is not foreign is read. It is spanned at the type, where its errors belong.
pub fn codec(field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    let span = ty.span();
    match field.role {
        Role::Block => quote_spanned!(span=> <#ty as __xcl::BlockField>),
        Role::Label => quote_spanned!(span=> <#ty as __xcl::LabelField>),
        Role::Meta => quote_spanned!(span=> <#ty as __xcl::MetaField>),
        Role::Flatten => quote_spanned!(span=> <#ty as __xcl::Base>),
        Role::Wrapped => quote_spanned!(span=> <#ty as __xcl::Wrapped>),
        Role::Rest => quote_spanned!(span=> <#ty as __xcl::RestField>),
        _ if field.options.has("relative") => quote_spanned!(span=> <#ty as __xcl::PathField>),
        _ => quote_spanned!(span=> <#ty as __xcl::Attribute>),
    }
}

/// The field's description, and the functions that read and write it.
pub fn functions(field: &Field<'_>) -> Codec {
    if field.is_foreign() { foreign::codec(field) } else { Codec::of_trait(&codec(field)) }
}

/// The field's type as the table has it.
pub fn description(field: &Field<'_>) -> TokenStream {
    functions(field).description
}

/// The field as a value, given a reference to it.
pub fn encoded(field: &Field<'_>, reference: TokenStream) -> TokenStream {
    let ty = field.ty;
    let Codec { description, decode, encode } = functions(field);
    if !field.is_foreign() || field.options.has("with") {
        return quote!(#encode(#reference));
    }
    let comparisons = quote!([__xcl::Probe::<#ty>::EQUAL, __xcl::Probe::<#ty>::PRINT_ALIKE]);
    quote!(__xcl::encode_foreign(#reference, &#description, #encode, #decode, #comparisons))
}

/// A call of the program's validator, whose errors belong at its path.
pub fn verdict(validator: &Expr, argument: TokenStream) -> TokenStream {
    quote_spanned!(validator.span()=> __xcl::verdict::<(), _>(#validator(#argument)))
}

/// The Rust value that the field has when it is left out, if an expression gives it.
fn default_value(field: &Field<'_>) -> Option<TokenStream> {
    let Field { member, ty, .. } = field;
    let value = local("value");
    match field.fallback() {
        Fallback::Expression(default) => Some(quote!({ let #value: #ty = #default; #value })),
        Fallback::OfStruct => Some(quote!(<Self as __xcl::StructDefault>::struct_default().#member)),
        _ => None,
    }
}

/// A field's entry in the table. Only what differs from a plain field is written.
pub fn entry(field: &Field<'_>) -> TokenStream {
    let Field { name, options, .. } = field;
    let codec = codec(field);
    let role = match field.role {
        Role::Meta => return quote!(__xcl::Field { role: __xcl::Role::Meta, ..__xcl::Field::PLAIN }),
        Role::Flatten | Role::Wrapped => {
            return quote!(__xcl::Field { role: __xcl::Role::Flatten(#codec::BODY), ..__xcl::Field::PLAIN });
        }
        Role::Block => quote!(role: __xcl::Role::Block,),
        Role::Computed => quote!(role: __xcl::Role::Computed,),
        Role::Label => quote!(role: __xcl::Role::Label,),
        Role::Rest => quote!(role: __xcl::Role::Rest,),
        Role::Whole => quote!(role: __xcl::Role::Whole,),
        _ => quote!(),
    };
    let doc = &options.doc;
    let Codec { description, decode, .. } = functions(field);
    let mut entry = quote!(name: #name, ty: #description, #role);
    entry.extend((!doc.is_empty()).then(|| quote!(doc: #doc,)));
    entry.extend(options.text("to").map(|keyword| quote!(to: #keyword,)));
    entry.extend(fallback(field));
    if options.has("alias") {
        let aliases = options.aliases();
        entry.extend(quote!(aliases: &[#(#aliases),*],));
    }
    if options.has("deprecated") {
        let advice = options.text("deprecated").map(|text| text.value()).unwrap_or_default();
        entry.extend(quote!(deprecated: ::core::option::Option::Some(#advice),));
    }
    if options.has("flag") {
        let name = options.text("flag").map(|name| name.value()).unwrap_or_default();
        entry.extend(quote!(flag: ::core::option::Option::Some(#name),));
    }
    if let Some(letter) = options.get("short").and_then(|short| short.letter()) {
        entry.extend(quote!(short: ::core::option::Option::Some(#letter),));
    }
    for flag in ["volatile", "replace", "merge", "include"].into_iter().filter(|flag| options.has(flag)) {
        let flag = Ident::new(flag, Span::call_site());
        entry.extend(quote!(#flag: true,));
    }
    if let Some(validator) = options.value("validate") {
        let value = local("value");
        let typed = Ident::new("__typed", validator.span().resolved_at(Span::mixed_site()));
        let verdict = verdict(validator, quote_spanned!(validator.span()=> &#typed));
        entry.extend(quote! {
            validate: ::core::option::Option::Some(|#value| {
                let #typed = __xcl::verdict(#decode(#value))?;
                #verdict
            }),
        });
    }
    quote!(__xcl::Field { #entry ..__xcl::Field::PLAIN })
}

fn fallback(field: &Field<'_>) -> Option<TokenStream> {
    let (ty, encode) = (field.ty, functions(field).encode);
    let fallback = match field.fallback() {
        Fallback::Text(text) => quote!(Text(#text)),
        Fallback::Optional => quote!(Optional(|| __xcl::default(__xcl::Probe::<#ty>::DEFAULT, #encode))),
        _ => {
            let default = default_value(field)?;
            let encoded = encoded(field, quote!(&#default));
            quote!(Expression(|| #encoded))
        }
    };
    Some(quote!(fallback: __xcl::Fallback::#fallback,))
}

/// The field's part of a struct literal, read from `fields`. A struct marked `default` has its `Default` in `defaults`.
pub fn decode(field: &Field<'_>) -> TokenStream {
    let Field { member, name, ty, .. } = field;
    let (codec, Codec { decode, encode, .. }) = (codec(field), functions(field));
    let fields = local("fields");
    let defaults = local("defaults");
    let unset = quote_spanned!(ty.span()=> <#ty as __xcl::Unset>::unset());
    let or = |default| quote!(#fields.or(#name, #decode, #encode, #default)?);
    let value = match (field.role, field.fallback()) {
        (Role::Mistaken, _) => quote!(__xcl::mistaken()?),
        (Role::Skip, Fallback::OfStruct) => quote!(#defaults.#member),
        (Role::Skip, _) => unset,
        (Role::Meta, _) => quote!(#codec::wrap(#fields.meta())),
        (Role::Flatten | Role::Wrapped, _) => quote!(#decode(#fields)?),
        (Role::Rest, _) => quote!(#decode(&#fields.rest())?),
        (Role::Whole, _) => quote!(#decode(#fields.whole())?),
        (Role::Label, _) => quote!(#fields.label(#name, #decode)?),
        (Role::Computed, _) => or(unset),
        (_, Fallback::Text(text)) => quote!(#fields.or_text(#name, #decode, #text)?),
        (_, Fallback::Expression(_)) => {
            let default = default_value(field);
            quote!(#fields.or_else(#name, #decode, #encode, || #default)?)
        }
        (_, Fallback::OfStruct) => or(quote!(#defaults.#member)),
        (_, Fallback::Optional) => {
            quote!(#fields.optional(#name, #decode, #encode, __xcl::Probe::<#ty>::DEFAULT)?)
        }
        (_, Fallback::None) => quote!(#fields.get(#name, #decode)?),
    };
    quote!(#member: #value)
}

/// The call that writes the field to `encoder`, given a reference to it.
pub fn encode(field: &Field<'_>, reference: &TokenStream) -> TokenStream {
    let name = &field.name;
    let codec = codec(field);
    let encoder = local("encoder");
    match field.role {
        Role::Meta => quote!(#encoder.meta(#codec::meta(#reference));),
        Role::Flatten | Role::Wrapped => quote!(#codec::encode(#reference, #encoder);),
        Role::Rest => quote!(#encoder.rest(#codec::encode(#reference));),
        Role::Label => quote!(#encoder.label(#name, #codec::encode(#reference));),
        Role::Whole => {
            let encoded = encoded(field, reference.clone());
            quote!(#encoder.whole(#encoded);)
        }
        _ => {
            let encoded = encoded(field, reference.clone());
            quote!(#encoder.field(#name, #encoded);)
        }
    }
}
