//! Text and names in constant code.

/// The bytes that a message holds; what does not fit is counted.
const CAPACITY: usize = 4000;
/// Longer names get no suggestion.
const LONGEST: usize = 48;

/// The text of a compile error, one problem to a line.
pub struct Message {
    bytes: [u8; CAPACITY],
    length: usize,
    full: bool,
}

impl Message {
    pub(super) const fn new() -> Message {
        Message { bytes: [0; CAPACITY], length: 0, full: false }
    }

    pub(super) const fn of(parts: &[&str]) -> Message {
        let mut message = Message::new();
        message.push(parts);
        message
    }

    /// Appends each part. Once one does not fit, the message ends in a mark that says so.
    pub(super) const fn push(&mut self, mut parts: &[&str]) {
        const MORE: &str = "\n… and more";
        while let ([part, rest @ ..], false) = (parts, self.full) {
            self.full = self.length + part.len() + MORE.len() > CAPACITY;
            let bytes = if self.full { MORE.as_bytes() } else { part.as_bytes() };
            self.bytes.split_at_mut(self.length).1.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
            self.length += bytes.len();
            parts = rest;
        }
    }

    pub(super) const fn push_number(&mut self, number: u128) {
        const DIGITS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.push(&[DIGITS[(number % 10) as usize]]);
    }

    /// The text; `None` if there is none.
    pub const fn text(&self) -> Option<&str> {
        match std::str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }
}

pub(super) const fn same(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([first, a_rest @ ..], [second, b_rest @ ..]) = (a, b) {
        if *first != *second {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    matches!((a, b), ([], []))
}

pub(super) const fn among(name: &str, mut names: &[&str]) -> bool {
    while let [first, rest @ ..] = names {
        if same(name, first) {
            return true;
        }
        names = rest;
    }
    false
}

const fn least(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

/// Whether two names have the same letters and digits, whatever their order and their case.
const fn same_letters(a: &[u8], b: &[u8]) -> bool {
    const fn count(mut name: &[u8], letter: u8) -> usize {
        let mut count = 0;
        while let [first, rest @ ..] = name {
            count += first.eq_ignore_ascii_case(&letter) as usize;
            name = rest;
        }
        count
    }
    let mut index = 0;
    while index < a.len() + b.len() {
        let letter = if index < a.len() { a[index] } else { b[index - a.len()] };
        if !matches!(letter, b'-' | b'_') && count(a, letter) != count(b, letter) {
            return false;
        }
        index += 1;
    }
    true
}

/// The search for the nearest name, by the rule of `suggest::nearest`, which constant code cannot call.
pub(super) struct Nearest {
    name: &'static str,
    distance: usize,
    /// Empty while there is none.
    pub found: &'static str,
}

impl Nearest {
    pub const fn to(name: &'static str) -> Nearest {
        Nearest { name, distance: usize::MAX, found: "" }
    }

    pub const fn consider(&mut self, candidate: &'static str) {
        let (a, b) = (self.name.as_bytes(), candidate.as_bytes());
        let longer = a.len() + b.len() - least(a.len(), b.len());
        let allowed = if longer < 3 { 1 } else { longer / 3 };
        if longer > LONGEST || a.len().abs_diff(b.len()) > allowed {
            return;
        }
        let mut table = [[0; LONGEST + 1]; LONGEST + 1];
        let mut cell = 0;
        while cell < (a.len() + 1) * (b.len() + 1) {
            let (i, j) = (cell / (b.len() + 1), cell % (b.len() + 1));
            table[i][j] = if i == 0 || j == 0 {
                i + j
            } else {
                let changed = table[i - 1][j - 1] + !a[i - 1].eq_ignore_ascii_case(&b[j - 1]) as usize;
                let is_swap = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
                least(
                    least(changed, if is_swap { table[i - 2][j - 2] + 1 } else { changed }),
                    least(table[i - 1][j], table[i][j - 1]) + 1,
                )
            };
            cell += 1;
        }
        let distance = table[a.len()][b.len()];
        if ((distance <= allowed && distance < longer) || same_letters(a, b)) && distance < self.distance {
            (self.distance, self.found) = (distance, candidate);
        }
    }
}
