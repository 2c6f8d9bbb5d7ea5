//! Goes through a configuration for a plan, and deals with all in it that is no resource: lookups, outputs and settings.

use std::collections::{HashMap, HashSet};

use xcl_core::diagnostic::{Code, Problem};
use xcl_core::resource;
use xcl_core::schema::Sort;

use crate::engine::call::Reply;
use crate::engine::directory::Directory;
use crate::engine::results::{lookup_job, lookup_result};
use crate::engine::traversal::{Evaluated, Traversal};
use crate::engine::walk::{Ending, Job};
use crate::{Address, Engine, Value};

/// For each lookup that was read, its configured value and its result.
pub(super) type Lookups = HashMap<Address, (Value, Value)>;

pub(super) struct Reader<'a> {
    pub engine: &'a Engine,
    pub traversal: Traversal,
    pub directory: &'a Directory,
    pub lookups: Lookups,
    /// Of all that is no resource.
    pub values: HashMap<Address, Value>,
    /// The slots that are resources yet to be made, or that stand between such a one and its readers.
    unmade: HashSet<usize>,
    /// The lookups that are being read, by slot.
    reading: HashMap<usize, Evaluated>,
}

impl<'a> Reader<'a> {
    pub fn new(engine: &'a Engine, traversal: Traversal, directory: &'a Directory, lookups: Lookups) -> Reader<'a> {
        let (values, unmade, reading) = Default::default();
        Reader { engine, traversal, directory, lookups, values, unmade, reading }
    }

    pub fn mark_unmade(&mut self, slot: usize) {
        self.unmade.insert(slot);
    }

    fn inherit_unmade(&mut self, slot: usize) {
        let dependencies = || self.traversal.evaluation.dependencies(slot);
        if !self.unmade.is_empty() && dependencies().iter().any(|other| self.unmade.contains(other)) {
            self.unmade.insert(slot);
        }
    }

    /// Ends a slot that is neither an entity nor an output.
    pub fn pass(&mut self, slot: usize) {
        self.inherit_unmade(slot);
        self.traversal.succeed(slot);
    }

    /// Ends a resource or a lookup without a call. Its readers see what state has of its computed fields.
    pub fn leave(&mut self, entity: &Evaluated) {
        let value = self.directory.with_saved_computed(&entity.address, entity.sort, &entity.value);
        self.directory.set(&entity.address, entity.sort, &value);
        self.traversal.settle(entity, &value);
    }

    /// Ends what is no resource, or gives the call that it waits for.
    pub fn visit(&mut self, entity: Evaluated) -> Option<Job> {
        self.inherit_unmade(entity.slot);
        if self.traversal.evaluation.import(&entity.address).is_some() {
            let message = format!("cannot import {}: its type has no provider", entity.address);
            self.traversal.fail(entity.slot, Problem::new(Code::Reference, message));
            return None;
        }
        let mut value = entity.value.clone();
        if self.directory.paths.schema.is_lookup(entity.sort) && !self.waits_for_apply(&entity) {
            if let Some((_, result)) = self.lookups.get(&entity.address).filter(|(given, _)| is_same(given, &value)) {
                value = result.clone();
            } else if let Some(job) = lookup_job(self.engine, self.directory, &entity) {
                self.reading.insert(entity.slot, entity);
                return Some(job);
            }
        }
        self.settle(&entity, value);
        None
    }

    /// A `Ref` or `depends_on` is known at once, but what it names may not exist before the apply.
    fn waits_for_apply(&self, lookup: &Evaluated) -> bool {
        let depends_on = lookup.value.get("depends_on").and_then(Value::as_list).unwrap_or_default();
        self.unmade.contains(&lookup.slot) && !(depends_on.is_empty() && resource::references(&lookup.value).is_empty())
    }

    fn settle(&mut self, entity: &Evaluated, value: Value) {
        if entity.sort != Sort::Output {
            self.directory.set(&entity.address, entity.sort, &value);
        }
        self.traversal.settle(entity, &value);
        self.values.insert(entity.address.clone(), value);
    }

    /// Takes in the reply for a slot, if that is a lookup.
    pub fn finish(&mut self, slot: usize, reply: &Reply) -> Option<Ending> {
        let lookup = self.reading.remove(&slot)?;
        match lookup_result(&self.directory.paths.schema, &lookup, reply) {
            Ok(result) => {
                self.lookups.insert(lookup.address.clone(), (lookup.value.clone(), result.clone()));
                self.settle(&lookup, result);
                Some(Ending::Succeeded)
            }
            Err(problem) => {
                self.traversal.fail(slot, problem);
                Some(Ending::Failed(None))
            }
        }
    }
}

/// An unknown part of a lookup that is read is one of its computed fields.
fn is_same(one: &Value, other: &Value) -> bool {
    one.reveal().to_string() == other.reveal().to_string()
}
