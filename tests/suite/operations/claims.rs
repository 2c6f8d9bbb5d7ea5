//! A resource is xcl's own only once its create has said so. A kill says nothing.

use xcl::state::MemoryStore;
use xcl::{Context, Engine, Entity, Provider, ProviderError, Ref, Registry};

use super::cluster::{Cluster, Fault, NOTHING, database};
use super::process::Running;
use crate::stores::{postgres_sql, postgres_url};
use crate::support::{Ran, Sandbox, assert_has, loader_for};
use crate::world::apply;

#[tokio::test]
async fn a_kill_before_the_claim_destroys_nothing_and_names_what_may_be_left() {
    for (fault, is_foreign) in [(Fault::Hang, true), (Fault::HangAfterwards, false)] {
        let (cluster, text) = (Cluster::default(), database("a", ""));
        if is_foreign {
            cluster.make_by_hand("a", "someone");
        }
        cluster.kill(&text, "create database.a", fault).await;
        assert_has(cluster.plan(&text).await.unwrap(), &["+ database.a (create", "something may be left"]);
        assert_has(cluster.apply(&text).await.unwrap_err(), &["exists already", "`import`", "--replace 'database.a'"]);
        assert_eq!(cluster.calls_and_reads(), ["create database.a"]);
        assert_has(&cluster.apply("").await.unwrap().warnings()[0], &["database.a is forgotten"]);
        assert_eq!(cluster.calls_and_reads(), NOTHING);
        assert!(cluster.has("a"));
    }
}

#[tokio::test]
async fn a_kill_after_the_claim_keeps_the_computed_fields() {
    for next in [database("a", ""), String::new()] {
        let cluster = Cluster::default();
        cluster.kill(&database("a", ""), "create database.a", Fault::HangAfterClaim).await;
        cluster.apply(&next).await.unwrap();
        assert_eq!(cluster.facts().destroyed_ids, [Some("id1".to_owned())]);
    }
}

#[test]
fn a_process_that_is_killed_after_a_claim_has_saved_it() {
    let sandbox = Sandbox::new(&[("main.xcl", "task \"a\" {\n  fault = \"claim\"\n  millis = 600000\n}")]);
    Running::apply(&sandbox, "state.db", "claimed task.a").kill();
    assert_eq!(sandbox.tasks(&["state", "show", "task.a", "--json", "--state", "state.db"]).json()["id"], "claimed-id");
    sandbox.tasks(&["destroy", "--yes", "--state", "state.db"]).ok();
    assert!(!sandbox.path("a.task").exists());
}

/// Stops a create for something that exists already, and applies again.
fn someone_elses_task_survives(state: &str, stop: impl Fn(Running)) {
    let text = |millis: u32| format!("task \"a\" {{\n  fault = \"exists\"\n  millis = {millis}\n}}");
    let sandbox = Sandbox::new(&[("main.xcl", &text(1500)), ("a.task", "theirs")]);
    stop(Running::apply(&sandbox, state, "create task.a"));
    sandbox.write("main.xcl", text(0));
    let run =
        |command: &[&str]| sandbox.tasks(&[command, &["--yes", "--lock-timeout", "1m", "--state", state]].concat());
    assert_has(run(&["apply", ".", "--allow-destroy"]).fails(1), &["exists already", "`import`"]);
    assert_has(run(&["destroy"]).fails(0), &["task.a is forgotten"]);
    assert_eq!(sandbox.read("a.task"), "theirs");
}

#[test]
fn a_killed_process_destroys_nothing_of_someone_elses() {
    someone_elses_task_survives("state.db", Running::kill);
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn a_cut_connection_destroys_nothing_of_someone_elses() {
    let url = postgres_url("cut_claim");
    someone_elses_task_survives(&url, |run| {
        postgres_sql(&url, super::postgres::CUT_CONNECTIONS);
        run.wait().fails(1);
    });
}

#[tokio::test]
async fn only_the_entity_that_is_created_can_be_claimed() {
    #[derive(Clone, Entity)]
    struct Account {
        id: String,
    }
    #[derive(Clone, Entity)]
    struct Bucket {
        account: Ref<Account>,
        #[xcl(computed)]
        id: String,
    }
    struct Confused;
    impl Provider for Confused {
        type Entity = Bucket;

        async fn create(&self, cx: &Context, bucket: &mut Bucket) -> Result<(), ProviderError> {
            Ok(cx.claim(cx.resolve(&bucket.account)?).await?)
        }

        async fn update(&self, _: &Context, _: &Bucket, _: &mut Bucket) -> Result<(), ProviderError> {
            Ok(())
        }

        async fn destroy(&self, _: &Context, _: &Bucket) -> Result<(), ProviderError> {
            Ok(())
        }
    }
    let mut registry = Registry::new();
    registry.register::<Account>("account").unwrap();
    registry.provide("bucket", Confused).unwrap();
    let loader = loader_for(registry, &[("main.xcl", "account { id = \"7\" }\nbucket { account = account }")]);
    let failure = apply(&Engine::new(loader, MemoryStore::new())).await.unwrap_err();
    assert_has(failure, &["`claim` takes the entity that is being created", "destroys nothing"]);
}

/// Standard error can be read only from outside, so the test runs itself again as a child.
#[tokio::test]
async fn a_destroy_from_a_program_prints_its_warnings() {
    if std::env::var_os("XCL_TEST_CHILD").is_some() {
        let cluster = Cluster::default();
        cluster.kill(&database("a", ""), "create database.a", Fault::HangAfterwards).await;
        return cluster.engine("").destroy().await.unwrap();
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    let ran = Ran::of(child.arg("a_destroy_from_a_program_prints_its_warnings").env("XCL_TEST_CHILD", "1"));
    assert_has(ran.fails(0), &["database.a is forgotten"]);
}
