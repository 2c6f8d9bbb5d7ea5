//! Machines that are known by an id of their own, so that an old one and a new one can exist together.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use xcl::state::MemoryStore;
use xcl::{
    CancellationToken, Config, Context, Engine, Entity, Error, PlanOptions, Presence, Provider, ProviderError,
    Registry, Sensitive,
};

use crate::support::loader_for;

#[derive(Debug, Clone, Entity)]
pub struct Machine {
    #[xcl(label)]
    name: String,
    #[xcl(optional, replace)]
    image: String,
    #[xcl(optional)]
    note: String,
    /// The ids of the machines that it uses.
    #[xcl(optional)]
    peers: Vec<String>,
    password: Option<Sensitive<String>>,
    #[xcl(computed)]
    pub id: String,
}

/// What goes wrong in the next call of one kind for one address.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mishap {
    Refuse,
    /// It never ends, and has done nothing.
    Hang,
    /// It does its work, and claims it if it is a create. Then it fails, or never ends.
    FailAfterwards,
    HangAfterwards,
}

#[derive(Default)]
pub struct Facts {
    /// The ids of the machines that exist, such as `a1`.
    pub running: BTreeSet<String>,
    /// By call, such as `create vm.a`.
    pub mishaps: BTreeMap<String, Mishap>,
    /// As `create a1`.
    pub calls: Vec<String>,
    made: u32,
    hanging: CancellationToken,
}

/// It provides the types `vm` and `disk`, as two providers.
#[derive(Clone, Default)]
pub struct Machines {
    facts: Arc<Mutex<Facts>>,
    store: MemoryStore,
}

pub const NEW_FIRST: &str = "lifecycle { create_before_destroy = true }";

pub fn vm(name: &str, body: &str) -> String {
    format!("vm \"{name}\" {{\n{body}\n}}\n")
}

impl Machines {
    pub fn facts(&self) -> MutexGuard<'_, Facts> {
        self.facts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn mishap(&self, call: &str, mishap: Mishap) {
        self.facts().mishaps.insert(call.to_owned(), mishap);
    }

    pub fn calls(&self) -> String {
        std::mem::take(&mut self.facts().calls).join(", ")
    }

    /// The module `m` has two machines, and an output for each.
    pub fn engine(&self, text: &str) -> Engine {
        let mut registry = Registry::new();
        ["vm", "disk"].into_iter().for_each(|name| registry.provide(name, self.clone()).unwrap());
        let module = ["x", "y"].map(|name| vm(name, "") + &format!("output \"{name}\" {{ value = vm.{name}.id }}\n"));
        let loader = loader_for(registry, &[("main.xcl", text), ("m/main.xcl", &module.concat())]);
        Engine::new(loader, self.store.clone()).parallelism(1).lock_timeout(Duration::from_secs(60))
    }

    pub async fn applied(text: &str) -> Machines {
        let machines = Machines::default();
        machines.apply(text).await.unwrap();
        machines
    }

    pub async fn apply(&self, text: &str) -> Result<Config, Error> {
        self.apply_with(text, PlanOptions::new()).await
    }

    pub async fn apply_with(&self, text: &str, options: PlanOptions) -> Result<Config, Error> {
        self.calls();
        let engine = self.engine(text);
        engine.apply(engine.plan_with(".", options).await?.allow_another_project()).await
    }

    /// Drops a run as soon as a call hangs, as a kill would. `None` if it was.
    pub async fn until_it_hangs<T>(&self, run: impl Future<Output = T>) -> Option<T> {
        let hanging = CancellationToken::new();
        self.facts().hanging = hanging.clone();
        hanging.run_until_cancelled(run).await
    }

    /// What `state list` prints.
    pub async fn listed(&self) -> Vec<String> {
        let mut listed: Vec<String> =
            self.engine("").resources().await.unwrap().iter().map(ToString::to_string).collect();
        listed.sort();
        listed
    }

    async fn begin(&self, method: &str, cx: &Context) -> Result<Option<Mishap>, ProviderError> {
        let mishap = self.facts().mishaps.remove(&format!("{method} {}", cx.address()));
        self.end(mishap.filter(|mishap| matches!(mishap, Mishap::Refuse | Mishap::Hang))).await?;
        Ok(mishap)
    }

    async fn end(&self, mishap: Option<Mishap>) -> Result<(), ProviderError> {
        if let Some(Mishap::Hang | Mishap::HangAfterwards) = mishap {
            self.facts().hanging.cancel();
            std::future::pending::<()>().await;
        }
        mishap.map_or(Ok(()), |_| Err("it has failed".into()))
    }
}

impl Provider for Machines {
    type Entity = Machine;

    async fn create(&self, cx: &Context, machine: &mut Machine) -> Result<(), ProviderError> {
        let mishap = self.begin("create", cx).await?;
        {
            let mut facts = self.facts();
            facts.made += 1;
            machine.id = format!("{}{}", machine.name, facts.made);
            facts.calls.push(format!("create {}", machine.id));
            facts.running.insert(machine.id.clone());
        }
        if mishap.is_some() {
            cx.claim(machine).await?;
        }
        self.end(mishap).await
    }

    async fn read(&self, _: &Context, machine: &mut Machine) -> Result<Presence, ProviderError> {
        Ok(if self.facts().running.contains(&machine.id) { Presence::Found } else { Presence::Gone })
    }

    async fn update(&self, cx: &Context, _: &Machine, new: &mut Machine) -> Result<(), ProviderError> {
        let mishap = self.begin("update", cx).await?;
        self.facts().calls.push(format!("update {}", new.id));
        self.end(mishap).await
    }

    async fn destroy(&self, cx: &Context, machine: &Machine) -> Result<(), ProviderError> {
        let mishap = self.begin("destroy", cx).await?;
        self.facts().calls.push(format!("destroy {}", machine.id));
        self.facts().running.remove(&machine.id);
        self.end(mishap).await
    }
}
