//! The Markdown reference of a schema's types and functions.

use super::markdown::{code, prose, table};
use crate::base::text::quote;
use crate::expr::functions::{BuiltIn, GROUPS};
use crate::schema::{DefaultValue, Field, Role, Schema, Sort, Struct, Type};

/// Every registered type, each struct that they hold, and every function.
pub fn reference(schema: &Schema) -> String {
    let mut text =
        "# Configuration reference\n\nEvery top-level block also takes `disabled` and `depends_on`.\n\n## Types\n"
            .to_owned();
    let mut nested = Vec::new();
    for (sort, kind) in schema.sorts() {
        let provided = if matches!(sort, Sort::Entity(_)) && kind.provider {
            " A provider creates, updates and destroys it."
        } else {
            ""
        };
        text += &format!(
            "\n### {}\n\nWritten as {}.{provided}\n",
            code(&kind.title()),
            code(&format!("{} {{ … }}", kind.header("name")))
        );
        text += &describe(schema, schema.body(sort), &mut nested);
    }
    nested.extend(
        schema
            .functions
            .values()
            .flat_map(|function| &function.parameters)
            .filter_map(|ty| unlisted(schema, ty, &nested))
            .collect::<Vec<_>>(),
    );
    // Describing a struct may add others, and one that holds itself is not added again.
    let mut next = 0;
    while let Some(&index) = nested.get(next) {
        text += if next == 0 { "\n## Blocks and objects\n" } else { "" };
        text += &format!("\n### {}\n", prose(&title(schema, index)));
        text += &describe(schema, &schema.structs[index], &mut nested);
        next += 1;
    }
    text += "\n## Functions\n";
    let own = schema.functions.iter().map(|(name, function)| {
        let parameters: Vec<String> = function.parameters.iter().map(|ty| schema.describe(ty)).collect();
        [code(&format!("{name}({})", parameters.join(", "))), prose(&function.doc)]
    });
    if !schema.functions.is_empty() {
        text += &format!("\n### This program's\n{}", table(["Function", "Result"], own));
    }
    text + &functions("###", |function| !schema.functions.contains_key(function.name), false)
}

/// The tables of built-in functions, as docs/functions.md has them.
pub fn built_in_functions() -> String {
    functions("##", |_| true, true)
}

fn functions(heading: &str, is_listed: impl Fn(&BuiltIn) -> bool, mark_extras: bool) -> String {
    let row = |function: &BuiltIn| {
        [
            code(&function.to_string()) + if mark_extras && !function.is_reserved() { " †" } else { "" },
            function.help.to_owned(),
        ]
    };
    let group = |(name, functions): (&str, &[BuiltIn])| {
        format!(
            "\n{heading} {name}\n{}",
            table(["Function", "Result"], functions.iter().filter(|function| is_listed(function)).map(row))
        )
    };
    GROUPS.into_iter().map(group).collect()
}

/// The struct in a type, if it needs a section of its own and has none yet.
fn unlisted(schema: &Schema, ty: &Type, listed: &[usize]) -> Option<usize> {
    ty.body().filter(|body| !schema.structs[*body].entity && !listed.contains(body))
}

/// A struct's name, numbered if an earlier struct has it too.
fn title(schema: &Schema, index: usize) -> String {
    let name = &schema.structs[index].name;
    match schema.structs[..index].iter().filter(|other| !other.entity && other.name == *name).count() {
        0 => name.to_string(),
        earlier => format!("{name}{}", earlier + 1),
    }
}

fn describe(schema: &Schema, body: &Struct, nested: &mut Vec<usize>) -> String {
    let paragraphs: String = body
        .doc
        .split("\n\n")
        .filter(|paragraph| !paragraph.trim().is_empty())
        .map(|paragraph| format!("\n{}\n", prose(paragraph)))
        .collect();
    let rows = body.fields.iter().filter(|field| field.slot.is_some()).map(|field| {
        nested.extend(unlisted(schema, &field.ty, nested));
        [code(&field.name), type_of(schema, field), when_omitted(field), remarks(field)]
    });
    paragraphs + &table(["Name", "Type", "Default", "Description"], rows)
}

fn type_of(schema: &Schema, field: &Field) -> String {
    let form = match (field.role, &field.ty) {
        (Role::Label, _) => "label".to_owned(),
        (Role::Block, Type::Map(_)) => "blocks by name".to_owned(),
        (Role::Block, Type::List(_)) => "list of blocks".to_owned(),
        (Role::Block, _) => "block".to_owned(),
        (_, ty) => prose(&schema.describe(ty)),
    };
    unlisted(schema, &field.ty, &[]).map(|body| title(schema, body)).into_iter().fold(form, |form, title| {
        let anchor: String = title.to_lowercase().chars().filter(|c| c.is_alphanumeric() || *c == '_').collect();
        format!("{form}: [{}](#{anchor})", prose(&title))
    })
}

fn when_omitted(field: &Field) -> String {
    match field.default.as_ref().and_then(DefaultValue::get).filter(|default| !default.is_null()) {
        _ if field.role == Role::Computed => "computed".to_owned(),
        _ if field.role == Role::Label => "the name in the header".to_owned(),
        _ if field.is_required() => "required".to_owned(),
        Some(default) if field.role == Role::Attribute && !(field.optional && field.ty.body().is_some()) => {
            code(&default.to_string())
        }
        _ => "optional".to_owned(),
    }
}

fn remarks(field: &Field) -> String {
    let mut remarks = vec![prose(&field.doc)];
    if let Some(Type::Choice(choices)) = field.ty.layers().last() {
        let described = choices.iter().filter(|choice| !choice.doc.is_empty());
        remarks.extend(described.map(|choice| format!("{}: {}", code(&quote(&choice.name)), prose(&choice.doc))));
    }
    remarks.extend(field.aliases.iter().map(|alias| format!("Also written {}.", code(alias))));
    remarks.extend(field.replace.then(|| "A change replaces the resource.".to_owned()));
    remarks.extend(field.volatile.then(|| "An update may change it.".to_owned()));
    remarks.extend(field.deprecated.iter().map(|advice| format!("**Deprecated.** {}", prose(advice))));
    remarks.join(" ").trim().to_owned()
}
