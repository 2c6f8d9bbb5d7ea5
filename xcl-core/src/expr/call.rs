//! Function calls: counts the arguments, and carries unknown and sensitive marks around the function.

use std::borrow::Cow;

use super::functions::{self, Arguments, BuiltIn, Implementation};
use super::{Budget, Evaluator, Operation, Reach};
use crate::base::source::{Source, Span};
use crate::base::suggest;
use crate::base::text::clip;
use crate::convert::fit::{Fitter, is_opaque};
use crate::diagnostic::Code;
use crate::schema::Function;
use crate::syntax::ast::{Call, Expr};
use crate::value::Value;
use crate::value::collection::VALUE_BYTES;
use crate::value::error::ValueError;

/// The arguments of one call may together be this many times the limit for a value.
const ARGUMENTS: u64 = 4;

fn failed(message: String) -> ValueError {
    ValueError::coded(Code::Function, message)
}

fn check_count(name: &str, (least, most): (usize, usize), given: usize) -> Result<(), ValueError> {
    let wanted = match (least, most) {
        _ if (least..=most).contains(&given) => return Ok(()),
        (_, usize::MAX) => format!("at least {least}"),
        _ if least == most => least.to_string(),
        _ => format!("{least} to {most}"),
    };
    let noun = if wanted.ends_with(" 1") || wanted == "1" { "argument" } else { "arguments" };
    Err(failed(format!("`{name}` takes {wanted} {noun}, and is given {given}")))
}

fn check_usage(function: &BuiltIn, given: usize) -> Result<(), ValueError> {
    check_count(function.name, function.arity(), given).map_err(|error| error.note(format!("usage: {function}")))
}

/// The bytes of the lists and objects in a result that nothing else holds, which the function therefore built.
fn fresh_bytes(value: &Value) -> u64 {
    if value.is_unshared() {
        value.parts().iter().map(|part| VALUE_BYTES + fresh_bytes(part)).sum::<u64>() + VALUE_BYTES
    } else {
        0
    }
}

/// The arguments of a call, with the elements of the last in its place if `...` follows it.
fn spread<'v>(call: &Call, values: &'v [Value], budget: &mut Budget) -> Result<Cow<'v, [Value]>, ValueError> {
    let Some((list, others)) = values.split_last().filter(|_| call.spread) else { return Ok(values.into()) };
    let elements = list.unmarked().parts();
    budget.spend(VALUE_BYTES * elements.len() as u64)?;
    Ok([others, elements].concat().into())
}

/// Runs a built-in function, and pays for it.
fn run(
    function: &BuiltIn,
    values: &[Value],
    budget: &mut Budget,
    reach: Reach<'_>,
    source: &Source,
) -> Result<Value, ValueError> {
    let is_known = values.iter().all(Value::is_known);
    let (run, reads_whole) = match (function.implementation, reach) {
        (Implementation::Mark(_), _) => return budget.reveal(&values[0]),
        (Implementation::Shape(run), _) if !values.iter().any(Value::is_unknown) => (run, false),
        (Implementation::Outside(_), Reach::Nothing) => return reach.host().map(|_| Value::UNKNOWN),
        (Implementation::Whole(run), _) if is_known => (run, true),
        (Implementation::Selective(run) | Implementation::Outside(run), _) if is_known => (run, false),
        (Implementation::Absent(feature), _) => return Err(ValueError::left_out("this function", feature)),
        _ => return Ok(Value::UNKNOWN),
    };
    let size = values.iter().fold(0, |size, value| value.summary().size.saturating_add(size));
    budget.room(size / ARGUMENTS)?;
    let mut values = Cow::Borrowed(values);
    let keeps_marks = matches!(function.implementation, Implementation::Shape(_));
    let marks_result = keeps_marks && values.iter().any(Value::is_marked);
    if marks_result {
        values = values.iter().map(|value| value.unmarked().clone()).collect();
    } else if !keeps_marks && values.iter().any(Value::is_sensitive) {
        values = values.iter().map(|value| budget.reveal(value)).collect::<Result<_, _>>()?;
    }
    if reads_whole {
        values.iter().try_for_each(|value| budget.read(value))?;
    }
    let host = if let Reach::World(host) = reach { Some(host) } else { None };
    let result = match run(&mut Arguments { values: &values, budget, host, source }) {
        // What it stumbled on may be a part that is not known yet.
        Err(error) if !is_known && !error.is_limit() => return Ok(Value::UNKNOWN),
        other => other?,
    };
    budget.admit(&result)?;
    budget.spend(if reads_whole { result.summary().size } else { fresh_bytes(&result) })?;
    Ok(result.marked_if(marks_result))
}

impl Evaluator<'_> {
    pub(super) fn call(&mut self, span: Span, call: &Call) -> Value {
        let schema = self.schema;
        let (own, built_in) = (schema.functions.get(&call.name), functions::find(&call.name));
        match (own, built_in) {
            // At compile time the program's functions are not known, and one of them may have any name.
            _ if matches!(self.reach, Reach::Sealed) => Value::UNKNOWN,
            (Some(function), _) => self.call_own(span, call, function),
            (None, Some(function)) => match function.implementation {
                Implementation::Try | Implementation::Can => self.attempt(span, call, function),
                Implementation::TemplateFile | Implementation::TemplateString => {
                    self.call_template_file(span, call, function)
                }
                _ => self.call_built_in(span, call, function),
            },
            (None, None) => {
                let known = functions::all()
                    .map(|function| function.name)
                    .chain(schema.functions.keys().map(|name| name.as_str()));
                // A function's name is no secret, whatever its result is for.
                let error = failed(format!("unknown function `{}`", clip(&call.name)));
                self.errors.push((call.name_span, error.correct(suggest::correction(&call.name, known))));
                self.arguments(call);
                Value::UNKNOWN
            }
        }
    }

    /// The arguments as they are written, and whether any is sensitive. `None` if their number is unknown.
    fn arguments(&mut self, call: &Call) -> (Option<Vec<Value>>, bool) {
        let values: Vec<Value> = call.arguments.iter().map(|argument| self.evaluate(argument)).collect();
        let secret = values.iter().any(Value::is_sensitive);
        if let Some((list, written)) = values.last().filter(|_| call.spread).zip(call.arguments.last()) {
            let is_list = |list: &Value| list.to_list().map(drop).map_err(|error| error.prefixed("`...` "));
            if self.convert(written.span, list, &mut false, is_list).is_none() {
                return (None, secret);
            }
        }
        (Some(values), secret)
    }

    /// Gives a function's result the marks of its arguments, or reports its error at the argument at fault.
    pub(super) fn settle(&mut self, span: Span, call: &Call, result: Result<Value, ValueError>, secret: bool) -> Value {
        let error = match result {
            Ok(value) => return value.marked_if(secret),
            Err(error) => error,
        };
        let at: Option<&Expr> = error.0.argument.and_then(|index| call.arguments.get(index).or(call.arguments.last()));
        self.fail(at.map_or(span, |argument| argument.span), error, secret)
    }

    fn call_built_in(&mut self, span: Span, call: &Call, function: &BuiltIn) -> Value {
        let outer = self.secret;
        self.secret |= matches!(function.implementation, Implementation::Mark(true));
        let (values, secret) = self.arguments(call);
        self.secret = outer;
        let Some(values) = values.filter(|_| !self.budget.exhausted) else { return Value::UNKNOWN.marked_if(secret) };
        let (reach, source) = (self.reach, self.sources.of(span));
        let compute = |budget: &mut Budget| {
            let values = spread(call, &values, budget)?;
            check_usage(function, values.len())?;
            run(function, &values, budget, reach, source).map_err(|error| function.explain(error))
        };
        let result = match function.implementation {
            // What these give depends on more than their arguments, so they keep what they can themselves.
            Implementation::Outside(_) => compute(self.budget),
            _ if call.spread => self.budget.remember(Operation::SpreadCall(function.name), &values, compute),
            _ => self.budget.remember(Operation::Call(function.name), &values, compute),
        };
        match (result, function.implementation) {
            (Ok(value), Implementation::Mark(mark)) => value.marked_if(mark),
            (Ok(value), Implementation::Shape(_)) if !value.is_unknown() => {
                value.marked_if(values.iter().any(Value::is_marked))
            }
            (result, _) => self.settle(span, call, result, secret),
        }
    }

    fn call_template_file(&mut self, span: Span, call: &Call, function: &BuiltIn) -> Value {
        let (values, secret) = self.arguments(call);
        let Some(values) = values.filter(|_| !self.budget.exhausted) else { return Value::UNKNOWN.marked_if(secret) };
        match spread(call, &values, self.budget).and_then(|values| check_usage(function, values.len()).map(|()| values))
        {
            Ok(values) => self.template_file(span, call, function, &values, secret),
            Err(error) => self.fail(span, error, secret),
        }
    }

    /// `try` and `can`, which evaluate their arguments themselves.
    fn attempt(&mut self, span: Span, call: &Call, function: &BuiltIn) -> Value {
        let misused = match check_count(function.name, function.arity(), call.arguments.len()) {
            Ok(()) if call.spread => Err(failed(format!("`{}` cannot take `...`", function.name))),
            counted => counted,
        };
        if let Err(error) = misused {
            return self.fail(span, error, false);
        }
        let (is_can, errors, mut secret) =
            (matches!(function.implementation, Implementation::Can), self.errors.len(), false);
        for argument in &call.arguments {
            let (value, has_failed) = self.tentatively(argument, true);
            secret |= value.is_sensitive();
            let result = match (has_failed, is_can) {
                _ if self.errors.len() > errors || (!has_failed && !value.is_known()) => Value::UNKNOWN,
                (_, true) => (!has_failed).into(),
                (false, false) => value,
                (true, false) => continue,
            };
            return result.marked_if(secret);
        }
        self.fail(span, failed("every argument of `try` fails".to_owned()), secret)
    }

    fn call_own(&mut self, span: Span, call: &Call, function: &Function) -> Value {
        let (values, secret) = self.arguments(call);
        let Some(values) = values.filter(|_| !self.budget.exhausted) else { return Value::UNKNOWN.marked_if(secret) };
        let count = function.parameters.len();
        let arity = if function.is_variadic { (count.saturating_sub(1), usize::MAX) } else { (count, count) };
        let result = spread(call, &values, self.budget).and_then(|values| {
            check_count(&call.name, arity, values.len())?;
            self.run_own(function, &values).map_err(|error| functions::explain(&call.name, None, error))
        });
        self.settle(span, call, result, secret)
    }

    fn run_own(&mut self, function: &Function, values: &[Value]) -> Result<Value, ValueError> {
        let mut converted = Vec::with_capacity(values.len());
        let types = function.parameters.iter().chain(function.parameters.last().into_iter().cycle());
        for (index, (ty, value)) in types.zip(values).enumerate() {
            self.budget.spend(value.summary().size)?;
            let mut fitter = Fitter::new(self.schema, &self.budget.limits, Value::NULL);
            converted.push(fitter.value(ty, &value.reveal()));
            if let Some(error) = fitter.errors.into_iter().find(|error| error.0.code != Code::Deprecated) {
                return Err(error.at_argument(index));
            }
        }
        let is_skipped = function.is_remote && self.budget.skips_remote_calls;
        let Some(run) = function.call.as_ref().filter(|_| !is_skipped && converted.iter().all(Value::is_known)) else {
            return Ok(Value::UNKNOWN);
        };
        let secret = converted.iter().any(Value::is_sensitive);
        let result = run(&converted).map_err(|error| error.redacted_if(secret))?;
        self.budget.admit(&result)?;
        self.budget.spend(result.summary().size)?;
        if is_opaque(&result) {
            return Err(ValueError::invalid("it returns NaN, or another value that the language cannot express"));
        }
        Ok(result.marked_if(secret))
    }
}
