//! Changes the tables and lists of YAML that are written by indentation.

use super::literal::Style;
use super::route::Step;
use super::text::{Splice, Text, indented, insert};
use super::tree::{Member, Node, Shape};

/// Whether a table writes a member itself, and does not have it through `<<`.
pub(super) fn is_own(table: &Node, member: &Member) -> bool {
    table.shape == Shape::List || table.range.contains(&member.head.start)
}

fn after_colon(text: Text<'_>, member: &Member) -> usize {
    text.all[member.head.end..].find(':').map_or(member.head.end, |length| member.head.end + length + 1)
}

/// Where a member of a table ends. The value of an alias lies at its anchor, and one that is left out lies nowhere.
fn end(text: Text<'_>, member: &Member) -> usize {
    let start = after_colon(text, member);
    if member.value.range.start >= start && !member.value.range.is_empty() {
        return text.end(member);
    }
    let alias = text.all[start..].trim_start().strip_prefix('*');
    alias.map_or(start, |name| {
        text.all.len() - name.trim_start_matches(|c: char| !c.is_whitespace() && !",]}".contains(c)).len()
    })
}

pub(super) fn replace(text: Text<'_>, member: &Member, value: &str) -> Splice {
    let (start, end, range) = (after_colon(text, member), end(text, member), &member.value.range);
    let is_on_its_line = !range.is_empty() && range.start >= start && end <= text.line_end(start);
    if is_on_its_line { (range.start..end, value.to_owned()) } else { (start..end, format!(" {value}")) }
}

pub(super) fn add(text: Text<'_>, style: Style<'_>, table: &Node, steps: &[Step], value: &str) -> Splice {
    let innermost = style.entry(&steps[steps.len() - 1].name, value);
    let nest =
        |inner: String, step: &Step| format!("{}:\n{}", style.key(&step.name), indented(&inner, text.indent_unit()));
    let lines = steps[..steps.len() - 1].iter().rev().fold(innermost, nest);
    if table.range.is_empty() {
        return text.append(&lines, false);
    }
    let mut own = table.members.iter().filter(|member| is_own(table, member));
    let column = text.before(own.clone().next().map_or(table.range.start, |first| first.head.start)).chars().count();
    let last = own.next_back().map_or(0, |last| end(text, last)).max(text.all[..table.range.end].trim_end().len());
    text.lines_after(last, &indented(&lines, &" ".repeat(column)))
}

/// `owner` is the member whose value the `holder` is.
pub(super) fn remove(text: Text<'_>, owner: Option<&Member>, holder: &Node, member: &Member) -> Vec<Splice> {
    let start = member.head.start;
    let next = holder.members.iter().skip_while(|other| !std::ptr::eq(*other, member)).nth(1);
    let removal = match (&holder.shape, next) {
        (Shape::List, _) => text.delete(text.all[..start].rfind('-').unwrap_or(start)..text.end(member)),
        // It is the first entry of an element, on the line of the `-`.
        (_, Some(next)) if !text.starts_line(start) => (start..next.head.start.max(start), String::new()),
        (_, None) if !text.starts_line(start) => return vec![(start..end(text, member), "{}".to_owned())],
        _ => text.delete(start..end(text, member)),
    };
    // With nothing under it, the owner would be null.
    let empty = if holder.shape == Shape::List { " []" } else { " {}" };
    let emptied = owner.filter(|_| holder.members.len() == 1).map(|owner| insert(after_colon(text, owner), empty));
    emptied.into_iter().chain([removal]).collect()
}
