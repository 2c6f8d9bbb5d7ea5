//! The program's rules during an apply. They have seen the plan, except for the entities that had unknown values.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use xcl_core::diagnostic::Problem;
use xcl_core::finding::entries_for_rules;
use xcl_core::run::Evaluation;
use xcl_core::schema::Sort;

use crate::{Address, Registry, Value};

/// What the rules have seen of a plan.
pub(super) struct Rules {
    /// The whole configuration as the plan knew it. The apply fills in each value that it learns.
    view: Mutex<Evaluation>,
    /// The slot of each entry in the view.
    slots: HashMap<Address, usize>,
    /// The entities that the rules did not see, since they wait for a value.
    unseen: HashSet<Address>,
    /// The warnings of the rules, if nothing at all was unknown to them, not even a computed field.
    final_warnings: Option<Vec<Problem>>,
}

/// What the rules say of some entities that have become known.
#[derive(Default)]
pub(super) struct Ruling {
    pub errors: Vec<Problem>,
    pub refused: HashSet<Address>,
}

impl Rules {
    /// `findings` are what the rules have found in the view.
    pub fn new(view: Evaluation, findings: Vec<Problem>) -> Rules {
        let slots = view.program().order().iter().flat_map(|node| view.slots(*node));
        let slots = slots.filter(|slot| view.sort(*slot).is_some_and(Sort::is_in_result));
        let slots = slots.map(|slot| (view.address(slot), slot)).collect();
        let unseen = entries_for_rules(&view).into_iter().filter(|entry| !entry.value.is_known());
        let unseen = unseen.filter(|entry| matches!(entry.sort, Sort::Entity(_))).map(|entry| entry.address).collect();
        let final_warnings = view.entries().iter().all(|entry| entry.value.is_known()).then_some(findings);
        Rules { view: Mutex::new(view), slots, unseen, final_warnings }
    }

    fn view(&self) -> MutexGuard<'_, Evaluation> {
        self.view.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the rules must see an entity before a provider is called for it.
    pub fn has_not_seen(&self, address: &Address) -> bool {
        self.unseen.contains(address)
    }

    /// Puts a value, with its paths absolute, into what the rules see from now on. It gives the value that was there.
    pub fn learn(&self, address: &Address, value: Value) -> Option<Value> {
        let (slot, mut view) = (*self.slots.get(address)?, self.view());
        let before = view.value(slot).cloned();
        view.settle(slot, value);
        before
    }

    /// Runs the rules once for all these entities.
    ///
    /// The plan had no error, so each error now comes from a value that was unknown. It refuses the entity that it is
    /// about. If it is about none of these, it cannot be told which is at fault, and all are refused.
    pub fn judge(&self, registry: &Registry, entities: Vec<(Address, Value)>) -> Ruling {
        let before: HashMap<String, (Address, Option<Value>)> = entities
            .into_iter()
            .map(|(address, value)| (address.to_string(), (address.clone(), self.learn(&address, value))))
            .collect();
        let mut ruling = Ruling::default();
        let mut refuses_all = false;
        let findings = registry.run_rules(&self.view());
        for error in findings.into_iter().filter(Problem::is_error) {
            match error.subject().and_then(|subject| before.get(subject)) {
                Some((address, _)) => {
                    ruling.refused.insert(address.clone());
                    ruling
                        .errors
                        .push(error.note("a value that the plan did not know causes this, so it is not applied"));
                }
                None => {
                    refuses_all = true;
                    ruling
                        .errors
                        .push(error.note("values that the plan did not know cause this, so they are not applied"));
                }
            }
        }
        for (address, value) in before.into_values() {
            if refuses_all || ruling.refused.contains(&address) {
                self.learn(&address, value.unwrap_or_default());
                ruling.refused.insert(address);
            }
        }
        ruling
    }

    /// What the rules find once an apply has succeeded and every computed field is known. It is too late for an error.
    pub fn closing_warnings(&self, registry: &Registry) -> Vec<Problem> {
        let findings = self.final_warnings.clone().unwrap_or_else(|| registry.run_rules(&self.view()));
        findings.into_iter().map(Problem::warning).collect()
    }
}
