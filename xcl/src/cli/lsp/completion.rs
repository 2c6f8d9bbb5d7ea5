//! Completions as the protocol has them.

use std::path::Path;

use serde_json::{Value as Json, json};
use xcl_core::ide::{CompletionKind, Completions, Piece};

use super::server::Server;

impl Server<'_> {
    pub fn completion(&self, file: &Path, offset: usize) -> Json {
        let Completions { items, is_incomplete } = self.documents.workspace.completion(file, offset);
        let lines = self.documents.lines(file);
        let takes_snippets = self.supports("/textDocument/completion/completionItem/snippetSupport");
        let mut listed = Vec::with_capacity(items.len());
        for (index, item) in items.into_iter().enumerate() {
            let is_snippet = takes_snippets && item.text.iter().any(|piece| matches!(piece, Piece::Blank(_)));
            let text = if is_snippet { snippet(&item.text) } else { plain(&item.text) };
            let mut json = json!({
                "label": item.label,
                "kind": self.completion_kind(item.kind),
                "detail": item.detail,
                "sortText": format!("{index:05}"),
                "textEdit": { "range": lines.range(&item.range), "newText": text },
            });
            if is_snippet {
                json["insertTextFormat"] = 2.into();
            }
            if let Some(filter) = item.filter {
                json["filterText"] = filter.into();
            }
            if !item.doc.is_empty() {
                json["documentation"] =
                    self.markup("/textDocument/completion/completionItem/documentationFormat", &item.doc);
            }
            listed.push(json);
        }
        Json::from_iter([("isIncomplete", Json::from(is_incomplete)), ("items", listed.into())])
    }

    /// The protocol's numbers for a struct, a field, a variable, an enum's member and a function. An editor that lacks
    /// the later kinds gets a class and a value.
    fn completion_kind(&self, kind: CompletionKind) -> u8 {
        let has = |number: u8| self.offers("/textDocument/completion/completionItemKind/valueSet", number);
        match kind {
            CompletionKind::Block if has(22) => 22,
            CompletionKind::Block => 7,
            CompletionKind::Field => 5,
            CompletionKind::Name => 6,
            CompletionKind::Constant if has(20) => 20,
            CompletionKind::Constant => 12,
            CompletionKind::Function => 3,
        }
    }
}

fn plain(pieces: &[Piece]) -> String {
    let mut written = String::new();
    for piece in pieces {
        written += match piece {
            Piece::Text(text) => text,
            Piece::Blank(hint) => hint,
        };
    }
    written
}

fn snippet(pieces: &[Piece]) -> String {
    let (mut written, mut blanks) = (String::new(), 0);
    for piece in pieces {
        blanks += usize::from(matches!(piece, Piece::Blank(_)));
        written += &match piece {
            Piece::Text(text) => text.replace('\\', "\\\\").replace('$', "\\$"),
            Piece::Blank("") => format!("${{{blanks}}}"),
            Piece::Blank(hint) => format!("${{{blanks}:{hint}}}"),
        };
    }
    written
}
