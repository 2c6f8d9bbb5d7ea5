//! The layers that are not files: the names under a prefix in the environment, and what the application sets.

use std::ffi::OsStr;
use std::sync::Arc;

use super::assign::{Assignment, Computed};
use super::paths::{Finder, Miss, Spellings, Target};
use super::{Stack, text};
use crate::base::address::Address;
use crate::base::source::{Giver, Source};
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::expr::Budget;
use crate::program::inputs::{Input, Prefixed};
use crate::value::Value;
use crate::value::error::ValueError;

impl Stack<'_> {
    fn finder<'s>(&'s self, spellings: &'s Spellings) -> Finder<'s> {
        Finder { schema: self.schema, files: &self.files, blocks: &self.blocks, spellings }
    }

    /// The names are sorted, so that a whole is set before its parts.
    pub(super) fn add_environment(&mut self, environment: &Prefixed) {
        let spellings = Spellings::default();
        for (name, text) in &environment.variables {
            let path = environment.path(name);
            let finder = self.finder(&spellings);
            let problem = match &finder.matches(path)[..] {
                [target] => {
                    self.assign(target, Giver::Environment(name.clone()), as_text(text));
                    continue;
                }
                [first, second, ..] => ambiguous(name, first, second),
                [] if self.is_incomplete || environment.prefix.is_empty() => continue,
                [] => {
                    let near = finder.nearest(path).map(|near| format!("{}{near}", environment.prefix));
                    let message = format!("the environment variable {} sets nothing", clip(name));
                    Problem::new(Code::UnknownAttribute, message).warning().suggest(near.as_deref())
                }
            };
            self.problems.push(problem);
        }
    }

    pub(super) fn add_set(&mut self, path: &str, input: &Input) {
        let words = Address::words(path).unwrap_or_default();
        match self.finder(&Spellings::default()).follow(&words) {
            Ok(target) => self.assign(&target, Giver::Application(path.to_owned()), Ok(input.clone())),
            Err(_) if self.is_incomplete => {}
            Err(miss) => self.problems.push(missed(path, &words, miss)),
        }
    }

    fn assign(&mut self, target: &Target, giver: Giver, input: Result<Input, ValueError>) {
        let source = Source::given(giver);
        let value = input.and_then(|input| self.read(target, input));
        let error = match self.write(target, &source, value.as_ref().ok()) {
            Err(Computed) => Some(computed()),
            Ok(()) => value.err(),
        };
        if let Some(error) = error {
            let prefix = format!("cannot set `{}`: ", clip(&target.words.join(".")));
            self.problems.push(error.prefixed(&prefix).into_problem().at(&source, Default::default()));
        }
    }

    fn read(&self, target: &Target, input: Input) -> Result<Value, ValueError> {
        input.admit(&Budget::new(&self.host.limits, 1))?;
        match input {
            Input::Value(value) => Ok(value),
            Input::Text(text) => text::read(self.schema, self.host, &target.ty, &text),
        }
    }

    /// A value that is lost to a mistake is written too, so that what it was to replace is not reported as well.
    fn write(&mut self, target: &Target, source: &Arc<Source>, value: Option<&Value>) -> Result<(), Computed> {
        let draft = &mut self.files[target.block.file];
        let span = draft.span_for(source);
        let default_span = draft.span_for(&Source::given(Giver::Default));
        let mut ids = draft.file.ids;
        let mut assignment = Assignment { schema: self.schema, value, span, default_span, ids: &mut ids };
        let body = draft.body().items[target.block.item].body_mut().ok_or(Computed)?;
        let written = assignment.in_body(self.schema.body(target.sort), body, &target.path);
        draft.file.ids = ids;
        written
    }
}

fn as_text(text: &OsStr) -> Result<Input, ValueError> {
    let text = text.to_str().ok_or_else(|| ValueError::coded(Code::Encoding, "the value is not UTF-8 text"))?;
    Ok(Input::Text(text.to_owned()))
}

fn computed() -> ValueError {
    ValueError::invalid("it is a part of a value that an expression computes")
        .note("set that value as a whole, or write it as a block or an object with its keys spelt out")
}

fn ambiguous(name: &str, first: &Target, second: &Target) -> Problem {
    let [first, second] = [first, second].map(|target| clip(&target.words.join(".")));
    let message = format!("the environment variable {} fits both `{first}` and `{second}`", clip(name));
    Problem::new(Code::InvalidValue, message).note("write `__` where a dot is meant, or rename one of the two")
}

fn missed(path: &str, words: &[Str], miss: Miss) -> Problem {
    let refuse = |why: String| Problem::new(Code::UnknownAttribute, format!("cannot set `{}`: {why}", clip(path)));
    let listing = |known: &[Str]| suggest::listing(known.iter().map(Str::as_str));
    match miss {
        _ if words.is_empty() => refuse("it is not a path, such as api.port".to_owned()),
        Miss::Word(index, known) if known.is_empty() => {
            refuse(format!("there is nothing to set inside `{}`", clip(&words[..index].join("."))))
        }
        Miss::Word(index, known) => {
            let near = suggest::nearest_sorted(&words[index], &known).map(|near| {
                let mut meant = words.to_vec();
                meant[index] = near.into();
                meant.join(".")
            });
            let within = if index == 0 { String::new() } else { format!(" in `{}`", clip(&words[..index].join("."))) };
            refuse(format!("there is no `{}`{within}", clip(&words[index])))
                .suggest_or(near.as_deref(), || Some(format!("expected one of: {}", listing(&known))))
        }
        Miss::Incomplete(known) => {
            refuse("it is no attribute".to_owned()).note(format!("add one of: {}", listing(&known)))
        }
    }
}
