//! Tells when the files of a configuration have changed.
//!
//! Linux notifies. On other systems the files are looked at twice a second, since their notifications get lost: Windows
//! drops them in silence when its buffer is full, macOS whenever another path is watched, and both spell a name as the
//! disk has it, which need not be as the configuration does.

#[cfg(target_os = "linux")]
mod inotify;
#[cfg(any(test, not(target_os = "linux")))]
#[cfg_attr(target_os = "linux", allow(dead_code))]
mod polling;

#[cfg(target_os = "linux")]
pub(super) use inotify::{Changes, Message, Refusal};
#[cfg(not(target_os = "linux"))]
pub(super) use polling::{Changes, Message, Refusal};
