//! Short ways to load a text, and to run a binary.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use xcl::{Config, Error, Loader, MemoryFileSystem, Registry, Value};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn loader_for(registry: Registry, files: &[(&str, &str)]) -> Loader {
    let files = files.iter().fold(MemoryFileSystem::new(), |files, (name, text)| files.with_file(name, *text));
    Loader::new(registry).file_system(files).environment::<&str, &str>([])
}

pub fn loader(files: &[(&str, &str)]) -> Loader {
    loader_for(xcl_tests::types::registry().unwrap(), files)
}

pub fn load(text: &str) -> Result<Config, Error> {
    loader(&[("main.xcl", text)]).load(".")
}

pub fn output(expression: &str) -> String {
    format!("output \"x\" {{\n  value = {expression}\n}}\n")
}

pub fn eval(expression: &str) -> Result<Value, Error> {
    Ok(load(&output(expression))?.value("output.x")?.clone())
}

/// The code and the line of each problem.
pub fn problems<T>(result: Result<T, Error>) -> Vec<(&'static str, usize)> {
    result
        .err()
        .iter()
        .flat_map(Error::diagnostics)
        .map(|found| (found.code().as_str(), found.line().unwrap_or(0)))
        .collect()
}

#[track_caller]
pub fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

#[track_caller]
pub fn assert_lacks(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    parts.iter().for_each(|part| assert!(!text.contains(part), "{part:?} is in:\n{text}"));
}

/// A directory that binaries run in, and that is the world of the `tasks` provider.
pub struct Sandbox(tempfile::TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code().unwrap_or(-1), out, err }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    #[track_caller]
    pub fn fails(self, status: i32) -> String {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        self.err
    }
}

impl Sandbox {
    pub fn new(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(self.0.path())
            .env("WORLD", self.0.path())
            .env_remove("XCL_STATE_KEY")
            .stdin(Stdio::null());
        command
    }

    pub fn tasks(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(TASKS, arguments))
    }

    pub fn xcl(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(env!("CARGO_BIN_EXE_standalone"), arguments))
    }
}

pub const TASKS: &str = env!("CARGO_BIN_EXE_tasks");
