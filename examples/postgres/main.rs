//! Manages the roles, databases and grants of a PostgreSQL server.
//!
//! The configuration adopts a database `legacy` and looks up the members of a role `analysts`, so make those first.
//!
//!     export XCL_VAR_admin_password=… XCL_VAR_app_password=… XCL_STATE_KEY=$(openssl rand -base64 32)
//!     cargo run --example postgres --features postgres -- apply examples/postgres/config --var port=5432
//!
//! `check-providers examples/postgres/config ADMIN ANALYST` runs each provider through `xcl::testing`.

mod database;
mod grant;
mod role;
mod server;

use std::error::Error;
use std::process::ExitCode;

use xcl::Loader;
use xcl::testing::ProviderCheck;

/// Makes and destroys a sample of each type, on a server that has none of them yet.
async fn check_providers(loader: Loader, config: &str, analyst: &str) -> Result<(), xcl::Error> {
    let check = |address: &str| ProviderCheck::new(loader.clone().variable("protect", false), config, address);
    check("role.app").change("role.app.login", false).run().await?;
    check("database.orders").change("database.orders.connection_limit", 5).run().await?;
    check(&format!("grant.analyst[{analyst:?}]")).run().await
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut registry = xcl::Registry::new();
    registry.register::<server::Server>("server")?;
    registry.provide("role", role::Roles)?;
    registry.provide("database", database::Databases)?;
    registry.provide("grant", grant::Grants)?;
    registry.lookup("members", role::Roles)?;
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [command, config, admin, analyst] if command == "check-providers" => {
            let loader = Loader::new(registry).set("server.main.user", admin.as_str());
            tokio::runtime::Runtime::new()?.block_on(check_providers(loader, config, analyst))?;
            Ok(ExitCode::SUCCESS)
        }
        _ => Ok(xcl::cli::run(registry)),
    }
}
