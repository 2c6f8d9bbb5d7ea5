//! The built-in functions. Each is declared once, beside its code, with its signature and its help.

/// The implementation of a function that needs a feature, `functions` by default. Without it the name is still known.
macro_rules! optional {
    ($kind:ident, $run:path) => {
        optional!($kind, $run, "functions")
    };
    ($kind:ident, $run:path, $feature:literal) => {{
        #[cfg(feature = $feature)]
        let implementation = Implementation::$kind($run);
        #[cfg(not(feature = $feature))]
        let implementation = Implementation::Absent($feature);
        implementation
    }};
}

mod arguments;
mod collections;
mod conversions;
#[cfg(feature = "functions")]
mod csv;
#[cfg(feature = "functions")]
mod dates;
mod encoding;
#[cfg(feature = "functions")]
mod fileset;
mod format;
#[cfg(feature = "functions")]
mod hashes;
#[cfg(feature = "functions")]
mod lookahead;
mod network;
mod numbers;
mod outside;
#[cfg(feature = "functions")]
mod patterns;
mod search;
mod sets;
mod strings;
#[cfg(feature = "handlebars")]
mod templates;
#[cfg(feature = "yaml")]
mod yaml;

use std::fmt;
use std::sync::LazyLock;

use foldhash::HashMap;

use crate::diagnostic::Code;
use crate::value::Value;
use crate::value::error::ValueError;
pub(crate) use arguments::Arguments;
pub(super) use arguments::{path as file_path, read_file};
#[cfg(feature = "functions")]
pub(crate) use patterns::Patterns;
#[cfg(feature = "handlebars")]
pub(crate) use templates::Templates;

type Outcome = Result<Value, ValueError>;
type Run = fn(&mut Arguments<'_>) -> Outcome;

/// How a function is called. Except with `Shape`, its code sees no marks: they are taken off its arguments and put on
/// its result.
#[derive(Clone, Copy)]
pub(crate) enum Implementation {
    /// It reads its arguments whole, so an unknown part makes the result unknown.
    Whole(Run),
    /// It only counts or moves the parts of its arguments, which may be unknown or secret and stay so. An argument that
    /// is a secret as a whole marks the result.
    Shape(Run),
    /// Like `Whole`, but it may need only a part of its arguments, so it pays for what it reads and for the text that
    /// it builds.
    Selective(Run),
    /// Like `Selective`, and it reads files or the environment.
    Outside(Run),
    /// It evaluates the expressions of a file.
    TemplateFile,
    /// It evaluates the expressions of a string.
    TemplateString,
    Try,
    Can,
    /// It sets or clears the sensitive mark.
    Mark(bool),
    /// It needs this feature, which is off.
    #[cfg_attr(all(feature = "functions", feature = "handlebars", feature = "yaml"), expect(dead_code))]
    Absent(&'static str),
}

pub(crate) struct BuiltIn {
    pub name: &'static str,
    /// Each is `name: type`. One that ends in `?` may be left out, and one that ends in `...` repeats.
    pub parameters: &'static [&'static str],
    pub help: &'static str,
    pub implementation: Implementation,
}

const fn function(
    name: &'static str,
    parameters: &'static [&'static str],
    help: &'static str,
    implementation: Implementation,
) -> BuiltIn {
    BuiltIn { name, parameters, help, implementation }
}

pub(crate) const GROUPS: [(&str, &[BuiltIn]); 8] = [
    ("Strings", strings::FUNCTIONS),
    ("Numbers", numbers::FUNCTIONS),
    ("Collections", collections::FUNCTIONS),
    ("Sets", sets::FUNCTIONS),
    ("Conversions, errors and secrets", conversions::FUNCTIONS),
    ("Encodings and dates", encoding::FUNCTIONS),
    ("Networks", network::FUNCTIONS),
    ("Files and the environment", outside::FUNCTIONS),
];

pub(crate) fn all() -> impl Iterator<Item = &'static BuiltIn> {
    GROUPS.into_iter().flat_map(|(_, functions)| functions)
}

pub(crate) fn find(name: &str) -> Option<&'static BuiltIn> {
    static BY_NAME: LazyLock<HashMap<&str, &BuiltIn>> =
        LazyLock::new(|| all().map(|function| (function.name, function)).collect());
    BY_NAME.get(name).copied()
}

impl BuiltIn {
    /// The fewest and the most arguments that it takes.
    pub fn arity(&self) -> (usize, usize) {
        let required = self.parameters.iter().filter(|parameter| !parameter.ends_with(['?', '.'])).count();
        let repeats = self.parameters.last().is_some_and(|last| last.ends_with('.'));
        (required, if repeats { usize::MAX } else { self.parameters.len() })
    }

    pub fn explain(&self, error: ValueError) -> ValueError {
        let parameter =
            error.0.argument.and_then(|index| self.parameters.get(index)).filter(|parameter| !parameter.ends_with('.'));
        explain(self.name, parameter.and_then(|parameter| parameter.split(':').next()), error)
    }
}

/// Names the function in its error, and the argument at fault if there is one.
pub(crate) fn explain(name: &str, parameter: Option<&str>, mut error: ValueError) -> ValueError {
    if error.0.code == Code::InvalidValue {
        error.0.code = Code::Function;
    }
    let prefix = match (parameter, error.0.argument) {
        (Some(parameter), _) => format!("invalid `{parameter}` for `{name}`: "),
        (None, Some(index)) => format!("invalid argument {} for `{name}`: ", index + 1),
        (None, None) => format!("`{name}`: "),
    };
    error.0.path.clear();
    error.prefixed(&prefix)
}

impl fmt::Display for BuiltIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.name, self.parameters.join(", "))
    }
}
