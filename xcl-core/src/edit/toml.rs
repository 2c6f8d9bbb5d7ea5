//! Adds to and removes from the tables of TOML that are written with headers or dotted keys.

use super::literal::Style;
use super::route::Step;
use super::text::{Splice, Text};
use super::tree::{Found, Member, Node, Shape};

/// Whether a member is one `key = value`, and not a table that lies in lines of its own.
pub(super) fn is_pair(text: Text<'_>, member: &Member) -> bool {
    text.is_bracketed(&member.value) || !matches!(member.value.shape, Shape::Table | Shape::List)
}

pub(super) fn add(text: Text<'_>, style: Style<'_>, found: &Found<'_>, steps: &[Step], value: &str) -> Splice {
    let (table, new_keys) = (found.node, steps.iter().map(|step| style.key(&step.name)));
    // What stands before a key on its line is its indentation and the dotted keys that lead to its table.
    let prefix =
        |member: &Member| Some(text.before(member.head.start)).filter(|start| !start.trim_start().starts_with('['));
    let pair = format!("{} = {value}", new_keys.clone().collect::<Vec<_>>().join("."));
    let is_in_list = found.chain.iter().any(|(holder, _)| holder.shape == Shape::List);
    if steps.len() == 1 || is_in_list {
        let last_pair = table.members.iter().rfind(|member| is_pair(text, member));
        let first_dotted = table.members.iter().find_map(|member| Some((member, prefix(member)?)));
        match (last_pair, first_dotted, table.members.first()) {
            (Some(last), ..) => {
                return text.lines_after(text.end(last), &format!("{}{pair}", text.before(last.head.start)));
            }
            _ if text.is_header(table) => {
                return text.lines_after(table.range.end, &format!("{}{pair}", text.indent(table.range.start)));
            }
            (_, Some((first, prefix)), _) => return text.lines_above(first.head.start, &format!("{prefix}{pair}")),
            (.., Some(first)) if found.chain.is_empty() => return text.lines_above(first.head.start, &(pair + "\n")),
            _ if found.chain.is_empty() => return text.append(&pair, false),
            _ => {}
        }
    }
    let mut keys: Vec<String> = found.chain.iter().map(|(_, member)| style.key(&member.key)).chain(new_keys).collect();
    let last = keys.pop().unwrap_or_default();
    text.append(&format!("[{}]\n{last} = {value}", keys.join(".")), true)
}

/// Deletes each pair and each header of a member, wherever they lie.
pub(super) fn remove(text: Text<'_>, member: &Member, splices: &mut Vec<Splice>) {
    let Node { range, shape, members } = &member.value;
    if is_pair(text, member) {
        let start = text.line_start(member.head.start) + text.indent(member.head.start).len();
        return splices.push(text.delete(start..text.end(member)));
    }
    if *shape == Shape::Table && text.is_header(&member.value) {
        splices.push(text.delete(range.clone()));
    }
    members.iter().for_each(|inner| remove(text, inner, splices));
}
