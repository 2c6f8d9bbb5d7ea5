//! The field types that hold others. Each is written once, for every way of reading its elements.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use super::field::{MapKey, PathField};
use super::foreign::{Mode, NATIVE, ReadsKeys, TextField, Way};
use super::{FromValue, ToValue};
use crate::base::path::Segment;
use crate::base::text::Str;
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

fn entries<K, T, C: Default + Extend<(K, T)>>(
    value: &Value,
    decode_key: Decode<K>,
    decode: Decode<T>,
) -> Result<C, ValueError> {
    let mut map = C::default();
    for (key, item) in value.to_object()?.in_written_order() {
        let place = |error: ValueError| error.inside(Segment::Key(key.clone()));
        map.extend([(decode_key(&Value::string(key.clone())).map_err(place)?, decode(item).map_err(place)?)]);
    }
    Ok(map)
}

fn list<'a, T: 'a>(items: impl IntoIterator<Item = &'a T>, encode: fn(&T) -> Value) -> Value {
    Value::list(items.into_iter().map(encode).collect())
}

fn set<'a, T: 'a>(items: impl IntoIterator<Item = &'a T>, encode: fn(&T) -> Value) -> Value {
    to_set(items.into_iter().map(encode).collect())
}

/// Writes a map, whose entries `build` makes a value of.
fn object<'a, K: 'a, T: 'a>(
    map: impl IntoIterator<Item = (&'a K, &'a T)>,
    encode_key: fn(&K) -> Value,
    encode: fn(&T) -> Value,
    build: fn(Vec<(Str, Value)>) -> Value,
) -> Value {
    let mut entries = Vec::new();
    for (key, item) in map {
        let key = encode_key(key);
        match key.to_text() {
            Ok(text) => entries.push((text, encode(item))),
            Err(_) if key.is_unwritable() => return key,
            Err(_) => return Value::opaque("a map whose keys are not text"),
        }
    }
    build(entries)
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

        impl<How, Path, T: TextField<How, Path> + $($bounds)*, $($reads)*> TextField<How, (Path,)> for $ty {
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

/// Implements the traits for a map. In its description, `$inner!()` is that of `T`.
macro_rules! map {
    ($ty:ty $([$hasher:ident])?, keys [$($keys:tt)*], |$inner:ident| $values:expr, $build:path) => {
        impl<K: MapKey + $($keys)*, T: FromValue $(, $hasher: BuildHasher + Default)?> FromValue for $ty {
            const __XCL_TYPE: Type = map!(@describe K::__XCL_TYPE, $inner = T::__XCL_TYPE, $values);

            fn from_value(value: &Value) -> Result<Self, ValueError> {
                entries(value, K::__xcl_read, T::from_value)
            }

            fn __xcl_read(value: &Value) -> Result<Self, ValueError> {
                entries(value, K::__xcl_read, T::__xcl_read)
            }
        }

        impl<K: MapKey, T: ToValue $(, $hasher)?> ToValue for $ty {
            fn to_value(&self) -> Value {
                object(self, K::to_value, T::to_value, $build)
            }
        }

        impl<K: MapKey + $($keys)*, T: PathField $(, $hasher: BuildHasher + Default)?> PathField for $ty {
            map!(@codec K::__XCL_TYPE, Mode<K, NATIVE>, $inner, $values, $build);
        }

        impl<How: ReadsKeys<K>, Path, K: $($keys)*, T: TextField<How, Path> $(, $hasher: BuildHasher + Default)?>
            TextField<How, (Path,)> for $ty
        {
            map!(@codec How::TYPE, How::Way, $inner, $values, $build);
        }
    };
    (@describe $key_type:expr, $inner:ident = $description:expr, $values:expr) => {
        container!(@describe $inner = $description, map_type(const { &$key_type }, const { &Type::Map($values) }))
    };
    (@codec $key_type:expr, $keys:ty, $inner:ident, $values:expr, $build:path) => {
        const TYPE: Type = map!(@describe $key_type, $inner = T::TYPE, $values);

        fn decode(value: &Value) -> Result<Self, ValueError> {
            entries(value, <$keys>::decode, T::decode)
        }

        fn encode(&self) -> Value {
            object(self, <$keys>::encode, T::encode, $build)
        }
    };
}

map!(BTreeMap<K, T>, keys [Ord], |inner| inner!(), Value::object);
map!(HashMap < K, T, S > [S], keys[Eq + Hash], |inner| inner!(), Value::object);

#[cfg(feature = "indexmap")]
map! {
    indexmap::IndexMap<K, T, S>[S], keys [Eq + Hash],
    |inner| const { &Type::Restricted(inner!(), Restriction::InOrder) },
    Value::ordered_map
}

#[cfg(feature = "indexmap")]
container! {
    indexmap::IndexSet<T, S>, reads [S: BuildHasher + Default] [Eq + Hash], writes [S],
    |inner| Type::Restricted(const { &Type::List(inner!()) }, Restriction::Distinct),
    |value, decode| elements(value, decode),
    |items, encode| list(items, encode),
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
