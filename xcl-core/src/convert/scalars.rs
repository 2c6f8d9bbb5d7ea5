//! The field types that have no parts.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::field::MapKey;
use super::{FromValue, ToValue};
use crate::base::limits::Limits;
use crate::schema::Scalar;
use crate::schema::table::{Restriction, Type};
use crate::value::error::{ValueError, refuse_secret};
use crate::value::number::Number;
use crate::value::{Repr, Value, duration};

const DIGITS: usize = Limits::DEFAULT.number_digits;

fn number(value: &Value, wanted: impl FnOnce() -> ValueError) -> Result<Number, ValueError> {
    value.to_number(DIGITS).map_err(|error| if error.is_limit() { error } else { wanted() })
}

fn integer(value: &Value, scalar: Scalar) -> Result<Number, ValueError> {
    integer_within(value, scalar.range().unwrap_or_default())
}

fn integer_within(value: &Value, (least, most): (i128, u128)) -> Result<Number, ValueError> {
    let number = number(value, || value.unfit("a whole number"))?;
    if !number.is_integer() {
        return Err(value.unfit("a whole number"));
    }
    let fits = match number.to_integer::<i128>() {
        Some(signed) => signed >= least && (signed < 0 || signed as u128 <= most),
        None => number.to_integer::<u128>().is_some_and(|unsigned| unsigned <= most),
    };
    if fits { Ok(number) } else { Err(value.unfit(format_args!("a whole number from {least} to {most}"))) }
}

fn nonzero(value: &Value, scalar: Scalar) -> Result<Number, ValueError> {
    let (least, most) = scalar.range().unwrap_or_default();
    let number = integer_within(value, (if least == 0 { 1 } else { least }, most))?;
    if number.to_integer() == Some(0) { Err(value.unfit("a whole number other than 0")) } else { Ok(number) }
}

fn parsed<T>(value: &Value, wanted: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T, ValueError> {
    value.to_text().ok().and_then(|text| parse(&text)).ok_or_else(|| value.unfit(wanted))
}

impl Scalar {
    /// The value as a field of this type holds it.
    pub(crate) fn convert(self, value: &Value) -> Result<Value, ValueError> {
        fn through<T: FromValue>(value: &Value) -> Result<Value, ValueError> {
            T::from_value(value).map(|typed| typed.to_value())
        }
        match self {
            Scalar::Any => through::<Value>(value),
            Scalar::Bool => through::<bool>(value),
            Scalar::String | Scalar::Path | Scalar::RelativePath => value.to_text().map(Value::string),
            Scalar::Char => through::<char>(value),
            Scalar::Ipv4Address => through::<Ipv4Addr>(value),
            Scalar::Ipv6Address => through::<Ipv6Addr>(value),
            Scalar::Duration => through::<Duration>(value),
            Scalar::IpAddress => through::<IpAddr>(value),
            Scalar::SocketAddress => through::<SocketAddr>(value),
            Scalar::Signed(_) | Scalar::Unsigned(_) => integer(value, self).map(Value::number),
            Scalar::Float(32) => through::<f32>(value),
            Scalar::Float(64) => through::<f64>(value),
            Scalar::Float(_) => value.to_number(DIGITS).map(Value::number),
        }
    }

    /// The value as a `NonZero` of this integer type holds it.
    pub(crate) fn convert_nonzero(self, value: &Value) -> Result<Value, ValueError> {
        nonzero(value, self).map(Value::number)
    }
}

macro_rules! scalar {
    ($($ty:ty)*: $scalar:expr, |$value:ident| $decode:expr, |$typed:ident| $encode:expr) => {$(
        impl FromValue for $ty {
            const __XCL_TYPE: Type = Type::Scalar($scalar);

            fn from_value($value: &Value) -> Result<Self, ValueError> {
                $decode
            }
        }

        impl ToValue for $ty {
            fn to_value(&self) -> Value {
                let $typed = self;
                $encode
            }
        }
    )*};
}

scalar!(i8 i16 i32 i64 i128 isize: Scalar::Signed(Self::BITS),
    |value| integer(value, Scalar::Signed(Self::BITS)).map(|fitting| fitting.to_integer().unwrap_or_default()),
    |number| (*number).into());

scalar!(u8 u16 u32 u64 u128 usize: Scalar::Unsigned(Self::BITS),
    |value| integer(value, Scalar::Unsigned(Self::BITS)).map(|fitting| fitting.to_integer().unwrap_or_default()),
    |number| (*number).into());

scalar!(f32 f64: Scalar::Float(8 * size_of::<Self>() as u32),
    |value| match &value.0 {
        Repr::Opaque(what) => what.parse().map_err(|_| value.unfit("a number")),
        _ => {
            let float = Some(value.to_number(DIGITS)?.to_f64() as Self).filter(|float| float.is_finite());
            float.ok_or_else(|| value.unfit(format_args!("a number from {:e} to {:e}", Self::MIN, Self::MAX)))
        }
    },
    |float| (*float).into());

scalar!(bool: Scalar::Bool, |value| value.to_bool(), |flag| (*flag).into());

scalar!(String: Scalar::String, |value| value.as_str().map_or_else(|| value.to_text().map(String::from), |text| Ok(text.to_owned())), |text| text.into());

scalar!(Arc<str> Box<str>: Scalar::String, |value| value.to_text().map(|text| text.as_str().into()), |text| (**text).into());

scalar!(char: Scalar::Char,
    |value| parsed(value, "a single character", |text| text.parse().ok()),
    |c| c.to_string().into());

scalar!(PathBuf: Scalar::Path,
    |value| String::from_value(value).map(PathBuf::from),
    |path| path.to_str().map_or_else(|| Value::opaque("a path that is not UTF-8"), Value::from));

scalar!(Duration: Scalar::Duration,
    |value| parsed(value, duration::FIELD_FORM, duration::from_text),
    |length| duration::to_text(*length).into());

scalar!(IpAddr: Scalar::IpAddress,
    |value| parsed(value, "an IP address such as \"10.0.0.1\"", |text| text.parse().ok()),
    |address| address.to_string().into());

scalar!(Ipv4Addr: Scalar::Ipv4Address,
    |value| parsed(value, "an IPv4 address such as \"10.0.0.1\"", |text| text.parse().ok()),
    |address| address.to_string().into());

scalar!(Ipv6Addr: Scalar::Ipv6Address,
    |value| parsed(value, "an IPv6 address such as \"::1\"", |text| text.parse().ok()),
    |address| address.to_string().into());

scalar!(SocketAddr: Scalar::SocketAddress,
    |value| parsed(value, "an IP address and a port such as \"10.0.0.1:80\"", |text| text.parse().ok()),
    |address| address.to_string().into());

scalar!(Value: Scalar::Any, |value| if value.is_sensitive() { Err(refuse_secret()) } else { Ok(value.clone()) }, |any| any.clone());

impl ToValue for str {
    fn to_value(&self) -> Value {
        self.into()
    }
}

macro_rules! nonzero {
    ($($integer:ty)*: $scalar:path) => {$(
        impl FromValue for NonZero<$integer> {
            const __XCL_TYPE: Type = Type::Restricted(&<$integer>::__XCL_TYPE, Restriction::NonZero);

            fn from_value(value: &Value) -> Result<Self, ValueError> {
                let number = nonzero(value, $scalar(<$integer>::BITS))?;
                number.to_integer().and_then(NonZero::new).ok_or_else(|| value.unfit("a whole number other than 0"))
            }
        }

        impl ToValue for NonZero<$integer> {
            fn to_value(&self) -> Value {
                self.get().into()
            }
        }

        impl MapKey for $integer {}
        impl MapKey for NonZero<$integer> {}
    )*};
}
nonzero!(i8 i16 i32 i64 i128 isize: Scalar::Signed);
nonzero!(u8 u16 u32 u64 u128 usize: Scalar::Unsigned);

impl MapKey for String {}
impl MapKey for Arc<str> {}
impl MapKey for Box<str> {}
impl MapKey for char {}
impl MapKey for PathBuf {}
impl MapKey for IpAddr {}
impl MapKey for Ipv4Addr {}
impl MapKey for Ipv6Addr {}
impl MapKey for SocketAddr {}
