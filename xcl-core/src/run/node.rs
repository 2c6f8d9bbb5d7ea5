//! Evaluates one node: an entity, a variable, an output or a module's block.

use super::body::{Decoder, locate};
use super::variables::undeclared;
use super::{Evaluation, Purpose, Slot, State, look_up, reach};
use crate::base::path::Segment;
use crate::base::suggest;
use crate::base::text::Str;
use crate::diagnostic::{Code, Problem};
use crate::expr::Evaluator;
use crate::program::{Program, Site};
use crate::schema::{Role, Sort};
use crate::syntax::ast::{Binding, Expr, ExprKind, Step};
use crate::value::error::{ValueError, refuse_secret};
use crate::value::meta::Meta;
use crate::value::{Value, collection};

/// One node while it is evaluated.
struct Work<'a> {
    program: &'a Program,
    slots: &'a [Slot],
    purpose: Purpose,
    node: usize,
    site: &'a Site<'a>,
    decoder: Decoder<'a>,
}

impl Evaluation {
    /// Evaluates a node. Those that it waits for must have been.
    pub fn step(&mut self, node: usize) {
        let (program, slots) = (&*self.program, &self.slots);
        let Some(site) = program.site(node) else { return };
        let computed = match self.purpose {
            Purpose::Load => Value::NULL,
            Purpose::Provide | Purpose::Rehearse if !program.schema.is_resource(site.declaration.sort) => Value::NULL,
            _ => Value::UNKNOWN,
        };
        let lookup = |target| look_up(program, slots, site.instance, target);
        let explain_null = |expr: &Expr| explain_null(program, slots, &site, expr);
        let evaluator =
            Evaluator::new(site.source, &program.schema, reach(program, self.purpose), &lookup, &mut self.budget);
        let decoder = Decoder::new(evaluator, computed, &explain_null);
        let mut work = Work { program, slots, purpose: self.purpose, node, site: &site, decoder };
        let state = work.state();
        let value = match (state, site.declaration.sort) {
            (State::Pending, _) => Value::UNKNOWN,
            (_, Sort::Entity(_)) => work.entity(state == State::Disabled),
            // Even a disabled module needs its source, for what refers to its outputs.
            (State::Disabled, Sort::Module) if site.declaration.unit.is_none() && !site.declaration.faulty => {
                work.module()
            }
            (State::Disabled, _) => Value::NULL,
            (_, Sort::Variable) => work.variable(self.given.get(&node)),
            (_, Sort::Output) => work.built_in_block().field("value").clone(),
            (_, Sort::Module) => work.module(),
        };
        let faulty = state == State::Pending || site.declaration.faulty || work.decoder.is_faulty();
        self.problems.extend(work.decoder.problems.into_iter().map(|problem| problem.entity(program.address(node))));
        self.slots[node] = Slot { state, value, faulty };
    }
}

/// Why a reference in an expression reads as null, if it names something disabled or a computed field.
fn explain_null(program: &Program, slots: &[Slot], site: &Site<'_>, expr: &Expr) -> Option<String> {
    let mut cause = None;
    expr.walk(&mut |expr| {
        let ExprKind::Reference(reference) = &expr.kind else { return };
        let Some(target) = reference.target else { return };
        let node = site.instance.first + target.declaration as usize;
        let name = reference.steps.get(usize::from(target.steps)).and_then(Step::name).unwrap_or_default();
        let is_computed =
            |sort| program.schema.body(sort).field(name).is_some_and(|(_, field)| field.role == Role::Computed);
        if slots[node].state == State::Disabled {
            cause = Some(format!("{} is disabled, so what it holds reads as null", program.address(node)));
        } else if program.sort(node).is_some_and(is_computed) && slots[node].value.field(name).is_null() {
            cause = Some(format!("{}.{name} is computed, and is null until a provider sets it", program.address(node)));
        }
    });
    cause
}

impl Work<'_> {
    fn state(&mut self) -> State {
        let items = &self.site.block.body.items;
        match self.site.instance.opener.map(|opener| self.slots[opener].state) {
            Some(outer @ (State::Pending | State::Disabled)) => return outer,
            _ if self.site.declaration.hopeless || items.iter().any(|item| item.binding == Binding::Unsure) => {
                return State::Pending;
            }
            _ => {}
        }
        let Some(written) =
            items.iter().find(|item| item.binding == Binding::Disabled).and_then(|item| item.attribute())
        else {
            return State::Enabled;
        };
        let may_wait = matches!(self.purpose, Purpose::Rehearse | Purpose::Compile)
            || (self.purpose == Purpose::Validate && self.program.schema.is_detached);
        self.decoder.inside(Segment::Field(Str::new_static("disabled")), |decoder| {
            let (value, failed) = decoder.expression(&written.expr, false);
            let error = match value.to_bool() {
                Ok(true) => return State::Disabled,
                Ok(false) => return State::Enabled,
                Err(_) if value.is_null() => return State::Enabled,
                Err(_) if failed || decoder.evaluator.tainted => return State::Pending,
                Err(_) if value.is_marked() => refuse_secret(),
                Err(_) if value.is_unknown() && may_wait => return State::Pending,
                Err(_) if value.is_unknown() => ValueError::invalid("it is not known until a provider has run").note(
                    "what exists is decided before anything is created, so `disabled` cannot wait for a computed field",
                ),
                Err(error) => error,
            };
            decoder.report(written.span, error.prefixed("invalid `disabled`: "));
            State::Pending
        })
    }

    fn fields(&mut self) -> Vec<Value> {
        let Site { declaration, block, item, .. } = self.site;
        self.decoder.fields(self.program.schema.body(declaration.sort), &block.body, &block.labels, item.head)
    }

    fn built_in_block(&mut self) -> Value {
        Value::record(
            self.program.schema.body(self.site.declaration.sort).keys.clone(),
            self.fields(),
            collection::Role::Plain,
        )
    }

    fn entity(&mut self, disabled: bool) -> Value {
        let Site { declaration, source, item, .. } = self.site;
        let schema = self.program.schema.body(declaration.sort);
        if schema.open {
            return Value::UNKNOWN;
        }
        let mut values = if disabled { vec![Value::NULL; schema.keys.len()] } else { self.fields() };
        let meta =
            Meta::at(&self.program.address(self.node), source.absolute.clone(), source.position(item.head.start));
        let depends_on = if disabled { Value::NULL } else { declaration.depends_on.clone() };
        for (key, value) in [("depends_on", depends_on), ("disabled", disabled.into()), ("meta", meta.into_value())] {
            if let Some(slot) = schema.slot(key) {
                values[slot] = value;
            }
        }
        let value = Value::record(schema.keys.clone(), values, collection::Role::Entity);
        if let Err(error) = self.decoder.evaluator.budget.admit(&value) {
            self.decoder.report(item.head, error);
        } else if !disabled && !declaration.faulty && !self.decoder.is_faulty() {
            self.decoder.validate(schema, &value, item.head);
        }
        value
    }

    /// `from_outside` is the value that a variable of the root is given.
    fn variable(&mut self, from_outside: Option<&Value>) -> Value {
        let Site { declaration, instance, block, .. } = self.site;
        let written = self.built_in_block();
        let (given, is_lost) = match instance.opener.map(|opener| (opener, &self.slots[opener])) {
            None if self.purpose == Purpose::Compile => (Some(Value::UNKNOWN), false),
            None => {
                (from_outside.cloned(), from_outside.map_or(self.program.lost_variables, |value| !value.is_known()))
            }
            Some((opener, Slot { value: inputs, faulty, .. })) => {
                let plain = inputs.unmarked();
                let given = if plain.is_unknown() { Some(plain) } else { plain.get(&declaration.name) };
                (
                    given.map(|given| given.clone().marked_if(inputs.is_marked())),
                    *faulty && given.map_or_else(|| self.is_misplaced(opener, plain), |given| !given.is_known()),
                )
            }
        };
        self.decoder.evaluator.tainted |= is_lost;
        let value = given
            .or_else(|| block.body.attribute("default").map(|_| written.field("default").clone()))
            .unwrap_or_else(|| {
                if !is_lost && !declaration.faulty {
                    self.decoder.problems.push(self.unset(written.field("description").as_str()));
                }
                Value::UNKNOWN
            });
        let sensitive = written.field("sensitive");
        if sensitive.is_unknown() { Value::UNKNOWN } else { value.marked_if(sensitive.as_bool() == Some(true)) }
    }

    /// Whether a module's block seems to give this variable a value, misspelt or outside `variables`.
    fn is_misplaced(&self, opener: usize, inputs: &Value) -> bool {
        let (name, scope) = (&self.site.declaration.name, &self.program.units[self.site.instance.unit].scope);
        let near = inputs.as_object().and_then(|inputs| suggest::nearest_sorted(name, &inputs.keys));
        let items = self.program.site(opener).map_or(&[][..], |module| &module.block.body.items);
        near.is_some_and(|key| scope.find(Sort::Variable, key).is_none())
            || items.iter().any(|item| item.name == *name || item.block().is_some())
    }

    fn unset(&self, description: Option<&str>) -> Problem {
        let name = &self.site.declaration.name;
        let problem =
            Problem::new(Code::Variable, format!("the variable `{name}` has no default, and is given no value"));
        let problem =
            description.into_iter().fold(problem.at(self.site.source, self.site.item.head), |problem, text| {
                problem.note(format!("{name}: {text}"))
            });
        match self.site.instance.opener.and_then(|opener| self.program.site(opener)) {
            Some(module) => problem.labelled(
                module.source,
                module.item.head,
                format!("add `variables = {{ {name} = … }}` to this block"),
            ),
            None => problem.note(format!("set it in a .vars file, or in the environment as XCL_VAR_{name}")),
        }
    }

    /// The values for the module's variables.
    fn module(&mut self) -> Value {
        let body = &self.site.block.body;
        let inputs = self.built_in_block().field("variables").clone();
        let Some(written) =
            body.attribute("variables").filter(|_| !inputs.is_unknown() && !inputs.unmarked().is_null())
        else {
            return inputs;
        };
        let scope = self.program.opened(self.node).map(|instance| &self.program.units[instance.unit].scope);
        self.decoder.inside(Segment::Field(Str::new_static("variables")), |decoder| {
            let Some(object) = inputs.unmarked().as_object() else {
                decoder.report(
                    written.span,
                    ValueError::invalid(format!("invalid `variables`: expected an object, found {}", inputs.kind())),
                );
                return Value::UNKNOWN;
            };
            let Some(scope) = scope else { return inputs.clone() };
            let strays = object
                .keys
                .iter()
                .filter(|key| scope.find(Sort::Variable, key).is_none() && !scope.excuses("variable", &[key]));
            for key in strays.take(if inputs.is_marked() { 1 } else { 1000 }) {
                let error =
                    undeclared(scope, key).0.inside(Segment::Field(key.clone())).redacted_if(inputs.is_marked());
                decoder.report(locate(&written.expr, &error.0.path, true).0, error);
            }
            inputs.clone()
        })
    }
}
