//! What `get`, `set`, `fmt` and the JSON forms must not do in silence.

use crate::support::{Sandbox, assert_has, assert_lacks};

#[test]
fn fmt_warns_of_a_directory_without_a_file_to_format() {
    let sandbox = Sandbox::new(&[("none/main.tf", "a=1"), ("some/main.xcl", "a = 1\n")]);
    for arguments in [&["fmt", "--check", "some", "none"][..], &["fmt", "none", "some"]] {
        let ran = sandbox.xcl(arguments);
        assert_has(&ran.err, &["warning", "nothing to format in none"]);
        assert_lacks(&ran.err, &["in some"]);
        assert_eq!(ran.ok(), "");
    }
}

const LONG: &str = "12345678901234567890123";

#[test]
fn json_has_every_digit() {
    let numbers = format!("[{LONG}, -{LONG}.5, 0.12345678901234567890123, 1e-30, 1e400, 2.50, 7]");
    let expected =
        format!("[{LONG},-{LONG}.5,0.12345678901234567890123,0.{}1,1{},2.5,7]", "0".repeat(29), "0".repeat(400));
    let main = format!("output \"n\" {{ value = {numbers} }}\ntask \"t\" {{ token = \"hunter2\" }}\n");
    let sandbox = Sandbox::new(&[("a.hcl", &format!("n = {numbers}\n")), ("c/main.xcl", &main)]);
    let runs = [
        sandbox.xcl(&["get", "a.hcl", "n"]),
        sandbox.xcl(&["get", "a.hcl", "--json"]),
        sandbox.tasks(&["show", "c", "--json"]),
        sandbox.tasks(&["show", "c", "--origins", "--json"]),
        sandbox.tasks(&["eval", "c", "output.n", "--json"]),
        sandbox.tasks(&["plan", "c", "--json", "--no-encryption"]),
        sandbox.tasks(&["apply", "c", "--yes", "--json", "--no-encryption"]),
        sandbox.tasks(&["output", "--json"]),
        sandbox.tasks(&["output", "n"]),
    ];
    for ran in runs {
        let json: String = ran.ok().split_whitespace().collect();
        assert_has(&json, &[&expected]);
        assert_lacks(&json, &["hunter2"]);
    }
}

#[test]
fn a_programs_own_json_still_has_numbers_that_any_serializer_takes() {
    let value = crate::support::eval(LONG).unwrap();
    assert_eq!(serde_json::to_string(&value).unwrap(), "1.2345678901234568e+22");
}

/// Runs `set` on a text, and gives the new text and what was said.
fn set(text: &str, arguments: &[&str]) -> (String, String) {
    let sandbox = Sandbox::new(&[("a.hcl", text)]);
    let ran = sandbox.xcl(&[&["set", "a.hcl"], arguments].concat());
    assert_eq!(ran.status != 0, ran.err.contains("error"), "{}", ran.err);
    (sandbox.read("a.hcl"), ran.err)
}

#[test]
fn set_says_when_it_writes_text_where_an_expression_may_be_meant() {
    let table = [
        ("var.east", "var.west", r#""var.west""#, true),
        ("[var.east]", r#"["var.west"]"#, r#"["var.west"]"#, true),
        (r#""${var.east}""#, "${var.west}", r#""$${var.west}""#, true),
        (r#""a""#, "${var.west}", r#""$${var.west}""#, true),
        (r#""a-${var.east}""#, "b-${var.east}", r#""b-${var.east}""#, false),
        ("var.east", "var.east", "var.east", false),
        ("var.east", "2", "2", false),
        (r#""a""#, "db.internal", r#""db.internal""#, false),
    ];
    for (old, value, new, warns) in table {
        let (text, said) = set(&format!("r = {old}\n"), &["r", value, "--keep-expressions"]);
        assert_eq!((text, said.contains("--expression")), (format!("r = {new}\n"), warns), "{old}, {value}");
    }
    assert_eq!(set("r = var.east\n", &["r", "var.west", "--keep-expressions", "--string"]).1, "");
}

#[test]
fn set_writes_an_expression_as_it_is() {
    let table = [
        ("r = var.east # why\n", "r", "var.west", "r = var.west # why\n"),
        ("r = 1\n", "r", " 2 * 60 ", "r = 2 * 60\n"),
        ("b { r = 1 }\n", "b.s", r#"f("${x}")"#, "b {\n  r = 1\n  s = f(\"${x}\")\n}\n"),
        ("r = 1\r\n", "r", "<<E\n ${x}\nE", "r = <<E\r\n ${x}\r\nE\r\n"),
    ];
    for (old, key, expression, new) in table {
        assert_eq!(set(old, &[key, expression, "--expression"]), (new.to_owned(), String::new()));
    }
    for expression in ["1\nother = 2", "1 # comment", "1 }\nc {", "var.", "", "<<E\nx\nE"] {
        let (text, said) = set("b { r = 1 }\n", &["b.r", expression, "--expression"]);
        assert_eq!((text.as_str(), said.contains("error")), ("b { r = 1 }\n", true), "{expression}");
    }
}
