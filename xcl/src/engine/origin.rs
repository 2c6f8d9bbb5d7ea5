//! The path, the overlays and the variable files that a state is applied from, in a form that another checkout of
//! the project matches.

use std::path::{Component, Path, PathBuf};

use xcl_core::host::Host;

use super::state::applied_from::AppliedFrom;
use crate::Loader;

pub(super) struct Origin {
    /// From the root of its repository, or without one from the working directory. Its separator is `/`.
    text: String,
    /// The whole path, if it is in no repository.
    absolute: Option<PathBuf>,
    /// The required ones.
    overlays: Vec<Input>,
    variable_files: Vec<Input>,
}

/// An overlay or a file of variables.
struct Input {
    /// From the configuration's path.
    relative: String,
    absolute: String,
    /// It is named by an absolute path outside the project, and so stays where it is for another checkout.
    is_outside: bool,
}

impl Input {
    fn text(&self) -> &str {
        if self.is_outside { &self.absolute } else { &self.relative }
    }
}

fn texts(inputs: &[Input]) -> Vec<String> {
    inputs.iter().map(|input| input.text().to_owned()).collect()
}

fn are_the_same(inputs: &[Input], remembered: &[String]) -> bool {
    inputs.len() == remembered.len()
        && inputs.iter().zip(remembered).all(|(input, text)| *text == input.relative || *text == input.absolute)
}

fn listed(texts: &[String]) -> String {
    let quoted: Vec<String> = texts.iter().map(|text| format!("`{text}`")).collect();
    if quoted.is_empty() { "none".to_owned() } else { quoted.join(", ") }
}

/// The way from one absolute path to another.
fn way(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    "../".repeat(from.components().count() - shared) + &spell(to.components().skip(shared))
}

impl Origin {
    pub fn of(loader: &Loader, path: &Path) -> Origin {
        let resolve = |path: &Path| loader.host.files.canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let (path, current) = (resolve(path), resolve(Path::new(".")));
        let repository = repository(&path);
        let input = |given: &Path| {
            let file = resolve(given);
            let is_inside = [repository.unwrap_or(&current), &path].iter().any(|base| file.starts_with(base));
            let absolute = file.to_string_lossy().into_owned();
            Input { relative: way(&path, &file), absolute, is_outside: given.is_absolute() && !is_inside }
        };
        let inputs = &loader.inputs;
        let required =
            inputs.overlays.iter().filter(|overlay| overlay.kind == xcl_core::program::OverlayKind::Required);
        // Without a repository at least its own name is kept, which tells two projects apart that are each applied as `.`.
        let parent = path.parent().unwrap_or(&path);
        let shared = parent.components().zip(current.components()).take_while(|(a, b)| a == b).count();
        Origin {
            text: spell(path.components().skip(repository.map_or(shared, |root| root.components().count()))),
            absolute: repository.is_none().then(|| path.clone()),
            overlays: required.map(|overlay| input(&overlay.path)).collect(),
            variable_files: inputs.files.iter().map(|file| input(file)).collect(),
        }
    }

    /// What a state that remembers `before` is to remember after an apply from here.
    pub fn remembered_after(&self, before: &AppliedFrom) -> AppliedFrom {
        let is_same_path = !before.path.is_empty() && self.matches(&before.path);
        AppliedFrom {
            path: if is_same_path { before.path.clone() } else { self.text.clone() },
            overlays: Some(texts(&self.overlays)),
            variable_files: Some(texts(&self.variable_files)),
        }
    }

    /// Whether a state remembers a path, and that is another.
    pub fn is_elsewhere(&self, remembered: &AppliedFrom) -> bool {
        !remembered.path.is_empty() && !self.matches(&remembered.path)
    }

    /// Each difference from what a state remembers, in words. What the state does not know never differs.
    pub fn differences(&self, remembered: &AppliedFrom) -> Vec<String> {
        let mut found = Vec::new();
        if self.is_elsewhere(remembered) {
            let (then, now) = (&remembered.path, &self.text);
            found.push(format!("the state was applied from another path, `{then}`, and this plan is from `{now}`"));
        }
        let lists = [
            ("overlays", &self.overlays, &remembered.overlays),
            ("variable files", &self.variable_files, &remembered.variable_files),
        ];
        for (noun, now, then) in lists {
            if let Some(then) = then.as_ref().filter(|then| !are_the_same(now, then)) {
                let (then, now) = (listed(then), listed(&texts(now)));
                found.push(format!("the state was applied with other {noun}: {then}, where this plan has {now}"));
            }
        }
        found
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
    fn matches(&self, remembered: &str) -> bool {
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
