//! Loading again, for each way in which files are saved.

use std::fs;
use std::io::Write;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use xcl::{Loader, WatchGuard};
use xcl_tests::service::{Settings, registry};

use crate::support::{Sandbox, assert_has};

/// How long a call may take to come on a busy machine, and how long one is waited for that must not come.
const PATIENCE: Duration = Duration::from_secs(30);
const SILENCE: Duration = Duration::from_millis(700);

/// The `data_dir` of each call, or its report.
struct Calls {
    results: Receiver<String>,
    guard: Option<WatchGuard>,
}

impl Calls {
    /// Watches a path with the overlay `layers/local.xcl`, and expects `first` at once.
    fn of(sandbox: &Sandbox, path: &str, first: &str) -> Calls {
        let loader = Loader::new(registry().unwrap()).overlay_if_present(sandbox.path("layers/local.xcl"));
        let (sender, results) = mpsc::channel();
        let guard = loader.watch(sandbox.path(path), move |result| {
            let _ = sender.send(match result {
                Ok(config) => config.settings::<Settings>().unwrap().data_dir.clone(),
                Err(error) => error.to_string(),
            });
        });
        assert_has(results.try_recv().unwrap(), &[first]);
        Calls { results, guard: Some(guard.unwrap()) }
    }

    #[track_caller]
    fn next(&self) -> String {
        self.results.recv_timeout(PATIENCE).unwrap()
    }

    #[track_caller]
    fn assert_silent(&self) {
        assert_eq!(self.results.recv_timeout(SILENCE), Err(RecvTimeoutError::Timeout));
    }
}

fn setting(value: &str) -> String {
    format!("data_dir = \"{value}\"\n")
}

fn configured() -> (Sandbox, Calls) {
    let sandbox = Sandbox::new(&[("c/main.xcl", &setting("one"))]);
    let calls = Calls::of(&sandbox, "c", "one");
    (sandbox, calls)
}

#[test]
fn a_write_in_place_and_a_rename_over_the_file() {
    let (sandbox, calls) = configured();
    for value in ["two", "three"] {
        sandbox.write("c/main.xcl", setting(value));
        assert_eq!(calls.next(), value);
        sandbox.write("c/main.tmp", setting("renamed"));
        fs::rename(sandbox.path("c/main.tmp"), sandbox.path("c/main.xcl")).unwrap();
        assert_eq!(calls.next(), "renamed");
    }
}

#[test]
fn a_file_or_an_overlay_that_appears_and_goes() {
    let sandbox = Sandbox::new(&[("c/main.xcl", "")]);
    let calls = Calls::of(&sandbox, "c", "/var/lib/pipeline");
    sandbox.write("c/more.xcl", setting("file"));
    assert_eq!(calls.next(), "file");
    for _ in 0..2 {
        sandbox.write("layers/local.xcl", setting("overlay"));
        assert_eq!(calls.next(), "overlay");
        fs::remove_dir_all(sandbox.path("layers")).unwrap();
        assert_eq!(calls.next(), "file");
    }
    fs::remove_file(sandbox.path("c/more.xcl")).unwrap();
    assert_eq!(calls.next(), "/var/lib/pipeline");
}

#[test]
fn a_module_a_file_that_is_read_and_a_set_of_files() {
    let root = "module \"m\" { source = \"../m\" }\ndata_dir = module.m.output.x";
    let module = |value: &str| format!("output \"x\" {{ value = {value} }}");
    let sandbox = Sandbox::new(&[("c/main.xcl", root), ("m/main.xcl", &module("\"one\"")), ("data/a", "read")]);
    let calls = Calls::of(&sandbox, "c", "one");
    sandbox.write("m/main.xcl", module("file(\"../data/a\")"));
    assert_eq!(calls.next(), "read");
    sandbox.write("data/a", "again");
    assert_eq!(calls.next(), "again");
    sandbox.write("m/main.xcl", module("join(\"+\", fileset(\"../data\", \"*\"))"));
    assert_eq!(calls.next(), "a");
    sandbox.write("data/b", "");
    assert_eq!(calls.next(), "a+b");
}

#[cfg(unix)]
#[test]
fn the_links_that_kubernetes_swaps() {
    use std::os::unix::fs::symlink;
    for path in ["c", "c/main.xcl"] {
        let sandbox = Sandbox::new(&[("c/..0/main.xcl", &setting("v0"))]);
        symlink("..0", sandbox.path("c/..data")).unwrap();
        symlink("..data/main.xcl", sandbox.path("c/main.xcl")).unwrap();
        let calls = Calls::of(&sandbox, path, "v0");
        for version in 1..3 {
            sandbox.write(&format!("c/..{version}/main.xcl"), setting(&format!("v{version}")));
            symlink(format!("..{version}"), sandbox.path("c/..data_tmp")).unwrap();
            fs::rename(sandbox.path("c/..data_tmp"), sandbox.path("c/..data")).unwrap();
            fs::remove_dir_all(sandbox.path(&format!("c/..{}", version - 1))).unwrap();
            assert_eq!(calls.next(), format!("v{version}"));
        }
    }
}

#[test]
fn a_directory_that_is_missing_at_first_and_is_replaced_later() {
    let sandbox = Sandbox::new(&[]);
    let calls = Calls::of(&sandbox, "etc/c", "cannot read");
    for value in ["one", "two"] {
        sandbox.write("next/c/main.xcl", setting(value));
        let _ = fs::rename(sandbox.path("etc"), sandbox.path("previous"));
        fs::rename(sandbox.path("next"), sandbox.path("etc")).unwrap();
        assert_eq!(calls.next(), value);
    }
    sandbox.write("etc/c/main.xcl", setting("three"));
    assert_eq!(calls.next(), "three");
}

#[test]
fn a_burst_gives_one_call_and_what_changes_no_value_gives_none() {
    let (sandbox, calls) = configured();
    (0..50).for_each(|count| sandbox.write("c/main.xcl", setting(&count.to_string())));
    assert_eq!(calls.next(), "49");
    sandbox.write("c/notes.txt", "unrelated");
    sandbox.write("c/.#main.xcl", "an editor's lock");
    sandbox.write("c/main.xcl", format!("# a comment\n{}", setting("49")));
    calls.assert_silent();
}

#[test]
fn a_broken_file_is_reported_once_and_still_watched() {
    let (sandbox, calls) = configured();
    sandbox.write("c/main.xcl", "data_dri = \"two\"");
    assert_has(calls.next(), &["main.xcl:1:1", "data_dir"]);
    sandbox.write("c/main.xcl", "data_dri = \"two\"");
    calls.assert_silent();
    sandbox.write("c/main.xcl", setting("one"));
    assert_eq!(calls.next(), "one");
}

#[test]
fn dropping_the_guard_ends_the_calls() {
    let (sandbox, mut calls) = configured();
    sandbox.write("c/main.xcl", setting("two"));
    calls.guard = None;
    // The callback, with its sender, is gone when the drop returns.
    calls.results.try_iter().for_each(drop);
    assert_eq!(calls.results.try_recv(), Err(mpsc::TryRecvError::Disconnected));
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_written_in_place_is_read_once_it_is_closed() {
    let (sandbox, calls) = configured();
    let mut file = fs::File::create(sandbox.path("c/main.xcl")).unwrap();
    calls.assert_silent();
    file.write_all(b"# the first half is valid\n").unwrap();
    calls.assert_silent();
    // Nor does a change to another file bring the half in.
    sandbox.write("c/more.xcl", "locals {}");
    calls.assert_silent();
    file.write_all(setting("two").as_bytes()).unwrap();
    drop(file);
    assert_eq!(calls.next(), "two");
}

#[cfg(target_os = "linux")]
#[test]
fn neither_a_new_time_nor_a_writer_of_a_replaced_file_holds_a_load_up() {
    let (sandbox, calls) = configured();
    fs::File::open(sandbox.path("c/main.xcl")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    sandbox.write("layers/local.xcl", setting("two"));
    assert_eq!(calls.next(), "two");
    let _truncated = fs::File::create(sandbox.path("layers/local.xcl")).unwrap();
    sandbox.write("next", setting("three"));
    fs::rename(sandbox.path("next"), sandbox.path("layers/local.xcl")).unwrap();
    assert_eq!(calls.next(), "three");
}

#[test]
fn a_file_that_has_become_empty_is_a_problem() {
    let sandbox = Sandbox::new(&[("c/main.xcl", "data_dir = file(\"name\")"), ("c/name", "one"), ("c/empty.xcl", "")]);
    let calls = Calls::of(&sandbox, "c", "one");
    sandbox.write("c/name", "");
    assert_has(calls.next(), &["name has become empty"]);
    sandbox.write("c/name", "two");
    assert_eq!(calls.next(), "two");
    sandbox.write("c/main.xcl", "");
    assert_has(calls.next(), &["main.xcl has become empty"]);
    sandbox.write("c/main.xcl", "\r\n");
    calls.assert_silent();
    sandbox.write("c/main.xcl", "# the defaults will do\n");
    assert_eq!(calls.next(), "/var/lib/pipeline");
}

#[test]
fn it_goes_on_after_a_directory_is_replaced_by_a_file() {
    let root = "module \"m\" { source = \"../modules/m\" }\ndata_dir = module.m.output.x";
    let module = |value: &str| format!("output \"x\" {{ value = \"{value}\" }}");
    let sandbox = Sandbox::new(&[("c/main.xcl", root), ("modules/m/main.xcl", &module("one"))]);
    let calls = Calls::of(&sandbox, "c", "one");
    for directory in ["modules/m", "modules"] {
        fs::remove_dir_all(sandbox.path(directory)).unwrap();
        sandbox.write(directory, "= no module");
        assert_has(calls.next(), &["error"]);
        fs::remove_file(sandbox.path(directory)).unwrap();
        sandbox.write("modules/m/main.xcl", module(directory));
        assert_eq!(calls.next(), directory);
    }
}

/// Mapping a file takes `unsafe` in Rust, so Python does it.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Python"]
fn a_write_through_mmap() {
    let (sandbox, calls) = configured();
    let script = "import mmap; file = open('c/main.xcl', 'r+b'); mmap.mmap(file.fileno(), 0)[12:15] = b'two'";
    crate::support::Ran::of(&mut sandbox.command("python3", &["-c", script])).ok();
    assert_eq!(calls.next(), "two");
}
