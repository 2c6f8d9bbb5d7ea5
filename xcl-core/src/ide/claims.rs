//! The configurations that tell which files belong together, where a directory alone does not: the one that a program
//! reads when it is given no path, and those that include files. Either may lie among files that it does not read,
//! such as other themes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Workspace;
use super::analysis::Analysis;
use super::root::Root;
use crate::host::FileSystem;
use crate::program::is_variable_file;
use crate::program::search::{exact_path, places};

pub(super) struct Claims<'a> {
    workspace: &'a Workspace,
    default: Option<Claim>,
    includers: Vec<Claim>,
}

struct Claim {
    root: Root,
    /// The files of its layers, but for those of a directory that is its root.
    files: BTreeSet<PathBuf>,
    /// The identity of all that it reads or looks for, if it is found by a search.
    read: BTreeSet<PathBuf>,
}

impl Workspace {
    /// `candidates` gives the configurations that may include files.
    pub(super) fn claims(&self, candidates: impl FnOnce() -> Vec<Root>) -> Claims<'_> {
        let has_includes = !self.schema().include_paths().is_empty();
        let candidates = if has_includes { candidates() } else { Vec::new() };
        // Without includes, a directory has nothing to claim, and reading it would be wasted.
        let default = self.default_root().filter(|root| root.is_default || has_includes);
        Claims {
            workspace: self,
            default: default.map(|root| self.claim(root)),
            includers: candidates.into_iter().map(|root| self.claim(root)).collect(),
        }
    }

    /// What the program reads when it is given no path.
    pub(super) fn default_root(&self) -> Option<Root> {
        let search = self.default.as_ref()?;
        if let Some(directory) = exact_path(search).filter(|path| self.buffers.list(path).is_ok()) {
            return Some(Root { path: self.buffers.canonicalize(directory).ok()?, ..Root::default() });
        }
        let first = places(search, &self.host).into_iter().flat_map(|place| place.found).next();
        Some(Root { path: first.unwrap_or_default(), is_default: true, ..Root::default() })
    }

    fn claim(&self, root: Root) -> Claim {
        let analysis = Analysis::new(self.program(&root));
        let layered = analysis.files_of(analysis.root()).map(|file| PathBuf::from(&file.source.absolute));
        let files = layered.filter(|file| root.is_default || !root.owns(file)).collect();
        let accesses = if root.is_default { analysis.program.accesses() } else { Vec::new() };
        Claim { root, files, read: accesses.iter().map(|(path, _)| self.identity(path)).collect() }
    }
}

impl Claims<'_> {
    /// The configuration of a file that is in no module, if one claims it.
    pub fn root_of(&self, file: &Path) -> Option<Root> {
        self.default_reader(file).or_else(|| self.layer_over_default(file)).or_else(|| self.includer(file))
    }

    /// The default configuration, if it reads a file.
    pub fn default_reader(&self, file: &Path) -> Option<Root> {
        let Claim { root, files, read } = self.default.as_ref()?;
        (files.contains(file) || read.contains(&self.workspace.identity(file))).then(|| root.clone())
    }

    /// The default configuration under a file that lies beside one of its own. As a layer, that lacks nothing that the
    /// configuration has, and repeats nothing.
    fn layer_over_default(&self, file: &Path) -> Option<Root> {
        let Claim { root, files, .. } = self.default.as_ref()?;
        let is_beside = files.iter().any(|other| other.parent() == file.parent());
        let added = Some(file.to_owned());
        let (variables, overlay) = if is_variable_file(file) { (added, None) } else { (None, added) };
        (is_beside && file.parent() != Some(&root.path)).then(|| Root { variables, overlay, ..root.clone() })
    }

    /// A configuration that includes a file, and if possible one that is not included itself.
    fn includer(&self, file: &Path) -> Option<Root> {
        let included = || self.includers.iter().flat_map(|claim| &claim.files);
        let claims = self.includers.iter().filter(|claim| claim.files.contains(file));
        let outermost = claims.min_by_key(|claim| included().any(|other| claim.root.owns(other)))?;
        // Every root has the program's overlays among its layers.
        Some(outermost.root.clone()).filter(|_| !self.workspace.finder().is_overlay(file))
    }
}
