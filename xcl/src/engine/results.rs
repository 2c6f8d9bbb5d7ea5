//! Reading a lookup, and taking in the computed fields that any call has set.

use xcl_core::diagnostic::Problem;
use xcl_core::resource;
use xcl_core::schema::{Schema, Sort};

use super::call::{Method, Reply};
use super::directory::Directory;
use super::traversal::Evaluated;
use super::walk::{Job, failed};
use super::{Engine, Operation};
use crate::Value;

/// The call that reads a lookup; `None` while something that is configured for it is unknown.
pub(super) fn lookup_job(engine: &Engine, directory: &Directory, lookup: &Evaluated) -> Option<Job> {
    let blank = resource::with_computed(&directory.paths.schema, lookup.sort, &lookup.value, None);
    if !blank.is_known() {
        return None;
    }
    let call = engine.call(Method::Read, &lookup.address, lookup.sort, blank, directory);
    Some(Job { task: lookup.slot, call, intent: None })
}

/// The lookup with the computed fields that its call has set.
pub(super) fn lookup_result(schema: &Schema, lookup: &Evaluated, reply: &Reply) -> Result<Value, Problem> {
    let (value, failure) = with_results(schema, lookup.sort, &lookup.value, None, reply);
    match failure {
        Some(message) => Err(failed(Operation::Read, &lookup.address, &message)),
        None => Ok(value),
    }
}

/// A configured value with the computed fields that a call has set, and why the call failed if it did. A field that
/// cannot hold what was put into it fails the call, and keeps the value that it has in `saved`. The provider of a
/// run-time type sets every field.
pub(super) fn with_results(
    schema: &Schema,
    sort: Sort,
    value: &Value,
    saved: Option<&Value>,
    reply: &Reply,
) -> (Value, Option<String>) {
    let given = resource::with_computed(schema, sort, value, saved);
    if schema.is_run_time(sort) {
        let result = if reply.after.is_null() { given } else { reply.after.clone() };
        return (result, reply.answer.as_ref().err().cloned());
    }
    let result = resource::with_computed(schema, sort, value, Some(&reply.after));
    let (result, unfit) = resource::storable(schema, sort, result, &given);
    let unfit = unfit.map(|error| {
        xcl_core::scrub(&format!("the provider set a value that its field cannot hold: {error}"), [&reply.after])
    });
    (result, reply.answer.as_ref().err().cloned().or(unfit))
}
