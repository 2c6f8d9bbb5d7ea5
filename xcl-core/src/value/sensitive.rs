//! A field that keeps its value out of all output.

use std::cell::Cell;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::ser::serialize_secret;
use super::{SENSITIVE, Value};

/// A secret. It prints and serializes as `(sensitive)`; [`reveal`](Sensitive::reveal) is the only way in.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Sensitive<T>(T);

impl<T> Sensitive<T> {
    /// Wraps a secret.
    pub const fn new(secret: T) -> Self {
        Sensitive(secret)
    }

    /// The secret itself.
    pub const fn reveal(&self) -> &T {
        &self.0
    }
}

impl<T> From<T> for Sensitive<T> {
    fn from(secret: T) -> Self {
        Sensitive(secret)
    }
}

impl<T: Into<Value>> From<Sensitive<T>> for Value {
    fn from(secret: Sensitive<T>) -> Value {
        secret.0.into().marked_if(true)
    }
}

impl<T> fmt::Debug for Sensitive<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(SENSITIVE)
    }
}

impl<T> fmt::Display for Sensitive<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(SENSITIVE)
    }
}

impl<T: Serialize> Serialize for Sensitive<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_secret(&self.0, serializer)
    }
}

thread_local!(static DESERIALIZED: Cell<usize> = const { Cell::new(0) });

/// How many secrets this thread has deserialized. It tells whether a type that cannot be serialized holds one.
pub(crate) fn deserialized_secrets() -> usize {
    DESERIALIZED.get()
}

/// An error from `T` is replaced, because it may quote the secret.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Sensitive<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        DESERIALIZED.set(DESERIALIZED.get().wrapping_add(1));
        let refused = |_| serde::de::Error::custom("the sensitive value does not fit its type");
        T::deserialize(deserializer).map(Sensitive).map_err(refused)
    }
}
