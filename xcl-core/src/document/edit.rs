//! Edits that splice the original bytes. A parsed tree is never printed.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use super::tree::{Layout, Node};
use super::{Plain, key, values};
use crate::base::identifier::is_identifier;
use crate::base::path::Segment;
use crate::base::source::{Source, Span};
use crate::diagnostic::{Code, Error, Problem};
use crate::syntax::end_of_line;
use crate::value::Value;
use crate::value::print::{expression, expression_with, without_text};

/// A range of the text, and what takes its place.
type Splice = (Range<usize>, String);

/// What a key comes to in the tree.
enum Found<'a> {
    /// An attribute's name and value, and what of that is kept as text.
    Attribute(Span, Span, &'a Value, &'a [Span]),
    /// Nothing yet, in this body.
    Room(Layout, &'a str),
    NoBlock,
}

impl Plain {
    fn refuse(&self, path: &[Segment], why: &str) -> Problem {
        Problem::new(Code::Edit, format!("cannot edit {}: {why}", key::spell(path))).in_file(&self.source)
    }

    fn follow<'a>(&'a self, path: &'a [Segment]) -> Result<Found<'a>, Problem> {
        let mut node = &*self.root;
        for (depth, segment) in path.iter().enumerate() {
            node = match (node.child(segment), node, segment) {
                (Some(child), ..) => child,
                (None, Node::Attribute { head, .. }, _) => {
                    let advice = format!("set {} to a whole new value", key::spell(&path[..depth]));
                    return Err(self
                        .refuse(path, "it lies inside an attribute's value")
                        .at(&self.source, *head)
                        .note(advice));
                }
                (None, Node::Group(group), Segment::Key(name)) if depth + 1 == path.len() => {
                    return Ok(group.body.map_or(Found::NoBlock, |body| Found::Room(body, name)));
                }
                _ => return Ok(Found::NoBlock),
            };
        }
        match node {
            Node::Attribute { head, span, value, kept, .. } => Ok(Found::Attribute(*head, *span, value, kept)),
            _ if path.is_empty() => Err(Problem::new(Code::Edit, "cannot edit: the key is empty")),
            _ => {
                Err(self.refuse(path, "it names a block, and only attributes are edited").at(&self.source, node.head()))
            }
        }
    }

    /// The document with an attribute set; `None` if it has that value already.
    pub fn set(&self, key: &str, value: &Value) -> Result<Option<Plain>, Error> {
        let path = key::parse(key).map_err(Problem::into_error)?;
        let splice = self.splice_to_set(&path, value).map_err(Problem::into_error)?;
        splice.map(|splice| self.spliced(&path, splice, Some(value))).transpose()
    }

    /// The document with an attribute set to an expression, exactly as that is written.
    pub fn set_expression(&self, key: &str, expression: &str) -> Result<Plain, Error> {
        let (path, expression) = (key::parse(key).map_err(Problem::into_error)?, expression.trim());
        let value = self.value_of(&path, expression)?;
        let text = expression.replace("\r\n", "\n").replace('\n', self.line_break());
        let splice = match self.follow(&path).map_err(Problem::into_error)? {
            Found::Attribute(_, span, ..) => (span.range(), text),
            found => self.addition(&path, found, &|_| text.clone()).map_err(Problem::into_error)?,
        };
        self.spliced(&path, splice, Some(&value))
    }

    /// What an expression would read as in this document. It fails for a text that is more than one expression.
    fn value_of(&self, path: &[Segment], expression: &str) -> Result<Value, Error> {
        const START: &str = "value = ";
        let source = Source::new(None, Path::new(""), 0, format!("{START}{expression}\n"));
        let alone = Plain::read(source, self.leniency.clone())?;
        match alone.follow(&[Segment::Key("value".into())]) {
            Ok(Found::Attribute(_, span, value, _)) if span.end as usize == START.len() + expression.len() => {
                Ok(value.clone())
            }
            _ => Err(self.refuse(path, "something follows the expression").into_error()),
        }
    }

    /// The expressions and placeholders in an attribute that are kept as their text.
    pub fn kept(&self, key: &str) -> Vec<&str> {
        let path = key::parse(key).unwrap_or_default();
        match self.follow(&path) {
            Ok(Found::Attribute(.., kept)) => kept.iter().map(|span| self.source.slice(*span)).collect(),
            _ => Vec::new(),
        }
    }

    /// The document without an attribute, and the value that it had; `None` if there is no such attribute.
    pub fn remove(&self, key: &str) -> Result<Option<(Plain, Value)>, Error> {
        let path = key::parse(key).map_err(Problem::into_error)?;
        let Found::Attribute(head, span, value, _) = self.follow(&path).map_err(Problem::into_error)? else {
            return Ok(None);
        };
        Ok(Some((self.spliced(&path, self.removal(head.to(span)), None)?, value.clone())))
    }

    fn splice_to_set(&self, path: &[Segment], value: &Value) -> Result<Option<Splice>, Problem> {
        let found = self.follow(path)?;
        if value.is_sensitive() {
            return Err(self
                .refuse(path, "the value is sensitive")
                .note("reveal it first, if it is meant to be written in the clear"));
        }
        crate::expr::Budget::new(&self.leniency.limits, 0).admit(value).map_err(|error| error.into_problem())?;
        if let Some(what) = without_text(value) {
            return Err(self.refuse(path, &format!("{what} cannot be written as HCL")));
        }
        match found {
            Found::Attribute(_, _, current, _) if current == value => Ok(None),
            Found::Attribute(head, span, _, kept) => match self.replacement(head, span, kept, value) {
                Some(text) if self.breaks_directives(path, kept, &text) => Err(self
                    .refuse(path, "the new value has only a part of one of its `%{ if }` or `%{ for }` directives")
                    .at(&self.source, head)
                    .note("to change a directive, edit the text, or use `xcl set --expression`")),
                Some(text) => Ok(Some((span.range(), text))),
                None => {
                    let why =
                        "it has one `${…}` both as a placeholder and as text, which the new value cannot tell apart";
                    Err(self.refuse(path, why).at(&self.source, head))
                }
            },
            found => self.addition(path, found, &|indent| self.indented(&expression(value, true), indent)).map(Some),
        }
    }

    /// The splice for an attribute that is not there yet. `value` writes its value for a line's indentation.
    fn addition(&self, path: &[Segment], found: Found<'_>, value: &dyn Fn(&str) -> String) -> Result<Splice, Problem> {
        match found {
            Found::Room(body, name) if is_identifier(name) => {
                Ok(self.insertion(body, &|indent| format!("{indent}{name} = {}", value(indent))))
            }
            Found::Room(..) => Err(self.refuse(path, "its last segment cannot be an attribute's name")),
            _ => Err(self.refuse(path, "it needs a new block, and blocks are not created")),
        }
    }

    /// The text for an attribute's new value, in which what the old one had `kept` as text is live again.
    fn replacement(&self, head: Span, span: Span, kept: &[Span], value: &Value) -> Option<String> {
        let kept: BTreeSet<String> = kept.iter().map(|kept| self.source.slice(*kept).replace("\r\n", "\n")).collect();
        // The lines inside a kept expression are not indented anew. No other text that is written holds a NUL.
        let text = expression_with(value, true, &|text| values::restoring(text, &kept).replace('\n', "\0"));
        let old = self.source.slice(span);
        let escaped = old.split('$').zip(old.split('$').skip(1)).filter(|(before, _)| before.is_empty());
        let escaped: BTreeSet<String> =
            escaped.filter_map(|(_, rest)| Some(format!("${}", &rest[..=rest.find('}')?]))).collect();
        let is_ambiguous = escaped.intersection(&kept).any(|placeholder| text.contains(placeholder));
        (!is_ambiguous).then(|| self.indented(&text, self.indent_at(head.start)).replace('\0', self.line_break()))
    }

    /// Whether the directives that are live again in a new value's text no longer pair.
    fn breaks_directives(&self, path: &[Segment], kept: &[Span], text: &str) -> bool {
        let is_malformed = |error: Error| error.diagnostics().iter().any(|found| found.code() == Code::Syntax);
        kept.iter().any(|kept| self.source.slice(*kept).starts_with("%{"))
            && self.value_of(path, text).is_err_and(is_malformed)
    }

    /// The line break that the file uses first.
    fn line_break(&self) -> &'static str {
        if self.text().split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
    }

    /// The white space that starts the line at an offset.
    fn indent_at(&self, offset: u32) -> &str {
        let line = self.source.slice(self.source.line_span(self.source.line(offset)));
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// One level of indentation: a tab if the first indented line starts with one.
    fn indent_step(&self) -> &'static str {
        if self.text().lines().find(|line| line.starts_with([' ', '\t'])).is_some_and(|line| line.starts_with('\t')) {
            "\t"
        } else {
            "  "
        }
    }

    /// A value's text, with any further lines indented like the attribute.
    fn indented(&self, text: &str, indent: &str) -> String {
        let reindent = |line: &str| {
            let content = line.trim_start_matches(' ');
            self.indent_step().repeat((line.len() - content.len()) / 2) + content
        };
        text.split('\n').map(reindent).collect::<Vec<_>>().join(&[self.line_break(), indent].concat())
    }

    /// A new attribute goes after the last one of its body, or else first in a block and last in the file.
    fn insertion(&self, body: Layout, attribute: &dyn Fn(&str) -> String) -> Splice {
        let (text, line_break) = (self.text(), self.line_break());
        let after = |offset: u32, indent: &str| {
            let at = end_of_line(text, offset as usize);
            (at..at, format!("{line_break}{}", attribute(indent)))
        };
        let outer = self.indent_at(body.head.start);
        let inner = format!("{outer}{}", self.indent_step());
        match (body.braces, body.last_attribute) {
            // A block on one line holds one attribute at most, so it is opened up.
            (Some(braces), _) if !self.opens_line(braces) => {
                let inside = braces.start as usize + 1..braces.end as usize - 1;
                let kept = Some(text[inside.clone()].trim_matches([' ', '\t'])).filter(|kept| !kept.is_empty());
                let kept = kept.map(|kept| format!("{line_break}{inner}{kept}")).unwrap_or_default();
                (inside, format!("{kept}{line_break}{}{line_break}{outer}", attribute(&inner)))
            }
            (_, Some((head, span))) => after(span.end, self.indent_at(head.start)),
            (Some(braces), None) => {
                after(braces.start + 1, body.first_item.map_or(&inner, |first| self.indent_at(first.start)))
            }
            (None, None) => {
                let is_open = !text.trim_start_matches(crate::base::source::BOM).is_empty() && !text.ends_with('\n');
                (text.len()..text.len(), [if is_open { line_break } else { "" }, &attribute(""), line_break].concat())
            }
        }
    }

    /// Whether only comments follow a block's `{` on its line.
    fn opens_line(&self, braces: Span) -> bool {
        let end = end_of_line(self.text(), braces.start as usize + 1);
        self.text()[end..].starts_with(['\r', '\n'])
    }

    /// The attribute's whole lines go if it has them to itself. A comment beside it stays.
    fn removal(&self, attribute: Span) -> Splice {
        let (text, range) = (self.text(), attribute.range());
        let line_start = self.source.line_span(self.source.line(attribute.start)).start as usize;
        let rest = text[range.end..].trim_start_matches([' ', '\t']);
        let after_line = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).or(rest.is_empty().then_some(rest));
        let range = match after_line {
            Some(after) if text[line_start..range.start].trim_matches([' ', '\t']).is_empty() => {
                line_start..text.len() - after.len()
            }
            _ => range.start..text.len() - rest.len(),
        };
        (range, String::new())
    }

    /// Applies a splice, and accepts the result only if it reads back with `expected` at `path`.
    fn spliced(
        &self,
        path: &[Segment],
        (range, replacement): Splice,
        expected: Option<&Value>,
    ) -> Result<Plain, Error> {
        let mut text = self.text().to_owned();
        text.replace_range(range, &replacement);
        if text.len() as u64 > self.leniency.limits.file_size {
            return Err(self.refuse(path, "the document would be larger than the limit for a file").into_error());
        }
        let edited = Plain::read(Source::new(self.source.path.clone(), Path::new(""), 0, text), self.leniency.clone())?;
        if edited.find(path).ok() != expected {
            return Err(self.refuse(path, "the result does not read back as intended").into_error());
        }
        Ok(edited)
    }
}
