//! What an editor has open, and the program whose configuration that is.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::analysis::Analysis;
use super::buffers::Buffers;
use super::root::Root;
use super::roots::{Finder, Survey, is_surveyed};
use crate::base::format::{Format, is_language_file};
use crate::host::{FileSystem, Host};
use crate::program::search::Search;
use crate::program::{self, Inputs, Overlay, OverlayKind, Parses, Program};
use crate::schema::Schema;
use crate::syntax::Options;
use crate::syntax::ast::File;

/// The open files of an editor. Its methods answer the editor's requests.
///
/// They take a file as [`locate`](Self::locate) gives it, and offsets that lie between two characters of its text.
pub struct Workspace {
    schema: Arc<Schema>,
    /// Its files are the buffers.
    pub(super) host: Host,
    inputs: Inputs,
    /// What the program reads when it is given no path.
    pub(super) default: Option<Search>,
    pub(super) buffers: Buffers,
    /// Of files that are read by themselves. Those of whole configurations are in `inputs`.
    parses: Parses,
    folders: Vec<PathBuf>,
    survey: OnceCell<Survey>,
    /// Each path that the last check read or looked for.
    pub(super) read: RefCell<BTreeSet<PathBuf>>,
}

impl Workspace {
    /// A workspace without open files, which reads configurations as a program with these parts does.
    pub fn new(schema: Arc<Schema>, host: Host, mut inputs: Inputs, default: Option<Search>) -> Workspace {
        let parses = Parses::default();
        inputs.parses = Some(Arc::default());
        inputs.unset_is_unknown = true;
        let buffers = Buffers { disk: host.files.clone(), texts: BTreeMap::new(), latest: BTreeMap::new() };
        Workspace {
            schema,
            host,
            inputs,
            default,
            buffers,
            parses,
            folders: Vec::new(),
            survey: OnceCell::new(),
            read: RefCell::default(),
        }
    }

    /// Adds a directory in which to look for the roots that use a module.
    pub fn add_folder(&mut self, folder: &Path) {
        self.folders.extend(self.buffers.disk.canonicalize(folder));
        self.notice_changes();
    }

    /// Takes away a directory that was added, which need not exist any more.
    pub fn remove_folder(&mut self, folder: &Path) {
        let removed = self.identity(folder);
        self.folders.retain(|other| *other != removed);
        self.notice_changes();
    }

    /// The path that all the names of a file lead to, with every link resolved.
    pub fn identity(&self, file: &Path) -> PathBuf {
        self.buffers.identity(file)
    }

    /// Whether a change to a file or a directory on the disk may change a problem.
    pub fn depends_on(&self, path: &Path) -> bool {
        let (path, read) = (self.locate(path), self.read.borrow());
        let is_read = read.range(path.clone()..).next().is_some_and(|next| next.starts_with(&path));
        let is_listed = path.parent().is_some_and(|directory| read.contains(directory));
        // A directory that arrives whole may hold a root that uses an open module.
        let may_be_root =
            || self.folders.iter().any(|folder| is_surveyed(folder, &path)) && self.buffers.list(&path).is_ok();
        is_read || is_listed || is_language_file(&path) || may_be_root()
    }

    /// Each path that the last check read or looked for.
    pub fn paths_read(&self) -> BTreeSet<PathBuf> {
        self.read.borrow().clone()
    }

    /// The path by which a file is known here: with the links in its directory resolved.
    pub fn locate(&self, file: &Path) -> PathBuf {
        self.buffers.locate(file)
    }

    /// Opens a file, or changes its text. The text stands in for what is on the disk.
    pub fn set_text(&mut self, file: &Path, text: Arc<str>) {
        self.buffers.latest.insert(self.identity(file), text.clone());
        if self.buffers.texts.insert(file.to_owned(), text).is_none() {
            self.notice_changes();
        }
        self.host.files = Arc::new(self.buffers.clone());
    }

    /// Closes a file, so that it is read from the disk again.
    pub fn close(&mut self, file: &Path) {
        let closed = self.buffers.texts.remove(file);
        // The link that it was opened through may lead elsewhere by now.
        let identity = self.identity(file);
        self.buffers
            .latest
            .retain(|other, text| *other != identity && !closed.as_ref().is_some_and(|own| Arc::ptr_eq(own, text)));
        self.host.files = Arc::new(self.buffers.clone());
        self.notice_changes();
    }

    /// Says that the disk has changed, so that other roots may use a module now.
    pub fn notice_changes(&mut self) {
        self.survey.take();
    }

    /// The text of a file, open or not.
    pub fn text(&self, file: &Path) -> Option<Arc<str>> {
        self.buffers.text(file).cloned().or_else(|| Some(self.host.read_text(file).ok()?.into()))
    }

    pub(super) fn schema(&self) -> &Schema {
        &self.schema
    }

    pub(super) fn open_files(&self) -> impl Iterator<Item = &Path> {
        self.buffers.texts.keys().map(PathBuf::as_path)
    }

    /// One file by itself.
    pub(super) fn parse(&self, file: &Path) -> Option<File> {
        if Format::of_path(file) != Format::Hcl {
            return None;
        }
        let source = self.host.read_source(file.to_owned(), file, 0).ok()?;
        Some(self.parses.parse(source, Options::language(&self.host.limits)).0)
    }

    pub(super) fn finder(&self) -> Finder<'_> {
        Finder { host: &self.host, buffers: &self.buffers, parses: &self.parses, inputs: &self.inputs }
    }

    /// The configurations that some files are part of. A module has one for each root that uses it.
    pub(super) fn roots<'a>(&self, files: impl IntoIterator<Item = &'a Path>) -> Vec<Root> {
        self.roots_with_files(files).into_iter().map(|(root, _)| root).collect()
    }

    /// Each of those configurations, with the first of the files that is part of it.
    pub(super) fn roots_with_files<'a>(&self, files: impl IntoIterator<Item = &'a Path>) -> Vec<(Root, &'a Path)> {
        let finder = self.finder();
        let survey = self.survey.get_or_init(|| finder.survey(&self.folders));
        finder.roots(survey, files, &self.claims(|| finder.roots_around_open_files()))
    }

    pub(super) fn program(&self, root: &Root) -> Arc<Program> {
        let mut inputs = self.inputs.clone();
        inputs.files.extend(root.variables.clone());
        inputs.overlays.extend(root.overlay.clone().map(|path| Overlay { path, kind: OverlayKind::Required }));
        let search = self.default.as_ref().filter(|_| root.is_default);
        let start = search.map_or(program::Root::Path(&root.path), program::Root::Search);
        Arc::new(Program::read(self.schema.clone(), self.host.clone(), start, &inputs))
    }

    /// The first configuration that a file is part of.
    pub(super) fn analysis(&self, file: &Path) -> Option<Analysis> {
        let mut analyses = self.roots([file]).into_iter().map(|root| Analysis::new(self.program(&root)));
        analyses.find(|analysis| analysis.file(file).is_some())
    }

    /// A copy to try changes in.
    pub(super) fn draft(&self) -> Workspace {
        let mut draft =
            Workspace::new(self.schema.clone(), self.host.clone(), self.inputs.clone(), self.default.clone());
        draft.buffers = self.buffers.clone();
        draft
    }
}
