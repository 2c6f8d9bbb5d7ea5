//! Entities back to configuration text.

mod depends_on;
mod expression;

use foldhash::HashSet;

use super::formats::in_format;
use super::purpose::Purpose;
use crate::base::address::Address;
use crate::base::format::Format;
use crate::base::identifier::is_identifier;
use crate::base::limits::{BLOCK_DEPTH, Limits};
use crate::base::path::Segment;
use crate::base::sorting;
use crate::base::source::Sources;
use crate::base::text::{Str, quote};
use crate::base::words::{DEPENDS_ON, DISABLED, FOR_EACH, LIFECYCLE};
use crate::convert::fit::Fitter;
use crate::diagnostic::{Code, Problem};
use crate::program::Program;
use crate::program::bindings::{Binding, Target};
use crate::program::module::Site;
use crate::run::Entry;
use crate::schema::body_rules::Count;
use crate::schema::{Field, Role, Schema, Sort, Struct, table};
use crate::syntax::ast::{Body, ExprKind};
use crate::syntax::layout;
use crate::value::Value;
pub use depends_on::Expand;

/// How configuration text is written. By default secrets are hidden, computed fields are left out, and references
/// are replaced by their values.
#[derive(Debug, Clone, Copy, Default)]
#[must_use]
pub struct TextOptions {
    reveal: bool,
    computed: bool,
    references: bool,
}

impl TextOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether secrets are written in the clear, in place of `(sensitive)`.
    pub fn reveal_secrets(self, reveal: bool) -> Self {
        TextOptions { reveal, ..self }
    }

    /// Whether computed fields are written. Such text is for reading, and does not load.
    pub fn computed(self, computed: bool) -> Self {
        TextOptions { computed, ..self }
    }

    /// Whether an attribute that has references is shown as it was written. It applies to loaded entities only.
    pub fn references(self, references: bool) -> Self {
        TextOptions { references, ..self }
    }
}

/// A body as it was written.
#[derive(Clone, Copy)]
struct Original<'a> {
    /// The top-level block that it lies in.
    site: Site<'a>,
    body: &'a Body,
}

type Written<'a> = Option<Original<'a>>;

struct Writer<'a> {
    schema: &'a Schema,
    options: TextOptions,
    /// The format that the text ends up in.
    format: Format,
    /// The module that the text stands in, as `meta.module` gives it.
    module: String,
    path: Vec<Segment>,
    /// The values are those of a loaded configuration, and were not made in Rust.
    is_loaded: bool,
}

/// The settings, and then entities, outputs and variables as text. Instances and those inside modules have their
/// address in a comment.
pub fn entries<'e>(
    schema: &Schema,
    program: Option<&Program>,
    entries: impl IntoIterator<Item = &'e Entry>,
    options: TextOptions,
    expand: Expand<'_>,
) -> Result<String, Problem> {
    let write = |entry: &Entry| {
        let original = program.zip(entry.node).and_then(|(program, node)| program.site(node));
        let original = original.map(|site| Original { site, body: site.body });
        let mut writer = Writer {
            schema,
            options,
            module: entry.address.module_path().into(),
            path: Vec::new(),
            is_loaded: program.is_some(),
            format: Format::Hcl,
        };
        writer.entry(entry, original, expand).map_err(|problem| problem.entity(&entry.address))
    };
    let mut entries: Vec<&Entry> = entries.into_iter().collect();
    sorting::sort_by_key(&mut entries, |entry| entry.sort != Sort::Settings);
    Ok(layout(&entries.into_iter().map(write).collect::<Result<Vec<_>, _>>()?.join("\n")))
}

/// Whether whole configurations are written with their variables, which they need when references are kept.
pub fn wants_variables(options: TextOptions) -> bool {
    options.references
}

/// An entity that was built by hand as the block at an address. Its labels must be those of the address.
pub fn built_by_hand(
    schema: &Schema,
    address: &str,
    id: std::any::TypeId,
    value: Value,
    options: TextOptions,
) -> Result<String, Problem> {
    let is_of_type = |address: &Address| schema.sort_of(address).filter(|sort| schema.body(*sort).id == Some(id));
    let found = schema.parse_address(address).and_then(|address| Some((is_of_type(&address)?, address)));
    let (sort, address) = found.ok_or_else(|| {
        Problem::new(Code::NoText, format!("`{address}` is not an address that this Rust type is registered for"))
    })?;
    let differs = |key, wanted: &Str| {
        value.field("meta").field(key).as_str().is_some_and(|label| !label.is_empty() && label != wanted)
    };
    if differs("name", address.name.label()) || differs("subtype", &address.subtype) {
        return Err(Problem::new(
            Code::NoText,
            format!("the entity's labels are not those of the address `{address}`"),
        ));
    }
    entries(schema, None, [&Entry { address, sort, value, node: None }], options, &|named| vec![named.clone()])
}

/// A block's fields as the text of a whole file.
pub fn simple_file(
    root: &'static table::Struct,
    value: &Value,
    options: TextOptions,
    format: Format,
) -> Result<String, Problem> {
    let schema = Schema::default().for_single_file(root)?;
    let mut writer =
        Writer { schema: &schema, options, format, module: String::new(), path: Vec::new(), is_loaded: false };
    let hcl = layout(&writer.body(schema.body(Sort::Settings), value, None, String::new(), 0)?);
    in_format(&schema, hcl, format, Purpose::Value)
}

/// A reference to the entity with these words in its address.
pub(crate) fn reference_text(keyword: &str, subtype: &str, name: &str) -> String {
    let step = |word: &str| if is_identifier(word) { format!(".{word}") } else { format!("[{}]", quote(word)) };
    keyword.to_owned() + &[subtype, name].into_iter().filter(|word| !word.is_empty()).map(step).collect::<String>()
}

/// Whether an attribute of this name is read back as an entry of a `rest` map.
fn is_rest_name(name: &str) -> bool {
    is_identifier(name) && !matches!(name, DISABLED | FOR_EACH | LIFECYCLE)
}

/// The keyword and the labels of a nested block.
fn header(field: &Field, schema: &Struct, name: &str) -> String {
    let mut header = field.name.to_string();
    if let Some(variant) = &schema.variant_of {
        header += &format!(" {}", quote(&variant.name));
    }
    if !name.is_empty() || field.count() == Count::ByName {
        header += &format!(" {}", quote(name));
    }
    header
}

fn braced(header: String, body: &str) -> String {
    if body.is_empty() { format!("{header} {{}}\n") } else { format!("{header} {{\n{body}}}\n") }
}

impl Writer<'_> {
    fn no_text(&self, why: impl std::fmt::Display) -> Problem {
        Problem::new(Code::NoText, format!("{why} cannot be written as configuration")).path(&self.path)
    }

    fn entry(&mut self, entry: &Entry, written: Written<'_>, expand: Expand<'_>) -> Result<String, Problem> {
        let Entry { address, sort, value, .. } = entry;
        if *sort == Sort::Settings {
            return self.body(self.schema.body(*sort), value, written, String::new(), 0);
        }
        let depends_on = match sort {
            _ if self.schema.body(*sort).field(DEPENDS_ON).is_some() => Value::NULL,
            Sort::Entity(_) if self.options.computed => value.field(DEPENDS_ON).clone(),
            Sort::Entity(_) => depends_on::rewritten(self.schema, address, value.field(DEPENDS_ON), expand),
            _ => Value::NULL,
        };
        let mut waits =
            if depends_on.parts().is_empty() { String::new() } else { format!("depends_on = {depends_on:#}\n") };
        let switched = written.filter(|_| self.schema.body(*sort).field(DISABLED).is_none());
        if let Some(disabled) = switched.and_then(|written| self.as_written(written, DISABLED, &Value::NULL)) {
            waits += &format!("disabled = {disabled}\n");
        }
        let body = match sort {
            Sort::Entity(_) => self.body(self.schema.body(*sort), value, written, waits, 0)?,
            Sort::Variable if value.is_marked() => {
                format!("default = {}\nsensitive = true\n", self.expression(None, value)?)
            }
            Sort::Variable => format!("default = {}\n", self.expression(None, value)?),
            _ => match written.and_then(|written| self.as_written(written, "value", value)) {
                Some(text) => format!("value = {text}\n{waits}"),
                None => format!("value = {}\n{waits}", self.expression(None, value)?),
            },
        };
        let comment = if address.modules.is_empty() && address.key().is_none() {
            String::new()
        } else {
            format!("# {address}\n")
        };
        Ok(comment + &braced(self.schema.kind(*sort).header(address.name.label()), &body))
    }

    /// The text of an attribute with references, if that is asked for and shows no secret.
    fn as_written(&self, original: Original<'_>, name: &str, value: &Value) -> Option<String> {
        let attribute = original.body.attribute(name).filter(|_| self.options.references)?;
        if original.site.sources.of(attribute.span).format != Format::Hcl {
            return None;
        }
        let text = original.site.sources.slice(attribute.span);
        let mut targets = Vec::new();
        attribute.expr.walk(&mut |expr| {
            if let ExprKind::Reference(reference) = &expr.kind {
                targets.push(original.site.bindings.target(reference));
            }
        });
        // Text has neither `locals` nor `for_each`, so a reference to them would lead nowhere.
        let stays_valid = |target: &Option<Target>| {
            let declaration = target.map(|target| &original.site.scope.declarations[target.declaration as usize]);
            declaration.is_some_and(|declaration| declaration.sort != Sort::Local && !declaration.repeated)
        };
        let refers = !targets.is_empty() && targets.iter().all(stays_valid);
        let literals = crate::syntax::literals(0, text);
        let is_safe = self.options.reveal
            || (literals.secret.is_empty() && (literals.doubtful.is_empty() || !value.is_sensitive()));
        (refers && is_safe).then(|| text.replace("\r\n", "\n"))
    }

    /// The attributes, then `more` of them, then the blocks.
    fn body(
        &mut self,
        schema: &Struct,
        value: &Value,
        written: Written<'_>,
        more: String,
        depth: usize,
    ) -> Result<String, Problem> {
        let (mut attributes, mut blocks) = (String::new(), Vec::new());
        for (index, field) in schema.fields.iter().enumerate() {
            let part = value.field(&field.name);
            self.path.push(Segment::Field(field.name.clone()));
            let as_written = field.names().find_map(|name| self.as_written(written?, name, part));
            match as_written {
                Some(text) => attributes += &format!("{} = {text}\n", field.name),
                None if !self.is_needed(field, part)? => {}
                None if field.role == Role::Block
                    && !part.is_null()
                    && !(field.is_repeated() && part.parts().is_empty()) =>
                {
                    blocks.extend(self.blocks(field, index, part, written, depth + 1)?)
                }
                None => attributes += &format!("{} = {}\n", field.name, self.expression(Some(&field.ty), part)?),
            }
            self.path.pop();
        }
        for (name, part) in schema.rest_entries(value) {
            self.path.push(Segment::Field(name.clone()));
            let text = match written.and_then(|written| self.as_written(written, name, part)) {
                Some(text) => text,
                None if is_rest_name(name) => self.rest_entry(schema, name, part)?,
                None => return Err(self.no_text("a key that cannot be the name of an attribute")),
            };
            attributes += &format!("{name} = {text}\n");
            self.path.pop();
        }
        let sections: Vec<String> =
            [attributes + &more].into_iter().chain(blocks).filter(|section| !section.is_empty()).collect();
        Ok(sections.join("\n"))
    }

    /// Whether a field must be written. Null, empty values and text that would be read as another value are not, where
    /// leaving them out gives the same.
    fn is_needed(&self, field: &Field, value: &Value) -> Result<bool, Problem> {
        let is_empty = value.is_null() || *value == Value::list(Vec::new()) || *value == Value::object(Vec::new());
        match field.role {
            Role::Label => Ok(false),
            Role::Computed => Ok(self.options.computed && !value.is_null()),
            _ if field.run_time.is_some() && value.is_null() => Ok(false),
            _ if value.is_left_to_provider() => Ok(self.options.computed && field.role == Role::Attribute),
            // Only a default puts such a value in a configuration that is loaded.
            _ if self.is_loaded && value.is_unwritable() => Ok(false),
            _ if (!is_empty || value.is_marked()) && !self.is_rounded(&field.ty, value) => Ok(true),
            _ if Fitter::new(self.schema, &Limits::DEFAULT, Value::NULL)
                .omitted(field)
                .is_some_and(|omitted| omitted == *value) =>
            {
                Ok(false)
            }
            _ if value.is_null() && field.ty.is_optional() && self.format != Format::Hcl => Ok(true),
            _ if value.is_null() => Err(self.no_text("nothing, in a field that is required or has a default,")),
            _ => Ok(true),
        }
    }

    fn blocks(
        &mut self,
        field: &Field,
        index: usize,
        value: &Value,
        written: Written<'_>,
        depth: usize,
    ) -> Result<Vec<String>, Problem> {
        let Some(schema) = field.ty.body().map(|body| &self.schema.structs[body]) else { return Ok(Vec::new()) };
        if depth > BLOCK_DEPTH {
            return Err(self.no_text(format_args!("a block nested more than {BLOCK_DEPTH} deep")));
        }
        let keys = value.as_object().filter(|_| field.is_repeated()).map(|object| &object.keys);
        let items = written
            .iter()
            .flat_map(|original| original.site.bindings.items(original.body, Binding::Field(index as u16)));
        let mut originals: Vec<_> = items.filter_map(|item| item.block()).collect();
        // With some of them disabled, they no longer line up with the values.
        if originals.len() != if field.is_repeated() { value.parts().len() } else { 1 } {
            originals.clear();
        }
        if keys.is_some() {
            sorting::sort_by_key(&mut originals, |block| self.schema.block_name(field, block));
        }
        let (mut texts, mut names) = (Vec::new(), HashSet::default());
        let blocks = if field.is_repeated() { value.parts() } else { std::slice::from_ref(value) };
        for position in keys.map_or_else(|| (0..blocks.len()).collect(), |keys| Vec::from_iter(keys.shown_order())) {
            let block = &blocks[position];
            let schema = self.schema.body_of(schema, block);
            let label = schema.label().and_then(|label| block.field(&label.name).as_str());
            // A provider's own value has no label in a block.
            let name = label
                .or(keys.filter(|_| field.run_time.is_some()).map(|keys| keys[position].as_str()))
                .unwrap_or_default();
            if keys.is_some_and(|keys| keys[position] != name) {
                return Err(self.no_text("a block whose label is not its key in the map"));
            }
            if !name.is_empty() && !names.insert(name) {
                return Err(self.no_text("a second block with the same name"));
            }
            let original =
                written.zip(originals.get(position)).map(|(outer, block)| Original { body: &block.body, ..outer });
            texts.push(braced(header(field, schema, name), &self.body(schema, block, original, String::new(), depth)?));
        }
        Ok(texts)
    }
}
