//! What the tests, the benchmarks and the fuzz targets share.

pub mod cases;
pub mod editor;
pub mod pipeline;
pub mod proxy;
pub mod sample;
pub mod service;
pub mod types;
pub mod workload;

/// Compiles and runs the Rust examples of the README and the docs.
#[cfg(doctest)]
mod pages {
    macro_rules! pages {
        ($($name:ident $path:literal)*) => {$(
            #[doc = include_str!(concat!("../../", $path))]
            struct $name;
        )*};
    }
    pages! {
        Readme "README.md"
        Schema "docs/schema.md"
        Types "docs/types.md"
        Loading "docs/loading.md"
        Service "docs/guide/2-a-service.md"
        FromSerde "docs/guide/3-from-serde-and-toml.md"
        Formats "docs/formats.md"
        Layers "docs/layers.md"
        Documents "docs/documents.md"
        Providers "docs/providers.md"
        Plugins "docs/plugins.md"
        Recipes "docs/recipes.md"
        State "docs/state.md"
        Cli "docs/cli.md"
        Fixes "docs/fixes.md"
        Check "docs/check.md"
    }
}
