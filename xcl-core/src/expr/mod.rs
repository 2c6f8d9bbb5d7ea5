//! The one evaluator of expressions, for `load`, `plan`, `apply` and plain documents.
//!
//! It does not stop at a mistake: it records it and goes on with an unknown value, which causes no further one.

mod budget;
mod call;
mod collections;
pub(crate) mod functions;
mod memo;
mod operators;
mod template;
mod template_file;
mod traverse;
mod unify;

use std::borrow::Cow;

use crate::base::source::{Sources, Span};
use crate::diagnostic::Code;
use crate::host::Host;
use crate::schema::Schema;
use crate::syntax::ast::{Expr, ExprKind, Reference, Step};
use crate::value::Value;
use crate::value::error::ValueError;
pub(crate) use budget::{Budget, STEP};
pub(crate) use memo::Operation;
pub(crate) use traverse::index;

/// What functions may touch.
#[derive(Clone, Copy)]
pub(crate) enum Reach<'a> {
    World(&'a Host),
    /// Nothing outside: a function that would touch it is an error.
    Nothing,
    /// Whatever could differ from one machine or program to the next is unknown.
    Sealed,
}

impl<'a> Reach<'a> {
    /// All that a host allows.
    pub fn of(host: &'a Host) -> Reach<'a> {
        if host.is_closed { Reach::Nothing } else { Reach::World(host) }
    }

    /// The world outside, for a function that cannot do without it.
    fn host(self) -> Result<&'a Host, ValueError> {
        if let Reach::World(host) = self { Ok(host) } else { Err(ValueError::reads_outside(Code::Function)) }
    }
}

/// Gives references their values.
pub(crate) trait References {
    /// The value that a reference starts at, and the steps that are left to take. `None` if what it names is broken.
    fn follow<'r>(&'r self, reference: &'r Reference) -> Option<(Cow<'r, Value>, &'r [Step])>;
}

/// For a text in which each reference is a mistake, which is reported elsewhere.
pub(crate) struct NoReferences;

impl References for NoReferences {
    fn follow<'r>(&'r self, _: &'r Reference) -> Option<(Cow<'r, Value>, &'r [Step])> {
        None
    }
}

pub(crate) struct Evaluator<'a> {
    pub sources: &'a dyn Sources,
    pub schema: &'a Schema,
    pub budget: &'a mut Budget,
    reach: Reach<'a>,
    references: &'a dyn References,
    locals: Vec<Value>,
    /// How many expressions and directives enclose the current one, through template files too.
    depth: usize,
    /// The expression is for a secret, so no message may quote even its literals.
    secret: bool,
    /// Something broken was read: an unknown result need not mean that a provider will compute it.
    pub tainted: bool,
    /// The values that the last `Merged` expression joined.
    pub merged_layers: Vec<Value>,
    /// Whether the strings that templates build are normalised to NFC.
    pub normalises: bool,
    pub errors: Vec<(Span, ValueError)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        sources: &'a dyn Sources,
        schema: &'a Schema,
        reach: Reach<'a>,
        references: &'a dyn References,
        budget: &'a mut Budget,
    ) -> Self {
        Evaluator {
            sources,
            schema,
            budget,
            reach,
            references,
            locals: Vec::new(),
            depth: 0,
            secret: false,
            tainted: false,
            merged_layers: Vec::new(),
            normalises: true,
            errors: Vec::new(),
        }
    }

    /// Evaluates a whole attribute's value.
    pub fn attribute(&mut self, expr: &Expr, secret: bool) -> Value {
        self.secret = secret;
        self.evaluate(expr)
    }

    fn evaluate(&mut self, expr: &Expr) -> Value {
        if self.charge(expr.span, |budget| budget.spend(STEP)).is_none() {
            return Value::UNKNOWN;
        }
        self.depth += 1;
        let value = self.evaluate_kind(expr);
        self.depth -= 1;
        value
    }

    fn evaluate_kind(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::Literal(value) => value.clone(),
            ExprKind::Local(place) => self.locals.get(*place).cloned().unwrap_or(Value::UNKNOWN),
            ExprKind::Template(parts) => self.template(expr.span, parts),
            ExprKind::List(items) => self.list(expr.span, items),
            ExprKind::Object(entries) => self.object(expr.span, entries),
            ExprKind::Reference(reference) => match self.references.follow(reference) {
                Some((start, steps)) => self.traverse(&start, steps),
                None => self.broken(),
            },
            ExprKind::Traverse(traversal) => {
                let base = self.evaluate(&traversal.0);
                self.traverse(&base, &traversal.1)
            }
            ExprKind::Call(call) => self.call(expr.span, call),
            ExprKind::Negate(operand) => self.negate(operand),
            ExprKind::Not(operand) => self.not(operand),
            ExprKind::Binary(operator, operands) => self.binary(expr.span, *operator, operands),
            ExprKind::Conditional(parts) => self.conditional(parts),
            ExprKind::For(each) => self.for_each(expr.span, each),
            ExprKind::Merged(layers) => self.merged(expr.span, layers),
            ExprKind::Broken(_) => self.broken(),
        }
    }

    /// The world outside, if functions may touch it.
    pub fn host(&self) -> Option<&'a Host> {
        if let Reach::World(host) = self.reach { Some(host) } else { None }
    }

    fn broken(&mut self) -> Value {
        self.tainted = true;
        Value::UNKNOWN
    }

    /// Records a mistake, and gives the value to go on with. `secret` says whether one was involved.
    fn fail(&mut self, span: Span, error: ValueError, secret: bool) -> Value {
        self.errors.push((span, error.redacted_if(secret || self.secret)));
        Value::UNKNOWN.marked_if(secret)
    }

    /// Draws on the budget. Running out is reported once.
    pub fn charge<T>(&mut self, span: Span, pay: impl FnOnce(&mut Budget) -> Result<T, ValueError>) -> Option<T> {
        if self.budget.exhausted {
            self.tainted = true;
            return None;
        }
        pay(self.budget).map_err(|error| self.fail(span, error, false)).ok()
    }

    /// Pays for a value that was just built of `bytes` new bytes, and checks it against the limits.
    fn built(&mut self, span: Span, value: Value, bytes: u64) -> Value {
        self.charge(span, |budget| budget.admit(&value).and_then(|()| budget.spend(bytes)))
            .map_or(Value::UNKNOWN, |()| value)
    }

    /// Evaluates something whose mistakes do not count, and says whether it had any. A limit that was met stays
    /// reported if `keep_limits`, and a spent budget always does.
    fn tentatively(&mut self, expr: &Expr, keep_limits: bool) -> (Value, bool) {
        let before = self.errors.len();
        let value = self.evaluate(expr);
        let failed = self.errors.len() > before;
        let kept: Vec<_> = self
            .errors
            .drain(before..)
            .filter(|(_, error)| !error.can_be_caught() && (keep_limits || self.budget.exhausted))
            .collect();
        self.errors.extend(kept);
        (value, failed)
    }

    /// Evaluates and converts an operand. It is `None` when unknown or at fault; `secret` is set if it is one.
    fn operand<T>(
        &mut self,
        expr: &Expr,
        secret: &mut bool,
        convert: impl FnOnce(&Value) -> Result<T, ValueError>,
    ) -> Option<T> {
        let value = self.evaluate(expr);
        self.convert(expr.span, &value, secret, convert)
    }

    fn convert<T>(
        &mut self,
        span: Span,
        value: &Value,
        secret: &mut bool,
        convert: impl FnOnce(&Value) -> Result<T, ValueError>,
    ) -> Option<T> {
        *secret |= value.is_marked();
        if value.is_unknown() {
            return None;
        }
        let plain = value.unmarked();
        let bits = plain.as_number().map_or(0, |number| number.bits());
        if bits > 0 || plain.as_str().is_some() {
            self.charge(span, |budget| budget.compute(bits).and_then(|()| budget.read(plain)))?;
        }
        convert(plain).map_err(|error| self.fail(span, error, value.is_marked())).ok()
    }
}
