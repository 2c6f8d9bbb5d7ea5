//! The loader's options, and what a `Config` gives.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use xcl::{Block, Limits, Loader, Registry, Sensitive, Value};
use xcl_tests::types::{App, Cache, registry};

use crate::support::{Sandbox, assert_has, assert_lacks, eval, load, loader, loader_for, output, problems};

#[test]
fn entities_come_dependencies_first_and_then_as_written() {
    let text = "cache \"a\" { location = cache.c.location }\ncache \"b\" { location = variable.v }\nmodule \"m\" { source = \"m\" }\n\
        cache \"c\" { location = \"c\" }\ncache \"d\" { location = \"d\" }\nvariable \"v\" { default = 1 }\n";
    let config = loader(&[("main.xcl", text), ("m/main.xcl", "cache \"x\" { location = 1 }")]).load(".").unwrap();
    let order: Vec<String> = config.all::<Cache>().map(|(address, _)| address.to_string()).collect();
    assert_eq!(order, ["cache.c", "cache.a", "cache.b", "module.m.cache.x", "cache.d"]);
    let edges: Vec<String> = config.graph().edges().map(|(from, to, field)| format!("{from} {to} {field}")).collect();
    assert_eq!(edges, ["cache.a cache.c location", "cache.b variable.v location"]);
    assert_has(config.find::<Cache>("cache.aa").unwrap_err(), &["did you mean `cache.a`?"]);
    assert_has(config.find::<App>("cache.a").unwrap_err(), &["not of the type App"]);
    fn shared<T: Send + Sync>(_: &T) {}
    shared(&config);
}

#[test]
fn values_addresses_and_metas_cross_threads_and_panics() {
    fn crosses<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + 'static>(value: &T) -> String {
        let copy = value.clone();
        std::thread::spawn(move || format!("{copy:?}")).join().unwrap()
    }
    let config = load("cache \"a\" { location = \"l\" }").unwrap();
    let (address, cache) = config.all::<Cache>().next().unwrap();
    assert_has(crosses(address), &["cache.a"]);
    assert_has(crosses(&cache.meta), &["Meta { id: \"cache.a\", name: \"a\", key: None, "]);
    assert_has(crosses(config.value("cache.a").unwrap()), &["location = \"l\""]);
}

#[test]
fn variables_rank_from_default_to_application() {
    let declarations: String =
        "abcde".chars().map(|name| format!("variable \"{name}\" {{ default = \"default\" }}\n")).collect();
    let main = declarations + &output("[variable.a, variable.b, variable.c, variable.d, variable.e]");
    let files = [
        ("c/main.xcl", main.as_str()),
        ("c/z.vars", "b = \"beside\"\nc = \"beside\""),
        ("prod.vars", "c = \"named\"\nd = \"named\""),
    ];
    let loader = loader(&files)
        .variables_file("prod.vars")
        .environment([("XCL_VAR_d", "env"), ("XCL_VAR_e", "env")])
        .variable("e", "app");
    for path in ["c", "c/main.xcl"] {
        assert_eq!(
            loader.load(path).unwrap().value("output.x").unwrap(),
            &["default", "beside", "named", "env", "app"].into()
        );
    }
    assert_has(loader.clone().variables_file("gone.vars").load("c").unwrap_err(), &["cannot read gone.vars"]);
    assert_has(loader.variable("a", f64::NAN).load("c").unwrap_err(), &["NaN"]);
}

#[test]
fn a_module_is_read_once_and_its_mistakes_are_reported_once() {
    struct Counting(xcl::MemoryFileSystem, std::sync::Arc<std::sync::atomic::AtomicUsize>);
    impl xcl::FileSystem for Counting {
        fn read(&self, path: &std::path::Path, limit: u64) -> std::io::Result<Vec<u8>> {
            self.1.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            self.0.read(path, limit)
        }
        fn list(&self, path: &std::path::Path) -> std::io::Result<Vec<std::ffi::OsString>> {
            self.0.list(path)
        }
        fn canonicalize(&self, path: &std::path::Path) -> std::io::Result<std::path::PathBuf> {
            self.0.canonicalize(path)
        }
    }
    let uses: String = (0..1000)
        .map(|i| format!("module \"m{i}\" {{\n  source = \"./m/../m\"\n  variables = {{ n = {i} }}\n}}\n"))
        .collect();
    let module = "variable \"n\" {}\napp \"a\" {\n  colour = 1\n  port = \"p${variable.n}\"\n}\n";
    let (files, reads) = (
        xcl::MemoryFileSystem::new().with_file("main.xcl", uses).with_file("m/main.xcl", module),
        std::sync::Arc::default(),
    );
    let error = loader(&[]).file_system(Counting(files, std::sync::Arc::clone(&reads))).load(".");
    assert_eq!(error.as_ref().unwrap_err().diagnostics()[0].file(), Some("m/main.xcl".as_ref()));
    assert_eq!(problems(error), [("missing_attribute", 2), ("unknown_attribute", 3), ("invalid_value", 4)]);
    assert_eq!(reads.load(std::sync::atomic::Ordering::Relaxed), 2);
}

#[test]
fn a_disabled_module_still_needs_its_source() {
    let text = "module \"m\" { disabled = true }\noutput \"o\" { value = module.m.output.o }";
    assert_eq!(problems(load(text)), [("missing_attribute", 1)]);
}

#[test]
fn unknown_flows_through_expressions_when_validating() {
    let loader = loader(&[("main.xcl", "app \"a\" { image = \"x\" }\ncache \"c\" { location = app.a.endpoint }\n")]);
    assert_has(loader.load(".").unwrap_err(), &["app.a.endpoint is computed"]);
    let preview = loader.validate(".").unwrap();
    let table = [
        ("\"${U}/x\"", "?"),
        ("U + 1", "?"),
        ("U == 1", "?"),
        ("U ? 1 : 1 / 0", "?"),
        ("false && U", "false"),
        ("upper(U)", "?"),
        ("slugify(U)", "?"),
        ("[for x in U : x]", "?"),
        ("[for x in [1, U] : x]", "[1, ?]"),
        ("{ (U) = 1 }", "?"),
        ("[1][U]", "?"),
        ("U[*].a", "?"),
        ("try(U, 1)", "?"),
        ("len([U])", "1"),
        ("merge({ a = U }, { b = 1 }).b", "1"),
        ("[U] == null", "false"),
        ("max(U...)", "?"),
        ("sensitive(U)", "(sensitive)"),
    ];
    for (expression, expected) in table {
        let value = preview.eval(&expression.replace('U', "app.a.endpoint")).unwrap();
        assert_eq!(value.to_string().replace("(known after apply)", "?"), expected, "{expression}");
    }
    assert_eq!(
        problems(
            crate::support::loader(&[(
                "a.xcl",
                "app \"a\" { image = 1 }\nrunner {\n  disabled = app.a.endpoint == 1\n}"
            )])
            .validate(".")
        ),
        [("invalid_value", 3)]
    );
}

#[test]
fn the_applications_functions() {
    #[derive(Block)]
    struct Point {
        x: i32,
        #[xcl(default = 1)]
        y: i32,
    }
    let mut registry = Registry::new();
    registry.function("area", |point: Point, scale: Option<i32>| point.x * point.y * scale.unwrap_or(1)).unwrap();
    registry.function("sum", |text: String| text.parse::<u8>().map_err(|error| format!("{text}: {error}"))).unwrap();
    let eval = |expression| loader_for(registry.clone(), &[("a.xcl", "")]).validate(".").unwrap().eval(expression);
    assert_eq!(eval("[area({ x = \"3\" }, null), area({ x = 3, y = 2 }, 2), sum(7)]").unwrap(), [3, 12, 7].into());
    assert_has(eval("sum(\"seven\")").unwrap_err(), &["seven: invalid digit"]);
    assert_lacks(eval("sum(sensitive(\"seven\"))").unwrap_err(), &["seven"]);
    assert_has(eval("area()").unwrap_err(), &["takes 2 arguments"]);
    assert_eq!(eval("area({ x = 1 }, \"two\")").unwrap_err().diagnostics()[0].column(), Some(17));
}

#[test]
fn a_wrong_argument_is_reported_at_that_argument() {
    for (expression, fault) in [
        ("substr(\"abc\", 1, [])", "[]"),
        ("format(\"%s %d\", 1, \"x\")", "\"x\""),
        ("join(\",\", [1], 2)", "2"),
        ("range(0, 5, 0.0)", "0.0"),
    ] {
        assert_eq!(
            eval(expression).unwrap_err().diagnostics()[0].column(),
            Some(11 + expression.rfind(fault).unwrap()),
            "{expression}"
        );
    }
}

#[test]
fn a_settings_file_reaches_outside_only_through_a_loader() {
    #[derive(Debug, Block)]
    struct Settings {
        user: String,
    }
    assert_has(xcl::from_str::<Settings>("user = env(\"USER\")").unwrap_err(), &["Loader::load_as"]);
    assert_eq!(
        problems(xcl::from_str::<Settings>("user = variable.x\nusr = 1")),
        [("reference", 1), ("unknown_attribute", 2)]
    );
    let loader = loader(&[("s.xcl", "user = slugify(\"${env(\"WHO\")} ${file(\"name\")}\")"), ("name", "B")])
        .environment([("WHO", "A")]);
    assert_eq!(loader.load_as::<Settings>("s.xcl").unwrap().user, "a-b");
    let sandbox = Sandbox::new(&[("s.xcl", "\u{feff}user = upper(\"x\")\r\n")]);
    assert_eq!(xcl::from_path::<Settings>(sandbox.path("s.xcl")).unwrap().user, "X");
}

#[test]
fn what_cannot_be_read_is_named_with_its_cause() {
    let sandbox = Sandbox::new(&[("empty/notes.txt", "")]);
    sandbox.write("wide/MAIN.XCL", "\u{feff}a = 1".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    sandbox.write("latin/main.xcl", b"\n# caf\xe9\n");
    let table = [
        ("gone", "gone: No such file"),
        ("empty", "no .xcl file"),
        ("wide", "MAIN.XCL: line 1 is not UTF-8"),
        ("empty/../latin", "main.xcl: line 2 is not UTF-8"),
    ];
    for (path, message) in table {
        let error = Loader::new(registry().unwrap()).load(sandbox.path(path)).unwrap_err();
        assert_lacks(error.diagnostics()[0].file().unwrap().display(), &[".."]);
        assert_has(error, &[message]);
    }
}

#[test]
fn limits_can_be_lowered() {
    let table = [
        (Limits::new().file_size(20), "1", "20 bytes, the limit for a file"),
        (Limits::new().value_size(100), "range(10)", "100 bytes, the limit for a value"),
        (Limits::new().value_depth(2), "[[[1]]]", "more than 2 deep"),
        (Limits::new().number_digits(25), "1e20 * 1e20", "more than 25 digits"),
        (Limits::new().entities(0), "1", "more than 0 entities"),
        (Limits::new().evaluation(0), "[for n in range(100) : n]", "the limit for evaluation"),
    ];
    for (limits, expression, message) in table {
        assert_has(loader(&[("a.xcl", &output(expression))]).limits(limits).load(".").unwrap_err(), &[message]);
    }
}

#[test]
fn secrets_show_only_when_revealed() {
    let secret = Sensitive::new("hunter2".to_owned());
    let value = Value::from(vec![Value::from(1), secret.clone().into()]);
    assert_lacks(
        format!("{secret} {secret:?} {value} {value:#?} {}", serde_json::json!([&secret, &value])),
        &["hunter2"],
    );
    assert_eq!((value.is_sensitive(), value.as_list().unwrap()[1].as_str()), (true, None));
    assert_eq!(value.reveal().to_string(), "[1, \"hunter2\"]");
    assert_lacks(serde_json::from_str::<Sensitive<u8>>("\"hunter2\"").unwrap_err(), &["hunter2"]);
    assert_lacks(format!("{:?}", load("app \"a\" {\n  image = 1\n  token = \"hunter2\"\n}").unwrap()), &["hunter2"]);
}

#[test]
fn templates_have_conditions_and_loops() {
    let template = "{{#if on}}{{#each hosts}}{{@index}}={{ trim this }};{{/each}}{{else}}off{{/if}}{{ nothing }}{{ n }} <{{ quote n }}>\n";
    let main = output("template_file(\"t\", { on = true, hosts = [\" a \", \"b&\"], n = 1e21 })");
    let config = loader(&[("a.xcl", &main), ("t", template)]).load(".").unwrap();
    assert_eq!(
        config.value("output.x").unwrap().as_str(),
        Some("0=a;1=b&;1000000000000000000000 <\"1000000000000000000000\">\n")
    );
}

#[test]
fn work_on_several_threads_keeps_its_order() {
    let texts = |field: &str| -> Vec<(String, String)> {
        let app = |i: usize| format!("app \"a{i}\" {{\n  image = \"i{i}\"\n  {field} = {i}\n}}\n");
        (0..20).map(|file| (format!("{file:02}.xcl"), (file * 50..(file + 1) * 50).map(app).collect())).collect()
    };
    let load = |texts: Vec<(String, String)>| {
        loader(&texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>()).load(".")
    };
    let config = load(texts("port")).unwrap();
    let apps = config.all::<xcl_tests::types::App>().map(|(address, app)| (address.to_string(), app.port.unwrap()));
    assert!(apps.eq((0..1000).map(|i| (format!("app.a{i}"), i))));
    let error = load(texts("prot")).unwrap_err();
    let entities = error.diagnostics().iter().map(|found| found.entity().unwrap().to_owned());
    assert!(entities.eq((0..1000).map(|i| format!("app.a{i}"))));
}

#[test]
fn a_template_sees_outer_names_and_those_of_helpers() {
    let main = output("template_file(\"t\", { hosts = [{ n = \"a\" }, { n = \"b\" }], port = 80, len = 3, or = 4 })");
    let config =
        loader(&[("main.xcl", &main), ("t", "{{#each hosts}}{{n}}:{{port}} {{/each}}{{len}}{{or}}")]).load(".");
    assert_eq!(config.unwrap().value("output.x").unwrap(), &"a:80 b:80 34".into());
}

#[test]
fn each_problem_around_a_module_is_one_error() {
    let module = "variable \"port\" {}\nvariable \"image\" {}\napp \"a\" {\n  image = variable.image\n  port = variable.port\n}\n";
    let uses = |name: &str, rest: &str| format!("module \"{name}\" {{\n  source = \"m\"\n  {rest}\n}}\n");
    let port = |name: &str, port: u32| uses(name, &format!("variables = {{ image = 1, port = {port} }}"));
    let table: [(String, &[_]); 8] = [
        (port("a", 70000) + &port("b", 80000), &[("invalid_value", 5), ("invalid_value", 5)]),
        (port("a", 70000) + &port("b", 70000), &[("invalid_value", 5)]),
        (uses("a", "variables = { port = cache.gone.location }"), &[("reference", 3), ("variable", 2)]),
        (uses("a", "variables = { port = 1, zzzzzz = 2 }"), &[("variable", 3), ("variable", 2)]),
        (uses("a", "variables = { port = 1, imgae = 2 }"), &[("variable", 3)]),
        (uses("a", "variables = { port = 1 }\n  image = 2"), &[("unknown_attribute", 4)]),
        ("module \"a\" { source = null }".to_owned(), &[("module", 1)]),
        ("module \"a\" { source = [] }".to_owned(), &[("module", 1)]),
    ];
    for (main, expected) in table {
        assert_eq!(problems(loader(&[("main.xcl", &main), ("m/main.xcl", module)]).load(".")), expected, "{main}");
    }
    let (main, cyclic) = (uses("a1", "") + &uses("a11", ""), "cache \"c\" { location = cache.c.location }");
    assert_eq!(problems(loader(&[("main.xcl", &main), ("m/main.xcl", cyclic)]).load(".")), [("cycle", 1)]);
}

#[test]
fn one_slip_is_one_error() {
    for text in ["cache \"a {\n  location = \"x\"\n}\n", "cache a\" {\n}\n", "output \"x\" { value = \"a\" < \"b\" }"] {
        assert_eq!(
            problems(loader(&[("main.xcl", text)]).load(".")).iter().map(|found| found.1).collect::<Vec<_>>(),
            [1]
        );
    }
}
