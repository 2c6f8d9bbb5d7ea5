//! Evaluates one node: decides whether each of its slots is enabled, and hands it to the code for its sort of block.

use super::body::Decoder;
use super::slots::State;
use super::view::View;
use super::{Evaluation, Purpose, reach};
use crate::base::address::{Address, Name};
use crate::base::path::Segment;
use crate::base::text::{Str, clip};
use crate::base::words::{DEPENDS_ON, DISABLED};
use crate::diagnostic::{Code, Problem};
use crate::expr::Evaluator;
use crate::program::bindings::Binding;
use crate::program::module::{Pick, Site};
use crate::schema::{Schema, Sort};
use crate::syntax::ast::Attribute;
use crate::value::Value;
use crate::value::collection::Role;
use crate::value::error::{ValueError, refuse_secret};

/// One slot while it is evaluated.
pub(super) struct Work<'a> {
    pub view: View<'a>,
    pub schema: &'a Schema,
    pub site: Site<'a>,
    pub slot: usize,
    pub purpose: Purpose,
    /// A `disabled` or a `for_each` that is unknown is no mistake, and the block is passed over.
    pub may_wait: bool,
    pub decoder: Decoder<'a>,
}

/// What some work on a slot gives.
pub(super) struct Outcome<T> {
    pub result: T,
    /// It met a mistake, or read something that has one.
    pub faulty: bool,
}

impl Evaluation {
    /// Evaluates a node, in all its slots. Those that it waits for must have been.
    pub fn step(&mut self, node: usize) {
        let program = self.program.clone();
        if !self.after_unknown.is_empty() {
            self.after_unknown[node] = program.sort(node).is_some_and(|sort| program.schema.is_lookup(sort))
                || self.is_unset(node)
                || program.dependencies(node).any(|other| self.after_unknown[other]);
        }
        match program.site(node) {
            None => self.end_modules(node),
            Some(site) if site.declaration.repeated => self.repeat(node, site),
            Some(site) => {
                let mut index = 0;
                while let Some(slot) = self.slots.nth_block(&program, node, index) {
                    self.evaluate(slot, site, None);
                    index += 1;
                }
            }
        }
        self.check_imports(node);
    }

    /// Whether a node is a variable of the root that has no value, where that is no mistake.
    pub(super) fn is_unset(&self, node: usize) -> bool {
        let lacks_default =
            |site: Site<'_>| site.declaration.sort == Sort::Variable && site.body.attribute("default").is_none();
        let program = &self.program;
        program.unset_is_unknown
            && program.use_of(node) == 0
            && program.site(node).is_some_and(lacks_default)
            && !self.given.contains_key(&node)
    }

    /// Evaluates a block that is not repeated, or one instance of one that is.
    pub(super) fn evaluate(&mut self, slot: usize, site: Site<'_>, each: Option<&Value>) {
        let Outcome { result: (state, value, lifecycle), faulty } = self.work(slot, site, each, |work| {
            let state = work.state();
            let value = work.value(state);
            (state, value, if state == State::Enabled { work.lifecycle() } else { None })
        });
        let own = self.slots.change(slot);
        own.state = state;
        own.value = value;
        own.faulty = faulty || state == State::Pending || site.declaration.faulty;
        self.lifecycles.extend(lifecycle.map(|lifecycle| (slot, lifecycle)));
        match site.declaration.sort {
            Sort::Module if state == State::Enabled => self.open_module(slot),
            Sort::Import if state == State::Enabled => self.add_import(slot, site, each),
            // The variable comes just before its validation.
            Sort::Validation if self.slots[slot].value.as_bool() == Some(false) => {
                self.slots.change(slot - 1).faulty = true
            }
            _ => {}
        }
    }

    /// Runs some evaluation from where a slot stands, and keeps its problems.
    pub(super) fn work<T>(
        &mut self,
        slot: usize,
        site: Site<'_>,
        each: Option<&Value>,
        run: impl FnOnce(&mut Work<'_>) -> T,
    ) -> Outcome<T> {
        let (program, slots, purpose) = (&*self.program, &self.slots, self.purpose);
        let schema = &*program.schema;
        let sort = site.declaration.sort;
        let computed = match purpose {
            Purpose::Load => Value::NULL,
            Purpose::Provide | Purpose::Rehearse if !schema.is_resource(sort) && !schema.is_lookup(sort) => Value::NULL,
            _ => Value::UNKNOWN,
        };
        let module = slots[slot].module;
        let is_trial = slots.modules[module].is_trial || each.is_some_and(|each| each.field("key").is_unknown());
        let may_wait = match purpose {
            Purpose::Rehearse | Purpose::Compile => true,
            Purpose::Validate => {
                is_trial
                    || schema.is_detached
                    || self.budget.skips_remote_calls
                    || self.after_unknown.get(slots[slot].node) == Some(&true)
            }
            Purpose::Load | Purpose::Provide => is_trial,
        };
        let view = View { program, slots, given: &self.given, module, bindings: site.bindings, each };
        let evaluator = Evaluator::new(site.sources, schema, reach(program, purpose), &view, &mut self.budget);
        let mut decoder = Decoder::new(evaluator, view.bindings, computed, &view);
        decoder.misplaced = site.misplaced();
        let mut work = Work { view, schema, site, slot, purpose, may_wait, decoder };
        let result = run(&mut work);
        let faulty = work.decoder.is_faulty();
        let problems = work.decoder.problems.into_iter();
        self.problems.extend(problems.map(|problem| site.declaration.claim(problem, || slots.address(program, slot))));
        Outcome { result, faulty }
    }
}

impl<'a> Work<'a> {
    pub fn address(&self) -> Address {
        self.view.slots.address(self.view.program, self.slot)
    }

    /// The attribute of the block that is one of the language's words.
    pub fn word(&self, binding: Binding) -> Option<&'a Attribute> {
        self.view.bindings.items(self.site.body, binding).next()?.attribute()
    }

    pub fn state(&mut self) -> State {
        if self.site.declaration.skipped || self.view.bindings.items(self.site.body, Binding::Unsure).next().is_some() {
            return State::Pending;
        }
        let Some(written) = self.word(Binding::Disabled) else { return State::Enabled };
        match self.switch(DISABLED, written) {
            None => State::Pending,
            Some(value) if value.as_bool() == Some(true) => State::Disabled,
            Some(_) => State::Enabled,
        }
    }

    /// A bool or null that must be known before anything is created. `None` if it is not.
    pub fn switch(&mut self, name: &'static str, written: &Attribute) -> Option<Value> {
        let may_wait = self.may_wait;
        self.decoder.inside(Segment::Field(Str::from_static_str(name)), |decoder| {
            let (value, failed) = decoder.expression(&written.expr, false);
            let error = match value.to_bool() {
                Ok(flag) => return Some(flag.into()),
                Err(_) if value.is_null() => return Some(value),
                Err(_) if failed || decoder.evaluator.tainted => return None,
                Err(_) if value.is_marked() => refuse_secret(),
                Err(_) if value.is_unknown() && may_wait => return None,
                Err(_) if value.is_unknown() => not_known_yet(name),
                Err(error) => error,
            };
            decoder.report_about(&written.expr, written.span, error.prefixed(&format!("invalid `{name}`: ")));
            None
        })
    }

    fn value(&mut self, state: State) -> Value {
        if state != State::Pending {
            self.check_depends_on();
        }
        match (state, self.site.declaration.sort) {
            (State::Pending, _) => Value::UNKNOWN,
            (_, Sort::Entity(_)) => self.entity(state),
            (State::Disabled, Sort::Module) => self.disabled_module(),
            (State::Disabled, _) => Value::NULL,
            (_, Sort::Module) => self.module(),
            (_, Sort::Variable) => self.variable(),
            (_, Sort::Validation) => self.validations().into(),
            (_, Sort::Output) => self.built_in_block().field("value").clone(),
            (_, Sort::Local) => {
                self.site.item.attribute().map_or(Value::UNKNOWN, |local| self.decoder.expression(&local.expr, false).0)
            }
            (_, Sort::Import) => self.import(),
            (_, Sort::Setting) => self.setting(),
            (_, Sort::Settings) => self.settings(),
            (_, Sort::Moved | Sort::Removed) => self.built_in_block(),
        }
    }

    /// The fields of a built-in block as an object.
    pub fn built_in_block(&mut self) -> Value {
        let schema = self.schema.body(self.site.declaration.sort);
        self.decoder.hides_values = self.site.declaration.sort == Sort::Variable && !self.site.is_plain_variable();
        let values = self.decoder.fields(schema, self.site.body, &[], self.site.item.head);
        Value::record(schema.keys.clone(), values, Role::Plain)
    }

    /// Only evaluation tells whether the instance that an entry of `depends_on` names exists.
    fn check_depends_on(&mut self) {
        let slots = self.view.slots;
        for edge in &self.site.declaration.edges {
            let Pick::Key(key) = &edge.pick else { continue };
            let block = self.view.slot(edge.target.declaration);
            let has_keys = slots[block].state == State::Enabled && !slots[block].faulty;
            if edge.field == DEPENDS_ON && has_keys && slots.instance(block, key).is_none() {
                let mut address = slots.address(self.view.program, block);
                address.name = Name::new(address.name.block, Some(key.clone()));
                let problem = no_such_instance(&address);
                self.decoder.problems.push(problem.at(self.site.sources, edge.span).field(edge.field.to_string()));
            }
        }
    }
}

/// The error for a word that decides what exists, and that waits for a provider.
pub(super) fn not_known_yet(name: &str) -> ValueError {
    ValueError::invalid("it is not known until a provider has run").note(format!(
        "what exists is decided before anything is created, so `{name}` cannot wait for a computed field"
    ))
}

/// The problem with an address whose key its block's `for_each` does not have.
pub(super) fn no_such_instance(address: &Address) -> Problem {
    Problem::new(Code::Reference, format!("`{}` is not among its block's instances", clip(&address.to_string())))
}
