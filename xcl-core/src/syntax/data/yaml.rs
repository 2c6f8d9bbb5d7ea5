//! YAML 1.2 with anchors and merge keys, through the events of granit-parser.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, Tag};

use super::{Entry, Node, NodeKind, Reader};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::text::Str;
use crate::diagnostic::{Code, Problem};
use crate::value::Value;

/// What a part of a value counts toward the limit on its size, beside its text.
const PART: u64 = 24;

type Events<'t> = dyn Iterator<Item = Result<(Event<'t>, granit_parser::Span), ScanError>> + 't;

/// A node with what it would come to if each alias in it were written out.
#[derive(Clone)]
struct Measured {
    node: Node,
    size: u64,
    depth: usize,
}

struct Builder<'r, 't> {
    reader: &'r mut Reader<'t>,
    events: Box<Events<'t>>,
    /// The anchored nodes that are complete, by the parser's ids.
    anchors: HashMap<usize, Measured>,
    /// The size of all that aliases have stood for so far.
    expanded: u64,
}

impl Reader<'_> {
    pub(super) fn yaml(&mut self) -> Result<Node, Problem> {
        // Another crate in the program may have switched on the parser's feature for comments.
        let mut options = Options::default();
        options.emit_comments = false;
        let events = Box::new(Parser::new_from_str_with_options(self.text, options));
        Builder { reader: self, events, anchors: HashMap::default(), expanded: 0 }.document()
    }

    fn yaml_error(&self, error: &ScanError) -> Problem {
        let offset = error.marker().byte_offset().unwrap_or_default();
        let span = self.span(offset..offset);
        match error.kind() {
            ErrorKind::RecursionLimitExceeded => self.too_deep(span),
            // The character may be the first of a secret.
            ErrorKind::UnexpectedCharacter { .. } => self
                .syntax_error(span, "this character cannot stand here")
                .note("if it starts a text, put that in quotes"),
            _ => self.syntax_error(span, &error.info()),
        }
    }
}

impl<'t> Builder<'_, 't> {
    fn next(&mut self) -> Result<(Event<'t>, granit_parser::Span), Problem> {
        let ended = || self.reader.syntax_error(self.reader.source.whole().after(), "the text ends too early");
        self.events.next().ok_or_else(ended)?.map_err(|error| self.reader.yaml_error(&error))
    }

    fn span(&self, place: granit_parser::Span) -> Span {
        self.reader.span(place.byte_range().unwrap_or_default())
    }

    fn document(&mut self) -> Result<Node, Problem> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(root.unwrap_or(Node::empty_table(self.reader.span(0..0)))),
                (event, place) if event.is_node() => {
                    let node = self.node(event, place, 0)?.node;
                    // A `---` at the end starts a document that holds nothing.
                    if !node.is_null() && root.replace(node).is_some() {
                        let problem = self.reader.syntax_error(self.span(place), "this is a second document");
                        return Err(
                            problem.note("a file holds one document; remove the `---` above, or split the file")
                        );
                    }
                }
                _ => {}
            }
        }
    }

    /// The node that starts with an event, inside `depth` others.
    fn node(&mut self, event: Event<'t>, place: granit_parser::Span, depth: usize) -> Result<Measured, Problem> {
        let span = self.span(place);
        self.reader.check_depth(depth, span)?;
        let (mut measured, anchor, tag) = match event {
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, span, depth),
            Event::Scalar { value, style, anchor_id, tag, .. } => (scalar(&value, style, &tag, span), anchor_id, tag),
            Event::SequenceStart { anchor_id, tag, .. } => (self.list(span, depth)?, anchor_id, tag),
            Event::MappingStart { anchor_id, tag, .. } => (self.table(span, depth)?, anchor_id, tag),
            _ => return Err(self.reader.syntax_error(span, "expected a value")),
        };
        if let Some(tag) = tag.filter(|tag| tag.handle() == "!" && !tag.suffix().is_empty()) {
            let key_span = place.tag_span().map_or(span, |place| self.span(place));
            let entry = Entry { key: tag.suffix().into(), key_span, value: measured.node };
            measured.node = Node { span: key_span.to(entry.value.span), kind: NodeKind::Tagged(Arc::new(entry)) };
        }
        if anchor != 0 {
            self.anchors.insert(anchor, measured.clone());
        }
        Ok(measured)
    }

    /// The next node of a list or a table; `None` at its end, which the span of the `whole` then reaches.
    fn part(&mut self, whole: &mut Measured, depth: usize) -> Result<Option<Node>, Problem> {
        let (event, place) = self.next()?;
        let span = self.span(place);
        if matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
            // Only a bracket belongs to the value. The end of an indented one lies wherever the next value starts.
            if matches!(self.reader.source.slice(span), "]" | "}") {
                whole.node.span.end = span.end;
            }
            return Ok(None);
        }
        let is_alias = event.is_alias();
        let part = self.node(event, place, depth + 1)?;
        whole.size += part.size;
        whole.depth = whole.depth.max(part.depth + 1);
        whole.node.span.end = whole.node.span.end.max(if is_alias { span.end } else { part.node.span.end });
        Ok(Some(part.node))
    }

    fn list(&mut self, start: Span, depth: usize) -> Result<Measured, Problem> {
        let (mut list, mut items) = (Measured::new(Node::empty_table(start), 0), Vec::new());
        while let Some(item) = self.part(&mut list, depth)? {
            items.push(item);
        }
        list.node.kind = NodeKind::List(items.into());
        Ok(list)
    }

    fn table(&mut self, start: Span, depth: usize) -> Result<Measured, Problem> {
        let (mut table, mut entries, mut merged) = (Measured::new(Node::empty_table(start), 0), Vec::new(), Vec::new());
        while let Some(key) = self.part(&mut table, depth)?
            && let Some(value) = self.part(&mut table, depth)?
        {
            match &key.untagged().kind {
                NodeKind::Unquoted(text) if text == "<<" => self.add_merged(key.span, &value, &mut merged)?,
                NodeKind::Unquoted(text) => entries.push(Entry { key: text.clone(), key_span: key.span, value }),
                _ => entries.push(Entry { key: self.key_text(&key)?, key_span: key.span, value }),
            }
        }
        self.reader.drop_repeats(&mut entries);
        // The table's own keys win over merged ones, and of those the first.
        if !merged.is_empty() {
            let mut keys: HashSet<Str> = entries.iter().map(|entry| entry.key.clone()).collect();
            entries.extend(merged.into_iter().filter(|entry: &Entry| keys.insert(entry.key.clone())));
        }
        table.node.kind = NodeKind::Table(entries.into());
        Ok(table)
    }

    fn key_text(&self, key: &Node) -> Result<Str, Problem> {
        key.untagged().text().ok_or_else(|| {
            let problem = Problem::new(Code::InvalidValue, "a key is text, and this is a list or a table");
            problem.note("text that starts with `{` or `[` needs quotes").at(self.reader.source, key.span)
        })
    }

    /// Adds the entries of what a `<<` at `span` is given.
    fn add_merged(&self, span: Span, given: &Node, merged: &mut Vec<Entry>) -> Result<(), Problem> {
        for table in given.list().unwrap_or(std::slice::from_ref(given)).iter().filter(|table| !table.is_null()) {
            let refuse = || self.reader.syntax_error(span, "`<<` takes a table, or a list of tables");
            merged.extend_from_slice(table.table().ok_or_else(refuse)?);
        }
        Ok(())
    }

    /// What an alias stands for. It is shared, and counts toward the limits as if it were written out.
    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Measured, Problem> {
        let inside_itself = || self.reader.syntax_error(span, "this alias stands inside the value that it names");
        let measured = self.anchors.get(&anchor).ok_or_else(inside_itself)?.clone();
        self.reader.check_depth(depth + measured.depth, span)?;
        self.expanded += measured.size;
        let most = self.reader.limits.value_size;
        if self.expanded > most {
            let message = format!("the aliases stand for more than {}, the limit for a value", limits::bytes(most));
            return Err(Problem::new(Code::Limit, message).at(self.reader.source, span));
        }
        Ok(measured)
    }
}

impl Measured {
    fn new(node: Node, text_length: usize) -> Measured {
        Measured { node, size: PART + text_length as u64, depth: 0 }
    }
}

/// A core tag says whether a scalar is text, whatever its quotes say.
fn scalar(text: &str, style: ScalarStyle, tag: &Option<Cow<'_, Tag>>, span: Span) -> Measured {
    let is_text = match tag.as_deref() {
        Some(tag) if matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null")) => false,
        Some(tag) if tag.core_suffix() == Some("str") || tag.original() == "!" => true,
        _ => !matches!(style, ScalarStyle::Plain { .. }),
    };
    // The parser spells a value that is left out as `~`.
    let text = if span.start == span.end { "" } else { text };
    let kind = if is_text { NodeKind::Scalar(Value::string(text)) } else { NodeKind::Unquoted(text.into()) };
    Measured::new(Node { span, kind }, text.len())
}
