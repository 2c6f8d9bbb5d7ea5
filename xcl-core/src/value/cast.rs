//! Reads a value as a string, a number, a bool, a list or an object, with the conversions that the language allows.

use lean_string::ToLeanStr;

use super::collection::Object;
use super::error::ValueError;
use super::error::{refuse_secret, too_many_digits};
use super::number::{NotANumber, Number};
use super::{Repr, Value};
use crate::base::text::Str;

impl Value {
    /// The error for a value that is not what was `wanted`. A marked value is refused as a secret.
    pub(crate) fn unfit(&self, wanted: impl std::fmt::Display) -> ValueError {
        if self.is_marked() { refuse_secret() } else { ValueError::expected(wanted, self) }
    }

    pub(crate) fn to_text(&self) -> Result<Str, ValueError> {
        match &self.0 {
            Repr::String(text) => Ok(text.clone()),
            Repr::StandIn(stand_in) => Ok(stand_in.text.clone()),
            Repr::SmallNumber(number) => Ok(number.to_lean_str()),
            Repr::BigNumber(_) => Ok(self.to_string().into()),
            Repr::Bool(flag) => Ok(flag.to_lean_str()),
            _ => Err(self.unfit("a string")),
        }
    }

    pub(crate) fn to_number(&self, max_digits: usize) -> Result<Number, ValueError> {
        match self.as_str() {
            Some(text) => Number::parse(text, max_digits).map_err(|why| match why {
                NotANumber::Invalid => self.unfit("a number"),
                NotANumber::TooLong => too_many_digits(max_digits),
            }),
            None => self.as_number().ok_or_else(|| self.unfit("a number")),
        }
    }

    pub(crate) fn to_bool(&self) -> Result<bool, ValueError> {
        match (self.as_bool(), self.as_str()) {
            (Some(flag), _) => Ok(flag),
            (_, Some("true" | "1")) => Ok(true),
            (_, Some("false" | "0")) => Ok(false),
            _ => Err(self.unfit("true or false")),
        }
    }

    pub(crate) fn to_list(&self) -> Result<&[Value], ValueError> {
        self.as_list().ok_or_else(|| self.unfit("a list"))
    }

    /// The elements of a list that has exactly this many.
    pub(crate) fn to_list_of(&self, length: usize) -> Result<&[Value], ValueError> {
        self.as_list().filter(|items| items.len() == length).ok_or_else(|| self.wrong_length(length))
    }

    /// The error for a value that is not a list of this length.
    pub(crate) fn wrong_length(&self, length: usize) -> ValueError {
        let wanted = format!("a list of {length} element{}", if length == 1 { "" } else { "s" });
        match self.as_list() {
            Some(items) => ValueError::invalid(format!("expected {wanted}"))
                .detailed(format!("expected {wanted}, found {}", items.len())),
            None => self.unfit(wanted),
        }
    }

    pub(crate) fn to_object(&self) -> Result<&Object, ValueError> {
        self.as_object().ok_or_else(|| self.unfit("an object"))
    }
}
