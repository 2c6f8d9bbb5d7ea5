//! The plugins that the user lists in `XCL_PLUGIN_PATH`, and the commands that they give the `xcl` binary.

use std::path::PathBuf;

use clap::{ArgMatches, Command, FromArgMatches};
use xcl_core::diagnostic::Problem;

use super::arguments::Common;
use super::resources;
use super::terminal::Outcome;
use crate::{Code, Error, Loader};

const PLUGIN_PATH: &str = "XCL_PLUGIN_PATH";

pub(super) const WHERE_FROM: &str =
    "note: the types of Terraform's providers come from the directories in XCL_PLUGIN_PATH\n";

const ABOUT: &str =
    "Format HCL, read and edit it by key, check xcl configuration, and apply it through Terraform's providers";

/// Registers the plugins, unless the command needs no types.
pub(super) fn with_plugins(mut loader: Loader, matches: &ArgMatches) -> Result<Loader, Error> {
    if !matches!(matches.subcommand_name(), Some("fmt" | "completions")) {
        let path = resources::variable(&loader, PLUGIN_PATH).unwrap_or_default();
        // An empty entry does not stand for the working directory, which may be a checkout that nobody has read.
        loader
            .registry
            .plugins_in_all(std::env::split_paths(&path).filter(|directory| !directory.as_os_str().is_empty()))?;
    }
    Ok(loader)
}

/// Adds the commands for resources to those of the `xcl` binary.
pub(super) fn add_commands(grammar: Command) -> Command {
    let examples = grammar.get_after_help().map(ToString::to_string).unwrap_or_default();
    let examples = examples.replace(
        "\n\n",
        &format!("\n  {PLUGIN_PATH}=~/plugins xcl apply .    (the directory holds terraform-provider-* programs)\n\n"),
    );
    resources::add_commands(grammar).about(ABOUT).after_help(examples)
}

/// Runs one of those commands.
pub(super) fn run_for_resources(matches: &ArgMatches) -> Outcome {
    if matches.get_one::<PathBuf>("schema").is_some() {
        let problem = Problem::new(Code::Provider, "a schema has no providers, so this command takes no --schema");
        return Err(problem.note(format!("run the program itself, or name plugins in {PLUGIN_PATH}")).into());
    }
    let common = Common::from_arg_matches(matches)?;
    let loader = common.give(resources::with_environment(with_plugins(Loader::default(), matches)?, matches));
    resources::Job::new(matches, loader, None, common.json)?.run()
}
