//! The program's rules see each entity before a provider does, also one that the plan hid from them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use xcl::{Config, Engine, Error, Finding, PlanOptions};

use super::cluster::{Cluster, Database, Fault, NOTHING, database};
use crate::support::{assert_has, assert_lacks, loader_for, problems};

/// The zone "forbidden" is an error. So is an owner that two databases share, which is reported at the first.
fn rule(config: &Config) -> Vec<Finding> {
    let (mut findings, mut owners) = (Vec::new(), std::collections::HashMap::new());
    for (address, database) in config.all::<Database>() {
        if database.zone == "forbidden" {
            findings.push(Finding::error(address, "zone", "this zone is forbidden"));
        }
        if let Some(first) = owners.insert(&database.owner, address).filter(|_| database.owner.starts_with("only")) {
            findings.push(Finding::error(first, "owner", "this owner is taken twice"));
        }
    }
    findings
}

#[derive(Default)]
struct Project {
    cluster: Cluster,
    runs: Arc<AtomicUsize>,
}

impl Project {
    fn engine(&self, text: &str) -> Engine {
        let (mut registry, runs) = (self.cluster.registry(), self.runs.clone());
        registry.rule(move |config| {
            runs.fetch_add(1, Ordering::Relaxed);
            rule(config)
        });
        let loader = loader_for(registry, &[("main.xcl", &self.cluster.with_server(text))]);
        Engine::new(loader, self.cluster.store.clone()).parallelism(1)
    }

    async fn apply(&self, text: &str, options: PlanOptions) -> Result<Config, Error> {
        self.cluster.calls();
        self.runs.store(0, Ordering::Relaxed);
        let engine = self.engine(text);
        engine.apply(engine.plan_with(".", options).await?).await
    }
}

const FORBIDDEN: &str = "zone = \"forbidden\"\nowner = database.a.id";

#[tokio::test]
async fn an_error_is_the_failure_of_that_resource_alone() {
    let text = database("a", "")
        + &database("bad", FORBIDDEN)
        + &database("good", "owner = database.a.id")
        + &database("after", "depends_on = [database.bad]");
    let project = Project::default();
    let result = project.apply(&text, PlanOptions::new()).await;
    assert_eq!(problems(result), [("validation", 8)]);
    assert_eq!(project.cluster.calls(), ["create database.a", "create database.good"]);

    let project = Project::default();
    for expected in [&["create database.a"][..], &NOTHING] {
        assert_has(project.apply(&text, PlanOptions::new().target("database.bad")).await.unwrap_err(), &["forbidden"]);
        assert_eq!(project.cluster.calls(), expected);
    }
}

#[tokio::test]
async fn an_error_about_another_entity_stops_what_has_caused_it() {
    let project = Project::default();
    let text = database("first", "owner = \"only-id2\"") + &database("a", "");
    let text = text + &database("second", "owner = \"only-${database.a.id}\"");
    assert_has(project.apply(&text, PlanOptions::new()).await.unwrap_err(), &["taken twice"]);
    assert_eq!(project.cluster.calls(), ["create database.first", "create database.a"]);
}

#[tokio::test]
async fn a_replacement_keeps_the_old_resource_until_the_rules_have_seen_the_new() {
    let table = [
        (FORBIDDEN, None, &["create database.a"][..]),
        ("zone = database.a.id", Some(Fault::Refuse), &["create database.a"]),
        ("zone = database.a.id", None, &["create database.a", "destroy database.b", "create database.b"]),
    ];
    for (body, fault, calls) in table {
        let project = Project::default();
        project.apply(&database("b", ""), PlanOptions::new()).await.unwrap();
        let text = database("a", "") + &database("b", body);
        assert_lacks(project.engine(&text).plan(".").await.unwrap(), &["before the rules"]);
        fault.into_iter().for_each(|fault| project.cluster.fault("create database.a", fault));
        let result = project.apply(&text, PlanOptions::new()).await;
        assert_eq!(
            (result.is_ok(), project.cluster.calls()),
            (calls.len() == 3, calls.iter().map(|call| call.to_string()).collect())
        );
    }
}

#[tokio::test]
async fn a_plan_says_which_destroy_cannot_wait_for_the_rules() {
    let project = Project::default();
    let text = |zone: u8| database("a", &format!("zone = {zone}")) + &database("b", "zone = database.a.id");
    project.apply(&text(1), PlanOptions::new()).await.unwrap();
    let plan = project.engine(&text(2)).plan(".").await.unwrap();
    let says_so = plan.resources().iter().map(|resource| resource.reason().unwrap().contains("before the rules"));
    assert_eq!(says_so.collect::<Vec<_>>(), [false, true]);
    project.apply(&text(2), PlanOptions::new()).await.unwrap();
    let calls = ["destroy database.b", "destroy database.a", "create database.a", "create database.b"];
    assert_eq!(project.cluster.calls(), calls);
}

#[tokio::test]
async fn the_rules_run_once_for_all_that_is_ready_and_not_again_for_what_they_have_seen() {
    let project = Project::default();
    let text =
        database("a", "for_each = range(20)") + &database("b", "for_each = range(20)\nowner = database.a[each.key].id");
    project.apply(&text, PlanOptions::new()).await.unwrap();
    // In the plan, for the second block, and at the end for the computed fields.
    assert_eq!(project.runs.load(Ordering::Relaxed), 3);
    project.apply(&text, PlanOptions::new()).await.unwrap();
    assert_eq!(project.runs.load(Ordering::Relaxed), 1);
}
