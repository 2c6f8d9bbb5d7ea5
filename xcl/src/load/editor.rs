//! Changing a configuration's files by path.

use std::any::TypeId;
use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use xcl_core::diagnostic::Problem;
use xcl_core::edit::{self, Change, Draft};
use xcl_core::host::cause;
use xcl_core::program::Input;
use xcl_core::program::search::{editable_path, exact_path};
use xcl_core::render::text::built_by_hand;

use super::drafts::Drafts;
use super::saving;
use crate::{Block, Code, Diagnostic, Entity, Error, Loader, Search, Severity, TextOptions, Value};

/// Changes to a configuration, which [`save`](Self::save) makes together or not at all. [`Loader::edit`] starts them.
///
/// ```
/// #[derive(xcl::Block)]
/// struct Settings {
///     workers: u8,
/// }
///
/// let files = xcl::MemoryFileSystem::new().with_file("app.xcl", "workers = 2 # few\n");
/// let loader = xcl::Loader::default().file_system(files);
/// loader.edit_as::<Settings>("app.xcl").set("workers", 3).save()?;
/// assert_eq!(loader.load_as::<Settings>("app.xcl")?.workers, 3);
/// assert!(loader.edit_as::<Settings>("app.xcl").set("workers", 300).save().is_err());
/// # Ok::<(), xcl::Error>(())
/// ```
#[must_use = "nothing is changed until `save` is called"]
pub struct Editor {
    /// An error here is kept for `save`.
    loader: Result<Loader, Error>,
    search: Search,
    changes: Vec<Change>,
}

impl Loader {
    /// Starts changes to the configuration at a path. With a [`Search`], they go to the user's file.
    pub fn edit(&self, path: impl Into<Search>) -> Editor {
        Editor { loader: Ok(self.clone()), search: self.chosen(path.into()), changes: Vec::new() }
    }

    /// Like [`edit`](Self::edit), for a file that is read as [`load_as`](Self::load_as) reads it.
    pub fn edit_as<T: Block>(&self, path: impl Into<Search>) -> Editor {
        Editor { loader: self.for_single_file(T::__XCL_STRUCT), ..self.edit(path) }
    }
}

impl Editor {
    /// Sets a setting, `"api.port"`, or an attribute of an entity, `"route.home.upstream"`.
    ///
    /// The blocks or tables that are missing are made. A string is written as text, unless its field takes an entity.
    pub fn set(&mut self, path: impl Into<String>, value: impl Into<Value>) -> &mut Self {
        self.add(Change::Set(path.into(), Input::Value(value.into())))
    }

    /// Like [`set`](Self::set), with text that is read by the field's type, as the environment's is.
    pub fn set_text(&mut self, path: impl Into<String>, text: impl Into<String>) -> &mut Self {
        self.add(Change::Set(path.into(), Input::Text(text.into())))
    }

    /// Takes what is written at a path out of the file, so that a lower layer or the default holds. It need not be there.
    pub fn unset(&mut self, path: impl Into<String>) -> &mut Self {
        self.add(Change::Unset(path.into()))
    }

    /// Adds an entity at an address that the file does not have yet, such as `"upstream.api"`.
    pub fn insert<T: Entity>(&mut self, address: &str, entity: &T) -> &mut Self {
        let Ok(loader) = &self.loader else { return self };
        let options = TextOptions::new().reveal_secrets(true);
        match built_by_hand(&loader.registry.schema, address, TypeId::of::<T>(), entity.to_value(), options) {
            Ok(text) => self.changes.push(Change::Insert(address.to_owned(), text)),
            Err(problem) => self.loader = Err(problem.into_error()),
        }
        self
    }

    /// Takes the entity at an address out of the file. It is an error if the file does not have it.
    pub fn remove(&mut self, address: impl Into<String>) -> &mut Self {
        self.add(Change::Remove(address.into()))
    }

    fn add(&mut self, change: Change) -> &mut Self {
        self.changes.push(change);
        self
    }

    /// Makes the changes, and gives the path of the file or the directory that is edited.
    ///
    /// Only the bytes of the changes differ afterwards. Nothing is saved if the configuration would have an error that
    /// it does not have now. Edits that run at the same time take turns, and each sees the result of the one before.
    pub fn save(&mut self) -> Result<PathBuf, Error> {
        let loader = self.loader.as_ref().map_err(Error::clone)?;
        let path = editable_path(&self.search, &loader.host).map_err(Problem::into_error)?;
        let directory = path.parent().filter(|_| loader.is_on_disk).unwrap_or(Path::new(""));
        // A directory is made only for changes that will be saved.
        if !Path::new(".").join(directory).exists() && !self.changed_files(loader, &path)?.is_empty() {
            std::fs::create_dir_all(directory).map_err(|error| unwritable(&path, &error))?;
        }
        let file = if path.is_dir() { path.join("main.xcl") } else { path.clone() };
        let _turn = loader.is_on_disk.then(|| saving::wait_for_turn(&file));
        for Draft { path, text, may_hold_secret, .. } in self.changed_files(loader, &path)? {
            // The user's own file may get a secret later, and by then its permissions are kept.
            let is_private = may_hold_secret || exact_path(&self.search).is_none();
            let bytes = text.as_bytes();
            let saved = if loader.is_on_disk {
                saving::replace(&path, bytes, is_private)
            } else {
                loader.host.files.write(&path, bytes)
            };
            saved.map_err(|error| unwritable(&path, &error))?;
        }
        self.changes.clear();
        Ok(path)
    }

    /// The files with the changes made, if those add no error.
    fn changed_files(&self, loader: &Loader, path: &Path) -> Result<Vec<Draft>, Error> {
        let mut drafts = edit::open(&loader.host, path)?;
        for change in &self.changes {
            edit::apply(&loader.registry.schema, &loader.host, &mut drafts, change).map_err(Problem::into_error)?;
        }
        drafts.retain(|draft| draft.text != draft.original.as_deref().unwrap_or_default());
        // A value that a higher layer hides is never checked, so the files are also tried as the highest.
        let mut alone = drafts.iter().fold(loader.clone(), |loader, draft| loader.overlay_if_present(&draft.path));
        (alone.inputs.env_prefix, alone.inputs.sets) = (None, Vec::new());
        for loader in [loader, &alone].into_iter().filter(|_| !drafts.is_empty()) {
            self.refuse_new_errors(loader, &drafts)?;
        }
        Ok(drafts)
    }

    fn refuse_new_errors(&self, loader: &Loader, drafts: &[Draft]) -> Result<(), Error> {
        let errors = |text: fn(&Draft) -> &str| {
            let files = Drafts::over(loader.host.files.clone());
            let files = drafts.iter().fold(files, |files, draft| files.with(&draft.path, text(draft).into()));
            loader.clone().file_system(files).validate(&self.search).err()
        };
        let Some(after) = errors(|draft| &draft.text) else { return Ok(()) };
        let before = errors(|draft| draft.original.as_deref().unwrap_or_default());
        let known: HashSet<String> = before.iter().flat_map(Error::diagnostics).map(identity).collect();
        let is_new = |found: &Diagnostic| found.severity() == Severity::Error && !known.contains(&identity(found));
        xcl_core::diagnostic::only(after, is_new).map_or(Ok(()), Err)
    }
}

/// What stays the same of a problem when its line moves.
fn identity(found: &Diagnostic) -> String {
    format!("{:?}", (found.code(), found.message(), found.entity(), found.field()))
}

fn unwritable(path: &Path, error: &std::io::Error) -> Error {
    Problem::new(Code::Io, format!("cannot write {}: {}", path.display(), cause(error))).into_error()
}

/// Leaves out the values, which may be secrets.
impl fmt::Debug for Editor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Editor").field("search", &self.search).field("changes", &self.changes.len()).finish()
    }
}
