//! What an excerpt shows around a secret.

use std::collections::BTreeMap;

use xcl::{Block, Sensitive, from_str};
use xcl_tests::pipeline::Auth;

use crate::support::{assert_has, assert_lacks};

#[derive(Debug, Block)]
struct Settings {
    token: Option<Sensitive<String>>,
    port: Option<u16>,
    auth: Option<Auth>,
    pins: Option<BTreeMap<String, Sensitive<u8>>>,
    vault: Option<Sensitive<BTreeMap<String, u8>>>,
    #[xcl(serde)]
    codes: Option<BTreeMap<u16, u8>>,
}

#[test]
fn keys_and_the_names_of_fields_stay_in_view() {
    let table = [
        ("codes = { 404 = \"hunter2\" }", "codes = { 404 = \"***\" }"),
        ("pins = { \"a b\" = \"hunter2\" }", "pins = { \"a b\" = \"***\" }"),
        ("pins = sensitive({ \"hunter2\" = 1 })", "pins = sensitive({ \"***\" = *** })"),
        ("vault = { \"hunter2\" = true }", "vault = { \"***\" = true }"),
        (
            "auth = { type = \"baisc\", user = \"ops\", password = \"hunter2\", pasword = \"hunter2\" }",
            "auth = { type = \"baisc\", user = \"ops\", password = \"***\", pasword = \"***\" }",
        ),
        ("auth = \"basic\"", "auth = \"basic\""),
        ("auth = \"hunter2\"", "auth = \"***\""),
        ("token = \"hunter2\" port = 1", "token = *** port = ***"),
        ("port = 1 token = \"hunter2\"", "port = 1 token = ***"),
        ("token = \"a port = hunter2\" 1", "token = ***\n"),
        ("token = hunter2 hunter2 = 1", "token = ***\n"),
    ];
    for (text, shown) in table {
        let error = from_str::<Settings>(text).unwrap_err();
        assert_has(&error, &[shown]);
        assert_lacks(&error, &["hunter2"]);
    }
}
