//! The schema of `variable`, `output` and `module`.

use std::sync::LazyLock;

use super::{Field, Kind, Role, Scalar, Sort, Struct, Type};
use crate::base::text::Str;

fn attribute(name: &'static str, scalar: Scalar, optional: bool, doc: &'static str) -> Field {
    Field {
        name: Str::new_static(name),
        aliases: Vec::new(),
        doc: Str::new_static(doc),
        role: Role::Attribute,
        ty: Type::Scalar(scalar),
        optional,
        default: None,
        deprecated: None,
        volatile: false,
        replace: false,
        validate: None,
        slot: None,
        secret: name == "variables",
        raw: scalar == Scalar::Any,
    }
}

fn built_in(name: &'static str, doc: &'static str, fields: Vec<Field>) -> (Kind, Struct) {
    let name = Str::new_static(name);
    let mut body = Struct { name: name.clone(), doc: Str::new_static(doc), entity: true, fields, ..Struct::default() };
    body.lay_out();
    (Kind { name, subtype: Str::default(), singleton: false, provider: false, body: 0, build: None }, body)
}

static BLOCKS: LazyLock<[(Kind, Struct); 3]> = LazyLock::new(|| {
    let description = || attribute("description", Scalar::String, true, "What it is for.");
    let variable = vec![
        attribute("default", Scalar::Any, true, "The value when none is given; without it one must be."),
        description(),
        attribute("sensitive", Scalar::Bool, true, "Whether the value is a secret."),
    ];
    let output = vec![attribute("value", Scalar::Any, false, "The value to publish."), description()];
    let module = vec![
        attribute("source", Scalar::String, false, "The module's directory or file, relative to this file."),
        attribute("variables", Scalar::Any, true, "An object of values for the module's variables."),
        attribute("version", Scalar::String, true, "Ignored."),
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
