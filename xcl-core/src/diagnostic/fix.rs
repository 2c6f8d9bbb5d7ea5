//! Repairs that come with a problem.

use std::path::Path;
use std::sync::Arc;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::base::source::{Source, Span};

/// The one repair that is plainly meant for a problem. It holds no secret.
#[derive(Debug, Clone)]
pub struct Fix {
    pub(super) message: String,
    pub(super) edits: Vec<Edit>,
    pub(super) certainty: Certainty,
}

/// Whether a fix may be applied without anyone looking at it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Certainty {
    Certain,
    /// Only an editor offers it.
    Guess,
    /// It makes text of a word. That is certain once checking has found that the text would be no secret.
    UnlessSecret,
}

/// A range of a file's bytes, and the text that takes its place.
#[derive(Debug, Clone)]
pub struct Edit {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Span,
    pub(crate) text: String,
}

impl Fix {
    /// What it does, such as "write `retries`".
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The edits, which are made together. They are in written order, and do not overlap.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// The answer is final once the files have been checked.
    pub(super) fn is_certain(&self) -> bool {
        match self.certainty {
            Certainty::Certain => true,
            Certainty::Guess => false,
            Certainty::UnlessSecret => self.edits.first().is_some_and(|edit| edit.source.may_quote(edit.span)),
        }
    }
}

impl Edit {
    /// The file, unless the text came from none.
    pub fn file(&self) -> Option<&Path> {
        self.source.path.as_deref()
    }

    /// The offset of the first byte that is replaced.
    pub fn start(&self) -> usize {
        self.span.start as usize
    }

    /// The offset after the last byte that is replaced. For an insertion it equals the start.
    pub fn end(&self) -> usize {
        self.span.end as usize
    }

    /// The new text.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Serialize for Fix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Fix", 2)?;
        fields.serialize_field("message", &self.message)?;
        fields.serialize_field("edits", &self.edits)?;
        fields.end()
    }
}

impl Serialize for Edit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Edit", 4)?;
        fields.serialize_field("file", &self.file().map(Path::to_string_lossy))?;
        fields.serialize_field("start", &self.start())?;
        fields.serialize_field("end", &self.end())?;
        fields.serialize_field("text", &self.text)?;
        fields.end()
    }
}
