//! Checks every declaration of a unit, a file to a thread.

use std::sync::Arc;

use super::Checker;
use crate::base::address::Name;
use crate::base::parallel;
use crate::base::text::clip;
use crate::diagnostic::Code;
use crate::diagnostic::Problem;
use crate::program::Program;
use crate::program::resolve::Resolver;
use crate::program::{Declaration, Unit};
use crate::schema::Schema;
use crate::schema::Sort;
use crate::syntax::ast::Content;

pub(in crate::program) fn check_unit(
    schema: &Schema,
    units: &[Unit],
    unit: &mut Unit,
    modules: &Arc<[Name]>,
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

/// Checks the references of a file of variables, which may have none. It must run before the file is evaluated.
pub(in crate::program) fn check_variable_files(program: &mut Program) {
    let root = &program.units[program.instances[0].unit];
    for file in &mut program.variable_files {
        let mut checker = Checker::new(&program.schema, None, &file.source);
        for item in &mut file.body.items {
            let is_plain =
                root.scope.find(Sort::Variable, &item.name).is_some_and(|index| root.is_plain_variable(index));
            match &mut item.content {
                Content::Attribute(attribute) => checker.expression(&mut attribute.expr, !is_plain),
                Content::Block(_) => {
                    let problem = Problem::new(
                        Code::UnknownBlock,
                        format!("`{}` is a block, and a file of variables holds only attributes", clip(&item.name)),
                    );
                    program.problems.push(problem.at(&file.source, item.head));
                }
            }
        }
        program.problems.extend(checker.finish());
    }
}
