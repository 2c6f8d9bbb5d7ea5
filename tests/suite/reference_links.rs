//! The links of the generated reference.

use xcl::{Block, Entity, Registry};

#[derive(Clone, Block)]
struct Tls {
    /// Of the block.
    certificate: String,
}

mod other {
    #[derive(Clone, xcl::Block)]
    pub struct Tls {
        /// Of its namesake.
        pub key: String,
    }
}

#[derive(Clone, Block)]
struct Output {
    /// Of the struct that is named like a built-in type.
    format: String,
}

#[derive(Clone, Entity)]
struct Server {
    #[xcl(block)]
    first: Tls,
    #[xcl(block)]
    second: other::Tls,
    #[xcl(block)]
    third: Output,
}

#[test]
fn each_link_leads_to_its_own_struct() {
    let mut registry = Registry::new();
    registry.register::<Server>("tls").unwrap();
    let docs = registry.docs();
    let anchor = |section: &str| {
        let heading = section.lines().next().unwrap().trim_start_matches('#').trim().to_lowercase();
        heading.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
    };
    for (field, content) in [("first", "Of the block"), ("second", "Of its namesake"), ("third", "Of the struct")] {
        let row = docs.lines().find(|line| line.starts_with(&format!("| `{field}`"))).unwrap();
        let link = row.split("](#").nth(1).unwrap().split(')').next().unwrap();
        let section = docs.split("\n#").find(|section| anchor(section) == link).unwrap();
        assert!(section.contains(content), "{row} leads to {section}");
    }
}
