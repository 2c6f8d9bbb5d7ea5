//! The Markdown reference of a schema's types and functions.

use super::markdown::{code, prose, table};
use super::settings::environment_names;
use crate::base::text::{Str, quote};
use crate::expr::functions::{BuiltIn, GROUPS};
use crate::schema::{DefaultValue, Field, Role, Schema, Sort, Struct, Type};

/// The settings, every registered type, each struct that they hold, and every function. `prefix` is that of the names
/// in the environment, if it is known.
pub fn reference(schema: &Schema, prefix: Option<&str>) -> String {
    let mut text =
        "# Configuration reference\n\nEvery top-level block also takes `disabled` and `depends_on`.\n".to_owned();
    let mut nested = Vec::new();
    if let Some(settings) = schema.settings_body() {
        text += "\n## Settings\n\nThey stand at the top level of any file, and are read as `settings.<name>`.\n";
        text += &describe(schema, settings, &mut nested);
        text += &environment_names(schema, settings, prefix);
    }
    text += "\n## Types\n";
    for (sort, kind) in schema.sorts() {
        let body = schema.body(sort);
        if let Some(owner) = body.variant_of.as_ref().map(|variant| &schema.structs[variant.owner])
            && owner.variants[0].body == kind.body
        {
            text += &format!("\n### {}\n{}", code(&kind.name), paragraphs(&owner.doc));
            text += &format!("\nIts first label is one of {}.\n", variant_names(owner));
        }
        let provided = match sort {
            Sort::Entity(_) if kind.lookup => " It is read in each plan, and never created or destroyed.",
            Sort::Entity(_) if kind.provider => " A provider creates, updates and destroys it.",
            _ => "",
        };
        text += &format!(
            "\n### {}\n\nWritten as {}.{provided}{}\n",
            code(&kind.title()),
            code(&format!("{} {{ … }}", kind.header("name"))),
            other_names(&kind.aliases),
        );
        text += &describe(schema, body, &mut nested);
    }
    for ty in schema.functions.values().flat_map(|function| &function.parameters) {
        add_unlisted(schema, ty, &mut nested);
    }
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

/// The structs in a type that need a section of their own.
fn structs_in<'a>(schema: &'a Schema, ty: &'a Type) -> impl Iterator<Item = usize> {
    ty.nested().into_iter().filter_map(|inner| match inner {
        Type::Struct(body) if !schema.structs[*body].entity => Some(*body),
        _ => None,
    })
}

fn add_unlisted(schema: &Schema, ty: &Type, listed: &mut Vec<usize>) {
    for body in structs_in(schema, ty) {
        if !listed.contains(&body) {
            listed.push(body);
        }
    }
}

/// A struct's name, numbered if an earlier struct has it too.
fn title(schema: &Schema, index: usize) -> String {
    let name = &schema.structs[index].name;
    let is_namesake = |other: &&Struct| !other.entity && other.variant_of.is_none() && other.name == *name;
    match schema.structs[..index].iter().filter(is_namesake).count() {
        0 => name.to_string(),
        earlier => format!("{name}{}", earlier + 1),
    }
}

fn paragraphs(doc: &str) -> String {
    let paragraphs = doc.split("\n\n").filter(|paragraph| !paragraph.trim().is_empty());
    paragraphs.map(|paragraph| format!("\n{}\n", prose(paragraph))).collect()
}

fn variant_names(body: &Struct) -> String {
    body.variant_names().map(|name| code(&quote(name))).collect::<Vec<_>>().join(", ")
}

/// A sentence for each alias of a variant, with a space before it.
fn other_names(aliases: &[Str]) -> String {
    aliases.iter().map(|alias| format!(" Also written {}.", code(&quote(alias)))).collect()
}

fn describe(schema: &Schema, body: &Struct, nested: &mut Vec<usize>) -> String {
    if body.is_enum() {
        return describe_enum(schema, body, nested);
    }
    let mut rows = Vec::new();
    for field in body.fields.iter().filter(|field| field.slot.is_some()) {
        add_unlisted(schema, &field.ty, nested);
        rows.push([code(&field.name), type_of(schema, field), when_omitted(field), remarks(field)]);
    }
    if let Some((rest, entry)) = body.rest.as_ref().and_then(|rest| Some((rest, body.rest_field(&rest.name)?))) {
        add_unlisted(schema, &entry.ty, nested);
        rows.push(["any other name".to_owned(), type_of(schema, &entry), when_omitted(&entry), remarks(rest)]);
    }
    paragraphs(&body.doc) + &table(["Name", "Type", "Default", "Description"], rows.into_iter())
}

fn describe_enum(schema: &Schema, body: &Struct, nested: &mut Vec<usize>) -> String {
    let mut text = paragraphs(&body.doc);
    text += &format!(
        "\nThe variant is the first label of a block, or the key {} of an object. One that needs no field may be its \
         name alone. The variants are {}.\n",
        code(&body.tag),
        variant_names(body),
    );
    for variant in &body.variants {
        text += &format!("\n#### {}\n", code(&quote(&variant.name)));
        if !variant.aliases.is_empty() {
            text += &format!("\n{}\n", other_names(&variant.aliases).trim_start());
        }
        text += &describe(schema, &schema.structs[variant.body], nested);
    }
    text
}

fn type_of(schema: &Schema, field: &Field) -> String {
    let form = match (field.role, &field.ty) {
        (Role::Label, _) => "label".to_owned(),
        (Role::Block, Type::Map(_)) => "blocks by name".to_owned(),
        (Role::Block, Type::List(_)) => "list of blocks".to_owned(),
        (Role::Block, _) => "block".to_owned(),
        (_, ty) => prose(&schema.describe(ty)),
    };
    structs_in(schema, &field.ty).map(|body| title(schema, body)).fold(form, |form, title| {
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
        for choice in choices.iter().filter(|choice| !choice.doc.is_empty() || !choice.aliases.is_empty()) {
            let remark = prose(&choice.doc) + &other_names(&choice.aliases);
            remarks.push(format!("{}: {}", code(&quote(&choice.name)), remark.trim_start()));
        }
    }
    remarks.extend(field.aliases.iter().map(|alias| format!("Also written {}.", code(alias))));
    remarks.extend(field.replace.then(|| "A change replaces the resource.".to_owned()));
    remarks.extend(field.volatile.then(|| "An update may change it.".to_owned()));
    remarks.extend(field.deprecated.iter().map(|advice| format!("**Deprecated.** {}", prose(advice))));
    remarks.join(" ").trim().to_owned()
}
