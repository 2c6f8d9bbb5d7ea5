//! The table of the settings' paths and their names in the environment.

use super::markdown::{code, table};
use crate::program::{in_capitals, spell_prefix};
use crate::schema::{Schema, Struct, Type};

/// How many structs deep the paths are listed.
const DEEPEST: usize = 4;

/// `prefix` is that of the program's loader, if it is known to have one.
pub(super) fn environment_names(schema: &Schema, settings: &Struct, prefix: Option<&str>) -> String {
    let mut paths = Vec::new();
    add_paths(schema, &[settings], "", &mut paths);
    let start = prefix.map(spell_prefix).unwrap_or_default();
    let rows = paths.iter().map(|path| [code(path), code(&format!("{start}{}", in_capitals(path)))]);
    let introduction = match prefix {
        Some(_) => "The environment overrides the files.",
        None => "If the program reads the environment, these names follow its prefix.",
    };
    format!("\n{introduction}\n{}", table(["Path", "In the environment"], rows))
}

/// `open` has the structs that lead here, so that one that holds itself is not opened again.
fn add_paths(schema: &Schema, open: &[&Struct], start: &str, paths: &mut Vec<String>) {
    let fields = open.last().into_iter().flat_map(|body| body.settable());
    for field in fields.filter(|field| field.deprecated.is_none()) {
        let path = format!("{start}{}", field.name);
        let inner = if let Type::Struct(inner) = field.ty.bare() { Some(&schema.structs[*inner]) } else { None };
        let is_new = |inner: &Struct| open.len() < DEEPEST && !open.iter().any(|outer| std::ptr::eq(*outer, inner));
        match inner.filter(|inner| !inner.entity && !inner.is_enum() && is_new(inner)) {
            Some(inner) => {
                paths.extend(inner.shorthand_field().map(|_| path.clone()));
                add_paths(schema, &[open, &[inner]].concat(), &format!("{path}."), paths);
            }
            None => paths.push(path),
        }
    }
}
