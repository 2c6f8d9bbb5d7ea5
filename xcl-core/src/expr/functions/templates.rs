//! `template_file`, on handlebars.

use std::io;

use handlebars::template::{Template, TemplateElement};
use handlebars::{Handlebars, JsonRender, handlebars_helper};
use serde_json::Value as Json;

use super::arguments::read_file;
use super::arguments::{built, wrong};
use super::{Arguments, Outcome};
use crate::base::source::BOM;
use crate::expr::{Budget, STEP};
use crate::value::error::ValueError;
use crate::value::{Repr, Value};

/// How deep a template's blocks and subexpressions nest. Handlebars recurses on them without a limit.
const NESTING: usize = 16;
/// Written at the end of every block, so that a loop that writes nothing is paid for too. A template that holds
/// a NUL itself is refused.
const TICK: &str = "\0";

handlebars_helper!(quote: |value: Json| format!("\"{}\"", value.render()));
handlebars_helper!(trim: |value: Json| value.render().trim().to_owned());

/// A number is passed as its text where JSON would round it or give it an exponent.
fn to_data(value: &Value) -> Json {
    match &value.0 {
        Repr::List(list) => list.items.iter().map(to_data).collect(),
        Repr::Object(object) => {
            Json::Object(object.iter().map(|(key, part)| (key.to_string(), to_data(part))).collect())
        }
        Repr::Number(number) => {
            let text = number.to_string();
            text.parse::<Json>().ok().filter(|json| json.render() == text).unwrap_or(text.into())
        }
        _ => serde_json::to_value(value).unwrap_or_default(),
    }
}

/// An upper bound on the nesting, read off the tags. Each `else if` nests in the block before it.
fn nesting(text: &str) -> usize {
    let (mut blocks, mut depth, mut deepest) = (Vec::new(), 0, 0);
    for tag in text.split("{{").skip(1) {
        let inside = tag.split("}}").next().unwrap_or_default().trim_start_matches(['{', '~', ' ', '\t', '\r', '\n']);
        match inside.as_bytes() {
            [b'!', ..] => continue,
            [b'#', ..] => blocks.push(std::mem::replace(&mut depth, 0)),
            [b'/', ..] => depth = blocks.pop().unwrap_or(0),
            _ => depth += usize::from(inside.starts_with("else ") || inside.starts_with('^')),
        }
        deepest =
            deepest.max(blocks.len() + blocks.iter().sum::<usize>() + depth + inside.matches(['(', '[', '{']).count());
        if deepest > NESTING {
            break;
        }
    }
    deepest
}

/// Adds the tick to each block, and refuses partials, which could include themselves. A name that stands alone is a
/// value's, so a helper of that name is taken out of its way.
fn prepare(template: &mut Template, engine: &mut Handlebars<'_>) -> Result<(), ValueError> {
    for element in &mut template.elements {
        match element {
            TemplateElement::HelperBlock(block) => {
                block.template.iter_mut().chain(&mut block.inverse).try_for_each(|inner| prepare(inner, engine))?
            }
            TemplateElement::Expression(tag) | TemplateElement::HtmlExpression(tag) => {
                if let Some(name) = tag.name.as_name().filter(|_| tag.params.is_empty()) {
                    engine.unregister_helper(name);
                }
            }
            TemplateElement::RawString(_) | TemplateElement::Comment(_) => {}
            _ => return Err(wrong(0, "a template cannot use partials or decorators")),
        }
    }
    template.elements.push(TemplateElement::RawString(TICK.to_owned()));
    Ok(())
}

struct Bounded<'a> {
    bytes: Vec<u8>,
    budget: &'a mut Budget,
    /// What one pass through a block may cost.
    tick: u64,
    refusal: Option<ValueError>,
}

impl io::Write for Bounded<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_tick = bytes == TICK.as_bytes();
        let paid = self
            .budget
            .spend(if is_tick { self.tick } else { STEP })
            .and_then(|()| self.budget.room(self.bytes.len() as u64));
        if let Err(refusal) = paid {
            self.refusal = Some(refusal);
            return Err(io::ErrorKind::QuotaExceeded.into());
        }
        self.bytes.extend(if is_tick { &[] } else { bytes });
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn render(arguments: &mut Arguments<'_>) -> Outcome {
    arguments.object(1)?;
    let text = read_file(arguments)?;
    arguments.budget.spend(STEP * text.len() as u64)?;
    if text.contains(TICK) {
        return Err(wrong(0, "the template holds NUL bytes, so it is not UTF-8 text").note(crate::host::SAVE_AS_UTF8));
    }
    if nesting(&text) > NESTING {
        return Err(ValueError::limit(format!(
            "the template is nested more than {NESTING} deep, the limit for a template"
        ))
        .at_argument(0));
    }
    let invalid = |error: handlebars::TemplateError| {
        wrong(0, format!("the template is malformed at line {}", error.pos().map_or(1, |(line, _)| line)))
    };
    let mut template = Template::compile(text.trim_start_matches(BOM)).map_err(invalid)?;
    let mut engine = Handlebars::new();
    engine.register_escape_fn(handlebars::no_escape);
    engine.register_helper("quote", Box::new(quote));
    engine.register_helper("trim", Box::new(trim));
    // The stock `log` helper would hand values, which may be secrets, to the program's logger.
    engine.unregister_helper("log");
    engine.set_recursive_lookup(true);
    prepare(&mut template, &mut engine)?;
    engine.register_template("", template);
    let tick = STEP * (4 + text.matches("{{").count() as u64);
    let mut output = Bounded { bytes: Vec::new(), budget: arguments.budget, tick, refusal: None };
    match engine.render_to_write("", &to_data(&arguments.values[1]), &mut output) {
        Ok(()) => built(String::from_utf8_lossy(&output.bytes)),
        Err(error) => {
            Err(output.refusal.unwrap_or_else(|| wrong(0, "the template cannot be rendered").because(error.reason())))
        }
    }
}
