//! Bounds the work of one evaluation, and the size of what it builds.

use crate::base::limits::{self, Limits};
use crate::value::error::too_deep;
use crate::value::error::{ValueError, too_many_digits};
use crate::value::{Repr, Value};

/// The cost of one step of an expression. Building a byte costs 1.
pub(crate) const STEP: u64 = 64;
/// Reading is this many times cheaper than building, since it takes no memory.
const READING: u64 = 16;
/// What each entity, or each attribute of a single file, adds to the budget.
const ALLOWANCE: u64 = 2048;

pub(crate) struct Budget {
    pub limits: Limits,
    left: u64,
    /// Once this is set, nothing more is evaluated.
    pub exhausted: bool,
    #[cfg(feature = "functions")]
    pub patterns: crate::expr::functions::Patterns,
}

impl Budget {
    pub fn new(limits: &Limits, entities: usize) -> Budget {
        Budget {
            limits: limits.clone(),
            left: limits.evaluation.saturating_add(ALLOWANCE * entities as u64),
            exhausted: false,
            #[cfg(feature = "functions")]
            patterns: Default::default(),
        }
    }

    /// Adds the allowance of entities that `for_each` makes.
    pub fn allow(&mut self, entities: usize) {
        self.left = self.left.saturating_add(ALLOWANCE * entities as u64);
    }

    pub fn spend(&mut self, units: u64) -> Result<(), ValueError> {
        self.exhausted |= units > self.left;
        if self.exhausted {
            let message = format!(
                "evaluation takes more than {} units of work, the limit for evaluation",
                self.limits.evaluation
            );
            return Err(ValueError::limit(message));
        }
        self.left -= units;
        Ok(())
    }

    /// Pays for going through a whole value.
    pub fn read(&mut self, value: &Value) -> Result<(), ValueError> {
        self.spend(value.summary().size / READING)
    }

    /// Pays for working with a number, which is quadratic in its length.
    pub fn compute(&mut self, bits: usize) -> Result<(), ValueError> {
        let words = bits as u64 / 64;
        self.spend(if bits == 0 { 0 } else { 4 * STEP + words * STEP + words * words })
    }

    /// Refuses to go on with a value that would have this size.
    pub fn room(&self, bytes: u64) -> Result<(), ValueError> {
        let limit = self.limits.value_size;
        if bytes > limit {
            return Err(ValueError::limit(format!(
                "this value is larger than {}, the limit for a value",
                limits::bytes(limit)
            )));
        }
        Ok(())
    }

    /// Checks a value against the limits.
    pub fn admit(&self, value: &Value) -> Result<(), ValueError> {
        let summary = value.summary();
        match &value.unmarked().0 {
            Repr::Number(number) if number.has_more_digits_than(self.limits.number_digits) => {
                Err(too_many_digits(self.limits.number_digits))
            }
            _ if summary.depth as usize > self.limits.value_depth => Err(too_deep(&self.limits)),
            _ => self.room(summary.size),
        }
    }
}
