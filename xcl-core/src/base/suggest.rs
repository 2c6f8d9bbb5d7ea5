//! The nearest name for a misspelling.

use std::cmp::Reverse;

use super::sorting;
use super::text::Str;

/// Up to this many names are all compared; of more, only those that sort close by.
const SCANNED: usize = 128;
/// How many names on each side of a misspelling's place in sorted order are compared.
const NEIGHBOURS: usize = 8;
/// Longer names are not compared: the cost is the product of the lengths.
const LONGEST: usize = 80;
/// How many names a message lists.
const LISTED: usize = 24;

/// A name that is not known, and what it was probably meant to be.
#[derive(Debug, Clone)]
pub(crate) struct Correction {
    pub written: Str,
    pub meant: Str,
    /// Nothing else is as likely, so a fix may write it.
    pub is_certain: bool,
    /// What was written may as well be something that the user has yet to declare, so only an editor offers the fix.
    pub is_guess: bool,
}

impl Correction {
    pub fn certain(written: &str, meant: &str) -> Correction {
        Correction { written: written.into(), meant: meant.into(), is_certain: true, is_guess: false }
    }

    /// For a name that a user has declared, and not the program. `db_west` is as likely another thing as a slip for
    /// `db_test`, so only the same letters count as one.
    pub fn of_declared_name(self) -> Correction {
        Correction { is_guess: letters(&self.written) != letters(&self.meant), ..self }
    }

    /// Makes it uncertain if what was meant is among these sorted keys already, and so would be written twice.
    pub fn unless_in(mut self, keys: &[Str]) -> Correction {
        self.is_certain &= keys.binary_search(&self.meant).is_err();
        self
    }
}

/// The letters and digits of a name, whatever their order and their case, and without `-` and `_`.
fn letters(name: &str) -> Vec<char> {
    let mut letters: Vec<char> = name.to_lowercase().chars().filter(|c| !matches!(c, '-' | '_')).collect();
    sorting::sort(&mut letters);
    letters
}

/// The candidate that differs only in case, or else one within a third of the length in edits, or with the same letters.
/// Of equally near names the longest is taken, since a letter is more often dropped than added, and then the first.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    close_names(name, &mut candidates.into_iter()).first().map(|(_, candidate)| *candidate)
}

/// The candidates that are near a name, each with its distance. The likeliest is the first.
fn close_names<'a>(name: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Vec<(usize, &'a str)> {
    if name.len() > LONGEST {
        return Vec::new();
    }
    let (lower, length) = (name.to_lowercase(), name.chars().count());
    let own_letters = letters(name);
    let near = |candidate: &'a str| {
        let other = candidate.chars().take(2 * LONGEST).count();
        let allowed = (length.max(other) / 3).max(1);
        if candidate == name || length.abs_diff(other) > allowed {
            return None;
        }
        let distance = strsim::osa_distance(&lower, &candidate.to_lowercase());
        let is_near = (distance <= allowed && distance < length.max(other)) || letters(candidate) == own_letters;
        is_near.then_some((distance, candidate))
    };
    let mut close: Vec<_> = candidates.filter_map(near).collect();
    sorting::sort_by_key(&mut close, |&(distance, candidate)| {
        (distance, Reverse(candidate.chars().count()), candidate)
    });
    close.dedup();
    close
}

/// The [`nearest`] name, as a correction.
pub(crate) fn correction<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Correction> {
    likeliest(name, &close_names(name, &mut candidates.into_iter()))
}

fn likeliest(name: &str, close: &[(usize, &str)]) -> Option<Correction> {
    let (distance, meant) = *close.first()?;
    // `web2` is more likely another thing than a slip for `web1`.
    let differs_in_digits = name.trim_end_matches(char::is_numeric) == meant.trim_end_matches(char::is_numeric);
    let is_certain = close.get(1).is_none_or(|(next, _)| *next > distance) && !differs_in_digits;
    Some(Correction { is_certain, ..Correction::certain(name, meant) })
}

/// `n - 1` for the name `n-1`, if `n` is known.
pub(crate) fn subtraction(name: &str, is_known: impl Fn(&str) -> bool) -> Option<Correction> {
    if name.len() > LONGEST {
        return None;
    }
    let (left, right) = name.rsplit_once('-')?;
    if right.parse::<u64>().is_err() && !matches!(right, "variable" | "local" | "each") && !is_known(right) {
        return None;
    }
    let left = if is_known(left) { left.into() } else { subtraction(left, is_known)?.meant };
    Some(Correction::certain(name, &format!("{left} - {right}")))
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

/// [`correction`] among sorted names that a user has declared, in logarithmic time.
pub(crate) fn correction_sorted(name: &str, sorted: &[Str]) -> Option<Correction> {
    correction(name, around(sorted, |other| other.as_str() < name).iter().map(Str::as_str))
        .map(Correction::of_declared_name)
}

/// Names that a user has declared, prepared for many searches. One slip leaves a long start or a long end intact, so they are kept sorted
/// from both ends.
#[derive(Clone)]
pub(crate) struct Names {
    forward: Vec<Str>,
    backward: Vec<Str>,
}

impl Names {
    pub fn new(mut forward: Vec<Str>) -> Names {
        sorting::sort(&mut forward);
        let mut backward = if forward.len() > SCANNED { forward.clone() } else { Vec::new() };
        sorting::sort_by(&mut backward, |a, b| a.bytes().rev().cmp(b.bytes().rev()));
        Names { forward, backward }
    }

    fn candidates(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let by_start = around(&self.forward, |other| other.as_str() < name);
        let by_end = around(&self.backward, |other| other.bytes().rev().lt(name.bytes().rev()));
        by_start.iter().chain(by_end).map(Str::as_str)
    }

    pub fn nearest(&self, name: &str) -> Option<&str> {
        nearest(name, self.candidates(name))
    }

    pub fn correction(&self, name: &str) -> Option<Correction> {
        correction(name, self.candidates(name)).map(Correction::of_declared_name)
    }

    /// The names for a message, or `None` if there are none.
    pub fn listing(&self) -> Option<String> {
        (!self.forward.is_empty()).then(|| listing(self.forward.iter().map(Str::as_str)))
    }
}

/// Names for a message, cut short if there are many.
pub(crate) fn listing<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    first_names(&mut names.into_iter())
}

fn first_names(names: &mut dyn Iterator<Item = &str>) -> String {
    let mut shown: Vec<String> = names.take(LISTED + 1).map(crate::base::text::clip).collect();
    if let Some(extra) = shown.get_mut(LISTED) {
        *extra = "…".to_owned();
    }
    shown.join(", ")
}
