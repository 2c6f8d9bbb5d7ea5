//! What the word at a place is: its doc comment, its type, its default and its value.

use std::ops::Range;
use std::path::Path;

use super::Workspace;
use super::analysis::FileView;
use super::context::{Context, Expected};
use super::data_files::Word;
use super::help::{Callable, Help};
use super::mention::{Mention, Purpose};
use super::target::{Owner, Shape};
use super::values::{MOST_INSTANCES, opened};
use crate::base::format::Format;
use crate::base::text::quote;
use crate::diagnostic::printable;
use crate::run::inspect::Standpoint;
use crate::schema::{Sort, Type};
use crate::syntax::cursor::{Cursor, Scanner, Spot};
use crate::value::{SENSITIVE, Value};

/// The most characters of a value.
const WIDTH: usize = 400;

/// What is said about a word.
#[derive(Debug)]
pub struct Hover {
    /// The word.
    pub range: Range<usize>,
    /// What is said, in Markdown.
    pub markdown: String,
}

impl Workspace {
    /// What there is to say about the word at an offset.
    pub fn hover(&self, file: &Path, offset: usize) -> Option<Hover> {
        if Format::of_path(file) != Format::Hcl {
            let Word { location, mut help, .. } = self.word_in_data(file, offset)?;
            help.paragraphs.insert(0, fenced(&help.detail));
            return Some(Hover { range: location.range, markdown: help.markdown() });
        }
        let analysis = self.analysis(file)?;
        let file = analysis.file(file)?;
        let mut scanner = Scanner::new(file.text());
        let cursor = scanner.cursor(offset);
        let context = Context::new(file, &cursor.around);
        let (mut help, values) = match Mention::at(&cursor, &context, offset) {
            Some(mention) => {
                let mut help = Help::of_target(&analysis, &mention.target);
                if !help.detail.is_empty() && !mention.target.is_incomplete() {
                    help.detail = format!("{}: {}", file.source.slice(mention.span), help.detail);
                }
                (help, values(&cursor, &context, &mention))
            }
            None => (unnamed(&cursor, &context)?, Vec::new()),
        };
        help.paragraphs.insert(0, fenced(&help.detail));
        help.paragraphs.push(fenced(&values.join("\n")));
        let markdown = help.markdown();
        (!markdown.is_empty()).then(|| Hover { range: cursor.word.span.range(), markdown })
    }
}

/// A block of code, in a fence that is longer than any run of backticks in it.
fn fenced(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(3, usize::max));
    if text.is_empty() { String::new() } else { format!("{fence}hcl\n{}\n{fence}", printable(text)) }
}

/// The help for a function, a choice or a variant.
fn unnamed(cursor: &Cursor<'_>, context: &Context<'_>) -> Option<Help> {
    let (schema, word) = (context.file.schema, &cursor.word.text);
    let variants = match (cursor.spot, context.expected) {
        (Spot::Function, Expected::TypeName) => return None,
        (Spot::Function, _) => return Some(Callable::find(schema, word)?.help(word)),
        _ if !cursor.word.is_quoted => return None,
        (Spot::Value, Expected::Variant(body)) => body,
        (Spot::Value, Expected::Value(ty)) => match ty.bare() {
            Type::Untagged(body) if !context.is_secret => {
                return Some(Help::new(quote(word), &schema.structs[*body].field(word)?.1.doc));
            }
            Type::Struct(body) => &schema.structs[*body],
            Type::Choice(choices) if !context.is_secret => {
                let choice = choices.iter().find(|choice| choice.name == *word || choice.aliases.contains(word))?;
                return Some(Help::new(schema.describe(ty), &choice.doc));
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(Help::new(quote(word), &schema.variant(variants, word)?.doc))
}

/// The expression whose value is shown, and the module that it is evaluated in.
fn expression<'a>(cursor: &Cursor<'_>, file: FileView<'a>, mention: &Mention<'_>) -> Option<(FileView<'a>, String)> {
    if mention.purpose != Purpose::Reads {
        let declared = mention.target.declared()?;
        let declaration = file.analysis.site(declared)?.declaration;
        let keyword = &file.schema.kind(declaration.sort).name;
        let has_value = matches!(declaration.sort, Sort::Variable | Sort::Local | Sort::Output);
        let inside = FileView { module: declared.module, ..file };
        return has_value.then(|| (inside, format!("{keyword}[{}]", quote(&declaration.name))));
    }
    let start = match cursor.spot {
        Spot::Step(path) => path.span.start,
        _ if cursor.word.is_quoted => return None,
        _ => cursor.word.span.start,
    };
    let path = &file.text()[start as usize..mention.span.end as usize];
    let ends_in_index = file.text()[..mention.span.start as usize].ends_with('"');
    Some((file, format!("{path}{}", if ends_in_index { "\"]" } else { "" })))
}

/// A line for the value in each instance, or one for all where they are the same.
fn values(cursor: &Cursor<'_>, context: &Context<'_>, mention: &Mention<'_>) -> Vec<String> {
    let is_settings =
        mention.target.subject.as_ref().is_some_and(|it| it.owner == Owner::Settings && it.parts.is_empty());
    let has_none = is_settings || mention.target.is_incomplete() || matches!(mention.target.shape, Shape::Module(_));
    let found = expression(cursor, context.file, mention).filter(|_| !has_none);
    let Some((file, text)) = found.filter(|_| !matches!(context.expected, Expected::FieldPath)) else {
        return Vec::new();
    };
    let standpoints = file.standpoints(context.for_each.filter(|_| mention.purpose == Purpose::Reads));
    let mut found: Vec<(&Standpoint, Value)> = Vec::new();
    for standpoint in &standpoints {
        let values = file.values(standpoint, &cursor.variables, &text).into_iter().take(MOST_INSTANCES + 1);
        found.extend(values.map(|value| (standpoint, opened(value))));
    }
    let show = |value| if context.hides_value() { SENSITIVE.to_owned() } else { file.show(value, WIDTH) };
    let shown: Vec<String> = found.iter().map(|(_, value)| show(value)).collect();
    if shown.iter().all(|other| *other == shown[0]) {
        return shown.first().map(|only| format!("= {only}")).into_iter().collect();
    }
    let line = |((standpoint, _), value): (&(&Standpoint, Value), String)| format!("= {value}{}", instance(standpoint));
    let more = (shown.len() > MOST_INSTANCES).then(|| "…".to_owned());
    found.iter().zip(shown).map(line).take(MOST_INSTANCES).chain(more).collect()
}

/// A comment that says which instance a value is of.
fn instance(standpoint: &Standpoint) -> String {
    let modules: String = standpoint.path.iter().map(|module| format!(".{module}")).collect();
    let module = (!modules.is_empty()).then(|| format!(" in module{modules}"));
    let key = standpoint.key.as_ref().map(|key| format!(" for {}", quote(key)));
    let comment: String = key.into_iter().chain(module).collect();
    if comment.is_empty() { comment } else { format!(" #{comment}") }
}
