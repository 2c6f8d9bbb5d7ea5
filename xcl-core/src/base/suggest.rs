//! The nearest name for a misspelling.

use std::cmp::Reverse;

use super::text::Str;

/// Up to this many names are all compared; of more, only those that sort close by.
const SCANNED: usize = 128;
/// How many names on each side of a misspelling's place in sorted order are compared.
const NEIGHBOURS: usize = 8;
/// Longer names are not compared: the cost is the product of the lengths.
const LONGEST: usize = 80;
/// How many names a message lists.
const LISTED: usize = 24;

/// The candidate that differs only in case, or else the one within a third of the length in edits.
/// Of equally near names the longest is taken, since a letter is more often dropped than added, and then the first.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST {
        return None;
    }
    let (lower, length) = (name.to_lowercase(), name.chars().count());
    let near = |candidate: &'a str| {
        let other = candidate.chars().take(2 * LONGEST).count();
        let allowed = (length.max(other) / 3).max(1);
        if candidate == name || length.abs_diff(other) > allowed {
            return None;
        }
        let distance = strsim::osa_distance(&lower, &candidate.to_lowercase());
        (distance <= allowed && distance < length.max(other)).then_some((distance, Reverse(other), candidate))
    };
    candidates.into_iter().filter_map(near).min().map(|(.., candidate)| candidate)
}

/// The part of `sorted` worth comparing, given where the name would stand in it.
fn around<T>(sorted: &[T], is_before: impl FnMut(&T) -> bool) -> &[T] {
    if sorted.len() <= SCANNED {
        return sorted;
    }
    let place = sorted.partition_point(is_before);
    &sorted[place.saturating_sub(NEIGHBOURS)..sorted.len().min(place + NEIGHBOURS)]
}

/// [`nearest`] among sorted names, in logarithmic time.
pub(crate) fn nearest_sorted<'a>(name: &str, sorted: &'a [Str]) -> Option<&'a str> {
    nearest(name, around(sorted, |other| other.as_str() < name).iter().map(Str::as_str))
}

/// Names prepared for many searches. One slip leaves a long start or a long end intact, so they are kept sorted
/// from both ends.
pub(crate) struct Names {
    forward: Vec<Str>,
    backward: Vec<Str>,
}

impl Names {
    pub fn new(mut forward: Vec<Str>) -> Names {
        forward.sort();
        let mut backward = if forward.len() > SCANNED { forward.clone() } else { Vec::new() };
        backward.sort_by(|a, b| a.bytes().rev().cmp(b.bytes().rev()));
        Names { forward, backward }
    }

    pub fn nearest(&self, name: &str) -> Option<&str> {
        let by_start = around(&self.forward, |other| other.as_str() < name);
        let by_end = around(&self.backward, |other| other.bytes().rev().lt(name.bytes().rev()));
        nearest(name, by_start.iter().chain(by_end).map(Str::as_str))
    }

    /// The names for a message, or `None` if there are none.
    pub fn listing(&self) -> Option<String> {
        (!self.forward.is_empty()).then(|| listing(self.forward.iter().map(Str::as_str)))
    }
}

/// Names for a message, cut short if there are many.
pub(crate) fn listing<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut shown: Vec<String> = names.into_iter().take(LISTED + 1).map(crate::base::text::clip).collect();
    if let Some(extra) = shown.get_mut(LISTED) {
        *extra = "…".to_owned();
    }
    shown.join(", ")
}
