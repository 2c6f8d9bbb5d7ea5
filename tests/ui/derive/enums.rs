#[derive(Clone, xcl::Block)]
struct Tagged {
    r#type: String,
}

#[derive(Clone, xcl::Block)]
enum Auth {
    Pair(String, String),
}

#[derive(Clone, xcl::Block)]
enum Check {
    Text(String),
    Own {
        r#type: u8,
    },
    Labels {
        #[xcl(label)]
        kind: String,
        #[xcl(label)]
        name: String,
    },
    #[xcl(alias = "text")]
    Twice,
    #[xcl(optional)]
    Optioned,
}

#[derive(Clone, xcl::Entity)]
#[xcl(tag = "kind", rename_all = "Title Case")]
enum Sink {
    #[xcl(rename = "a.b")]
    Dotted,
}

#[derive(Clone, xcl::Block)]
enum Never {}

#[derive(Clone, xcl::Block)]
enum Unnamed {
    Only,
}

#[derive(xcl::Block)]
struct Holder {
    #[xcl(flatten)]
    flat: Unnamed,
    #[xcl(block)]
    by_name: std::collections::BTreeMap<String, Unnamed>,
}

#[derive(Clone, xcl::Block)]
enum Clash {
    Wrapper(Tagged),
}

fn main() {}
