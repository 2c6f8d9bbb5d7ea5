//! Converts a file to another format, and makes sure that the new text loads to equal values.

use std::path::Path;
use std::sync::Arc;

use super::comments::Comments;
use super::hcl::Printer;
use super::outline::Outliner;
use crate::base::format::{Format, is_language_file};
use crate::base::source::Source;
use crate::base::text::clip;
use crate::diagnostic::{Code, Diagnostic, Error, Problem, Severity, conclude, failure};
use crate::host::Host;
use crate::program::resolve::Resolver;
use crate::program::{Inputs, Program, Root, address_of, parse_alone};
use crate::render::purpose::Purpose;
use crate::resource::without_positions;
use crate::run::{self, Evaluation};
use crate::schema::{Schema, Struct};
use crate::syntax::ast::{Body, Content, ExprKind, File};
use crate::value::Value;

/// What a file comes to by itself. It may lack required fields, since it may be one layer of several.
struct Loaded {
    program: Arc<Program>,
    values: Vec<(String, Value)>,
    missing: Vec<(Option<String>, Option<String>)>,
}

/// The text that the file `from` has in the format of `to`, with warnings.
pub fn convert(schema: &Arc<Schema>, host: &Host, from: &Path, to: &Path) -> Result<(String, Vec<Diagnostic>), Error> {
    let format = Format::of_path(to);
    check_formats(from, to).map_err(Problem::into_error)?;
    let old = host.open(from, 0).map_err(Problem::into_error)?;
    let before = load(schema, host, old.clone())?;
    let (file, _) = parse_alone(schema, &host.limits, old.clone());
    let text = write(&before.program, &file, format).map_err(Problem::into_error)?;
    // It is tried where the old file lies, so that its relative paths are the same.
    let new = Source::new(Some(to.to_owned()), &old.directory.join("-"), 0, text.clone());
    let after = load(schema, host, new).map_err(|error| would_differ(format, error.diagnostics()[0].message()))?;
    if let Some((address, _)) = before
        .values
        .iter()
        .zip(&after.values)
        .find(|(old, new)| old.0 != new.0 || !old.1.is_same(&new.1))
        .map(|(old, _)| old)
    {
        return Err(would_differ(format, &format!("`{}` would have another value", clip(address))));
    }
    if before.values.len() != after.values.len() || before.missing != after.missing {
        return Err(would_differ(format, "it would not set the same fields"));
    }
    let mut warnings = Vec::new();
    if format == Format::Hcl {
        warn_of_tables(schema, schema.settings_body(), &file.body, &old, &mut warnings);
    }
    Ok((text, conclude(warnings, &host.limits)?))
}

fn check_formats(from: &Path, to: &Path) -> Result<(), Problem> {
    let refuse = |why: &str| Err(Problem::new(Code::NoText, format!("cannot convert to {}: {why}", to.display())));
    let has_templates = |path: &Path| Format::of_path(path) != Format::Hcl && is_language_file(path);
    match Format::of_path(to) {
        format if format == Format::of_path(from) => refuse(&format!("both files are {format}")),
        _ if has_templates(from) || has_templates(to) => {
            refuse("only HCL and data files are converted, and a name such as main.xcl.json is neither")
        }
        format => format.why_left_out().map_or(Ok(()), |why| refuse(&why)),
    }
}

fn load(schema: &Arc<Schema>, host: &Host, source: Arc<Source>) -> Result<Loaded, Error> {
    let program = Arc::new(Program::read(schema.clone(), host.clone(), Root::Text(source), &Inputs::default()));
    let mut evaluation = Evaluation::complete(program.clone(), run::Purpose::Validate);
    let is_missing = |found: &Diagnostic| matches!(found.code(), Code::MissingAttribute | Code::MissingBlock);
    let mut missing = Vec::new();
    if let Err(error) = evaluation.conclude() {
        let errors = || error.diagnostics().iter().filter(|found| found.severity() == Severity::Error);
        if !errors().all(is_missing) {
            return Err(failure(
                errors().filter(|found| !is_missing(found)).map(|found| Problem(Box::new(found.clone()))).collect(),
            ));
        }
        missing.extend(errors().map(|found| (found.entity().map(String::from), found.field().map(String::from))));
    }
    let entries = evaluation.entries().into_iter();
    let mut values: Vec<_> =
        entries.map(|entry| (entry.address.to_string(), without_positions(&entry.value))).collect();
    values.sort_by(|a, b| a.0.cmp(&b.0));
    missing.sort();
    Ok(Loaded { program, values, missing })
}

fn write(program: &Program, file: &File, format: Format) -> Result<String, Problem> {
    let (schema, source, comments) = (&*program.schema, &file.source, Comments::of(file));
    if format == Format::Hcl {
        let resolver = Resolver { schema, scope: &program.root().scope, modules: &program.modules };
        return Printer { source, resolver, comments }.file(&file.body);
    }
    let mut outliner = Outliner { schema, source, format, purpose: Purpose::Conversion, comments };
    let members = outliner.file(&file.body)?;
    super::print(format, &members, &outliner.comments.rest())
}

fn would_differ(format: Format, why: &str) -> Error {
    Problem::new(Code::NoText, format!("as {format}, the file would not load to the same values"))
        .note(why)
        .into_error()
}

/// Warns of each table that becomes an object. As a layer, a table merges key by key, and an object replaces.
fn warn_of_tables(
    schema: &Schema,
    fields: Option<&Struct>,
    body: &Body,
    source: &Arc<Source>,
    warnings: &mut Vec<Problem>,
) {
    for item in &body.items {
        let field = fields.and_then(|fields| fields.field(&item.name)).map(|(_, field)| field);
        match &item.content {
            Content::Attribute(attribute)
                if matches!(attribute.expr.kind, ExprKind::Object(_)) && !field.is_some_and(|field| field.merge) =>
            {
                let message = format!("as a layer, `{}` now replaces the value of earlier layers", clip(&item.name));
                let problem = Problem::new(Code::InvalidValue, message).warning().at(source, item.head);
                warnings.push(problem.note("a table merges key by key, and an object of HCL does not"));
            }
            Content::Attribute(_) => {}
            Content::Block(block) => {
                let inner = match field {
                    Some(field) => schema.block_struct(field, block),
                    None => address_of(schema, item).map(|(sort, _)| schema.body(sort)),
                };
                warn_of_tables(schema, inner, &block.body, source, warnings);
            }
        }
    }
}
