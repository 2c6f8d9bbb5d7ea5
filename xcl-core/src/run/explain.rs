//! Says where a value came from, when the expression that it stands in does not show that.

use super::body::Explain;
use super::inputs::{Supplier, value_of};
use super::locate::locate;
use super::slots::State;
use super::view::View;
use crate::base::path::Segment;
use crate::base::source::{Giver, Sources};
use crate::diagnostic::Problem;
use crate::program::bindings::Target;
use crate::schema::{Role, Sort};
use crate::syntax::ast::{Expr, ExprKind, Step};

/// How many references are followed back, through locals and modules, to the values that variables were given.
const MOST_FOLLOWED: usize = 16;

/// Where a variable's value was given.
#[derive(Clone, Copy)]
pub(super) enum GivenAt<'a> {
    /// In a file of variables, or as a default.
    File(&'a dyn Sources, &'a Expr),
    /// In the block of a module, whose expression has this view.
    Input(&'a dyn Sources, &'a Expr, View<'a>),
    /// In the environment or by the application.
    Outside(&'a Giver),
}

impl<'a> View<'a> {
    /// `None` for a variable that has its default.
    pub fn given_at(&self, variable: usize) -> Option<GivenAt<'a>> {
        let Some(block) = self.slots.modules[self.slots[variable].module].block else {
            return Some(match &self.given.get(&variable)?.supplier {
                Supplier::File { file, item } => {
                    let all = &self.program.variable_files;
                    GivenAt::File(&all.sources, &all.files[*file].parsed.body.items[*item].attribute()?.expr)
                }
                Supplier::Outside(giver) => GivenAt::Outside(giver),
            });
        };
        let name = &self.program.declaration(self.slots[variable].node)?.name;
        self.slots[block].value.unmarked().get(name)?;
        let site = self.program.site(self.slots[block].node)?;
        let (input, _) = locate(&site.body.attribute("variables")?.expr, &[Segment::Field(name.clone())], false);
        let outside = View { module: self.slots[block].module, bindings: site.bindings, each: None, ..*self };
        Some(GivenAt::Input(site.sources, input, outside))
    }

    /// What the references in an expression name, each with the steps that follow its address.
    fn targets<'e>(&self, expr: &'e Expr) -> Vec<(Target, &'e [Step])> {
        let mut targets = Vec::new();
        expr.walk(&mut |expr| {
            if let ExprKind::Reference(reference) = &expr.kind
                && let Some(target) = self.bindings.target(reference)
            {
                targets.push((target, &reference.steps[target.steps.into()..]));
            }
        });
        targets
    }

    /// `seen` has the slots that were followed so far.
    fn trace(&self, expr: &Expr, mut problem: Problem, seen: &mut Vec<usize>) -> Problem {
        for (target, _) in self.targets(expr) {
            let slot = self.slot(target.declaration);
            let node = self.slots[slot].node;
            if !matches!(self.program.sort(node), Some(Sort::Variable | Sort::Local)) {
                continue;
            }
            let Some(site) = self.program.site(node) else { continue };
            if seen.len() >= MOST_FOLLOWED || seen.contains(&slot) {
                continue;
            }
            seen.push(slot);
            if let Some(local) = site.item.attribute() {
                problem = View { bindings: site.bindings, ..*self }.trace(&local.expr, problem, seen);
                continue;
            }
            let given = format!("variable.{} is given its value", site.declaration.name);
            problem = match self.given_at(slot) {
                Some(GivenAt::File(sources, expr)) => problem.labelled(sources, expr.span, format!("{given} here")),
                Some(GivenAt::Input(sources, expr, outside)) => {
                    outside.trace(expr, problem.labelled(sources, expr.span, format!("{given} here")), seen)
                }
                Some(GivenAt::Outside(giver)) => {
                    problem.note(format!("variable.{} has {}", site.declaration.name, value_of(giver)))
                }
                None => problem,
            };
        }
        problem
    }
}

impl Explain for View<'_> {
    fn why_null(&self, expr: &Expr) -> Option<String> {
        self.targets(expr).into_iter().rev().find_map(|(target, mut steps)| {
            let mut slot = self.slot(target.declaration);
            if let Some(instance) = self.picked(slot, steps.first()) {
                slot = instance;
                steps = &steps[1..];
            }
            let address = self.slots.address(self.program, slot);
            if self.slots[slot].state == State::Disabled {
                return Some(format!("{address} is disabled, so what it holds reads as null"));
            }
            let name = steps.first()?.name()?;
            let (_, field) = self.program.schema.body(self.program.sort(self.slots[slot].node)?).field(name)?;
            let is_unset = field.role == Role::Computed && self.slots[slot].value.field(name).is_null();
            is_unset.then(|| format!("{address}.{name} is computed, and is null until a provider sets it"))
        })
    }

    fn add_origins(&self, expr: &Expr, problem: Problem) -> Problem {
        self.trace(expr, problem, &mut Vec::new())
    }
}
