//! `templatefile` and `templatestring`, which evaluate a text as one string whose references are the keys of an object.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::functions::{Arguments, BuiltIn, Implementation, file_path, read_file};
use super::{Evaluator, References, STEP};
use crate::base::identifier::is_identifier;
use crate::base::limits::{NESTING, OPERATORS};
use crate::base::source::{Source, Span};
use crate::base::suggest;
use crate::base::text::{Str, clip, nfc, quote};
use crate::diagnostic::Code;
use crate::host::{Host, SAVE_AS_UTF8};
use crate::syntax::ast::{Call, Expr, ExprKind, Reference, Step};
use crate::syntax::{Options, parse_template};
use crate::value::Value;
use crate::value::collection::Object;
use crate::value::error::ValueError;
use crate::value::keys::Keys;

/// How many expressions may enclose a call, through all the templates that lead to it: as many as in one expression.
const DEEPEST_CALL: usize = NESTING + OPERATORS;

/// The template files that one evaluation has parsed.
#[derive(Default)]
pub(crate) struct TemplateFiles {
    parsed: HashMap<(PathBuf, bool), Arc<Template>>,
    /// Those that are given as strings, by the directory of the call, their text, and whether the call is confined.
    given: HashMap<(PathBuf, Str, bool), Arc<Template>>,
    /// The keys of the last object whose keys were found to be names.
    valid_keys: Option<Keys>,
}

struct Template {
    source: Arc<Source>,
    text: Result<Expr, ValueError>,
    /// Each name that it reads, where it first does.
    names: Vec<(Str, Span)>,
}

impl Template {
    fn parse(source: Arc<Source>, options: Options) -> Template {
        let text = parse_template(&source, options).map_err(ValueError::of_problem);
        let (mut names, mut seen) = (Vec::new(), HashSet::default());
        if let Ok(text) = &text {
            text.walk(&mut |expr| {
                if let ExprKind::Reference(reference) = &expr.kind
                    && seen.insert(source.slice(reference.root))
                {
                    names.push((nfc(source.slice(reference.root)), reference.root));
                }
            });
        }
        drop(seen);
        Template { source, text, names }
    }
}

/// What a template's references read.
struct Names<'a> {
    source: &'a Source,
    values: &'a Value,
}

impl References for Names<'_> {
    fn follow<'r>(&'r self, reference: &'r Reference) -> Option<(Cow<'r, Value>, &'r [Step])> {
        let value = self.values.unmarked().get(&nfc(self.source.slice(reference.root)))?;
        Some((Cow::Owned(value.clone().marked_if(self.values.is_marked())), &reference.steps))
    }
}

fn not_given(name: &str, values: &Object) -> ValueError {
    let error = ValueError::coded(Code::Reference, "the template reads a name that it is not given")
        .detailed(format!("the template reads `{}`, which it is not given", clip(name)));
    let names = || values.keys.iter().map(Str::as_str);
    match suggest::correction_sorted(name, &values.keys) {
        Some(near) => error.correct(Some(near)),
        None if values.keys.is_empty() => error.note("a template sees only the keys of the second argument"),
        None => error
            .because(format!("it has {}", suggest::listing(names())))
            .note("a template sees only the keys of the second argument; `$${` writes the text `${`"),
    }
}

/// The file that the first argument names, parsed.
fn load(arguments: &mut Arguments<'_>, host: &Host) -> Result<Arc<Template>, ValueError> {
    let path = file_path(arguments)?;
    // A template is trusted only as far as the file that calls it.
    let confined_to = arguments.source.confined_to();
    let key = (path.clone(), confined_to.is_some());
    if let Some(template) = arguments.budget.cache.template_files.parsed.get(&key) {
        return Ok(template.clone());
    }
    let text = read_file(arguments)?;
    if text.contains('\0') {
        let error = ValueError::coded(Code::Encoding, "the template holds NUL bytes, so it is not UTF-8 text");
        return Err(error.note(SAVE_AS_UTF8).at_argument(0));
    }
    arguments.budget.spend(STEP * text.len() as u64 / 4)?;
    let beside = arguments.source.path.as_ref().and_then(|caller| caller.parent()).unwrap_or("".as_ref());
    let shown = host.shown(&beside.join(arguments.text(0)?.as_str()));
    let source = Source::new(Some(shown), &path, arguments.source.id, text.into());
    source.confine(confined_to);
    let template = Arc::new(Template::parse(source, Options::language(&host.limits)));
    arguments.budget.cache.template_files.parsed.insert(key, template.clone());
    Ok(template)
}

/// The first argument, parsed.
fn parse_given(arguments: &mut Arguments<'_>) -> Result<Arc<Template>, ValueError> {
    let (directory, text) = (arguments.source.directory.to_path_buf(), arguments.text(0)?);
    arguments.budget.spend(text.len() as u64)?;
    let confined_to = arguments.source.confined_to();
    let key = (directory, text, confined_to.is_some());
    if let Some(template) = arguments.budget.cache.template_files.given.get(&key) {
        return Ok(template.clone());
    }
    arguments.budget.spend(STEP * key.1.len() as u64 / 4)?;
    let source = Source::new(None, &key.0.join("template"), arguments.source.id, key.1.to_string());
    source.confine(confined_to);
    let template = Arc::new(Template::parse(source, Options::language(&arguments.budget.limits)));
    arguments.budget.cache.template_files.given.insert(key, template.clone());
    Ok(template)
}

fn check_keys(values: &Object, files: &mut TemplateFiles) -> Result<(), ValueError> {
    if files.valid_keys.as_ref().is_some_and(|keys| keys.is_shared_with(&values.keys)) {
        return Ok(());
    }
    if let Some(key) = values.keys.iter().find(|key| !is_identifier(key)) {
        let error = ValueError::invalid("a key is not a name that a template can read");
        return Err(error.because(quote(&clip(key))).at_argument(1));
    }
    files.valid_keys = Some(values.keys.clone());
    Ok(())
}

impl Evaluator<'_> {
    /// `values` are the two arguments, and `secret` says whether either has a sensitive part.
    pub(super) fn template_file(
        &mut self,
        span: Span,
        call: &Call,
        function: &BuiltIn,
        values: &[Value],
        secret: bool,
    ) -> Value {
        match self.template_for(span, function, values) {
            Ok(Some(template)) => {
                let result = self.render(span, &template, &values[1], secret);
                self.charge(span, |budget| budget.reveal(&result))
                    .unwrap_or(Value::UNKNOWN)
                    .marked_if(secret || result.is_sensitive())
            }
            Ok(None) => Value::UNKNOWN.marked_if(secret),
            Err(error) => self.settle(span, call, Err(function.explain(error)), secret),
        }
    }

    /// Checks the arguments, and reads the template. `None` if the result cannot be known.
    fn template_for(
        &mut self,
        span: Span,
        function: &BuiltIn,
        values: &[Value],
    ) -> Result<Option<Arc<Template>>, ValueError> {
        let is_file = matches!(function.implementation, Implementation::TemplateFile);
        let host = is_file.then(|| self.reach.host()).transpose()?;
        let plain = [values[0].unmarked().clone(), values[1].unmarked().clone()];
        // Once one call has gone too deep, the others of a template that includes itself would too.
        if plain.iter().any(Value::is_unknown) || self.errors.last().is_some_and(|(_, error)| error.is_limit()) {
            return Ok(None);
        }
        if self.depth > DEEPEST_CALL {
            let message =
                format!("templates and their expressions nest more than {DEEPEST_CALL} deep, the limit for nesting");
            return Err(
                ValueError::limit(message).note("a template that includes itself needs an `%{ if }` that ends it")
            );
        }
        let mut arguments = Arguments { values: &plain, budget: self.budget, host, source: self.sources.of(span) };
        check_keys(arguments.object(1)?, &mut arguments.budget.cache.template_files)?;
        match host {
            Some(host) => load(&mut arguments, host).map(Some),
            None => parse_given(&mut arguments).map(Some),
        }
    }

    /// Each mistake is reported in the template's file, with the call at `span` as its second place, or else at the call.
    fn render(&mut self, span: Span, template: &Template, values: &Value, secret: bool) -> Value {
        let source = &template.source;
        let names = Names { source, values };
        let mut inner = Evaluator::new(source, self.schema, self.reach, &names, self.budget);
        inner.depth = self.depth;
        inner.secret = self.secret || secret;
        let result = inner.whole_template(template, values);
        let Evaluator { errors, tainted, .. } = inner;
        self.tainted |= tainted;
        if !errors.is_empty() && !self.secret && !secret {
            source.expose(&[source.whole()]);
        }
        let placed = |(place, mut error): (Span, ValueError)| match source.path {
            Some(_) => (span, error.in_file(source, place)),
            None => {
                error.0.place.take_if(|(found, _)| found.path.is_none());
                (span, error.note("the mistake is in the template that this call is given"))
            }
        };
        self.errors.extend(errors.into_iter().map(placed));
        result
    }

    fn whole_template(&mut self, template: &Template, values: &Value) -> Value {
        let (text, object) = match (&template.text, values.unmarked().as_object()) {
            (Ok(text), Some(object)) => (text, object),
            (Err(error), _) => return self.fail(Span::default(), error.clone(), false),
            (_, None) => return Value::UNKNOWN,
        };
        self.charge(text.span, |budget| budget.spend(STEP * template.names.len() as u64));
        for (name, span) in template.names.iter().filter(|(name, _)| object.get(name).is_none()) {
            self.fail(*span, not_given(name, object), false);
        }
        if self.errors.is_empty() { self.evaluate(text) } else { Value::UNKNOWN }
    }
}
