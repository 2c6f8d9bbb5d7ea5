//! A plugin's process, from its start to its handshake and its end.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tempfile::TempDir;
use tokio::sync::oneshot;

use super::lock;
use super::log::Log;
use crate::plugin::protocol::{CLIENT_CERTIFICATE, COOKIE, SOCKET_DIRECTORY, VERSIONS, Version, private_directory};

/// Waits until its input closes, which it does however this process ends. It then removes the socket's directory and
/// kills its own process group, which the plugin and the plugin's children are in.
const GUARD: &str = r#"read -r _; command -p rm -rf -- "$1"; kill -s KILL 0"#;

/// The most bytes of a handshake. One with a certificate has about a thousand.
const LONGEST_HANDSHAKE: u64 = 8 << 10;

pub(super) struct Process {
    plugin: Mutex<Child>,
    pub log: Arc<Log>,
    log_reader: JoinHandle<()>,
    _guard: Guard,
}

struct Guard {
    shell: Child,
    directory: TempDir,
}

impl Guard {
    /// Its process group is its own, so a Ctrl-C for the run does not cut a plugin's calls off.
    fn start() -> io::Result<Guard> {
        let directory = private_directory(&std::env::temp_dir())?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", GUARD, "xcl-plugin-guard"]).arg(directory.path()).env_clear().process_group(0);
        Ok(Guard {
            shell: command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?,
            directory,
        })
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.shell.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut plugin = lock(&self.plugin);
        let _ = plugin.kill().and_then(|()| plugin.wait());
    }
}

fn command(program: &Path, guard: &Guard) -> Command {
    let mut command = Command::new(program);
    // The key and the place of the state, and the configuration's variables, are no business of a plugin's.
    let own = std::env::vars_os().map(|(name, _)| name).filter(|name| name.to_string_lossy().starts_with("XCL_"));
    own.for_each(|name| _ = command.env_remove(name));
    // Else a provider's SDK logs some dozens of lines for each call.
    command.env("TF_LOG_SDK", "warn").env_remove(CLIENT_CERTIFICATE);
    command.env(COOKIE.0, COOKIE.1).env(VERSIONS, "5,6").env(SOCKET_DIRECTORY, guard.directory.path());
    command.process_group(guard.shell.id() as i32).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn copy_to_log(mut output: impl Read, log: &Log) {
    let mut stream = log.stream();
    let _ = io::copy(&mut output, &mut stream).and_then(|_| stream.flush());
}

/// Hands on the first line, and logs the others.
fn read_output(output: ChildStdout, first_line: oneshot::Sender<String>, log: &Log) {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    let _ = output.by_ref().take(LONGEST_HANDSHAKE).read_until(b'\n', &mut line);
    let _ = first_line.send(String::from_utf8_lossy(&line).trim().to_owned());
    copy_to_log(output, log);
}

impl Process {
    /// Starts a program, and gives the channel on which its first line comes.
    pub fn start(program: &Path) -> io::Result<(Process, oneshot::Receiver<String>)> {
        let unguarded = |error| io::Error::other(format!("that needs /bin/sh and a temporary directory: {error}"));
        let guard = Guard::start().map_err(unguarded)?;
        let mut plugin = command(program, &guard).spawn()?;
        let (output, errors) = plugin.stdout.take().zip(plugin.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (log, (sender, first_line)) = (Arc::new(Log::default()), oneshot::channel());
        let [for_output, for_errors] = [log.clone(), log.clone()];
        thread::Builder::new().spawn(move || read_output(output, sender, &for_output))?;
        let log_reader = thread::Builder::new().spawn(move || copy_to_log(errors, &for_errors))?;
        Ok((Process { plugin: Mutex::new(plugin), log, log_reader, _guard: guard }, first_line))
    }

    pub fn status(&self) -> Option<ExitStatus> {
        lock(&self.plugin).try_wait().ok()?
    }

    /// How it has ended. A process that is dying gets a moment to end, and its last words to be read.
    pub async fn ending(&self) -> Option<ExitStatus> {
        for _ in 0..100 {
            if self.status().is_some() && self.log_reader.is_finished() {
                break;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        self.status()
    }
}

/// The version and the socket that a handshake such as `1|5|unix|/tmp/x/plugin1|grpc|` names. The error says what the
/// plugin does wrong.
pub(super) fn accept_handshake(line: &str) -> Result<(Version, PathBuf), &'static str> {
    let ["1", version, network, address, ref rest @ ..] = line.split('|').collect::<Vec<_>>()[..] else {
        return Err("has printed something other than a handshake, so it may be no Terraform provider");
    };
    let version = version.parse().ok().and_then(Version::from_number).filter(|_| rest.first() == Some(&"grpc"));
    let version = version.ok_or("speaks neither version 5 nor version 6 of the protocol")?;
    if network != "unix" {
        return Err("listens on no Unix socket, so other users could reach it");
    }
    // An older plugin makes its socket in the common directory for temporary files.
    let is_socket = std::fs::metadata(address).is_ok_and(|data| data.file_type().is_socket());
    if !is_socket || std::fs::set_permissions(address, PermissionsExt::from_mode(0o600)).is_err() {
        return Err("names a socket that does not exist, or is another user's");
    }
    Ok((version, address.into()))
}
