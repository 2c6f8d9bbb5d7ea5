//! Manages the roles, databases and grants of a PostgreSQL server.
//!
//! The configuration adopts a database `legacy` and looks up the members of a role `analysts`, so make those first.
//!
//!     export XCL_VAR_admin_password=… XCL_VAR_app_password=… XCL_STATE_KEY=$(openssl rand -base64 32)
//!     cargo run --example postgres --features postgres -- apply examples/postgres/config --var port=5432

mod database;
mod grant;
mod role;
mod server;

use std::process::ExitCode;

fn main() -> Result<ExitCode, xcl::Error> {
    let mut registry = xcl::Registry::new();
    registry.register::<server::Server>("server")?;
    registry.provide("role", role::Roles)?;
    registry.provide("database", database::Databases)?;
    registry.provide("grant", grant::Grants)?;
    registry.lookup("members", role::Roles)?;
    Ok(xcl::cli::run(registry))
}
