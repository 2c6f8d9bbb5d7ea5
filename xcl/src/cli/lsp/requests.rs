//! Hands each request to the workspace, and writes the answer as the protocol has it.

use std::path::Path;

use lsp_server::ErrorCode;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use xcl_core::ide::{Location, Signature, Symbol, SymbolKind};

use super::documents::Places;
use super::server::Server;

/// Why a request has no answer.
pub(super) struct Refusal {
    pub code: ErrorCode,
    pub message: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl ToString) -> Refusal {
        Refusal { code, message: message.to_string() }
    }
}

/// The parameter at a JSON pointer. The error does not quote it, since it may hold a secret.
fn parameter<T: DeserializeOwned>(params: &Json, pointer: &str) -> Result<T, Refusal> {
    let found = params.pointer(pointer).and_then(|json| T::deserialize(json).ok());
    found.ok_or_else(|| {
        Refusal::new(ErrorCode::InvalidParams, format!("the parameter {pointer} is missing or malformed"))
    })
}

impl Server<'_> {
    pub fn answer(&mut self, method: &str, params: Json) -> Result<Json, Refusal> {
        if params["textDocument"]["uri"].as_str().is_some_and(|uri| self.documents.focus(uri)) {
            self.changed(None);
        }
        let (documents, workspace) = (&self.documents, &self.documents.workspace);
        let document = || parameter::<String>(&params, "/textDocument/uri").map(|uri| documents.path(&uri));
        let place = || {
            let file = document()?;
            let offset = documents.lines(&file).offset(parameter(&params, "/position")?);
            Ok((file, offset))
        };
        let locations = |found: Vec<Location>| {
            let mut places = documents.places();
            found.iter().map(|location| places.location(location)).collect::<Json>()
        };
        Ok(match method {
            "textDocument/completion" => place().map(|(file, offset)| self.completion(&file, offset))?,
            "textDocument/hover" => place().map(|(file, offset)| self.hover(&file, offset))?,
            "textDocument/signatureHelp" => place().map(|(file, offset)| self.signature_help(&file, offset))?,
            "textDocument/definition" => {
                place().map(|(file, offset)| locations(workspace.definition(&file, offset)))?
            }
            "textDocument/references" => {
                let (file, offset) = place()?;
                locations(workspace.references(&file, offset, params["context"]["includeDeclaration"] == true))
            }
            "textDocument/prepareRename" => {
                let (file, offset) = place()?;
                json!(workspace.prepare_rename(&file, offset).map(|name| documents.lines(&file).range(&name)))
            }
            "textDocument/rename" => {
                let ((file, offset), name) = (place()?, parameter::<String>(&params, "/newName")?);
                let edits = workspace.rename(&file, offset, &name);
                documents.places().workspace_edit(&edits.map_err(|why| Refusal::new(ErrorCode::RequestFailed, why))?)
            }
            "textDocument/inlayHint" => {
                let file = document()?;
                let lines = documents.lines(&file);
                let hints = workspace.inlay_hints(&file, lines.offsets(parameter(&params, "/range")?)).into_iter();
                let hints = hints.map(|hint| (lines.position(hint.offset), format!("= {}", hint.value)));
                hints
                    .map(|(position, label)| json!({ "position": position, "label": label, "paddingLeft": true }))
                    .collect()
            }
            "textDocument/formatting" => {
                let mut places = documents.places();
                workspace
                    .format(&document()?)
                    .map_or(Json::Null, |edits| edits.iter().map(|edit| places.edit(edit)).collect())
            }
            "textDocument/documentSymbol" => self.outline(&workspace.symbols(&document()?)),
            "workspace/symbol" => self.flat(
                &workspace.search(&parameter::<String>(&params, "/query")?),
                self.has_structs("/workspace/symbol"),
            ),
            "textDocument/codeAction" => {
                let (file, range) = (document()?, parameter(&params, "/range")?);
                let kinds = params["context"]["only"].as_array();
                let is_wanted = kinds.is_none_or(|kinds| kinds.iter().any(|kind| kind == "quickfix" || kind == ""));
                if is_wanted { self.quick_fixes(&file, range) } else { json!([]) }
            }
            _ => return Err(Refusal::new(ErrorCode::MethodNotFound, "the server has no such method")),
        })
    }

    fn hover(&self, file: &Path, offset: usize) -> Json {
        let Some(hover) = self.documents.workspace.hover(file, offset) else { return Json::Null };
        json!({ "contents": self.markup("/textDocument/hover/contentFormat", &hover.markdown), "range": self.documents.lines(file).range(&hover.range) })
    }

    fn signature_help(&self, file: &Path, offset: usize) -> Json {
        let Some(Signature { label, parameters, active, doc }) = self.documents.workspace.signature(file, offset)
        else {
            return Json::Null;
        };
        let takes_offsets =
            self.supports("/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport");
        let units = |end: usize| label[..end].chars().map(|c| self.documents.encoding.width(c)).sum::<usize>();
        // An editor highlights the first parameter if the active one is not in the list, so a surplus argument gets none.
        let listed = if active < parameters.len() { parameters } else { Vec::new() };
        let doc = self.markup("/textDocument/signatureHelp/signatureInformation/documentationFormat", &doc);
        let parameters = listed.into_iter().map(|range| match takes_offsets {
            true => json!({ "label": [units(range.start), units(range.end)] }),
            false => json!({ "label": label[range] }),
        });
        let signature = json!({ "label": label, "documentation": doc, "parameters": parameters.collect::<Json>() });
        json!({ "signatures": [signature], "activeSignature": 0, "activeParameter": active })
    }

    fn outline(&self, symbols: &[Symbol]) -> Json {
        let has_structs = self.has_structs("/textDocument/documentSymbol");
        if !self.supports("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
            return self.flat(symbols, has_structs);
        }
        nested(symbols, has_structs, &mut self.documents.places())
    }

    /// Whether the editor knows the kind of symbol for a struct, in the request with this capability.
    fn has_structs(&self, capability: &str) -> bool {
        self.offers(&format!("{capability}/symbolKind/valueSet"), 23)
    }

    /// Symbols without what they hold.
    fn flat(&self, symbols: &[Symbol], has_structs: bool) -> Json {
        let mut places = self.documents.places();
        let flat = |symbol: &Symbol| json!({ "name": symbol.name, "kind": kind(symbol, has_structs), "location": places.location(&symbol.location) });
        symbols.iter().map(flat).collect()
    }
}

fn nested(symbols: &[Symbol], has_structs: bool, places: &mut Places<'_>) -> Json {
    let nested = |symbol: &Symbol| {
        json!({
            "name": symbol.name,
            "kind": kind(symbol, has_structs),
            "range": places.range(&symbol.location),
            "selectionRange": places.range(&Location { range: symbol.head.clone(), ..symbol.location.clone() }),
            "children": nested(&symbol.children, has_structs, places),
        })
    };
    symbols.iter().map(nested).collect()
}

/// The protocol's numbers for a module, a variable, a struct or else a class, and a property.
fn kind(symbol: &Symbol, has_structs: bool) -> u8 {
    match symbol.kind {
        SymbolKind::Module => 2,
        SymbolKind::Variable => 13,
        SymbolKind::Block if has_structs => 23,
        SymbolKind::Block => 5,
        SymbolKind::Attribute => 7,
    }
}
