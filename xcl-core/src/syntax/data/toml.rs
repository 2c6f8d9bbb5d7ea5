//! TOML, through the toml crate.

use foldhash::{HashMap, HashSet};
use toml::Spanned;
use toml::de::{DeTable, DeValue, Error};

use super::{Entry, Node, NodeKind, Reader, Repeat, scalars};
use crate::base::parallel;
use crate::base::source::{BOM, Span};
use crate::base::text::Str;
use crate::diagnostic::{Code, Problem};
use crate::value::Value;
use crate::value::error::ValueError;

/// Of a larger text only the first syntax error is reported, since the parser collects any number of them.
const LARGEST_WITH_ALL_ERRORS: usize = 1 << 20;
/// Dotted keys in inline tables let the parser's tree get 6,400 deep, and dropping it recurses. A text of this many
/// bytes cannot get deep enough to matter, and any other with an inline table is read on a stack of its own.
const SHALLOW_TEXT: usize = 1000;
const OWN_STACK: usize = 32 << 20;
/// The parser's message for a key or a table that is written twice.
const DUPLICATE: &str = "duplicate key";

impl Reader<'_> {
    pub(super) fn toml(&mut self) -> Result<Option<Node>, Problem> {
        if self.text.starts_with(BOM) {
            return Err(self.syntax_error(self.span(0..BOM.len()), "this is a second byte order mark"));
        }
        if self.text.len() <= SHALLOW_TEXT || !self.text.contains('{') {
            return self.toml_document();
        }
        parallel::on_own_stack(OWN_STACK, || self.toml_document())
            .unwrap_or_else(|| Err(Problem::new(Code::Limit, "there is no memory for a stack to parse TOML on")))
    }

    fn toml_document(&mut self) -> Result<Option<Node>, Problem> {
        let (table, errors) = match self.text.len() {
            ..=LARGEST_WITH_ALL_ERRORS => DeTable::parse_recoverable(self.text),
            _ => (DeTable::parse(self.text).map_err(|error| self.toml_error(&error))?, Vec::new()),
        };
        if errors.iter().any(|error| error.message() != DUPLICATE) {
            // The first mistake of a line causes the others.
            let mut lines = HashSet::default();
            let problems: Vec<Problem> = errors.iter().map(|error| self.toml_error(error)).collect();
            self.problems.extend(problems.into_iter().filter(|problem| lines.insert(problem.0.line())));
            return Ok(None);
        }
        let root = Node { span: self.span(0..0), kind: self.toml_table(table.into_inner(), 0)? };
        self.find_repeats(&root, &errors);
        Ok(Some(root))
    }

    fn toml_error(&self, error: &Error) -> Problem {
        let span = self.span(error.span().unwrap_or_default());
        if error.message().contains("recurs") { self.too_deep(span) } else { self.syntax_error(span, error.message()) }
    }

    /// The parser does not say where a repeated key stands first, so it is taken to be the nearest of its spelling.
    fn find_repeats(&mut self, root: &Node, errors: &[Error]) {
        if errors.is_empty() {
            return;
        }
        let spelling = |span: Span| self.source.slice(span).trim_matches(['"', '\'']);
        let mut keys = HashMap::<&str, Vec<Span>>::default();
        each_key(root, &mut |key| keys.entry(spelling(key)).or_default().push(key));
        keys.values_mut().for_each(|spans| spans.sort());
        let repeat = |error: &Error| {
            let again = self.span(error.span().unwrap_or_default());
            let spans = keys.get(spelling(again)).map_or(&[][..], Vec::as_slice);
            Repeat { first: spans[..spans.partition_point(|span| *span < again)].last().copied(), again }
        };
        self.repeats = errors.iter().map(repeat).collect();
    }

    fn toml_table(&mut self, table: DeTable<'_>, depth: usize) -> Result<NodeKind, Problem> {
        let mut entries = Vec::with_capacity(table.len());
        for (key, value) in table {
            let value = self.toml_node(value, depth + 1)?;
            entries.push(Entry { key: Str::from(&**key.get_ref()), key_span: self.span(key.span()), value });
        }
        // The parser's table is sorted by key, unless some crate of the program has turned on `preserve_order`.
        entries.sort_by_key(|entry| entry.key_span);
        Ok(NodeKind::Table(entries.into()))
    }

    fn toml_node(&mut self, value: Spanned<DeValue<'_>>, depth: usize) -> Result<Node, Problem> {
        let span = self.span(value.span());
        self.check_depth(depth, span)?;
        let kind = match value.into_inner() {
            DeValue::String(text) => NodeKind::Scalar(Value::string(&*text)),
            DeValue::Boolean(flag) => NodeKind::Scalar(flag.into()),
            DeValue::Datetime(mut datetime) => {
                // TOML may leave the seconds out, and RFC 3339 may not.
                datetime.time.iter_mut().for_each(|time| _ = time.second.get_or_insert(0));
                NodeKind::Scalar(datetime.to_string().into())
            }
            DeValue::Integer(number) => self.toml_number(span, number.as_str(), number.radix()),
            DeValue::Float(number) => self.toml_number(span, number.as_str(), 10),
            DeValue::Array(list) => {
                let items = list.into_iter().map(|item| self.toml_node(item, depth + 1));
                NodeKind::List(items.collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) => self.toml_table(table, depth)?,
        };
        Ok(Node { span, kind })
    }

    fn toml_number(&mut self, span: Span, digits: &str, radix: u32) -> NodeKind {
        let not_finite = || digits.parse::<f64>().ok().filter(|float| !float.is_finite()).map(|float| Ok(float.into()));
        let read = scalars::number(digits, radix, self.limits.number_digits).or_else(not_finite);
        self.scalar(span, read.unwrap_or_else(|| Err(ValueError::coded(Code::Syntax, "this is not a valid number"))))
    }
}

fn each_key(node: &Node, visit: &mut dyn FnMut(Span)) {
    node.list().unwrap_or_default().iter().for_each(|item| each_key(item, visit));
    for entry in node.table().unwrap_or_default() {
        visit(entry.key_span);
        each_key(&entry.value, visit);
    }
}
