//! A run of the `tasks` binary that is in the middle of a call.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{Ran, Sandbox, TASKS};

/// A task whose create takes this long.
pub fn slow(name: &str, millis: u64) -> String {
    format!("task \"{name}\" {{ millis = {millis} }}\n")
}

pub struct Running(pub Child);

impl Running {
    pub fn apply(sandbox: &Sandbox, state: &str, call: &str) -> Running {
        Running::start(sandbox, sandbox.command(TASKS, &["apply", ".", "--yes", "--state", state]), call)
    }

    /// Starts a command, and returns once the provider has logged a call.
    pub fn start(sandbox: &Sandbox, mut command: Command, call: &str) -> Running {
        sandbox.write("calls.log", "");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        while !sandbox.read("calls.log").contains(call) && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        Running(child)
    }

    pub fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap().success());
    }

    /// Waits until the run says that it waits for its store, interrupts it until it ends, and gives what it said then.
    pub fn stop_once_it_waits_for_the_store(mut self) -> String {
        let mut lines = BufReader::new(self.0.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.contains("waiting for the state's store after 5s")));
        while self.0.try_wait().unwrap().is_none() {
            self.signal("INT");
            std::thread::sleep(Duration::from_millis(300));
        }
        lines.collect()
    }

    pub fn kill(mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }

    pub fn wait(self) -> Ran {
        let output = self.0.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code().unwrap_or(-1), out, err }
    }
}
