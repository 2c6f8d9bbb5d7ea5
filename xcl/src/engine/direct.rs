//! Single calls of a program's providers, for a plugin whose host keeps the state and decides the order.

use tokio::sync::mpsc;
use xcl_core::schema::Sort;

use super::call::{Briefing, Call, Method, Reply};
use super::directory::Directory;
use super::paths::Paths;
use super::{Context, Operation, Stage};
use crate::{Address, CancellationToken, Change, Loader, Registry, Value};

pub(crate) struct Caller {
    pub registry: Registry,
    directory: Directory,
}

/// One call.
pub(crate) struct Request<'a> {
    pub method: Method,
    pub address: &'a Address,
    pub sort: Sort,
    pub entity: Value,
    pub changes: Vec<Change>,
    pub cancellation: CancellationToken,
}

/// How a call has ended.
pub(crate) struct Outcome {
    pub reply: Reply,
    pub warnings: Vec<String>,
    pub has_claimed: bool,
}

impl Caller {
    pub fn new(registry: Registry) -> Caller {
        let directory = Directory::new(Paths::unknown(&Loader::new(registry.clone())), &[]);
        Caller { registry, directory }
    }

    /// Lets [`Context::resolve`] find an entity.
    pub fn add(&self, address: &Address, sort: Sort, value: &Value) {
        self.directory.set(address, sort, value);
    }

    pub async fn call(&self, Request { method, address, sort, entity, changes, cancellation }: Request<'_>) -> Outcome {
        let mut cx = Context::new(address, &self.directory, cancellation);
        cx.reporter.see(changes.iter().map(|change| change.new_value().clone()));
        cx.changes = changes;
        let (reporter, (sender, mut events)) = (cx.reporter.clone(), mpsc::unbounded_channel());
        reporter.send_to(sender, method.operation().unwrap_or(Operation::Read));
        let call = Call { method, sort, entity, cx, timeout: None, briefing: Briefing::default() };
        let reply = match self.registry.provider(sort) {
            Some(provider) => provider.clone().call(call).await,
            None => Reply::failure("its type has no provider"),
        };
        let events = std::iter::from_fn(|| events.try_recv().ok());
        let warnings = events.filter(|event| event.stage == Stage::Warning).filter_map(|event| event.message).collect();
        Outcome { reply, warnings, has_claimed: reporter.has_claimed() }
    }
}
