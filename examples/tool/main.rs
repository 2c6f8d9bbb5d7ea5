//! A command-line tool with a dotfile, flags, an environment and `config set`. docs/guide/1-a-tool.md goes through it.
//!
//!     cargo run --example tool --features tool -- Ada --style-loud
//!     cargo run --example tool --features tool -- config --help

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

#[derive(xcl::Block)]
struct Settings {
    /// Files to read beneath this one, such as a shared theme.
    #[xcl(include, optional)]
    #[allow(dead_code)]
    import: Vec<PathBuf>,
    /// The word to greet with.
    #[xcl(flag, short = 'g', default = "Hello")]
    greeting: String,
    #[xcl(block, optional, flag)]
    style: Style,
}

#[derive(xcl::Block)]
struct Style {
    /// Print in capitals.
    #[xcl(default = false)]
    loud: bool,
    /// How many exclamation marks follow.
    #[xcl(default = 1)]
    marks: u8,
}

/// Greets someone.
#[derive(Parser)]
#[command(name = "greet", after_help = "`greet config --help` has the commands that read and change your settings.")]
struct Arguments {
    /// Whom to greet
    name: String,
    #[command(flatten)]
    flags: xcl::Flags<Settings>,
}

fn run() -> Result<ExitCode, xcl::Error> {
    let mut registry = xcl::Registry::new();
    registry.settings::<Settings>()?;
    let loader = xcl::Loader::new(registry).env_prefix("GREET").allow_unknown_keys();
    let search = xcl::Search::app("greet").project();

    if std::env::args_os().nth(1).is_some_and(|word| word == "config") {
        let cli = xcl::cli::Cli::new(loader).default_path(search).name("greet config");
        return Ok(cli.args(std::env::args_os().skip(2)).run());
    }

    let arguments = Arguments::parse();
    let settings = loader.flags(&arguments.flags).load_as::<Settings>(search)?;
    settings.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    let line = format!("{}, {}{}", settings.greeting, arguments.name, "!".repeat(settings.style.marks.into()));
    println!("{}", if settings.style.loud { line.to_uppercase() } else { line });
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        error.eprint();
        ExitCode::FAILURE
    })
}
