//! The layers that are not files: the names under a prefix in the environment, and what the application sets.

use std::ffi::{OsStr, OsString};

use super::assign::{Assignment, Computed};
use super::environment::is_passed_over;
use super::paths::{Finder, Miss, Target};
use super::stack::Stack;
use super::text;
use crate::base::limits::NESTING;
use crate::base::path;
use crate::base::source::{BOM, Giver, Source, Span};
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::expr::Budget;
use crate::host::Host;
use crate::program::inputs::{Given, Input, Override, Prefixed};
use crate::schema::{Field, Scalar, Sort, Type};
use crate::syntax::ast::{IdCounter, IdCounts};
use crate::value::Value;
use crate::value::error::ValueError;

/// The end of a name in the environment whose value is the path of a file that holds the text.
const FILE: &str = "_FILE";

struct Setter<'s, 'a> {
    stack: &'s mut Stack<'a>,
    host: &'s Host,
    /// The place of whatever is copied from a field's default.
    default_span: Span,
}

/// Adds the environment, and then what the application sets.
pub(super) fn add(stack: &mut Stack<'_>, host: &Host, environment: &Prefixed, sets: &[Override]) {
    let defaults = Source::given(Giver::Default, stack.texts.sources().next_id());
    let default_span = defaults.whole();
    stack.texts.add(defaults, IdCounts::default());
    let mut setter = Setter { stack, host, default_span };
    // The names are sorted, so a whole is set before its parts.
    environment.variables.iter().for_each(|(name, text)| setter.add_variable(environment, name, text));
    sets.iter().for_each(|set| setter.add_set(set));
}

impl Setter<'_, '_> {
    fn add_variable(&mut self, environment: &Prefixed, name: &str, text: &OsStr) {
        let (finder, path) = (Finder::new(self.stack), environment.path(name));
        let targets = finder.matches(path);
        if is_passed_over(self.stack.schema, name, text, targets.first().map(|target| &target.ty)) {
            return;
        }
        // A name that fits no field may name the file that holds a field's value.
        let file_for = path.strip_suffix(FILE).filter(|_| targets.is_empty());
        let targets = file_for.map_or(targets, |path| finder.matches(path));
        let problem = match &targets[..] {
            [target] => {
                let given = if file_for.is_some() { self.file(environment, name, text, target) } else { as_text(text) };
                return self.assign(target, Giver::Environment(name.to_owned()), given);
            }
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

    fn add_set(&mut self, Override { path, given, flag }: &Override) {
        let words = path::words(path);
        if words.len() > NESTING {
            let message =
                format!("cannot set `{}`: it has more than {NESTING} steps, the limit for nesting", clip(path));
            return self.stack.problems.push(Problem::fixed_limit(message));
        }
        match Finder::new(self.stack).follow(&words) {
            Ok(target) => {
                let giver = flag.clone().map_or_else(|| Giver::Application(path.clone()), Giver::Flag);
                self.assign(&target, giver, Ok(given.clone()));
            }
            Err(_) if self.stack.is_incomplete => {}
            Err(_) if matches!(given, Given::Whole(input) if input.may_be_padding_of(path)) => {
                let problem = Problem::new(Code::UnknownAttribute, "a value is set at a path that fits nothing");
                self.stack.problems.push(problem.note("the path is not shown, since it may be a part of a secret"));
            }
            Err(miss) => self.stack.problems.push(missed(path, &words, miss)),
        }
    }

    /// A value that is lost to a mistake is written too, so that what it was to replace is not reported as well.
    fn assign(&mut self, target: &Target, giver: Giver, given: Result<Given, ValueError>) {
        let source = Source::given(giver, self.stack.texts.sources().next_id());
        let (schema, span) = (self.stack.schema, source.whole());
        let value = given.and_then(|given| self.read(target, given));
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

    /// What a name that ends in `_FILE` gives, unless the name without that ending is set too.
    fn file(&self, environment: &Prefixed, name: &str, file: &OsStr, target: &Target) -> Result<Given, ValueError> {
        let plain = name.strip_suffix(FILE).unwrap_or(name);
        let is_set = |(other, text): &(String, OsString)| {
            other == plain && !is_passed_over(self.stack.schema, other, text, Some(&target.ty))
        };
        if environment.variables.iter().any(is_set) {
            return Err(ValueError::invalid(format!("both {plain} and {name} are set")).note("unset one of the two"));
        }
        Ok(Given::File(file.into()))
    }

    fn read(&self, target: &Target, given: Given) -> Result<Value, ValueError> {
        let mut includes = self.stack.schema.include_paths().into_iter();
        let is_in = |include: Vec<&Field>| {
            include.len() <= target.path.len()
                && include.iter().zip(&target.path).all(|(field, step)| field.name == step.word())
        };
        if self.stack.sort(target.block) == Sort::Settings && includes.any(is_in) {
            return Err(ValueError::invalid("only a file can name the files that it includes"));
        }
        match given {
            Given::Whole(input) => self.read_input(&target.ty, input),
            Given::Elements(texts) => {
                let ty = |position| target.ty.part(position).unwrap_or(&Type::Scalar(Scalar::Any));
                let elements =
                    texts.into_iter().enumerate().map(|(at, text)| self.read_input(ty(at), Input::Text(text)));
                elements.collect::<Result<_, _>>().map(Value::list)
            }
            Given::File(path) => {
                // The path is not quoted, since the secret itself may have been given in its place.
                let text = self.host.read_text(&path).map_err(|error| error.prefixed("cannot read its file: "))?;
                let text = text.strip_prefix(BOM).unwrap_or(&text);
                let line = text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text);
                self.read_input(&target.ty, Input::Text(line.to_owned()))
            }
        }
    }

    fn read_input(&self, ty: &Type, input: Input) -> Result<Value, ValueError> {
        input.admit(&Budget::new(&self.host.limits, 1))?;
        match input {
            Input::Value(value) => Ok(value),
            Input::Text(text) => text::read(self.stack.schema, self.host, ty, &text),
        }
    }
}

fn as_text(text: &OsStr) -> Result<Given, ValueError> {
    let text = text.to_str().ok_or_else(|| ValueError::coded(Code::Encoding, "the value is not UTF-8 text"))?;
    Ok(Given::Whole(Input::Text(text.to_owned())))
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
