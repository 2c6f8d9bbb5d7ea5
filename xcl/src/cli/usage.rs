//! Reads the arguments, and reports wrong usage without quoting what may be a secret.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{ArgMatches, Command};

use super::terminal::Stop;

/// The options and commands that take a value which may be a secret. The shell splits a value that has spaces and no
/// quotes, so on a line with one of these, any unexpected argument may be a piece of a secret.
const TAKE_SECRETS: [&str; 5] = ["--var", "--set", "--state", "set", "eval"];

const WITHOUT_JSON: [&str; 6] = ["graph", "docs", "new", "lsp", "fmt", "completions"];

const FOR_RESOURCES: [&str; 5] = ["plan", "apply", "destroy", "output", "state"];

/// The argument of `--var` or `--set`.
#[derive(Clone)]
pub(super) struct Assignment {
    pub name: String,
    pub text: String,
}

// What stands before the `=` is quoted in later errors. It must therefore look like a name: in `pw:c2VjcmV0==`, the
// user has left the `=` out, and the one that is found belongs to the secret.
impl Assignment {
    pub fn variable(argument: &str) -> Result<Assignment, &'static str> {
        let assignment = Assignment::split(argument).filter(|given| given.name.chars().all(is_in_name));
        assignment.ok_or("--var takes NAME=VALUE")
    }

    pub fn path(argument: &str) -> Result<Assignment, &'static str> {
        let assignment = Assignment::split(argument).filter(|given| is_path(&given.name));
        assignment.ok_or("--set takes PATH=TEXT, such as api.port=9000 or 'labels[\"a b\"]=text'")
    }

    fn split(argument: &str) -> Option<Assignment> {
        let (name, text) = argument.split_once('=')?;
        Some(Assignment { name: name.to_owned(), text: text.to_owned() })
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

/// Whether text is made of names and dots, and of keys in brackets, which may hold anything.
fn is_path(text: &str) -> bool {
    let (before_keys, keys) = text.split_once('[').unwrap_or((text, "]"));
    let Some((_, after_keys)) = keys.rsplit_once(']') else { return false };
    before_keys.chars().chain(after_keys.chars()).all(|c| is_in_name(c) || c == '.' || c == '/')
}

/// `arguments` start with the command, and not with the program's name.
pub(super) fn parse(grammar: Command, arguments: &[OsString]) -> Result<ArgMatches, Stop> {
    let mut grammar = grammar.no_binary_name(true);
    let error = match grammar.try_get_matches_from_mut(arguments) {
        Ok(matches) => match matches.subcommand_name() {
            Some(command) if WITHOUT_JSON.contains(&command) && matches.get_flag("json") => {
                grammar.error(ErrorKind::ArgumentConflict, format!("`{command}` has no --json form"))
            }
            _ => return Ok(matches),
        },
        Err(error) => explain_missing_command(hide_secrets(error, arguments), &grammar),
    };
    let has_detailed_status = arguments.iter().any(|argument| argument == "--detailed-exitcode");
    Err(if has_detailed_status { Stop::Usage(error).without_status_2() } else { Stop::Usage(error) })
}

/// Takes the user's text out of an error, unless it is a plain word on a line that has no place for a secret.
fn hide_secrets(mut error: clap::Error, arguments: &[OsString]) -> clap::Error {
    let quoted = match error.kind() {
        ErrorKind::UnknownArgument => ContextKind::InvalidArg,
        ErrorKind::InvalidSubcommand => ContextKind::InvalidSubcommand,
        _ => ContextKind::InvalidValue,
    };
    let Some(ContextValue::String(text)) = error.get(quoted) else { return error };
    let takes_secret = |argument: &OsString| {
        TAKE_SECRETS.iter().any(|start| argument.as_encoded_bytes().starts_with(start.as_bytes()))
    };
    if text.is_empty() || (text.chars().all(is_in_name) && !arguments.iter().any(takes_secret)) {
        return error;
    }
    error.insert(quoted, ContextValue::String("(hidden)".to_owned()));
    // These take the place of clap's own tips, which quote the argument again.
    let tips = [
        "the argument is not shown, since it may be a part of a secret",
        "an option's value is one argument, in quotes if it has spaces: --var name=value, --set 'path=two words'",
    ];
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(tips.map(Into::into).into()));
    error
}

/// Says why a program lacks the commands for resources, if the user has asked for one.
fn explain_missing_command(mut error: clap::Error, grammar: &Command) -> clap::Error {
    if let Some(ContextValue::String(command)) = error.get(ContextKind::InvalidSubcommand)
        && FOR_RESOURCES.contains(&command.as_str())
        && grammar.find_subcommand(command).is_none()
    {
        let tip = format!("only a program that has providers, with xcl's `apply` feature, has `{command}`");
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        error.remove(ContextKind::SuggestedSubcommand);
    }
    error
}
