//! Checks every declaration of a unit, a file to a thread.

use std::sync::Arc;

use super::Checker;
use crate::diagnostic::Problem;
use crate::parallel;
use crate::program::resolve::Resolver;
use crate::program::{Declaration, Unit};
use crate::schema::Schema;
use crate::syntax::ast::Content;
use crate::value::Str;

pub(in crate::program) fn check_unit(
    schema: &Schema,
    units: &[Unit],
    unit: &mut Unit,
    modules: &Arc<[Str]>,
    problems: &mut Vec<Problem>,
) {
    let Unit { files, scope } = unit;
    let resolver = Resolver { schema, scope, units };
    let checked = parallel::map(files.iter_mut().enumerate(), |(index, file)| {
        let start = |index| scope.declarations.partition_point(|declaration| (declaration.file as usize) < index);
        let (mut checker, mut problems) = (Checker::new(schema, Some(resolver), &file.source), Vec::new());
        let check = |declaration: &Declaration| {
            if let Content::Block(block) = &mut file.body.items[declaration.item as usize].content {
                checker.damaged = block.body.damaged;
                checker.body(schema.body(declaration.sort), &mut block.body, 0);
            }
            let faulty = std::mem::take(&mut checker.broken) || checker.problems.iter().any(Problem::is_error);
            problems.extend(checker.problems.drain(..).map(|found| found.entity(declaration.address(schema, modules))));
            (checker.edges.drain(..).collect(), checker.depends_on.take(), faulty)
        };
        let findings: Vec<_> = scope.declarations[start(index)..start(index + 1)].iter().map(check).collect();
        problems.extend(checker.finish());
        (findings, problems)
    });
    let mut declarations = scope.declarations.iter_mut();
    for (findings, found) in checked {
        problems.extend(found);
        for ((edges, depends_on, faulty), declaration) in findings.into_iter().zip(&mut declarations) {
            declaration.faulty |= faulty;
            declaration.edges = edges;
            if let Some(depends_on) = depends_on {
                declaration.depends_on = depends_on;
            }
        }
    }
}
