use std::collections::BTreeMap;

#[derive(xcl::Newtype)]
struct Two(u8, u8);

#[derive(xcl::Newtype)]
struct Defaulted(#[xcl(default = 1)] u8);

#[derive(Clone, xcl::Block)]
struct Plain {}

#[derive(xcl::Block)]
#[xcl(default)]
struct Fields {
    #[xcl(relative)]
    text: String,
    #[xcl(relative, from_str)]
    parsed: std::path::PathBuf,
    block: xcl::Ref<Plain>,
    by_float: BTreeMap<f32, u8>,
    #[xcl(rest)]
    list: Vec<String>,
}

#[derive(xcl::Block)]
struct Rests {
    #[xcl(rest)]
    first: BTreeMap<String, u8>,
    #[xcl(rest)]
    second: BTreeMap<String, u8>,
    #[xcl(rest, optional)]
    optional: BTreeMap<String, u8>,
}

fn main() {}
