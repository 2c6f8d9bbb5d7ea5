//! Built-in functions and operators, beyond the cases under `tests/cases/expressions`.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use xcl::{Error, FileSystem, Loader, MemoryFileSystem, Value};

use crate::support::{Sandbox, assert_has, assert_lacks, eval, output, problems};

const FILES: [&str; 7] = ["a.txt", "é.txt", ".hidden", "b.md", "sub/c.txt", "sub/deep/d.txt", "other/*.txt"];

fn files(expression: &str) -> MemoryFileSystem {
    let files = FILES.iter().fold(MemoryFileSystem::new(), |files, name| files.with_file(format!("d/{name}"), ""));
    files.with_file("main.xcl", output(expression))
}

fn value(loader: Loader, path: &Path) -> Result<Value, Error> {
    Ok(loader.load(path)?.value("output.x")?.clone())
}

fn eval_on(files: impl FileSystem + 'static) -> Result<Value, Error> {
    value(Loader::new(xcl::Registry::new()).file_system(files), Path::new("."))
}

#[test]
fn files_are_found_alike_in_memory_and_on_disk() {
    let table = [
        (r#"fileset("d", "*.txt")"#, r#"["a.txt", "é.txt"]"#),
        (r#"fileset("d", "?.txt")"#, r#"["a.txt", "é.txt"]"#),
        (r#"fileset("d", "*")"#, r#"[".hidden", "a.txt", "b.md", "é.txt"]"#),
        (r#"fileset("d", "[^a].*")"#, r#"["b.md", "é.txt"]"#),
        (r#"fileset("d", "**/[a-d].txt")"#, r#"["a.txt", "sub/c.txt", "sub/deep/d.txt"]"#),
        (r#"fileset("d", "sub/**")"#, r#"["sub/c.txt", "sub/deep/d.txt"]"#),
        (r#"fileset("d", "**/**/d.txt")"#, r#"["sub/deep/d.txt"]"#),
        (r#"fileset("d", "*/\\*.txt")"#, r#"["other/*.txt"]"#),
        (r#"fileset("d", "{a.txt,sub/{c,x}.txt,a.*}")"#, r#"["a.txt", "sub/c.txt"]"#),
        (r#"fileset("d/sub", "../*.md")"#, r#"["../b.md"]"#),
        (r#"[fileset("none", "**"), fileset("d", "sub"), fileset("d", "")]"#, "[[], [], []]"),
        (r#"[fileexists("d/a.txt"), fileexists("d/x"), fileexists("d/a.txt/x")]"#, "[true, false, false]"),
    ];
    let sandbox = Sandbox::new(&[]);
    FILES.iter().for_each(|name| sandbox.write(&format!("d/{name}"), ""));
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", sandbox.path("d/sub/up")).unwrap();
    for (expression, expected) in table {
        sandbox.write("main.xcl", output(expression));
        let on_disk = value(Loader::new(xcl::Registry::new()), &sandbox.path(""));
        assert_eq!(on_disk.unwrap().to_string(), expected, "{expression}");
        assert_eq!(eval_on(files(expression)).unwrap().to_string(), expected, "{expression}");
    }
}

#[test]
fn a_bad_pattern_or_path_is_one_error() {
    let endless = format!(r#"fileset("d", "{}")"#, "{a,b}".repeat(60));
    let table = [
        (r#"fileset("d", "[a")"#, "function"),
        (r#"fileset("d", "{a,b")"#, "function"),
        (r#"fileexists("d")"#, "io"),
        (&endless, "limit"),
    ];
    for (expression, code) in table {
        let loader = Loader::new(xcl::Registry::new()).limits(xcl::Limits::new().evaluation(1 << 24));
        assert_eq!(problems(loader.file_system(files(expression)).load(".")), [(code, 2)], "{expression}");
    }
    assert_lacks(eval(r#"fileset(".", sensitive("[hunter2"))"#).unwrap_err(), &["hunter2"]);
}

/// Has only the methods that a `FileSystem` must have.
struct Minimal(MemoryFileSystem);

impl FileSystem for Minimal {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.0.read(path, limit)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<OsString>> {
        self.0.list(directory)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.canonicalize(path)
    }
}

#[test]
fn a_file_system_that_lists_no_directories_serves_all_other_patterns() {
    let found = eval_on(Minimal(files(r#"[fileset("d", "sub/*"), fileexists("d/b.md")]"#)));
    assert_eq!(found.unwrap().to_string(), r#"[["sub/c.txt"], true]"#);
    assert_has(eval_on(Minimal(files(r#"fileset("d", "**")"#))).unwrap_err(), &["cannot list subdirectories"]);
}

#[test]
fn a_conditional_between_objects_of_unlike_shape_gives_the_one_taken() {
    let table = [
        (r#"true ? { a = 1, b = [1] } : { c = "x" }"#, "{ a = 1, b = [1] }"),
        (r#"false ? { a = 1, b = [1] } : { c = "x" }"#, r#"{ c = "x" }"#),
        (r#"true ? [{ o = { a = 1, b = true } }] : [{ o = {} }, { o = {} }]"#, "[{ o = { a = 1, b = true } }]"),
        (r#"true ? { a = 1 } : { c = "x" }"#, r#"{ a = "1" }"#),
    ];
    for (expression, expected) in table {
        assert_eq!(eval(expression).unwrap().to_string(), expected, "{expression}");
    }
    for expression in ["true ? { a = 1 } : { a = [1] }", "true ? [{ a = 1, b = [] }, 1] : [{}, true]"] {
        assert_eq!(problems(eval(expression)), [("invalid_value", 2)], "{expression}");
    }
}
