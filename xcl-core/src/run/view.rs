//! What an expression sees from where it stands: the values that its references read.

use std::borrow::Cow;

use foldhash::HashMap;

use super::inputs::Given;
use super::slots::{Slots, State};
use crate::expr::References;
use crate::program::Program;
use crate::program::bindings::{Bindings, Referent};
use crate::program::module::Pick;
use crate::syntax::ast::{Reference, Step};
use crate::value::Value;

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub program: &'a Program,
    pub slots: &'a Slots,
    pub given: &'a HashMap<usize, Given>,
    /// The instance of a module that the expression stands in.
    pub module: usize,
    pub bindings: &'a Bindings,
    /// What `each` reads, in a block with `for_each`.
    pub each: Option<&'a Value>,
}

impl View<'_> {
    /// The slot of a declaration of this module.
    pub fn slot(&self, declaration: u32) -> usize {
        self.slots.modules[self.module].first + declaration as usize
    }

    /// The instance of a repeated block that the step after its address picks, if the text tells which.
    pub fn picked(&self, block: usize, step: Option<&Step>) -> Option<usize> {
        self.slots[block].instances.as_ref()?;
        let key = match step?.name() {
            Some(key) => key,
            None if Pick::of(step, self.bindings) == Pick::OwnKey => self.each?.get("key")?.as_str()?,
            None => return None,
        };
        self.slots.instance(block, key)
    }
}

impl References for View<'_> {
    fn follow<'r>(&'r self, reference: &'r Reference) -> Option<(Cow<'r, Value>, &'r [Step])> {
        let target = match self.bindings.referent(reference) {
            Referent::None => return None,
            Referent::Each => return Some((Cow::Borrowed(self.each?), &reference.steps)),
            Referent::Declared(target) => target,
        };
        let steps = &self.bindings.steps(reference)[target.steps.into()..];
        let block = self.slot(target.declaration);
        if let Some(output) = target.output {
            // All the outputs of a disabled module read as null.
            let is_readable = self.slots[block].opens.is_some() || self.slots[block].state == State::Disabled;
            let value = self.slots.read(self.slots.output(block, output)).filter(|_| is_readable)?;
            return Some((Cow::Borrowed(value), steps));
        }
        // One instance is read by itself, so that a mistake in another does not matter.
        let whole = self.slots.completion(block);
        match self.picked(whole, steps.first()).filter(|instance| self.slots[*instance].state != State::Disabled) {
            Some(instance) => Some((Cow::Borrowed(self.slots.read(instance)?), &steps[1..])),
            None => Some((Cow::Borrowed(self.slots.read(whole)?), steps)),
        }
    }
}
