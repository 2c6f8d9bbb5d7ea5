//! What `moved` and `removed` blocks mean for an address in state.

use std::sync::Arc;

use crate::base::address::{Address, Name};
use crate::base::selector::{Selected, Selector, steps_of};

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
            (Selected::Module(depth), None) => {
                let (name, holders) = self.to.steps[1..].split_last()?;
                let modules = [outside, holders, &[renamed(name)], &inside[depth..]].concat();
                Some(Address { modules: modules.into(), ..address.clone() })
            }
            _ => None,
        }
    }
}

impl Removal {
    /// Whether this block names an address in state.
    pub fn covers(&self, address: &Address) -> bool {
        split(&self.within, address).is_some_and(|(_, inside)| self.from.select(inside, address).is_some())
    }
}
