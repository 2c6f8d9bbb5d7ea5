//! A commented block to start from.

use std::path::Path;
use std::sync::Arc;

use super::formats::in_format;
use super::purpose;
use crate::base::format::Format;
use crate::base::limits::{BLOCK_DEPTH, Limits};
use crate::base::suggest;
use crate::base::text::quote;
use crate::convert::fit::{Fitter, variant_of};
use crate::diagnostic::{Code, Problem, printable};
use crate::host::{Host, MemoryFileSystem};
use crate::program::{Inputs, Program};
use crate::run::{Evaluation, Purpose};
use crate::schema::{DefaultValue, Field, Reading, Restriction, Role, Scalar, Schema, Sort, Struct, Type};
use crate::syntax::layout;
use crate::value::{Value, print};

const NAME: &str = "example";

/// Texts to try for a field, of which its type and its validator should take one.
const TEXTS: [&str; 14] = [
    "example",
    "a-longer-example-to-replace-with-yours",
    "30s",
    "127.0.0.1",
    "127.0.0.1:8080",
    "https://example.com",
    "/example",
    "example.com",
    "user@example.com",
    "example:1.0",
    "1.0.0",
    "10.0.0.0/16",
    "::1",
    "x",
];
const NUMBERS: [i64; 7] = [1, 0, 10, 100, 8080, 100_000, -1];
/// The most elements that are written for an array.
const LONGEST_LIST: usize = 256;

/// A block of a type, or the settings, with the blocks of any entities that it requires. A block validates as it stands:
/// where no value can be found that the type takes, it is disabled.
pub fn template(schema: &Arc<Schema>, title: &str, format: Format) -> Result<String, Problem> {
    let sorts = || schema.sorts().chain(schema.settings.as_ref().map(|kind| (Sort::Settings, kind)));
    let titles: Vec<String> = sorts().map(|(_, kind)| kind.title()).collect();
    let Some((sort, _)) = sorts().find(|(_, kind)| kind.title() == title) else {
        let names = || titles.iter().map(String::as_str);
        let problem = Problem::new(Code::UnknownType, format!("unknown type `{title}`"));
        return Err(problem.suggest_or(suggest::nearest(title, names()), || {
            Some(format!("the types are: {}", suggest::listing(names())))
        }));
    };
    let write = |disabled, format| {
        let mut writer = Writer { schema, disabled, format, needed: vec![sort], open: Vec::new() };
        let mut blocks = Vec::new();
        while let Some(&sort) = writer.needed.get(blocks.len()) {
            blocks.push(writer.entity(sort));
        }
        layout(&blocks.join("\n"))
    };
    // A module's source is a directory that only its user can name.
    if sort == Sort::Module && format == Format::Hcl {
        let comment = |line: &str| if line.starts_with('#') { format!("{line}\n") } else { commented(line) };
        return Ok(write(false, format).lines().map(comment).collect());
    }
    let disabled = sort != Sort::Settings && !is_valid(schema, &write(false, Format::Hcl));
    in_format(schema, write(disabled, format), format, purpose::Purpose::Template)
}

/// The settings are left aside, since they are written in another file.
fn is_valid(schema: &Schema, text: &str) -> bool {
    let schema = Arc::new(Schema { settings: None, ..schema.clone() });
    let host = Host::new(Arc::new(MemoryFileSystem::new().with_file("new.xcl", text)));
    let program = Program::new(schema, host, Path::new("new.xcl"), &Inputs::default());
    Evaluation::complete(Arc::new(program), Purpose::Validate).conclude().is_ok()
}

fn commented(text: &str) -> String {
    printable(text).lines().map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect()
}

struct Writer<'a> {
    schema: &'a Schema,
    disabled: bool,
    /// For another format than HCL the examples stay items, and are made comments when they have been converted.
    format: Format,
    /// The entities to write: the one asked for, and those that its required fields take whole.
    needed: Vec<Sort>,
    /// The structs being written, so that one that holds itself is not opened again.
    open: Vec<usize>,
}

impl<'a> Writer<'a> {
    fn entity(&mut self, sort: Sort) -> String {
        let (kind, body) = (self.schema.kind(sort), self.schema.body(sort));
        let mut sections = self.fields(body, &Value::NULL, true);
        if sort == Sort::Settings {
            sections.splice(..0, Some(commented(&body.doc)).filter(|help| !help.is_empty()));
            return sections.join("\n");
        }
        if self.disabled {
            sections.insert(0, "# Remove this once the values below are filled in.\ndisabled = true\n".to_owned());
        }
        format!("{}{} {{\n{}}}\n", commented(&body.doc), kind.sample_header(NAME), sections.join("\n"))
    }

    /// A section for each field. `live` is false inside a block that is commented out. `whole` is the value
    /// that the block has when it is left out, or null.
    fn fields(&mut self, body: &Struct, whole: &Value, live: bool) -> Vec<String> {
        let fields = body.settable().filter(|field| field.deprecated.is_none() || field.is_required());
        let mut sections: Vec<String> = fields.map(|field| self.field(field, whole.field(&field.name), live)).collect();
        if let Some((rest, ty)) = body.rest.as_ref().and_then(|rest| Some((rest, rest.ty.inner()?))) {
            let help = format!("{}\n(any other attributes: {})", rest.doc, self.schema.describe(ty));
            sections.push(commented(help.trim_start()));
        }
        sections
    }

    /// What a field is when it is left out; null if it is required.
    fn omitted(&self, field: &Field) -> Value {
        match field.default.as_ref().and_then(DefaultValue::get) {
            // A relative path is shown as it is written, and not as it is in this directory.
            Some(default) if field.ty.body().is_none() || !field.optional => default,
            _ if field.holds_paths || !field.optional => Value::NULL,
            _ => Fitter::new(self.schema, &Limits::DEFAULT, Value::NULL).omitted(field).unwrap_or_default(),
        }
    }

    /// `inherited` is what the default of the block around it gives the field. Once that block is written, the field's
    /// own default holds, so the field is written too if the two differ.
    fn field(&mut self, field: &Field, inherited: &Value, live: bool) -> String {
        let own = self.omitted(field);
        let overrides = !inherited.is_null() && *inherited != own;
        let default = if overrides { inherited } else { &own };
        let takes_entity =
            field.ty.holds_refs() || field.ty.body().is_some_and(|body| self.schema.structs[body].entity);
        let is_written =
            (field.is_required() || field.needs_blocks() || overrides || field.reading == Reading::VariableDefault)
                && !(self.disabled && takes_entity);
        let (kind, text) = match (field.role, field.ty.body()) {
            (Role::Block, Some(body)) => {
                (self.describe_blocks(field, body), self.block(field, body, default, live && is_written))
            }
            _ => (
                self.schema.describe(&field.ty),
                format!("{} = {}\n", field.name, self.example(field, default, live && is_written)),
            ),
        };
        let need = if field.is_required() { "required" } else { "optional" };
        let help = commented(format!("{}\n({need}: {kind})", field.doc).trim_start());
        help + &if is_written || self.format != Format::Hcl { text } else { commented(&layout(&text)) }
    }

    fn describe_blocks(&self, field: &Field, body: usize) -> String {
        let count = if field.is_repeated() { "any number of blocks" } else { "block" };
        let variants: Vec<String> = self.schema.structs[body].variant_names().map(quote).collect();
        if variants.is_empty() { count.to_owned() } else { format!("{count}, one of {}", variants.join(", ")) }
    }

    /// The struct to write for a field: for an enum, the variant of the field's default, or else the first.
    fn variant(&self, body: usize, default: &Value) -> &'a Struct {
        let body = &self.schema.structs[body];
        let of_default = self.schema.body_of(body, default);
        self.schema.bodies(of_default).next().unwrap_or(body)
    }

    fn block(&mut self, field: &Field, body: usize, default: &Value, live: bool) -> String {
        let default = if field.is_repeated() { &Value::NULL } else { default };
        let schema = self.variant(body, default);
        let variant = schema.variant_of.as_ref().map(|variant| variant.name.as_str());
        let labels = variant.into_iter().chain(schema.label().map(|_| NAME));
        let label: String = labels.map(|label| format!(" {}", quote(label))).collect();
        if self.open.contains(&body) || self.open.len() >= if live { BLOCK_DEPTH } else { 3 } {
            return format!("{}{label} {{}}\n", field.name);
        }
        self.open.push(body);
        let sections = self.fields(schema, default, live);
        self.open.pop();
        format!("{}{label} {{\n{}}}\n", field.name, sections.join("\n"))
    }

    /// The field's default, or else the first sample that it takes.
    fn example(&mut self, field: &Field, default: &Value, live: bool) -> String {
        match (
            Some(default).filter(|default| !default.is_null() && !default.is_sensitive() && !default.is_unwritable()),
            field.ty.bare(),
        ) {
            (_, Type::Untagged(index)) => self.untagged(*index, default, live),
            (Some(default), ty) if ty.body().is_none() => default.to_string(),
            _ if field.reading == Reading::ModuleInputs => "{}".to_owned(),
            (_, Type::Ref(_)) => self.address(&field.ty, live),
            (_, Type::Struct(body)) if self.schema.structs[*body].entity => self.address(&field.ty, live),
            (_, Type::Struct(body)) => self.object(*body, default, live),
            _ => {
                let is_taken = |sample: &Value| {
                    let mut fitter = Fitter::new(self.schema, &Limits::DEFAULT, Value::NULL);
                    fitter.field(field, sample);
                    fitter.errors.is_empty()
                };
                let samples = samples(self.schema, &field.ty);
                samples
                    .iter()
                    .find(|sample| is_taken(sample))
                    .or(samples.first())
                    .cloned()
                    .unwrap_or_default()
                    .to_string()
            }
        }
    }

    /// An untagged enum, as the variant of its default, or else as the first.
    fn untagged(&mut self, index: usize, default: &Value, live: bool) -> String {
        let variant = variant_of(self.schema, index, default).or(self.schema.structs[index].fields.first());
        variant.map_or_else(|| "null".to_owned(), |variant| self.example(variant, default, live))
    }

    /// A reference to an entity that a type takes. Its block is written too.
    fn address(&mut self, ty: &Type, live: bool) -> String {
        let schema = self.schema;
        let mut fitting =
            schema.sorts().filter(|(sort, kind)| matches!(sort, Sort::Entity(_)) && schema.takes_entity(ty, kind));
        let Some(first) = fitting.next() else { return "null".to_owned() };
        // The block that is asked for cannot refer to itself.
        let (sort, kind) = if first.0 == self.needed[0] { fitting.next().unwrap_or(first) } else { first };
        if live && !self.needed.contains(&sort) {
            self.needed.push(sort);
        }
        if kind.singleton { kind.title() } else { format!("{}.{NAME}", kind.title()) }
    }

    fn object(&mut self, body: usize, default: &Value, live: bool) -> String {
        if self.open.contains(&body) {
            return "{}".to_owned();
        }
        let schema = self.variant(body, default);
        self.open.push(body);
        let mut entries = Vec::new();
        for field in schema.settable() {
            let inherited = default.field(&field.name);
            if field.is_required() || (!inherited.is_null() && *inherited != self.omitted(field)) {
                entries.push(format!("{} = {}", print::key(&field.name), self.example(field, inherited, live)));
            }
        }
        self.open.pop();
        match &schema.variant_of {
            Some(variant) if entries.is_empty() => return quote(&variant.name),
            Some(variant) => entries.insert(0, format!("{} = {}", print::key(&schema.tag), quote(&variant.name))),
            None => {}
        }
        print::enclose(false, entries, false)
    }
}

/// Whether a value is of a type.
fn fits(schema: &Schema, ty: &Type, value: &Value) -> bool {
    let mut fitter = Fitter::new(schema, &Limits::DEFAULT, Value::NULL);
    fitter.value(ty, value);
    fitter.errors.is_empty()
}

/// Values to try for a type.
fn samples(schema: &Schema, ty: &Type) -> Vec<Value> {
    let (texts, numbers) = (TEXTS.map(Value::from), NUMBERS.map(Value::from));
    let samples = |ty| samples(schema, ty);
    let first_fitting = |ty| samples(ty).into_iter().find(|sample| fits(schema, ty, sample)).unwrap_or_default();
    match ty {
        Type::Restricted(list, Restriction::Length(length)) => {
            let elements = list.inner().map(samples).unwrap_or_default();
            elements.into_iter().map(|element| Value::list(vec![element; (*length).min(LONGEST_LIST)])).collect()
        }
        Type::Optional(inner) | Type::Sensitive(inner) | Type::Restricted(inner, _) => samples(inner),
        Type::Tuple(members) => vec![Value::list(members.iter().map(first_fitting).collect())],
        Type::Choice(choices) => choices.iter().map(|choice| choice.name.as_str().into()).collect(),
        Type::List(inner) | Type::Set(inner) => [Value::list(Vec::new())]
            .into_iter()
            .chain(samples(inner).into_iter().map(|sample| [sample].into()))
            .collect(),
        Type::Map(inner) => [Value::object(Vec::new())]
            .into_iter()
            .chain(samples(inner).into_iter().map(|sample| Value::object(vec![(NAME.into(), sample)])))
            .collect(),
        Type::Scalar(Scalar::Bool) => vec![false.into(), true.into()],
        Type::Struct(_) | Type::Untagged(_) | Type::Ref(_) => Vec::new(),
        _ => texts
            .into_iter()
            .chain(numbers)
            .chain([Value::list(Vec::new()), Value::object(Vec::new()), false.into()])
            .collect(),
    }
}
