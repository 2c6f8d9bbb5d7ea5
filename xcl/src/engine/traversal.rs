//! Evaluates a program in the order in which providers let it go on.
//!
//! A *node* is a block, and a *slot* one instance of it. A node is evaluated when all the nodes that it waits for have
//! ended, and its slots are then handed out one by one.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use xcl_core::diagnostic::Problem;
use xcl_core::program::Program;
use xcl_core::run::{Evaluation, Purpose};
use xcl_core::schema::Sort;

use super::paths::Paths;
use super::schedule::Schedule;
use crate::{Address, Value};

/// A slot whose dependencies have all ended.
pub(super) enum Visit {
    Entity(Evaluated),
    /// What is disabled, or only stands between others, such as a module or a variable.
    Other(usize),
    /// It has a mistake, or waits for something that has failed. It is abandoned already.
    Blocked(usize),
}

/// An enabled entity or output.
#[derive(Clone)]
pub(super) struct Evaluated {
    pub slot: usize,
    /// The place of its node in the program's order.
    pub position: usize,
    pub address: Address,
    pub sort: Sort,
    /// With its paths relative to the configuration.
    pub value: Value,
}

/// A slot that has not ended.
#[derive(Default)]
struct Open {
    position: usize,
    /// How many slots of its own node it still waits for, and which wait for it.
    waiting: usize,
    dependents: Vec<usize>,
}

pub(super) struct Traversal {
    pub evaluation: Evaluation,
    program: Arc<Program>,
    paths: Paths,
    /// The nodes to evaluate, if not all.
    wanted: Option<HashSet<usize>>,
    /// Of the nodes, by position.
    schedule: Schedule,
    /// How many slots of each node are open, by position.
    remaining: Vec<usize>,
    open: HashMap<usize, Open>,
    ready: VecDeque<usize>,
    failed: HashSet<usize>,
}

impl Traversal {
    pub fn new(program: &Arc<Program>, paths: &Paths, purpose: Purpose, wanted: Option<HashSet<usize>>) -> Traversal {
        let order = program.order();
        let positions: HashMap<usize, usize> = order.iter().copied().zip(0..).collect();
        let mut waits = Vec::new();
        for (position, node) in order.iter().enumerate() {
            waits.extend(program.dependencies(*node).map(|dependency| (position, positions[&dependency])));
        }
        Traversal {
            evaluation: Evaluation::new(program.clone(), purpose),
            program: program.clone(),
            paths: paths.clone(),
            wanted,
            schedule: Schedule::new(order.len(), waits),
            remaining: vec![0; order.len()],
            open: HashMap::new(),
            ready: VecDeque::new(),
            failed: HashSet::new(),
        }
    }

    /// The next slot that can go on. The caller ends it with `succeed`, `settle`, `fail` or `abandon`.
    pub fn next(&mut self) -> Option<Visit> {
        loop {
            let Some(slot) = self.ready.pop_front() else {
                let position = self.schedule.next()?;
                self.evaluate(position);
                continue;
            };
            let is_blocked = !self.failed.is_empty()
                && self.evaluation.dependencies(slot).iter().any(|other| self.failed.contains(other));
            if is_blocked || self.evaluation.is_faulty(slot) {
                self.abandon(slot);
                return Some(Visit::Blocked(slot));
            }
            return Some(match (self.evaluation.sort(slot), self.evaluation.value(slot)) {
                (Some(sort @ (Sort::Entity(_) | Sort::Output)), Some(value)) => Visit::Entity(Evaluated {
                    slot,
                    position: self.open[&slot].position,
                    address: self.evaluation.address(slot),
                    sort,
                    value: self.paths.relative(sort, value),
                }),
                _ => Visit::Other(slot),
            });
        }
    }

    fn evaluate(&mut self, position: usize) {
        let node = self.program.order()[position];
        if self.wanted.as_ref().is_some_and(|wanted| !wanted.contains(&node)) {
            return;
        }
        self.evaluation.step(node);
        let slots: Vec<usize> = self.evaluation.slots(node).collect();
        self.remaining[position] = slots.len();
        self.open.extend(slots.iter().map(|slot| (*slot, Open { position, ..Open::default() })));
        for &slot in &slots {
            let mut waiting = 0;
            for dependency in self.evaluation.dependencies(slot) {
                if let Some(open) = self.open.get_mut(&dependency) {
                    open.dependents.push(slot);
                    waiting += 1;
                }
            }
            self.open.entry(slot).or_default().waiting = waiting;
            if waiting == 0 {
                self.ready.push_back(slot);
            }
        }
        if slots.is_empty() {
            self.schedule.complete(position);
        }
    }

    /// Evaluates all of a program without a call. `value_of` gives each entity and output as its readers see it.
    pub fn without_calls(program: &Arc<Program>, paths: &Paths, value_of: impl Fn(&Evaluated) -> Value) -> Evaluation {
        let mut traversal = Traversal::new(program, paths, Purpose::Rehearse, None);
        while let Some(visit) = traversal.next() {
            match visit {
                Visit::Entity(entity) => traversal.settle(&entity, &value_of(&entity)),
                Visit::Other(slot) => traversal.succeed(slot),
                Visit::Blocked(_) => {}
            }
        }
        traversal.evaluation
    }

    /// What the block of an open slot declares; `None` for the end of a module.
    pub fn declared_sort(&self, slot: usize) -> Option<Sort> {
        self.program.sort(self.program.order()[self.open.get(&slot)?.position])
    }

    /// Whether some slot was given up.
    pub fn has_failures(&self) -> bool {
        !self.failed.is_empty()
    }

    pub fn succeed(&mut self, slot: usize) {
        let Some(Open { position, dependents, .. }) = self.open.remove(&slot) else { return };
        for dependent in dependents {
            if let Some(open) = self.open.get_mut(&dependent) {
                open.waiting -= 1;
                if open.waiting == 0 {
                    self.ready.push_back(dependent);
                }
            }
        }
        self.remaining[position] -= 1;
        if self.remaining[position] == 0 {
            self.schedule.complete(position);
        }
    }

    /// Ends a slot with the value that its readers see.
    pub fn settle(&mut self, entity: &Evaluated, value: &Value) {
        self.evaluation.settle(entity.slot, self.paths.absolute(entity.sort, value));
        self.succeed(entity.slot);
    }

    /// Ends a slot so that nothing that waits for it is visited.
    pub fn abandon(&mut self, slot: usize) {
        self.evaluation.abandon(slot);
        self.failed.insert(slot);
        self.succeed(slot);
    }

    pub fn fail(&mut self, slot: usize, problem: Problem) {
        self.evaluation.report(slot, problem);
        self.abandon(slot);
    }
}
