//! What is said of a field, a type, a declaration or a function, in a hover and beside a completion.

use super::analysis::{Analysis, Declared};
use super::target::{Shape, Target};
use crate::base::source::Sources;
use crate::base::text::clip;
use crate::expr::functions;
use crate::render::markdown::{code_span, prose};
use crate::render::reference::{form_of, option_remarks};
use crate::run::inspect::may_be_secret;
use crate::schema::{DefaultValue, Field, Role, Schema, Sort};
use crate::value::SENSITIVE;

#[derive(Default)]
pub(super) struct Help {
    /// Its type, in a few words of plain text.
    pub detail: String,
    /// Markdown. A doc comment is that already, and all else is escaped.
    pub paragraphs: Vec<String>,
}

/// A function's parameters and its help.
pub(super) struct Callable {
    pub parameters: Vec<String>,
    pub doc: String,
}

impl Help {
    pub fn new(detail: impl Into<String>, doc: &str) -> Help {
        Help { detail: detail.into(), paragraphs: vec![doc.to_owned()] }
    }

    pub fn markdown(&self) -> String {
        let paragraphs: Vec<&str> =
            self.paragraphs.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).collect();
        paragraphs.join("\n\n")
    }

    pub fn of_field(schema: &Schema, field: &Field) -> Help {
        let block_doc = field.ty.body().filter(|_| field.doc.is_empty()).map(|body| &schema.structs[body].doc);
        let mut help = Help::new(form_of(schema, field), block_doc.unwrap_or(&field.doc));
        help.paragraphs.push(when_omitted(field));
        help.paragraphs.extend(option_remarks(field));
        help
    }

    pub fn of_sort(schema: &Schema, sort: Sort) -> Help {
        let body = schema.body(sort);
        let enum_doc = body.variant_of.as_ref().filter(|_| body.doc.is_empty()).map(|of| &schema.structs[of.owner].doc);
        Help::new(schema.kind(sort).title(), enum_doc.unwrap_or(&body.doc))
    }

    pub fn of_target(analysis: &Analysis, target: &Target<'_>) -> Help {
        let schema = &*analysis.program.schema;
        match (target.field, target.declared(), &target.shape) {
            (Some(field), ..) => Help::of_field(schema, field),
            (_, Some(declared), _) => Help::of_declaration(analysis, declared),
            (.., Shape::Names(_, sort)) => Help::of_sort(schema, *sort),
            (.., Shape::Struct(body)) if body.variant_of.is_some() => Help::new("variant", &body.doc),
            (.., Shape::Struct(body)) => Help::new("object", &body.doc),
            (.., Shape::Typed(ty)) => Help::new(schema.describe(ty), ""),
            (.., Shape::Each(_)) => Help::new("", "The key and the value that this instance is made for."),
            _ => Help::default(),
        }
    }

    /// A variable and an output speak for themselves, and all else is described by its type.
    pub fn of_declaration(analysis: &Analysis, declared: Declared) -> Help {
        let Some(site) = analysis.site(declared) else { return Help::default() };
        let mut help = Help::of_sort(&analysis.program.schema, site.declaration.sort);
        if !matches!(site.declaration.sort, Sort::Variable | Sort::Output | Sort::Local) {
            return help;
        }
        let description = site.body.attribute("description").and_then(|text| text.expr.literal()?.as_str());
        help.paragraphs = description.map(prose).into_iter().collect();
        if let Some(ty) = site.body.attribute("type").filter(|ty| !ty.expr.is_broken()) {
            // The defaults inside a type may be secrets.
            let written = site.sources.slice(ty.span).split("optional").next().unwrap_or_default();
            let words: Vec<&str> = written.split_whitespace().collect();
            help.detail = clip(&words.join(" ")) + if written.len() < ty.span.range().len() { " …" } else { "" };
        }
        match site.body.attribute("default").map(|default| default.expr.literal()) {
            Some(_) if may_be_secret(site) => help.paragraphs.push(format!("Default: {SENSITIVE}")),
            Some(Some(default)) if !site.declaration.faulty => {
                help.paragraphs.push(format!("Default: {}", code_span(&clip(&default.to_string()))))
            }
            _ => {}
        }
        help
    }
}

fn when_omitted(field: &Field) -> String {
    match field.default.as_ref().and_then(DefaultValue::get).filter(|default| !default.is_null()) {
        _ if field.role == Role::Computed => "Computed by its provider.".to_owned(),
        _ if field.role == Role::Label => "From the block's label.".to_owned(),
        _ if field.is_required() || field.needs_blocks() => "Required.".to_owned(),
        Some(default) if field.role == Role::Attribute && !field.secret => {
            format!("Default: {}", code_span(&default.to_string()))
        }
        _ => "Optional.".to_owned(),
    }
}

impl Callable {
    /// A function of the program, or else a built-in one.
    pub fn find(schema: &Schema, name: &str) -> Option<Callable> {
        if let Some(own) = schema.functions.get(name) {
            return Some(Callable { parameters: own.describe_parameters(schema), doc: own.doc.to_string() });
        }
        let built_in = functions::find(name)?;
        let parameters = built_in.parameters.iter().map(|parameter| (*parameter).to_owned()).collect();
        Some(Callable { parameters, doc: built_in.help.to_owned() })
    }

    pub fn help(&self, name: &str) -> Help {
        Help::new(format!("{name}({})", self.parameters.join(", ")), &self.doc)
    }
}
