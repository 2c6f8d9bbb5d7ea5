//! The layers that are not files: the names under a prefix in the environment, and what the application sets.

use std::ffi::OsStr;

use super::assign::{Assignment, Computed};
use super::paths::{Finder, Miss, Target};
use super::stack::Stack;
use super::text;
use crate::base::limits::NESTING;
use crate::base::path::{self, Segment};
use crate::base::source::{Giver, Source, Span};
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::expr::Budget;
use crate::host::Host;
use crate::program::inputs::{Input, Prefixed};
use crate::syntax::ast::{IdCounter, IdCounts};
use crate::value::Value;
use crate::value::error::ValueError;

struct Setter<'s, 'a> {
    stack: &'s mut Stack<'a>,
    host: &'s Host,
    /// The place of whatever is copied from a field's default.
    default_span: Span,
}

/// Adds the environment, and then what the application sets.
pub(super) fn add(stack: &mut Stack<'_>, host: &Host, environment: &Prefixed, sets: &[(String, Input)]) {
    let defaults = Source::given(Giver::Default, stack.texts.sources().next_id());
    let default_span = defaults.whole();
    stack.texts.add(defaults, IdCounts::default());
    let mut setter = Setter { stack, host, default_span };
    // The names are sorted, so a whole is set before its parts.
    environment.variables.iter().for_each(|(name, text)| setter.add_variable(environment, name, text));
    sets.iter().for_each(|(path, input)| setter.add_set(path, input));
}

impl Setter<'_, '_> {
    fn add_variable(&mut self, environment: &Prefixed, name: &str, text: &OsStr) {
        let (finder, path) = (Finder::new(self.stack), environment.path(name));
        let problem = match &finder.matches(path)[..] {
            [target] => return self.assign(target, Giver::Environment(name.to_owned()), as_text(text)),
            [first, second, ..] => ambiguous(name, first, second),
            [] if self.stack.is_incomplete || environment.prefix.is_empty() => return,
            [] => {
                let near = finder.nearest(path).map(|near| format!("{}{near}", environment.prefix));
                let message = format!("the environment variable {} sets nothing", clip(name));
                Problem::new(Code::UnknownAttribute, message).warning().suggest(near.as_deref())
            }
        };
        self.stack.problems.push(problem);
    }

    fn add_set(&mut self, path: &str, input: &Input) {
        let words: Vec<Str> = path::parse(path).unwrap_or_default().iter().map(Segment::word).collect();
        if words.len() > NESTING {
            let message =
                format!("cannot set `{}`: it has more than {NESTING} steps, the limit for nesting", clip(path));
            return self.stack.problems.push(Problem::fixed_limit(message));
        }
        match Finder::new(self.stack).follow(&words) {
            Ok(target) => self.assign(&target, Giver::Application(path.to_owned()), Ok(input.clone())),
            Err(_) if self.stack.is_incomplete => {}
            Err(_) if input.may_be_padding_of(path) => {
                let problem = Problem::new(Code::UnknownAttribute, "a value is set at a path that fits nothing");
                self.stack.problems.push(problem.note("the path is not shown, since it may be a part of a secret"));
            }
            Err(miss) => self.stack.problems.push(missed(path, &words, miss)),
        }
    }

    /// A value that is lost to a mistake is written too, so that what it was to replace is not reported as well.
    fn assign(&mut self, target: &Target, giver: Giver, input: Result<Input, ValueError>) {
        let source = Source::given(giver, self.stack.texts.sources().next_id());
        let (schema, span) = (self.stack.schema, source.whole());
        let value = input.and_then(|input| self.read(target, input));
        // Each step of the path makes at most one item.
        self.stack.texts.add(source.clone(), IdCounts { items: target.path.len() as u32, references: 0 });
        let ids = &IdCounter::default();
        let assignment = Assignment { schema, value: value.as_ref().ok(), span, default_span: self.default_span, ids };
        let fields = schema.body(self.stack.sort(target.block));
        let error = match self.stack.change(target.block, |body| assignment.in_body(fields, body, &target.path)) {
            Err(Computed) => Some(computed()),
            Ok(()) => value.err(),
        };
        if let Some(error) = error {
            let prefix = format!("cannot set `{}`: ", clip(&target.words.join(".")));
            self.stack.problems.push(error.prefixed(&prefix).into_problem().at(&source, span));
        }
    }

    fn read(&self, target: &Target, input: Input) -> Result<Value, ValueError> {
        input.admit(&Budget::new(&self.host.limits, 1))?;
        match input {
            Input::Value(value) => Ok(value),
            Input::Text(text) => text::read(self.stack.schema, self.host, &target.ty, &text),
        }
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
