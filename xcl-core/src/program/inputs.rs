//! What the application gives a configuration beside its path.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::parses::Parses;
use crate::base::sorting;
use crate::base::text::Str;
use crate::convert::fit::is_opaque;
use crate::expr::Budget;
use crate::host::Host;
use crate::value::Value;
use crate::value::error::ValueError;

/// The values of a configuration's variables, and the layers over it. In each list, a later entry outranks an earlier.
#[derive(Clone, Default)]
pub struct Inputs {
    /// Files of variables.
    pub files: Vec<PathBuf>,
    /// The values of variables by name, which outrank all files.
    pub values: Vec<(String, Input)>,
    /// The first of the layers.
    pub overlays: Vec<Overlay>,
    /// The environment variables under this prefix are the layer after the overlays.
    pub env_prefix: Option<String>,
    /// The names under that prefix that are not meant for the configuration.
    pub env_ignored: Vec<String>,
    /// The last of the layers.
    pub sets: Vec<Override>,
    /// The parses of an earlier reading, which serve again for the files that have not changed.
    pub parses: Option<Arc<Parses>>,
    /// A variable of the root that has no value is unknown, and no mistake: it will get one when the program runs.
    pub unset_is_unknown: bool,
}

/// A value from the application.
#[derive(Clone)]
pub enum Input {
    /// It keeps its type.
    Value(Value),
    /// It is read as text from the environment is.
    Text(String),
}

impl Input {
    /// Whether this and its name look like the two halves of Base64 that was given in place of `name=value`, as
    /// `c2VjcmV0MQ==` is. An error must not quote such a name.
    pub(crate) fn may_be_padding_of(&self, name: &str) -> bool {
        matches!(self, Input::Text(text) if text.is_empty() || text == "=")
            && name.contains(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit())
    }

    /// Checks that it is within the limits, and a value of the language.
    pub(crate) fn admit(&self, budget: &Budget) -> Result<(), ValueError> {
        match self {
            Input::Text(text) => budget.room(text.len() as u64),
            Input::Value(value) => {
                budget.admit(value)?;
                if is_opaque(value) || !value.is_known() {
                    return Err(ValueError::invalid("it is NaN, or another value that the language cannot express"));
                }
                Ok(())
            }
        }
    }
}

/// A value for a setting or an attribute, from the application or from a flag.
#[derive(Clone)]
pub struct Override {
    /// Such as `api.port`.
    pub path: String,
    /// What it is set to.
    pub given: Given,
    /// The flag that gives it, if one does.
    pub flag: Option<String>,
}

/// The forms in which an override has its value.
#[derive(Clone)]
pub enum Given {
    /// A value, or its text.
    Whole(Input),
    /// The text of each element of a list.
    Elements(Vec<String>),
    /// The file that holds the text.
    File(PathBuf),
}

/// A file or a directory that is merged over the configuration.
#[derive(Clone)]
pub struct Overlay {
    /// Where it is.
    pub path: PathBuf,
    /// How it is read.
    pub kind: OverlayKind,
}

/// The ways in which an application names an overlay.
#[derive(Clone, Copy, PartialEq)]
pub enum OverlayKind {
    /// It is an error if nothing is there.
    Required,
    /// It may be missing.
    IfPresent,
    /// It is a directory that may be missing, and each of its files is an overlay.
    DropIns,
}

/// The part of the environment that is under a prefix.
#[derive(Default)]
pub(super) struct Prefixed {
    /// In capitals and with its last `_`, unless it is empty.
    pub prefix: String,
    /// Sorted by name.
    pub variables: Vec<(String, OsString)>,
}

impl Prefixed {
    /// Picks the names under a prefix from the host's environment. Those that xcl itself reads are left out.
    pub fn new(prefix: &str, ignored: &[String], host: &Host) -> Prefixed {
        let prefix = spell_prefix(prefix);
        let is_own = |name: &str| name.starts_with("XCL_VAR_") || name.starts_with("XCL_STATE");
        let mut variables = host.environment.all();
        variables.retain(|(name, _)| name.starts_with(&prefix) && !is_own(name) && !ignored.contains(name));
        sorting::sort(&mut variables);
        Prefixed { prefix, variables }
    }

    /// A name without the prefix, which may end in `__` too.
    pub fn path<'n>(&self, name: &'n str) -> &'n str {
        let path = &name[self.prefix.len()..];
        path.strip_prefix('_').filter(|_| !self.prefix.is_empty()).unwrap_or(path)
    }
}

/// How the names under a prefix start: `APP_` for `app`.
pub(crate) fn spell_prefix(prefix: &str) -> String {
    let prefix = prefix.trim_end_matches('_');
    if prefix.is_empty() { String::new() } else { format!("{}_", in_capitals(prefix)) }
}

/// A word of a path as it stands in the environment.
pub(crate) fn in_capitals(word: &str) -> Str {
    word.to_uppercase().replace(['-', '.'], "_").into()
}
