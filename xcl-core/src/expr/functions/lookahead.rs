//! Makes the searches of one text pay for what they read beyond their matches.
//!
//! To be sure of a match, a search may read on to the end of the text, which makes all the searches together quadratic.
//! The regex crate does not tell whether it did, so the text is walked again here, with an automaton for the same pattern.

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};

use crate::expr::{Budget, STEP};
use crate::value::error::ValueError;

/// A search that has no more than this many bytes left to read is not measured.
const SHORT_REST: usize = 256;
/// The cost of each byte beyond a match, which is read here and again by the next search.
const REREADING: u64 = 32;

pub(super) struct Lookahead<'a> {
    pattern: &'a str,
    text: &'a str,
    /// Where the last match ended.
    done: usize,
    /// It is built when it is first needed, and is `Some(None)` if it cannot be.
    automaton: Option<Option<(DFA, Cache)>>,
}

impl<'a> Lookahead<'a> {
    /// `pattern` is in the syntax of the regex crate.
    pub fn new(pattern: &'a str, text: &'a str) -> Self {
        Lookahead { pattern, text, done: 0, automaton: None }
    }

    /// Pays for the search that found the next match, which ends at `end`.
    pub fn pay(&mut self, end: usize, budget: &mut Budget) -> Result<(), ValueError> {
        let start = std::mem::replace(&mut self.done, end);
        // One search alone is linear, and has been paid for with the pattern.
        if start == 0 || self.text.len() - end <= SHORT_REST {
            return budget.spend(STEP);
        }
        let stop = self.stop_of_search(start).unwrap_or(self.text.len());
        budget.spend(STEP + REREADING * stop.saturating_sub(end) as u64)
    }

    /// Where a search from `start` has read all that it needs; `None` if that is the end of the text, or not known.
    fn stop_of_search(&mut self, start: usize) -> Option<usize> {
        let build = || DFA::new(self.pattern).ok().map(|dfa| (dfa.clone(), dfa.create_cache()));
        let (dfa, cache) = self.automaton.get_or_insert_with(build).as_mut()?;
        let mut state = dfa.start_state_forward(cache, &Input::new(self.text).range(start..)).ok()?;
        for (offset, byte) in self.text.as_bytes()[start..].iter().enumerate() {
            state = dfa.next_state(cache, state, *byte).ok()?;
            if state.is_dead() {
                return Some(start + offset);
            }
        }
        None
    }
}
