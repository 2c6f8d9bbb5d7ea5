//! The commented blocks that `new` writes.

use insta::assert_snapshot;
use xcl::{Entity, Ref, Registry};
use xcl_tests::pipeline::{self, Auth, Encoding, Port, Sink, Source};
use xcl_tests::types::registry;

use crate::proxies::proxies;
use crate::support::{assert_has, assert_lacks, loader_for};

#[test]
fn a_template_validates_as_it_stands() {
    let names = [
        "app",
        "database.postgres",
        "database.mysql",
        "job",
        "cache",
        "runner",
        "secret",
        "layout",
        "variable",
        "output",
        "module",
    ];
    for (registry, name) in names.map(|name| (registry().unwrap(), name)).into_iter().chain([(proxies(), "proxy")]) {
        let text = registry.template(name).unwrap();
        assert_lacks(&text, &["disabled = true"]);
        loader_for(registry, &[("a.xcl", &text)]).validate(".").unwrap();
    }
    assert_snapshot!(proxies().template("proxy").unwrap());
    assert_has(proxies().template("prxy").unwrap_err(), &["did you mean `proxy`?"]);
}

#[test]
fn a_template_that_no_sample_fits_is_disabled() {
    #[derive(Clone, Entity)]
    struct Picky {
        #[xcl(from_str)]
        address: std::net::SocketAddrV6,
    }
    let mut registry = Registry::new();
    registry.register::<Picky>("picky").unwrap();
    let text = registry.template("picky").unwrap();
    assert_has(&text, &["disabled = true", "(required: string (SocketAddrV6))"]);
    loader_for(registry, &[("a.xcl", &text)]).validate(".").unwrap();
}

#[test]
fn a_template_has_a_variant_of_each_enum_and_a_block_for_each_required_reference() {
    #[derive(Clone, Entity)]
    struct Route {
        #[xcl(label)]
        name: String,
        from: Ref<(Route, Source)>,
        to: Option<Ref<Sink>>,
        encoding: Encoding,
        #[xcl(block)]
        auth: Auth,
        ports: (Port, char),
        origin: [std::net::Ipv6Addr; 2],
        /// Passed on as they are.
        #[xcl(rest)]
        options: std::collections::BTreeMap<String, String>,
    }
    let mut registry = pipeline::registry().unwrap();
    registry.register::<Route>("route").unwrap();
    for name in ["route", "source.file", "source.socket", "transform", "sink.http", "sink.console"] {
        let text = registry.template(name).unwrap();
        assert_lacks(&text, &["disabled = true"]);
        loader_for(registry.clone(), &[("a.xcl", &text)]).validate(".").unwrap();
    }
    assert_snapshot!(registry.template("route").unwrap());
}
