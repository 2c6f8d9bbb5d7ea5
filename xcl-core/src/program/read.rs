//! Finds and parses the files of a configuration, and of each module that it uses.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Unit, bind, declare};
use crate::base::address::Name;
use crate::base::parallel;
use crate::base::text::{clip, quote};
use crate::diagnostic::{Code, Problem};
use crate::host::{Host, cause, or_current, unreadable};
use crate::schema::{Schema, Sort};
use crate::syntax::ast::{Content, ExprKind, File, Item};
use crate::syntax::{Options, parse_file};
use crate::value::error::ValueError;

/// A file or a directory.
#[derive(Clone)]
struct Place {
    shown: PathBuf,
    absolute: PathBuf,
}

pub(super) struct Reader<'a> {
    schema: &'a Schema,
    host: &'a Host,
    /// A unit comes after those that it uses.
    pub units: Vec<Unit>,
    pub problems: Vec<Problem>,
    /// The unit at each canonical path; `None` while it is being read.
    known: HashMap<PathBuf, Option<usize>>,
    files_read: usize,
}

fn has_extension(name: &OsStr, extension: &str) -> bool {
    let name = name.as_encoded_bytes();
    name.len()
        .checked_sub(extension.len())
        .is_some_and(|start| name[start..].eq_ignore_ascii_case(extension.as_bytes()))
}

/// Keeps the later steps from reporting a module's `source` again.
fn give_up_source(module: &mut Item) {
    let Content::Block(block) = &mut module.content else { return };
    for item in block.body.items.iter_mut().filter(|item| item.name == "source") {
        if let Content::Attribute(source) = &mut item.content {
            source.expr.kind = ExprKind::Broken;
        }
    }
}

fn io_error(error: std::io::Error) -> ValueError {
    ValueError::coded(Code::Io, cause(&error))
}

impl<'a> Reader<'a> {
    pub fn new(schema: &'a Schema, host: &'a Host) -> Self {
        Reader { schema, host, units: Vec::new(), problems: Vec::new(), known: HashMap::default(), files_read: 0 }
    }

    /// The root unit, the files of variables from lowest to highest rank, and whether any of those was lost.
    pub fn root(&mut self, path: &Path, named_files: &[PathBuf]) -> (usize, Vec<File>, bool) {
        let shown = self.host.shown(path);
        let (root, beside) = match self.locate(path, shown.clone()).and_then(|place| Ok((self.sources(&place)?, place)))
        {
            Ok(((sources, directory), place)) => {
                let beside = self.list(&directory, ".vars").unwrap_or_default();
                (self.unit(place.absolute, &sources, Arc::new([])), beside)
            }
            Err(error) => {
                self.problems.push(unreadable(error, shown, 0));
                self.units.push(Unit::default());
                self.units[0].scope.incomplete = true;
                (0, Vec::new())
            }
        };
        let mut variable_files = self.parse(&beside);
        for path in named_files {
            self.files_read += 1;
            let parsed = self
                .host
                .open(path, self.files_read)
                .map(|source| parse_file(source, Options::language(&self.host.limits)));
            variable_files.extend(self.keep(parsed));
        }
        let lost = variable_files.len() < beside.len() + named_files.len()
            || variable_files.iter().any(|file| file.incomplete);
        (root, variable_files, lost)
    }

    fn locate(&self, path: &Path, shown: PathBuf) -> Result<Place, ValueError> {
        Ok(Place { shown, absolute: self.host.files.canonicalize(or_current(path)).map_err(io_error)? })
    }

    /// The files of a directory that have an extension, in byte order of name.
    fn list(&self, directory: &Place, extension: &str) -> std::io::Result<Vec<Place>> {
        let mut names = self.host.files.list(&directory.absolute)?;
        names.retain(|name| has_extension(name, extension));
        names.sort_by(|a, b| a.as_encoded_bytes().cmp(b.as_encoded_bytes()));
        Ok(names
            .iter()
            .map(|name| Place { shown: directory.shown.join(name), absolute: directory.absolute.join(name) })
            .collect())
    }

    /// The files of a unit, and the directory that holds them.
    fn sources(&self, place: &Place) -> Result<(Vec<Place>, Place), ValueError> {
        match self.list(place, ".xcl") {
            Ok(files) if files.is_empty() => Err(ValueError::coded(Code::Io, "the directory holds no .xcl file")),
            Ok(files) => Ok((files, place.clone())),
            Err(error) if error.kind() == ErrorKind::NotADirectory => {
                let parent = |path: &Path| path.parent().unwrap_or(path).to_owned();
                Ok((vec![place.clone()], Place { shown: parent(&place.shown), absolute: parent(&place.absolute) }))
            }
            Err(error) => Err(io_error(error)),
        }
    }

    fn parse(&mut self, places: &[Place]) -> Vec<File> {
        let (host, first) = (self.host, self.files_read);
        self.files_read += places.len();
        let parsed = parallel::map(places.iter().enumerate(), |(index, place)| {
            let source = host.read_source(place.shown.clone(), &place.absolute, first + index)?;
            Ok(parse_file(source, Options::language(&host.limits)))
        });
        parsed.into_iter().filter_map(|parsed| self.keep(parsed)).collect()
    }

    fn keep(&mut self, parsed: Result<(File, Vec<Problem>), Problem>) -> Option<File> {
        let (file, problems) =
            parsed.map_or_else(|problem| (None, vec![problem]), |(file, problems)| (Some(file), problems));
        self.problems.extend(problems);
        file
    }

    /// Reads a unit and the modules that it uses. `modules` is the path of its first use, which its problems name.
    fn unit(&mut self, key: PathBuf, sources: &[Place], modules: Arc<[Name]>) -> usize {
        self.known.insert(key.clone(), None);
        let mut unit = Unit { files: self.parse(sources), ..Unit::default() };
        unit.scope.incomplete = unit.files.len() < sources.len() || unit.files.iter().any(|file| file.incomplete);
        declare::declare(self.schema, &mut unit, &modules, &mut self.problems);
        for index in 0..unit.scope.declarations.len() {
            if unit.scope.declarations[index].sort == Sort::Module {
                let used = self.module(&unit, index, &modules);
                let declaration = &mut unit.scope.declarations[index];
                if used.is_err() {
                    declaration.faulty = true;
                    give_up_source(&mut unit.files[declaration.file as usize].body.items[declaration.item as usize]);
                }
                declaration.unit = used
                    .map_err(|problem| self.problems.push(problem.entity(declaration.address(self.schema, &modules))))
                    .ok()
                    .flatten();
            }
        }
        bind::check_unit(self.schema, &self.units, &mut unit, &modules, &mut self.problems);
        self.units.push(unit);
        self.known.insert(key, Some(self.units.len() - 1));
        self.units.len() - 1
    }

    /// The unit of a `module` block; `None` if it has no source, or one with a syntax error.
    fn module(&mut self, parent: &Unit, index: usize, modules: &[Name]) -> Result<Option<usize>, Problem> {
        let declaration = &parent.scope.declarations[index];
        let file = &parent.files[declaration.file as usize];
        let written =
            file.body.items[declaration.item as usize].block().and_then(|block| block.body.attribute("source"));
        let Some(written) = written.filter(|written| !matches!(written.expr.kind, ExprKind::Broken)) else {
            return Ok(None);
        };
        let place = |problem: Problem| problem.at(&file.source, written.span).field("source".to_owned());
        let Some(path) = written.expr.literal().and_then(|literal| literal.as_str()).filter(|path| !path.is_empty())
        else {
            return Err(place(Problem::new(
                Code::Module,
                "a module's `source` is a path in quotes, without references or functions",
            )));
        };
        let name = clip(&declaration.name);
        let refuse = |error: ValueError| {
            place(
                error
                    .prefixed(&format!("cannot read the module `{name}` from {}: ", quote(&clip(path))))
                    .into_problem(),
            )
        };
        let beside = file.source.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let found =
            self.locate(&file.source.directory.join(path), self.host.shown(&beside.join(path))).map_err(refuse)?;
        match self.known.get(&found.absolute) {
            Some(None) => Err(place(Problem::new(
                Code::Module,
                format!("the module `{name}` includes a module that it is part of"),
            ))),
            Some(known) => Ok(*known),
            None if modules.len() >= self.host.limits.module_depth => {
                Err(place(super::expand::too_deep(&self.host.limits)))
            }
            None => {
                let (sources, _) = self.sources(&found).map_err(refuse)?;
                let modules = modules.iter().cloned().chain([Name::new(declaration.name.clone(), None)]).collect();
                Ok(Some(self.unit(found.absolute, &sources, modules)))
            }
        }
    }
}
