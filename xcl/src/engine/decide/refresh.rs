//! Reading a resource: one that state has, or one to adopt.

use xcl_core::diagnostic::{Code, Problem};
use xcl_core::resource;
use xcl_core::schema::{Schema, Sort};

use crate::engine::call::{Answer, Method, Reply};
use crate::engine::saved::Saved;
use crate::engine::traversal::Evaluated;
use crate::engine::walk::failed;
use crate::{Address, Operation, Value};

/// The resource as a read has found it; `None` if it is gone. The error is a text without secrets.
fn found(schema: &Schema, sort: Sort, given: &Value, reply: Reply) -> Result<Option<Value>, String> {
    if reply.answer? == Answer::Gone {
        return Ok(None);
    }
    if schema.is_run_time(sort) {
        return Ok(Some(reply.after));
    }
    let present = resource::with_drift(given, &reply.before, &reply.after);
    if reply.before != reply.after
        && let Err(error) = schema.build(sort, &present)
    {
        let message = format!("the provider set a value that its field cannot hold: {error}");
        return Err(xcl_core::scrub(&message, [&reply.after]));
    }
    Ok(Some(present))
}

/// A saved resource as it is now; `None` if it is gone.
pub(super) fn refreshed(schema: &Schema, saved: &Saved, reply: Reply) -> Result<Option<Value>, Problem> {
    let record = &saved.record;
    match (found(schema, saved.sort, &record.value, reply), &record.history.moved_from) {
        (Ok(None), Some(from)) => Err(gone_after_move(&record.address, from)),
        (Ok(present), _) => Ok(present),
        // It may lack the computed fields that a read needs, and is destroyed in any case.
        (Err(_), _) if saved.is_half_made() => Ok(Some(record.value.clone())),
        (Err(message), _) => Err(failed(Operation::Read, &record.address, &message)),
    }
}

fn gone_after_move(address: &Address, from: &str) -> Problem {
    Problem::new(Code::Provider, format!("{address} was moved from {from}, and its provider does not find it there"))
        .note("the provider may know the resource by its label, which a move changes; then rename the resource itself too, or undo the move")
        .note("if it is really gone, forget it with `state rm`")
        .entity(address)
}

/// The call that finds a resource that is to be adopted, and the entity that it is given.
pub(super) fn to_adopt(schema: &Schema, entity: &Evaluated, values: &Value) -> Result<(Method, Value), Problem> {
    if schema.is_run_time(entity.sort) {
        return Ok((
            Method::Import { id: values.clone() },
            resource::with_computed(schema, entity.sort, &entity.value, None),
        ));
    }
    let given = resource::with_computed(schema, entity.sort, &entity.value, Some(values));
    if given.is_known() && values.is_known() {
        return Ok((Method::Read, given));
    }
    let problem = failed("import", &entity.address, "it has a value that is not known until something else is applied");
    Err(problem.note("apply what it reads first, with --target"))
}

/// The resource that is adopted.
pub(super) fn adopted(schema: &Schema, entity: &Evaluated, given: &Value, reply: Reply) -> Result<Value, Problem> {
    match found(schema, entity.sort, given, reply) {
        Ok(Some(present)) => Ok(present),
        Ok(None) => {
            let given = if schema.is_run_time(entity.sort) { "the `id`" } else { "its fields and the `values`" };
            Err(failed("import", &entity.address, "its provider does not find it")
                .note(format!("check {given} of the `import` block; without that block it is created")))
        }
        Err(message) => Err(failed("import", &entity.address, &message)),
    }
}
