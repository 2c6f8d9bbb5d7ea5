//! Finding a program's files: the standard places, drop-ins and includes.

use std::path::PathBuf;

use xcl::{Block, Error, Loaded, Loader, Registry, Search};

use crate::support::{Sandbox, assert_has, assert_lacks, loader_for};

#[derive(Debug, Block)]
struct General {
    #[xcl(include, optional)]
    themes: Vec<PathBuf>,
}

#[derive(Debug, Block)]
struct Settings {
    #[xcl(include, optional)]
    import: Vec<PathBuf>,
    #[xcl(block, optional)]
    general: General,
    /// Each layer adds its name.
    #[xcl(optional, merge)]
    seen: Vec<String>,
    #[xcl(optional)]
    text: String,
}

/// In memory the working directory is `/`.
fn loader(files: &[(&str, &str)]) -> Loader {
    loader_for(Registry::new(), files)
        .environment([("HOME", "/home/u"), ("XDG_CONFIG_DIRS", "/first:relative:/second")])
}

fn seen(result: Result<Loaded<Settings>, Error>) -> String {
    result.unwrap().seen.join(" ")
}

#[test]
fn the_system_then_the_user_then_the_project() {
    let files = [
        ("/second/app/app.json", r#"{"seen": ["second"]}"#),
        ("/relative/app/app.xcl", r#"seen = ["relative"]"#),
        ("/first/app/config.toml", r#"seen = ["first"]"#),
        ("/first/app/conf.d/b.yml", "seen: [b]"),
        ("/first/app/conf.d/a.xcl", r#"seen = ["a"]"#),
        ("/first/app/conf.d/a.xcl.bak", "no configuration"),
        ("/home/u/.config/app/config.yaml", "seen: [user]"),
        ("/.app.toml", r#"seen = ["project"]"#),
        ("/more/z.toml", r#"seen = ["more"]"#),
    ];
    let search = Search::app("app");
    assert_eq!(seen(loader(&files).load_as(&search)), "second first a b user");
    let with_drop_ins = loader(&files).drop_ins("/more").drop_ins("/missing");
    assert_eq!(seen(with_drop_ins.load_as(search.project())), "second first a b user project more");
    let own = Search::paths(["/.app.toml", "/missing.xcl", "~/.config/app/config.yaml"]);
    assert_eq!(seen(loader(&files).load_as(own)), "project user");
}

#[test]
fn no_file_is_no_error_and_two_in_one_place_are() {
    let none = loader(&[]).set("text", "set").load_as::<Settings>(Search::app("app").project()).unwrap();
    assert_eq!((none.text.as_str(), none.origin("seen").unwrap().is_default()), ("set", true));
    assert!(none.files().contains(&"/home/u/.config/app/config.toml".into()));
    let two =
        loader(&[("/first/app/config.toml", ""), ("/first/app/app.yaml", "")]).load_as::<Settings>(Search::app("app"));
    assert_has(two.unwrap_err(), &["both /first/app/config.toml and /first/app/app.yaml"]);
}

#[test]
fn includes_lie_beneath_the_file_that_names_them() {
    let files = [
        ("/c/app.toml", "import = [\"parts/*.toml\", \"~/own.xcl\", \"none/*\", \"*.toml\"]\nseen = [\"app\"]"),
        ("/c/parts/b.toml", "import = [\"../../base.json\"]\nseen = [\"b\"]"),
        ("/c/parts/a.toml", "seen = [\"a\"]\n[general]\nthemes = [\"../../base.json\"]"),
        ("/c/parts/.hidden.toml", "no configuration"),
        ("/base.json", r#"{"seen": ["base"], "text": "base"}"#),
        ("/home/u/own.xcl", "seen = [\"own\"]"),
    ];
    let settings = loader(&files).load_as::<Settings>("/c/app.toml").unwrap();
    assert_eq!(settings.seen.join(" "), "base a b own app");
    assert_eq!(settings.origin("text").unwrap().to_string(), "/base.json:1");
    assert_eq!((settings.import.len(), settings.general.themes.len()), (4, 1));
}

#[test]
fn a_wrong_include_is_an_error_at_its_entry() {
    let table = [
        ("\nimport = [\"gone.xcl\"]", "cannot include", "app.xcl:2:11"),
        ("import = [\"other.xcl\"]", "form a circle", "other.xcl:1:11"),
        ("general = { themes = [lower(\"A\")] }", "a path in quotes", "app.xcl:1:23"),
    ];
    for (text, message, place) in table {
        let error =
            loader(&[("app.xcl", text), ("other.xcl", "import = [\"app.xcl\"]")]).load_as::<Settings>("app.xcl");
        assert_eq!(error.as_ref().unwrap_err().diagnostics().len(), 1, "{text}");
        assert_has(error.unwrap_err(), &[message, place]);
    }
    let set = loader(&[("app.xcl", "")]).set_text("general.themes", "a.xcl").load_as::<Settings>("app.xcl");
    assert_has(set.unwrap_err(), &["only a file can name"]);
    assert_has(xcl::from_str::<Settings>("import = [\"a.xcl\"]").unwrap_err(), &["cannot include"]);
}

/// The disk as it looks from another working directory.
struct Inside(PathBuf);

impl xcl::FileSystem for Inside {
    fn read(&self, path: &std::path::Path, _: u64) -> std::io::Result<Vec<u8>> {
        std::fs::read(self.0.join(path))
    }

    fn list(&self, directory: &std::path::Path) -> std::io::Result<Vec<std::ffi::OsString>> {
        self.0.join(directory).read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn canonicalize(&self, path: &std::path::Path) -> std::io::Result<PathBuf> {
        self.0.join(path).canonicalize()
    }
}

#[cfg(unix)]
#[test]
fn a_checkout_reads_no_environment_and_nothing_outside() {
    let sandbox = Sandbox::new(&[
        ("private", "hunter2"),
        ("outside/main.xcl", "output \"o\" { value = \"hunter2\" }"),
        ("outside.xcl", "text = \"hunter2\""),
        ("user/app/config.xcl", "seen = [file(\"../../private\"), templatefile(\"../../project/template\", {})]"),
        ("project/deep/inside", "inside"),
        ("project/template", "${env(\"TOKEN\")}"),
        ("project/more.xcl", "text = env(\"TOKEN\")"),
        ("project/module/main.xcl", "output \"o\" { value = env(\"TOKEN\") }"),
    ]);
    std::os::unix::fs::symlink("../private", sandbox.path("project/link")).unwrap();
    let environment = [
        ("XDG_CONFIG_HOME", sandbox.path("user")),
        ("XDG_CONFIG_DIRS", sandbox.path("none")),
        ("TOKEN", "hunter2".into()),
        ("XCL_VAR_token", "hunter2".into()),
        ("HOME", sandbox.path("")),
    ];
    let loader = Loader::default().file_system(Inside(sandbox.path("project/deep"))).environment(environment);
    let load = |text: &str| {
        sandbox.write("project/app.xcl", text);
        loader.load_as::<Settings>(Search::app("app").project())
    };
    let sound = load("text = file(\"deep/inside\")").unwrap();
    assert_eq!((sound.text.as_str(), sound.seen.join(" ").as_str()), ("inside", "hunter2 hunter2"));
    assert_eq!(load("variable \"token\" { default = \"own\" }\ntext = variable.token").unwrap().text, "own");
    let calls = [
        "env(\"TOKEN\")",
        "home()",
        "file(\"../private\")",
        "file(\"~/private\")",
        "file(\"link\")",
        "fileexists(\"../missing\")",
        "join(\"\", fileset(\".\", \"l*\"))",
        "templatefile(\"template\", {})",
        "template_file(\"../private\", {})",
        "templatestring(\"$${home()}\", {})",
        "filebase64(\"../private\")",
        "pathexpand(\"~\")",
    ];
    let module = |source: &str| format!("module \"m\" {{ source = \"{source}\" }}\ntext = module.m.output.o");
    let others = [
        module("./module"),
        module("../outside"),
        "import = [\"more.xcl\"]".into(),
        "import = [\"../outside.xcl\"]".into(),
    ];
    for text in calls.map(|call| format!("text = {call}")).into_iter().chain(others) {
        let error = load(&text).expect_err(&text);
        assert_has(&error, &["a project's file may not read"]);
        assert_lacks(&error, &["hunter2"]);
    }
    std::fs::remove_file(sandbox.path("project/app.xcl")).unwrap();
    std::os::unix::fs::symlink("../outside.xcl", sandbox.path("project/app.xcl")).unwrap();
    assert_has(loader.load_as::<Settings>(Search::app("app").project()).unwrap_err(), &["may not read"]);
}

#[test]
fn a_users_file_a_drop_in_an_include_and_a_secrets_file_all_reload() {
    let sandbox = Sandbox::new(&[("text", "one")]);
    let environment = [("XDG_CONFIG_HOME", "user"), ("XDG_CONFIG_DIRS", "system"), ("APP_TEXT_FILE", "text")];
    let loader =
        Loader::default().environment(environment.map(|(name, path)| (name, sandbox.path(path)))).env_prefix("APP");
    let (sender, calls) = std::sync::mpsc::channel();
    let _guard = loader.watch_as::<Settings>(Search::app("app"), move |result| {
        let _ = sender.send(result.map(|settings| format!("{} {}", settings.text, settings.seen.join(" "))));
    });
    let next = || calls.recv_timeout(std::time::Duration::from_secs(30)).unwrap().unwrap();
    assert_eq!(next(), "one ");
    let steps = [
        ("user/app/config.toml", "import = [\"*.conf\"]\nseen = [\"user\"]", "one user"),
        ("user/app/conf.d/a.toml", "seen = [\"a\"]", "one user a"),
        ("user/app/conf.d/b.yaml", "seen: [b]", "one user a b"),
        ("user/app/theme.conf", "seen = [\"theme\"]", "one theme user a b"),
        ("text", "two", "two theme user a b"),
    ];
    for (file, text, expected) in steps {
        sandbox.write(file, text);
        assert_eq!(next(), expected);
    }
}
