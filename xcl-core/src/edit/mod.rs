//! Changes a configuration's files by path, in any format. A change splices its own bytes, and prints no tree.

mod draft;
mod hcl;
mod literal;
mod reading;
mod route;
mod text;
mod toml;
mod tree;
mod yaml;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::base::format::is_language_file;
use crate::base::sorting;
use crate::base::text::clip;
use crate::diagnostic::{Code, Error, Problem};
use crate::host::{Host, or_current, unreadable};
use crate::program::{Input, is_configuration_file, typed_value};
use crate::schema::Schema;
pub use draft::Draft;
pub use reading::value_at;
use route::Route;

/// One change to a configuration.
#[derive(Clone)]
pub enum Change {
    /// Gives the setting or the attribute at a path a value.
    Set(String, Input),
    /// Takes out what is written at a path.
    Unset(String),
    /// Adds the entity at an address, which is given as HCL.
    Insert(String, String),
    /// Takes out the entity at an address.
    Remove(String),
}

/// The file at a path, or the files of the directory there. A file that does not exist is empty.
pub fn open(host: &Host, path: &Path) -> Result<Vec<Draft>, Error> {
    let mut paths = vec![path.to_owned()];
    if let Ok(mut names) = host.files.list(or_current(path)) {
        names.retain(|name| is_configuration_file(name) && is_language_file(name.as_ref()));
        sorting::sort_by_key(&mut names, |name| (name != "main.xcl", name.clone()));
        names.extend(names.is_empty().then(|| "main.xcl".into()));
        paths = names.iter().map(|name| path.join(name)).collect();
    }
    let open = |path: PathBuf| {
        let is_missing = host.files.read(&path, 0).is_err_and(|error| error.kind() == ErrorKind::NotFound);
        let text = (!is_missing).then(|| host.read_text(&path)).transpose();
        let text = text.map_err(|error| unreadable(error, path.clone(), 0).into_error())?;
        Draft::new(path, text, &host.limits)
    };
    paths.into_iter().map(open).collect()
}

/// Makes a change in the file that has most of its path already, or else in the first.
pub fn apply(schema: &Schema, host: &Host, drafts: &mut [Draft], change: &Change) -> Result<(), Problem> {
    let (Change::Set(path, _) | Change::Unset(path) | Change::Insert(path, _) | Change::Remove(path)) = change;
    let is_written = |route: &Route<'_>| drafts.iter().any(|draft| draft.depth(&route.steps) == route.steps.len());
    let route = match (Route::new(schema, path), change) {
        // A key that the program does not know can still be taken out.
        (Err(problem), Change::Unset(_)) => {
            Route::without_schema(schema, path).ok().filter(is_written).ok_or(problem)?
        }
        (route, _) => route?,
    };
    let is_written = is_written(&route);
    let refuse = |why: &str| Err(Problem::new(Code::Edit, format!("`{}` {why}", clip(path))));
    let Some(draft) = drafts.iter_mut().rev().max_by_key(|draft| draft.depth(&route.steps)) else { return Ok(()) };
    let style = draft.style(schema);
    match (change, route.ty) {
        (Change::Set(_, input), Some(ty)) => {
            let value = match input {
                Input::Value(value) => Ok(value.clone()),
                Input::Text(text) => typed_value(schema, host, ty, text),
            };
            let value =
                value.map_err(|error| error.prefixed(&format!("cannot set `{}`: ", clip(path))).into_problem())?;
            draft.may_hold_secret |= route.may_be_secret || value.is_sensitive();
            draft.set(style, &route.steps, &style.value(Some(ty), &value.reveal())?)
        }
        (Change::Set(..), None) => refuse("is an entity; set one of its attributes"),
        (Change::Insert(..) | Change::Remove(_), Some(_)) => refuse("is not the address of an entity"),
        (Change::Insert(..), None) if is_written => refuse("is there already"),
        (Change::Remove(_), None) if !is_written => refuse("is not in the file that is edited"),
        (Change::Insert(_, hcl), None) => {
            draft.may_hold_secret |= route.may_be_secret;
            #[cfg(feature = "data")]
            if style.format != crate::base::format::Format::Hcl {
                return insert_as_data(draft, style, &route, hcl);
            }
            draft.append(&route.steps, hcl)
        }
        (Change::Unset(_) | Change::Remove(_), _) => draft.remove(&route.steps),
    }
}

/// Sets each attribute of a new entity.
#[cfg(feature = "data")]
fn insert_as_data(draft: &mut Draft, style: literal::Style<'_>, route: &Route<'_>, hcl: &str) -> Result<(), Problem> {
    use route::{Step, StepKind};

    if !style.is_data {
        return Err(Problem::new(Code::Edit, format!("cannot insert an entity into {}", draft.path.display()))
            .note("set its attributes one by one"));
    }
    let attributes = crate::render::data::attributes_of(style.schema, hcl, style.format, route.steps.len())?;
    if attributes.is_empty() {
        return draft.set(style, &route.steps, "{}");
    }
    attributes.iter().try_for_each(|(key, value)| {
        draft.set(style, &[&route.steps[..], &[Step::new(key, StepKind::Key)]].concat(), value)
    })
}
