//! The ways in which a run is asked to stop.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

#[cfg(unix)]
pub(super) struct Signals {
    interrupt: Signal,
    /// What a service manager or a CI runner sends.
    terminate: Signal,
    /// A lost terminal, unless the process was started to ignore that.
    hangup: Option<Signal>,
}

#[cfg(unix)]
impl Signals {
    pub fn listen() -> io::Result<Signals> {
        Ok(Signals {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hangup: if ignores_hangup() { None } else { Some(signal(SignalKind::hangup())?) },
        })
    }

    /// Waits for the signal to start no more calls.
    pub async fn first(&mut self) {
        let Signals { interrupt, terminate, hangup } = self;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            Some(()) = async { hangup.as_mut()?.recv().await } => {}
        }
    }

    /// Waits for the signal to stop at once. A lost terminal is none: the kernel and the shell both announce it.
    pub async fn second(&mut self) {
        self.hangup = None;
        self.first().await;
    }
}

/// Whether the process runs under `nohup` or the like. Only Linux tells a safe program so. Elsewhere the sign is that
/// the output is no terminal, which `nohup` sees to.
#[cfg(unix)]
fn ignores_hangup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    match mask {
        Some(mask) => mask & 1 != 0,
        None => !io::IsTerminal::is_terminal(&io::stdout()) && !io::IsTerminal::is_terminal(&io::stderr()),
    }
}

#[cfg(not(unix))]
pub(super) struct Signals;

#[cfg(not(unix))]
impl Signals {
    pub fn listen() -> io::Result<Signals> {
        Ok(Signals)
    }

    pub async fn first(&mut self) {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
    }

    pub async fn second(&mut self) {
        self.first().await;
    }
}
