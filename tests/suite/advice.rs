//! Reports that name the cause of a mistake, and say what to write.

use std::path::{Path, PathBuf};

use insta::assert_snapshot;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::support::{assert_has, assert_lacks, eval, load, problems};

fn mistakes() -> Vec<PathBuf> {
    let entries = Path::new("cases/mistakes").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|path| path.is_file()).collect();
    files.sort();
    files
}

#[test]
fn forty_mistakes_get_one_report_each() {
    let files = mistakes();
    assert_eq!(files.len(), 40);
    let loader = xcl::Loader::new(xcl_tests::types::registry().unwrap());
    let errors: Vec<xcl::Error> = files.iter().map(|file| loader.load(file).unwrap_err()).collect();
    assert_snapshot!(errors.iter().map(|error| format!("{error}\n\n")).collect::<String>().replace('\\', "/"));
    for error in errors {
        assert_eq!(error.diagnostics().len(), 1, "{error}");
    }
}

#[test]
fn a_habit_is_one_error_that_names_it() {
    let table = [
        ("host = \"${URL:-http://localhost}\"", "env(\"URL\")"),
        ("host = <<E\n${A:-30s}\nE", "$${"),
        ("host = ${HOME}", "env(\"HOME\")"),
        ("host = \"${{ github.ref }}\"", "$${{"),
        ("host = env.HOME", "env(\"HOME\")"),
        ("host = \"${TAG-latest}\"", "env(\"TAG\")"),
        ("host = \"a\" + \"b\" + \"c\"", "${"),
        ("host = \"a\" . \"b\"", "${"),
        ("host = \"a\".upper()", "upper(value)"),
        ("tags = (\"a\", \"b\")", "[a, b]"),
        ("tags = {\"a\", \"b\"}", "[a, b]"),
        ("host = db.internal", "needs quotes"),
        ("host = 10.0.0.1", "needs quotes"),
        ("host = hello there", "needs quotes"),
        ("host = #fff", "start a comment"),
        ("host = variable.a + \"b\"", "${"),
        ("host = if true then 1 else 2", "? this : that"),
        ("debug = true and false", "&&"),
        ("tags = \"a,b\"", "[\"a\", \"b\"]"),
        ("tags = [\n<<<<<<< HEAD\n\"a\",\n=======\n\"b\",\n>>>>>>> main\n]", "conflict"),
        ("port = \"variable.a\"", "without quotes"),
        ("health {\n    path = \"/\"\n    port = 1\n  }", "move it out of the `health` block"),
        ("path = \"/\"\n  health {}", "move it into the `health` block"),
        ("health {\n    path = image\n  }", "local.image"),
    ];
    for (item, advice) in table {
        let text = format!("variable \"a\" {{ default = 1 }}\napp \"web\" {{\n  image = \"x\"\n  {item}\n}}\n");
        let error = load(&text).unwrap_err();
        assert_eq!(error.diagnostics().len(), 1, "{error}");
        assert_has(&error, &[advice]);
    }
}

#[test]
fn a_conflict_is_one_error_also_where_both_sides_open_a_block() {
    let text = "<<<<<<< HEAD\napp \"a\" {\n||||||| base\napp \"c\" {\n=======\napp \"b\" {\n>>>>>>> main\n  image = \"x\"\n}\n";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        assert_eq!(problems(load(&text)), [("syntax", 1)]);
    }
    assert_eq!(eval("<<E\n<<<<<<< text\n=======\nE").unwrap(), "<<<<<<< text\n=======\n".into());
}

#[test]
fn a_missing_brace_is_placed_by_the_indentation() {
    let table = [
        ("app \"a\" {\n\thealth {\n\t\tpath = \"/\"\n}\n", 2, "after line 3"),
        ("app \"a\" {\n  health {\n    path = \"/\"\n\n  image = \"x\"\n}\n", 2, "after line 3"),
        ("app \"a\" {\n  health {\n    path = \"/\"\n  }\n\napp \"b\" { image = \"x\" }\n", 1, "after line 4"),
        ("app \"a\" {\n  labels = {\n    a = \"b\"\n  image = \"x\"\n}\n", 2, "add the `}`"),
        ("app \"a\"\n  image = \"x\"\n}\n", 1, "add `{`"),
    ];
    for (text, line, advice) in table {
        assert_eq!(problems(load(text)), [("syntax", line)], "{text}");
        assert_has(load(text).unwrap_err(), &[advice]);
    }
}

#[test]
fn neither_advice_nor_a_fix_holds_a_secret() {
    let items = [
        "token = hunter2",
        "token = hunter2:1",
        "token = 2hunter2",
        "token = 'hunter2'",
        "token = “hunter2”",
        "token = hunter2/hunter2",
        "token = $hunter2",
        "token = \"${PASSWORD:-hunter2}\"",
        "token = \"a${hunter2:b}\"",
        "token = \"hunter2\";",
        "token = \"hunter2\" + 1",
        "token = \"\"\"hunter2\"\"\"",
        "token = https://a:hunter2@host",
        "token: hunter2",
        "token \"hunter2\"",
        "token:\n    - hunter2",
        "token = \"a\n[hunter2]",
        "hunter2+a==",
        "\"hunter2\"",
        "token = |\n    hunter2",
        "tags = sensitive(\"hunter2\")",
    ];
    for item in items {
        let error = load(&format!("app \"web\" {{\n  image = \"x\"\n  {item}\n}}\n")).unwrap_err();
        assert_lacks(format!("{error} {:?} {}", error.diagnostics(), json!(error.diagnostics())), &["unter2"]);
    }
}

#[test]
fn a_plain_document_names_the_habit_of_the_shell() {
    let error = "a = \"${X:-2}\"".parse::<xcl::Document>().unwrap_err();
    assert_has(&error, &["shell", "`$${`", "a = \"${X:-***}\""]);
    assert_lacks(&error, &["env(", "-2"]);
}

/// Every error renders, and each of its fixes can be applied to the text.
fn assert_fixes_fit(text: &str) {
    let Err(error) = load(text) else { return };
    assert!(!error.to_string().is_empty());
    for fix in error.diagnostics().iter().flat_map(|found| found.fixes()) {
        assert!(fix.edits().windows(2).all(|pair| pair[0].end() <= pair[1].start()), "{text}");
        assert!(fix.edits().iter().all(|edit| text.get(edit.start()..edit.end()).is_some()), "{text}");
    }
}

#[test]
fn a_mistake_is_reported_alike_however_the_file_is_saved() {
    let outcome = |text: &str| {
        let error = load(text).unwrap_err();
        let each = |found: &xcl::Diagnostic| json!([found.message(), found.line(), found.notes(), found.fixes().len()]);
        error.diagnostics().iter().map(each).collect::<Vec<_>>()
    };
    for text in mistakes().iter().map(|file| std::fs::read_to_string(file).unwrap()) {
        let saved = format!(
            "\u{feff}{}",
            text.trim_end().replace('\n', "\r\n").replace("\n  ", "\n\t").replace("\t  ", "\t\t")
        );
        assert_eq!(outcome(&saved), outcome(&text), "{text}");
    }
}

#[test]
fn no_text_gives_a_fix_that_does_not_fit_it() {
    let texts: Vec<String> = mistakes().iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let marks = [
        "",
        "é",
        "“",
        "”",
        "'",
        "\"",
        "\n",
        "\r\n",
        "{",
        "}",
        "[",
        "]",
        "(",
        ".",
        ",",
        ";",
        ":",
        "=",
        "$",
        "${",
        "%{ if a }",
        "%{ endif }",
        "-1",
        "|",
        "#",
        "/*",
        "<<E\n",
        "\n=======\n",
        " and ",
        "1s",
    ];
    let slips = proptest::collection::vec((proptest::prelude::any::<Index>(), 0..6usize, select(marks.to_vec())), 1..4);
    let config = Config { cases: 4000, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() };
    let check = |(text, slips): (String, Vec<(Index, usize, &str)>)| {
        let mut chars: Vec<char> = text.chars().collect();
        for (place, length, mark) in slips {
            let start = place.index(chars.len() + 1);
            let end = if length == 5 { chars.len() } else { chars.len().min(start + length) };
            chars.splice(start..end, mark.chars());
        }
        assert_fixes_fit(&String::from_iter(chars));
        Ok(())
    };
    TestRunner::new(config).run(&(select(texts), slips), check).unwrap();
}
