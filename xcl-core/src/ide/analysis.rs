//! One reading of a configuration, which serves one request.

use std::cell::{OnceCell, RefCell, RefMut};
use std::path::Path;
use std::sync::Arc;

use crate::base::format::Format;
use crate::base::source::Source;
use crate::program::Program;
use crate::program::module::Site;
use crate::run::inspect::Inspector;
use crate::schema::{Schema, Sort, Struct};
use crate::syntax::ast::File;

pub(super) struct Analysis {
    pub program: Arc<Program>,
    inspector: OnceCell<RefCell<Inspector>>,
}

/// A file as a part of a configuration.
#[derive(Clone, Copy)]
pub(super) struct FileView<'a> {
    pub analysis: &'a Analysis,
    pub schema: &'a Schema,
    pub source: &'a Arc<Source>,
    /// Among the program's modules.
    pub module: usize,
    pub kind: FileKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileKind {
    Blocks,
    Variables,
}

/// What a top-level block or a local declares.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Declared {
    pub module: usize,
    pub index: usize,
}

impl Analysis {
    pub fn new(program: Arc<Program>) -> Analysis {
        Analysis { program, inspector: OnceCell::new() }
    }

    pub fn root(&self) -> usize {
        self.program.uses[0].module
    }

    /// The files in HCL, those of the root first.
    pub fn files(&self) -> impl Iterator<Item = FileView<'_>> {
        let blocks = (0..self.program.modules.len()).rev().flat_map(|module| self.files_of(module));
        let variables = self.program.variable_files.files.iter();
        let all = blocks.chain(variables.map(|file| self.view(&file.parsed, self.root(), FileKind::Variables)));
        all.filter(|file| file.source.format == Format::Hcl)
    }

    /// The files of a module's layers, in any format.
    pub fn files_of(&self, index: usize) -> impl Iterator<Item = FileView<'_>> {
        let module = &self.program.modules[index];
        // The settings are gathered in a file that is made up, and comes first.
        let made_up = usize::from(module.scope.find(Sort::Settings, "").is_some());
        module.files.iter().skip(made_up).map(move |file| self.view(&file.parsed, index, FileKind::Blocks))
    }

    fn view<'a>(&'a self, parsed: &'a File, module: usize, kind: FileKind) -> FileView<'a> {
        FileView { analysis: self, schema: &self.program.schema, source: &parsed.source, module, kind }
    }

    pub fn file(&self, path: &Path) -> Option<FileView<'_>> {
        self.files().find(|file| Path::new(&file.source.absolute) == path)
    }

    pub fn find(&self, module: usize, sort: Sort, name: &str) -> Option<Declared> {
        self.program.modules[module].scope.find(sort, name).map(|index| Declared { module, index })
    }

    pub fn site(&self, declared: Declared) -> Option<Site<'_>> {
        self.program.modules[declared.module].site(declared.index)
    }

    /// The names that a module declares of one sort, as they are written.
    pub fn names(&self, module: usize, sort: Sort) -> impl Iterator<Item = &str> {
        let scope = &self.program.modules[module].scope;
        let of_sort = scope.declarations.iter().filter(move |declaration| declaration.sort == sort);
        of_sort.map(|declaration| declaration.name.as_str())
    }

    pub fn inspector(&self) -> RefMut<'_, Inspector> {
        self.inspector.get_or_init(|| RefCell::new(Inspector::new(self.program.clone()))).borrow_mut()
    }
}

impl<'a> FileView<'a> {
    pub fn text(&self) -> &'a str {
        &self.source.text
    }

    /// The struct of the program's settings, if this file can hold and read them.
    pub fn settings(&self) -> Option<&'a Struct> {
        self.schema.settings_body().filter(|_| self.kind == FileKind::Blocks && self.module == self.analysis.root())
    }
}
