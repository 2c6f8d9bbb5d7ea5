//! Which task waits for which.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use super::state::record::Record;

/// Tasks by number. Of those that are ready, the lowest goes first.
pub(super) struct Schedule {
    /// For each task, how many it still waits for.
    waiting: Vec<usize>,
    dependents: Vec<Vec<usize>>,
    ready: BinaryHeap<Reverse<usize>>,
    /// For each task, whether one that it waits for has failed.
    is_blocked: Vec<bool>,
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
        Schedule { waiting, dependents, ready, is_blocked: vec![false; tasks] }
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

    /// Ends a task so that those that wait for it are [blocked](Self::is_blocked) when their turn comes.
    pub fn fail(&mut self, task: usize) {
        self.dependents[task].iter().for_each(|dependent| self.is_blocked[*dependent] = true);
        self.complete(task);
    }

    pub fn is_blocked(&self, task: usize) -> bool {
        self.is_blocked[task]
    }

    pub fn has_cycle(mut self) -> bool {
        while let Some(task) = self.next() {
            self.complete(task);
        }
        self.waiting.iter().any(|waiting| *waiting > 0)
    }
}

/// For each task, a number that it shares with just those tasks that lie on a circle with it. This is Kosaraju's
/// search for strongly connected components.
pub(super) fn circles(tasks: usize, waits: &[(usize, usize)]) -> Vec<usize> {
    let (mut forward, mut backward) = (vec![Vec::new(); tasks], vec![Vec::new(); tasks]);
    for &(task, dependency) in waits {
        forward[task].push(dependency);
        backward[dependency].push(task);
    }
    let (mut finished, mut is_seen) = (Vec::with_capacity(tasks), vec![false; tasks]);
    for first in 0..tasks {
        let mut path = Vec::from_iter((!std::mem::replace(&mut is_seen[first], true)).then_some(first));
        while let Some(&task) = path.last() {
            match forward[task].pop() {
                Some(next) if !std::mem::replace(&mut is_seen[next], true) => path.push(next),
                Some(_) => {}
                None => finished.extend(path.pop()),
            }
        }
    }
    let mut circle = vec![usize::MAX; tasks];
    for first in finished.into_iter().rev() {
        let mut waiting = vec![first];
        while let Some(task) = waiting.pop() {
            if circle[task] == usize::MAX {
                circle[task] = first;
                waiting.append(&mut backward[task]);
            }
        }
    }
    circle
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

/// For each record, the places of those that depend on it.
pub(super) fn dependents(records: &[&Record]) -> Vec<Vec<usize>> {
    let mut dependents = vec![Vec::new(); records.len()];
    waits(records).into_iter().for_each(|(dependent, dependency)| dependents[dependency].push(dependent));
    dependents
}

/// These, and all that can be reached from them.
pub(super) fn closure(mut waiting: Vec<usize>, neighbours: impl Fn(usize) -> Vec<usize>) -> HashSet<usize> {
    let mut reached = HashSet::new();
    while let Some(next) = waiting.pop() {
        if reached.insert(next) {
            waiting.extend(neighbours(next));
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::{Schedule, circles};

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
    fn tasks_share_a_number_only_on_a_circle() {
        let circle = circles(6, &[(0, 1), (1, 2), (2, 1), (2, 3), (3, 4), (4, 5), (5, 3)]);
        let first_with_same: Vec<_> = circle.iter().map(|own| circle.iter().position(|other| other == own)).collect();
        assert_eq!(first_with_same, [0, 1, 1, 3, 3, 3].map(Some));
    }

    #[test]
    fn a_cycle_is_found() {
        assert!(Schedule::new(3, [(1, 2), (2, 1)]).has_cycle());
        assert!(Schedule::new(1, [(0, 0)]).has_cycle());
        assert!(!Schedule::new(3, [(0, 1), (1, 2), (0, 2), (0, 2)]).has_cycle());
    }
}
