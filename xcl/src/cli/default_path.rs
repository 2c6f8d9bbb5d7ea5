//! Makes each command's path optional in a program that has a default for it, and required in any other.

use clap::{Arg, Command};
use xcl_core::program::search::exact_path;

use crate::Search;

const GETTING_STARTED: &str = "\
Getting started:
  path                     see where configuration is looked for
  get                      see every value
  set KEY VALUE            change one
  validate                 find every mistake
  docs                     see what can be set

Exit status: 0 for success, 1 for problems, 2 for wrong usage.";

pub(super) fn fit_grammar(grammar: Command, default: Option<&Search>) -> Command {
    let has_resources = grammar.find_subcommand("apply").is_some();
    let grammar = if default.is_some() && !has_resources { grammar.after_help(GETTING_STARTED) } else { grammar };
    grammar.mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        command.mut_args(|argument| fit_argument(&name, argument, default))
    })
}

fn fit_argument(command: &str, argument: Arg, default: Option<&Search>) -> Arg {
    match (command, argument.get_id().as_str(), default.map(exact_path)) {
        // State remembers the one path that it is applied from, which a search does not have.
        ("plan" | "apply" | "destroy", "path", Some(Some(path))) => {
            argument.required(false).default_value(path.as_os_str().to_owned())
        }
        ("validate" | "show" | "eval" | "graph", "path", None) | ("get" | "set" | "unset" | "path", "config", None) => {
            argument.required(true)
        }
        ("eval", "path", Some(_)) => argument
            .required(true)
            .help("A directory of .xcl files, or one file; leave it out for the usual configuration"),
        ("eval", "expression", None) => argument.required(true),
        _ => argument,
    }
}
