//! Text that stays text in Markdown, also in a table's cell.

use crate::diagnostic::printable;

fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Prose on one line, with every mark that Markdown or HTML would act on escaped.
pub(crate) fn prose(text: &str) -> String {
    let (mut escaped, mut starts_line) = (String::new(), true);
    for c in one_line(text).chars() {
        // At a line's start, digits and then a mark would begin a list.
        if "\\`*_[]<>|&#~$".contains(c) || (starts_line && "-+=.):".contains(c)) {
            escaped.push('\\');
        }
        escaped.push(c);
        starts_line &= c.is_ascii_digit();
    }
    escaped
}

/// A code span, with a fence longer than any run of backticks in it.
pub(crate) fn code_span(text: &str) -> String {
    let text = printable(text).replace('\n', " ");
    let fence = "`".repeat(1 + text.split(|c| c != '`').map(str::len).max().unwrap_or(0));
    let pad = if text.contains('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A code span for a table's cell, which a bare `|` would end.
pub(crate) fn code(text: &str) -> String {
    code_span(&text.replace('|', "\\|"))
}

/// A table; nothing if it has no rows.
pub(super) fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: String = rows.into_iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    if rows.is_empty() { rows } else { format!("\n| {} |\n|{}\n{rows}", head.join(" | "), "---|".repeat(N)) }
}
