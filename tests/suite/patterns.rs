//! Regular expressions read as RE2 reads them, where the regex crate would read them otherwise.

use crate::support::{eval, loader, output, problems};

fn all_matches(pattern: &str, text: &str) -> Result<String, xcl::Error> {
    let found = eval(&format!("join(\" \", regexall({pattern:?}, {text:?}))"))?;
    Ok(found.as_str().unwrap().to_owned())
}

#[test]
fn classes() {
    let table = [
        ("[--/]", "a.b-/,", ". - /"),
        ("[+--]", "+,-.", "+ , -"),
        ("[]-a]", "^b]-", "^ ]"),
        ("[^]-a]", "^b]-", "b -"),
        ("[a-c-e]", "b-de", "b - e"),
        ("[a-c--/]", "b.d", "b ."),
        ("[a-]", "a-b", "a -"),
        (r"[\d-z]", "1-yz", "1 - z"),
        (r"[\pL-]", "é-1", "é -"),
        (r"[\x41-\x43\-]", "B-D", "B -"),
        ("[[:digit:]-z]", "1-yz", "1 - z"),
        ("[Z-[]", "Z[a", "Z ["),
        ("[a&&b~~c[]", "&~[d", "& ~ ["),
        ("[a^]", "^b", "^"),
        (r"\p{^Greek}", "aα", "a"),
        (r"\P{^Greek}", "aα", "α"),
        (r"[\p{^Greek}]", "aα", "a"),
        (r"[^\p{^Greek}]", "aα", "α"),
    ];
    for (pattern, text, expected) in table {
        assert_eq!(all_matches(pattern, text).unwrap(), expected, "{pattern}");
    }
}

#[test]
fn what_is_no_pattern_is_one_error() {
    for pattern in ["[", "[]", "[^]", "[a-", "[z-a]", r"[a-\d]", r"[\", r"\", r"\p{^", r"\p{^}", r"\pé", r"\xé"] {
        assert_eq!(problems(all_matches(pattern, "a")), [("function", 2)], "{pattern}");
    }
}

#[test]
fn a_search_costs_the_same_every_time() {
    let passes = |pattern: &str, evaluation: u64| {
        let text = output(&format!("len(regexall({pattern:?}, format(\"%500s\", \"\")))"));
        let limits = xcl::Limits::default().evaluation(evaluation);
        loader(&[("main.xcl", &text)]).limits(limits).load(".").is_ok()
    };
    let least_budget = |pattern: &str| {
        let (mut fails, mut enough) = (0, 1 << 23);
        while enough - fails > 1 {
            let middle = (fails + enough) / 2;
            *(if passes(pattern, middle) { &mut enough } else { &mut fails }) = middle;
        }
        enough
    };
    // To be sure of each match, the first pattern reads on to the end of the text.
    let rereading = least_budget(".*[^ ]| ");
    assert_eq!(least_budget(".*[^ ]| "), rereading);
    assert!(rereading > least_budget("x*[^ ]| ") + 1_000_000);
}
