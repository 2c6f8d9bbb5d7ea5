//! Goes through a configuration for a plan, and deals with all in it that is no resource: lookups, outputs and settings.

use std::collections::{HashMap, HashSet};

use xcl_core::diagnostic::{Code, Problem};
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
    /// The lookups that wait for a deletion, each with the place of its block in the program's order.
    pub late_lookups: Vec<(Address, usize)>,
    /// The slots that are resources with a pending change, or that stand between such a one and its readers.
    pending: HashSet<usize>,
    /// Those of them for which that change is a deletion.
    after_deletion: HashSet<usize>,
    /// The lookups that are being read, by slot.
    reading: HashMap<usize, Evaluated>,
}

impl<'a> Reader<'a> {
    pub fn new(engine: &'a Engine, traversal: Traversal, directory: &'a Directory, lookups: Lookups) -> Reader<'a> {
        let (values, late_lookups, pending, after_deletion, reading) = Default::default();
        Reader { engine, traversal, directory, lookups, values, late_lookups, pending, after_deletion, reading }
    }

    pub fn mark_pending(&mut self, slot: usize) {
        self.pending.insert(slot);
    }

    pub fn mark_deleted(&mut self, slot: usize) {
        self.pending.insert(slot);
        self.after_deletion.insert(slot);
    }

    fn inherit_pending(&mut self, slot: usize) {
        let dependencies = || self.traversal.evaluation.dependencies(slot);
        if !self.pending.is_empty() && dependencies().iter().any(|other| self.pending.contains(other)) {
            self.pending.insert(slot);
            self.after_deletion
                .extend(dependencies().iter().any(|other| self.after_deletion.contains(other)).then_some(slot));
        }
    }

    /// Ends a slot that is neither an entity nor an output.
    pub fn pass(&mut self, slot: usize) {
        self.inherit_pending(slot);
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
        self.inherit_pending(entity.slot);
        if self.traversal.evaluation.import(&entity.address).is_some() {
            let message = format!("cannot import {}: its type has no provider", entity.address);
            self.traversal.fail(entity.slot, Problem::new(Code::Reference, message));
            return None;
        }
        let mut value = entity.value.clone();
        if self.directory.paths.schema.is_lookup(entity.sort) {
            // While something that it depends on is about to change, its answer would be out of date.
            if self.pending.contains(&entity.slot) {
                let waits_for_deletion = self.after_deletion.contains(&entity.slot);
                self.late_lookups.extend(waits_for_deletion.then(|| (entity.address.clone(), entity.position)));
            } else if let Some((_, result)) =
                self.lookups.get(&entity.address).filter(|(given, _)| is_same(given, &value))
            {
                value = result.clone();
            } else if let Some(job) = lookup_job(self.engine, self.directory, &entity) {
                self.reading.insert(entity.slot, entity);
                return Some(job);
            }
        }
        self.settle(&entity, value);
        None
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
        reply.remarks.problems.iter().for_each(|problem| self.traversal.evaluation.report(slot, problem.clone()));
        match lookup_result(&self.directory.paths.schema, &lookup, reply) {
            Ok(result) => {
                self.lookups.insert(lookup.address.clone(), (lookup.value.clone(), result.clone()));
                self.settle(&lookup, result);
                Some(Ending::Succeeded)
            }
            Err(problem) => {
                self.traversal.fail(slot, reply.remarks.place.applied_to(problem));
                Some(Ending::Failed(None))
            }
        }
    }
}

/// An unknown part of a lookup that is read is one of its computed fields.
fn is_same(one: &Value, other: &Value) -> bool {
    one.reveal().to_string() == other.reveal().to_string()
}
