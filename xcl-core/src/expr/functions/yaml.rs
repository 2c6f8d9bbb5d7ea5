//! `yamldecode` and `yamlencode`. They read YAML 1.1's words and write libyaml's layout, as OpenTofu's do.

use super::arguments::{built, wrong};
use super::{Arguments, Outcome};
use crate::base::format::Format;
use crate::base::source::Source;
use crate::base::text::nfc;
use crate::expr::{self, Budget};
use crate::syntax::data::{Node, NodeKind, parse, scalars};
use crate::value::Value;

/// A quoted string goes on in the next line at the first space after this column.
const WIDTH: usize = 80;
/// A key of more bytes gets a line of its own.
const LONGEST_KEY: usize = 128;

pub(super) fn decode(arguments: &mut Arguments<'_>) -> Outcome {
    let text = arguments.text(0)?;
    arguments.budget.spend(text.len() as u64)?;
    let tree = parse(&Source::in_format(Format::Yaml, text.to_string()), &arguments.budget.limits);
    match (tree.root, tree.problems.first()) {
        (_, Some(problem)) => {
            let line = problem.0.line().map(|line| format!(" at line {line}")).unwrap_or_default();
            Err(wrong(0, "it cannot be read").because(format!("{}{line}", problem.0.message())))
        }
        _ if !tree.repeats.is_empty() => Err(wrong(0, "a key is written twice in one mapping")),
        (Some(root), _) if root.span.range().is_empty() && root.table().is_some_and(<[_]>::is_empty) => Ok(Value::NULL),
        (root, _) => root.map_or(Ok(Value::NULL), |root| value_of(&root, arguments.budget)),
    }
}

fn value_of(node: &Node, budget: &mut Budget) -> Outcome {
    budget.spend(expr::STEP)?;
    match &node.kind {
        NodeKind::Scalar(value) => value.as_str().map_or_else(|| Ok(value.clone()), built),
        NodeKind::Unquoted(text) => unquoted(text, budget.limits.number_digits),
        NodeKind::List(items) => {
            items.iter().map(|item| value_of(item, budget)).collect::<Result<_, _>>().map(Value::list)
        }
        NodeKind::Table(entries) => {
            let entries = entries.iter().map(|entry| Ok((nfc(&entry.key), value_of(&entry.value, budget)?)));
            entries.collect::<Result<_, _>>().map(Value::object_in_order)
        }
        NodeKind::Tagged(_) => Err(wrong(0, "it has a tag that is not one of YAML's own")),
    }
}

fn unquoted(text: &str, most_digits: usize) -> Outcome {
    match text {
        "y" | "Y" => Ok(true.into()),
        "n" | "N" => Ok(false.into()),
        _ if scalars::may_be_octal(text) && !text.contains('_') => {
            Value::from(text).to_number(most_digits).map(Value::number)
        }
        _ => match scalars::yaml_bool(text).map(Value::from).or_else(|| timestamp(text).map(Value::from)) {
            Some(value) => Ok(value),
            None => scalars::yaml_any(&nfc(text), most_digits),
        },
    }
}

/// A date, with or without a time, in RFC 3339 and whole seconds.
fn timestamp(text: &str) -> Option<String> {
    let shape: String = text.chars().take(19).map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    match shape.as_str() {
        "0000-00-00" => Some(format!("{text}T00:00:00Z")),
        "0000-00-00T00:00:00" | "0000-00-00t00:00:00" | "0000-00-00 00:00:00" => {
            let zone = text[19..].trim_start_matches(|c: char| c == '.' || c.is_ascii_digit());
            let is_offset = zone.len() == 6 && zone.starts_with(['+', '-']);
            let zone = if is_offset { zone } else { matches!(zone, "" | "Z").then_some("Z")? };
            Some(format!("{}T{}{zone}", &text[..10], &text[11..19]))
        }
        _ => None,
    }
}

pub(super) fn encode(arguments: &mut Arguments<'_>) -> Outcome {
    let (value, mut emitter) = (&arguments.values[0], Emitter::default());
    emitter.value(value, if value.parts().is_empty() { 2 } else { 0 });
    emitter.new_line(0);
    let is_unquoted = value.as_str().is_none() && value.as_list().is_none() && value.as_object().is_none();
    built(emitter.text + if is_unquoted { "...\n" } else { "" })
}

#[derive(Default)]
struct Emitter {
    text: String,
    column: usize,
}

impl Emitter {
    fn push(&mut self, text: &str) {
        self.text += text;
        self.column += text.chars().count();
    }

    /// Ends the line, unless nothing stands on it, and indents the next.
    fn new_line(&mut self, indent: usize) {
        self.text.extend((self.column > 0).then_some('\n'));
        self.column = 0;
        self.push(&" ".repeat(indent));
    }

    /// Writes from the current place on. Its later lines have this `indent`.
    fn value(&mut self, value: &Value, indent: usize) {
        if let Some(text) = value.as_str() {
            return if is_block_text(text) { self.block_text(text, indent) } else { self.quoted(text, Some(indent)) };
        }
        if value.parts().is_empty() {
            return self.push(&value.to_string());
        }
        for (position, part) in value.parts().iter().enumerate() {
            if position > 0 {
                self.new_line(indent);
            }
            match value.as_object() {
                Some(object) => self.entry(&object.keys[position], part, indent),
                None => self.after_mark("- ", part, indent),
            }
        }
    }

    fn after_mark(&mut self, mark: &str, value: &Value, indent: usize) {
        self.push(mark);
        self.value(value, indent + 2);
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) {
        if key.len() > LONGEST_KEY || key.contains(is_line_break) {
            self.after_mark("? ", &key.into(), indent);
            self.new_line(indent);
            return self.after_mark(": ", value, indent);
        }
        self.quoted(key, None);
        if value.parts().is_empty() {
            return self.after_mark(": ", value, indent);
        }
        let inner = if value.as_list().is_some() { indent } else { indent + 2 };
        self.push(":");
        self.new_line(inner);
        self.value(value, inner);
    }

    fn block_text(&mut self, text: &str, indent: usize) {
        self.push(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        self.push(match text.strip_suffix('\n') {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+",
            Some(_) => "",
        });
        for line in text.lines() {
            self.new_line(if line.is_empty() { 0 } else { indent });
            self.push(line);
            self.text.extend(line.is_empty().then_some('\n'));
        }
    }

    /// Without an `indent` it stays on one line.
    fn quoted(&mut self, text: &str, indent: Option<usize>) {
        self.push("\"");
        for (at, c) in text.char_indices() {
            let is_first_space = c == ' ' && at > 0 && at + 1 < text.len() && !text[..at].ends_with(' ');
            match indent.filter(|_| is_first_space && self.column > WIDTH) {
                Some(indent) => {
                    self.new_line(indent);
                    self.push(if text[at + 1..].starts_with(' ') { "\\" } else { "" });
                }
                None => self.push(&escaped(c)),
            }
        }
        self.push("\"");
    }
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}' && !is_line_break(c)
}

/// Whether a string is written after `|`, line by line.
fn is_block_text(text: &str) -> bool {
    text.contains('\n')
        && !text.ends_with(' ')
        && !text.contains(" \n")
        && text.chars().all(|c| c == '\n' || is_printable(c))
}

fn escaped(c: char) -> String {
    const SHORT: [(char, char); 14] = [
        ('"', '"'),
        ('\\', '\\'),
        ('\0', '0'),
        ('\x07', 'a'),
        ('\x08', 'b'),
        ('\t', 't'),
        ('\n', 'n'),
        ('\x0b', 'v'),
        ('\x0c', 'f'),
        ('\r', 'r'),
        ('\x1b', 'e'),
        ('\u{85}', 'N'),
        ('\u{2028}', 'L'),
        ('\u{2029}', 'P'),
    ];
    match (SHORT.iter().find(|(own, _)| *own == c), u32::from(c)) {
        (Some((_, letter)), _) => format!("\\{letter}"),
        _ if is_printable(c) => c.to_string(),
        (_, code @ ..=0xff) => format!("\\x{code:02X}"),
        (_, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    }
}
