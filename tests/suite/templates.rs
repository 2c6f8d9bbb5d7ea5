//! `%{ if }` and `%{ for }`, in strings, heredocs, the formatter and `templatefile`.

use serde_json::json;
use xcl::{DocumentOptions, Error, Limits, Value};

use crate::support::{assert_has, assert_lacks, eval, load, loader, loader_for, output, problems};

fn render(call: &str, files: &[(&str, &str)]) -> Result<Value, Error> {
    let main = output(call);
    Ok(loader(&[files, &[("main.xcl", &main)]].concat()).load(".")?.value("output.x")?.clone())
}

#[test]
fn directives_read_entities_and_order_them() {
    let text = "output \"x\" { value = \"%{ for tag in app.web.tags }%{ if tag != \"b\" }${tag}\\n%{ endif }%{ endfor }\" }\n\
        app \"web\" {\n  image = \"x\"\n  tags = [\"a\", \"b\", \"c\"]\n}\n";
    assert_eq!(load(text).unwrap().value("output.x").unwrap(), &"a\nc\n".into());
    assert_eq!(problems(eval("\"%{ if false }${app.gone.image}%{ endif }\"")), [("reference", 2)]);
    assert_eq!(eval("<<-E \t\n  a\n  E  ").unwrap(), "a\n".into());
}

#[test]
fn what_a_secret_decides_is_a_secret() {
    let secret = [
        "%{ if sensitive(true) }a%{ endif }",
        "%{ for x in sensitive([]) }%{ endfor }",
        "%{ for x in [sensitive(1)] }${x}%{ endfor }",
    ];
    for template in secret {
        assert!(eval(&format!("\"{template}\"")).unwrap().is_sensitive(), "{template}");
    }
    assert!(!eval("\"%{ if false }${sensitive(1)}%{ endif }\"").unwrap().is_sensitive());
    let error = eval("\"%{ for x in sensitive([\"hunter2\"]) }${-x}%{ endfor }\"").unwrap_err();
    assert_lacks(error, &["hunter2"]);
}

#[test]
fn a_directive_over_what_a_provider_computes_is_unknown() {
    let text = "app \"a\" { image = \"x\" }\napp \"b\" {\n  image = \"x\"\n  port = \"%{ if app.a.endpoint == \"\" }x%{ else }y%{ endif }\"\n}\n";
    loader(&[("main.xcl", text)]).validate(".").unwrap();
    assert_eq!(problems(load(text)), [("invalid_value", 4)]);
}

#[test]
fn the_formatter_keeps_a_heredoc_and_refuses_an_open_directive() {
    let heredoc = "<<-E  \n  ${join(\",\", [\n\"p\",\n      ])} ${ a } %{ if b }${<<F\n  x\nF\n}%{ endif ~}\n E";
    let formatted = xcl::format(&format!("b {{\na={heredoc}\ncc=1\n}}\n")).unwrap();
    assert_eq!(formatted, format!("b {{\n  a  = {heredoc}\n  cc = 1\n}}\n"));
    let directives = "a = \"%{~ for k, v in [-1] ~} x %{ if !v }y%{ else }z%{ endif }%{ endfor }\"\n";
    assert_eq!(
        xcl::format(directives).unwrap(),
        "a = \"%{~for k, v in [-1]~} x %{if !v}y%{else}z%{endif}%{endfor}\"\n"
    );
    for text in [
        "%{ if x }y",
        "%{ for x in y }",
        "%{ endif }",
        "%{ if x }%{ else }%{ else }%{ endif }",
        "%{ if x }%{ endif x }",
    ] {
        assert_eq!(problems(xcl::format(&format!("a = \"{text}\""))), [("syntax", 1)], "{text}");
    }
}

#[test]
fn a_plain_document_refuses_directives_or_keeps_their_text() {
    let template = "a%{ for x in [1] }%{ if x }${x}%{ else }b%{ endif }%{ endfor }";
    let text = format!("a = \"{template}\"\n");
    assert_eq!(problems("a = \"%{ if true }a%{ endif }\"".parse::<xcl::Document>()), [("syntax", 1)]);
    let document = DocumentOptions::new().keep_expressions(true).parse(&text).unwrap();
    assert_eq!(document.get("a"), Some(&template.into()));
}

#[test]
fn a_template_file_is_a_heredoc_with_its_own_names() {
    let files = [
        ("t/list", "\u{feff}%{ for h in hosts ~}\r\n${templatefile(\"line\", { h = h })}\\n\r\n%{ endfor ~}\r\n"),
        ("t/line", "\"${slugify(h)}\" $${h}"),
        ("value", "${v}"),
        ("empty", ""),
    ];
    assert_eq!(
        render("templatefile(\"t/list\", { hosts = [\"A b\"] })", &files).unwrap(),
        "\"a-b\" ${h}\\n\r\n".into()
    );
    assert_eq!(json!(render("templatefile(\"value\", { v = [1] })", &files).unwrap()), json!([1]));
    assert_eq!(render("templatefile([\"empty\", {}]...)", &files).unwrap(), "".into());
    assert!(render("templatefile(\"empty\", { v = sensitive(1) })", &files).unwrap().is_sensitive());
    for call in ["\"gone\", {}", "\"empty\", []", "\"empty\", null", "\"empty\", { \"a b\" = 1 }", "\"empty\""] {
        assert!(matches!(problems(render(&format!("templatefile({call})"), &files))[..], [(_, 2)]), "{call}");
    }
}

#[test]
fn a_mistake_in_a_template_file_is_reported_there() {
    let table = [
        ("${hots}", "reference", "did you mean `host`?"),
        ("%{ if false }${variable.x}%{ endif }", "reference", "not given"),
        ("${host + 1}", "invalid_value", "join strings"),
        ("${uper(host)}", "function", "`upper`"),
        ("%{ if true }", "syntax", "never closed"),
        ("${host", "syntax", "never closed"),
    ];
    for (mistake, code, words) in table {
        let files = [
            ("t/outer", "${templatefile(\"inner\", { host = \"a\" })}!"),
            ("t/inner", &format!("one\ntwo\n{mistake}\n")),
        ];
        let error = render("templatefile(\"t/outer\", {})", &files).unwrap_err();
        let [found] = error.diagnostics() else { panic!("{error}") };
        assert_eq!((found.file(), found.line(), found.code().as_str()), (Some("t/inner".as_ref()), Some(3), code));
        assert_has(&error, &[words, mistake, "main.xcl:2"]);
    }
}

#[test]
fn a_template_for_a_secret_is_not_shown() {
    for mistake in ["${hunter2}", "${-\"hunter2\"}", "%{ hunter2 }"] {
        let main = "app \"a\" {\n  image = \"x\"\n  token = templatefile(\"t\", {})\n}\n";
        let error = loader(&[("main.xcl", main), ("t", &format!("hunter2 {mistake}"))]).load(".").unwrap_err();
        assert_lacks(format!("{error} {}", json!(error.diagnostics())), &["hunter2"]);
    }
}

#[test]
fn a_template_may_include_itself_within_bounds() {
    let countdown = [("t", "${n}%{ if n > 0 }${templatefile(\"t\", { n = n - 1 })}%{ endif }")];
    assert_eq!(render("len(templatefile(\"t\", { n = 50 }))", &countdown).unwrap(), 92.into());
    let call = "templatefile(\"t\", {})";
    let deep = format!("${{{}{call}{}}}", "upper(".repeat(55), ")".repeat(55));
    for text in [format!("${{{call}}}"), format!("${{{call}}}${{{call}}}"), format!("${{try({call}, {call})}}"), deep] {
        assert_eq!(problems(render(call, &[("t", &text)])), [("limit", 1)], "{text}");
    }
}

#[test]
fn directives_are_bounded_as_expressions_are() {
    let nested =
        |depth: usize, opening: &str, closing: &str| format!("\"{}{}\"", opening.repeat(depth), closing.repeat(depth));
    assert_eq!(eval(&nested(60, "%{ if true }", "%{ endif }")).unwrap(), "".into());
    assert_eq!(problems(eval(&nested(100_000, "%{ if true }", "%{ endif }"))), [("limit", 2)]);
    let loops = output(&nested(60, "%{ for x in [1, 2] }", "%{ endfor }"));
    let loader = loader(&[("main.xcl", &loops)]).limits(Limits::new().evaluation(1 << 22));
    assert_eq!(problems(loader.load(".")), [("limit", 2)]);
}

#[test]
fn a_program_keeps_its_own_function_named_templatefile() {
    let mut registry = xcl::Registry::new();
    registry.function("templatefile", |name: String| format!("own {name}")).unwrap();
    let config = loader_for(registry, &[("main.xcl", &output("templatefile(\"a\")"))]).load(".").unwrap();
    assert_eq!(config.value("output.x").unwrap(), &"own a".into());
}
