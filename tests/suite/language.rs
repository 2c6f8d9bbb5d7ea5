//! The cases under `tests/cases`.

use serde_json::{Value as Json, json};
use xcl_tests::cases::{Case, configurations, expressions, language};

pub fn same(want: &Json, got: &Json) -> bool {
    match (want, got) {
        (Json::Object(want), Json::Object(got)) => {
            want.len() == got.len() && want.iter().all(|(key, want)| got.get(key).is_some_and(|got| same(want, got)))
        }
        (Json::Array(want), Json::Array(got)) => {
            want.len() == got.len() && want.iter().zip(got).all(|(want, got)| same(want, got))
        }
        (Json::Number(a), Json::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        _ => want == got,
    }
}

fn list<'a>(json: &'a Json, key: &str) -> impl Iterator<Item = &'a Json> {
    json[key].as_array().into_iter().flatten()
}

fn words(json: &Json) -> String {
    match json {
        Json::String(text) => format!("{text}\n"),
        Json::Array(items) => items.iter().map(words).collect(),
        Json::Object(fields) => fields.values().map(words).collect(),
        _ => String::new(),
    }
}

fn has_values(expect: &Json, values: &Json) -> bool {
    let fits = |(address, want): (&String, &Json)| match (values.get(address), address.rsplit('.').nth(1)) {
        (None, _) => false,
        (Some(got), Some("output")) => same(want, got),
        (Some(got), _) => want.as_object().unwrap().iter().all(|(field, want)| same(want, &got[field])),
    };
    expect["values"].as_object().is_some_and(|wanted| wanted.iter().all(fits))
        && list(expect, "absent").all(|address| values.get(address.as_str().unwrap()).is_none())
}

fn has_errors(expect: &Json, found: &[xcl::Diagnostic]) -> bool {
    let fits = |want: &Json, got: &xcl::Diagnostic| {
        want["file"].as_str().is_none_or(|file| got.file() == Some(&std::path::Path::new("config").join(file)))
            && ["code", "line", "column"].iter().all(|key| want[key].is_null() || want[key] == json!(got)[key])
            && list(want, "mentions").all(|mention| words(&json!(got)).contains(mention.as_str().unwrap()))
    };
    list(expect, "errors").count() == found.len()
        && list(expect, "errors").all(|want| found.iter().any(|got| fits(want, got)))
}

fn run(cases: Vec<Case>, count: usize) {
    run_with(cases, count, |case| Ok(xcl_tests::types::values(&case.loader().load("config")?)));
}

/// Runs cases through a program that gives the values of each by their addresses.
pub fn run_with(cases: Vec<Case>, count: usize, load: impl Fn(&Case) -> Result<Json, xcl::Error>) {
    let failure = |case: &Case| {
        let mut fixed = case.clone();
        while case.expect["after_fix"] == true
            && let Err(error) = load(&fixed)
            && let Some(fix) = error.diagnostics().iter().find_map(|found| found.fixes().first())
        {
            fixed = fixed.with_fix(fix);
        }
        let (passed, shown) = match load(&fixed) {
            Ok(values) => (has_values(&case.expect, &values), format!("{values}")),
            Err(error) => {
                (has_errors(&case.expect, error.diagnostics()), format!("{error}\n{}", json!(error.diagnostics())))
            }
        };
        let leaks = list(&case.expect, "never").any(|secret| shown.contains(secret.as_str().unwrap()));
        (!passed || leaks).then(|| format!("{}\nwant {}\ngot {shown}\n", case.name, case.expect))
    };
    assert_eq!(cases.len(), count);
    let failures: Vec<String> = cases.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn whole_configurations() {
    run(language(), 320);
}

#[test]
fn enums_references_and_rules() {
    use xcl_tests::pipeline::{registry, values};
    run_with(configurations("types"), 73, |case| values(&case.loader_for(registry()?).load("config")?));
}

#[test]
fn single_expressions() {
    run(expressions(), 943);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for mut case in language() {
        let outcome = |case: &Case| match case.loader().load("config") {
            Ok(config) => xcl_tests::types::values(&config),
            Err(error) => {
                error.diagnostics().iter().map(|found| json!([found.message(), found.line(), found.column()])).collect()
            }
        };
        let clean = outcome(&case);
        for (_, text) in case.files.iter_mut().filter(|(name, _)| name.ends_with(".xcl") || name.ends_with(".vars")) {
            *text = format!(
                "\u{feff}{}",
                text.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim_end().replace('\n', "\r\n")
            );
        }
        assert_eq!(outcome(&case), clean, "{}", case.name);
    }
}
