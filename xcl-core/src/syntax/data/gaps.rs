//! What lies between the keys and scalars of a TOML, YAML or JSON file: layout, which an excerpt shows, and comments.

use super::parse;
use crate::base::format::Format;
use crate::base::limits::Limits;
use crate::base::source::{BOM, Literals, Source, Span};

/// The keys and scalars of a source, and the gaps between them. It parses the text again, which happens only when a
/// report is printed or a file is converted. `None` if the text has a syntax error.
fn leaves_and_gaps(source: &Source) -> Option<(Vec<Span>, Vec<Span>)> {
    let copy = Source::in_format(source.format, source.text.clone());
    let mut leaves = Vec::new();
    parse(&copy, &Limits::DEFAULT).root?.leaves(&mut |span| leaves.push(Span { file: source.id, ..span }));
    leaves.sort();
    leaves.dedup();
    let (mut gaps, mut done) = (Vec::new(), 0);
    for leaf in leaves.iter().chain([&source.whole().after()]) {
        gaps.extend((leaf.start > done).then_some(Span { start: done, end: leaf.start, ..*leaf }));
        done = done.max(leaf.end);
    }
    Some((leaves, gaps))
}

/// What an excerpt hides unless it is cleared: each key and scalar, and comments, anchors and tags.
pub(super) fn literals(source: &Source) -> Literals {
    let Some((mut doubtful, gaps)) = leaves_and_gaps(source) else { return whole_lines(source) };
    gaps.into_iter().for_each(|gap| hide_lines(source, gap, "[]{},:=.-", &mut doubtful));
    Literals { doubtful, secret: Vec::new() }
}

/// The comments, with their signs.
pub(crate) fn comments(source: &Source) -> Vec<Span> {
    let sign = if source.format == Format::Json { '/' } else { '#' };
    let mut comments = Vec::new();
    for gap in leaves_and_gaps(source).map(|(_, gaps)| gaps).unwrap_or_default() {
        let mut rest = source.slice(gap);
        while let Some(comment) = rest.find(sign).map(|start| &rest[start..]) {
            let end =
                if comment.starts_with("/*") { comment.find("*/").map(|end| end + 2) } else { comment.find('\n') };
            rest = &comment[end.unwrap_or(comment.len())..];
            comments.push(source.span(gap.end as usize - comment.len(), gap.end as usize - rest.len()));
        }
    }
    comments
}

/// After a syntax error a secret may look like anything, so each line is hidden from its first word on.
pub(super) fn whole_lines(source: &Source) -> Literals {
    let mut doubtful = Vec::new();
    hide_lines(source, source.whole(), "[]{}-", &mut doubtful);
    Literals { doubtful, secret: Vec::new() }
}

/// Hides each line of a span, but for the spaces and `marks` that it starts with and the sign of a comment after them.
fn hide_lines(source: &Source, span: Span, marks: &str, hidden: &mut Vec<Span>) {
    let mut end = span.start as usize;
    for line in source.slice(span).split_inclusive('\n') {
        end += line.len();
        let rest = line.trim_start_matches(|c: char| c.is_ascii_whitespace() || marks.contains(c) || BOM.contains(c));
        let rest = rest.strip_prefix('#').or_else(|| rest.strip_prefix("//")).unwrap_or(rest);
        let start = end - rest.len();
        hidden.extend((!rest.trim_end().is_empty()).then(|| source.span(start, start + rest.trim_end().len())));
    }
}
