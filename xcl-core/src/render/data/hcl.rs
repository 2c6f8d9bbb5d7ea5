//! Prints the items of a TOML, YAML or JSON file as HCL, in their order and with their comments.

use std::sync::Arc;

use super::comments::{Comments, comment_lines};
use crate::base::identifier::is_identifier;
use crate::base::source::{Source, Span};
use crate::base::text::{nfc, quote};
use crate::convert::fit::is_opaque;
use crate::diagnostic::{Code, Problem};
use crate::program::resolve::Resolver;
use crate::render::text::reference_text;
use crate::syntax::ast::{Body, Content, Expr, ExprKind, Item, QuotedReference};
use crate::syntax::layout;
use crate::value::{Value, print};

pub(super) struct Printer<'a> {
    pub source: &'a Arc<Source>,
    pub resolver: Resolver<'a>,
    pub comments: Comments,
}

impl Printer<'_> {
    pub fn file(&mut self, body: &Body) -> Result<String, Problem> {
        let items = self.body(body)?;
        Ok(layout(&(items + &comment_lines(&self.comments.rest()))))
    }

    fn body(&mut self, body: &Body) -> Result<String, Problem> {
        let mut items: Vec<&Item> = body.items.iter().collect();
        items.sort_by_key(|item| item.head);
        let (mut text, mut follows_block) = (String::new(), false);
        for item in items {
            let written = self.item(item)?;
            let stands_apart = follows_block || item.block().is_some() || written.starts_with('#');
            text.extend((stands_apart && !text.is_empty()).then_some('\n'));
            text += &written;
            follows_block = item.block().is_some();
        }
        Ok(text)
    }

    fn item(&mut self, item: &Item) -> Result<String, Problem> {
        if !is_identifier(&item.name) {
            return Err(self.cannot_hold(item.head, "this key as the name of an attribute"));
        }
        self.commented(item.head, |this| match &item.content {
            Content::Attribute(attribute) => Ok(format!("{} = {}", item.name, this.value(&attribute.expr)?)),
            Content::Block(block) => {
                let labels = block.labels.iter().map(|label| Ok(format!(" {}", this.text(&label.text, label.span)?)));
                let header = item.name.to_string() + &labels.collect::<Result<String, Problem>>()?;
                let body = this.body(&block.body)?;
                Ok(if body.is_empty() { format!("{header} {{}}") } else { format!("{header} {{\n{body}}}") })
            }
        })
    }

    /// The lines that `write` gives, with the comments that stand at `start`.
    fn commented(
        &mut self,
        start: Span,
        write: impl FnOnce(&mut Self) -> Result<String, Problem>,
    ) -> Result<String, Problem> {
        let (above, beside) = self.comments.take(start);
        let mut text = write(self)? + "\n";
        if !beside.is_empty() {
            text.insert_str(text.find('\n').unwrap_or_default(), &format!(" #{}", beside.concat()));
        }
        Ok(comment_lines(&above) + &text)
    }

    fn value(&mut self, expr: &Expr) -> Result<String, Problem> {
        match &expr.kind {
            ExprKind::Literal(value) => self.literal(value, expr.span),
            ExprKind::List(items) => {
                let line = |item: &Expr| self.commented(item.span, |this| Ok(this.value(item)? + ","));
                let lines: Vec<String> = items.iter().map(line).collect::<Result<_, _>>()?;
                let short: Option<Vec<&str>> = lines
                    .iter()
                    .map(|line| line.strip_suffix(",\n").filter(|own| !own.contains(['\n', '#'])))
                    .collect();
                Ok(short.map_or_else(|| format!("[\n{}]", lines.concat()), |short| format!("[{}]", short.join(", "))))
            }
            ExprKind::Object(entries) if entries.is_empty() => Ok("{}".to_owned()),
            ExprKind::Object(entries) => {
                let line = |[key, value]: &[Expr; 2]| {
                    let name = key.key_text().unwrap_or_default();
                    self.text(&name, key.span)?;
                    self.commented(key.span, |this| Ok(format!("{} = {}", print::key(&name), this.value(value)?)))
                };
                Ok(format!("{{\n{}}}", entries.iter().map(line).collect::<Result<String, _>>()?))
            }
            ExprKind::Reference(reference) => {
                let text = reference.quoted.as_ref().and_then(|quoted| self.reference(quoted));
                text.ok_or_else(|| self.cannot_hold(expr.span, "a name that leads nowhere"))
            }
            _ => Err(self.cannot_hold(expr.span, "this value")),
        }
    }

    fn literal(&self, value: &Value, span: Span) -> Result<String, Problem> {
        match value.as_str() {
            Some(text) => self.text(text, span),
            None if value.is_explicit_null() => Err(self
                .cannot_hold(span, "this null")
                .note("in HCL null leaves a field out, so its default would hold")),
            None if is_opaque(value) => Err(self.cannot_hold(span, "a number that is not finite")),
            None => Ok(value.to_string()),
        }
    }

    fn text(&self, text: &str, span: Span) -> Result<String, Problem> {
        if nfc(text) != text {
            return Err(self.cannot_hold(span, "this text").note("HCL changes text to Unicode's composed form, NFC"));
        }
        Ok(quote(text))
    }

    fn reference(&self, quoted: &QuotedReference) -> Option<String> {
        let (declaration, key) = self.resolver.quoted(quoted).ok()?;
        let declaration = &self.resolver.scope.declarations[declaration];
        let kind = self.resolver.schema.kind(declaration.sort);
        let instance = key.map(|key| format!("[{}]", quote(&key))).unwrap_or_default();
        Some(reference_text(&kind.name, &kind.subtype, &declaration.name) + &instance)
    }

    fn cannot_hold(&self, span: Span, what: &str) -> Problem {
        Problem::new(Code::NoText, format!("an HCL file cannot hold {what}")).at(self.source, span)
    }
}
