//! How the destroys of an apply wait for one another, and for its creates and updates.
//!
//! The order among creates and updates is that of the configuration, which a `Traversal` follows. This graph has the
//! rest, and never has a circle, also when the two are taken together:
//!
//! - A create waits only for destroys that are not *late* (see `late.rs`), and those wait only for one another.
//! - Every other wait is a *preference*, which is left out where it would close a circle.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::late::is_half_made;
use super::{Action, Step, Work};
use crate::Address;
use crate::engine::schedule::circles;
use crate::engine::state::record::{Record, key_of};
use crate::engine::state::records::State;

/// Something that happens in an apply.
pub(in crate::engine) enum Point {
    /// The resource at an address is destroyed or forgotten.
    Destroy(Address),
    /// The same for the old resource at this place among the plan's.
    DestroyOld(usize),
    /// A resource may be created, or a lookup read.
    Start(Address),
    /// The build says when it has happened: an approval by the rules, or the end of a create or an update.
    Signal,
    /// It only passes the order on. What waits for it fails if something that it waits for has.
    Junction,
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
    pub starts: HashMap<Address, usize>,
    /// The signal that the rules have seen a replacement's new values.
    pub approvals: HashMap<Address, usize>,
    /// The signal that a resource is created or updated.
    pub writes: HashMap<Address, usize>,
    /// The replacements that are destroyed before the rules can see them, since their new values wait for that.
    pub unapproved: Vec<Address>,
}

impl Order {
    /// The plan must have [entered](Work::enter) the state. `late` has the keys of the records that are destroyed late.
    pub fn of(work: &Work, state: &State, late: &HashSet<String>) -> Order {
        let mut records = state.with_old_records();
        records.reverse();
        let mut steps: Vec<&Step> = work.steps.values().collect();
        steps.sort_by_key(|step| (step.position, &step.address));
        let places = records.iter().map(|record| record.key()).zip(0..).collect();
        let (destroys, deletions) = Default::default();
        let mut builder = Builder { work, late, records, places, steps, destroys, deletions, order: Order::default() };
        builder.add_destroys();
        builder.add_starts();
        let users = builder.add_waits_for_successors();
        builder.prefer_approvals();
        builder.prefer_deletions_before_replacements();
        builder.prefer_replacements_before_overwriting();
        builder.prefer_letting_go(&users);
        builder.order
    }
}

/// A resource that is destroyed or forgotten.
#[derive(Clone, Copy)]
struct Destroy<'a> {
    step: &'a Step,
    record: &'a Record,
    point: usize,
    is_late: bool,
}

/// What tells one provider from another.
type ProviderId = Option<*const ()>;

struct Builder<'a> {
    work: &'a Work,
    late: &'a HashSet<String>,
    /// Dependents first. Each has the point of its own place.
    records: Vec<&'a Record>,
    /// By the key of each record.
    places: HashMap<String, usize>,
    steps: Vec<&'a Step>,
    destroys: Vec<Destroy<'a>>,
    /// The end of each provider's deletions that are not late.
    deletions: HashMap<ProviderId, usize>,
    order: Order,
}

impl<'a> Builder<'a> {
    fn add(&mut self, point: Point) -> usize {
        self.order.points.push(point);
        self.order.points.len() - 1
    }

    fn provider(&self, step: &Step) -> ProviderId {
        self.work.registry.provider(step.sort).map(|provider| Arc::as_ptr(provider).cast())
    }

    /// The signal that a resource is created or updated.
    fn write(&mut self, step: &Step) -> usize {
        if !self.order.writes.contains_key(&step.address) {
            let signal = self.add(Point::Signal);
            self.order.writes.insert(step.address.clone(), signal);
        }
        self.order.writes[&step.address]
    }

    /// The places of the records that a record depends on.
    fn dependencies(&self, record: &Record) -> Vec<usize> {
        record.dependencies.iter().filter_map(|key| self.places.get(key).copied()).collect()
    }

    /// Dependents are destroyed before what they depend on, also through resources that stay.
    fn add_destroys(&mut self) {
        self.order.points.extend(self.records.iter().map(|_| Point::Junction));
        for (place, record) in self.records.iter().enumerate() {
            self.order.waits.extend(self.dependencies(record).into_iter().map(|dependency| (dependency, place)));
        }
        let current =
            self.steps.clone().into_iter().filter(|step| step.action.destroys() || step.action == Action::Forget);
        let current = current.map(|step| (step, step.address.to_string(), Point::Destroy(step.address.clone())));
        let old = self.work.old_steps.iter().enumerate();
        let old = old.map(|(index, step)| (step, key_of(&step.address, step.old), Point::DestroyOld(index)));
        for (step, key, destroy) in current.chain(old) {
            let Some(&place) = self.places.get(&key) else { continue };
            let (record, mut point, mut is_late) = (self.records[place], place, self.late.contains(&key));
            if is_late && is_half_made(record) {
                // Its dependents have never used it, and may be destroyed only after it is created again.
                (point, is_late) = (self.add(Point::Junction), false);
                self.order.waits.push((place, point));
            }
            self.order.points[point] = destroy;
            self.destroys.push(Destroy { step, record, point, is_late });
        }
    }

    /// A create waits for the deletions of its own provider, since the two may share a name in the world. A lookup that
    /// depends on a deleted resource waits for all deletions.
    fn add_starts(&mut self) {
        let mut own_destroys = HashMap::new();
        for Destroy { step, point, .. } in self.destroys.clone().into_iter().filter(|destroy| !destroy.is_late) {
            if step.action == Action::Replace {
                own_destroys.insert(&step.address, point);
            } else if step.action == Action::Delete {
                let provider = self.provider(step);
                // The create of a run-time type may overwrite what a failed destroy has left, and the next try would
                // then take the new resource away.
                let may_overwrite = self.work.registry.schema.is_run_time(step.sort);
                let end = if may_overwrite { Point::Junction } else { Point::Deletions };
                let end = self.deletions.get(&provider).copied().unwrap_or_else(|| self.add(end));
                self.deletions.insert(provider, end);
                self.order.waits.push((end, point));
            }
        }
        for step in
            self.steps.clone().into_iter().filter(|step| matches!(step.action, Action::Create | Action::Replace))
        {
            let after = own_destroys.get(&step.address).into_iter().chain(self.deletions.get(&self.provider(step)));
            self.add_start(&step.address, after.copied().collect());
        }
        for (address, _) in &self.work.late_lookups {
            self.add_start(address, self.deletions.values().copied().collect());
        }
    }

    /// The point at which a resource may be created, or a lookup read.
    fn start(&mut self, address: &Address) -> usize {
        if !self.order.starts.contains_key(address) {
            let start = self.add(Point::Start(address.clone()));
            self.order.starts.insert(address.clone(), start);
        }
        self.order.starts[address]
    }

    fn add_start(&mut self, address: &Address, after: Vec<usize>) {
        if !after.is_empty() {
            let start = self.start(address);
            self.order.waits.extend(after.into_iter().map(|point| (start, point)));
        }
    }

    /// For the place of each record, a point that waits for the resources which depend on it directly in state, and
    /// whose action is one of these, to be created or updated.
    fn add_users(&mut self, actions: &[Action]) -> HashMap<usize, usize> {
        let mut waiting = Vec::new();
        for step in self.steps.clone().into_iter().filter(|step| actions.contains(&step.action)) {
            if let Some(&place) = self.places.get(&step.address.to_string()) {
                waiting.push((place, self.write(step)));
            }
        }
        let mut users = HashMap::new();
        while let Some((place, point)) = waiting.pop() {
            for dependency in self.dependencies(self.records[place]) {
                let junction = *users.entry(dependency).or_insert_with(|| {
                    let junction = self.add(Point::Junction);
                    waiting.extend(self.records[dependency].is_group().then_some((dependency, junction)));
                    junction
                });
                self.order.waits.push((junction, point));
            }
        }
        users
    }

    /// A late destroy waits for what takes its place, and for its dependents to be brought over. It gives the points
    /// at which the updated dependents of each record are done.
    fn add_waits_for_successors(&mut self) -> HashMap<usize, usize> {
        let late: Vec<Destroy<'a>> = self.destroys.iter().copied().filter(|destroy| destroy.is_late).collect();
        let users =
            self.add_users(if late.is_empty() { &[] } else { &[Action::Create, Action::Update, Action::Replace] });
        let mut creates = HashMap::new();
        for Destroy { step, record, point, .. } in late {
            let place = self.places.get(&step.address.to_string());
            self.order.waits.extend(place.and_then(|place| users.get(place)).map(|users| (point, *users)));
            if step.creates_first() {
                let created = self.write(step);
                self.order.waits.push((point, created));
            } else if record.old.is_none() && record.history.create_before_destroy {
                let created = *creates.entry(self.provider(step)).or_insert_with(|| self.add_creates_like(step));
                self.order.waits.push((point, created));
            }
        }
        self.add_users(&[Action::Update])
    }

    /// A point that waits for the new resources of a step's provider. One of them may take a removed resource's place.
    fn add_creates_like(&mut self, removed: &Step) -> usize {
        let junction = self.add(Point::Junction);
        for step in self.steps.clone() {
            if step.action == Action::Create && self.provider(step) == self.provider(removed) {
                let created = self.write(step);
                self.order.waits.push((junction, created));
            }
        }
        junction
    }

    /// The replacements that destroy first.
    fn early_replacements(&self) -> Vec<Destroy<'a>> {
        self.destroys
            .iter()
            .copied()
            .filter(|destroy| !destroy.is_late && destroy.step.action == Action::Replace)
            .collect()
    }

    /// A replacement that the rules have not seen keeps its old resource until they have.
    fn prefer_approvals(&mut self) {
        let Some(rules) = &self.work.rules else { return };
        let mut wanted = Vec::new();
        for Destroy { step, point, .. } in self.early_replacements() {
            if rules.has_not_seen(&step.address) {
                let approval = self.add(Point::Signal);
                self.order.approvals.insert(step.address.clone(), approval);
                wanted.push((point, approval));
            }
        }
        for (point, _) in self.prefer(wanted) {
            if let Point::Destroy(address) = &self.order.points[point] {
                self.order.unapproved.push(address.clone());
            }
        }
    }

    /// A replacement is not down while its create waits for deletions.
    fn prefer_deletions_before_replacements(&mut self) {
        let wait = |destroy: Destroy<'_>| Some((destroy.point, *self.deletions.get(&self.provider(destroy.step))?));
        self.prefer(self.early_replacements().into_iter().filter_map(wait).collect());
    }

    /// The create of a run-time type may overwrite what it finds, and a later destroy would then take that away. So it
    /// also waits for the destroys of its provider's other replacements.
    fn prefer_replacements_before_overwriting(&mut self) {
        let mut ends = HashMap::new();
        for Destroy { step, point, .. } in self.early_replacements() {
            if self.work.registry.schema.is_run_time(step.sort) {
                let end = *ends.entry(self.provider(step)).or_insert_with(|| self.add(Point::Deletions));
                self.order.waits.push((end, point));
            }
        }
        let mut wanted = Vec::new();
        for step in
            self.steps.clone().into_iter().filter(|step| matches!(step.action, Action::Create | Action::Replace))
        {
            if let Some(&end) = ends.get(&self.provider(step)) {
                wanted.push((self.start(&step.address), end));
            }
        }
        self.prefer(wanted);
    }

    /// What has let go of a resource is updated before that is deleted. An old resource also waits for the destroys
    /// that the resource at its address waits for, since their resources may still be using it.
    fn prefer_letting_go(&mut self, users: &HashMap<usize, usize>) {
        let mut wanted = Vec::new();
        for Destroy { step, record, point, is_late } in self.destroys.iter().copied() {
            let place = self.places.get(&step.address.to_string());
            match record.old {
                None if step.action == Action::Delete => {
                    wanted.extend(place.and_then(|place| users.get(place)).map(|users| (point, *users)));
                }
                Some(_) if is_late => wanted.extend(place.map(|place| (point, *place))),
                _ => {}
            }
        }
        self.prefer(wanted);
    }

    /// Adds those of some waits that close no circle, and gives the others.
    fn prefer(&mut self, wanted: Vec<Wait>) -> Vec<Wait> {
        if wanted.is_empty() {
            return wanted;
        }
        let (count, mut all) = implied_waits(self.work, &self.order);
        all.extend(self.order.waits.iter().chain(&wanted));
        let circle = circles(count, &all);
        let (refused, kept): (Vec<Wait>, Vec<Wait>) = wanted.into_iter().partition(|(a, b)| circle[*a] == circle[*b]);
        self.order.waits.extend(kept);
        refused
    }
}

/// What the configuration makes the signals wait for. Each block gets two numbers after the points: one for the moment at
/// which it can be evaluated, and one for the end of all its instances. It also gives the count of all numbers.
fn implied_waits(work: &Work, order: &Order) -> (usize, Vec<Wait>) {
    let evaluated = |position: usize| order.points.len() + 2 * position;
    let ended = |position: usize| evaluated(position) + 1;
    let nodes = work.program.as_ref().map_or(&[][..], |program| program.order());
    let positions: HashMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
    let mut waits = Vec::new();
    for (position, node) in nodes.iter().enumerate() {
        waits.push((ended(position), evaluated(position)));
        let dependencies = work.program.iter().flat_map(|program| program.dependencies(*node));
        waits.extend(dependencies.map(|other| (evaluated(position), ended(positions[&other]))));
    }
    let resources = work.steps.values().filter(|step| step.stays()).map(|step| (&step.address, step.position));
    for (address, position) in resources.chain(work.late_lookups.iter().map(|(address, at)| (address, *at))) {
        let (start, write) = (order.starts.get(address), order.writes.get(address));
        waits.extend(start.map(|start| (ended(position), *start)));
        waits.extend(write.zip(start).map(|(write, start)| (*write, *start)));
        waits
            .extend(write.into_iter().chain(order.approvals.get(address)).map(|signal| (*signal, evaluated(position))));
    }
    (evaluated(nodes.len()), waits)
}
