//! Checks every declaration of a module, on several threads, and the files of variables beside the root.

use std::ops::Range;
use std::sync::Arc;

use super::{Checker, Findings, exposure};
use crate::base::address::Name;
use crate::base::parallel;
use crate::base::source::Span;
use crate::base::text::clip;
use crate::diagnostic::{Code, Problem};
use crate::program::module::{Declaration, Module};
use crate::program::resolve::Resolver;
use crate::schema::{Schema, Sort};
use crate::syntax::ast::Content;

/// How many declarations a thread takes at a time.
const PIECE: usize = 128;

/// What checking some declarations gives.
struct Checked {
    /// For each of the declarations.
    findings: Vec<Findings>,
    problems: Vec<Problem>,
    /// The spans that excerpts may show.
    plain: Vec<Span>,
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
    let pieces = pieces(&module.scope.declarations);
    let checked = parallel::map(pieces.into_iter(), |piece| check_piece(module, piece, resolver, path));
    let (mut index, mut plain) = (0, Vec::new());
    for piece in checked {
        problems.extend(piece.problems);
        plain.extend(piece.plain);
        for findings in piece.findings {
            keep(module, index, findings);
            index += 1;
        }
    }
    exposure::expose(&module.sources, plain);
}

/// Cuts the declarations into ranges. Each starts at an entity, since checking a validation or a setting reads what was
/// bound for the declarations before it.
fn pieces(declarations: &[Declaration]) -> Vec<Range<usize>> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    while start < declarations.len() {
        let cut = (start + PIECE..declarations.len()).find(|at| matches!(declarations[*at].sort, Sort::Entity(_)));
        let end = cut.unwrap_or(declarations.len());
        pieces.push(start..end);
        start = end;
    }
    pieces
}

fn check_piece(module: &Module, piece: Range<usize>, resolver: Resolver<'_>, path: &Arc<[Name]>) -> Checked {
    let mut checker = Checker::new(resolver.schema, Some(resolver), &module.sources, &module.bindings);
    let mut findings = Vec::with_capacity(piece.len());
    let mut problems = Vec::new();
    for site in piece.filter_map(|declaration| module.site(declaration)) {
        findings.push(checker.declaration(site));
        let address = || site.declaration.address(resolver.schema, path);
        problems.extend(checker.problems.drain(..).map(|problem| site.declaration.claim(problem, address)));
    }
    Checked { findings, problems, plain: checker.plain }
}

/// Stores what was found of the declaration at an index.
fn keep(module: &mut Module, index: usize, findings: Findings) {
    if !findings.misplaced.is_empty()
        && let Some(head) = module.site(index).map(|site| site.item.head)
    {
        module.misplaced.entry(head).or_default().extend(findings.misplaced);
    }
    let declaration = &mut module.scope.declarations[index];
    declaration.faulty |= findings.faulty;
    declaration.edges = findings.edges;
    if let Some(depends_on) = findings.depends_on {
        declaration.depends_on = depends_on;
    }
}

/// A file of variables holds attributes, and no references.
pub(in crate::program) fn check_variable_files(
    schema: &Schema,
    root: &Module,
    files: &Module,
    problems: &mut Vec<Problem>,
) {
    let mut checker = Checker::new(schema, None, &files.sources, &files.bindings);
    for item in files.files.iter().flat_map(|file| &file.parsed.body.items) {
        match &item.content {
            Content::Attribute(attribute) => {
                let variable = root.scope.find(Sort::Variable, &item.name).and_then(|index| root.site(index));
                let is_plain = variable.is_some_and(|variable| variable.is_plain_variable());
                if is_plain {
                    attribute.expr.walk(&mut |part| checker.expose_keys(part));
                }
                checker.expression(&attribute.expr, !is_plain);
            }
            Content::Block(_) => {
                let message =
                    format!("`{}` is a block, and a file of variables holds only attributes", clip(&item.name));
                problems.push(Problem::new(Code::UnknownBlock, message).at(&files.sources, item.head));
            }
        }
    }
    problems.extend(checker.finish());
}
