//! A path as the keys and blocks that a file writes for it. Only the schema can tell which is which.

use crate::base::limits::NESTING;
use crate::base::path;
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::base::words::DISABLED;
use crate::diagnostic::{Code, Problem};
use crate::schema::body_rules::Count;
use crate::schema::{Field, Role, Scalar, Schema, Sort, Struct, Type, ValueKind};

static ANY: Type = Type::Scalar(Scalar::Any);
static BOOL: Type = Type::Scalar(Scalar::Bool);
static TEXT: Type = Type::Scalar(Scalar::String);

#[derive(Clone)]
pub(super) struct Step {
    /// How it is written if it is new.
    pub name: Str,
    /// How else it may be written.
    pub aliases: Vec<Str>,
    pub kind: StepKind,
    /// The key that a scalar stands for, if one is written in place of the table that holds this step.
    pub shorthand: Str,
}

#[derive(Clone, PartialEq)]
pub(super) enum StepKind {
    /// An attribute, or a key of a table.
    Key,
    /// The keyword of a block. That of an enum has its variant as its first label.
    Block {
        is_enum: bool,
    },
    /// An entity's subtype, which a data file may leave out here and write inside the entity.
    Subtype,
    /// A block's name. In a list of tables, the field of this name holds it.
    Label(Str),
    Index(usize),
}

impl Step {
    pub fn new(name: &Str, kind: StepKind) -> Step {
        Step { name: name.clone(), aliases: Vec::new(), kind, shorthand: Str::default() }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.aliases.iter().any(|alias| alias == name)
    }
}

/// The steps after the keyword of a block that are its labels.
pub(super) fn labels(steps: &[Step]) -> &[Step] {
    let is_label = |step: &&Step| matches!(step.kind, StepKind::Subtype | StepKind::Label(_));
    &steps[1..][..steps[1..].iter().take_while(is_label).count()]
}

pub(super) struct Route<'a> {
    schema: &'a Schema,
    words: Vec<Str>,
    pub steps: Vec<Step>,
    /// The type of its value. An entity has none, since it cannot be written as a value.
    pub ty: Option<&'a Type>,
    pub may_be_secret: bool,
}

impl<'a> Route<'a> {
    pub fn new(schema: &'a Schema, path: &str) -> Result<Route<'a>, Problem> {
        let mut route = Route::without_schema(schema, path)?;
        route.steps.clear();
        let is_setting = schema.settings_body().is_some_and(|body| body.field(&route.words[0]).is_some());
        match schema.settings_body() {
            Some(settings) if (is_setting && schema.is_single_file) || !schema.has_type(&route.words[0]) => {
                route.field(settings)?
            }
            _ => route.entity()?,
        }
        while let Some(ty) = route.ty.filter(|_| route.next().is_some()) {
            route.part(ty)?;
        }
        Ok(route)
    }

    /// The path as plain keys, which can name what the schema does not know.
    pub fn without_schema(schema: &'a Schema, path: &str) -> Result<Route<'a>, Problem> {
        let words = path::words(path);
        if words.is_empty() || words.len() > NESTING {
            return Err(Problem::new(Code::Edit, format!("`{}` is not a path, such as api.port", clip(path))));
        }
        let steps = words.iter().map(|word| Step::new(word, StepKind::Key)).collect();
        Ok(Route { schema, words, steps, ty: None, may_be_secret: false })
    }

    /// The word that has no step yet.
    fn next(&self) -> Option<Str> {
        self.words.get(self.steps.len()).cloned()
    }

    /// The problem of a next word that is none of the `known` ones, or is missing.
    fn unknown(&self, known: Vec<&str>) -> Problem {
        let (word, at) = (self.next().unwrap_or_default(), self.steps.len());
        let before = clip(&self.words[..at].join("."));
        let message = match (at, word.is_empty()) {
            (_, true) => format!("`{before}` is not a whole path"),
            (0, _) => format!("there is no `{}`", clip(&word)),
            _ => format!("there is no `{}` in `{before}`", clip(&word)),
        };
        let problem = Problem::new(Code::UnknownAttribute, message);
        match suggest::nearest(&word, known.iter().copied()) {
            None if known.is_empty() => problem,
            None => problem.note(format!("expected one of: {}", suggest::listing(known))),
            near => problem.suggest(near),
        }
    }

    fn entity(&mut self) -> Result<(), Problem> {
        let (schema, keyword) = (self.schema, self.words[0].clone());
        let mut kinds = schema.sorts_named(&keyword).peekable();
        let Some((_, first)) = kinds.peek().copied() else {
            return Err(self.unknown(schema.kinds.iter().map(|kind| kind.name.as_str()).collect()));
        };
        self.steps.push(Step::new(&keyword, StepKind::Block { is_enum: false }));
        let subtype = self.next().filter(|_| !first.subtype.is_empty()).unwrap_or_default();
        let Some((sort, kind)) = kinds.find(|(_, kind)| kind.has_subtype(&subtype)) else {
            return Err(self.unknown(schema.sorts_named(&keyword).map(|(_, kind)| kind.subtype.as_str()).collect()));
        };
        if !subtype.is_empty() {
            self.steps.push(Step { aliases: kind.aliases.clone(), ..Step::new(&kind.subtype, StepKind::Subtype) });
        }
        let body = schema.body(sort);
        if !kind.singleton {
            let name = self.next().ok_or_else(|| self.unknown(Vec::new()))?;
            self.push_label(&name, body);
        }
        self.may_be_secret = body.holds_secret() || sort == Sort::Variable;
        if self.next().is_some() { self.field(body) } else { Ok(()) }
    }

    fn push_label(&mut self, name: &Str, body: &Struct) {
        let label = self.schema.bodies(body).find_map(Struct::label).map(|label| label.name.clone());
        self.steps.push(Step::new(name, StepKind::Label(label.unwrap_or_default())));
    }

    /// Takes the next word as a field of a struct, and the one after as a block's name if the field has many.
    fn field(&mut self, body: &'a Struct) -> Result<(), Problem> {
        let (schema, word) = (self.schema, self.next().unwrap_or_default());
        let shorthand = if body.is_enum() { body.tag.clone() } else { body.shorthand.clone() };
        let settable = || schema.bodies(body).flat_map(Struct::settable);
        let Some(field) = settable().find(|field| field.has_name(&word)) else {
            let ty = match &body.rest {
                _ if body.is_enum() && body.is_tag(&word) => Some(&TEXT),
                _ if word == DISABLED && body.entity => Some(&BOOL),
                rest => rest.as_ref().and_then(|rest| rest.ty.inner()),
            };
            let types = schema.kinds.iter().map(|kind| kind.name.as_str()).filter(|_| self.steps.is_empty());
            let known = || settable().map(|field| field.name.as_str()).chain(types).collect();
            self.ty = Some(ty.ok_or_else(|| self.unknown(known()))?);
            self.may_be_secret = body.holds_secret();
            self.steps.push(Step { shorthand, ..Step::new(&word, StepKind::Key) });
            return Ok(());
        };
        let inner = field.ty.body().map(|inner| &schema.structs[inner]).filter(|_| field.role == Role::Block);
        let kind = inner.map_or(StepKind::Key, |inner| StepKind::Block { is_enum: inner.is_enum() });
        self.steps.push(Step { name: field.name.clone(), aliases: field.aliases.clone(), kind, shorthand });
        (self.ty, self.may_be_secret) = (Some(&field.ty), field.secret);
        if let (Some(inner), Some(name)) = (inner.filter(|_| field.is_repeated()), self.next()) {
            self.one_block(field, inner, &name);
        }
        Ok(())
    }

    fn one_block(&mut self, field: &'a Field, body: &Struct, name: &Str) {
        match name.parse() {
            Ok(index) if field.count() == Count::List => self.steps.push(Step::new(name, StepKind::Index(index))),
            _ => self.push_label(name, body),
        }
        self.ty = field.ty.inner();
    }

    /// Takes the next word as a part of a value of this type.
    fn part(&mut self, ty: &'a Type) -> Result<(), Problem> {
        let (schema, word) = (self.schema, self.next().unwrap_or_default());
        let (kind, part) = match (ty.bare(), word.parse::<usize>()) {
            (Type::Struct(body), _) if !schema.structs[*body].entity => return self.field(&schema.structs[*body]),
            (Type::Untagged(_), index) => {
                let has_word = |variant: &&Type| match variant.bare() {
                    Type::Struct(body) => schema.fields_named(&schema.structs[*body], &word).next().is_some(),
                    _ => true,
                };
                let kind = if index.is_ok() { ValueKind::List } else { ValueKind::Object };
                let variant = schema.types_taking(ty, kind).into_iter().find(has_word);
                return self.part(variant.ok_or_else(|| self.unknown(Vec::new()))?);
            }
            (Type::Map(values), _) => (StepKind::Key, &**values),
            (ty @ (Type::List(_) | Type::Set(_) | Type::Tuple(_)), Ok(index)) => {
                (StepKind::Index(index), ty.part(index).unwrap_or(&ANY))
            }
            (Type::Scalar(Scalar::Any) | Type::Foreign { .. }, _) => (StepKind::Key, &ANY),
            _ => return Err(self.unknown(Vec::new())),
        };
        self.steps.push(Step::new(&word, kind));
        self.ty = Some(part);
        Ok(())
    }
}
