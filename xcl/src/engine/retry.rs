//! An error that has the engine call a provider again.

use std::error::Error;
use std::fmt;
use std::time::Duration;

use super::ProviderError;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// How often a call is made if no timeout ends it.
pub(super) const MOST_ATTEMPTS: u32 = 10;

/// An error that may pass, such as a rate limit. Return it from any method of a provider or a lookup, and the engine
/// calls that method again.
///
/// The pauses start at 100 ms and double up to 10 s. The engine goes on until its [timeout](crate::Engine::timeout), or
/// without one for ten attempts, and stops as soon as the run is cancelled. A `create` that has claimed its resource or
/// written to its entity is not called again, since it would make a second one. The runtime needs its timer.
///
/// ```
/// # use std::time::Duration;
/// fn check(status: u16) -> Result<(), xcl::ProviderError> {
///     match status {
///         429 => Err(xcl::Retry::new("too many requests").after(Duration::from_secs(2)).into()),
///         _ => Ok(()),
///     }
/// }
/// ```
#[derive(Debug)]
#[must_use]
pub struct Retry {
    error: ProviderError,
    pause: Option<Duration>,
}

impl Retry {
    /// `error` is what is reported if the last attempt fails too.
    pub fn new(error: impl Into<ProviderError>) -> Retry {
        Retry { error: error.into(), pause: None }
    }

    /// Waits this long before the next attempt, as a server's `Retry-After` asks.
    pub fn after(mut self, pause: Duration) -> Retry {
        self.pause = Some(pause);
        self
    }

    /// The pause after an attempt. The first has the number 1.
    pub(super) fn pause(&self, attempt: u32) -> Duration {
        self.pause.unwrap_or_else(|| FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(attempt - 1)).min(LONGEST_PAUSE))
    }
}

impl fmt::Display for Retry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl Error for Retry {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.error.source()
    }
}

#[cfg(test)]
mod tests {
    use super::Retry;

    #[test]
    fn pauses_double_up_to_a_bound() {
        let pauses = [1, 2, 3, 8, 1000].map(|attempt| Retry::new("busy").pause(attempt).as_millis());
        assert_eq!(pauses, [100, 200, 400, 10_000, 10_000]);
    }
}
