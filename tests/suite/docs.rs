//! The HCL and the generated parts of the README and the docs. Their Rust runs as doctests.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::support::{assert_has, loader, loader_for, root};

pub fn read(page: &str) -> String {
    std::fs::read_to_string(root().join(page)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let docs = ["docs", "docs/guide"].into_iter().flat_map(|folder| root().join(folder).read_dir().unwrap());
    docs.map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root().join("README.md")])
        .collect()
}

pub fn fenced<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn every_hcl_example_loads_and_is_formatted() {
    // These need providers, and are tested with them.
    let pages = pages().into_iter().filter(|page| !page.ends_with("recipes.md") && !page.ends_with("plugins.md"));
    let texts: Vec<String> = pages.map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let examples: Vec<&str> = texts.iter().flat_map(|text| fenced(text, "hcl")).collect();
    assert!(examples.len() >= 4);
    for example in examples {
        let module = "variable \"title\" {}\noutput \"url\" { value = variable.title }";
        // One that starts with its file's name is that file, which the page's Rust loads.
        match example.lines().next().and_then(|line| line.strip_prefix("# ")).filter(|name| name.ends_with(".xcl")) {
            Some(name) => assert_eq!(example, read(&format!("tests/{name}"))),
            None => _ = loader(&[("main.xcl", example), ("modules/region/main.xcl", module)]).load(".").unwrap(),
        }
        assert_eq!(xcl::format(example).unwrap(), example);
    }
}

#[test]
fn the_readme_shows_the_real_report() {
    #[derive(Clone, xcl::Entity)]
    enum Source {
        Socket { port: u16 },
    }
    #[derive(Clone, xcl::Entity)]
    struct Sink {
        #[xcl(label)]
        name: String,
        input: xcl::Ref<Source>,
    }
    let mut registry = xcl::Registry::new();
    registry.register::<Source>("source").unwrap();
    registry.register::<Sink>("sink").unwrap();
    let readme = read("README.md");
    let broken = fenced(&readme, "hcl")[0].replace("5140", "514000").replace(".syslog", ".sylog");
    let error = loader_for(registry, &[("logs/main.xcl", &broken)]).load("logs").unwrap_err();
    assert_eq!(format!("Error: {error:?}\n"), fenced(&readme, "text")[0]);
}

#[test]
fn the_guide_from_serde_shows_the_real_file_and_report() {
    #[derive(Debug, xcl::Block)]
    struct Config {
        sender: String,
        relay: BTreeMap<String, Relay>,
        list: xcl::Value,
    }
    #[derive(Debug, xcl::Block)]
    struct Relay {
        host: String,
        port: Option<u16>,
        password: Option<xcl::Sensitive<String>>,
    }
    let (page, name) = (read("docs/guide/3-from-serde-and-toml.md"), "mailer/mailer.toml");
    assert_eq!(fenced(&page, "toml")[0], read(&format!("tests/{name}")));
    let broken = fenced(&page, "toml")[0].replace("password", "pasword").replace("2525", "252500");
    let error = loader_for(xcl::Registry::new(), &[(name, &broken)]).load_as::<Config>(name).unwrap_err();
    assert_eq!(format!("{error}\n"), fenced(&page, "text")[0]);
}

#[test]
fn the_examples_of_formats_load() {
    let page = read("docs/formats.md");
    let (toml, json) = (fenced(&page, "toml"), fenced(&page, "json"));
    let load =
        |name, text: &str| loader_for(xcl_tests::proxy::registry().unwrap(), &[(name, text)]).load(name).unwrap();
    for upstream in &toml[..2] {
        let text = [toml[4], upstream, &toml[2].replace("type", "category"), toml[3]].concat();
        assert_eq!(load("a.toml", &text).all::<xcl_tests::proxy::Plugin>().count(), 2);
    }
    assert_eq!(load("a.xcl.json", json[0]).all::<xcl_tests::proxy::Upstream>().count(), 2);
    for (_, store) in fenced(&page, "yaml")[0].lines().filter_map(|line| line.split_once(':')) {
        load("a.yaml", &format!("store:{store}"));
    }
}

#[test]
fn the_page_of_functions_is_the_table() {
    let (page, table) = (read("docs/functions.md"), xcl::__private::built_in_functions());
    let (before, rest) = page.split_once(" -->\n").unwrap();
    let expected = format!("{before} -->\n{table}\n{}", &rest[rest.find("<!-- End").unwrap()..]);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(root().join("docs/functions.md"), &expected).unwrap();
    }
    assert_eq!(read("docs/functions.md"), expected);
    assert_eq!(table.matches("\n| `").count(), 104);
}

#[test]
fn every_link_leads_somewhere() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            assert!(target.exists(), "{link} in {}", page.display());
            if !anchor.is_empty() {
                assert_has(
                    std::fs::read_to_string(target).unwrap().to_lowercase(),
                    &[&format!("# {}\n", anchor.replace('-', " "))],
                );
            }
        }
    }
}
