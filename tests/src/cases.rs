//! Reads the cases under `tests/cases`. A `.cases` file is a run of `=== name` cases with `--- ` sections: files by
//! name, `env`, `variables`, `note` and `expect`. A `.jsonl` file has one expression a line, with its `value` or the code
//! of its `error`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    pub files: Vec<(String, String)>,
    pub environment: BTreeMap<String, String>,
    pub variables: BTreeMap<String, xcl::Value>,
    pub expect: Json,
}

/// Splits text at each line that starts with `mark`, into that line's rest and what follows it.
fn sections<'a>(text: &'a str, mark: &str) -> Vec<(&'a str, String)> {
    let mut sections: Vec<(&str, String)> = Vec::new();
    for line in text.split_inclusive('\n') {
        match (line.strip_prefix(mark), sections.last_mut()) {
            (Some(heading), _) => sections.push((heading.trim_end(), String::new())),
            (None, Some((_, body))) => *body += line,
            (None, None) => {}
        }
    }
    sections
}

fn encoded(text: String, encoding: &str) -> String {
    match encoding {
        "crlf" => text.replace('\n', "\r\n"),
        "bom" => format!("\u{feff}{text}"),
        _ => text.trim_end_matches('\n').to_owned(),
    }
}

fn texts(folder: &str) -> Vec<String> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases").join(folder).read_dir().unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

pub fn language() -> Vec<Case> {
    configurations("language")
}

/// The cases of the `.cases` files in a folder.
pub fn configurations(folder: &str) -> Vec<Case> {
    let read = |(name, body): (&str, String)| {
        let mut case = Case { name: name.to_owned(), ..Case::default() };
        for (heading, text) in sections(&body, "--- ") {
            let mut words = heading.split(' ');
            match words.next().unwrap() {
                "note" => {}
                "expect" => case.expect = serde_json::from_str(&text).unwrap(),
                "env" => case.environment = serde_json::from_str(&text).unwrap(),
                "variables" => case.variables = serde_json::from_str(&text).unwrap(),
                file => case.files.push((file.to_owned(), words.fold(text, encoded))),
            }
        }
        case
    };
    texts(folder).iter().flat_map(|text| sections(text, "=== ")).map(read).collect()
}

pub fn expressions() -> Vec<Case> {
    let read = |line: &str| {
        let case: Json = serde_json::from_str(line).unwrap();
        let name = case["expr"].as_str().unwrap().to_owned();
        let expect = if case["error"].is_string() {
            json!({ "errors": [{ "code": case["error"] }] })
        } else {
            json!({ "values": { "output.x": case["value"] } })
        };
        Case {
            files: vec![("main.xcl".to_owned(), format!("output \"x\" {{\n  value = {name}\n}}\n"))],
            name,
            expect,
            ..Case::default()
        }
    };
    texts("expressions").iter().flat_map(|text| text.lines()).map(read).collect()
}

impl Case {
    /// The case's files, under `config`.
    pub fn file_system(&self) -> xcl::MemoryFileSystem {
        let files = self.files.iter().map(|(name, text)| (format!("config/{name}"), text.as_str()));
        files.fold(xcl::MemoryFileSystem::new(), |all, (name, text)| all.with_file(name, text))
    }

    /// The case with one fix applied to its files, as `validate --fix` does it.
    pub fn with_fix(&self, fix: &xcl::Fix) -> Case {
        let mut fixed = self.clone();
        for edit in fix.edits().iter().rev() {
            let is_edited = |name: &str| edit.file() == Some(&Path::new("config").join(name));
            let (_, text) = fixed.files.iter_mut().find(|(name, _)| is_edited(name)).unwrap();
            text.replace_range(edit.start()..edit.end(), edit.text());
        }
        fixed
    }

    /// A loader that has the case's files under `config`.
    pub fn loader(&self) -> xcl::Loader {
        self.loader_for(crate::types::registry().unwrap())
    }

    /// Like [`loader`](Self::loader), for other types.
    pub fn loader_for(&self, registry: xcl::Registry) -> xcl::Loader {
        let loader = xcl::Loader::new(registry).file_system(self.file_system()).environment(self.environment.clone());
        self.variables.iter().fold(loader, |loader, (name, value)| loader.variable(name, value.clone()))
    }
}
