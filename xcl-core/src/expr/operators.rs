//! Unary, binary and conditional operators.

use super::{Budget, Evaluator, Operation};
use crate::base::source::Span;
use crate::syntax::ast::{Expr, Operator};
use crate::value::Value;
use crate::value::error::{FaultKind, ValueError};
use crate::value::number::{NotANumber, Number};

fn finish(result: Option<impl Into<Value>>, secret: bool) -> Value {
    result.map_or(Value::UNKNOWN, Into::into).marked_if(secret)
}

/// Whether a value is a string that does not convert to a number.
fn is_text(value: &Value, digits: usize) -> bool {
    let text = value.unmarked().as_str();
    text.is_some_and(|text| matches!(Number::parse(text, digits), Err(NotANumber::Invalid)))
}

fn joined_with_plus() -> ValueError {
    ValueError::invalid("`+` adds numbers, and does not join strings")
        .note("write one string, with each value inside `${…}`: \"text${type.name}\"")
}

impl Evaluator<'_> {
    pub(super) fn negate(&mut self, operand: &Expr) -> Value {
        let (mut secret, digits) = (false, self.budget.limits.number_digits);
        let number = self.operand(operand, &mut secret, |value| value.to_number(digits));
        finish(number.map(|number| Value::number(number.neg())), secret)
    }

    pub(super) fn not(&mut self, operand: &Expr) -> Value {
        let mut secret = false;
        let flag = self.operand(operand, &mut secret, Value::to_bool);
        finish(flag.map(|flag| !flag), secret)
    }

    pub(super) fn binary(&mut self, span: Span, operator: Operator, [left, right]: &[Expr; 2]) -> Value {
        match operator {
            Operator::And | Operator::Or => self.logical(operator == Operator::Or, left, right),
            Operator::Equal | Operator::NotEqual => {
                let operands = [self.evaluate(left), self.evaluate(right)];
                self.equality(span, operator == Operator::Equal, &operands)
            }
            _ => {
                let errors_before = self.errors.len();
                let (first, second, digits) =
                    (self.evaluate(left), self.evaluate(right), self.budget.limits.number_digits);
                let (mut secret, errors) = (second.is_marked(), self.errors.len());
                if operator == Operator::Add && [&first, &second].into_iter().any(|value| is_text(value, digits)) {
                    secret |= first.is_marked();
                    // `"a" + "b" + "c"` is one mistake.
                    if errors > errors_before {
                        return Value::UNKNOWN.marked_if(secret);
                    }
                    return self.fail(span, joined_with_plus(), secret);
                }
                let first = self.convert(left.span, &first, &mut secret, |value| value.to_number(digits));
                // `"a" < "b"` is one mistake.
                let second = if self.errors.len() > errors { Value::UNKNOWN } else { second };
                match (first, self.convert(right.span, &second, &mut secret, |value| value.to_number(digits))) {
                    (Some(a), Some(b)) => self.arithmetic(span, operator, &a, &b, secret),
                    _ => Value::UNKNOWN.marked_if(secret),
                }
            }
        }
    }

    /// `decisive` is the left operand that settles the result alone.
    fn logical(&mut self, decisive: bool, left: &Expr, right: &Expr) -> Value {
        let mut secret = false;
        let result = match self.operand(left, &mut secret, Value::to_bool) {
            Some(first) if first == decisive => Some(first),
            Some(_) => self.operand(right, &mut secret, Value::to_bool),
            None => None,
        };
        finish(result, secret)
    }

    fn equality(&mut self, span: Span, equal: bool, operands: &[Value; 2]) -> Value {
        let [left, right] = operands;
        let smaller = if left.summary().size < right.summary().size { left } else { right };
        let compare = |budget: &mut Budget| budget.read(smaller).map(|()| (left == right).into());
        let are_equal = self.charge(span, |budget| budget.remember(Operation::Compare, operands, compare));
        // A list or an object is not null, whatever its parts turn out to be.
        let settled = |a: &Value, b: &Value| a.unmarked().is_null() && !b.is_unknown();
        let known = (left.is_known() && right.is_known()) || settled(left, right) || settled(right, left);
        let result = are_equal.filter(|_| known).map(|are_equal| are_equal.as_bool() == Some(equal));
        finish(result, left.is_sensitive() || right.is_sensitive())
    }

    fn arithmetic(&mut self, span: Span, operator: Operator, a: &Number, b: &Number, secret: bool) -> Value {
        let number = match operator {
            Operator::Add => Some(a.add(b)),
            Operator::Subtract => Some(a.sub(b)),
            Operator::Multiply => Some(a.mul(b)),
            Operator::Divide => a.div(b),
            Operator::Remainder => a.rem(b),
            Operator::Less => return finish(Some(a < b), secret),
            Operator::LessOrEqual => return finish(Some(a <= b), secret),
            Operator::Greater => return finish(Some(a > b), secret),
            _ => return finish(Some(a >= b), secret),
        };
        let Some(number) = number else { return self.fail(span, ValueError::invalid("division by zero"), secret) };
        let paid = self.charge(span, |budget| budget.compute(a.bits().max(b.bits())));
        paid.map_or(Value::UNKNOWN, |()| self.built(span, Value::number(number), 0)).marked_if(secret)
    }

    pub(super) fn conditional(&mut self, [condition, if_true, if_false]: &[Expr; 3]) -> Value {
        let mut secret = false;
        let Some(choice) = self.operand(condition, &mut secret, Value::to_bool) else {
            return Value::UNKNOWN.marked_if(secret);
        };
        let (taken, other) = if choice { (if_true, if_false) } else { (if_false, if_true) };
        // Which branch a message is about would tell the condition.
        let outer = self.secret;
        self.secret |= secret;
        let (value, tainted) = (self.evaluate(taken), self.tainted);
        let (other, failed) = self.tentatively(other, false);
        (self.secret, self.tainted) = (outer, tainted);
        if failed || other.is_null() { value } else { self.unify(if_true.span.to(if_false.span), &[value, other]) }
            .marked_if(secret)
    }

    /// The result that a conditional takes, in the type that it has in common with the other.
    fn unify(&mut self, span: Span, results: &[Value; 2]) -> Value {
        let [taken, other] = results;
        if self.budget.exhausted {
            return self.broken();
        }
        let unified =
            self.budget.remember(Operation::Unify, results, |budget| match budget.common_type(&[taken, other]) {
                Ok(common) => budget.convert(&common, taken),
                Err(error) if error.0.kind == FaultKind::UnlikeObjects => Ok(taken.clone()),
                Err(error) if error.is_limit() => Err(error),
                Err(error) => Err(error.prefixed("the two results of this condition do not match: ")),
            });
        unified.unwrap_or_else(|error| self.fail(span, error, taken.is_sensitive()))
    }
}
