//! Turns the values of entities into their Rust types. In a load, that goes on beside the evaluation.

use std::sync::Arc;
use std::thread;

use super::{Evaluation, unreadable};
use crate::base::parallel::Background;
use crate::program::Released;
use crate::schema::{Build, Typed};
use crate::value::Value;
use crate::value::error::ValueError;

pub(super) type Built = Result<Typed, ValueError>;

pub(super) enum Job {
    Build { slot: usize, build: Build, value: Value },
    Free(Released),
}

/// It gives what each slot's type has made of its value.
pub(super) type Builder = Background<Job, (usize, Built)>;

pub(super) fn builder() -> Builder {
    Background::new(|job| match job {
        Job::Build { slot, build, value } => Some((slot, build(&value))),
        Job::Free(tree) => {
            drop(tree);
            None
        }
    })
}

impl Evaluation {
    /// If there is a builder, hands it the value of a slot that is sound and has a Rust type.
    pub(super) fn start_building(&mut self, slot: usize) {
        if self.builder.is_some()
            && let Some(build) = self.sort(slot).and_then(|sort| self.program.schema.kind(sort).build)
            && let Some(value) = self.value(slot).filter(|_| !self.slots.is_trial(slot)).cloned()
            && let Some(builder) = &mut self.builder
        {
            builder.add(Job::Build { slot, build, value });
        }
    }

    /// Frees the syntax tree of a node that has been evaluated.
    ///
    /// An allocator has a heap for each thread, and the builder takes over that of a thread which parsed. So the builder
    /// frees what this thread did not allocate, or the two would wait for one another's heaps.
    pub(super) fn release(&mut self, node: usize) {
        if let Some(tree) = Arc::get_mut(&mut self.program).and_then(|program| program.release(node))
            && tree.thread != thread::current().id()
            && let Some(builder) = &mut self.builder
        {
            builder.add(Job::Free(tree));
        }
    }

    /// Waits for the builder.
    pub(super) fn finish_building(&mut self) {
        let mut by_slot: Vec<Option<Built>> = (0..self.slots.len()).map(|_| None).collect();
        if let Some(builder) = self.builder.take() {
            builder.finish(|(slot, built)| by_slot[slot] = Some(built));
        }
        self.built = by_slot;
    }

    /// Each of the [`entries`](Self::entries) as its Rust type, if it has one. A value that the type refuses is reported.
    pub fn typed(&mut self) -> Vec<Option<Typed>> {
        if self.built.is_empty() {
            self.builder = Some(builder());
            self.result_slots().collect::<Vec<_>>().into_iter().for_each(|slot| self.start_building(slot));
            self.finish_building();
        }
        let mut built = std::mem::take(&mut self.built);
        let mut typed = Vec::with_capacity(built.len());
        let mut problems = Vec::new();
        for slot in self.result_slots() {
            let refuse = |error| problems.push(self.locate(slot, unreadable(&error)));
            typed.push(built[slot].take().and_then(|result| result.map_err(refuse).ok()));
        }
        self.problems.append(&mut problems);
        typed
    }
}
