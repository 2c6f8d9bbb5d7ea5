//! Builds a template's tree from its tags.
//!
//! The handlebars crate parses what each tag holds. It is not given the whole text, since it counts the lines from
//! the start for each tag, and recurses on blocks without a limit.

use std::iter::Peekable;

use handlebars::template::{HelperTemplate, Template, TemplateElement};

use super::tags::{self, Kind, Piece, Tag, Unclosed, quoted_length};
use crate::expr::functions::arguments::wrong;
use crate::value::error::ValueError;

/// How deep a template's blocks and subexpressions nest.
const NESTING: usize = 16;
/// Every block ends by writing this and its number of tags, so that a loop that writes nothing is paid for too.
pub(super) const TICK: &str = "\0tags:";
/// The helper that a path's `.length` becomes.
pub(super) const LENGTH: &str = "xcl:length";

pub(super) struct Compiled {
    pub template: Template,
    /// The names that stand alone in a tag. They are those of values, even where a helper has the name too.
    pub names: Vec<String>,
}

struct Compiler<'t> {
    text: &'t str,
    pieces: Peekable<std::vec::IntoIter<Piece<'t>>>,
    names: Vec<String>,
}

pub(super) fn compile(text: &str) -> Result<Compiled, ValueError> {
    let pieces = tags::pieces(text).map_err(|Unclosed(start)| malformed(text, start))?;
    let mut compiler = Compiler { text, pieces: pieces.into_iter().peekable(), names: Vec::new() };
    let template = compiler.branch(0)?;
    match compiler.pieces.next() {
        Some(Piece::Tag(stray)) => Err(malformed(text, stray.start)),
        _ => Ok(Compiled { template, names: compiler.names }),
    }
}

fn malformed(text: &str, at: usize) -> ValueError {
    wrong(0, format!("the template is malformed at line {}", text[..at].matches('\n').count() + 1))
}

fn template_of(elements: Vec<TemplateElement>) -> Template {
    let mut template = Template::new();
    template.elements = elements;
    template
}

impl<'t> Compiler<'t> {
    /// Everything up to the next `else`, or to the end of the block.
    fn branch(&mut self, depth: usize) -> Result<Template, ValueError> {
        let ends_branch = |piece: &Piece<'_>| matches!(piece, Piece::Tag(Tag { kind: Kind::Else | Kind::Close, .. }));
        let (mut elements, mut tags) = (Vec::new(), 0);
        while let Some(piece) = self.pieces.next_if(|piece| !ends_branch(piece)) {
            tags += usize::from(matches!(piece, Piece::Tag(_)));
            elements.push(match piece {
                Piece::Text(text) => TemplateElement::RawString(text),
                Piece::Tag(tag) => match tag.kind {
                    Kind::Comment => continue,
                    // A partial could include itself.
                    Kind::Inclusion => return Err(wrong(0, "a template cannot use partials or decorators")),
                    Kind::Value => self.value(tag, depth)?,
                    _ => self.closed_block(tag, depth)?,
                },
            });
        }
        elements.push(TemplateElement::RawString(format!("{TICK}{tags}")));
        Ok(template_of(elements))
    }

    fn value(&mut self, tag: Tag<'_>, depth: usize) -> Result<TemplateElement, ValueError> {
        let content = with_usual_paths(tag.content);
        let is_length = content.strip_prefix('(').is_some_and(|call| call.starts_with(LENGTH));
        let content = if is_length { content.trim_start_matches('(').trim_end_matches(')') } else { &content };
        // Between two braces, the crate would take a name such as `elsewhere` for an `else`.
        let value = self.parse(&["{{{ ", content, " }}}"].concat(), tag, depth)?;
        self.names.extend(value.name.as_name().filter(|_| value.params.is_empty()).map(str::to_owned));
        Ok(TemplateElement::Expression(value))
    }

    fn closed_block(&mut self, opening: Tag<'_>, depth: usize) -> Result<TemplateElement, ValueError> {
        let block = self.block(opening, depth + 1)?;
        match self.pieces.next() {
            Some(Piece::Tag(tag)) if tag.kind == Kind::Close && block.name.as_name() == Some(tag.content) => {
                Ok(TemplateElement::HelperBlock(block))
            }
            Some(Piece::Tag(stray)) => Err(malformed(self.text, stray.start)),
            _ => Err(malformed(self.text, opening.start)),
        }
    }

    /// A block without its closing tag. An `else if` is a block inside the one before it.
    fn block(&mut self, opening: Tag<'_>, depth: usize) -> Result<Box<HelperTemplate>, ValueError> {
        let name = opening.content.split(|c: char| c.is_whitespace() || c == '(').next().unwrap_or_default();
        let empty = ["{{#", &with_usual_paths(opening.content), "}}{{/", name, "}}"].concat();
        let mut block = self.parse(&empty, opening, depth)?;
        block.template = Some(self.branch(depth)?);
        let is_else = |piece: &Piece<'_>| matches!(piece, Piece::Tag(Tag { kind: Kind::Else, .. }));
        if let Some(Piece::Tag(tag)) = self.pieces.next_if(is_else) {
            block.inverse = Some(match tag.content {
                "" => self.branch(depth)?,
                _ => template_of(vec![TemplateElement::HelperBlock(self.block(tag, depth + 1)?)]),
            });
        }
        Ok(block)
    }

    /// Parses the `text` that stands for one tag.
    fn parse(&self, text: &str, tag: Tag<'_>, depth: usize) -> Result<Box<HelperTemplate>, ValueError> {
        if depth + tag.content.matches(['(', '[', '{']).count() > NESTING {
            let message = format!("the template is nested more than {NESTING} deep, the limit for a template");
            return Err(ValueError::limit(message).at_argument(0));
        }
        match Template::compile(text).ok().and_then(|mut template| template.elements.pop()) {
            Some(TemplateElement::HtmlExpression(parsed) | TemplateElement::HelperBlock(parsed)) => Ok(parsed),
            _ => Err(malformed(self.text, tag.start)),
        }
    }
}

/// The content of a tag with each path in the form that the handlebars crate reads.
fn with_usual_paths(content: &str) -> String {
    let (mut rewritten, mut start, mut end) = (String::new(), 0, 0);
    while let Some(&byte) = content.as_bytes().get(end) {
        if byte.is_ascii_whitespace() || b"()=".contains(&byte) {
            rewritten += &usual_path(&content[start..end]);
            rewritten.push(byte.into());
            start = end + 1;
        }
        end += quoted_length(&content.as_bytes()[end..]).max(1);
    }
    rewritten + &usual_path(&content[start..])
}

/// The crate has no `.length`, and no path that ends at `.`, `..` or `@root`.
fn usual_path(word: &str) -> String {
    let with_this = |path: &str| match path.rsplit('/').next() {
        Some(".") => format!("{}this", &path[..path.len() - 1]),
        Some(".." | "@root") => format!("{path}/this"),
        _ => path.to_owned(),
    };
    match word.strip_suffix(".length").or_else(|| word.strip_suffix("/length")) {
        Some(owner) if !owner.is_empty() => format!("({LENGTH} {})", with_this(owner)),
        _ => with_this(word),
    }
}
