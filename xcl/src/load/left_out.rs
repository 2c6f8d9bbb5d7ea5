//! Stand-ins for the methods of features that are off.
//!
//! The compiler names the feature of a missing type or module, but not that of a missing method. Each stand-in has a
//! bound that nothing meets, so that a call is an error with our own words.

#[cfg(not(feature = "edit"))]
mod edit {
    use crate::{Document, Error, Loader, Value};

    #[diagnostic::on_unimplemented(
        message = "this method needs xcl's `edit` feature",
        label = "left out of this build"
    )]
    pub trait NeedsEdit {}

    #[doc(hidden)]
    impl Loader {
        pub fn edit(&self, _: impl NeedsEdit) {}

        pub fn edit_as<T>(&self, _: impl NeedsEdit) {}
    }

    #[doc(hidden)]
    impl Document {
        pub fn set(&mut self, _: impl NeedsEdit, _: impl Into<Value>) -> Result<(), Error> {
            unreachable!()
        }

        pub fn remove(&mut self, _: impl NeedsEdit) -> Result<Option<Value>, Error> {
            unreachable!()
        }

        pub fn edit<T>(&mut self, _: impl NeedsEdit + FnOnce(&mut Document) -> Result<T, Error>) -> Result<T, Error> {
            unreachable!()
        }

        pub fn save(&self, _: impl NeedsEdit) -> Result<(), Error> {
            unreachable!()
        }
    }
}

#[cfg(not(feature = "watch"))]
mod watch {
    use crate::{Config, Error, Loaded, Loader};

    #[diagnostic::on_unimplemented(
        message = "this method needs xcl's `watch` feature",
        label = "left out of this build"
    )]
    pub trait NeedsWatch {}

    #[doc(hidden)]
    impl Loader {
        pub fn watch(&self, _: impl NeedsWatch, _: impl FnMut(Result<Config, Error>)) -> Result<(), Error> {
            unreachable!()
        }

        pub fn watch_as<T>(&self, _: impl NeedsWatch, _: impl FnMut(Result<Loaded<T>, Error>)) -> Result<(), Error> {
            unreachable!()
        }
    }
}
