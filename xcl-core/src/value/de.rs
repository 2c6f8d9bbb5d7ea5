//! `Deserialize` for [`Value`], and the deserializer that reads any serde type from a [`Value`].

use std::fmt::{self, Display};

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, Expected, Unexpected, Visitor};

use super::collection::Object;
use super::error::ValueError;
use super::{Repr, Value, duration};
use crate::base::identifier::is_identifier;
use crate::base::limits::Limits;
use crate::base::path::Segment;
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::diagnostic::Code;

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
        std::iter::from_fn(|| access.next_entry().transpose()).collect::<Result<_, _>>().map(Value::object)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

/// Reads a serde type, with the language's conversions between scalars. Secrets are revealed to it.
pub(crate) fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, ValueError> {
    T::deserialize(Reader(&value.reveal())).map_err(|error| error.redacted_if(value.is_sensitive()))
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
        ValueError::invalid(format!("expected {wanted}, found {found}"))
    }

    fn invalid_value(_: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        ValueError::invalid(format!("expected {wanted}, found a value that is not one"))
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

struct Reader<'a>(&'a Value);

impl Reader<'_> {
    fn wide_integer<T: TryFrom<i64> + TryFrom<dashu_int::IBig>>(&self) -> Result<T, ValueError> {
        let integer = self.0.to_number(Limits::DEFAULT.number_digits).ok().and_then(|number| number.to_integer());
        integer.ok_or_else(|| self.0.unfit("a whole number that fits 128 bits").redacted_if(true))
    }

    fn number<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        match self.0.to_number(Limits::DEFAULT.number_digits) {
            Ok(number) => match (number.to_integer::<i64>(), number.to_integer::<u64>()) {
                (Some(signed), _) => visitor.visit_i64(signed),
                (_, Some(unsigned)) => visitor.visit_u64(unsigned),
                _ if number.to_f64().is_finite() => visitor.visit_f64(number.to_f64()),
                _ => Err(ValueError::invalid("the number is beyond the range of a 64-bit float")),
            },
            Err(_) => self.deserialize_any(visitor),
        }
    }
}

macro_rules! numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
            self.number(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = ValueError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        match &self.0.0 {
            Repr::Null => visitor.visit_unit(),
            Repr::Bool(flag) => visitor.visit_bool(*flag),
            Repr::Number(_) => self.number(visitor),
            Repr::String(text) => visitor.visit_str(text),
            Repr::List(list) => {
                let mut elements = Elements { items: &list.items, next: 0 };
                let read = visitor.visit_seq(&mut elements)?;
                if elements.next < list.items.len() {
                    let (wanted, found) = (elements.next, list.items.len());
                    return Err(ValueError::invalid(format!("expected a list of {wanted} elements, found {found}")));
                }
                Ok(read)
            }
            Repr::Object(object) => visitor.visit_map(Entries { object, next: 0 }),
            Repr::Opaque(what) => visitor.visit_f64(what.parse().map_err(|_| self.0.unfit("a value"))?),
            Repr::Sensitive(_) | Repr::Unknown => Err(self.0.unfit("a known value")),
        }
    }

    numbers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_f32
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_f64
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_i128(self.wide_integer()?)
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_u128(self.wide_integer()?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        match self.0.to_bool() {
            Ok(flag) => visitor.visit_bool(flag),
            Err(_) => self.deserialize_any(visitor),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        match self.0.to_text() {
            Ok(text) => visitor.visit_str(&text),
            Err(_) => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        match &self.0.0 {
            Repr::String(text) => visitor.visit_enum(StrDeserializer::new(text)),
            Repr::Object(object) if object.keys.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Entries { object, next: 0 }))
            }
            other => Err(ValueError::invalid(format!(
                "expected a string or an object with one key, found {}",
                Value(other.clone()).kind()
            ))),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        match (name, fields, self.0.as_str()) {
            ("Duration", ["secs", "nanos"], Some(text)) => {
                let length =
                    duration::from_text(text).ok_or_else(|| self.0.unfit(duration::FIELD_FORM).redacted_if(true))?;
                Reader(&[length.as_secs(), length.subsec_nanos().into()].into()).deserialize_any(visitor)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        let advice = "in a plain document, blocks are a list when the `list` option names their type";
        let is_object = self.0.as_object().is_some();
        self.deserialize_any(visitor).map_err(|error| if is_object { error.note(advice) } else { error })
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        char bytes byte_buf unit unit_struct tuple tuple_struct map identifier
    }
}

struct Elements<'a> {
    items: &'a [Value],
    next: usize,
}

impl<'de> de::SeqAccess<'de> for Elements<'_> {
    type Error = ValueError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, ValueError> {
        let Some(item) = self.items.get(self.next) else { return Ok(None) };
        self.next += 1;
        seed.deserialize(Reader(item)).map(Some).map_err(|error| error.inside(Segment::Index(self.next - 1)))
    }
}

struct Entries<'a> {
    object: &'a Object,
    next: usize,
}

fn segment(key: &Str) -> Segment {
    if is_identifier(key) { Segment::Field(key.clone()) } else { Segment::Key(key.clone()) }
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, ValueError> {
        let read =
            |key: &Str| seed.deserialize(Reader(&Value::string(key.clone()))).map_err(|e| e.inside(segment(key)));
        self.object.keys.get(self.next).map(read).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, ValueError> {
        let (Some(key), Some(value)) = (self.object.keys.get(self.next), self.object.values.get(self.next)) else {
            return Err(ValueError::invalid("the object has no more entries"));
        };
        self.next += 1;
        seed.deserialize(Reader(value)).map_err(|error| error.inside(segment(key)))
    }
}
