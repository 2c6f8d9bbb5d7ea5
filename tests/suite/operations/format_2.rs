//! Every later release must open this state, which has a guard, instances, a `Ref`, a ciphertext, a create that claimed
//! nothing, and a dependent that has yet to be told.

use xcl::state::{Key, SqliteStore};

use super::cluster::{Cluster, GRANT, GUARD, database};
use crate::support::{Sandbox, assert_has};
use crate::world::actions;

fn text(owner: &str) -> String {
    database("a", &format!("owner = \"{owner}\"\ntoken = \"hunter2\"\n{GUARD}"))
        + &database("t", "for_each = [\"x\", \"y\"]")
        + GRANT
        + "monitor \"m\" { depends_on = [\"database.a\"] }"
}

#[tokio::test]
async fn it_opens_with_all_that_it_remembers() {
    let (cluster, sandbox) = (Cluster::default(), Sandbox::new(&[]));
    let engine =
        |owner| cluster.engine_in(SqliteStore::new(sandbox.path("state.db")), &text(owner)).key(Key::new([1; 32]));
    sandbox.write("state.db", std::fs::read("fixtures/format-2.db").unwrap());
    [("a", "app"), ("t-x", ""), ("t-y", "")].into_iter().for_each(|(name, owner)| cluster.make_by_hand(name, owner));
    assert_eq!(actions(&engine("app")).await, ["Create database.t[\"y\"]", "Update monitor.m"]);
    assert_has(engine("app").destroy().await.unwrap_err(), &["cannot delete database.a"]);
}
