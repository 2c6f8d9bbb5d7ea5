//! The Markdown reference of a schema's types and functions.

use super::headings::{self, anchor};
use super::markdown::{code, prose, table};
use super::settings::environment_names;
use crate::base::text::{Str, quote};
use crate::expr::functions::{BuiltIn, GROUPS};
use crate::schema::{DefaultValue, Field, Role, Schema, Sort, Struct, Type, built_in};

/// The structs that get a section of their own.
struct Sections {
    /// Those met so far.
    listed: Vec<usize>,
    /// For every struct of the schema.
    headings: Vec<String>,
}

/// The settings, every registered type, each struct that they hold, and every function. `prefix` is that of the names
/// in the environment, if it is known.
pub fn reference(schema: &Schema, prefix: Option<&str>) -> String {
    let mut text =
        "# Configuration reference\n\nEvery type also takes `disabled` and `depends_on`. A nested block takes `disabled`, and \
         may be set with `=` in place of being written out.\n".to_owned();
    let mut nested = Sections { listed: Vec::new(), headings: headings::of_structs(schema) };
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
            code(&format!("{} {{ … }}", kind.sample_header("name"))),
            other_names(&kind.aliases),
        );
        text += &describe(schema, body, &mut nested);
    }
    text += &built_in_blocks(schema, &mut nested);
    for ty in schema.functions.values().flat_map(|function| &function.parameters) {
        add_unlisted(schema, ty, &mut nested);
    }
    // Describing a struct may add others, and one that holds itself is not added again.
    let mut next = 0;
    while let Some(&index) = nested.listed.get(next) {
        text += if next == 0 { "\n## Blocks and objects\n" } else { "" };
        text += &format!("\n### {}\n", prose(&nested.headings[index]));
        text += &describe(schema, &schema.structs[index], &mut nested);
        next += 1;
    }
    text += "\n## Functions\n";
    let own = schema.functions.iter().map(|(name, function)| {
        [code(&format!("{name}({})", function.describe_parameters(schema).join(", "))), prose(&function.doc)]
    });
    if !schema.functions.is_empty() {
        text += &format!("\n### This program's\n{}", table(["Function", "Result"], own));
    }
    text + &functions("###", |function| !schema.functions.contains_key(function.name))
}

/// The words of the language that are not types with an address. One that a registered type has taken is left out.
fn built_in_blocks(schema: &Schema, nested: &mut Sections) -> String {
    let mut text = "\n## Built into the language\n\n### `for_each`\n\nRepeats a module, or an entity that has a name, for each key \
        of an object or each element of a list. The block reads them as `each.key` and `each.value`, and an instance is \
        read as `type.name[\"key\"]`.\n"
        .to_owned();
    text += "\n### `validation`\n\nWritten as `validation { … }` in a variable, any number of times.\n";
    text += &describe(schema, schema.body(Sort::Validation), nested);
    let has_resources = schema.kinds.iter().any(|kind| kind.provider && !kind.lookup);
    if has_resources {
        text += "\n### `lifecycle`\n\nWritten as `lifecycle { … }` in an entity that a provider creates.\n";
        text += &describe(schema, &built_in::LIFECYCLE.body, nested);
    }
    for (keyword, sort) in schema.unlabelled_sorts().filter(|(_, sort)| has_resources || *sort == Sort::Local) {
        text += &format!("\n### `{keyword}`\n\nWritten as `{keyword} {{ … }}`.\n");
        text += &match sort {
            Sort::Local => "\nEach attribute is a value that its own module reads as `local.<name>`.\n".to_owned(),
            _ => describe(schema, schema.body(sort), nested),
        };
    }
    text
}

/// The tables of built-in functions, as docs/functions.md has them.
pub fn built_in_functions() -> String {
    functions("##", |_| true)
}

fn functions(heading: &str, is_listed: impl Fn(&BuiltIn) -> bool) -> String {
    let row = |function: &BuiltIn| [code(&function.to_string()), function.help.to_owned()];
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
        Type::Untagged(body) => Some(*body),
        _ => None,
    })
}

fn add_unlisted(schema: &Schema, ty: &Type, nested: &mut Sections) {
    for body in structs_in(schema, ty) {
        if !nested.listed.contains(&body) {
            nested.listed.push(body);
        }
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

fn describe(schema: &Schema, body: &Struct, nested: &mut Sections) -> String {
    if body.is_enum() {
        return describe_enum(schema, body, nested);
    }
    if body.untagged {
        return describe_untagged(schema, body, nested);
    }
    let mut rows = Vec::new();
    for field in body.fields.iter().filter(|field| field.slot.is_some()) {
        add_unlisted(schema, &field.ty, nested);
        rows.push([code(&field.name), type_of(schema, field, nested), when_omitted(field), remarks(field)]);
    }
    if let Some((rest, entry)) = body.rest.as_ref().and_then(|rest| Some((rest, body.rest_field(&rest.name)?))) {
        add_unlisted(schema, &entry.ty, nested);
        rows.push(["any other name".to_owned(), type_of(schema, &entry, nested), when_omitted(&entry), remarks(rest)]);
    }
    let shorthand =
        body.shorthand_field().map(|field| format!("\nA value that is no object stands for {}.\n", code(&field.name)));
    paragraphs(&body.doc) + &shorthand.unwrap_or_default() + &table(["Name", "Type", "Default", "Description"], rows)
}

fn describe_untagged(schema: &Schema, body: &Struct, nested: &mut Sections) -> String {
    let mut rows = Vec::new();
    for variant in &body.fields {
        add_unlisted(schema, &variant.ty, nested);
        rows.push(match &variant.ty {
            Type::Choice(choices) if choices.len() == 1 => {
                [code(&quote(&choices[0].name)), prose(&variant.doc) + &other_names(&choices[0].aliases)]
            }
            _ => [type_of(schema, variant, nested), remarks(variant)],
        });
    }
    paragraphs(&body.doc) + "\nIt is written in one of these forms.\n" + &table(["Form", "Description"], rows)
}

fn describe_enum(schema: &Schema, body: &Struct, nested: &mut Sections) -> String {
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

/// What a field is written as, in a few words of plain text.
pub(crate) fn form_of(schema: &Schema, field: &Field) -> String {
    match (field.role, &field.ty) {
        (Role::Block, Type::Map(_)) => "blocks by name".to_owned(),
        (Role::Block, Type::List(_)) => "list of blocks".to_owned(),
        (Role::Block, _) => "block".to_owned(),
        (_, ty) => schema.describe(ty),
    }
}

fn type_of(schema: &Schema, field: &Field, nested: &Sections) -> String {
    let form = if field.role == Role::Label { "label".to_owned() } else { prose(&form_of(schema, field)) };
    let headings = structs_in(schema, &field.ty).map(|body| &nested.headings[body]);
    headings.fold(form, |form, heading| format!("{form}: [{}](#{})", prose(heading), anchor(heading)))
}

fn when_omitted(field: &Field) -> String {
    match field.default.as_ref().and_then(DefaultValue::get).filter(|default| !default.is_null()) {
        _ if field.role == Role::Computed => "computed".to_owned(),
        _ if field.role == Role::Label => "the name in the header".to_owned(),
        _ if field.is_required() || field.needs_blocks() => "required".to_owned(),
        _ if field.role == Role::Attribute && field.is_filled_by_provider() => "optional, or computed".to_owned(),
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
    remarks.extend(option_remarks(field));
    remarks.join(" ").trim().to_owned()
}

/// A sentence of Markdown for each option of a field that its users should know of.
pub(crate) fn option_remarks(field: &Field) -> Vec<String> {
    let mut remarks = Vec::new();
    remarks.extend(field.replace.then(|| "A change replaces the resource.".to_owned()));
    remarks.extend(field.is_write_only().then(|| "It is never stored.".to_owned()));
    remarks.extend(field.merge.then(|| "A later layer adds to it.".to_owned()));
    remarks.extend(field.volatile.then(|| "An update may change it.".to_owned()));
    remarks.extend(field.deprecated.iter().map(|advice| format!("**Deprecated.** {}", prose(advice))));
    remarks
}
