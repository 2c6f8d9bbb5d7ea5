//! The arguments of a built-in function, converted on request. An error knows which argument it is about.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::base::source::Source;
use crate::base::text::{Str, clip, nfc, quote};
use crate::expr::{Budget, STEP};
use crate::host::{Host, under_home};
use crate::value::Value;
use crate::value::collection::{Object, VALUE_BYTES};
use crate::value::error::ValueError;
use crate::value::number::Number;

/// What one look at the file system costs.
pub(super) const FILE_ACCESS: u64 = 32 * STEP;

pub(crate) struct Arguments<'a> {
    pub values: &'a [Value],
    pub budget: &'a mut Budget,
    pub host: Option<&'a Host>,
    /// The file that holds the call.
    pub source: &'a Source,
}

/// A string that a function has built.
pub(super) fn built(text: impl AsRef<str>) -> Result<Value, ValueError> {
    Ok(Value::string(nfc(text.as_ref())))
}

/// An error about the argument at `index`.
pub(super) fn wrong(index: usize, message: impl Into<String>) -> ValueError {
    ValueError::invalid(message).at_argument(index)
}

impl<'a> Arguments<'a> {
    pub fn read<T>(
        &self,
        index: usize,
        convert: impl FnOnce(&'a Value) -> Result<T, ValueError>,
    ) -> Result<T, ValueError> {
        convert(&self.values[index]).map_err(|error| error.at_argument(index))
    }

    pub fn text(&self, index: usize) -> Result<Str, ValueError> {
        self.read(index, Value::to_text)
    }

    pub fn number(&mut self, index: usize) -> Result<Number, ValueError> {
        let number = self.read(index, |value| value.to_number(self.budget.limits.number_digits))?;
        self.budget.compute(number.bits())?;
        Ok(number)
    }

    /// A whole number. One beyond 64 bits counts as the nearest that is not.
    pub fn integer(&mut self, index: usize) -> Result<i64, ValueError> {
        match self.number(index)? {
            whole if whole.is_integer() => {
                Ok(whole.to_integer().unwrap_or(if whole.is_negative() { i64::MIN } else { i64::MAX }))
            }
            _ => self.read(index, |value| Err(value.unfit("a whole number"))),
        }
    }

    pub fn count(&mut self, index: usize) -> Result<usize, ValueError> {
        match self.integer(index)? {
            ..0 => self.read(index, |value| Err(value.unfit("a number that is not negative"))),
            count => Ok(usize::try_from(count).unwrap_or(usize::MAX)),
        }
    }

    pub fn list(&self, index: usize) -> Result<&'a [Value], ValueError> {
        self.read(index, Value::to_list)
    }

    /// Every argument from `first` on, each as a list.
    pub fn lists(&self, first: usize) -> Result<Vec<&'a [Value]>, ValueError> {
        (first..self.values.len()).map(|index| self.list(index)).collect()
    }

    /// A list with each element converted.
    pub fn elements<T>(
        &self,
        index: usize,
        convert: impl Fn(&Value) -> Result<T, ValueError>,
    ) -> Result<Vec<T>, ValueError> {
        let converted: Result<Vec<T>, _> = self.list(index)?.iter().map(convert).collect();
        converted.map_err(|error| error.prefixed("in the list, ").at_argument(index))
    }

    pub fn object(&self, index: usize) -> Result<&'a Object, ValueError> {
        self.read(index, Value::to_object)
    }

    pub fn not_null(&self, index: usize) -> Result<&'a Value, ValueError> {
        self.read(index, |value| {
            if value.is_null() { Err(ValueError::invalid("it cannot be null").about(value)) } else { Ok(value) }
        })
    }

    /// Refuses to build `count` things of `each` bytes if that is over the limit for a value.
    pub fn room(&self, count: usize, each: usize) -> Result<(), ValueError> {
        self.budget.room((count as u64).saturating_mul(each as u64))
    }

    pub fn room_for_values(&self, count: usize) -> Result<(), ValueError> {
        self.room(count, VALUE_BYTES as usize)
    }
}

pub(super) fn host<'a>(arguments: &Arguments<'a>) -> Result<&'a Host, ValueError> {
    arguments.host.ok_or_else(|| ValueError::invalid("nothing outside can be read here"))
}

/// The error for the file that the first argument names.
pub(super) fn unreadable(written: &str, error: ValueError) -> ValueError {
    let named = format!("cannot read {}: {}", quote(&clip(written)), error.message());
    error.prefixed("cannot read the file: ").detailed(named).at_argument(0)
}

/// The text of the file that the first argument names. One evaluation reads a file once, and pays for it once.
pub(in crate::expr) fn read_file(arguments: &mut Arguments<'_>) -> Result<Str, ValueError> {
    let written = arguments.text(0)?;
    let path = path(arguments)?;
    if let Some(text) = arguments.budget.cache.files.get(&path) {
        return Ok(text.clone());
    }
    let text = host(arguments)?.read_text(&path).map_err(|error| unreadable(&written, error))?;
    arguments.budget.spend((path.as_os_str().len() + text.len()) as u64)?;
    Ok(arguments.budget.cache.files.entry(path).or_insert(text.into()).clone())
}

/// The path that the first argument names, which starts at the directory of the file that holds the call, or after `~/`
/// at the home directory.
pub(in crate::expr) fn path(arguments: &mut Arguments<'_>) -> Result<PathBuf, ValueError> {
    let written = arguments.text(0)?;
    arguments.budget.spend(written.len() as u64)?;
    let path = match under_home(&written) {
        Some(rest) => Path::new(&host(arguments)?.home()?).join(rest),
        None => arguments.source.directory.join(written.as_str()),
    };
    if let Some(directory) = arguments.source.confined_to() {
        host(arguments)?.check_inside(directory, &path).map_err(|error| error.at_argument(0))?;
    }
    Ok(path)
}

/// The host, for a function that reads the environment.
pub(super) fn host_with_environment<'a>(arguments: &Arguments<'a>) -> Result<&'a Host, ValueError> {
    if arguments.source.confined_to().is_some() {
        Err(crate::host::untrusted("the environment"))
    } else {
        host(arguments)
    }
}

/// Whether the error means that nothing is at the path.
pub(super) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
