//! A program that has only settings: `from_str`, `load_as` and `watch_as` are loads like any other.

use std::cell::Cell;
use std::sync::mpsc;
use std::time::Duration;

use xcl::{Address, Block, Entity, Finding, FromValue, Loader, Registry, ToValue, Value, ValueError};

use crate::support::{Sandbox, assert_has, loader_for, problems};

#[derive(Debug, PartialEq, Block)]
struct Settings {
    port: u16,
    #[xcl(default = "localhost")]
    host: String,
}

fn settings_loader(registry: Registry, text: &str) -> Loader {
    loader_for(registry, &[("app.xcl", text)]).env_prefix("APP")
}

#[test]
fn load_as_gives_warnings_origins_files_and_differences() {
    let loader = settings_loader(Registry::new(), "\nport = 80");
    let older = loader.load_as::<Settings>("app.xcl").unwrap();
    let newer = loader.environment([("APP_PROT", "1"), ("APP_HOST", "h")]).load_as::<Settings>("app.xcl").unwrap();

    assert_has(&newer.warnings()[0], &["APP_PROT sets nothing", "APP_PORT"]);
    let origins = ["port", "host"].map(|path| newer.origin(path).unwrap().to_string());
    assert_eq!(origins, ["app.xcl:2", "APP_HOST"]);
    assert!(newer.files().iter().any(|file| file.ends_with("app.xcl")));
    assert_eq!((newer.diff(&older).len(), older.diff(&older).len()), (1, 0));
    assert_has(newer.report([Finding::error(&Address::settings(), "port", "it is in use")]), &["app.xcl:2:1"]);
    assert_eq!(format!("{older:?}"), r#"Settings { port: 80, host: "localhost" }"#);
    assert_eq!(newer.into_inner(), Settings { port: 80, host: "h".into() });
}

#[test]
fn load_as_runs_the_rules() {
    let mut registry = Registry::new();
    registry.rule(|config| match config.settings::<Settings>().unwrap().port {
        0 => vec![Finding::error(&Address::settings(), "port", "it is no port")],
        1..1024 => vec![Finding::warning(&Address::settings(), "port", "it needs root")],
        _ => Vec::new(),
    });
    let load = |text| settings_loader(registry.clone(), text).load_as::<Settings>("app.xcl");
    assert_eq!(problems(load("\nport = 0")), [("validation", 2)]);
    assert_eq!(load("port = 80").unwrap().warnings().len(), 1);
    assert_eq!(load("port = 8080").unwrap().warnings().len(), 0);
}

#[test]
fn the_settings_need_not_be_shared_between_threads() {
    #[derive(Block)]
    struct Local {
        port: u16,
        #[xcl(skip)]
        hits: Cell<u32>,
    }
    let local = settings_loader(Registry::new(), "port = 1").load_as::<Local>("app.xcl").unwrap();
    assert_eq!((local.port, local.hits.get()), (1, 0));
}

#[test]
fn watch_as_reloads() {
    let sandbox = Sandbox::new(&[("app.xcl", "port = 1")]);
    let (sender, ports) = mpsc::channel();
    let send = move |result: Result<xcl::Loaded<Settings>, _>| _ = sender.send(result.unwrap().port);
    let _guard = Loader::default().watch_as::<Settings>(sandbox.path("app.xcl"), send).unwrap();
    assert_eq!(ports.try_recv(), Ok(1));
    sandbox.write("app.xcl", "port = 2");
    assert_eq!(ports.recv_timeout(Duration::from_secs(30)), Ok(2));
}

#[test]
fn a_text_has_variables_and_locals_and_reaches_nothing_outside() {
    let text = "variable \"base\" { default = 80 }\nlocals { next = variable.base + 1 }\n\
                port = local.next\nhost = \"h${settings.port}\"";
    assert_eq!(xcl::from_str::<Settings>(text).unwrap(), Settings { port: 81, host: "h81".into() });
    for outside in ["host = env(\"HOME\")", "host = file(\"/etc/hostname\")", "module \"m\" { source = \".\" }"] {
        assert_has(xcl::from_str::<Settings>(&format!("port = 1\n{outside}")).unwrap_err(), &["Loader::load_as"]);
    }
}

#[test]
fn the_code_of_the_program_runs_on_the_thread_of_the_caller() {
    thread_local!(static CALLS: Cell<(usize, usize)> = const { Cell::new((0, 0)) });
    static ALL_READS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
    #[derive(Clone)]
    struct Counted;
    impl FromValue for Counted {
        fn from_value(_: &Value) -> Result<Self, ValueError> {
            ALL_READS.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            CALLS.set((CALLS.get().0 + 1, CALLS.get().1));
            Ok(Counted)
        }
    }
    impl ToValue for Counted {
        fn to_value(&self) -> Value {
            1.into()
        }
    }
    impl Drop for Counted {
        fn drop(&mut self) {
            CALLS.set((CALLS.get().0, CALLS.get().1 + 1));
        }
    }
    #[derive(Clone, Entity)]
    struct Item {
        #[xcl(label)]
        name: String,
        counted: Counted,
    }
    let mut registry = Registry::new();
    registry.register::<Item>("item").unwrap();
    let text: String = (0..3000).map(|n| format!("item \"i{n}\" {{ counted = 1 }}\n")).collect();
    drop(loader_for(registry, &[("main.xcl", &text)]).load(".").unwrap());
    let all = ALL_READS.load(std::sync::atomic::Ordering::Relaxed);
    assert!(all >= 3000);
    assert_eq!(CALLS.get(), (all, all));
}
