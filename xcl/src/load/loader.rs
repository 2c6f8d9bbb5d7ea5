//! Reading a configuration.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xcl_core::diagnostic::Problem;
use xcl_core::host::Host;
use xcl_core::program::{Input, Inputs, Program};
use xcl_core::run::{Evaluation, Purpose, single_file};

use super::disk;
use crate::{Block, Config, Diagnostic, Error, FileSystem, Limits, Preview, Registry, Value};

/// Reads configurations for a [`Registry`]. By default it uses the disk and the process's environment.
#[derive(Clone)]
#[must_use]
pub struct Loader {
    pub(crate) registry: Registry,
    pub(crate) host: Host,
    inputs: Inputs,
}

impl Loader {
    /// A loader for these types and functions.
    pub fn new(registry: Registry) -> Self {
        Loader { registry, host: disk::host(), inputs: Inputs::default() }
    }

    /// Gives a variable a value, which outranks every other source. The variable must be declared.
    pub fn variable(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.inputs.values.push((name.into(), Input::Value(value.into())));
        self
    }

    /// Gives a variable text, which is read by the variable's type as text from the environment is.
    #[cfg(feature = "cli")]
    pub(crate) fn variable_text(mut self, name: &str, text: &str) -> Self {
        self.inputs.values.push((name.to_owned(), Input::Text(text.to_owned())));
        self
    }

    /// Adds a file of variables. It outranks those added before it and the `.vars` files beside the configuration,
    /// and is outranked by `XCL_VAR_` names.
    pub fn variables_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.files.push(path.into());
        self
    }

    /// Reads every file through this, in place of the disk: the configuration, its modules, and what `file` and
    /// `template_file` ask for.
    pub fn file_system(mut self, files: impl FileSystem + 'static) -> Self {
        self.host.files = Arc::new(files);
        self
    }

    /// Uses only these variables in place of the process's environment, for `env`, `home` and `XCL_VAR_` names.
    pub fn environment<K: Into<String>, V: Into<OsString>>(
        mut self,
        variables: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let variables: HashMap<String, OsString> =
            variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        self.host.environment = Arc::new(move |name| variables.get(name).cloned());
        self
    }

    /// Sets the bounds on what a configuration may ask for.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.host.limits = limits;
        self
    }

    /// The registry.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Loads the configuration in a directory or a file, or reports everything that is wrong with it.
    ///
    /// No provider is called, so a computed field reads as null.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Config, Error> {
        let config = Config::of(Evaluation::complete(self.program(path.as_ref()), Purpose::Load))?;
        config.checked(|config| self.registry.findings(config))
    }

    /// Checks all that can be checked while computed fields are unknown, cycles included.
    pub fn validate(&self, path: impl AsRef<Path>) -> Result<Preview, Error> {
        let preview = Preview::of(Evaluation::complete(self.program(path.as_ref()), Purpose::Validate))?;
        preview.checked(|evaluation| self.registry.run_rules(evaluation))
    }

    /// Reads one file as one [`Block`], as [`from_path`](crate::from_path) does, with `env`, `file` and the
    /// registry's functions.
    pub fn load_as<T: Block>(&self, path: impl AsRef<Path>) -> Result<T, Error> {
        self.load_as_with_warnings(path).map(|(block, _)| block)
    }

    /// Like [`load_as`](Self::load_as), with the warnings, such as those for deprecated fields.
    pub fn load_as_with_warnings<T: Block>(&self, path: impl AsRef<Path>) -> Result<(T, Vec<Diagnostic>), Error> {
        let source = self.host.open(path.as_ref(), 0).map_err(Problem::into_error)?;
        single_file::read(source, (*self.registry.schema).clone(), Some(&self.host))
    }

    pub(crate) fn program(&self, path: &Path) -> Arc<Program> {
        Arc::new(Program::new(self.registry.schema.clone(), self.host.clone(), path, &self.inputs))
    }
}

/// Leaves out the variables, which may be secrets.
impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader")
            .field("registry", &self.registry)
            .field("limits", &self.host.limits)
            .finish_non_exhaustive()
    }
}
