//! Bounds the work of one evaluation, and the size of what it builds.

use std::path::PathBuf;

use foldhash::HashMap;

use super::memo::{Key, Memo, Operation, Outcome};
use super::template_file::TemplateFiles;
use crate::base::limits::{self, Limits};
use crate::base::text::Str;
use crate::value::Value;
use crate::value::error::too_deep;
use crate::value::error::{ValueError, too_many_digits};
use crate::value::key_sets::KeySets;

/// The cost of one step of an expression. Building a byte costs 1.
pub(crate) const STEP: u64 = 64;
/// Reading is this many times cheaper than building, since it takes no memory.
const READING: u64 = 16;
/// What each entity, or each attribute of a single file, adds to the budget.
const ALLOWANCE: u64 = 2048;
/// A result that cost less than this is worked out again, and not kept.
const WORTH_KEEPING: u64 = 16 * STEP;
/// The kept results that nobody asks for again may together be this many times the limit for a value.
const UNUSED_RESULTS: u64 = 2;

/// What one evaluation has worked out, and may need again.
#[derive(Default)]
pub(crate) struct Cache {
    results: Memo,
    pub key_sets: KeySets,
    /// The text of each file that a function has read.
    pub files: HashMap<PathBuf, Str>,
    pub template_files: TemplateFiles,
    #[cfg(feature = "functions")]
    pub patterns: crate::expr::functions::Patterns,
    #[cfg(feature = "handlebars")]
    pub templates: crate::expr::functions::Templates,
}

pub(crate) struct Budget {
    pub limits: Limits,
    left: u64,
    /// Once this is set, nothing more is evaluated.
    pub exhausted: bool,
    /// The functions that run in another process are not called, and give unknown values.
    pub skips_remote_calls: bool,
    pub cache: Cache,
}

impl Budget {
    pub fn new(limits: &Limits, entities: usize) -> Budget {
        Budget {
            limits: limits.clone(),
            left: limits.evaluation.saturating_add(ALLOWANCE * entities as u64),
            exhausted: false,
            skips_remote_calls: false,
            cache: Cache::default(),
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

    /// The result of an operation: the one that is kept, or else that of `compute`, which pays for its own work.
    pub fn remember(
        &mut self,
        operation: Operation,
        inputs: &[Value],
        compute: impl FnOnce(&mut Budget) -> Outcome,
    ) -> Outcome {
        if let Some(outcome) = self.recall(operation, inputs) {
            return outcome;
        }
        let before = self.left;
        let outcome = compute(self);
        self.keep(operation, inputs, &outcome, before - self.left)?;
        outcome
    }

    /// The result of an operation, if it is kept.
    pub fn recall(&mut self, operation: Operation, inputs: &[Value]) -> Option<Outcome> {
        self.cache.results.get(operation, inputs)
    }

    /// Keeps a result if what it cost makes that worthwhile, and pays for keeping it.
    pub fn keep(
        &mut self,
        operation: Operation,
        inputs: &[Value],
        outcome: &Outcome,
        cost: u64,
    ) -> Result<(), ValueError> {
        if cost >= WORTH_KEEPING
            && !self.exhausted
            && let Some(key) = Key::of(inputs)
        {
            self.spend(key.size())?;
            let size = key.size() + outcome.as_ref().map_or(0, |result| result.summary().size.min(cost));
            let room = self.limits.value_size.saturating_mul(UNUSED_RESULTS);
            self.cache.results.add(operation, key, outcome.clone(), size, room);
        }
        Ok(())
    }

    /// A value with every secret in it made plain.
    pub fn reveal(&mut self, value: &Value) -> Outcome {
        if !value.unmarked().is_sensitive() {
            return Ok(value.unmarked().clone());
        }
        self.remember(Operation::Reveal, std::slice::from_ref(value), |budget| {
            budget.spend(value.summary().size).map(|()| value.reveal())
        })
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
        match value.unmarked().as_number() {
            Some(number) if number.has_more_digits_than(self.limits.number_digits) => {
                Err(too_many_digits(self.limits.number_digits))
            }
            _ if summary.depth as usize > self.limits.value_depth => Err(too_deep(&self.limits)),
            _ => self.room(summary.size),
        }
    }
}
