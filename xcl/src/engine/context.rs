//! What a provider is told about one call.

use std::any::TypeId;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenMap;
use tokio::sync::{mpsc, oneshot};
use xcl_core::diagnostic::Problem;

use super::directory::{Directory, Listing};
use super::news::{Follower, News};
use super::paths::Paths;
use super::reporter::Reporter;
use crate::{Action, Address, CancellationToken, Change, Code, Decision, Entity, Error, Ref, Stage, Value};

/// A create's word that its resource exists.
pub(super) struct Claim {
    pub task: usize,
    /// As its Rust type gives it.
    pub entity: Value,
    /// For the result of the commit that saves the claim.
    pub saved: oneshot::Sender<Result<(), Problem>>,
}

/// What a provider is told about one call.
pub struct Context {
    pub(crate) reporter: Arc<Reporter>,
    pub(super) changes: Vec<Change>,
    /// In `changed` and `update`.
    news: Option<(News, Follower)>,
    /// Found only when it is asked for, since it may be long.
    changed_dependencies: OnceLock<Vec<(Address, Action)>>,
    directory: Directory,
    /// What was looked up in the directory stays as it was for the rest of the call.
    resolved: FrozenMap<Address, Arc<Listing>>,
    /// In `create`: the task of this call, and where its claims go.
    pub(super) claims: Option<(usize, mpsc::UnboundedSender<Claim>)>,
    /// The Rust type of the call's own entity.
    pub(super) entity_type: Option<TypeId>,
    cancellation: CancellationToken,
}

// All that changes in it is a channel and caches, which a panic cannot leave half written.
impl UnwindSafe for Context {}
impl RefUnwindSafe for Context {}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("address", self.address())
            .field("changes", &self.changes)
            .finish_non_exhaustive()
    }
}

impl Context {
    pub(super) fn new(address: &Address, directory: &Directory, cancellation: CancellationToken) -> Context {
        Context {
            reporter: Arc::new(Reporter::new(address)),
            changes: Vec::new(),
            news: None,
            changed_dependencies: OnceLock::new(),
            directory: directory.clone(),
            resolved: FrozenMap::new(),
            claims: None,
            entity_type: None,
            cancellation,
        }
    }

    /// The context of a call that is told what changes.
    pub(super) fn with(self, changes: Vec<Change>, news: &News, follower: &Follower) -> Context {
        self.reporter.see(changes.iter().map(|change| change.new_value().clone()));
        Context { changes, news: Some((news.clone(), follower.clone())), ..self }
    }

    /// The entity's address.
    pub fn address(&self) -> &Address {
        &self.reporter.address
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

    /// Like [`get`](Self::get), for an entity that has no Rust type.
    #[cfg(all(feature = "plugins", unix))]
    pub(crate) fn value(&self, address: &Address) -> Option<&Value> {
        Some(&self.listing(address)?.value)
    }

    fn listing(&self, address: &Address) -> Option<&Listing> {
        if let Some(listing) = self.resolved.get(address) {
            return Some(listing);
        }
        let listing = self.resolved.insert(address.clone(), self.directory.get(address)?);
        self.reporter.see([listing.value.clone()]);
        Some(listing)
    }

    /// In `create`: says that this call has made the resource, and returns once state holds that, with the entity's
    /// computed fields. From then on the resource is xcl's own, even if the call fails or the process is killed.
    ///
    /// Set the fields that `destroy` needs first, such as an id. It can be called again to save more. The error means
    /// that state could not be written; return it. Outside `create` it does nothing.
    pub async fn claim<T: Entity>(&self, entity: &T) -> Result<(), Error> {
        let entity = entity.to_value();
        self.reporter.note_claim(entity.clone());
        let Some((task, claims)) = &self.claims else { return Ok(()) };
        if self.entity_type != Some(TypeId::of::<T>()) {
            let message = format!("`claim` takes the entity that is being created, not a {}", T::__XCL_STRUCT.name);
            return Err(Problem::new(Code::Provider, message).into_error());
        }
        let (saved, answer) = oneshot::channel();
        let _ = claims.send(Claim { task: *task, entity, saved });
        let ended = || Problem::new(Code::Cancelled, "the run has ended before the claim was saved");
        answer.await.unwrap_or_else(|_| Err(ended())).map_err(Problem::into_error)
    }

    /// Says what a long call is doing. It shows at once with the resource's address, and is an [`Event`](crate::Event).
    ///
    /// The secrets of the entity as it was given or claimed, and of those that were resolved, are hidden. One that this
    /// call has computed and not claimed is not known yet, so do not quote it.
    pub fn progress(&self, message: impl fmt::Display) {
        self.reporter.say(Stage::Progress, &message.to_string());
    }

    /// Adds a warning to the plan or to the result of the apply, with secrets hidden as in an error. It is also an
    /// [`Event`](crate::Event), when the call ends.
    pub fn warn(&self, message: impl fmt::Display) {
        self.reporter.warn(message.to_string());
    }

    /// In `changed`: gives [`Decision::Replace`] to return, and has the plan show why, as in "a disk cannot shrink".
    #[must_use = "`changed` must return this decision"]
    pub fn replace_because(&self, reason: impl fmt::Display) -> Decision {
        self.reporter.give_reason(reason.to_string());
        Decision::Replace
    }

    /// Cancelled when the run is, when the run can no longer save its state, or when the call has taken longer than the
    /// [timeout](crate::Engine::timeout).
    ///
    /// A cancelled run waits for the call either way, so a long one may watch this and end early.
    pub fn cancellation(&self) -> &CancellationToken {
        &self.cancellation
    }

    pub(super) fn paths(&self) -> &Paths {
        &self.directory.paths
    }
}
