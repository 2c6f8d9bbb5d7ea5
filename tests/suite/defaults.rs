//! Inputs that could easily give a wrong value without any error.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::Serialize;
use xcl::{Block, Entity, Registry, Sensitive, TextOptions, ToValue, Value, from_str, to_string};

use crate::support::{assert_has, assert_lacks, eval, load, loader, loader_for, output, problems};

fn settings<T: Block + Clone + Send + Sync>(text: &str, environment: &[(&str, &str)]) -> Result<T, xcl::Error> {
    let mut registry = Registry::new();
    registry.settings::<T>()?;
    let loader = loader_for(registry, &[("/etc/main.xcl", text)]).environment(environment.iter().copied());
    Ok(loader.load("/etc")?.settings::<T>()?.clone())
}

/// A number of bytes that prints in whole thousands. It has no `PartialEq`.
#[derive(Debug, Clone)]
struct Size(u32);

impl FromStr for Size {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Size, Self::Err> {
        Ok(Size(text.trim_end_matches('k').parse::<u32>()? * if text.ends_with('k') { 1000 } else { 1 }))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}k", self.0 / 1000)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Block)]
struct Pool {
    #[xcl(default = 1)]
    size: u8,
    #[xcl(skip)]
    hidden: u8,
}

#[test]
fn a_default_runs_only_when_its_field_is_left_out() {
    fn never<T>() -> T {
        panic!("the default has run")
    }
    #[derive(Clone, Block)]
    struct Written {
        #[xcl(default = never())]
        port: u16,
        #[xcl(from_str, default = never())]
        size: Size,
        #[xcl(default = never())]
        pools: Vec<Pool>,
        #[xcl(block, default = never())]
        pool: Pool,
    }
    let written: Written = settings("port = 1\nsize = \"2k\"\npools = [{}]\npool {}", &[]).unwrap();
    assert_eq!((written.port, written.size.0, written.pools.len(), written.pool.size), (1, 2000, 1, 1));
}

#[test]
fn a_default_is_kept_whole_though_its_text_is_not() {
    #[derive(Clone, Block)]
    struct LeftOut {
        #[xcl(from_str, default = Size(1234))]
        size: Size,
        #[xcl(default = vec![Pool { size: 2, hidden: 3 }])]
        pools: Vec<Pool>,
    }
    let left_out: LeftOut = from_str("").unwrap();
    assert_eq!((left_out.size.0, left_out.pools[0].hidden), (1234, 3));
    assert_lacks(to_string(&left_out).unwrap(), &["1k"]);
    assert_eq!(from_str::<LeftOut>("size = \"1k\"").unwrap().size.0, 1000);
}

#[test]
fn text_that_would_load_as_another_value_is_not_written() {
    #[derive(Clone, Entity)]
    struct Disk {
        #[xcl(from_str)]
        sizes: Vec<Size>,
        limit: Option<Limit>,
    }
    #[derive(Clone, Block)]
    struct Limit {
        #[xcl(from_str)]
        most: Size,
    }
    let mut registry = Registry::new();
    registry.register::<Disk>("disk").unwrap();
    let text = |disk| registry.to_text("disk", &disk, TextOptions::new());
    assert_has(text(Disk { sizes: vec![Size(2000)], limit: None }).unwrap(), &["sizes = [\"2k\"]"]);
    let field = |disk| text(disk).unwrap_err().diagnostics()[0].field().map(String::from).unwrap();
    assert_eq!(field(Disk { sizes: vec![Size(2001)], limit: None }), "sizes");
    assert_eq!(field(Disk { sizes: Vec::new(), limit: Some(Limit { most: Size(1) }) }), "limit.most");
    assert_has(to_string(&Limit { most: Size(1) }).unwrap_err(), &["most", "reads back as another value"]);
}

#[test]
fn an_empty_list_of_blocks_is_written_where_the_default_has_some() {
    #[derive(Debug, PartialEq, Block)]
    struct Pools {
        #[xcl(block, default = vec![Pool::default()])]
        pool: Vec<Pool>,
    }
    let text = to_string(&Pools { pool: Vec::new() }).unwrap();
    assert_eq!((text.as_str(), from_str::<Pools>(&text).unwrap().pool), ("pool = []\n", Vec::new()));
}

#[test]
fn new_settings_shows_the_default_that_holds() {
    #[derive(Debug, Clone, PartialEq, Block)]
    #[xcl(default)]
    struct Pools {
        #[xcl(block)]
        read: Pool,
        write: Pool,
    }
    impl Default for Pools {
        fn default() -> Pools {
            Pools { read: Pool { size: 8, hidden: 0 }, write: Pool { size: 9, hidden: 0 } }
        }
    }
    let mut registry = Registry::new();
    registry.settings::<Pools>().unwrap();
    let text = registry.template("settings").unwrap();
    assert_has(&text, &["#   size = 8", "# write = { size = 9 }"]);
    let lines = text.lines().filter(|line| !line.contains("(optional")).map(|line| line.trim_start_matches("# "));
    assert_eq!(from_str::<Pools>(&lines.collect::<Vec<_>>().join("\n")).unwrap(), Pools::default());
}

#[test]
fn a_struct_whose_parts_were_converted_is_converted_back() {
    #[derive(Clone, Block)]
    struct Endpoint {
        host: String,
        port: u16,
    }
    #[derive(Clone, Block)]
    struct Copies {
        original: Endpoint,
        copy: Endpoint,
        is_number: bool,
    }
    for copy in ["variable.e", "tomap(settings.original)", "true ? settings.original : { x = \"\" }"] {
        let text = format!(
            "original = {{ host = \"h\", port = 1 }}\ncopy = {copy}\nis_number = settings.copy.port == 1\n\
             variable \"e\" {{\ntype = map(string)\ndefault = settings.original\n}}"
        );
        assert!(settings::<Copies>(&text, &[]).unwrap().is_number, "{copy}");
    }
}

#[derive(Debug, Clone, Block)]
struct Texts {
    text: Option<String>,
    set: Option<BTreeSet<String>>,
    map: Option<BTreeMap<String, String>>,
    by_number: Option<BTreeMap<u8, u8>>,
    #[xcl(serde)]
    serde: Option<Vec<String>>,
    secret: Option<Sensitive<Vec<String>>>,
    ratio: Option<f64>,
}

#[test]
fn a_number_that_would_lose_digits_as_text_gets_quotes() {
    let table = [
        ("text = «1.10»", "1.10"),
        ("text = «-007»", "-007"),
        ("text = «1e3»", "1e3"),
        ("text = true ? «2.0» : 3", "2.0"),
        ("set = [9, «01»]", "01"),
        ("map = { «1.10» = 1 }", "1.10"),
        ("serde = [«1.10»]", "1.10"),
        ("secret = sensitive([«007»])", "007"),
        ("text = variable.v[0]\nvariable \"v\" {\ntype = list(string)\ndefault = [«1.10»]\n}", "1.10"),
    ];
    for (marked, digits) in table {
        let mut text = marked.replace(['«', '»'], "");
        let error = settings::<Texts>(&text, &[]).unwrap_err();
        let [found] = error.diagnostics() else { panic!("{error}") };
        found.fixes()[0]
            .edits()
            .iter()
            .rev()
            .for_each(|edit| text.replace_range(edit.start()..edit.end(), edit.text()));
        assert_eq!(text, marked.replace(['«', '»'], "\""));
        assert_has(settings::<Texts>(&text, &[]).unwrap().to_value().reveal(), &[digits]);
    }
    let kept: Texts = settings("text = 1.5\nset = [1.10 + 1]\nby_number = { 08 = 09 }\nratio = 1.10", &[]).unwrap();
    assert_has(format!("{kept:?}"), &["\"1.5\"", "\"2.1\"", "{8: 9}", "Some(1.1)"]);
}

#[test]
fn a_secret_from_an_unset_environment_variable_is_left_out() {
    #[derive(Debug, Clone, Block)]
    struct Login {
        token: Option<Sensitive<String>>,
        #[xcl(default = "guest")]
        password: Sensitive<String>,
        inner: Option<Inner>,
    }
    #[derive(Debug, Clone, Block)]
    struct Inner {
        key: Sensitive<String>,
    }
    let variable = "variable \"v\" {\ntype = string\nsensitive = true\ndefault = env(\"X\")\n}\n";
    for unset in ["env(\"X\")", "sensitive(env(\"X\"))", "\"${env(\"X\")}\"", "variable.v"] {
        let text = format!("token = {unset}\npassword = {unset}\n{variable}");
        let login: Login = settings(&text, &[]).unwrap();
        assert_eq!((login.token, login.password.reveal().as_str()), (None, "guest"), "{unset}");
        assert_eq!(settings::<Login>(&text, &[("X", "")]).unwrap().token, Some(String::new().into()), "{unset}");
    }
    assert_has(settings::<Login>("inner = { key = env(\"X\") }", &[]).unwrap_err(), &["inner.key", "is not set"]);
    assert_has(settings::<Inner>("key = env(\"X\")", &[]).unwrap_err(), &["`key`", "is not set"]);
    assert_eq!(problems(settings::<Texts>("secret = [env(\"X\")]", &[])), [("invalid_value", 1)]);
    assert_eq!(
        eval("[env(\"X\") == \"\", length(env(\"X\")), jsonencode(env(\"X\"))]").unwrap().to_string(),
        r#"[true, 0, "\"\""]"#
    );
}

#[test]
fn a_tilde_is_the_home_directory() {
    #[derive(Clone, Block)]
    struct Paths {
        #[xcl(relative)]
        written: Vec<PathBuf>,
        #[xcl(relative, default = "~/.cache")]
        cache: PathBuf,
    }
    let paths: Paths = settings("written = [\"~/x\", \"~\", \"~x\", \"./~\"]", &[("HOME", "/home/ann")]).unwrap();
    assert_eq!(paths.written, ["/home/ann/x", "/home/ann", "/etc/~x", "/etc/~"].map(PathBuf::from));
    assert_eq!(paths.cache, PathBuf::from("/home/ann/.cache"));

    let text = output("[file(\"~/x\"), fileexists(\"~/x\"), templatefile(\"~/x\", {}), fileset(\"~\", \"*\")]");
    let files = loader(&[("/etc/main.xcl", &text), ("/home/ann/x", "hi")]);
    let config = files.clone().environment([("HOME", "/home/ann")]).load("/etc").unwrap();
    assert_eq!(config.value("output.x").unwrap().to_string(), r#"["hi", true, "hi", ["x"]]"#);
    assert_has(files.load("/etc").unwrap_err(), &["HOME is not set"]);
}

#[test]
fn the_keys_of_a_set_are_its_elements() {
    let keys = |set: &str| {
        let variable = "variable \"v\" {\ntype = set(string)\ndefault = [\"b\", \"a\"]\n}\n";
        let config = load(&format!("{variable}{}", output(&format!("[for k, v in {set} : k]")))).unwrap();
        config.value("output.x").unwrap().reveal().to_string()
    };
    let sets = [
        "toset([\"b\", \"a\"])",
        "variable.v",
        "setunion([\"b\"], [\"a\"])",
        "setsubtract([\"b\", \"a\", \"c\"], [\"c\"])",
        "setintersection(variable.v, [\"b\", \"a\"])",
        "sensitive(variable.v)",
        "true ? variable.v : []",
    ];
    sets.into_iter().for_each(|set| assert_eq!(keys(set), r#"["a", "b"]"#, "{set}"));
    ["tolist(variable.v)", "sort(variable.v)"].into_iter().for_each(|list| assert_eq!(keys(list), "[0, 1]", "{list}"));
    assert_eq!(eval("\"%{ for k, v in toset([\"a\"]) }${k}${v}%{ endfor }\"").unwrap(), "aa".into());

    let texts: Texts = settings("set = [\"b\"]\nmap = { for k, v in settings.set : k => v }", &[]).unwrap();
    assert_eq!(texts.map.unwrap()["b"], "b");
}

/// Switching the feature on for the tests would hide the usual way, so this passes numbers as it does.
#[test]
fn numbers_as_serde_json_passes_them_with_arbitrary_precision() {
    let value: Value = serde_json::from_str(r#"[{ "$serde_json::private::Number": "0.10" }]"#).unwrap();
    assert_eq!(value.to_string(), "[0.1]");

    #[derive(Serialize, serde::Deserialize)]
    struct Number {
        #[serde(rename = "$serde_json::private::Number")]
        digits: String,
    }
    #[derive(Block)]
    struct Holder {
        #[xcl(serde)]
        number: Number,
    }
    assert_eq!(to_string(&Holder { number: Number { digits: "1.5".to_owned() } }).unwrap(), "number = 1.5\n");
}
