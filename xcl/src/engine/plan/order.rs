//! How the destroys of an apply wait for one another, and for its creates and updates.
//!
//! The order among creates and updates is that of the configuration, which a `Traversal` follows. This graph has the
//! rest. It never has a circle, also when the two are taken together.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Action, Step, Work};
use crate::Address;
use crate::engine::schedule::{circles, waits};
use crate::engine::state::records::State;

/// Something that happens in an apply.
pub(in crate::engine) enum Point {
    /// A record in state. It is destroyed if the plan says so, and else only passes the order on.
    Record(Address),
    /// The rules have seen the new values of a resource that is to be replaced.
    Approval,
    /// A resource may be created, or a lookup read.
    Start(Address),
    /// Some deletions have ended, whether or not they have succeeded.
    Deletions,
}

/// A pair of a point and one that it waits for.
type Wait = (usize, usize);

#[derive(Default)]
pub(in crate::engine) struct Order {
    /// It is empty if nothing is destroyed.
    pub points: Vec<Point>,
    pub waits: Vec<Wait>,
    /// The place of each `Start` and each `Approval` among the points.
    pub starts: HashMap<Address, usize>,
    pub approvals: HashMap<Address, usize>,
    /// The replacements that are destroyed before the rules can see them, since their new values wait for that.
    pub unapproved: Vec<Address>,
}

impl Order {
    /// The plan must have [entered](Work::enter) the state.
    pub fn of(work: &Work, state: &State) -> Order {
        let mut order = Order::default();
        if !work.steps.values().any(|step| step.action.destroys() || step.action == Action::Forget) {
            return order;
        }
        // Dependents are destroyed first.
        let mut records = state.records();
        records.reverse();
        order.points = records.iter().map(|record| Point::Record(record.address.clone())).collect();
        order.waits = waits(&records).into_iter().map(|(dependent, dependency)| (dependency, dependent)).collect();
        let places: HashMap<&Address, usize> = records.iter().map(|record| &record.address).zip(0..).collect();

        let mut steps: Vec<&Step> = work.steps.values().collect();
        steps.sort_by_key(|step| (step.position, &step.address));
        order.add_starts(work, &steps, &places);
        order.add_approvals(work, &steps, &places);
        order
    }

    fn add(&mut self, point: Point) -> usize {
        self.points.push(point);
        self.points.len() - 1
    }

    fn add_start(&mut self, address: &Address, after: impl IntoIterator<Item = usize>) {
        let start = self.add(Point::Start(address.clone()));
        self.starts.insert(address.clone(), start);
        self.waits.extend(after.into_iter().map(|point| (start, point)));
    }

    /// A create waits for the deletions of its own provider, since the two may share a name in the world. A lookup
    /// waits for all deletions.
    fn add_starts(&mut self, work: &Work, steps: &[&Step], places: &HashMap<&Address, usize>) {
        let provider_of = |step: &Step| work.registry.provider(step.sort).map(|any| Arc::as_ptr(any).cast::<()>());
        let mut deletions = HashMap::new();
        for step in steps.iter().filter(|step| step.action == Action::Delete) {
            let point = *deletions.entry(provider_of(step)).or_insert_with(|| self.add(Point::Deletions));
            self.waits.extend(places.get(&step.address).map(|record| (point, *record)));
        }
        for step in steps.iter().filter(|step| matches!(step.action, Action::Create | Action::Replace)) {
            let own_destroy = places.get(&step.address).filter(|_| step.action == Action::Replace);
            self.add_start(&step.address, own_destroy.into_iter().chain(deletions.get(&provider_of(step))).copied());
        }
        for (address, _) in &work.late_lookups {
            self.add_start(address, deletions.values().copied());
        }
    }

    /// A replacement that the rules have not seen keeps its old resource until they have, unless that closes a circle.
    fn add_approvals(&mut self, work: &Work, steps: &[&Step], places: &HashMap<&Address, usize>) {
        let is_unseen = |step: &&&Step| work.rules.as_ref().is_some_and(|rules| rules.has_not_seen(&step.address));
        let unseen: Vec<&&Step> =
            steps.iter().filter(|step| step.action == Action::Replace).filter(is_unseen).collect();
        if unseen.is_empty() {
            return;
        }
        let blocks = Blocks { first: self.points.len() };
        let (count, mut all) = blocks.waits(work, self);
        all.extend(unseen.iter().map(|step| (places[&step.address], blocks.evaluated(step.position))));
        let circle = circles(count, &all);
        for step in unseen {
            let record = places[&step.address];
            if circle[record] == circle[blocks.evaluated(step.position)] {
                self.unapproved.push(step.address.clone());
            } else {
                let approval = self.add(Point::Approval);
                self.approvals.insert(step.address.clone(), approval);
                self.waits.push((record, approval));
            }
        }
    }
}

/// Numbers the blocks of the configuration after the points, to search both for circles.
struct Blocks {
    first: usize,
}

impl Blocks {
    /// The moment at which the block at a position can be evaluated.
    fn evaluated(&self, position: usize) -> usize {
        self.first + 2 * position
    }

    /// The moment at which all of its instances have ended.
    fn ended(&self, position: usize) -> usize {
        self.evaluated(position) + 1
    }

    /// The number of all moments, and the waits of the order together with those that the configuration implies.
    fn waits(&self, work: &Work, order: &Order) -> (usize, Vec<Wait>) {
        let mut all = order.waits.clone();
        let Some(program) = &work.program else { return (self.first, all) };
        let positions: HashMap<usize, usize> = program.order().iter().copied().zip(0..).collect();
        for (position, node) in program.order().iter().enumerate() {
            all.push((self.ended(position), self.evaluated(position)));
            all.extend(
                program.dependencies(*node).map(|other| (self.evaluated(position), self.ended(positions[&other]))),
            );
        }
        let resources = work.steps.values().map(|step| (&step.address, step.position));
        for (address, position) in resources.chain(work.late_lookups.iter().map(|(address, at)| (address, *at))) {
            all.extend(order.starts.get(address).map(|start| (self.ended(position), *start)));
        }
        (self.evaluated(positions.len()), all)
    }
}
