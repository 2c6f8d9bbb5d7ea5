//! The output of `Entity` and `Block`.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, parse_quote};

use crate::generics;
use crate::model::{Field, Record, Role};
use crate::options::Errors;

/// A local variable that no name of the user's can collide with.
pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(::core::option::Option::None), |value| quote!(::core::option::Option::Some(#value)))
}

pub fn record(input: &DeriveInput, entity: bool) -> TokenStream {
    let mut errors = Errors::default();
    let record = Record::read(input, entity, &mut errors);
    let (name, generics) = (&input.ident, generics::bounded(&record));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (fields, encoder, value) = (local("fields"), local("encoder"), local("value"));
    let listed: Vec<&Field<'_>> =
        record.fields().iter().filter(|field| !matches!(field.role, Role::Skip | Role::Mistaken)).collect();

    let (title, doc, singleton) = (name.unraw().to_string(), &record.options.doc, record.options.has("singleton"));
    let entries = listed.iter().map(|field| entry(field));
    let encoded = listed.iter().map(|field| encode(field, &encoder));
    let decoded = record.fields().iter().map(|field| decode(field, &fields));
    let decoded = if record.fields.is_some() {
        quote!(::core::result::Result::Ok(Self { #(#decoded,)* }))
    } else {
        quote!(__xcl::mistaken())
    };
    let (validator, validate) = validation(&record);
    let (rules, generic_rules) = rules(&record, &listed);
    let marker = marker(&record, &generics);
    let tree = cfg!(feature = "check").then(|| tree(&record, &generics, &listed));

    let items = record.options.scope(quote! {
        #[automatically_derived]
        impl #parameters __xcl::Record for #name #arguments #bounds {
            const __XCL_STRUCT: &'static __xcl::Struct = &__xcl::Struct {
                name: #title,
                doc: #doc,
                id: ::core::any::TypeId::of::<Self>,
                entity: #entity,
                singleton: #singleton,
                fields: &[#(#entries),*],
                validate: #validator,
            };

            fn __xcl_decode(#fields: &__xcl::Fields<'_>) -> __xcl::Decoded<Self> {
                #generic_rules
                #decoded
            }

            fn __xcl_encode(&self, #encoder: &mut __xcl::Encoder) {
                #(#encoded;)*
            }

            #validate
        }

        #[automatically_derived]
        impl #parameters __xcl::FromValue for #name #arguments #bounds {
            const __XCL_TYPE: __xcl::Type = __xcl::Type::Struct(__xcl::table::<Self>);

            fn from_value(#value: &__xcl::Value) -> __xcl::Decoded<Self> {
                __xcl::decode(#value)
            }
        }

        #[automatically_derived]
        impl #parameters __xcl::ToValue for #name #arguments #bounds {
            fn to_value(&self) -> __xcl::Value {
                __xcl::encode(self)
            }
        }

        #marker
        #rules
        #tree
    });
    let errors = errors.into_tokens();
    quote!(#errors #items)
}

fn marker(record: &Record<'_>, generics: &syn::Generics) -> TokenStream {
    let (name, mut generics) = (&record.input.ident, generics.clone());
    if record.entity && !generics.params.is_empty() {
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(Self: ::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let marker = if record.entity { quote!(Entity) } else { quote!(Block) };
    quote!(#[automatically_derived] impl #parameters __xcl::#marker for #name #arguments #bounds {})
}

/// `<Type as Trait>` for the way in which a field is read. It is spanned at the type, where its errors belong.
fn codec(field: &Field<'_>) -> TokenStream {
    let (ty, span) = (field.ty, field.ty.span());
    match field.role {
        Role::Block => quote_spanned!(span=> <#ty as __xcl::BlockField>),
        Role::Label => quote_spanned!(span=> <#ty as __xcl::LabelField>),
        Role::Meta => quote_spanned!(span=> <#ty as __xcl::MetaField>),
        Role::Flatten => quote_spanned!(span=> <#ty as __xcl::Base>),
        _ if field.options.has("from_str") => quote_spanned!(span=> <#ty as __xcl::TextField<_>>),
        _ if field.options.has("serde") => quote_spanned!(span=> <#ty as __xcl::SerdeField>),
        _ => quote_spanned!(span=> <#ty as __xcl::Attribute>),
    }
}

fn description(field: &Field<'_>) -> TokenStream {
    let (ty, codec) = (field.ty, codec(field));
    match field.options.has("serde") {
        true => {
            quote!(__xcl::serde_type(const { &#codec::TYPE }, const { &__xcl::Type::Sensitive(&#codec::TYPE) }, __xcl::Probe::<#ty>::IS_OPTION, __xcl::Probe::<#ty>::IS_SENSITIVE))
        }
        false => quote!(#codec::TYPE),
    }
}

/// A field's entry in the table. Only what differs from a plain field is written.
fn entry(field: &Field<'_>) -> TokenStream {
    let (Field { name, ty, options, .. }, codec, value) = (field, codec(field), local("value"));
    let role = match field.role {
        Role::Meta => return quote!(__xcl::Field { role: __xcl::Role::Meta, ..__xcl::Field::PLAIN }),
        Role::Flatten => {
            return quote!(__xcl::Field { role: __xcl::Role::Flatten(#codec::BODY), ..__xcl::Field::PLAIN });
        }
        Role::Block => quote!(role: __xcl::Role::Block,),
        Role::Computed => quote!(role: __xcl::Role::Computed,),
        Role::Label => quote!(role: __xcl::Role::Label,),
        _ => quote!(),
    };
    let (description, doc) = (description(field), &options.doc);
    let fallback = match options.get("default").map(|given| (given.text(), &given.value)) {
        Some((Some(text), _)) => quote!(fallback: __xcl::Fallback::Text(#text),),
        Some((None, default)) => {
            quote!(fallback: __xcl::Fallback::Expression(|| #codec::encode(&{ let #value: #ty = #default; #value })),)
        }
        None if options.has("optional") => {
            quote!(fallback: __xcl::Fallback::Optional(|| __xcl::default(__xcl::Probe::<#ty>::DEFAULT, #codec::encode)),)
        }
        None => quote!(),
    };
    let aliases = field.aliases();
    let aliases = options.has("alias").then(|| quote!(aliases: &[#(#aliases),*],));
    let deprecated = options.get("deprecated").map(|given| given.text().map(|text| text.value()).unwrap_or_default());
    let deprecated = deprecated.map(|advice| quote!(deprecated: ::core::option::Option::Some(#advice),));
    let flags = ["volatile", "replace"]
        .into_iter()
        .filter(|flag| options.has(flag))
        .map(|flag| Ident::new(flag, Span::call_site()));
    let validate = options.value("validate").map(|path| {
        let typed = Ident::new("__typed", path.span().resolved_at(Span::mixed_site()));
        let verdict = quote_spanned!(path.span()=> __xcl::verdict::<(), _>(#path(&#typed)));
        quote!(validate: ::core::option::Option::Some(|#value| { let #typed = __xcl::verdict(#codec::decode(#value))?; #verdict }),)
    });
    quote!(__xcl::Field { name: #name, doc: #doc, ty: #description, #role #fallback #aliases #deprecated #(#flags: true,)* #validate ..__xcl::Field::PLAIN })
}

fn decode(field: &Field<'_>, fields: &Ident) -> TokenStream {
    let (Field { ident, name, ty, options, .. }, codec) = (field, codec(field));
    let own_default = quote_spanned!(ty.span()=> <#ty as __xcl::Unset>::unset());
    let value = match (field.role, options.get("default").map(|given| (given.text(), &given.value))) {
        (Role::Mistaken, _) => quote!(__xcl::mistaken()?),
        (Role::Skip, _) => own_default,
        (Role::Meta, _) => quote!(#codec::wrap(#fields.meta())),
        (Role::Flatten, _) => quote!(#codec::decode(#fields)?),
        (Role::Label, _) => quote!(#fields.label(#name, #codec::decode)?),
        (Role::Computed, _) => quote!(#fields.or(#name, #codec::decode, #codec::encode, #own_default)?),
        (_, Some((Some(text), _))) => quote!(#fields.or_text(#name, #codec::decode, #text)?),
        (_, Some((None, default))) => {
            let value = local("value");
            quote!(#fields.or(#name, #codec::decode, #codec::encode, { let #value: #ty = #default; #value })?)
        }
        _ if options.has("optional") => {
            quote!(#fields.optional(#name, #codec::decode, #codec::encode, __xcl::Probe::<#ty>::DEFAULT)?)
        }
        _ => quote!(#fields.get(#name, #codec::decode)?),
    };
    quote!(#ident: #value)
}

fn encode(field: &Field<'_>, encoder: &Ident) -> TokenStream {
    let (Field { ident, name, .. }, codec) = (field, codec(field));
    match field.role {
        Role::Meta => quote!(#encoder.meta(#codec::meta(&self.#ident))),
        Role::Flatten => quote!(#codec::encode(&self.#ident, #encoder)),
        Role::Label => quote!(#encoder.label(#name, #codec::encode(&self.#ident))),
        _ => quote!(#encoder.field(#name, #codec::encode(&self.#ident))),
    }
}

/// The table's validator, and the `validate` method behind it.
fn validation(record: &Record<'_>) -> (TokenStream, TokenStream) {
    let bases = record.fields().iter().filter(|field| field.role == Role::Flatten);
    let (idents, codecs): (Vec<_>, Vec<_>) = bases.map(|field| (field.ident, codec(field))).unzip();
    let (own, this) = (record.options.value("validate"), quote!(self));
    if own.is_none() && idents.is_empty() {
        return (option(None), quote!());
    }
    let (has_own, some, none) = (own.is_some(), option(Some(quote!(__xcl::validate::<Self>))), option(None));
    let last = own.map_or(
        quote!(::core::result::Result::Ok(())),
        |path| quote_spanned!(path.span()=> __xcl::verdict::<(), _>(#path(#this))),
    );
    let method = quote! {
        fn __xcl_validate(&self) -> __xcl::Verdict {
            #(#codecs::validate(&self.#idents)?;)*
            #last
        }
    };
    (quote!(if #has_own #(|| #codecs::BODY.validate.is_some())* { #some } else { #none }), method)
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

/// The rules that need other types, each a constant spanned at its field. A generic struct's cannot stand alone, so
/// they come second, to be put in a function; they fire when that is compiled.
fn rules(record: &Record<'_>, listed: &[&Field<'_>]) -> (TokenStream, TokenStream) {
    let (has_flatten, message) = (listed.iter().any(|field| field.role == Role::Flatten), local("message"));
    let mut rules = Vec::new();
    for (index, field) in listed.iter().enumerate() {
        let (ty, codec, description) = (field.ty, codec(field), description(field));
        let sensitive = format!(
            "`{}` is marked `sensitive`, but its type is plain; wrap it as `xcl::Sensitive<…>`",
            field.ident.unraw()
        );
        let optional = format!(
            "`{}` is marked `optional`, but its type has no `Default`; write `default = …`, or make it an `Option`",
            field.ident.unraw()
        );
        let own = [
            (has_flatten, quote!(with_flatten(<Self as __xcl::Record>::__XCL_STRUCT, #index))),
            (field.role == Role::Block, quote!(block(&#codec::TYPE, #codec::BODY))),
            (field.options.has("sensitive"), quote!(require(#description.is_sensitive(), #sensitive))),
            (
                field.options.has("optional"),
                quote!(require(__xcl::Probe::<#ty>::DEFAULT.is_some() || __xcl::Probe::<#ty>::IS_BLOCK, #optional)),
            ),
        ];
        rules.extend(own.into_iter().filter(|(applies, _)| *applies).map(|(_, rule)| {
            let refuse = quote_spanned!(field.ident.span()=> ::core::panic!("{}", #message));
            quote!(if let ::core::option::Option::Some(#message) = __xcl::rules::#rule.text() { #refuse })
        }));
    }
    if record.input.generics.params.is_empty() {
        (replace_self(quote!(#(const _: () = #rules;)*), &record.input.ident), quote!())
    } else {
        (quote!(), quote!(#(const { #rules };)*))
    }
}

/// The struct's tree, for `check_config!`.
fn tree(record: &Record<'_>, generics: &syn::Generics, listed: &[&Field<'_>]) -> TokenStream {
    let (name, mut with_depth) = (&record.input.ident, generics.clone());
    with_depth.params.push(parse_quote!(__D: __xcl::Depth));
    let ((parameters, arguments, bounds), deep_parameters) = (generics.split_for_impl(), with_depth.split_for_impl().0);
    let types = listed.iter().map(|field| field.ty.to_token_stream());
    quote! {
        #[automatically_derived]
        impl #deep_parameters __xcl::Describe<__D> for #name #arguments #bounds {
            const TREE: &'static __xcl::StructTree =
                &__xcl::StructTree { table: <Self as __xcl::Record>::__XCL_STRUCT, children: &[#(__xcl::Probe::<(#types, __D)>::TREE),*] };
        }

        #[automatically_derived]
        impl #parameters __xcl::Holds for #name #arguments #bounds {
            type StructTree<__D: __xcl::Depth> = __xcl::At<Self, __D>;
        }
    }
}
