//! The two forms of a field that is marked `relative`.
//!
//! State and plans hold it relative to the configuration, so that another checkout changes nothing. Expressions and
//! providers see it absolute.

use std::sync::Arc;

use xcl_core::convert::paths::Checkout;
use xcl_core::program::Program;
use xcl_core::schema::{Schema, Sort};

use super::origin::Origin;
use super::state::records::State;
use crate::{Loader, Value};

#[derive(Clone)]
pub(super) struct Paths {
    pub schema: Arc<Schema>,
    checkout: Arc<Checkout>,
}

impl Paths {
    pub fn of(program: &Program) -> Paths {
        Paths { schema: program.schema().clone(), checkout: Arc::new(program.checkout()) }
    }

    /// For the configuration that a state was applied from, if that can be found.
    pub fn remembered(loader: &Loader, state: &State) -> Option<Paths> {
        let root = Origin::find(&loader.host, &state.applied_from().path)?;
        Some(Paths { schema: loader.registry.schema.clone(), checkout: Arc::new(Checkout::new(&root, [])) })
    }

    /// For a configuration that cannot be found. Its paths start at the working directory.
    pub fn unknown(loader: &Loader) -> Paths {
        Paths { schema: loader.registry.schema.clone(), checkout: Arc::default() }
    }

    pub fn relative(&self, sort: Sort, value: &Value) -> Value {
        self.checkout.relative(&self.schema, sort, value)
    }

    pub fn absolute(&self, sort: Sort, value: &Value) -> Value {
        self.checkout.absolute(&self.schema, sort, value)
    }
}
