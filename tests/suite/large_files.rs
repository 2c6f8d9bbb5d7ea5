//! A large file is parsed in sections and loaded on several threads, which changes nothing of what it means.

use xcl::{Finding, TextOptions};
use xcl_tests::types::App;

use crate::support::{assert_has, assert_lacks, eval, load, loader, problems};

const APPS: usize = 4000;

/// Apps of five lines each, some 300 KiB in all. Each reads the one before it.
fn apps() -> String {
    let app = |i: usize| {
        let image = if i == 0 { "\"first\"".to_owned() } else { format!("app.a{}.image", i - 1) };
        format!("app \"a{i}\" {{\n  image = {image}\n  token = \"hunter2\"\n  port  = {i}\n}}\n")
    };
    (0..APPS).map(app).collect()
}

#[test]
fn values_and_places_are_those_of_the_whole() {
    for text in [apps(), format!("\u{feff}{}", apps().replace('\n', "\r\n"))] {
        let config = load(&text).unwrap();
        let found = config.all::<App>().map(|(address, app)| {
            let line = config.value(&address.to_string()).unwrap().get("meta").unwrap().get("line").unwrap();
            (app.image.as_str(), app.port.unwrap().into(), line.as_u64().unwrap() as usize)
        });
        assert!(found.eq((0..APPS).map(|i| ("first", i, 5 * i + 1))));
    }
}

/// A load drops the body of each entity that it has evaluated, and a preview keeps them.
#[test]
fn a_loaded_configuration_still_knows_its_text() {
    let loader = loader(&[("main.xcl", &apps())]);
    let (config, preview) = (loader.load(".").unwrap(), loader.validate(".").unwrap());
    assert_eq!(config.origin("app.a3000.port").unwrap().to_string(), format!("main.xcl:{}", 5 * 3000 + 4));
    assert_eq!(config.graph().to_dot(), preview.graph().to_dot());
    assert_has(config.to_text(TextOptions::new().references(true)).unwrap(), &["= app.a2999.image"]);

    let (address, _) = config.all::<App>().nth(3000).unwrap();
    let report = config.report(["port", "token"].map(|field| Finding::error(address, field, "it is taken")));
    assert_has(&report, &["port  = 3000", "token = "]);
    assert_lacks(report, &["hunter2"]);
}

#[test]
fn a_closing_brace_in_a_heredoc_or_a_comment_ends_nothing() {
    let config = load(&format!("output \"x\" {{\n  value = <<END\n{0}END\n}}\n/*\n{0}*/\n", apps())).unwrap();
    assert_eq!((config.value("output.x").unwrap().as_str(), config.all::<App>().count()), (Some(&*apps()), 0));
}

#[test]
fn a_mistake_far_down_has_its_line_and_its_excerpt() {
    let line = 5 * 3000 + 4;
    let wrong = load(&apps().replace("port  = 3000\n", "port  = \"far\"\n"));
    assert_has(wrong.as_ref().unwrap_err(), &["port  = \"far\""]);
    assert_eq!(problems(wrong), [("invalid_value", line)]);
    assert_eq!(problems(load(&apps().replace("port  = 3000\n", "port  = 3000 +\n"))), [("syntax", line)]);
    assert_lacks(load(&apps().replace("\"hunter2\"\n  port  = 3000\n", "[\"hunter2\"]\n")).unwrap_err(), &["hunter2"]);
}

#[test]
fn each_part_of_a_large_file_is_checked_as_in_a_small_one() {
    let group = |i: usize| {
        let rule = format!("  validation {{\n    condition = variable.v{i} > 0\n    error_message = \"no\"\n  }}");
        let body = format!("  image = \"x\"\n  path = \"/\"\n  health {{}}\n  port = variable.v{i}");
        format!("variable \"v{i}\" {{\n  default = 0\n{rule}\n}}\napp \"a{i}\" {{\n{body}\n}}\n")
    };
    let lines = group(0).lines().count();
    let one = problems(load(&group(0)));
    assert_eq!(one.iter().map(|(code, _)| *code).collect::<Vec<_>>(), ["validation", "unknown_attribute"]);
    let expected = (0..1201).flat_map(|i| one.iter().map(move |(code, line)| (*code, line + i * lines)));
    assert!(problems(load(&(0..1201).map(group).collect::<String>())).into_iter().eq(expected));
}

#[test]
fn an_attribute_that_is_set_twice_far_apart_is_a_mistake() {
    let blocks: String = (0..4 * APPS).map(|i| format!("b \"{i}\" {{\n  n = {i}\n}}\n")).collect();
    let document: xcl::Document = format!("a = 1\n{blocks}z = 2\n").parse().unwrap();
    assert_eq!((document.get("b.9000.n"), document.get("z")), (Some(&9000.into()), Some(&2.into())));
    assert_has(format!("a = 1\n{blocks}a = 2\n").parse::<xcl::Document>().unwrap_err(), &["`a` is set twice"]);
}

/// Objects with the same keys share them, and only so many sets of keys are remembered.
#[test]
fn each_of_many_objects_has_its_own_keys() {
    let object = |i: usize| format!("{{ z = {i}, k{} = 0, z = {} }}", i % 700, i + 1);
    let list = eval(&format!("[{}]", (0..2000).map(object).collect::<Vec<_>>().join(", "))).unwrap();
    let expected: Vec<String> = (0..2000).map(|i| format!("{{ k{} = 0, z = {} }}", i % 700, i + 1)).collect();
    assert_eq!(list.as_list().unwrap().iter().map(ToString::to_string).collect::<Vec<_>>(), expected);
}

#[test]
fn excerpts_show_the_plain_literals_of_every_part_and_no_secret() {
    let app = |i: usize| {
        let (port, token) = if i.is_multiple_of(250) { ("\"far\"", "[\"hunter2\"]") } else { ("1", "\"hunter2\"") };
        format!("app \"a{i}\" {{\n  token = {token}\n  image = \"x\"\n  port  = {port}\n}}\n")
    };
    let report = load(&(0..APPS).map(app).collect::<String>()).unwrap_err().to_string();
    assert_eq!(report.matches("port  = \"far\"").count(), APPS / 250);
    assert_lacks(report, &["hunter2"]);
}
