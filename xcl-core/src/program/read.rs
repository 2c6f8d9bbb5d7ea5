//! Finds and parses the files of a configuration, and of each module that it uses.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::expand::too_deep;
use super::inputs::{Input, Inputs, Overlay};
use super::layers::{self, Layers};
use super::module::{CheckedFile, Module, Site};
use super::parses::Parses;
use super::{bind, declare};
use crate::base::address::Name;
use crate::base::parallel;
use crate::base::source::Source;
use crate::base::text::{clip, quote};
use crate::diagnostic::{Code, Problem};
use crate::host::{Host, cause, or_current, unreadable};
use crate::schema::{Schema, Sort};
use crate::syntax::ast::File;
use crate::syntax::{Options, parse_file};
use crate::value::Value;
use crate::value::error::ValueError;

/// A file or a directory.
#[derive(Clone)]
struct Place {
    shown: PathBuf,
    absolute: PathBuf,
}

/// All the text of a configuration, checked.
#[derive(Default)]
pub(super) struct Read {
    /// A module comes after those that it uses.
    pub modules: Vec<Module>,
    pub root: usize,
    /// The root's own directory, if it could be found.
    pub directory: PathBuf,
    /// From lowest to highest rank.
    pub variable_files: Vec<CheckedFile>,
    /// One of those could not be read whole.
    pub lost_variables: bool,
    /// What the application gives variables.
    pub values: Vec<(String, Input)>,
    pub problems: Vec<Problem>,
}

struct Reader<'a> {
    schema: &'a Schema,
    host: &'a Host,
    parses: Option<&'a Parses>,
    read: Read,
    /// The module at each canonical path; `None` while it is being read.
    known: HashMap<PathBuf, Option<usize>>,
    files_read: usize,
}

/// The files of the root or of an overlay.
#[derive(Default)]
struct Layer {
    sources: Vec<Place>,
    variables: Vec<Place>,
    /// It could not be read.
    is_lost: bool,
}

pub(super) fn configuration(schema: &Schema, host: &Host, path: &Path, inputs: &Inputs) -> Read {
    let parses = inputs.parses.as_deref();
    let mut reader = Reader { schema, host, parses, read: Read::default(), known: HashMap::default(), files_read: 0 };
    let beside = reader.root(path, inputs).unwrap_or_else(|error| {
        reader.read.problems.push(unreadable(error, host.shown(path), 0));
        reader.read.modules.push(Module::default());
        reader.read.modules[0].scope.incomplete = true;
        Vec::new()
    });
    // The variables of a directory, or of a loader, need not be meant for each single file.
    let declarations = &reader.read.modules[reader.read.root].scope.declarations;
    if !schema.is_single_file || declarations.iter().any(|declaration| declaration.sort == Sort::Variable) {
        reader.variable_files(&beside, &inputs.files);
        reader.read.values = inputs.values.clone();
    }
    reader.read
}

/// Whether a file is one that macOS or Emacs leaves beside the real one.
fn is_leftover(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes(), [b'.', b'_' | b'#', ..])
}

/// Whether a directory's file of this name would be a part of its configuration.
pub fn is_configuration_file(name: &OsStr) -> bool {
    (has_extension(name, ".xcl") || has_extension(name, ".vars")) && !is_leftover(name)
}

pub(crate) fn has_extension(name: &OsStr, extension: &str) -> bool {
    let name = name.as_encoded_bytes();
    name.len()
        .checked_sub(extension.len())
        .is_some_and(|start| name[start..].eq_ignore_ascii_case(extension.as_bytes()))
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Whether one of these files could not be read whole.
fn is_incomplete(places: &[Place], files: &[File]) -> bool {
    files.len() < places.len() || files.iter().any(|file| file.incomplete)
}

fn io_error(error: std::io::Error) -> ValueError {
    ValueError::coded(Code::Io, cause(&error))
}

impl Reader<'_> {
    /// Reads the root with its layers and its modules, and gives the files of variables that lie beside them.
    fn root(&mut self, path: &Path, inputs: &Inputs) -> Result<Vec<Place>, ValueError> {
        let (key, mut own) = self.own_files(path)?;
        let overlays: Vec<Layer> = inputs.overlays.iter().map(|overlay| self.overlay(overlay)).collect();
        self.leave_to_overlays(&mut own, &overlays);
        let mut layers = Layers { files: Vec::new(), is_incomplete: false };
        let mut variables = Vec::new();
        for layer in [own].into_iter().chain(overlays) {
            let files = self.parse(&layer.sources);
            layers.is_incomplete |= layer.is_lost || is_incomplete(&layer.sources, &files);
            layers.files.push(files);
            variables.extend(layer.variables);
        }
        let mut module = Module::default();
        module.scope.incomplete = layers.is_incomplete;
        let merged = layers::merge(self.schema, self.host, layers, inputs, &mut self.read.problems);
        if let Some(settings) = merged.settings {
            declare::declare_settings(self.schema, &mut module, settings);
        }
        self.read.root = self.add_module(key, module, merged.files, Arc::new([]));
        Ok(variables)
    }

    /// The root's canonical path, and its files.
    fn own_files(&mut self, path: &Path) -> Result<(PathBuf, Layer), ValueError> {
        let place = self.locate(path, self.host.shown(path))?;
        let (sources, directory) = match self.schema.is_single_file {
            // It works from where it is named, even if it is a link.
            true => {
                let directory = self.locate(parent(path), parent(&place.shown).to_owned())?;
                let absolute = directory.absolute.join(path.file_name().unwrap_or_default());
                (vec![Place { shown: place.shown.clone(), absolute }], directory)
            }
            false => self.sources(&place)?,
        };
        let variables = self.list(&directory, ".vars").unwrap_or_default();
        self.read.directory = directory.absolute;
        Ok((place.absolute, Layer { sources, variables, is_lost: false }))
    }

    fn overlay(&mut self, overlay: &Overlay) -> Layer {
        let shown = self.host.shown(&overlay.path);
        let found = self.host.files.canonicalize(or_current(&overlay.path));
        match found.and_then(|absolute| self.overlay_files(Place { shown: shown.clone(), absolute })) {
            Ok(layer) => layer,
            Err(error)
                if !overlay.is_required && matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Layer::default()
            }
            Err(error) => {
                self.read.problems.push(unreadable(io_error(error), shown, self.files_read));
                Layer { is_lost: true, ..Layer::default() }
            }
        }
    }

    fn overlay_files(&self, place: Place) -> std::io::Result<Layer> {
        match self.list(&place, ".xcl") {
            Ok(sources) => Ok(Layer { sources, variables: self.list(&place, ".vars")?, is_lost: false }),
            Err(error) if error.kind() != ErrorKind::NotADirectory => Err(error),
            Err(_) if has_extension(place.shown.as_os_str(), ".vars") => {
                Ok(Layer { variables: vec![place], ..Layer::default() })
            }
            Err(_) => Ok(Layer { sources: vec![place], ..Layer::default() }),
        }
    }

    /// An overlay's file that lies in the root's directory is read only as the overlay.
    fn leave_to_overlays(&self, own: &mut Layer, overlays: &[Layer]) {
        let real = |place: &Place| self.host.files.canonicalize(&place.absolute).ok();
        let files = overlays.iter().flat_map(|overlay| overlay.sources.iter().chain(&overlay.variables));
        let taken: HashSet<PathBuf> = files.filter_map(real).collect();
        if !taken.is_empty() {
            let is_own = |place: &Place| real(place).is_none_or(|path| !taken.contains(&path));
            own.sources.retain(is_own);
            own.variables.retain(is_own);
        }
    }

    fn variable_files(&mut self, beside: &[Place], named: &[PathBuf]) {
        if beside.is_empty() && named.is_empty() {
            return;
        }
        let mut files = self.parse(beside);
        for path in named {
            self.files_read += 1;
            let source = self.host.open(path, self.files_read);
            files.extend(self.keep(source.map(|source| self.parse_source(source))));
        }
        self.read.lost_variables = files.len() < beside.len() + named.len() || files.iter().any(|file| file.incomplete);
        for file in files {
            let root = &self.read.modules[self.read.root];
            self.read.variable_files.push(bind::check_variable_file(self.schema, root, file, &mut self.read.problems));
        }
    }

    fn locate(&self, path: &Path, shown: PathBuf) -> Result<Place, ValueError> {
        Ok(Place { shown, absolute: self.host.files.canonicalize(or_current(path)).map_err(io_error)? })
    }

    /// The files of a directory that have an extension, in byte order of name.
    fn list(&self, directory: &Place, extension: &str) -> std::io::Result<Vec<Place>> {
        let mut names = self.host.files.list(&directory.absolute)?;
        names.retain(|name| has_extension(name, extension) && !is_leftover(name));
        names.sort_by(|a, b| a.as_encoded_bytes().cmp(b.as_encoded_bytes()));
        Ok(names
            .iter()
            .map(|name| Place { shown: directory.shown.join(name), absolute: directory.absolute.join(name) })
            .collect())
    }

    /// The files of a module, and the directory that holds them.
    fn sources(&self, place: &Place) -> Result<(Vec<Place>, Place), ValueError> {
        match self.list(place, ".xcl") {
            Ok(files) if files.is_empty() => Err(ValueError::coded(Code::Io, "the directory holds no .xcl file")),
            Ok(files) => Ok((files, place.clone())),
            Err(error) if error.kind() == ErrorKind::NotADirectory => Ok((
                vec![place.clone()],
                Place { shown: parent(&place.shown).into(), absolute: parent(&place.absolute).into() },
            )),
            Err(error) => Err(io_error(error)),
        }
    }

    fn parse(&mut self, places: &[Place]) -> Vec<File> {
        let (host, first) = (self.host, self.files_read);
        self.files_read += places.len();
        let parsed = parallel::map(places.iter().enumerate(), |(index, place)| {
            let source = host.read_source(place.shown.clone(), &place.absolute, first + index)?;
            // Each entity's `meta` needs its line, and evaluation has only one thread.
            source.line_breaks();
            Ok(self.parse_source(source))
        });
        parsed.into_iter().filter_map(|parsed| self.keep(parsed)).collect()
    }

    fn parse_source(&self, source: Arc<Source>) -> (File, Vec<Problem>) {
        let options = Options::language(&self.host.limits);
        match self.parses {
            Some(parses) => parses.parse(source, options),
            None => parse_file(source, options),
        }
    }

    fn keep(&mut self, parsed: Result<(File, Vec<Problem>), Problem>) -> Option<File> {
        match parsed {
            Ok((file, problems)) => {
                self.read.problems.extend(problems);
                Some(file)
            }
            Err(problem) => {
                self.read.problems.push(problem);
                None
            }
        }
    }

    /// Reads a module and those that it uses. `path` is that of its first use, which its problems name.
    fn module(&mut self, key: PathBuf, sources: &[Place], path: Arc<[Name]>) -> usize {
        let files = self.parse(sources);
        let mut module = Module::default();
        module.scope.incomplete = is_incomplete(sources, &files);
        self.add_module(key, module, files, path)
    }

    fn add_module(&mut self, key: PathBuf, mut module: Module, files: Vec<File>, path: Arc<[Name]>) -> usize {
        self.known.insert(key.clone(), None);
        declare::declare(self.schema, &mut module, files, &path, &mut self.read.problems);
        self.read_used_modules(&mut module, &path);
        bind::check_module(self.schema, &self.read.modules, &mut module, &path, &mut self.read.problems);
        let index = self.read.modules.len();
        self.read.modules.push(module);
        self.known.insert(key, Some(index));
        index
    }

    fn read_used_modules(&mut self, module: &mut Module, path: &Arc<[Name]>) {
        module.size = module.scope.declarations.len();
        for index in 0..module.scope.declarations.len() {
            let Some(site) = module.site(index).filter(|site| site.declaration.sort == Sort::Module) else { continue };
            let used = self.used_module(site, path);
            let declaration = &mut module.scope.declarations[index];
            match used {
                Ok(used) => {
                    declaration.module = used;
                    module.size = module.size.saturating_add(used.map_or(0, |used| self.read.modules[used].size));
                }
                Err(problem) => {
                    declaration.faulty = true;
                    self.read.problems.push(problem.entity(declaration.address(self.schema, path)));
                }
            }
        }
    }

    /// The text of a `module` block; `None` if it has no source, or one with a syntax error.
    fn used_module(&mut self, block: Site<'_>, path: &[Name]) -> Result<Option<usize>, Problem> {
        let written = block.body.attribute("source").filter(|written| !written.expr.is_broken());
        let Some(written) = written else { return Ok(None) };
        let at_source = |problem: Problem| problem.at(block.source, written.span).field("source".to_owned());
        let Some(source) = written.expr.literal().and_then(Value::as_str).filter(|source| !source.is_empty()) else {
            let message = "a module's `source` is a path in quotes, without references or functions";
            return Err(at_source(Problem::new(Code::Module, message)));
        };
        let name = clip(&block.declaration.name);
        let refuse = |error: ValueError| {
            let prefix = format!("cannot read the module `{name}` from {}: ", quote(&clip(source)));
            at_source(error.prefixed(&prefix).into_problem())
        };
        let (holder, _) = block.source.written(written.span);
        let beside = holder.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let shown = self.host.shown(&beside.join(source));
        let found = self.locate(&holder.directory.join(source), shown).map_err(refuse)?;
        match self.known.get(&found.absolute) {
            Some(None) => {
                let message = format!("the module `{name}` includes a module that it is part of");
                Err(at_source(Problem::new(Code::Module, message)))
            }
            Some(known) => Ok(*known),
            None if path.len() >= self.host.limits.module_depth => Err(at_source(too_deep(&self.host.limits))),
            None => {
                let (sources, _) = self.sources(&found).map_err(refuse)?;
                let path = path.iter().cloned().chain([Name::new(block.declaration.name.clone(), None)]).collect();
                Ok(Some(self.module(found.absolute, &sources, path)))
            }
        }
    }
}
