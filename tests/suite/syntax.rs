//! The traps of hcl-rs, none of which may reach a user, and recovery after a syntax error.

use crate::support::{assert_has, eval, load, output, problems};

#[test]
fn what_hcl_rs_misreads_or_refuses_is_read_right() {
    let table = [
        ("[<<E\nE\n, <<E\nx\nE\n]", r#"["", "x\n"]"#),
        ("<<-E\n    a\n  \n    b\nE", r#""a\n  \nb\n""#),
        ("<<-E\n  a\n      \n  b\nE", r#""a\n      \nb\n""#),
        ("<<-E\r\n  a\r\n  b\r\n  E", r#""a\nb\n""#),
        ("<<EOF\nfirst\nEOF marks the end\nEOF # c\nEOF,1]\nEOF", r#""first\nEOF marks the end\nEOF # c\nEOF,1]\n""#),
        ("\"%{if true}a\\nb%{endif}\"", r#""a\nb""#),
        ("<<-E\n  %{ if true }\n  a\n  %{ endif }\n  E", r#""\na\n\n""#),
        ("18446744073709551617", "18446744073709551617"),
        ("9007199254740993.0", "9007199254740993"),
        ("1e-400 > 0", "true"),
        ("1e400 > 1", "true"),
        ("1.e3", "1000"),
        ("\"e\u{301}\"", "\"\u{e9}\""),
        ("{for k in [\"a\"] : k => true ?\n1 : 2}", "{ a = 1 }"),
        ("[for k in true ?\n[1] :\n[2] : k]", "[1]"),
        ("[for\r\nk in [1] : k]", "[1]"),
        ("[(!\ntrue), (-\n1)]", "[false, -1]"),
        ("{a = can(1) ? 1 : 2\n(\"k\") = 1}", "{ a = 1, k = 1 }"),
        ("{a=1, a=2}", "{ a = 2 }"),
        ("[5, 6].01", "6"),
        ("1 # a\rb", "1"),
        ("{ true = 1, null = 2 }", "{ \"null\" = 2, \"true\" = 1 }"),
        ("[10-3-2, 8/4*2, 3 -1, -{ b = 1 }.b, 1 < 2 == true]", "[5, 4, 2, -1, true]"),
        ("4294967296*4294967296", "18446744073709551616"),
        ("[{b=[1,2]},{b=[3,4]}].*.b.0", "[1, 3]"),
        ("\"\\u0024${1}\"", "\"$1\""),
        ("true ? 1 : no_such_function()", "1"),
        ("[1 / 3]", "[1 / 3]"),
        (r#"regex("\\101[+--]+\\Q.\\E{", "A,-.{")"#, r#""A,-.{""#),
        (r#"[format("%.0d|", 0), csvdecode("a\n1\r")]"#, r#"["|", [{ a = "1" }]]"#),
        ("\"n=${2 / 3}\"", "\"n=0.66666666666666667\""),
    ];
    for (expression, expected) in table {
        assert_eq!(eval(expression).unwrap().to_string(), expected, "{expression}");
    }
}

#[test]
fn what_hcl_rs_wrongly_accepts_or_panics_on_is_one_error() {
    let table = [
        "\"x\ndescription = 2 # 5\"",
        "\"x\ny\"",
        "[for v inx: v]",
        "[for v in [1]: v ifv]",
        "[1] ==\n[1]",
        "[[1]].0.0",
        "{for=1}",
        "1.5.2",
        "5 % 0",
        "1 / 0",
        "\"a${null}\"",
        "(é",
        "“x”",
        "y & z",
        "a ! b",
        "<b",
        "a << b",
        "\"%{x}\"",
        "[for]",
        "[for 1 in [1] : 2]",
        "\"${}\"",
        "\"${1\"",
        "upper(,)",
        "1 ? ",
        "a.",
        "a::",
        "[1][]",
    ];
    for expression in table {
        let found = problems(eval(expression));
        assert!(matches!(found[..], [(_, 2..=3)]), "{expression}: {found:?}");
    }
}

#[test]
fn a_mistake_deep_inside_operators_takes_no_exponential_time() {
    for fault in [
        "a & b", "a | b", "a ! b", "<b", "a << b", "\"open", "\"%{x}\"", "1 1", "1 +", "a ? b", "a.", "f(a b)",
        "a... b", "a => b", "[for x]", "a[*",
    ] {
        for (open, close) in [("(", ")"), ("{a=", "}"), ("f(", ")"), ("[for x in y : ", "]")] {
            let expression = format!("{}{fault}{}", format!("1+1+{open}").repeat(40), close.repeat(40));
            assert_eq!(problems(eval(&expression))[0].0, "syntax", "{expression}");
        }
    }
    assert_eq!(eval(&format!("{}1{}", "1+1+(".repeat(40), ")".repeat(40))).unwrap(), 81.into());
}

#[test]
fn a_large_object_is_read_in_slices() {
    let entries: String = (0..60_000).map(|index| format!("k{index} = {index}\n")).collect();
    assert_eq!(eval(&format!("len({{\n{entries}}})")).unwrap(), 60_000.into());
}

#[test]
fn a_column_counts_characters() {
    let error = xcl::format("éé = “x”").unwrap_err();
    assert_eq!(error.diagnostics()[0].column(), Some(6));
}

#[test]
fn each_syntax_error_is_reported_once_and_hides_no_other() {
    let good = "cache \"z\" {\n  colour = 1\n  location = app.a.image\n}\n";
    let table = [
        ("app \"a\" {\n  image = \"x\n  port = 1 2\n}\n", vec![2, 3]),
        ("app \"a\" {\n  image = \"x\"\n  tags = [\"a\",\n  port = 80\n}\n", vec![3]),
        ("app \"a\" {\n  image = \"x\"\n  tags = [\"a\"\n}\n", vec![3]),
        ("app \"a\" {\n  image = \"x\"\n", vec![1]),
        ("app \"a\" {\n  health {\n    path = \"/\"\n  image = \"x\"\n}\n", vec![2]),
        ("app \"a\" {\n  labels = { a = 1\n  image = \"x\"\n}\n", vec![2]),
        ("app \"a\" {\n  }\n  image = \"x\"\n}\n", vec![4]),
        ("app \"a\" {\n  image = \"${variable.x\"\n}\n", vec![2]),
        ("app \"a\" {\n  image = true\n    ? 1\n    : 2\n}\n", vec![3]),
        ("app \"a\" {\n  image: \"x\"\n  port: 1\n}\n", vec![2, 3]),
        ("app \"a\" {\n  image = \"x\"\n  image = \"y\"\n}\n", vec![3]),
        ("app \"a\" { image = \"x }\n", vec![1]),
        ("app \"a\" {\n  image =\n}\n", vec![2]),
    ];
    for (broken, lines) in table {
        let mut expected: Vec<_> = lines.into_iter().map(|line| ("syntax", line)).collect();
        expected.push(("unknown_attribute", broken.lines().count() + 2));
        assert_eq!(problems(load(&format!("{broken}{good}"))), expected, "{broken}");
    }
}

#[test]
fn text_as_people_type_it_gets_its_cause_named() {
    let table = [
        ("a = “x”", "curly quotes"),
        ("a =\u{a0}1", "no-break space"),
        ("a = 'x'", "double quotes"),
        ("a = 30s", "needs quotes"),
        ("a = 1;", "`;`"),
        ("a = \"C:\\Users\"", "backslash"),
        ("a = 1\rb = 2\r", "carriage return"),
        ("a\0 \0=\0", "UTF-8"),
        ("a ＝ 1", "U+FF1D"),
    ];
    for (text, cause) in table {
        assert_has(xcl::format(text).unwrap_err(), &[cause]);
    }
}

/// A call of plain operands is read by a shorter way than one with anything else between its parentheses.
#[test]
fn a_simple_call_means_what_it_means_with_its_arguments_in_parentheses() {
    let long = ["1"; 40];
    let table: [(&str, &[&str]); 10] = [
        ("max", &["1", "2.5", "local.o.n"]),
        ("max", &long),
        ("upper", &["\"a${local.o.n}\""]),
        ("concat", &["[1]", "[for n in [2] : max(n, local.o.n)]"]),
        ("merge", &["local.o", "{ a = null }"]),
        ("coalesce", &["null", "true"]),
        ("try", &["local.o.none", "false"]),
        ("upper", &["local.o.none"]),
        ("upper", &["1", "2"]),
        ("uper", &["nothing.here"]),
    ];
    let outcome = |call: String| {
        let config = load(&format!("locals {{\n  o = {{ n = 3 }}\n}}\n{}", output(&call)));
        let messages = |error: xcl::Error| error.diagnostics().iter().map(|found| found.message().to_owned()).collect();
        config.map(|config| config.value("output.x").unwrap().clone()).map_err::<Vec<_>, _>(messages)
    };
    for (index, (name, arguments)) in table.into_iter().enumerate() {
        let expected = outcome(format!("{name}(({}))", arguments.join("), (")));
        assert_eq!(expected.is_ok(), index < 7, "{name}: {expected:?}");
        for end in ["", ",", "\n"] {
            assert_eq!(outcome(format!("{name}({}{end})", arguments.join(", "))), expected, "{name} {end:?}");
        }
    }
    for call in ["max(,)", "max(1,,2)", "max(1 2)", "max(a.)", "max(1)2"] {
        assert_eq!(problems(eval(call)), [("syntax", 2)], "{call}");
    }
}
