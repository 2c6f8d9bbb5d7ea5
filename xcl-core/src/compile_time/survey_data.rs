//! Lists the tables of a TOML, YAML or JSON file as they stand. Constant code finds out which of them are blocks.

use std::sync::Arc;

use super::Seen;
use super::kinds::Against;
use super::row::{Row, Rows, fitting_scalars};
use crate::base::limits::Limits;
use crate::base::source::{Source, Span};
use crate::base::text::clip;
use crate::base::words::{FOR_EACH, LIFECYCLE, VALIDATION};
use crate::diagnostic::printable;
use crate::schema::{SETTINGS, Schema};
use crate::syntax::data::{Entry, Node, NodeKind, parse, scalars};
use crate::value::Value;

/// Adds the rows of a file. A syntax error is reported elsewhere.
pub(super) fn survey(source: &Arc<Source>, against: Against<'_>, rows: &mut Rows) {
    let Some(root) = parse(source, &Limits::DEFAULT).root else { return };
    let mut add = |span: Span, row| rows.push(((source.id, source.line(span.start)), row));
    let Some(entries) = root.table() else {
        return add(
            root.span,
            row(source, root.span, "the file must be a table of keys and values", Seen::Problem, Vec::new()),
        );
    };
    let is_built_in = |key: &str| {
        let words = Schema::default();
        !source.is_data
            && (words.sorts_named(key).next().is_some() || words.unlabelled_sorts().any(|(own, _)| own == key))
    };
    let entries = entries
        .iter()
        .filter(|entry| entry.key != "$schema" && !is_built_in(&entry.key) && !is_the_languages(source, entry));
    let Against::Types(titles) = against else {
        let parts = entries.map(|entry| entry_row(source, entry)).collect();
        return add(root.span, row(source, root.span, "", Seen::Entries(0, source.is_data), parts));
    };
    for entry in entries {
        top_level(source, entry, titles).into_iter().for_each(|found| add(entry.key_span, found));
    }
}

/// The entities of each type under a key, or else the key as a setting.
fn top_level(source: &Source, entry: &Entry, titles: &[&str]) -> Vec<Row> {
    let holding = |seen, held| row(source, entry.key_span, &entry.key, seen, vec![entry_row(source, held)]);
    let words = titles.iter().map(|title| title.split_once('.').unwrap_or((title, ""))).enumerate();
    let types: Vec<_> = words.filter(|(_, (keyword, _))| entry.key == *keyword).collect();
    let under = |subtype: &str| match subtype {
        "" => Some(entry),
        _ => entry.value.table()?.iter().find(|inner| inner.key == subtype),
    };
    match titles.iter().position(|title| *title == SETTINGS) {
        _ if !types.is_empty() => types
            .into_iter()
            .filter_map(|(kind, (_, subtype))| Some(holding(Seen::Tables(kind), under(subtype)?)))
            .collect(),
        Some(settings) => vec![holding(Seen::Entries(settings, false), entry)],
        None => vec![row(
            source,
            entry.key_span,
            &format!("unknown type `{}`", clip(&entry.key)),
            Seen::Problem,
            Vec::new(),
        )],
    }
}

/// Whether an entry may be a comment or a word of the language, in a file such as `main.xcl.json`.
fn is_the_languages(source: &Source, entry: &Entry) -> bool {
    !source.is_data && matches!(entry.key.as_str(), "//" | FOR_EACH | LIFECYCLE | VALIDATION)
}

fn row(source: &Source, span: Span, name: &str, seen: Seen, parts: Vec<Row>) -> Row {
    Row::new(&format!("{}:{}", source.name(), source.line(span.start)), name, seen, parts)
}

fn entry_row(source: &Source, entry: &Entry) -> Row {
    node_row(source, entry.key_span, &entry.key, &entry.value)
}

fn node_row(source: &Source, span: Span, name: &str, node: &Node) -> Row {
    let text = node.text().unwrap_or_default();
    let is_template = source.is_template(&text);
    let (seen, parts) = match &node.kind {
        _ if node.is_null() => (Seen::Null, Vec::new()),
        // HCL's JSON syntax may wrap any block in a list.
        NodeKind::List(items) if source.is_data || items.iter().all(|item| item.table().is_none()) => {
            (Seen::List, items.iter().map(|item| node_row(source, item.span, "", item)).collect())
        }
        NodeKind::Table(entries) => {
            let own = entries.iter().filter(|entry| !is_the_languages(source, entry));
            (Seen::Object, own.map(|entry| entry_row(source, entry)).collect())
        }
        NodeKind::Scalar(value) if !is_template && value.to_text().is_ok() => {
            (Seen::Scalar(fitting_scalars(value)), Vec::new())
        }
        NodeKind::Unquoted(text) if !is_template => (Seen::Scalar(fitting_unquoted(text)), Vec::new()),
        _ => (Seen::Unknown, Vec::new()),
    };
    Row { text: printable(&text), ..row(source, span, name, seen, parts) }
}

/// A YAML scalar without quotes is whatever its field reads it as.
fn fitting_unquoted(text: &str) -> u32 {
    let number = scalars::yaml_number(text, Limits::DEFAULT.number_digits).and_then(Result::ok);
    let readings = [Some(text.into()), scalars::yaml_bool(text).map(Value::from), number];
    readings.iter().flatten().fold(0, |all, value| all | fitting_scalars(value))
}
