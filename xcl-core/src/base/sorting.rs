//! Stable sorting that is compiled once.
//!
//! The standard library's sort is compiled anew for each type and each comparison, at about 8 KB of code a time. These
//! functions all hand the work to one copy of it, which sorts positions.

use std::cmp::Ordering;

pub(crate) fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (a, b) in swaps_that_sort(items.len(), &|a, b| compare(&items[a], &items[b])) {
        items.swap(a, b);
    }
}

/// `compare` takes the positions of two items as they stand now.
fn swaps_that_sort(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut swaps = Vec::new();
    if (1..count).all(|next| compare(next - 1, next).is_le()) {
        return swaps;
    }
    // For each place, the position of the item that belongs there.
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|a, b| compare(*a, *b));
    for start in 0..count {
        // The item from `start` is passed along the cycle, and each swap leaves another item in its final place.
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start {
                break;
            }
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_standard_sort_on_every_short_list() {
        for length in 0..=6 {
            for number in 0..4_usize.pow(length) {
                let mut items: Vec<(usize, u32)> =
                    (0..length).map(|place| ((number >> (2 * place)) & 3, place)).collect();
                let mut expected = items.clone();
                expected.sort_by_key(|(key, _)| *key);
                super::sort_by_key(&mut items, |(key, _)| *key);
                assert_eq!(items, expected);
            }
        }
    }
}
