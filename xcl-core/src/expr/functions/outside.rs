//! Functions on files, paths and the environment. What they read is passed on as it is, without NFC.

use std::path::{Component, Path, is_separator};

use super::Implementation::{self, Outside, Whole};
use super::arguments::{FILE_ACCESS, built, host, host_with_environment, is_absent, path, read_file};
#[cfg(feature = "functions")]
use super::hashes;
use super::{Arguments, BuiltIn, Outcome, function};
use crate::diagnostic::Code;
use crate::host::{cause, tidy, under_home};
use crate::value::error::ValueError;
use crate::value::{StandsFor, Value};

pub(super) const FUNCTIONS: &[BuiltIn] = &[
    function(
        "abspath",
        &["path: string"],
        "The path as an absolute one without `.` and `..`; a relative one starts at `dir()`.",
        Outside(absolute_path),
    ),
    function("basename", &["path: string"], "The last step of a path.", Whole(basename)),
    function("dir", &[], "The absolute directory of the file that holds the call.", Outside(directory)),
    function("dirname", &["path: string"], "A path without its last step.", Whole(dirname)),
    function(
        "env",
        &["name: string"],
        "An environment variable, or `\"\"` if it is not set. A sensitive field that is given an unset one is left out.",
        Outside(environment_variable),
    ),
    function(
        "file",
        &["path: string"],
        "The contents of a UTF-8 file; a relative path starts at `dir()`, and `~/` at `home()`.",
        Outside(|a| read_file(a).map(Value::string)),
    ),
    function(
        "filebase64",
        &["path: string"],
        "The bytes of a file in standard Base64.",
        optional!(Outside, hashes::file_in_base64),
    ),
    function(
        "fileexists",
        &["path: string"],
        "Whether there is a file at the path. A directory there is an error.",
        Outside(file_exists),
    ),
    function(
        "filemd5",
        &["path: string"],
        "The MD5 digest of a file, in hexadecimal.",
        optional!(Outside, hashes::of_file::<hashes::Md5>),
    ),
    function(
        "fileset",
        &["directory: string", "pattern: string"],
        "The sorted paths, relative to the directory, of the files that match a pattern such as `**/*.conf`.",
        optional!(Outside, super::fileset::find),
    ),
    function(
        "filesha256",
        &["path: string"],
        "The SHA-256 digest of a file, in hexadecimal.",
        optional!(Outside, hashes::of_file::<hashes::Sha256>),
    ),
    function("home", &[], "The user's home directory.", Outside(home)),
    function(
        "pathexpand",
        &["path: string"],
        "The path with `home()` in place of a `~` that is its first step.",
        Outside(expanded_path),
    ),
    function(
        "template_file",
        &["path: string", "values: object"],
        "A Handlebars template rendered with the values, with nothing escaped for HTML.",
        optional!(Outside, super::templates::render, "handlebars"),
    ),
    function(
        "templatefile",
        &["path: string", "values: object"],
        "A file rendered as a heredoc would be, with `${…}` and directives that read the keys of the values.",
        Implementation::TemplateFile,
    ),
    function(
        "templatestring",
        &["template: string", "values: object"],
        "Like `templatefile`, for a template that is given as a string.",
        Implementation::TemplateString,
    ),
];

/// Text from outside as a value, paid for.
fn taken(arguments: &mut Arguments<'_>, text: &str) -> Outcome {
    arguments.budget.spend(text.len() as u64).map(|()| text.into())
}

fn environment_variable(arguments: &mut Arguments<'_>) -> Outcome {
    let name = arguments.text(0)?;
    arguments.budget.spend(name.len() as u64)?;
    match host_with_environment(arguments)?.variable(&name)? {
        Some(text) => taken(arguments, &text),
        None => Ok(Value::stand_in("", StandsFor::Unset)),
    }
}

fn directory(arguments: &mut Arguments<'_>) -> Outcome {
    let directory = arguments.source.directory.to_str();
    taken(arguments, directory.ok_or_else(|| ValueError::invalid("the directory's path is not UTF-8"))?)
}

fn taken_path(arguments: &mut Arguments<'_>, path: &Path) -> Outcome {
    taken(arguments, path.to_str().ok_or_else(|| ValueError::invalid("the path is not UTF-8"))?)
}

fn absolute_path(arguments: &mut Arguments<'_>) -> Outcome {
    let path = tidy(&arguments.source.directory.join(arguments.text(0)?.as_str()));
    taken_path(arguments, &path)
}

fn expanded_path(arguments: &mut Arguments<'_>) -> Outcome {
    let written = arguments.text(0)?;
    if under_home(&written).is_none() {
        return taken(arguments, &written);
    }
    let path = tidy(&path(arguments)?);
    taken_path(arguments, &path)
}

fn file_exists(arguments: &mut Arguments<'_>) -> Outcome {
    let path = path(arguments)?;
    arguments.budget.spend(FILE_ACCESS)?;
    match host(arguments)?.files.read(&path, 1) {
        Ok(_) => Ok(true.into()),
        Err(error) if is_absent(&error) => Ok(false.into()),
        Err(error) => {
            Err(ValueError::coded(Code::Io, "it cannot be read as a file").because(cause(&error)).at_argument(0))
        }
    }
}

fn home(arguments: &mut Arguments<'_>) -> Outcome {
    taken(arguments, &host_with_environment(arguments)?.home()?)
}

/// A path's drive, such as `C:`, and the rest. Only on Windows is there a drive, and is `\` a separator as `/` is.
fn split_drive(path: &str) -> (&str, &str) {
    match Path::new(path).components().next() {
        Some(Component::Prefix(drive)) => path.split_at(drive.as_os_str().len()),
        _ => ("", path),
    }
}

/// The separator that a path uses first.
fn separator_of(path: &str) -> &str {
    path.matches(is_separator).next().unwrap_or("/")
}

fn basename(arguments: &mut Arguments<'_>) -> Outcome {
    let whole = arguments.text(0)?;
    let (_, path) = split_drive(&whole);
    let last = path.rsplit(is_separator).find(|step| !step.is_empty());
    built(last.unwrap_or(if whole.is_empty() { "." } else { separator_of(path) }))
}

fn dirname(arguments: &mut Arguments<'_>) -> Outcome {
    let whole = arguments.text(0)?;
    let (drive, path) = split_drive(&whole);
    let separator = separator_of(path);
    let (root, mut steps) = (if path.starts_with(is_separator) { separator } else { "" }, Vec::new());
    for step in path.rsplit_once(is_separator).map_or("", |(directory, _)| directory).split(is_separator) {
        match (step, steps.last()) {
            ("" | ".", _) => {}
            ("..", None) if !root.is_empty() => {}
            ("..", Some(last)) if *last != ".." => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    let directory = [drive, root, &steps.join(separator)].concat();
    built(if directory.is_empty() { "." } else { &directory })
}
