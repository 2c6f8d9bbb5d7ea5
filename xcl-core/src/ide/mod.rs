//! What an editor asks about a configuration, in byte offsets and plain data. It knows no protocol.
//!
//! Each request is a method of [`Workspace`], in a file of its own. A request reads the configuration anew, so it is
//! never out of date; only the parse of each file is kept. Then three steps tell what stands at a place:
//! `syntax::cursor` reads the tokens before it, `context` applies the schema to what encloses it, and `target`
//! follows the path that leads up to it. Only what an answer shows is evaluated.

mod analysis;
mod buffers;
mod claims;
mod completion;
mod context;
mod data_files;
mod definition;
mod diagnostics;
mod fields;
mod formatting;
mod help;
mod hover;
mod inlay_hints;
mod mention;
mod references;
mod rename;
mod root;
mod roots;
mod signature;
mod symbols;
mod target;
mod values;
mod workspace;

use std::ops::Range;
use std::path::PathBuf;

use crate::base::source::{Sources, Span};
pub use completion::{Completion, CompletionKind, Completions, Piece};
pub use diagnostics::{Marker, QuickFix};
pub use hover::Hover;
pub use inlay_hints::InlayHint;
pub use rename::RenameError;
pub use signature::Signature;
pub use symbols::{Symbol, SymbolKind};
pub use workspace::Workspace;

/// A range of a file's bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    /// The file, as [`Workspace::locate`] gives it.
    pub file: PathBuf,
    /// The bytes.
    pub range: Range<usize>,
}

/// A range of a file, and the text that takes its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextEdit {
    /// What is replaced.
    pub location: Location,
    /// The new text.
    pub text: String,
}

impl Location {
    fn of(sources: &dyn Sources, span: Span) -> Location {
        let (source, span) = sources.shown(span);
        Location { file: source.absolute.as_str().into(), range: span.range() }
    }

    /// What locations are sorted by.
    fn position(&self) -> (PathBuf, usize, usize) {
        (self.file.clone(), self.range.start, self.range.end)
    }
}
