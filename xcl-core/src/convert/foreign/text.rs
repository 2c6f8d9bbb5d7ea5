//! Fields that are marked `from_str`.

use std::fmt::Display;
use std::marker::PhantomData;
use std::str::FromStr;

use crate::convert::FromValue;
use crate::convert::field::MapKey;
use crate::convert::record::Decoded;
use crate::schema::Form;
use crate::schema::table::Type;
use crate::value::Value;
use crate::value::error::ValueError;

/// The type is read as it is without `from_str`.
pub const NATIVE: u8 = 0;
/// Through `FromStr` and `Display`.
pub const PRINTED: u8 = 1;
/// Through `FromStr` alone.
const UNPRINTED: u8 = 2;

/// The way in which a type is read. One that is no `FromStr` may be an alias of a container, whose impl then decides.
pub const fn text_mode(is_native: bool, parses: bool, prints: bool) -> u8 {
    match (is_native, parses && !prints) {
        (true, _) => NATIVE,
        (false, false) => PRINTED,
        (false, true) => UNPRINTED,
    }
}

/// The one way that serves the keys of two maps.
pub const fn for_both(first: u8, second: u8) -> u8 {
    if first > second { first } else { second }
}

/// How a field reads the keys of its maps, and the innermost type of its containers, which is written as `Innermost`.
pub struct Text<Innermost, const KEYS: u8, const VALUES: u8>(PhantomData<Innermost>);

/// One way in which a `T` is read and written.
pub trait Way<T> {
    /// The description of `T`.
    const TYPE: Type;

    /// Reads a value.
    fn decode(value: &Value) -> Decoded<T>;

    /// Writes a value.
    fn encode(typed: &T) -> Value;
}

/// The [`Way`] of a mode. A native one is only for `Only`, so that a container of that is still told from it.
pub struct Mode<Only, const MODE: u8>(PhantomData<Only>);

impl<T: FromValue> Way<T> for Mode<T, NATIVE> {
    const TYPE: Type = T::__XCL_TYPE;

    fn decode(value: &Value) -> Decoded<T> {
        T::__xcl_read(value)
    }

    fn encode(typed: &T) -> Value {
        typed.to_value()
    }
}

/// A type with `FromStr` and `Display`.
pub trait Parsed: FromStr<Err: Display> + Display {}

impl<T: FromStr<Err: Display> + Display> Parsed for T {}

fn parse<T: FromStr<Err: Display>>(value: &Value) -> Decoded<T> {
    value.to_text()?.parse().map_err(ValueError::new)
}

/// References read the text as it is written, since `Display` may round what it prints.
const fn text_type<T: FromStr<Err: Display>>() -> Type {
    Type::Foreign(Form::Text, std::any::type_name::<T>, |value, _| {
        parse::<T>(value).and(value.to_text().map(Value::string))
    })
}

impl<Only, T: Parsed> Way<T> for Mode<Only, PRINTED> {
    const TYPE: Type = text_type::<T>();

    fn decode(value: &Value) -> Decoded<T> {
        parse(value)
    }

    fn encode(typed: &T) -> Value {
        typed.to_string().into()
    }
}

impl<Only, T: FromStr<Err: Display>> Way<T> for Mode<Only, UNPRINTED> {
    const TYPE: Type = text_type::<T>();

    fn decode(value: &Value) -> Decoded<T> {
        parse(value)
    }

    fn encode(_: &T) -> Value {
        Value::unwritable()
    }
}

/// Tells how the keys of a map are read.
pub trait ReadsKeys<K> {
    /// The way.
    type Way: Way<K>;
    /// The description of a key.
    const TYPE: Type = <Self::Way as Way<K>>::TYPE;
}

impl<Innermost, K: MapKey, const VALUES: u8> ReadsKeys<K> for Text<Innermost, NATIVE, VALUES> {
    type Way = Mode<K, NATIVE>;
}

impl<Innermost, K: Parsed + PartialEq, const VALUES: u8> ReadsKeys<K> for Text<Innermost, PRINTED, VALUES> {
    type Way = Mode<K, PRINTED>;
    /// A key becomes the text that it prints as, if that loses nothing. So two spellings of one key are seen to be one.
    const TYPE: Type = Type::Foreign(Form::Text, std::any::type_name::<K>, |written, _| {
        let key = parse::<K>(written)?;
        let printed = Value::from(key.to_string());
        Ok(if parse::<K>(&printed).is_ok_and(|read| read == key) { printed } else { written.clone() })
    });
}

impl<Innermost, K: FromStr<Err: Display>, const VALUES: u8> ReadsKeys<K> for Text<Innermost, UNPRINTED, VALUES> {
    type Way = Mode<K, UNPRINTED>;
}

/// The type of a field marked `from_str`. `How` is a [`Text`]. `Path` is inferred: it tells a container from what it holds.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a string",
    label = "`#[xcl(from_str)]` needs `FromStr`",
    note = "the type may stand inside `Option`, `Vec`, a set, a map or `Sensitive`; for a serde type write `#[xcl(serde)]`"
)]
pub trait TextField<How, Path>: Sized {
    /// The type's description.
    const TYPE: Type;

    /// Reads the field.
    fn decode(value: &Value) -> Decoded<Self>;

    /// Writes the field.
    fn encode(&self) -> Value;
}

#[diagnostic::do_not_recommend]
impl<T, Innermost, const KEYS: u8, const VALUES: u8> TextField<Text<Innermost, KEYS, VALUES>, ()> for T
where
    Mode<Innermost, VALUES>: Way<T>,
{
    const TYPE: Type = Mode::<Innermost, VALUES>::TYPE;

    fn decode(value: &Value) -> Decoded<T> {
        Mode::<Innermost, VALUES>::decode(value)
    }

    fn encode(&self) -> Value {
        Mode::<Innermost, VALUES>::encode(self)
    }
}

impl<Innermost, const KEYS: u8, const VALUES: u8> Text<Innermost, KEYS, VALUES> {
    /// Whether a value can be written.
    pub const WRITES: bool = KEYS != UNPRINTED && VALUES != UNPRINTED;
}
