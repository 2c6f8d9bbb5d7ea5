//! Prints an outline as YAML. Every string has quotes, so that none is read as a number, a bool or null.

use super::{Member, Outline, indented};
use crate::base::format::Format;
use crate::diagnostic::Problem;
use crate::render::keys::key_in;

/// The lines of any value.
pub(super) fn document(value: &Outline) -> Result<String, Problem> {
    match value {
        Outline::Table(members) if value.is_nested() => table(members),
        Outline::List(items) if value.is_nested() => items.iter().map(element).collect(),
        _ => Ok(value.inline(Format::Yaml)? + "\n"),
    }
}

pub(super) fn table(members: &[Member]) -> Result<String, Problem> {
    let mut text = String::new();
    for member in members {
        text.extend((!text.is_empty() && !member.comments.is_empty()).then_some('\n'));
        let (key, value) = (key_in(Format::Yaml, &member.key), document(&member.value)?);
        text += &member.with_comments(match &member.value {
            Outline::Table(inside)
                if !inside.is_empty() && inside.iter().all(|own| own.is_example) && !member.is_example =>
            {
                format!("{key}: {{}}\n{}", indented(&value))
            }
            nested if nested.is_nested() => format!("{key}:\n{}", indented(&value)),
            _ => format!("{key}: {value}"),
        });
    }
    Ok(text)
}

fn element(item: &Member) -> Result<String, Problem> {
    let lines = indented(&document(&item.value)?);
    let starts_with_comment = lines.trim_start().starts_with('#');
    Ok(item.with_comments(if starts_with_comment { format!("-\n{lines}") } else { format!("-{}", &lines[1..]) }))
}
