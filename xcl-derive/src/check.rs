//! `check_config!`: surveys the files, and emits one table and one constant that checks it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Ident, LitStr, Token, Type};
use xcl_core::compile_time::{Against, Row, survey};
use xcl_core::host::{FileSystem, Host};

pub struct Input {
    runtime: TokenTree,
    path: LitStr,
    /// Each type with the name that it is registered as; one type without a name is the root of a simple file.
    types: Vec<(Option<(String, Span)>, Type)>,
}

/// `app`, `database.postgres`, or any name in quotes, before its `=`.
fn title(input: ParseStream<'_>) -> syn::Result<(String, Span)> {
    let span = input.span();
    let mut title = if input.peek(LitStr) {
        input.parse::<LitStr>()?.value()
    } else {
        Ident::parse_any(input)?.unraw().to_string()
    };
    while input.peek(Token![.]) || input.peek(Token![-]) {
        title += &input.parse::<TokenTree>()?.to_string();
        title += &Ident::parse_any(input)?.unraw().to_string();
    }
    input.parse::<Token![=]>().map(|_| (title, span))
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (runtime, path, mut types) = (input.parse()?, input.parse::<LitStr>()?, Vec::new());
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if !input.is_empty() {
                types.push((title(&input.fork()).and_then(|_| title(input)).ok(), input.parse::<Type>()?));
            }
        }
        match types.iter().find(|(title, _)| title.is_none()) {
            Some((_, ty)) if types.len() > 1 => {
                Err(syn::Error::new(ty.span(), "give each type the name that it is registered as: `app = App`"))
            }
            _ => Ok(Input { runtime, path, types }),
        }
    }
}

/// The disk, with relative paths starting at the crate's manifest.
struct Manifest(PathBuf);

impl FileSystem for Manifest {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        std::fs::File::open(self.0.join(path))?.take(limit).read_to_end(&mut bytes).map(|_| bytes)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        let entries = self.0.join(directory).read_dir()?.collect::<io::Result<Vec<_>>>()?;
        Ok(entries.iter().filter(|entry| !entry.path().is_dir()).map(|entry| entry.file_name()).collect())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.join(path).canonicalize()
    }
}

fn item(row: &Row) -> TokenStream {
    let Row { at, name, text, second_label, .. } = row;
    // The `Debug` form of `Seen` is how Rust writes it.
    let (seen, parts) =
        (format!("{:?}", row.seen).parse::<TokenStream>().unwrap_or_default(), row.parts.iter().map(item));
    quote!(__xcl::Item { at: #at, name: #name, text: #text, second_label: #second_label, seen: __xcl::Seen::#seen, parts: &[#(#parts),*] })
}

pub fn expand(Input { runtime, path, types }: &Input) -> syn::Result<TokenStream> {
    let host = Host::new(Arc::new(Manifest(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into())));
    let named = types.iter().filter_map(|(title, _)| title.as_ref());
    let (titles, spans): (Vec<&str>, Vec<Span>) = named.map(|(title, span)| (title.as_str(), *span)).unzip();
    let against = if titles.len() < types.len() { Against::Block } else { Against::Types(&titles) };
    let surveys =
        survey(host, Path::new(&path.value()), against).map_err(|(index, why)| syn::Error::new(spans[index], why))?;
    let kinds = types.iter().map(|(title, ty)| {
        let has_subtype = title.as_ref().is_some_and(|(title, _)| title.contains('.'));
        let tree_of = match title {
            None => quote!(block_tree),
            Some((title, _)) if title == "settings" => quote!(settings_tree),
            Some(_) => quote!(entity_tree),
        };
        quote_spanned!(ty.span()=> (__xcl::#tree_of::<#ty>(), #has_subtype))
    });
    let kinds = quote!(&[#(#kinds),*]);
    let files: BTreeSet<&str> =
        surveys.iter().flat_map(|found| &found.files).filter_map(|file| file.to_str()).collect();
    let tables = surveys.iter().map(|found| found.rows.iter().map(item).collect::<Vec<_>>());
    let message = crate::expand::local("message");
    let refuse = quote_spanned!(path.span()=> ::core::panic!("{}", #message));
    Ok(quote! {
        #[allow(long_running_const_eval)]
        const _: () = {
            use #runtime::__private as __xcl;
            // Naming the files makes Cargo build again when one changes.
            #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#files);)*
            #({
                const __ITEMS: &[__xcl::Item] = &[#(#tables),*];
                if let ::core::option::Option::Some(#message) = __xcl::verify(__ITEMS, #kinds).text() {
                    #refuse
                }
            })*
        };
    })
}
