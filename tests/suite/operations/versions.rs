//! A struct that has changed since its entities were saved.

use std::collections::BTreeMap;

use xcl::state::MemoryStore;
use xcl::{Block, Context, Engine, Entity, Provider, ProviderError, Registry, Sensitive, Value};

use crate::stores::{Idle, idle};
use crate::support::{assert_has, assert_lacks, loader_for};
use crate::world::{actions, apply};

#[derive(Clone, Entity)]
struct Wider {
    #[xcl(computed)]
    id: String,
    #[xcl(computed)]
    shown_once: Option<Sensitive<String>>,
}

struct Tokens;

impl Provider for Tokens {
    type Entity = Wider;

    async fn create(&self, _: &Context, token: &mut Wider) -> Result<(), ProviderError> {
        (token.id, token.shown_once) = ("17".to_owned(), Some("hunter2".to_owned().into()));
        Ok(())
    }

    async fn update(&self, _: &Context, _: &Wider, _: &mut Wider) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &Wider) -> Result<(), ProviderError> {
        Ok(())
    }
}

const TOKEN: &str = "token {}";

async fn with_token() -> MemoryStore {
    let (store, mut registry) = (MemoryStore::new(), Registry::new());
    registry.provide("token", Tokens).unwrap();
    apply(&Engine::new(loader_for(registry, &[("a.xcl", TOKEN)]), store.clone())).await.unwrap();
    store
}

#[derive(Clone, Entity)]
struct Older {
    #[xcl(computed)]
    id: String,
}

#[derive(Clone, Entity)]
struct Renamed {
    #[xcl(computed)]
    uid: String,
    #[xcl(computed)]
    shown_once: Option<Sensitive<String>>,
}

#[derive(Clone, Entity)]
#[xcl(version = 2, upgrade = id_becomes_a_number)]
struct Upgraded {
    #[xcl(computed)]
    uid: u32,
}

fn id_becomes_a_number(from: u32, fields: &mut BTreeMap<String, Value>) -> Result<(), String> {
    assert_eq!((from, fields.keys().map(String::as_str).collect::<Vec<_>>()), (1, vec!["id", "shown_once"]));
    let id: u32 = fields["id"].as_str().unwrap_or_default().parse().map_err(|_| "the id is no number")?;
    fields.insert("uid".to_owned(), id.into());
    Ok(())
}

#[derive(Clone, Entity)]
#[xcl(version = 2, upgrade = refuse)]
struct Refusing {}

fn refuse(_: u32, fields: &mut BTreeMap<String, Value>) -> Result<(), String> {
    Err(format!("cannot convert {}", fields["shown_once"].reveal()))
}

#[tokio::test]
async fn a_saved_value_that_the_struct_lacks_stops_all_but_list_pull_and_rm() {
    let store = with_token().await;
    let table = [
        (idle::<Older>("token", store.clone(), TOKEN), "a value for `shown_once`"),
        (idle::<Renamed>("token", store.clone(), TOKEN), "a value for `id`"),
        (idle::<Refusing>("token", store.clone(), TOKEN), "from version 1: cannot convert \"(sensitive)\""),
    ];
    let before = table[0].0.pull().await.unwrap();
    for (engine, message) in &table {
        for failure in [apply(engine).await.unwrap_err(), engine.destroy().await.unwrap_err()] {
            assert_has(&failure, &[message]);
            assert_lacks(&failure, &["hunter2"]);
        }
        assert_eq!((engine.resources().await.unwrap().len(), engine.pull().await.unwrap()), (1, before.clone()));
    }
    table[0].0.forget("token").await.unwrap();
    assert_eq!(actions(&table[0].0).await, ["Create token"]);
}

#[tokio::test]
async fn a_higher_version_converts_and_drops_fields_once_and_shuts_older_programs_out() {
    let store = with_token().await;
    let engine = idle::<Upgraded>("token", store.clone(), TOKEN);
    assert_eq!(engine.config().await.unwrap().find::<Upgraded>("token").unwrap().uid, 17);
    assert_eq!(actions(&engine).await, [""; 0]);
    assert_has(engine.pull().await.unwrap(), &["hunter2"]);
    for _ in 0..2 {
        assert_eq!(apply(&engine).await.unwrap().find::<Upgraded>("token").unwrap().uid, 17);
    }
    assert_lacks(engine.pull().await.unwrap(), &["hunter2"]);
    let older = idle::<Older>("token", store, TOKEN).destroy().await.unwrap_err();
    assert_has(older, &["has version 2, and this program knows version 1"]);
}

#[tokio::test]
async fn a_removed_block_forgets_what_the_struct_cannot_read() {
    let engine = idle::<Older>("token", with_token().await, "removed { from = token }");
    assert_eq!(actions(&engine).await, ["Forget token"]);
    apply(&engine).await.unwrap();
}

#[tokio::test]
async fn only_a_value_that_says_something_is_missed_at_any_depth() {
    #[derive(Clone, Block)]
    struct OldDisk {
        #[xcl(optional)]
        extra: Value,
    }
    #[derive(Clone, Entity)]
    struct Old {
        #[xcl(block)]
        disk: Vec<OldDisk>,
    }
    #[derive(Clone, Block)]
    struct NewDisk {}
    #[derive(Clone, Entity)]
    struct New {
        #[xcl(block)]
        disk: Vec<NewDisk>,
    }
    for (values, is_missed) in
        [(["null", "\"\"", "0", "false", "[]", "{}"], false), (["1", "\"0\"", "0.5", "true", "[0]", "{ a = 0 }"], true)]
    {
        for value in values {
            let store = MemoryStore::new();
            apply(&idle::<Old>("vm", store.clone(), &format!("vm {{\n  disk {{ extra = {value} }}\n}}")))
                .await
                .unwrap();
            let plan = idle::<New>("vm", store, "").plan(".").await;
            assert_eq!(plan.is_err_and(|error| error.to_string().contains("`disk.extra`")), is_missed, "{value}");
        }
    }
}

#[tokio::test]
async fn the_saved_settings_of_a_provider_count_while_a_resource_names_them() {
    #[derive(Clone, Entity)]
    struct OldServer {
        host: String,
    }
    #[derive(Clone, Entity)]
    struct NewServer {
        #[xcl(default = "localhost")]
        hostname: String,
    }
    #[derive(Clone, Entity)]
    struct Database {
        server: Option<xcl::Address>,
    }
    fn engine<Server: Entity>(store: &MemoryStore, text: &str) -> Engine {
        let mut registry = Registry::new();
        registry.register::<Server>("server").unwrap();
        registry.provide("database", Idle::<Database>::default()).unwrap();
        Engine::new(loader_for(registry, &[("a.xcl", text)]), store.clone())
    }
    for (body, is_named) in [("server = server", true), ("", false)] {
        let store = MemoryStore::new();
        apply(&engine::<OldServer>(&store, &format!("server {{ host = \"db\" }}\ndatabase {{ {body} }}")))
            .await
            .unwrap();
        let destroyed = engine::<NewServer>(&store, "").destroy().await;
        assert_eq!(destroyed.is_err_and(|error| error.to_string().contains("`host`")), is_named);
    }
}
