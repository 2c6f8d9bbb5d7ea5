//! The field types that hold others. Each is written once, for every way of reading its elements.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

use super::field::TextField;
use super::{FromValue, ToValue};
use crate::base::path::Segment;
use crate::schema::table::Type;
use crate::value::Value;
use crate::value::error::ValueError;
use crate::value::sensitive::Sensitive;
use crate::value::unify::as_set;

type Decode<T> = fn(&Value) -> Result<T, ValueError>;

fn elements<T, C: FromIterator<T>>(value: &Value, decode: Decode<T>) -> Result<C, ValueError> {
    let items = value.to_list()?;
    let mut decoded = Vec::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        decoded.push(decode(item).map_err(|error| error.inside(Segment::Index(index)))?);
    }
    Ok(decoded.into_iter().collect())
}

fn entries<T, C: Default + Extend<(String, T)>>(value: &Value, decode: Decode<T>) -> Result<C, ValueError> {
    let mut map = C::default();
    for (key, item) in value.to_object()?.iter() {
        map.extend([(key.as_str().to_owned(), decode(item).map_err(|error| error.inside(Segment::Key(key.clone())))?)]);
    }
    Ok(map)
}

fn object<'a, T: 'a>(map: impl IntoIterator<Item = (&'a String, &'a T)>, encode: fn(&T) -> Value) -> Value {
    Value::object(map.into_iter().map(|(key, item)| (key.into(), encode(item))).collect())
}

macro_rules! container {
    (
        $ty:ty $([$hasher:ident])? $(where T: ($($bound:tt)*))?,
        |$inner:ident| $describe:expr,
        |$value:ident, $decode:ident| $read:expr,
        |$this:ident, $encode:ident| $write:expr
    ) => {
        impl<T: FromValue $(+ $($bound)*)? $(, $hasher: BuildHasher + Default)?> FromValue for $ty {
            const __XCL_TYPE: Type = {
                let $inner = const { &T::__XCL_TYPE };
                $describe
            };

            fn from_value($value: &Value) -> Result<Self, ValueError> {
                let $decode: Decode<T> = T::from_value;
                $read
            }
        }

        impl<T: ToValue $(, $hasher)?> ToValue for $ty {
            fn to_value(&self) -> Value {
                let ($this, $encode) = (self, T::to_value);
                $write
            }
        }

        impl<Path, T: TextField<Path> $(+ $($bound)*)? $(, $hasher: BuildHasher + Default)?> TextField<(Path,)> for $ty {
            const TYPE: Type = {
                let $inner = const { &T::TYPE };
                $describe
            };

            fn decode($value: &Value) -> Result<Self, ValueError> {
                let $decode: Decode<T> = T::decode;
                $read
            }

            fn encode(&self) -> Value {
                let ($this, $encode) = (self, T::encode);
                $write
            }
        }
    };
}

container!(
    Option<T>,
    |inner| Type::Optional(inner),
    |value, decode| if value.unmarked().is_null() { Ok(None) } else { decode(value).map(Some) },
    |option, encode| option.as_ref().map_or(Value::NULL, encode)
);

container!(Box<T>, |inner| *inner, |value, decode| decode(value).map(Box::new), |boxed, encode| encode(&**boxed));

container!(
    Sensitive<T>,
    |inner| Type::Sensitive(inner),
    |value, decode| decode(&value.reveal()).map(Sensitive::new).map_err(|error| error.redacted_if(true)),
    |secret, encode| {
        let value = encode(secret.reveal());
        value.clone().marked_if(!value.is_null())
    }
);

container!(Vec<T>, |inner| Type::List(inner), |value, decode| elements(value, decode), |list, encode| Value::list(
    list.iter().map(encode).collect()
));

container!(BTreeSet<T> where T: (Ord), |inner| Type::Set(inner),
    |value, decode| elements(value, decode),
    |set, encode| Value::list(as_set(set.iter().map(encode).collect())));

container!(HashSet<T, S> [S] where T: (Eq + Hash), |inner| Type::Set(inner),
    |value, decode| elements(value, decode),
    |set, encode| Value::list(as_set(set.iter().map(encode).collect())));

container!(BTreeMap<String, T>, |inner| Type::Map(inner), |value, decode| entries(value, decode), |map, encode| object(map, encode));

container!(
    HashMap < String,
    T,
    S > [S],
    |inner| Type::Map(inner),
    |value, decode| entries(value, decode),
    |map, encode| object(map, encode)
);
