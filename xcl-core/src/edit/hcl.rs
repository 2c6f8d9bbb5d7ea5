//! Adds attributes and blocks to a body of HCL.

use super::literal::Style;
use super::route::{Step, StepKind, labels};
use super::text::{Splice, Text, indented};
use super::tree::Node;
use crate::base::text::quote;

/// The attribute that some steps lead to, inside a new block for each step that is one.
fn item(style: Style<'_>, unit: &str, steps: &[Step], value: &str) -> String {
    let (name, labels) = (&steps[0].name, labels(steps));
    let inside = &steps[1 + labels.len()..];
    // A block of an enum needs its variant in its header. As an object it can be written without knowing that.
    if steps[0].kind != (StepKind::Block { is_enum: false }) || inside.is_empty() {
        return format!("{name} = {}", style.nested(&steps[1..], value));
    }
    let labels: String = labels.iter().map(|label| format!(" {}", quote(&label.name))).collect();
    format!("{name}{labels} {{\n{}\n}}", indented(&item(style, unit, inside, value), unit))
}

/// An attribute goes after the last attribute, and a block after everything.
pub(super) fn add(text: Text<'_>, style: Style<'_>, body: &Node, is_root: bool, steps: &[Step], value: &str) -> Splice {
    let item = item(style, text.indent_unit(), steps, value);
    let (is_block, range) = (item.contains('\n'), body.range.clone());
    if !is_root && !text.all[range.clone()].contains('\n') {
        let (indent, inside) = (text.indent(range.start), text.all[range.start + 1..range.end - 1].trim());
        let lines = indented(format!("{inside}\n{item}").trim_start(), &format!("{indent}{}", text.indent_unit()));
        return (range, format!("{{\n{lines}\n{indent}}}"));
    }
    let at_level_of = |at: usize| indented(&item, text.indent(at));
    match (body.members.iter().rfind(|member| is_block || !member.is_block()), body.members.first()) {
        _ if is_root && (is_block || body.members.is_empty()) => text.append(&item, is_block),
        (Some(last), _) => text.lines_after(text.end(last), &at_level_of(last.head.start)),
        (None, Some(first)) => text.lines_above(first.head.start, &(at_level_of(first.head.start) + "\n")),
        (None, None) => text
            .lines_after(range.start, &indented(&item, &format!("{}{}", text.indent(range.start), text.indent_unit()))),
    }
}
