//! Evaluates a `module` block, opens an instance of its text, and gathers its outputs at its end.

use super::Evaluation;
use super::inputs::undeclared;
use super::locate::locate;
use super::slots::{Instances, ModuleInstance, Slot, State};
use super::step::Work;
use crate::base::address::Name;
use crate::base::path::Segment;
use crate::base::text::Str;
use crate::schema::Sort;
use crate::value::Value;
use crate::value::error::ValueError;

/// How many keys of `variables` that name no variable are reported.
const MOST_STRAYS: usize = 1000;

impl Work<'_> {
    /// The values for the module's variables.
    pub(super) fn module(&mut self) -> Value {
        let inputs = self.built_in_block().field("variables").clone();
        let written = self.site.body.attribute("variables");
        let Some(written) = written.filter(|_| !inputs.is_unknown() && !inputs.unmarked().is_null()) else {
            return inputs;
        };
        let scope = self.site.declaration.module.map(|module| &self.view.program.modules[module].scope);
        self.decoder.inside(Segment::Field(Str::from_static_str("variables")), |decoder| {
            let Some(object) = inputs.unmarked().as_object() else {
                let message = format!("invalid `variables`: expected an object, found {}", inputs.kind());
                decoder.report(written.span, ValueError::invalid(message));
                return Value::UNKNOWN;
            };
            let Some(scope) = scope else { return inputs.clone() };
            let is_stray = |key: &&Str| scope.find(Sort::Variable, key).is_none() && !scope.excuses("variable", &[key]);
            for key in object.keys.iter().filter(is_stray).take(if inputs.is_marked() { 1 } else { MOST_STRAYS }) {
                let mut error = undeclared(scope, key).error;
                error.0.suggestion = error.0.suggestion.take().map(|correction| correction.unless_in(&object.keys));
                let error = error.inside(Segment::Field(key.clone())).redacted_if(inputs.is_marked());
                decoder.report(locate(&written.expr, &error.0.path, true).0.span, error);
            }
            inputs.clone()
        })
    }

    /// Even a disabled module needs its source, for what refers to its outputs.
    pub(super) fn disabled_module(&mut self) -> Value {
        if self.site.declaration.module.is_none() && !self.site.declaration.faulty {
            self.module()
        } else {
            Value::NULL
        }
    }
}

impl Evaluation {
    /// Makes the instance of its text that an enabled module block, or one instance of it, stands for.
    pub(super) fn open_module(&mut self, block: usize) {
        let program = self.program.clone();
        let (node, outer) = (self.slots[block].node, self.slots[block].module);
        let (Some(opened), Some(site)) = (program.opens(node), program.site(node)) else { return };
        let nodes = program.uses[opened].first..program.end(&program.uses[opened]);
        let module = self.slots.modules.len();
        let is_repeated = site.declaration.repeated;
        let has_own_numbers = block == node && !is_repeated;
        let first = if has_own_numbers { nodes.start } else { self.slots.len() };
        for node in nodes.clone() {
            if has_own_numbers {
                self.slots.change(node).module = module;
            } else {
                self.slots.add(Slot { node, module, ..Slot::default() });
            }
        }
        // The instances of a repeated module have their ends already.
        if !is_repeated {
            let end = if has_own_numbers { nodes.end } else { self.slots.add(Slot::default()) };
            *self.slots.change(end) = Slot { node: nodes.end, module, parent: Some(block as u32), ..Slot::default() };
            self.slots.change(block).end = Some(end as u32);
        }
        let key = self.slots[block].key.clone();
        let outer = &self.slots.modules[outer];
        let is_trial = outer.is_trial || (is_repeated && key.is_none());
        let path = outer.path.iter().cloned().chain([Name::new(site.declaration.name.clone(), key)]).collect();
        self.slots.modules.push(ModuleInstance { first, path, block: Some(block), is_trial });
        self.slots.of_use[opened].push(module);
        self.slots.change(block).opens = Some(module as u32);
    }

    /// Gives each instance of a repeated module its end, and the block one that has them all.
    pub(super) fn add_ends(&mut self, block: usize) {
        let Some(node) = self.program.opened(self.slots[block].node).map(|opened| self.program.end(opened)) else {
            return;
        };
        let module = self.slots[block].module;
        let instances = self.slots[block].instances.as_ref().map_or(0..0, |instances| instances.slots.clone());
        let first = self.slots.len();
        let mut ends = Instances { slots: first..first + instances.len(), ..Instances::default() };
        for instance in instances {
            let key = self.slots[instance].key.clone();
            let end = self.slots.add(Slot {
                node,
                module,
                parent: Some(instance as u32),
                key: key.clone(),
                ..Slot::default()
            });
            ends.by_key.insert(key.unwrap_or_default(), end);
            self.slots.change(instance).end = Some(end as u32);
        }
        let all = self.slots.add(Slot {
            node,
            module,
            parent: Some(block as u32),
            instances: Some(Box::new(ends)),
            ..Slot::default()
        });
        self.slots.change(block).end = Some(all as u32);
    }

    /// Evaluates the end of a module: each instance of a repeated one reads as `{ output = { … } }`.
    pub(super) fn end_modules(&mut self, node: usize) {
        let block_node = self.program.visible(node);
        for block in self.slots.blocks(&self.program, block_node).collect::<Vec<_>>() {
            let instances = self.slots[block].instances.as_ref().map_or(0..0, |instances| instances.slots.clone());
            for instance in instances.chain([block]) {
                let Some(end) = self.slots[instance].end else { continue };
                let Slot { state, faulty, .. } = self.slots[instance];
                let is_read = self.slots[instance].key.is_some() && state == State::Enabled;
                let outputs = if is_read { self.outputs(instance) } else { Some(Value::NULL) };
                let end = self.slots.change(end as usize);
                end.state = state;
                end.faulty = outputs.is_none() || (faulty && end.instances.is_some());
                end.value = outputs.unwrap_or(Value::UNKNOWN);
            }
        }
    }

    /// `None` if one of the outputs is broken.
    fn outputs(&self, block: usize) -> Option<Value> {
        let opened = self.program.opened(self.slots[block].node)?;
        let declarations = self.program.modules[opened.module].scope.declarations.iter().enumerate();
        let outputs = declarations.filter(|(_, declaration)| declaration.sort == Sort::Output);
        let outputs = outputs.map(|(index, output)| {
            Some((output.name.clone(), self.slots.read(self.slots.output(block, index as u32))?.clone()))
        });
        Some(Value::object(vec![(Str::from_static_str("output"), Value::object(outputs.collect::<Option<_>>()?))]))
    }
}
