//! Plain documents beside the bare parse. `XCL_BENCH_PLAIN` may name a directory of real `.hcl` files to add.

use xcl::Document;

use crate::best;

fn report(what: &str, texts: &[String]) -> f64 {
    let ours = best(9, || texts.iter().for_each(|text| drop(text.parse::<Document>().unwrap())));
    let parse = best(9, || texts.iter().for_each(|text| drop(hcl_edit::parser::parse_body(text))));
    println!("  {what}: xcl {:.2} ms; {:.2} x the bare parse ({:.2} ms)", ours * 1e3, ours / parse, parse * 1e3);
    ours
}

pub fn compare() {
    let siblings = |count| {
        let paths: String = (0..count).map(|i| format!("  path \"secret/{i}/*\" {{\n    capabilities = [\"read\", \"list\"] # {i}\n    ttl = {i} * 60\n  }}\n")).collect();
        report(&format!("{count} labelled siblings"), &[format!("policy {{\n{paths}}}\n")])
    };
    let [small, large] = [5000, 50_000].map(siblings);
    println!("  ten times the siblings take {:.1} x as long", large / small);
    if let Some(directory) = std::env::var_os("XCL_BENCH_PLAIN") {
        let paths = std::fs::read_dir(directory)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "hcl"));
        let texts: Vec<String> = paths
            .map(|path| std::fs::read_to_string(path).unwrap())
            .filter(|text| text.parse::<Document>().is_ok())
            .collect();
        report(&format!("{} real files", texts.len()), &texts);
    }
}
