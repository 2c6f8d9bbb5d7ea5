//! Dotted keys: `path."secret/*".policy`, `listener.tcp[1].address`. A document has no fields, so each name is a key.

use crate::base::path::{self, Segment};
use crate::base::text::clip;
use crate::diagnostic::{Code, Problem};

/// The segments of a key; none for the empty key, which is the whole document.
pub(super) fn parse(key: &str) -> Result<Vec<Segment>, Problem> {
    let Some(segments) = path::parse(key) else {
        let problem = Problem::new(Code::Edit, format!("`{}` is not a valid key", clip(key)));
        return Err(
            problem.note("join names with dots, and quote one that holds `.` or `[`: hosts.\"example.com\".port")
        );
    };
    let as_key = |segment| if let Segment::Field(name) = segment { Segment::Key(name) } else { segment };
    Ok(segments.into_iter().map(as_key).collect())
}

/// A key that [`parse`] reads back as the same segments.
pub(super) fn spell(segments: &[Segment]) -> String {
    let dotted =
        |segment: &Segment| if let Segment::Key(key) = segment { Segment::Field(key.clone()) } else { segment.clone() };
    path::spell(&segments.iter().map(dotted).collect::<Vec<_>>())
}
