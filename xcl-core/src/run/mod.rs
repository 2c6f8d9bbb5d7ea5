//! Evaluates a [`Program`] one node at a time, so that providers can run between the steps.
//!
//! What a node comes to is held in *slots*: one in each instance of the module that holds it, and with `for_each` one
//! more for each key. A node that lies in no repeated module has the slot of its own number.

mod advice;
mod block_values;
mod blocks;
pub(crate) mod body;
mod entity;
mod explain;
mod expression;
mod for_each;
mod import;
mod inputs;
pub(crate) mod inspect;
mod lifecycle;
mod locate;
pub(crate) mod lost_digits;
mod module;
mod origin;
pub(crate) mod place;
mod provider;
mod settings;
mod slots;
mod step;
mod variable;
mod variable_type;
mod view;

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::address::Address;
use crate::diagnostic::{Diagnostic, Error, Problem, conclude};
use crate::expr::{Budget, Reach};
use crate::program::Program;
use crate::program::module::{Declaration, Site};
use crate::schema::Sort;
use crate::value::Value;
use for_each::Repeats;
use import::Imports;
use inputs::Given;
pub use lifecycle::Lifecycle;
pub use origin::{Origin, Traced};
pub use place::Places;
use slots::{Slots, State};

/// What an evaluation is for, which decides what it knows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// No provider will run: computed fields are null.
    Load,
    /// Every computed field is unknown.
    Validate,
    /// The computed fields of resources and lookups are unknown until [`Evaluation::settle`]; others are null.
    Provide,
    /// Like `Provide`, before state is read: a block whose `disabled` or `for_each` is unknown is passed over.
    Rehearse,
    /// At compile time: variables, files, the environment and the application's functions are unknown too.
    Compile,
}

/// An enabled entity, variable or output, or the settings, with its value.
#[derive(Clone)]
pub struct Entry {
    /// Its address.
    pub address: Address,
    /// What it is.
    pub sort: Sort,
    /// Its value.
    pub value: Value,
    /// Its node in the program, unless it comes from state.
    pub node: Option<usize>,
}

/// The values of a program's nodes, as far as they are evaluated.
pub struct Evaluation {
    program: Arc<Program>,
    purpose: Purpose,
    slots: Slots,
    /// What the root's variables are given from outside, by their nodes.
    given: HashMap<usize, Given>,
    repeats: Repeats,
    imports: Imports,
    /// By slot, for the resources that have a `lifecycle` block.
    lifecycles: HashMap<usize, Lifecycle>,
    /// For each node, whether it is or waits for a lookup or an unset variable. Empty where that makes no difference.
    after_unknown: Vec<bool>,
    budget: Budget,
    problems: Vec<Problem>,
}

fn reach(program: &Program, purpose: Purpose) -> Reach<'_> {
    if purpose == Purpose::Compile { Reach::Sealed } else { Reach::of(&program.host) }
}

impl Evaluation {
    /// Starts an evaluation, with the values that the root's variables are given.
    pub fn new(program: Arc<Program>, purpose: Purpose) -> Evaluation {
        let nodes = program.order().len();
        let mut problems = program.problems.clone();
        let mut budget = Budget::new(&program.host.limits, nodes);
        budget.skips_remote_calls =
            purpose == Purpose::Validate && program.schema.functions.values().any(|function| function.is_remote);
        let given = inputs::gather(&program, reach(&program, purpose), &mut budget, &mut problems);
        let has_lookups = program.schema.kinds.iter().any(|kind| kind.lookup);
        let minds_unknowns = purpose == Purpose::Validate && (has_lookups || program.unset_is_unknown);
        Evaluation {
            purpose,
            slots: Slots::new(&program),
            given,
            repeats: Repeats::new(&program),
            imports: Imports::default(),
            lifecycles: HashMap::default(),
            after_unknown: vec![false; if minds_unknowns { nodes } else { 0 }],
            budget,
            problems,
            program,
        }
    }

    /// Evaluates every node.
    pub fn complete(program: Arc<Program>, purpose: Purpose) -> Evaluation {
        let mut evaluation = Evaluation::new(program.clone(), purpose);
        program.order().iter().for_each(|node| evaluation.step(*node));
        // A configuration holds its evaluation for as long as it lives.
        evaluation.budget.cache = Default::default();
        evaluation
    }

    /// The program.
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// The slots of a node that has been evaluated, each after those of them that it waits for.
    pub fn slots(&self, node: usize) -> impl Iterator<Item = usize> {
        self.slots.of_node(&self.program, node)
    }

    /// What a slot holds. `None` for one that only waits for others: a repeated block as a whole, or a module's end.
    pub fn sort(&self, slot: usize) -> Option<Sort> {
        self.program.sort(self.slots[slot].node).filter(|_| self.slots[slot].instances.is_none())
    }

    /// A slot's address, with its keys.
    pub fn address(&self, slot: usize) -> Address {
        self.slots.address(&self.program, slot)
    }

    /// The slots that a slot waits for directly. Where the text picks one instance by its key, it is only that one.
    pub fn dependencies(&self, slot: usize) -> Vec<usize> {
        self.slots.dependencies(&self.program, slot)
    }

    /// Those of a slot's [`dependencies`](Self::dependencies) that its `depends_on` names.
    pub fn declared_dependencies(&self, slot: usize) -> Vec<usize> {
        self.slots.declared_dependencies(&self.program, slot)
    }

    /// A slot's value, if it is enabled and sound.
    pub fn value(&self, slot: usize) -> Option<&Value> {
        let slot = &self.slots[slot];
        (slot.state == State::Enabled && !slot.faulty).then_some(&slot.value)
    }

    /// Whether a slot could not be evaluated, for a mistake in it or in something that it reads.
    pub fn is_faulty(&self, slot: usize) -> bool {
        self.slots[slot].faulty
    }

    /// What a resource's `lifecycle` block says, if it has one.
    pub fn lifecycle(&self, slot: usize) -> Option<&Lifecycle> {
        self.lifecycles.get(&slot)
    }

    /// Gives a resource the value that its readers see, with what its provider computed.
    pub fn settle(&mut self, slot: usize, value: Value) {
        self.slots.change(slot).value = value;
    }

    /// Adds a problem at a slot's block. After an error, nothing that reads the slot is reported.
    pub fn report(&mut self, slot: usize, problem: Problem) {
        self.slots.change(slot).faulty |= problem.is_error();
        self.problems.push(self.locate(slot, problem));
    }

    /// Gives up on a slot without a problem of its own. Nothing that reads it is reported.
    pub fn abandon(&mut self, slot: usize) {
        self.slots.change(slot).faulty = true;
    }

    /// Places a problem at a slot's block, under the slot's address.
    pub fn locate(&self, slot: usize, problem: Problem) -> Problem {
        match self.sort(slot).and_then(|sort| self.program.schema.provider_settings(sort)) {
            Some(settings) => self.locate_for_provider(slot, settings, problem),
            None => self.program.locate(self.slots[slot].node, problem).entity(self.address(slot)),
        }
    }

    /// Adds a problem that belongs to no slot.
    pub fn add(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    /// Takes the problems so far: the warnings, or the error if there is one.
    pub fn conclude(&mut self) -> Result<Vec<Diagnostic>, Error> {
        conclude(std::mem::take(&mut self.problems), &self.program.host.limits)
    }

    /// The entities, outputs and variables that are enabled and sound: dependencies first, then as written.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(self.slots.len());
        entries.extend(self.ordered_slots().filter_map(|slot| self.entry(slot)));
        entries
    }

    fn entry(&self, slot: usize) -> Option<Entry> {
        let (sort, value) = (self.sort(slot).filter(|sort| sort.is_in_result())?, self.value(slot)?.clone());
        Some(Entry { address: self.address(slot), sort, value, node: Some(self.slots[slot].node) })
    }

    /// Every slot: dependencies first, then as written.
    pub(crate) fn ordered_slots(&self) -> impl Iterator<Item = usize> {
        self.program.order().iter().flat_map(|node| self.slots(*node))
    }

    /// `None` for the end of a module.
    pub(crate) fn declaration(&self, slot: usize) -> Option<&Declaration> {
        self.program.declaration(self.slots[slot].node)
    }

    /// Where a slot's declaration is written.
    pub(crate) fn site(&self, slot: usize) -> Option<Site<'_>> {
        self.program.site(self.slots[slot].node)
    }

    pub(crate) fn is_enabled(&self, slot: usize) -> bool {
        self.slots[slot].state == State::Enabled
    }

    /// Whether a node's body was evaluated at least once, if only for its mistakes.
    pub(crate) fn was_evaluated(&self, node: usize) -> bool {
        self.slots.was_evaluated(&self.program, node)
    }

    /// The references and `depends_on` entries of a slot: the slot that each names, and the attribute that holds it.
    pub(crate) fn references(&self, slot: usize) -> Vec<(usize, &str)> {
        self.slots.references(&self.program, slot)
    }
}
