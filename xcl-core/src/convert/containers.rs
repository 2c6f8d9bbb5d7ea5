//! The field types that hold others. Each is written once, for every way of reading its elements.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use super::field::{MapKey, PathField, TextField};
use super::{FromValue, ToValue};
use crate::base::path::Segment;
use crate::schema::Scalar;
use crate::schema::table::{Restriction, Type};
use crate::value::Value;
use crate::value::error::ValueError;
use crate::value::sensitive::Sensitive;
use crate::value::unify::to_set;

type Decode<T> = fn(&Value) -> Result<T, ValueError>;

fn element<T>(items: &[Value], index: usize, decode: Decode<T>) -> Result<T, ValueError> {
    decode(&items[index]).map_err(|error| error.inside(Segment::Index(index)))
}

fn elements<T, C: FromIterator<T>>(value: &Value, decode: Decode<T>) -> Result<C, ValueError> {
    let items = value.to_list()?;
    let mut decoded = Vec::with_capacity(items.len());
    for index in 0..items.len() {
        decoded.push(element(items, index, decode)?);
    }
    Ok(decoded.into_iter().collect())
}

fn entries<K: MapKey, T, C: Default + Extend<(K, T)>>(value: &Value, decode: Decode<T>) -> Result<C, ValueError> {
    let mut map = C::default();
    for (key, item) in value.to_object()?.iter() {
        let place = |error: ValueError| error.inside(Segment::Key(key.clone()));
        map.extend([(K::__xcl_read(&Value::string(key.clone())).map_err(place)?, decode(item).map_err(place)?)]);
    }
    Ok(map)
}

fn list<'a, T: 'a>(items: impl IntoIterator<Item = &'a T>, encode: fn(&T) -> Value) -> Value {
    Value::list(items.into_iter().map(encode).collect())
}

fn set<'a, T: 'a>(items: impl IntoIterator<Item = &'a T>, encode: fn(&T) -> Value) -> Value {
    to_set(items.into_iter().map(encode).collect())
}

fn object<'a, K: MapKey + 'a, T: 'a>(map: impl IntoIterator<Item = (&'a K, &'a T)>, encode: fn(&T) -> Value) -> Value {
    let entries = map.into_iter().map(|(key, item)| Some((key.to_value().to_text().ok()?, encode(item))));
    entries.collect::<Option<_>>().map_or_else(|| Value::opaque("a map whose keys are not text"), Value::object)
}

/// A map needs no restriction if its keys are any text.
const fn map_type(keys: &'static Type, map: &'static Type) -> Type {
    match keys {
        Type::Scalar(Scalar::String) => *map,
        _ => Type::Restricted(map, Restriction::Keys(keys)),
    }
}

/// Implements the traits for a container of `T`.
///
/// `reads` has its generic parameters but `T`, then the bounds of `T`, both as reading needs them; `writes` has its
/// parameters as writing needs them. In its description, `$inner!()` is that of `T`.
macro_rules! container {
    (
        $ty:ty, reads [$($reads:tt)*] [$($bounds:tt)*], writes [$($writes:tt)*],
        |$inner:ident| $describe:expr,
        |$value:ident, $decode:ident| $read:expr,
        |$this:ident, $encode:ident| $write:expr $(,)?
    ) => {
        impl<T: FromValue + $($bounds)*, $($reads)*> FromValue for $ty {
            const __XCL_TYPE: Type = container!(@describe $inner = T::__XCL_TYPE, $describe);

            fn from_value($value: &Value) -> Result<Self, ValueError> {
                let $decode: Decode<T> = T::from_value;
                $read
            }

            fn __xcl_read($value: &Value) -> Result<Self, ValueError> {
                let $decode: Decode<T> = T::__xcl_read;
                $read
            }
        }

        impl<T: ToValue, $($writes)*> ToValue for $ty {
            fn to_value(&self) -> Value {
                let $this = self;
                let $encode = T::to_value;
                $write
            }
        }

        impl<T: PathField + $($bounds)*, $($reads)*> PathField for $ty {
            const TYPE: Type = container!(@describe $inner = T::TYPE, $describe);
            container!(@codec |$value, $decode| $read, |$this, $encode| $write);
        }

        impl<Path, T: TextField<Path> + $($bounds)*, $($reads)*> TextField<(Path,)> for $ty {
            const TYPE: Type = container!(@describe $inner = T::TYPE, $describe);
            container!(@codec |$value, $decode| $read, |$this, $encode| $write);
        }
    };
    (@describe $inner:ident = $description:expr, $describe:expr) => {{
        macro_rules! $inner {
            () => { const { &$description } };
        }
        $describe
    }};
    (@codec |$value:ident, $decode:ident| $read:expr, |$this:ident, $encode:ident| $write:expr) => {
        fn decode($value: &Value) -> Result<Self, ValueError> {
            let $decode: Decode<T> = T::decode;
            $read
        }

        fn encode(&self) -> Value {
            let $this = self;
            let $encode = T::encode;
            $write
        }
    };
}

container! {
    Option<T>, reads [] [], writes [],
    |inner| Type::Optional(inner!()),
    |value, decode| if value.unmarked().is_null() { Ok(None) } else { decode(value).map(Some) },
    |option, encode| option.as_ref().map_or(Value::NULL, encode),
}

container! {
    Box<T>, reads [] [], writes [],
    |inner| *inner!(),
    |value, decode| decode(value).map(Box::new),
    |boxed, encode| encode(&**boxed),
}

container! {
    Arc<T>, reads [] [], writes [],
    |inner| *inner!(),
    |value, decode| decode(value).map(Arc::new),
    |shared, encode| encode(&**shared),
}

container! {
    Sensitive<T>, reads [] [], writes [],
    |inner| Type::Sensitive(inner!()),
    |value, decode| decode(&value.reveal()).map(Sensitive::new).map_err(|error| error.redacted_if(true)),
    |secret, encode| {
        let value = encode(secret.reveal());
        let is_set = !value.is_null();
        value.marked_if(is_set)
    },
}

container! {
    Vec<T>, reads [] [], writes [],
    |inner| Type::List(inner!()),
    |value, decode| elements(value, decode),
    |items, encode| list(items, encode),
}

container! {
    VecDeque<T>, reads [] [], writes [],
    |inner| Type::List(inner!()),
    |value, decode| elements(value, decode),
    |items, encode| list(items, encode),
}

container! {
    [T; N], reads [const N: usize] [], writes [const N: usize],
    |inner| Type::Restricted(const { &Type::List(inner!()) }, Restriction::Length(N)),
    |value, decode| elements::<T, Vec<T>>(value, decode)?.try_into().map_err(|_| value.wrong_length(N)),
    |items, encode| list(items, encode),
}

container! {
    BTreeSet<T>, reads [] [Ord], writes [],
    |inner| Type::Set(inner!()),
    |value, decode| elements(value, decode),
    |items, encode| set(items, encode),
}

container! {
    HashSet<T, S>, reads [S: BuildHasher + Default] [Eq + Hash], writes [S],
    |inner| Type::Set(inner!()),
    |value, decode| elements(value, decode),
    |items, encode| set(items, encode),
}

container! {
    BTreeMap<K, T>, reads [K: MapKey + Ord] [], writes [K: MapKey],
    |inner| map_type(const { &K::__XCL_TYPE }, const { &Type::Map(inner!()) }),
    |value, decode| entries::<K, T, _>(value, decode),
    |map, encode| object(map, encode),
}

container! {
    HashMap<K, T, S>, reads [K: MapKey + Eq + Hash, S: BuildHasher + Default] [], writes [K: MapKey, S],
    |inner| map_type(const { &K::__XCL_TYPE }, const { &Type::Map(inner!()) }),
    |value, decode| entries::<K, T, _>(value, decode),
    |map, encode| object(map, encode),
}

macro_rules! tuples {
    ($($length:literal: ($($member:ident $index:tt)*))*) => {$(
        impl<$($member: FromValue),*> FromValue for ($($member,)*) {
            const __XCL_TYPE: Type = Type::Tuple(&[$($member::__XCL_TYPE),*]);

            fn from_value(value: &Value) -> Result<Self, ValueError> {
                let items = value.to_list_of($length)?;
                Ok(($(element(items, $index, $member::from_value)?,)*))
            }

            fn __xcl_read(value: &Value) -> Result<Self, ValueError> {
                let items = value.to_list_of($length)?;
                Ok(($(element(items, $index, $member::__xcl_read)?,)*))
            }
        }

        impl<$($member: ToValue),*> ToValue for ($($member,)*) {
            fn to_value(&self) -> Value {
                Value::list(vec![$(self.$index.to_value()),*])
            }
        }
    )*};
}

tuples! {
    1: (A 0)
    2: (A 0 B 1)
    3: (A 0 B 1 C 2)
    4: (A 0 B 1 C 2 D 3)
    5: (A 0 B 1 C 2 D 3 E 4)
    6: (A 0 B 1 C 2 D 3 E 4 F 5)
    7: (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    8: (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}
