//! Loading: the registry of types, the loader, and what it gives. Plain documents are read here too.

#[cfg(any(feature = "config", feature = "figment"))]
pub(crate) mod adapters;
pub(crate) mod config;
pub(crate) mod disk;
pub(crate) mod document;
#[cfg(feature = "edit")]
pub(crate) mod drafts;
#[cfg(feature = "edit")]
pub(crate) mod editor;
mod entries;
#[cfg(feature = "clap")]
pub(crate) mod flags;
#[cfg(not(all(feature = "edit", feature = "watch")))]
mod left_out;
pub(crate) mod loaded;
pub(crate) mod loader;
pub(crate) mod preview;
pub(crate) mod registry;
#[cfg(feature = "edit")]
pub(crate) mod saving;
pub(crate) mod single_file;
#[cfg(feature = "watch")]
pub(crate) mod watch;
