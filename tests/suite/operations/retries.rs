//! `Retry`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use xcl::state::MemoryStore;
use xcl::{CancellationToken, Context, Engine, Entity, Provider, ProviderError, Registry, Retry, Stage};

use crate::support::{assert_has, loader_for};

#[derive(Clone, Entity)]
struct Record {
    #[xcl(label)]
    name: String,
    /// How many attempts are refused.
    refusals: u32,
    #[xcl(optional)]
    millis: u64,
    #[xcl(optional)]
    claims: bool,
}

struct Records(Arc<AtomicU32>);

impl Provider for Records {
    type Entity = Record;

    async fn create(&self, cx: &Context, record: &mut Record) -> Result<(), ProviderError> {
        if record.claims {
            cx.claim(record).await?;
        }
        if self.0.fetch_add(1, Ordering::SeqCst) < record.refusals {
            return Err(Retry::new("the server is busy").after(Duration::from_millis(record.millis)).into());
        }
        Ok(())
    }

    async fn update(&self, _: &Context, _: &Record, _: &mut Record) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &Record) -> Result<(), ProviderError> {
        Ok(())
    }
}

/// The number of attempts, and the error.
async fn attempts(body: &str, adjust: impl FnOnce(Engine) -> Engine) -> (u32, String) {
    let (mut registry, attempts) = (Registry::new(), Arc::new(AtomicU32::new(0)));
    registry.provide("record", Records(attempts.clone())).unwrap();
    let loader = loader_for(registry, &[("main.xcl", &format!("record \"a\" {{\n{body}\n}}"))]);
    let engine = adjust(Engine::new(loader, MemoryStore::new()));
    let error = engine.apply(engine.plan(".").await.unwrap()).await.err();
    (attempts.load(Ordering::SeqCst), error.map(|error| error.to_string()).unwrap_or_default())
}

#[tokio::test]
async fn without_a_timeout_a_call_is_made_ten_times() {
    assert_eq!(attempts("refusals = 9", |engine| engine).await, (10, String::new()));
    let (count, error) = attempts("refusals = 10", |engine| engine).await;
    assert_eq!(count, 10);
    assert_has(error, &["cannot create record.a: the server is busy (after 10 attempts)"]);
}

#[tokio::test]
async fn with_a_timeout_it_is_made_until_then() {
    assert_eq!(attempts("refusals = 30", |engine| engine.timeout(Duration::from_secs(60))).await.0, 31);
    let (count, error) =
        attempts("refusals = 1\nmillis = 600000", |engine| engine.timeout(Duration::from_millis(50))).await;
    assert_eq!(count, 1);
    assert_has(error, &["it timed out after 50ms: the server is busy"]);
}

#[tokio::test]
async fn it_is_never_made_after_a_cancel_or_a_claim() {
    let token = CancellationToken::new();
    let cancel_in_the_pause = |engine: Engine| {
        engine.cancellation(token.clone()).on_event(move |event| {
            if event.stage() == Stage::Progress {
                assert_eq!(event.message(), Some("trying again in 10m: the server is busy"));
                token.cancel();
            }
        })
    };
    assert_eq!(attempts("refusals = 1\nmillis = 600000", cancel_in_the_pause).await.0, 1);
    assert_eq!(attempts("refusals = 1\nclaims = true", |engine| engine).await.0, 1);
}
