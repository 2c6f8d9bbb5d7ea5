//! The advice for the header of a TOML table in an HCL file. Only the schema tells a label from a nested block.

use crate::base::path;
use crate::base::text::{clip, quote};
use crate::diagnostic::Problem;
use crate::schema::{Role, Schema, Struct, Type};
use crate::syntax::TOML_HEADER;
use crate::value::print;

/// Gives any other problem back as it is.
pub(super) fn advise(schema: &Schema, problem: Problem) -> Problem {
    let Some(label) = problem.0.labels().first().filter(|_| problem.0.message() == TOML_HEADER) else { return problem };
    let header = label.source.slice(label.span).trim_matches(['[', ']', ' ']);
    let words = path::words(header);
    let words: Vec<&str> = words.iter().map(|word| &**word).collect();
    let problem = match openers(schema, &words).as_deref() {
        None | Some([]) => problem,
        Some([only]) => problem
            .without_notes()
            .note(format!("write `{only}` in its place, and `}}` after the last of its attributes")),
        Some(lines) => problem.without_notes().note(format!(
            "write `{}` in its place, and a `}}` for each after the last of its attributes",
            lines.join("` and under it `")
        )),
    };
    if cfg!(feature = "toml") {
        problem.note("a file that is all TOML is read as it is, if its name ends in .toml")
    } else {
        problem
    }
}

/// The lines that open in HCL what the words of a header lead to. `None` if the schema has no such place.
fn openers(schema: &Schema, words: &[&str]) -> Option<Vec<String>> {
    let (keyword, rest) = words.split_first()?;
    let subtype = rest.first().copied().unwrap_or_default();
    let mut kinds =
        schema.sorts_named(keyword).filter(|(_, kind)| kind.subtype.is_empty() || kind.has_subtype(subtype));
    let Some((sort, kind)) = kinds.next() else { return in_struct(schema, schema.settings_body()?, words) };
    let rest = &rest[usize::from(!kind.subtype.is_empty())..];
    let (name, rest) = if kind.singleton { ("", rest) } else { name_in(rest) };
    Some([vec![kind.header(&clip(name)) + " {"], in_struct(schema, schema.body(sort), rest)?].concat())
}

fn in_struct(schema: &Schema, body: &Struct, words: &[&str]) -> Option<Vec<String>> {
    let Some((name, rest)) = words.split_first() else { return Some(Vec::new()) };
    let (_, field) = body.field(name)?;
    let Some(inner) = field.ty.body().filter(|_| field.role == Role::Block).map(|inner| &schema.structs[inner]) else {
        let is_object = matches!(field.ty.bare(), Type::Struct(_) | Type::Map(_) | Type::Untagged(_));
        return is_object.then(|| words.iter().map(|key| format!("{} = {{", print::key(&clip(key)))).collect());
    };
    let variant = if inner.is_enum() { " \"variant\"" } else { "" };
    let (label, rest) = if inner.label().is_some() { name_in(rest) } else { ("", rest) };
    let label = if label.is_empty() { String::new() } else { format!(" {}", quote(&clip(label))) };
    Some([vec![format!("{name}{variant}{label} {{")], in_struct(schema, inner, rest)?].concat())
}

/// The first word as a block's name, and the words after it.
fn name_in<'w>(words: &'w [&'w str]) -> (&'w str, &'w [&'w str]) {
    words.split_first().map_or(("name", words), |(name, rest)| (name, rest))
}
