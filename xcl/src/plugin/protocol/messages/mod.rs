//! The messages that xcl uses, with only the fields that it uses. Both versions of the protocol number them alike.

mod calls;
mod schema;

use prost::{Message, Oneof};
use xcl_core::run_time::Segment;

pub use calls::*;
pub use schema::*;

const ERROR: i32 = 1;
const WARNING: i32 = 2;

/// A value in one of two forms.
#[derive(Clone, PartialEq, Message)]
pub struct DynamicValue {
    #[prost(bytes, tag = "1")]
    pub msgpack: Vec<u8>,
    #[prost(bytes, tag = "2")]
    pub json: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Diagnostic {
    #[prost(int32, tag = "1")]
    pub severity: i32,
    #[prost(string, tag = "2")]
    pub summary: String,
    #[prost(string, tag = "3")]
    pub detail: String,
    #[prost(message, optional, tag = "4")]
    pub attribute: Option<AttributePath>,
}

#[derive(Clone, PartialEq, Message)]
pub struct AttributePath {
    #[prost(message, repeated, tag = "1")]
    pub steps: Vec<Step>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Step {
    #[prost(oneof = "Selector", tags = "1, 2, 3")]
    selector: Option<Selector>,
}

#[derive(Clone, PartialEq, Oneof)]
enum Selector {
    #[prost(string, tag = "1")]
    Attribute(String),
    #[prost(string, tag = "2")]
    Key(String),
    #[prost(int64, tag = "3")]
    Index(i64),
}

impl Diagnostic {
    pub fn error(summary: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: ERROR, summary: summary.into(), ..Diagnostic::default() }
    }

    pub fn warning(summary: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: WARNING, ..Diagnostic::error(summary) }
    }

    pub fn is_error(&self) -> bool {
        self.severity != WARNING
    }

    /// Its summary and its detail as one text.
    pub fn text(&self) -> String {
        let parts = [self.summary.trim(), self.detail.trim()].into_iter().filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join(": ")
    }
}

impl AttributePath {
    pub fn of(path: &[Segment]) -> AttributePath {
        let selector = |segment: &Segment| match segment {
            Segment::Field(name) => Selector::Attribute(name.to_string()),
            Segment::Key(key) => Selector::Key(key.to_string()),
            Segment::Index(index) => Selector::Index(*index as i64),
        };
        AttributePath { steps: path.iter().map(|segment| Step { selector: Some(selector(segment)) }).collect() }
    }

    /// The path as far as it is well formed.
    pub fn segments(&self) -> Vec<Segment> {
        let segment = |step: &Step| match step.selector.as_ref()? {
            Selector::Attribute(name) => Some(Segment::Field(name.as_str().into())),
            Selector::Key(key) => Some(Segment::Key(key.as_str().into())),
            Selector::Index(index) => usize::try_from(*index).ok().map(Segment::Index),
        };
        self.steps.iter().map_while(segment).collect()
    }
}
