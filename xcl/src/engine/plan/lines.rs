//! The lines that show how a long string or a list changes.

use std::time::{Duration, Instant};

use similar::{Algorithm, ChangeTag, capture_diff_slices_deadline, group_diff_ops};
use xcl_core::diagnostic::printable;
use xcl_core::resource;

use crate::Value;
use crate::engine::state::key::Sealer;

/// How many unchanged lines or elements stand on either side of a change.
const CONTEXT: usize = 2;

/// After this the diff is still right, but no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

/// A change that takes several lines.
pub(super) struct Listing {
    pub opening: &'static str,
    /// Each with its mark: `+`, `-` or a space.
    pub lines: Vec<(&'static str, String)>,
    pub closing: &'static str,
}

/// A line or an element.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Clone)]
struct Item {
    shown: String,
    /// What tells two items apart that are shown alike, as secrets are.
    identity: String,
}

/// `None` for a change that fits on one line.
pub(super) fn listing(old: &Value, new: &Value) -> Option<Listing> {
    if let (Some(old), Some(new)) = (old.as_list(), new.as_list()) {
        return Some(Listing { opening: "[", lines: compare(&elements(old), &elements(new), "element"), closing: "]" });
    }
    let [old, new] = [old, new].map(|side| if side.is_null() { Some("") } else { side.as_str() });
    let (old, new) = (old?, new?);
    if [old, new].iter().all(|text| text.lines().count() < 2) {
        return None;
    }
    let marks_end = !old.is_empty() && !new.is_empty() && old.ends_with('\n') != new.ends_with('\n');
    let [old, new] = [old, new].map(|text| {
        let mut lines = lines(text);
        if let Some(last) = lines.last_mut().filter(|_| marks_end && !text.ends_with('\n')) {
            last.shown += "  (no line break at the end)";
        }
        lines
    });
    Some(Listing { opening: "<<EOT", lines: compare(&old, &new, "line"), closing: "EOT" })
}

fn lines(text: &str) -> Vec<Item> {
    text.split_terminator('\n').map(|line| Item { shown: printable(line), identity: line.to_owned() }).collect()
}

fn elements(list: &[Value]) -> Vec<Item> {
    let identity = |element| resource::encode(element, &Sealer::PLAIN).unwrap_or_default();
    list.iter().map(|element| Item { shown: format!("{element},"), identity: identity(element) }).collect()
}

fn compare(old: &[Item], new: &[Item], unit: &str) -> Vec<(&'static str, String)> {
    let operations = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE));
    let mut lines = Vec::new();
    let skip = |lines: &mut Vec<_>, count: usize| match count {
        0 => {}
        1 => lines.push((" ", format!("… 1 unchanged {unit}"))),
        _ => lines.push((" ", format!("… {count} unchanged {unit}s"))),
    };
    let mut reached = 0;
    for operation in group_diff_ops(operations, CONTEXT).into_iter().flatten() {
        if operation.tag() == similar::DiffTag::Equal {
            skip(&mut lines, operation.old_range().start.saturating_sub(reached));
        }
        reached = reached.max(operation.old_range().end);
        for change in operation.iter_changes(old, new) {
            let mark = match change.tag() {
                ChangeTag::Equal => " ",
                ChangeTag::Delete => "-",
                ChangeTag::Insert => "+",
            };
            lines.push((mark, change.value().shown));
        }
    }
    skip(&mut lines, old.len().saturating_sub(reached));
    lines
}
