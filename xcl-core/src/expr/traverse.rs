//! Reading the parts of a value: `.name`, `[index]` and splats.

use super::{Evaluator, Operation, STEP};
use crate::base::suggest;
use crate::base::text::clip;
use crate::base::words::DISABLED;
use crate::convert::reference::meta_of;
use crate::schema;
use crate::syntax::ast::{Step, StepKind};
use crate::value::collection::{Object, Role, VALUE_BYTES};
use crate::value::error::ValueError;
use crate::value::{Repr, Value};

fn member<'v>(object: &'v Object, key: &str) -> Result<&'v Value, ValueError> {
    object.get(key).ok_or_else(|| {
        let near = suggest::subtraction(key, |left| object.get(left).is_some())
            .or_else(|| suggest::correction_sorted(key, &object.keys));
        let mut message = format!("there is no `{}` here", clip(key));
        if near.is_none() && !object.keys.is_empty() {
            message += &format!(", only {}", suggest::listing(object.keys.iter().map(|key| key.as_str())));
        }
        let error = ValueError::invalid("there is no such key here").detailed(message).correct(near);
        if object.role == Role::Instances {
            return error.note("the block has `for_each`, so the key of an enabled instance comes first: [\"key\"]");
        }
        error
    })
}

/// `collection[key]`, for a collection and a key without marks of their own.
pub(crate) fn index<'v>(collection: &'v Value, key: &Value, digits: usize) -> Result<&'v Value, ValueError> {
    match &collection.0 {
        Repr::Object(object) => member(object, &key.to_text().map_err(|error| error.prefixed("invalid key: "))?),
        Repr::List(list) => {
            let position = key.to_number(digits).map_err(|error| error.prefixed("invalid index: "))?;
            position.to_integer().and_then(|position: usize| list.items().get(position)).ok_or_else(|| {
                let range = match list.items().len() {
                    0 => "the list is empty".to_owned(),
                    length => format!("the list's indexes are 0 to {}", length - 1),
                };
                let message = format!("there is no element {}: {range}", clip(&position.to_string()));
                ValueError::invalid("the list has no such element").detailed(message)
            })
        }
        _ => Err(ValueError::invalid(format!("{} has no elements", collection.kind())).about(collection)),
    }
}

fn attribute<'v>(value: &'v Value, name: &str) -> Result<&'v Value, ValueError> {
    let error = || ValueError::invalid(format!("cannot read `{}` of {}", clip(name), value.kind())).about(value);
    match &value.0 {
        // The name is written in the open, so it may be shown even where the keys are secret.
        Repr::Object(object) => member(object, name).map_err(|mut error| {
            error.0.safe_message = format!("there is no `{}` here", clip(name));
            error
        }),
        Repr::List(_) => Err(error().note("pick an element first with [0], or all of them with [*]")),
        _ => Err(error()),
    }
}

impl Evaluator<'_> {
    pub(super) fn traverse(&mut self, base: &Value, mut steps: &[Step]) -> Value {
        let (mut value, mut secret) = (base.clone(), false);
        while let [step, rest @ ..] = steps {
            secret |= value.is_marked();
            steps = rest;
            let current = value.unmarked();
            let next = match &step.kind {
                _ if self.charge(step.span, |budget| budget.spend(STEP / 4)).is_none() => Ok(Value::UNKNOWN),
                StepKind::Index(key) => {
                    let key = self.evaluate(key);
                    secret |= key.is_marked();
                    let is_known = !current.is_unknown() && !key.is_unknown();
                    if is_known {
                        let found = index(current, key.unmarked(), self.budget.limits.number_digits).cloned();
                        found.or_else(|error| key.as_str().and_then(|name| self.label(current, name)).ok_or(error))
                    } else {
                        Ok(Value::UNKNOWN)
                    }
                }
                _ if current.is_unknown() => Ok(Value::UNKNOWN),
                StepKind::Name(name) => {
                    let found = attribute(current, name).cloned();
                    found.or_else(|error| {
                        self.label(current, name).ok_or_else(|| self.explain(error, current, name, secret))
                    })
                }
                StepKind::Splat(count) => {
                    let each;
                    (each, steps) = rest.split_at((*count).min(rest.len()));
                    Ok(self.splat(step, current, each, secret))
                }
            };
            value = next.unwrap_or_else(|error| self.fail(step.span, error, secret));
        }
        value.marked_if(secret)
    }

    /// A label field of an entity. A path can read it, though it is not among the entity's keys.
    fn label(&self, entity: &Value, name: &str) -> Option<Value> {
        let meta = entity.as_object().filter(|object| object.role == Role::Entity)?.get("meta")?;
        let body = self.schema.body(self.schema.find(meta.field("type").as_str()?, meta.field("subtype").as_str()?)?);
        let (_, field) = body.field(name).filter(|(_, field)| field.role == schema::Role::Label)?;
        if entity.field(DISABLED).as_bool() == Some(true) {
            return Some(Value::NULL);
        }
        let is_name = body.label().is_some_and(|last| last.name == field.name);
        meta.get(if is_name { "name" } else { "subtype" }).cloned()
    }

    /// Adds why an object lacks a name, if it is a reference to an entity or another variant has the name.
    fn explain(&self, error: ValueError, value: &Value, name: &str, secret: bool) -> ValueError {
        let Some(object) = value.as_object().filter(|_| !secret) else { return error };
        if object.keys.len() == 1 && meta_of(value).is_some() {
            return error.note("this is a reference to an entity, which holds only its `meta`; read the entity itself");
        }
        let body = self.schema.structs.iter().find(|body| body.keys.is_shared_with(&object.keys));
        match body.and_then(|body| self.schema.variant_with(body, name)) {
            Some(variant) => error.note(format!("`{name}` belongs to the variant \"{variant}\"")),
            None => error,
        }
    }

    /// Null is no elements, and anything else that is not a list is one.
    fn splat(&mut self, splat: &Step, value: &Value, each: &[Step], secret: bool) -> Value {
        let elements = value.as_list().unwrap_or(if value.is_null() { &[] } else { std::slice::from_ref(value) });
        // Steps that compute nothing give the same for the same list.
        let names: Option<Vec<Value>> = each.iter().map(|step| step.name().map(Value::from)).collect();
        let Some(names) = names.filter(|_| elements.len() > 1) else { return self.map(splat, elements, each, secret) };
        let inputs = [value.clone(), Value::list(names), secret.into()];
        if let Some(Ok(known)) = self.budget.recall(Operation::Splat, &inputs) {
            return known;
        }
        let result = self.map(splat, elements, each, secret);
        if result.as_list().is_some() {
            let cost = VALUE_BYTES * elements.len() as u64;
            self.charge(splat.span, |budget| budget.keep(Operation::Splat, &inputs, &Ok(result.clone()), cost));
        }
        result
    }

    fn map(&mut self, splat: &Step, elements: &[Value], each: &[Step], secret: bool) -> Value {
        let (mut results, errors) = (Vec::with_capacity(elements.len()), self.errors.len());
        for element in elements {
            results.push(self.traverse(&element.clone().marked_if(secret), each));
            if self.errors.len() > errors || self.budget.exhausted {
                return Value::UNKNOWN;
            }
        }
        self.built(splat.span, Value::list(results), VALUE_BYTES * elements.len() as u64)
    }
}
