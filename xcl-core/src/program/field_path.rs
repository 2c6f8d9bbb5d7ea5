//! Checks a path into an entity against the entity's struct.

use crate::base::path::{self, Segment};
use crate::base::sorting;
use crate::base::source::{Sources, Span};
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::schema::{Field, Role, Schema, Struct, Type};
use crate::syntax::ast::{Expr, ExprKind, Step, StepKind};
use crate::value::meta;

/// A step that reads a field by an alias: its index among the steps, and the field's own name.
pub(super) type Renamed = (usize, Str);

fn unknown(owner: &str, name: &str, known: &[Str]) -> Problem {
    let known = || known.iter().map(Str::as_str);
    let meant = suggest::subtraction(name, |left| known().any(|key| key == left));
    Problem::new(Code::Reference, format!("`{owner}` has no attribute `{}`", clip(name)))
        .correct_or(meant.or_else(|| suggest::correction(name, known())), || {
            format!("it has: {}", suggest::listing(known()))
        })
}

/// Checks the steps into a struct, which messages call `owner`, and gives those that are aliases.
pub(super) fn check<'a>(
    schema: &'a Schema,
    mut body: &'a Struct,
    mut owner: &'a str,
    steps: &[Step],
) -> Result<Vec<Renamed>, (Span, Problem)> {
    let mut renamed = Vec::new();
    let mut left = 0..steps.len();
    // A whole-entity field may lead back to its own type, so the path has no bound.
    while let Some(index) = left.next()
        && let Some(name) = steps[index].name()
    {
        let mut fields = schema.fields_named(body, name);
        let Some(field) = fields.next() else {
            if !schema.bodies(body).any(|body| body.slot(name).is_some() || body.rest.is_some()) {
                return Err((steps[index].span, unknown(owner, name, &keys(schema, body))));
            }
            if let Some(next) = left.next().map(|next| &steps[next]).filter(|_| name == "meta" && body.entity) {
                check_meta_key(next)?;
            }
            break;
        };
        // Where variants differ in what the name means, only evaluation tells which one it is.
        if fields.any(|other| other.name != field.name || other.ty.body() != field.ty.body()) {
            break;
        }
        if field.name != name {
            renamed.push((index, field.name.clone()));
        }
        let Some(inner) = descend(&field.ty, steps, &mut left) else { break };
        body = &schema.structs[inner];
        owner = &field.name;
    }
    Ok(renamed)
}

/// The keys that a value of a struct has, or that of any variant of an enum.
fn keys(schema: &Schema, body: &Struct) -> Vec<Str> {
    let mut keys: Vec<Str> = schema.bodies(body).flat_map(|body| body.keys.iter().cloned()).collect();
    sorting::sort(&mut keys);
    keys.dedup();
    keys
}

fn check_meta_key(step: &Step) -> Result<(), (Span, Problem)> {
    match step.name().filter(|key| !meta::INSTANCE_KEYS.iter().any(|known| known == key)) {
        Some(key) => Err((step.span, unknown("meta", key, &meta::KEYS))),
        None => Ok(()),
    }
}

/// Follows the steps that are `left` through lists and maps to a struct.
fn descend(mut ty: &Type, steps: &[Step], left: &mut std::ops::Range<usize>) -> Option<usize> {
    loop {
        if let Type::Struct(body) = ty.bare() {
            return Some(*body);
        }
        ty = match (ty.bare(), &steps[left.next()?].kind) {
            (Type::List(element) | Type::Set(element), StepKind::Splat(count)) => {
                left.end = left.end.min(left.start + count);
                element
            }
            (Type::List(element) | Type::Set(element), StepKind::Index(_)) => element,
            (Type::Map(element), StepKind::Index(_) | StepKind::Name(_)) => element,
            _ => return None,
        };
    }
}

/// Whether `ignore_changes` is the word `all`, bare or in quotes.
pub(crate) fn is_all(expr: &Expr, sources: &dyn Sources) -> bool {
    match &expr.kind {
        ExprKind::Reference(word) => word.steps.is_empty() && sources.slice(word.root) == "all",
        _ => expr.literal().and_then(|text| text.as_str()) == Some("all"),
    }
}

/// An entry of `ignore_changes` as a path into the entity: `owner`, `labels["team"]`, `listener.http.port`.
pub(crate) fn ignored(
    schema: &Schema,
    body: &Struct,
    entry: &Expr,
    sources: &dyn Sources,
) -> Result<Vec<Segment>, Problem> {
    let malformed = || {
        Problem::new(Code::InvalidValue, "an entry of `ignore_changes` is the path of a field, with nothing computed")
            .note("write: ignore_changes = [owner, labels[\"team\"]]")
    };
    let mut path = Vec::new();
    // The struct whose field comes next, or else the type that the next step leads into, if that is known.
    let mut holder = Some(body);
    let mut ty: Option<&Type> = None;
    for word in spelt_path(entry, sources).ok_or_else(malformed)? {
        if let Some(body) = holder {
            let is_settable = |field: &&Field| matches!(field.role, Role::Attribute | Role::Block);
            let field = schema.fields_named(body, &word).find(is_settable);
            if field.is_none() && !schema.bodies(body).any(|body| body.rest.is_some() && !body.has_key(&word)) {
                let settable = schema.bodies(body).flat_map(Struct::settable).map(|field| field.name.clone());
                return Err(unknown(&body.name, &word, &settable.collect::<Vec<_>>()));
            }
            path.push(Segment::Field(field.map_or(word, |field| field.name.clone())));
            ty = field.map(|field| &field.ty);
        } else {
            path.push(match (ty.map(Type::bare), word.parse()) {
                (Some(Type::Map(_)), _) => Segment::Key(word),
                (Some(Type::List(_) | Type::Set(_)), index) => Segment::Index(index.map_err(|_| malformed())?),
                (_, Ok(index)) => Segment::Index(index),
                _ => Segment::Key(word),
            });
            ty = ty.and_then(|ty| ty.bare().inner());
        }
        holder = match ty.map(Type::bare) {
            Some(Type::Struct(inner)) => Some(&schema.structs[*inner]),
            _ => None,
        };
    }
    Ok(path)
}

/// The names, keys and indexes that an expression spells out, bare or in quotes.
fn spelt_path(expr: &Expr, sources: &dyn Sources) -> Option<Vec<Str>> {
    let ExprKind::Reference(reference) = &expr.kind else {
        let path = path::parse(expr.literal()?.as_str()?).filter(|path| !path.is_empty())?;
        return Some(path.iter().map(Segment::word).collect());
    };
    let mut words = vec![sources.slice(reference.root).into()];
    for step in &reference.steps {
        words.push(match &step.kind {
            StepKind::Name(name) => name.clone(),
            StepKind::Index(index) => index.literal()?.to_text().ok()?,
            StepKind::Splat(_) => return None,
        });
    }
    Some(words)
}
