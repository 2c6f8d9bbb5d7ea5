//! A program's providers, lookups and functions as a plugin.

mod catalog;
mod planning;
mod service;
mod transport;

use std::process::ExitCode;

use super::protocol::{COOKIE, VERSIONS};
use crate::Registry;
use crate::engine::call::leave_provider_panics_to_the_engine;
use service::Service;

/// Serves a registry's providers, lookups and functions to xcl, OpenTofu or Terraform. It is a whole `main`.
///
/// The program's file is named `terraform-provider-NAME`, and a type that is registered as `bucket` is served as
/// `NAME_bucket`. An entity's label is its attribute `name`. The one type without a provider that [`Ref`](crate::Ref)s lead
/// to is the provider's settings. It fails at once, and names the cause, if the protocol cannot express a type.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     let registry = xcl::Registry::new(); // and register providers
///     xcl::plugin::serve("storage", registry)
/// }
/// ```
pub fn serve(name: &str, registry: Registry) -> ExitCode {
    let has_host = std::env::var(COOKIE.0).is_ok_and(|cookie| cookie == COOKIE.1);
    let Err(message) = run(name, registry, has_host) else { return ExitCode::SUCCESS };
    // A host shows the line that it gets in place of a handshake.
    if has_host {
        println!("{message}")
    } else {
        eprintln!("{message}")
    }
    ExitCode::FAILURE
}

fn run(name: &str, registry: Registry, has_host: bool) -> Result<(), String> {
    let service =
        Service::new(name, registry).map_err(|refusals| format!("cannot serve `{name}`: {}", refusals.join("; ")))?;
    if !has_host {
        return Err(format!(
            "This is the plugin `{name}`. xcl, OpenTofu or Terraform starts it; it does nothing alone."
        ));
    }
    if std::env::var(VERSIONS).is_ok_and(|versions| !versions.split(',').any(|version| version == "6")) {
        return Err(format!("the plugin `{name}` needs a host that speaks version 6 of the protocol"));
    }
    leave_provider_panics_to_the_engine();
    // A runtime cannot be started on a thread that is inside one.
    let served = std::thread::spawn(|| transport::listen(service).map_err(|error| error.to_string())).join();
    served.unwrap_or_else(|_| Err("it has panicked".to_owned())).map_err(|why| format!("cannot serve `{name}`: {why}"))
}
