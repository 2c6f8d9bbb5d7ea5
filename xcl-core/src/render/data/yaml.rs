//! Prints an outline as YAML. Every string has quotes, so that none is read as a number, a bool or null.

use super::{Member, Outline, indented};
use crate::base::format::Format;
use crate::base::text::json_quote;
use crate::diagnostic::Problem;
use crate::syntax::data::scalars::{is_yaml_null, yaml_bool};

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
        let (key, value) = (key(&member.key), document(&member.value)?);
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

fn key(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_word && yaml_bool(name).is_none() && !is_yaml_null(name) { name.to_owned() } else { json_quote(name) }
}
