//! Properties that hold for any input, on a fixed seed.

use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use xcl::{Document, TextOptions, Value};
use xcl_tests::types::{App, Endpoint, Health, Listener, Volume, registry};

use crate::support::{load, loader};

/// Text that needs escapes, and that is already in NFC.
fn text() -> impl Strategy<Value = String> + Clone {
    let pieces = [
        "a", "for", "null", " ", "${", "%{", "$", "%", "{", "}", "~", "\"", "\\", "\n", "\r", "\t", "\0", "\u{1b}",
        "#", "/*", "<<E", ".", "é", "日", "\u{feff}", "7",
    ];
    vec(select(pieces.to_vec()), 0..6).prop_map(|pieces| pieces.concat())
}

fn value() -> impl Strategy<Value = Value> {
    let finite = any::<f64>().prop_filter("finite", |float| float.is_finite());
    let scalar = prop_oneof![
        Just(Value::default()),
        any::<bool>().prop_map_into(),
        any::<i128>().prop_map_into(),
        finite.prop_map_into(),
        text().prop_map_into()
    ];
    scalar.prop_recursive(3, 24, 5, |inner| {
        prop_oneof![vec(inner.clone(), 0..5).prop_map_into(), btree_map(text(), inner, 0..5).prop_map_into()]
    })
}

const SECRET: &str = "zq7kx9wv";

/// An expression, right or wrong, that the secret `S` goes through.
fn through() -> impl Strategy<Value = String> {
    let shapes = vec![
        "upper(A)",
        "strrev(A)",
        "substr(A, 1, 6)",
        "split(\"k\", A)",
        "jsonencode(A)",
        "jsondecode(A)",
        "csvdecode(A)",
        "base64decode(A)",
        "parseint(A, 10)",
        "format(A, B)",
        "format(\"%d\", A)",
        "formatdate(A, B)",
        "timeadd(A, B)",
        "regex(\"(${A}\", B)",
        "file(A)",
        "slugify(A)",
        "cidrhost(A, 1)",
        "tonumber(A)",
        "lookup({}, A)",
        "element([1], A)",
        "zipmap([A], [B])",
        "keys({ (A) = 1 })",
        "try(A + 1, B)",
        "can(A + 1)",
        "nope(A)",
        "merge(A, B)",
        "max([A]...)",
        "\"<${A}>\"",
        "<<E\n${A}\nE\n",
        "[A, B]",
        "{ k = A }",
        "{ (A) = B }",
        "A + B",
        "!A",
        "A == B",
        "(A ? B : 1)",
        "(true ? A : B)",
        "(A)[B]",
        "(A).k",
        "(A)[*].k",
        "[for x in A : x]",
        "[for k, x in A : upper(k)]",
        "{ for x in [A, A] : x => B }",
        "[for x in [A] : x + 1]",
    ];
    let leaf = select(vec!["S", "S", "S", "1", "\"p\"", "null", "cache.gone.x"]).prop_map(String::from);
    leaf.prop_recursive(3, 8, 2, move |inner| {
        (select(shapes.clone()), inner.clone(), inner).prop_map(|(shape, a, b)| shape.replace('A', &a).replace('B', &b))
    })
}

/// Where the secret is planted, `S` standing for it in the expression `X`.
const PLANTINGS: [(&str, &str); 14] = [
    ("output \"o\" {\n  value = (X)\n}", "variable.s"),
    ("output \"o\" {\n  value = (X)\n}", "sensitive(\"SECRET\")"),
    ("app \"a\" {\n  image = (X)\n}", "secret.k.data.a"),
    (
        "app \"a\" {\n  image = 1\n  ports = (X)\n  default_endpoint = (X)\n  settings = (X)\n  database = (X)\n}",
        "variable.s",
    ),
    ("app \"a\" {\n  image = 1\n  disabled = (X)\n}", "variable.s"),
    ("app \"a\" {\n  image = 1\n  token = (X)\n}", "\"SECRET\""),
    ("app \"a\" {\n  image = 1\n  tokn = (X)\n}", "\"SECRET\""),
    ("app \"a\" {\n  image = 1 token = (X)\n}", "\"SECRET\""),
    ("app \"a\" {\n  token = (X) 'SECRET\n  token: \"SECRET\n}", "\"SECRET\""),
    ("ap \"a\" { token = (X) }", "\"SECRET\""),
    ("secret \"t\" {\n  data = (X)\n}", "\"SECRET\""),
    ("variable \"t\" {\n  default = (X)\n  sensitive = true\n}\noutput \"o\" { value = variable.t }", "\"SECRET\""),
    ("module \"m\" {\n  source = \"m\"\n  variables = (X)\n}", "variable.s"),
    ("module \"m\" {\n  source = \"m\"\n  variables = { k = (X) }\n}", "variable.s"),
];

const SOUP: [&str; 50] = [
    "a", "app", "output", "value", "for", "in", "if", " ", " ", "\t", "\n", "\n", "\r\n", "=", " = ", "\"", "\"x\"",
    "${", "%{", "~", "{", "}", "[", "]", "(", ")", ",", ".", "...", ":", "::", "?", "=>", "-", "!", "*", "+", "1",
    "1.5", "e3", "#c", "/*", "*/", "/*c*/", "<<E\n", "<<-E\n", "\nE\n", "\\", "é", "'",
];

const DOCUMENT: &str = "\u{feff}# head\na = 1 # one\nb \"x.y\" { c = /* in */ 2 } // line\nd {\n\t# own\n\te = <<E\n# text\nE\n\tf {}\n} # end";

/// The same cases in every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_secret_appears_in_no_output(expression in through(), (place, source) in select(PLANTINGS.to_vec())) {
        let planted = place.replace('X', &expression.replace('S', source)).replace("SECRET", SECRET);
        let main = format!("variable \"s\" {{ sensitive = true }}\nsecret \"k\" {{ data = {{ a = \"{SECRET}\" }} }}\n{planted}\n");
        let module = "variable \"k\" { default = 1 }\noutput \"k\" { value = [variable.k] }";
        let shown = match loader(&[("a.xcl", &main), ("a.vars", &format!("s = \"{SECRET}\"")), ("m/a.xcl", module)]).load(".") {
            Ok(config) => format!("{config:?} {} {:?}", xcl_tests::types::values(&config), config.to_text(TextOptions::new().references(true))),
            Err(error) => format!("{error} {:?} {}", error.diagnostics(), serde_json::json!(error.diagnostics())),
        };
        let reversed: String = SECRET.chars().rev().collect();
        for piece in [SECRET, &reversed].into_iter().flat_map(|secret| (0..6).map(move |start| &secret[start..start + 3])) {
            prop_assert!(!shown.to_lowercase().contains(piece), "{main}\n{shown}");
        }
    }

    #[test]
    fn an_entity_loads_from_its_text_as_an_equal_one(
        (image, host, token, tags, labels) in (text(), proptest::option::of(text()), proptest::option::of(text()), vec(text(), 0..3), btree_map(text(), text(), 0..3)),
        (settings, ratio, port, listeners) in (value(), -1e300..1e300f64, any::<u16>(), btree_map(text(), any::<u16>(), 0..3)),
    ) {
        let listeners: BTreeMap<_, _> = listeners.into_iter().map(|(name, port)| (name.clone(), Listener { name, port, tls: port % 2 == 0 })).collect();
        let app = App {
            name: "a".to_owned(), replicas: port.into(), port: Some(port), ratio: Some(ratio), debug: true, ports: [(image.clone(), port)].into(),
            health: host.clone().map(|path| Health { path, interval: 0 }), volumes: vec![Volume { name: image.clone(), source: image.clone() }],
            default_endpoint: Some(Endpoint { port, tls: false }), endpoint: None, token: token.map(Into::into), database: None, databases: Vec::new(),
            image, host, tags, labels, listeners, settings,
        };
        let text = registry().unwrap().to_text("app.a", &app, TextOptions::new().reveal_secrets(true)).unwrap();
        let config = load(&text).unwrap();
        prop_assert_eq!(config.find::<App>("app.a").unwrap(), &app, "{}", text);
    }

    #[test]
    fn a_set_changes_one_key_and_no_comment(key in select(vec!["a", "new", "b.\"x.y\".c", "b.\"x.y\".new", "d.e", "d.new", "d.f.new"]), value in value(), crlf: bool) {
        let before: Document = DOCUMENT.replace('\n', if crlf { "\r\n" } else { "\n" }).parse().unwrap();
        let mut edited = before.clone();
        edited.set(key, value.clone()).unwrap();
        let (text, after) = (edited.to_string(), edited.to_string().parse::<Document>().unwrap());
        prop_assert_eq!(after.get(key), Some(&value));
        let others = |document: &Document| document.keys().into_iter().filter(|other| other != key).map(|other| (document.get(&other).cloned(), other)).collect::<Vec<_>>();
        prop_assert_eq!(others(&after), others(&before));
        prop_assert!(["\u{feff}# head", "# one", "/* in */", "// line", "# own", "# end"].iter().all(|comment| text.contains(comment)), "{text}");
        prop_assert_eq!(text.matches("\r\n").count(), if crlf { text.matches('\n').count() } else { 0 });
    }

    #[test]
    fn any_text_gets_an_answer_and_formatting_changes_only_spaces(pieces in vec(select(SOUP.to_vec()), 0..12), frame in select(vec!["X", "a = X\n", "output \"o\" {\nvalue = [X]\n}", "a {\nX\n}"])) {
        let text = frame.replace('X', &pieces.concat());
        let report = load(&text).err().map(|error| error.to_string());
        prop_assert!(report.is_none_or(|report| report.starts_with("error[")));
        if let Ok(formatted) = xcl::format(&text) {
            prop_assert_eq!(&xcl::format(&formatted).unwrap(), &formatted);
            prop_assert_eq!(formatted.trim_end().replace([' ', '\t'], ""), text.trim_end().replace([' ', '\t'], ""));
            let value = |text: &str| text.parse::<Document>().ok().map(|document| document.value().clone());
            prop_assert_eq!(value(&formatted), value(&text));
        }
    }
}
