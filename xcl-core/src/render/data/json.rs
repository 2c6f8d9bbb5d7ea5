//! Prints an outline as JSON that any program reads, and so without its comments and examples.

use super::{Member, Outline, indented};
use crate::base::format::Format;
use crate::base::text::json_quote;
use crate::diagnostic::Problem;

pub(super) fn document(members: &[Member]) -> Result<String, Problem> {
    Ok(table(members)? + "\n")
}

fn table(members: &[Member]) -> Result<String, Problem> {
    let entry = |member: &Member| Ok(format!("{}: {}", json_quote(&member.key), value(&member.value)?));
    let entries: Vec<String> =
        members.iter().filter(|member| !member.is_example).map(entry).collect::<Result<_, _>>()?;
    Ok(if entries.is_empty() { "{}".to_owned() } else { format!("{{\n{}\n}}", indented(&entries.join(",\n"))) })
}

fn value(outline: &Outline) -> Result<String, Problem> {
    match outline {
        Outline::Table(members) => table(members),
        Outline::List(items) if outline.is_nested() => {
            let items: Vec<String> = items.iter().map(|item| value(&item.value)).collect::<Result<_, _>>()?;
            Ok(format!("[\n{}\n]", indented(&items.join(",\n"))))
        }
        _ => outline.inline(Format::Json),
    }
}
