use std::collections::BTreeMap;

#[derive(Clone, xcl::Block)]
struct Base {
    #[xcl(label)]
    kind: String,
    #[xcl(label)]
    name: String,
    port: u16,
}

#[derive(Clone, xcl::Block)]
struct Switch {
    disabled: bool,
}

#[derive(Clone, xcl::Entity)]
struct App {
    #[xcl(flatten)]
    base: Base,
    #[xcl(rename = "port")]
    other: u16,
    #[xcl(label)]
    third: String,
    #[xcl(flatten)]
    switch: Switch,
    #[xcl(block)]
    by_name: BTreeMap<String, Switch>,
}

fn main() {}
