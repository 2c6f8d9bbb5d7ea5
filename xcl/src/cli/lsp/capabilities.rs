//! What the editor says that it can do. The server sends it nothing else.

use serde_json::{Value as Json, json};

use super::server::Server;

impl Server<'_> {
    /// Whether the editor has the capability at a JSON pointer.
    pub fn supports(&self, capability: &str) -> bool {
        self.capabilities.pointer(capability).is_some_and(|found| found == true || found.is_object())
    }

    /// Whether the list at a JSON pointer of the editor's capabilities has a value.
    pub fn offers(&self, list: &str, value: impl Into<Json>) -> bool {
        self.capabilities.pointer(list).and_then(Json::as_array).is_some_and(|all| all.contains(&value.into()))
    }

    /// Help as Markdown if the list at `formats` has that, and else as plain text.
    pub fn markup(&self, formats: &str, markdown: &str) -> Json {
        if self.offers(formats, "markdown") {
            json!({ "kind": "markdown", "value": markdown })
        } else {
            json!({ "kind": "plaintext", "value": plain_text(markdown) })
        }
    }

    /// Without these, a quick fix would have to be a command that the server runs.
    pub fn takes_quick_fixes(&self) -> bool {
        self.supports("/textDocument/codeAction/codeActionLiteralSupport")
    }
}

/// Markdown without its fences, its bold marks and its escapes. Code stays as it is.
fn plain_text(markdown: &str) -> String {
    let (mut lines, mut fence) = (Vec::new(), None);
    for line in markdown.lines() {
        let ticks = line.len() - line.trim_start_matches('`').len();
        match fence {
            None if ticks >= 3 && !line[ticks..].contains('`') => fence = Some(ticks),
            Some(opened) if ticks >= opened && ticks == line.len() => fence = None,
            Some(_) => lines.push(line.to_owned()),
            None => lines.push(plain_prose(line)),
        }
    }
    lines.join("\n")
}

fn plain_prose(line: &str) -> String {
    let (mut plain, mut is_code, mut rest) = (String::new(), false, line.chars().peekable());
    while let Some(c) = rest.next() {
        is_code ^= c == '`';
        match c {
            '\\' if !is_code => plain.push(rest.next_if(char::is_ascii_punctuation).unwrap_or(c)),
            '*' if !is_code && rest.next_if_eq(&'*').is_some() => {}
            _ => plain.push(c),
        }
    }
    plain
}
