//! What can be written at a place.

mod fit;
mod names;
mod paths;
mod snippet;
mod values;

use std::ops::Range;
use std::path::Path;

use super::Workspace;
use super::context::Context;
use super::help::Help;
use crate::syntax::cursor::{Cursor, Scanner, Spot};
pub use snippet::Piece;
use snippet::Snippet;

/// The most completions of one request. An editor asks again as more is typed.
const MOST: usize = 1000;

/// What can be written at a place, the most likely first.
#[derive(Debug, Default)]
pub struct Completions {
    /// The completions.
    pub items: Vec<Completion>,
    /// There are too many to give them all.
    pub is_incomplete: bool,
}

/// One thing that can be written.
#[derive(Debug)]
pub struct Completion {
    /// What a list shows.
    pub label: String,
    /// What it is.
    pub kind: CompletionKind,
    /// Its type, in a few words.
    pub detail: String,
    /// Its help, in Markdown.
    pub doc: String,
    /// The text that it replaces, which is on one line and reaches the place.
    pub range: Range<usize>,
    /// What is written.
    pub text: Vec<Piece>,
    /// What the replaced text is compared with, where that is not the label.
    pub filter: Option<String>,
    rank: Rank,
}

/// What a completion is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CompletionKind {
    /// A type, a subtype or a nested block.
    Block,
    /// An attribute, or a part of a value.
    Field,
    /// Something that is declared, or a `for` variable.
    Name,
    /// A choice, a variant, `true` or `false`.
    Constant,
    /// A function.
    Function,
}

/// The order of completions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A field that is required, or a value that fits.
    Wanted,
    Possible,
    /// A word of the language, or a value that seems not to fit.
    Unlikely,
    Function,
}

impl Workspace {
    /// What can be written at an offset, where the text may be half typed.
    pub fn completion(&self, file: &Path, offset: usize) -> Completions {
        let Some(analysis) = self.analysis(file) else { return Completions::default() };
        let Some(file) = analysis.file(file) else { return Completions::default() };
        let mut scanner = Scanner::up_to(file.text(), offset);
        let cursor = scanner.cursor(offset);
        let context = Context::new(file, &cursor.around);
        let range = cursor.word.span.range();
        let mut completer =
            Completer { workspace: self, cursor: &cursor, context: &context, range, found: Completions::default() };
        match cursor.spot {
            Spot::Name => completer.names(),
            Spot::Label(before) => completer.labels(before),
            Spot::Value | Spot::Step(_) => completer.values(),
            Spot::Function | Spot::ForVariable | Spot::Nothing => {}
        }
        completer.found.items.sort_by_key(|item| item.rank);
        completer.found
    }
}

/// Gathers the completions for one place.
struct Completer<'a, 'c> {
    workspace: &'c Workspace,
    cursor: &'c Cursor<'c>,
    context: &'c Context<'a>,
    /// What has been typed of the word. It ends at the place.
    range: Range<usize>,
    found: Completions,
}

impl<'a> Completer<'a, '_> {
    /// Adds a completion that writes its label, and gives it to be changed.
    fn add(&mut self, label: &str, kind: CompletionKind, rank: Rank, help: Help) -> &mut Completion {
        let index = self.found.items.len();
        self.found.items.push(Completion {
            label: label.to_owned(),
            kind,
            doc: help.markdown(),
            detail: help.detail,
            range: self.range.clone(),
            text: Snippet::of(label).finish(),
            filter: None,
            rank,
        });
        &mut self.found.items[index]
    }

    /// The text from the place to the end of its line.
    fn rest_of_line(&self) -> &'a str {
        self.context.file.text()[self.range.end..].lines().next().unwrap_or_default()
    }

    /// Where there are too many names, keeps the first of those that have the typed characters in order.
    fn narrow(&mut self, names: &mut Vec<&str>) {
        if names.len() <= MOST {
            return;
        }
        let typed = &self.context.file.text()[self.range.clone()];
        names.retain(|name| {
            let mut left = name.chars();
            typed.chars().all(|wanted| left.any(|c| c.eq_ignore_ascii_case(&wanted)))
        });
        names.sort_by_key(|name| !name.starts_with(typed));
        names.truncate(MOST);
        self.found.is_incomplete = true;
    }
}
