//! Fields that name an entity without copying it.
//!
//! As a value, a reference is an object that holds only the entity's `meta`.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::LazyLock;

use serde::{Serialize, Serializer};

use super::record::table;
use super::{Entity, FromValue, ToValue};
use crate::base::address::{Address, Name};
use crate::base::path;
use crate::base::text::Str;
use crate::schema::table::{Struct, Type};
use crate::value::error::ValueError;
use crate::value::keys::Keys;
use crate::value::meta;
use crate::value::{Value, collection};

/// A field that names an entity of type `T` without copying it, so that it costs the same at any depth.
///
/// `Ref<(A, B)>`, with up to eight types, takes an entity of any of them. Follow it with `Config::resolve`, or give its
/// [`address`](Ref::address) to `Config::get`. It prints and serializes as the address.
pub struct Ref<T> {
    address: Address,
    target: PhantomData<fn() -> T>,
}

impl<T> Ref<T> {
    /// The address of the entity.
    pub fn address(&self) -> &Address {
        &self.address
    }
}

impl<T> Clone for Ref<T> {
    fn clone(&self) -> Self {
        Ref { address: self.address.clone(), target: PhantomData }
    }
}

impl<T> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl<T> Eq for Ref<T> {}

impl<T> PartialOrd for Ref<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Ref<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.address.cmp(&other.address)
    }
}

impl<T> Hash for Ref<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address.hash(state);
    }
}

impl<T> fmt::Debug for Ref<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ref({})", self.address)
    }
}

impl<T> fmt::Display for Ref<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address.fmt(f)
    }
}

impl<T> Serialize for Ref<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.address.serialize(serializer)
    }
}

/// What a [`Ref`] may name: an entity type, or a tuple of them.
#[diagnostic::on_unimplemented(
    message = "a `Ref` cannot name `{Self}`",
    note = "it takes a type with `#[derive(xcl::Entity)]`, or a tuple of up to eight"
)]
pub trait Target {
    /// The description of each type.
    const STRUCTS: &'static [fn() -> &'static Struct];
}

#[diagnostic::do_not_recommend]
impl<T: Entity> Target for T {
    const STRUCTS: &'static [fn() -> &'static Struct] = &[table::<T>];
}

macro_rules! tuple_targets {
    ($(($($member:ident)*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($member: Entity),*> Target for ($($member,)*) {
            const STRUCTS: &'static [fn() -> &'static Struct] = &[$(table::<$member>),*];
        }
    )*};
}
tuple_targets!((A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));

impl<T: Target> FromValue for Ref<T> {
    const __XCL_TYPE: Type = Type::Ref(T::STRUCTS);

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        Ok(Ref { address: Address::from_value(value)?, target: PhantomData })
    }
}

impl<T> ToValue for Ref<T> {
    fn to_value(&self) -> Value {
        self.address.to_value()
    }
}

/// As a field, an address takes any entity.
impl FromValue for Address {
    const __XCL_TYPE: Type = Type::Ref(&[]);

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        address_of(value).ok_or_else(|| value.unfit("an entity"))
    }
}

impl ToValue for Address {
    fn to_value(&self) -> Value {
        reference_to(meta::value_at(self, Str::default(), (0, 0)))
    }
}

pub(crate) fn reference_to(meta: Value) -> Value {
    static KEYS: LazyLock<Keys> = LazyLock::new(|| Keys::of(&["meta"]));
    Value::record(KEYS.clone(), vec![meta], collection::Role::Plain)
}

/// The `meta` of an entity, or of a reference to one.
pub(crate) fn meta_of(value: &Value) -> Option<&Value> {
    let is_meta =
        |meta: &&Value| meta.as_object().is_some_and(|it| it.keys == *meta::KEYS || it.keys == *meta::INSTANCE_KEYS);
    Some(value.get("meta")?).filter(is_meta).or_else(|| value.get(meta::META_SET_ASIDE))
}

/// The address of an entity, or of a reference to one. `meta` says how many steps of its text are modules.
pub(crate) fn address_of(value: &Value) -> Option<Address> {
    let meta = meta_of(value)?;
    let text = |key| meta.field(key).as_str();
    let mut steps = Address::steps(&path::parse(text("id")?)?)?;
    let name = if text("name")?.is_empty() { Name::default() } else { steps.pop()? };
    let subtype = if text("subtype")?.is_empty() { Str::default() } else { steps.pop()?.block };
    let type_name = steps.pop()?.block;
    Some(Address { modules: steps.into_iter().skip(1).collect(), type_name, subtype, name })
}
