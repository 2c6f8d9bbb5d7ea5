//! A provider whose resources live in memory, and that logs its calls.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use xcl::{
    Block, Config, Context, Decision, Engine, Entity, Error, Plan, Presence, Provider, ProviderError, Registry,
    Sensitive, StateStore,
};

use crate::foreign_types::Login;

#[derive(Debug, Clone, Block)]
pub struct Disk {
    #[xcl(label)]
    pub name: String,
    pub size: u32,
    #[xcl(computed)]
    pub serial: Option<String>,
}

#[derive(Debug, Clone, Entity)]
pub struct Node {
    #[xcl(meta)]
    pub meta: xcl::Meta,
    #[xcl(optional)]
    pub input: String,
    #[xcl(optional, replace)]
    pub zone: String,
    /// A word for the provider: `fail`, `panic`, `meet`, `wait`, `renumber`, `follow` or `stuck`.
    #[xcl(optional)]
    pub quirk: String,
    #[xcl(optional)]
    pub any: xcl::Value,
    pub token: Option<Sensitive<String>>,
    #[xcl(serde)]
    pub login: Option<Login>,
    #[xcl(block)]
    pub disk: BTreeMap<String, Disk>,
    #[xcl(computed)]
    pub id: String,
    #[xcl(computed, volatile)]
    pub revision: u32,
}

#[derive(Default)]
pub struct Facts {
    pub inputs: BTreeMap<String, String>,
    pub calls: Vec<String>,
    pub made: u32,
    pub running: usize,
    pub most_running: usize,
}

#[derive(Clone, Default)]
pub struct World(Arc<Mutex<Facts>>);

impl World {
    pub fn facts(&self) -> std::sync::MutexGuard<'_, Facts> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// The calls since this was last asked.
    pub fn calls(&self) -> Vec<String> {
        std::mem::take(&mut self.facts().calls)
    }

    pub fn engine(&self, store: impl StateStore, text: &str) -> Engine {
        let mut registry: Registry = xcl_tests::types::registry().unwrap();
        registry.provide("node", self.clone()).unwrap();
        let module =
            "variable \"v\" {}\nnode \"inner\" { input = variable.v }\noutput \"id\" { value = node.inner.id }";
        Engine::new(crate::support::loader_for(registry, &[("main.xcl", text), ("m/main.xcl", module)]), store)
            .without_encryption()
    }
}

pub async fn plan(engine: &Engine) -> Plan {
    engine.plan(".").await.unwrap()
}

pub async fn apply(engine: &Engine) -> Result<Config, Error> {
    engine.apply(engine.plan(".").await?).await
}

/// Each planned action, as `Update node.a`.
pub async fn actions(engine: &Engine) -> Vec<String> {
    plan(engine)
        .await
        .resources()
        .iter()
        .map(|resource| format!("{:?} {}", resource.action(), resource.address()))
        .collect()
}

impl Provider for World {
    type Entity = Node;

    async fn create(&self, cx: &Context, node: &mut Node) -> Result<(), ProviderError> {
        {
            let mut facts = self.facts();
            facts.calls.push(format!("create {}", node.meta.name()));
            facts.inputs.insert(node.meta.name().to_owned(), node.input.clone());
            (facts.made, facts.running) = (facts.made + 1, facts.running + 1);
            facts.most_running = facts.most_running.max(facts.running);
            node.id = format!("id{}", facts.made);
        }
        node.disk.values_mut().for_each(|disk| disk.serial = Some(format!("{}-{}", disk.name, disk.size)));
        match node.quirk.as_str() {
            "fail" => return Err(format!("refused {:?}", node.token.as_ref().map(Sensitive::reveal)).into()),
            "panic" => panic!("on purpose"),
            "wait" => cx.cancellation().cancelled().await,
            // It ends only once as many nodes as its input says have been begun.
            "meet" => {
                while self.facts().made < node.input.parse()? {
                    tokio::time::sleep(Duration::from_millis(1)).await;
                }
            }
            _ => {}
        }
        self.facts().running -= 1;
        Ok(())
    }

    async fn update(&self, cx: &Context, old: &Node, new: &mut Node) -> Result<(), ProviderError> {
        let paths: Vec<&str> = cx.changes().iter().map(|change| change.path()).collect();
        self.facts().calls.push(format!("update {} {}", new.meta.name(), paths.join(",")));
        self.facts().inputs.insert(new.meta.name().to_owned(), new.input.clone());
        new.revision = old.revision + 1;
        match new.quirk.as_str() {
            "renumber" => new.id += "b",
            "fail" => return Err("refused".into()),
            _ => {}
        }
        Ok(())
    }

    async fn destroy(&self, _: &Context, node: &Node) -> Result<(), ProviderError> {
        self.facts().calls.push(format!("destroy {}", node.meta.name()));
        if node.quirk == "stuck" {
            return Err("stuck".into());
        }
        self.facts().inputs.remove(node.meta.name());
        Ok(())
    }

    async fn read(&self, _: &Context, node: &mut Node) -> Result<Presence, ProviderError> {
        let Some(input) = self.facts().inputs.get(node.meta.name()).cloned() else { return Ok(Presence::Gone) };
        node.input = input;
        Ok(Presence::Found)
    }

    async fn changed(&self, cx: &Context, saved: &Node) -> Result<Decision, ProviderError> {
        Ok(match cx.changes() {
            _ if saved.quirk == "follow" && cx.changed_dependencies().len() > 0 => Decision::Replace,
            [] => Decision::NoChange,
            _ => Decision::Update,
        })
    }
}
