//! One provider under the ready-made command line, beside the types of the cases.
//! A `task` is a file in the folder `$WORLD`; every provider call is appended to `$WORLD/calls.log`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use xcl::{Context, Entity, Presence, Provider, ProviderError, Sensitive};

#[derive(Debug, Clone, Entity)]
struct Task {
    #[xcl(label)]
    name: String,
    #[xcl(optional)]
    input: String,
    #[xcl(optional, replace)]
    zone: String,
    #[xcl(optional)]
    millis: u64,
    /// "error" or "panic" makes create do that. With "exists" it refuses a task that is there already, once it has
    /// waited. With "claim" it sets the id and claims before it waits, and with "yield" it waits until it is cancelled.
    /// With "talk" it reports progress, logs and warns, and quotes its token each time.
    #[xcl(optional)]
    fault: String,
    token: Option<Sensitive<String>>,
    #[xcl(computed)]
    id: Option<String>,
}

struct Tasks {
    world: PathBuf,
}

impl Tasks {
    fn log(&self, call: &str, cx: &Context) -> std::io::Result<()> {
        let mut log = std::fs::File::options().create(true).append(true).open(self.world.join("calls.log"))?;
        log.write_all(format!("{call} {}\n", cx.address()).as_bytes())
    }

    fn file(&self, task: &Task) -> PathBuf {
        self.world.join(format!("{}.task", task.name))
    }
}

impl Provider for Tasks {
    type Entity = Task;

    async fn create(&self, cx: &Context, task: &mut Task) -> Result<(), ProviderError> {
        self.log("create", cx)?;
        if task.fault != "exists" {
            std::fs::write(self.file(task), &task.input)?;
        }
        if task.fault == "claim" {
            task.id = Some("claimed-id".to_owned());
            cx.claim(task).await?;
            self.log("claimed", cx)?;
        }
        if let (Some(token), "talk") = (task.token.as_ref().map(Sensitive::reveal), task.fault.as_str()) {
            cx.progress(format!("sending {token}"));
            tracing::debug!(token, "request sent");
            cx.warn(format!("{token} expires soon"));
        }
        if task.millis > 0 {
            tokio::time::sleep(Duration::from_millis(task.millis)).await;
        }
        match task.fault.as_str() {
            "error" => return Err("the task was told to fail".into()),
            "panic" => panic!("the task was told to panic"),
            "exists" if self.file(task).exists() => return Err("the task exists already".into()),
            "yield" => {
                cx.cancellation().cancelled().await;
                return Err("the task has given up".into());
            }
            _ => task.id = Some(format!("id-{}-{}", task.name, task.zone)),
        }
        Ok(self.log("created", cx)?)
    }

    async fn read(&self, _cx: &Context, task: &mut Task) -> Result<Presence, ProviderError> {
        if !self.file(task).exists() {
            return Ok(Presence::Gone);
        }
        task.input = std::fs::read_to_string(self.file(task))?;
        Ok(Presence::Found)
    }

    async fn update(&self, cx: &Context, _old: &Task, new: &mut Task) -> Result<(), ProviderError> {
        self.log("update", cx)?;
        tokio::time::sleep(Duration::from_millis(new.millis)).await;
        Ok(std::fs::write(self.file(new), &new.input)?)
    }

    async fn destroy(&self, cx: &Context, task: &Task) -> Result<(), ProviderError> {
        self.log("destroy", cx)?;
        if task.fault == "claim" && task.id.is_none() {
            return Err("a claimed task is found by its id".into());
        }
        if self.file(task).exists() {
            std::fs::remove_file(self.file(task))?;
        }
        Ok(())
    }
}

fn main() -> Result<ExitCode, xcl::Error> {
    let world = std::env::var_os("WORLD").expect("WORLD names a folder").into();
    let mut registry = xcl_tests::types::registry()?;
    registry.provide("task", Tasks { world })?;
    Ok(xcl::cli::run(registry))
}
