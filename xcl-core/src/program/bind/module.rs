//! Checks every declaration of a module, on several threads, and the files of variables beside the root.

use std::ops::Range;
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

/// A file is checked in at most this many pieces, since each has tables for the whole file.
const MOST_PIECES: usize = 8;
/// The fewest declarations of a piece, the last aside.
const SMALLEST_PIECE: usize = 500;

/// Some declarations of one file, which one thread checks.
struct Piece {
    file: usize,
    declarations: Range<usize>,
}

/// What checking a piece gives.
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
    let pieces = pieces(module);
    let checked = parallel::map(pieces.iter(), |piece| check_piece(module, piece, resolver, path));
    for (piece, checked) in pieces.into_iter().zip(checked) {
        module.files[piece.file].bindings.add(checked.bindings);
        problems.extend(checked.problems);
        for (findings, declaration) in
            checked.findings.into_iter().zip(&mut module.scope.declarations[piece.declarations])
        {
            declaration.faulty |= findings.faulty;
            declaration.edges = findings.edges;
            if let Some(depends_on) = findings.depends_on {
                declaration.depends_on = depends_on;
            }
        }
    }
}

/// At least one piece for each file. A file is cut only before an entity: a validation or a setting reads what was bound
/// for the declarations before it.
fn pieces(module: &Module) -> Vec<Piece> {
    let declarations = &module.scope.declarations;
    let (mut pieces, mut start) = (Vec::with_capacity(module.files.len()), 0);
    for file in 0..module.files.len() {
        let end = declarations.partition_point(|declaration| declaration.position.file as usize <= file);
        let size = (end - start).div_ceil(MOST_PIECES).max(SMALLEST_PIECE);
        while let Some(cut) = (start + size..end).find(|at| matches!(declarations[*at].sort, Sort::Entity(_))) {
            pieces.push(Piece { file, declarations: start..cut });
            start = cut;
        }
        pieces.push(Piece { file, declarations: start..end });
        start = end;
    }
    pieces
}

fn check_piece(module: &Module, piece: &Piece, resolver: Resolver<'_>, path: &Arc<[Name]>) -> Checked {
    let parsed = &module.files[piece.file].parsed;
    let mut checker = Checker::new(resolver.schema, Some(resolver), &parsed.source, parsed.ids);
    let mut findings = Vec::with_capacity(piece.declarations.len());
    let mut problems = Vec::new();
    for site in piece.declarations.clone().filter_map(|declaration| module.site(declaration)) {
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
