//! No report shows a secret, however the file around it is broken.

use proptest::prelude::*;
use serde_json::json;
use xcl_tests::service::registry;

use crate::support::loader_for;

/// Each secret holds `hunter` or `4711`, and nothing else does.
const FILES: [(&str, &str); 4] = [
    (
        "c/main.xcl",
        r#"variable "password" {
  default   = "hunter1"
  sensitive = true
}
variable "pin" {
  sensitive = true
  type      = number
  default   = 4711
}
variable "given" { sensitive = true }
api {
  port = 8080
  key  = "hunter2"
}
sink "http" "one" {
  url = "https://example.com"
  auth "basic" {
    user     = "me"
    password = "hunter3-${variable.pin}"
  }
  retries = 1
}
sink "http" "two" {
  auth = { type = "bearer", token = "hunter4", header = "X" }
  url  = "https://example.com"
}
module "m" {
  source    = "../m"
  variables = { token = "hunter5" }
}
output "all" { value = [sensitive("hunter6"), variable.password, variable.given] }
"#,
    ),
    ("c/given.vars", "given = \"hunter7\"\n"),
    ("m/main.xcl", "variable \"token\" { sensitive = true }\n"),
    (
        "prod.xcl",
        r#"variable "password" { default = "hunter8" }
sink "http" "one" {
  retries = 2
  auth "basic" {
    password = <<EOT
hunter9
EOT
  }
}
api { key = "hunter10" }
"#,
    ),
];

pub const INSERTED: [&str; 14] = ["", " ", "\n", "\"", "{", "}", "[", "(", ")", "=", ",", "#", "x", "${"];

/// Words, runs of spaces, and single other characters.
pub fn tokens(text: &str) -> Vec<&str> {
    let class = |c: char| if c.is_alphanumeric() || c == '_' { Some(true) } else { (c == ' ').then_some(false) };
    let mut starts: Vec<usize> = Vec::new();
    let mut before = None;
    for (at, c) in text.char_indices() {
        if class(c).is_none() || class(c) != before {
            starts.push(at);
        }
        before = class(c);
    }
    starts.push(text.len());
    starts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

/// The report and the JSON of the problems, with one token of one file replaced. `@` stands for the token itself.
fn reports(file: usize, token: usize, replacement: &str) -> (String, String) {
    let mut parts = tokens(FILES[file].1);
    let at = token % parts.len();
    // With its name gone, nothing says that a call's argument is a secret.
    let is_call = parts[at] == "sensitive" && parts[at + 1] == "(" && !replacement.contains('@');
    let replacement = if is_call { format!("{replacement}sensitive") } else { replacement.replace('@', parts[at]) };
    parts[at] = &replacement;
    let broken = parts.concat();
    let mut files = FILES;
    files[file].1 = &broken;
    let shown = match loader_for(registry().unwrap(), &files).overlay("prod.xcl").load("c") {
        Ok(config) => json!(config.warnings()).to_string(),
        Err(error) => format!("{error}\n{}", json!(error.diagnostics())),
    };
    (shown, broken)
}

pub fn leaks(shown: &str) -> bool {
    shown.contains("hunter") || shown.contains("4711")
}

#[test]
fn the_files_are_valid_as_they_stand() {
    assert_eq!(reports(0, 0, "@").0, "[]");
}

#[test]
fn with_any_token_left_out() {
    let mut found = Vec::new();
    for (file, (_, text)) in FILES.iter().enumerate() {
        let all = (0..tokens(text).len()).map(|token| reports(file, token, "").0);
        found.extend(all.filter(|shown| leaks(shown)));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

proptest! {
    #![proptest_config(crate::properties::seeded(3000))]

    #[test]
    fn with_a_token_replaced_or_added(
        file in prop::sample::select(&[0usize, 0, 0, 0, 0, 1, 2, 3, 3][..]),
        token in 0..1000usize,
        inserted in prop::sample::select(&INSERTED[..]),
        kept in prop::sample::select(&["", "@"][..]),
    ) {
        let (shown, broken) = reports(file, token, &format!("{inserted}{kept}"));
        prop_assert!(!leaks(&shown), "{broken}\n{shown}");
    }
}
