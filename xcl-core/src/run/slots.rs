//! The table of what each declaration comes to in each instance, and of what waits for what.

use std::ops::{Index, Range};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::base::address::{Address, Name};
use crate::base::sorting;
use crate::base::text::Str;
use crate::base::words::{FOR_EACH, PROVIDER};
use crate::program::Program;
use crate::program::module::{Edge, Pick};
use crate::schema::Sort;
use crate::value::Value;
use crate::value::collection::Role;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum State {
    /// Not evaluated: not yet, or because it cannot be told whether it is enabled.
    #[default]
    Pending,
    Disabled,
    Enabled,
}

#[derive(Default)]
pub(super) struct Slot {
    pub node: usize,
    /// The instance of a module that holds it.
    pub module: usize,
    /// For an instance, the slot of its block as a whole. For the end of a module, the slot that opened it.
    pub parent: Option<u32>,
    pub key: Option<Str>,
    pub state: State,
    pub faulty: bool,
    /// What references read. For a module, the values of its variables; for its end, `{ output = … }`.
    pub value: Value,
    /// For a repeated block as a whole.
    pub instances: Option<Box<Instances>>,
    /// For a module, its instance.
    pub opens: Option<u32>,
    /// For a module, the slot that is done when all of it is. That of a repeated one has the instances' ends.
    pub end: Option<u32>,
}

#[derive(Default)]
pub(super) struct Instances {
    /// The disabled ones too.
    pub slots: Range<usize>,
    pub by_key: HashMap<Str, usize>,
    /// The slot in which the block was tried, for lack of instances.
    pub trial: Option<usize>,
    /// The object of the enabled ones, once it is asked for; `None` inside if one of them is broken.
    pub object: OnceLock<Option<Value>>,
}

/// The root, or a module under one of its keys.
pub(super) struct ModuleInstance {
    /// The slot of its first declaration; the others follow.
    pub first: usize,
    pub path: Arc<[Name]>,
    /// The slot of its `module` block.
    pub block: Option<usize>,
    /// It is evaluated only to find the mistakes in its text, and nothing comes of it.
    pub is_trial: bool,
}

pub(super) struct Slots {
    all: Vec<Slot>,
    /// The root is the first.
    pub modules: Vec<ModuleInstance>,
    /// For each of the program's uses, its instances.
    pub of_use: Vec<Vec<usize>>,
}

impl Index<usize> for Slots {
    type Output = Slot;

    fn index(&self, slot: usize) -> &Slot {
        &self.all[slot]
    }
}

impl Slots {
    pub fn new(program: &Program) -> Slots {
        let root = ModuleInstance { first: 0, path: Arc::new([]), block: None, is_trial: false };
        let mut of_use = vec![Vec::new(); program.uses.len()];
        of_use[0].push(0);
        let all = (0..program.order().len()).map(|node| Slot { node, ..Slot::default() }).collect();
        Slots { all, modules: vec![root], of_use }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn add(&mut self, slot: Slot) -> usize {
        self.all.push(slot);
        self.all.len() - 1
    }

    /// A slot to change. If it is an instance, its block's object is made anew when that is next read.
    pub fn change(&mut self, slot: usize) -> &mut Slot {
        if let Some(block) = self.all[slot].parent
            && let Some(instances) = &mut self.all[block as usize].instances
        {
            instances.object.take();
        }
        &mut self.all[slot]
    }

    /// The slot that a node has in the instance of its module at an index, if there are that many.
    pub fn nth_block(&self, program: &Program, node: usize, index: usize) -> Option<usize> {
        let module = *self.of_use[program.use_of(node)].get(index)?;
        Some(self.modules[module].first + node - program.holder(node).first)
    }

    /// The slots that a node has in the instances of its module, trials included. The end of a module has none of these.
    pub fn blocks(&self, program: &Program, node: usize) -> impl Iterator<Item = usize> {
        (0..).map_while(move |index| self.nth_block(program, node, index))
    }

    /// The slots of a node, trials aside: instances before the block as a whole.
    pub fn of_node(&self, program: &Program, node: usize) -> impl Iterator<Item = usize> {
        let block_node = program.visible(node);
        let blocks = self.blocks(program, block_node).filter(|block| !self.modules[self[*block].module].is_trial);
        let wholes =
            blocks.filter_map(
                move |block| if node == block_node { Some(block) } else { self[block].end.map(|end| end as usize) },
            );
        wholes.flat_map(|whole| {
            self[whole].instances.as_ref().map_or(0..0, |instances| instances.slots.clone()).chain([whole])
        })
    }

    pub fn was_evaluated(&self, program: &Program, node: usize) -> bool {
        let is_enabled = |slot: usize| self[slot].state == State::Enabled;
        self.blocks(program, program.visible(node)).any(|block| match &self[block].instances {
            Some(instances) => instances.slots.clone().chain(instances.trial).any(is_enabled),
            None => is_enabled(block),
        })
    }

    pub fn address(&self, program: &Program, slot: usize) -> Address {
        let slot = &self[self.visible(program, slot)];
        let mut address = program.address(slot.node);
        // A slot in a module that was never opened has only its node's address.
        if slot.module > 0 {
            address.modules = self.modules[slot.module].path.clone();
        }
        if slot.key.is_some() {
            address.name = Name::new(address.name.block, slot.key.clone());
        }
        address
    }

    /// The slot itself, or for the end of a module, the slot that opened it.
    fn visible(&self, program: &Program, slot: usize) -> usize {
        let is_end = program.sort(self[slot].node).is_none();
        self[slot].parent.filter(|_| is_end).map_or(slot, |block| block as usize)
    }

    /// The slot that is done when this one is wholly done: for a module, its end.
    pub fn completion(&self, slot: usize) -> usize {
        self[slot].end.map_or(slot, |end| end as usize)
    }

    /// The value that a reference reads; `None` if that is broken, or on a cycle with the reader.
    pub fn read(&self, slot: usize) -> Option<&Value> {
        let slot = &self[slot];
        match &slot.instances {
            _ if slot.state == State::Pending || slot.faulty => None,
            Some(instances) => instances.object.get_or_init(|| self.by_key(instances)).as_ref(),
            None => Some(&slot.value),
        }
    }

    fn by_key(&self, instances: &Instances) -> Option<Value> {
        let enabled = instances.slots.clone().filter(|slot| self[*slot].state != State::Disabled);
        let entries = enabled.map(|slot| Some((self[slot].key.clone()?, self.read(slot)?.clone())));
        let mut entries: Vec<(Str, Value)> = entries.collect::<Option<_>>()?;
        sorting::sort_by(&mut entries, |a, b| a.0.cmp(&b.0));
        let (keys, values): (Vec<Str>, Vec<Value>) = entries.into_iter().unzip();
        Some(Value::record(keys.into(), values, Role::Instances))
    }

    /// The instance of a repeated block that has a key.
    pub fn instance(&self, block: usize, key: &str) -> Option<usize> {
        self[block].instances.as_ref()?.by_key.get(key).copied()
    }

    /// The slot of the variable at an address.
    pub fn variable_at(&self, program: &Program, address: &Address) -> Option<usize> {
        let declared = |module: &ModuleInstance, sort: Sort, name: &str| {
            let used = module.block.map_or(Some(&program.uses[0]), |block| program.opened(self[block].node))?;
            Some(module.first + program.modules[used.module].scope.find(sort, name)?)
        };
        let mut module = &self.modules[0];
        for name in address.modules.iter() {
            let block = declared(module, Sort::Module, &name.block)?;
            let slot = name.key().map_or(Some(block), |key| self.instance(block, key))?;
            module = &self.modules[self[slot].opens? as usize];
        }
        declared(module, Sort::Variable, &address.name.block)
    }

    /// The slot of an output of the module in a slot; the module's own if it was not opened.
    pub fn output(&self, module: usize, output: u32) -> usize {
        self[module].opens.map_or(module, |opened| self.modules[opened as usize].first + output as usize)
    }

    /// The slot that an edge of a slot leads to.
    fn target(&self, slot: usize, edge: &Edge) -> usize {
        let block = self.modules[self[slot].module].first + edge.target.declaration as usize;
        if let Some(output) = edge.target.output {
            return self.output(block, output);
        }
        let whole = self.completion(block);
        let key = match &edge.pick {
            Pick::All => None,
            Pick::Key(key) => Some(key.as_str()),
            Pick::OwnKey => self[slot].key.as_deref(),
        };
        key.and_then(|key| self.instance(whole, key)).unwrap_or(whole)
    }

    /// Like `target`, but of one instance of a module only the output that is read.
    fn narrowest_target(&self, program: &Program, slot: usize, edge: &Edge) -> usize {
        let end = self.target(slot, edge);
        let output = edge.picked_output.as_ref().filter(|_| self[end].key.is_some()).and_then(|name| {
            let instance = self.visible(program, end);
            let index = program.modules[program.opened(self[instance].node)?.module].scope.find(Sort::Output, name)?;
            Some(self.output(instance, index as u32))
        });
        output.unwrap_or(end)
    }

    pub fn dependencies(&self, program: &Program, slot: usize) -> Vec<usize> {
        let own = &self[slot];
        let instances = own.instances.as_ref().map_or(0..0, |instances| instances.slots.clone());
        let Some(declaration) = program.declaration(own.node) else {
            let block = self.visible(program, slot);
            let first = self[block].opens.map(|opened| self.modules[opened as usize].first);
            let count = own.node - program.holder(own.node).first;
            let inside = first.map_or(0..0, |first| first..first + count).map(|inside| self.completion(inside));
            return inside.chain(instances).chain([block]).filter(|other| *other != slot).collect();
        };
        if !instances.is_empty() {
            return instances.collect();
        }
        let edges = declaration.edges.iter().map(|edge| self.narrowest_target(program, slot, edge));
        let variable = (declaration.sort == Sort::Validation).then(|| slot - 1);
        // What the root declares has the slot of its own number.
        edges.chain(variable).chain(program.default_settings(own.node)).chain(self.modules[own.module].block).collect()
    }

    /// The slots that a slot's `depends_on` names.
    pub fn declared_dependencies(&self, program: &Program, slot: usize) -> Vec<usize> {
        let edges = program.declaration(self[slot].node).into_iter().flat_map(|declaration| &declaration.edges);
        edges.filter(|edge| edge.field == "depends_on").map(|edge| self.target(slot, edge)).collect()
    }

    /// A module's variable also refers to the module's block, and a repeated block as a whole to its instances.
    pub fn references<'p>(&self, program: &'p Program, slot: usize) -> Vec<(usize, &'p str)> {
        let Some(declaration) = program.declaration(self[slot].node) else { return Vec::new() };
        if let Some(instances) = self[slot].instances.as_ref().filter(|instances| !instances.slots.is_empty()) {
            return instances.slots.clone().map(|instance| (instance, FOR_EACH)).collect();
        }
        let edges = declaration.edges.iter();
        let edges = edges.map(|edge| (self.visible(program, self.target(slot, edge)), edge.field.as_str()));
        let module = self.modules[self[slot].module].block.filter(|_| declaration.sort == Sort::Variable);
        let settings = program.default_settings(self[slot].node).map(|settings| (settings, PROVIDER));
        edges.chain(module.map(|module| (module, "variables"))).chain(settings).collect()
    }
}
