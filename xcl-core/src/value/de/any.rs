//! `Deserialize` for [`Value`].

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Visitor};

use crate::base::limits::Limits;
use crate::value::Value;

/// With its feature `arbitrary_precision`, which any crate of a program can switch on, serde_json passes a number as
/// an object that holds its digits under this one key.
pub(in crate::value) const JSON_NUMBER: &str = "$serde_json::private::Number";

/// The number that the text under [`JSON_NUMBER`] spells.
pub(in crate::value) fn json_number(digits: &Value) -> Option<Value> {
    digits.to_number(Limits::DEFAULT.number_digits).ok().map(Value::number)
}

struct AnyValue;

macro_rules! visit_scalars {
    ($($method:ident($ty:ty))*) => {$(
        fn $method<E>(self, scalar: $ty) -> Result<Value, E> {
            Ok(scalar.into())
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("null, a bool, a number, a string, a list or an object")
    }

    visit_scalars! {
        visit_bool(bool) visit_str(&str) visit_f32(f32) visit_f64(f64)
        visit_i64(i64) visit_i128(i128) visit_u64(u64) visit_u128(u128)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Value, D::Error> {
        Value::deserialize(inner)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Value, D::Error> {
        Value::deserialize(inner)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| access.next_element().transpose()).collect::<Result<_, _>>().map(Value::list)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| access.next_entry().transpose());
        let object = Value::object_in_order(entries.collect::<Result<_, _>>()?);
        match object.get(JSON_NUMBER) {
            Some(digits) => json_number(digits).ok_or_else(|| de::Error::custom("a number has too many digits")),
            None => Ok(object),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}
