//! Which changes on disk can matter to a configuration.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use xcl_core::host::Access;
use xcl_core::program::is_configuration_file;

/// How many links are followed for one path.
const MOST_LINKS: usize = 40;

/// Every path here is absolute, with no link among its directories, as the paths of events are.
#[derive(Default)]
pub struct Interest {
    /// Each file that was read or looked for, and each directory and link on the way to one.
    entries: HashSet<PathBuf>,
    /// The directories in which a new `.xcl` or `.vars` file matters.
    searched: HashSet<PathBuf>,
    /// The directories in which any new name matters.
    listed: HashSet<PathBuf>,
}

impl Interest {
    pub fn new(accesses: Vec<(PathBuf, Access)>) -> Interest {
        let mut interest = Interest::default();
        for (path, access) in accesses {
            let Ok(path) = std::path::absolute(path) else { continue };
            let real = interest.follow(PathBuf::new(), &path, &mut 0).filter(|real| real.is_dir());
            match access {
                Access::Searched => interest.searched.extend(real),
                Access::Listed => interest.listed.extend(real),
                Access::Read | Access::Resolved => {}
            }
        }
        interest
    }

    /// Takes in every step of a path from a directory, and gives where it ends if that exists. Any of them can be
    /// swapped, as Kubernetes swaps the link `..data` to update a ConfigMap.
    fn follow(&mut self, mut real: PathBuf, path: &Path, links: &mut usize) -> Option<PathBuf> {
        for step in path.components() {
            match step {
                Component::CurDir => {}
                Component::ParentDir => _ = real.pop(),
                Component::Prefix(_) | Component::RootDir => real.push(step),
                Component::Normal(name) => {
                    let entry = real.join(name);
                    self.entries.insert(entry.clone());
                    real = if entry.symlink_metadata().ok()?.is_symlink() && *links < MOST_LINKS {
                        *links += 1;
                        self.follow(real, &entry.read_link().ok()?, links)?
                    } else {
                        entry
                    };
                }
            }
        }
        Some(real)
    }

    /// What must be watched for all this. A file that is mounted by itself changes unseen by its directory.
    #[cfg(target_os = "linux")]
    pub fn targets(&self) -> BTreeSet<PathBuf> {
        let holders = self.entries.iter().filter_map(|entry| entry.parent());
        let files = self.entries.iter().filter(|entry| entry.symlink_metadata().is_ok_and(|found| found.is_file()));
        let own = files.chain(&self.searched).chain(&self.listed).map(PathBuf::as_path);
        holders.chain(own).map(Path::to_owned).collect()
    }

    /// Every path that matters now, with those that the searched and listed directories hold.
    #[cfg(any(test, not(target_os = "linux")))]
    pub fn paths(&self) -> BTreeSet<PathBuf> {
        let held = self.searched.iter().chain(&self.listed).filter_map(|directory| directory.read_dir().ok());
        let held = held.flatten().flatten().map(|entry| entry.path()).filter(|path| self.covers(path));
        self.entries.iter().cloned().chain(held).collect()
    }

    pub fn covers(&self, path: &Path) -> bool {
        let is_in = |directories: &HashSet<PathBuf>| path.parent().is_some_and(|parent| directories.contains(parent));
        self.entries.contains(path)
            || is_in(&self.listed)
            || (is_in(&self.searched) && path.file_name().is_some_and(is_configuration_file))
    }
}
