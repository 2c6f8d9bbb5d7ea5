//! The lines of a file's text, and the splices that every format needs.

use std::ops::Range;

use super::tree::{Member, Node, Shape};
use crate::base::format::Format;
use crate::base::sorting;
use crate::base::source::BOM;

/// A range of the text, and what takes its place. Its lines end in `\n`, whatever the file's do.
pub(super) type Splice = (Range<usize>, String);

#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub all: &'a str,
    pub format: Format,
}

pub(super) fn insert(at: usize, text: impl Into<String>) -> Splice {
    (at..at, text.into())
}

/// Starts each line with `indent`.
pub(super) fn indented(lines: &str, indent: &str) -> String {
    lines
        .lines()
        .map(|line| if line.is_empty() { String::new() } else { format!("{indent}{line}") })
        .collect::<Vec<_>>()
        .join("\n")
}

impl<'a> Text<'a> {
    pub fn spliced(self, mut splices: Vec<Splice>) -> String {
        let line_break = if self.all.contains("\r\n") { "\r\n" } else { "\n" };
        sorting::sort_by_key(&mut splices, |(range, _)| range.start);
        let (mut edited, mut done) = (String::with_capacity(self.all.len()), 0);
        for (range, new) in splices {
            edited.extend([&self.all[done..range.start.max(done)], &new.replace('\n', line_break)]);
            done = range.end.max(done);
        }
        edited + &self.all[done..]
    }

    fn start(self) -> usize {
        self.all.len() - self.all.trim_start_matches(BOM).len()
    }

    pub fn line_start(self, at: usize) -> usize {
        self.all[..at].rfind('\n').map_or(self.start().min(at), |end| end + 1)
    }

    /// Where the line break of a line starts.
    pub fn line_end(self, at: usize) -> usize {
        let end = self.all[at..].find('\n').map_or(self.all.len(), |length| at + length);
        if self.all[at..end].ends_with('\r') { end - 1 } else { end }
    }

    /// What stands before a place on its line.
    pub fn before(self, at: usize) -> &'a str {
        &self.all[self.line_start(at)..at]
    }

    pub fn starts_line(self, at: usize) -> bool {
        self.before(at).trim().is_empty()
    }

    /// The spaces and tabs that start a line.
    pub fn indent(self, at: usize) -> &'a str {
        let line = &self.all[self.line_start(at)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// One level of indentation, as the first indented line has it.
    pub fn indent_unit(self) -> &'a str {
        let indent = |line: &'a str| &line[..line.len() - line.trim_start().len()];
        let lines =
            self.all.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '/', '*']));
        lines.map(indent).find(|indent| !indent.is_empty()).unwrap_or("  ")
    }

    /// Whether a list or a table is written between brackets.
    pub fn is_bracketed(self, node: &Node) -> bool {
        let written = &self.all[node.range.clone()];
        written.starts_with('{') || (written.starts_with('[') && !self.is_header(node))
    }

    /// Whether a node is a TOML table or list of tables that is written with headers.
    pub fn is_header(self, node: &Node) -> bool {
        match node.shape {
            Shape::Table => self.format == Format::Toml && self.all[node.range.clone()].starts_with('['),
            _ => node.members.first().is_some_and(|first| self.is_header(&first.value)),
        }
    }

    /// Where a member's value ends, without the line break that a heredoc or a YAML block takes in.
    pub fn end(self, member: &Member) -> usize {
        self.all[..member.value.range.end.max(member.head.end)].trim_end().len().max(member.head.end)
    }

    /// New lines after the line of a place.
    pub fn lines_after(self, at: usize, lines: &str) -> Splice {
        insert(self.line_end(at), format!("\n{lines}"))
    }

    /// New lines before the line of a place, and before the comments that stand right above that line.
    pub fn lines_above(self, at: usize, lines: &str) -> Splice {
        let mut start = self.line_start(at);
        while start > self.start() && self.before(start - 1).trim_start().starts_with(['#', '/']) {
            start = self.line_start(start - 1);
        }
        // Comments at the very top are about the whole file, and a first line may name its schema.
        insert(if start == self.start() { self.line_start(at) } else { start }, format!("{lines}\n"))
    }

    /// New lines at the end of the file, after an empty one if they are a `paragraph` and the file has any.
    pub fn append(self, lines: &str, paragraph: bool) -> Splice {
        let text = &self.all[self.start()..];
        let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let ends_in_gap = text.trim().is_empty() || text.ends_with("\n\n") || text.ends_with("\n\r\n");
        insert(self.all.len(), format!("{line_break}{}{lines}\n", if paragraph && !ends_in_gap { "\n" } else { "" }))
    }

    /// Deletes a range, and its lines if nothing else is on them. A comment after it stays.
    pub fn delete(self, range: Range<usize>) -> Splice {
        let end = self.line_end(range.end);
        let rest = self.all[range.end..end].trim_start();
        if !rest.is_empty() || !self.starts_line(range.start) {
            return (range.start..end - rest.len(), String::new());
        }
        let next_line = self.all[end..].find('\n').map_or(self.all.len(), |length| end + length + 1);
        (self.line_start(range.start)..next_line, String::new())
    }

    /// The place after the comma that follows a place, if one does.
    fn comma_after(self, at: usize) -> Option<usize> {
        let rest = self.all[at..].trim_start().strip_prefix(',')?;
        Some(self.all.len() - rest.len())
    }

    /// Adds an entry to a table that is written between braces.
    pub fn add_in_braces(self, table: &Node, entry: &str) -> Vec<Splice> {
        let (open, close) = (table.range.start + 1, table.range.end - 1);
        let Some(last) = table.members.iter().rfind(|member| table.range.contains(&member.head.start)) else {
            let indent = self.indent(open);
            let line = indented(entry, &format!("{indent}{}", self.indent_unit()));
            return vec![match &self.all[open..close] {
                inside if inside.contains('\n') => self.lines_after(open, &line),
                _ if self.format == Format::Json => insert(open, format!("\n{line}\n{indent}")),
                _ => insert(open, format!(" {entry} ")),
            }];
        };
        let (end, comma) = (self.end(last), self.comma_after(self.end(last)));
        if !self.starts_line(last.head.start) || self.line_end(end) > close {
            return vec![insert(end, format!(", {entry}"))];
        }
        let line = indented(entry, self.indent(last.head.start));
        match comma {
            Some(comma) => vec![self.lines_after(comma, &format!("{line},"))],
            None if self.format == Format::Hcl => vec![self.lines_after(end, &line)],
            None => vec![insert(end, ","), self.lines_after(end, &line)],
        }
    }

    /// Removes a member, with one comma, from a list or a table that is written between brackets.
    pub fn remove_in_brackets(self, holder: &Node, member: &Member) -> Vec<Splice> {
        let (start, end) = (member.head.start, self.end(member));
        let previous = holder.members.iter().take_while(|other| !std::ptr::eq(*other, member)).last();
        match (self.comma_after(end), previous.and_then(|previous| self.comma_after(self.end(previous)))) {
            (Some(own), _) => vec![self.delete(start..own)],
            (None, Some(earlier)) if self.starts_line(start) => {
                vec![(earlier - 1..earlier, String::new()), self.delete(start..end)]
            }
            (None, Some(earlier)) => vec![(earlier - 1..end, String::new())],
            (None, None) => vec![self.delete(start..end)],
        }
    }
}
