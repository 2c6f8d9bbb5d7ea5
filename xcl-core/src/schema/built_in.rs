//! The schema of the built-in blocks. Each is evaluated by a file of its own in `run`.

use std::sync::LazyLock;

use super::Form;
use super::{Field, Kind, RunTimeField, Scalar, Sort, Struct, Type};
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
    /// It is an object that is handed on as it is, and may hold secrets: a module's `variables`.
    ModuleInputs,
    /// It is not evaluated: its block reads the expression itself, as a path, an address or a type.
    Syntax,
}

fn attribute(name: &'static str, scalar: Scalar, doc: &'static str) -> Field {
    Field { doc: Str::from_static_str(doc), ..Field::attribute(Str::from_static_str(name), Type::Scalar(scalar)) }
}

fn optional(field: Field) -> Field {
    Field { optional: true, ..field }
}

fn untyped(name: &'static str, reading: Reading, doc: &'static str) -> Field {
    Field { reading, secret: reading == Reading::ModuleInputs, ..attribute(name, Scalar::Any, doc) }
}

fn syntax(name: &'static str, doc: &'static str) -> Field {
    Field { reading: Reading::Syntax, ..attribute(name, Scalar::Any, doc) }
}

pub(crate) struct BuiltInBlock {
    pub kind: Kind,
    pub body: Struct,
}

/// A block that takes only its own fields.
fn block_of(name: &'static str, doc: &'static str, fields: Vec<Field>) -> BuiltInBlock {
    let name = Str::from_static_str(name);
    let mut body = Struct { name: name.clone(), doc: Str::from_static_str(doc), fields, ..Struct::default() };
    body.lay_out();
    BuiltInBlock { kind: Kind { name, ..Kind::default() }, body }
}

/// A block that has a name, and that takes `disabled` and `depends_on` as an entity does.
fn named_block_of(name: &'static str, doc: &'static str, fields: Vec<Field>) -> BuiltInBlock {
    let mut block = block_of(name, doc, fields);
    block.body.entity = true;
    block.body.lay_out();
    block
}

fn description() -> Field {
    optional(attribute("description", Scalar::String, "What it is for."))
}

static VARIABLE: LazyLock<BuiltInBlock> = LazyLock::new(|| {
    let default = "The value when none is given; without it one must be.";
    let fields = vec![
        optional(untyped("default", Reading::VariableDefault, default)),
        description(),
        optional(attribute("nullable", Scalar::Bool, "If false, null stands for the default, and is never the value.")),
        optional(attribute("sensitive", Scalar::Bool, "Whether the value is a secret.")),
        optional(syntax("type", "The type that its value is converted to, such as list(string).")),
    ];
    named_block_of("variable", "A value that can be set from outside.", fields)
});

static OUTPUT: LazyLock<BuiltInBlock> = LazyLock::new(|| {
    let fields = vec![untyped("value", Reading::Published, "The value to publish."), description()];
    named_block_of("output", "A value for the application, or for the module's parent.", fields)
});

static MODULE: LazyLock<BuiltInBlock> = LazyLock::new(|| {
    let source = attribute("source", Scalar::String, "The module's directory or file, relative to this file.");
    let fields = vec![
        Field { reading: Reading::Syntax, ..source },
        optional(untyped("variables", Reading::ModuleInputs, "An object of values for the module's variables.")),
        optional(attribute("version", Scalar::String, "It has no effect, and gives a warning.")),
    ];
    named_block_of("module", "Another configuration, used as a part of this one.", fields)
});

static LOCAL: LazyLock<BuiltInBlock> = LazyLock::new(|| block_of("local", "A value with a name.", Vec::new()));

static VALIDATION: LazyLock<BuiltInBlock> = LazyLock::new(|| {
    let fields = vec![
        untyped("condition", Reading::Published, "What must be true of the value."),
        untyped("error_message", Reading::Published, "What to say if it is not."),
    ];
    // A problem in it is one of its variable's.
    block_of("variable", "A rule for a variable's value.", fields)
});

static MOVED: LazyLock<BuiltInBlock> = LazyLock::new(|| {
    let fields = vec![address("from", "The address in state."), address("to", "The address that it has now.")];
    block_of("moved", "Renames a resource or a module in state.", fields)
});

static IMPORT: LazyLock<BuiltInBlock> = LazyLock::new(|| {
    let values = untyped("values", Reading::ModuleInputs, "The computed fields by which its provider finds it.");
    let id = attribute("id", Scalar::String, "What a plugin finds it by.");
    let id = Field { secret: true, run_time: Some(RunTimeField::default()), ..id };
    let fields = vec![address("to", "The resource's address."), optional(values), optional(id)];
    block_of("import", "Adopts something that exists as a resource.", fields)
});

static REMOVED: LazyLock<BuiltInBlock> = LazyLock::new(|| {
    let fields = vec![address("from", "The address in state.")];
    block_of("removed", "Forgets a resource or a module without destroying it.", fields)
});

pub(crate) static LIFECYCLE: LazyLock<BuiltInBlock> = LazyLock::new(|| {
    let fields = vec![
        optional(attribute("prevent_destroy", Scalar::Bool, "Whether a plan that destroys the resource is an error.")),
        optional(attribute(
            "create_before_destroy",
            Scalar::Bool,
            "Whether a replacement makes the new resource first.",
        )),
        optional(syntax("ignore_changes", "The fields that keep their value once the resource is created, or `all`.")),
        optional(syntax("replace_triggered_by", "References to resources or values whose change replaces this one.")),
    ];
    block_of("lifecycle", "What a plan may do to a resource.", fields)
});

fn address(name: &'static str, doc: &'static str) -> Field {
    let ty = Type::Foreign { name: Str::from_static_str("address"), form: Form::Own, check: None };
    Field { ty, ..syntax(name, doc) }
}

pub(super) fn block(sort: Sort) -> &'static BuiltInBlock {
    match sort {
        Sort::Variable => &VARIABLE,
        Sort::Output => &OUTPUT,
        Sort::Local => &LOCAL,
        Sort::Validation => &VALIDATION,
        Sort::Moved => &MOVED,
        Sort::Import => &IMPORT,
        Sort::Removed => &REMOVED,
        Sort::Module | Sort::Entity(_) | Sort::Setting | Sort::Settings => &MODULE,
    }
}
