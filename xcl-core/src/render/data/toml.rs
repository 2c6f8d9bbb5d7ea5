//! Prints an outline as TOML.

use super::{Member, Outline, indented};
use crate::base::format::Format;
use crate::diagnostic::Problem;
use crate::render::keys::key_in;

pub(super) fn document(members: &[Member]) -> Result<String, Problem> {
    Ok(table("", members)?.trim_start().to_owned())
}

/// Whether a value can be written under headers of its own.
fn takes_header(value: &Outline) -> bool {
    match value {
        Outline::Scalar(_) => false,
        Outline::Table(members) => !members.is_empty(),
        Outline::List(items) => !items.is_empty() && items.iter().all(|item| matches!(item.value, Outline::Table(_))),
    }
}

/// The entries of the table whose header has a path. A header ends the table before it, so tables come last,
/// or are written on one line where they must keep their place.
fn table(path: &str, members: &[Member]) -> Result<String, Problem> {
    let last_line = members.iter().rposition(|member| !takes_header(&member.value));
    let is_section = |(position, member): &(usize, &Member)| {
        takes_header(&member.value) && !(member.keeps_place && Some(*position) < last_line)
    };
    let (sections, lines): (Vec<_>, Vec<_>) = members.iter().enumerate().partition(is_section);
    let key = |member: &Member| key_in(Format::Toml, &member.key);
    let mut text = String::new();
    for (_, member) in lines {
        text.extend((!text.is_empty() && !member.comments.is_empty()).then_some('\n'));
        let value = value(&member.value).map_err(|problem| problem.field(format!("{path}{}", key(member))))?;
        text += &member.with_comments(format!("{} = {value}\n", key(member)));
    }
    for (_, member) in sections {
        text += "\n";
        text += &member.with_comments(section(&format!("{path}{}", key(member)), &member.value)?);
    }
    Ok(text)
}

fn section(path: &str, value: &Outline) -> Result<String, Problem> {
    let inside = |members: &[Member]| table(&format!("{path}."), members);
    match value {
        // A table that holds only tables needs no header of its own.
        Outline::Table(members) if members.iter().all(|member| takes_header(&member.value) && !member.is_example) => {
            Ok(inside(members)?.trim_start().to_owned())
        }
        Outline::Table(members) => Ok(format!("[{path}]\n{}", inside(members)?)),
        Outline::List(items) => {
            let element = |item: &Member| match &item.value {
                Outline::Table(members) => Ok(item.with_comments(format!("[[{path}]]\n{}", inside(members)?))),
                _ => Ok(String::new()),
            };
            Ok(items.iter().map(element).collect::<Result<Vec<_>, _>>()?.join("\n"))
        }
        Outline::Scalar(_) => Ok(String::new()),
    }
}

fn value(outline: &Outline) -> Result<String, Problem> {
    match outline {
        Outline::List(items) if outline.is_nested() => {
            let line = |item: &Member| Ok(item.with_comments(value(&item.value)? + ",\n"));
            Ok(format!("[\n{}]", indented(&items.iter().map(line).collect::<Result<String, _>>()?)))
        }
        _ => outline.inline(Format::Toml),
    }
}
