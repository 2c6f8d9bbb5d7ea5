//! Tests for the author of a [`Provider`](crate::Provider) or of a [`StateStore`](crate::StateStore).

mod provider;
mod store;

pub use provider::ProviderCheck;
pub use store::check_store;
