//! `Serialize` for [`Value`], and the serializer that makes a [`Value`] of any serde type without losing secrets.

use std::cell::Cell;
use std::fmt::Display;

use serde::ser::{self, Serialize, Serializer};
use serde_json::value::RawValue;

use super::de::{JSON_NUMBER, json_number};
use super::error::ValueError;
use super::number::Number;
use super::{Repr, SENSITIVE, UNKNOWN, Value};
use crate::base::text::Str;

/// The name of the newtype that a secret travels in.
const SECRET: &str = "$xcl::Sensitive";

/// Who is serializing on this thread. Serde gives a `Serialize` impl no other way to recognise its serializer.
#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Foreign,
    /// serde_json, writing text.
    JsonText,
    Ours,
    /// Our serializer has taken a secret's newtype and asks for what it holds.
    Opening,
}

thread_local!(static READER: Cell<Reader> = const { Cell::new(Reader::Foreign) });

/// Serializes a secret: as the marker, unless the serializer is the one in this module.
pub(crate) fn serialize_secret<T: Serialize, S: Serializer>(secret: &T, serializer: S) -> Result<S::Ok, S::Error> {
    struct Sealed<'a, T>(&'a T);

    impl<T: Serialize> Serialize for Sealed<'_, T> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            match READER.replace(Reader::Ours) {
                Reader::Opening => self.0.serialize(serializer),
                _ => serializer.serialize_str(SENSITIVE),
            }
        }
    }

    match READER.get() {
        Reader::Foreign | Reader::JsonText => serializer.serialize_str(SENSITIVE),
        _ => serializer.serialize_newtype_struct(SECRET, &Sealed(secret)),
    }
}

fn serialize_big<S: Serializer>(number: &Number, serializer: S) -> Result<S::Ok, S::Error> {
    match number.to_integer() {
        Some(unsigned) => serializer.serialize_u64(unsigned),
        None if READER.get() == Reader::JsonText => {
            RawValue::from_string(number.to_string()).map_err(ser::Error::custom)?.serialize(serializer)
        }
        None => serializer.serialize_f64(number.to_f64().clamp(f64::MIN, f64::MAX)),
    }
}

/// A number is an exact 64-bit integer, or else the nearest float.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Repr::Null => serializer.serialize_unit(),
            Repr::Bool(flag) => serializer.serialize_bool(*flag),
            Repr::SmallNumber(small) => serializer.serialize_i64(*small),
            Repr::BigNumber(big) => serialize_big(&Number::Big(big.clone()), serializer),
            Repr::String(text) => serializer.serialize_str(text),
            Repr::StandIn(stand_in) => serializer.serialize_str(&stand_in.text),
            Repr::List(list) => serializer.collect_seq(list.items()),
            Repr::Object(object) => serializer.collect_map(object.in_shown_order()),
            Repr::Sensitive(inner) => serialize_secret(inner, serializer),
            Repr::Unknown { .. } => serializer.serialize_str(UNKNOWN),
            Repr::Opaque(what) => match what.parse() {
                Ok(float) => serializer.serialize_f64(float),
                Err(_) if self.is_unwritable() && READER.get() != Reader::Ours => serializer.serialize_str("(default)"),
                Err(_) => Err(ser::Error::custom(self.kind())),
            },
        }
    }
}

fn read_by<T>(reader: Reader, serialize: impl FnOnce() -> T) -> T {
    struct Restore(Reader);

    impl Drop for Restore {
        fn drop(&mut self) {
            READER.set(self.0);
        }
    }

    let _restore = Restore(READER.replace(reader));
    serialize()
}

/// Runs a function that writes JSON text with serde_json. The numbers of each [`Value`] in it keep all their digits.
pub fn with_exact_numbers<T>(write: impl FnOnce() -> T) -> T {
    read_by(Reader::JsonText, write)
}

/// Any serde type as a value, with each `Sensitive` in it whole and marked.
pub(crate) fn to_value<T: Serialize + ?Sized>(input: &T) -> Result<Value, ValueError> {
    read_by(Reader::Ours, || input.serialize(ToValue))
}

impl ser::Error for ValueError {
    fn custom<T: Display>(message: T) -> Self {
        ValueError::new(message)
    }
}

struct ToValue;

/// A list or an object being built, and the enum variant that it belongs to.
#[derive(Default)]
struct Compound {
    variant: Option<&'static str>,
    items: Vec<Value>,
    /// `None` for a list.
    keys: Option<Vec<Str>>,
    secret_key: bool,
    is_ordered: bool,
}

fn tagged(variant: Option<&'static str>, value: Value) -> Value {
    match variant {
        Some(name) => Value::object(vec![(name.into(), value)]),
        None => value,
    }
}

impl Compound {
    fn object(variant: Option<&'static str>) -> Result<Compound, ValueError> {
        Ok(Compound { variant, keys: Some(Vec::new()), ..Compound::default() })
    }

    fn push<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), ValueError> {
        self.items.push(item.serialize(ToValue)?);
        Ok(())
    }

    fn push_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), ValueError> {
        let key = key.serialize(ToValue)?;
        self.secret_key |= key.is_marked();
        self.keys.get_or_insert_default().push(key.unmarked().to_text()?);
        Ok(())
    }

    fn finish(self) -> Result<Value, ValueError> {
        let value = match self.keys {
            Some(keys) if keys == [JSON_NUMBER] => self.items.first().and_then(json_number).unwrap_or_default(),
            Some(keys) if self.is_ordered => Value::ordered_map(keys.into_iter().zip(self.items).collect()),
            Some(keys) => Value::object(keys.into_iter().zip(self.items).collect()),
            None => Value::list(self.items),
        };
        Ok(tagged(self.variant, value.marked_if(self.secret_key)))
    }
}

macro_rules! scalars {
    ($($method:ident($ty:ty))*) => {$(
        fn $method(self, scalar: $ty) -> Result<Value, ValueError> {
            Ok(scalar.into())
        }
    )*};
}

impl Serializer for ToValue {
    type Ok = Value;
    type Error = ValueError;
    type SerializeSeq = Compound;
    type SerializeTuple = Compound;
    type SerializeTupleStruct = Compound;
    type SerializeTupleVariant = Compound;
    type SerializeMap = Compound;
    type SerializeStruct = Compound;
    type SerializeStructVariant = Compound;

    scalars! {
        serialize_bool(bool) serialize_str(&str) serialize_f32(f32) serialize_f64(f64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
    }

    fn serialize_char(self, c: char) -> Result<Value, ValueError> {
        Ok(c.to_string().into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value, ValueError> {
        Ok(bytes.to_vec().into())
    }

    fn serialize_none(self) -> Result<Value, ValueError> {
        Ok(Value::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result<Value, ValueError> {
        inner.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value, ValueError> {
        Ok(Value::NULL)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Value, ValueError> {
        Ok(Value::NULL)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Value, ValueError> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        inner: &T,
    ) -> Result<Value, ValueError> {
        if name != SECRET {
            return inner.serialize(self);
        }
        READER.set(Reader::Opening);
        inner.serialize(self).map(|secret| secret.marked_if(true)).map_err(|error| error.redacted_if(true))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        inner: &T,
    ) -> Result<Value, ValueError> {
        Ok(tagged(Some(variant), inner.serialize(self)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound, ValueError> {
        Ok(Compound::default())
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound, ValueError> {
        Ok(Compound::default())
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Compound, ValueError> {
        Ok(Compound::default())
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Compound, ValueError> {
        Ok(Compound { variant: Some(name), ..Compound::default() })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound, ValueError> {
        Compound::object(None)
    }

    /// A hash map gives its entries in any order, and only its name tells an `IndexMap` from one.
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Result<Value, ValueError> {
        let mut map =
            Compound { is_ordered: std::any::type_name::<I>().starts_with("&indexmap::"), ..Compound::object(None)? };
        for (key, item) in entries {
            map.push_key(&key)?;
            map.push(&item)?;
        }
        map.finish()
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Compound, ValueError> {
        Compound::object(None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Compound, ValueError> {
        Compound::object(Some(name))
    }
}

macro_rules! compounds {
    ($($kind:ident::$method:ident($($key:ident)?))*) => {$(
        impl ser::$kind for Compound {
            type Ok = Value;
            type Error = ValueError;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? item: &T) -> Result<(), ValueError> {
                $(self.push_key($key)?;)?
                self.push(item)
            }

            fn end(self) -> Result<Value, ValueError> {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element()
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(key)
    SerializeStructVariant::serialize_field(key)
}

impl ser::SerializeMap for Compound {
    type Ok = Value;
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), ValueError> {
        self.push_key(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), ValueError> {
        self.push(item)
    }

    fn end(self) -> Result<Value, ValueError> {
        self.finish()
    }
}
