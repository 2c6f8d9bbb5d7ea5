//! Which task waits for which.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::state::record::Record;

/// Tasks by number. Of those that are ready, the lowest goes first.
pub(super) struct Schedule {
    /// For each task, how many it still waits for.
    waiting: Vec<usize>,
    dependents: Vec<Vec<usize>>,
    ready: BinaryHeap<Reverse<usize>>,
}

impl Schedule {
    /// `waits` are pairs of a task and one that it waits for.
    pub fn new(tasks: usize, waits: impl IntoIterator<Item = (usize, usize)>) -> Schedule {
        let mut waiting = vec![0; tasks];
        let mut dependents = vec![Vec::new(); tasks];
        for (task, dependency) in waits {
            waiting[task] += 1;
            dependents[dependency].push(task);
        }
        let ready = (0..tasks).filter(|task| waiting[*task] == 0).map(Reverse).collect();
        Schedule { waiting, dependents, ready }
    }

    /// Takes a task that waits for nothing any more.
    pub fn next(&mut self) -> Option<usize> {
        self.ready.pop().map(|Reverse(task)| task)
    }

    pub fn complete(&mut self, task: usize) {
        for dependent in std::mem::take(&mut self.dependents[task]) {
            self.waiting[dependent] -= 1;
            if self.waiting[dependent] == 0 {
                self.ready.push(Reverse(dependent));
            }
        }
    }

    pub fn has_cycle(mut self) -> bool {
        while let Some(task) = self.next() {
            self.complete(task);
        }
        self.waiting.iter().any(|waiting| *waiting > 0)
    }
}

/// Pairs of a record's place and that of one that it depends on.
pub(super) fn waits(records: &[&Record]) -> Vec<(usize, usize)> {
    let places: HashMap<String, usize> =
        records.iter().enumerate().map(|(place, record)| (record.address.to_string(), place)).collect();
    let mut pairs = Vec::new();
    for (place, record) in records.iter().enumerate() {
        pairs.extend(record.dependencies.iter().filter_map(|address| Some((place, *places.get(address)?))));
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::Schedule;

    #[test]
    fn a_task_is_ready_once_all_that_it_waits_for_is_complete() {
        let mut schedule = Schedule::new(4, [(0, 2), (0, 3), (1, 2)]);
        assert_eq!([schedule.next(), schedule.next(), schedule.next()], [Some(2), Some(3), None]);
        schedule.complete(2);
        assert_eq!([schedule.next(), schedule.next()], [Some(1), None]);
        schedule.complete(3);
        assert_eq!([schedule.next(), schedule.next()], [Some(0), None]);
    }

    #[test]
    fn a_cycle_is_found() {
        assert!(Schedule::new(3, [(1, 2), (2, 1)]).has_cycle());
        assert!(Schedule::new(1, [(0, 0)]).has_cycle());
        assert!(!Schedule::new(3, [(0, 1), (1, 2), (0, 2), (0, 2)]).has_cycle());
    }
}
