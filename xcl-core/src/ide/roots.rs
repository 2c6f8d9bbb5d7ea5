//! Finds the configuration that a file is part of: its directory, or the root that uses that as a module or a layer.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::buffers::Buffers;
use super::claims::Claims;
use super::root::Root;
use crate::base::format::is_language_file;
use crate::host::{FileSystem, Host};
use crate::program::{Inputs, Parses, is_variable_file};
use crate::syntax::Options;

/// The most directories of the editor's folders that are searched, the shallowest first.
const MOST_DIRECTORIES: usize = 5000;
/// Directories that build tools fill.
const GENERATED: [&str; 2] = ["target", "node_modules"];

/// The `.xcl` files that were found on the disk.
pub(super) struct Survey {
    /// The modules that each uses.
    modules: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// All the names of each, by the path that they lead to.
    names: BTreeMap<PathBuf, Vec<PathBuf>>,
}

pub(super) struct Finder<'a> {
    pub host: &'a Host,
    pub buffers: &'a Buffers,
    pub parses: &'a Parses,
    pub inputs: &'a Inputs,
}

/// For each module, the files that use it.
type Users<'a> = BTreeMap<&'a Path, Vec<&'a Path>>;

fn directory_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn is_searched(directory: &OsStr) -> bool {
    !directory.as_encoded_bytes().starts_with(b".") && !GENERATED.iter().any(|made| directory == *made)
}

/// Whether the search of one of the editor's folders goes into a directory.
pub(super) fn is_surveyed(folder: &Path, directory: &Path) -> bool {
    directory.strip_prefix(folder).is_ok_and(|inside| inside.iter().all(is_searched))
}

impl Finder<'_> {
    /// Searches the editor's folders and the directories above each open file. For a file outside those folders, it
    /// searches the directories beside its own too.
    pub fn survey(&self, folders: &[PathBuf]) -> Survey {
        let mut directories = BTreeSet::new();
        let mut queue = VecDeque::from(folders.to_vec());
        while let Some(directory) = queue.pop_front().filter(|_| directories.len() < MOST_DIRECTORIES) {
            queue.extend(self.subdirectories(&directory));
            directories.insert(directory);
        }
        for own in self.buffers.texts.keys().map(|file| directory_of(file)) {
            directories.extend(own.ancestors().map(Path::to_owned));
            if !folders.iter().any(|folder| directory_of(own).starts_with(folder)) {
                directories.extend(self.subdirectories(directory_of(own)).into_iter().take(MOST_DIRECTORIES));
            }
        }
        let directories: BTreeSet<PathBuf> =
            directories.iter().filter_map(|directory| self.buffers.canonicalize(directory).ok()).collect();
        let files = directories.iter().flat_map(|directory| self.sources(directory));
        let mut survey = Survey { modules: BTreeMap::new(), names: BTreeMap::new() };
        for file in files {
            survey.modules.insert(file.clone(), self.modules_of(&file));
            survey.names.entry(self.buffers.identity(&file)).or_default().push(file);
        }
        survey
    }

    fn subdirectories(&self, directory: &Path) -> Vec<PathBuf> {
        let mut names = self.buffers.list_directories(directory).unwrap_or_default();
        names.retain(|name| is_searched(name));
        names.iter().map(|name| directory.join(name)).collect()
    }

    fn sources(&self, directory: &Path) -> Vec<PathBuf> {
        let names = self.buffers.list(directory).unwrap_or_default();
        names.iter().filter(|name| is_language_file(name.as_ref())).map(|name| directory.join(name)).collect()
    }

    /// Where the `module` blocks of a file lead.
    fn modules_of(&self, file: &Path) -> Vec<PathBuf> {
        let source = self.host.read_source(file.to_owned(), file, 0).ok();
        let Some(source) = source.filter(|source| source.text.contains("module")) else { return Vec::new() };
        let (parsed, _) = self.parses.parse(source, Options::language(&self.host.limits));
        let blocks = parsed.body.items.iter().filter(|item| item.name == "module").filter_map(|item| item.block());
        let paths: BTreeSet<&str> =
            blocks.filter_map(|block| block.body.attribute("source")?.expr.literal()?.as_str()).collect();
        paths.iter().filter_map(|path| self.buffers.canonicalize(&directory_of(file).join(path)).ok()).collect()
    }

    pub fn roots<'f>(
        &self,
        survey: &Survey,
        files: impl IntoIterator<Item = &'f Path>,
        claims: &Claims<'_>,
    ) -> Vec<(Root, &'f Path)> {
        // An open file may have changed since the survey.
        let open: Vec<_> = self.buffers.texts.keys().map(|file| (file, self.modules_of(file))).collect();
        let saved = survey.modules.iter().filter(|(file, _)| !self.buffers.texts.contains_key(*file));
        let mut users = Users::new();
        for (file, modules) in saved.chain(open.iter().map(|(file, modules)| (*file, modules))) {
            modules.iter().for_each(|module| users.entry(module).or_default().push(file));
        }
        let mut roots = Vec::<(Root, &Path)>::new();
        for file in files {
            // A file that is linked into other directories is a part of their configurations too.
            let names = survey.names.get(&self.buffers.identity(file)).into_iter().flatten().map(PathBuf::as_path);
            let outermost = [file].into_iter().chain(names).flat_map(|name| outermost_users(&users, name));
            let found =
                outermost.map(|user| claims.root_of(user).unwrap_or_else(|| self.root_of(user, survey, &users)));
            for root in claims.default_reader(file).into_iter().chain(found) {
                if roots.iter().all(|(other, _)| *other != root) {
                    roots.push((root, file));
                }
            }
        }
        roots
    }

    /// Each open file that is read by itself, and each directory of `.xcl` files that holds an open file or is above one.
    pub fn roots_around_open_files(&self) -> Vec<Root> {
        let open = self.buffers.texts.keys().map(PathBuf::as_path);
        let mut paths: BTreeSet<&Path> = open.clone().flat_map(|file| file.ancestors().skip(1)).collect();
        paths.retain(|directory| !self.sources(directory).is_empty());
        paths.extend(open.filter(|file| !is_language_file(file) && !is_variable_file(file)));
        paths.into_iter().map(|path| Root { path: path.to_owned(), ..Root::default() }).collect()
    }

    /// The configuration of a file that is in no module.
    fn root_of(&self, file: &Path, survey: &Survey, users: &Users<'_>) -> Root {
        let directory = directory_of(file);
        let is_given = self.inputs.files.iter().any(|given| self.buffers.locate(given) == file);
        let holds_variables = is_given || is_variable_file(file);
        if self.is_overlay(file) || (holds_variables && self.sources(directory).is_empty()) {
            let variables = (!is_given && !self.is_overlay(file)).then(|| file.to_owned());
            return Root {
                path: self.nearest_root(file, survey, users).unwrap_or(directory).to_owned(),
                variables,
                ..Root::default()
            };
        }
        let path = if holds_variables || is_language_file(file) { directory } else { file };
        Root { path: path.to_owned(), ..Root::default() }
    }

    pub fn is_overlay(&self, file: &Path) -> bool {
        let mut paths = self.inputs.overlays.iter().filter_map(|overlay| self.buffers.canonicalize(&overlay.path).ok());
        paths.any(|path| path == file || path == directory_of(file))
    }

    /// Nothing says which root a layer is for, so it is taken to be the closest: above the file, or else beside it.
    fn nearest_root<'s>(&self, file: &Path, survey: &'s Survey, users: &Users<'_>) -> Option<&'s Path> {
        let directories =
            survey.modules.keys().filter(|other| !self.is_overlay(other)).map(|other| directory_of(other));
        directories.filter(|directory| !users.contains_key(directory)).min_by_key(|directory| {
            let shared = directory.iter().zip(file).take_while(|(a, b)| a == b).count();
            (std::cmp::Reverse(shared), directory.iter().count())
        })
    }
}

/// The files that lead to this one through `module` blocks and are in no module themselves, or else the file itself.
fn outermost_users<'a>(users: &Users<'a>, file: &'a Path) -> Vec<&'a Path> {
    let (mut waiting, mut seen, mut outermost) = (vec![file], BTreeSet::from([file]), Vec::new());
    while let Some(inner) = waiting.pop() {
        // Files of variables beside a module are no part of it.
        let directory = Some(directory_of(inner)).filter(|_| is_language_file(inner));
        let found: Vec<&Path> =
            directory.into_iter().chain([inner]).filter_map(|module| users.get(module)).flatten().copied().collect();
        if found.is_empty() {
            outermost.push(inner);
        }
        waiting.extend(found.into_iter().filter(|user| seen.insert(user)));
    }
    outermost.sort();
    if outermost.is_empty() { vec![file] } else { outermost }
}
