//! The front ends for TOML, YAML and JSON. Each has another crate parse the text, and gives the same tree of tables,
//! lists and scalars with their spans. `program::data` makes items of that tree, since only the schema tells a block
//! from an object.

mod gaps;
#[cfg(feature = "json")]
mod json;
pub(crate) mod scalars;
#[cfg(feature = "toml")]
mod toml;
#[cfg(feature = "yaml")]
mod yaml;

use std::ops::Range;
use std::sync::Arc;

use crate::base::format::Format;
use crate::base::limits::{Limits, NESTING};
use crate::base::source::{BOM, Source, Span};
use crate::base::text::Str;
use crate::diagnostic::{Code, Problem};
use crate::value::Value;
pub(crate) use gaps::comments;

/// A file may hold one mark that can start a value for this many bytes of the limit on its size. The parsers need some
/// hundred bytes of memory for each.
const BYTES_PER_MARK: u64 = 8;

/// A value as a file has it. What a YAML alias stands for is shared with its anchor, and has the anchor's spans.
#[derive(Clone)]
pub(crate) struct Node {
    /// For a TOML table that is not inline, its header or its key.
    pub span: Span,
    pub kind: NodeKind,
}

#[derive(Clone)]
pub(crate) enum NodeKind {
    /// Null, a bool, a number or a string. A TOML date is a string, and a value that is lost to a mistake is unknown.
    Scalar(Value),
    /// A YAML scalar without quotes, which is read by the type of its field.
    #[cfg_attr(not(feature = "yaml"), allow(dead_code))]
    Unquoted(Str),
    List(Arc<[Node]>),
    /// In written order, without repeated keys.
    Table(Arc<[Entry]>),
    /// A YAML value with a tag of the user's own, which is the entry's key: `!redis { url: x }`.
    #[cfg_attr(not(feature = "yaml"), allow(dead_code))]
    Tagged(Arc<Entry>),
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub key: Str,
    /// With its quotes, if it has any.
    pub key_span: Span,
    pub value: Node,
}

/// What a front end gives.
pub(crate) struct Tree {
    /// `None` after a syntax error.
    pub root: Option<Node>,
    pub problems: Vec<Problem>,
    /// For the caller to report, which knows whether a key may be shown.
    pub repeats: Vec<Repeat>,
}

/// A key that one table has twice. The later entry is not in the tree.
pub(crate) struct Repeat {
    pub first: Option<Span>,
    pub again: Span,
}

/// What the front ends share.
struct Reader<'a> {
    source: &'a Arc<Source>,
    limits: &'a Limits,
    /// The text without its byte order mark.
    text: &'a str,
    problems: Vec<Problem>,
    repeats: Vec<Repeat>,
}

/// Parses a source whose format is not HCL, and whose feature is on.
pub(crate) fn parse(source: &Arc<Source>, limits: &Limits) -> Tree {
    let text = source.text.strip_prefix(BOM).unwrap_or(&source.text);
    let mut reader = Reader { source, limits, text, problems: Vec::new(), repeats: Vec::new() };
    let root = reader.root().map_err(|problem| reader.problems.push(problem)).ok().flatten();
    source.exposure().find_literals = Some(if root.is_some() { gaps::literals } else { gaps::whole_lines });
    Tree { root, problems: reader.problems, repeats: reader.repeats }
}

impl Reader<'_> {
    fn root(&mut self) -> Result<Option<Node>, Problem> {
        let most = self.limits.file_size.max(Limits::DEFAULT.file_size) / BYTES_PER_MARK;
        let marks = || self.text.bytes().filter(|byte| b",.[{-\n".contains(byte)).count() as u64;
        if self.text.len() as u64 > most && marks() > most {
            let message = format!("cannot read {}: it has more than {most} lines and separators", self.source.name());
            let note = format!("the limit is one for every {BYTES_PER_MARK} bytes of the limit for a file");
            return Err(Problem::new(Code::Limit, message).note(note).in_file(self.source));
        }
        match self.source.format {
            #[cfg(feature = "toml")]
            Format::Toml => self.toml(),
            #[cfg(feature = "yaml")]
            Format::Yaml => self.yaml().map(Some),
            #[cfg(feature = "json")]
            Format::Json => self.json().map(Some),
            _ => Ok(None),
        }
    }

    /// The span of a range of `text`.
    fn span(&self, range: Range<usize>) -> Span {
        let skipped = self.source.text.len() - self.text.len();
        let inside = |offset: usize| (0..=offset.min(self.text.len())).rfind(|at| self.text.is_char_boundary(*at));
        let start = inside(range.start).unwrap_or_default();
        self.source.span(skipped + start, skipped + inside(range.end).unwrap_or_default().max(start))
    }

    /// `message` is the parser's own, and must quote none of the text.
    fn syntax_error(&self, span: Span, message: &str) -> Problem {
        let problem = Problem::new(Code::Syntax, format!("invalid {}: {message}", self.source.format));
        self.likely_cause(span).into_iter().fold(problem.at(self.source, span), Problem::note)
    }

    /// What the excerpt of a syntax error hides, or what cannot be seen in it. YAML often fails a line too late.
    fn likely_cause(&self, span: Span) -> Option<&'static str> {
        let number = self.source.line(span.start);
        let [before, line] = [number.max(2) - 1, number].map(|number| self.source.slice(self.source.line_span(number)));
        let rest = self.source.text.get(span.start as usize..).unwrap_or_default();
        let has_no_break_space = |line: &str| line.contains(['\u{a0}', '\u{202f}']);
        if line.trim_start_matches(BOM).starts_with("```") {
            Some("this line is a fence of Markdown, and no part of the file; remove it")
        } else if has_no_break_space(line) || has_no_break_space(before) {
            Some("this line or the one before has a no-break space, as text from a web page may; write a plain space")
        } else if line.contains(['“', '”', '‘', '’']) {
            Some("this line has curly quotes; write straight ones")
        } else if self.source.format == Format::Json
            && ["NaN", "Infinity", "-Infinity"].iter().any(|word| rest.starts_with(word))
        {
            Some("JSON has no NaN and no infinity")
        } else {
            None
        }
    }

    fn too_deep(&self, span: Span) -> Problem {
        super::parser::too_deep().at(self.source, span)
    }

    /// Checks that a list or a table inside `depth` others may hold anything.
    fn check_depth(&self, depth: usize, span: Span) -> Result<(), Problem> {
        if depth > NESTING { Err(self.too_deep(span)) } else { Ok(()) }
    }

    /// Takes out each entry whose key an earlier one has. `"//"` is a comment in HCL's JSON syntax.
    #[cfg(any(feature = "yaml", feature = "json"))]
    fn drop_repeats(&mut self, entries: &mut Vec<Entry>) {
        let mut firsts = foldhash::HashMap::default();
        entries.retain(|entry| {
            let Some(first) = firsts.get(&entry.key).filter(|_| self.source.is_data || entry.key != "//") else {
                firsts.insert(entry.key.clone(), entry.key_span);
                return true;
            };
            self.repeats.push(Repeat { first: Some(*first), again: entry.key_span });
            false
        });
    }

    /// A scalar, or an unknown value if reading it has failed.
    #[cfg(any(feature = "toml", feature = "json"))]
    fn scalar(&mut self, span: Span, value: Result<Value, crate::value::error::ValueError>) -> NodeKind {
        NodeKind::Scalar(value.unwrap_or_else(|error| {
            self.problems.push(error.into_problem().at(self.source, span));
            Value::UNKNOWN
        }))
    }
}

impl Node {
    fn empty_table(span: Span) -> Node {
        Node { span, kind: NodeKind::Table(Arc::new([])) }
    }

    /// The node without any tag.
    pub fn untagged(&self) -> &Node {
        if let NodeKind::Tagged(entry) = &self.kind { &entry.value } else { self }
    }

    pub fn table(&self) -> Option<&[Entry]> {
        if let NodeKind::Table(entries) = &self.untagged().kind { Some(entries) } else { None }
    }

    pub fn list(&self) -> Option<&[Node]> {
        if let NodeKind::List(items) = &self.untagged().kind { Some(items) } else { None }
    }

    pub fn is_null(&self) -> bool {
        match &self.kind {
            NodeKind::Scalar(value) => value.is_null(),
            NodeKind::Unquoted(text) => scalars::is_yaml_null(text),
            _ => false,
        }
    }

    /// A scalar as text, such as the name of a block or of a variant.
    pub fn text(&self) -> Option<Str> {
        match &self.kind {
            NodeKind::Scalar(value) => value.to_text().ok(),
            NodeKind::Unquoted(text) => (!self.is_null()).then(|| text.clone()),
            _ => None,
        }
    }

    /// Calls `visit` on the span of each key and each scalar in it, at any depth.
    pub fn leaves(&self, visit: &mut dyn FnMut(Span)) {
        let entries = match &self.kind {
            NodeKind::Scalar(_) | NodeKind::Unquoted(_) => return visit(self.span),
            NodeKind::List(items) => return items.iter().for_each(|item| item.leaves(visit)),
            NodeKind::Table(entries) => entries,
            NodeKind::Tagged(entry) => std::slice::from_ref(&**entry),
        };
        for entry in entries {
            visit(entry.key_span);
            entry.value.leaves(visit);
        }
    }
}
