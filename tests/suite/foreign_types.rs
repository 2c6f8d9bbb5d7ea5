//! Fields that are marked `from_str` or `serde`.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::num::NonZeroU8;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xcl::{Block, Sensitive, ToValue, from_str};

use crate::support::{assert_has, assert_lacks, loader_for, problems};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Login {
    pub user: String,
    pub password: Sensitive<String>,
}

#[test]
fn foreign_types() {
    #[derive(Debug, PartialEq, Block)]
    struct Foreign {
        #[xcl(from_str, default = "127.0.0.1")]
        bind: Ipv4Addr,
        #[xcl(from_str)]
        peers: Option<BTreeMap<String, Vec<Ipv4Addr>>>,
        #[xcl(from_str, sensitive)]
        pin: Option<Sensitive<NonZeroU8>>,
        #[xcl(serde)]
        pair: Option<(u8, char)>,
        #[xcl(serde)]
        login: Option<Login>,
    }
    let text = "peers = { a = [\"10.0.0.1\"] }\npin = 7\npair = [1, \"x\"]\nlogin = { user = \"u\", password = sensitive(\"hunter2\") }";
    let foreign: Foreign = from_str(text).unwrap();
    assert_eq!((foreign.bind, foreign.pair), (Ipv4Addr::LOCALHOST, Some((1, 'x'))));
    assert_eq!(foreign.peers.as_ref().unwrap()["a"], [Ipv4Addr::new(10, 0, 0, 1)]);
    assert_eq!(foreign.login.as_ref().unwrap().password.reveal(), "hunter2");
    assert_lacks(
        format!("{foreign:?} {} {}", xcl::to_string(&foreign).unwrap(), serde_json::json!(foreign.login)),
        &["hunter2"],
    );
    assert_eq!(foreign.to_value().reveal().get("login").unwrap().get("password"), Some(&"hunter2".into()));

    let error = from_str::<Foreign>(
        "bind = \"x\"\npin = \"hunter2\"\npair = [1]\nlogin = { user = sensitive(\"hunter2\"), password = \"hunter2\" }",
    );
    assert_lacks(error.as_ref().unwrap_err(), &["hunter2"]);
    assert_eq!(problems(error), [("invalid_value", 1), ("invalid_value", 2), ("invalid_value", 3), ("sensitive", 4)]);
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retry {
    #[serde(alias = "tries")]
    retries: u8,
    delay: Duration,
    codes: BTreeMap<u16, String>,
    jitter: bool,
    label: String,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Flattened {
    #[serde(flatten)]
    retry: Retry,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
enum Tagged {
    Again(Retry),
}

#[derive(Debug, Block)]
struct Policies {
    #[xcl(serde)]
    plain: Option<Retry>,
    #[xcl(serde)]
    flattened: Option<Flattened>,
    #[xcl(serde)]
    tagged: Option<Tagged>,
}

/// A text that gives the same entries, from line 2 on, to each of the three ways in which serde reads a struct.
fn in_each_form(entries: &str) -> [String; 3] {
    [("plain", ""), ("flattened", ""), ("tagged", "type = \"Again\"")]
        .map(|(field, tag)| format!("{field} = {{ {tag}\n{entries}\n}}"))
}

fn load(text: &str) -> Result<(Retry, Vec<xcl::Diagnostic>), xcl::Error> {
    let loader = loader_for(xcl::Registry::new(), &[("app.xcl", text)]);
    let loaded = loader.load_as::<Policies>("app.xcl")?;
    let warnings = loaded.warnings().to_vec();
    let Policies { plain, flattened, tagged } = loaded.into_inner();
    let retry = plain.or(flattened.map(|outer| outer.retry)).or(tagged.map(|Tagged::Again(retry)| retry));
    Ok((retry.unwrap(), warnings))
}

const TO_CONVERT: &str =
    "codes = { 404 = \"x\", 503 = \"7\" }\ndelay = \"5s\"\nretries = \"7\"\njitter = \"true\"\nlabel = \"7\"";

fn converted() -> Retry {
    let codes = [(404, "x".to_owned()), (503, "7".to_owned())].into();
    Retry { retries: 7, delay: Duration::from_secs(5), codes, jitter: true, label: "7".to_owned() }
}

#[test]
fn strings_convert_however_serde_reads_the_struct() {
    for text in in_each_form(TO_CONVERT) {
        let (retry, warnings) = load(&text).unwrap();
        assert_eq!((retry, warnings.len()), (converted(), 0), "{text}");
    }
}

#[test]
fn strings_convert_in_documents_and_through_figment() {
    use figment::providers::Format;
    let document: xcl::Document = TO_CONVERT.parse().unwrap();
    assert_eq!(document.deserialize::<Flattened>().unwrap().retry, converted());
    let layers = figment::Figment::from(xcl::figment::Hcl::string(TO_CONVERT));
    assert_eq!(xcl::figment::extract::<Flattened>(&layers).unwrap().retry, converted());
    let layers = layers.merge(("delay", "soon"));
    assert_has(xcl::figment::extract::<Flattened>(&layers).unwrap_err(), &["delay", "a duration"]);
}

#[test]
fn a_key_that_serde_ignores_is_warned_of() {
    for text in in_each_form("tries = 1\ndealy = \"hunter2\"") {
        let (_, warnings) = load(&text).unwrap();
        let [warning] = &warnings[..] else { panic!("{text}: {warnings:?}") };
        assert_has(warning, &["warning", "`dealy` is ignored", "did you mean `delay`?", "app.xcl:3:1"]);
        assert_lacks(warning, &["hunter2"]);
    }
}

#[test]
fn a_refusal_says_what_fits_and_where() {
    for text in in_each_form("retries = 500") {
        assert_has(load(&text).unwrap_err(), &["a whole number from 0 to 255"]);
    }
    for (entries, wanted) in [("delay = \"soon\"", "a duration"), ("codes = { x = \"y\" }", "from 0 to 65535")] {
        for text in in_each_form(entries) {
            assert_has(load(&text).unwrap_err(), &[wanted]);
            assert_eq!(problems(load(&text)), [("invalid_value", 2)], "{text}");
        }
    }
    let [_, flattened, _] = in_each_form("label = 7");
    assert_has(load(&flattened).unwrap_err(), &["#[serde(flatten)]", "derive `xcl::Block`"]);
}
