//! Enums, references, relative paths, `rest` and rules in plans and in state.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use xcl::state::MemoryStore;
use xcl::{Config, Context, Engine, Entity, Finding, Provider, ProviderError, Ref, Registry};
use xcl_tests::pipeline::Auth;

use crate::support::{assert_has, assert_lacks, loader_for, problems};

#[derive(Debug, Clone, Entity)]
enum Queue {
    Local {
        #[xcl(relative)]
        file: PathBuf,
        #[xcl(computed)]
        id: String,
    },
    Remote {
        #[xcl(optional)]
        topic: String,
        #[xcl(block)]
        auth: Option<Auth>,
        overflow: Option<Ref<Queue>>,
        #[xcl(rest)]
        options: BTreeMap<String, u32>,
    },
}

/// It logs each call with the path that it was given.
#[derive(Clone, Default)]
struct Queues(Arc<Mutex<Vec<String>>>);

impl Queues {
    fn log(&self, call: &str, cx: &Context, queue: &Queue) {
        let file = if let Queue::Local { file, .. } = queue { format!(" {}", file.display()) } else { String::new() };
        self.0.lock().unwrap().push(format!("{call} {}{file}", cx.address()));
    }

    fn calls(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl Provider for Queues {
    type Entity = Queue;

    async fn create(&self, cx: &Context, queue: &mut Queue) -> Result<(), ProviderError> {
        self.log("create", cx, queue);
        if let Queue::Local { id, .. } = queue {
            *id = "reserved".to_owned();
        }
        Ok(())
    }

    async fn update(&self, cx: &Context, _: &Queue, new: &mut Queue) -> Result<(), ProviderError> {
        self.log("update", cx, new);
        Ok(())
    }

    async fn destroy(&self, cx: &Context, queue: &Queue) -> Result<(), ProviderError> {
        self.log("destroy", cx, queue);
        Ok(())
    }
}

fn no_topic_is_reserved(config: &Config) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (address, queue) in config.all::<Queue>() {
        let Queue::Remote { topic, overflow, .. } = queue else { continue };
        if topic == "reserved" {
            findings.push(Finding::error(address, "topic", "this topic is reserved"));
        }
        if let Some(Err(error)) = overflow.as_ref().map(|overflow| config.resolve(overflow)) {
            findings.push(Finding::warning(address, "overflow", error.diagnostics()[0].message()));
        }
    }
    findings
}

#[derive(Default)]
struct Project {
    store: MemoryStore,
    queues: Queues,
}

impl Project {
    /// An engine whose configuration lies in each of two checkouts.
    fn engine(&self, text: &str) -> Engine {
        let mut registry = Registry::new();
        registry.provide("queue", self.queues.clone()).unwrap();
        registry.rule(no_topic_is_reserved);
        Engine::new(loader_for(registry, &[("one/main.xcl", text), ("two/main.xcl", text)]), self.store.clone())
    }

    async fn apply(&self, text: &str) -> Config {
        let engine = self.engine(text);
        engine.apply(engine.plan("one").await.unwrap().allow_another_project()).await.unwrap()
    }

    /// Each planned action with the paths that change.
    async fn changes(&self, checkout: &str, text: &str) -> Vec<String> {
        let plan = self.engine(text).plan(checkout).await.unwrap();
        assert_lacks(&plan, &["hunter2"]);
        let describe = |resource: &xcl::PlannedResource| {
            let paths: Vec<&str> = resource.changes().iter().map(xcl::Change::path).collect();
            format!("{:?} {} {}", resource.action(), resource.address(), paths.join(","))
        };
        plan.resources().iter().map(describe).collect()
    }
}

const LOCAL: &str = "queue \"local\" \"a\" { file = \"data/a\" }\n";

fn remote(body: &str) -> String {
    format!("{LOCAL}queue \"remote\" \"b\" {{\n{body}\n}}\n")
}

#[tokio::test]
async fn another_variant_is_a_change_in_a_field_and_another_address_for_an_entity() {
    let project = Project::default();
    let bearer = remote("auth \"bearer\" { token = \"hunter2\" }\nsize = 1\noverflow = queue.local.a");
    project.apply(&bearer).await;
    assert_eq!(project.changes("one", &bearer).await, [""; 0]);

    let changed = remote("auth \"anonymous\" {}\nlimit = 2");
    let paths = "auth.type,auth.token,auth.header,overflow,limit,size";
    assert_eq!(project.changes("one", &changed).await, [format!("Update queue.remote.b {paths}")]);

    project.apply(LOCAL).await;
    project.queues.calls();
    project.apply("queue \"remote\" \"a\" {}").await;
    let mut calls = project.queues.calls();
    calls.sort();
    assert_eq!(calls, ["create queue.remote.a", "destroy queue.local.a /one/data/a"]);
}

#[tokio::test]
async fn a_relative_path_is_the_same_in_another_checkout() {
    let project = Project::default();
    let config = project.apply(LOCAL).await;
    assert_eq!(project.queues.calls(), ["create queue.local.a /one/data/a"]);
    assert_eq!(config.value("queue.local.a").unwrap().get("file"), Some(&"/one/data/a".into()));
    assert_eq!(project.changes("two", LOCAL).await, [""; 0]);

    let plan = project.engine(&LOCAL.replace("data/a", "data/b")).plan("two").await.unwrap();
    assert_has(plan, &["\"data/a\"", "\"data/b\""]);
    project.engine(LOCAL).destroy().await.unwrap();
    assert_eq!(project.queues.calls(), ["destroy queue.local.a /one/data/a"]);
}

#[tokio::test]
async fn a_rule_stops_a_plan() {
    let project = Project::default();
    assert_eq!(problems(project.engine(&remote("topic = \"reserved\"")).plan("one").await), [("validation", 3)]);
}

#[tokio::test]
async fn what_waits_for_a_provider_meets_the_rules_in_the_apply() {
    let project = Project::default();
    let text = remote("topic = queue.local.a.id") + "queue \"remote\" \"c\" { overflow = queue.remote.b }";
    let messages = |found: &[xcl::Diagnostic]| found.iter().map(|found| found.message().to_owned()).collect::<Vec<_>>();
    let plan = project.engine(&text).plan("one").await.unwrap();
    assert_eq!(messages(plan.warnings()), ["`queue.remote.b` has a value that is not known until a provider has run"]);
    assert_eq!(
        messages(project.engine(&text).apply(plan).await.unwrap_err().diagnostics()),
        ["this topic is reserved"]
    );
    assert_eq!(project.queues.calls(), ["create queue.local.a /one/data/a"]);
}
