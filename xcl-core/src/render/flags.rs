//! The flags of a program's settings, as plain data for a parser of arguments.

use crate::base::limits::Limits;
use crate::base::path::{Segment, spell};
use crate::convert::fit::Fitter;
use crate::program::{in_capitals, spell_prefix};
use crate::schema::{Field, Scalar, Schema, Struct, Type, ValueKind, table};
use crate::value::Value;

/// What a flag takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    /// Nothing: it has a second form, `--no-…`.
    Switch,
    /// The text of the value.
    Text,
    /// One element of a list each time.
    Elements,
    /// One `KEY=VALUE` of a map each time.
    Entries,
    /// The path of a file, since the value is a secret.
    SecretFile,
}

/// The flag of one setting.
pub struct Flag {
    /// The setting's path.
    pub path: String,
    /// Its name, without the first dashes.
    pub long: String,
    /// Its one-letter form.
    pub short: Option<char>,
    /// What it takes.
    pub takes: Takes,
    /// What help calls its value.
    pub value_name: &'static str,
    /// Help leaves it out.
    pub is_deprecated: bool,
    doc: String,
    /// What help adds in brackets, but for the name in the environment.
    facts: Vec<String>,
}

impl Flag {
    /// The path of one entry of its map.
    pub fn path_of_key(&self, key: &str) -> String {
        self.path.clone() + &spell(&[Segment::Key(key.into())])
    }

    /// Its help: the first paragraph of the doc comment, or if it `is_long` the whole, and then the facts.
    pub fn help(&self, env_prefix: Option<&str>, is_long: bool) -> String {
        let paragraphs = self.doc.split("\n\n").take(if is_long { usize::MAX } else { 1 });
        let doc = paragraphs.map(|paragraph| paragraph.replace('\n', " ")).collect::<Vec<_>>().join("\n\n");
        let doc = if doc.contains('\n') { &doc } else { doc.strip_suffix('.').unwrap_or(&doc) };
        let end = if self.takes == Takes::SecretFile { "_FILE" } else { "" };
        let env = env_prefix.map(|prefix| format!("env: {}{}{end}", spell_prefix(prefix), in_capitals(&self.path)));
        let facts = self.facts.iter().chain(&env).map(|fact| format!(" [{fact}]"));
        (doc.to_owned() + &facts.collect::<String>()).trim_start().to_owned()
    }
}

/// The flags of the struct of settings with this table. A struct that cannot be settings has none, and loading says why.
pub fn flags(settings: &'static table::Struct) -> Vec<Flag> {
    let Ok(schema) = Schema::default().for_single_file(settings) else { return Vec::new() };
    let mut collector = Collector { schema: &schema, open: Vec::new(), flags: Vec::new() };
    schema.settings_body().into_iter().for_each(|body| collector.add_struct(body, None, "", false));
    collector.flags
}

struct Collector<'a> {
    schema: &'a Schema,
    /// The fields that lead to the current one.
    open: Vec<&'a Field>,
    flags: Vec<Flag>,
}

impl<'a> Collector<'a> {
    /// `defaults` is the struct's value when it is left out, and `prefix` starts the names of its flags.
    fn add_struct(&mut self, body: &'a Struct, defaults: Option<&Value>, prefix: &str, takes_all: bool) {
        for field in body.settable().filter(|field| !field.is_repeated() && !field.include) {
            if self.open.iter().any(|outer| outer.ty.body().is_some() && outer.ty.body() == field.ty.body()) {
                continue;
            }
            let long = match field.flag {
                Some(name) if !name.is_empty() => name.to_owned(),
                _ => format!("{prefix}{}", field.name.replace('_', "-")),
            };
            let has_flag = takes_all || field.flag.is_some();
            let own_default = || Fitter::new(self.schema, &Limits::DEFAULT, Value::NULL).omitted(field);
            let inner =
                if let Type::Struct(inner) = field.ty.bare() { Some(&self.schema.structs[*inner]) } else { None };
            let inner = inner.filter(|inner| !inner.entity && !inner.is_enum() && !field.ty.is_sensitive());
            if !has_flag && inner.is_none() {
                continue;
            }
            let default = defaults.and_then(|defaults| defaults.get(&field.name)).cloned().or_else(own_default);
            self.open.push(field);
            if has_flag && inner.is_none_or(|inner| inner.shorthand_field().is_some()) {
                self.add_flag(field, &long, default.as_ref());
            }
            if let Some(inner) = inner {
                self.add_struct(inner, default.as_ref(), &format!("{long}-"), has_flag);
            }
            self.open.pop();
        }
    }

    fn add_flag(&mut self, field: &Field, long: &str, default: Option<&Value>) {
        let (takes, value_name) = match field.ty.bare() {
            _ if self.is_secret(&field.ty) => (Takes::SecretFile, "FILE"),
            Type::Scalar(Scalar::Bool) => (Takes::Switch, ""),
            Type::List(element) | Type::Set(element) => (Takes::Elements, self.value_name(element)),
            Type::Map(_) => (Takes::Entries, "KEY=VALUE"),
            ty => (Takes::Text, self.value_name(ty)),
        };
        let mut facts = Vec::new();
        if matches!(takes, Takes::Elements | Takes::Entries) {
            facts.push("may be repeated".to_owned());
        }
        if let Some(Type::Choice(choices)) = field.ty.layers().last() {
            let names: Vec<&str> = choices.iter().map(|choice| choice.name.as_str()).collect();
            facts.push(format!("possible values: {}", names.join(", ")));
        }
        facts.extend(
            default.filter(|_| takes != Takes::SecretFile).and_then(shown).map(|text| format!("default: {text}")),
        );
        let path: Vec<Segment> = self.open.iter().map(|field| Segment::Field(field.name.clone())).collect();
        self.flags.push(Flag {
            path: spell(&path),
            long: if takes == Takes::SecretFile { format!("{long}-file") } else { long.to_owned() },
            short: field.short,
            takes,
            value_name,
            is_deprecated: self.open.iter().any(|field| field.deprecated.is_some()),
            doc: field.doc.to_string(),
            facts,
        });
    }

    /// Whether the text of a whole value of this type would hold a secret.
    fn is_secret(&self, ty: &Type) -> bool {
        ty.nested().into_iter().any(|ty| match ty {
            Type::Struct(body) | Type::Untagged(body) => {
                let body = &self.schema.structs[*body];
                !body.entity && self.schema.bodies(body).any(Struct::holds_secret)
            }
            other => matches!(other, Type::Sensitive(_)),
        })
    }

    fn value_name(&self, ty: &Type) -> &'static str {
        match ty.bare() {
            Type::Scalar(Scalar::Path | Scalar::RelativePath) => "PATH",
            Type::Scalar(Scalar::Duration) => "DURATION",
            Type::Scalar(Scalar::String) => "TEXT",
            ty @ Type::Scalar(_) if !self.schema.takes_kind(ty, ValueKind::String) => "N",
            _ => "VALUE",
        }
    }
}

/// A default as it would be typed; `None` if there is nothing to say.
fn shown(default: &Value) -> Option<String> {
    let text = match (default.as_str(), default.as_list()) {
        _ if default.is_null() || default.is_sensitive() || !default.is_known() || default.as_object().is_some() => {
            return None;
        }
        (Some(text), _) => text.to_owned(),
        (_, Some(elements)) => elements.iter().filter_map(shown).collect::<Vec<_>>().join(", "),
        _ => default.to_string(),
    };
    (!text.is_empty()).then_some(text)
}
