//! Reads the text of a configuration and of each module that it uses, and has it checked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::expand::too_deep;
use super::front_end::{self, Parsed};
use super::include::{self, Entry};
use super::inputs::{Input, Inputs};
use super::layers::{self, Layers};
use super::module::Part;
use super::module::{Module, ModuleFile, Site, Texts};
use super::root::{FileFinder, Layer, Location, Root, RootFiles};
use super::{bind, declare, search};
use crate::base::address::Name;
use crate::base::parallel;
use crate::base::source::{FileId, Source, Sources};
use crate::base::text::{clip, quote};
use crate::diagnostic::{Code, Problem};
use crate::host::{Host, unreadable};
use crate::schema::{Schema, Sort};
use crate::syntax::ast::{File, IdCounts};
use crate::value::Value;
use crate::value::error::ValueError;

/// All the text of a configuration, checked.
#[derive(Default)]
pub(super) struct Read {
    /// A module comes after those that it uses.
    pub modules: Vec<Module>,
    pub root: usize,
    /// The root's own directory, if it could be found.
    pub directory: PathBuf,
    /// The files of variables, from lowest to highest rank. They declare nothing.
    pub variable_files: Module,
    /// One of those could not be read whole.
    pub lost_variables: bool,
    /// What the application gives variables.
    pub values: Vec<(String, Input)>,
    /// The directories in which a new file of any name may change the configuration.
    pub listed: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

struct Reader<'a> {
    schema: &'a Schema,
    host: &'a Host,
    inputs: &'a Inputs,
    finder: FileFinder<'a>,
    read: Read,
    /// The module at each canonical path; `None` while it is being read.
    known: HashMap<PathBuf, Option<usize>>,
    /// The id that the first file of the next module gets.
    next_id: FileId,
}

/// The canonical paths of the files that have to do with includes.
#[derive(Default)]
struct Included {
    /// The files of each layer that leads to the current one.
    open: Vec<Vec<PathBuf>>,
    /// A file is included once, beneath the first that names it.
    done: HashSet<PathBuf>,
}

/// The files that could be read, of some that were asked for.
struct Files {
    files: Vec<File>,
    /// One of them could not be read whole, so anything might be declared.
    is_incomplete: bool,
}

pub(super) fn configuration(schema: &Schema, host: &Host, root: Root<'_>, inputs: &Inputs) -> Read {
    let finder = FileFinder::new(host);
    let mut reader =
        Reader { schema, host, inputs, finder, read: Read::default(), known: HashMap::default(), next_id: 0 };
    let variable_files = match root {
        Root::Path(path) => reader.root_at(path),
        Root::Search(search) => match search::exact_path(search) {
            Some(path) => reader.root_at(path),
            None => {
                let found = reader.finder.search(search, &inputs.overlays);
                reader.root_files(found)
            }
        },
        Root::Text(source) => reader.root_text(source),
    };
    // The variables of a directory, or of a loader, need not be meant for each single file.
    let declarations = &reader.read.modules[reader.read.root].scope.declarations;
    if !schema.is_single_file || declarations.iter().any(|declaration| declaration.sort == Sort::Variable) {
        reader.variable_files(variable_files);
        reader.read.values = inputs.values.clone();
    }
    reader.read.problems.append(&mut reader.finder.problems);
    reader.read.listed = reader.finder.listed;
    reader.read
}

impl Reader<'_> {
    /// Reads the root with its layers and its modules, and gives the files of variables that lie beside them.
    fn root_at(&mut self, path: &Path) -> Vec<Location> {
        let found = match self.finder.root(path, self.schema.is_single_file, &self.inputs.overlays) {
            Ok(found) => found,
            Err(error) => {
                self.read.problems.push(unreadable(error, self.host.shown(path), 0));
                self.read.modules.push(Texts::starting_at(0).into_module(true));
                return Vec::new();
            }
        };
        self.root_files(found)
    }

    fn root_files(&mut self, found: RootFiles) -> Vec<Location> {
        self.read.directory = found.directory;
        let mut layers = Layers { texts: Texts::starting_at(0), files: Vec::new(), is_incomplete: false };
        let (mut variable_files, mut included) = (Vec::new(), Included::default());
        for Layer { sources, variables, is_lost, confined_to } in found.layers {
            self.add_layer(&sources, confined_to.as_deref(), &mut layers, &mut included);
            layers.is_incomplete |= is_lost;
            variable_files.extend(variables);
        }
        self.add_root(found.key, layers);
        variable_files
    }

    /// Adds the layers that some files include, and then the layer of those files themselves.
    fn add_layer(
        &mut self,
        sources: &[Location],
        confined_to: Option<&Path>,
        layers: &mut Layers,
        included: &mut Included,
    ) {
        let parsed = self.parse(sources, confined_to, &mut layers.texts, Part::Configuration);
        layers.is_incomplete |= parsed.is_incomplete;
        if !self.schema.include_paths().is_empty() {
            included.open.push(sources.iter().filter_map(|file| self.finder.canonical(file)).collect());
            parsed.files.iter().for_each(|file| self.add_includes(file, layers, included));
            included.open.pop();
        }
        layers.files.push(parsed.files);
    }

    fn add_includes(&mut self, file: &File, layers: &mut Layers, included: &mut Included) {
        let mut entries = Vec::new();
        self.schema.include_paths().iter().for_each(|fields| include::add_entries(&file.body, fields, &mut entries));
        for entry in entries {
            if let Err(error) = self.include(&file.source, &entry, layers, included) {
                layers.is_incomplete = true;
                let problem = error.prefixed("cannot include this file: ").into_problem();
                self.read.problems.push(problem.at(layers.texts.sources(), entry.span));
            }
        }
    }

    /// Adds a layer for each file that one entry of the `holder` stands for.
    fn include(
        &mut self,
        holder: &Source,
        entry: &Entry<'_>,
        layers: &mut Layers,
        included: &mut Included,
    ) -> Result<(), ValueError> {
        let refuse = |why: &str| ValueError::coded(Code::Io, why);
        let written =
            entry.path.ok_or_else(|| refuse("an include is a path in quotes, without references or functions"))?;
        if self.host.is_closed {
            return Err(ValueError::reads_outside(Code::Io));
        }
        let beside = holder.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        for path in include::expand(self.host, &holder.directory, written, &mut self.finder.listed)? {
            let whole = holder.directory.join(&path);
            holder.confined_to().map_or(Ok(()), |directory| self.host.check_inside(directory, &whole))?;
            let Location { shown, absolute: real } = self.finder.locate(&whole, self.host.shown(&beside.join(path)))?;
            // A pattern such as `*.xcl` fits the file that holds it too.
            if written.contains('*') && included.open.last().is_some_and(|own| own.contains(&real)) {
                continue;
            }
            if included.open.iter().any(|layer| layer.contains(&real)) {
                return Err(refuse("it is being read already, so the includes form a circle"));
            }
            if included.open.len() > self.host.limits.module_depth {
                return Err(ValueError::limit(format!(
                    "includes nest more than {} deep, the limit for modules",
                    self.host.limits.module_depth
                )));
            }
            if included.done.insert(real) {
                let location = Location { shown, ..self.finder.locate_file(&whole)? };
                self.add_layer(&[location], holder.confined_to(), layers, included);
            }
        }
        Ok(())
    }

    fn root_text(&mut self, source: Arc<Source>) -> Vec<Location> {
        self.read.directory = source.directory.clone();
        let (parsed, mut texts) = (self.parse_source(source), Texts::starting_at(0));
        parsed.add_to(&mut texts);
        let file = self.finish(parsed, &mut texts, Part::Configuration);
        let mut layers = Layers { texts, is_incomplete: file.incomplete, files: Vec::new() };
        self.add_includes(&file, &mut layers, &mut Included::default());
        layers.files.push(vec![file]);
        self.add_root(PathBuf::new(), layers);
        Vec::new()
    }

    fn add_root(&mut self, key: PathBuf, layers: Layers) {
        let is_incomplete = layers.is_incomplete;
        let merged = layers::merge(self.schema, self.host, layers, self.inputs, &mut self.read.problems);
        let mut module = merged.texts.into_module(is_incomplete);
        if let Some(settings) = merged.settings {
            declare::declare_settings(self.schema, &mut module, settings);
        }
        self.read.root = self.add_module(key, module, merged.files, Arc::new([]));
    }

    /// Reads the files of variables that lie `beside` the configuration, and then those that the application names.
    fn variable_files(&mut self, beside: Vec<Location>) {
        let (locations, is_lost) = self.finder.variable_files(beside, &self.inputs.files);
        let mut texts = Texts::starting_at(self.next_id);
        let parsed = self.parse(&locations, None, &mut texts, Part::Variables);
        self.read.lost_variables = is_lost || parsed.is_incomplete;
        self.read.variable_files = texts.into_module(false);
        self.read.variable_files.files = parsed.files.into_iter().map(ModuleFile::from).collect();
        let Read { modules, root, variable_files, problems, .. } = &mut self.read;
        bind::check_variable_files(self.schema, &modules[*root], variable_files, problems);
    }

    /// Reads and parses files on several threads, and adds them to `texts`.
    fn parse(&mut self, locations: &[Location], confined_to: Option<&Path>, texts: &mut Texts, part: Part) -> Files {
        let first = texts.sources().next_id();
        let results = parallel::map(locations.iter().enumerate(), |(index, location)| {
            let id = first + index as FileId;
            let check = |directory| self.host.check_inside(directory, &location.absolute);
            confined_to.map_or(Ok(()), check).map_err(|error| unreadable(error, location.shown.clone(), id))?;
            let source = self.host.read_source(location.shown.clone(), &location.absolute, id)?;
            source.confine(confined_to);
            // Each entity's `meta` needs its line, and evaluation has only one thread.
            source.line_breaks();
            Ok(self.parse_source(source))
        });
        let mut readable = Vec::new();
        for result in results {
            match result {
                Ok(parsed) => {
                    parsed.add_to(texts);
                    readable.push(parsed);
                }
                Err(problem) => {
                    self.read.problems.push(problem);
                    let empty = Source::new(None, Path::new(""), texts.sources().next_id(), String::new());
                    texts.add(empty, IdCounts::default());
                }
            }
        }
        let files: Vec<File> = readable.into_iter().map(|parsed| self.finish(parsed, texts, part)).collect();
        Files { is_incomplete: files.len() < locations.len() || files.iter().any(|file| file.incomplete), files }
    }

    fn parse_source(&self, source: Arc<Source>) -> Parsed {
        front_end::parse(source, &self.host.limits, self.inputs.parses.as_deref())
    }

    fn finish(&mut self, parsed: Parsed, texts: &mut Texts, part: Part) -> File {
        let (file, problems) = parsed.finish(self.schema, &self.host.limits, texts, part);
        self.read.problems.extend(problems);
        file
    }

    /// Reads a module and those that it uses. `path` is that of its first use, which its problems name.
    fn module(&mut self, key: PathBuf, sources: &[Location], confined_to: Option<&Path>, path: Arc<[Name]>) -> usize {
        let mut texts = Texts::starting_at(self.next_id);
        let parsed = self.parse(sources, confined_to, &mut texts, Part::Configuration);
        let files = parsed.files.into_iter().map(ModuleFile::from).collect();
        self.add_module(key, texts.into_module(parsed.is_incomplete), files, path)
    }

    fn add_module(&mut self, key: PathBuf, mut module: Module, files: Vec<ModuleFile>, path: Arc<[Name]>) -> usize {
        self.next_id = module.sources.next_id();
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
        let at_source = |problem: Problem| problem.at(block.sources, written.span).field("source".to_owned());
        let Some(source) = written.expr.literal().and_then(Value::as_str).filter(|source| !source.is_empty()) else {
            let message = "a module's `source` is a path in quotes, without references or functions";
            return Err(at_source(Problem::new(Code::Module, message)));
        };
        let name = clip(&block.declaration.name);
        let refuse = |error: ValueError| {
            let prefix = format!("cannot read the module `{name}` from {}: ", quote(&clip(source)));
            at_source(error.prefixed(&prefix).into_problem())
        };
        if self.host.is_closed {
            return Err(refuse(ValueError::reads_outside(Code::Module)));
        }
        let holder = block.sources.of(written.span);
        let beside = holder.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let shown = self.host.shown(&beside.join(source));
        let check = |directory| self.host.check_inside(directory, &holder.directory.join(source));
        holder.confined_to().map_or(Ok(()), check).map_err(refuse)?;
        let found = self.finder.locate(&holder.directory.join(source), shown).map_err(refuse)?;
        match self.known.get(&found.absolute) {
            Some(None) => {
                let message = format!("the module `{name}` includes a module that it is part of");
                Err(at_source(Problem::new(Code::Module, message)))
            }
            Some(known) => Ok(*known),
            None if path.len() >= self.host.limits.module_depth => Err(at_source(too_deep(&self.host.limits))),
            None => {
                let sources = self.finder.module_files(&found).map_err(refuse)?;
                let path = path.iter().cloned().chain([Name::new(block.declaration.name.clone(), None)]).collect();
                Ok(Some(self.module(found.absolute, &sources, holder.confined_to(), path)))
            }
        }
    }
}
