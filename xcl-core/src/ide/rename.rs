//! Gives a declaration another name, wherever it is named.

use std::ops::Range;
use std::path::Path;

use super::analysis::{Analysis, Declared, FileView};
use super::root::Root;
use super::target::{Owner, Subject};
use super::{Location, TextEdit, Workspace};
use crate::base::address::{Address, Name, name_fault};
use crate::base::identifier::is_identifier;
use crate::base::source::{Sources, Span};
use crate::base::text::quote;
use crate::diagnostic::{Diagnostic, Severity};
use crate::program::module::Site;
use crate::program::statements::spelt_address;
use crate::run::{Evaluation, Purpose};
use crate::schema::{SETTINGS, Sort};
use crate::syntax::cursor::Scanner;
use crate::syntax::end_of_line;

/// Why something is not renamed.
#[derive(Debug)]
pub enum RenameError {
    /// The place names nothing, or something whose name is the program's.
    NotAName,
    /// The new name is not valid, for this reason.
    InvalidName(&'static str),
    /// Something of the same sort has the new name.
    Taken,
    /// Something names it in a way that cannot be followed, or the new name is at odds with something else.
    Breaks(String),
}

impl std::fmt::Display for RenameError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            RenameError::NotAName => f.write_str(
                "only an entity, a module, a variable, a local, an output or a `for` variable can be renamed",
            ),
            RenameError::InvalidName(why) => f.write_str(why),
            RenameError::Taken => f.write_str("this name is taken"),
            RenameError::Breaks(error) => write!(f, "the new name would cause an error: {error}"),
        }
    }
}

/// The subject that can be renamed at an offset, and its name there.
fn renamable(file: FileView<'_>, offset: usize) -> Option<(Subject, Span)> {
    let mention = file.mention(offset).filter(|mention| mention.target.is_named)?;
    let subject = mention.target.subject.filter(|subject| subject.parts.is_empty())?;
    let has_name = match subject.owner {
        Owner::Declared(declared) => !file.analysis.site(declared)?.declaration.name.is_empty(),
        Owner::ForVariable(_) => true,
        Owner::Settings => false,
    };
    has_name.then_some((subject, mention.span))
}

impl Workspace {
    /// The name that a rename at an offset would replace.
    pub fn prepare_rename(&self, file: &Path, offset: usize) -> Option<Range<usize>> {
        renamable(self.analysis(file)?.file(file)?, offset).map(|(_, span)| span.range())
    }

    /// The edits that rename what is named at an offset. A resource, and a module that holds one, get a `moved` block.
    pub fn rename(&self, path: &Path, offset: usize, name: &str) -> Result<Vec<TextEdit>, RenameError> {
        let analysis = self.analysis(path).ok_or(RenameError::NotAName)?;
        let file = analysis.file(path).ok_or(RenameError::NotAName)?;
        let (subject, _) = renamable(file, offset).ok_or(RenameError::NotAName)?;
        if file.spelling(&subject) == name {
            return Ok(Vec::new());
        }
        if !is_identifier(name) {
            return Err(RenameError::InvalidName("a name starts with a letter or `_`, and may have digits and `-`"));
        }
        let places = self.occurrences(file, &subject).into_iter().map(|found| found.location);
        let mut edits: Vec<TextEdit> = places.map(|location| TextEdit { location, text: name.to_owned() }).collect();
        match subject.owner {
            Owner::Declared(declared) => {
                check_name(&analysis, declared, name)?;
                record_move(&analysis, declared, name, &mut edits);
            }
            _ if is_word_in_use(file, &edits, name) => return Err(RenameError::Taken),
            _ => {}
        }
        edits.sort_by_cached_key(|edit| edit.location.position());
        self.try_edits(&edits)?;
        Ok(edits)
    }

    /// Makes the edits in a draft, and checks that they add no error.
    fn try_edits(&self, edits: &[TextEdit]) -> Result<(), RenameError> {
        let mut draft = self.draft();
        for edits in edits.chunk_by(|a, b| a.location.file == b.location.file) {
            let file = &edits[0].location.file;
            let old = self.text(file).unwrap_or_default();
            let (mut new, mut done) = (String::new(), 0);
            for TextEdit { location, text } in edits {
                new.extend([old.get(done..location.range.start).unwrap_or_default(), text]);
                done = location.range.end;
            }
            draft.set_text(file, (new + old.get(done..).unwrap_or_default()).into());
        }
        for root in self.roots(edits.iter().map(|edit| edit.location.file.as_path())) {
            let (before, after) = (self.errors(&root), draft.errors(&root));
            let is_new = |error: &&Diagnostic| before.iter().all(|old| old.message() != error.message());
            if after.len() > before.len() {
                let error = after.iter().find(is_new).unwrap_or(&after[0]);
                let place = error.file().zip(error.line()).map(|(file, line)| format!("{}:{line}: ", file.display()));
                return Err(RenameError::Breaks(place.unwrap_or_default() + error.message()));
            }
        }
        Ok(())
    }

    fn errors(&self, root: &Root) -> Vec<Diagnostic> {
        let failure = Evaluation::complete(self.program(root), Purpose::Validate).conclude().err();
        let problems = failure.iter().flat_map(|failure| failure.diagnostics());
        problems.filter(|problem| problem.severity() == Severity::Error).cloned().collect()
    }
}

fn check_name(analysis: &Analysis, declared: Declared, name: &str) -> Result<(), RenameError> {
    let sort = analysis.site(declared).ok_or(RenameError::NotAName)?.declaration.sort;
    match name_fault(name).filter(|_| sort != Sort::Local) {
        Some(why) => Err(RenameError::InvalidName(why)),
        None if analysis.find(declared.module, sort, name).is_some() => Err(RenameError::Taken),
        None => Ok(()),
    }
}

/// Whether a `for` variable of this name would hide something at the places of some edits, or be hidden there.
fn is_word_in_use(file: FileView<'_>, edits: &[TextEdit], word: &str) -> bool {
    let mut scanner = Scanner::new(file.text());
    let has_such_a_variable = |edit: &TextEdit| {
        scanner.cursor(edit.location.range.start).variables.iter().any(|variable| variable.name.text == word)
    };
    matches!(word, "true" | "false" | "null" | "for" | "in" | "if" | "each" | SETTINGS)
        || file.analysis.keyword(file.module, word).is_some()
        || edits.iter().any(has_such_a_variable)
}

/// Whether state may know something by the address of this declaration.
fn is_in_state(analysis: &Analysis, site: Site<'_>) -> bool {
    let program = &analysis.program;
    let is_resource = |sort| program.schema.is_resource(sort) && !program.schema.is_lookup(sort);
    let mut is_seen = vec![false; program.modules.len()];
    let mut waiting = vec![site.declaration];
    while let Some(declaration) = waiting.pop() {
        if is_resource(declaration.sort) {
            return true;
        }
        if let Some(used) = declaration.module.filter(|used| !std::mem::replace(&mut is_seen[*used], true)) {
            waiting.extend(&program.modules[used].scope.declarations);
        }
    }
    false
}

/// Adds a `moved` block below the declaration. One that leads the other way would make a cycle, and is removed.
fn record_move(analysis: &Analysis, declared: Declared, name: &str, edits: &mut Vec<TextEdit>) {
    let schema = &analysis.program.schema;
    let Some(site) = analysis.site(declared).filter(|site| is_in_state(analysis, *site)) else { return };
    let Some(block) = site.item.block().filter(|_| !schema.has_type("moved")) else { return };
    let from = site.declaration.address(schema, &[].into());
    let to = Address { name: Name::new(name.into(), None), ..from.clone() };
    let (from, to) = (from.to_string(), to.to_string());

    let module = &analysis.program.modules[declared.module];
    let mut moves = (0..).map_while(|index| module.site(index)).filter(|site| site.declaration.sort == Sort::Moved);
    if let Some(undone) = moves.find(|moved| is_address(*moved, "from", &to) && is_address(*moved, "to", &from)) {
        let location = with_space_before(undone);
        edits
            .retain(|edit| edit.location.file != location.file || !location.range.contains(&edit.location.range.start));
        edits.push(TextEdit { location, text: String::new() });
    }

    let text = &site.file().parsed.source.text;
    let end = end_of_line(text, block.braces.end as usize);
    // A name such as `a.b` or `8080` cannot follow a dot, so the address is written in quotes.
    let from = if is_identifier(&site.declaration.name) { from } else { quote(&from) };
    let moved = format!("\n\nmoved {{\n  from = {from}\n  to   = {to}\n}}");
    let moved = if text.contains("\r\n") { moved.replace('\n', "\r\n") } else { moved };
    edits
        .push(TextEdit { location: Location::of(site.sources, Span::new(site.item.head.file, end, end)), text: moved });
}

fn is_address(moved: Site<'_>, attribute: &str, address: &str) -> bool {
    let written = moved.body.attribute(attribute).and_then(|written| spelt_address(&written.expr, moved.sources));
    written.is_some_and(|written| written.to_string() == address)
}

/// A block, and the empty lines before it.
fn with_space_before(site: Site<'_>) -> Location {
    let start = site.sources.text_before(site.item.head).trim_end().len();
    let end = site.item.block().map_or(site.item.head, |block| block.braces).end;
    Location::of(site.sources, Span::new(site.item.head.file, start, end as usize))
}
