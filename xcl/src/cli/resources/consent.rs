//! On what grounds a plan is carried out, and what each ground covers.

use std::io::{self, IsTerminal};

use xcl_core::diagnostic::Problem;

use crate::cli::terminal::{Outcome, Stop, note};
use crate::engine::foreign;
use crate::{Action, Code, Plan};

/// How many of the resources that would be destroyed are named in a refusal.
const MOST_NAMED: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Consent {
    /// The user is asked.
    Question,
    /// `--yes` was given before anyone saw the plan.
    InAdvance,
    /// It is a saved plan.
    Reviewed,
}

/// Refuses a plan that needs more than `--yes`. No flag carries out a foreign plan.
pub(super) fn check_unseen(plan: &Plan, allow_destroy: bool) -> Result<(), Problem> {
    if plan.is_for_another_project() {
        return Err(foreign::problem(plan).note("nothing was changed, since --yes does not carry out such a plan").note(
            "if it is what you mean, run it on a terminal and answer the question, or save it with `plan --out` and apply that",
        ));
    }
    let doomed: Vec<_> = plan.destroyed_unasked().collect();
    if allow_destroy || plan.is_destroy() || doomed.is_empty() {
        return Ok(());
    }
    let mut problem = Problem::new(Code::Cancelled, "this plan destroys resources, which --yes alone does not allow");
    for resource in doomed.iter().take(MOST_NAMED) {
        let verb = if resource.action() == Action::Replace { "replace" } else { "delete" };
        problem =
            problem.note(format!("it would {verb} {}: {}", resource.address(), resource.reason().unwrap_or_default()));
    }
    if doomed.len() > MOST_NAMED {
        problem = problem.note(format!("and {} more, which `plan` shows", doomed.len() - MOST_NAMED));
    }
    Err(problem.note("nothing was changed; if it is what you mean, add --allow-destroy"))
}

pub(super) fn confirm(plan: &Plan) -> Outcome {
    let refused = |why| Err(Stop::from(Problem::new(Code::Cancelled, why).note("nothing was changed")));
    if !io::stdin().is_terminal() {
        return refused("there is no terminal to ask on; pass --yes to go ahead");
    }
    let stakes = match plan.destroyed().count() {
        0 => "Nothing will be destroyed".to_owned(),
        1 => "1 resource will be DESTROYED".to_owned(),
        count => format!("{count} resources will be DESTROYED"),
    };
    note(&format!("\n{stakes}. Go ahead? Only `yes` or `y` does: "));
    let mut answer = String::new();
    let _ = io::stdin().read_line(&mut answer);
    if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
        Ok(())
    } else {
        refused("the plan was not confirmed")
    }
}
