//! Tells a derived `from_value` on whose behalf a hand-written one calls it.
//!
//! `from_value` is given nothing but a value, so what it needs to know of the load travels beside it, on the thread.

use std::any::TypeId;
use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use crate::base::limits::Limits;
use crate::base::text::Str;
use crate::host::Host;
use crate::value::error::ValueError;

#[derive(Clone)]
pub(crate) enum Caller {
    /// The program itself.
    Program,
    /// A load, which checks what is written for a field.
    Load(Rc<Load>),
    /// xcl builds a Rust value from one that was checked before, in this run or in the one that saved it.
    Build,
}

/// What checking a value needs to know of the load that it is a part of.
pub(crate) struct Load {
    pub directory: PathBuf,
    pub host: Option<Host>,
    pub limits: Limits,
    pub entity_types: Rc<[EntityType]>,
    /// What the derived types have warned of.
    pub warnings: RefCell<Vec<ValueError>>,
}

/// A type that the program has registered.
pub(crate) struct EntityType {
    pub name: Str,
    pub subtype: Str,
    pub id: Option<TypeId>,
}

thread_local!(static CALLER: RefCell<Caller> = const { RefCell::new(Caller::Program) });

/// Restores the earlier caller when it is dropped.
pub(crate) struct Calling(Caller);

impl Caller {
    pub fn current() -> Caller {
        CALLER.with_borrow(Caller::clone)
    }

    /// Makes this the caller for as long as the result lives.
    #[must_use]
    pub fn enter(self) -> Calling {
        Calling(CALLER.replace(self))
    }
}

impl Drop for Calling {
    fn drop(&mut self) {
        CALLER.set(self.0.clone());
    }
}
