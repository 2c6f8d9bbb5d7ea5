//! Plan, apply and destroy.

use std::sync::{Arc, Mutex};

use insta::assert_snapshot;
use serde_json::json;
use xcl::state::MemoryStore;
use xcl::{CancellationToken, Engine, Stage};

use crate::support::{assert_has, assert_lacks, problems};
use crate::world::{Node, World, actions, apply, plan};

/// A world, and engines for it that share one state.
fn setting() -> (World, impl Fn(&str) -> Engine) {
    let (world, store) = (World::default(), MemoryStore::new());
    (world.clone(), move |text: &str| world.engine(store.clone(), text))
}

const CHAIN: &str = "node \"c\" { input = module.m.output.id }\nmodule \"m\" {\n  source = \"m\"\n  variables = { v = cache.k.location }\n}\n\
    cache \"k\" { location = node.a.id }\nnode \"a\" { zone = \"eu\" }\noutput \"last\" { value = node.c.id }\n";

#[tokio::test]
async fn order_follows_the_graph_through_what_has_no_provider() {
    let (world, engine) = setting();
    assert_eq!(actions(&engine(CHAIN)).await, ["Create node.a", "Create module.m.node.inner", "Create node.c"]);
    assert_eq!(world.calls(), [""; 0]);
    let config = apply(&engine(CHAIN)).await.unwrap();
    assert_eq!(world.calls(), ["create a", "create inner", "create c"]);
    assert_eq!(
        (config.find::<Node>("node.c").unwrap().input.as_str(), config.value("output.last").unwrap()),
        ("id2", &"id3".into())
    );
    assert_eq!(actions(&engine(&format!("# moved\n\n{CHAIN}"))).await, [""; 0]);

    apply(&engine(&CHAIN.replace("eu", "us"))).await.unwrap();
    assert_eq!(world.calls(), ["destroy a", "create a", "update inner input"]);
    assert_eq!(engine("").config().await.unwrap().find::<Node>("module.m.node.inner").unwrap().input, "id4");
    engine("not even HCL").destroy().await.unwrap();
    assert_eq!(world.calls(), ["destroy c", "destroy inner", "destroy a"]);
    assert_eq!(engine("").config().await.unwrap().outputs().count(), 0);
}

#[tokio::test]
async fn a_plan_is_a_diff_by_path() {
    let (_, engine) = setting();
    let before = "node \"a\" {\n  token = \"hunter1\"\n  any = { k = 1, same = 1 }\n  disk \"os\" { size = 80 }\n  disk \"old\" { size = 1 }\n}\n\
        node \"b\" { zone = \"eu\" }\nnode \"gone\" { input = \"x\" }\nnode \"same\" { zone = node.a.id }\n";
    apply(&engine(before)).await.unwrap();
    let after = before
        .replace("hunter1", "hunter2")
        .replace("80", "8080")
        .replace("k = 1", "k = 2")
        .replace("old", "new")
        .replace("eu", "us");
    let plan =
        plan(&engine(&after.replace("\"gone\" { input = \"x\"", "\"fresh\" { input = \"r${node.a.revision}\""))).await;
    assert_snapshot!(plan);
    assert_lacks(format!("{plan:?}{}", json!(plan)), &["hunter", "node.same"]);
    assert_eq!(json!(plan)["summary"], json!({ "create": 1, "update": 1, "replace": 1, "delete": 1, "unchanged": 1 }));
    let replaced = json!({ "path": "zone", "old": "eu", "new": "us", "replace": true });
    assert_eq!(
        (&json!(plan)["resources"][1]["action"], &json!(plan)["resources"][1]["changes"][0]),
        (&json!("replace"), &replaced)
    );
}

#[tokio::test]
async fn drift_is_updated_and_what_is_gone_is_created() {
    let (world, engine) = setting();
    let text = "node \"a\" { input = \"x\" }\nnode \"b\" {}\nnode \"c\" {\n  quirk = \"follow\"\n  depends_on = [\"node.a\"]\n}\n";
    apply(&engine(&format!("{text}node \"d\" {{}}\nnode \"e\" {{}}"))).await.unwrap();
    world.facts().inputs.insert("a".to_owned(), "drifted".to_owned());
    world.facts().inputs.retain(|name, _| name != "b" && name != "d");
    let engine = engine(&format!("{text}node \"e\" {{ disabled = true }}")).parallelism(1);
    assert_eq!(
        actions(&engine).await,
        ["Update node.a", "Create node.b", "Replace node.c", "Delete node.e", "Delete node.d"]
    );
    world.calls();
    apply(&engine).await.unwrap();
    assert_eq!(world.calls(), ["destroy e", "destroy c", "update a input", "create b", "create c"]);
    assert_eq!(engine.resources().await.unwrap().len(), 3);
}

#[tokio::test]
async fn a_changed_computed_field_warns_and_the_next_plan_catches_up() {
    let (world, engine) = setting();
    let text = "node \"a\" { quirk = \"\" }\nnode \"b\" { zone = node.a.id }\nnode \"c\" {\n  zone = node.a.id\n  input = node.a.revision\n}\n";
    apply(&engine(text)).await.unwrap();
    let engine = engine(&text.replace("\"\"", "\"renumber\""));
    world.calls();
    assert_has(&apply(&engine).await.unwrap().warnings()[0], &["changed `id`", "not `volatile`"]);
    assert_eq!(world.calls(), ["update a quirk", "update c input"]);
    assert_eq!(actions(&engine).await, ["Replace node.b", "Replace node.c"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn each_starts_as_soon_as_it_can_up_to_the_parallelism() {
    let (world, engine) = setting();
    // The first ten end only when all ten run.
    apply(&engine(
        &(0..30).map(|i| format!("node \"n{i}\" {{\n  quirk = \"meet\"\n  input = 10\n}}\n")).collect::<String>(),
    ))
    .await
    .unwrap();
    assert_eq!(world.facts().most_running, 10);

    // The slow one ends only once the whole chain beside it has been begun.
    let (world, engine) = setting();
    apply(&engine("node \"slow\" {\n  quirk = \"meet\"\n  input = 4\n}\nnode \"a\" {}\nnode \"b\" { input = node.a.id }\nnode \"c\" { input = node.b.id }\n").parallelism(2)).await.unwrap();
    assert_eq!(world.facts().most_running, 2);
}

#[tokio::test]
async fn a_failure_stops_only_its_dependents() {
    for (quirk, message) in [("fail", "refused Some(\"(sensitive)\")"), ("panic", "the provider panicked: on purpose")]
    {
        let (world, engine) = setting();
        let text = format!(
            "node \"ok\" {{}}\nnode \"bad\" {{\n  quirk = \"{quirk}\"\n  token = \"hun\\\"ter2\"\n}}\nnode \"after\" {{ depends_on = [\"node.bad\"] }}\n"
        );
        let events = Arc::new(Mutex::new(Vec::new()));
        let seen = events.clone();
        let result = apply(
            &engine(&text)
                .parallelism(1)
                .on_event(move |event| seen.lock().unwrap().push(format!("{} {:?}", event.address(), event.stage()))),
        )
        .await;
        assert_has(result.as_ref().unwrap_err(), &[message]);
        assert_eq!(problems(result), [("provider", 2)]);
        assert_eq!(
            *events.lock().unwrap(),
            ["node.ok Started", "node.ok Finished", "node.bad Started", "node.bad Failed", "node.after Skipped"]
        );
        assert_eq!(engine("").config().await.unwrap().find::<Node>("node.bad").unwrap().id, "id2");
        world.calls();
        apply(&engine(&text.replace(quirk, ""))).await.unwrap();
        assert_eq!(world.calls(), ["destroy bad", "create bad", "create after"]);
    }
}

#[tokio::test]
async fn a_failed_update_is_tried_again_and_a_failed_destroy_keeps_its_dependencies() {
    let (world, engine) = setting();
    apply(&engine("node \"a\" {}")).await.unwrap();
    apply(&engine("node \"a\" { quirk = \"fail\" }")).await.unwrap_err();
    assert_eq!(actions(&engine("node \"a\" {}")).await, ["Update node.a"]);
    apply(&engine("node \"a\" {}\nnode \"b\" {\n  quirk = \"stuck\"\n  input = node.a.id\n}\nnode \"c\" {}"))
        .await
        .unwrap();
    world.calls();
    assert_has(engine("").parallelism(1).destroy().await.unwrap_err(), &["cannot destroy node.b: stuck"]);
    assert_eq!(world.calls(), ["destroy c", "destroy b"]);
    assert_eq!(
        json!(engine("").resources().await.unwrap()),
        json!([{ "address": "node.a", "status": "ready" }, { "address": "node.b", "status": "destroying" }])
    );
}

#[tokio::test]
async fn cancelling_starts_nothing_new_and_saves() {
    let ((world, engine), token) = (setting(), CancellationToken::new());
    let (text, trigger) = ("node \"a\" { quirk = \"wait\" }\nnode \"b\" { input = node.a.id }", token.clone());
    let cancelling = engine(text).cancellation(token).on_event(move |event| {
        if event.stage() == Stage::Started {
            trigger.cancel()
        }
    });
    assert_eq!(problems(tokio::spawn(async move { apply(&cancelling).await }).await.unwrap()), [("cancelled", 0)]);
    assert_eq!(
        (world.calls(), actions(&engine(text)).await),
        (vec!["create a".to_owned()], vec!["Create node.b".to_owned()])
    );
}

#[tokio::test]
async fn a_mistake_fails_before_any_provider_call() {
    let (world, engine) = setting();
    apply(&engine("node \"a\" {}")).await.unwrap();
    let reads = Arc::new(Mutex::new(0));
    world.calls();
    for (text, code) in
        [("node \"a\" { input = node.a.id }", "cycle"), ("node \"a\" {}\nnode \"b\" { input = [] }", "invalid_value")]
    {
        let seen = reads.clone();
        assert_eq!(problems(apply(&engine(text).on_event(move |_| *seen.lock().unwrap() += 1)).await)[0].0, code);
    }
    assert_eq!(
        problems(apply(&engine("node \"n\" {}\nnode \"b\" { disabled = node.n.id == 1 }")).await),
        [("invalid_value", 2)]
    );
    assert_eq!((world.calls().len(), *reads.lock().unwrap()), (0, 0));
    assert_eq!(actions(&engine("node \"a\" {}\nnode \"b\" { disabled = node.a.id == \"id1\" }")).await, [""; 0]);
}

#[tokio::test]
async fn state_can_be_moved_and_forgotten() {
    let (world, engine) = setting();
    apply(&engine(CHAIN)).await.unwrap();
    engine("").rename("module.m", "module.n").await.unwrap();
    assert_eq!(
        actions(&engine(&CHAIN.replace("module.m", "module.n").replace("module \"m\"", "module \"n\""))).await,
        [""; 0]
    );
    assert_has(engine("").rename("node.a", "node.c").await.unwrap_err(), &["holds that address already"]);
    assert_has(engine("").rename("node.a", "cache.z").await.unwrap_err(), &["the same type"]);
    assert_has(engine("").forget("node.aa").await.unwrap_err(), &["did you mean `node.a`?"]);
    engine("").rename("node.a", "node.z").await.unwrap();
    engine("").forget("node.c").await.unwrap();
    world.calls();
    engine("").destroy().await.unwrap();
    assert_eq!(world.calls(), ["destroy inner", "destroy z"]);
}

#[tokio::test]
async fn forgetting_a_resource_keeps_the_order_around_it() {
    let (world, engine) = setting();
    apply(&engine(
        &CHAIN.replace("{ input = module.m.output.id }", "{\n  input = module.m.output.id\n  quirk = \"stuck\"\n}"),
    ))
    .await
    .unwrap();
    engine("").forget("module.m").await.unwrap();
    world.calls();
    engine("").destroy().await.unwrap_err();
    assert_eq!(world.calls(), ["destroy c"]);
}

#[tokio::test]
async fn a_number_that_an_unknown_branch_may_turn_into_text_is_unknown() {
    let (_, engine) = setting();
    let engine = engine(
        "node \"a\" {}\nnode \"b\" {\n  zone = jsonencode(true ? 1 : node.a.id)\n  input = true ? \"x\" : node.a.id\n}",
    );
    assert_has(plan(&engine).await, &["zone = (known after apply)", "input = \"x\""]);
    apply(&engine).await.unwrap();
    assert_eq!(actions(&engine).await, [""; 0]);
}
