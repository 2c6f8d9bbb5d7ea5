//! Rust closures as functions of the language.

use std::fmt::Display;
use std::sync::Arc;

use super::{FromValue, ToValue};
use crate::schema::Callback;
use crate::schema::table::Type;
use crate::value::Value;
use crate::value::error::ValueError;

/// What a function returns: a value, or a `Result` of one.
#[diagnostic::on_unimplemented(
    message = "a function cannot return `{Self}`",
    note = "return a field type, or a `Result` of one"
)]
pub trait Returned {
    /// The value, or the error.
    fn into_value(self) -> Result<Value, ValueError>;
}

impl<T: ToValue> Returned for T {
    fn into_value(self) -> Result<Value, ValueError> {
        Ok(self.to_value())
    }
}

impl<T: ToValue, E: Display> Returned for Result<T, E> {
    fn into_value(self) -> Result<Value, ValueError> {
        self.map(|value| value.to_value()).map_err(|error| ValueError::invalid("the function failed").because(error))
    }
}

/// The workings of [`Function`], which only xcl implements.
pub trait Callable<Arguments> {
    /// The types of its parameters.
    #[doc(hidden)]
    const __XCL_PARAMETERS: &'static [Type];

    /// The closure as a function over values.
    #[doc(hidden)]
    fn __xcl_callback(self) -> Arc<Callback>;
}

/// A closure that can be a function of the language.
///
/// It takes up to eight owned field types, and returns one or a `Result` of one whose error has `Display`.
#[diagnostic::on_unimplemented(
    message = "this cannot be a function of the language",
    note = "it takes up to eight owned field types (`String`, not `&str`), and returns one or a `Result` of one"
)]
pub trait Function<Arguments>: Callable<Arguments> {}

#[diagnostic::do_not_recommend]
impl<Arguments, F: Callable<Arguments>> Function<Arguments> for F {}

macro_rules! callable {
    ($($argument:ident $index:literal)*) => {
        impl<F, R: Returned, $($argument: FromValue),*> Callable<($($argument,)*)> for F
        where
            F: Fn($($argument),*) -> R + Send + Sync + 'static,
        {
            const __XCL_PARAMETERS: &'static [Type] = &[$($argument::__XCL_TYPE),*];

            fn __xcl_callback(self) -> Arc<Callback> {
                Arc::new(move |_arguments| {
                    self($($argument::__xcl_read(&_arguments[$index]).map_err(|error| error.at_argument($index))?),*).into_value()
                })
            }
        }
    };
}

callable!();
callable!(A0 0);
callable!(A0 0 A1 1);
callable!(A0 0 A1 1 A2 2);
callable!(A0 0 A1 1 A2 2 A3 3);
callable!(A0 0 A1 1 A2 2 A3 3 A4 4);
callable!(A0 0 A1 1 A2 2 A3 3 A4 4 A5 5);
callable!(A0 0 A1 1 A2 2 A3 3 A4 4 A5 5 A6 6);
callable!(A0 0 A1 1 A2 2 A3 3 A4 4 A5 5 A6 6 A7 7);
