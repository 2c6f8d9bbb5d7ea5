//! The same providers as a plugin, whose types are `site_directory`, `site_file`, `site_password` and `site_server`.
//!
//!     cargo build --example terraform-provider-site --features plugin
//!
//! docs/plugins.md shows how xcl and OpenTofu use it.

mod providers;
mod random;
mod server;

use std::error::Error;
use std::process::ExitCode;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [command, greeting] if command == "serve" => server::serve(greeting).map(|()| ExitCode::SUCCESS),
        _ => Ok(xcl::plugin::serve("site", providers::registry()?)),
    }
}
