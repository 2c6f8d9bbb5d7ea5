//! `Loader::edit`, in each format.

use std::collections::BTreeMap;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use xcl::{Block, Editor, Entity, FileSystem, Loader, MemoryFileSystem, Ref, Registry, Sensitive, Value};

use crate::support::{Sandbox, assert_has, assert_lacks};

#[derive(Clone, Entity)]
struct Upstream {
    #[xcl(label)]
    name: String,
    addrs: Vec<String>,
}

#[derive(Clone, Entity)]
struct Route {
    #[xcl(label)]
    name: String,
    upstream: Ref<Upstream>,
}

#[derive(Clone, Block)]
#[xcl(shorthand = "program")]
struct Reload {
    program: String,
    #[xcl(optional)]
    args: Vec<String>,
}

#[derive(Clone, Block)]
struct Api {
    #[xcl(default = 8080, alias = "listen")]
    port: u16,
    #[xcl(optional)]
    host: String,
    token: Option<Sensitive<String>>,
}

#[derive(Clone, Block)]
struct Listener {
    #[xcl(label)]
    name: String,
    port: u16,
}

#[derive(Clone, Block)]
struct Settings {
    #[xcl(default = 4)]
    workers: u8,
    #[xcl(optional)]
    name: String,
    #[xcl(optional)]
    tags: Vec<String>,
    #[xcl(optional)]
    labels: BTreeMap<String, String>,
    reload: Option<Reload>,
    #[xcl(block, optional)]
    api: Api,
    #[xcl(block, optional)]
    admin: Api,
    #[xcl(block)]
    listener: BTreeMap<String, Listener>,
}

fn loader() -> Loader {
    let mut registry = Registry::new();
    registry.settings::<Settings>().unwrap();
    registry.register::<Upstream>("upstream").unwrap();
    registry.register::<Route>("route").unwrap();
    Loader::new(registry).environment::<&str, &str>([])
}

fn text_of(files: &MemoryFileSystem, name: &str) -> String {
    String::from_utf8(files.read(Path::new(name), u64::MAX).unwrap()).unwrap()
}

/// The text after some edits, or the report. Each edit is `path=text`, `-path` to unset or `!address` to remove.
fn edited(extension: &str, text: &str, edits: &str) -> String {
    let name = format!("app.{extension}");
    let files = MemoryFileSystem::new().with_file(&name, text);
    let mut editor = loader().file_system(files.clone()).edit(&name);
    for edit in edits.split(' ') {
        match (edit.split_once('='), edit.split_at(1)) {
            (Some((path, text)), _) => editor.set_text(path, text),
            (_, ("!", address)) => editor.remove(address),
            (_, (_, path)) => editor.unset(path),
        };
    }
    editor.save().map(|_| text_of(&files, &name)).unwrap_or_else(|error| {
        assert_eq!(text_of(&files, &name), text);
        error.to_string()
    })
}

/// Each row also holds with a byte order mark and Windows's line ends.
#[track_caller]
fn check(extension: &str, table: &[(&str, &str, &str)]) {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let mut wrong = Vec::new();
    for (before, edits, after) in table {
        let on_windows = before.contains('\n').then(|| (windows(before), windows(after)));
        for (before, after) in [(before.to_string(), after.to_string())].into_iter().chain(on_windows) {
            let found = edited(extension, &before, edits);
            wrong.extend((found != after).then(|| format!("{before:?} with {edits} gives {found:?}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn in_hcl() {
    check(
        "xcl",
        &[
            ("workers   = 2 # few\n", "workers=3", "workers   = 3 # few\n"),
            ("", "api.port=1 name=${x}", "name = \"$${x}\"\n\napi {\n  port = 1\n}\n"),
            ("api { listen = 1 }\n", "api.port=2 api.host=007", "api {\n  listen = 2\n  host = \"007\"\n}\n"),
            ("api {\n\tport = 1 # one\n}\n", "api.host=h -api.port", "api {\n\t# one\n\thost = \"h\"\n}\n"),
            ("api = { port = 1 }\n", "api.host=h -api.port", "api = { host = \"h\" }\n"),
            ("labels = {\n  a = \"1\"\n}\n", "labels[b.c]=2", "labels = {\n  a = \"1\"\n  \"b.c\" = \"2\"\n}\n"),
            ("name = <<E\nx\nE\nworkers = 1\n", "name=y", "name = \"y\"\nworkers = 1\n"),
            ("reload = \"sh\"\n", "reload.args=a,b", "reload = { program = \"sh\", args = [\"a\", \"b\"] }\n"),
            ("tags = [\"a\", \"b\", \"c\"]\n", "-tags[0] tags[1]=z", "tags = [\"b\", \"z\"]\n"),
            (
                "listener a { port = 1 }\nlistener b { port = 2 }\n",
                "-listener.a listener.b.port=3",
                "listener b { port = 3 }\n",
            ),
            ("listener a { port = 1 }\nworkers = 1\n", "listener.b.port=2 -listener", "workers = 1\n\n"),
            ("wrokers = 1\n", "-wrokers -workers", ""),
            (
                "upstream \"a\" { addrs = [] }\nupstream \"b\" { addrs = [] }\n",
                "route.r.upstream=a !upstream.b",
                "upstream \"a\" { addrs = [] }\n\nroute \"r\" {\n  upstream = upstream.a\n}\n",
            ),
        ],
    );
}

#[test]
fn in_toml() {
    check(
        "toml",
        &[
            ("workers = 2 # few", "workers=3 name=${x}", "workers = 3 # few\nname = \"${x}\""),
            (
                "#:schema s\n\n# it\n[api]\n",
                "workers=3 api.port=1",
                "#:schema s\n\nworkers = 3\n\n# it\n[api]\nport = 1\n",
            ),
            ("  api.port = 1\nname = 'a'\n", "api.host=h -api.port", "  api.host = \"h\"\nname = 'a'\n"),
            ("api = { port = 1 }\n", "api.host=h", "api = { port = 1, host = \"h\" }\n"),
            ("name = '''\nx'''\n", "labels[a.b]=1 name=y", "name = \"y\"\n\n[labels]\n\"a.b\" = \"1\"\n"),
            ("[api]\nport = 1\n[admin]\nport = 2\n", "-api", "[admin]\nport = 2\n"),
            (
                "[[upstream]]\nname = 'a'\naddrs = []\n",
                "upstream.a.addrs=h",
                "[[upstream]]\nname = 'a'\naddrs = [\"h\"]\n",
            ),
            (
                "[upstream.a]\naddrs = []\n",
                "route.r.upstream=a",
                "[upstream.a]\naddrs = []\n\n[route.r]\nupstream = \"a\"\n",
            ),
        ],
    );
}

#[test]
fn in_yaml() {
    check(
        "yaml",
        &[
            ("# top\nworkers: 2 # few\n", "workers=3 api.port=1", "# top\nworkers: 3 # few\napi:\n  port: 1\n"),
            ("# only a comment\n", "name=no", "# only a comment\nname: \"no\"\n"),
            (
                "api:\n    port: 1\n\n# next\nname: a\n",
                "api.host=h",
                "api:\n    port: 1\n    host: \"h\"\n\n# next\nname: a\n",
            ),
            ("api:\n  port: 1\nname: a\n", "-api.port", "api: {}\nname: a\n"),
            (
                "api: # none\nname: |\n  x\n  y\nworkers: 1\n",
                "api.port=1 name=z",
                "api: { port: 1 } # none\nname: \"z\"\nworkers: 1\n",
            ),
            ("tags:\n- a\n- b # last\nworkers: 1\n", "-tags[0] tags[0]=c", "tags:\n- \"c\" # last\nworkers: 1\n"),
            ("tags:\n  - a\n  - b\nworkers: 1\n", "tags=c", "tags: [\"c\"]\nworkers: 1\n"),
            ("name: &n a\napi:\n  host: *n # same\n", "api.host=b", "name: &n a\napi:\n  host: \"b\" # same\n"),
            (
                "api: &a\n  port: 1\nadmin:\n  <<: *a\n",
                "admin.port=2",
                "api: &a\n  port: 1\nadmin:\n  <<: *a\n  port: 2\n",
            ),
        ],
    );
    for edit in ["api.port=2", "admin.port=2", "admin.host=h", "-admin.port"] {
        assert_has(edited("yaml", "api: &a\n  port: 1\nadmin: *a\n", edit), &["an anchor may share"]);
    }
}

#[test]
fn in_json() {
    check(
        "json",
        &[
            ("{\n\t\"workers\": 2 // few\n}", "workers=3 name=a", "{\n\t\"workers\": 3, // few\n\t\"name\": \"a\"\n}"),
            ("", "api.port=1", "{\n  \"api\": { \"port\": 1 }\n}\n"),
            ("{}\n", "workers=1", "{\n  \"workers\": 1\n}\n"),
            ("{\n  \"name\": \"a\",\n  \"workers\": 1\n}\n", "-workers", "{\n  \"name\": \"a\"\n}\n"),
            ("{\"name\": \"a\", \"workers\": 1}", "-name", "{\"workers\": 1}"),
        ],
    );
    check("xcl.json", &[("{\"workers\": 1}", "name=${x}", "{\"workers\": 1, \"name\": \"$${x}\"}")]);
}

#[test]
fn nothing_is_saved_that_adds_an_error() {
    let table = [
        ("", "wrokers=1", "did you mean `workers`?"),
        ("", "name=a workers=300", "0 to 255, found 300"),
        ("", "route.r.upstream=gone", "gone"),
        ("", "!upstream.a", "is not in the file"),
        ("", "tags[0]=a", "no such element"),
        ("labels = merge({})", "labels.a=1", "not written key by key"),
        ("workers = ", "name=a", "error[syntax]"),
        ("upstream \"a\" { addrs = [] }", "-upstream.a.addrs", "missing required attribute"),
    ];
    table.iter().for_each(|(text, edits, message)| assert_has(edited("xcl", text, edits), &["error[", message]));
    assert_eq!(edited("xcl", "workers = 300\n", "name=a"), "workers = 300\nname = \"a\"\n");
    assert_lacks(edited("toml", "", "api.token=hunter2 api.port=x"), &["hunter2"]);
}

#[test]
fn an_entity_is_inserted_and_removed_in_each_format() {
    for name in ["app.xcl", "app.toml", "app.yaml", "app.json", "directory"] {
        let loader = loader().file_system(MemoryFileSystem::new().with_file("directory/own.xcl", "workers = 1"));
        let upstream = Upstream { name: "a".into(), addrs: vec!["${h}".into()] };
        loader.edit(name).insert("upstream.a", &upstream).set("route.r.upstream", "upstream.a").save().unwrap();
        let config = loader.load(name).unwrap();
        assert_eq!(config.resolve(&config.find::<Route>("route.r").unwrap().upstream).unwrap().addrs, ["${h}"]);
        assert_has(loader.edit(name).insert("upstream.a", &upstream).save().unwrap_err(), &["is there already"]);
        assert!(loader.edit(name).remove("upstream.a").save().is_err(), "{name}");
        loader.edit(name).remove("upstream.a").remove("route.r").save().unwrap();
        assert_eq!(loader.load(name).unwrap().all::<Upstream>().count(), 0);
    }
}

#[cfg(unix)]
#[test]
fn permissions_and_links_stay_and_a_new_file_with_a_secret_is_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new(&[("real.toml", "")]);
    std::fs::set_permissions(sandbox.path("real.toml"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.toml", sandbox.path("link.toml")).unwrap();
    for (name, file, mode) in [("link.toml", "real.toml", 0o640), ("new/app.toml", "new/app.toml", 0o600)] {
        loader().edit(sandbox.path(name)).set("api.token", "hunter2").save().unwrap();
        assert_eq!(sandbox.read(file), "[api]\ntoken = \"hunter2\"\n");
        assert_eq!(sandbox.path(file).metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

/// The lines that say `keep` are never edited.
const STARTS: [(&str, &str); 4] = [
    ("a.xcl", "# keep\nworkers  = 2 # keep\n\nadmin { # keep\n  port = 0 + 1 # keep\n}\n"),
    ("a.toml", "# keep\nworkers  = 2 # keep\n\n[admin] # keep\n  port = 0x1 # keep\n"),
    ("a.yaml", "# keep\nworkers:  2 # keep\n\nadmin: # keep\n   port: 0x1 # keep\n"),
    ("a.json", "{ // keep\n\t\"workers\":  2, // keep\n\t\"admin\": {\"port\": 1}, // keep\n} // keep"),
];

const PATHS: [&str; 6] = ["name", "api.host", "labels.a", "labels[\"b.c\"]", "labels.no", "labels['é ${']"];

fn edit(editor: &mut Editor, path: &str, text: Option<&str>) {
    match text {
        Some(text) => editor.set(path, Value::from(text)),
        None => editor.unset(path),
    };
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(27), failure_persistence: None, ..Config::default() })]

    #[test]
    fn random_edits_give_their_values_and_change_no_other_line(
        edits in prop::collection::vec((0..PATHS.len(), prop::option::weighted(0.7, "[a-c0-1 #:,'\"\\\\${}%\\[\\]*&é\n\t\u{7f}\u{85}\u{2028}-]{0,8}")), 1..8),
        is_windows: bool,
    ) {
        for (name, start) in STARTS {
            let start = if is_windows { start.replace('\n', "\r\n") } else { start.to_owned() };
            let files = MemoryFileSystem::new().with_file(name, start.as_str());
            let (loader, mut expected) = (loader().file_system(files.clone()), [const { None }; PATHS.len()]);
            for (path, text) in &edits {
                let mut editor = loader.edit(name);
                edit(&mut editor, PATHS[*path], text.as_deref());
                editor.save().unwrap_or_else(|error| panic!("{error}\n{}", text_of(&files, name)));
                expected[*path] = text.clone();
            }
            let config = loader.load(name).unwrap();
            let Settings { name: own, api, labels, .. } = config.settings().unwrap();
            let found = [Some(own), Some(&api.host), labels.get("a"), labels.get("b.c"), labels.get("no"), labels.get("é ${")];
            prop_assert_eq!(found.map(|text| text.cloned().unwrap_or_default()), expected.map(Option::unwrap_or_default));
            let text = text_of(&files, name);
            let kept = |text: &str| text.split_inclusive('\n').filter(|line| line.contains("keep")).collect::<String>();
            prop_assert_eq!(kept(&text), kept(&start));
            prop_assert_eq!(text.matches('\r').count(), if is_windows { text.matches('\n').count() } else { 0 });
        }
    }
}
