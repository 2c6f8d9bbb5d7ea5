//! What an editor has open, and the program whose configuration that is.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::analysis::Analysis;
use super::buffers::Buffers;
use super::roots::{Finder, Root, Survey};
use crate::base::format::Format;
use crate::host::Host;
use crate::program::{Inputs, Parses, Program};
use crate::schema::Schema;
use crate::syntax::Options;
use crate::syntax::ast::File;

/// The open files of an editor. Its methods answer the editor's requests.
///
/// They take a file as [`locate`](Self::locate) gives it, and offsets that lie between two characters of its text.
pub struct Workspace {
    schema: Arc<Schema>,
    /// Its files are the buffers.
    host: Host,
    inputs: Inputs,
    buffers: Buffers,
    /// Of files that are read by themselves. Those of whole configurations are in `inputs`.
    parses: Parses,
    folders: Vec<PathBuf>,
    survey: OnceCell<Survey>,
}

impl Workspace {
    /// A workspace without open files, which reads configurations as a program with these parts does.
    pub fn new(schema: Arc<Schema>, host: Host, mut inputs: Inputs) -> Workspace {
        let parses = Parses::default();
        inputs.parses = Some(Arc::default());
        inputs.unset_is_unknown = true;
        let buffers = Buffers { disk: host.files.clone(), texts: BTreeMap::new() };
        Workspace { schema, host, inputs, buffers, parses, folders: Vec::new(), survey: OnceCell::new() }
    }

    /// Adds a directory in which to look for the roots that use a module.
    pub fn add_folder(&mut self, folder: &Path) {
        self.folders.extend(self.buffers.disk.canonicalize(folder));
        self.notice_changes();
    }

    /// The path by which a file is known here: with the links in its directory resolved.
    pub fn locate(&self, file: &Path) -> PathBuf {
        self.buffers.locate(file)
    }

    /// Opens a file, or changes its text. The text stands in for what is on the disk.
    pub fn set_text(&mut self, file: &Path, text: Arc<str>) {
        if self.buffers.texts.insert(file.to_owned(), text).is_none() {
            self.notice_changes();
        }
        self.host.files = Arc::new(self.buffers.clone());
    }

    /// Closes a file, so that it is read from the disk again.
    pub fn close(&mut self, file: &Path) {
        self.buffers.texts.remove(file);
        self.host.files = Arc::new(self.buffers.clone());
        self.notice_changes();
    }

    /// Says that the disk has changed, so that other roots may use a module now.
    pub fn notice_changes(&mut self) {
        self.survey.take();
    }

    /// The text of a file, open or not.
    pub fn text(&self, file: &Path) -> Option<Arc<str>> {
        self.buffers.texts.get(file).cloned().or_else(|| Some(self.host.read_text(file).ok()?.into()))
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
        let finder = self.finder();
        finder.roots(self.survey.get_or_init(|| finder.survey(&self.folders)), files)
    }

    pub(super) fn program(&self, root: &Root) -> Arc<Program> {
        let mut inputs = self.inputs.clone();
        inputs.files.extend(root.variables.clone());
        Arc::new(Program::new(self.schema.clone(), self.host.clone(), &root.path, &inputs))
    }

    /// The first configuration that a file is part of.
    pub(super) fn analysis(&self, file: &Path) -> Option<Analysis> {
        let mut analyses = self.roots([file]).into_iter().map(|root| Analysis::new(self.program(&root)));
        analyses.find(|analysis| analysis.file(file).is_some())
    }

    /// A copy to try changes in.
    pub(super) fn draft(&self) -> Workspace {
        let mut draft = Workspace::new(self.schema.clone(), self.host.clone(), self.inputs.clone());
        draft.buffers = self.buffers.clone();
        draft
    }
}
