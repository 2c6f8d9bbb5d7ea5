//! Adds types and functions to a schema, and refuses what only registration can know to be wrong.

use std::sync::Arc;

use super::Entity;
use super::fit::Fitter;
use crate::base::limits::Limits;
use crate::base::text::Str;
use crate::diagnostic::{Code, Problem};
use crate::schema::{Callback, Choice, DefaultValue, Field, Function, Role, Schema, Struct, Type, table};
use crate::value::Value;

/// A Rust type's name without its paths: `Vec<Url>`.
fn short_name(full: &str) -> Str {
    let words = full.split_inclusive(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':'));
    words.map(|word| word.rsplit("::").next().unwrap_or(word)).collect()
}

impl Schema {
    /// Registers an entity type as `type` or `type.subtype`, and gives its place.
    pub fn register<T: Entity>(&mut self, title: &str, provider: bool) -> Result<usize, Problem> {
        self.register_table(title, T::__XCL_STRUCT, provider, |value| Ok(Box::new(T::from_value(value)?)))
    }

    fn register_table(
        &mut self,
        title: &str,
        table: &'static table::Struct,
        provider: bool,
        build: crate::schema::Build,
    ) -> Result<usize, Problem> {
        let refuse =
            |why: String| Problem::new(Code::Schema, format!("cannot register {} as `{title}`: {why}", table.name));
        let mut kind = self.new_kind(title, table.is_singleton()).map_err(refuse)?;
        if table.labels_and_metas().0 == 2 && kind.subtype.is_empty() {
            let why = format!(
                "it has two labels, a subtype and a name, so register it as `{title}.<subtype>` or drop a label"
            );
            return Err(refuse(why));
        }
        (kind.body, kind.provider, kind.build) =
            (self.add(|schema| schema.add_struct(table)).map_err(refuse)?, provider, Some(build));
        self.kinds.push(kind);
        Ok(self.kinds.len() - 1)
    }

    /// Adds the struct of a file that is read as one block, and gives its index.
    pub(crate) fn add_root(&mut self, table: &'static table::Struct) -> Result<usize, Problem> {
        let refuse = |why| Problem::new(Code::Schema, format!("cannot read a {}: {why}", table.name));
        self.add(|schema| schema.add_struct(table)).map_err(refuse)
    }

    /// Registers a function of the application.
    pub fn add_function(
        &mut self,
        name: &str,
        doc: &str,
        parameters: &[table::Type],
        call: Arc<Callback>,
    ) -> Result<(), Problem> {
        let refuse = |why: &str| Problem::new(Code::Schema, format!("cannot register the function `{name}`: {why}"));
        self.check_function_name(name).map_err(refuse)?;
        let parameters =
            self.add(|schema| parameters.iter().map(|ty| schema.add_type(ty)).collect()).map_err(|why| refuse(&why))?;
        self.functions.insert(name.into(), Function { doc: doc.into(), parameters, call: Some(call) });
        Ok(())
    }

    /// Runs `add`, then reads the string defaults of the structs that it added. On failure nothing is added.
    fn add<T>(&mut self, add: impl FnOnce(&mut Schema) -> T) -> Result<T, String> {
        let first = self.structs.len();
        let added = add(self);
        self.find_secrets(first);
        self.read_defaults(first).inspect_err(|_| self.structs.truncate(first))?;
        Ok(added)
    }

    fn read_defaults(&mut self, first: usize) -> Result<(), String> {
        for body in first..self.structs.len() {
            for index in 0..self.structs[body].fields.len() {
                let field = &self.structs[body].fields[index];
                let Some(DefaultValue::Fixed(text)) = &field.default else { continue };
                let mut fitter = Fitter::new(self, &Limits::DEFAULT, Value::NULL);
                let value = fitter.value(&field.ty, text);
                if let Some(error) = fitter.errors.first() {
                    return Err(format!(
                        "the default of `{}` in {} is invalid: {error}",
                        field.name, self.structs[body].name
                    ));
                }
                self.structs[body].fields[index].default = Some(DefaultValue::Fixed(value));
            }
        }
        Ok(())
    }

    fn add_struct(&mut self, table: &'static table::Struct) -> usize {
        let id = Some((table.id)());
        if let Some(known) = self.structs.iter().position(|body| body.id == id) {
            return known;
        }
        let (index, name, doc) = (self.structs.len(), Str::new_static(table.name), Str::new_static(table.doc));
        self.structs.push(Struct {
            name,
            doc,
            entity: table.entity,
            validate: table.validate,
            id,
            ..Struct::default()
        });
        let mut fields = Vec::new();
        table.each_field(&mut |field| fields.extend(self.add_field(field)));
        self.structs[index].fields = fields;
        self.structs[index].lay_out();
        index
    }

    fn add_field(&mut self, field: &table::Field) -> Option<Field> {
        let role = match field.role {
            table::Role::Attribute => Role::Attribute,
            table::Role::Block => Role::Block,
            table::Role::Computed => Role::Computed,
            table::Role::Label => Role::Label,
            table::Role::Meta | table::Role::Flatten(_) => return None,
        };
        let ty = self.add_type(&field.ty);
        let default = match field.fallback {
            table::Fallback::Optional(make) if !ty.is_sensitive() => Some(DefaultValue::OfType(make)),
            table::Fallback::None | table::Fallback::Optional(_) => None,
            table::Fallback::Expression(make) => Some(DefaultValue::Made(make)),
            table::Fallback::Text(text) => Some(DefaultValue::Fixed(text.into())),
        };
        Some(Field {
            name: Str::new_static(field.name),
            aliases: field.aliases.iter().copied().map(Str::new_static).collect(),
            doc: Str::new_static(field.doc),
            role,
            ty,
            optional: matches!(field.fallback, table::Fallback::Optional(_)),
            default,
            deprecated: field.deprecated.map(Str::new_static),
            volatile: field.volatile,
            replace: field.replace,
            validate: field.validate,
            slot: None,
            secret: false,
            reading: crate::schema::Reading::Typed,
        })
    }

    fn add_type(&mut self, ty: &table::Type) -> Type {
        match *ty {
            table::Type::Scalar(scalar) => Type::Scalar(scalar),
            table::Type::Choice(choices) => Type::Choice(
                choices
                    .iter()
                    .map(|(name, doc)| Choice { name: Str::new_static(name), doc: Str::new_static(doc) })
                    .collect(),
            ),
            table::Type::Optional(inner) => Type::Optional(Box::new(self.add_type(inner))),
            table::Type::List(inner) => Type::List(Box::new(self.add_type(inner))),
            table::Type::Set(inner) => Type::Set(Box::new(self.add_type(inner))),
            table::Type::Map(inner) => Type::Map(Box::new(self.add_type(inner))),
            table::Type::Sensitive(inner) => Type::Sensitive(Box::new(self.add_type(inner))),
            table::Type::Struct(body) => Type::Struct(self.add_struct(body())),
            table::Type::Foreign(form, name, check) => {
                Type::Foreign { name: short_name(name()), form, check: Some(check) }
            }
        }
    }
}
