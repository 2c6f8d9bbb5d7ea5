//! Evaluates the body of a block into an object of its struct.

use crate::base::path::{Segment, spell};
use crate::base::source::Span;
use crate::base::text::Str;
use crate::convert::fit::{self, Fitter};
use crate::diagnostic::{Code, Problem};
use crate::expr::Evaluator;
use crate::program::bind::is_secret;
use crate::schema::Reading;
use crate::schema::{Field, Role, Struct, Type};
use crate::syntax::ast::{Attribute, Binding, Body, Content, Expr, ExprKind, Item};
use crate::value::error::FaultKind;
use crate::value::error::ValueError;
use crate::value::{Value, collection};

/// Says why a reference in an expression reads as null, if it is for a reason that the user cannot see there.
pub(crate) type ExplainNull<'a> = &'a dyn Fn(&Expr) -> Option<String>;

pub(crate) struct Decoder<'a> {
    pub evaluator: Evaluator<'a>,
    /// What a computed field reads as.
    computed: Value,
    explain_null: ExplainNull<'a>,
    path: Vec<Segment>,
    pub problems: Vec<Problem>,
}

/// The part of an expression that gives the value at `path`, and how much of the path it accounts for.
/// For a key that is itself the mistake, it is the key.
pub(crate) fn locate(mut expr: &Expr, path: &[Segment], at_key: bool) -> (Span, usize) {
    for (depth, segment) in path.iter().enumerate() {
        let inner = match (&expr.kind, segment) {
            (ExprKind::List(items), Segment::Index(index)) => items.get(*index),
            (ExprKind::Object(entries), Segment::Field(name) | Segment::Key(name)) => {
                let entry = entries.iter().rfind(|[key, _]| key.literal().and_then(Value::as_str) == Some(name));
                entry.map(|[key, value]| if at_key && depth + 1 == path.len() { key } else { value })
            }
            _ => None,
        };
        let Some(inner) = inner else { return (expr.span, depth) };
        expr = inner;
    }
    (expr.span, path.len())
}

impl<'a> Decoder<'a> {
    pub fn new(evaluator: Evaluator<'a>, computed: Value, explain_null: ExplainNull<'a>) -> Self {
        Decoder { evaluator, computed, explain_null, path: Vec::new(), problems: Vec::new() }
    }

    pub fn is_faulty(&self) -> bool {
        self.evaluator.tainted || self.problems.iter().any(Problem::is_error)
    }

    pub fn report(&mut self, span: Span, error: ValueError) {
        let (is_warning, path) = (error.0.code == Code::Deprecated, spell(self.path.iter().chain(&error.0.path)));
        let problem = error.into_problem().at(self.evaluator.source, span).field(path);
        self.problems.push(if is_warning { problem.warning() } else { problem });
    }

    /// Runs a step of fitting values to the schema, and gives its errors too.
    fn fit<T>(&mut self, step: impl FnOnce(&mut Fitter<'_>) -> T) -> (T, Vec<ValueError>) {
        let mut fitter = Fitter::new(self.evaluator.schema, &self.evaluator.budget.limits, self.computed.clone());
        (step(&mut fitter), fitter.errors)
    }

    /// Like `fit`, with every error reported at one place.
    fn fit_at<T>(&mut self, span: Span, step: impl FnOnce(&mut Fitter<'_>) -> T) -> T {
        let (result, errors) = self.fit(step);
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
        let errors = std::mem::take(&mut self.evaluator.errors);
        let failed = !errors.is_empty();
        errors.into_iter().for_each(|(span, error)| self.report(span, self.with_cause(error, expr)));
        (value, failed)
    }

    /// Adds to an error about null the reason why the expression reads as null, if that is not plain to see.
    fn with_cause(&self, error: ValueError, expr: &Expr) -> ValueError {
        if error.0.kind == FaultKind::Null
            && let Some(cause) = (self.explain_null)(expr)
        {
            return error.note(cause);
        }
        error
    }

    /// The values of a body in the order of its struct's keys, with null for an entity's built-in fields.
    pub fn fields(&mut self, schema: &Struct, body: &Body, labels: &[Str], head: Span) -> Vec<Value> {
        let mut values = vec![Value::NULL; schema.keys.len()];
        for (index, field) in schema.fields.iter().enumerate() {
            let mut items = body.items.iter().filter(|item| item.binding == Binding::Field(index as u16)).peekable();
            let value =
                self.inside(Segment::Field(field.name.clone()), |this| match items.peek().map(|item| &item.content) {
                    Some(Content::Attribute(attribute)) => this.attribute(field, attribute, is_secret(field, body)),
                    Some(Content::Block(_)) => this.blocks(field, items),
                    None if field.role == Role::Label => this.label(schema, field, labels, head),
                    None if body.items.iter().any(|item| item.binding == Binding::Mistaken(index as u16)) => {
                        Value::UNKNOWN
                    }
                    None => this.omitted(field, head),
                });
            if let Some(slot) = field.slot {
                values[slot] = value;
            }
        }
        values
    }

    /// A whole block as a value.
    pub fn block(&mut self, schema: &Struct, body: &Body, labels: &[Str], head: Span) -> Value {
        let problems = self.problems.len();
        let value =
            Value::record(schema.keys.clone(), self.fields(schema, body, labels, head), collection::Role::Plain);
        if !self.problems[problems..].iter().any(Problem::is_error)
            && body.items.iter().all(|item| item.binding != Binding::None)
        {
            self.validate(schema, &value, head);
        }
        value
    }

    pub fn validate(&mut self, schema: &Struct, value: &Value, head: Span) {
        self.fit_at(head, |fitter| fitter.validate_struct(schema, value));
    }

    fn label(&mut self, schema: &Struct, field: &Field, labels: &[Str], head: Span) -> Value {
        let is_name = schema.label().is_some_and(|name| name.name == field.name);
        let Some(label) = (if is_name { labels.last() } else { labels.first() }) else { return "".into() };
        let label = Value::string(label.clone());
        self.fit_at(head, |fitter| fitter.validate(field.validate, &label));
        label
    }

    fn omitted(&mut self, field: &Field, head: Span) -> Value {
        self.fit_at(head, |fitter| fitter.omitted(field)).unwrap_or_else(|| {
            self.report(head, fit::missing(self.evaluator.schema, field));
            Value::UNKNOWN
        })
    }

    fn attribute(&mut self, field: &Field, attribute: &Attribute, secret: bool) -> Value {
        let (value, failed) = self.expression(&attribute.expr, secret);
        // What is given to a variable is only handed on.
        if matches!(field.reading, Reading::VariableDefault | Reading::ModuleInputs) {
            return value;
        }
        if field.reading == Reading::Typed
            && (value.is_null() || (value.unmarked().is_null() && field.ty.is_sensitive()))
        {
            if !field.is_required() {
                return self.omitted(field, attribute.span);
            }
            let error =
                ValueError::invalid(format!("`{}` is required, and its value is null", field.name)).about(&value);
            self.report(attribute.span, self.with_cause(error, &attribute.expr));
            return Value::UNKNOWN;
        }
        // The Rust value, or an output's text, will be a copy with nothing shared.
        if self.evaluator.charge(attribute.span, |budget| budget.spend(value.summary().size)).is_none() {
            let errors = std::mem::take(&mut self.evaluator.errors);
            errors.into_iter().for_each(|(span, error)| self.report(span, error));
            return Value::UNKNOWN;
        }
        if field.reading == Reading::Published {
            return value;
        }
        let (converted, errors) = self.fit(|fitter| fitter.field(field, &value));
        let mut reported = Vec::new();
        // What stands in for a failed expression keeps its mark, which is no mistake of its own.
        for error in errors.into_iter().filter(|error| !(failed && error.0.code == Code::Sensitive)) {
            let is_about_key = matches!(error.0.code, Code::UnknownAttribute | Code::Computed | Code::Deprecated);
            let (span, depth) = locate(&attribute.expr, &error.0.path, is_about_key);
            // One expression that gives many bad elements is one mistake.
            if error.0.path[depth..].iter().any(|segment| !matches!(segment, Segment::Field(_))) {
                if reported.contains(&span) {
                    continue;
                }
                reported.push(span);
            }
            let error = match error.0.code {
                Code::InvalidValue | Code::Validation | Code::Sensitive => {
                    let path = spell([&Segment::Field(field.name.clone())].into_iter().chain(&error.0.path));
                    error.prefixed(&format!("invalid `{}`: ", crate::base::text::clip(&path)))
                }
                _ => error,
            };
            self.report(span, self.with_cause(error, &attribute.expr));
        }
        converted
    }

    fn blocks<'i>(&mut self, field: &Field, items: impl Iterator<Item = &'i Item>) -> Value {
        let Some(schema) = field.ty.body().map(|body| &self.evaluator.schema.structs[body]) else {
            return Value::UNKNOWN;
        };
        let (mut blocks, mut first, problems) = (Vec::new(), None, self.problems.len());
        for (item, block) in items.filter_map(|item| Some((item, item.block()?))) {
            let name = block.labels.first().cloned().unwrap_or_default();
            let decode = |this: &mut Self| this.block(schema, &block.body, &block.labels, item.head);
            let value = match field.ty {
                Type::List(_) => self.inside(Segment::Index(blocks.len()), decode),
                Type::Map(_) => self.inside(Segment::Key(name.clone()), decode),
                _ => decode(self),
            };
            first.get_or_insert(item.head);
            blocks.push((name, value));
        }
        let value = match field.ty {
            Type::List(_) => Value::list(blocks.drain(..).map(|(_, block)| block).collect()),
            Type::Map(_) => Value::object(blocks),
            _ => blocks.pop().map_or(Value::UNKNOWN, |(_, block)| block),
        };
        if field.validate.is_some() && self.problems.len() == problems {
            self.fit_at(first.unwrap_or_default(), |fitter| fitter.validate(field.validate, &value));
        }
        value
    }
}
