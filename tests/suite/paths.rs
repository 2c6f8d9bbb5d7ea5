//! One grammar for paths: whatever a report or a document prints reads back in `set`, `origin`, a finding and a key.

use std::collections::BTreeMap;

use proptest::prelude::*;
use xcl::{Address, Block, Document, Finding, Registry};

use crate::support::{assert_has, loader_for};

#[derive(Block)]
struct Settings {
    ports: BTreeMap<String, Vec<u8>>,
}

#[test]
fn each_spelling_of_a_key_is_understood_everywhere() {
    let text = "\nports = { \"a.b\" = [1, 2] }";
    let loader = loader_for(Registry::new(), &[("app.xcl", text)]);
    for path in
        [r#"ports["a.b"][1]"#, "ports['a.b'][1]", "ports[a.b][1]", r#"ports."a.b"[1]"#, r#"ports."a\u002eb"[1]"#]
    {
        let settings = loader.clone().set(path, 9).load_as::<Settings>("app.xcl").unwrap();
        assert_eq!(settings.ports["a.b"], [1, 9], "{path}");
        assert_eq!(settings.origin(path).unwrap().to_string(), "set");

        let written = loader.load_as::<Settings>("app.xcl").unwrap();
        assert_has(written.report([Finding::error(&Address::settings(), path, "no")]), &["app.xcl:2:23"]);
        assert_eq!(text.parse::<Document>().unwrap().get(path).and_then(|value| value.as_i64()), Some(2), "{path}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(24), ..ProptestConfig::with_cases(200) })]

    #[test]
    fn the_path_in_a_report_reads_back(key in r#"[a$%{}.\[\]"'\\ \n\x{7}é😀0-1]{0,6}"#) {
        let base = loader_for(Registry::new(), &[("app.xcl", "")]);
        let ports = |port: u16| BTreeMap::from([(key.clone(), vec![port])]);
        let error = base.clone().set("ports", ports(300)).load_as::<Settings>("app.xcl").err().unwrap();
        let path = error.diagnostics()[0].field().unwrap();
        let mended = base.set("ports", ports(300)).set(path, 3).load_as::<Settings>("app.xcl").unwrap();
        prop_assert_eq!(&mended.ports[&key], &[3]);
        prop_assert!(mended.origin(path).is_some());
    }
}
