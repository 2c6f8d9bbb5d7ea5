//! What loading gives a program that has only settings.

use std::fmt;
use std::ops::Deref;
use std::path::PathBuf;

use crate::{Block, Config, Diagnostic, Difference, Error, Finding, Origin};

/// The settings that [`Loader::load_as`](crate::Loader::load_as) has read, with what is known about them.
///
/// It dereferences to the struct, so `settings.port` reads a field.
pub struct Loaded<T> {
    settings: T,
    config: Config,
}

impl<T: Block> Loaded<T> {
    pub(super) fn new(config: Config) -> Result<Loaded<T>, Error> {
        Ok(Loaded { settings: config.build_settings()?, config })
    }
}

impl<T> Loaded<T> {
    /// The struct alone.
    pub fn into_inner(self) -> T {
        self.settings
    }

    /// The warnings, such as those for a deprecated field or a name in the environment that sets nothing.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.config.warnings()
    }

    /// Where the setting at a path such as `"api.port"` was given. `None` if there is no such setting.
    pub fn origin(&self, path: &str) -> Option<Origin> {
        self.config.origin(path)
    }

    /// Every file and directory that was read or looked for, in order of path.
    pub fn files(&self) -> &[PathBuf] {
        self.config.files()
    }

    /// How the settings differ from older ones. It is empty if they are the same.
    pub fn diff(&self, older: &Loaded<T>) -> Vec<Difference> {
        self.config.diff(&older.config)
    }

    /// The report for what the program finds wrong after loading. A finding about a setting has the address
    /// [`Address::settings`](crate::Address::settings).
    pub fn report(&self, findings: impl IntoIterator<Item = Finding>) -> Error {
        self.config.report(findings)
    }
}

impl<T> Deref for Loaded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.settings
    }
}

/// Prints as the struct does.
impl<T: fmt::Debug> fmt::Debug for Loaded<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.fmt(f)
    }
}
