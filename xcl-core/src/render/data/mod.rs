//! Writes TOML, YAML and JSON.
//!
//! What to write is decided once, for HCL. Those items become an `Outline` of tables, lists and scalars, which a
//! printer for each format turns into text.

mod comments;
mod convert;
mod hcl;
mod json;
mod outline;
mod toml;
mod yaml;

use std::path::Path;

use super::keys::key_in;
use super::purpose::Purpose;
use crate::base::format::Format;
use crate::base::limits::Limits;
use crate::base::source::Source;
use crate::base::text::{Str, json_quote};
use crate::diagnostic::{Code, Problem};
use crate::schema::Schema;
use crate::syntax::{Options, parse_file};
use crate::value::Value;
use comments::{Comments, comment_lines};
pub use convert::convert;
use outline::Outliner;

/// A value as TOML, YAML and JSON hold it.
#[derive(Clone)]
pub(crate) enum Outline {
    /// Null, a bool, a number or a string.
    Scalar(Value),
    List(Vec<Member>),
    Table(Vec<Member>),
}

/// An entry of a table, or an element of a list.
#[derive(Clone)]
pub(crate) struct Member {
    /// Empty in a list.
    pub key: Str,
    pub value: Outline,
    /// The lines of comment that stand above it.
    pub comments: Vec<String>,
    /// It is only shown, as a comment.
    pub is_example: bool,
    /// It is an entry of an object, whose order may matter.
    pub keeps_place: bool,
}

impl Member {
    fn new(key: Str, value: Outline) -> Member {
        Member { key, value, comments: Vec::new(), is_example: false, keeps_place: false }
    }

    /// Its `text` under its comments, and commented out if it is an example.
    fn with_comments(&self, text: String) -> String {
        let commented = |line: &str| format!("# {line}").trim_end().to_owned() + "\n";
        comment_lines(&self.comments) + &if self.is_example { text.lines().map(commented).collect() } else { text }
    }
}

impl Outline {
    /// Its text on one line, as it may stand after a key.
    pub(crate) fn inline(&self, format: Format) -> Result<String, Problem> {
        let (members, open, close) = match self {
            Outline::Scalar(value) if value.is_null() && format == Format::Toml => {
                return Err(Problem::new(Code::NoText, "TOML has no null, so it cannot hold this value"));
            }
            Outline::Scalar(value) => return Ok(value.as_str().map_or_else(|| value.to_string(), json_quote)),
            Outline::Table(members) if members.is_empty() => return Ok("{}".to_owned()),
            Outline::Table(members) => (members, "{ ", " }"),
            Outline::List(members) => (members, "[", "]"),
        };
        let part = |member: &Member| {
            let key = match (self, format) {
                (Outline::List(_), _) => String::new(),
                (_, Format::Toml) => key_in(format, &member.key) + " = ",
                _ => json_quote(&member.key) + ": ",
            };
            Ok(key + &member.value.inline(format)?)
        };
        Ok(format!("{open}{}{close}", members.iter().map(part).collect::<Result<Vec<_>, _>>()?.join(", ")))
    }

    /// Whether it holds a list or a table or a comment, and so is better written over several lines.
    fn is_nested(&self) -> bool {
        let is_large = |member: &Member| !matches!(member.value, Outline::Scalar(_)) || !member.comments.is_empty();
        match self {
            Outline::Scalar(_) => false,
            Outline::List(members) => members.iter().any(is_large),
            Outline::Table(members) => !members.is_empty(),
        }
    }
}

/// Indents each line that is not empty by two spaces.
fn indented(text: &str) -> String {
    text.split_inclusive('\n').map(|line| if line == "\n" { line.to_owned() } else { format!("  {line}") }).collect()
}

/// A whole file in a format other than HCL. `end` is the comments after its last entry.
fn print(format: Format, members: &[Member], end: &[String]) -> Result<String, Problem> {
    let end = comment_lines(end);
    match format {
        Format::Toml => Ok(toml::document(members)? + &end),
        Format::Yaml => Ok(yaml::table(members)? + &end),
        _ => json::document(members),
    }
}

/// HCL that xcl has written for the settings or the types of a schema, in another format.
pub(super) fn from_hcl(schema: &Schema, hcl: String, format: Format, purpose: Purpose) -> Result<String, Problem> {
    let (members, end) = outline_of(schema, hcl, format, purpose)?;
    print(format, &members, &end)
}

/// The keys of the one entity in some HCL, each with its value on one line. `depth` tables lead to the entity.
#[cfg(feature = "edit")]
pub(crate) fn attributes_of(
    schema: &Schema,
    hcl: &str,
    format: Format,
    depth: usize,
) -> Result<Vec<(Str, String)>, Problem> {
    let (mut members, _) = outline_of(schema, hcl.to_owned(), format, Purpose::Value)?;
    for _ in 0..depth {
        members =
            if let Some(Member { value: Outline::Table(inner), .. }) = members.pop() { inner } else { Vec::new() };
    }
    members.into_iter().map(|member| Ok((member.key, member.value.inline(format)?))).collect()
}

/// The entries of the file, and the comments after the last.
fn outline_of(
    schema: &Schema,
    hcl: String,
    format: Format,
    purpose: Purpose,
) -> Result<(Vec<Member>, Vec<String>), Problem> {
    let source = Source::new(None, Path::new(""), 0, hcl);
    let (file, problems) = parse_file(source.clone(), Options::plain(&Limits::DEFAULT));
    if let Some(problem) = problems.into_iter().next() {
        return Err(problem);
    }
    let mut outliner = Outliner { schema, source: &source, format, purpose, comments: Comments::of(&file) };
    let members = outliner.file(&file.body)?;
    Ok((members, outliner.comments.rest()))
}
