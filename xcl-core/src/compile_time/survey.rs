//! Reads a configuration without its Rust types, and lists what is left for them to decide.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::Seen;
use super::kinds::{Against, Kinds, Reading, read};
use super::row::{Row, Rows, fitting_scalars};
use crate::base::address::name_fault;
#[cfg(feature = "data")]
use crate::base::format::Format;
use crate::base::limits::Limits;
use crate::base::source::{Source, Sources, Span};
use crate::base::text::{clip, quote};
use crate::base::words::DISABLED;
use crate::diagnostic::{Code, Diagnostic, Problem, Severity, printable};
use crate::expr::{Budget, Evaluator, NoReferences, Reach};
use crate::host::Host;
use crate::program::module::Site;
use crate::run::{Evaluation, Purpose};
use crate::schema::{SETTINGS, Schema, Sort};
use crate::syntax::ast::{Block, Content, Expr, ExprKind, Item, Reference, Step, StepKind};
use crate::value::Value;
use crate::value::meta::BUILT_IN;

/// A value that functions build is left unchecked if it is larger than this.
const LARGEST: u64 = 16 << 10;

/// What the macro emits.
#[derive(Default)]
pub struct Survey {
    /// The table, in source order.
    pub rows: Vec<Row>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

struct Surveyor<'a> {
    sources: &'a dyn Sources,
    /// Whether the block is certain to be evaluated; if not, its values are not looked at.
    evaluated: bool,
    budget: &'a mut Budget,
    problems: &'a mut Vec<Problem>,
}

fn may_be_disabled(block: &Block) -> bool {
    block.body.attribute(DISABLED).is_some()
}

/// Surveys the configuration at a path, once for each way in which the types may have it read. The error is about one
/// of their names.
pub fn survey(host: Host, path: &Path, against: Against<'_>) -> Result<Vec<Survey>, (usize, String)> {
    Ok(read(host, path, against)?.into_iter().map(|reading| survey_reading(reading, against)).collect())
}

fn survey_reading(Reading { program, positions, assumptions }: Reading, against: Against<'_>) -> Survey {
    let program = Arc::new(program);
    let kinds = Kinds { schema: &program.schema, titles: against.titles(), positions };
    let mut evaluation = Evaluation::complete(program.clone(), Purpose::Compile);
    let (mut rows, mut problems, mut budget) =
        (Rows::new(), Vec::new(), Budget::new(&Limits::DEFAULT, program.order().len()));
    for (keyword, is_setting) in assumptions {
        let seen = Seen::Assumed(kinds.settings().unwrap_or_default(), is_setting);
        rows.push(((0, 0), Row::new("", keyword, seen, Vec::new())));
    }
    // A module's text is checked once, and in full if any use of it is certain to be evaluated.
    let mut nodes = program.order().to_vec();
    nodes.sort_by_key(|node| !evaluation.was_evaluated(*node));
    let mut done = HashSet::default();
    for node in nodes {
        let Some(site) =
            program.site(node).filter(|site| done.insert(std::ptr::from_ref(site.declaration)) && !site.body.damaged)
        else {
            continue;
        };
        let mut surveyor = Surveyor {
            sources: site.sources,
            evaluated: evaluation.was_evaluated(node),
            budget: &mut budget,
            problems: &mut problems,
        };
        surveyor.references(site, &kinds, &mut rows);
        if let Sort::Entity(kind) = site.declaration.sort {
            let items = site.body.items.iter().filter(|item| !BUILT_IN.contains(&item.name.as_str()));
            let seen =
                Seen::Entity(kinds.positions[kind as usize], !site.declaration.name.is_empty(), surveyor.evaluated);
            let parts = surveyor.items(items);
            let row = Row {
                text: kinds.subtype(kind as usize),
                ..surveyor.row(site.item.head, &site.item.name, seen, parts)
            };
            rows.push(surveyor.ranked(site.item.head, row));
            if let Some(why) = name_fault(&site.declaration.name).filter(|_| !site.declaration.name.is_empty()) {
                let message = format!("{} is not a valid name; {why}", quote(&clip(&site.declaration.name)));
                let seen = Seen::UnusualName(kinds.positions[kind as usize]);
                rows.push(surveyor.ranked(site.item.head, surveyor.row(site.item.head, &message, seen, Vec::new())));
            }
        } else if let (Sort::Settings, Some(position)) = (site.declaration.sort, kinds.settings()) {
            let parts = surveyor.items(site.body.items.iter());
            let seen = Seen::Settings(position, program.schema.is_single_file);
            rows.push(((0, 0), surveyor.row(site.item.head, "", seen, parts)));
        }
    }
    problems.into_iter().for_each(|problem| evaluation.add(problem));
    let files = program.modules.iter().flat_map(|module| &module.files).map(|file| &file.parsed);
    #[cfg(feature = "data")]
    {
        // The block that gathers the settings stands in a second file with the first file's source.
        let mut seen = HashSet::default();
        for file in files.clone().filter(|file| file.source.format != Format::Hcl && seen.insert(file.source.id)) {
            super::survey_data::survey(&file.source, against, &mut rows);
        }
    }
    let files = files.chain(program.variable_files.files.iter().map(|file| &file.parsed));
    let sources: Vec<&Arc<Source>> = files.map(|file| &file.source).collect();
    if let Err(error) = evaluation.conclude() {
        add_problems(&mut rows, error.diagnostics(), &sources, &kinds);
    }
    rows.sort_by_key(|(place, _)| *place);
    Survey {
        rows: rows.into_iter().map(|(_, row)| row).collect(),
        files: sources.iter().map(|source| source.absolute.as_str().into()).collect(),
    }
}

/// Adds a row for each error that loading is certain to report too.
fn add_problems(rows: &mut Rows, diagnostics: &[Diagnostic], sources: &[&Arc<Source>], kinds: &Kinds<'_>) {
    // The program may raise the limits of `Limits`.
    let is_adjustable = |found: &Diagnostic| found.code() == Code::Limit && !found.is_fixed_limit;
    for found in diagnostics.iter().filter(|found| found.severity() == Severity::Error && !is_adjustable(found)) {
        let id = sources.iter().find(|source| source.path.as_deref() == found.file()).map_or(0, |source| source.id);
        // A single file's modules may hold types that the macro is not given, and `from_path` reads no file of variables.
        if kinds.schema.is_single_file && id > 0 {
            continue;
        }
        let file = found.file().map_or_else(|| "the configuration".to_owned(), |file| file.display().to_string());
        let at = found.line().map_or(file.clone(), |line| format!("{file}:{line}"));
        let name =
            found.notes().iter().take(1).fold(found.message().to_owned(), |message, note| format!("{message}; {note}"));
        rows.push(((id, found.line().unwrap_or(0)), Row::new(&at, &name, kinds.seen(found), Vec::new())));
    }
}

impl Surveyor<'_> {
    fn row(&self, span: Span, name: &str, seen: Seen, parts: Vec<Row>) -> Row {
        let source = self.sources.of(span);
        Row::new(&format!("{}:{}", source.name(), source.line(span.start)), name, seen, parts)
    }

    fn ranked(&self, span: Span, row: Row) -> ((u32, usize), Row) {
        let source = self.sources.of(span);
        ((source.id, source.line(span.start)), row)
    }

    fn items<'i>(&mut self, items: impl Iterator<Item = &'i Item>) -> Vec<Row> {
        let (mut keywords, mut firsts, mut seconds) = (HashSet::default(), HashSet::default(), HashSet::default());
        let row = |item: &'i Item| match &item.content {
            Content::Attribute(attribute) if self.evaluated => self.expression(&item.name, &attribute.expr),
            Content::Attribute(_) => self.row(item.head, &item.name, Seen::Unknown, Vec::new()),
            Content::Block(block) => {
                let [first, second] = [0, 1].map(|index| block.label(index).map_or("", |label| label));
                // A block that may be as if it were not written repeats no other.
                let counts = !may_be_disabled(block);
                let repeats = [
                    counts && !keywords.insert(&item.name),
                    counts && !firsts.insert((&item.name, first)),
                    counts && !seconds.insert((&item.name, second)),
                ];
                let seen = Seen::Block { labels: block.labels.len(), repeats };
                let parts = self.nested_items(block);
                Row {
                    text: printable(first),
                    second_label: printable(second),
                    ..self.row(item.head, &item.name, seen, parts)
                }
            }
        };
        items.map(row).collect()
    }

    /// Only the Rust type tells whether a nested `disabled` is the language's word, so the values are listed either
    /// way. A mistake in evaluating one is certain only if the block is enabled.
    fn nested_items(&mut self, block: &Block) -> Vec<Row> {
        let problems = self.problems.len();
        let rows = self.items(block.body.items.iter());
        if may_be_disabled(block) {
            self.problems.truncate(problems);
        }
        rows
    }

    /// A literal list or object is taken part by part, each on its own line; anything else is evaluated.
    fn expression(&mut self, name: &str, expr: &Expr) -> Row {
        let (seen, parts) = match &expr.kind {
            ExprKind::List(items) => (Seen::List, items.iter().map(|item| self.expression("", item)).collect()),
            ExprKind::Object(entries)
                if entries.iter().all(|[key, _]| key.literal().is_some_and(|key| key.as_str().is_some())) =>
            {
                let mut keys = HashSet::default();
                let last_of_each = entries
                    .iter()
                    .rev()
                    .filter_map(|[key, value]| Some((key.literal()?.as_str()?, value)))
                    .filter(|(key, _)| keys.insert(*key));
                let mut parts: Vec<Row> = last_of_each.map(|(key, value)| self.expression(key, value)).collect();
                parts.reverse();
                (Seen::Object, parts)
            }
            _ => {
                let schema = Schema::default();
                let mut evaluator = Evaluator::new(self.sources, &schema, Reach::Sealed, &NoReferences, self.budget);
                let value = evaluator.attribute(expr, true);
                self.problems.extend(
                    evaluator.errors.into_iter().map(|(span, error)| error.into_problem().at(self.sources, span)),
                );
                return self.value(
                    name,
                    expr.span,
                    if value.summary().size > LARGEST { &Value::UNKNOWN } else { &value },
                );
            }
        };
        self.row(expr.span, name, seen, parts)
    }

    fn value(&self, name: &str, span: Span, value: &Value) -> Row {
        let keys = value.as_object().map(|object| &object.keys);
        let parts = value
            .parts()
            .iter()
            .enumerate()
            .map(|(index, part)| self.value(keys.map_or("", |keys| &keys[index]), span, part));
        let (seen, text) = match value.to_text() {
            Ok(text) => (Seen::Scalar(fitting_scalars(value)), text.to_string()),
            Err(_) if value.is_null() => (Seen::Null, String::new()),
            Err(_) if value.as_list().is_some() => (Seen::List, String::new()),
            Err(_) => (if keys.is_some() { Seen::Object } else { Seen::Unknown }, String::new()),
        };
        Row { text, ..self.row(span, name, seen, parts.collect()) }
    }

    /// Adds a row for each reference of a declaration that reads into an entity.
    fn references(&self, site: Site<'_>, kinds: &Kinds<'_>, rows: &mut Rows) {
        // A variable's row has the references of its validations.
        if site.declaration.sort == Sort::Validation {
            return;
        }
        site.item.walk(&mut |expr| {
            let ExprKind::Reference(reference) = &expr.kind else { return };
            if let Some(position) = kinds.settings().filter(|_| self.sources.slice(reference.root) == SETTINGS) {
                let row = self.row(expr.span, SETTINGS, Seen::Reference(position, false), self.steps(reference, 0));
                return rows.push(self.ranked(expr.span, row));
            }
            let Some(target) = site.bindings.target(reference) else { return };
            let declaration = &site.scope.declarations[target.declaration as usize];
            let address = usize::from(target.steps);
            let has_key = matches!(reference.steps.get(address), Some(Step { kind: StepKind::Index(_), .. }));
            if let Sort::Entity(kind) = declaration.sort
                && (has_key || !declaration.repeated)
            {
                let steps = self.steps(reference, address + usize::from(declaration.repeated));
                let seen = Seen::Reference(kinds.positions[kind as usize], declaration.repeated);
                let row = self.row(expr.span, self.sources.slice(reference.root), seen, steps);
                rows.push(self.ranked(expr.span, Row { text: kinds.subtype(kind as usize), ..row }));
            }
        });
    }

    fn steps(&self, reference: &Reference, address: usize) -> Vec<Row> {
        let (mut rows, mut end) = (Vec::new(), reference.steps.len().min(address + Limits::DEFAULT.value_depth / 4));
        for (position, step) in reference.steps.iter().enumerate().skip(address) {
            if position >= end {
                break;
            }
            if let StepKind::Splat(count) = step.kind {
                end = end.min(position + 1 + count);
            }
            rows.push(self.row(
                step.span,
                step.name().unwrap_or_default(),
                if step.name().is_some() { Seen::Name } else { Seen::Index },
                Vec::new(),
            ));
        }
        rows
    }
}
