//! Plain HCL documents: no schema, no references, read and edited by dotted key.

#[cfg(feature = "edit")]
mod edit;
mod key;
mod tree;
mod values;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::base::limits::Limits;
use crate::base::path::Segment;
use crate::base::sorting;
use crate::base::source::Source;
use crate::diagnostic::{Code, Error, Problem, conclude};
use crate::run::lost_digits;
use crate::syntax::{Options, parse_file};
use crate::value::error::ValueError;
use crate::value::{Value, de};
use tree::Node;

/// What a document may hold beyond the strict rules.
#[derive(Debug, Clone, Default)]
pub struct Leniency {
    /// The block types that are lists.
    pub lists: BTreeSet<String>,
    /// Whether what cannot be evaluated is kept as its text.
    pub keep_expressions: bool,
    /// The bounds on the document.
    pub limits: Limits,
}

/// A document that was read whole. An edit gives a new one.
#[derive(Clone)]
pub struct Plain {
    source: Arc<Source>,
    leniency: Leniency,
    root: Arc<Node>,
    value: Value,
}

impl Plain {
    /// Reads a document. If it has syntax errors, they are all that is reported.
    pub fn read(source: Arc<Source>, leniency: Leniency) -> Result<Plain, Error> {
        let (file, problems) = parse_file(source, Options::plain(&leniency.limits));
        conclude(problems, &leniency.limits)?;
        let (root, problems) = tree::build(&file, &leniency);
        conclude(problems, &leniency.limits)?;
        Ok(Plain { value: root.value(), root: Arc::new(root), source: file.source, leniency })
    }

    /// The text, byte for byte.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The whole document as an object.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The value at a key; an error if the key is malformed or names nothing.
    pub fn get(&self, key: &str) -> Result<&Value, Problem> {
        self.find(&key::parse(key)?)
    }

    fn find(&self, path: &[Segment]) -> Result<&Value, Problem> {
        path.iter().enumerate().try_fold(&self.value, |value, (depth, segment)| {
            de::part(value, std::slice::from_ref(segment)).ok_or_else(|| {
                let near = match (segment, value.as_object()) {
                    (Segment::Key(name), Some(object)) => crate::base::suggest::nearest_sorted(name, &object.keys),
                    _ => None,
                };
                let near = match (near, segment, value.as_list()) {
                    (Some(near), ..) => {
                        Some([&path[..depth], &[Segment::Key(near.into())], &path[depth + 1..]].concat())
                    }
                    (_, Segment::Key(_), Some([_, ..])) => {
                        Some([&path[..depth], &[Segment::Index(0)], &path[depth..]].concat())
                    }
                    _ => None,
                };
                let near = near.map(|near| key::spell(&near));
                Problem::new(Code::NotFound, format!("there is no key {}", key::spell(path)))
                    .suggest(near.as_deref())
                    .in_file(&self.source)
            })
        })
    }

    /// The key of each attribute, in written order.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        self.root.attributes(&mut Vec::new(), &mut |path, span| keys.push((span, key::spell(path))));
        sorting::sort(&mut keys);
        keys.into_iter().map(|(_, key)| key).collect()
    }

    /// What stands at a key as any serde type.
    pub fn deserialize<T: DeserializeOwned>(&self, key: &str) -> Result<T, Problem> {
        let base = key::parse(key)?;
        let problem = |error: ValueError| {
            let path = [&base[..], &error.0.path].concat();
            let span = self.root.locate(&path, error.0.code == Code::UnknownAttribute).unwrap_or_default();
            error.into_problem().at(&self.source, span).field(key::spell(&path))
        };
        let (typed, remarks) = de::read(self.find(&base)?).map_err(problem)?;
        remarks.numbers_as_text.iter().try_for_each(|path| self.check_digits(&[&base[..], path].concat()))?;
        Ok(typed)
    }

    /// Refuses a number that is read as text, if that text would not be what is written, as with `1.10` and `007`.
    fn check_digits(&self, path: &[Segment]) -> Result<(), Problem> {
        let Some(span) = self.root.locate(path, false) else { return Ok(()) };
        let written = self.source.slice(span);
        let is_literal =
            written.starts_with(|c: char| c.is_ascii_digit() || c == '-') && written.parse::<f64>().is_ok();
        if !is_literal || self.find(path)?.to_text().is_ok_and(|text| text == written) {
            return Ok(());
        }
        Err(lost_digits::problem(&self.source, span).field(key::spell(path)))
    }
}
