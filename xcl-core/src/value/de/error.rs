//! Serde's errors in the language's words.

use std::fmt::Display;

use serde::de::{self, Expected, Unexpected};

use crate::base::path::Segment;
use crate::base::suggest;
use crate::base::text::clip;
use crate::diagnostic::Code;
use crate::value::duration;
use crate::value::error::ValueError;

/// How serde names the standard library's `Duration` when it expects one. Nothing else tells that it does, so this and
/// `in_words` are the two places that read serde's wording, and the tests of foreign types fail if that changes.
pub(super) const DURATION: &str = "struct Duration";

/// An error, with what is needed to tell whether a conversion could mend it.
#[derive(Debug)]
pub(super) struct ReadError {
    pub error: ValueError,
    pub refusal: Option<Refusal>,
}

impl std::fmt::Display for ReadError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.error)
    }
}

impl std::error::Error for ReadError {}

/// A type's refusal of a string, a number or a bool.
#[derive(Debug)]
pub(super) struct Refusal {
    /// What the type expects, in its own words.
    pub wanted: String,
    /// If it refused a string, where that lies in memory, which tells it from an equal string elsewhere.
    pub text: Option<usize>,
    /// It refuses every value of that kind, and not only this one.
    pub is_of_kind: bool,
}

impl ReadError {
    pub fn inside(self, segment: Segment) -> ReadError {
        ReadError { error: self.error.inside(segment), ..self }
    }
}

impl Refusal {
    fn of(found: Unexpected<'_>, wanted: &dyn Expected) -> Option<Refusal> {
        let text = match found {
            Unexpected::Str(text) => Some(text.as_ptr().addr()),
            Unexpected::Bool(_) | Unexpected::Unsigned(_) | Unexpected::Signed(_) | Unexpected::Float(_) => None,
            _ => return None,
        };
        Some(Refusal { wanted: wanted.to_string(), text, is_of_kind: false })
    }
}

impl From<ValueError> for ReadError {
    fn from(error: ValueError) -> ReadError {
        ReadError { error, refusal: None }
    }
}

impl de::Error for ReadError {
    fn custom<T: Display>(message: T) -> Self {
        ValueError::custom(message).into()
    }

    fn invalid_type(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        let refusal = Refusal::of(found, wanted).map(|refusal| Refusal { is_of_kind: true, ..refusal });
        ReadError { error: ValueError::invalid_type(found, wanted), refusal }
    }

    fn invalid_value(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        ReadError { error: ValueError::invalid_value(found, wanted), refusal: Refusal::of(found, wanted) }
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        ValueError::unknown_field(name, known).into()
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        ValueError::unknown_variant(name, known).into()
    }

    fn missing_field(name: &'static str) -> Self {
        ValueError::missing_field(name).into()
    }
}

/// What a type expects, in the words that xcl uses for its own fields where the type is one of them.
fn in_words(wanted: &dyn Expected) -> String {
    macro_rules! ranges {
        ($($integer:ident)*) => {
            [$((stringify!($integer), $integer::MIN as i128, $integer::MAX as u128)),*]
        };
    }
    let wanted = wanted.to_string();
    let nonzero = wanted.strip_prefix("a nonzero ");
    let ranges = ranges!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    match ranges.into_iter().find(|(name, ..)| *name == nonzero.unwrap_or(&wanted)) {
        Some((_, 0, most)) if nonzero.is_some() => format!("a whole number from 1 to {most}"),
        Some((_, least, most)) if nonzero.is_some() => format!("a whole number from {least} to {most}, other than 0"),
        Some((_, least, most)) => format!("a whole number from {least} to {most}"),
        None if wanted == DURATION => duration::FIELD_FORM.to_owned(),
        None if wanted == "f32" || wanted == "f64" => "a number".to_owned(),
        None => wanted,
    }
}

/// A type that the value was not meant for may have kept it secret, so a mismatch never quotes it.
impl de::Error for ValueError {
    fn custom<T: Display>(message: T) -> Self {
        ValueError::new(message)
    }

    fn invalid_type(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Bool(_) => "a bool",
            Unexpected::Unsigned(_) | Unexpected::Signed(_) => "a whole number",
            Unexpected::Float(_) => "a fraction",
            Unexpected::Char(_) | Unexpected::Str(_) => "a string",
            Unexpected::Unit | Unexpected::Option => "null",
            Unexpected::Seq => "a list",
            Unexpected::Map => "an object or a block",
            _ => "another kind of value",
        };
        ValueError::invalid(format!("expected {}, found {found}", in_words(wanted)))
    }

    fn invalid_value(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Unsigned(_) | Unexpected::Signed(_) => "another number",
            _ => "a value that is not one",
        };
        ValueError::invalid(format!("expected {}, found {found}", in_words(wanted)))
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        unknown_name(Code::UnknownAttribute, "key", name, known).detailed(format!("unknown key `{}`", clip(name)))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        unknown_name(Code::InvalidValue, "choice", name, known)
    }

    fn missing_field(name: &'static str) -> Self {
        ValueError::coded(Code::MissingAttribute, format!("missing required attribute `{name}`"))
    }
}

fn unknown_name(code: Code, what: &str, name: &str, known: &[&str]) -> ValueError {
    ValueError::coded(code, format!("unknown {what}"))
        .correct(suggest::correction(name, known.iter().copied()))
        .note(format!("expected one of: {}", suggest::listing(known.iter().copied())))
}
