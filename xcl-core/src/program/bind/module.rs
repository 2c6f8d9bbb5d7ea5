//! Checks every declaration of a module, a file to a thread, and the files of variables beside the root.

use std::sync::Arc;

use super::{Checker, Findings};
use crate::base::address::Name;
use crate::base::parallel;
use crate::base::text::clip;
use crate::diagnostic::{Code, Problem};
use crate::program::bindings::Bindings;
use crate::program::module::{CheckedFile, Module};
use crate::program::resolve::Resolver;
use crate::schema::{Schema, Sort};
use crate::syntax::ast::{Content, File};

/// What checking one file of a module gives.
struct Checked {
    bindings: Bindings,
    /// For each of its declarations.
    findings: Vec<Findings>,
    problems: Vec<Problem>,
}

/// `used` has the modules that this one uses, and `path` the modules that its problems are said to be in.
pub(in crate::program) fn check_module(
    schema: &Schema,
    used: &[Module],
    module: &mut Module,
    path: &Arc<[Name]>,
    problems: &mut Vec<Problem>,
) {
    let resolver = Resolver { schema, scope: &module.scope, modules: used };
    let checked = parallel::map(0..module.files.len(), |file| check_file(module, file, resolver, path));
    let mut declarations = module.scope.declarations.iter_mut();
    for (file, checked) in module.files.iter_mut().zip(checked) {
        file.bindings = checked.bindings;
        problems.extend(checked.problems);
        for (findings, declaration) in checked.findings.into_iter().zip(&mut declarations) {
            declaration.faulty |= findings.faulty;
            declaration.edges = findings.edges;
            if let Some(depends_on) = findings.depends_on {
                declaration.depends_on = depends_on;
            }
        }
    }
}

fn check_file(module: &Module, file: usize, resolver: Resolver<'_>, path: &Arc<[Name]>) -> Checked {
    let first_of =
        |file| module.scope.declarations.partition_point(|declaration| (declaration.position.file as usize) < file);
    let parsed = &module.files[file].parsed;
    let mut checker = Checker::new(resolver.schema, Some(resolver), &parsed.source, parsed.ids);
    let mut findings = Vec::new();
    let mut problems = Vec::new();
    for site in (first_of(file)..first_of(file + 1)).filter_map(|declaration| module.site(declaration)) {
        findings.push(checker.declaration(site));
        let address = || site.declaration.address(resolver.schema, path);
        problems.extend(checker.problems.drain(..).map(|problem| site.declaration.claim(problem, address)));
    }
    Checked { bindings: checker.finish().0, findings, problems }
}

/// A file of variables holds attributes, and no references.
pub(in crate::program) fn check_variable_file(
    schema: &Schema,
    root: &Module,
    file: File,
    problems: &mut Vec<Problem>,
) -> CheckedFile {
    let mut checker = Checker::new(schema, None, &file.source, file.ids);
    for item in &file.body.items {
        match &item.content {
            Content::Attribute(attribute) => {
                let variable = root.scope.find(Sort::Variable, &item.name).and_then(|index| root.site(index));
                checker.expression(&attribute.expr, !variable.is_some_and(|variable| variable.is_plain_variable()));
            }
            Content::Block(_) => {
                let message =
                    format!("`{}` is a block, and a file of variables holds only attributes", clip(&item.name));
                problems.push(Problem::new(Code::UnknownBlock, message).at(&file.source, item.head));
            }
        }
    }
    let (bindings, found) = checker.finish();
    problems.extend(found);
    CheckedFile { bindings, ..CheckedFile::unchecked(file) }
}
