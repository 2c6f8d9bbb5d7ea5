//! `xcl::testing::ProviderCheck` names each promise that a provider breaks.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use xcl::testing::ProviderCheck;
use xcl::{Context, Entity, Presence, Provider, ProviderError, Registry};

use crate::support::loader_for;

#[derive(Clone, Entity)]
struct Queue {
    #[xcl(label)]
    name: String,
    size: u32,
    #[xcl(computed)]
    id: u32,
}

#[derive(Clone, Default)]
struct Queues {
    flaws: &'static [&'static str],
    /// The size of each, by name.
    sizes: Arc<Mutex<BTreeMap<String, u32>>>,
}

impl Queues {
    fn has(&self, flaw: &str) -> bool {
        self.flaws.contains(&flaw)
    }
}

impl Provider for Queues {
    type Entity = Queue;

    async fn create(&self, cx: &Context, queue: &mut Queue) -> Result<(), ProviderError> {
        if self.has("claims early") {
            cx.claim(queue).await?;
        }
        let mut sizes = self.sizes.lock().unwrap();
        if sizes.contains_key(&queue.name) && !self.has("takes over") {
            return Err("it exists".into());
        }
        sizes.insert(queue.name.clone(), queue.size + u32::from(self.has("drifts")));
        queue.id = 7;
        Ok(())
    }

    async fn read(&self, _: &Context, queue: &mut Queue) -> Result<Presence, ProviderError> {
        let size = self.sizes.lock().unwrap().get(&queue.name).copied();
        queue.size = size.unwrap_or_default();
        Ok(if size.is_some() { Presence::Found } else { Presence::Gone })
    }

    async fn update(&self, cx: &Context, _: &Queue, new: &mut Queue) -> Result<(), ProviderError> {
        if self.has("needs a change") && cx.changes().is_empty() {
            return Err("nothing to do".into());
        }
        if self.has("blocks") && cx.changes().is_empty() {
            std::thread::sleep(Duration::from_millis(1100));
        }
        if !self.has("cannot resize") {
            self.sizes.lock().unwrap().insert(new.name.clone(), new.size);
        }
        new.id += u32::from(self.has("renumbers"));
        Ok(())
    }

    async fn destroy(&self, _: &Context, queue: &Queue) -> Result<(), ProviderError> {
        let was_there = self.sizes.lock().unwrap().remove(&queue.name).is_some();
        if was_there || !self.has("destroys once") { Ok(()) } else { Err("no such queue".into()) }
    }
}

/// The numbers of the broken promises.
async fn broken(flaws: &'static [&'static str]) -> String {
    let (mut registry, queues) = (Registry::new(), Queues { flaws, ..Queues::default() });
    registry.provide("queue", queues.clone()).unwrap();
    let loader = loader_for(registry, &[("main.xcl", "queue \"a\" { size = 1 }")]);
    let result = ProviderCheck::new(loader, ".", "queue.a").change("queue.a.size", 5).run().await;
    assert!(queues.sizes.lock().unwrap().is_empty());
    let found = result.err().map(|error| error.diagnostics().to_vec()).unwrap_or_default();
    let number = |message: &str| message.split("breaks promise ").nth(1).expect(message)[..1].to_owned();
    let numbers: std::collections::BTreeSet<String> = found.iter().map(|found| number(found.message())).collect();
    numbers.into_iter().collect()
}

#[tokio::test]
async fn each_broken_promise_is_named_and_nothing_is_left() {
    let cases: [(&[&str], &str); 10] = [
        (&[], ""),
        (&["takes over"], "1"),
        (&["claims early"], "2"),
        (&["needs a change"], "3"),
        (&["destroys once"], "4"),
        (&["drifts"], "5"),
        (&["cannot resize"], "6"),
        (&["renumbers"], "6"),
        (&["blocks"], "7"),
        (&["takes over", "needs a change", "destroys once"], "134"),
    ];
    for (flaws, expected) in cases {
        assert_eq!(broken(flaws).await, expected, "{flaws:?}");
    }
}
