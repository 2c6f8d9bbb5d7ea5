//! The layout of `xcl-core` and `xcl` that docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::support::root;

/// A module's path from the crate's root.
type Module = Vec<String>;

fn rust_files(directory: &Path) -> Vec<PathBuf> {
    let entries = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] }).collect()
}

/// Every path in some code that starts with `crate::` or `super::`, with the braces of a `use` multiplied out.
fn paths_in(code: &str) -> Vec<String> {
    let starts = code.match_indices("crate::").chain(code.match_indices("super::")).map(|(start, _)| start);
    let mut paths = Vec::new();
    for start in starts.filter(|start| !code[..*start].ends_with("::")) {
        let (mut prefixes, mut path) = (Vec::new(), String::new());
        for c in code[start..].chars() {
            match c {
                _ if c.is_alphanumeric() || c == '_' || c == ':' => path.push(c),
                '{' if path.ends_with(':') => prefixes.push(path.clone()),
                _ if prefixes.is_empty() => break,
                ',' | '}' => {
                    paths.push(std::mem::replace(&mut path, prefixes.last().unwrap().clone()));
                    if c == '}' {
                        prefixes.pop();
                    }
                }
                _ => {}
            }
        }
        paths.push(path);
    }
    paths
}

/// For each file, the files that it imports from. Comments and unit tests do not count.
fn imports(package: &str) -> BTreeMap<Module, BTreeSet<Module>> {
    let source = root().join(package).join("src");
    let mut files = BTreeMap::new();
    for file in rust_files(&source) {
        let steps = file.strip_prefix(&source).unwrap().with_extension("");
        let steps = steps.iter().map(|step| step.to_str().unwrap().to_owned());
        let text = std::fs::read_to_string(&file).unwrap();
        let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
        let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        files.insert(steps.filter(|step| step != "mod" && step != "lib").collect::<Module>(), code.join("\n"));
    }
    let file_of = |importer: &Module, path: &str| {
        let mut module = importer.clone();
        for step in path.split("::") {
            match step {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                name => module.push(name.to_owned()),
            }
        }
        while !files.contains_key(&module) {
            module.pop();
        }
        module
    };
    let imported = |module: &Module| paths_in(&files[module]).iter().map(|path| file_of(module, path)).collect();
    files.keys().map(|module| (module.clone(), imported(module))).collect()
}

#[test]
fn a_module_imports_only_those_before_it() {
    let lib = std::fs::read_to_string(root().join("xcl-core/src/lib.rs")).unwrap();
    let declared = lib.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let order: Vec<&str> = declared.map(|name| name.trim_end_matches(';')).collect();
    // The crate's root re-exports from all of them, so it comes last.
    let rank =
        |module: &Module| module.first().map_or(order.len(), |top| order.iter().position(|name| name == top).unwrap());
    let imports = imports("xcl-core");
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > 300, "the imports are not found");
    let mut upward = Vec::new();
    for (importer, imported) in &imports {
        upward.extend(imported.iter().filter(|other| rank(other) > rank(importer)).map(|other| (importer, other)));
    }
    assert_eq!(upward, []);
}

#[test]
fn no_two_files_import_each_other() {
    for package in ["xcl-core", "xcl"] {
        let imports = imports(package);
        let mut pairs = Vec::new();
        for (file, imported) in &imports {
            let is_related = |other: &Module| file.starts_with(other) || other.starts_with(file);
            let mutual = imported.iter().filter(|other| !is_related(other) && imports[*other].contains(file));
            pairs.extend(mutual.map(|other| (file, other)));
        }
        assert_eq!(pairs, [], "in {package}");
    }
}

#[test]
fn nothing_outside_the_command_line_imports_it() {
    let is_in_cli = |module: &Module| module.first().is_some_and(|top| top == "cli");
    let imports = imports("xcl");
    let importers = imports.iter().filter(|(_, imported)| imported.iter().any(is_in_cli)).map(|(file, _)| file);
    let (inside, outside): (Vec<&Module>, Vec<&Module>) = importers.partition(|file| is_in_cli(file));
    assert!(inside.len() > 10, "the imports are not found");
    assert!(outside.is_empty(), "{outside:?}");
}
