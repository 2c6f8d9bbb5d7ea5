//! Finds what a reference or a `depends_on` entry names.

use super::bindings::Target;
use super::field_path::{self, Renamed};
use super::header::keywords;
use super::module::{Module, Pick, Scope};
use crate::base::path::is_bare;
use crate::base::selector::Selector;
use crate::base::source::{Sources, Span};
use crate::base::suggest;
use crate::base::text::{clip, quote};
use crate::diagnostic::{Code, Problem};
use crate::schema::{SETTINGS, Schema, Sort};
use crate::syntax::ast::{Reference, Step, StepKind};

/// How many words of a reference are looked at, and named in its error.
pub(super) const WORDS: usize = 12;

/// `None` when the mistake lies in what is referred to, and is reported there.
pub(crate) type Unresolved = Option<Problem>;

#[derive(Clone, Copy)]
pub(crate) struct Resolver<'a> {
    pub schema: &'a Schema,
    pub scope: &'a Scope,
    /// The modules that the scope uses are among these.
    pub modules: &'a [Module],
}

fn refuse(message: String) -> Problem {
    Problem::new(Code::Reference, message)
}

fn spell(words: &[&str]) -> String {
    // A name such as `a.b` stands in brackets.
    let step =
        |word: &&str| if is_bare(word) { format!(".{}", clip(word)) } else { format!("[{}]", quote(&clip(word))) };
    words.iter().take(1).map(|first| clip(first)).chain(words.iter().skip(1).map(step)).collect()
}

/// How to write a bare word that was meant as text.
pub(crate) fn as_text(sources: &dyn Sources, span: Span, word: &str) -> String {
    let word = clip(word);
    match sources.text_before(span).trim_end().ends_with("${") {
        true => format!("for the text `${{{word}}}`, write `$${{{word}}}`"),
        false => format!("text needs quotes: \"{word}\""),
    }
}

/// The error for a reference where there can be none, and `why` not.
pub(crate) fn stray(sources: &dyn Sources, span: Span, reference: &Reference, why: &str) -> Problem {
    let address = sources.slice(span).split('[').next().unwrap_or_default();
    let problem = refuse(format!("`{}` is a reference, and {why}", clip(address)));
    if reference.steps.is_empty() { problem.note(as_text(sources, span, address)) } else { problem }
}

/// The declaration that the last of `words` names.
fn declared(scope: &Scope, sort: Sort, keyword: &str, words: &[&str]) -> Result<u32, Unresolved> {
    let (name, before) = words.split_last().map_or(("", words), |(name, before)| (*name, before));
    scope.find(sort, name).map(|index| index as u32).ok_or_else(|| {
        let after_keyword = words.iter().position(|word| *word == keyword).map_or(words, |at| &words[at + 1..]);
        (!scope.excuses(keyword, after_keyword)).then(|| {
            let near =
                scope.names(sort).and_then(|names| names.nearest(name)).map(|near| format!("{}.{near}", spell(before)));
            let listing = || Some(format!("those declared are: {}", scope.names(sort)?.listing()?));
            refuse(format!("`{}` is not declared", spell(words))).suggest_or(near.as_deref(), listing)
        })
    })
}

impl Resolver<'_> {
    /// What a reference names, and which of its steps are aliases. The error has the span that it is about.
    pub fn reference(
        &self,
        reference: &Reference,
        sources: &dyn Sources,
        whole: Span,
    ) -> Result<(Target, Vec<Renamed>), (Span, Unresolved)> {
        let root = sources.slice(reference.root);
        let mut words = [root; WORDS];
        let mut count = 1;
        for name in reference.steps.iter().map_while(Step::name).take(WORDS - 1) {
            words[count] = name;
            count += 1;
        }
        let words = &words[..count];
        let target = self.address(words, Some((sources, whole))).map_err(|problem| (whole, problem))?;
        let declaration = &self.scope.declarations[target.declaration as usize];
        let mut path_start = usize::from(target.steps);
        let body = self.schema.body(declaration.sort);
        if declaration.repeated {
            // What stands where a key should may be a field that lacks one. Evaluation tells.
            let key = reference.steps.get(path_start);
            if !key.is_some_and(|key| matches!(key.kind, StepKind::Index(_))) {
                return Ok((target, Vec::new()));
            }
            path_start += 1;
        }
        let path = &reference.steps[path_start..];
        match declaration.sort {
            Sort::Entity(_) if !body.open => {
                let renamed = field_path::check(self.schema, body, root, path)
                    .map_err(|(span, problem)| (span, Some(problem)))?;
                Ok((target, renamed.into_iter().map(|(index, name)| (path_start + index, name)).collect()))
            }
            Sort::Setting | Sort::Settings if !body.open => {
                let renamed = field_path::check(self.schema, body, root, &reference.steps);
                Ok((target, renamed.map_err(|(span, problem)| (span, Some(problem)))?))
            }
            Sort::Module if declaration.repeated => {
                let words: Vec<&str> =
                    words[..2].iter().copied().chain(path.iter().map_while(Step::name).take(2)).collect();
                if !matches!(words[2..], [] | ["output"]) {
                    self.output(target.declaration, &words).map_err(|problem| (whole, problem))?;
                }
                Ok((target, Vec::new()))
            }
            _ => Ok((target, Vec::new())),
        }
    }

    /// Resolves an entry of `depends_on`, which is an address and nothing more.
    pub fn entry(&self, entry: &Selector) -> Result<(Target, Pick), Unresolved> {
        let words: Vec<&str> = entry.steps.iter().map(|step| step.block.as_str()).take(WORDS).collect();
        let target = self.address(&words, None)?;
        let address = &words[..=target.steps.into()];
        if address.len() < words.len() {
            let problem = refuse(format!("`{}` is an attribute, and `depends_on` names entities", spell(&words)));
            return Err(Some(problem.suggest(Some(&spell(address)))));
        }
        let keys = entry.steps.iter().filter(|step| step.key().is_some()).count();
        match entry.key() {
            _ if keys == 0 => Ok((target, Pick::All)),
            Some(key) if keys == 1 && self.scope.declarations[target.declaration as usize].repeated => {
                Ok((target, Pick::Key(key.clone())))
            }
            _ => Err(Some(refuse(format!("`{}` has a key where there is no `for_each`", clip(&entry.to_string()))))),
        }
    }

    /// `written` is the place of a reference; an entry of `depends_on` has none, and may name a whole module.
    pub(super) fn address(&self, words: &[&str], written: Option<(&dyn Sources, Span)>) -> Result<Target, Unresolved> {
        let keyword = words[0];
        if keyword == SETTINGS && self.schema.settings.is_some() && !self.schema.has_type(SETTINGS) {
            return self.setting(words);
        }
        if keyword == "local" && self.schema.unlabelled_sorts().any(|(_, sort)| sort == Sort::Local) {
            let address = words.get(..2).ok_or_else(|| Some(incomplete(words, keyword)))?;
            return Ok(Target {
                declaration: declared(self.scope, Sort::Local, keyword, address)?,
                output: None,
                steps: 1,
            });
        }
        let kinds = || self.schema.sorts_named(keyword);
        let Some((_, any)) = kinds().next() else { return Err(self.unknown_type(words, written)) };
        let name_at = if any.subtype.is_empty() { 1 } else { 2 };
        let Some((sort, kind)) = kinds()
            .find(|(_, kind)| kind.subtype.is_empty() || words.get(1).is_some_and(|word| kind.has_subtype(word)))
        else {
            let Some(subtype) = words.get(1) else { return Err(Some(incomplete(words, &any.title()))) };
            let subtypes = || kinds().map(|(_, kind)| kind.subtype.as_str());
            let problem =
                refuse(format!("`{}` is not declared: `{keyword}` has no subtype `{}`", spell(words), clip(subtype)));
            let listing = || Some(format!("the subtypes are: {}", suggest::listing(subtypes())));
            return Err((!self.scope.excuses(keyword, &words[1..]))
                .then(|| problem.suggest_or(suggest::nearest(subtype, subtypes()), listing)));
        };
        let is_named = |name: &&str| self.scope.find(sort, name).is_some();
        let unnamed = (kind.singleton || (self.schema.body(sort).open && !words.get(1).is_some_and(is_named)))
            .then(|| self.scope.find(sort, ""));
        let (declaration, steps) = match unnamed {
            Some(Some(only)) => (only as u32, 0),
            _ if kind.singleton => {
                return Err((!self.scope.excuses(keyword, &[])).then(|| refuse(format!("`{keyword}` is not declared"))));
            }
            _ if words.len() <= name_at => return Err(Some(incomplete(words, &kind.title()))),
            _ => (declared(self.scope, sort, keyword, &words[..=name_at])?, name_at as u8),
        };
        let is_whole_module =
            self.scope.declarations[declaration as usize].repeated || (written.is_none() && words.len() == 2);
        if sort != Sort::Module || is_whole_module {
            return Ok(Target { declaration, output: None, steps });
        }
        Ok(Target { declaration, output: Some(self.output(declaration, words)?), steps: 3 })
    }

    /// The setting that the word after `settings` names, or else all of them.
    fn setting(&self, words: &[&str]) -> Result<Target, Unresolved> {
        let field = words.get(1).and_then(|word| self.schema.body(Sort::Settings).field(word));
        let one = field.and_then(|(_, field)| self.scope.find(Sort::Setting, &field.name));
        let Some(declaration) = one.or_else(|| self.scope.find(Sort::Settings, "")) else {
            let problem = refuse(format!("`{}` cannot be read here: a module has no settings", spell(words)));
            return Err(Some(problem.note("hand the value on in the module's `variables`")));
        };
        // Where the struct is not known the settings are one node, and one that reads another would be a cycle.
        if self.schema.body(Sort::Settings).open {
            return Err(None);
        }
        Ok(Target { declaration: declaration as u32, output: None, steps: one.is_some().into() })
    }

    /// The output that `module.name.output.name` reads of the module that a declaration uses.
    fn output(&self, declaration: u32, words: &[&str]) -> Result<u32, Unresolved> {
        let [_, _, "output", _, ..] = words else {
            let message =
                format!("`{}` is not an output, and only its outputs can be read from outside a module", spell(words));
            let key = if self.scope.declarations[declaration as usize].repeated { "[\"key\"]" } else { "" };
            let advice =
                format!("declare an output in the module, and write module.{}{key}.output.<name>", clip(words[1]));
            return Err(Some(refuse(message).note(advice)));
        };
        let module = self.scope.declarations[declaration as usize].module.ok_or(None)?;
        declared(&self.modules[module].scope, Sort::Output, "output", &words[..4])
    }

    /// The type that a word was probably meant to be.
    pub fn near_type(&self, word: &str) -> Option<&str> {
        if word == "var" {
            Some("variable")
        } else {
            suggest::nearest(
                word,
                keywords(self.schema)
                    .into_iter()
                    .chain(["local"])
                    .chain(self.schema.settings.as_ref().map(|_| SETTINGS)),
            )
        }
    }

    fn unknown_type(&self, words: &[&str], written: Option<(&dyn Sources, Span)>) -> Unresolved {
        let word = clip(words[0]);
        if self.scope.was_rejected(words[0], &words[1..]) {
            return None;
        }
        if let [_] = words {
            let problem = refuse(format!("unknown name `{word}`"));
            let declared = [Sort::Variable, Sort::Local, Sort::Setting]
                .into_iter()
                .find(|sort| self.scope.find(*sort, words[0]).is_some());
            let as_address = declared.map(|sort| format!("{}.{word}", self.schema.kind(sort).name));
            let near = as_address.as_deref().or_else(|| {
                suggest::nearest(words[0], keywords(self.schema).into_iter().chain(["true", "false", "null"]))
            });
            return Some(problem.suggest_or(near, || written.map(|(sources, span)| as_text(sources, span, words[0]))));
        }
        let near = self.near_type(words[0]).map(|near| format!("{near}.{}", spell(&words[1..])));
        let listing = || Some(format!("a reference starts with one of: {}", suggest::listing(keywords(self.schema))));
        Some(
            refuse(format!("`{}` is not declared: there is no type `{word}`", spell(words)))
                .suggest_or(near.as_deref(), listing),
        )
    }
}

fn incomplete(words: &[&str], title: &str) -> Problem {
    refuse(format!("`{}` is a type, not an entity", spell(words)))
        .note(format!("a reference spells out a whole address, such as {title}.<name>"))
}
