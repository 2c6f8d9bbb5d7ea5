//! The fixes of diagnostics, and `validate --fix`.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{Sandbox, assert_has, loader};

const AROUND: &str = r#"variable "count" { default = 3 }
locals { stage = "dev" }
database "postgres" "main" { location = "db" }
cache "web1" { location = "a" }
module "eu" { source = "./region" }
"#;
const REGION: &str = "variable \"title\" { default = \"\" }\noutput \"host\" { value = \"eu\" }\n";

/// The one problem of a text that stands after `AROUND`, and the text with its fix.
fn fixed(text: &str) -> (xcl::Error, Option<String>) {
    let mut whole = format!("{AROUND}{text}");
    let error = loader(&[("main.xcl", &whole), ("region/main.xcl", REGION)]).load(".").unwrap_err();
    assert_eq!(error.diagnostics().len(), 1, "{error}");
    let Some(fix) = error.diagnostics()[0].fixes().first() else { return (error, None) };
    fix.edits().iter().rev().for_each(|edit| whole.replace_range(edit.start()..edit.end(), edit.text()));
    loader(&[("main.xcl", &whole), ("region/main.xcl", REGION)]).load(".").unwrap();
    (error, Some(whole[AROUND.len()..].to_owned()))
}

fn in_app(item: &str) -> String {
    format!("app \"web\" {{\n  image = \"é\"\n  {item} # é\n}}\n")
}

#[test]
fn a_fix_inside_a_block_changes_only_its_own_bytes() {
    let table = [
        ("prot = 80", "port = 80"),
        ("helth { path = \"/\" }", "health { path = \"/\" }"),
        ("default_endpoint = { prot = 1 }", "default_endpoint = { port = 1 }"),
        ("host = uper(\"a\")", "host = upper(\"a\")"),
        ("token = uper(\"a\")", "token = upper(\"a\")"),
        ("host = database.postgres.mian.location", "host = database.postgres.main.location"),
        ("host = database.postgers.main.location", "host = database.postgres.main.location"),
        ("host = databse.postgres.main.location", "host = database.postgres.main.location"),
        ("host = database.postgres.main[\"locaton\"]", "host = database.postgres.main[\"location\"]"),
        ("host = database.main.location", "host = database.postgres.main.location"),
        ("host = resource.cache.web1.location", "host = cache.web1.location"),
        ("host = { name = 1 }.nmae", "host = { name = 1 }.name"),
        ("host = module.eu.host", "host = module.eu.output.host"),
        ("host = module.eu.outputs.host", "host = module.eu.output.host"),
        ("host = locals.stage", "host = local.stage"),
        ("host = \"${stage}\"", "host = \"${local.stage}\""),
        ("token = var.count", "token = variable.count"),
        ("depends_on = [\"cache.wbe1\"]", "depends_on = [\"cache.web1\"]"),
        ("depends_on = cache.web1", "depends_on = [cache.web1]"),
        ("port = variable.count-1", "port = variable.count - 1"),
        ("port = database.postgres.main.port-1", "port = database.postgres.main.port - 1"),
        ("tags = [for n in [1] : n-1]", "tags = [for n in [1] : n - 1]"),
        ("debug = True", "debug = true"),
        ("disabled = no", "disabled = false"),
        ("host = NULL", "host = null"),
        ("host: \"a\"", "host = \"a\""),
        ("host:=\"a\"", "host = \"a\""),
        ("host \"a\"", "host = \"a\""),
        ("\"host\" = \"a\"", "host = \"a\""),
        ("host = \"a\";", "host = \"a\""),
        ("host = \"a\",", "host = \"a\""),
        ("health { path = \"/\" };", "health { path = \"/\" }"),
        ("tags = ['a', “b”]", "tags = [\"a\", \"b\"]"),
        ("host = '\"a\"'", "host = \"\\\"a\\\"\""),
        ("host = \"a”", "host = \"a\""),
        ("host = ${local.stage}", "host = local.stage"),
        ("port = variable.count-1-1", "port = variable.count - 1 - 1"),
        ("for_each = [1]\nport = eahc.value", "for_each = [1]\nport = each.value"),
        ("host = web", "host = \"web\""),
        ("host = local.Stage", "host = local.stage"),
        ("host = local.gaste", "host = local.stage"),
        ("token = 007", "token = \"007\""),
        ("host = 30s", "host = \"30s\""),
        ("host = nginx:1.27", "host = \"nginx:1.27\""),
        ("host = /var/log", "host = \"/var/log\""),
        ("host = ghcr.io/shop/web", "host = \"ghcr.io/shop/web\""),
        ("host = https://a.b/c?d=1#e", "host = \"https://a.b/c?d=1#e\""),
        ("tags = [1m, 2h]", "tags = [\"1m\", \"2h\"]"),
        ("tags = \"a\"", "tags = [\"a\"]"),
        ("tags = [\"a\" \"b\" # c\n\"d\"]", "tags = [\"a\", \"b\", # c\n\"d\"]"),
        ("labels = { a = 1 b = 2 }", "labels = { a = 1, b = 2 }"),
        ("database = \"database.postgres.main\"", "database = database.postgres.main"),
        ("database = main", "database = database.postgres.main"),
        ("settings {\na {\nb = 1\n}\n}", "settings = {\na = {\nb = 1\n}\n}"),
    ];
    for (wrong, right) in table {
        let (error, text) = fixed(&in_app(wrong));
        assert_eq!(text, Some(in_app(right)), "{error}");
    }
}

#[test]
fn a_fix_of_a_header_changes_only_its_own_bytes() {
    let table = [
        ("cahce \"a\" { location = 1 }", "cache \"a\" { location = 1 }"),
        ("database \"mysq\" \"a\" { location = 1 }", "database \"mysql\" \"a\" { location = 1 }"),
        ("resource \"cache\" \"a\" { location = 1 }", "cache \"a\" { location = 1 }"),
        ("cache.a {\nlocation = 1\n}", "cache \"a\" {\nlocation = 1\n}"),
        ("cache \"a\"\r\n{\r\nlocation = 1\r\n}", "cache \"a\" {\r\nlocation = 1\r\n}"),
        ("cache \"a\" # b\n{\nlocation = 1\n}", "cache \"a\" { # b\n\nlocation = 1\n}"),
        ("variable \"a\" {\ntype = \"any\"\ndefault = 1\n}", "variable \"a\" {\ntype = any\ndefault = 1\n}"),
        ("variable \"a\" {\ntype = strnig\ndefault = 1\n}", "variable \"a\" {\ntype = string\ndefault = 1\n}"),
        (
            "module \"a\" {\nsource = \"./region\"\nvariables = { titel = 1 }\n}",
            "module \"a\" {\nsource = \"./region\"\nvariables = { title = 1 }\n}",
        ),
    ];
    for (wrong, right) in table {
        let (error, text) = fixed(wrong);
        assert_eq!(text.as_deref(), Some(right), "{error}");
    }
}

#[test]
fn no_fix_is_offered_where_two_repairs_could_be_meant() {
    let items = [
        "post = 1",
        "imgae = \"again\"",
        "host = cache.web2.location",
        "host = db.internal",
        "host = cache.web1.location:80",
        "host = image",
        "host = \"${HOME}\"",
        "host = 'a\\b'",
        "port = eighty",
        "tags = \"a,b\"",
        "tags = local.stage",
        "host = cache.web1.",
        "host = local.state",
        "host = variable.mount",
        "host = module.eu.output.post",
        "host = { east = 1 }.last",
        "tags = [for name in [1] : game]",
        "depends_on = [cache.wet1]",
        "token = hunter2",
        "token = vault:db",
        "token = vault/db",
    ];
    for item in items {
        let (error, text) = fixed(&in_app(item));
        assert_eq!(text, None, "{error}");
    }
}

#[test]
fn no_word_is_quoted_into_a_sensitive_variable() {
    let secret = "variable \"pw\" {\nsensitive = true\ndefault = \"\"\n}\n";
    let plain = "variable \"pw\" {\ndefault = \"\"\n}\n";
    for (variable, is_fixed) in [(secret, false), (plain, true)] {
        for word in ["db_password", "vault:db"] {
            let module = format!("module \"m\" {{\nsource = \"./m\"\nvariables = {{ pw = {word} }}\n}}");
            let configurations = [
                [("main.xcl", &variable.replace("\"\"", word)[..]), ("a.vars", "")],
                [("main.xcl", variable), ("a.vars", &format!("pw = {word}"))],
                [("main.xcl", &module), ("m/main.xcl", variable)],
            ];
            for files in &configurations[..if word.contains(':') { 2 } else { 3 }] {
                let error = loader(files).load(".").unwrap_err();
                assert_eq!(!error.diagnostics()[0].fixes().is_empty(), is_fixed, "{error}");
            }
        }
    }
}

#[test]
fn the_same_letters_in_another_order_are_near() {
    #[derive(Debug, xcl::Choice)]
    enum Level {
        Debug,
        Info,
    }
    #[derive(Debug, xcl::Block)]
    struct Log {
        level: Level,
    }
    let error = xcl::from_str::<Log>("level = \"degub\"").unwrap_err();
    assert_eq!(error.diagnostics()[0].fixes()[0].message(), "write `debug`");
}

/// A directory in which the standalone binary knows the types of the cases.
fn sandbox(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    sandbox.write("schema.json", xcl_tests::types::registry().unwrap().to_json().unwrap());
    sandbox
}

const FIX: [&str; 5] = ["validate", "--schema", "schema.json", "--fix", "."];

#[test]
fn the_command_repairs_every_file_and_says_what_it_changed() {
    let root = "\u{feff}module \"a\" { source = \"./m\" }\r\nmodule \"b\" { source = \"./m\" }\r\nrunner {\r\n\tsever: ci; # why\r\n}";
    let sandbox = sandbox(&[("main.xcl", root), ("m/main.xcl", "output \"x\" { value = True }\n")]);
    let said = sandbox.xcl(&FIX).ok();
    assert_eq!(sandbox.read("main.xcl"), root.replace("sever: ci;", "server = \"ci\""));
    assert_eq!(sandbox.read("m/main.xcl"), "output \"x\" { value = true }\n");
    assert_has(&said, &["Fixed main.xcl:4: write `server` (unknown attribute `sever`)", "The configuration is valid."]);
    assert_eq!(said.lines().count(), 6, "{said}");
}

#[test]
fn the_command_leaves_a_valid_file_alone_and_reports_what_it_cannot_fix() {
    let sandbox = sandbox(&[("a.xcl", "runner   { server=1 }"), ("b.xcl", "app \"a\" {\n  prot = 1\n}\n")]);
    let modified = || sandbox.path("a.xcl").metadata().unwrap().modified().unwrap();
    let before = modified();
    let ran = sandbox.xcl(&[&FIX[..], &["--json"]].concat());
    let printed: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((ran.status, modified()), (1, before));
    assert_eq!(printed["fixed"][0]["fix"], "write `port`");
    assert_eq!(printed["diagnostics"][0]["code"], "missing_attribute");
}

#[test]
fn the_command_ends_when_fixes_undo_each_other() {
    let uses = "module \"a\" {\nsource = \"./m\"\nvariables = { o = { name = 1 } }\n}\n\
        module \"b\" {\nsource = \"./m\"\nvariables = { o = { names = 1 } }\n}\n";
    let module = "variable \"o\" {}\noutput \"x\" { value = variable.o.name }\n";
    let sandbox = sandbox(&[("main.xcl", uses), ("m/main.xcl", module)]);
    let ran = sandbox.xcl(&FIX);
    assert_eq!((ran.status, ran.out.as_str(), sandbox.read("m/main.xcl").as_str()), (1, "", module));
}

const VALID: &str = r#"# The shop.
variable "count" {
  default = 3
}

database "postgres" "main" {
  location = "db-é" # inside
}

module "eu" {
  source = "./region"
}

app "web" {
  image = "nginx:1.27"
  host = module.eu.output.host
  replicas = variable.count - 1
  debug = true
  database = database.postgres.main
  tags = [
    "blue",
    upper("green"),
  ]
  labels = {
    timeout = "30s"
  }
  health {
    path = "/healthz"
  }
}
"#;

/// Each is a part of `VALID`, and a mistaken way to write it.
const SLIPS: [(&str, &str); 25] = [
    ("default =", "defualt ="),
    ("= 3", "= 3;"),
    ("database \"", "databse \""),
    ("\"postgres\"", "\"postgers\""),
    ("\"db-é\"", "'db-é'"),
    ("\"./region\"", "“./region”"),
    ("\"web\" {", "\"web\"\n{"),
    ("image =", "image:"),
    ("\"nginx:1.27\"", "nginx:1.27"),
    (".output.host", ".host"),
    ("replicas", "replcas"),
    ("variable.count", "var.count"),
    (" - 1", "-1"),
    ("true", "True"),
    ("\n  database =", ",\n  database ="),
    ("database.postgres.main", "\"database.postgres.main\""),
    ("database.postgres.main", "database.main"),
    (".main", ".mian"),
    ("\"blue\",", "\"blue\""),
    ("\"blue\"", "blue"),
    ("upper", "uper"),
    ("labels =", "labels"),
    ("\"30s\"", "30s"),
    ("health {", "helth {"),
    ("\"/healthz\"", "/healthz"),
];

#[test]
fn the_command_gives_back_a_valid_file_that_was_broken_in_these_ways() {
    let config = Config { cases: 150, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() };
    let sandbox = sandbox(&[("region/main.xcl", REGION)]);
    let slips = proptest::sample::subsequence(SLIPS.to_vec(), 1..12);
    let check = |(slips, line_end): (Vec<(&str, &str)>, &str)| {
        let broken = slips.iter().fold(VALID.to_owned(), |text, (right, wrong)| text.replacen(right, wrong, 1));
        sandbox.write("main.xcl", broken.replace('\n', line_end));
        let ran = sandbox.xcl(&FIX);
        prop_assert_eq!(sandbox.read("main.xcl"), VALID.replace('\n', line_end), "{}{}", ran.out, ran.err);
        prop_assert_eq!(ran.status, 0);
        Ok(())
    };
    TestRunner::new(config).run(&(slips, proptest::sample::select(vec!["\n", "\r\n"])), check).unwrap();
}
