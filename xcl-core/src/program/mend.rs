//! Finds the one repair for an address that names nothing.

use super::header::keywords;
use super::module::Scope;
use super::resolve::{Resolver, WORDS};
use crate::base::source::{Sources, Span};
use crate::base::suggest::{self, Correction};
use crate::base::text::clip;
use crate::diagnostic::Problem;
use crate::schema::{SETTINGS, Sort};
use crate::syntax::ast::{Expr, ExprKind, Reference};

/// The words of an address, and where each is written. A step's span has its dot or its brackets.
pub(super) struct Spelt<'a> {
    words: Vec<&'a str>,
    spans: Vec<Span>,
}

impl<'a> Spelt<'a> {
    pub fn of_reference(reference: &'a Reference, sources: &'a dyn Sources) -> Spelt<'a> {
        let steps = reference.steps.iter().map_while(|step| Some((step.name()?, step.span)));
        let (words, spans) =
            [(sources.slice(reference.root), reference.root)].into_iter().chain(steps).take(WORDS).unzip();
        Spelt { words, spans }
    }

    /// An entry of `depends_on`, which may be in quotes.
    pub fn of_entry(entry: &'a Expr, sources: &'a dyn Sources) -> Spelt<'a> {
        if let ExprKind::Reference(reference) = &entry.kind {
            return Spelt::of_reference(reference, sources);
        }
        let words: Vec<&str> = sources.slice(entry.span).trim_matches('"').split('.').take(WORDS).collect();
        let (mut spans, mut start) = (Vec::new(), entry.span.start as usize + 1);
        for word in &words {
            spans.push(Span::new(entry.span.file, start, start + word.len()));
            start += word.len() + 1;
        }
        Spelt { words, spans }
    }
}

enum Repair {
    /// The word at this index is misspelt.
    Correct(usize, Correction),
    /// The word at this index holds a `-` that was meant as a minus.
    Subtract(usize, Correction),
    /// This word is missing after the one at the index.
    Insert(usize, String),
    /// The address is written after Terraform's `resource.`.
    DropResource,
}

impl Resolver<'_> {
    /// Adds the repair, if there is one, to the problem of an address.
    pub(super) fn mend(&self, address: &Spelt<'_>, sources: &dyn Sources, problem: Problem) -> Problem {
        let Spelt { words, spans } = address;
        match self.repair(words) {
            None => problem,
            Some(Repair::Correct(index, correction)) => problem.fix_by_correcting(sources, spans[index], &correction),
            Some(Repair::Subtract(index, correction)) => problem
                .without_notes()
                .note(format!(
                    "a name can hold `-`, so a minus needs spaces around it: {}.{}",
                    words[..index].join("."),
                    correction.meant
                ))
                .fix_by_correcting(sources, spans[index], &correction),
            Some(Repair::Insert(index, word)) => {
                let whole = [&words[..=index], &[word.as_str()], &words[index + 1..=index + 1]].concat().join(".");
                let edit = (spans[index].after(), format!(".{word}"));
                problem.without_notes().suggest(Some(&whole)).fix(sources, format!("add `{}`", clip(&word)), [edit])
            }
            Some(Repair::DropResource) => {
                let name = Span { start: spans[1].end - words[1].len() as u32, ..spans[1] };
                let problem = problem.without_notes().note("an address starts with its type: leave out `resource.`");
                match sources.slice(name) == words[1] {
                    true => problem.fix(sources, "remove `resource.`", [(spans[0].to(name.before()), "")]),
                    false => problem,
                }
            }
        }
    }

    fn resolves(&self, words: &[&str]) -> bool {
        self.address(words, None).is_ok()
    }

    /// Whether the address names something once the word at an index is corrected, or after a further repair.
    fn resolves_with(&self, words: &[&str], index: usize, correction: &Correction) -> bool {
        let corrected = [&words[..index], &[correction.meant.as_str()], &words[index + 1..]].concat();
        let can_go_on = index > 0 || self.schema.has_type(&correction.meant);
        self.resolves(&corrected) || (can_go_on && self.repair(&corrected).is_some())
    }

    fn repair(&self, words: &[&str]) -> Option<Repair> {
        let [keyword, second, ..] = *words else { return None };
        if self.resolves(words) {
            return None;
        }
        let kinds = || self.schema.sorts().filter(|(_, kind)| kind.name == keyword);
        match kinds().find(|(_, kind)| kind.subtype.is_empty() || kind.subtype == second) {
            Some((Sort::Module, _)) if self.scope.find(Sort::Module, second).is_some() => self.repair_output(words),
            Some((sort, kind)) => repair_name(self.scope, sort, words, if kind.subtype.is_empty() { 1 } else { 2 }),
            None if kinds().next().is_some() => {
                let mut holders = kinds().filter(|(sort, _)| self.scope.find(*sort, second).is_some());
                if let (Some((_, kind)), None) = (holders.next(), holders.next()) {
                    return Some(Repair::Insert(0, kind.subtype.to_string()));
                }
                let as_subtype = suggest::correction(second, kinds().map(|(_, kind)| kind.subtype.as_str()));
                if let Some(correction) = as_subtype {
                    return self.resolves_with(words, 1, &correction).then_some(Repair::Correct(1, correction));
                }
                let names = kinds().filter_map(|(sort, _)| self.scope.names(sort)?.nearest(second));
                Some(Repair::Correct(1, suggest::correction(second, names)?.of_declared_name()))
            }
            None if keyword == "local" => repair_name(self.scope, Sort::Local, words, 1),
            None => self.repair_type(words),
        }
    }

    fn repair_type(&self, words: &[&str]) -> Option<Repair> {
        match words[0] {
            "resource" => self.resolves(&words[1..]).then_some(Repair::DropResource),
            "var" | "vars" => {
                let correction = Correction::certain(words[0], "variable");
                Some(Repair::Correct(0, correction))
            }
            keyword => {
                let correction =
                    suggest::correction(keyword, keywords(self.schema).into_iter().chain(["local", SETTINGS]))?;
                self.resolves_with(words, 0, &correction).then_some(Repair::Correct(0, correction))
            }
        }
    }

    /// The address starts with a module that is declared.
    fn repair_output(&self, words: &[&str]) -> Option<Repair> {
        let module = self.scope.declarations[self.scope.find(Sort::Module, words[1])?].module?;
        let inside = &self.modules[module].scope;
        match *words.get(2)? {
            "output" => repair_name(inside, Sort::Output, words, 3),
            name if inside.find(Sort::Output, name).is_some() => Some(Repair::Insert(1, "output".to_owned())),
            word => Some(Repair::Correct(2, suggest::correction(word, ["output"]).filter(|_| words.len() > 3)?)),
        }
    }
}

/// The word at an index is the name of nothing of its sort.
fn repair_name(scope: &Scope, sort: Sort, words: &[&str], index: usize) -> Option<Repair> {
    let name = *words.get(index)?;
    let correction = scope.names(sort)?.correction(name);
    let may_be_number = matches!(sort, Sort::Variable | Sort::Local | Sort::Output);
    match suggest::subtraction(name, |left| may_be_number && scope.find(sort, left).is_some()) {
        // Beside `web` and `web-2`, `web-1` may be either.
        Some(_) if correction.as_ref().is_some_and(|near| near.meant.contains('-')) => None,
        Some(subtraction) => Some(Repair::Subtract(index, subtraction)),
        None => Some(Repair::Correct(index, correction?)),
    }
}
