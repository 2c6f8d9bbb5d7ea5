//! Plugins, which speak the protocol of Terraform's providers.
//!
//! [`Registry::plugin`](crate::Registry::plugin) and [`Registry::plugins_in`](crate::Registry::plugins_in) give a program
//! the types of any such provider. [`serve`] makes a program's own providers one, for xcl, OpenTofu and Terraform.

mod host;
mod protocol;
mod served;

pub(crate) use host::Plugin;
pub use served::serve;
