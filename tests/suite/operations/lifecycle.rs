//! `lifecycle`, `moved`, `import` and `removed`, for blocks, instances and modules; and a provider's settings.

use serde_json::json;
use xcl::PlanOptions;

use super::cluster::{Cluster, Database, Fault, GRANT, GUARD, NOTHING, database, moved};
use crate::support::{assert_has, assert_lacks, problems};

const MODULE: &str = "module \"old\" { source = \"m\" }\n";

async fn applied(text: &str) -> Cluster {
    let cluster = Cluster::default();
    cluster.apply(text).await.unwrap();
    cluster.calls();
    cluster
}

fn tenants(keys: &str) -> String {
    database("t", &format!("for_each = {keys}\n  called = each.value"))
}

#[tokio::test]
async fn a_guard_holds_until_false_is_applied() {
    let cluster = applied(&database("a", GUARD)).await;
    let replace = PlanOptions::new().replace("database.a");
    let refusals = [
        cluster.apply(&(database("a", &format!("zone = \"b\"\n{GUARD}")) + &database("b", ""))).await.unwrap_err(),
        cluster.apply(&database("a", "zone = \"b\"")).await.unwrap_err(),
        cluster.apply(&database("a", "disabled = true")).await.unwrap_err(),
        cluster.apply_with(&database("a", GUARD), replace).await.unwrap_err(),
        cluster.apply("").await.unwrap_err(),
        cluster.engine("").destroy().await.unwrap_err(),
    ];
    for refusal in refusals {
        assert_eq!(refusal.diagnostics()[0].code(), xcl::Code::PreventDestroy);
        assert_has(refusal, &["database.a", "because"]);
    }
    cluster.apply(&database("a", "")).await.unwrap();
    cluster.engine("").destroy().await.unwrap_err();
    assert_eq!((cluster.has("a"), cluster.has("b")), (true, false));

    let lifted = database("a", &GUARD.replace("true", "false"));
    let plan = cluster.plan(&lifted).await.unwrap();
    assert!(plan.has_changes() && plan.resources().is_empty());
    assert_has(plan, &["database.a: prevent_destroy is lifted"]);
    cluster.engine("").destroy().await.unwrap_err();
    cluster.apply(&lifted).await.unwrap();
    let guarded_again = cluster.engine(&database("a", GUARD));
    guarded_again.plan_destroy_with(Some(".".as_ref()), PlanOptions::new()).await.unwrap_err();
    cluster.engine("").destroy().await.unwrap();
}

#[tokio::test]
async fn a_guard_holds_for_one_instance() {
    let block =
        |keys| database("t", &format!("for_each = {keys}\nlifecycle {{ prevent_destroy = each.key == \"x\" }}"));
    let cluster = applied(&block("[\"x\", \"y\"]")).await;
    assert_has(cluster.apply(&block("[\"y\"]")).await.unwrap_err(), &["cannot delete database.t[\"x\"]"]);
    cluster.apply(&block("[\"x\"]")).await.unwrap();
    assert_eq!(cluster.calls(), ["destroy database.t[\"y\"]"]);
}

#[tokio::test]
async fn ignored_fields_keep_their_present_value_until_a_replacement() {
    let block = |body: &str| database("a", &format!("{body}\nlifecycle {{ ignore_changes = [owner] }}"));
    let cluster = applied(&block("owner = \"first\"")).await;
    cluster.make_by_hand("a", "drifted");
    assert_eq!(cluster.actions(&block("owner = \"second\"")).await, NOTHING);
    let config = cluster.apply(&block("owner = \"second\"\ntags = [\"x\"]")).await.unwrap();
    assert_eq!(cluster.calls(), ["update database.a"]);
    assert_eq!([&config.find::<Database>("database.a").unwrap().owner, &cluster.facts().owners["a"]], ["drifted"; 2]);
    cluster.apply(&block("owner = \"second\"\nzone = \"b\"")).await.unwrap();
    assert_eq!(cluster.facts().owners["a"], "second");
}

#[tokio::test]
async fn a_move_calls_no_provider() {
    let named = |name| database(name, "called = \"inner\"");
    let instance = |key| format!("module \"old\" {{\n  source = \"m\"\n  for_each = [\"{key}\"]\n}}\n");
    let table = [
        (
            named("a"),
            named("c") + &moved("database.b", "database.c") + &moved("database.a", "database.b"),
            "database.c",
        ),
        (
            instance("x"),
            instance("y") + &moved("module.old[\"x\"]", "module.old[\"y\"]"),
            "module.old[\"y\"].database.d",
        ),
        (MODULE.to_owned(), MODULE.replace("old", "new") + &moved("module.old", "module.new"), "module.new.database.d"),
        (named("t"), tenants("{ x = \"inner\" }") + &moved("database.t", "database.t[\"x\"]"), "database.t[\"x\"]"),
        (
            tenants("{ x = \"inner\" }"),
            tenants("{ y = \"inner\" }") + &moved("database.t[\"x\"]", "database.t[\"y\"]"),
            "database.t[\"y\"]",
        ),
        (
            tenants("{ x = \"inner\" }"),
            tenants("{ x = \"inner\" }").replace("\"t\"", "\"u\"") + &moved("database.t", "database.u"),
            "database.u[\"x\"]",
        ),
    ];
    for (before, after, address) in table {
        let cluster = applied(&before).await;
        assert_eq!(cluster.actions(&after).await, [format!("Move {address}")]);
        cluster.apply(&after).await.unwrap();
        assert_eq!((cluster.calls().len(), cluster.actions(&after).await.len()), (0, 0));
    }
}

#[tokio::test]
async fn a_move_rewrites_the_refs_that_name_it() {
    let before = database("a", "called = \"x\"") + GRANT;
    let after = before.replace("database.a", "database.b").replace("\"a\"", "\"b\"");
    let cluster = applied(&before).await;
    let plan = cluster.plan(&(after.clone() + &moved("database.a", "database.b"))).await.unwrap();
    let entry = &json!(plan)["resources"][0];
    assert_eq!(
        json!([entry["address"], entry["action"], entry["changes"], entry["moved_from"], entry["after"]["id"]]),
        json!(["database.b", "move", [], "database.a", "id1"])
    );
    assert_eq!(
        plan.summary().to_string(),
        "0 to create, 0 to update, 0 to replace, 0 to delete, 1 to move, 1 unchanged"
    );
    cluster.engine("").rename("database.a", "database.b").await.unwrap();
    assert_eq!(cluster.actions(&after).await, NOTHING);
}

#[tokio::test]
async fn a_move_rewrites_whole_entities_and_the_refs_to_settings() {
    let before = "server \"old\" { password = \"\" }\nmonitor \"m\" { copy = database.old }\n\
        database \"old\" {\n  server = server.old\n  called = \"x\"\n}\n";
    let cluster = applied(before).await;
    let after =
        before.replace("old", "new") + &moved("database.old", "database.new") + &moved("server.old", "server.new");
    assert_eq!(cluster.actions(&after).await, ["Move database.new"]);
}

#[tokio::test]
async fn a_move_into_a_module_is_planned_with_what_else_changes() {
    let cluster = applied(&database("a", "called = \"inner\"")).await;
    let plan = cluster.plan(&(MODULE.to_owned() + &moved("database.a", "module.old.database.d"))).await.unwrap();
    assert_has(plan, &["module.old.database.d (move from database.a, and update)", "~ server ="]);
}

#[tokio::test]
async fn a_move_that_cannot_be_right_is_an_error() {
    let cluster = applied(&(database("a", "") + &database("c", ""))).await;
    let both = database("c", "") + &moved("database.a", "database.c");
    assert_has(cluster.plan(&both).await.unwrap_err(), &["holds that address already", "main.xcl:6"]);
    // Its provider knows it by its label.
    let renamed = database("b", "") + &database("c", "") + &moved("database.a", "database.b");
    assert_has(cluster.apply(&renamed).await.unwrap_err(), &["database.b was moved from database.a", "label"]);
    cluster.apply_with(&renamed, PlanOptions::new().refresh(false)).await.unwrap();
    assert_has(cluster.apply(&renamed).await.unwrap_err(), &["was moved from database.a"]);
    assert_eq!(cluster.calls(), NOTHING);

    let cluster = applied(&tenants("[\"x\"]")).await;
    let still_there = tenants("[\"x\", \"y\"]") + &moved("database.t[\"x\"]", "database.t[\"y\"]");
    assert_has(cluster.plan(&still_there).await.unwrap_err(), &["database.t[\"x\"] is still configured"]);
}

fn import(to: &str) -> String {
    format!("import {{\n  to = {to}\n  values = {{ id = \"17\" }}\n}}\n")
}

#[tokio::test]
async fn an_import_adopts_what_exists_and_plans_what_differs() {
    let table = [
        (database("inner", ""), "database.inner", "Import", vec![]),
        (database("inner", "owner = \"app\""), "database.inner", "Update", vec!["update database.inner"]),
        (tenants("[\"inner\"]"), "database.t[\"inner\"]", "Import", vec![]),
        (MODULE.to_owned(), "module.old.database.d", "Import", vec![]),
    ];
    for (block, address, action, calls) in table {
        let (cluster, text) = (Cluster::default(), block + &import(address));
        assert_has(cluster.plan(&text).await.unwrap_err(), &["cannot import", "does not find it"]);
        cluster.make_by_hand("inner", "");
        assert_eq!(cluster.actions(&text).await, [format!("{action} {address}")]);
        let config = cluster.apply(&text).await.unwrap();
        assert_eq!(cluster.calls(), calls);
        assert_eq!(config.find::<Database>(address).unwrap().id.as_deref(), Some("17"));
        assert_eq!(cluster.actions(&text).await, NOTHING);
        cluster.engine("").destroy().await.unwrap();
        assert!(!cluster.has("inner"));
    }
}

#[tokio::test]
async fn an_import_mends_a_create_that_failed_and_can_be_replaced() {
    let cluster = Cluster::default();
    cluster.make_by_hand("a", "");
    cluster.apply(&database("a", "")).await.unwrap_err();
    let text = database("a", "") + &import("database.a");
    assert_eq!(cluster.actions(&text).await, ["Import database.a"]);
    let waiting = database("a", "owner = database.b.id") + &database("b", "") + &import("database.a");
    assert_has(cluster.plan(&waiting).await.unwrap_err(), &["cannot import database.a", "not known"]);
    cluster.apply_with(&text, PlanOptions::new().replace("database.a")).await.unwrap();
    assert_eq!(cluster.calls(), ["destroy database.a", "create database.a"]);
}

#[tokio::test]
async fn removed_forgets_without_destroying() {
    let table = [
        (database("inner", GUARD), String::new(), "database.inner", "database.inner"),
        (MODULE.to_owned(), String::new(), "module.old", "module.old.database.d"),
        (tenants("[\"inner\", \"y\"]"), tenants("[\"y\"]"), "database.t[\"inner\"]", "database.t[\"inner\"]"),
    ];
    for (before, rest, from, address) in table {
        let cluster = applied(&before).await;
        let after = format!("{rest}removed {{ from = {from} }}\n");
        assert_eq!(cluster.actions(&after).await, [format!("Forget {address}")]);
        cluster.apply(&after).await.unwrap();
        assert_eq!((cluster.calls().len(), cluster.actions(&after).await.len()), (0, 0));
        cluster.engine("").destroy().await.unwrap();
        assert!(cluster.has("inner"));
    }
}

#[tokio::test]
async fn a_ref_to_what_is_forgotten_resolves_for_as_long_as_it_is_needed() {
    let cluster = applied(&(database("a", "") + GRANT)).await;
    let text = "removed { from = database.a }";
    cluster.fault("destroy grant.g", Fault::Refuse);
    cluster.apply(text).await.unwrap_err();
    cluster.apply(text).await.unwrap();
    assert_eq!(cluster.calls(), ["destroy grant.g"]);
    assert_lacks(cluster.engine("").pull().await.unwrap(), &["database.a"]);
}

#[tokio::test]
async fn a_changed_password_serves_every_call_and_updates_nothing() {
    let cluster = Cluster::default();
    cluster.facts().password = "first".to_owned();
    cluster.apply(&(database("a", "") + &database("b", "") + &database("c", ""))).await.unwrap();
    cluster.facts().password = "second".to_owned();
    let stale = cluster.engine("").destroy().await.unwrap_err();
    assert_has(&stale, &["(sensitive) is the wrong password"]);
    assert_eq!(problems::<()>(Err(stale)).iter().filter(|(code, _)| *code == "provider").count(), 3);
    cluster.apply(&(database("a", "") + &database("b", ""))).await.unwrap();
    assert_eq!(cluster.calls(), ["destroy database.c"]);

    cluster.facts().password = "third".to_owned();
    let engine = cluster.engine(&database("a", ""));
    let plan = engine.plan_destroy_with(Some(".".as_ref()), PlanOptions::new()).await.unwrap();
    engine.apply(plan).await.unwrap();
    assert!(cluster.facts().owners.is_empty());
}

#[tokio::test]
async fn the_saved_settings_serve_once_they_are_no_longer_configured() {
    let cluster = applied(MODULE).await;
    cluster.fault("destroy module.old.database.d", Fault::Refuse);
    cluster.apply("").await.unwrap_err();
    cluster.apply("").await.unwrap();
    assert!(!cluster.has("inner"));
    assert_lacks(cluster.engine("").pull().await.unwrap(), &["module.old"]);
}

#[tokio::test]
async fn one_plan_does_not_both_lift_a_guard_and_destroy() {
    let lifted = |body: &str| database("a", &format!("{body}\n{}", GUARD.replace("true", "false")));
    let cluster = applied(&database("a", GUARD)).await;
    assert_has(cluster.apply(&lifted("zone = \"b\"")).await.unwrap_err(), &["in a plan that does not destroy it"]);
    cluster.apply_with(&lifted(""), PlanOptions::new().replace("database.a")).await.unwrap_err();
    cluster.apply(&lifted("")).await.unwrap();
    cluster.apply(&lifted("zone = \"b\"")).await.unwrap();

    // Every plan replaces what was never wholly created, so its guard could never be lifted alone.
    let cluster = Cluster::default();
    cluster.fault("create database.a", Fault::FailAfterwards);
    cluster.apply(&database("a", GUARD)).await.unwrap_err();
    assert_has(cluster.apply(&database("a", "")).await.unwrap_err(), &["prevent_destroy"]);
    cluster.apply(&lifted("")).await.unwrap();
}

#[tokio::test]
async fn a_from_that_can_name_nothing_is_an_error() {
    let cluster = applied(&(database("a", "") + MODULE)).await;
    let table = [
        "database",
        "database.a.id",
        "resource.database.a",
        "module",
        "module.old.database.d.owner",
        "module.old.output.x",
        "variable.x",
        "\"database.*\"",
        "gone.a.b.c",
        "gone.a[\"key\"].b",
    ];
    for from in table {
        let refusal = cluster.apply(&format!("removed {{ from = {from} }}")).await.unwrap_err();
        assert_has(refusal, &["cannot be the address of"]);
    }
    assert_has(cluster.plan(&moved("database.a.id", "database.b")).await.unwrap_err(), &["cannot be the address of"]);
    for from in ["gone", "gone.a", "gone.sub.a[\"key\"]", "module.x.y.gone.a"] {
        drop(cluster.plan(&format!("removed {{ from = {from} }}")).await.unwrap());
    }
}

#[tokio::test]
async fn opentofus_spelling_of_nested_modules_gets_a_fix() {
    let table = [
        ("removed { from = module.m.module.n.database.a }".to_owned(), "module.m.n.database.a"),
        (moved("module.m[\"x\"].module.n", "module.k"), "module.m[\"x\"].n"),
        (moved("module.k", "module.m.module.n"), "module.m.n"),
    ];
    for (text, meant) in table {
        let refusal = Cluster::default().plan(&text).await.unwrap_err();
        assert_eq!(refusal.diagnostics()[0].fixes()[0].edits()[0].text(), meant);
    }
}

#[tokio::test]
async fn an_import_with_for_each_adopts_each_instance() {
    let import = |keys: &str| {
        format!("import {{\n  for_each = {keys}\n  to = database.t[each.key]\n  values = {{ id = each.value }}\n}}\n")
    };
    let (cluster, block) = (Cluster::default(), tenants("[\"x\", \"y\", \"z\"]"));
    ["x", "y"].into_iter().for_each(|name| cluster.make_by_hand(name, ""));
    let table = [
        (import("{ w = 1 }"), "not among its block's instances"),
        (import("{ x = 1 }") + &import("{ x = 2 }"), "imported twice"),
        (import("[\"x\"]").replace("[each.key]", "[[each.key]]"), "invalid key in `to`"),
    ];
    for (imports, message) in table {
        assert_has(cluster.plan(&(block.clone() + &imports)).await.unwrap_err(), &[message]);
    }
    let text = block + &import("{ x = 7, y = 8 }") + &import("{}");
    let config = cluster.apply(&text).await.unwrap();
    assert_eq!(cluster.calls(), ["create database.t[\"z\"]"]);
    assert_eq!(config.find::<Database>("database.t[y]").unwrap().id.as_deref(), Some("8"));
}
