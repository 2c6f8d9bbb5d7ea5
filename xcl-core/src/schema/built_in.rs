//! The schema of `variable`, `output` and `module`.

use std::sync::LazyLock;

use super::{Field, Kind, Scalar, Sort, Struct, Type};
use crate::base::text::Str;

/// How what is written for a field becomes its value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Reading {
    /// It is converted to the field's type, and null means left out.
    #[default]
    Typed,
    /// It is published as it is, null and secrets too: an output's `value`.
    Published,
    /// It is handed on as it is, and is a secret if its variable may be one.
    VariableDefault,
    /// It is handed on as it is, and may hold secrets for a module's variables.
    ModuleInputs,
}

fn attribute(name: &'static str, scalar: Scalar, doc: &'static str) -> Field {
    Field { doc: Str::new_static(doc), ..Field::attribute(Str::new_static(name), Type::Scalar(scalar)) }
}

fn optional(field: Field) -> Field {
    Field { optional: true, ..field }
}

fn untyped(name: &'static str, reading: Reading, doc: &'static str) -> Field {
    Field { reading, secret: reading == Reading::ModuleInputs, ..attribute(name, Scalar::Any, doc) }
}

fn built_in(name: &'static str, doc: &'static str, fields: Vec<Field>) -> (Kind, Struct) {
    let name = Str::new_static(name);
    let mut body = Struct { name: name.clone(), doc: Str::new_static(doc), entity: true, fields, ..Struct::default() };
    body.lay_out();
    (Kind { name, ..Kind::default() }, body)
}

static BLOCKS: LazyLock<[(Kind, Struct); 3]> = LazyLock::new(|| {
    let description = || optional(attribute("description", Scalar::String, "What it is for."));
    let variable = vec![
        optional(untyped("default", Reading::VariableDefault, "The value when none is given; without it one must be.")),
        description(),
        optional(attribute("sensitive", Scalar::Bool, "Whether the value is a secret.")),
    ];
    let output = vec![untyped("value", Reading::Published, "The value to publish."), description()];
    let module = vec![
        attribute("source", Scalar::String, "The module's directory or file, relative to this file."),
        optional(untyped("variables", Reading::ModuleInputs, "An object of values for the module's variables.")),
        optional(attribute("version", Scalar::String, "Ignored.")),
    ];
    [
        built_in("variable", "A value that can be set from outside.", variable),
        built_in("output", "A value for the application, or for the module's parent.", output),
        built_in("module", "Another configuration, used as a part of this one.", module),
    ]
});

pub(super) fn block(sort: Sort) -> &'static (Kind, Struct) {
    match sort {
        Sort::Variable => &BLOCKS[0],
        Sort::Output => &BLOCKS[1],
        _ => &BLOCKS[2],
    }
}
