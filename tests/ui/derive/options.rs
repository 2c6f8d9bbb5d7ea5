#[derive(Clone, xcl::Entity)]
#[xcl(singelton)]
struct App {
    #[xcl(optinal)]
    misspelt: u8,
    #[xcl(optional, default = 1)]
    conflicting: u8,
    #[xcl(label, block)]
    two_roles: String,
    #[xcl(computed, default = 1)]
    computed: u8,
    #[xcl(volatile)]
    alone: u8,
    #[xcl(default)]
    bare: u8,
    #[xcl(rename = "a b")]
    spaced: u8,
    disabled: bool,
    port: u16,
    #[xcl(rename = "port")]
    other: u16,
}

#[derive(xcl::Block)]
struct Labels {
    #[xcl(label)]
    a: String,
    #[xcl(label)]
    b: String,
    #[xcl(label)]
    c: String,
}

#[derive(xcl::Block)]
struct Wrapper(u16);

#[derive(xcl::Choice)]
enum Mode {
    Plain,
    Data(u8),
}

#[derive(xcl::Block)]
#[xcl(version = 2)]
struct Unsaved {}

#[derive(Clone, xcl::Entity)]
#[xcl(version = 0, upgrade = main)]
struct Unversioned {}

fn main() {
    xcl::Registry::new().register::<App>("app").unwrap();
}
