//! Evaluates the body of a block into an object of its struct.

use super::locate::locate_in_layers;
use super::{advice, block_values, lost_digits};
use crate::base::path::{Segment, spell};
use crate::base::source::Span;
use crate::base::text::{Str, clip};
use crate::convert::fit::{self, Fitter};
use crate::diagnostic::{Code, Problem};
use crate::expr::Evaluator;
use crate::program::bindings::{Binding, Bindings};
use crate::schema::body_rules::Mistake;
use crate::schema::{Field, Reading, Role, Struct};
use crate::syntax::ast::{Attribute, Body, Content, Expr};
use crate::value::Value;
use crate::value::error::{FaultKind, ValueError};

/// Tells what the user cannot see in an expression that is at fault.
pub(crate) trait Explain {
    /// Why one of its references reads as null.
    fn why_null(&self, _: &Expr) -> Option<String> {
        None
    }

    /// Adds to a problem where the variables that it reads were given their values.
    fn add_origins(&self, _: &Expr, problem: Problem) -> Problem {
        problem
    }
}

/// For a text without references.
pub(crate) struct Unexplained;

impl Explain for Unexplained {}

pub(crate) struct Decoder<'a> {
    pub evaluator: Evaluator<'a>,
    pub bindings: &'a Bindings,
    /// What a computed field reads as.
    pub computed: Value,
    /// The fields that are not typed may hold secrets, as the default of a sensitive variable does.
    pub hides_values: bool,
    /// How many blocks deep the body lies in its entity.
    pub depth: usize,
    /// The fields that are reported as written at the wrong level, and so are not also missing.
    pub misplaced: &'a [Str],
    explain: &'a dyn Explain,
    pub path: Vec<Segment>,
    pub problems: Vec<Problem>,
}

impl<'a> Decoder<'a> {
    pub fn new(evaluator: Evaluator<'a>, bindings: &'a Bindings, computed: Value, explain: &'a dyn Explain) -> Self {
        Decoder {
            evaluator,
            bindings,
            computed,
            hides_values: false,
            depth: 0,
            misplaced: &[],
            explain,
            path: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub fn is_faulty(&self) -> bool {
        self.evaluator.tainted || self.problems.iter().any(Problem::is_error)
    }

    fn problem(&self, span: Span, error: ValueError) -> Problem {
        let path = spell(self.path.iter().chain(&error.0.path));
        error.into_problem().at(self.evaluator.sources, span).field(path)
    }

    pub fn report(&mut self, span: Span, error: ValueError) {
        self.problems.push(self.problem(span, error));
    }

    /// Reports that the value of an expression is refused, and says where that value came from.
    pub fn report_about(&mut self, expr: &Expr, span: Span, error: ValueError) {
        let (sources, schema) = (self.evaluator.sources, self.evaluator.schema);
        let error = error.redacted_if(sources.of(span).exposure().shared_secrets.contains(&span));
        let (code, kind, may_be_shown) = (error.0.code, error.0.kind, error.0.detailed_message.is_some());
        let is_misspelt = error.0.suggestion.is_some();
        let mut problem = self.problem(span, self.with_cause(error, expr));
        if code == Code::InvalidValue && !is_misspelt && advice::is_quoted_reference(expr, sources, schema) {
            problem = advice::unquote(problem, expr, sources);
        } else if kind == FaultKind::NotAList {
            problem = advice::make_list(problem, expr, sources, may_be_shown);
        }
        self.problems.push(self.explain.add_origins(expr, problem));
    }

    /// Adds to an error about null the reason why the expression reads as null, if that is not plain to see.
    fn with_cause(&self, error: ValueError, expr: &Expr) -> ValueError {
        if error.0.kind == FaultKind::Null
            && let Some(cause) = self.explain.why_null(expr)
        {
            return error.note(cause);
        }
        error
    }

    /// Runs a step of fitting the values at a place to the schema, and gives its errors too.
    pub fn fit<'f, T>(&'f mut self, span: Span, step: impl FnOnce(&mut Fitter<'f>) -> T) -> (T, Vec<ValueError>) {
        let mut fitter = Fitter::new(self.evaluator.schema, &self.evaluator.budget.limits, self.computed.clone());
        fitter.directory = &self.evaluator.sources.of(span).directory;
        fitter.format = self.evaluator.sources.of(span).format;
        fitter.host = self.evaluator.host();
        (step(&mut fitter), fitter.errors)
    }

    /// Like `fit`, with every error reported at one place.
    pub fn fit_at<T>(&mut self, span: Span, step: impl FnOnce(&mut Fitter<'_>) -> T) -> T {
        let (result, errors) = self.fit(span, step);
        errors.into_iter().for_each(|error| self.report(span, error));
        result
    }

    pub fn inside<T>(&mut self, segment: Segment, decode: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(segment);
        let result = decode(self);
        self.path.pop();
        result
    }

    /// Evaluates an expression, and says whether it had mistakes.
    pub fn expression(&mut self, expr: &Expr, secret: bool) -> (Value, bool) {
        let value = self.evaluator.attribute(expr, secret);
        let failed = !self.evaluator.errors.is_empty();
        if failed {
            for (span, error) in std::mem::take(&mut self.evaluator.errors) {
                self.report(span, self.with_cause(error, expr));
            }
        }
        (value, failed)
    }

    /// The values of a body in the order of its struct's keys, with null for an entity's built-in fields. The last of
    /// the `labels` is the block's name.
    pub fn fields(&mut self, schema: &Struct, body: &Body, labels: &[Value], head: Span) -> Vec<Value> {
        let mut values: Vec<Value> = schema.keys.iter().map(|_| Value::NULL).collect();
        for (index, field) in schema.fields.iter().enumerate() {
            let value = self.inside(Segment::Field(field.name.clone()), |this| match field.role {
                Role::Label => this.label(schema, field, labels, head),
                _ => this.field(field, index, body, head),
            });
            if let Some(slot) = field.slot {
                values[slot] = value;
            }
        }
        values
    }

    /// A struct's value with the attributes that its `rest` map takes beside its fields. One that is null is left out.
    pub fn with_rest(&mut self, schema: &Struct, value: Value, body: &Body, head: Span) -> Value {
        let Some(rest) = &schema.rest else { return value };
        let problems = self.problems.len();
        let mut entries = Vec::new();
        for item in self.bindings.items(body, Binding::Rest) {
            let (Some(field), Some(attribute)) = (schema.rest_field(&item.name), item.attribute()) else { continue };
            let entry = self.inside(Segment::Field(item.name.clone()), |this| this.attribute(&field, attribute));
            if !entry.is_null() || attribute.expr.literal().is_some_and(Value::is_explicit_null) {
                entries.push((item.name.clone(), entry));
            }
        }
        let entries = Value::object(entries);
        if self.is_sound_since(problems) {
            self.fit_at(head, |fitter| fitter.validate(rest.validate, &entries));
        }
        schema.with_rest(&value, &entries)
    }

    /// Whether there has been no error since there were `count` problems.
    pub fn is_sound_since(&self, count: usize) -> bool {
        !self.problems[count..].iter().any(Problem::is_error)
    }

    /// The value of the field at an index, from what a body has for it.
    pub fn field(&mut self, field: &Field, index: usize, body: &Body, head: Span) -> Value {
        let [bound, mistaken] = [Binding::Field(index as u16), Binding::Mistaken(index as u16)];
        let mut is_mistaken = false;
        for item in &body.items {
            match (self.bindings.of(item), &item.content) {
                (binding, _) if binding != bound => is_mistaken |= binding == mistaken,
                (_, Content::Attribute(attribute)) => return self.attribute(field, attribute),
                (_, Content::Block(_)) => return self.blocks(field, self.bindings.items(body, bound), head),
            }
        }
        // A mistake that is reported may stand for the field.
        if is_mistaken || self.misplaced.contains(&field.name) { Value::UNKNOWN } else { self.omitted(field, head) }
    }

    /// Reports what a body lacks without evaluating it, and says whether it has all its fields.
    pub fn require(&mut self, schema: &Struct, body: &Body, head: Span) -> bool {
        let mut is_complete = true;
        for (index, field) in schema.fields.iter().enumerate() {
            if self.bindings.items(body, Binding::Field(index as u16)).next().is_none() {
                self.field(field, index, body, head);
                is_complete = false;
            }
        }
        is_complete
    }

    pub fn validate(&mut self, schema: &Struct, value: &Value, head: Span) {
        self.fit_at(head, |fitter| fitter.validate_struct(schema, value));
    }

    fn label(&mut self, schema: &Struct, field: &Field, labels: &[Value], head: Span) -> Value {
        let is_name = schema.label().is_some_and(|name| name.name == field.name);
        let Some(label) = (if is_name { labels.last() } else { labels.first() }) else { return "".into() };
        if field.validate.is_some() {
            self.fit_at(head, |fitter| fitter.validate(field.validate, label));
        }
        label.clone()
    }

    pub fn omitted(&mut self, field: &Field, head: Span) -> Value {
        self.fit_at(head, |fitter| fitter.omitted(field)).unwrap_or_else(|| {
            self.report(head, fit::missing(self.evaluator.schema, field, self.evaluator.sources.of(head).format));
            Value::UNKNOWN
        })
    }

    fn attribute(&mut self, field: &Field, attribute: &Attribute) -> Value {
        if field.reading == Reading::Syntax {
            return Value::NULL;
        }
        let secret = field.secret || (self.hides_values && field.reading != Reading::Typed);
        let (value, failed) = self.expression(&attribute.expr, secret);
        match field.reading {
            Reading::Typed if fit::is_left_out(&field.ty, &value) => self.left_out(field, attribute, &value),
            Reading::Typed | Reading::Published if !self.pay_for_copy(&value, attribute.span) => Value::UNKNOWN,
            Reading::Typed => self.typed(field, attribute, &value, failed),
            _ => value,
        }
    }

    /// The value of a field that is written, with a value that means that it is left out.
    fn left_out(&mut self, field: &Field, attribute: &Attribute, value: &Value) -> Value {
        if !field.is_required() {
            return self.omitted(field, attribute.span);
        }
        let error = match value.unmarked().is_null() {
            true => Mistake::RequiredIsNull.error(&field.name).about(&Value::NULL),
            false => name_field(field, fit::unset_secret()),
        };
        self.report_about(&attribute.expr, attribute.span, error);
        Value::UNKNOWN
    }

    /// The Rust value, or an output's text, will be a copy with nothing shared.
    fn pay_for_copy(&mut self, value: &Value, span: Span) -> bool {
        if self.evaluator.charge(span, |budget| budget.spend(value.summary().size)).is_some() {
            return true;
        }
        for (span, error) in std::mem::take(&mut self.evaluator.errors) {
            self.report(span, error);
        }
        false
    }

    /// A value as its field holds it. `failed` says that its expression had a mistake.
    fn typed(&mut self, field: &Field, attribute: &Attribute, value: &Value, failed: bool) -> Value {
        let (schema, depth, computed) = (self.evaluator.schema, self.depth, self.computed.clone());
        let (sources, mut numbers) = (self.evaluator.sources, Vec::new());
        let layers = std::mem::take(&mut self.evaluator.merged_layers);
        let directory_of = |path: &[Segment]| {
            let (written, _) = locate_in_layers(&attribute.expr, &layers, path, false);
            sources.of(written.span).directory.clone()
        };
        let (converted, errors) = self.fit(attribute.span, |fitter| {
            fitter.directory_of = Some(&directory_of);
            let converted = match field.role {
                Role::Block => block_values::fit(fitter, schema, field, value, depth, &computed),
                _ => fitter.field(field, value),
            };
            fitter
                .numbers_as_text
                .iter()
                .for_each(|path| lost_digits::at_path(sources, &attribute.expr, path, &mut numbers));
            converted
        });
        if let Some(expr) = lost_digits::respelt(sources, &attribute.expr, &numbers) {
            let (value, failed) = self.expression(&expr, field.secret);
            return self.typed(field, &Attribute { expr, span: attribute.span }, &value, failed);
        }
        lost_digits::in_keys(sources, &attribute.expr, &field.ty, &mut numbers);
        for span in numbers {
            self.problems.push(lost_digits::problem(sources, span).path(&self.path));
        }
        let mut reported = Vec::new();
        // What stands in for a failed expression keeps its mark, which is no mistake of its own.
        for error in errors.into_iter().filter(|error| !(failed && error.0.code == Code::Sensitive)) {
            let (at, depth) = locate_in_layers(&attribute.expr, &layers, &error.0.path, error.is_about_key());
            // One expression that gives many bad elements is one mistake.
            if !error.is_warning() && error.0.path[depth..].iter().any(|segment| !matches!(segment, Segment::Field(_)))
            {
                if reported.contains(&at.span) {
                    continue;
                }
                reported.push(at.span);
            }
            self.report_about(at, at.span, name_field(field, error));
        }
        converted
    }
}

/// Puts the field's name in an error that speaks only of a value.
fn name_field(field: &Field, error: ValueError) -> ValueError {
    if !matches!(error.0.code, Code::InvalidValue | Code::Validation | Code::Sensitive) {
        return error;
    }
    let path = spell([&Segment::Field(field.name.clone())].into_iter().chain(&error.0.path));
    error.prefixed(&format!("invalid `{}`: ", clip(&path)))
}
