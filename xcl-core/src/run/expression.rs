//! Evaluates an expression that stands in no file.

use std::sync::Arc;

use super::body::{Decoder, Unexplained};
use super::view::View;
use super::{Evaluation, reach};
use crate::base::source::Source;
use crate::diagnostic::{Error, Problem, conclude};
use crate::expr::{Budget, Evaluator, NoReferences, Reach};
use crate::program::Program;
use crate::program::bind::Checker;
use crate::program::bindings::Bindings;
use crate::program::resolve::Resolver;
use crate::syntax::{Options, parse_expression};
use crate::value::Value;

/// A text as if it were a file beside the root's.
fn source(program: &Program, text: &str) -> Result<Arc<Source>, Problem> {
    let first_file = program.root().files.first();
    let beside = first_file.map(|file| file.parsed.source.directory.join("-")).unwrap_or_default();
    Ok(Source::new(None, &beside, 0, program.host.inline(text)?.text.clone()))
}

/// The value of an expression that has no references, or the message of its first mistake.
pub(super) fn constant(program: &Program, text: &str, reach: Reach<'_>, budget: &mut Budget) -> Result<Value, String> {
    let message = |problem: Problem| problem.0.message().to_owned();
    let source = source(program, text).map_err(message)?;
    let (expr, ids) = parse_expression(&source, Options::language(&program.host.limits)).map_err(message)?;
    let bindings = Bindings::new(source.id, &[ids]);
    let mut checker = Checker::new(&program.schema, None, &source, &bindings);
    checker.expression(&expr, false);
    let problems = checker.finish();
    let evaluator = Evaluator::new(&source, &program.schema, reach, &NoReferences, budget);
    let mut decoder = Decoder::new(evaluator, &bindings, Value::NULL, &Unexplained);
    let (value, _) = decoder.expression(&expr, false);
    problems.into_iter().chain(decoder.problems).next().map_or(Ok(value), |problem| Err(message(problem)))
}

impl Evaluation {
    /// Evaluates an expression as if it stood in the root, after everything else.
    pub fn expression(&self, text: &str) -> Result<Value, Error> {
        let program = &*self.program;
        let (schema, limits) = (&*program.schema, &program.host.limits);
        let source = source(program, text).map_err(Problem::into_error)?;
        let (expr, ids) = parse_expression(&source, Options::language(limits)).map_err(Problem::into_error)?;
        source.exposure().plain.push(expr.span);
        let resolver = Resolver { schema, scope: &program.root().scope, modules: &program.modules };
        let bindings = Bindings::new(source.id, &[ids]);
        let mut checker = Checker::new(schema, Some(resolver), &source, &bindings);
        checker.expression(&expr, false);
        let mut problems = checker.finish();
        let view = View { program, slots: &self.slots, given: &self.given, module: 0, bindings: &bindings, each: None };
        let mut budget = Budget::new(limits, 1);
        let evaluator = Evaluator::new(&source, schema, reach(program, self.purpose), &view, &mut budget);
        let mut decoder = Decoder::new(evaluator, &bindings, Value::NULL, &Unexplained);
        let (value, _) = decoder.expression(&expr, false);
        problems.append(&mut decoder.problems);
        conclude(problems, limits).map(|_| value)
    }
}
