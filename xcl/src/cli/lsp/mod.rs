//! The language server: the Language Server Protocol around `xcl_core::ide`, on standard input and output.

mod capabilities;
mod completion;
mod diagnostics;
mod documents;
mod messages;
mod positions;
mod requests;
mod server;
mod stamps;
mod transport;
mod uri;
mod watching;

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::terminal::{Outcome, Stop};
use crate::{Loader, Search};
use server::{Server, Stage};

/// How long the editor must be quiet before a large configuration is checked.
const PAUSE: Duration = Duration::from_millis(200);
/// How long it must be quiet before the server looks whether the files on the disk have changed.
const LOOK: Duration = Duration::from_secs(1);

/// Serves one editor, until it says `exit` or goes away. `default` is what the program reads when it is given no path.
pub(super) fn serve(loader: &Loader, default: Option<&Search>) -> Outcome {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| transport::read(&mut input)).try_for_each(|message| sender.send(message))
    });
    let mut server = Server::new(loader, default.cloned());
    loop {
        match receiver.recv_timeout(if server.owes_check() { PAUSE } else { LOOK }) {
            Ok(message) => server.receive(message),
            Err(RecvTimeoutError::Timeout) if server.owes_check() => server.check(),
            Err(RecvTimeoutError::Timeout) => server.look_at_disk(),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        if let Stage::Exited { was_shut_down } = server.stage {
            return if was_shut_down { Ok(()) } else { Err(Stop::Failed) };
        }
    }
}
