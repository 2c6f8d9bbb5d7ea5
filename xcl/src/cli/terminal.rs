//! Standard output and standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use serde::Serialize;
use xcl_core::diagnostic::{Problem, printable, render, render_error};

use crate::{Code, Diagnostic, Error, Value};

/// Why a command ends before its work is done.
pub(super) enum Stop {
    Problems(Error),
    /// The problems are printed already.
    Failed,
    /// Wrong usage, or a request for help.
    Usage(clap::Error),
    /// A plan has changes, and its exit status is to say so.
    #[cfg(feature = "apply")]
    Changes,
}

impl Stop {
    /// Makes wrong usage a problem like any other, where the status 2 has another meaning.
    pub fn without_status_2(self) -> Stop {
        match self {
            Stop::Usage(usage) if usage.use_stderr() => {
                let _ = usage.print();
                Stop::Failed
            }
            other => other,
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Problems(error)
    }
}

impl From<clap::Error> for Stop {
    fn from(usage: clap::Error) -> Stop {
        Stop::Usage(usage)
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Stop {
        Stop::Problems(problem.into_error())
    }
}

pub(super) type Outcome = Result<(), Stop>;

pub(super) fn exit_code(outcome: Outcome) -> ExitCode {
    match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Stop::Problems(error)) => report(&error),
        Err(Stop::Failed) => {}
        #[cfg(feature = "apply")]
        Err(Stop::Changes) => return ExitCode::from(2),
        Err(Stop::Usage(usage)) => {
            let _ = usage.print();
            return if usage.use_stderr() { ExitCode::from(2) } else { ExitCode::SUCCESS };
        }
    }
    ExitCode::FAILURE
}

/// Whether a stream is a terminal that can move its cursor.
pub(super) fn is_rich(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

pub(super) fn has_colour(stream: &impl IsTerminal) -> bool {
    is_rich(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Writes to standard output. A reader that has gone away is no problem.
pub(super) fn print(text: &str) -> Outcome {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Problem::new(Code::Io, format!("cannot write to standard output: {}", xcl_core::host::cause(&error)))
                .into())
        }
        _ => Ok(()),
    }
}

pub(super) fn print_line(line: impl std::fmt::Display) -> Outcome {
    print(&format!("{line}\n"))
}

pub(super) fn print_json(value: &impl Serialize) -> Outcome {
    let json = xcl_core::with_exact_numbers(|| serde_json::to_string_pretty(value))
        .map_err(|error| Problem::new(Code::NoText, format!("cannot write JSON: {error}")))?;
    // JSON lets a few control characters through, which a terminal would act on.
    let escape = |c: char| if c.is_control() && c != '\n' { format!("\\u{:04x}", c as u32) } else { c.into() };
    print_line(if json.is_ascii() && !json.contains('\x7f') { json } else { json.chars().map(escape).collect() })
}

/// Configuration text, highlighted on a terminal.
pub(super) fn print_text(text: &str) -> Outcome {
    print(&if has_colour(&io::stdout()) { xcl_core::highlight(text) } else { text.to_owned() })
}

/// A string without quotes, for a script to take as it is; any other scalar as written; the rest as JSON.
pub(super) fn print_bare(value: &Value) -> Outcome {
    match value.as_str() {
        Some(text) if io::stdout().is_terminal() => print_line(printable(text)),
        Some(text) => print_line(text),
        None if value.as_list().is_some() || value.entries().is_some() => print_json(value),
        None => print_line(value),
    }
}

pub(super) fn note(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub(super) fn report(error: &Error) {
    note(&render_error(error, has_colour(&io::stderr())));
}

pub(super) fn warn<'a>(warnings: impl IntoIterator<Item = &'a Diagnostic>) {
    note(&render(warnings, has_colour(&io::stderr())));
}
