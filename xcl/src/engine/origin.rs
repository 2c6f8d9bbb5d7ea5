//! The path that a state is applied from, in a form that another checkout of the project matches.

use std::path::{Component, Path, PathBuf};

use xcl_core::host::Host;

pub(super) struct Origin {
    /// From the root of its repository, or without one from the working directory. Its separator is `/`.
    pub text: String,
    /// The whole path, if it is in no repository.
    absolute: Option<PathBuf>,
}

impl Origin {
    pub fn of(host: &Host, path: &Path) -> Origin {
        let resolve = |path: &Path| host.files.canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let path = resolve(path);
        if let Some(root) = repository(&path) {
            return Origin { text: spell(path.components().skip(root.components().count())), absolute: None };
        }
        // At least its own name is kept, which tells two projects apart that are each applied as `.`.
        let current = resolve(Path::new("."));
        let parent = path.parent().unwrap_or(&path);
        let shared = parent.components().zip(current.components()).take_while(|(a, b)| a == b).count();
        Origin { text: spell(path.components().skip(shared)), absolute: Some(path) }
    }

    /// The directory of the configuration that a state remembers, if it can be found from the working directory.
    pub fn find(host: &Host, remembered: &str) -> Option<PathBuf> {
        let current = host.files.canonicalize(Path::new(".")).ok().filter(|_| !remembered.is_empty())?;
        let mut starts = repository(&current).into_iter().chain(current.ancestors());
        let path = starts.find_map(|start| host.files.canonicalize(&start.join(remembered)).ok())?;
        Some(if host.files.list(&path).is_ok() { path } else { path.parent()?.to_owned() })
    }

    /// Whether this may be the path that a state remembers. Without a repository, that was written from a working
    /// directory that is not known.
    pub fn matches(&self, remembered: &str) -> bool {
        self.text == remembered || self.absolute.as_ref().is_some_and(|path| path.ends_with(remembered))
    }
}

fn repository(path: &Path) -> Option<&Path> {
    path.ancestors().find(|directory| directory.join(".git").exists())
}

fn spell<'a>(steps: impl Iterator<Item = Component<'a>>) -> String {
    let names = steps.filter(|step| matches!(step, Component::Normal(_)));
    let names: Vec<_> = names.map(|name| name.as_os_str().to_string_lossy()).collect();
    if names.is_empty() { ".".to_owned() } else { names.join("/") }
}
