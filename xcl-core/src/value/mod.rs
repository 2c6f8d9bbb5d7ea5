//! The values of the language.

mod cast;
pub(crate) mod collection;
pub(crate) mod de;
pub(crate) mod duration;
pub(crate) mod error;
pub(crate) mod key_sets;
pub(crate) mod keys;
pub(crate) mod meta;
pub(crate) mod number;
pub(crate) mod order;
pub(crate) mod print;
pub(crate) mod scrub;
pub(crate) mod sensitive;
pub(crate) mod ser;
pub(crate) mod unify;

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use dashu_int::IBig;
use dashu_ratio::RBig;

use crate::base::text::Str;
use collection::{List, Object};
use number::Number;

/// What stands in all output for a secret.
pub const SENSITIVE: &str = "(sensitive)";
/// What stands in all output for a value that a provider has yet to compute.
pub const UNKNOWN: &str = "(known after apply)";
const EXPLICIT_NULL: &str = "null";

/// Any value of the language: null, a bool, an exact number, a string, a list or an object.
///
/// It is cheap to clone and null by default. A sensitive value prints and serializes as `(sensitive)`, and its
/// accessors give `None` until [`reveal`](Value::reveal) is called.
#[derive(Clone, Default)]
pub struct Value(pub(crate) Repr);

/// It is no larger than a `Str`, since each other variant holds one word at most.
#[derive(Debug, Clone, Default)]
pub(crate) enum Repr {
    #[default]
    Null,
    Bool(bool),
    /// The two variants of [`Number`].
    SmallNumber(i64),
    BigNumber(Arc<RBig>),
    String(Str),
    /// A string in every way, which also knows that it stands in for something else.
    StandIn(Arc<StandIn>),
    List(List),
    Object(Object),
    /// Never directly around another `Sensitive`.
    Sensitive(Arc<Value>),
    /// Not computed yet, or lost to a mistake that is already reported.
    Unknown {
        /// It stands for a field that is not written, and that its provider may fill in.
        is_left_out: bool,
    },
    /// A Rust value that the language cannot express, such as NaN, by its description.
    Opaque(Arc<String>),
}

#[derive(Debug)]
pub(crate) struct StandIn {
    pub text: Str,
    pub stands_for: StandsFor,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum StandsFor {
    /// An environment variable that is not set. The text is empty.
    Unset,
    /// A Rust value that printed this text, and that the text does not read back as.
    Rounded,
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Value>() == size_of::<Str>());

impl Value {
    pub(crate) const NULL: Value = Value(Repr::Null);
    pub(crate) const UNKNOWN: Value = Value(Repr::Unknown { is_left_out: false });
    pub(crate) const LEFT_TO_PROVIDER: Value = Value(Repr::Unknown { is_left_out: true });

    /// Whether this is null.
    pub fn is_null(&self) -> bool {
        matches!(self.0, Repr::Null)
    }

    /// Whether this value, or any part of it, is a secret.
    pub fn is_sensitive(&self) -> bool {
        self.summary().sensitive
    }

    /// Whether all of this value is known. Only a plan or a preview holds values that are not.
    pub fn is_known(&self) -> bool {
        !self.summary().unknown
    }

    /// The same value with every secret in it made plain.
    #[must_use]
    pub fn reveal(&self) -> Value {
        let inner = self.unmarked();
        if inner.is_sensitive() { inner.map_parts(Value::reveal) } else { inner.clone() }
    }

    /// The bool, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Repr::Bool(flag) = self.0 { Some(flag) } else { None }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match &self.0 {
            Repr::String(text) => Some(text),
            Repr::StandIn(stand_in) => Some(&stand_in.text),
            _ => None,
        }
    }

    /// The number, if this is a whole one that fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.to_integer()
    }

    /// The number, if this is a whole one that fits.
    pub fn as_u64(&self) -> Option<u64> {
        self.as_number()?.to_integer()
    }

    /// The nearest float, if this is a number.
    pub fn as_f64(&self) -> Option<f64> {
        self.as_number().map(|number| number.to_f64())
    }

    /// The elements, if this is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Repr::List(list) = &self.0 { Some(list.items()) } else { None }
    }

    /// The entries in key order, if this is an object.
    pub fn entries(&self) -> Option<impl ExactSizeIterator<Item = (&str, &Value)>> {
        Some(self.as_object()?.iter().map(|(key, value)| (key.as_str(), value)))
    }

    /// The value under `key`, if this is an object that has it.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_object()?.get(key)
    }

    pub(crate) fn as_number(&self) -> Option<Number> {
        match &self.0 {
            Repr::SmallNumber(small) => Some(Number::Small(*small)),
            Repr::BigNumber(big) => Some(Number::Big(big.clone())),
            _ => None,
        }
    }

    /// Stands for a Rust value whose type can only be read.
    pub(crate) fn unwritable() -> Value {
        Value::opaque(UNWRITABLE)
    }

    /// Whether it is [`unwritable`](Self::unwritable), or a list or a map of such.
    pub(crate) fn is_unwritable(&self) -> bool {
        let plain = self.unmarked();
        matches!(&plain.0, Repr::Opaque(what) if **what == UNWRITABLE)
            || (!plain.parts().is_empty() && plain.parts().iter().all(Value::is_unwritable))
                && plain.as_object().is_none_or(|object| object.keys.made_by().is_none())
    }

    /// NaN or an infinity, which only a Rust value gives.
    pub(crate) fn as_non_finite(&self) -> Option<f64> {
        if let Repr::Opaque(what) = &self.0 { what.parse().ok() } else { None }
    }

    pub(crate) fn as_object(&self) -> Option<&Object> {
        if let Repr::Object(object) = &self.0 { Some(object) } else { None }
    }

    /// The value under `key`, or null.
    pub(crate) fn field(&self, key: &str) -> &Value {
        static NULL: Value = Value::NULL;
        self.get(key).unwrap_or(&NULL)
    }

    pub(crate) fn string(text: impl Into<Str>) -> Value {
        Value(Repr::String(text.into()))
    }

    pub(crate) fn stand_in(text: impl Into<Str>, stands_for: StandsFor) -> Value {
        Value(Repr::StandIn(Arc::new(StandIn { text: text.into(), stands_for })))
    }

    /// Whether it is a string, secret or not, that stands in for this.
    pub(crate) fn stands_for(&self, what: StandsFor) -> bool {
        matches!(&self.unmarked().0, Repr::StandIn(stand_in) if stand_in.stands_for == what)
    }

    pub(crate) fn number(number: impl Into<Number>) -> Value {
        Value(match number.into() {
            Number::Small(small) => Repr::SmallNumber(small),
            Number::Big(big) => Repr::BigNumber(big),
        })
    }

    pub(crate) fn opaque(description: impl ToString) -> Value {
        Value(Repr::Opaque(description.to_string().into()))
    }

    /// The null of a TOML, YAML or JSON file where it means `None` even against a default. It lasts until it is fitted
    /// to its field, which makes it null.
    #[cfg(feature = "data")]
    pub(crate) fn explicit_null() -> Value {
        Value::opaque(EXPLICIT_NULL)
    }

    pub(crate) fn is_explicit_null(&self) -> bool {
        matches!(&self.0, Repr::Opaque(description) if **description == EXPLICIT_NULL)
    }

    /// Whether the value itself is unknown, whatever its parts are.
    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.unmarked().0, Repr::Unknown { .. })
    }

    pub(crate) fn is_left_to_provider(&self) -> bool {
        matches!(self.unmarked().0, Repr::Unknown { is_left_out: true })
    }

    /// Whether the value is sensitive as a whole.
    pub(crate) fn is_marked(&self) -> bool {
        matches!(self.0, Repr::Sensitive(_))
    }

    /// The value without its own mark; its parts keep theirs.
    pub(crate) fn unmarked(&self) -> &Value {
        if let Repr::Sensitive(inner) = &self.0 { inner } else { self }
    }

    pub(crate) fn marked_if(self, sensitive: bool) -> Value {
        if sensitive && !self.is_marked() { Value(Repr::Sensitive(Arc::new(self))) } else { self }
    }

    /// The kind of value, with its article, for messages.
    pub(crate) fn kind(&self) -> &'static str {
        match &self.0 {
            Repr::Null => "null",
            Repr::Bool(_) => "a bool",
            Repr::SmallNumber(_) | Repr::BigNumber(_) => "a number",
            Repr::String(_) | Repr::StandIn(_) => "a string",
            Repr::List(_) => "a list",
            Repr::Object(object) if object.role == collection::Role::Entity => "a whole entity",
            Repr::Object(_) => "an object",
            Repr::Sensitive(inner) => inner.kind(),
            Repr::Unknown { .. } => "a value that is not known yet",
            Repr::Opaque(_) => "a value that the language cannot express",
        }
    }

    /// The order of sets: by value within a kind, and null last. Marks make no difference.
    pub(crate) fn order(&self, other: &Value) -> Ordering {
        let (a, b) = (self.unmarked(), other.unmarked());
        let by_parts = || {
            let differing = a.parts().iter().zip(b.parts()).map(|(a, b)| a.order(b)).find(|order| order.is_ne());
            differing.unwrap_or(a.parts().len().cmp(&b.parts().len()))
        };
        match (&a.0, &b.0) {
            (Repr::Bool(a), Repr::Bool(b)) => a.cmp(b),
            (Repr::SmallNumber(a), Repr::SmallNumber(b)) => a.cmp(b),
            (Repr::String(_) | Repr::StandIn(_), Repr::String(_) | Repr::StandIn(_)) => a.as_str().cmp(&b.as_str()),
            (Repr::Opaque(a), Repr::Opaque(b)) => a.cmp(b),
            (Repr::List(_), Repr::List(_)) => by_parts(),
            (Repr::Object(a), Repr::Object(b)) => a.keys.cmp(&b.keys).then_with(by_parts),
            _ => a.rank().cmp(&b.rank()).then_with(|| a.as_number().cmp(&b.as_number())),
        }
    }

    fn rank(&self) -> u8 {
        match &self.0 {
            Repr::Bool(_) => 0,
            Repr::SmallNumber(_) | Repr::BigNumber(_) => 1,
            Repr::String(_) | Repr::StandIn(_) => 2,
            Repr::List(_) => 3,
            Repr::Object(_) => 4,
            Repr::Opaque(_) => 5,
            Repr::Unknown { .. } => 6,
            Repr::Null => 7,
            Repr::Sensitive(inner) => inner.rank(),
        }
    }
}

const UNWRITABLE: &str = "a value whose type has no `Display` or `Serialize`";

/// Values are equal by content; whether they are sensitive makes no difference.
impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.order(other).is_eq()
    }
}

impl Eq for Value {}

macro_rules! from_integers {
    ($($integer:ty)*) => {$(
        impl From<$integer> for Value {
            fn from(integer: $integer) -> Value {
                Value::number(i64::try_from(integer).map_or_else(|_| IBig::from(integer).into(), Number::Small))
            }
        }
    )*};
}
from_integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! from_floats {
    ($($float:ty)*) => {$(
        /// The number that the float prints as. NaN and the infinities give a value that has no text.
        impl From<$float> for Value {
            fn from(float: $float) -> Value {
                Number::from_float(float).map_or_else(|| Value::opaque(float), Value::number)
            }
        }
    )*};
}
from_floats!(f32 f64);

impl From<bool> for Value {
    fn from(flag: bool) -> Value {
        Value(Repr::Bool(flag))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::string(text)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::string(text)
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Value {
        Value::string(text)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::NULL, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Value {
        Value::list(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Value {
        Vec::from(items).into()
    }
}

fn from_entries<K: AsRef<str>, T: Into<Value>>(entries: impl IntoIterator<Item = (K, T)>) -> Value {
    Value::object(entries.into_iter().map(|(key, value)| (key.as_ref().into(), value.into())).collect())
}

impl<K: AsRef<str>, T: Into<Value>> From<BTreeMap<K, T>> for Value {
    fn from(entries: BTreeMap<K, T>) -> Value {
        from_entries(entries)
    }
}

impl<K: AsRef<str>, T: Into<Value>, S> From<HashMap<K, T, S>> for Value {
    fn from(entries: HashMap<K, T, S>) -> Value {
        from_entries(entries)
    }
}
