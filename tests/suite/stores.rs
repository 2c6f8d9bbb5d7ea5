//! One suite for every state store, and what is particular to each. The PostgreSQL tests need a server: they read
//! its URL from `XCL_TEST_POSTGRES`, as `.ci/run` sets it.

use std::os::unix::fs::PermissionsExt;

use xcl::state::{Key, MemoryStore, PostgresStore, SqliteStore};
use xcl::{CancellationToken, Context, Engine, Entity, Provider, ProviderError, Registry, Stage, StateStore};

use crate::support::{Sandbox, assert_has, assert_lacks, loader_for, problems};
use crate::world::{Node, World, actions, apply, plan};

const RICH: &str = r#"
node "a" {
  input = "nul \u0000 ' é"
  any   = [1 / 3, 1e40, -0.5, null, { object = {}, sensitive = [] }]
  token = "hunter2"
  login = { user = "u", password = "hunter2" }
  disk "os" { size = 1 }
}
node "b" { input = node.a.id }
output "token" { value = { token = node.a.token } }
"#;

async fn assert_is_rich(engine: &Engine) {
    let config = engine.config().await.unwrap();
    let node: &Node = config.find("node.a").unwrap();
    assert_eq!(
        node.any.to_string(),
        "[1 / 3, 10000000000000000000000000000000000000000, -0.5, null, { object = {}, sensitive = [] }]"
    );
    assert_eq!(
        (node.input.as_str(), node.id.as_str(), node.disk["os"].serial.as_deref()),
        ("nul \0 ' é", "id1", Some("os-1"))
    );
    assert_eq!([node.token.as_ref().unwrap().reveal(), node.login.as_ref().unwrap().password.reveal()], ["hunter2"; 2]);
    assert_eq!(config.value("output.token").unwrap().to_string(), "{ token = (sensitive) }");
    assert_eq!(config.graph().edges().count(), 1);
}

async fn values_come_back_whole(store: impl StateStore + Clone) {
    let engine = World::default().engine(store, RICH);
    apply(&engine).await.unwrap();
    assert_is_rich(&engine).await;
    assert_eq!(actions(&engine).await, [""; 0]);
    engine.destroy().await.unwrap();
    assert_eq!(engine.resources().await.unwrap().len(), 0);
}

async fn a_wrong_or_missing_key_stops_everything(store: impl StateStore + Clone) {
    let world = World::default();
    let engine = world.engine(store, RICH);
    apply(&engine).await.unwrap();
    assert_eq!(apply(&engine.clone().key(Key::new([1; 32]))).await.unwrap().warnings().len(), 0);
    world.calls();
    for engine in [engine.clone(), engine.clone().key(Key::new([2; 32]))] {
        assert_eq!([problems(apply(&engine).await), problems(engine.destroy().await)], [[("state_key", 0)]; 2]);
    }
    assert_eq!(world.calls(), [""; 0]);
    assert_is_rich(&engine.key("AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=".parse().unwrap())).await;
}

async fn a_second_run_is_locked_out(store: impl StateStore + Clone) {
    let (engine, token, started) = (
        World::default().engine(store, "node \"a\" { quirk = \"wait\" }"),
        CancellationToken::new(),
        CancellationToken::new(),
    );
    let signal = started.clone();
    let first = engine.clone().cancellation(token.clone()).on_event(move |event| {
        if event.stage() == Stage::Started {
            signal.cancel()
        }
    });
    let first = tokio::spawn(async move { apply(&first).await });
    started.cancelled().await;
    assert_eq!(problems(engine.plan(".").await), [("locked", 0)]);
    token.cancel();
    first.await.unwrap().unwrap_err();
    assert_eq!(actions(&engine).await, [""; 0]);
}

async fn a_plan_against_older_state_is_refused(store: impl StateStore + Clone) {
    let world = World::default();
    let old = plan(&world.engine(store.clone(), "node \"a\" {}")).await;
    let engine = world.engine(store, "node \"b\" {}");
    apply(&engine).await.unwrap();
    assert_eq!(problems(engine.apply(old).await), [("stale_plan", 0)]);
    assert_eq!(world.calls(), ["create b"]);
}

/// A provider that does nothing.
pub struct Idle<T>(std::marker::PhantomData<T>);

impl<T> Default for Idle<T> {
    fn default() -> Self {
        Idle(std::marker::PhantomData)
    }
}

impl<T: Entity> Provider for Idle<T> {
    type Entity = T;

    async fn create(&self, _: &Context, _: &mut T) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn update(&self, _: &Context, _: &T, _: &mut T) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &T) -> Result<(), ProviderError> {
        Ok(())
    }
}

pub fn idle<T: Entity>(name: &str, store: impl StateStore, text: &str) -> Engine {
    let mut registry = Registry::new();
    registry.provide(name, Idle::<T>::default()).unwrap();
    Engine::new(loader_for(registry, &[("a.xcl", text)]), store)
}

async fn state_outlives_changes_to_a_struct(store: impl StateStore + Clone) {
    #[derive(Clone, Entity)]
    struct Old {
        size: u8,
        dropped: Option<u8>,
    }
    #[derive(Clone, Entity)]
    struct New {
        #[xcl(alias = "size")]
        width: u8,
        added: Option<u8>,
        #[xcl(default = 7)]
        preset: u8,
    }
    #[derive(Clone, Entity)]
    struct Strict {
        size: u8,
        needed: u8,
    }
    apply(&idle::<Old>("thing", store.clone(), "thing { size = 1 }")).await.unwrap();
    assert_has(apply(&idle::<Strict>("thing", store.clone(), "")).await.unwrap_err(), &["no longer fits"]);
    assert_has(apply(&idle::<Old>("other", store.clone(), "")).await.unwrap_err(), &["no provider is registered"]);
    let engine = idle::<New>("thing", store, "thing { width = 1 }");
    assert_eq!((actions(&engine).await.len(), plan(&engine).await.summary().count(xcl::Action::Unchanged)), (0, 1));
    let config = engine.config().await.unwrap();
    assert_eq!(config.find::<New>("thing").map(|new| (new.width, new.added, new.preset)).unwrap(), (1, None, 7));
}

/// Runs SQL on a store's tables, and gives every record's value.
type Tamper<'a> = &'a dyn Fn(&str) -> String;

async fn newer_or_damaged_state_is_never_overwritten(store: impl StateStore + Clone, sql: Tamper<'_>) {
    let world = World::default();
    let engine = world.engine(store, RICH).key(Key::new([1; 32]));
    apply(&engine).await.unwrap();
    assert_lacks(sql("CREATE TABLE backup AS SELECT * FROM xcl_records"), &["hunter2"]);
    let table = [
        ("UPDATE xcl_state SET version = 4", "newer than this program"),
        ("UPDATE xcl_records SET value = '{\"object\":' WHERE address = 'node.b'", "damaged: the row of node.b"),
        ("UPDATE xcl_records SET value = replace(value, 'id2', 'id3')", "damaged: the row of node.b"),
        ("UPDATE xcl_records SET record = '{}'", "damaged"),
        ("DELETE FROM xcl_records WHERE address = 'node.b'", "damaged"),
    ];
    world.calls();
    for (damage, message) in table {
        let damaged = sql(damage);
        assert_has(apply(&engine).await.unwrap_err(), &[message]);
        assert_eq!(sql("SELECT 1"), damaged);
        sql("UPDATE xcl_state SET version = 3; DELETE FROM xcl_records; INSERT INTO xcl_records SELECT * FROM backup");
    }
    assert_eq!(world.calls(), [""; 0]);
    assert_is_rich(&engine).await;
}

pub fn postgres_sql(url: &str, sql: &str) -> String {
    let run = || {
        let mut client = postgres::Client::connect(url.split('?').next().unwrap(), postgres::NoTls).unwrap();
        client.batch_execute(sql).unwrap();
        client
            .query("SELECT value FROM xcl_records ORDER BY address", &[])
            .iter()
            .flatten()
            .map(|row| row.get::<_, String>(0))
            .collect()
    };
    std::thread::scope(|scope| scope.spawn(run).join().unwrap())
}

/// The URL of an empty database of this name.
pub fn postgres_url(name: &str) -> String {
    let url =
        std::env::var("XCL_TEST_POSTGRES").expect("XCL_TEST_POSTGRES is the URL of a server's `postgres` database");
    postgres_sql(&url, &format!("DROP DATABASE IF EXISTS {name} WITH (FORCE)"));
    postgres_sql(&url, &format!("CREATE DATABASE {name}"));
    url.replace("/postgres?", &format!("/{name}?"))
}

/// `count` followers that wait for `count` leaders, through an output.
fn crowd(count: usize) -> String {
    let leaders = (0..count).map(|i| format!("node \"l{i}\" {{ input = \"x\" }}\n"));
    let followers =
        (0..count).map(|i| format!("node \"f{i}\" {{\n  quirk = \"follow\"\n  depends_on = [\"output.all\"]\n}}\n"));
    let all = (0..count).map(|i| format!("node.l{i}.id, ")).collect::<String>();
    followers.chain(leaders).chain([format!("output \"all\" {{ value = [{all}] }}")]).collect()
}

async fn assert_followers_go_first(world: &World, engine: &Engine) {
    assert_eq!(engine.config().await.unwrap().graph().edges().count(), 144);
    // Cancelled at the first call, a destroy has begun all that it could.
    let token = xcl::CancellationToken::new();
    let hasty = engine.clone().parallelism(100).cancellation(token.clone()).on_event(move |_| token.cancel());
    world.calls();
    hasty.destroy().await.unwrap_err();
    assert_eq!(world.calls().iter().map(|call| &call[..9]).collect::<Vec<_>>(), ["destroy f"; 12]);
    engine.destroy().await.unwrap();
}

async fn many_wait_for_many(store: impl StateStore + Clone) {
    let world = World::default();
    let engine = world.engine(store.clone(), &crowd(12));
    apply(&engine).await.unwrap();
    assert_eq!(actions(&engine).await, [""; 0]);
    world.facts().inputs.insert("l7".to_owned(), "drifted".to_owned());
    assert_eq!(actions(&engine).await.iter().filter(|action| action.starts_with("Replace node.f")).count(), 12);
    engine.rename("node.l7", "node.moved").await.unwrap();
    assert_followers_go_first(&world, &engine).await;
}

#[tokio::test]
async fn state_grows_with_the_resources_and_not_with_their_pairs() {
    let sandbox = Sandbox::new(&[]);
    let engine = World::default().engine(SqliteStore::new(sandbox.path("state.db")), &crowd(200)).parallelism(200);
    let size = || -> i64 {
        let database = rusqlite::Connection::open(sandbox.path("state.db")).unwrap();
        database.query_row("SELECT total(length(record)) FROM xcl_records", [], |row| row.get::<_, f64>(0)).unwrap()
            as i64
    };
    apply(&engine).await.unwrap();
    assert!(size() < 400 * 200, "{}", size());
    engine.destroy().await.unwrap();
    assert_eq!(size(), 0);
}

macro_rules! on_each_store {
    ($($test:ident)*) => {$(
        mod $test {
            use super::*;

            #[tokio::test]
            async fn memory() {
                $test(MemoryStore::new()).await;
            }

            #[tokio::test]
            async fn sqlite() {
                let sandbox = Sandbox::new(&[]);
                $test(SqliteStore::new(sandbox.path("state.db"))).await;
            }

            #[tokio::test]
            #[ignore = "needs a PostgreSQL server"]
            async fn postgres() {
                $test(PostgresStore::new(&postgres_url(stringify!($test))).unwrap()).await;
            }
        }
    )*};
}

on_each_store! {
    values_come_back_whole
    a_wrong_or_missing_key_stops_everything
    a_second_run_is_locked_out
    a_plan_against_older_state_is_refused
    state_outlives_changes_to_a_struct
    many_wait_for_many
}

#[tokio::test]
async fn damage_in_sqlite() {
    let sandbox = Sandbox::new(&[("text.db", "not a database, though long enough to be taken for one at first sight")]);
    let sql = |sql: &str| {
        let database = rusqlite::Connection::open(sandbox.path("state.db")).unwrap();
        database.execute_batch(sql).unwrap();
        database.query_row("SELECT group_concat(value) FROM xcl_records", [], |row| row.get(0)).unwrap()
    };
    newer_or_damaged_state_is_never_overwritten(SqliteStore::new(sandbox.path("state.db")), &sql).await;
    rusqlite::Connection::open(sandbox.path("other.db")).unwrap().execute_batch("CREATE TABLE other (x)").unwrap();
    sandbox.write("cut.db", &std::fs::read(sandbox.path("state.db")).unwrap()[..5000]);
    sandbox.write("byte.db", "\n");
    for name in ["text.db", "other.db", "cut.db", "byte.db"] {
        let before = std::fs::read(sandbox.path(name)).unwrap();
        assert_has(
            apply(&World::default().engine(SqliteStore::new(sandbox.path(name)), RICH)).await.unwrap_err(),
            &["damaged"],
        );
        assert_eq!(std::fs::read(sandbox.path(name)).unwrap(), before);
    }
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn postgres_passes_the_check_for_any_store() {
    xcl::testing::check_store(&PostgresStore::new(&postgres_url("check_store")).unwrap()).unwrap();
}

#[tokio::test]
#[ignore = "needs a PostgreSQL server"]
async fn damage_in_postgres() {
    let url = postgres_url("damage");
    newer_or_damaged_state_is_never_overwritten(PostgresStore::new(&url).unwrap(), &|sql| postgres_sql(&url, sql))
        .await;
}

#[tokio::test]
#[ignore = "needs a PostgreSQL server"]
async fn postgres_checks_the_certificate_when_asked() {
    let url = postgres_url("certificate");
    let base = url.split('?').next().unwrap();
    let open = async |query: &str| {
        World::default().engine(PostgresStore::new(&format!("{base}?{query}")).unwrap(), "").resources().await
    };
    assert_eq!(open("sslmode=require").await.unwrap().len(), 0);
    assert_has(open("sslmode=verify-full").await.unwrap_err(), &["certificate"]);
}

#[tokio::test]
async fn with_a_root_certificate_a_server_without_tls_is_refused() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://u@{}/db?sslrootcert=system", server.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut client, _) = server.accept().unwrap();
        std::io::Read::read_exact(&mut client, &mut [0; 8]).unwrap();
        std::io::Write::write_all(&mut client, b"N").unwrap();
    });
    let refused = World::default().engine(PostgresStore::new(&url).unwrap(), "").resources().await;
    assert_has(refused.unwrap_err(), &["does not support TLS"]);
}

#[test]
fn a_postgres_password_is_not_shown() {
    assert_lacks(
        format!(
            "{:?} {:?}",
            PostgresStore::new("postgres://u:hunter2@localhost/db"),
            PostgresStore::new("postgres://u:hunter2@localhost:x/db?a=b")
        ),
        &["hunter2"],
    );
}

#[tokio::test]
async fn the_sqlite_file_is_private_and_no_plan_makes_it() {
    let sandbox = Sandbox::new(&[]);
    let engine = World::default().engine(SqliteStore::new(sandbox.path("new/state.db")), RICH);
    assert_eq!(actions(&engine).await.len(), 2);
    assert!(!sandbox.path("new").exists());
    apply(&engine).await.unwrap();
    let mode = || sandbox.path("new/state.db").metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(), 0o600);
    std::fs::set_permissions(sandbox.path("new/state.db"), PermissionsExt::from_mode(0o644)).unwrap();
    apply(&engine.key(Key::new([1; 32]))).await.unwrap();
    assert_eq!(mode(), 0o600);
    assert_lacks(String::from_utf8_lossy(&std::fs::read(sandbox.path("new/state.db")).unwrap()), &["hunter2"]);
}

/// Every later release must open these files as they are.
#[tokio::test]
async fn state_of_format_1_opens() {
    for (fixture, key) in [("format-1.db", None), ("format-1-encrypted.db", Some(Key::new([1; 32])))] {
        let sandbox = Sandbox::new(&[]);
        sandbox.write("state.db", std::fs::read(format!("fixtures/{fixture}")).unwrap());
        let world = World::default();
        let engine = key.into_iter().fold(world.engine(SqliteStore::new(sandbox.path("state.db")), RICH), Engine::key);
        assert_is_rich(&engine).await;
        engine.destroy().await.unwrap();
        assert_eq!(world.calls(), ["destroy b", "destroy a"]);
    }
    let (sandbox, world) = (Sandbox::new(&[]), World::default());
    sandbox.write("state.db", std::fs::read("fixtures/format-1-groups.db").unwrap());
    assert_followers_go_first(&world, &world.engine(SqliteStore::new(sandbox.path("state.db")), "")).await;
}
