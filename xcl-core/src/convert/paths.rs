//! The paths of fields that are marked `relative`. In a value they are absolute.

use std::path::{Component, Path, PathBuf};

use super::fit::untagged::actual_type;
use crate::base::sorting;
use crate::host::{Host, under_home};
use crate::schema::{Field, Scalar, Schema, Sort, Struct, Type};
use crate::value::Value;
use crate::value::error::ValueError;

/// Gives a path in another form, or `None` to leave it as it is.
type Change<'a> = &'a dyn Fn(&str) -> Option<Value>;

/// A path as it is written in a file of this directory, made absolute. `~` is the home directory of the host, or if
/// that has none, of the process.
pub(crate) fn written_in(directory: &Path, path: &str, host: Option<&Host>) -> Result<Value, ValueError> {
    let Some(rest) = under_home(path) else { return joined(directory, path) };
    let home = host.and_then(|host| host.home().ok()).map(PathBuf::from).or_else(std::env::home_dir);
    let home = home.ok_or_else(|| ValueError::invalid("the home directory is not known"))?;
    joined(&home, if rest.is_empty() { "." } else { rest })
}

/// A path joined to a directory, which is the working directory if it is empty. An empty path stays so.
fn joined(directory: &Path, path: &str) -> Result<Value, ValueError> {
    if path.is_empty() || Path::new(path).is_absolute() {
        return Ok(path.into());
    }
    let absolute = std::path::absolute(directory.join(path))
        .map_err(|error| ValueError::invalid(format!("cannot find the working directory: {error}")))?;
    let text = absolute.to_str().ok_or_else(|| ValueError::invalid("the directory that it starts at is not UTF-8"))?;
    Ok(text.into())
}

/// Where a configuration lies. It turns the paths in its values into ones that are the same in any checkout, and back.
#[derive(Debug, Clone, Default)]
pub struct Checkout {
    /// The configuration's own directory.
    root: PathBuf,
    /// The directories outside the root that hold files of it, such as a module's.
    others: Vec<PathBuf>,
}

impl Checkout {
    /// The checkout at an absolute directory, whose files lie in these directories.
    pub fn new<'a>(root: &Path, directories: impl IntoIterator<Item = &'a Path>) -> Checkout {
        let outside = directories.into_iter().filter(|directory| !directory.starts_with(root));
        let mut others: Vec<PathBuf> = outside.map(Path::to_owned).collect();
        sorting::sort(&mut others);
        others.dedup();
        Checkout { root: root.to_owned(), others }
    }

    /// An entity's value with its paths relative to the configuration. One that leads elsewhere stays absolute.
    pub fn relative(&self, schema: &Schema, sort: Sort, value: &Value) -> Value {
        map_entity(schema, sort, value, &|path| {
            let steps = self.steps_to(Path::new(path))?;
            Some(if steps.is_empty() { ".".into() } else { steps.join("/").into() })
        })
    }

    /// An entity's value with its paths absolute again.
    pub fn absolute(&self, schema: &Schema, sort: Sort, value: &Value) -> Value {
        map_entity(schema, sort, value, &|path| joined(&self.root, path).ok())
    }

    /// The way from the root to a path inside the checkout. It ends in an empty step if the path ends in a separator.
    fn steps_to<'p>(&self, path: &'p Path) -> Option<Vec<&'p str>> {
        if !path.is_absolute() || !std::iter::once(&self.root).chain(&self.others).any(|base| path.starts_with(base)) {
            return None;
        }
        let shared = self.root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        if shared == 0 {
            return None;
        }
        let mut steps = vec![".."; self.root.components().count() - shared];
        steps.extend(path.components().skip(shared).map(Component::as_os_str).filter_map(|step| step.to_str()));
        if !steps.is_empty() && path.to_str()?.ends_with(std::path::is_separator) {
            steps.push("");
        }
        Some(steps)
    }
}

fn map_entity(schema: &Schema, sort: Sort, value: &Value, change: Change<'_>) -> Value {
    if matches!(sort, Sort::Entity(_) | Sort::Settings) {
        map_struct(schema, schema.body(sort), value, change)
    } else {
        value.clone()
    }
}

/// The value of a struct with each relative field in it changed, at any depth.
pub(crate) fn map_struct(schema: &Schema, body: &Struct, value: &Value, change: Change<'_>) -> Value {
    let body = schema.body_of(body, value.unmarked());
    let Some(object) = value.unmarked().as_object().filter(|_| body.holds_paths()) else { return value.clone() };
    let changed = object.map(|key, part| match body.type_of(key) {
        Some(ty) => map_type(schema, ty, part, change),
        None => part.clone(),
    });
    changed.marked_if(value.is_marked())
}

pub(crate) fn map_field(schema: &Schema, field: &Field, value: &Value, change: Change<'_>) -> Value {
    if field.holds_paths { map_type(schema, &field.ty, value, change) } else { value.clone() }
}

fn map_type(schema: &Schema, ty: &Type, value: &Value, change: Change<'_>) -> Value {
    let ty = actual_type(schema, ty, value);
    match ty.bare() {
        Type::Scalar(Scalar::RelativePath) => match value.unmarked().as_str().and_then(change) {
            Some(changed) => changed.marked_if(value.is_marked()),
            None => value.clone(),
        },
        Type::Struct(body) => map_struct(schema, &schema.structs[*body], value, change),
        Type::List(_) | Type::Set(_) | Type::Map(_) | Type::Tuple(_) => {
            ty.map_parts(value, |ty, part| map_type(schema, ty, part, change))
        }
        _ => value.clone(),
    }
}
