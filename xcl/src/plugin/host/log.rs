//! The end of what a plugin has printed, for the error when it dies or hangs.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Mutex;

use xcl_core::resource;

use super::lock;
use super::secrets::collect_words;
use crate::engine::redact::{collect_texts, hide_secrets};
use crate::{Sensitive, Value};

const MOST_LINES: usize = 20;
/// A longer line is dropped whole, since cutting it could leave a part of a secret that is no longer recognised.
const LONGEST_LINE: usize = 16 << 10;
/// How much of a line is shown, once its secrets are hidden.
const SHOWN_OF_LINE: usize = 300;
/// How much is shown of all the last lines. A diagnostic cuts a long message at its end, which matters most here.
const SHOWN_OF_LOG: usize = 1200;

#[derive(Default)]
pub(super) struct Log {
    lines: Mutex<Lines>,
    /// Every secret that the process was given or has returned.
    secrets: Mutex<BTreeSet<String>>,
}

#[derive(Default)]
struct Lines {
    last: VecDeque<String>,
    /// The line that says why it has crashed, which the trace after it would push out.
    cause: Option<String>,
}

/// One stream of output, which may come in any pieces.
pub(super) struct Stream<'a> {
    log: &'a Log,
    line: Vec<u8>,
}

impl std::io::Write for Stream<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(piece.iter().take((LONGEST_LINE + 1).saturating_sub(self.line.len())));
            if piece.ends_with(b"\n") {
                self.flush()?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        let line = std::mem::take(&mut self.line);
        self.log.add(
            if line.len() > LONGEST_LINE { "(a very long line)".into() } else { String::from_utf8_lossy(&line) }
                .trim_end(),
        );
        Ok(())
    }
}

impl Log {
    pub fn stream(&self) -> Stream<'_> {
        Stream { log: self, line: Vec::new() }
    }

    /// Lines below the level of a warning are left out: they quote requests and results.
    pub fn add(&self, line: &str) {
        let record: Option<serde_json::Value> = serde_json::from_str(line).ok();
        let text = |key| record.as_ref().and_then(|record| record.get(key)?.as_str());
        let line = text("@message").unwrap_or(line);
        let is_at =
            |level: &str| text("@level") == Some(level) || line.contains(&format!("[{}]", level.to_uppercase()));
        if line.is_empty() || ["trace", "debug", "info"].into_iter().any(is_at) {
            return;
        }
        let mut lines = lock(&self.lines);
        if line.starts_with("panic: ") || line.starts_with("fatal error: ") {
            lines.cause.get_or_insert_with(|| line.to_owned());
        }
        lines.last.push_back(line.to_owned());
        if lines.last.len() > MOST_LINES {
            lines.last.pop_front();
        }
    }

    /// Hides the secrets of a value from now on.
    pub fn see(&self, value: &Value) {
        let mut texts = BTreeSet::new();
        let mut with_keys = BTreeSet::new();
        for secret in resource::secrets(value).into_iter().map(Value::reveal) {
            collect_texts(&secret, &mut texts);
            collect_words(&secret, &mut with_keys);
        }
        // The log may have only some lines of a secret that has several, or a key of a secret map.
        let lines = with_keys.iter().flat_map(|text| text.lines()).filter(|line| line.len() >= 8).map(String::from);
        lock(&self.secrets).extend(texts.into_iter().chain(lines));
    }

    /// A text of the plugin's without the secrets of any call, since one call may quote another's.
    pub fn hide(&self, text: &str) -> String {
        self.hide_those(text, |_| true)
    }

    /// Like `hide`, for secrets that are quoted plainly. It is quick enough for a warning about each of many resources.
    pub fn hide_plain(&self, text: &str) -> String {
        self.hide_those(text, |secret| text.contains(secret))
    }

    fn hide_those(&self, text: &str, is_sought: impl Fn(&str) -> bool) -> String {
        let secrets = lock(&self.secrets);
        let sought = secrets.iter().filter(|secret| is_sought(secret));
        hide_secrets(text, &sought.map(|secret| Sensitive::new(secret.as_str()).into()).collect::<Vec<Value>>())
    }

    /// A message with the last lines after it.
    pub fn after(&self, message: &str) -> String {
        let lines = lock(&self.lines);
        if lines.last.is_empty() {
            return format!("{message}, and has logged nothing");
        }
        let cut = |line: &str| format!("\n  {}", line.chars().take(SHOWN_OF_LINE).collect::<String>());
        let last: Vec<&str> = lines.last.iter().map(String::as_str).collect();
        let mut shown: VecDeque<String> = self.hide(&last.join("\n")).lines().map(cut).collect();
        while shown.iter().map(String::len).sum::<usize>() > SHOWN_OF_LOG && shown.len() > 1 {
            shown.pop_front();
        }
        let cause = lines.cause.iter().map(|cause| cut(&self.hide(cause))).filter(|cause| !shown.contains(cause));
        format!("{message}; its log ends with:{}", cause.chain(shown.iter().cloned()).collect::<String>())
    }
}
