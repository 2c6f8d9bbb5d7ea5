//! Typed, linked configuration.
//!
//! Derive [`Entity`] on plain structs and register them. Your users write HCL blocks that refer to one another; xcl
//! checks the blocks against the structs, reports every mistake at once, evaluates in dependency order, keeps secrets
//! out of all output, and hands back typed values.
//!
//! ```
//! #[derive(Clone, xcl::Entity)]
//! struct App {
//!     #[xcl(label)]
//!     name: String,
//!     /// The container image to run.
//!     image: String,
//!     #[xcl(default = 2)]
//!     replicas: u32,
//! }
//!
//! let text = r#"
//!     app "web" { image = "nginx:1.27" }
//!     app "canary" {
//!       image    = app.web.image
//!       replicas = app.web.replicas - 1
//!     }
//! "#;
//!
//! let mut registry = xcl::Registry::new();
//! registry.register::<App>("app")?;
//! let files = xcl::MemoryFileSystem::new().with_file("config/main.xcl", text);
//! let config = xcl::Loader::new(registry).file_system(files).load("config")?;
//! assert_eq!(config.find::<App>("app.canary")?.replicas, 1);
//! # Ok::<(), xcl::Error>(())
//! ```
//!
//! For one settings file there are [`from_str`] and [`from_path`]; for plain HCL without a schema, [`Document`].
//!
//! # Options
//!
//! | `#[xcl(…)]` on a field | Meaning |
//! |---|---|
//! | none | an attribute, required unless it is an `Option` |
//! | `optional` | left out, it is `Default::default()`; a [`Block`] is decoded from an empty body |
//! | `default = EXPR` | left out, it is `EXPR`; a string literal is read as configuration would be |
//! | `label` | the block's name; with two, the subtype and the name |
//! | `meta` | receives [`Meta`] |
//! | `block` | nested blocks: `T`, `Option<T>`, `Vec<T>`, or a map by name |
//! | `computed`, `volatile` | set by a provider; if `volatile`, an update may change it |
//! | `sensitive` | asserts that the type is a [`Sensitive`]; the type alone is enough. It makes a foreign type a secret |
//! | `flatten` | the fields of a [`Block`] are this type's own |
//! | `rename = "…"`, `alias = "…"`, `skip` | as in serde |
//! | `deprecated = "…"` | using it gives a warning |
//! | `validate = PATH` | `fn(&T) -> Result<(), impl Display>` |
//! | `from_str`, `serde`, `with = MODULE` | a foreign type, through `FromStr`, serde, or the module's `from_value` and `to_value` |
//! | `replace` | a change replaces the resource |
//! | `relative` | a `PathBuf` starts at the directory of the file that holds it |
//! | `merge` | a later layer adds to its list or its object |
//! | `to = "…"` | an [`Address`] takes only the entities under this keyword |
//! | `flag`, `short = 'x'` | a setting has a flag in `Flags`; `flag = "…"` renames it |
//! | `include` | a setting whose paths name files to read beneath the one that holds it |
//! | `rest` | a map that takes the attributes that no other field does |
//!
//! On a struct: `validate = PATH`, `rename_all = "…"`, `default`, `crate = PATH`, and `singleton` for one that has a
//! `meta` field but no name. [`Block`] and [`Entity`] derive on an enum too, whose variants take `rename` and `alias`;
//! `tag = "…"` renames the key `type`. A [`Ref`] names another entity, and [`Newtype`] derives on a wrapper.
//!
//! A field may have several forms: `shorthand = "…"` on a struct names the field that a value which is no object stands
//! for, and an `untagged` enum is written as its variant is. `any_name` lets an entity's name be any text.
//!
//! On an [`Entity`] that state saves: `version = 2` says that its fields have changed, and `upgrade = PATH` names a
//! `fn(u32, &mut BTreeMap<String, Value>) -> Result<(), impl Display>` that converts the fields of a lower version.
//!
//! # Features
//!
//! A program compiles only what it asks for: there are no default features.
//!
//! | Feature | Adds |
//! |---|---|
//! | `toml`, `yaml`, `json` | reading and writing that [`Format`]; `yaml` also has `yamldecode` and `yamlencode` |
//! | `functions` | the built-in functions that need regular expressions, dates, CSV, Base64, hashes or patterns of files |
//! | `handlebars` | the function `template_file` |
//! | `edit` | changing files: `Loader::edit`, and `set`, `remove`, `edit` and `save` of a [`Document`] |
//! | `clap` | `Flags`, the flags of a program's settings |
//! | `watch` | `Loader::watch` and `Loader::watch_as`, on notify |
//! | `cli` | a ready-made command line with a language server in `xcl::cli`, and the `xcl` binary; it brings `edit` |
//! | `check` | `check_config!` |
//! | `apply` | `Provider` and `Engine`, on tokio |
//! | `sqlite`, `postgres` | state stores; each brings `apply` |
//! | `plugins` | Terraform's providers as types of the program, and the program as one; it brings `apply`, and needs Unix |
//! | `indexmap` | `IndexMap` and `IndexSet` as fields, in written order |
//! | `config`, `figment` | plain HCL as a layer for those crates |

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "apply")]
mod engine;
mod load;
#[cfg(all(feature = "plugins", unix))]
pub mod plugin;

#[cfg(feature = "apply")]
pub use engine::{
    Action, Context, Decision, Engine, Event, Lookup, Operation, OutputChange, Plan, PlanOptions, PlannedResource,
    Presence, Provider, ProviderError, Retry, Stage, Summary,
};
#[cfg(feature = "apply")]
#[doc(inline)]
pub use engine::{state, testing};
#[cfg(feature = "config")]
#[doc(inline)]
pub use load::adapters::config;
#[cfg(feature = "figment")]
#[doc(inline)]
pub use load::adapters::figment;
pub use load::config::Config;
pub use load::document::{Document, DocumentOptions};
#[cfg(feature = "edit")]
pub use load::editor::Editor;
#[cfg(feature = "clap")]
pub use load::flags::Flags;
pub use load::loaded::Loaded;
pub use load::loader::Loader;
pub use load::preview::Preview;
pub use load::registry::Registry;
pub use load::single_file::{format, from_path, from_str, from_str_in, to_string, to_string_in, to_string_with};
#[cfg(feature = "watch")]
pub use load::watch::WatchGuard;
#[cfg(feature = "apply")]
pub use state::StateStore;
#[cfg(feature = "apply")]
#[doc(no_inline)]
pub use tokio_util::sync::CancellationToken;
#[doc(inline)]
pub use xcl_core::{
    Address, Block, Entity, Format, FromValue, Limits, Meta, Ref, Search, Sensitive, ToValue, Value, ValueError,
    convert::function::Function,
    diagnostic::{Code, Diagnostic, Edit, Error, Fix, Label, Severity},
    finding::Finding,
    host::{FileSystem, MemoryFileSystem},
    render::Graph,
    render::text::TextOptions,
    resource::{Change, Difference, DifferenceKind},
    run::Origin,
};
#[doc(inline)]
pub use xcl_derive::{Block, Choice, Entity, Newtype};

/// Fails the build if a configuration does not fit the types.
///
/// It stands where an item does. The path is a file or a directory, relative to the crate's manifest, and modules are
/// followed. Each type is given with the name that it is registered as; a single type without a name checks a file
/// that is read with [`from_str`], [`from_path`] or [`Loader::load_as`].
///
/// ```text
/// xcl::check_config!("config", app = App, database.postgres = Postgres);
/// xcl::check_config!("config", settings = Settings, app = App);
/// xcl::check_config!("settings.xcl", Settings);
/// ```
///
/// Variables, calls of functions and the program's validators are left for run time. The macro sees only these files and
/// these types, so it may reject a file that loads: one that needs its includes or an overlay, or that is loaded with
/// [`Loader::allow_unknown_keys`]. A change to a checked file rebuilds the crate; to notice a new file too, put
/// `println!("cargo::rerun-if-changed=config");` in `build.rs`.
#[cfg(feature = "check")]
#[macro_export]
macro_rules! check_config {
    ($($arguments:tt)*) => {
        $crate::__private::check_config! { $crate $($arguments)* }
    };
}

/// What generated code uses. It is no part of the API, and changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use serde::Serialize;
    pub use serde::de::DeserializeOwned;
    pub use xcl_core::compile_time::rules;
    #[cfg(feature = "check")]
    pub use xcl_core::compile_time::{
        At, Depth, Describe, Holds, Item, NoTree, Seen, StructTree, block_tree, entity_tree, settings_tree, verify,
    };
    pub use xcl_core::convert::checked::{checked, encode_untagged, untagged_variant};
    pub use xcl_core::convert::field::*;
    pub use xcl_core::convert::foreign::*;
    pub use xcl_core::convert::probe::{Otherwise, Probe};
    pub use xcl_core::convert::record::*;
    pub use xcl_core::convert::round_trip::encode_foreign;
    pub use xcl_core::render::built_in_functions;
    pub use xcl_core::schema::table::{Choice, Fallback, Field, Restriction, Role, Struct, Type, Variant, Version};
    pub use xcl_core::{Block, Entity, FromValue, ToValue, Value};
    #[cfg(feature = "check")]
    pub use xcl_derive::check_config;
}
