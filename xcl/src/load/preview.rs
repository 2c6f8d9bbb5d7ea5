//! What validating gives.

use std::fmt;

use xcl_core::diagnostic::Problem;
use xcl_core::run::Evaluation;
use xcl_core::schema::Sort;

use super::entries::{Basis, Entries};
use crate::{Address, Diagnostic, Error, Graph, Origin, TextOptions, Value};

/// A valid configuration before any provider has run. What one has yet to compute is `(known after apply)`, so it
/// holds values and no Rust types.
pub struct Preview {
    entries: Entries,
}

impl Preview {
    pub(crate) fn of(mut evaluation: Evaluation) -> Result<Preview, Error> {
        let warnings = evaluation.conclude()?;
        Ok(Preview {
            entries: Entries::new(
                evaluation.program().schema().clone(),
                evaluation.entries(),
                Basis::Evaluation(Box::new(evaluation)),
                warnings,
            ),
        })
    }

    /// Adds what a check finds to its warnings, or fails with it.
    pub(crate) fn checked(mut self, check: impl FnOnce(&Evaluation) -> Vec<Problem>) -> Result<Preview, Error> {
        let problems = self.entries.evaluation().map(check).unwrap_or_default();
        self.entries.add_problems(problems)?;
        Ok(self)
    }

    /// Every entity and output, and any settings: dependencies first, then as written.
    pub fn values(&self) -> impl Iterator<Item = (&Address, &Value)> {
        self.entries.values(|sort| sort != Sort::Variable)
    }

    /// What a reference to an address reads: an output's or a variable's value, or an entity as an object.
    pub fn value(&self, address: &str) -> Result<&Value, Error> {
        self.entries.value(address)
    }

    /// Where the value at a path was given, as [`Config::origin`](crate::Config::origin) tells it.
    pub fn origin(&self, path: &str) -> Option<Origin> {
        self.entries.origin(path)
    }

    /// Each attribute with where it was given, of the entry at an address or else of all.
    #[cfg(feature = "cli")]
    pub(crate) fn trace(&self, address: Option<&str>) -> Result<Vec<xcl_core::run::Traced>, Error> {
        let chosen = match address {
            Some(address) => self.entries.select(address)?,
            None => self.entries.list.iter().collect(),
        };
        let Some((evaluation, places)) = self.entries.evaluation().zip(self.entries.places()) else {
            return Ok(Vec::new());
        };
        Ok(chosen.iter().flat_map(|entry| evaluation.trace(places, entry)).collect())
    }

    /// The value at a path such as `api.port` or `app.web.image`. A reference is its address.
    #[cfg(feature = "cli")]
    pub(crate) fn at(&self, path: &str) -> Result<Value, Error> {
        let entry = |address: &Address| self.entries.get(address).map(|entry| &entry.value);
        xcl_core::edit::value_at(&self.entries.schema, path, entry).map_err(Problem::into_error)
    }

    /// Evaluates an expression as if it stood in the root of the configuration.
    pub fn eval(&self, expression: &str) -> Result<Value, Error> {
        self.entries.evaluation().map_or(Ok(Value::default()), |evaluation| evaluation.expression(expression))
    }

    /// The warnings, such as those for deprecated fields.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.entries.warnings
    }

    /// What refers to what.
    pub fn graph(&self) -> &Graph {
        self.entries.graph()
    }

    /// Every entity and output as configuration text.
    pub fn to_text(&self, options: TextOptions) -> Result<String, Error> {
        self.entries.text(None, options)
    }

    /// The entity, output or variable at an address as configuration text.
    pub fn entity_to_text(&self, address: &str, options: TextOptions) -> Result<String, Error> {
        self.entries.text(Some(address), options)
    }
}

impl fmt::Debug for Preview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries.debug("Preview", f)
    }
}
