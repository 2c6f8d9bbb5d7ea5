//! Finds the files of the root, of its overlays and of its modules.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::inputs::{Overlay, OverlayKind};
use super::search::{self, Place, Role, Search};
use crate::base::format::{Format, has_extension, is_language_file};
use crate::base::sorting;
use crate::base::source::Source;
use crate::diagnostic::{Code, Problem};
use crate::host::{Host, cause, or_current, unreadable};
use crate::value::error::ValueError;

/// Where a configuration starts.
pub enum Root<'a> {
    /// A directory or a file.
    Path(&'a Path),
    /// The files that a search finds.
    Search(&'a Search),
    /// A text that has been read already. It has no overlays, and no files of variables lie beside it.
    Text(Arc<Source>),
}

/// A file or a directory.
#[derive(Clone)]
pub(super) struct Location {
    /// As reports show it.
    pub shown: PathBuf,
    pub absolute: PathBuf,
}

/// The files of the root or of one overlay.
#[derive(Default)]
pub(super) struct Layer {
    pub sources: Vec<Location>,
    pub variables: Vec<Location>,
    /// It could not be found or listed.
    pub is_lost: bool,
    /// If it is not trusted, the directory outside of which it may read nothing.
    pub confined_to: Option<PathBuf>,
}

pub(super) struct RootFiles {
    /// The root's canonical path.
    pub key: PathBuf,
    /// The root if it is a directory, or else the directory that holds it.
    pub directory: PathBuf,
    /// The root's own files, and then those of each overlay.
    pub layers: Vec<Layer>,
}

pub(super) struct FileFinder<'a> {
    host: &'a Host,
    /// The canonical paths of the required overlays that are single files.
    overlay_files: HashSet<PathBuf>,
    /// The directories in which files of any name may count.
    pub listed: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

/// Whether a file is one that macOS or Emacs leaves beside the real one.
fn is_leftover(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes(), [b'.', b'_' | b'#', ..])
}

/// Whether a directory's file of this name would be a part of its configuration.
pub fn is_configuration_file(name: &OsStr) -> bool {
    (is_language_file(name.as_ref()) || is_variable_file(name.as_ref())) && !is_leftover(name)
}

pub(crate) fn is_variable_file(path: &Path) -> bool {
    has_extension(path, "vars")
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn io_error(error: io::Error) -> ValueError {
    ValueError::coded(Code::Io, cause(&error))
}

/// The error for a file that is named as one choice among several, in a directory whose files are all read.
fn read_anyway(file: &Location, role: &str) -> Problem {
    let message = format!("{} is named as {role}, but it would be read without being named", file.shown.display());
    Problem::new(Code::Io, message)
        .note("so are the files beside it, such as those that are meant for other environments")
        .note("move them to a directory that the configuration does not read, such as env/")
}

impl<'a> FileFinder<'a> {
    pub fn new(host: &'a Host) -> Self {
        FileFinder { host, overlay_files: HashSet::default(), listed: Vec::new(), problems: Vec::new() }
    }

    pub fn locate(&self, path: &Path, shown: PathBuf) -> Result<Location, ValueError> {
        Ok(Location { shown, absolute: self.host.files.canonicalize(or_current(path)).map_err(io_error)? })
    }

    /// A file by its own name, so that its paths start where it is named even if it is a link.
    pub fn locate_file(&self, path: &Path) -> Result<Location, ValueError> {
        let directory = self.host.files.canonicalize(or_current(parent(path))).map_err(io_error)?;
        Ok(Location { shown: self.host.shown(path), absolute: directory.join(path.file_name().unwrap_or_default()) })
    }

    pub fn canonical(&self, file: &Location) -> Option<PathBuf> {
        self.host.files.canonicalize(&file.absolute).ok()
    }

    pub fn root(&mut self, path: &Path, is_single_file: bool, overlays: &[Overlay]) -> Result<RootFiles, ValueError> {
        let root = self.locate(path, self.host.shown(path))?;
        let (sources, directory) = if is_single_file {
            let file = self.locate_file(path)?;
            (vec![file.clone()], file.parent())
        } else {
            self.sources(&root)?
        };
        let variables = self.list(&directory, is_variable_file).unwrap_or_default();
        let mut layers = vec![Layer { sources, variables, ..Layer::default() }];
        self.add_overlays(&mut layers, vec![0], overlays);
        Ok(RootFiles { key: root.absolute, directory: directory.absolute, layers })
    }

    /// The layers that a search finds, and then those of the overlays.
    pub fn search(&mut self, search: &Search, overlays: &[Overlay]) -> RootFiles {
        let mut layers: Vec<Layer> = Vec::new();
        let mut seen = HashSet::default();
        for place in search::places(search, self.host) {
            for mut layer in self.layers_at(&place) {
                // One file may lie in two places, such as the user's directory when that is the working directory too.
                layer.sources.retain(|file| self.canonical(file).is_none_or(|path| seen.insert(path)));
                layers.extend(Some(layer).filter(|layer| layer.is_lost || layer.files().next().is_some()));
            }
            self.problems.extend(place.problem);
        }
        let first = layers.iter().flat_map(Layer::files).next().map(|file| file.parent().absolute);
        let directory = first.or_else(|| self.host.files.canonicalize(Path::new(".")).ok()).unwrap_or_default();
        layers.extend(layers.is_empty().then(Layer::default));
        self.add_overlays(&mut layers, Vec::new(), overlays);
        RootFiles { key: PathBuf::new(), directory, layers }
    }

    fn layers_at(&mut self, place: &Place) -> Vec<Layer> {
        let file = place.only_file().and_then(|file| {
            let locate = |file| self.locate_file(file).map_err(|error| unreadable(error, self.host.shown(file), 0));
            file.filter(|_| matches!(place.role, Role::File | Role::Project)).map(locate).transpose()
        });
        match (file, place.role) {
            (Err(problem), _) => {
                self.problems.push(problem);
                vec![Layer { is_lost: true, ..Layer::default() }]
            }
            (Ok(Some(file)), role) => {
                let confined_to = (role == Role::Project).then(|| file.parent().absolute);
                vec![Layer { sources: vec![file], confined_to, ..Layer::default() }]
            }
            _ if place.found.is_empty() => Vec::new(),
            (_, Role::DropIns) => self.drop_ins(&place.pattern),
            _ => vec![self.overlay(&Overlay { path: place.pattern.clone(), kind: OverlayKind::IfPresent }).0],
        }
    }

    /// `listed` has the places of the layers whose files are read without being named.
    fn add_overlays(&mut self, layers: &mut Vec<Layer>, mut listed: Vec<usize>, overlays: &[Overlay]) {
        for overlay in overlays {
            if overlay.kind == OverlayKind::DropIns {
                layers.extend(self.drop_ins(&overlay.path));
                continue;
            }
            let (layer, is_directory) = self.overlay(overlay);
            listed.extend(is_directory.then_some(layers.len()));
            layers.push(layer);
        }
        for index in listed {
            self.refuse_named_overlays(layers[index].files());
        }
        self.leave_to_overlays(layers);
    }

    /// A layer for each file of a directory that is in one of the formats.
    fn drop_ins(&mut self, directory: &Path) -> Vec<Layer> {
        let shown = self.host.shown(directory);
        let files = self.host.files.canonicalize(or_current(directory)).and_then(|absolute| {
            self.listed.push(absolute.clone());
            let is_wanted = |name: &Path| is_language_file(name) || Format::of_path(name) != Format::Hcl;
            self.list(&Location { shown: shown.clone(), absolute }, is_wanted)
        });
        match files {
            Ok(files) => files.into_iter().map(|file| Layer { sources: vec![file], ..Layer::default() }).collect(),
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            Err(error) => {
                self.problems.push(unreadable(io_error(error), shown, 0));
                vec![Layer { is_lost: true, ..Layer::default() }]
            }
        }
    }

    /// The files of an overlay, and whether it is a directory.
    fn overlay(&mut self, overlay: &Overlay) -> (Layer, bool) {
        let shown = self.host.shown(&overlay.path);
        let found = self.host.files.canonicalize(or_current(&overlay.path));
        let location = found.map(|absolute| Location { shown: shown.clone(), absolute });
        let is_missing = |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        match location.and_then(|location| self.files_of_overlay(location, overlay.kind == OverlayKind::Required)) {
            Ok(found) => found,
            Err(error) if overlay.kind != OverlayKind::Required && is_missing(&error) => (Layer::default(), false),
            Err(error) => {
                self.problems.push(unreadable(io_error(error), shown, 0));
                (Layer { is_lost: true, ..Layer::default() }, false)
            }
        }
    }

    fn files_of_overlay(&mut self, overlay: Location, is_required: bool) -> io::Result<(Layer, bool)> {
        match self.list(&overlay, is_language_file) {
            Ok(sources) => {
                return Ok((
                    Layer { sources, variables: self.list(&overlay, is_variable_file)?, ..Layer::default() },
                    true,
                ));
            }
            Err(error) if error.kind() != ErrorKind::NotADirectory => return Err(error),
            Err(_) => self.overlay_files.extend(is_required.then(|| overlay.absolute.clone())),
        }
        let layer = match is_variable_file(&overlay.shown) {
            true => Layer { variables: vec![overlay], ..Layer::default() },
            false => Layer { sources: vec![overlay], ..Layer::default() },
        };
        Ok((layer, false))
    }

    /// Reports the required overlays among files that are read without being named.
    fn refuse_named_overlays<'f>(&mut self, files: impl Iterator<Item = &'f Location>) {
        for file in files {
            if !self.overlay_files.is_empty()
                && self.canonical(file).is_some_and(|path| self.overlay_files.remove(&path))
            {
                self.problems.push(read_anyway(file, "an overlay"));
            }
        }
    }

    /// An overlay's file that lies in the root's directory is read only as the overlay.
    fn leave_to_overlays(&self, layers: &mut [Layer]) {
        let [own, overlays @ ..] = layers else { return };
        let taken: HashSet<PathBuf> =
            overlays.iter().flat_map(Layer::files).filter_map(|file| self.canonical(file)).collect();
        if !taken.is_empty() {
            let is_own = |file: &Location| self.canonical(file).is_none_or(|path| !taken.contains(&path));
            own.sources.retain(is_own);
            own.variables.retain(is_own);
        }
    }

    /// Adds the files of variables that the application names to those `beside` the configuration, and says whether one
    /// could not be found.
    pub fn variable_files(&mut self, mut beside: Vec<Location>, named: &[PathBuf]) -> (Vec<Location>, bool) {
        if named.is_empty() {
            return (beside, false);
        }
        let unnamed: HashSet<PathBuf> = beside.iter().filter_map(|file| self.canonical(file)).collect();
        let mut is_lost = false;
        for path in named {
            match self.locate_file(path) {
                Ok(file) if self.canonical(&file).is_some_and(|path| unnamed.contains(&path)) => {
                    self.problems.push(read_anyway(&file, "a file of variables"));
                }
                Ok(file) => beside.push(file),
                Err(error) => {
                    self.problems.push(unreadable(error, self.host.shown(path), 0));
                    is_lost = true;
                }
            }
        }
        (beside, is_lost)
    }

    pub fn module_files(&mut self, module: &Location) -> Result<Vec<Location>, ValueError> {
        let (files, _) = self.sources(module)?;
        self.refuse_named_overlays(files.iter());
        Ok(files)
    }

    /// The files of a directory whose names are wanted, in byte order of name.
    fn list(&self, directory: &Location, is_wanted: fn(&Path) -> bool) -> io::Result<Vec<Location>> {
        let mut names = self.host.files.list(&directory.absolute)?;
        names.retain(|name| is_wanted(name.as_ref()) && !is_leftover(name));
        sorting::sort_by(&mut names, |a, b| a.as_encoded_bytes().cmp(b.as_encoded_bytes()));
        let inside = |name| Location { shown: directory.shown.join(name), absolute: directory.absolute.join(name) };
        Ok(names.iter().map(inside).collect())
    }

    /// The files of the root or of a module, and the directory that holds them.
    fn sources(&self, module: &Location) -> Result<(Vec<Location>, Location), ValueError> {
        match self.list(module, is_language_file) {
            Ok(files) if files.is_empty() => Err(ValueError::coded(Code::Io, "the directory holds no .xcl file")),
            Ok(files) => Ok((files, module.clone())),
            Err(error) if error.kind() == ErrorKind::NotADirectory => Ok((vec![module.clone()], module.parent())),
            Err(error) => Err(io_error(error)),
        }
    }
}

impl Location {
    fn parent(&self) -> Location {
        Location { shown: parent(&self.shown).into(), absolute: parent(&self.absolute).into() }
    }
}

impl Layer {
    fn files(&self) -> impl Iterator<Item = &Location> {
        self.sources.iter().chain(&self.variables)
    }
}
