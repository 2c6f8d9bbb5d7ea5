//! Plugins, through the `xcl` binary. The tests with real providers and with OpenTofu run in CI, which installs those.

mod failures;
mod finding;
mod language;
mod peers;
mod secrets;
mod serving;
mod values;

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value as Json;

use crate::support::{Ran, Sandbox};

const MOCK: &str = env!("CARGO_BIN_EXE_mock");
const KEY: &str = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=";

/// A directory with a configuration, a state, plugins and a cache of its own.
struct Project {
    files: Sandbox,
    plugin_path: String,
}

impl Project {
    fn new(text: &str) -> Project {
        Project {
            files: Sandbox::new(&[("main.xcl", text), ("plugins/README", ""), ("tmp/.keep", "")]),
            plugin_path: "plugins".to_owned(),
        }
    }

    fn with_mock(text: &str) -> Project {
        Project::new(text).with("mock", &format!("exec {MOCK}"))
    }

    /// Installs a plugin that is a shell script. It adds its process id to the file `starts`.
    fn with(self, name: &str, script: &str) -> Project {
        self.install(&format!("plugins/terraform-provider-{name}_v1.0.0"), script);
        self
    }

    fn install(&self, path: &str, script: &str) {
        self.files.write(path, format!("#!/bin/sh\necho $$ >>starts\n{script}\n"));
        std::fs::set_permissions(self.files.path(path), Permissions::from_mode(0o755)).unwrap();
    }

    fn write(&self, text: &str) {
        self.files.write("main.xcl", text);
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.files.command(env!("CARGO_BIN_EXE_standalone"), arguments);
        command.env("XCL_PLUGIN_PATH", &self.plugin_path).env("XCL_STATE_KEY", KEY);
        command.env("XDG_CACHE_HOME", self.files.path("cache")).env("TMPDIR", self.files.path("tmp"));
        command
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    fn apply(&self) -> Ran {
        self.run(&["apply", ".", "--yes", "--allow-destroy"])
    }

    /// Starts an apply, and returns once a file exists.
    fn apply_until(&self, file: &str) -> Child {
        let child =
            self.command(&["apply", ".", "--yes"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        eventually(|| !self.files.read(file).is_empty());
        child
    }

    /// Each action of the plan, as in `create mock_thing.a`.
    fn actions(&self) -> Vec<String> {
        let plan = self.run(&["plan", ".", "--json"]).json();
        let text = |part: &Json| part.as_str().unwrap().to_owned();
        let mut actions: Vec<_> = plan["resources"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| text(&it["action"]) + " " + &text(&it["address"]))
            .collect();
        actions.sort();
        actions
    }

    /// Applies a configuration, whose plan must have these actions, after which a plan must have none.
    fn step(&self, text: &str, actions: &[&str]) {
        self.write(text);
        assert_eq!(self.actions(), actions);
        self.apply().ok();
        assert_eq!(self.actions(), [""; 0]);
    }

    fn saved(&self, address: &str) -> Json {
        self.run(&["state", "show", address, "--json"]).json()
    }

    /// The ids of the plugins' processes, in the order of their starts.
    fn starts(&self) -> Vec<String> {
        self.files.read("starts").lines().map(String::from).collect()
    }
}

fn thing(name: &str, body: &str) -> String {
    format!("mock_thing \"{name}\" {{\n  name = \"{name}\"\n  {body}\n}}\n")
}

fn signal(name: &str, process: &str) -> bool {
    Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).output().unwrap().status.success()
}

/// A process that nobody has reaped still takes signals.
fn is_running(process: &str) -> bool {
    signal("0", process)
        && !std::fs::read_to_string(format!("/proc/{process}/status")).is_ok_and(|status| status.contains("(zombie)"))
}

fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("it has not happened in a minute");
}

fn ended(child: Child) -> Ran {
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap_or(-1), out, err }
}
