//! Finds what a reference or a `depends_on` entry names, and checks the path that follows against the schema.

use super::declare::keywords;
use super::{Scope, Unit};
use crate::base::source::{Source, Span};
use crate::base::suggest;
use crate::base::text::clip;
use crate::diagnostic::{Code, Problem};
use crate::schema::{Role, Schema, Sort, Struct, Type};
use crate::syntax::ast::{Reference, Step, StepKind, Target};
use crate::value::meta;

/// How many words of a reference are looked at, and named in its error.
const WORDS: usize = 12;

/// `None` when the mistake lies in what is referred to, and is reported there.
pub(crate) type Unresolved = Option<Problem>;

#[derive(Clone, Copy)]
pub(crate) struct Resolver<'a> {
    pub schema: &'a Schema,
    pub scope: &'a Scope,
    /// The units that the scope's modules use are among these.
    pub units: &'a [Unit],
}

fn refuse(message: String) -> Problem {
    Problem::new(Code::Reference, message)
}

fn spell(words: &[&str]) -> String {
    words.iter().map(|word| clip(word)).collect::<Vec<_>>().join(".")
}

/// How to write a bare word that was meant as text.
pub(crate) fn as_text(source: &Source, span: Span, word: &str) -> String {
    let word = clip(word);
    match source.text[..span.start as usize].trim_end().ends_with("${") {
        true => format!("for the text `${{{word}}}`, write `$${{{word}}}`"),
        false => format!("text needs quotes: \"{word}\""),
    }
}

/// The error for a reference where there can be none, and `why` not.
pub(crate) fn stray(source: &Source, span: Span, reference: &Reference, why: &str) -> Problem {
    let address = source.slice(span).split('[').next().unwrap_or_default();
    let problem = refuse(format!("`{}` is a reference, and {why}", clip(address)));
    if reference.steps.is_empty() { problem.note(as_text(source, span, address)) } else { problem }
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
    /// Resolves a reference in place. The error has the span that it is about.
    pub fn reference(
        &self,
        reference: &mut Reference,
        source: &Source,
        whole: Span,
    ) -> Result<Target, (Span, Unresolved)> {
        let root = source.slice(reference.root);
        let mut words = [root; WORDS];
        let count = 1 + words[1..]
            .iter_mut()
            .zip(reference.steps.iter().map_while(Step::name))
            .map(|(word, name)| *word = name)
            .count();
        let target = self.address(&words[..count], Some((source, whole))).map_err(|problem| (whole, problem))?;
        let sort = self.scope.declarations[target.declaration as usize].sort;
        let body = self.schema.body(sort);
        if matches!(sort, Sort::Entity(_)) && !body.open {
            self.fields(body, root, &mut reference.steps[target.steps.into()..])
                .map_err(|(span, problem)| (span, Some(problem)))?;
        }
        reference.target = Some(target);
        Ok(target)
    }

    /// Resolves an entry of `depends_on`, which is an address and nothing more.
    pub fn entry(&self, text: &str) -> Result<Target, Unresolved> {
        let words: Vec<&str> = text.split('.').take(WORDS).collect();
        let target = self.address(&words, None)?;
        let address = &words[..=target.steps.into()];
        if address.len() < words.len() {
            let problem = refuse(format!("`{}` is an attribute, and `depends_on` names entities", spell(&words)));
            return Err(Some(problem.suggest(Some(&spell(address)))));
        }
        Ok(target)
    }

    /// `written` is the place of a reference; an entry of `depends_on` has none, and may name a whole module.
    fn address(&self, words: &[&str], written: Option<(&Source, Span)>) -> Result<Target, Unresolved> {
        let keyword = words[0];
        let kinds = || self.schema.sorts().filter(|(_, kind)| kind.name == keyword);
        let Some((_, any)) = kinds().next() else { return Err(self.unknown_type(words, written)) };
        let name_at = if any.subtype.is_empty() { 1 } else { 2 };
        let Some((sort, kind)) =
            kinds().find(|(_, kind)| kind.subtype.is_empty() || words.get(1) == Some(&kind.subtype.as_str()))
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
        if sort != Sort::Module || (written.is_none() && words.len() == 2) {
            return Ok(Target { declaration, output: None, steps });
        }
        let [_, _, "output", _, ..] = words else {
            let problem = refuse(format!(
                "`{}` is not an output, and only its outputs can be read from outside a module",
                spell(words)
            ));
            return Err(Some(
                problem.note(format!(
                    "declare an output in the module, and write module.{}.output.<name>",
                    clip(words[1])
                )),
            ));
        };
        let unit = self.scope.declarations[declaration as usize].unit.ok_or(None)?;
        Ok(Target {
            declaration,
            output: Some(declared(&self.units[unit].scope, Sort::Output, "output", &words[..4])?),
            steps: 3,
        })
    }

    /// The type that a word was probably meant to be.
    pub fn near_type(&self, word: &str) -> Option<&str> {
        if word == "var" { Some("variable") } else { suggest::nearest(word, keywords(self.schema)) }
    }

    fn unknown_type(&self, words: &[&str], written: Option<(&Source, Span)>) -> Unresolved {
        let word = clip(words[0]);
        if self.scope.was_rejected(words[0], &words[1..]) {
            return None;
        }
        if let [_] = words {
            let problem = refuse(format!("unknown name `{word}`"));
            let as_variable = self.scope.find(Sort::Variable, words[0]).map(|_| format!("variable.{word}"));
            let near = as_variable.as_deref().or_else(|| {
                suggest::nearest(words[0], keywords(self.schema).into_iter().chain(["true", "false", "null"]))
            });
            return Some(problem.suggest_or(near, || written.map(|(source, span)| as_text(source, span, words[0]))));
        }
        let near = self.near_type(words[0]).map(|near| format!("{near}.{}", spell(&words[1..])));
        let listing = || Some(format!("a reference starts with one of: {}", suggest::listing(keywords(self.schema))));
        Some(
            refuse(format!("`{}` is not declared: there is no type `{word}`", spell(words)))
                .suggest_or(near.as_deref(), listing),
        )
    }

    /// Checks the steps into a struct, and rewrites an alias to its field's name.
    fn fields(&self, body: &Struct, owner: &str, steps: &mut [Step]) -> Result<(), (Span, Problem)> {
        let (mut body, mut owner, mut steps) = (body, owner, steps);
        // A whole-entity field may lead back to its own type, so the path has no bound.
        while let [step, rest @ ..] = steps
            && let Some(name) = step.name()
        {
            let unknown = |owner: &str, name: &str, known: &[crate::base::text::Str]| {
                let known = || known.iter().map(|key| key.as_str());
                let listing = || Some(format!("it has: {}", suggest::listing(known())));
                refuse(format!("`{owner}` has no attribute `{}`", clip(name)))
                    .suggest_or(suggest::nearest(name, known()), listing)
            };
            let field = match (body.field(name), rest.first()) {
                (Some((_, field)), _) if field.role == Role::Label && body.entity => {
                    let key = if body.label().is_some_and(|last| last.name == field.name) {
                        "meta.name"
                    } else {
                        "meta.subtype"
                    };
                    return Err((
                        step.span,
                        refuse(format!("`{name}` is a label of `{owner}`, and labels are read through `meta`"))
                            .suggest(Some(key)),
                    ));
                }
                (Some((_, field)), _) => field,
                (None, _) if body.slot(name).is_none() => return Err((step.span, unknown(owner, name, &body.keys))),
                (None, Some(next)) if name == "meta" => {
                    let stray = next.name().filter(|key| !meta::KEYS.iter().any(|known| known == key));
                    return stray.map_or(Ok(()), |key| Err((next.span, unknown("meta", key, &meta::KEYS))));
                }
                (None, _) => return Ok(()),
            };
            if field.name != name {
                step.kind = StepKind::Name(field.name.clone());
            }
            let Some((inner, rest)) = descend(&field.ty, rest) else { return Ok(()) };
            (body, owner, steps) = (&self.schema.structs[inner], &field.name, rest);
        }
        Ok(())
    }
}

/// Follows steps through lists and maps to a struct, and gives the steps that are left.
fn descend<'s>(mut ty: &Type, mut steps: &'s mut [Step]) -> Option<(usize, &'s mut [Step])> {
    loop {
        if let Type::Struct(body) = ty.bare() {
            return Some((*body, steps));
        }
        let (step, rest) = steps.split_first_mut()?;
        (ty, steps) = match (ty.bare(), &step.kind) {
            (Type::List(element) | Type::Set(element), StepKind::Splat(count)) => (&**element, rest.get_mut(..*count)?),
            (Type::List(element) | Type::Set(element), StepKind::Index(_))
            | (Type::Map(element), StepKind::Index(_) | StepKind::Name(_)) => (&**element, rest),
            _ => return None,
        };
    }
}

fn incomplete(words: &[&str], title: &str) -> Problem {
    refuse(format!("`{}` is a type, not an entity", spell(words)))
        .note(format!("a reference spells out a whole address, such as {title}.<name>"))
}
