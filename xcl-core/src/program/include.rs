//! The files that a file names in its settings that are marked `include`.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::base::sorting;
use crate::base::source::Span;
use crate::diagnostic::Code;
use crate::host::{Host, cause, under_home};
use crate::schema::{Field, Type};
use crate::syntax::ast::{Body, Content, Expr, ExprKind};
use crate::value::error::ValueError;

/// One path as it is written. It has no text if it is an expression, which cannot be evaluated this early.
pub(super) struct Entry<'a> {
    pub span: Span,
    pub path: Option<&'a str>,
}

/// Adds what a body writes for the setting that `fields` lead to.
pub(super) fn add_entries<'a>(body: &'a Body, fields: &[&Field], entries: &mut Vec<Entry<'a>>) {
    let Some((field, rest)) = fields.split_first() else { return };
    for item in body.items.iter().filter(|item| field.has_name(&item.name)) {
        match &item.content {
            Content::Block(block) => add_entries(&block.body, rest, entries),
            Content::Attribute(attribute) => add_from_value(&attribute.expr, &field.ty, rest, entries),
        }
    }
}

fn add_from_value<'a>(value: &'a Expr, ty: &Type, fields: &[&Field], entries: &mut Vec<Entry<'a>>) {
    match (&value.kind, ty.bare(), fields) {
        (ExprKind::List(elements), Type::List(inner) | Type::Set(inner), _) => {
            elements.iter().for_each(|element| add_from_value(element, inner, fields, entries));
        }
        (ExprKind::Object(parts), Type::Map(inner), _) => {
            parts.iter().for_each(|[_, part]| add_from_value(part, inner, fields, entries));
        }
        (ExprKind::Object(parts), _, [field, rest @ ..]) => {
            let is_its_key =
                |key: &Expr| key.literal().and_then(|key| key.as_str()).is_some_and(|key| field.has_name(key));
            let own = parts.iter().filter(|[key, _]| is_its_key(key));
            own.for_each(|[_, part]| add_from_value(part, &field.ty, rest, entries));
        }
        (ExprKind::Literal(path), _, []) if path.as_str().is_some() => {
            entries.push(Entry { span: value.span, path: path.as_str() });
        }
        // Checking reports a value of the wrong kind.
        (ExprKind::Literal(_) | ExprKind::Broken(_) | ExprKind::List(_) | ExprKind::Object(_), ..) => {}
        _ => entries.push(Entry { span: value.span, path: None }),
    }
}

/// The paths that an entry stands for, in order of name, as paths from the `directory` of the file that holds it.
/// `listed` takes each directory that is searched for a `*`.
pub(super) fn expand(
    host: &Host,
    directory: &Path,
    written: &str,
    listed: &mut Vec<PathBuf>,
) -> Result<Vec<PathBuf>, ValueError> {
    let (start, written) = match under_home(written) {
        Some(rest) => (PathBuf::from(host.home()?), rest),
        None => (PathBuf::new(), written),
    };
    let (mut paths, mut steps) = (vec![start], Path::new(written).iter().peekable());
    while let Some(step) = steps.next() {
        let Some(pattern) = step.to_str().filter(|step| step.contains('*')) else {
            paths.iter_mut().for_each(|path| path.push(step));
            continue;
        };
        for path in std::mem::take(&mut paths) {
            listed.push(directory.join(&path));
            let names = names_in(host, &directory.join(&path), steps.peek().is_some());
            let mut names = names.map_err(|error| ValueError::coded(Code::Io, cause(&error)))?;
            names.retain(|name| fits(pattern, name));
            sorting::sort(&mut names);
            paths.extend(names.into_iter().map(|name| path.join(name)));
        }
    }
    // After a `*`, what follows need not exist in each directory.
    paths.retain(|path| !written.contains('*') || host.files.canonicalize(&directory.join(path)).is_ok());
    Ok(paths)
}

/// The names of the files in a directory, or of its directories. One that is missing has none.
fn names_in(host: &Host, directory: &Path, wants_directories: bool) -> io::Result<Vec<String>> {
    match if wants_directories { host.files.list_directories(directory) } else { host.files.list(directory) } {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Vec::new()),
        names => Ok(names?.iter().map(|name| name.to_string_lossy().into_owned()).collect()),
    }
}

/// Whether a name fits a pattern in which `*` stands for any text. As in a shell, it stands for no dot at the start.
fn fits(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split('*');
    let (first, last) = (pieces.next().unwrap_or_default(), pieces.next_back().unwrap_or_default());
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let rest = middle.and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1)));
    rest.is_some() && (first.starts_with('.') || !name.starts_with('.'))
}
