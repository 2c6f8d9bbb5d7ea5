//! What the engine makes of providers and inputs that do not behave as a plan would like.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use xcl::state::{MemoryStore, SqliteStore};
use xcl::{
    Block, CancellationToken, Context, Engine, Entity, Presence, Provider, ProviderError, Registry, Sensitive, Stage,
    Value,
};

use crate::support::{Sandbox, assert_has, assert_lacks, loader_for, problems};
use crate::world::{Node, World, actions, apply, plan};

#[derive(Debug, Clone, Block)]
struct Login {
    #[xcl(replace)]
    user: String,
    password: String,
}

#[derive(Debug, Clone, Block)]
struct Link {
    /// `01` prints back as `1`.
    #[xcl(from_str)]
    channel: u8,
    #[xcl(computed, volatile)]
    reads: u32,
}

#[derive(Debug, Clone, Entity)]
struct Device {
    #[xcl(label)]
    name: String,
    #[xcl(optional)]
    note: String,
    login: Option<Sensitive<Login>>,
    #[xcl(block)]
    link: Vec<Link>,
    #[xcl(computed)]
    id: Option<String>,
    #[xcl(computed)]
    details: Value,
}

/// Logs the note of each device that it creates or updates.
#[derive(Clone, Default)]
struct Devices(Arc<Mutex<Vec<String>>>);

impl Provider for Devices {
    type Entity = Device;

    async fn create(&self, _: &Context, device: &mut Device) -> Result<(), ProviderError> {
        self.0.lock().unwrap().push(device.note.clone());
        match device.note.as_str() {
            "refuse" => return Err("refused".into()),
            "leak" => device.details = Sensitive::new("hunter2").into(),
            _ => {}
        }
        device.id = Some(device.name.clone());
        Ok(())
    }

    async fn update(&self, _: &Context, _: &Device, new: &mut Device) -> Result<(), ProviderError> {
        self.0.lock().unwrap().push(new.note.clone());
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &Device) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn read(&self, _: &Context, device: &mut Device) -> Result<Presence, ProviderError> {
        device.id.as_ref().ok_or("a read needs the id")?;
        device.link.iter_mut().for_each(|link| link.reads += 1);
        Ok(Presence::Found)
    }
}

fn setting() -> (Devices, impl Fn(&str) -> Engine) {
    let (devices, store, ticks) = (Devices::default(), MemoryStore::new(), AtomicU32::new(0));
    let mut registry = Registry::new();
    registry.provide("device", devices.clone()).unwrap();
    registry.function("tick", move || ticks.fetch_add(1, Ordering::Relaxed)).unwrap();
    let module = ("m/main.xcl", "device \"d\" { note = \"refuse\" }");
    (devices, move |text: &str| Engine::new(loader_for(registry.clone(), &[("main.xcl", text), module]), store.clone()))
}

#[tokio::test]
async fn inside_a_secret_only_a_replace_field_replaces() {
    let (_, engine) = setting();
    let text = "device \"a\" { login = { user = \"root\", password = \"hunter1\" } }";
    apply(&engine(text)).await.unwrap();
    for (old, new, action) in [("hunter1", "hunter2", "Update device.a"), ("root", "admin", "Replace device.a")] {
        let engine = engine(&text.replace(old, new));
        assert_eq!(actions(&engine).await, [action]);
        assert_lacks(plan(&engine).await, &[old, new]);
    }
}

#[tokio::test]
async fn a_read_that_changes_one_field_leaves_its_siblings_as_written() {
    let (_, engine) = setting();
    let engine = engine("device \"a\" {\n  link { channel = \"01\" }\n}");
    apply(&engine).await.unwrap();
    assert_eq!(actions(&engine).await, [""; 0]);
    assert_eq!(apply(&engine).await.unwrap().find::<Device>("device.a").unwrap().link[0].reads, 1);
}

#[tokio::test]
async fn each_use_of_a_module_reports_its_own_failure_and_is_created_again_without_a_read() {
    let (_, engine) = setting();
    let engine = engine("module \"x\" { source = \"m\" }\nmodule \"y\" { source = \"m\" }");
    assert_has(apply(&engine).await.unwrap_err(), &["create module.x.device.d", "create module.y.device.d"]);
    assert_eq!(actions(&engine).await, ["Create module.x.device.d", "Create module.y.device.d"]);
}

#[tokio::test]
async fn a_computed_value_that_its_field_cannot_hold_fails_the_call_and_not_the_state() {
    let (_, engine) = setting();
    let result = apply(&engine("device \"a\" { note = \"leak\" }")).await;
    assert_has(result.as_ref().unwrap_err(), &["its field cannot hold: details"]);
    assert_lacks(result.as_ref().unwrap_err(), &["hunter2"]);
    assert_eq!(problems(result), [("provider", 1)]);
    let saved = engine("").config().await.unwrap();
    let device = saved.find::<Device>("device.a").unwrap();
    assert_eq!((device.id.as_deref(), device.details.is_null()), (Some("a"), true));
    assert_eq!(actions(&engine("device \"a\" {}")).await, ["Replace device.a"]);
}

#[tokio::test]
async fn what_a_plan_showed_is_what_is_applied() {
    let (devices, engine) = setting();
    let engine = engine("device \"a\" { note = tick() }\ndevice \"b\" { note = device.a.id }");
    let plan = plan(&engine).await;
    let shown =
        plan.resources()[0].changes().iter().find(|change| change.path() == "note").unwrap().new_value().clone();
    engine.apply(plan).await.unwrap();
    assert_eq!(*devices.0.lock().unwrap(), [shown.as_str().unwrap(), "a"]);
}

#[tokio::test]
async fn a_dependency_that_is_created_again_counts_as_replaced() {
    let world = World::default();
    let text = "node \"a\" {}\nnode \"b\" {\n  quirk = \"follow\"\n  depends_on = [\"node.a\"]\n}";
    let engine = world.engine(MemoryStore::new(), text);
    apply(&engine).await.unwrap();
    world.facts().inputs.remove("a");
    assert_eq!(actions(&engine).await, ["Create node.a", "Replace node.b"]);
    assert_eq!(apply(&engine).await.unwrap().find::<Node>("node.b").unwrap().id, "id4");
}

#[tokio::test]
async fn a_call_whose_intent_could_not_be_saved_leaves_no_trace() {
    let (world, sandbox, token) = (World::default(), Sandbox::new(&[]), CancellationToken::new());
    let engine = |text: &str| world.engine(SqliteStore::new(sandbox.path("state.db")), text);
    apply(&engine("node \"c\" {}")).await.unwrap();
    // The intent to update `c` is refused for as long as `a` is being created.
    let refusal = "CREATE TRIGGER full BEFORE INSERT ON xcl_records
        WHEN new.record LIKE '%updating%' AND EXISTS (SELECT 1 FROM xcl_records WHERE address = 'node.a' AND record LIKE '%creating%')
        BEGIN SELECT RAISE(ABORT, 'the disk is full'); END";
    rusqlite::Connection::open(sandbox.path("state.db")).unwrap().execute_batch(refusal).unwrap();
    let (text, release) =
        ("node \"a\" { quirk = \"wait\" }\nnode \"b\" {}\nnode \"c\" { input = node.b.id }", token.clone());
    let failing = engine(text).cancellation(token).on_event(move |event| {
        if event.stage() == Stage::Skipped {
            release.cancel()
        }
    });
    assert_has(apply(&failing).await.unwrap_err(), &["the disk is full"]);
    assert_eq!(actions(&engine(text)).await, ["Update node.c"]);
}
