//! An address that may stand for many entities.

use std::fmt;

use super::address::{Address, Name};
use super::path::{self, Segment};

/// An entity, all the instances of a block, or all that a module holds: `app.web["eu"]`, `app.web`, `module.site`.
///
/// It is compared with addresses step by step, so it needs no schema and can name a type that is no longer registered.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Selector {
    /// Never empty.
    pub(crate) steps: Vec<Name>,
}

/// What a selector names of an address.
#[derive(Clone, Copy)]
pub(crate) enum Selected {
    Entity,
    /// The module that is this many deep.
    Module(usize),
}

/// The steps that an address prints as, if it had only these of its modules.
pub(crate) fn steps_of(modules: &[Name], address: &Address) -> Vec<Name> {
    let mut steps = Vec::new();
    if !modules.is_empty() {
        steps.push(Name::new("module".into(), None));
        steps.extend_from_slice(modules);
    }
    steps.push(Name::new(address.type_name.clone(), None));
    steps.extend([Name::new(address.subtype.clone(), None), address.name.clone()]);
    steps.retain(|step| !step.block.is_empty());
    steps
}

impl Selector {
    /// Reads a selector; `None` if the text is malformed.
    pub fn parse(text: &str) -> Option<Selector> {
        let mut path = path::parse(text)?;
        // The first word is a type, which has no key: `upstream["a.b"]` is a name.
        if let Some(second @ Segment::Key(_)) = path.get_mut(1) {
            *second = Segment::Field(second.word());
        }
        let steps = Address::steps(&path)?;
        steps.iter().all(|step| !step.block.is_empty()).then_some(Selector { steps })
    }

    /// The selector of the block that declares an entity, in every instance of its modules.
    pub fn of_block(address: &Address) -> Selector {
        Selector { steps: steps_of(&address.modules, address) }.without_keys()
    }

    /// The same, for every instance.
    pub fn without_keys(&self) -> Selector {
        Selector { steps: self.steps.iter().map(|step| Name::new(step.block.clone(), None)).collect() }
    }

    /// Whether it names the entity, its block, or a module that holds it. A step without a key fits every instance.
    pub fn contains(&self, address: &Address) -> bool {
        self.select(&address.modules, address).is_some()
    }

    /// Like `contains`, as seen from where only `modules` lead to the entity.
    pub(crate) fn select(&self, modules: &[Name], address: &Address) -> Option<Selected> {
        let steps = steps_of(modules, address);
        let fits = |(own, other): (&Name, &Name)| own.block == other.block && (own.key().is_none() || own == other);
        if !self.steps.iter().zip(&steps).all(fits) {
            return None;
        }
        match self.steps.len() {
            length if length == steps.len() => Some(Selected::Entity),
            length if (2..=1 + modules.len()).contains(&length) => Some(Selected::Module(length - 1)),
            _ => None,
        }
    }

    /// The key of its last step.
    pub(crate) fn key(&self) -> Option<&super::text::Str> {
        self.steps.last()?.key()
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.steps.iter().map(Name::to_string).collect::<Vec<_>>().join("."))
    }
}
