//! The bounds on what a configuration may ask for.

/// How deep blocks nest within one entity.
pub const BLOCK_DEPTH: usize = 10;
/// How deep expressions, and the blocks of any file, nest.
pub(crate) const NESTING: usize = 64;
/// How many binary operators one expression chains.
pub(crate) const OPERATORS: usize = 128;
/// The highest limit on the nesting of a value. A list or an object holds its depth in 16 bits.
const DEEPEST_VALUE: usize = 65_000;

/// Bounds on what a configuration may ask for. Each refusal names its limit.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Limits {
    pub(crate) file_size: u64,
    pub(crate) module_depth: usize,
    pub(crate) entities: usize,
    pub(crate) value_size: u64,
    pub(crate) value_depth: usize,
    pub(crate) number_digits: usize,
    pub(crate) problems_shown: usize,
    pub(crate) evaluation: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Limits::DEFAULT
    }
}

impl Limits {
    pub(crate) const DEFAULT: Limits = Limits {
        file_size: 64 << 20,
        module_depth: 32,
        entities: 1_000_000,
        value_size: 64 << 20,
        value_depth: 128,
        number_digits: 10_000,
        problems_shown: 100,
        evaluation: 1 << 30,
    };

    /// The default limits.
    pub fn new() -> Self {
        Limits::DEFAULT
    }

    /// The largest file that is read, in bytes: 64 MiB by default, and never more than 2 GiB.
    pub fn file_size(mut self, bytes: u64) -> Self {
        self.file_size = bytes.min(1 << 31);
        self
    }

    /// How deep modules nest: 32 by default.
    pub fn module_depth(mut self, levels: usize) -> Self {
        self.module_depth = levels;
        self
    }

    /// How many entities there are once modules are expanded: 1,000,000 by default.
    pub fn entities(mut self, count: usize) -> Self {
        self.entities = count.min(1 << 30);
        self
    }

    /// The largest value in bytes, counted as if nothing were shared: 64 MiB by default.
    pub fn value_size(mut self, bytes: u64) -> Self {
        self.value_size = bytes;
        self
    }

    /// How deep lists and objects nest in a value: 128 by default, and 65,000 at most. Deeper values need more stack.
    pub fn value_depth(mut self, levels: usize) -> Self {
        self.value_depth = levels.min(DEEPEST_VALUE);
        self
    }

    /// How many digits a number's numerator or denominator has: 10,000 by default.
    pub fn number_digits(mut self, digits: usize) -> Self {
        self.number_digits = digits.min(1 << 28);
        self
    }

    /// How many problems a report prints: 100 by default. `Error::diagnostics` still has them all.
    pub fn problems_shown(mut self, count: usize) -> Self {
        self.problems_shown = count;
        self
    }

    /// The work that one evaluation may do: 2³⁰ units by default, beside an allowance for each entity.
    ///
    /// A byte of a value that is built costs one unit, and a step of an expression 64.
    pub fn evaluation(mut self, units: u64) -> Self {
        self.evaluation = units;
        self
    }
}

/// A byte count as a message names it.
pub(crate) fn bytes(count: u64) -> String {
    if count > 0 && count.is_multiple_of(1 << 20) { format!("{} MiB", count >> 20) } else { format!("{count} bytes") }
}
