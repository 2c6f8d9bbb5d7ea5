//! Whether a plan is about to destroy the resources of another project or environment.

use std::collections::HashSet;

use xcl_core::diagnostic::{Code, Problem};
use xcl_core::program::Selector;
use xcl_core::run::Evaluation;

use crate::engine::origin::Origin;
use crate::engine::state::records::State;
use crate::{Action, Plan};

/// Marks a plan that is foreign, and gives the warning for it. `whole` is all of its configuration.
pub(super) fn check(plan: &mut Plan, origin: &Origin, whole: &Evaluation, state: &State) -> Option<Problem> {
    if plan.summary().count(Action::Delete) + plan.summary().count(Action::Replace) == 0 {
        return None;
    }
    let remembered = state.applied_from();
    plan.applied_from = origin.is_elsewhere(remembered).then(|| remembered.path.clone());
    plan.foreign = origin.differences(remembered);
    if shares_no_resource(whole, state) {
        plan.foreign.push("the state holds none of this configuration's resources".to_owned());
    }
    plan.is_for_another_project().then(|| problem(plan).warning())
}

/// Whether a configuration has resources, and a state has none of them.
fn shares_no_resource(whole: &Evaluation, state: &State) -> bool {
    let (program, saved) = (whole.program(), state.resources());
    let nodes = || program.order().iter().copied();
    let is_resource = |node: &usize| program.sort(*node).is_some_and(|sort| program.schema().is_resource(sort));
    // Where a lookup was not read, some instances are not known. Then only blocks can be compared.
    if nodes().flat_map(|node| whole.slots(node)).any(|slot| whole.is_faulty(slot)) {
        let blocks = nodes().filter(is_resource).map(|node| Selector::of_block(&program.address(node)));
        let blocks: HashSet<Selector> = blocks.collect();
        return !blocks.is_empty() && !saved.iter().any(|record| blocks.contains(&Selector::of_block(&record.address)));
    }
    let resources = whole.entries().into_iter().filter(|entry| program.schema().is_resource(entry.sort));
    let resources: HashSet<_> = resources.map(|entry| entry.address).collect();
    !resources.is_empty() && !saved.iter().any(|record| resources.contains(&record.address))
}

/// What is wrong with a foreign plan.
pub(crate) fn problem(plan: &Plan) -> Problem {
    let message = "this plan is foreign: it destroys resources that may be another project's or environment's";
    let problem = plan.foreign.iter().fold(Problem::new(Code::State, message), Problem::note);
    problem.note("each project and each environment needs a state of its own, which --state names")
}
