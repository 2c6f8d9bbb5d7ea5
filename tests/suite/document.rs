//! Plain documents: reading, the opt-ins, editing and saving.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use xcl::{Document, DocumentOptions, MemoryFileSystem, Sensitive, Value};

use crate::support::{Sandbox, assert_has, assert_lacks, problems};

fn parse(text: &str) -> Result<Document, xcl::Error> {
    text.parse()
}

#[test]
fn blocks_and_labels_are_keys() {
    let text = "size = 2 * 1024\nname = \"e\u{301}${1}\"\npath \"secret/*\" { policy = [\"read\"] }\npath { all = true }\npath \"a.b\" \"\" { \u{e9} = { k = 1 } }\n";
    let document = parse(text).unwrap();
    assert_eq!(document.keys(), ["size", "name", "path.\"secret/*\".policy", "path.all", "path.\"a.b\".\"\".é"]);
    assert!(document.keys().iter().all(|key| document.get(key).is_some()));
    let values = ["size", "name", "path.\"secret/*\".policy[0]", "path.\"a.b\".\"\".é.k"]
        .map(|key| document.find(key).unwrap().clone());
    assert_eq!(values, [2048.into(), "e\u{301}1".into(), "read".into(), 1.into()]);
    assert_eq!(document.to_string(), text);
    assert_has(document.find("path..all").unwrap_err(), &["not a valid key"]);
    assert_has(document.find("pth.all").unwrap_err(), &["did you mean `path.all`?"]);
}

#[test]
fn what_has_no_plain_value_is_refused_by_name() {
    let table = [
        ("\na = true ? 1 : var.x", "reference", "`var.x`"),
        ("\na = \"${NOMAD_TASK_DIR}/x\"", "reference", "keep_expressions"),
        ("\na = word", "reference", "text needs quotes"),
        ("\na = false ? upper(b) : 1", "function", "`upper(…)`"),
        ("a \"x\" {}\na \"x\" {}", "duplicate_block", "--list a"),
        ("a {}\na {}", "repeated_block", "--list a"),
        ("a = 1\na {}", "duplicate_block", "the key a"),
        ("a = 1\na = 2", "syntax", "set twice"),
        ("\n\"a\" = 1", "syntax", "remove the quotes: a = …"),
        ("\na \"x\"\n{\n}", "syntax", "move it up: a \"x\" {"),
        ("\na = 1,\nb = 2", "syntax", "a comma after an attribute is allowed only in HCL 1"),
        ("\na = 1 / 0", "invalid_value", "division by zero"),
    ];
    for (text, code, message) in table {
        assert_has(parse(text).unwrap_err(), &[message]);
        assert_eq!(problems(parse(text)), [(code, 2)], "{text}");
    }
}

#[test]
fn named_block_types_are_lists() {
    let text = "listener \"tcp\" { port = 1 }\nlistener \"tcp\" { port = 2 }\nlistener \"unix\" {}\njob {\n  rule { a = 1 }\n}\n";
    let mut document = DocumentOptions::new().list("listener").list("rule").parse(text).unwrap();
    assert_eq!(
        json!(document.value()),
        json!({ "listener": { "tcp": [{ "port": 1 }, { "port": 2 }], "unix": [{}] }, "job": { "rule": [{ "a": 1 }] } })
    );
    assert_eq!(document.keys(), ["listener.tcp[0].port", "listener.tcp[1].port", "job.rule[0].a"]);
    assert_has(document.find("job.rule.a").unwrap_err(), &["did you mean `job.rule[0].a`?"]);
    document.set("listener.tcp[1].port", 3).unwrap();
    assert_eq!(document.to_string(), text.replace('2', "3"));
    assert!(document.set("listener.tcp[2].port", 3).is_err() && document.set("listener.tcp.port", 3).is_err());
}

#[test]
fn expressions_can_be_kept_as_text() {
    let text = "a = \"${meta.x}\"\nb = [1 + 1, var.y, { (k) = f(1,  2) }]\nc = <<-E\n  ${DIR}/$${x}\n  %{ if on }y%{ endif }\n  E\n";
    let document = DocumentOptions::new().keep_expressions(true).parse(text).unwrap();
    assert_eq!(
        json!(document.value()),
        json!({ "a": "${meta.x}", "b": [2, "var.y", { "k": "f(1,  2)" }], "c": "${DIR}/${x}\n%{ if on }y%{ endif }\n" })
    );
}

#[test]
fn an_edit_keeps_the_placeholders_that_were_there_and_makes_no_new_one() {
    let table: [(&str, Value, &str); 9] = [
        (r#""${x}$${x}""#, 1.into(), "1"),
        (
            "[f(\n   1\n)]",
            ["f(\n   1\n)", "b"].into(),
            r#"[f(
   1
), "b"]"#,
        ),
        (r#""${DIR}/a""#, "${DIR}/\"b\"".into(), r#""${DIR}/\"b\"""#),
        (r#""${DIR}/a""#, "${OTHER}${DIR}".into(), r#""$${OTHER}${DIR}""#),
        (r#""%{ if m["k"] }y%{ endif }""#, r#"%{ if m["k"] }n%{ endif }"#.into(), r#""%{ if m["k"] }n%{ endif }""#),
        ("[var.x]", ["var.x", "var.y"].into(), r#"[var.x, "var.y"]"#),
        (r#""$${a}""#, "${a}b".into(), r#""$${a}b""#),
        (r#""${price}""#, "$$${price}".into(), r#""$\u0024${price}""#),
        (r#""%{ if a }b%{ endif }""#, "5%%{ if a }b%{ endif }".into(), r#""5\u0025%{ if a }b%{ endif }""#),
    ];
    let options = DocumentOptions::new().keep_expressions(true);
    for (old, value, new) in table {
        let mut document = options.parse(&format!("a = {old}\n")).unwrap();
        document.set("a", value.clone()).unwrap();
        assert_eq!((document.to_string(), document.get("a")), (format!("a = {new}\n"), Some(&value)));
    }
    assert_has(options.parse(r#"a = "${x}$${x}""#).unwrap().set("a", "${x}").unwrap_err(), &["cannot tell apart"]);
}

#[test]
fn a_value_with_a_part_of_a_kept_directive_is_refused() {
    let text = "a = \"%{ if a }x%{ else }%{ for b in c }y%{ endfor }%{ endif }\"\n";
    let table: [Value; 6] = [
        "x%{ endif }".into(),
        "%{ if a }x".into(),
        "%{ if other }x%{ endif }".into(),
        "%{ else }".into(),
        "%{ if a }%{ for b in c }%{ endif }%{ endfor }".into(),
        ["%{ if a }", "%{ endif }"].into(),
    ];
    for value in table {
        let mut document = DocumentOptions::new().keep_expressions(true).parse(text).unwrap();
        assert_has(document.set("a", value).unwrap_err(), &["error[edit]", "only a part of", "--expression"]);
        assert_eq!(document.to_string(), text);
    }
}

#[test]
fn deserializing_reads_durations_and_quotes_no_value() {
    #[derive(Debug, Deserialize)]
    enum Level {
        Info,
    }
    let document = parse("wait = \"1m30s\"\npin = 987654\nword = \"hunter2\"\nrule {}").unwrap();
    assert_eq!(document.deserialize_at::<std::time::Duration>("wait").unwrap().as_secs(), 90);
    let errors = [
        (document.deserialize_at::<u8>("pin").unwrap_err(), "from 0 to 255"),
        (document.deserialize_at::<Level>("word").unwrap_err(), "expected one of: Info"),
        (document.deserialize_at::<std::time::Duration>("word").unwrap_err(), "a duration such as"),
        (document.deserialize_at::<Vec<Json>>("rule").unwrap_err(), "the `list` option"),
    ];
    for (error, message) in errors {
        assert_has(&error, &[message]);
        assert_lacks(&error, &["987654", "hunter2"]);
    }
}

#[test]
fn deserializing_reports_at_the_line() {
    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Listener {
        ports: Vec<u16>,
        token: Option<Sensitive<u8>>,
    }
    let read = |body: &str| {
        parse(&format!("\nlistener \"tcp\" {{\n{body}\n}}\n"))
            .unwrap()
            .deserialize_at::<BTreeMap<String, Listener>>("listener")
    };
    let listeners = read("ports = [1, \"2\"]\ntoken = 3").unwrap();
    assert_eq!((&listeners["tcp"].ports[..], listeners["tcp"].token.clone()), (&[1, 2][..], Some(3.into())));
    let table = [
        ("ports = [\n1,\n70000]", 5, "at listener.tcp.ports[1]"),
        ("", 2, "`ports`"),
        ("prots = []", 3, "did you mean `ports`?"),
        ("ports = []\ntoken = \"hunter2\"", 4, "sensitive"),
    ];
    for (body, line, message) in table {
        let error = read(body).unwrap_err();
        assert_eq!(error.diagnostics()[0].line(), Some(line), "{error}");
        assert_has(&error, &[message]);
        assert_lacks(&error, &["hunter2"]);
    }
}

#[test]
fn the_edits_of_the_cases() {
    let cases: Vec<Json> = serde_json::from_str(include_str!("../cases/edits.json")).unwrap();
    assert_eq!(cases.len(), 46);
    for case in cases {
        let (name, input, key) = (&case["name"], case["input"].as_str().unwrap(), case["key"].as_str().unwrap());
        let edited = parse(input).and_then(|mut document| {
            let result = if case["op"] == "set" {
                document.set(key, Value::deserialize(&case["value"]).unwrap())
            } else {
                document.remove(key).map(drop)
            };
            assert!(result.is_ok() || document.to_string() == input, "{name}");
            result.map(|()| document)
        });
        assert_eq!(edited.is_err(), case["refused"] == true, "{name}");
        let Ok(document) = edited else { continue };
        match case["output"].as_str() {
            Some(output) => assert_eq!(document.to_string(), output, "{name}"),
            None => assert_eq!(json!(document.value()), case["tree"], "{name}"),
        }
        case["keeps"]
            .as_array()
            .into_iter()
            .flatten()
            .for_each(|kept| assert_has(&document, &[kept.as_str().unwrap()]));
    }
}

#[test]
fn an_equal_value_changes_nothing_and_several_edits_are_one() {
    let text = "\u{feff}a = 2 * 4 # eight\r\nb = 1\r\n";
    let mut document = parse(text).unwrap();
    document.set("a", 8.0).unwrap();
    assert_eq!(document.remove("gone").unwrap(), None);
    assert!(document.edit(|draft| draft.set("a", 1).and_then(|()| draft.set("new.block", 1))).is_err());
    assert!(document.set("a", f64::NAN).is_err() && document.set("a", Sensitive::new("x")).is_err());
    assert_eq!(document.to_string(), text);
    assert_eq!(document.edit(|draft| draft.set("c", true).and_then(|()| draft.remove("a"))).unwrap(), Some(8.into()));
    assert_eq!(document.to_string(), "\u{feff}# eight\r\nb = 1\r\nc = true\r\n");
}

#[test]
fn saving_keeps_permissions_and_follows_a_link() {
    let sandbox = Sandbox::new(&[("real/a.hcl", "a = 1\n")]);
    std::fs::set_permissions(sandbox.path("real/a.hcl"), PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("real/a.hcl", sandbox.path("link.hcl")).unwrap();
    let mut document = Document::open(sandbox.path("link.hcl")).unwrap();
    document.set("a", 2).unwrap();
    document.save(sandbox.path("link.hcl")).unwrap();
    assert!(sandbox.path("link.hcl").is_symlink());
    assert_eq!(
        (sandbox.read("real/a.hcl"), sandbox.path("real/a.hcl").metadata().unwrap().permissions().mode() & 0o777),
        ("a = 2\n".to_owned(), 0o640)
    );
    assert_eq!(sandbox.path("real").read_dir().unwrap().count(), 1);
    assert_has(document.save(sandbox.path("gone/a.hcl")).unwrap_err(), &["cannot write"]);

    let options = DocumentOptions::new().file_system(MemoryFileSystem::new().with_file("a.hcl", "a = 1"));
    options.open("a.hcl").unwrap().save("b.hcl").unwrap();
    assert_eq!(options.open("b.hcl").unwrap().to_string(), "a = 1");
}

#[test]
fn a_number_is_read_as_text_only_if_it_keeps_its_digits() {
    let read = |value: &str| {
        let document: xcl::Document = format!("app {{\n  versions = [{value}]\n}}").parse().unwrap();
        document.deserialize_at::<std::collections::BTreeMap<String, Vec<String>>>("app")
    };
    for (value, text) in [("1.5", "1.5"), ("-80", "-80"), ("2 * 1.50", "3"), ("\"1.10\"", "1.10")] {
        assert_eq!(read(value).unwrap()["versions"], [text]);
    }
    for value in ["1.10", "007", "1e3", "-1.0"] {
        assert_has(read(value).unwrap_err(), &["would not keep its digits", "app.versions[0]", ":2:15"]);
    }
}
