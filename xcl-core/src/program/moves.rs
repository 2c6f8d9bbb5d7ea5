//! What `moved` and `removed` blocks mean for an address in state.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::base::address::{Address, Name, name_fault};
use crate::base::selector::{Selected, Selector, steps_of};
use crate::schema::{Schema, Sort};

/// A `moved` block. One inside a module holds for every instance of that module.
pub struct Move {
    /// Its node in the program.
    pub node: usize,
    /// The modules that hold the block.
    pub(super) within: Arc<[Name]>,
    pub(super) from: Selector,
    pub(super) to: Selector,
    /// `to` as an address, unless it names a module.
    pub(super) entity: Option<Address>,
}

/// A `removed` block.
pub struct Removal {
    /// Its node in the program.
    pub node: usize,
    pub(super) within: Arc<[Name]>,
    pub(super) from: Selector,
}

/// The modules of an address that lie outside a block that stands `within` some, and those that lie inside.
fn split<'a>(within: &[Name], address: &'a Address) -> Option<(&'a [Name], &'a [Name])> {
    let (outside, inside) = address.modules.split_at_checked(within.len())?;
    outside.iter().zip(within).all(|(module, holder)| module.block == holder.block).then_some((outside, inside))
}

impl Move {
    /// A move that no block asks for. Its `node` means nothing.
    pub fn between(schema: &Schema, from: Selector, to: Selector) -> Move {
        let entity = schema.parse_address(&to.to_string());
        let entity = entity.filter(|address| matches!(schema.sort_of(address), Some(Sort::Entity(_))));
        Move { node: 0, within: Arc::new([]), from, to, entity }
    }

    /// The address that this block gives to one in state, if it names that. Where neither side has a key, every
    /// instance moves and keeps its own.
    pub fn apply(&self, address: &Address) -> Option<Address> {
        let (outside, inside) = split(&self.within, address)?;
        let selected = self.from.select(inside, address)?;
        let steps = steps_of(inside, address);
        let (last, before) = steps[..self.from.steps.len()].split_last()?;
        let keeps_key = self.from.key().is_none() && self.to.key().is_none();
        if !self.from.steps.starts_with(before) || !(keeps_key || self.from.key() == last.key()) {
            return None;
        }
        let renamed =
            |name: &Name| Name::new(name.block.clone(), if keeps_key { last.key() } else { name.key() }.cloned());
        match (selected, &self.entity) {
            (Selected::Entity, Some(to)) => {
                Some(Address { modules: [outside, &to.modules].concat().into(), name: renamed(&to.name), ..to.clone() })
            }
            (Selected::Module(depth), None) if self.names_modules() => {
                let (name, holders) = self.to.steps[1..].split_last()?;
                let modules = [outside, holders, &[renamed(name)], &inside[depth..]].concat();
                Some(Address { modules: modules.into(), ..address.clone() })
            }
            _ => None,
        }
    }

    fn names_modules(&self) -> bool {
        let [keyword, modules @ ..] = &self.to.steps[..] else { return false };
        *keyword == Name::new("module".into(), None) && modules.iter().all(|name| name_fault(&name.block).is_none())
    }
}

impl Removal {
    /// Whether this block names an address in state.
    fn covers(&self, address: &Address) -> bool {
        split(&self.within, address).is_some_and(|(_, inside)| self.from.select(inside, address).is_some())
    }
}

/// The `moved` and `removed` blocks of a program, by the last step of their `from`. An address is compared only with
/// those that end in one of its own steps.
pub struct Relocations<'a> {
    moves: HashMap<&'a Name, Vec<&'a Move>>,
    removals: HashMap<&'a Name, Vec<&'a Removal>>,
}

/// The blocks that may name an address, those that name the most of it first.
fn candidates<'a, T>(index: &HashMap<&Name, Vec<&'a T>>, address: &Address) -> Vec<&'a T> {
    let mut found = Vec::new();
    if index.is_empty() {
        return found;
    }
    for step in steps_of(&address.modules, address).iter().rev() {
        found.extend(index.get(step).into_iter().flatten());
        if step.key().is_some() {
            found.extend(index.get(&Name::new(step.block.clone(), None)).into_iter().flatten());
        }
    }
    found
}

fn by_last_step<T>(blocks: &[T], from: fn(&T) -> &Selector) -> HashMap<&Name, Vec<&T>> {
    let mut index: HashMap<&Name, Vec<&T>> = HashMap::default();
    for block in blocks {
        if let Some(last) = from(block).steps.last() {
            index.entry(last).or_default().push(block);
        }
    }
    index
}

impl<'a> Relocations<'a> {
    /// Indexes these blocks.
    pub fn new(moves: &'a [Move], removals: &'a [Removal]) -> Relocations<'a> {
        Relocations {
            moves: by_last_step(moves, |moved| &moved.from),
            removals: by_last_step(removals, |removal| &removal.from),
        }
    }

    /// Where a chain of moves takes an address, and the node of the last of them. No block moves it twice.
    pub fn destination(&self, address: &Address) -> Option<(Address, usize)> {
        let mut used = HashSet::default();
        let mut reached: Option<(Address, usize)> = None;
        loop {
            let at = reached.as_ref().map_or(address, |(at, _)| at);
            let mut unused = candidates(&self.moves, at).into_iter().filter(|moved| !used.contains(&moved.node));
            let Some((next, node)) = unused.find_map(|moved| Some((moved.apply(at)?, moved.node))) else {
                return reached.filter(|(at, _)| at != address);
            };
            used.insert(node);
            reached = Some((next, node));
        }
    }

    /// Whether a `removed` block names an address.
    pub fn is_removed(&self, address: &Address) -> bool {
        candidates(&self.removals, address).iter().any(|removal| removal.covers(address))
    }
}
