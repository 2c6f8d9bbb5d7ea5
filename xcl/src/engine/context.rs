//! What a provider is told about one call.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenMap;
use xcl_core::diagnostic::Problem;

use super::directory::{Directory, Listing};
use super::news::{Follower, News};
use super::paths::Paths;
use crate::{Action, Address, CancellationToken, Change, Code, Entity, Error, Ref, Value};

/// What a provider is told about one call.
pub struct Context {
    address: Address,
    changes: Vec<Change>,
    /// In `changed` and `update`.
    news: Option<(News, Follower)>,
    /// Found only when it is asked for, since it may be long.
    changed_dependencies: OnceLock<Vec<(Address, Action)>>,
    directory: Directory,
    /// What was looked up in the directory stays as it was for the rest of the call.
    resolved: FrozenMap<Address, Arc<Listing>>,
    is_claimed: AtomicBool,
    cancellation: CancellationToken,
}

// All that changes in it is a flag and caches, which a panic cannot leave half written.
impl UnwindSafe for Context {}
impl RefUnwindSafe for Context {}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("address", &self.address)
            .field("changes", &self.changes)
            .finish_non_exhaustive()
    }
}

impl Context {
    pub(super) fn new(address: &Address, directory: &Directory, cancellation: CancellationToken) -> Context {
        Context {
            address: address.clone(),
            changes: Vec::new(),
            news: None,
            changed_dependencies: OnceLock::new(),
            directory: directory.clone(),
            resolved: FrozenMap::new(),
            is_claimed: AtomicBool::new(false),
            cancellation,
        }
    }

    /// The context of a call that is told what changes.
    pub(super) fn with(self, changes: Vec<Change>, news: &News, follower: &Follower) -> Context {
        Context { changes, news: Some((news.clone(), follower.clone())), ..self }
    }

    /// The entity's address.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// How the configuration differs from the resource, in `changed` and `update`.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The resources that this one depends on directly and that are being updated or replaced, with which it is.
    /// One that is gone and is created again counts as replaced. If an apply stops before it reaches this resource,
    /// the next one still has them here.
    pub fn changed_dependencies(&self) -> impl ExactSizeIterator<Item = (&Address, Action)> {
        let find = || self.news.as_ref().map(|(news, follower)| news.changed_for(follower)).unwrap_or_default();
        self.changed_dependencies.get_or_init(find).iter().map(|(address, action)| (address, *action))
    }

    /// The entity that a [`Ref`] names, as it is configured now. The saved copy serves if the configuration no longer
    /// has it, or if it waits for a value that a provider has yet to compute.
    pub fn resolve<T: Entity>(&self, reference: &Ref<T>) -> Result<&T, Error> {
        let address = reference.address();
        let refuse = |why: String| Problem::new(Code::NotFound, why).into_error();
        let listing =
            self.listing(address).ok_or_else(|| refuse(format!("{address} is neither configured nor in state")))?;
        let typed =
            listing.typed().map_err(|error| refuse(format!("{address} does not fit its Rust type: {error}")))?;
        typed.ok_or_else(|| refuse(format!("`{address}` is not of the type {}", T::__XCL_STRUCT.name)))
    }

    /// Like [`resolve`](Self::resolve), for the address in an [`Address`] field or in a `Ref` to one of several types.
    /// It is `None` if there is no `T` at the address.
    pub fn get<T: Entity>(&self, address: &Address) -> Option<&T> {
        self.listing(address)?.typed().ok()?
    }

    fn listing(&self, address: &Address) -> Option<&Listing> {
        match self.resolved.get(address) {
            Some(listing) => Some(listing),
            None => Some(self.resolved.insert(address.clone(), self.directory.get(address)?)),
        }
    }

    /// In `create`: says that the resource exists now, and that this call made it. If the call then fails, the next
    /// apply replaces the resource. Setting a computed field says the same.
    pub fn claim(&self) {
        self.is_claimed.store(true, Ordering::Relaxed);
    }

    /// Cancelled when the run is, or when the call has taken longer than the [timeout](crate::Engine::timeout).
    /// A cancelled run waits for the call either way, so a long one may watch this and end early.
    pub fn cancellation(&self) -> &CancellationToken {
        &self.cancellation
    }

    pub(super) fn paths(&self) -> &Paths {
        &self.directory.paths
    }

    pub(super) fn is_claimed(&self) -> bool {
        self.is_claimed.load(Ordering::Relaxed)
    }

    /// Every value that the provider has seen through this context.
    pub(super) fn into_values(self) -> Vec<Value> {
        let resolved = self.resolved.into_tuple_vec().into_iter().map(|(_, listing)| listing.value.clone());
        resolved.chain(self.changes.iter().map(|change| change.new_value().clone())).collect()
    }
}
