//! What a provider says: progress, warnings, logs, and its reason for a replacement.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use xcl::state::MemoryStore;
use xcl::{CancellationToken, Context, Decision, Engine, Entity, Provider, ProviderError, Registry, Sensitive, Stage};

use crate::support::{Sandbox, assert_has, assert_lacks, loader_for};

#[derive(Clone, Entity)]
struct Disk {
    #[xcl(label)]
    name: String,
    size: u32,
    password: Sensitive<String>,
    #[xcl(computed)]
    key: Option<Sensitive<String>>,
}

/// Its create ends only when the token is cancelled.
struct Disks(CancellationToken);

impl Provider for Disks {
    type Entity = Disk;

    async fn create(&self, cx: &Context, disk: &mut Disk) -> Result<(), ProviderError> {
        cx.progress(format!("formatting\nwith {}\u{1b}", disk.password.reveal()));
        self.0.cancelled().await;
        disk.key = Some("plum-otter".to_owned().into());
        cx.warn("the key plum-otter is short");
        Ok(())
    }

    async fn changed(&self, cx: &Context, saved: &Disk) -> Result<Decision, ProviderError> {
        cx.warn("this region is being retired");
        Ok(cx.replace_because(format!("a disk under {} cannot shrink", saved.password.reveal())))
    }

    async fn update(&self, _: &Context, _: &Disk, _: &mut Disk) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &Disk) -> Result<(), ProviderError> {
        Ok(())
    }
}

#[tokio::test]
async fn messages_come_while_the_call_runs_and_hold_no_secret() {
    let (mut registry, heard, events) = (Registry::new(), CancellationToken::new(), Arc::new(Mutex::new(Vec::new())));
    registry.provide("disk", Disks(heard.clone())).unwrap();
    let loader = loader_for(registry, &[("main.xcl", "disk \"a\" {\n  size = 2\n  password = \"hunter2\"\n}")]);
    let seen = events.clone();
    let engine = Engine::new(loader, MemoryStore::new()).timeout(Duration::from_secs(60)).on_event(move |event| {
        seen.lock().unwrap().push((event.stage(), event.message().unwrap_or_default().to_owned()));
        if event.stage() == Stage::Progress {
            heard.cancel();
        }
    });
    let config = engine.apply(engine.plan(".").await.unwrap()).await.unwrap();
    let (stages, messages): (Vec<Stage>, Vec<String>) = events.lock().unwrap().drain(..).unzip();
    assert_eq!(stages, [Stage::Started, Stage::Progress, Stage::Warning, Stage::Finished]);
    assert!(messages[1].starts_with("formatting with (sensitive)") && !messages[1].contains('\u{1b}'), "{messages:?}");
    assert_eq!(config.warnings()[0].message(), "disk.a: the key (sensitive) is short");

    let plan = engine.plan(".").await.unwrap();
    assert_eq!(plan.warnings()[0].message(), "disk.a: this region is being retired");
    assert_eq!(plan.resources()[0].reason(), Some("a disk under (sensitive) cannot shrink"));
    assert_has(plan.to_string(), &["cannot shrink"]);
}

#[test]
fn a_log_has_the_messages_and_with_verbose_what_a_provider_logs() {
    let text = "task \"a\" {\n  fault = \"talk\"\n  token = \"hunter2\"\n}";
    let apply = |more: &[&str]| {
        let sandbox = Sandbox::new(&[("main.xcl", text)]);
        let ran = sandbox.tasks(&[&["apply", ".", "--yes", "--no-encryption"], more].concat());
        ran.out + &ran.err
    };
    let (plain, verbose) = (apply(&[]), apply(&["--verbose"]));
    assert_has(&plain, &["task.a: create: sending (sensitive)\n", "task.a: create warns: (sensitive) expires soon\n"]);
    assert_lacks(&plain, &["request sent", "hunter2"]);
    assert_has(&verbose, &["task.a: debug: request sent token=\"(sensitive)\"\n"]);
    assert_lacks(&verbose, &["hunter2"]);
}
