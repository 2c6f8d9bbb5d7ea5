//! Fields that can be written in several forms: shorthands and untagged enums.

use std::collections::BTreeMap;
use std::time::Duration;

use xcl::state::MemoryStore;
use xcl::{Block, Context, Engine, Entity, Loader, Provider, ProviderError, Registry, Sensitive, from_str, to_string};

use crate::support::{assert_has, assert_lacks, loader_for, problems};

#[derive(Debug, Clone, PartialEq, Block)]
#[xcl(shorthand = "program")]
struct Command {
    program: String,
    #[xcl(optional)]
    args: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Block)]
#[xcl(untagged)]
enum Threads {
    /// One for each core.
    Auto,
    Count(u8),
}

#[derive(Debug, Clone, PartialEq, Block)]
#[xcl(untagged)]
enum Source {
    Off(bool),
    Every(Duration),
    Name(String),
    Many(Vec<Source>),
    Git {
        git: String,
        #[xcl(default = "main")]
        branch: String,
        token: Option<Sensitive<String>>,
    },
    Local {
        #[xcl(replace)]
        path: String,
    },
}

#[derive(Debug, Clone, PartialEq, Block)]
struct Settings {
    reload: Option<Command>,
    #[xcl(default = "auto")]
    threads: Threads,
    source: Option<Source>,
    #[xcl(block)]
    hooks: Option<Command>,
    #[xcl(optional)]
    commands: BTreeMap<String, Command>,
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.settings::<Settings>().unwrap();
    registry
}

fn loader(text: &str) -> Loader {
    loader_for(registry(), &[("main.xcl", text)])
}

fn loaded(loader: Loader) -> Settings {
    loader.load(".").unwrap().settings::<Settings>().unwrap().clone()
}

fn report(text: &str) -> String {
    loader(text).load(".").unwrap_err().to_string()
}

fn command(program: &str, args: &[&str]) -> Option<Command> {
    Some(Command { program: program.to_owned(), args: args.iter().map(|arg| arg.to_string()).collect() })
}

#[test]
fn a_shorthand_stands_for_its_field() {
    let text = "reload = \"sh\"\nhooks = settings.reload.program\ncommands = { a = \"a\", b = { program = \"b\", args = [1] } }";
    let settings = loaded(loader(text));
    assert_eq!((settings.reload, settings.hooks), (command("sh", &[]), command("sh", &[])));
    assert_eq!(settings.commands.get("b"), command("b", &["1"]).as_ref());
    assert_has(report("reload = []"), &["invalid `reload`: expected a string"]);
    assert_has(report("reload = { program = \"sh\", arsg = [] }"), &["arsg", "`args`"]);
}

#[test]
fn a_layer_sets_the_other_fields_of_a_shorthand() {
    let layered = || loader("reload = \"sh\"").env_prefix("APP");
    let config = layered().environment([("APP_RELOAD_ARGS", "-c,x")]).load(".").unwrap();
    assert_eq!(config.settings::<Settings>().unwrap().reload, command("sh", &["-c", "x"]));
    let origin = |config: &xcl::Config, path| config.origin(path).unwrap().to_string();
    assert_eq!([origin(&config, "reload.program"), origin(&config, "reload.args")], ["main.xcl:1", "APP_RELOAD_ARGS"]);
    assert_eq!(origin(&layered().load(".").unwrap(), "reload.args"), "default");
    assert_eq!(loaded(layered().environment([("APP_RELOAD", "zsh")])).reload, command("zsh", &[]));
    assert_eq!(loaded(layered().set_text("reload", "{ program = \"a\" }")).reload, command("a", &[]));
}

#[test]
fn the_kind_of_a_value_picks_the_variant_and_then_the_first_that_fits() {
    let name = |text: &str| Source::Name(text.to_owned());
    let table = [
        ("false", Source::Off(false)),
        ("\"false\"", name("false")),
        ("\"2s\"", Source::Every(Duration::from_secs(2))),
        ("[\"a\", [true]]", Source::Many(vec![name("a"), Source::Many(vec![Source::Off(true)])])),
        ("{ path = \"p\" }", Source::Local { path: "p".to_owned() }),
        ("{ git = \"g\" }", Source::Git { git: "g".to_owned(), branch: "main".to_owned(), token: None }),
    ];
    for (text, expected) in table {
        let settings: Settings = from_str(&format!("source = {text}\nthreads = 4")).unwrap();
        assert_eq!((&settings.source, &settings.threads), (&Some(expected), &Threads::Count(4)), "{text}");
        assert_eq!(from_str::<Settings>(&to_string(&settings).unwrap()).unwrap(), settings);
    }
}

#[test]
fn an_error_lists_the_forms_or_is_that_of_the_nearest_variant() {
    assert_has(report("threads = \"atuo\""), &["\"auto\", or whole number from 0 to 255", "did you mean"]);
    assert_has(report("threads = true"), &["\"auto\", or whole number from 0 to 255"]);
    assert_has(report("threads = 300"), &["255", "it takes: \"auto\""]);
    let misspelt = "source = {\n  git = \"g\"\n  brnach = \"b\"\n}";
    assert_eq!(problems(loader(misspelt).load(".")), [("unknown_attribute", 3)]);
    assert_has(report(misspelt), &["`branch`"]);
    assert_has(report("source = { pth = \"p\" }"), &["`path`"]);
}

#[test]
fn a_secret_in_a_variant_shows_in_no_report() {
    for value in
        ["{ git = \"g\", token = \"hunter2\", x = 1 }", "{ git = \"g\", tokn = \"hunter2\" }", "sensitive(\"hunter2\")"]
    {
        assert_lacks(report(&format!("source = {value}")), &["hunter2"]);
    }
    let config = loader("source = [{ git = \"g\", token = \"hunter2\" }]").load(".").unwrap();
    assert_lacks(config.to_text(Default::default()).unwrap(), &["hunter2"]);
}

#[test]
fn text_is_tried_as_each_variant_in_turn() {
    let set = |path, text| loaded(loader("source = { git = \"g\" }").set_text(path, text));
    assert_eq!((set("threads", "4").threads, set("threads", "auto").threads), (Threads::Count(4), Threads::Auto));
    assert_eq!(set("source", "true").source, Some(Source::Off(true)));
    assert_eq!(set("source", "x").source, Some(Source::Name("x".to_owned())));
    assert_eq!(set("source", "{ path = \"p\" }").source, Some(Source::Local { path: "p".to_owned() }));
    assert!(matches!(set("source.branch", "b").source, Some(Source::Git { branch, .. }) if branch == "b"));
    let from_environment = loaded(loader("").env_prefix("APP").environment([("APP_SOURCE_PATH", "p")]));
    assert_eq!(from_environment.source, Some(Source::Local { path: "p".to_owned() }));
    assert_has(loader("").set_text("threads", "300").load(".").unwrap_err(), &["255"]);
}

#[test]
fn a_value_that_would_be_read_as_another_variant_has_no_text() {
    let settings = Settings { source: Some(Source::Name("2s".to_owned())), ..from_str("").unwrap() };
    assert_has(to_string(&settings).unwrap_err(), &["source"]);
}

#[test]
fn deep_nesting_takes_no_exponential_time() {
    #[derive(Debug, Block)]
    #[xcl(untagged)]
    enum Tree {
        Left { next: Option<Box<Tree>>, left: bool },
        Right { next: Option<Box<Tree>>, right: bool },
    }
    #[derive(Debug, Block)]
    struct Root {
        tree: Tree,
    }
    let text = |innermost| format!("tree = {}{innermost}{}", "{ right = true, next = ".repeat(40), " }".repeat(40));
    assert!(matches!(from_str::<Root>(&text("null")).unwrap().tree, Tree::Right { .. }));
    assert_eq!(problems(from_str::<Root>(&text("1"))).len(), 1);
}

#[test]
fn docs_templates_and_the_schemas_json_know_the_forms() {
    let docs = registry().docs();
    assert_has(&docs, &["One for each core.", "stands for `program`", "one of these forms"]);
    assert_has(registry().template("settings").unwrap(), &["threads = \"auto\""]);
    let copy = Registry::from_json(&registry().to_json().unwrap()).unwrap();
    assert_eq!(copy.docs(), docs);
    let check = |text| loader_for(copy.clone(), &[("main.xcl", text)]).validate(".").is_ok();
    assert!(check("reload = \"sh\"\nthreads = 2") && !check("threads = \"many\""));
}

#[test]
fn a_type_that_is_its_own_form_is_refused() {
    #[derive(Clone, Block)]
    #[xcl(shorthand = "inner")]
    struct Endless {
        inner: Option<Box<Endless>>,
    }
    assert_has(Registry::new().settings::<Endless>().unwrap_err(), &["one of its own forms"]);
}

#[derive(Debug, Clone, Entity)]
struct Checkout {
    #[xcl(label)]
    name: String,
    source: Source,
    after: Option<Command>,
    #[xcl(computed)]
    commit: String,
}

struct Checkouts;

impl Provider for Checkouts {
    type Entity = Checkout;

    async fn create(&self, _: &Context, checkout: &mut Checkout) -> Result<(), ProviderError> {
        checkout.commit = "abc".to_owned();
        Ok(())
    }

    async fn update(&self, _: &Context, _: &Checkout, _: &mut Checkout) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &Checkout) -> Result<(), ProviderError> {
        Ok(())
    }
}

#[tokio::test]
async fn plans_and_state_see_into_the_forms() {
    let store = MemoryStore::default();
    let engine = |body: &str| {
        let text = format!("checkout \"a\" {{\n{body}\n}}\ncheckout \"b\" {{ source = checkout.a.commit }}");
        let mut registry = Registry::new();
        registry.provide("checkout", Checkouts).unwrap();
        Engine::new(loader_for(registry, &[("main.xcl", &text)]), store.clone())
    };
    let first = engine("source = { git = \"g\", token = \"hunter2\" }\nafter = \"make\"");
    let config = first.apply(first.plan(".").await.unwrap()).await.unwrap();
    assert_eq!(config.find::<Checkout>("checkout.b").unwrap().source, Source::Name("abc".to_owned()));
    let table = [
        ("source = { git = \"g\", token = \"hunter2\" }\nafter = { program = \"make\" }", None),
        ("source = { git = \"g\", token = \"hunter3\" }\nafter = \"make\"", Some("Update source.token")),
        ("source = \"x\"\nafter = \"cc\"", Some("Update source,after.program")),
        ("source = { path = \"p\" }\nafter = \"make\"", Some("Replace source")),
    ];
    for (body, expected) in table {
        let plan = engine(body).plan(".").await.unwrap();
        assert_lacks(&plan, &["hunter"]);
        let changed = plan.resources().iter().find(|it| it.address().name() == Some("a") && !it.changes().is_empty());
        let described = changed.map(|resource| {
            let paths = resource.changes().iter().map(xcl::Change::path).filter(|path| *path != "commit");
            format!("{:?} {}", resource.action(), paths.collect::<Vec<_>>().join(","))
        });
        assert_eq!(described.as_deref(), expected, "{body}");
    }
}
