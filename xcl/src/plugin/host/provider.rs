//! A plugin as the engine's provider for all its types.

use std::pin::Pin;
use std::sync::Arc;

use tokio::task::JoinSet;

use super::exchange::Exchange;
use super::{Plugin, runtime};
use crate::Value;
use crate::engine::call::{Answer, AnyProvider, Call, Method, NO_ANSWER, Reply, within};

impl AnyProvider for Plugin {
    fn call(self: Arc<Self>, call: Call) -> Pin<Box<dyn Future<Output = Reply> + Send>> {
        Box::pin(async move {
            // A task in a set ends when the set is dropped, as it is when the run is given up.
            let mut task = JoinSet::new();
            match runtime() {
                Ok(runtime) => task.spawn_on(async move { self.answer(call).await }, runtime.handle()),
                Err(message) => return Reply::failure(message),
            };
            task.join_next().await.and_then(Result::ok).unwrap_or_else(|| Reply::failure(NO_ANSWER))
        })
    }

    fn round_trip(&self, _: &Value) -> Option<Value> {
        None
    }
}

impl Plugin {
    async fn answer(&self, Call { method, sort, entity, cx, timeout, briefing }: Call) -> Reply {
        let Some(ty) = self.types.get(&sort) else { return Reply::failure("its type is not the plugin's") };
        let mut exchange = Exchange::new(self, ty, &cx, &entity, &briefing);
        let mut has_ended = false;
        let work = async {
            let answer = exchange.carry_out(&method).await;
            has_ended = true;
            answer
        };
        let answer = within(timeout, &cx, work).await;
        exchange.into_reply(answer, has_ended)
    }
}

impl Exchange<'_> {
    async fn carry_out(&mut self, method: &Method) -> Result<Answer, String> {
        match method {
            Method::Read if self.ty.is_lookup => self.look_up().await,
            Method::Read => self.read().await,
            Method::Import { id } => self.import(id).await,
            Method::Plan { prior, is_replaced } => self.plan(prior.as_ref(), *is_replaced).await,
            Method::Create => self.write(None).await,
            Method::Update { old } => self.write(Some(old)).await,
            Method::Destroy => self.destroy().await,
            Method::Changed => Err("this is a call for a Rust type".to_owned()),
        }
    }
}
