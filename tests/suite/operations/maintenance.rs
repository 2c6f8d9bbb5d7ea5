//! Copying a state and changing its key, on both SQL stores.

use xcl::StateStore;
use xcl::state::{Key, MemoryStore, PostgresStore, SqliteStore};

use super::cluster::{Cluster, GRANT, GUARD, database};
use crate::stores::postgres_url;
use crate::support::{Sandbox, assert_has, assert_lacks, problems};
use crate::world::{actions, apply};

fn estate() -> String {
    database("a", &format!("token = \"hunter2\"\n{GUARD}")) + GRANT + &database("t", "for_each = [\"é ' \\u0000\"]")
}

fn key(byte: u8) -> Key {
    Key::new([byte; 32])
}

async fn a_state_goes_there_and_back_unchanged(store: impl StateStore) {
    let (cluster, sandbox) = (Cluster::default(), Sandbox::new(&[]));
    let [first, last] =
        ["first.db", "last.db"].map(|name| cluster.engine_in(SqliteStore::new(sandbox.path(name)), &estate()));
    let between = cluster.engine_in(store, &estate());
    apply(&first.clone().key(key(1))).await.unwrap();
    let pulled = first.pull().await.unwrap();
    assert_lacks(&pulled, &["hunter2"]);
    between.push(&pulled).await.unwrap();
    between.push(&pulled.replace('\n', "\r\n")).await.unwrap();
    last.push(&between.pull().await.unwrap()).await.unwrap();
    assert_eq!(last.pull().await.unwrap(), pulled);
    let between = between.key(key(1));
    assert_eq!(actions(&between).await, [""; 0]);
    assert_has(between.destroy().await.unwrap_err(), &["prevent_destroy"]);
}

async fn a_push_that_is_refused_changes_nothing(store: impl StateStore + Clone) {
    let cluster = Cluster::default();
    let engine = cluster.engine_in(store.clone(), &estate());
    apply(&engine).await.unwrap();
    let older = engine.pull().await.unwrap();
    apply(&cluster.engine_in(store, &(estate() + &database("b", "")))).await.unwrap();
    let current = engine.pull().await.unwrap();
    let stranger = Cluster::default();
    stranger.apply(&estate()).await.unwrap();
    let table = [
        (older.clone(), "newer state"),
        (stranger.engine("").pull().await.unwrap(), "unrelated state"),
        (current.replace("id1", "id9"), "the row of database.a"),
        (current.replace("\"format\": 3", "\"format\": 4"), "newer than this program"),
        (current.replace("\"serial\": ", "\"serial\": 9"), "damaged"),
        (current[..current.len() / 2].to_owned(), "damaged"),
        ("{\"version\": 4, \"resources\": []}".to_owned(), "is not what `state pull` writes"),
    ];
    for (json, message) in table {
        let refusal = engine.push(&json).await.unwrap_err();
        assert_has(&refusal, &[message]);
        assert_lacks(&refusal, &["hunter2"]);
        assert_eq!(engine.pull().await.unwrap(), current);
    }
    engine.force_push(&older).await.unwrap();
    assert_eq!(engine.pull().await.unwrap(), older);
}

async fn a_copy_that_has_diverged_forgets_nothing(store: impl StateStore + Clone) {
    let cluster = Cluster::default();
    let (original, copy) = (|text: &str| cluster.engine_in(store.clone(), text), |text: &str| cluster.engine(text));
    apply(&original(&database("a", ""))).await.unwrap();
    copy("").push(&original("").pull().await.unwrap()).await.unwrap();
    apply(&original(&(database("a", "") + &database("b", "")))).await.unwrap();
    for owner in 1..3 {
        apply(&copy(&database("a", &format!("owner = {owner}")))).await.unwrap();
    }
    let diverged = copy("").pull().await.unwrap();
    assert_has(original("").push(&diverged).await.unwrap_err(), &["lacks", "would forget database.b", "--force"]);
    original("").force_push(&diverged).await.unwrap();
}

async fn a_new_key_takes_one_commit(store: impl StateStore) {
    let engine = Cluster::default().engine_in(store, &estate());
    let serial =
        async || serde_json::from_str::<serde_json::Value>(&engine.pull().await.unwrap()).unwrap()["serial"].as_i64();
    apply(&engine.clone().key(key(1))).await.unwrap();
    let before = serial().await.unwrap();
    assert_eq!(problems(engine.clone().key(key(3)).rekey(key(2)).await), [("state_key", 0)]);
    engine.clone().key(key(1)).rekey(key(2)).await.unwrap();
    assert_eq!(serial().await, Some(before + 1));
    assert_eq!(problems(engine.clone().key(key(1)).plan(".").await), [("state_key", 0)]);
    assert_eq!(actions(&engine.key(key(2))).await, [""; 0]);
}

#[tokio::test]
async fn on_sqlite() {
    let sandbox = Sandbox::new(&[]);
    a_state_goes_there_and_back_unchanged(MemoryStore::new()).await;
    a_push_that_is_refused_changes_nothing(SqliteStore::new(sandbox.path("push.db"))).await;
    a_copy_that_has_diverged_forgets_nothing(SqliteStore::new(sandbox.path("diverged.db"))).await;
    a_new_key_takes_one_commit(SqliteStore::new(sandbox.path("rekey.db"))).await;
}

#[tokio::test]
#[ignore = "needs a PostgreSQL server"]
async fn on_postgres() {
    let store = |name| PostgresStore::new(&postgres_url(name)).unwrap();
    a_state_goes_there_and_back_unchanged(store("there_and_back")).await;
    a_push_that_is_refused_changes_nothing(store("refused_push")).await;
    a_copy_that_has_diverged_forgets_nothing(store("diverged")).await;
    a_new_key_takes_one_commit(store("rekey")).await;
}
