//! One file read as one block, for a program that has a single settings file.

use std::sync::Arc;

use super::body::{Decoder, Unexplained};
use super::unreadable;
use crate::base::limits::Limits;
use crate::base::source::{Source, Span};
use crate::convert::Block;
use crate::diagnostic::{Diagnostic, Error, Problem, conclude};
use crate::expr::{Budget, Evaluator, NoReferences, Reach};
use crate::host::Host;
use crate::program::bind::Checker;
use crate::schema::{Schema, table};
use crate::syntax::{Options, parse_file};
use crate::value::Value;

/// Reads a source as a `T`, and gives the warnings too. Without a host, functions touch nothing outside.
pub fn read<T: Block>(source: Arc<Source>, schema: Schema, host: Option<&Host>) -> Result<(T, Vec<Diagnostic>), Error> {
    let (value, warnings) = evaluate(source, schema, T::__XCL_STRUCT, host)?;
    Ok((T::from_value(&value).map_err(|error| unreadable(&error).into_error())?, warnings))
}

fn evaluate(
    source: Arc<Source>,
    mut schema: Schema,
    root: &'static table::Struct,
    host: Option<&Host>,
) -> Result<(Value, Vec<Diagnostic>), Error> {
    let root = schema.add_root(root).map_err(Problem::into_error)?;
    let limits = host.map_or(&Limits::DEFAULT, |host| &host.limits);
    let (file, mut problems) = parse_file(source, Options::language(limits));
    let mut checker = Checker::new(&schema, None, &file.source, file.ids);
    checker.file(&schema.structs[root], &file);
    let (bindings, found) = checker.finish();
    problems.extend(found);
    let mut value = Value::UNKNOWN;
    if !file.body.damaged && !file.incomplete {
        let mut budget = Budget::new(limits, file.body.items.len());
        let reach = host.map_or(Reach::Nothing, Reach::World);
        let evaluator = Evaluator::new(&file.source, &schema, reach, &NoReferences, &mut budget);
        let mut decoder = Decoder::new(evaluator, &bindings, Value::NULL, &Unexplained);
        value = decoder.block(&schema.structs[root], &file.body, &[], Span::default());
        problems.append(&mut decoder.problems);
    }
    // A function that was read from a schema's JSON has no body to call.
    if !value.is_known() && !problems.iter().any(Problem::is_error) {
        problems.push(unreadable(&value.unfit("known values")));
    }
    conclude(problems, limits).map(|warnings| (value, warnings))
}
