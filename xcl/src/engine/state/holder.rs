//! Who holds the lock.

use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use xcl_core::diagnostic::{Code, Problem};

/// The run that holds a lock.
#[derive(Clone)]
pub(super) struct Holder {
    process: u32,
    /// In seconds since 1970.
    since: u32,
    /// As `user@host`.
    account: String,
}

impl Holder {
    pub fn this_run() -> Holder {
        let [user, host] = [whoami::username(), whoami::hostname()].map(|name| name.unwrap_or_else(|_| "?".to_owned()));
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Holder {
            process: std::process::id(),
            since: now.as_secs().try_into().unwrap_or(u32::MAX),
            account: format!("{user}@{host}"),
        }
    }
}

#[cfg(any(feature = "sqlite", feature = "postgres"))]
impl Holder {
    /// The text that is left with a lock. The account comes last, since PostgreSQL cuts the text at 63 bytes.
    pub fn to_text(&self) -> String {
        format!("xcl {} {} {}", self.process, self.since, self.account)
    }

    pub fn from_text(text: &str) -> Option<Holder> {
        let mut words = text.strip_prefix("xcl ")?.splitn(3, ' ');
        Some(Holder {
            process: words.next()?.parse().ok()?,
            since: words.next()?.parse().ok()?,
            account: words.next()?.to_owned(),
        })
    }
}

/// The refusal for a lock that another run holds. A run of release 0.1.0 leaves no name.
pub(super) fn locked(place: impl fmt::Display, holder: Option<Holder>) -> Problem {
    let mut problem = Problem::new(Code::Locked, format!("the state in {place} is locked by another run"));
    if let Some(Holder { process, since, account }) = holder {
        let since = humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(since.into()));
        problem = problem.note(format!("{account} holds it, in process {process}, since {since}"));
    }
    problem.note("wait for that run to end, as --lock-timeout does; one that dies leaves no lock")
}
