//! Reading a configuration.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use xcl_core::diagnostic::Problem;
use xcl_core::host::Host;
use xcl_core::program::{Given, Input, Inputs, Overlay, OverlayKind, Override, Program, Root};
use xcl_core::run::{Evaluation, Purpose};
use xcl_core::schema::table;

use super::disk;
use crate::{Block, Config, Error, FileSystem, Limits, Loaded, Preview, Registry, Search, Value};

/// Reads configurations for a [`Registry`]. By default it uses the disk and the process's environment.
///
/// Layers are merged over a configuration before it is evaluated, and a later one wins: each
/// [`overlay`](Self::overlay) in order, the environment under the [`env_prefix`](Self::env_prefix), and then each
/// [`set`](Self::set).
#[derive(Clone)]
#[must_use]
pub struct Loader {
    pub(crate) registry: Registry,
    pub(crate) host: Host,
    pub(crate) inputs: Inputs,
    /// The host's files are the disk's.
    pub(crate) is_on_disk: bool,
    /// What `--config` names, which is read in place of any other path.
    pub(crate) chosen_path: Option<PathBuf>,
}

/// A loader with an empty registry, as [`load_as`](Loader::load_as) needs no more.
impl Default for Loader {
    fn default() -> Self {
        Loader::new(Registry::new())
    }
}

impl Loader {
    /// A loader for these types and functions.
    pub fn new(registry: Registry) -> Self {
        Loader { registry, host: disk::host(), inputs: Inputs::default(), is_on_disk: true, chosen_path: None }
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
    /// and is outranked by `XCL_VAR_` names. It is an error if the file is itself one of those `.vars` files.
    pub fn variables_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.files.push(path.into());
        self
    }

    /// Merges a file, or the files of a directory, over the configuration and the overlays before it.
    ///
    /// An overlay is written like the configuration. Its blocks merge into those with the same address, its attributes
    /// replace earlier ones, and null takes one away. It is an error if nothing is at the path, or if the path is a
    /// file that would be read anyway, since it lies in the configuration's directory.
    pub fn overlay(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.overlays.push(Overlay { path: path.into(), kind: OverlayKind::Required });
        self
    }

    /// Like [`overlay`](Self::overlay), for a path at which there may be nothing. A file in the configuration's
    /// directory is allowed, and is read only as the overlay.
    pub fn overlay_if_present(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.overlays.push(Overlay { path: path.into(), kind: OverlayKind::IfPresent });
        self
    }

    /// Merges each file of a directory over the configuration, in order of name, if it is an `.xcl` file or in another
    /// format. The directory may be missing.
    pub fn drop_ins(mut self, directory: impl Into<PathBuf>) -> Self {
        self.inputs.overlays.push(Overlay { path: directory.into(), kind: OverlayKind::DropIns });
        self
    }

    /// Lets the environment override any attribute: with the prefix `APP`, `APP_API_PORT` sets `api.port`.
    ///
    /// The text is read by the field's type. A name under the prefix that fits nothing is a warning.
    /// `APP_API_TOKEN_FILE` reads `api.token` from a file.
    pub fn env_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.inputs.env_prefix = Some(prefix.into());
        self
    }

    /// Passes over these names in the environment, such as `APP_VERSION`, which are under the prefix but set nothing.
    pub fn env_ignore(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.inputs.env_ignored.extend(names.into_iter().map(Into::into));
        self
    }

    /// Makes an unknown attribute, block or key a warning, for files that several versions of a program share.
    ///
    /// In a built-in block it stays an error. So does, in a program that has providers, a block of an unknown type.
    pub fn allow_unknown_keys(mut self) -> Self {
        Arc::make_mut(&mut self.registry.schema).allows_unknown_keys = true;
        self
    }

    /// Overrides a setting, `"api.port"`, or an attribute of one of the root's blocks, `"app.web.replicas"`.
    ///
    /// A path that fits nothing is an error when the configuration is loaded.
    pub fn set(mut self, path: impl Into<String>, value: impl Into<Value>) -> Self {
        self.inputs.sets.push(Override {
            path: path.into(),
            given: Given::Whole(Input::Value(value.into())),
            flag: None,
        });
        self
    }

    /// Like [`set`](Self::set), with text that is read by the field's type, as the environment's is.
    pub fn set_text(mut self, path: impl Into<String>, text: impl Into<String>) -> Self {
        self.inputs.sets.push(Override {
            path: path.into(),
            given: Given::Whole(Input::Text(text.into())),
            flag: None,
        });
        self
    }

    /// Reads every file through this, in place of the disk: the configuration, its modules, and what `file` and
    /// `template_file` ask for.
    pub fn file_system(mut self, files: impl FileSystem + 'static) -> Self {
        (self.host.files, self.is_on_disk) = (Arc::new(files), false);
        self
    }

    /// Uses only these variables in place of the process's environment, for `env`, `home`, `XCL_VAR_` names and those
    /// under the prefix.
    pub fn environment<K: Into<String>, V: Into<OsString>>(
        mut self,
        variables: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let variables: BTreeMap<String, OsString> =
            variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        self.host.environment = Arc::new(variables);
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

    /// Loads the configuration in a directory or a file, or what a [`Search`] finds, or reports everything that is wrong with it.
    ///
    /// No provider is called, so a computed field reads as null.
    pub fn load(&self, path: impl Into<Search>) -> Result<Config, Error> {
        self.load_program(self.program(path))
    }

    pub(super) fn load_program(&self, program: Arc<Program>) -> Result<Config, Error> {
        let _run = self.registry.begin_run();
        let config = Config::of(Evaluation::complete(program, Purpose::Load))?;
        config.checked(|config| self.registry.findings(config))
    }

    /// Checks all that can be checked while computed fields are unknown, cycles included.
    pub fn validate(&self, path: impl Into<Search>) -> Result<Preview, Error> {
        let preview = Preview::of(Evaluation::complete(self.program(path), Purpose::Validate))?;
        preview.checked(|evaluation| self.registry.run_rules(evaluation))
    }

    /// Reads one file as the settings of a program that has nothing else.
    ///
    /// It is a [`load`](Self::load) in which the struct's fields win over built-in blocks and registered types of the
    /// same name. Values for variables count only if the file declares a variable.
    ///
    /// ```
    /// #[derive(xcl::Block)]
    /// struct Settings {
    ///     port: u16,
    /// }
    ///
    /// let files = xcl::MemoryFileSystem::new().with_file("app.xcl", "port = 80");
    /// let settings = xcl::Loader::default().file_system(files).load_as::<Settings>("app.xcl")?;
    /// assert_eq!(settings.port, 80);
    /// assert_eq!(settings.origin("port").unwrap().to_string(), "app.xcl:1");
    /// # Ok::<(), xcl::Error>(())
    /// ```
    pub fn load_as<T: Block>(&self, path: impl Into<Search>) -> Result<Loaded<T>, Error> {
        Loaded::new(self.for_single_file(T::__XCL_STRUCT)?.load(path)?)
    }

    /// Like [`watch`](Self::watch), for a file that is read as [`load_as`](Self::load_as) reads it.
    #[cfg(feature = "watch")]
    pub fn watch_as<T: Block>(
        &self,
        path: impl Into<Search>,
        mut callback: impl FnMut(Result<Loaded<T>, Error>) + Send + 'static,
    ) -> Result<crate::WatchGuard, Error> {
        self.for_single_file(T::__XCL_STRUCT)?.watch(path, move |result| callback(result.and_then(Loaded::new)))
    }

    /// A copy that reads one file as the struct of this table.
    pub(super) fn for_single_file(&self, settings: &'static table::Struct) -> Result<Loader, Error> {
        let mut loader = self.clone();
        let schema = (*self.registry.schema).clone().for_single_file(settings).map_err(Problem::into_error)?;
        loader.registry.schema = Arc::new(schema);
        Ok(loader)
    }

    pub(crate) fn program(&self, path: impl Into<Search>) -> Arc<Program> {
        let root = Root::Search(&self.chosen(path.into()));
        Arc::new(Program::read(self.registry.schema.clone(), self.host.clone(), root, &self.inputs))
    }

    /// What is read when the program asks for `search`.
    pub(crate) fn chosen(&self, search: Search) -> Search {
        self.chosen_path.as_ref().map_or(search, Search::from)
    }
}

/// Leaves out the variables and what is set, which may be secrets.
impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader")
            .field("registry", &self.registry)
            .field("limits", &self.host.limits)
            .finish_non_exhaustive()
    }
}
