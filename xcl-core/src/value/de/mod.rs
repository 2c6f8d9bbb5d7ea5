//! Reads any serde type from a [`Value`], with the language's conversions between scalars.
//!
//! Under `#[serde(flatten)]` or `#[serde(tag)]`, serde copies a value into a buffer before it knows the types of its
//! parts, and then converts nothing. So when a type refuses a string that spells a number, a bool or a duration, the
//! value is read again with that string converted.

mod any;
mod error;
mod reader;

use foldhash::HashMap;
use serde::de::DeserializeOwned;

use super::error::ValueError;
use super::{Value, duration};
use crate::base::limits::Limits;
use crate::base::path::Segment;
use crate::base::text::Str;
pub(super) use any::{JSON_NUMBER, json_number};
use error::{DURATION, ReadError, Refusal};
use reader::{Attempt, Conversion};
pub(crate) use reader::{IgnoredKey, Remarks, segment};

/// How many times one value is read, since each attempt converts one more string, or the keys of one more object.
const MOST_ATTEMPTS: usize = 500;

const BUFFERED: &str = "a type with `#[serde(flatten)]` or `#[serde(tag)]` does not say which key this is, and not every \
    value in it converts: write each in its exact type, or derive `xcl::Block` for the type";

/// Reads a serde type. Secrets are revealed to it.
pub fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, ValueError> {
    read(value).map(|(typed, _)| typed)
}

/// Like `from_value`, but no number is read as text. It is for values that another parser has made, where the number
/// 1.1 may have been written `1.10`.
pub fn from_parsed_value<T: DeserializeOwned>(value: &Value) -> Result<T, ValueError> {
    let (typed, mut remarks) = read(value)?;
    remarks.numbers_as_text.truncate(1);
    let Some(path) = remarks.numbers_as_text.pop() else { return Ok(typed) };
    let mut error =
        ValueError::invalid("expected a string, found a number; put it in quotes, so that it keeps its digits");
    error.0.path = path;
    Err(error)
}

/// Like [`from_value`], with what the type was seen to do with the value.
pub(crate) fn read<T: DeserializeOwned>(value: &Value) -> Result<(T, Remarks), ValueError> {
    let plain = value.reveal();
    let mut mender = Mender { value: &plain, conversions: HashMap::default(), attempts: 0, last: None };
    loop {
        let attempt = Attempt::new(&mender.conversions);
        match T::deserialize(attempt.reader(&plain)) {
            Ok(typed) => return Ok((typed, attempt.remarks.take())),
            Err(failure) => mender.mend(failure).map_err(|error| error.redacted_if(value.is_sensitive()))?,
        }
    }
}

/// Collects the conversions that a value needs, one failure at a time.
struct Mender<'a> {
    value: &'a Value,
    conversions: HashMap<usize, Conversion>,
    attempts: usize,
    /// The failure that led to the last conversion, and what its type expected.
    last: Option<(ValueError, String)>,
}

/// Where a string stands in a value.
struct Place<'a> {
    path: Vec<Segment>,
    text: &'a str,
    /// If it is a key, all the keys of its object; else empty.
    keys: &'a [Str],
}

impl Mender<'_> {
    /// Adds the conversion that may mend a failure, or gives the error to report.
    fn mend(&mut self, ReadError { mut error, refusal }: ReadError) -> Result<(), ValueError> {
        let Some(Refusal { wanted, text, is_of_kind }) = refusal else { return Err(error) };
        let Some(place) = text.and_then(|address| find(self.value, address)) else {
            return Err(match self.last.take() {
                // The type has no use for a number or a bool either, and the refusal of the string knows the place.
                Some((first, earlier)) if earlier == wanted && is_of_kind => first,
                _ if part(self.value, &error.0.path).is_some_and(|part| !part.parts().is_empty()) => {
                    error.note(BUFFERED)
                }
                _ => error,
            });
        };
        error.0.path = place.path;
        let Some(conversion) = conversion(place.text, &wanted) else { return Err(error) };
        self.attempts += 1;
        if self.attempts > MOST_ATTEMPTS {
            return Err(error.note(BUFFERED));
        }
        self.conversions.insert(place.text.as_ptr().addr(), conversion);
        for key in place.keys {
            self.conversions.extend(self::conversion(key, &wanted).map(|converted| (key.as_ptr().addr(), converted)));
        }
        self.last = Some((error, wanted));
        Ok(())
    }
}

fn conversion(text: &str, wanted: &str) -> Option<Conversion> {
    match text {
        _ if wanted == DURATION => duration::from_text(text).map(Conversion::Duration),
        "true" | "false" => Some(Conversion::Bool(text == "true")),
        _ => Value::from(text).to_number(Limits::DEFAULT.number_digits).ok().map(Conversion::Number),
    }
}

/// The string or key that lies at an address in memory.
fn find(value: &Value, address: usize) -> Option<Place<'_>> {
    let is_sought = |text: &str| text.as_ptr().addr() == address;
    if let Some(text) = value.as_str() {
        return is_sought(text).then(|| Place { path: Vec::new(), text, keys: &[] });
    }
    let keys = value.as_object().map_or(&[][..], |object| &object.keys);
    if let Some(key) = keys.iter().find(|key| is_sought(key)) {
        return Some(Place { path: vec![segment(key)], text: key, keys });
    }
    value.parts().iter().enumerate().find_map(|(index, part)| {
        let mut place = find(part, address)?;
        place.path.insert(0, keys.get(index).map_or(Segment::Index(index), segment));
        Some(place)
    })
}

/// The part of a value at a path. It goes into no secret.
pub(crate) fn part<'a>(value: &'a Value, path: &[Segment]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, segment| match segment {
        Segment::Index(index) => value.as_list()?.get(*index),
        Segment::Field(key) | Segment::Key(key) => value.get(key),
    })
}
