//! Makes the instances of a block with `for_each`.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::locate::locate;
use super::slots::{Instances, Slot, State};
use super::step::{Work, not_known_yet};
use super::{Evaluation, Purpose};
use crate::base::address::Name;
use crate::base::path::Segment;
use crate::base::text::{Str, clip, quote};
use crate::base::words::FOR_EACH;
use crate::diagnostic::{Code, Problem};
use crate::program::bindings::{Binding, Referent};
use crate::program::module::Site;
use crate::program::{Program, too_many};
use crate::schema::Sort;
use crate::syntax::ast::ExprKind;
use crate::value::Value;
use crate::value::collection::Role;
use crate::value::error::ValueError;
use crate::value::keys;

/// How many times the text of an entity's address is held, at most: in its `meta`, its label, an index and a report.
const ADDRESS_COPIES: usize = 8;

/// What all the repeated blocks of one evaluation share.
pub(super) struct Repeats {
    /// How many more entities the limit allows; `None` once it is passed.
    room: Option<usize>,
    /// The slot of each enabled instance, by the instance of its module, its type and its label.
    labels: HashMap<(usize, Sort, Str), usize>,
}

impl Repeats {
    pub fn new(program: &Program) -> Repeats {
        Repeats { room: program.host.limits.entities.checked_sub(program.root().size), labels: HashMap::default() }
    }
}

/// What a block is repeated over.
enum Keys {
    /// The block as a whole is disabled.
    Disabled,
    /// It cannot be told whether the block is disabled.
    Undecided,
    /// `for_each` is faulty, or not known yet.
    Unknown,
    /// An object, or a list whose elements are its keys.
    Of(Value),
}

/// What `each` reads.
pub(super) fn each(key: Value, value: Value) -> Value {
    static KEYS: LazyLock<keys::Keys> = LazyLock::new(|| keys::Keys::of(&["key", "value"]));
    Value::record(KEYS.clone(), vec![key, value], Role::Plain)
}

impl Evaluation {
    /// Counts the instances in every instance of the module before it makes any.
    pub(super) fn repeat(&mut self, node: usize, site: Site<'_>) {
        let blocks: Vec<usize> = self.slots.blocks(&self.program, node).collect();
        let mut all_keys = Vec::with_capacity(blocks.len());
        for &block in &blocks {
            if self.repeats.room.is_none() {
                break;
            }
            let keys = self.work(block, site, None, |work| work.keys()).result;
            self.count(block, site, &keys);
            all_keys.push(keys);
        }
        for (index, block) in blocks.into_iter().enumerate() {
            let keys = all_keys.get(index).filter(|_| self.repeats.room.is_some());
            self.make_instances(block, site, keys.unwrap_or(&Keys::Undecided));
        }
    }

    fn count(&mut self, block: usize, site: Site<'_>, keys: &Keys) {
        let Keys::Of(collection) = keys else { return };
        let size = site.declaration.module.map_or(0, |module| self.program.modules[module].size).saturating_add(1);
        // The program has counted the block once.
        let added = size.saturating_mul(collection.parts().len().saturating_sub(1));
        self.repeats.room = self.repeats.room.and_then(|room| room.checked_sub(added));
        if self.repeats.room.is_none() {
            return self.report(block, too_many("entities", self.program.host.limits.entities));
        }
        self.budget.allow(added);
        // A long key is a part of the address of all that its instance holds.
        let keys =
            collection.as_object().map_or(collection.summary().size as usize, |object| object.keys.bytes() as usize);
        let addresses = self.address(block).to_string().len().saturating_mul(collection.parts().len()) + keys;
        if let Err(error) = self.budget.spend(addresses.saturating_mul(size).saturating_mul(ADDRESS_COPIES) as u64) {
            self.repeats.room = None;
            self.report(block, error.into_problem());
        }
    }

    fn make_instances(&mut self, block: usize, site: Site<'_>, keys: &Keys) {
        let (node, module) = (self.slots[block].node, self.slots[block].module);
        let instance = |key| Slot { node, module, parent: Some(block as u32), key, ..Slot::default() };
        let collection = if let Keys::Of(collection) = keys { collection } else { &Value::NULL };
        let first = self.slots.len();
        let mut instances = Instances { slots: first..first + collection.parts().len(), ..Instances::default() };
        for (index, element) in collection.parts().iter().enumerate() {
            let key = collection
                .as_object()
                .map_or_else(|| element.to_text().unwrap_or_default(), |object| object.keys[index].clone());
            instances.by_key.insert(key.clone(), self.slots.add(instance(Some(key))));
        }
        // Without instances the block is tried once, for the mistakes that do not depend on the key.
        if instances.slots.is_empty() && matches!(keys, Keys::Unknown | Keys::Of(_)) {
            instances.trial = Some(self.slots.add(instance(None)));
        }
        let (slots, trial) = (instances.slots.clone(), instances.trial);
        let whole = self.slots.change(block);
        whole.instances = Some(Box::new(instances));
        whole.state = match keys {
            Keys::Disabled => State::Disabled,
            Keys::Undecided | Keys::Unknown => State::Pending,
            Keys::Of(_) => State::Enabled,
        };
        whole.faulty |= whole.state == State::Pending || site.declaration.faulty;
        if site.declaration.sort == Sort::Module {
            self.add_ends(block);
        }
        for (slot, value) in slots.zip(collection.parts()) {
            let key = Value::string(self.slots[slot].key.clone().unwrap_or_default());
            self.evaluate(slot, site, Some(&each(key, value.clone())));
            self.check_label(slot, site);
        }
        if let Some(trial) = trial {
            self.evaluate(trial, site, Some(&each(Value::UNKNOWN, Value::UNKNOWN)));
        }
    }

    /// Programs rely on a label being the only one of its type in its module.
    fn check_label(&mut self, slot: usize, site: Site<'_>) {
        if self.slots[slot].state != State::Enabled || site.declaration.sort == Sort::Import {
            return;
        }
        let (module, sort) = (self.slots[slot].module, site.declaration.sort);
        let label = Name::new(site.declaration.name.clone(), self.slots[slot].key.clone()).label().clone();
        let scope = site.scope;
        let block = scope.find(sort, &label).filter(|index| !scope.declarations[*index].repeated);
        let first = match block {
            Some(index) => self.slots.modules[module].first + index,
            None => *self.repeats.labels.entry((module, sort, label.clone())).or_insert(slot),
        };
        if first != slot {
            let [first, second] = [first, slot].map(|slot| clip(&self.address(slot).to_string()));
            let problem = Problem::new(
                Code::DuplicateBlock,
                format!("{first} and {second} both have the label `{}`", clip(&label)),
            );
            self.report(
                slot,
                problem.note("an instance's label is its block's name, `-` and its key, with `_` for other marks"),
            );
        }
    }
}

impl Work<'_> {
    fn keys(&mut self) -> Keys {
        let state =
            if self.disables_by_key() && !self.site.declaration.skipped { State::Enabled } else { self.state() };
        let written = match (state, self.word(Binding::ForEach)) {
            (State::Disabled, _) if self.site.declaration.sort == Sort::Module => {
                self.disabled_module();
                return Keys::Disabled;
            }
            (State::Disabled, _) => return Keys::Disabled,
            (State::Enabled, Some(written)) => written,
            _ => return Keys::Undecided,
        };
        // Without the Rust type, it cannot be told whether `for_each` is a field of its own.
        if self.purpose == Purpose::Compile && self.schema.body(self.site.declaration.sort).open {
            return Keys::Unknown;
        }
        let may_wait = self.may_wait;
        let is_trial = self.view.slots.modules[self.view.module].is_trial;
        self.decoder.inside(Segment::Field(Str::from_static_str(FOR_EACH)), |decoder| {
            let (collection, failed) = decoder.expression(&written.expr, false);
            let error = match check_keys(&collection) {
                _ if failed || decoder.evaluator.tainted => return Keys::Unknown,
                Ok(true) if !is_trial => return Keys::Of(collection),
                Ok(false) if !may_wait => not_known_yet(FOR_EACH),
                Ok(_) => return Keys::Unknown,
                Err(error) => error,
            };
            let (at, _) = locate(&written.expr, &error.0.path, false);
            decoder.report_about(at, at.span, error.prefixed("invalid `for_each`: "));
            Keys::Unknown
        })
    }

    /// Whether the block's `disabled` reads `each`.
    fn disables_by_key(&self) -> bool {
        let mut reads_each = false;
        if let Some(disabled) = self.word(Binding::Disabled) {
            disabled.expr.walk(&mut |expr| {
                reads_each |= matches!(&expr.kind, ExprKind::Reference(name) if self.view.bindings.referent(name) == Referent::Each);
            });
        }
        reads_each
    }
}

/// Checks the keys of a collection, and says whether they are all known.
fn check_keys(collection: &Value) -> Result<bool, ValueError> {
    let secret = || {
        ValueError::coded(Code::Sensitive, "a key is a part of an address, so it cannot be a secret")
            .note("use an object whose keys are plain and whose values hold the secrets")
    };
    if collection.is_marked() {
        return Err(secret());
    }
    let Some(elements) = collection.as_list() else {
        return match collection.as_object() {
            Some(_) => Ok(true),
            None if collection.is_unknown() => Ok(false),
            None if collection.as_number().is_some() => {
                Err(collection.unfit("an object or a list").note("for a number of instances, write `range(n)`"))
            }
            None => Err(collection.unfit("an object or a list")),
        };
    };
    let mut seen = HashSet::default();
    for (index, element) in elements.iter().enumerate() {
        let error = match element.to_text() {
            _ if element.is_marked() => secret(),
            _ if element.is_unknown() => continue,
            Ok(key) if element.as_bool().is_none() => match seen.replace(key) {
                Some(key) => ValueError::invalid("a key is repeated")
                    .detailed(format!("the key {} is repeated", quote(&clip(&key)))),
                None => continue,
            },
            _ => element
                .unfit("a string or a number as a key")
                .note("give each element a key: { for item in list : item.name => item }"),
        };
        return Err(error.inside(Segment::Index(index)));
    }
    Ok(collection.is_known())
}
