//! The output of `Entity` and `Block`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Generics, parse_quote};

use super::field::{self, codec};
use super::{generics, local, output, rules, tree};
use crate::model::{Derive, Fallback, Field, Record, Shape};
use crate::options::Errors;

pub fn expand(input: &DeriveInput, derive: Derive) -> TokenStream {
    let mut errors = Errors::default();
    let record = Record::read(input, derive, &mut errors);
    let name = &input.ident;
    let mut generics = generics::bounded(input, &record.all_fields());
    if record.options.has("default") && !generics.params.is_empty() {
        let arguments = input.generics.split_for_impl().1;
        generics.make_where_clause().predicates.push(parse_quote!(#name #arguments: ::core::default::Default));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let [fields, encoder, value] = ["fields", "encoder", "value"].map(local);

    let table = table(&record);
    let decode = decode(&record);
    let encode = encode(&record);
    let to_value = if record.is_untagged() { quote!(encode_untagged) } else { quote!(encode) };
    let validate = validate_method(&record);
    let rules::Rules { items: rules, statements: generic_rules } = rules::of(&record);
    let marker = marker(&record, &generics);
    let tree = tree::of_record(&record, &generics);

    let items = quote! {
        #[automatically_derived]
        impl #parameters __xcl::Record for #name #arguments #bounds {
            const __XCL_STRUCT: &'static __xcl::Struct = &#table;

            fn __xcl_decode(#fields: &__xcl::Fields<'_>) -> __xcl::Decoded<Self> {
                #generic_rules
                #decode
            }

            fn __xcl_encode(&self, #encoder: &mut __xcl::Encoder) {
                #encode
            }

            #validate
        }

        #[automatically_derived]
        impl #parameters __xcl::FromValue for #name #arguments #bounds {
            const __XCL_TYPE: __xcl::Type = __xcl::Type::Struct(__xcl::table::<Self>);

            #[inline]
            fn from_value(#value: &__xcl::Value) -> __xcl::Decoded<Self> {
                __xcl::checked(#value)
            }

            #[inline]
            fn __xcl_read(#value: &__xcl::Value) -> __xcl::Decoded<Self> {
                __xcl::decode(#value)
            }
        }

        #[automatically_derived]
        impl #parameters __xcl::ToValue for #name #arguments #bounds {
            #[inline]
            fn to_value(&self) -> __xcl::Value {
                __xcl::#to_value(self)
            }
        }

        #marker
        #rules
        #tree
    };
    output(&record.options, items, errors)
}

/// The impl of `Entity` or of `Block`.
fn marker(record: &Record<'_>, generics: &Generics) -> TokenStream {
    let name = &record.input.ident;
    let mut generics = generics.clone();
    if record.derive == Derive::Entity && !generics.params.is_empty() {
        let bound = parse_quote!(Self: ::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync);
        generics.make_where_clause().predicates.push(bound);
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (marker, items) =
        if record.derive == Derive::Entity { (quote!(Entity), version(record)) } else { (quote!(Block), quote!()) };
    quote!(#[automatically_derived] impl #parameters __xcl::#marker for #name #arguments #bounds { #items })
}

/// The constant for an entity's `version` and `upgrade`, if it has them.
fn version(record: &Record<'_>) -> TokenStream {
    let number = record.version();
    if number == 1 {
        return quote!();
    }
    let [from, fields] = ["from", "fields"].map(local);
    let upgrade = record.options.value("upgrade").map_or(quote!(::core::option::Option::None), |upgrade| {
        let verdict = field::verdict(upgrade, quote!(#from, #fields));
        quote!(::core::option::Option::Some(|#from, #fields| #verdict))
    });
    quote!(const __XCL_VERSION: __xcl::Version = __xcl::Version { number: #number, upgrade: #upgrade };)
}

/// The type's constant description. An enum's has no fields, and holds one like it for each variant.
fn table(record: &Record<'_>) -> TokenStream {
    let name = record.input.ident.unraw().to_string();
    let doc = &record.options.doc;
    let variants = match &record.shape {
        Shape::Struct(fields) => return body(record, &name, doc, fields, quote!()),
        Shape::Mistaken => &[][..],
        Shape::Enum(variants) => variants,
    };
    let variants = variants.iter().map(|(variant, fields)| {
        let body =
            body(record, &format!("{name}::{}", variant.ident().unraw()), &variant.options.doc, fields, quote!());
        let name = &variant.name;
        let aliases = variant.options.aliases();
        quote!(__xcl::Variant { name: #name, aliases: &[#(#aliases),*], body: #body })
    });
    body(record, &name, doc, &[], quote!(#(#variants),*))
}

/// The description of a struct, an enum or a variant. Only what differs from a plain struct is written.
fn body(record: &Record<'_>, name: &str, doc: &str, fields: &[Field<'_>], variants: TokenStream) -> TokenStream {
    let is_variant = variants.is_empty() && matches!(record.shape, Shape::Enum(_));
    // The options of an untagged enum are about whichever value it has, and not about the objects of its variants.
    let has_options = !(is_variant && record.is_untagged());
    let entries = fields.iter().filter(|field| field.is_listed()).map(field::entry);
    let mut body = quote!(name: #name, id: ::core::any::TypeId::of::<Self>, fields: &[#(#entries),*],);
    body.extend((!doc.is_empty()).then(|| quote!(doc: #doc,)));
    body.extend((!variants.is_empty()).then(|| quote!(variants: &[#variants],)));
    body.extend((record.derive == Derive::Entity).then(|| quote!(entity: true,)));
    body.extend((record.is_untagged() && has_options).then(|| quote!(untagged: true,)));
    body.extend(record.options.has("singleton").then(|| quote!(singleton: true,)));
    body.extend(record.options.has("any_name").then(|| quote!(any_name: true,)));
    body.extend(record.options.text("shorthand").map(|field| quote!(shorthand: #field,)));
    body.extend(match record.derive {
        Derive::Block => record.tag().map(|tag| quote!(tag: #tag,)),
        Derive::Entity => record.options.text("tag").map(|tag| quote!(subtype_key: #tag,)),
    });
    let has_own = record.options.has("validate") && has_options;
    let bases: Vec<TokenStream> = fields.iter().filter(|field| field.is_base()).map(codec).collect();
    if has_own || !bases.is_empty() {
        body.extend(quote! {
            validate: if #has_own #(|| #bases::BODY.validate.is_some())* {
                ::core::option::Option::Some(__xcl::validate::<Self>)
            } else {
                ::core::option::Option::None
            },
        });
    }
    quote!(__xcl::Struct { #body ..__xcl::Struct::PLAIN })
}

fn decode(record: &Record<'_>) -> TokenStream {
    match &record.shape {
        Shape::Mistaken => quote!(__xcl::mistaken()),
        Shape::Struct(fields) => {
            let mut prelude = quote!();
            if fields.iter().any(|field| matches!(field.fallback(), Fallback::OfStruct)) {
                let defaults = local("defaults");
                prelude = quote!(let #defaults = <Self as __xcl::StructDefault>::struct_default(););
            }
            let fields = fields.iter().map(field::decode);
            quote!(#prelude ::core::result::Result::Ok(Self { #(#fields,)* }))
        }
        Shape::Enum(variants) => {
            let [fields, position] = ["fields", "position"].map(local);
            let arms = variants.iter().enumerate().map(|(position, (variant, fields))| {
                let ident = variant.ident();
                let fields = fields.iter().map(field::decode);
                quote!(#position => ::core::result::Result::Ok(Self::#ident { #(#fields,)* }),)
            });
            let variant = match record.is_untagged() {
                true => quote!(__xcl::untagged_variant::<Self>(#fields)),
                false => quote!(#fields.variant()),
            };
            quote! {
                let (#position, ref #fields) = #variant?;
                match #position {
                    #(#arms)*
                    _ => __xcl::mistaken(),
                }
            }
        }
    }
}

/// Runs a statement on each field of `self` that `statement` gives one for. It is given a reference to the field.
fn for_each_field(
    record: &Record<'_>,
    statement: impl Fn(&Field<'_>, &TokenStream) -> Option<TokenStream>,
) -> TokenStream {
    match &record.shape {
        Shape::Mistaken => quote!(),
        Shape::Struct(fields) => {
            let on_self = |field @ Field { member, .. }: &Field<'_>| statement(field, &quote!(&self.#member));
            fields.iter().filter_map(on_self).collect()
        }
        Shape::Enum(variants) => {
            let arms = variants.iter().map(|(variant, fields)| {
                let mut pattern = quote!();
                let mut statements = quote!();
                for (index, field @ Field { member, .. }) in fields.iter().enumerate() {
                    let binding = local(&format!("field{index}"));
                    if let Some(statement) = statement(field, &quote!(#binding)) {
                        pattern.extend(quote!(#member: #binding,));
                        statements.extend(statement);
                    }
                }
                let ident = variant.ident();
                quote!(Self::#ident { #pattern .. } => { #statements })
            });
            quote!(match self { #(#arms)* })
        }
    }
}

fn encode(record: &Record<'_>) -> TokenStream {
    let fields = for_each_field(record, |field, reference| field.is_listed().then(|| field::encode(field, reference)));
    let Shape::Enum(variants) = &record.shape else { return fields };
    let encoder = local("encoder");
    let idents = variants.iter().map(|(variant, _)| variant.ident());
    let names = variants.iter().map(|(variant, _)| &variant.name);
    quote! {
        #encoder.variant(match self { #(Self::#idents { .. } => #names,)* });
        #fields
    }
}

/// The method that runs the validators of the structs flattened into the type, and then its own.
fn validate_method(record: &Record<'_>) -> TokenStream {
    let own = record.options.value("validate");
    if own.is_none() && !record.all_fields().iter().any(|field| field.is_base()) {
        return quote!();
    }
    let bases = for_each_field(record, |field, reference| {
        let codec = codec(field);
        field.is_base().then(|| quote!(#codec::validate(#reference)?;))
    });
    let last = own.map_or(quote!(::core::result::Result::Ok(())), |validator| field::verdict(validator, quote!(self)));
    quote! {
        fn __xcl_validate(&self) -> __xcl::Verdict {
            #bases
            #last
        }
    }
}
