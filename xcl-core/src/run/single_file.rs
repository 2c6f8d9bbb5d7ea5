//! One file read as one block, for a program that has a single settings file.

use std::path::Path;
use std::sync::Arc;

use super::body::{Decoder, Unexplained};
use super::{Evaluation, Purpose, unreadable};
use crate::base::limits::Limits;
use crate::base::source::{Source, Span};
use crate::convert::Block;
use crate::diagnostic::{Diagnostic, Error, Problem, conclude};
use crate::expr::{Budget, Evaluator, NoReferences, Reach};
use crate::host::Host;
use crate::program::bind::Checker;
use crate::program::{Inputs, Program};
use crate::schema::{Kind, Schema, Sort, table};
use crate::syntax::{Options, parse_file};
use crate::value::Value;

/// Reads a source as a `T`. It can have no references, and its functions touch nothing outside.
pub fn read<T: Block>(source: Arc<Source>) -> Result<T, Error> {
    typed(&evaluate(source, T::__XCL_STRUCT)?)
}

/// Loads a file whose top level is a `T`, with its variables, locals and layers, and gives the warnings too.
pub fn load<T: Block>(
    mut schema: Schema,
    host: Host,
    path: &Path,
    inputs: &Inputs,
) -> Result<(T, Vec<Diagnostic>), Error> {
    schema.settings = Some(Kind::settings(schema.add_root(T::__XCL_STRUCT).map_err(Problem::into_error)?));
    schema.is_single_file = true;
    let program = Arc::new(Program::new(Arc::new(schema), host, path, inputs));
    let mut evaluation = Evaluation::complete(program, Purpose::Load);
    let warnings = evaluation.conclude()?;
    let settings = evaluation.entries().into_iter().find(|entry| entry.sort == Sort::Settings);
    Ok((typed(&settings.map_or(Value::UNKNOWN, |entry| entry.value))?, warnings))
}

fn typed<T: Block>(value: &Value) -> Result<T, Error> {
    // A function that was read from a schema's JSON has no body to call.
    let read = if value.is_known() { T::from_value(value) } else { Err(value.unfit("known values")) };
    read.map_err(|error| unreadable(&error).into_error())
}

fn evaluate(source: Arc<Source>, root: &'static table::Struct) -> Result<Value, Error> {
    let mut schema = Schema::default();
    let root = schema.add_root(root).map_err(Problem::into_error)?;
    let limits = &Limits::DEFAULT;
    let (file, mut problems) = parse_file(source, Options::language(limits));
    let mut checker = Checker::new(&schema, None, &file.source, file.ids);
    checker.file(&schema.structs[root], &file);
    let (bindings, found) = checker.finish();
    problems.extend(found);
    let mut value = Value::UNKNOWN;
    if !file.body.damaged && !file.incomplete {
        let mut budget = Budget::new(limits, file.body.items.len());
        let evaluator = Evaluator::new(&file.source, &schema, Reach::Nothing, &NoReferences, &mut budget);
        let mut decoder = Decoder::new(evaluator, &bindings, Value::NULL, &Unexplained);
        value = decoder.block(&schema.structs[root], &file.body, &[], Span::default());
        problems.append(&mut decoder.problems);
    }
    conclude(problems, limits).map(|_| value)
}
