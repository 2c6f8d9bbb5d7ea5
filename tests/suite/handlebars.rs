//! `template_file`.

use xcl::Error;

use crate::support::{assert_has, loader, output};

const VALUES: &str =
    r#"{ l = ["a", "b"], none = [], s = "héllo", n = 1, o = { length = 9, l = [[1], [2, 3]] }, elsewhere = 2 }"#;

fn render(template: &str) -> Result<String, Error> {
    let main = output(&format!("template_file(\"t\", {VALUES})"));
    let config = loader(&[("main.xcl", &main), ("t", template)]).load(".")?;
    Ok(config.value("output.x")?.as_str().unwrap().to_owned())
}

#[track_caller]
fn assert_renders(table: &[(&str, &str)]) {
    table.iter().for_each(|(template, expected)| assert_eq!(render(template).unwrap(), *expected, "{template:?}"));
}

#[test]
fn a_dot_is_the_current_value() {
    assert_renders(&[
        ("{{#each l}}{{.}}{{/each}}", "ab"),
        ("{{#each l}}{{ . }}{{{.}}}{{&.}}{{~.~}}{{/each}}", "aaaabbbb"),
        ("{{#each l}}{{quote .}}{{#if (eq . \"b\")}}!{{/if}}{{/each}}", "\"a\"\"b\"!"),
        ("{{#each o.l}}{{#each .}}{{.}}/{{len ..}};{{/each}}{{/each}}", "1/1;2/2;3/2;"),
        ("{{quote \" . \"}} . {{! . }}", "\" . \" . "),
    ]);
}

#[test]
fn length_counts_a_list_or_a_string_and_is_an_objects_own_key() {
    assert_renders(&[
        ("{{l.length}} {{none.length}} {{s.length}} {{o.length}} {{n.length}}{{gone.length}}", "2 0 5 9 "),
        ("{{#if l.length}}some{{/if}} {{#if none.length}}some{{else}}none{{/if}}", "some none"),
        ("{{#each o.l}}{{this.length}}{{./length}}{{@root.l.length}};{{/each}}", "112;222;"),
        ("{{#if (gt l.length 1)}}{{o.l.[1].length}}{{/if}}{{quote \"l.length\"}}", "2\"l.length\""),
    ]);
}

#[test]
fn white_space_comments_and_escapes() {
    assert_renders(&[
        ("a\n  {{#if n}}\n  b\n  {{else}}\n  c\n  {{/if}}\nd", "a\n  b\nd"),
        ("a\r\n{{#if n}} \r\nb\r\n{{/if}}\r\nd", "a\r\nb\r\nd"),
        ("a {{#if n}}\nb\n{{/if}} d", "a \nb\n d"),
        ("a \n {{~n~}} \n b {{~{n}~}} c {{{~n~}}} d", "a1b1c1d"),
        ("a\n{{! one }}\n{{!-- {{n}} --}}\nb{{!}}", "a\nb"),
        (r"\{{n}} \\{{n}} \n", r"{{n}} \1 \n"),
        ("{{{{raw}}}}{{n}} {{#if}}{{{{/raw}}}}{{n}}", "{{n}} {{#if}}1"),
        ("{{#if none}}a{{else if gone}}b{{else if n}}c{{else}}d{{/if}}{{#if none}}e{{^}}f{{/if}}", "cf"),
        ("{{#each l as |item i|}}{{i}}{{item}}{{/each}}{{elsewhere}}{{quote \"}}\"}} }}", "0a1b2\"}}\" }}"),
    ]);
}

#[test]
fn a_mistake_names_its_line() {
    let table =
        ["{{n", "{{#if n}}", "{{/if}}", "{{else}}", "{{#if n}}{{/each}}", "{{n m=}}", "{{}}", "{{! x", "{{\"a}}"];
    for template in table {
        assert_has(render(&format!("{{{{n}}}}\n\n{template}\n")).unwrap_err(), &["malformed at line 3"]);
    }
    for template in ["{{> other}}", "{{#> other}}{{/other}}", "{{#*inline \"a\"}}{{/inline}}"] {
        assert_has(render(template).unwrap_err(), &["partials"]);
    }
}

#[test]
fn a_call_sees_nothing_of_the_one_before_it() {
    let calls =
        "[for v in [{ a = { b = 1 } }, { a = { b = 2 } }, { a = {} }, { c = 3 }, {}] : template_file(\"t\", v)]";
    let config = loader(&[("main.xcl", &output(calls)), ("t", "{{a.b}}{{c}}")]).load(".").unwrap();
    assert_eq!(config.value("output.x").unwrap().to_string(), r#"["1", "2", "", "3", ""]"#);
}

#[test]
fn a_long_template_of_blocks_renders_on_one_line_or_many() {
    for end in ["", "\n"] {
        let template = format!("{{{{#if n}}}}{{{{n}}}}{{{{/if}}}}.{end}").repeat(10_000);
        assert_eq!(render(&template).unwrap(), format!("1.{end}").repeat(10_000));
    }
}
