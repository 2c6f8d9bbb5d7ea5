//! xcl's command line as the `config` subcommand of a program's own.
//!
//!     cargo run --example mounted --features cli -- config --help
//!     cargo run --example mounted --features cli -- config graph examples/shop/config

mod types;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Runs the shop.
#[derive(Parser)]
#[command(name = "shop")]
enum Command {
    /// List the apps that would be served
    Serve { config: PathBuf },
    /// Check and inspect the configuration
    #[command(disable_help_flag = true)]
    Config {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
}

fn main() -> Result<ExitCode, xcl::Error> {
    let loader = xcl::Loader::new(types::registry()?);
    match Command::parse() {
        Command::Serve { config } => {
            loader.load(config)?.all::<types::App>().for_each(|(_, app)| println!("serving {}", app.name));
            Ok(ExitCode::SUCCESS)
        }
        Command::Config { arguments } => Ok(xcl::cli::Cli::new(loader).name("shop config").args(arguments).run()),
    }
}
