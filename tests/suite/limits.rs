//! No input overflows a 2 MiB stack, runs away or exhausts memory: each meets a limit that its error names.

use crate::support::{Ran, Sandbox, TASKS, assert_has, eval, load, output};

const DEEP: usize = 200_000;

/// Validates in a real process with 4 GiB of memory and 2 MiB of stack.
#[track_caller]
pub fn assert_meets(limit: &str, files: &[(&str, &str)]) {
    let script = format!("ulimit -v 4194304; ulimit -s 2048; exec '{TASKS}' validate .");
    let report = Ran::of(&mut Sandbox::new(files).command("sh", &["-c", &script])).fails(1);
    assert!(report.len() < 2000, "{} bytes: {:.2000}", report.len(), report);
    assert_has(report, &["error[limit]", limit]);
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

const NESTINGS: [(&str, &str); 10] = [
    ("[", "]"),
    ("(", ")"),
    ("{a=", "}"),
    ("\"${", "}\""),
    ("abs(", ")"),
    ("[for x in [1] : ", "]"),
    ("-(", ")"),
    ("true ? 1 : ", ""),
    ("<<E\n${", "}\nE\n"),
    ("[1, 1][", "]"),
];

#[test]
fn deep_nesting() {
    for (open, close) in NESTINGS.into_iter().chain([("!", ""), ("- ", ""), ("[", ""), ("", "[*]")]) {
        assert_meets("64 deep", &[("a.xcl", &output(&nested(open, "1", close, DEEP)))]);
    }
    assert_meets("128 operators", &[("a.xcl", &output(&nested("1 + ", "1", "", DEEP)))]);
    assert_meets("64 deep", &[("a.xcl", &nested("runner {\n", "", "}\n", DEEP))]);
    assert_meets("64 deep", &[("a.xcl", &nested("runner {\n", "", "", DEEP))]);
    assert_meets("128 deep", &[("a.xcl", &output(&format!("jsondecode(\"{}\")", nested("[", "", "]", DEEP))))]);
    let template = output("template_file(\"t\", {})");
    assert_meets("the limit for a template", &[("a.xcl", &template), ("t", &nested("{{#if a}}", "", "{{/if}}", DEEP))]);
}

#[test]
fn the_deepest_that_is_allowed_fits_the_stack() {
    let run = || {
        for (open, close) in
            NESTINGS.into_iter().filter(|(open, _)| *open != "-(").chain([("1+1*len({for v in [1] : v => ", "})")])
        {
            let depth = if close == "})" { 31 } else { 63 };
            eval(&nested(open, "1", close, depth)).unwrap();
        }
        assert_eq!(eval(&nested("(", &nested("1 + ", "1", "", 128), ")", 64)).unwrap(), 129.into());
        let deep = eval(&format!("jsondecode(\"{}\")", nested("[", "", "]", 128))).unwrap();
        assert_eq!(serde_json::to_string(&deep).unwrap(), deep.to_string());
        assert_eq!(nested("a {\n", "b = 1\n", "}\n", 64).parse::<xcl::Document>().unwrap().keys().len(), 1);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn values_that_double() {
    for (seed, step, limit) in [
        ("\"ab\"", "\"${V}${V}\"", "64 MiB"),
        ("[1]", "[V, V]", "64 MiB"),
        ("[1]", "concat(V, V)", "64 MiB"),
        ("3", "V * V", "10000 digits"),
        ("1", "[V]", "128 deep"),
    ] {
        let steps = (1..200).map(|i| {
            format!("variable \"v{i}\" {{ default = {} }}\n", step.replace('V', &format!("variable.v{}", i - 1)))
        });
        assert_meets(
            limit,
            &[("a.xcl", &steps.fold(format!("variable \"v0\" {{ default = {seed} }}\n"), |text, step| text + &step))],
        );
    }
}

#[test]
fn functions_that_ask_for_too_much() {
    let table = [
        ("range(1e12)", "64 MiB"),
        ("try(range(1e12), 1)", "64 MiB"),
        ("setproduct(range(1000), range(1000), range(1000))", "64 MiB"),
        ("format(\"%99999999999d\", 1)", "64 MiB"),
        ("format(\"%.99999999999f\", 1)", "10000 digits"),
        ("formatlist(\"%9999999d\", range(1000))", "64 MiB"),
        ("indent(1e12, \"a\\nb\")", "64 MiB"),
        ("join(format(\"%999999s\", 1), range(9999))", "64 MiB"),
        ("replace(format(\"%99999s\", 1), \"\", format(\"%99999s\", 1))", "64 MiB"),
        ("1e999999999", "10000 digits"),
        ("\"1e-999999999999\" + 0", "10000 digits"),
        ("regex(\"(((a{100}){100}){100})\", \"a\")", "the limit for a pattern"),
        ("file(\"/dev/zero\")", "64 MiB, the limit for a file"),
    ];
    table.into_iter().for_each(|(expression, limit)| assert_meets(limit, &[("a.xcl", &output(expression))]));
}

#[test]
fn loops_that_run_away() {
    assert_meets("64 MiB", &[("a.xcl", &output(&nested("[for x in range(100) : ", "x", "]", 6)))]);
    assert_meets(
        "the limit for evaluation",
        &[("a.xcl", &output(&nested("len([for x in range(1000) : ", "x", "])", 5)))],
    );
    let template = nested("{{#each @root.n}}", "", "{{/each}}", 8);
    assert_meets(
        "the limit for evaluation",
        &[("a.xcl", &output("template_file(\"t\", { n = range(100) })")), ("t", &template)],
    );
}

#[test]
fn modules_that_fan_out_or_nest() {
    for (levels, uses, limit) in [(30, 10, "1000000 entities"), (40, 1, "32 deep")] {
        let module = |level| {
            (0..uses)
                .map(|name| {
                    format!("module \"m{name}\" {{ source = \"{}l{level}\" }}\n", if level == 0 { "" } else { "../" })
                })
                .collect()
        };
        let mut files: Vec<(String, String)> =
            (0..levels).map(|level| (format!("l{level}/a.xcl"), module(level + 1))).collect();
        files.extend([("a.xcl".to_owned(), module(0)), (format!("l{levels}/a.xcl"), String::new())]);
        assert_meets(limit, &files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    }
}

#[test]
fn an_error_on_a_very_long_line_is_short() {
    let error = eval(&format!("[{}cache.gone.location, {}]", "1, ".repeat(DEEP / 3), "2, ".repeat(1000))).unwrap_err();
    assert!(error.to_string().len() < 1000);
    assert_has(error, &["main.xcl:2:200010", "cache.gone.location"]);
    assert!(eval(&"x".repeat(DEEP)).unwrap_err().to_string().len() < 1000);
}

#[test]
fn a_chain_of_a_hundred_thousand_references() {
    let chain: String = (0..100_000).map(|i| format!("output \"o{i}\" {{ value = output.o{} }}\n", i + 1)).collect();
    assert_eq!(
        load(&format!("{chain}output \"o100000\" {{ value = 7 }}")).unwrap().value("output.o0").unwrap(),
        &7.into()
    );
    let cycle = load(&format!("{chain}output \"o100000\" {{ value = output.o0 }}")).unwrap_err();
    assert_eq!(cycle.diagnostics().len(), 1);
    assert_has(cycle, &["100001 in all"]);
}

#[test]
fn work_that_hides_behind_small_values() {
    let rereading = output(r#"len(regexall(".*[^ ]| ", format("%300000s", "")))"#);
    assert_meets("the limit for evaluation", &[("a.xcl", &rereading)]);
    assert_eq!(eval(r#"len(regexall(" ", format("%100000s", "")))"#).unwrap(), 100_000.into());
    let outputs: String = (0..200).map(|i| format!("output \"o{i}\" {{ value = variable.b }}\n")).collect();
    let shared = format!("variable \"b\" {{ default = format(\"%50000000s\", \"\") }}\n{outputs}");
    assert_meets("the limit for evaluation", &[("a.xcl", &shared)]);
}
