//! What a provider and a lookup implement.

use super::context::Context;
use crate::Entity;

/// A provider's error. It is reported at the entity's block, without any secret that it quotes whole, be that
/// plainly, escaped as in JSON, URL-encoded or in Base64. A [`Retry`](crate::Retry) has the call made again.
pub type ProviderError = Box<dyn std::error::Error + Send + Sync>;

/// Whether a saved resource still exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence {
    /// It does.
    Found,
    /// It does not: it is created again if it is still configured, and else forgotten.
    Gone,
}

/// What a provider wants done about a resource that exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// Nothing.
    NoChange,
    /// Update it in place.
    Update,
    /// Destroy it and create it again. [`Context::replace_because`] gives this with a reason.
    Replace,
}

/// Makes the entities of one type real. Register it with [`Registry::provide`](crate::Registry::provide).
///
/// Write the methods as `async fn`. Calls for different entities run at the same time, on tokio. Of what a provider
/// writes into an entity, `create` and `update` keep the computed fields, and `read` keeps all.
pub trait Provider: Send + Sync + 'static {
    /// The type that it looks after.
    type Entity: Entity;

    /// Makes the resource, and sets its computed fields.
    ///
    /// It must fail if the resource exists already. If there is more to do once the resource exists, call
    /// [`Context::claim`] first: after a failure or a kill, the next apply then replaces the resource. Without a claim,
    /// xcl destroys nothing and calls `create` again. An error that comes after a computed field was set is a claim too.
    fn create(&self, cx: &Context, entity: &mut Self::Entity)
    -> impl Future<Output = Result<(), ProviderError>> + Send;

    /// Changes the resource in place. `new` has the saved computed fields; only `volatile` ones should change.
    /// After a failure it is called again, even if nothing differs by then.
    fn update(
        &self,
        cx: &Context,
        old: &Self::Entity,
        new: &mut Self::Entity,
    ) -> impl Future<Output = Result<(), ProviderError>> + Send;

    /// Removes the resource. It should succeed if that is already gone, or was never wholly created.
    fn destroy(&self, cx: &Context, entity: &Self::Entity) -> impl Future<Output = Result<(), ProviderError>> + Send;

    /// Brings a saved copy up to date with the real resource, and changes nothing else. By default the copy is trusted.
    fn read(
        &self,
        cx: &Context,
        entity: &mut Self::Entity,
    ) -> impl Future<Output = Result<Presence, ProviderError>> + Send {
        let _ = (cx, entity);
        async { Ok(Presence::Found) }
    }

    /// Decides what [`Context::changes`] call for, unless a `replace` field has decided it. By default any change is an
    /// update. It is given the saved entity, since the new one may hold values that are not known yet.
    fn changed(
        &self,
        cx: &Context,
        saved: &Self::Entity,
    ) -> impl Future<Output = Result<Decision, ProviderError>> + Send {
        let _ = saved;
        async { Ok(if cx.changes().is_empty() { Decision::NoChange } else { Decision::Update }) }
    }
}

/// Fills the computed fields of entities that are read, and never created or destroyed. Register it with
/// [`Registry::lookup`](crate::Registry::lookup).
pub trait Lookup: Send + Sync + 'static {
    /// The type that it fills in.
    type Entity: Entity;

    /// Sets the computed fields, and changes nothing. It is called in each plan, or in the apply if the entity waits
    /// for something that is yet to be made.
    fn read(&self, cx: &Context, entity: &mut Self::Entity) -> impl Future<Output = Result<(), ProviderError>> + Send;
}
