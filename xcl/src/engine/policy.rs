//! The program's policies, which see each plan before anything is changed.

use std::collections::HashMap;

use xcl_core::diagnostic::Problem;
use xcl_core::finding::problem_of;
use xcl_core::run::{Entry, Evaluation, Places};

use crate::{Address, Finding, Plan};

/// What the policies find in a plan. `written` is the configuration, which a destroy may lack.
pub(super) fn judge(plan: &Plan, written: Option<&Evaluation>) -> Vec<Problem> {
    let registry = &plan.work.registry;
    let findings: Vec<Finding> = registry.policies.iter().flat_map(|policy| policy(plan)).collect();
    if findings.is_empty() {
        return Vec::new();
    }
    let mut entries: HashMap<Address, Entry> =
        written.into_iter().flat_map(Evaluation::entries).map(|entry| (entry.address.clone(), entry)).collect();
    // A finding may quote a secret of a resource as the plan has it.
    for resource in plan.resources().iter().chain(plan.unchanged_resources()) {
        let (address, value) = (resource.address(), resource.after().or(resource.before()));
        let (Some(sort), Some(value)) = (registry.schema.sort_of(address), value) else { continue };
        let node = entries.get(address).and_then(|entry| entry.node);
        entries.insert(address.clone(), Entry { address: address.clone(), sort, value: value.clone(), node });
    }
    let places = written.map(|evaluation| Places::new(evaluation.program().clone()));
    findings.into_iter().map(|finding| problem_of(finding, places.as_ref(), |address| entries.get(address))).collect()
}
