//! The sorts of top-level block, built in and registered, and the addresses that they have.

use super::{Kind, Schema, Struct, built_in};
use crate::base::address::{Address, Name, name_fault};

/// What a top-level block declares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    /// A `variable`.
    Variable,
    /// An `output`.
    Output,
    /// A `module`.
    Module,
    /// An entity of the type that was registered at this place.
    Entity(usize),
}

impl Schema {
    pub(crate) fn kind(&self, sort: Sort) -> &Kind {
        match sort {
            Sort::Entity(index) => &self.kinds[index],
            _ => &built_in::block(sort).0,
        }
    }

    pub(crate) fn body(&self, sort: Sort) -> &Struct {
        match sort {
            Sort::Entity(index) => &self.structs[self.kinds[index].body],
            _ => &built_in::block(sort).1,
        }
    }

    /// Every sort of top-level block: the registered ones, then the built-in ones.
    pub(crate) fn sorts(&self) -> impl Iterator<Item = (Sort, &Kind)> {
        let sorts = (0..self.kinds.len()).map(Sort::Entity).chain([Sort::Variable, Sort::Output, Sort::Module]);
        sorts.map(|sort| (sort, self.kind(sort)))
    }

    pub(crate) fn find(&self, name: &str, subtype: &str) -> Option<Sort> {
        self.sorts().find(|(_, kind)| kind.name == name && kind.subtype == subtype).map(|(sort, _)| sort)
    }

    /// The sort of the entity at an address, if its type is known.
    pub fn sort_of(&self, address: &Address) -> Option<Sort> {
        self.find(&address.type_name, &address.subtype)
    }

    /// Reads an address of a known type. Of several readings, the one with the fewest modules is taken.
    pub fn parse_address(&self, text: &str) -> Option<Address> {
        let steps = Address::steps(text)?;
        if steps[0].block != "module" || steps[0].key().is_some() {
            return self.address_in(&[], &steps);
        }
        (2..steps.len()).find_map(|start| self.address_in(&steps[1..start], &steps[start..]))
    }

    /// The address that `steps` spell inside `modules`, if they are a type, any subtype and any name.
    fn address_in(&self, modules: &[Name], steps: &[Name]) -> Option<Address> {
        self.sorts().find_map(|(_, kind)| {
            let (title, name) = match steps {
                [title @ .., name] if !kind.singleton => (title, Some(name)),
                title => (title, None),
            };
            let words = [&kind.name, &kind.subtype].into_iter().filter(|word| !word.is_empty());
            let has_title =
                title.iter().map(|step| &step.block).eq(words) && title.iter().all(|step| step.key().is_none());
            let has_valid_names = modules.iter().chain(name).all(|name| name_fault(&name.block).is_none());
            (has_title && has_valid_names).then(|| Address {
                modules: modules.into(),
                type_name: kind.name.clone(),
                subtype: kind.subtype.clone(),
                name: name.cloned().unwrap_or_default(),
            })
        })
    }
}
