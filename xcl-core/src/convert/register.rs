//! Adds types and functions to a schema, and refuses what only registration can know to be wrong.

use std::ops::Range;
use std::sync::Arc;

use super::fit::Fitter;
use super::{Block, Entity};
use crate::base::limits::Limits;
use crate::base::text::Str;
use crate::diagnostic::{Code, Problem};
use crate::schema::{
    Build, Callback, Choice, DefaultValue, Field, Function, Kind, Restriction, Role, Schema, Struct, Type, Variant,
    table,
};
use crate::value::Value;

/// A Rust type's name without its paths: `Vec<Url>`.
fn short_name(full: &str) -> Str {
    let words = full.split_inclusive(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':'));
    words.map(|word| word.rsplit("::").next().unwrap_or(word)).collect()
}

fn owned(names: &'static [&'static str]) -> Vec<Str> {
    names.iter().copied().map(Str::from_static_str).collect()
}

/// Makes the `Address` in a type take only the entities that have a keyword.
fn restrict_to_keyword(ty: &mut Type, keyword: &'static str) {
    match ty {
        Type::Optional(inner)
        | Type::List(inner)
        | Type::Set(inner)
        | Type::Map(inner)
        | Type::Sensitive(inner)
        | Type::Restricted(inner, _) => restrict_to_keyword(inner, keyword),
        _ => *ty = Type::Restricted(Box::new(ty.clone()), Restriction::Keyword(Str::from_static_str(keyword))),
    }
}

impl Schema {
    /// Registers an entity type as `type` or `type.subtype`, and gives the places of its kinds: one for a struct, and one
    /// for each variant of an enum.
    pub fn register<T: Entity>(&mut self, title: &str, provider: bool) -> Result<Range<usize>, Problem> {
        let build: Build = |value| Ok(Box::new(T::__xcl_read(value)?));
        let kinds = self.register_table(title, T::__XCL_STRUCT, provider, build)?;
        self.kinds[kinds.clone()].iter_mut().for_each(|kind| kind.version = T::__XCL_VERSION);
        Ok(kinds)
    }

    /// Registers the entity type of a lookup, as `register` does.
    pub fn register_lookup<T: Entity>(&mut self, title: &str) -> Result<Range<usize>, Problem> {
        let kinds = self.register::<T>(title, false)?;
        self.kinds[kinds.clone()].iter_mut().for_each(|kind| kind.lookup = true);
        Ok(kinds)
    }

    fn register_table(
        &mut self,
        title: &str,
        table: &'static table::Struct,
        provider: bool,
        build: Build,
    ) -> Result<Range<usize>, Problem> {
        let refuse =
            |why: String| Problem::new(Code::Schema, format!("cannot register {} as `{title}`: {why}", table.name));
        let kinds = self.new_kinds(title, table).map_err(refuse)?;
        let index = self.add(|schema| schema.add_struct(table)).map_err(refuse)?;
        let first = self.kinds.len();
        for (position, kind) in kinds.into_iter().enumerate() {
            let body = self.structs[index].variants.get(position).map_or(index, |variant| variant.body);
            let tag = (table.subtype_key != table::DEFAULT_TAG).then(|| Str::from_static_str(table.subtype_key));
            self.kinds.push(Kind { body, tag, any_name: table.any_name, provider, build: Some(build), ..kind });
        }
        Ok(first..self.kinds.len())
    }

    /// The kinds that a type would have under this title, if it is valid and they are free.
    fn new_kinds(&self, title: &str, table: &table::Struct) -> Result<Vec<Kind>, String> {
        if table.variants.is_empty() {
            let kind = self.new_kind(title, table.is_singleton())?;
            if table.count(table::Role::Label) == 2 && kind.subtype.is_empty() {
                let fix = format!("register it as `{title}.<subtype>` or drop a label");
                return Err(format!("it has two labels, a subtype and a name, so {fix}"));
            }
            return Ok(vec![kind]);
        }
        if let Some((name, _)) = title.split_once('.') {
            return Err(format!("an enum's variants are its subtypes, so register it as `{name}`"));
        }
        let new_kind = |subtype: &str| self.new_kind(&format!("{title}.{subtype}"), false);
        let mut kinds = Vec::new();
        for variant in table.variants {
            variant.aliases.iter().try_for_each(|alias| new_kind(alias).map(drop))?;
            kinds.push(Kind { aliases: owned(variant.aliases), ..new_kind(variant.name)? });
        }
        Ok(kinds)
    }

    /// The schema for reading one file as the struct of this table, whose fields then win over every type.
    pub fn for_single_file(mut self, settings: &'static table::Struct) -> Result<Schema, Problem> {
        self.settings = Some(Kind::settings(self.add_root(settings)?));
        self.is_single_file = true;
        Ok(self)
    }

    /// Registers the struct that the root's own attributes and blocks are read as.
    pub fn register_settings<T: Block + Send + Sync + 'static>(&mut self) -> Result<(), Problem> {
        if let Some(earlier) = self.settings_body() {
            let (name, earlier) = (T::__XCL_STRUCT.name, &earlier.name);
            let problem = Problem::new(Code::Schema, format!("cannot register {name} as the settings: {earlier} is"));
            return Err(problem.note("a program has one struct of settings, into which others can be flattened"));
        }
        let build: Build = |value| Ok(Box::new(T::__xcl_read(value)?));
        self.settings = Some(Kind { build: Some(build), ..Kind::settings(self.add_root(T::__XCL_STRUCT)?) });
        Ok(())
    }

    /// Adds the struct of a file that is read as one block, and gives its index.
    pub(crate) fn add_root(&mut self, table: &'static table::Struct) -> Result<usize, Problem> {
        let refuse = |why| Problem::new(Code::Schema, format!("cannot read a {}: {why}", table.name));
        if !table.variants.is_empty() {
            return Err(refuse("a whole file is a struct, not an enum; make the enum a field of one".to_owned()));
        }
        self.add(|schema| schema.add_struct(table)).map_err(refuse)
    }

    /// A schema that has nothing but one type and the structs in it, and that type.
    pub(super) fn of_type(ty: &table::Type) -> Result<(Schema, Type), String> {
        let mut schema = Schema::default();
        let ty = schema.add(|schema| schema.add_type(ty))?;
        Ok((schema, ty))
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
        let function = Function { doc: doc.into(), parameters, is_variadic: false, is_remote: false, call: Some(call) };
        self.functions.insert(name.into(), function);
        Ok(())
    }

    /// Runs `add`, then reads the string defaults of the structs that it added. On failure nothing is added.
    fn add<T>(&mut self, add: impl FnOnce(&mut Schema) -> T) -> Result<T, String> {
        let first = self.structs.len();
        let added = add(self);
        self.mark_fields(first);
        let checked = self.check_structs(first).and_then(|()| self.read_defaults(first));
        checked.inspect_err(|_| self.structs.truncate(first))?;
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
                // A relative path is joined to the working directory only when the default is used.
                if !field.holds_paths {
                    self.structs[body].fields[index].default = Some(DefaultValue::Fixed(value));
                }
            }
        }
        Ok(())
    }

    /// Adds a struct, or an enum with its variants, unless it is there already.
    fn add_struct(&mut self, table: &'static table::Struct) -> usize {
        let id = Some((table.id)());
        // The variants have their enum's id, and come after it.
        if let Some(known) = self.structs.iter().position(|body| body.id == id) {
            return known;
        }
        let index = self.add_body(table);
        if table.untagged {
            self.structs[index].untagged = true;
            self.structs[index].fields =
                table.variants.iter().map(|variant| self.add_untagged_variant(variant)).collect();
            self.structs[index].lay_out();
            return index;
        }
        for variant in table.variants {
            let body = self.add_body(&variant.body);
            let added = Variant { name: Str::from_static_str(variant.name), aliases: owned(variant.aliases), body };
            self.structs[index].variants.push(added);
        }
        self.link_variants(index);
        index
    }

    /// A variant of an untagged enum, as a field of the type that it takes. One without fields takes its own name.
    fn add_untagged_variant(&mut self, variant: &'static table::Variant) -> Field {
        let (name, doc) = (Str::from_static_str(variant.name), Str::from_static_str(variant.body.doc));
        let field = variant.wrapped().and_then(|wrapped| self.add_field(wrapped)).unwrap_or_else(|| {
            let ty = match variant.body.fields {
                [] => {
                    Type::Choice(vec![Choice { name: name.clone(), aliases: owned(variant.aliases), doc: doc.clone() }])
                }
                _ => Type::Struct(self.add_body(&variant.body)),
            };
            Field::attribute(name.clone(), ty)
        });
        Field { name, doc, ..field }
    }

    fn add_body(&mut self, table: &'static table::Struct) -> usize {
        // A variant that only wraps a struct is described by that struct's comment, unless it has its own.
        let doc = match table.fields {
            [table::Field { role: table::Role::Flatten(base), .. }] if table.doc.is_empty() => base.doc,
            _ => table.doc,
        };
        let index = self.structs.len();
        self.structs.push(Struct {
            name: Str::from_static_str(table.name),
            doc: Str::from_static_str(doc),
            entity: table.entity,
            tag: Str::from_static_str(table.tag),
            shorthand: Str::from_static_str(table.shorthand),
            validate: table.validate,
            id: Some((table.id)()),
            ..Struct::default()
        });
        table.each_field(&mut |entry| match (self.add_field(entry), entry.role) {
            (Some(field), table::Role::Rest) => self.structs[index].rest = Some(Box::new(field)),
            (field, _) => self.structs[index].fields.extend(field),
        });
        self.structs[index].lay_out();
        index
    }

    fn add_field(&mut self, field: &table::Field) -> Option<Field> {
        let role = match field.role {
            table::Role::Attribute | table::Role::Rest | table::Role::Whole => Role::Attribute,
            table::Role::Block => Role::Block,
            table::Role::Computed => Role::Computed,
            table::Role::Label => Role::Label,
            table::Role::Meta | table::Role::Flatten(_) => return None,
        };
        let mut ty = self.add_type(&field.ty);
        if !field.to.is_empty() {
            restrict_to_keyword(&mut ty, field.to);
        }
        let default = match field.fallback {
            table::Fallback::Optional(make) if !ty.is_sensitive() => Some(DefaultValue::OfType(make)),
            table::Fallback::None | table::Fallback::Optional(_) => None,
            table::Fallback::Expression(make) => Some(DefaultValue::Made(make)),
            table::Fallback::Text(text) => Some(DefaultValue::Fixed(text.into())),
        };
        Some(Field {
            aliases: owned(field.aliases),
            doc: Str::from_static_str(field.doc),
            role,
            optional: matches!(field.fallback, table::Fallback::Optional(_)),
            default,
            deprecated: field.deprecated.map(Str::from_static_str),
            volatile: field.volatile,
            replace: field.replace,
            merge: field.merge,
            include: field.include,
            flag: field.flag,
            short: field.short,
            validate: field.validate,
            ..Field::attribute(Str::from_static_str(field.name), ty)
        })
    }

    fn add_type(&mut self, ty: &table::Type) -> Type {
        match *ty {
            table::Type::Scalar(scalar) => Type::Scalar(scalar),
            table::Type::Choice(choices) => Type::Choice(
                choices
                    .iter()
                    .map(|choice| Choice {
                        name: Str::from_static_str(choice.name),
                        aliases: owned(choice.aliases),
                        doc: Str::from_static_str(choice.doc),
                    })
                    .collect(),
            ),
            table::Type::Optional(inner) => Type::Optional(Box::new(self.add_type(inner))),
            table::Type::List(inner) => Type::List(Box::new(self.add_type(inner))),
            table::Type::Set(inner) => Type::Set(Box::new(self.add_type(inner))),
            table::Type::Map(inner) => Type::Map(Box::new(self.add_type(inner))),
            table::Type::Sensitive(inner) => Type::Sensitive(Box::new(self.add_type(inner))),
            table::Type::Tuple(members) => Type::Tuple(members.iter().map(|member| self.add_type(member)).collect()),
            table::Type::Restricted(inner, restriction) => {
                Type::Restricted(Box::new(self.add_type(inner)), self.add_restriction(restriction))
            }
            table::Type::Ref(targets) => Type::Ref(targets.iter().map(|target| self.add_struct(target())).collect()),
            table::Type::Struct(body) if body().untagged => Type::Untagged(self.add_struct(body())),
            table::Type::Struct(body) => Type::Struct(self.add_struct(body())),
            table::Type::Foreign(form, name, check) => {
                Type::Foreign { name: short_name(name()), form, check: Some(check) }
            }
        }
    }

    fn add_restriction(&mut self, restriction: table::Restriction) -> Restriction {
        match restriction {
            table::Restriction::NonZero => Restriction::NonZero,
            table::Restriction::Distinct => Restriction::Distinct,
            table::Restriction::InOrder => Restriction::InOrder,
            table::Restriction::Length(length) => Restriction::Length(length),
            table::Restriction::Keys(keys) => Restriction::Keys(Box::new(self.add_type(keys))),
            table::Restriction::Validator(validate) => Restriction::Validator { validate: Some(validate) },
        }
    }
}
