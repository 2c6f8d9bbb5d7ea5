//! Evaluates a [`Program`] one node at a time, so that providers can run between the steps.

pub(crate) mod body;
mod node;
pub mod single_file;
pub(crate) mod variables;

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::address::Address;
use crate::base::parallel;
use crate::diagnostic::{Code, Diagnostic, Error, Problem, conclude};
use crate::expr::{Budget, Evaluator, Reach};
use crate::program::bind::Checker;
use crate::program::resolve::Resolver;
use crate::program::{Instance, Program};
use crate::schema::{Sort, Typed};
use crate::syntax::ast::Target;
use crate::syntax::{Options, parse_expression};
use crate::value::Value;
use crate::value::error::ValueError;
use body::Decoder;
pub use variables::typed_text;

/// How many entities one thread turns into Rust values at a time.
const ENTRIES_PER_PIECE: usize = 100;

/// What an evaluation is for, which decides what it knows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// No provider will run: computed fields are null.
    Load,
    /// Every computed field is unknown.
    Validate,
    /// The computed fields of resources are unknown until [`Evaluation::settle`]; others are null.
    Provide,
    /// Like `Provide`, before state is read: an entity whose `disabled` is unknown is passed over.
    Rehearse,
    /// At compile time: variables, files, the environment and the application's functions are unknown too.
    Compile,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum State {
    /// Not evaluated: not yet, or because it cannot be told whether it is enabled.
    #[default]
    Pending,
    Disabled,
    Enabled,
}

#[derive(Clone, Default)]
struct Slot {
    state: State,
    /// What references read. For a module, the values of its variables.
    value: Value,
    faulty: bool,
}

/// An enabled entity, variable or output with its value.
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
    slots: Vec<Slot>,
    /// The values given to the root's variables from outside.
    given: HashMap<usize, Value>,
    budget: Budget,
    problems: Vec<Problem>,
}

fn reach(program: &Program, purpose: Purpose) -> Reach<'_> {
    if purpose == Purpose::Compile { Reach::Sealed } else { Reach::World(&program.host) }
}

/// The value that a reference reads; `None` if that is broken, or on a cycle with the reader.
fn look_up(program: &Program, slots: &[Slot], instance: &Instance, target: Target) -> Option<Value> {
    let holder = &slots[instance.first + target.declaration as usize];
    let slot = if holder.state == State::Disabled { holder } else { &slots[program.node(instance, target)?] };
    (slot.state != State::Pending && !slot.faulty).then(|| slot.value.clone())
}

impl Evaluation {
    /// Starts an evaluation, with the values that the root's variables are given.
    pub fn new(program: Arc<Program>, purpose: Purpose) -> Evaluation {
        let mut problems = program.problems.clone();
        let mut budget = Budget::new(&program.host.limits, program.order().len());
        let given = variables::given(&program, reach(&program, purpose), &mut budget, &mut problems);
        Evaluation { slots: vec![Slot::default(); program.order().len()], program, purpose, given, budget, problems }
    }

    /// Evaluates every node.
    pub fn complete(program: Arc<Program>, purpose: Purpose) -> Evaluation {
        let mut evaluation = Evaluation::new(program.clone(), purpose);
        program.order().iter().for_each(|node| evaluation.step(*node));
        evaluation
    }

    /// The program.
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// A node's value, if it is enabled and sound.
    pub fn value(&self, node: usize) -> Option<&Value> {
        Some(&self.slots[node]).filter(|slot| slot.state == State::Enabled && !slot.faulty).map(|slot| &slot.value)
    }

    /// Whether a node could not be evaluated, for a mistake in it or in something that it reads.
    pub fn is_faulty(&self, node: usize) -> bool {
        self.slots[node].faulty
    }

    pub(crate) fn is_enabled(&self, node: usize) -> bool {
        self.slots[node].state == State::Enabled
    }

    /// Gives a resource the value that its readers see, with what its provider computed.
    pub fn settle(&mut self, node: usize, value: Value) {
        self.slots[node].value = value;
    }

    /// Adds a problem at a node's block. After an error, nothing that reads the node is reported.
    pub fn report(&mut self, node: usize, problem: Problem) {
        self.slots[node].faulty |= problem.is_error();
        self.problems.push(self.program.locate(node, problem));
    }

    /// Adds a problem that belongs to no node.
    pub fn add(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    /// Takes the problems so far: the warnings, or the error if there is one.
    pub fn conclude(&mut self) -> Result<Vec<Diagnostic>, Error> {
        conclude(std::mem::take(&mut self.problems), &self.program.host.limits)
    }

    /// What is enabled and sound, modules aside: dependencies first, then as written.
    pub fn entries(&self) -> Vec<Entry> {
        let entry = |&node: &usize| {
            let sort = self.program.sort(node).filter(|sort| *sort != Sort::Module)?;
            Some(Entry {
                value: self.value(node)?.clone(),
                address: self.program.address(node),
                sort,
                node: Some(node),
            })
        };
        let mut entries = Vec::with_capacity(self.slots.len());
        entries.extend(self.program.order().iter().filter_map(entry));
        entries
    }

    /// Each entry as its Rust type, if it has one. A value that the type refuses is reported.
    pub fn typed(&mut self, entries: &[Entry]) -> Vec<Option<Typed>> {
        let schema = self.program.schema.clone();
        let built = parallel::map(entries.chunks(ENTRIES_PER_PIECE), |piece| {
            piece.iter().map(|entry| schema.build(entry.sort, &entry.value)).collect::<Vec<_>>()
        });
        let mut typed = Vec::with_capacity(entries.len());
        for (entry, built) in entries.iter().zip(built.into_iter().flatten()) {
            if let (Some(node), Err(error)) = (entry.node, &built) {
                self.report(node, Evaluation::unreadable(error));
            }
            typed.push(built.ok().flatten());
        }
        typed
    }

    /// Evaluates an expression as if it stood in the root, after everything else.
    pub fn expression(&self, text: &str) -> Result<Value, Error> {
        let (program, root) = (&*self.program, &self.program.instances[0]);
        let (schema, limits, unit) = (&*program.schema, &program.host.limits, &program.units[root.unit]);
        let beside = unit.files.first().map(|file| file.source.directory.join("-")).unwrap_or_default();
        let source = crate::base::source::Source::new(
            None,
            &beside,
            0,
            program.host.inline(text).map_err(Problem::into_error)?.text.clone(),
        );
        let mut expr = parse_expression(&source, Options::language(limits)).map_err(Problem::into_error)?;
        source.exposure().plain.push(expr.span);
        let mut checker =
            Checker::new(schema, Some(Resolver { schema, scope: &unit.scope, units: &program.units }), &source);
        checker.expression(&mut expr, false);
        let mut problems = checker.finish();
        let (lookup, mut budget) = (|target| look_up(program, &self.slots, root, target), Budget::new(limits, 1));
        let evaluator = Evaluator::new(&source, schema, reach(program, self.purpose), &lookup, &mut budget);
        let mut decoder = Decoder::new(evaluator, Value::NULL, &|_| None);
        let (value, _) = decoder.expression(&expr, false);
        problems.append(&mut decoder.problems);
        conclude(problems, limits).map(|_| value)
    }

    /// The error for an entity whose value its own Rust type refuses.
    pub(crate) fn unreadable(error: &ValueError) -> Problem {
        Problem::new(Code::InvalidValue, format!("the entity does not fit its Rust type: {error}"))
    }
}
